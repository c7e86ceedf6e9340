"""Writing a table as Markdown, CSV, LaTeX or plain text, with users' text kept as text."""

import csv
import io
import re
import textwrap
import unicodedata

from casemt.report.table import Cell, Table
from casemt.text.tsv import as_text

_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = {
    **{char: "\\" + char for char in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "`": r"\textasciigrave{}",
    '"': "''",
    "→": r"$\to$",
    "↔": r"$\leftrightarrow$",
    "±": r"$\pm$",
    "†": r"$\dagger$",
    "✓": r"$\surd$",
    "–": "--",
    "°": r"$^\circ$",
    "ˇ": r"\v{}",
    "▁": r"\_",
    "ß": r"\ss{}",
    "ı": r"\i{}",
}
_LATEX_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0306\u0307\u0308\u030a\u030c\u0327", "`'^~u.\"rvc", strict=True)
)


def _headings(table: Table) -> list[str]:
    return [
        *table.row_headings,
        *(f"{group}: {own}" if group else own for group, own in table.columns),
    ]


def _markdown(text: str) -> str:
    text = _MARKDOWN_SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _decorated(cell: Cell, text: str, plus_minus: str = "±", dagger: str = "†") -> str:
    return text + f" {plus_minus}{cell.spread}" * bool(cell.spread) + dagger * cell.is_significant


def as_markdown(table: Table) -> str:
    def written(cell: Cell) -> str:
        return _decorated(
            cell, f"**{_markdown(cell.text)}**" if cell.is_best else _markdown(cell.text)
        )

    rows = [
        list(map(_markdown, _headings(table))),
        [":--"] * len(table.row_headings) + ["--:"] * len(table.columns),
        *([*map(_markdown, key), *map(written, cells)] for key, cells in table.body()),
    ]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    parts = [f"**{_markdown(table.caption)}**", grid, _markdown(" ".join(table.notes))]
    return "\n\n".join(filter(None, parts)) + "\n"


def as_csv(table: Table) -> str:
    """Bare numbers, for further use. The intervals tables hold spreads and significance."""
    caveat = [table.caveat] * bool(table.caveat)
    rows = [_headings(table) + ["Note"] * len(caveat)]
    for key, cells in table.body():
        texts = (
            c.text.replace(",", "") if c.value is not None else c.text.strip("–") for c in cells
        )
        rows.append([*key, *texts, *caveat])
    text = io.StringIO()
    csv.writer(text).writerows([as_text(cell) for cell in row] for row in rows)
    return text.getvalue()


def _latex_character(char: str) -> str:
    if char in _LATEX or " " <= char <= "~":
        return _LATEX.get(char, char)
    base, *accents = list(unicodedata.normalize("NFD", char))
    if base.isascii() and len(accents) == 1 and accents[0] in _LATEX_ACCENTS:
        return f"\\{_LATEX_ACCENTS[accents[0]]}{{{base}}}"
    return f"{{[}}U+{ord(char):04X}{{]}}"  # pdfLaTeX stops at characters it has no font for


def _latex(text: str) -> str:
    unligated = re.split("(?<=-)(?=-)", " ".join(text.split()))
    return "{}".join("".join(map(_latex_character, part)) for part in unligated)


def as_latex(table: Table) -> str:
    """Needs booktabs. A document may define \\fittable, to scale wide tables."""

    def written(cell: Cell) -> str:
        text = _latex(cell.text)
        if cell.value is not None:
            text = text.replace("-", "$-$")
        text = rf"\textbf{{{text}}}" if cell.is_best else text
        return _decorated(cell, text, r"$\pm$", r"\rlap{$^\dagger$}")

    def row(cells: list[str]) -> str:
        return " & ".join(cells) + r" \\"

    labels = len(table.row_headings)
    head, rules, position = [""] * labels, "", labels + 1
    for group, width in table.groups:
        head.append(rf"\multicolumn{{{width}}}{{c}}{{{_latex(group)}}}")
        rules += rf"\cmidrule(lr){{{position}-{position + width - 1}}}" * bool(group)
        position += width
    lines = [
        r"\providecommand{\fittable}[1]{#1}",
        r"\begin{table}[htbp]\centering\small",
        rf"\fittable{{\begin{{tabular}}{{{'l' * labels}{'r' * len(table.columns)}}}",
        r"\toprule",
        *([row(head), rules] if table.groups else []),
        row([*map(_latex, table.row_headings), *(_latex(own) for _, own in table.columns)]),
        r"\midrule",
        *(row([*map(_latex, key), *map(written, cells)]) for key, cells in table.body()),
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption{{{_latex(' '.join([table.caption + '.', *table.notes]))}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def latex_document(tables: list[Table]) -> str:
    lines = [
        r"\documentclass{article}",
        r"\usepackage{booktabs,graphicx}",
        r"\usepackage[a4paper,landscape,margin=15mm]{geometry}",
        r"\newcommand{\fittable}[1]{%",
        r"  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        r"  \resizebox*{!}{\ifdim\totalheight>.8\textheight.8\textheight\else\totalheight\fi}%",
        r"  {#1}}}",
        r"\begin{document}",
        *(rf"\input{{{table.name}.tex}}\clearpage" for table in tables),
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


def as_plain_text(table: Table) -> str:
    rows = [[*table.row_headings, *(own for _, own in table.columns)]]
    rows += [
        [*key, *(_decorated(cell, "*" * cell.is_best + cell.text) for cell in cells)]
        for key, cells in table.body()
    ]
    labels = len(table.row_headings)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    head, position = " " * (sum(widths[:labels]) + 2 * labels), labels
    for group, count in table.groups:
        room = sum(widths[position : position + count]) + 2 * (count - 1)
        widths[position] += max(0, len(group) - room)
        head += f" {group} ".center(room, "-") if len(group) + 2 <= room else group.rjust(room)
        head += "  "
        position += count
    lines = [
        "  ".join(
            text.ljust(width) if index < labels else text.rjust(width)
            for index, (text, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in rows
    ]
    notes = textwrap.fill(" ".join(table.notes).replace("Bold", "*"), 100)
    return "\n".join(filter(str.strip, [table.caption, head.rstrip(), *lines, notes])) + "\n"
