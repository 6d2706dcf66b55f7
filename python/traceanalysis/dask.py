"""Traces beyond one machine: events and summaries computed by Dask, a group of parts to a task.

Every worker needs this package, and must see the files under the same absolute paths. A task only
reads, so one that is lost with its worker is simply run again.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Union

import dask

from . import _analyses
from ._abi import TableHandle, lib
from ._convert import StrPath
from ._errors import Error, ErrorCode, TraceNote, TraceWarning, check, warn
from ._job import Job
from ._options import MergeOptions, ReadOptions, Settings, check_options, spell_options
from ._sources import Part, Sources, list_entries
from ._table import Table
from ._trace import Trace

if TYPE_CHECKING:
    import dask.dataframe
    import pandas
    from typing_extensions import Unpack

__all__ = ["events", "summary"]

Paths = Union[StrPath, Iterable[StrPath]]

_PARTITION_BYTES = 32 << 20
_MERGED_AT_ONCE = 16
_ID_COLUMNS = ("id", "parent_id", "track_id")
_ID_BITS = 40  # a table has under 2**32 rows, and ids also count the spans filtered out
_NEVER_NULL = ("start_ns", "end_ns", "duration_ns", "id", "track_id")
_SKIPPED_FILE, _UNREADABLE_FILE = 5, 4


class _EventOptions(ReadOptions, total=False):
    table: str | None


class _SummaryOptions(ReadOptions, MergeOptions, total=False):
    pass


class _Piece(NamedTuple):
    """Some parts of one file."""

    file: str
    parts: list[int]
    is_optional: bool  # found in a folder, so that being unusable is no error


class _Task:
    """What a worker reads, and how. Not a tuple or a dataclass, which Dask would take apart."""

    def __init__(self, pieces: list[_Piece], settings: Settings) -> None:
        self.pieces, self.settings = pieces, settings


def _plan(paths: Paths, partition_bytes: int, options: Mapping[str, Any]) -> list[_Task]:
    """Groups consecutive parts into tasks of about `partition_bytes`."""
    if partition_bytes < 1:
        raise ValueError("partition_bytes must be positive")
    if options.get("progress"):
        raise TypeError("Dask reports its own progress: see dask.distributed.progress")
    listed = [paths] if isinstance(paths, (str, os.PathLike)) else list(paths)
    if not all(isinstance(path, (str, os.PathLike)) for path in listed):
        raise TypeError("workers can read only paths")
    absolute = [os.path.join(os.getcwd(), path) for path in listed]
    settings = {"threads": [b"1"], **spell_options(options)}
    table = _call(lib.tra_input_list_parts, absolute, settings, warn)

    named = {path for path in absolute if not os.path.isdir(path)}
    groups: list[list[_Piece]] = [[]]
    size = 0
    for row, (part, part_size) in enumerate(zip(table["part"], table["bytes"], strict=True)):
        # The window of "within" comes from all the parts of a file, so they must stay together.
        may_split = part == 0 or "within" not in settings
        if may_split and size and size + part_size > partition_bytes:
            groups.append([])
            size = 0
        if part == 0 or not groups[-1]:
            file = os.fsdecode(table._bytes(row, "file") or b"")
            groups[-1].append(_Piece(file, [], file not in named))
        groups[-1][-1].parts.append(part)
        size += max(part_size, 1)
    return [_Task(pieces, settings) for pieces in groups]


def _call(
    function: Any,
    sources: Sources,
    settings: Settings,
    on_diagnostics: Callable[[list[TraceWarning]], None],
) -> Table:
    table = TableHandle()
    with Job([list_entries(sources)], settings) as job:
        job.watch(None)
        check(job.run(function, job.inputs[0], job.options, table))
    on_diagnostics(job.diagnostics())
    return Table._of(table)


def _call_on_nothing(function: Any, settings: Settings) -> Table:
    """Gives the columns without rows."""
    return _call(function, Trace(), settings, _ignore)


def _excuse(error: Error, piece: _Piece, settings: Settings) -> TraceWarning:
    """Treats an unusable file as the library does when it walks the folder itself."""
    is_other_format = error.code == ErrorCode.FORMAT
    is_fatal = error.code in (ErrorCode.MEMORY, ErrorCode.ARGUMENT, ErrorCode.NOT_FOUND)
    is_strict = settings.get("strict") in ([b"true"], [b"1"])
    if not piece.is_optional or is_fatal or (is_strict and not is_other_format):
        raise error
    warning = (
        TraceNote(f"skipped {error}") if is_other_format else TraceWarning(f"left out {error}")
    )
    warning.code = _SKIPPED_FILE if is_other_format else _UNREADABLE_FILE
    warning.name = "skipped_file" if is_other_format else "unreadable_file"
    warning.path, warning.offset, warning.line = error.path, error.offset, error.line
    return warning


def _run(function: Any, task: _Task) -> tuple[Table, list[TraceWarning]]:
    """Reads a task's parts, less those of optional files that prove unusable."""
    usable: list[_Piece] = []
    untried = task.pieces
    diagnostics: list[TraceWarning] = []

    def read(pieces: list[_Piece], is_final: bool) -> Table:
        if not pieces:
            return _call_on_nothing(function, task.settings)
        parts = [Part(piece.file, part) for piece in pieces for part in piece.parts]
        return _call(function, parts, task.settings, diagnostics.extend if is_final else _ignore)

    # The library reports the first file that fails, so no file is read more than twice.
    while True:
        try:
            table = read(untried, is_final=not usable)
            break
        except Error as error:
            files = [piece.file for piece in untried]
            if error.path not in files:
                raise
            at = files.index(error.path)
            diagnostics.append(_excuse(error, untried[at], task.settings))
            usable, untried = usable + untried[:at], untried[at + 1 :]
    return read(usable + untried, is_final=True) if usable else table, diagnostics


def _ignore(_diagnostics: list[TraceWarning]) -> None:
    pass


def _to_frame(table: Table, partition: int) -> pandas.DataFrame:
    """Gives each partition the same types, and ids of its own."""
    frame = table.to_pandas()
    for name in frame.columns:
        if frame[name].dtype == "int64" and name not in _NEVER_NULL:
            frame[name] = frame[name].astype("Int64")
        if name in _ID_COLUMNS:
            frame[name] += partition << _ID_BITS
    return frame


def _read_frame(task: _Task, partition: int) -> pandas.DataFrame:
    table, diagnostics = _run(lib.tra_input_list_events, task)
    if distributed := sys.modules.get("distributed"):
        for diagnostic in diagnostics:
            distributed.warn(diagnostic)  # on a worker, passes it on to the clients
    else:
        warn(diagnostics)
    return _to_frame(table, partition)


class _Partial:
    """A mergeable summary as JSON, and the warnings met in making it."""

    def __init__(self, table: Table, diagnostics: list[TraceWarning]) -> None:
        self.text, self.diagnostics = table.render("json"), diagnostics


def _summarize(task: _Task) -> _Partial:
    return _Partial(*_run(lib.tra_input_summarize, task))


def _merge(by: str | None, *partials: _Partial) -> _Partial:
    table = _analyses.merge_summaries([each.text for each in partials], by=by, mergeable=True)
    return _Partial(table, [diagnostic for each in partials for diagnostic in each.diagnostics])


def events(
    paths: Paths, *, partition_bytes: int = _PARTITION_BYTES, **options: Unpack[_EventOptions]
) -> dask.dataframe.DataFrame:
    """Gives `traceanalysis.events` as a lazy frame, in partitions of that much input.

    The rows and their order are the same. id, parent_id and track_id are other numbers, unique
    across the partitions.
    """
    import dask.dataframe
    import dask.dataframe.utils

    check_options(options, _EventOptions)
    tasks = _plan(paths, partition_bytes, options)
    empty = _to_frame(_call_on_nothing(lib.tra_input_list_events, tasks[0].settings), 0)
    frames = [dask.delayed(_read_frame)(task, number) for number, task in enumerate(tasks)]
    meta = dask.dataframe.utils.clear_known_categories(empty.iloc[:0])
    return dask.dataframe.from_delayed(frames, meta, verify_meta=False)


def summary(
    paths: Paths, *, partition_bytes: int = _PARTITION_BYTES, **options: Unpack[_SummaryOptions]
) -> Table:
    """Computes `traceanalysis.summary` on the current scheduler, with the very same result.

    Percentiles and `across` cannot be merged from parts, and are not offered.
    """
    check_options(options, _SummaryOptions)
    by = b"".join(spell_options({"by": options.get("by")}).get("by", [])).decode() or None
    final: dict[str, Any] = {key: options.get(key) for key in MergeOptions.__annotations__}
    final["by"] = by
    # Refuses a bad sort or key before any work is done.
    _analyses.merge_summaries(["[]"], **final)

    each: dict[str, Any] = dict(options, by=by, sort=None, top=None, mergeable=True)
    tasks = _plan(paths, partition_bytes, each)
    level = [dask.delayed(_summarize)(task) for task in tasks]
    while len(level) > _MERGED_AT_ONCE:
        level = [
            dask.delayed(_merge)(by, *level[at : at + _MERGED_AT_ONCE])
            for at in range(0, len(level), _MERGED_AT_ONCE)
        ]
    partials: tuple[_Partial, ...] = dask.compute(*level)
    warn(diagnostic for partial in partials for diagnostic in partial.diagnostics)
    return _analyses.merge_summaries([partial.text for partial in partials], **final)
