"""Text and tables as scripts give them, and the report that ends each save."""

import datetime
import numbers
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

MAX_REPORT_LINES = 60
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
FIGURE = re.compile(r"[-+−(]?[$¥€£￥]?\d[\d,. ]*[%)万亿元kKM]{0,2}")


class Bold(str):
    """A part of a paragraph to stress. No text is ever read as markup."""


def parts_of(item):
    """A paragraph is a text, or a list of texts of which some are Bold."""
    return list(item) if isinstance(item, (list, tuple)) else [item]


def is_missing(value):
    # NaN and pandas' NaT differ from themselves. Its NA cannot be compared at all.
    return value is None or type(value).__name__ == "NAType" or value != value


def shown(value):
    if is_missing(value):
        return ""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return NOT_IN_XML.sub("", str(value).replace("\r\n", "\n"))


def has_chinese(text):
    return re.search("[\u3400-\u9fff]", text) is not None


def width_of(text):
    """Of the longest line, in Latin letters. A Chinese character takes two."""
    return max(
        sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in line) for line in text.split("\n")
    )


def header_and_rows(data):
    """Takes a list of rows whose first is the header, a list of dicts, or a pandas DataFrame."""
    if hasattr(data, "itertuples"):
        frame = data.reset_index() if any(data.index.names) else data
        data = [frame.columns, *frame.itertuples(index=False)]
    data = list(data)
    if not data:
        raise ValueError("A table needs at least its header row.")
    if isinstance(data[0], dict):
        keys = list(dict.fromkeys(key for row in data for key in row))
        data = [keys, *([row.get(key) for key in keys] for row in data)]
    header, *rows = [list(row) for row in data]
    for number, row in enumerate(rows, 2):
        if len(row) > len(header):
            raise ValueError(f"Row {number} has {len(row)} cells, but the header has {len(header)}.")
        row.extend([None] * (len(header) - len(row)))
    return [shown(name) for name in header], rows


def column_of(header, name):
    if shown(name) not in header:
        raise ValueError(f"There is no column {name!r}. The columns are {header}.")
    return header.index(shown(name))


@dataclass
class TextTable:
    """A table that is ready to print. Its first row is the header."""

    rows: list
    # For each column: whether it holds figures, which align right, and its share of the width.
    figures: list
    shares: list


def text_table(data, formats=None):
    """`formats` maps a column's name to a Python format for its numbers, such as "{:,.2f}"."""
    header, rows = header_and_rows(data)
    by_column = {column_of(header, name): pattern for name, pattern in (formats or {}).items()}
    for pattern in by_column.values():
        if "{" not in pattern:
            raise ValueError(f'{pattern!r} is not a Python format such as "{{:,.2f}}" or "{{:.1%}}".')

    def cell(column, value):
        is_formatted = column in by_column and isinstance(value, numbers.Number) and not is_missing(value)
        return by_column[column].format(value) if is_formatted else shown(value)

    texts = [header, *([cell(column, value) for column, value in enumerate(row)] for row in rows)]
    columns = list(zip(*texts))
    figures = [
        index in by_column
        or (index > 0 and any(cells[1:]) and all(FIGURE.fullmatch(text) for text in cells[1:] if text))
        for index, cells in enumerate(columns)
    ]
    # Words can wrap, but a figure must not.
    widths = [
        min(max(map(width_of, cells)), 32) * (1.3 if is_figure else 1) + 4 for cells, is_figure in zip(columns, figures)
    ]
    return TextTable(texts, figures, [width / sum(widths) for width in widths])


def target(path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return str(path)


def report(path, summary, lines, warnings=()):
    """Prints what was read from a saved file, for the model to compare with the request."""
    lines = [" ".join(line.split()) for line in lines]
    print(f"Read back {path}: {summary}")
    for line in lines[:MAX_REPORT_LINES]:
        print(f"  {line[:140]}{'…' if len(line) > 140 else ''}")
    if len(lines) > MAX_REPORT_LINES:
        print(f"  … and {len(lines) - MAX_REPORT_LINES} more lines. read_file shows them all.")
    for warning in warnings:
        print(f"WARNING: {warning}")


def table_lines(rows):
    """A table's size, with its first rows and its last."""
    rows = [" | ".join(row) for row in rows]
    return [f"[Table, {len(rows)} rows]", *(rows if len(rows) <= 6 else [*rows[:4], "…", rows[-1]])]
