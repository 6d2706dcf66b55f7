"""Stands in for the script trace_parser.py. docs/drop-in.md says where the two differ.

An event is a dict in Chrome's trace format, with times in microseconds.
"""

from __future__ import annotations

import heapq
import json
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from .. import _analyses
from .._abi import TableHandle, lib
from .._convert import StrPath
from .._errors import Error, ErrorCode, check
from .._job import Job
from .._options import spell_options
from .._sources import list_entries
from .._table import Table

__all__ = [
    "aggregate_by_name",
    "extract_template_detail",
    "filter_events",
    "get_template_events",
    "get_top_events",
    "iter_trace_files",
    "load_trace_metadata",
    "microseconds_to_milliseconds",
    "microseconds_to_seconds",
    "stream_events",
]

Event = dict[str, Any]

_TEMPLATE_EVENTS = frozenset(
    ("InstantiateClass", "InstantiateFunction", "InstantiateVariable", "ParseTemplate")
)
_EVERY_KIND = ("region", "marker", "kernel", "copy", "command", "summary")
_COLUMNS = (
    "track_id",
    "flags",
    "start_ns",
    "duration_ns",
    "name",
    "category",
    "detail",
    "arguments",
)


def iter_trace_files(trace_dir: StrPath, pattern: str = "*.json") -> Iterator[Path]:
    """Yields the files at any depth of a folder whose names match, in order of path."""
    folder = Path(trace_dir)
    if not folder.exists():
        raise FileNotFoundError(f"{folder}: no such folder")
    yield from filter(Path.is_file, sorted(folder.rglob(pattern)))


def _rows(trace_file: StrPath, table: str) -> list[dict[str, Any]] | None:
    """A small table, without the warnings that the events give; None if the file is no trace."""
    handle = TableHandle()
    settings = spell_options({"table": table, "kind": _EVERY_KIND})
    try:
        with Job([list_entries(trace_file)], settings) as job:
            job.watch(None)
            check(job.run(lib.tra_input_list_events, job.inputs[0], job.options, handle))
    except Error as error:
        if error.code != ErrorCode.FORMAT:
            raise
        return None
    return list(Table._of(handle))


def _microseconds(nanoseconds: int) -> int | float:
    return nanoseconds / 1000 if nanoseconds % 1000 else nanoseconds // 1000


def _owners(tracks: list[dict[str, Any]]) -> dict[int, tuple[Any, Any]]:
    """Each track's pid and tid. Spans that are on no thread take their process's first."""
    first = {track["pid"]: track["tid"] for track in reversed(tracks) if track["tid"] is not None}
    return {
        track["track_id"]: (
            track["pid"],
            first.get(track["pid"]) if track["tid"] is None else track["tid"],
        )
        for track in tracks
    }


def _name_events(tracks: Iterable[dict[str, Any]]) -> Iterator[Event]:
    """The names of processes and threads, each once, but not those that the library made up."""
    seen = set()
    for track in sorted(tracks, key=lambda track: track["tid"] is None):
        pid, tid = track["pid"], track["tid"]
        names = [("process_name", None, track["process"], f"Process {pid}")]
        if tid is not None:
            names.append(("thread_name", tid, track["track"], f"Thread {tid}"))
        for what, owner, name, made_up in names:
            if name not in (None, made_up) and (what, pid, owner) not in seen:
                seen.add((what, pid, owner))
                event = {"cat": "", "pid": pid, "tid": tid, "ts": 0, "ph": "M", "name": what}
                yield {**event, "args": {"name": name}}


def stream_events(trace_file: StrPath) -> Iterator[Event]:
    """Yields a trace's events in flat memory. A file that is no trace has none.

    A span that the file gives as a begin and an end comes as one event, with its `dur`.
    """
    tracks = _rows(trace_file, "tracks")
    if not tracks:
        return
    owners = _owners(tracks)
    with _analyses.read(trace_file, kind=_EVERY_KIND) as reader:
        for batch in reader.batches():
            columns: list[Any] = [batch[name] for name in _COLUMNS]
            for track, flags, start, length, name, category, detail, text in zip(
                *columns, strict=True
            ):
                pid, tid = owners[track]
                event: Event = {"pid": pid, "tid": tid, "ph": "i", "ts": _microseconds(start)}
                if "instant" not in (flags or ""):
                    event["ph"], event["dur"] = "X", _microseconds(length)
                if name is not None:
                    event["name"] = name
                if category is not None:
                    event["cat"] = category
                arguments = {} if detail is None else {"detail": detail}
                if text:
                    arguments.update(json.loads(text))
                if arguments:
                    event["args"] = arguments
                yield event
    yield from _name_events(tracks)


def load_trace_metadata(trace_file: StrPath) -> dict[str, Any]:
    """Gives `beginningOfTime`, in microseconds since 1970, if the trace has it."""
    rows = _rows(trace_file, "metadata") or []
    return {row["key"]: json.loads(row["value"]) for row in rows if row["key"] == "beginningOfTime"}


def filter_events(
    events: Iterable[Event],
    event_names: Collection[str] | None = None,
    min_duration: float | None = None,
) -> Iterator[Event]:
    """Yields the events that have one of the names and last that many microseconds or more."""
    return (
        event
        for event in events
        if (event_names is None or event.get("name") in event_names)
        and (min_duration is None or event.get("dur", 0) >= min_duration)
    )


def get_template_events(events: Iterable[Event]) -> Iterator[Event]:
    """Yields the events in which Clang parses or instantiates a template."""
    return filter_events(events, _TEMPLATE_EVENTS)


def aggregate_by_name(events: Iterable[Event]) -> dict[str, dict[str, Any]]:
    """Gives each name's count, and its total, max, min and avg `_duration` in microseconds."""
    sums: dict[str, tuple[int, Any, Any, Any]] = {}
    for event in events:
        name, length = event.get("name", "Unknown"), event.get("dur", 0)
        count, total, most, least = sums.get(name, (0, 0, length, length))
        sums[name] = count + 1, total + length, max(most, length), min(least, length)
    return {
        name: {
            "count": count,
            "total_duration": total,
            "max_duration": most,
            "min_duration": least,
            "avg_duration": total / count,
        }
        for name, (count, total, most, least) in sums.items()
    }


def get_top_events(events: Iterable[Event], n: int = 10, sort_by: str = "dur") -> list[Event]:
    """Gives the `n` events with the largest value of a key; of equal ones, the later first."""
    if n <= 0:
        return []
    best: list[tuple[Any, int, Event]] = []
    for position, event in enumerate(events):
        entry = event.get(sort_by, 0), position, event
        # An event that only equals the least of those kept does not displace it.
        if position < n or entry[0] > best[0][0]:
            (heapq.heappush if position < n else heapq.heappushpop)(best, entry)
    return [entry[-1] for entry in heapq.nlargest(n, best)]


def extract_template_detail(event: Event) -> str | None:
    """Gives what an event is about, such as the template's name."""
    detail: str | None = event["args"].get("detail") if "args" in event else None
    return detail


def microseconds_to_seconds(microseconds: float) -> float:
    """Converts a time."""
    return microseconds / 10**6


def microseconds_to_milliseconds(microseconds: float) -> float:
    """Converts a time."""
    return microseconds / 10**3
