"""A chart's data, and its picture for the formats that have no charts of their own."""

import io
import math
import os
import tempfile
import textwrap

from . import style
from .content import is_missing, shown, width_of

KINDS = ("bar", "barh", "line", "pie")
# With more values than this, their labels would overlap.
MAX_LABELS = 16


def check_kind(kind, series_count):
    if kind not in KINDS:
        raise ValueError(f"A chart's kind is one of {KINDS}, not {kind!r}.")
    if series_count == 0 or (kind == "pie" and series_count > 1):
        raise ValueError("A chart needs a series, and a pie has only one.")


class Chart:
    """`series` maps each name to one number for each category. None leaves a gap."""

    def __init__(self, kind, title, categories, series, unit=""):
        check_kind(kind, len(series))
        self.kind, self.title, self.unit = kind, shown(title), shown(unit)
        self.categories = [shown(each) for each in categories]
        self.series = {
            shown(name): [None if is_missing(value) else float(value) for value in values]
            for name, values in series.items()
        }
        for name, values in self.series.items():
            if len(values) != len(self.categories) or not values:
                raise ValueError(f"{name!r} has {len(values)} values for {len(self.categories)} categories.")
        self.values = [value for values in self.series.values() for value in values if value is not None]
        if kind == "pie" and min(self.values, default=0) < 0:
            raise ValueError("A pie cannot show negative values. Use a bar chart.")

    @property
    def has_labels(self):
        return len(self.categories) * len(self.series) <= MAX_LABELS

    @property
    def decimals(self):
        """The fewest that show the values well."""
        largest = max(map(abs, self.values), default=0)
        most = min(6, max(0, 3 - math.floor(math.log10(largest)))) if largest else 0
        return next((n for n in range(most) if all(round(v, n) == round(v, most) for v in self.values)), most)

    def figure(self):
        """As a matplotlib figure, which a script may change further."""
        from matplotlib import font_manager, rc_context
        from matplotlib.figure import Figure

        # Under its real name, matplotlib might pick a copy from its list that has since been deleted.
        family = "Nodgate Chinese"
        font_manager.fontManager.ttflist.append(font_manager.FontEntry(fname=style.FONT_FILE, name=family))
        # Two dollar signs would otherwise begin a formula.
        with rc_context({"font.family": [family, "DejaVu Sans"], "font.size": 11, "text.parse_math": False}):
            rows = len(self.categories) * len(self.series) if self.kind == "barh" else 0
            figure = Figure(figsize=(6.4, min(9, max(3.6, 1 + 0.24 * rows))), layout="constrained")
            axes = figure.subplots()
            figure.suptitle(_wrapped(self.title, 64), fontsize=13, color=f"#{style.ACCENT}")
            (self._draw_pie if self.kind == "pie" else self._draw_on_axes)(axes)
            # Ticks are made on first use, and must get the font too.
            figure.draw_without_rendering()
        return figure

    def _draw_pie(self, axes):
        values = [value or 0 for value in next(iter(self.series.values()))]
        colours = [f"#{each}" for each in style.PALETTE]
        wedges = axes.pie(values, colors=colours, startangle=90, counterclock=False, wedgeprops={"edgecolor": "white"})[
            0
        ]
        names = [f"{name}  {value / sum(values):.1%}" for name, value in zip(self.categories, values)]
        axes.legend(wedges, names, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)

    def _draw_on_axes(self, axes):
        count, places = len(self.series), range(len(self.categories))
        label = f"{{:,.{self.decimals}f}}".format
        drawn = []
        for index, values in enumerate(self.series.values()):
            colour = f"#{style.PALETTE[index % len(style.PALETTE)]}"
            heights = [math.nan if value is None else value for value in values]
            if self.kind == "line":
                drawn += axes.plot(places, heights, color=colour, marker="o" if len(places) <= 31 else None)
                continue
            shifted = [place + (index - (count - 1) / 2) * 0.75 / count for place in places]
            drawn.append(getattr(axes, self.kind)(shifted, heights, 0.75 / count, color=colour))
            if self.has_labels:
                axes.bar_label(drawn[-1], ["" if each is None else label(each) for each in values], padding=2, size=9)

        is_sideways = self.kind == "barh"
        names, numbers = (axes.yaxis, axes.xaxis) if is_sideways else (axes.xaxis, axes.yaxis)
        step = math.ceil(len(places) / (12 if self.kind == "line" else 40))
        room = 60 // len(places[::step])
        is_slanted = not is_sideways and room < 10 and max(map(width_of, self.categories)) > room
        columns = 24 if is_sideways or is_slanted else room
        names.set_ticks(places[::step], [_wrapped(each, columns) for each in self.categories[::step]])
        if is_sideways:
            axes.invert_yaxis()
            axes.locator_params(axis="x", nbins=4)
        if is_slanted:
            for text in names.get_ticklabels():
                text.set(rotation=40, ha="right", rotation_mode="anchor")
        numbers.set_major_formatter(lambda value, _: f"{round(value, 10) + 0:,.12g}")
        numbers.set_label_text(self.unit or (next(iter(self.series)) if count == 1 else ""))
        numbers.grid(color=f"#{style.RULE}", linewidth=0.6)
        axes.margins(**{"x" if is_sideways else "y": 0.16})
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
        if count > 1:
            place = {"loc": "lower center", "bbox_to_anchor": (0.5, 1)}
            axes.legend(drawn, list(self.series), ncol=min(count, 4), frameon=False, **place)


def _wrapped(text, columns):
    return textwrap.fill(text, max(1, columns * len(text) // max(1, width_of(text))))


def picture_of(source):
    """Takes a Chart, a matplotlib figure or a picture's path. Returns its bytes as a stream, and its size in pixels."""
    from PIL import Image, ImageOps

    stream = io.BytesIO()
    if isinstance(source, Chart) or hasattr(source, "savefig"):
        (source.figure() if isinstance(source, Chart) else source).savefig(stream, format="png", dpi=180)
        # Not in ./out/, where it would be sent as a file of its own.
        handle, preview = tempfile.mkstemp(".png", "chart-")
        with os.fdopen(handle, "wb") as file:
            file.write(stream.getvalue())
        print(f"To see the chart, read_file {preview}")
    else:
        with Image.open(source) as image:
            # A phone stores a photo sideways, with a note that Word and PDF viewers ignore.
            upright = ImageOps.exif_transpose(image)
            if image.format in ("JPEG", "MPO"):
                upright.convert("RGB").save(stream, "JPEG", quality=90)
            else:
                upright.convert("RGBA").save(stream, "PNG")
    size = Image.open(stream).size
    stream.seek(0)
    return stream, size


def fitted(size, most_wide, most_high):
    scale = min(most_wide / size[0], most_high / size[1])
    return size[0] * scale, size[1] * scale
