"""Formats calculation steps as plain text or as LaTeX."""

from collections.abc import Iterator

from id3desk.explanation.calculation_steps import ROUNDING_NOTE
from id3desk.explanation.records import CalculationStep

_LATEX_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": "$<$",
        ">": "$>$",
        "|": "$|$",
        "≤": r"$\le$",
        "’": "'",
        "−": "$-$",
        "≥": r"$\ge$",
        "≈": r"$\approx$",
        "…": r"\ldots{}",
        "\n": " ",
    }
)


def format_as_text(title: str, steps: list[CalculationStep]) -> str:
    lines = [title]
    for step_number, step in enumerate(steps, 1):
        lines += ["", f"{step_number}. {step.title}"]
        if step.table:
            widths = [max(map(len, cells)) for cells in zip(*step.table, strict=True)]
            lines += [
                f"   {'  '.join(map(str.ljust, row, widths, strict=True))}".rstrip()
                for row in step.table
            ]
        else:
            lines.append("   " + f"{step.formula} {step.result}".replace("\u00a0", " ").lstrip())
        if step.note:
            lines.append(f"   {step.note}")
    return "\n".join([*lines, "", ROUNDING_NOTE, ""])


def format_as_latex(title: str, steps: list[CalculationStep]) -> str:
    """`steps` must have been built with `MathFormatter(is_latex=True)`."""
    lines = [rf"\textbf{{{_escape_latex(title)}}}", r"\begin{enumerate}"]
    for step in steps:
        lines.append(rf"\item {_escape_latex(step.title)}")
        if step.table:
            lines += _generate_tabular(step.table)
        elif not step.formula:
            lines.append(rf"\par {_escape_latex(step.result)}\par")
        else:
            lines.append(rf"\[ {step.formula} {step.result} \]".replace("…", r"\cdots"))
        if step.note:
            lines.append(_escape_latex(step.note))
    return "\n".join([*lines, r"\end{enumerate}", _escape_latex(ROUNDING_NOTE), ""])


def _generate_tabular(table: list[list[str]]) -> Iterator[str]:
    headers, *rows = table
    yield rf"\par\begin{{tabular}}{{l{'r' * (len(headers) - 1)}}}"
    yield " & ".join(f"{{{_escape_latex(header)}}}" for header in headers) + r" \\ \hline"
    for *texts, fraction, impurity in rows:
        # The braces prevent a value that starts with [ from being parsed as an option of \\.
        text_cells = [f"{{{_escape_latex(text)}}}" for text in texts]
        math_cells = [f"${formula}$" if formula else "" for formula in (fraction, impurity)]
        yield " & ".join(text_cells + math_cells) + r" \\"
    yield r"\end{tabular}"


def _escape_latex(text: str) -> str:
    return text.translate(_LATEX_ESCAPES)
