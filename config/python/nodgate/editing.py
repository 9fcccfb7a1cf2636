"""Changes the words of a Word or PowerPoint file in place. Both keep text in runs, each with its own format."""

import copy
import difflib
import os

from .content import report, shown, target


class TextEditor:
    """`roots` are the XML trees that hold text, and `namespace` is that of their paragraphs and tables."""

    def __init__(self, roots, namespace):
        self._roots = roots
        self._tag = lambda name: f"{{{namespace}}}{name}"
        self._before = self._lines()

    def replace(self, old, new):
        """Everywhere, also across runs. Returns how many times it was found."""
        new = _one_line(new)
        # What both share is left alone, so that the new words take the format of the words that they replace.
        head = len(os.path.commonprefix([old, new]))
        tail = len(os.path.commonprefix([old[head:][::-1], new[head:][::-1]]))
        count = 0
        for paragraph in self._holding(old):
            pieces = self._text(paragraph).split(old)
            count += len(pieces) - 1
            for index in range(len(pieces) - 1, 0, -1):
                start = len(old.join(pieces[:index]))
                self._splice(paragraph, start + head, start + len(old) - tail, new[head : len(new) - tail])
        print(f"Replaced {old!r} {count} time(s).")
        return count

    def insert_after(self, anchor, *texts, like=None):
        """Adds paragraphs after the one that holds `anchor`, in its format or in that of the one that holds `like`."""
        place, model = self._only(anchor), self._only(like or anchor)
        for text in reversed(texts):
            place.addnext(self._paragraph_like(model, text))

    def remove(self, anchor):
        """Removes the paragraph that holds `anchor`."""
        paragraph = self._only(anchor)
        # A cell or a text box must keep one paragraph, and one that ends a section holds the page's layout.
        is_needed = len(paragraph.getparent().findall(self._tag("p"))) == 1
        if is_needed or paragraph.find(f".//{self._tag('sectPr')}") is not None:
            self._splice(paragraph, 0, len(self._text(paragraph)), "")
        else:
            paragraph.getparent().remove(paragraph)

    def set_cell(self, anchor, column, value):
        """In the table row that holds `anchor`. The first column is 1."""
        cells = self._row(anchor).findall(self._tag("tc"))
        if not 1 <= column <= len(cells):
            raise ValueError(f"That row has columns 1 to {len(cells)}.")
        self._fill(cells[column - 1], value)

    def add_row(self, anchor, values):
        """Adds a table row after the one that holds `anchor`, in its format."""
        above = self._row(anchor)
        row = _copy_without_ids(above)
        cells = row.findall(self._tag("tc"))
        if len(values) != len(cells):
            raise ValueError(f"That row has {len(cells)} cells, and {len(values)} values were given.")
        for cell, value in zip(cells, values):
            self._fill(cell, value)
        above.addnext(row)

    def save(self, path):
        self._write(target(path))
        after = type(self)(path)._before
        changes = [line for line in difflib.unified_diff(self._before, after, n=0) if line[0] != "@"][2:]
        report(path, "these paragraphs differ from the original" if changes else "the text is unchanged", changes)

    def _write(self, path):
        raise NotImplementedError

    def _paragraphs(self):
        return [paragraph for root in self._roots for paragraph in root.iter(self._tag("p"))]

    def _lines(self):
        return [text for text in map(self._text, self._paragraphs()) if text]

    def _nodes(self, paragraph):
        """Without those of a text box inside it, which has paragraphs of its own."""
        nodes = paragraph.iter(self._tag("t"))
        return [node for node in nodes if next(node.iterancestors(self._tag("p"))) is paragraph]

    def _text(self, paragraph):
        return "".join(node.text or "" for node in self._nodes(paragraph))

    def _holding(self, words):
        found = [paragraph for paragraph in self._paragraphs() if words and words in self._text(paragraph)]
        if found:
            return found
        nearest = difflib.get_close_matches(words, self._lines(), 3, 0.2)
        raise ValueError(
            f"No paragraph holds {words!r}. Leave out list numbers, tabs and line breaks. Nearest: {nearest}"
        )

    def _only(self, words):
        found = self._holding(words)
        if len(found) > 1:
            found = [paragraph for paragraph in found if self._text(paragraph) == words] or found
        if len(found) > 1:
            raise ValueError(f"{len(found)} paragraphs hold {words!r}. Give words that only one has.")
        return found[0]

    def _row(self, words):
        rows = {next(paragraph.iterancestors(self._tag("tr")), None) for paragraph in self._holding(words)} - {None}
        if len(rows) != 1:
            raise ValueError(f"{len(rows)} table rows hold {words!r}. Give words that exactly one has.")
        return rows.pop()

    def _splice(self, paragraph, start, end, text):
        offset, is_placed = 0, False
        for node in self._nodes(paragraph):
            old = node.text or ""
            first, last = max(0, start - offset), max(0, end - offset)
            offset += len(old)
            # An insertion joins the run before it. A replacement goes into the first run that it touches.
            is_here = not is_placed and (start <= offset if start == end else start < offset)
            new = old[:first] + (text if is_here else "") + old[last:]
            is_placed = is_placed or is_here
            if new != old:
                self._set_text(node, new)

    def _set_text(self, node, text):
        node.text = text

    def _paragraph_like(self, model, text):
        """With the paragraph's format and that of its longest run, and none of its pictures, links or notes."""
        paragraph = model.makeelement(self._tag("p"))
        settings = model.find(self._tag("pPr"))
        if settings is not None:
            paragraph.append(copy.deepcopy(settings))
            for section in paragraph[0].findall(self._tag("sectPr")):
                paragraph[0].remove(section)
        run = model.makeelement(self._tag("r"))
        longest = max(self._nodes(model), key=lambda node: len(node.text or ""), default=None)
        # An empty paragraph of Word's keeps the format for what will be typed in its own settings.
        owner = settings if longest is None else longest.getparent()
        if owner is not None:
            run.extend(copy.deepcopy(each) for each in owner.findall(self._tag("rPr")))
        run.append(model.makeelement(self._tag("t")))
        self._set_text(run[-1], _one_line(text))
        paragraph.append(run)
        return paragraph

    def _fill(self, cell, value):
        old = list(cell.iterfind(self._tag("p"))) or list(cell.iterfind(f"*/{self._tag('p')}"))
        for line in shown(value).split("\n"):
            old[0].addprevious(self._paragraph_like(old[0], line))
        for paragraph in old:
            paragraph.getparent().remove(paragraph)


def _one_line(text):
    if "\n" in shown(text):
        raise ValueError("The text has a line break. Give insert_after one text for each new paragraph.")
    return shown(text)


def _copy_without_ids(row):
    row = copy.deepcopy(row)
    row.attrib.pop("{http://schemas.microsoft.com/office/word/2010/wordml}paraId", None)
    for extension in row.findall("{*}extLst"):
        row.remove(extension)
    return row
