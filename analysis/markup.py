"""A page as HTML, for the window and for the report. Every piece of text is escaped."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field

import jinja2
import pandas as pd

from analysis.page import Item, Page, Plot, Table, Text, rounded

SCREEN_DPI = 100
TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("analysis", "."), autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
)


@dataclass(frozen=True)
class Block:
    """An item as the template wants it."""

    text: str
    style: str = ""
    name: str = ""
    link: str = ""
    picture: str = ""
    width: int = 0
    header: list[tuple[str, str]] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)


def png(plot: Plot, scale: float) -> bytes:
    picture = io.BytesIO()
    plot.figure.savefig(picture, format="png", dpi=SCREEN_DPI * scale, pil_kwargs={"compress_level": 3})
    return picture.getvalue()


def blocks(page: Page, address: Callable[[Table | Plot], str], most_rows: int) -> list[tuple[str, list[Block]]]:
    """`address` says where a figure's picture is, or what an item's link to save it should name."""

    def block(item: Item) -> Block:
        if isinstance(item, Text):
            return Block(item.text, item.style)
        link = address(item)
        if isinstance(item, Plot):
            width = round(item.figure.get_figwidth() * SCREEN_DPI)
            return Block(item.caption, name=item.name, link=link, picture=link, width=width)
        if not item.shown:
            return Block(item.caption, link=link)
        frame = item.frame
        header = [(str(name), "right" if pd.api.types.is_numeric_dtype(frame[name]) else "left") for name in frame]
        cut = f" These are the first {most_rows:,} of {len(frame):,} rows." if len(frame) > most_rows else ""
        return Block((item.caption + cut).strip(), link=link, header=header, rows=rounded(frame.head(most_rows)))

    return [(section.title, [block(item) for item in section.items]) for section in page]
