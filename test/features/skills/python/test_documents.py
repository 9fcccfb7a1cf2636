"""The helpers of the document skills, with the real libraries. document-journeys.e2e.test.ts runs this file."""

import contextlib
import datetime
import io
import os
import tempfile
import unicodedata
import unittest
import warnings
import zipfile

import docx
import numpy
import openpyxl
import pptx
import pypdf
import xlsxwriter
from fontTools.ttLib import TTFont
from nodgate import Bold, Chart, excel, pdf, slides, style, word
from nodgate.references import dependents, shift_formula

HOSTILE = [
    "=1+1",
    "+86 138",
    "@SUM(A1)",
    "{=A1}",
    "<r><t>x</t></r>",
    "<b>a & b</b>",
    "30*40*50",
    "http://a.example",
    "007",
]
SALES = [["地区", "销售额"], ["华东", 1250.5], ["华北", 750]]


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def runs(paragraph):
    return [(run.text, bool(run.font.bold)) for run in paragraph.runs if run.text]


class InFolder(unittest.TestCase):
    def setUp(self):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        tempfile.tempdir = None
        tempfile.tempdir = stack.enter_context(tempfile.TemporaryDirectory())
        os.chdir(tempfile.tempdir)
        stack.callback(os.chdir, "/")
        self.printed = stack.enter_context(contextlib.redirect_stdout(io.StringIO()))


class Charts(InFolder):
    def test_every_kind_draws_chinese_and_dollars_with_no_missing_letter(self):
        for kind in ("bar", "barh", "line", "pie"):
            with warnings.catch_warnings():
                warnings.filterwarnings("error", "Glyph")
                chart = Chart(kind, "销售 $1^ 到 $2", ["华东", "臺灣 $_$", "Łódź"], {"额": [1, None, 2.5]})
                word.Report("").picture(chart)

    def test_the_font_claims_no_character_that_it_would_draw_blank(self):
        font = TTFont(style.FONT_FILE, fontNumber=0)
        blank = [chr(code) for code, name in font.getBestCmap().items() if font["glyf"][name].numberOfContours == 0]
        self.assertEqual([each for each in blank if unicodedata.category(each)[0] not in "ZC"], ["\u3164"])
        with warnings.catch_warnings():
            warnings.filterwarnings("error", "Glyph")
            word.Report("").picture(Chart("line", "气温", ["Ⅴ期"], {"最高": [31]}, unit="℃"))

    def test_bad_data_names_its_cause(self):
        self.assertRaisesRegex(ValueError, "2 values for 1 categories", Chart, "bar", "", ["a"], {"s": [1, 2]})
        self.assertRaisesRegex(ValueError, "negative", Chart, "pie", "", ["a"], {"s": [-1]})
        self.assertRaisesRegex(ValueError, "no column '额'", word.Report("").table, SALES, {"额": "{}"})
        self.assertRaisesRegex(ValueError, "not a Python format", word.Report("").table, SALES, {"销售额": "0.0%"})


class Word(InFolder):
    def test_a_report_has_real_styles_literal_text_and_lists_that_restart(self):
        doc = word.Report("季度报告")
        doc.heading("摘要")
        doc.numbered(HOSTILE)
        doc.numbered(["bell\x07"])
        doc.table(SALES, {"销售额": "{:,.2f}"})
        doc.save("out/a.docx")
        saved = docx.Document("out/a.docx")
        items = [each for each in saved.paragraphs if each.style.name == "List Number"]
        self.assertEqual([each.text for each in items], [*HOSTILE, "bell"])
        self.assertEqual(len({each._p.pPr.numPr.numId.val for each in items}), 2)
        self.assertIn("[Heading 1] 摘要", self.printed.getvalue())
        self.assertIn("华东 | 1,250.50", self.printed.getvalue())
        self.assertNotIn(b"eastAsiaTheme", parts("out/a.docx")["word/styles.xml"])

    def test_an_edit_keeps_the_format_of_each_run_and_reaches_headers_and_tables(self):
        source = docx.Document()
        source.sections[0].header.paragraphs[0].text = "Pay within 30 days"
        paragraph = source.add_paragraph("Pay within ", "List Bullet")
        paragraph.add_run("3").bold = paragraph.add_run("0").bold = True
        paragraph.add_run(" days. Pay within 30 days!")
        table = source.add_table(1, 2)
        table.cell(0, 0).text = "Fee"
        table.cell(0, 1).paragraphs[0].add_run("10").bold = True
        source.save("a.docx")

        doc = word.Editor("a.docx")
        self.assertEqual(doc.replace("within 30 days", "within 45 days"), 3)
        doc.insert_after("days!", "One", "Two")
        doc.set_cell("Fee", 2, 20)
        doc.add_row("Fee", ["Tax", 2])
        self.assertRaisesRegex(ValueError, "Nearest.*45 days", doc.replace, "Pay within 46 days", "x")
        self.assertRaisesRegex(ValueError, "2 paragraphs", doc.remove, "Pay")
        doc.save("b.docx")
        saved = docx.Document("b.docx")
        self.assertEqual(
            runs(saved.paragraphs[0]), [("Pay within ", False), ("45", True), (" days. Pay within 45 days!", False)]
        )
        self.assertEqual(
            [(each.text, each.style.name) for each in saved.paragraphs[1:]],
            [("One", "List Bullet"), ("Two", "List Bullet")],
        )
        self.assertEqual(saved.sections[0].header.paragraphs[0].text, "Pay within 45 days")
        self.assertEqual(
            [runs(cell.paragraphs[0]) for cell in saved.tables[0].columns[1].cells], [[("20", True)], [("2", True)]]
        )
        self.assertEqual(parts("a.docx")["word/styles.xml"], parts("b.docx")["word/styles.xml"])

    def test_replacing_gives_what_python_gives_however_the_runs_are_cut(self):
        random = numpy.random.default_rng(1)
        words = lambda least, most: "".join(random.choice(list("ab中"), random.integers(least, most)))
        docx.Document().save("a.docx")
        doc = word.Editor("a.docx")
        paragraph = doc.document.add_paragraph()
        for _ in range(500):
            paragraph.clear()
            for _ in range(5):
                paragraph.add_run(words(0, 4))
            before, old, new = paragraph.text, words(1, 4), words(0, 4)
            if old in before:
                doc.replace(old, new)
                self.assertEqual(paragraph.text, before.replace(old, new), (before, old, new))


class Slides(InFolder):
    def test_long_content_goes_on_to_further_slides_and_none_is_lost(self):
        deck = slides.Deck("汇报")
        items = [f"第 {number} 点" for number in range(25)]
        deck.bullets("要点", items)
        deck.table("明细", [["项目"], *([item] for item in items)])
        deck.bullets("太长", ["字" * 900])
        deck.save("a.pptx")
        saved = pptx.Presentation("a.pptx")
        shapes = [shape for slide in saved.slides for shape in slide.shapes]
        bodies = [each.text for shape in shapes if shape.has_text_frame for each in shape.text_frame.paragraphs]
        cells = [row.cells[0].text for shape in shapes if shape.has_table for row in shape.table.rows]
        for texts in (bodies, cells):
            self.assertEqual([text for text in texts if text.startswith("第")], items)
        self.assertIn("要点 (3/3)", bodies)
        self.assertTrue(all(shape.top + shape.height <= saved.slide_height for shape in shapes))
        self.assertIn("WARNING: One item under '太长'", self.printed.getvalue())

    def test_the_workbook_behind_a_chart_keeps_text_as_text(self):
        deck = slides.Deck("")
        chart = deck.picture("", Chart("bar", "", HOSTILE, {"=A1": range(len(HOSTILE))}))
        sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob))["Sheet1"]
        self.assertEqual(
            [(cell.value, cell.data_type) for cell in (sheet["B1"], *sheet["A"][1:])],
            [(text, "s") for text in ("=A1", *HOSTILE)],
        )

    def test_an_edit_keeps_the_format(self):
        deck = slides.Deck("Cover")
        deck.bullets("Rise", [["Up ", Bold("12%"), " now"]], notes="Say 12%")
        deck.save("a.pptx")
        deck = slides.Editor("a.pptx")
        self.assertEqual(deck.replace("12%", "9.5%"), 2)
        deck.add_slide("New", ["Point"], after=1, like=2)
        deck.save("b.pptx")
        saved = pptx.Presentation("b.pptx").slides
        self.assertEqual([slide.shapes.title.text for slide in saved], ["Cover", "New", "Rise"])
        self.assertEqual(
            runs(saved[2].placeholders[1].text_frame.paragraphs[0]), [("Up ", False), ("9.5%", True), (" now", False)]
        )


class Pdf(InFolder):
    def test_chinese_is_embedded_text_is_literal_and_a_missing_letter_is_told(self):
        doc = pdf.Report("季度报告 臺灣")
        doc.bullets([*HOSTILE, "Łódź Привет ≥ 5 €", "好 😀"])
        doc.table([["项目", "说明"], ["长", "很长的说明。" * 900], *([f"行{n}", n] for n in range(80))])
        doc.save("a.pdf")
        pages = pypdf.PdfReader("a.pdf").pages
        text = "".join(page.extract_text() for page in pages)
        for expected in ("季度报告 臺灣", *HOSTILE, "Łódź Привет ≥ 5 €", "行79"):
            self.assertIn(expected, text)
        self.assertEqual(text.count("很"), 900)
        fonts = [font.get_object() for font in pages[0]["/Resources"]["/Font"].values()]
        self.assertTrue(
            any("MicroHei" in font["/BaseFont"] and "/FontFile2" in font["/FontDescriptor"] for font in fonts)
        )
        self.assertIn("WARNING: No font has these, so each shows as □: 😀.", self.printed.getvalue())


class Excel(InFolder):
    def test_text_stays_text_in_a_new_workbook_and_in_a_changed_one(self):
        rows = [["=Note"], *([text] for text in HOSTILE), [110101199003077777]]
        expected = [(str(row[0]), "s") for row in rows]
        book = excel.Workbook()
        book.sheet("A", rows)
        book.save("a.xlsx")
        book = excel.Editor("a.xlsx")
        book.add_sheet("B", rows)
        book.save("b.xlsx")
        for sheet in openpyxl.load_workbook("b.xlsx"):
            self.assertEqual([(cell.value, cell.data_type) for cell in sheet["A"]], expected)

    def test_values_keep_their_kind_and_a_formula_has_its_result(self):
        day = datetime.datetime(2026, 9, 1)
        book = excel.Workbook()
        rows = [
            ["日期", "数", "倍"],
            [day.date(), numpy.int64(2), excel.Formula("=B2*2", 4)],
            [numpy.datetime64(day), numpy.nan, 1.5],
        ]
        book.sheet("汇总", rows, totals=["数", "倍"])
        self.assertRaisesRegex(ValueError, "'12', which is not a number", book.sheet, "B", [["n"], ["12"]], totals="n")
        book.save("a.xlsx")
        stored = openpyxl.load_workbook("a.xlsx", data_only=True).active
        self.assertEqual(list(stored.values)[1:], [(day, 2, 4), (day, None, 1.5), ("合计", 2, 5.5)])
        self.assertEqual(openpyxl.load_workbook("a.xlsx").active["C4"].value, "=SUM(C2:C3)")

    def ledger(self):
        with xlsxwriter.Workbook("a.xlsx") as book:
            sheet, money = book.add_worksheet("My data"), book.add_format({"num_format": "0.00", "bold": True})
            sheet.add_table("A1:C4", {"columns": [{"header": each} for each in ("Item", "Cost", "Balance")]})
            for row, cost in ((2, 1), (3, 2), (4, 4)):
                sheet.write(f"A{row}", f"item {row}")
                sheet.write(f"B{row}", cost, money)
                sheet.write_formula(f"C{row}", f"=N(C{row - 1})+B{row}", None, 2 ** (row - 1) - 1)
            sheet.write_formula("B5", "=SUM(B2:B4)", money, 7)
            sheet.merge_range("A7:C7", "Signed")
            sheet.conditional_format("B2:B4", {"type": "data_bar", "data_bar_2010": True})
            sheet.insert_textbox("E9", "A shape")
            sheet.write_comment("B5", "Checked")
            chart = book.add_chart({"type": "column"})
            chart.add_series({"values": "='My data'!$B$2:$B$4", "fill": {"color": "#123456"}})
            sheet.insert_chart("E12", chart)
            other = book.add_worksheet("Other")
            other.write_formula("A1", "='My data'!B5*2", None, 14)
            other.write_formula("A2", '=LEN("B5")+B5', None, 2)
        return excel.Editor("a.xlsx")

    def test_an_edit_touches_nothing_else_and_leaves_no_old_result(self):
        book = self.ledger()
        book.set("My data", "B4", 10)
        book.result("My data", "B5", 13)
        self.assertRaisesRegex(ValueError, "Set A7", book.set, "My data", "B7", 1)
        book.save("b.xlsx")
        before, after = parts("a.xlsx"), parts("b.xlsx")
        self.assertEqual(before.keys(), after.keys())
        for name in ("xl/styles.xml", "xl/drawings/drawing1.xml", "xl/charts/chart1.xml", "xl/comments1.xml"):
            self.assertEqual(before[name], after[name])
        data, other = openpyxl.load_workbook("b.xlsx", data_only=True)
        self.assertEqual((data["B4"].value, data["B4"].number_format, data["B4"].font.b), (10, "0.00", True))
        self.assertEqual(
            [each.value for each in (data["C3"], data["C4"], data["B5"], other["A1"], other["A2"])],
            [3, None, 13, None, 2],
        )
        self.assertRegex(self.printed.getvalue(), r"WARNING: 2 formula.*My data!C4 .*Other!A1 ")

    def test_a_new_row_joins_the_sums_the_table_and_the_chart(self):
        book = self.ledger()
        book.add_row("My data", 4, ["last", 8])
        book.add_row("My data", 2, ["second", 16])
        book.save("b.xlsx")
        data, other = openpyxl.load_workbook("b.xlsx")
        self.assertEqual([cell.value for cell in data["B"][1:7]], [1, 16, 2, 4, 8, "=SUM(B2:B6)"])
        self.assertEqual([cell.value for cell in data["C"][1:6]], [f"=N(C{row - 1})+B{row}" for row in range(2, 7)])
        self.assertEqual((data["B6"].number_format, data["B7"].comment.text), ("0.00", "Checked"))
        self.assertEqual((data.tables["Table1"].ref, str(data.merged_cells)), ("A1:C6", "A9:C9"))
        self.assertEqual([cell.value for cell in other["A"]], ["='My data'!B7*2", '=LEN("B5")+B5'])
        after = parts("b.xlsx")
        self.assertIn(b"'My data'!$B$2:$B$6", after["xl/charts/chart1.xml"])
        self.assertIn(b"<xm:sqref>B2:B6<", after["xl/worksheets/sheet1.xml"])
        self.assertIn(b"A shape", after["xl/drawings/drawing1.xml"])

    def test_references(self):
        self.assertEqual(
            shift_formula("SUM(B$2:B9)/SUM($B$2:$B$9)+LOG10(A10)", "S", "S", 9, True),
            "SUM(B$2:B9)/SUM($B$2:$B$10)+LOG10(A11)",
        )
        self.assertEqual(shift_formula("SUM(B2:B2)+SUM(B2:D2)+S!#REF!", "S", "S", 2), "SUM(B2:B3)+SUM(B2:D2)+S!#REF!")
        formulas = {("S", 1, 2): "SUM(A:A)", ("S", 1, 3): "B1", ("S", 1, 4): "Rate*2", ("T", 1, 1): "A5"}
        self.assertEqual(dependents(formulas, {("S", 5, 1)}), {("S", 1, 2), ("S", 1, 3), ("S", 1, 4)})


if __name__ == "__main__":
    unittest.main()
