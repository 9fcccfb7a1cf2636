"""PDF files: `Report` makes one with ReportLab, and has the same methods as Word's."""

import functools
import itertools
import textwrap
from xml.sax.saxutils import escape

from pypdf import PdfReader
from reportlab.lib.colors import HexColor, black, white
from reportlab.lib.enums import TA_CENTER, TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import cm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Image, KeepTogether, PageBreak, Paragraph, SimpleDocTemplate, Table

from . import style
from .charts import fitted, picture_of
from .content import Bold, has_chinese, parts_of, report, shown, target, text_table

# The name of a registered font that has Chinese, for a script that draws by itself.
FONT = "Chinese"
pdfmetrics.registerFont(TTFont(FONT, style.FONT_FILE))

MARGIN = 2.3 * cm
# ReportLab's frame keeps 6 points free on each side.
TEXT_WIDTH = A4[0] - 2 * MARGIN - 12
ACCENT, MUTED, RULE, BAND = (HexColor(f"#{each}") for each in (style.ACCENT, style.MUTED, style.RULE, style.BAND))


def _style(size, colour=black, before=0, after=0, **more):
    spacing = {"leading": size * 1.5, "spaceBefore": before, "spaceAfter": after}
    return ParagraphStyle(
        "", fontSize=size, bulletFontName=FONT, bulletFontSize=size, textColor=colour, **spacing, **more
    )


BODY = _style(10.5, after=8)
ITEM = _style(10.5, after=3, leftIndent=20, bulletIndent=4)
HEADINGS = {level: _style(size, ACCENT, 14, 4, keepWithNext=True) for level, size in ((1, 16), (2, 13), (3, 11))}


@functools.lru_cache(maxsize=None)
def _wide_font():
    """matplotlib's own font has the Latin letters and symbols that the other two lack."""
    from matplotlib import get_data_path

    font = TTFont("DejaVu", f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf")
    pdfmetrics.registerFont(font)
    return font


@functools.lru_cache(maxsize=None)
def _font_for(character):
    """None if no font has it. Arabic and Hebrew count as such, since ReportLab would set them left to right."""
    if character.encode("cp1252", "ignore"):
        return "Helvetica"
    if ord(character) in pdfmetrics.getFont(FONT).face.charToGlyph:
        return FONT
    is_usable = not "\u0590" <= character <= "\u08ff" and character <= "\uffff"
    return "DejaVu" if is_usable and ord(character) in _wide_font().face.charToGlyph else None


class Report:
    """An A4 document with page numbers. `story` is ReportLab's list of flowables, for anything else."""

    def __init__(self, title, subtitle=""):
        self.story, self._title, self._missing = [], shown(title), set()
        if title:
            self.story.append(self._paragraph([Bold(title)], _style(22, ACCENT, after=6)))
        if subtitle:
            self.story.append(self._paragraph([subtitle], _style(11, MUTED, after=12)))

    def heading(self, text, level=1):
        self.story.append(self._paragraph([Bold(text)], HEADINGS[level]))

    def text(self, *parts):
        self.story.append(self._paragraph([part for each in parts for part in parts_of(each)], BODY))

    def bullets(self, items):
        self.story += [self._paragraph(parts_of(item), ITEM, "•") for item in items]

    def numbered(self, items):
        self.story += [self._paragraph(parts_of(item), ITEM, f"{number}.") for number, item in enumerate(items, 1)]

    def table(self, data, formats=None, total=False):
        """With `total`, the last row is bold."""
        content = text_table(data, formats)
        size = 9.5 if len(content.shares) <= 6 else 8

        def row(index, texts):
            kind = Bold if index == 0 or (total and index == len(content.rows) - 1) else str
            looks = (
                _style(size, black if index else white, alignment=TA_RIGHT if each else 0) for each in content.figures
            )
            return [self._paragraph([kind(text)], look) for text, look in zip(texts, looks)]

        look = [
            ("BACKGROUND", (0, 0), (-1, 0), ACCENT),
            ("ROWBACKGROUNDS", (0, 1), (-1, -1), [white, BAND]),
            ("LINEBELOW", (0, 1), (-1, -1), 0.4, RULE),
            ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ]
        rows = list(itertools.starmap(row, enumerate(content.rows)))
        widths = [TEXT_WIDTH * share for share in content.shares]
        self.story.append(Table(rows, widths, style=look, repeatRows=1, splitInRow=1, spaceBefore=4, spaceAfter=12))

    def picture(self, source, caption=""):
        """Takes a Chart, a matplotlib figure or a picture's path."""
        stream, size = picture_of(source)
        image = Image(stream, *fitted(size, TEXT_WIDTH, 18 * cm))
        below = self._paragraph([caption], _style(9, MUTED, 2, 10, alignment=TA_CENTER))
        # A heading is not kept with a group that follows it, so it joins the group.
        above = [self.story.pop()] if self.story and self.story[-1].getKeepWithNext() else []
        self.story.append(KeepTogether([*above, image, below]))

    def page_break(self):
        self.story.append(PageBreak())

    def save(self, path):
        margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), MARGIN)
        document = SimpleDocTemplate(target(path), pagesize=A4, title=self._title, author="", subject="", **margins)
        document.build(list(self.story), onFirstPage=_number_page, onLaterPages=_number_page)
        missing = " ".join(sorted(self._missing))
        advice = f"No font has these, so each shows as □: {missing}. Reword them, or make a Word file instead."
        read_back(path, [advice] if missing else [])

    def _paragraph(self, parts, look, bullet=None):
        if has_chinese("".join(map(shown, parts))):
            look = ParagraphStyle("", look, wordWrap="CJK")
        # The Chinese font has no bold, so colour stresses it.
        stress = f' color="#{style.ACCENT}"' if look.textColor == black else ""
        markup = []
        for part in parts:
            is_bold = isinstance(part, Bold)
            for font, characters in itertools.groupby(shown(part), _font_for):
                text = "".join(characters)
                if font is None:
                    self._missing.update(text)
                    font, text = FONT, "□" * len(text)
                name = "Helvetica-Bold" if is_bold and font == "Helvetica" else font
                text = escape(text).replace("\n", "<br/>")
                markup.append(f'<font name="{name}"{stress if is_bold else ""}>{text}</font>')
        return Paragraph("".join(markup), look, bullet)


def _number_page(canvas, document):
    canvas.setFont("Helvetica", 9)
    canvas.setFillColor(MUTED)
    canvas.drawCentredString(A4[0] / 2, MARGIN / 2, str(document.page))


def read_back(path, warnings=()):
    pages = PdfReader(str(path)).pages
    lines = []
    for number, page in enumerate(pages, 1):
        lines += [
            f"[Page {number}, {len(page.images)} picture(s)]",
            *textwrap.wrap(page.extract_text(), 140, max_lines=4, placeholder=" …"),
        ]
    report(path, f"{len(pages)} page(s)", lines, warnings)
