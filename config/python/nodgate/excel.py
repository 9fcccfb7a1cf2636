"""Excel files: `Workbook` makes one with XlsxWriter, which can store a formula's result, and `Editor` changes one."""

import io
import itertools
import math
from xml.sax.saxutils import escape

import xlsxwriter
from openpyxl.utils.datetime import to_excel
from xlsxwriter.utility import xl_col_to_name

from . import style
from .cells import Formula, cell_value, date_format, default_format, is_number, result_of, stored_rows
from .charts import MAX_LABELS, check_kind
from .content import FIGURE, column_of, has_chinese, header_and_rows, report, shown, target, width_of
from .excel_editor import Editor

__all__ = ["Editor", "Formula", "Workbook", "read_back"]

CHART_TYPES = {"bar": "column", "barh": "bar", "line": "line", "pie": "pie"}
HEADER = {"bold": True, "font_color": "#FFFFFF", "bg_color": f"#{style.ACCENT}", "align": "center"}
TOTAL = {"bold": True, "top": 1, "bg_color": f"#{style.BAND}"}
MAX_WIDTH = 50
MAX_ROWS = 1_048_576


class Workbook:
    """`workbook` is XlsxWriter's, for anything else."""

    def __init__(self):
        self._stream, self._formats, self._warnings = io.BytesIO(), {}, []
        options = {
            "in_memory": True,
            "strings_to_formulas": False,
            "strings_to_urls": False,
            "use_future_functions": True,
        }
        self.workbook = xlsxwriter.Workbook(self._stream, options)

    def sheet(self, name, data, formats=None, totals=()):
        """The header is row 1. `formats` maps a column's name to Excel's format. `totals` names the columns to sum."""
        return Sheet(self, name, data, formats or {}, [totals] if isinstance(totals, str) else totals)

    def to_bytes(self):
        self.workbook.close()
        return self._stream.getvalue()

    def save(self, path):
        data = self.to_bytes()
        with open(target(path), "wb") as file:
            file.write(data)
        read_back(path, self._warnings)

    def _format(self, properties):
        key = tuple(sorted(properties.items()))
        if key not in self._formats:
            self._formats[key] = self.workbook.add_format({"valign": "vcenter", **properties})
        return self._formats[key]


class Sheet:
    """One table, with a frozen header and filters. `worksheet` is XlsxWriter's, for anything else."""

    def __init__(self, book, name, data, formats, totals):
        self._book, self._charts = book, 0
        self._header, rows = header_and_rows(data)
        if len(rows) + 2 > MAX_ROWS:
            raise ValueError(f"A sheet holds at most {MAX_ROWS} rows. Split the data.")
        self._columns = [[cell_value(row[index]) for row in rows] for index in range(len(self._header))]
        self._last = len(rows)
        self._number_formats = [default_format(values) for values in self._columns]
        self._given = {column_of(self._header, column): code for column, code in formats.items()}
        for index, code in self._given.items():
            if "{" in code:
                raise ValueError(f'{code!r} is not an Excel format such as "#,##0.00" or "0.0%".')
            self._number_formats[index] = code
        sums = {index: self._sum(index) for index in (column_of(self._header, column) for column in totals)}
        footer = {0: "合计" if has_chinese("".join(self._header)) else "Total", **sums} if sums else {}

        self.worksheet = book.workbook.add_worksheet(name)
        for index, values in enumerate(self._columns):
            self._write_column(index, values, footer)
        self.worksheet.set_row(0, 22)
        self.worksheet.freeze_panes(1, 0)
        self.worksheet.autofilter(0, 0, self._last, len(self._header) - 1)
        self.worksheet.set_paper(9)
        self.worksheet.fit_to_pages(1, 0)
        self.worksheet.repeat_rows(0)

    def chart(self, kind, title, x, y, unit=""):
        """A chart that follows the cells. `x` names the column of categories, and `y` those of the series."""
        columns = [column_of(self._header, name) for name in ([y] if isinstance(y, str) else y)]
        check_kind(kind, len(columns))
        figures = [value for column in columns for value in self._figures(column)]
        chart = self._book.workbook.add_chart({"type": CHART_TYPES[kind]})
        cells = lambda column: [self.worksheet.name, 1, column, self._last, column]
        fills = [{"color": f"#{each}"} for each in style.PALETTE]
        for column, fill in zip(columns, itertools.cycle(fills)):
            if kind == "pie":
                look = {
                    "points": [{"fill": each} for each in fills],
                    "data_labels": {"percentage": True, "position": "outside_end"},
                }
            elif kind == "line":
                look = {"line": {**fill, "width": 2}}
            else:
                look = {"fill": fill, "gap": 60, "data_labels": {"value": True} if len(figures) <= MAX_LABELS else None}
            names = cells(column_of(self._header, x))
            chart.add_series(
                {"name": [self.worksheet.name, 0, column], "categories": names, "values": cells(column), **look}
            )
        chart.set_title({"name": _chart_text(title), "name_font": {"size": 13, "color": f"#{style.ACCENT}"}})
        chart.set_legend({"position": "bottom", "none": kind != "pie" and len(columns) == 1})
        grid = {"visible": True, "line": {"color": f"#{style.RULE}"}}
        # Excel would otherwise start the bars above zero when the values are close.
        numbers = {
            "name": _chart_text(unit),
            "major_gridlines": grid,
            "min": 0 if kind != "line" and min(figures, default=0) >= 0 else None,
        }
        names = {"reverse": kind == "barh", "label_position": "low", "crossing": "max" if kind == "barh" else None}
        chart.set_x_axis(numbers if kind == "barh" else names)
        chart.set_y_axis(names if kind == "barh" else numbers)
        chart.set_size({"width": 560, "height": 320})
        # Below a short table, where a phone shows it without scrolling sideways.
        row, column = (self._last + 3, 0) if self._last <= 20 else (1, len(self._header) + 1)
        self.worksheet.insert_chart(row + 17 * self._charts, column, chart)
        self._charts += 1
        return chart

    def _figures(self, column):
        results = [value for value in map(result_of, self._columns[column]) if value not in (None, "")]
        for value in results:
            if not is_number(value):
                raise ValueError(
                    f"Column {self._header[column]!r} holds {value!r}, which is not a number. Convert it first."
                )
        return results

    def _sum(self, column):
        total = math.fsum(self._figures(column))
        letter = xl_col_to_name(column)
        return Formula(f"SUM({letter}2:{letter}{self._last + 1})", total) if self._last else 0

    def _write_column(self, column, values, footer):
        code = self._number_formats[column]
        results = [*map(result_of, values), result_of(footer.get(column))]
        width = max(width_of(self._header[column]) + 4, *(_width(value, code) + 3 for value in results), 9)
        self.worksheet.set_column(column, column, min(width, MAX_WIDTH))
        self._write(0, column, self._header[column], HEADER)
        for row, value in enumerate(values, 1):
            self._write(row, column, value, {"bottom": 1, "bottom_color": f"#{style.RULE}"})
        if footer:
            self._write(self._last + 1, column, footer.get(column), TOTAL)
        texts = [value for value in values if isinstance(value, str) and value]
        if texts and column in self._given and code != "@" and all(map(FIGURE.fullmatch, texts)):
            self._book._warnings.append(
                f"Column {self._header[column]!r} holds its numbers as text. Convert them first."
            )

    def _write(self, row, column, value, look):
        result, sheet = result_of(value), self.worksheet
        look = {**look, "num_format": self._given.get(column) or date_format(result) or self._number_formats[column]}
        if isinstance(value, str):
            # The prefix keeps it text even when someone edits the cell.
            is_long = "\n" in value or width_of(value) > MAX_WIDTH
            look.update(quote_prefix=value.startswith(("=", "+", "-", "@")), text_wrap=is_long, indent=int(row > 0))
        look = self._book._format(look)
        if isinstance(value, Formula):
            stored = to_excel(result) if date_format(result) else "" if result is None else result
            sheet.write_formula(row, column, value.text, look, stored)
        elif isinstance(value, str):
            # XlsxWriter takes a text of this shape for its own XML.
            is_like_xml = value.startswith("<r>") and value.endswith("</r>")
            sheet.write_string(row, column, f"<r><t>{escape(value)}</t></r>" if is_like_xml else value, look)
        else:
            sheet.write(row, column, value, look)


def _chart_text(text):
    """XlsxWriter takes a title such as Sales!A1 for a reference. The character that is added does not show."""
    return shown(text).replace("!", "!\u200b")


def _width(value, code):
    """A number that does not fit would show as ####."""
    if is_number(value):
        return len(f"{value:,.0f}") + (
            11 if code == "General" else width_of(code.split(";")[0].replace("#,##0", "")) + 1
        )
    return max(len(date_format(value)), width_of(code) + 2) if date_format(value) else width_of(shown(value))


def read_back(path, warnings=()):
    sheets = stored_rows(path)
    lines = []
    for name, values in sheets.items():
        rows = [" | ".join(map(shown, row)) for row in values]
        lines += [f"[Sheet {name}, {len(rows)} rows]", *(rows if len(rows) <= 14 else [*rows[:6], "…", *rows[-2:]])]
    report(path, f"{len(sheets)} sheet(s), with the values as stored", lines, warnings)
