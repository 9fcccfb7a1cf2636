"""The look that all documents share. Colours are RGB in hexadecimal."""

from pathlib import Path

ACCENT = "1F4E79"
MUTED = "595959"
RULE = "D0D7DE"
BAND = "F3F6FA"
# For a chart's series. People with red-green colour blindness can tell them apart.
PALETTE = ["2F6DB5", "E69F00", "009E73", "CC79A7", "56B4E9", "D55E00", "6B5B95", "7F7F7F"]

# An Office file only names its fonts, and the reader's device picks a similar one if it must.
LATIN_FONT = "Calibri"
CHINESE_FONT = "Microsoft YaHei"
# Pictures and PDFs hold their own letters. This font is shipped, since a computer may have none for Chinese.
FONT_FILE = str(Path(__file__).resolve().parents[2] / "fonts" / "wqy-microhei.ttc")
