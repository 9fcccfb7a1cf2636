"""What a spreadsheet's cell can hold."""

import datetime
import math
import numbers
import warnings
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import openpyxl

from .content import is_missing, shown

MAX_TEXT_LENGTH = 32767


@dataclass
class Formula:
    """The only way to write a formula. A phone's preview computes nothing, and shows `result`."""

    text: str
    result: Any


def cell_value(value):
    """Returns None, a Formula, a bool, a number, a date or time, or a text."""
    if isinstance(value, Formula):
        return Formula(value.text.strip().lstrip("="), cell_value(value.result))
    if type(value).__module__ == "numpy":
        value = (value.astype("datetime64[us]") if type(value).__name__ == "datetime64" else value).item()
    if is_missing(value):
        return None
    if isinstance(value, (datetime.datetime, datetime.time)):
        return value.replace(tzinfo=None)
    if isinstance(value, (bool, datetime.date)):
        return value
    # Excel keeps 15 digits, and would end a longer card or ID number in zeros.
    if isinstance(value, int) and abs(value) < 10**15:
        return value
    if isinstance(value, numbers.Number) and not isinstance(value, int) and math.isfinite(value):
        return float(value)
    if len(shown(value)) > MAX_TEXT_LENGTH:
        raise ValueError(f"A cell holds at most {MAX_TEXT_LENGTH} characters. Split {shown(value)[:40]!r}…")
    return shown(value)


def result_of(value):
    return value.result if isinstance(value, Formula) else value


def is_number(value):
    return isinstance(value, (int, float)) and not isinstance(value, bool)


def date_format(value):
    """None for what is not a date or a time."""
    if isinstance(value, datetime.datetime) and value.time() != datetime.time():
        return "yyyy-mm-dd hh:mm"
    if isinstance(value, datetime.time):
        return "hh:mm"
    return "yyyy-mm-dd" if isinstance(value, datetime.date) else None


def default_format(values):
    """The number format for a column whose script gave none."""
    figures = [value for value in map(result_of, values) if is_number(value)]
    if any(value != int(value) for value in figures):
        return "#,##0.00" if all(value == 0 or abs(value) >= 0.1 for value in figures) else "General"
    # No separators, since it may be a year or a phone number.
    return "0" if figures else "General"


def stored_rows(path):
    """Each sheet's values by its name, as a phone's preview finds them."""
    # openpyxl warns of what it would lose on saving, which it never does here.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            return {sheet.title: list(sheet.values) for sheet in book.worksheets}
