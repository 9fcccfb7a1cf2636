"""The cell references in a spreadsheet's formulas."""

import re
from collections import defaultdict

from openpyxl.formula.tokenizer import Token, Tokenizer
from openpyxl.utils import range_boundaries

AREA = r"\$?[A-Z]{1,3}\$?\d+(?::\$?[A-Z]{1,3}\$?\d+)?|\$?\d+:\$?\d+|\$?[A-Z]{1,3}:\$?[A-Z]{1,3}"
REFERENCE = re.compile(rf"(?:(?P<sheet>'(?:[^']|'')+'|[^!:]+)!)?(?P<area>{AREA})")
LAST_ROW, LAST_COLUMN = 1_048_576, 16_384


def _operands(formula, own_sheet):
    """Each token, with its sheet and area if it is a plain reference."""
    for token in Tokenizer(f"={formula}").items:
        found = token.subtype == Token.RANGE and REFERENCE.fullmatch(token.value)
        sheet = found and (found["sheet"] or "")
        yield token, found and (re.sub("^'|'$", "", sheet).replace("''", "'") or own_sheet), found and found["area"]


def shift_area(area, after, grows=True):
    """The area once a row has been added after row `after`. With `grows`, one that ends there takes the new row in."""
    rows = [int(each) for each in re.findall(r"\d+", area)]
    moved = [min(LAST_ROW, row + (row > after)) for row in rows]
    # B2:B2 is a column of one cell so far, but B2:D2 is a row.
    is_column = len(rows) == 2 and (rows[0] < rows[1] or len(set(re.findall("[A-Z]+", area))) == 1)
    if grows and is_column and rows[1] == after:
        moved[1] += 1
    return re.sub(r"\d+", lambda _: str(moved.pop(0)), area)


def shift_formula(formula, own_sheet, sheet, after, is_in_that_row=False):
    pieces = []
    for token, where, area in _operands(formula, own_sheet):
        if where != sheet:
            pieces.append(token.value)
            continue
        # A running total, such as SUM(B$2:B9) in row 9, must go on ending at its own row.
        grows = not is_in_that_row or re.search(r"\$\d+$", area) is not None
        pieces.append(token.value[: -len(area)] + shift_area(area, after, grows))
    return "".join(pieces)


def dependents(formulas, changed):
    """The formulas whose result may follow from the changed cells. A cell is (sheet, row, column)."""
    readers, found = defaultdict(set), set()
    for cell, formula in formulas.items():
        for token, sheet, area in _operands(formula, cell[0]):
            if area:
                left, top, right, bottom = range_boundaries(area)
                readers[sheet, top or 1, left or 1, bottom or LAST_ROW, right or LAST_COLUMN].add(cell)
            # A name, a table's column or a computed reference could lead anywhere.
            elif changed and (token.subtype == Token.RANGE or token.value.upper().endswith(("INDIRECT(", "OFFSET("))):
                found.add(cell)
    ranges = {area for area in readers if area[1:3] != area[3:]}
    queue = [*changed, *found]
    while queue:
        sheet, row, column = queue.pop()
        hit = {
            each for each in ranges if each[0] == sheet and each[1] <= row <= each[3] and each[2] <= column <= each[4]
        }
        ranges -= hit
        for area in (*hit, (sheet, row, column, row, column)):
            new = readers.pop(area, set()) - found
            found |= new
            queue += new
    return found
