"""A result for reading: as plain text, and as HTML for a notebook."""

import html
import textwrap
from typing import Any, NamedTuple

import numpy as np

ROWS_SHOWN = 10
COLUMNS_SHOWN = 14
# These classes keep Jupyter from reading the text between two dollar signs as mathematics.
NO_MATHEMATICS = "tex2jax_ignore mathjax_ignore"


class Excerpt(NamedTuple):
    """The first and last rows of a table as text, under their heading, and what is left out."""

    title: str
    rows: list[tuple[str, ...]]
    more_rows: int
    more_columns: int


def as_text(value: Any) -> str:
    """A number, a date or a duration, briefly."""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:.6g}"
    if isinstance(value, np.datetime64):
        return str(np.datetime_as_string(value, unit="auto"))
    if isinstance(value, np.timedelta64) and not np.isnat(value):
        for unit in ("D", "h", "m", "s", "ms", "us", "ns"):
            if abs(count := value / np.timedelta64(1, unit)) >= 1:
                return f"{count:.6g}{'min' if unit == 'm' else unit.lower()}"
    return str(value)


def plain_text(kind: str, facts: dict[str, Any], tables: list[Excerpt], notices: list[str]) -> str:
    """With the columns aligned."""
    lines = [textwrap.fill(f"{kind}({_listed(facts)})", 100, subsequent_indent="    ")]
    for number, table in enumerate(tables):
        lines += ["", f"{table.title}:"] if table.title else [""] * (number > 0)
        widths = [max(map(len, column)) for column in zip(*table.rows, strict=True)]
        rows = ["  ".join(map(str.rjust, row, widths)) for row in table.rows]
        if table.more_rows:
            rows.insert(1 + ROWS_SHOWN // 2, f"... {table.more_rows} more rows")
        lines += rows + [f"... {table.more_columns} more columns"] * (table.more_columns > 0)
    return "\n".join([*lines, *(f"Note: {notice}" for notice in notices)])


def as_html(kind: str, facts: dict[str, Any], tables: list[Excerpt], notices: list[str]) -> str:
    """Names and labels are the user's, so all text is escaped. The notebook gives the style."""
    parts = [f"<p>{_tag('strong', kind)} {_tag('small', _listed(facts))}</p>"]
    for table in tables:
        heading, *body = table.rows
        rows = ["".join(_tag("td", cell) for cell in row) for row in body]
        if table.more_rows:
            gap = f'<td colspan="{len(heading)}" style="text-align: center">'
            rows.insert(ROWS_SHOWN // 2, f"{gap}… {table.more_rows} more rows</td>")
        parts += [_tag("p", table.title)] if table.title else []
        parts += [
            '<table class="dataframe">',
            f"<thead><tr>{''.join(_tag('th', name) for name in heading)}</tr></thead>",
            f"<tbody>{''.join(f'<tr>{row}</tr>' for row in rows)}</tbody>",
            "</table>",
        ]
        parts += [_tag("p", f"… {table.more_columns} more columns")] * (table.more_columns > 0)
    parts += [_tag("p", f"Note: {notice}") for notice in notices]
    return "\n".join([f'<div class="{NO_MATHEMATICS}">', *parts, "</div>"])


def _listed(facts: dict[str, Any]) -> str:
    return ", ".join(f"{name}={as_text(value)}" for name, value in facts.items())


def _tag(name: str, text: str) -> str:
    return f"<{name}>{html.escape(text)}</{name}>"
