"""Changes a workbook's XML in place. openpyxl would lose shapes, charts' formats and formulas' results."""

import copy
import posixpath
import re
import zipfile

from lxml import etree
from openpyxl.formula.translate import Translator
from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, to_excel

from . import style
from .cells import Formula, cell_value, date_format, default_format, result_of, stored_rows
from .content import column_of, header_and_rows, report, shown, target, width_of
from .references import dependents, shift_area, shift_formula

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
BOOK, TYPES = "xl/workbook.xml", "[Content_Types].xml"
FORMULA_TAGS = ["{*}f", "{*}formula", "{*}formula1", "{*}formula2", "{*}definedName"]
# The children of a workbook that come before its calculation settings.
BEFORE_CALCULATION = ["{*}sheets", "{*}functionGroups", "{*}externalReferences", "{*}definedNames"]


def _add(parent, name, /, **attributes):
    return etree.SubElement(parent, f"{{{MAIN}}}{name}", {key: str(value) for key, value in attributes.items()})


def _drop(parent, *tags):
    for child in list(parent.iterchildren(*tags)):
        parent.remove(child)


def _name(row, column):
    return f"{get_column_letter(column)}{row}"


def _moved(formula, origin, destination):
    return Translator(f"={formula}", origin).translate_formula(destination)[1:]


class Editor:
    """Changes an .xlsx or .xlsm, and leaves all else in it as it was. Rows count from 1, as in Excel."""

    def __init__(self, path):
        if not zipfile.is_zipfile(path) or not str(path).lower().endswith((".xlsx", ".xlsm")):
            raise ValueError(f"{path} is not an .xlsx or .xlsm with no password. Ask the person to save it as one.")
        with zipfile.ZipFile(path) as archive:
            self._parts = {name: archive.read(name) for name in archive.namelist()}
        self._trees, self._changed, self._results, self._rows, self._derived = {}, set(), set(), {}, {}
        targets = self._related(BOOK)
        sheets = {
            each.get("name"): targets[each.get(f"{{{RELATIONS}}}id")] for each in self._xml(BOOK).find("{*}sheets")
        }
        self._sheets = {name: part for name, part in sheets.items() if self._xml(part).tag.endswith("}worksheet")}
        for name in self._sheets:
            self._prepare(name)

    def set(self, sheet, cell, value, like=None):
        """The cell keeps its format, or takes that of the cell `like`. A text is never read as a formula."""
        row, column = coordinate_to_tuple(cell)
        for merged in self._sheet(sheet).iterfind("{*}mergeCells/{*}mergeCell"):
            left, top, right, bottom = range_boundaries(merged.get("ref"))
            if top <= row <= bottom and left <= column <= right and (row, column) != (top, left):
                raise ValueError(f"{cell} is hidden in the merged cells {merged.get('ref')}. Set {_name(top, left)}.")
        node, value = self._cell(sheet, row, column), cell_value(value)
        if like:
            node.set("s", self._cell(sheet, *coordinate_to_tuple(like)).get("s", "0"))
        _drop(node, "{*}f")
        for attribute in ("cm", "vm"):
            node.attrib.pop(attribute, None)
        if isinstance(value, Formula):
            _add(node, "f").text = value.text
            self._results.add(node)
        self._store(node, result_of(value))
        self._changed.add((sheet, node))
        self._rename_table_column(sheet, row, column, shown(result_of(value)))

    def result(self, sheet, cell, value):
        """Stores the new result of a formula that is already there."""
        node = self._cell(sheet, *coordinate_to_tuple(cell))
        if node.find("{*}f") is None:
            raise ValueError(f"{sheet}!{cell} holds no formula.")
        self._store(node, cell_value(value))
        self._results.add(node)
        self._changed.add((sheet, node))

    def add_row(self, sheet, after, values):
        """Adds a row with the format of row `after`, and its formulas where a value is None or not given.

        What is below moves down, and the sums, charts and tables that ended at row `after` take the new row in.
        """
        above = self._row(sheet, after)
        new = copy.deepcopy(above)
        chained = self._filled_down(sheet, after)
        self._shift(sheet, after)
        # Such as a running balance, which would otherwise skip the new row.
        for upper, lower in chained:
            lower.text = _moved(upper.text, upper.getparent().get("r"), lower.getparent().get("r"))
            self._changed.add((sheet, lower.getparent()))
        # Copied from the row as it is after the shift, since its formulas may refer to rows below.
        new[:] = [copy.deepcopy(cell) for cell in above.iterfind("{*}c")]
        new.set("r", str(after + 1))
        above.addnext(new)
        self._rows[sheet][after + 1] = new
        for cell in new:
            origin, formula = cell.get("r"), cell.find("{*}f")
            cell.set("r", _name(after + 1, coordinate_to_tuple(origin)[1]))
            if formula is not None:
                formula.text = _moved(formula.text or "", origin, cell.get("r"))
                if formula.get("ref"):
                    formula.set("ref", cell.get("r"))
            self._store(cell, None)
            self._changed.add((sheet, cell))
        for column, value in enumerate(values, 1):
            if value is not None:
                self.set(sheet, _name(after + 1, column), value)

    def add_sheet(self, name, data, formats=None):
        """Adds a sheet at the end, with one table whose header is row 1."""
        sheets = self._xml(BOOK).find("{*}sheets")
        if not re.fullmatch(r"(?!')[^\[\]:*?/\\]{1,31}(?<!')", name) or name.lower() in (
            each.get("name").lower() for each in sheets
        ):
            raise ValueError(f"{name!r} is taken, is over 31 characters, or has one of []:*?/\\")
        header, rows = header_and_rows(data)
        given = {column_of(header, column): code for column, code in (formats or {}).items()}
        number = max(int(each.get("sheetId")) for each in sheets) + 1
        part, relation = f"xl/worksheets/added{number}.xml", f"added{number}"
        _add(sheets, "sheet", name=name, sheetId=number).set(f"{{{RELATIONS}}}id", relation)
        relations, types = self._xml(self._relations_part(BOOK)), self._xml(TYPES)
        etree.SubElement(relations, relations[0].tag, Id=relation, Type=f"{RELATIONS}/worksheet", Target=part[3:])
        etree.SubElement(types, types.find("{*}Override").tag, PartName=f"/{part}", ContentType=SHEET_TYPE)
        root = self._trees[part] = etree.Element(f"{{{MAIN}}}worksheet", nsmap={None: MAIN})
        self._sheets[name], self._rows[name] = part, {}
        widths = _add(root, "cols")
        _add(root, "sheetData")
        for index, title in enumerate(header):
            values = [cell_value(row[index]) for row in rows]
            width = min(50, max(width_of(shown(result_of(each))) for each in (title, *values)) + 6)
            _add(widths, "col", min=index + 1, max=index + 1, width=width, customWidth=1)
            code = given.get(index) or default_format(values)
            for row, value in enumerate([title, *values], 1):
                look = self._style(0, given.get(index) or date_format(result_of(value)) or code, is_header=row == 1)
                self._cell(name, row, index + 1).set("s", look)
                self.set(name, _name(row, index + 1), value)

    def save(self, path):
        stale = self._drop_stale_results()
        self._recalculate_on_open()
        for name in {sheet for sheet, _ in self._changed}:
            self._update_dimension(name)
        parts = {
            **self._parts,
            **{name: etree.tostring(root, encoding="UTF-8", standalone=True) for name, root in self._trees.items()},
        }
        with zipfile.ZipFile(target(path), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in parts.items():
                archive.writestr(name, data)
        saved = stored_rows(path)
        cells = sorted((sheet, *coordinate_to_tuple(node.get("r"))) for sheet, node in self._changed)
        lines = [
            f"{sheet}!{_name(row, column)}: {shown(saved[sheet][row - 1][column - 1])}" for sheet, row, column in cells
        ]
        advice = (
            f"{len(stale)} formula(s) have no stored result now. Excel and WPS compute them on opening, but a "
            "phone's preview shows them empty. Give each with result(sheet, cell, value), or tell the person: "
            f"{'; '.join(stale[:30])}"
        )
        report(path, "the cells that were changed", lines, [advice] if stale else [])

    # The package

    def _xml(self, part):
        if part not in self._trees:
            self._trees[part] = etree.fromstring(self._parts[part], etree.XMLParser(resolve_entities=False))
        return self._trees[part]

    def _relations_part(self, part):
        return posixpath.join(posixpath.dirname(part), "_rels", f"{posixpath.basename(part)}.rels")

    def _related(self, part, kind=""):
        """The parts that this one refers to, by id."""
        if self._relations_part(part) not in self._parts:
            return {}
        return {
            each.get("Id"): posixpath.normpath(posixpath.join(posixpath.dirname(part), each.get("Target"))).lstrip("/")
            for each in self._xml(self._relations_part(part))
            if each.get("Type").endswith(kind) and each.get("TargetMode") != "External"
        }

    def _recalculate_on_open(self):
        book = self._xml(BOOK)
        if book.find("{*}calcPr") is None:
            list(book.iterchildren(*BEFORE_CALCULATION))[-1].addnext(_add(book, "calcPr"))
        book.find("{*}calcPr").set("fullCalcOnLoad", "1")
        # Excel calls a file damaged if this list of its formulas is out of date, and builds a new one if there is none.
        for relation, part in self._related(BOOK, "/calcChain").items():
            self._parts.pop(part, None)
            for root, query in (
                (self._xml(TYPES), f"*[@PartName='/{part}']"),
                (self._xml(self._relations_part(BOOK)), f"*[@Id='{relation}']"),
            ):
                for entry in root.findall(query):
                    root.remove(entry)

    # Cells

    def _sheet(self, name):
        if name not in self._sheets:
            raise ValueError(f"There is no sheet {name!r}. The sheets are {list(self._sheets)}.")
        return self._xml(self._sheets[name])

    def _prepare(self, sheet):
        """Gives each row and cell its address, and each cell its own copy of a formula that several share."""
        rows, shared, number = self._rows.setdefault(sheet, {}), {}, 0
        for row in self._sheet(sheet).iterfind("{*}sheetData/{*}row"):
            number, column = int(row.get("r", number + 1)), 0
            rows[number] = row
            row.set("r", str(number))
            row.attrib.pop("spans", None)
            for cell in row.iterfind("{*}c"):
                column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
                cell.set("r", _name(number, column))
                formula = cell.find("{*}f")
                if formula is not None and formula.get("t") == "shared":
                    if formula.text:
                        shared[formula.get("si")] = Translator(f"={formula.text}", cell.get("r"))
                    formula.text = shared[formula.get("si")].translate_formula(cell.get("r"))[1:]
                    formula.attrib.clear()

    def _row(self, sheet, number):
        data, rows = self._sheet(sheet).find("{*}sheetData"), self._rows[sheet]
        if number not in rows:
            is_last = len(rows) == 0 or int(data[-1].get("r")) < number
            rows[number] = _add(data, "row", r=number)
            if not is_last:
                rows[min(each for each in rows if each > number)].addprevious(rows[number])
        return rows[number]

    def _cell(self, sheet, row, column):
        parent = self._row(sheet, row)
        before = [cell for cell in parent.iterfind("{*}c") if coordinate_to_tuple(cell.get("r"))[1] <= column]
        if before and before[-1].get("r") == _name(row, column):
            return before[-1]
        # An empty cell shows the format of its row, or else that of its column.
        columns = self._sheet(sheet).iterfind("{*}cols/{*}col")
        look = next(
            (each.get("style") for each in columns if int(each.get("min")) <= column <= int(each.get("max"))), None
        )
        cell = _add(parent, "c", r=_name(row, column), s=parent.get("s") or look or 0)
        parent.insert(len(before), cell)
        return cell

    def _store(self, cell, value):
        _drop(cell, "{*}v", "{*}is")
        cell.attrib.pop("t", None)
        if date_format(value):
            if self._xml("xl/styles.xml").find("{*}cellXfs")[int(cell.get("s", 0))].get("numFmtId", "0") == "0":
                cell.set("s", self._style(int(cell.get("s", 0)), date_format(value)))
            is_1904 = self._xml(BOOK).xpath("*[@date1904='1' or @date1904='true']")
            value = to_excel(value, MAC_EPOCH if is_1904 else WINDOWS_EPOCH)
        if isinstance(value, str) and cell.find("{*}f") is None:
            cell.set("t", "inlineStr")
            text = _add(_add(cell, "is"), "t")
            text.text = value
            text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        elif value is not None:
            cell.set("t", {str: "str", bool: "b"}.get(type(value), "n"))
            _add(cell, "v").text = str(int(value) if isinstance(value, bool) else value)

    def _style(self, base, code, is_header=False):
        """The index of a style that is like `base`, but for its number format or the look of a header."""
        if (base, code, is_header) not in self._derived:
            styles = self._xml("xl/styles.xml")
            if styles.find("{*}numFmts") is None:
                styles.insert(0, _add(styles, "numFmts"))
            codes, fonts, fills, looks = (
                styles.find(f"{{*}}{name}") for name in ("numFmts", "fonts", "fills", "cellXfs")
            )
            # The ids below 164 are Excel's own.
            number = max([163, *(int(each.get("numFmtId")) for each in styles.iterfind(".//{*}numFmt"))]) + 1
            _add(codes, "numFmt", numFmtId=number, formatCode=code)
            looks.append(copy.deepcopy(looks[base]))
            looks[-1].attrib.update({"numFmtId": str(number), "applyNumberFormat": "1"})
            if is_header:
                font = _add(fonts, "font")
                _add(font, "b")
                font.extend(copy.deepcopy(each) for each in fonts[0].iterfind("{*}sz"))
                _add(font, "color", rgb="FFFFFFFF")
                font.extend(copy.deepcopy(each) for each in fonts[0].iterfind("{*}name"))
                _add(_add(_add(fills, "fill"), "patternFill", patternType="solid"), "fgColor", rgb=f"FF{style.ACCENT}")
                looks[-1].attrib.update(
                    {"fontId": str(len(fonts) - 1), "fillId": str(len(fills) - 1), "applyFont": "1", "applyFill": "1"}
                )
            for each in (codes, fonts, fills, looks):
                each.set("count", str(len(each)))
            self._derived[base, code, is_header] = str(len(looks) - 1)
        return self._derived[base, code, is_header]

    def _rename_table_column(self, sheet, row, column, text):
        """Excel calls a file damaged if a table's header cell differs from its column's name."""
        for table in map(self._xml, self._related(self._sheets[sheet], "/table").values()):
            left, top, right, _ = range_boundaries(table.get("ref"))
            if row == top and left <= column <= right and table.get("headerRowCount") != "0":
                entry = table.find("{*}tableColumns")[column - left]
                if any(f"[{entry.get('name')}]" in text.replace("[@", "[") for _, text in self._formulas().values()):
                    raise ValueError(
                        f"Formulas refer to the table's column {entry.get('name')!r}, so it cannot be renamed here."
                    )
                entry.set("name", text)

    def _update_dimension(self, sheet):
        root = self._sheet(sheet)
        rows, columns = zip(*(coordinate_to_tuple(cell.get("r")) for cell in root.iterfind("{*}sheetData/{*}row/{*}c")))
        for dimension in root.iterfind("{*}dimension"):
            dimension.set("ref", f"{_name(min(rows), min(columns))}:{_name(max(rows), max(columns))}")

    # Formulas

    def _formulas(self):
        return {
            (sheet, *coordinate_to_tuple(formula.getparent().get("r"))): (formula.getparent(), formula.text)
            for sheet in self._sheets
            for formula in self._sheet(sheet).iterfind("{*}sheetData/{*}row/{*}c/{*}f")
            if formula.text
        }

    def _filled_down(self, sheet, row):
        """The pairs of formulas in this row and the next of which the lower is a copy of the upper."""
        for_row = lambda number: {
            coordinate_to_tuple(formula.getparent().get("r"))[1]: formula
            for cell in self._rows[sheet].get(number, [])
            for formula in cell.iterfind("{*}f")
            if formula.text
        }
        upper, lower = for_row(row), for_row(row + 1)
        return [
            (upper[column], lower[column])
            for column in upper.keys() & lower.keys()
            if _moved(upper[column].text, _name(row, column), _name(row + 1, column)) == lower[column].text
        ]

    def _drop_stale_results(self):
        """An empty cell in a preview is better than an old number that looks right."""
        formulas = self._formulas()
        changed = {(sheet, *coordinate_to_tuple(node.get("r"))) for sheet, node in self._changed}
        affected = dependents({cell: text for cell, (_, text) in formulas.items()}, changed) | (
            changed & formulas.keys()
        )
        stale = sorted(cell for cell in affected if formulas[cell][0] not in self._results)
        for cell in stale:
            self._store(formulas[cell][0], None)
        return [f"{cell[0]}!{_name(*cell[1:])} ={formulas[cell][1]}" for cell in stale]

    def _shift(self, sheet, after):
        """Moves down by one row whatever lies below row `after`, and every reference to it."""
        part = self._sheets[sheet]
        elsewhere = [name for name in self._parts if re.fullmatch(r"xl/(charts/chart[^/]*|workbook)\.xml", name)]
        for own, root in [
            *((name, self._sheet(name)) for name in self._sheets),
            *((None, self._xml(each)) for each in elsewhere),
        ]:
            for formula in root.iter(*FORMULA_TAGS):
                if formula.text and formula.text.strip():
                    address = formula.getparent().get("r")
                    is_there = own == sheet and address is not None and coordinate_to_tuple(address)[0] == after
                    formula.text = shift_formula(formula.text, own, sheet, after, is_there)

        self._rows[sheet] = {number + (number > after): row for number, row in self._rows[sheet].items()}
        for number, row in self._rows[sheet].items():
            if number > after:
                row.set("r", str(number))
                for cell in row.iterfind("{*}c"):
                    cell.set("r", shift_area(cell.get("r"), after))

        attached = [
            each
            for kind in ("/table", "/comments", "/threadedComment", "/pivotTable")
            for each in self._related(part, kind).values()
        ]
        sources = [
            self._xml(name) for name in self._parts if re.fullmatch(r"xl/pivotCache/pivotCacheDefinition\d*\.xml", name)
        ]
        nodes = [node for name in (part, *attached) for node in self._xml(name).xpath("//*[@ref or @sqref]")]
        for node in [
            *nodes,
            *(node for root in sources for node in root.xpath("//*[@ref and @sheet=$name]", name=sheet)),
        ]:
            key, grows = (
                "ref" if node.get("ref") else "sqref",
                etree.QName(node).localname not in ("mergeCell", "f", "location"),
            )
            node.set(key, " ".join(shift_area(area, after, grows) for area in node.get(key).split()))
        for node in self._sheet(sheet).iter("{*}sqref"):
            node.text = " ".join(shift_area(area, after) for area in node.text.split())

        # Pictures, charts and notes count their rows from 0.
        for drawing in self._related(part, "/drawing").values():
            for node in self._xml(drawing).iter("{*}row"):
                node.text = str(int(node.text) + (int(node.text) >= after))
        for notes in self._related(part, "/vmlDrawing").values():
            moved = lambda found: b"%d" % (int(found[0]) + (int(found[0]) >= after))
            self._parts[notes] = re.sub(rb"(?<=:Row>)\d+", moved, self._parts[notes])
