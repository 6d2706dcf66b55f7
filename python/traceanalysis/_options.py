"""Keyword options. Each is the C library's option of that name, with underscores for hyphens.

The library's list says which call takes which. The classes here repeat it for type checkers, and a
test holds them to it.
"""

from __future__ import annotations

import ctypes
import datetime
import functools
import keyword
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypedDict, TypeVar, Union

from ._abi import OptionsHandle, TableHandle, lib
from ._convert import StrPath, to_path, to_text
from ._errors import check, suggest

Duration = Union[int, str, datetime.timedelta]
"""Nanoseconds, text with a unit such as "5ms", or a timedelta of Python, pandas or NumPy."""

Names = Union[str, Iterable[str]]
"""One value or several."""

Progress = Callable[[int, int], object]
"""Told the bytes done and their total, which is 0 when unknown. Raise to cancel."""

Settings = dict[str, list[bytes]]

_Function = TypeVar("_Function", bound=Callable[..., Any])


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
    otf2_ids: bool | None

    name: Names | None
    exclude: Names | None
    templates: bool | None
    kind: Names | None
    category: Names | None
    track: Names | None
    process: Names | None
    rank: int | Iterable[int] | None
    where: Mapping[str, Names | float | Iterable[float]] | Names | None
    min_duration: Duration | None
    from_: Duration | None
    to: Duration | None
    within: Names | None
    occurrences: int | str | None


class TableOptions(ReadOptions, total=False):
    """Which one table to make, and the most rows that a table gets."""

    table: str | None
    top: int | None


class ReportOptions(TableOptions, total=False):
    """What every call that gives a report takes."""

    sort: str | None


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
    sum: Names | None
    across: Literal["process", "track", "rank"] | None
    measure: Literal["total", "self", "outer"] | None
    gpu_stacks: bool | None


class SummaryOptions(ReadOptions, MergeOptions, total=False):
    """The options of `summary`."""

    percentiles: bool | None
    bins: int | None
    path_map: Mapping[str, StrPath] | Names | None
    class_: Mapping[str, Names] | Names | None


class DiffOptions(ReportOptions, total=False):
    """The options of `diff`."""

    class_: Mapping[str, Names] | Names | None
    gpu_stacks: bool | None
    by: Names | None
    measure: Literal["total", "self", "outer", "count"] | None
    sum: Names | None
    fail_above: float | str | datetime.timedelta | Iterable[str] | None
    path_map: Mapping[str, StrPath] | Names | None


class CorrelateOptions(ReportOptions, total=False):
    """The options of `correlate`."""

    metric: Names | None
    plots: StrPath | None
    skew: Duration | None
    device_map: Mapping[int, int] | Names | None
    weighting: Literal["time", "samples"] | None
    shared_gpus: bool | None


class BuildOptions(ReportOptions, total=False):
    """The options of `build`."""

    explain: Names | None
    by: str | None
    jobs: int | Iterable[int] | None
    touch: StrPath | Iterable[StrPath] | None
    project: StrPath | Iterable[StrPath] | None
    path_map: Mapping[str, StrPath] | Names | None


class GpuOptions(ReportOptions, total=False):
    """The options of `gpu`."""

    shared_gpus: bool | None
    class_: Mapping[str, Names] | Names | None
    shapes: bool | None
    findings: bool | None
    step: Names | None


class MpiOptions(ReportOptions, total=False):
    """The options of `mpi`."""

    align: bool | None


class ConvertOptions(ReadOptions, total=False):
    """The options of `convert`."""

    align: bool | None
    gpu_stacks: bool | None
    scaled: bool | None
    timeline: Literal["perfetto", "chrome", "html", "folded"] | None
    by: Names | None


class CompileTimelineOptions(ReadOptions, total=False):
    """The options of `compile_timeline`."""

    include_linking: bool | None


class _Option(NamedTuple):
    type: str
    repeats: bool
    help: str


@functools.cache
def list_options(calls: str | None) -> dict[str, _Option]:
    """The library's options for these comma-separated calls, or all of them, by keyword."""
    table, text, repeats = TableHandle(), ctypes.c_void_p(), ctypes.c_int64()
    check(lib.tra_options_list(None if calls is None else calls.encode(), table))

    def read(row: int, column: bytes) -> str:
        check(lib.tra_table_get_text(table, row, column, text, None))
        return ctypes.string_at(text).decode() if text else ""

    options = {}
    for row in range(lib.tra_table_row_count(table)):
        name = read(row, b"name").replace("-", "_")
        check(lib.tra_table_get_int(table, row, b"repeats", repeats))
        meaning = ": ".join(filter(None, [read(row, b"help"), read(row, b"choices")]))
        option = _Option(read(row, b"type"), bool(repeats.value), meaning)
        options[name + "_" if keyword.iskeyword(name) else name] = option
    return options


def lists_keywords(call: str) -> Callable[[_Function], _Function]:
    """Ends a function's docstring with the keywords that it takes, in the library's words."""

    def decorate(function: _Function) -> _Function:
        meanings = {name: option.help for name, option in list_options(call).items()}
        if "threads" in meanings:
            meanings["progress"] = "a function of the bytes done and their total"
        text = (function.__doc__ or "").replace("\n    ", "\n").rstrip()
        lines = (f"    {name}: {_as_keywords(meaning)}" for name, meaning in meanings.items())
        function.__doc__ = "\n".join([text, "", "Keywords:", *lines])
        return function

    return decorate


def _as_keywords(meaning: str) -> str:
    """The help is worded for the programs' flags."""
    return meaning.replace("--by stack", 'by="stack"').replace("--", "")


def _spell_numpy_time(name: str, value: Any) -> bytes:
    nanoseconds = value.astype("timedelta64[ns]")
    # The conversion overflows and rounds in silence.
    if nanoseconds.astype(value.dtype) != value:
        raise ValueError(f"the option {name!r} cannot hold {value!r} in nanoseconds")
    return b"%dns" % nanoseconds.astype("int64")


def _spell(name: str, value: object) -> bytes:
    if isinstance(value, os.PathLike):
        return to_path(value)
    if isinstance(value, datetime.timedelta):
        microseconds = value // datetime.timedelta(microseconds=1)
        return b"%dns" % (microseconds * 1000 + getattr(value, "nanoseconds", 0))  # as in pandas
    if isinstance(value, str):
        return to_text(value)
    # By protocol rather than by class, so that NumPy's scalars pass.
    if hasattr(value, "__float__") and not isinstance(value, Iterable):
        if getattr(getattr(value, "dtype", None), "kind", None) == "m":
            return _spell_numpy_time(name, value)
        return to_text(str(value).lower())
    raise TypeError(f"the option {name!r} cannot be a {type(value).__name__}")


def _spell_each(name: str, value: object) -> list[bytes]:
    if not isinstance(value, Iterable) or isinstance(value, (str, bytes)):
        return [_spell(name, value)]
    values = [_spell(name, item) for item in value]
    if not values:
        # Setting nothing would keep everything, the opposite of what an empty filter says.
        raise ValueError(f"the option {name!r} is empty; give None for its default")
    return values


def _values(name: str, value: object) -> list[bytes]:
    option = list_options(None)[name]
    if option.type == "pair" and isinstance(value, Mapping):
        return [
            _spell(name, key) + b"=" + each
            for key, item in value.items()
            for each in _spell_each(name, item)
        ]
    if option.type == "list":
        return [b",".join(_spell_each(name, value))]
    return _spell_each(name, value) if option.repeats else [_spell(name, value)]


def check_options(options: Mapping[str, Any], calls: str, without: Collection[str] = ()) -> None:
    """Refuses an option that none of `calls` takes, which the library would pass over."""
    accepted = [name for name in list_options(calls) if name not in without]
    if "threads" in accepted:  # whatever reads tells of its progress
        accepted.append("progress")
    for name in options:
        if name not in accepted:
            raise TypeError(f"unexpected keyword argument {name!r}; {suggest(name, accepted)}")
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
