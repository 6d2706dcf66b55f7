"""Keyword options. Each is the C library's option of that name, with underscores for hyphens."""

from __future__ import annotations

import datetime
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypedDict, Union

from ._abi import OptionsHandle, lib
from ._convert import StrPath, to_path, to_text
from ._errors import check

Duration = Union[int, str, datetime.timedelta]
"""Nanoseconds, text with a unit such as "5ms", or a timedelta."""

Names = Union[str, Iterable[str]]
"""One value or several."""

Progress = Callable[[int, int], object]
"""Told the bytes done and their total, which is 0 when unknown. Raise to cancel."""

Settings = dict[str, list[bytes]]


class ReadOptions(TypedDict, total=False):
    """What every call takes: how to read, and which events to keep. None means the default."""

    threads: int | None
    progress: Progress | None
    strict: bool | None
    files: Names | None
    arguments: bool | None
    max_depth: int | None
    max_string: int | None
    scanner: Literal["auto", "portable", "off"] | None
    run: int | Literal["last", "all"] | None
    clock_period: Duration | None
    queue_track: Names | None
    stack_track: Names | None
    otf2_error_hook: bool | None

    name: Names | None
    templates: bool | None
    kind: Names | None
    category: Names | None
    track: Names | None
    min_duration: Duration | None
    from_: Duration | None
    to: Duration | None
    within: Names | None


class TableOptions(ReadOptions, total=False):
    """Which one table to make, and the most rows that a table gets."""

    table: str | None
    top: int | None


class EventOptions(TableOptions, total=False):
    """The options of `events`."""

    column: Names | None


class ReaderOptions(TableOptions, total=False):
    """The options of `read`."""

    nesting: bool | None


class RankOptions(ReadOptions, total=False):
    """The options of `rank`."""

    sort: str | None
    top: int | None


class MergeOptions(TypedDict, total=False):
    """The options of `merge_summaries`."""

    by: Names | None
    sort: str | None
    top: int | None
    mergeable: bool | None


class SummaryOptions(ReadOptions, MergeOptions, total=False):
    """The options of `summary`."""

    percentiles: bool | None
    across: Literal["process", "track"] | None


class DiffOptions(TableOptions, total=False):
    """The options of `diff`."""

    by: Names | None
    measure: Literal["total", "self", "outer"] | None
    fail_above: float | str | None


class CorrelateOptions(TableOptions, total=False):
    """The options of `correlate`."""

    metric: Names | None
    plots: StrPath | None
    skew: Duration | None
    device_map: Mapping[int, int] | Names | None
    weighting: Literal["time", "samples"] | None


class BuildOptions(TableOptions, total=False):
    """The options of `build`."""

    explain: Names | None


class ConvertOptions(ReadOptions, total=False):
    """The options of `convert`."""

    timeline: Literal["perfetto", "chrome", "html", "folded"] | None


class CompileTimelineOptions(ReadOptions, total=False):
    """The options of `compile_timeline`."""

    include_linking: bool | None


_REPEATABLE = frozenset(
    {"files", "queue_track", "stack_track", "column", "name", "kind", "category", "track", "within"}
    | {"explain", "metric", "device_map"}
)


def _spell(name: str, value: object) -> bytes:
    if isinstance(value, os.PathLike):
        return to_path(value)
    if isinstance(value, datetime.timedelta):
        return b"%dus" % (value // datetime.timedelta(microseconds=1))
    if isinstance(value, str):
        return to_text(value)
    # By protocol rather than by class, so that NumPy's scalars pass.
    if hasattr(value, "__float__") and not isinstance(value, Iterable):
        return to_text(str(value).lower())
    raise TypeError(f"the option {name!r} cannot be a {type(value).__name__}")


def _values(name: str, value: object) -> list[bytes]:
    if name == "device_map" and isinstance(value, Mapping):
        return [_spell(name, gpu) + b"=" + _spell(name, device) for gpu, device in value.items()]
    is_list = isinstance(value, Iterable) and not isinstance(value, (str, bytes))
    if not is_list or (name != "by" and name not in _REPEATABLE):
        return [_spell(name, value)]
    assert isinstance(value, Iterable)
    values = [_spell(name, item) for item in value]
    if not values:
        # Setting nothing would keep everything, the opposite of what an empty filter says.
        raise ValueError(f"the option {name!r} is empty; give None for its default")
    return [b",".join(values)] if name == "by" else values


def check_options(options: Mapping[str, Any], accepted: type) -> None:
    """Refuses an option outside a call's TypedDict, which the library would pass over."""
    for name in options:
        if name not in accepted.__annotations__:
            import difflib

            near = difflib.get_close_matches(name, accepted.__annotations__, n=1)
            hint = f"; did you mean {near[0]!r}?" if near else ""
            raise TypeError(f"unexpected keyword argument {name!r}{hint}")
    if options.get("progress") is not None and not callable(options["progress"]):
        raise TypeError("the option 'progress' must be callable")


def spell_options(options: Mapping[str, Any]) -> Settings:
    """Puts options, bar the progress callback, into the library's words."""
    return {
        name.rstrip("_").replace("_", "-"): _values(name, value)
        for name, value in options.items()
        if value is not None and name != "progress"
    }


def make_options(settings: Settings) -> OptionsHandle:
    handle = OptionsHandle()
    check(lib.tra_options_new(handle))
    for name, values in {"threads": [b"0"], **settings}.items():
        for value in values:
            check(lib.tra_options_set(handle, name.encode(), value))
    return handle
