"""Evaluates a formula as the explanations print it."""

import re
from math import log2


def evaluate_formula(formula, log_base):
    code = formula.replace(",", "").replace("−", "-").replace("×", "*").replace("\u00a0", "*")
    return eval(re.sub("log[₀-₉]+", "log", code), {"log": lambda x: log2(x) / log2(log_base)})
