"""The manual's pages, and the examples in them."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = {path.stem: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
_BLOCK = re.compile(r"^```(\w+)\n(.*?)^```\n", re.MULTILINE | re.DOTALL)


def blocks(page, language):
    return [text for own, text in _BLOCK.findall(PAGES[page].read_text()) if own == language]


def prose(page):
    return _BLOCK.sub("", PAGES[page].read_text())
