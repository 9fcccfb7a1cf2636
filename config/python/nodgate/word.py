"""Word files, with python-docx: `Report` makes one, and `Editor` changes one."""

import datetime

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, nsmap, qn
from docx.shared import Cm, Pt, RGBColor
from docx.table import Table
from lxml import etree

from . import style
from .charts import Chart, fitted, picture_of
from .content import Bold, parts_of, report, shown, table_lines, target, text_table
from .editing import TextEditor

TEXT_WIDTH_CM = 16
# Size, colour, and the space before and after, in points.
STYLES = {
    "Normal": (11, "000000", 0, 8),
    "Title": (24, style.ACCENT, 0, 8),
    "Subtitle": (12, style.MUTED, 0, 14),
    "Heading 1": (16, style.ACCENT, 18, 6),
    "Heading 2": (13, style.ACCENT, 12, 4),
    "Heading 3": (11, style.ACCENT, 10, 4),
    "Caption": (9, style.MUTED, 2, 10),
    "Footer": (9, style.MUTED, 0, 0),
}
TABLE_STYLE = f"""<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="ReportTable">
  <w:name w:val="Report Table"/>
  <w:tblPr>
    <w:tblBorders>
      <w:bottom w:val="single" w:sz="6" w:color="{style.RULE}"/>
      <w:insideH w:val="single" w:sz="4" w:color="{style.RULE}"/>
    </w:tblBorders>
    <w:tblCellMar><w:left w:w="100" w:type="dxa"/><w:right w:w="100" w:type="dxa"/></w:tblCellMar>
  </w:tblPr>
</w:style>"""


def _xml(tag, attributes=""):
    return parse_xml(f"<w:{tag} {nsdecls('w')} {attributes}/>")


class Report:
    """An A4 document with real styles and page numbers. `document` is python-docx's, for anything else."""

    def __init__(self, title, subtitle=""):
        self.document = docx.Document()
        self._set_styles()
        self._set_page()
        properties = self.document.core_properties
        properties.title, properties.author, properties.comments = shown(title)[:255], "", ""
        properties.created = properties.modified = datetime.datetime.now(datetime.timezone.utc)
        for text, name in ((title, "Title"), (subtitle, "Subtitle")):
            if text:
                self._paragraph([text], name)

    def heading(self, text, level=1):
        return self._paragraph([text], f"Heading {level}")

    def text(self, *parts):
        return self._paragraph([part for each in parts for part in parts_of(each)])

    def bullets(self, items):
        for item in items:
            self._paragraph(parts_of(item), "List Bullet")

    def numbered(self, items):
        # Without a numbering of its own, a list would count on from the one before.
        numbering = self.document.part.numbering_part.element
        shared = numbering.num_having_numId(self.document.styles["List Number"].element.pPr.numPr.numId.val)
        own = numbering.add_num(shared.abstractNumId.val)
        own.add_lvlOverride(ilvl=0).add_startOverride(1)
        for item in items:
            settings = self._paragraph(parts_of(item), "List Number")._p.get_or_add_pPr().get_or_add_numPr()
            settings.get_or_add_ilvl().val = 0
            settings.get_or_add_numId().val = own.numId

    def table(self, data, formats=None, total=False):
        """With `total`, the last row is bold."""
        content = text_table(data, formats)
        table = self.document.add_table(0, len(content.shares), "Report Table")
        table.autofit = False
        for column, share in zip(table.columns, content.shares):
            column.width = Cm(TEXT_WIDTH_CM * share)
        cell_style = self.document.styles["Table Text"].style_id
        for index, texts in enumerate(content.rows):
            row, is_last = table.add_row(), index == len(content.rows) - 1
            row._tr.get_or_add_trPr().extend([_xml("cantSplit"), *([_xml("tblHeader")] if index == 0 else [])])
            for cell, text, is_figure in zip(row.cells, texts, content.figures):
                paragraph = cell.paragraphs[0]
                paragraph._p.style = cell_style
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_figure else None
                run = paragraph.add_run(text)
                run.bold = index == 0 or (total and is_last) or None
                # On each cell, since a phone's preview ignores the header row of a table style.
                if index == 0:
                    run.font.color.rgb = RGBColor(255, 255, 255)
                    paragraph.paragraph_format.keep_with_next = True
                    cell._tc.get_or_add_tcPr().append(_xml("shd", f'w:val="clear" w:fill="{style.ACCENT}"'))
        # Two tables with no paragraph between them would join.
        self._paragraph([], "Table Text")
        return table

    def picture(self, source, caption=""):
        """Takes a Chart, a matplotlib figure or a picture's path."""
        stream, size = picture_of(source)
        paragraph = self._paragraph([])
        paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
        paragraph.paragraph_format.keep_with_next = bool(caption)
        shape = paragraph.add_run().add_picture(stream, *map(Cm, fitted(size, TEXT_WIDTH_CM, 18)))
        shape._inline.docPr.set("descr", source.title if isinstance(source, Chart) else shown(caption))
        if caption:
            self._paragraph([caption], "Caption").alignment = WD_ALIGN_PARAGRAPH.CENTER

    def page_break(self):
        self.document.add_page_break()

    def save(self, path):
        self.document.save(target(path))
        read_back(path)

    def _paragraph(self, parts, name=None):
        paragraph = self.document.add_paragraph(style=name)
        for part in parts:
            paragraph.add_run(shown(part)).bold = isinstance(part, Bold) or None
        return paragraph

    def _set_styles(self):
        styles = self.document.styles
        # The template names the theme's fonts, and those would win over these.
        for fonts in styles.element.iter(qn("w:rFonts")):
            fonts.attrib.clear()
            for script in ("ascii", "hAnsi", "cs"):
                fonts.set(qn(f"w:{script}"), style.LATIN_FONT)
            fonts.set(qn("w:eastAsia"), style.CHINESE_FONT)
        for language in styles.element.iter(qn("w:lang")):
            language.set(qn("w:eastAsia"), "zh-CN")
        for name, (size, colour, before, after) in STYLES.items():
            font, spacing = styles[name].font, styles[name].paragraph_format
            font.size, font.color.rgb, font.italic = Pt(size), RGBColor.from_string(colour), False
            font.bold = colour == style.ACCENT
            spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        cells = styles.add_style("Table Text", styles["Normal"].type)
        cells.base_style, cells.font.size = styles["Normal"], Pt(10)
        cells.paragraph_format.space_before = cells.paragraph_format.space_after = Pt(3)
        cells.paragraph_format.line_spacing = 1
        styles.element.append(parse_xml(TABLE_STYLE))
        # The template is of Word 2010, which would open in Compatibility Mode.
        for setting in self.document.settings.element.iter(qn("w:compatSetting")):
            if setting.get(qn("w:name")) == "compatibilityMode":
                setting.set(qn("w:val"), "15")

    def _set_page(self):
        section = self.document.sections[0]
        section.page_width, section.page_height = Cm(21), Cm(29.7)
        section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Cm(2.5)
        footer = section.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
        for kind in ("begin", None, "end"):
            mark = _xml("fldChar", f'w:fldCharType="{kind}"') if kind else _xml("instrText")
            mark.text = None if kind else "PAGE"
            footer.add_run()._r.append(mark)


class Editor(TextEditor):
    """Changes a .docx and keeps its formatting. `document` is python-docx's, for anything else."""

    def __init__(self, path):
        if not str(path).lower().endswith(".docx"):
            raise ValueError("Only a .docx can be changed. Ask the person to save the file as one.")
        self.document = docx.Document(str(path))
        parts = list(self.document.part.package.iter_parts())
        of_kind = lambda *kinds: [part for part in parts if part.content_type.endswith(kinds)]
        # python-docx keeps notes only as bytes.
        self._notes = {part: parse_xml(part.blob) for part in of_kind("footnotes+xml", "endnotes+xml")}
        margins = [part.element for part in of_kind("header+xml", "footer+xml")]
        super().__init__([self.document.element, *margins, *self._notes.values()], nsmap["w"])

    def _set_text(self, node, text):
        node.text = text
        node.set(qn("xml:space"), "preserve")

    def _write(self, path):
        for part, root in self._notes.items():
            part._blob = etree.tostring(root, encoding="UTF-8", standalone=True)
        self.document.save(path)


def read_back(path):
    document = docx.Document(str(path))
    lines = []
    for block in document.iter_inner_content():
        if isinstance(block, Table):
            lines += table_lines([cell.text for cell in row.cells] for row in block.rows)
        elif block._p.xpath(".//w:drawing"):
            lines.append(f"[Picture] {block.text}")
        elif block.text:
            lines.append(block.text if block.style.name == "Normal" else f"[{block.style.name}] {block.text}")
    report(path, f"{len(document.tables)} table(s), {len(document.inline_shapes)} picture(s)", lines)
