"""Draws the demo's turns in examples/shop as the README's picture: python tools/draw_demo.py"""

from __future__ import annotations

import runpy
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.sax.saxutils import escape

ROOT = Path(__file__).resolve().parent.parent
PICTURE = ROOT / "docs" / "demo.svg"
COLUMNS, LINE_HEIGHT, MARGIN, TEXT_START, WIDTH = 92, 18, 20, 156, 900
COLOURS = {
    "you": "#79c0ff",
    "agent": "#c9d1d9",
    "gate sends back": "#ff7b72",
    "gate asks you": "#e3b341",
    "gate tells you": "#7ee787",
}


def rows(lines: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str, str]]:
    """Yield each row's colour, speaker and text. An empty row comes before each prompt and step."""
    for speaker, text in lines:
        if speaker in ("you", "agent"):
            yield COLOURS[speaker], "", ""
        parts = [part for line in text.splitlines() for part in textwrap.wrap(line, COLUMNS)]
        for index, part in enumerate(parts):
            yield COLOURS[speaker], "" if index else speaker, part


def picture() -> str:
    demo = runpy.run_path(str(ROOT / "examples" / "demo.py"))
    drawn, y = [], MARGIN
    for colour, speaker, text in rows(demo["play"](demo["shop"])):
        y += LINE_HEIGHT if text else LINE_HEIGHT // 2
        if speaker:
            place = f'x="{TEXT_START - 14}" y="{y}" text-anchor="end"'
            drawn.append(f'<text {place} fill="{colour}" font-weight="bold">{speaker}</text>')
        if text:
            place = f'x="{TEXT_START}" y="{y}" xml:space="preserve"'
            drawn.append(f'<text {place} fill="{colour}">{escape(text)}</text>')
    size = f'width="{WIDTH}" height="{y + MARGIN + 6}"'
    font = 'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="13"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
    return "\n".join([opening, f'<rect {size} rx="8" fill="#0d1117"/>', *drawn, "</svg>\n"])


if __name__ == "__main__":
    PICTURE.write_text(picture(), encoding="utf-8", newline="\n")
