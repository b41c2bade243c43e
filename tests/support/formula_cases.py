"""Random well-typed formulas, and a made-up table for them with blanks, zeros and ties."""

import random

from id3desk.table.core.column import Column
from id3desk.table.core.table import Table

_TEMPLATES = {
    "N": [
        *("({N} + {N})", "({N} - {N})", "({N} * {N})", "({N} / {N})", "({N})^2", "POWER({N}, {N})"),
        *("IF({B}, {N}, {N})", "ROUND({N}, 1)", "ROUNDUP({N})", "INT({N})", "MOD({N}, {N})"),
        *("LN({N})", "LOG10({N})", "SQRT({N})", "EXP({N})", "ABS({N})", "IFERROR({N}, {N})"),
        *("MAX({N}, {N})", "AVERAGE({N}, {N})", "({D} - {D})", "YEAR({D})", "MONTH({D})"),
        *("WEEKDAY({D})", 'DATEDIF("1950-06-15", {D}, "M")'),
    ],
    "B": [
        *("({N} < {N})", "({N} >= {N})", "({N} = {N})", "AND({B}, {B})", "OR({B}, {B})"),
        *("NOT({B})", "ISBLANK({N})", "({D} > {D})", "({T} <> {T})"),
    ],
    "D": ["({D} + INT([x]))", "MIN({D}, {D})", "DATE(YEAR({D}), [y], 1)"],
    "T": ['IF({B}, "low", "it\'s high")', "IF({B}, {T}, {T})"],
}
_LEAVES = {
    "N": ["[x]", "[y]", "[x]", "[y]", "([x] * 0.1)"],
    "B": ['([group] = "north")', "([y] > 1)"],
    "D": ["[day]", "[end]"],
    "T": ["[group]", "[origin]"],
}


def generate_formula(rng, value_type=None, depth=3):
    value_type = value_type or rng.choice("NNNNBDT")
    if not depth:
        return rng.choice(_LEAVES[value_type])
    head, *parts = rng.choice(_TEMPLATES[value_type]).split("{")
    return head + "".join(
        generate_formula(rng, part[0], rng.randrange(depth)) + part[2:] for part in parts
    )


def generate_table(row_count, seed=0):
    rng = random.Random(seed)
    days = ["2024-02-29", "2023-12-31", "1969-07-20", "2000-03-01 13:30:00", "2024-01-01"]
    choices = {
        ("x", "number"): ["0", "1", "-1", "2.5", "-2.5", "0.15", "1.45", "3", "12", "0.3"],
        ("y", "number"): ["0", "1", "2", "-3", "0.5", "0.1", "7"],
        ("day", "date"): days,
        ("end", "date"): days[1:],
        ("group", "category"): ["North", "South", "East"],
        ("origin", "category"): ["South", "West", "North"],
    }
    return Table(
        tuple(
            Column.from_cells(name, rng.choices([*cells, ""], k=row_count), column_type)
            for (name, column_type), cells in choices.items()
        )
    )
