"""PowerPoint files, with python-pptx: `Deck` makes one, and `Editor` changes one."""

import datetime
import math

import pptx
from lxml import etree
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LABEL_POSITION, XL_LEGEND_POSITION, XL_TICK_LABEL_POSITION
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.util import Pt

from . import style
from .charts import Chart, fitted, picture_of
from .content import Bold, parts_of, report, shown, table_lines, target, text_table, width_of
from .editing import TextEditor

DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"
# The template's layouts.
COVER, BULLETS, SECTION, TITLE_ONLY = 0, 1, 2, 5
# In points. A slide is 960 by 540.
LEFT, TOP, WIDTH, HEIGHT = 48, 116, 864, 376
BODY_SIZE, TABLE_SIZE = 22, 16
CHART_TYPES = {
    "bar": XL_CHART_TYPE.COLUMN_CLUSTERED,
    "barh": XL_CHART_TYPE.BAR_CLUSTERED,
    "line": XL_CHART_TYPE.LINE,
    "pie": XL_CHART_TYPE.PIE,
}


def _height(text, size, width):
    """An estimate in points, on the high side. Only PowerPoint knows the real one."""
    return 1.25 * size * sum(max(1, math.ceil(width_of(line) * size * 0.54 / width)) for line in text.split("\n"))


def _pages(items, heights, room):
    """Splits the items so that each page's fit."""
    pages, used = [[]], 0
    for item, height in zip(items, heights):
        if pages[-1] and used + height > room:
            pages, used = [*pages, []], 0
        pages[-1].append(item)
        used += height
    return pages


def _write_bullets(frame, items):
    for index, item in enumerate(items):
        paragraph = frame.add_paragraph() if index else frame.paragraphs[0]
        for part in parts_of(item):
            run = paragraph.add_run()
            run.text = shown(part).replace("\n", " ")
            run.font.bold = isinstance(part, Bold) or None


class Deck:
    """16:9 slides on real layouts. `presentation` is python-pptx's, for anything else."""

    def __init__(self, title, subtitle=""):
        self.presentation = pptx.Presentation()
        self._warnings = []
        self._set_theme()
        self._set_layouts()
        properties = self.presentation.core_properties
        properties.title = shown(title)[:255]
        properties.author = properties.last_modified_by = properties.comments = ""
        properties.created = properties.modified = datetime.datetime.now(datetime.timezone.utc)
        self._slide(COVER, title, below=subtitle)

    def section(self, title, subtitle=""):
        self._slide(SECTION, title, below=subtitle)

    def bullets(self, title, items, notes=""):
        """What does not fit goes on to further slides."""
        items = list(items)
        heights = [_height("".join(map(shown, parts_of(item))), BODY_SIZE, WIDTH - 42) + 10 for item in items]
        for slide, page in self._slides_for(BULLETS, title, items, heights, HEIGHT, notes):
            _write_bullets(slide.placeholders[1].text_frame, page)

    def table(self, title, data, formats=None, total=False, notes=""):
        """What does not fit goes on to further slides. With `total`, the last row is bold."""
        content = text_table(data, formats)
        widths = [WIDTH * share for share in content.shares]
        size = TABLE_SIZE if len(widths) <= 6 else 12
        heights = [
            max(_height(text, size, width - 14) for text, width in zip(row, widths)) + 12 for row in content.rows
        ]
        last = len(content.rows) - 1
        for slide, page in self._slides_for(
            TITLE_ONLY, title, range(1, last + 1), heights[1:], HEIGHT - heights[0], notes
        ):
            table = slide.shapes.add_table(len(page) + 1, len(widths), *map(Pt, (LEFT, TOP, WIDTH, HEIGHT))).table
            for column, width in zip(table.columns, widths):
                column.width = Pt(width)
            for row, index in zip(table.rows, [0, *page]):
                row.height = Pt(heights[index])
                for cell, text, is_figure in zip(row.cells, content.rows[index], content.figures):
                    cell.text, cell.vertical_anchor = text, MSO_ANCHOR.MIDDLE
                    for paragraph in cell.text_frame.paragraphs:
                        paragraph.alignment = PP_ALIGN.RIGHT if is_figure else None
                        for run in paragraph.runs or [paragraph.add_run()]:
                            run.font.size, run.font.bold = Pt(size), (total and index == last) or None

    def picture(self, title, source, notes=""):
        """Takes a Chart, which stays editable, a matplotlib figure or a picture's path."""
        shapes = self._slide(TITLE_ONLY, title, notes).shapes
        if isinstance(source, Chart):
            return _add_chart(shapes, source)
        stream, size = picture_of(source)
        width, height = fitted(size, WIDTH, HEIGHT)
        return shapes.add_picture(stream, *map(Pt, (LEFT + (WIDTH - width) / 2, TOP, width, height)))

    def save(self, path):
        self.presentation.save(target(path))
        read_back(path, self._warnings)

    def _slides_for(self, layout, title, items, heights, room, notes):
        if max(heights, default=0) > room:
            self._warnings.append(
                f"One item under {title!r} is too long for a slide. Shorten it, or move it to the notes."
            )
        pages = _pages(items, heights, room)
        for number, page in enumerate(pages, 1):
            heading = f"{title} ({number}/{len(pages)})" if len(pages) > 1 else title
            yield self._slide(layout, heading, notes if number == 1 else ""), page

    def _slide(self, layout, title, notes="", below=None):
        slide = self.presentation.slides.add_slide(self.presentation.slide_layouts[layout])
        slide.shapes.title.text = shown(title)
        if width_of(shown(title)) > (76 if layout in (COVER, SECTION) else 110):
            self._warnings.append(
                f"The title of slide {len(self.presentation.slides)} takes over two lines. Shorten it."
            )
        if below:
            slide.placeholders[1].text = shown(below)
        elif below is not None:
            slide.shapes.element.remove(slide.placeholders[1].element)
        if notes:
            slide.notes_slide.notes_text_frame.text = shown(notes)
        return slide

    def _set_theme(self):
        part = self.presentation.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        theme = etree.fromstring(part.blob)
        colours = {"dk2": style.ACCENT, **{f"accent{number}": each for number, each in enumerate(style.PALETTE[:6], 1)}}
        for name, colour in colours.items():
            theme.find(f".//{{*}}clrScheme/{{*}}{name}")[0].set("val", colour)
        for font in [*theme.iterfind(".//{*}ea"), *theme.iterfind(".//{*}font[@script='Hans']")]:
            font.set("typeface", style.CHINESE_FONT)
        # The template's shadows and gradients would go on every chart.
        for effects in theme.iterfind(".//{*}effectStyle"):
            effects[:] = [etree.Element(f"{{{DRAWING}}}effectLst")]
        part._blob = etree.tostring(theme, encoding="UTF-8", standalone=True)

    def _set_layouts(self):
        presentation, master = self.presentation, self.presentation.slide_master
        presentation.slide_width, presentation.slide_height = Pt(960), Pt(540)
        presentation.element.sldSz.attrib.pop("type", None)
        # The template is 4:3. A layout's placeholder with no place of its own follows the master's.
        for holder in (master, *master.slide_layouts):
            for shape in holder.placeholders:
                if shape.element.spPr.xfrm is not None:
                    shape.left, shape.width = shape.left * 4 // 3, shape.width * 4 // 3
        _place(master.placeholders[0], 28, 76)
        _place(master.placeholders[1], TOP, HEIGHT)
        _set_level(master.element.find(".//{*}titleStyle"), 28, style.ACCENT, bold=True)
        _set_level(master.element.find(".//{*}bodyStyle"), BODY_SIZE, "262626")
        master.element.find(".//{*}bodyStyle//{*}spcBef")[:] = [etree.Element(f"{{{DRAWING}}}spcPts", val="1000")]
        for index, background, colours in (
            (COVER, style.ACCENT, ("FFFFFF", "DCE6F2")),
            (SECTION, style.BAND, (style.ACCENT, style.MUTED)),
        ):
            layout = master.slide_layouts[index]
            layout.background.fill.solid()
            layout.background.fill.fore_color.rgb = RGBColor.from_string(background)
            for shape, top, size, colour, anchor in zip(layout.placeholders, (160, 296), (40, 20), colours, "bt"):
                _place(shape, top, 124)
                shape.element.find(".//{*}bodyPr").set("anchor", anchor)
                _set_level(shape.element.find(".//{*}lstStyle"), size, colour, bold=anchor == "b")


def _place(shape, top, height):
    shape.left, shape.top, shape.width, shape.height = map(Pt, (LEFT, top, WIDTH, height))


def _set_level(styles, size, colour, bold=False):
    """Sets the first level of a list of text styles."""

    def child(parent, name):
        found = parent.find(f"{{*}}{name}")
        return etree.SubElement(parent, f"{{{DRAWING}}}{name}") if found is None else found

    level = child(styles, "lvl1pPr")
    level.set("algn", "l")
    text = child(level, "defRPr")
    text.attrib.update({"sz": str(size * 100), "b": str(int(bold)), "cap": "none"})
    child(text, "solidFill")[:] = [etree.Element(f"{{{DRAWING}}}srgbClr", val=colour)]


class _ChartData(CategoryChartData):
    @property
    def xlsx_blob(self):
        """The workbook behind a chart. python-pptx's own would turn a name that begins with = into a formula."""
        from .excel import Workbook

        book = Workbook()
        names = [category.label for category in self.categories]
        book.sheet("Sheet1", [["", *(each.name for each in self)], *zip(names, *(each.values for each in self))])
        return book.to_bytes()


def _add_chart(shapes, source):
    data = _ChartData(number_format="#,##0" + ("." + "0" * source.decimals if source.decimals else ""))
    data.categories = source.categories
    for name, values in source.series.items():
        data.add_series(name, values)
    chart = shapes.add_chart(CHART_TYPES[source.kind], *map(Pt, (LEFT, TOP, WIDTH, HEIGHT)), data).chart
    is_pie, plot = source.kind == "pie", chart.plots[0]
    chart.font.size = Pt(14)
    chart.has_title = bool(source.title)
    if source.title:
        _set_title(chart.chart_title, source.title, 16)
    chart.has_legend = is_pie or len(source.series) > 1
    if chart.has_legend:
        chart.legend.position = XL_LEGEND_POSITION.RIGHT if is_pie else XL_LEGEND_POSITION.BOTTOM
        chart.legend.include_in_layout = False
    plot.vary_by_categories = is_pie
    if is_pie or (source.has_labels and source.kind != "line"):
        plot.has_data_labels = True
        labels = plot.data_labels
        labels.show_value, labels.show_percentage = not is_pie, is_pie
        labels.position = XL_LABEL_POSITION.OUTSIDE_END
        labels.number_format = "0%" if is_pie else data.number_format
    if is_pie:
        return chart
    chart.value_axis.has_major_gridlines = True
    chart.value_axis.major_gridlines.format.line.color.rgb = RGBColor.from_string(style.RULE)
    if source.kind == "barh":
        # The first category goes to the top, and the numbers stay below.
        chart.category_axis.reverse_order = True
        chart.category_axis._element.getparent().find("{*}valAx/{*}crosses").set("val", "max")
    chart.category_axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    if source.unit:
        _set_title(chart.value_axis.axis_title, source.unit, 14)
    if source.kind != "line":
        plot.gap_width = 60
        for series in plot.series:
            series.invert_if_negative = False
        # PowerPoint would otherwise start the bars above zero when the values are close.
        if min(source.values, default=0) >= 0:
            chart.value_axis.minimum_scale = 0
    return chart


def _set_title(title, text, size):
    run = title.text_frame.paragraphs[0].add_run()
    run.text, run.font.size, run.font.bold = text, Pt(size), False


class Editor(TextEditor):
    """Changes a .pptx and keeps its formatting. `presentation` is python-pptx's, for anything else."""

    def __init__(self, path):
        if not str(path).lower().endswith(".pptx"):
            raise ValueError("Only a .pptx can be changed. Ask the person to save the file as one.")
        self.presentation = pptx.Presentation(str(path))
        slides = list(self.presentation.slides)
        notes = [slide.notes_slide for slide in slides if slide.has_notes_slide]
        super().__init__([each.element for each in (*slides, *notes)], DRAWING)

    def add_slide(self, title, items, after, like=None):
        """Adds a slide of bullets after slide number `after`, on its layout or on that of slide number `like`."""
        slides = self.presentation.slides
        layout = slides[(like or after) - 1].slide_layout
        bodies = [each for each in layout.iter_cloneable_placeholders() if each.placeholder_format.idx != 0]
        if layout.placeholders.get(idx=0) is None or not bodies:
            raise ValueError(f"The layout {layout.name!r} lacks a title or a body. Name another slide with `like`.")
        slide = slides.add_slide(layout)
        slide.shapes.title.text = shown(title)
        _write_bullets(slide.placeholders[bodies[0].placeholder_format.idx].text_frame, items)
        slides.element.insert(after, slides.element[-1])
        self._roots.append(slide.element)
        return slide

    def _write(self, path):
        self.presentation.save(path)


def read_back(path, warnings=()):
    slides = pptx.Presentation(str(path)).slides
    lines = []
    for number, slide in enumerate(slides, 1):
        texts = [shape.text_frame.text.replace("\n", " / ") for shape in slide.shapes if shape.has_text_frame]
        lines.append(f"[Slide {number}] {': '.join(texts)}")
        for shape in slide.shapes:
            if shape.has_table:
                lines += table_lines([cell.text for cell in row.cells] for row in shape.table.rows)
            elif shape.has_chart:
                lines += [
                    f"[Chart] {each.name}: {list(each.values)}" for plot in shape.chart.plots for each in plot.series
                ]
    report(path, f"{len(slides)} slide(s)", lines, warnings)
