"""Traces for the timeline page, and ways to look at what it draws."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from browser import Page

EXAMPLES = Path(os.environ.get("TRA_BUILD", "build")).resolve() / "examples"
HOSTILE_NAME = "</script><b>x</b><!--"
# The middle of the first row of spans, below the heading of its process; and a row's height.
FIRST_ROW, ROW = 39, 20

Opener = Callable[..., Page]


def span(name: str, start_us: float, length_us: float, **more: object) -> dict[str, object]:
    return {"ph": "X", "pid": 1, "tid": 1, "name": name, "ts": start_us, "dur": length_us, **more}


def sample(time_us: float, value: float) -> dict[str, object]:
    return {"ph": "C", "pid": 1, "name": "memory", "ts": time_us, "args": {"value": value}}


PROGRAM = json.dumps(
    [
        span("main", 0, 1000),
        span("parse", 0, 300, args={"detail": "vector.h", "lines": 12}),
        span(HOSTILE_NAME, 300, 400),
        span("parse", 800, 200, args={"detail": "map.h"}),
        sample(0, 5),
        sample(600, 1234567),
        sample(1000, 0),
    ]
)


def flow(number: int, start: dict[str, object], end: dict[str, object]) -> list[object]:
    """The events of an edge between the starts of two spans."""
    edge = {"cat": "flow", "name": "flow", "id": number, "bp": "e"}
    return [
        {**edge, "ph": phase, **{key: event[key] for key in ("pid", "tid", "ts")}}
        for phase, event in (("s", start), ("f", end))
    ]


def ninja_log(*commands: tuple[int, int, str]) -> str:
    """Of commands' start and end in ms, and their outputs with spaces between."""
    rows = (
        f"{start}\t{end}\t0\t{output}\t{number:x}\n"
        for number, (start, end, outputs) in enumerate(commands, 1)
        for output in outputs.split()
    )
    return "# ninja log v5\n" + "".join(rows)


def at(page: Page, x: float, y: float = FIRST_ROW) -> tuple[float, float]:
    """A point of the window, from its place on the timeline."""
    return x, page.box("#plot")["y"] + y


def name_at(page: Page, x: float, y: float = FIRST_ROW) -> str:
    page.hover(*at(page, x, y))
    return page.text("#tooltip h2")


def colour_at(page: Page, x: int, y: int) -> list[int]:
    # Through a copy, since Chromium logs advice if a canvas is read twice.
    script = f"""{{
        const copy = new OffscreenCanvas(1, 1).getContext("2d");
        copy.drawImage(document.getElementById("plot"), -{x}, -{y});
        [...copy.getImageData(0, 0, 1, 1).data];
    }}"""
    return list(page.evaluate(script))


def across(page: Page, share: float) -> int:
    """The x that is this share of the way through the visible times, if the labels are short."""
    return round(152 + share * (page.box("#plot")["width"] - 152 - 14))


def search(page: Page, query: str) -> str:
    """Types a new query, and gives the count."""
    page.press("Escape", "/")
    page.call("Input.insertText", text=query)
    page.settle()
    return page.text("#found")


def selected(page: Page) -> str:
    return page.text("#selection h2")


def is_whole(page: Page, selector: str, within: str = "body") -> bool:
    """Whether an element is on one line, not cut short, and inside the box of another."""
    box, outer = page.box(selector), page.box(within)
    found = f"document.querySelector({json.dumps(selector)})"
    return (
        0 < box["height"] < 32
        and page.evaluate(f"{found}.scrollWidth <= {found}.clientWidth")
        and all(box[side] >= outer[side] for side in ("left", "top"))
        and all(box[side] <= outer[side] for side in ("right", "bottom"))
    )
