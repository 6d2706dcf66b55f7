"""Traces beyond one machine: events and summaries computed by Dask, a group of parts to a task.

Every worker needs this package, and must see the files under the same absolute paths. A task only
reads, so one that is lost with its worker is simply run again.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Union

import dask

from . import _analyses
from ._abi import TableHandle, lib
from ._convert import StrPath
from ._errors import TraceWarning, check, warn
from ._job import Job
from ._options import MergeOptions, ReadOptions, Settings, check_options, spell_options
from ._sources import Part, Source, Sources, list_entries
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


class _EventOptions(ReadOptions, total=False):
    table: str | None


class _SummaryOptions(ReadOptions, MergeOptions, total=False):
    pass


class _Task:
    """What a worker reads, and how. Not a tuple or a dataclass, which Dask would take apart."""

    def __init__(self, sources: Sources, settings: Settings) -> None:
        self.sources, self.settings = sources, settings

    def run(self, function: Any) -> tuple[Table, list[TraceWarning]]:
        table = TableHandle()
        with Job([list_entries(self.sources)], self.settings) as job:
            job.watch(None)
            check(job.run(function, job.inputs[0], job.options, table))
        return Table._of(table), job.diagnostics()


def _has_windows_per_file(settings: Settings) -> bool:
    """Such a window comes from all the parts of a file, so they must stay together."""
    bounds = settings.get("from", []) + settings.get("to", [])
    return "within" in settings or any(
        bound.startswith((b"start", b"end")) or bound.endswith(b"%") for bound in bounds
    )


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
    table, diagnostics = _Task(absolute, settings).run(lib.tra_input_list_parts)
    warn(diagnostics)

    named, parts, runs = set(absolute), table["part"], table["run"]
    groups: list[list[Source]] = [[]]
    size = 0
    for row, (part, part_size) in enumerate(zip(parts, table["bytes"], strict=True)):
        may_split = part == 0 or not _has_windows_per_file(settings)
        may_split &= runs[row] is None or runs[row - 1] != runs[row]
        if may_split and size and size + part_size > partition_bytes:
            groups.append([])
            size = 0
        size += max(part_size, 1)
        file = os.fsdecode(table._bytes(row, "file") or b"")
        is_whole = part == 0 and parts[row + 1 : row + 2] != [1]
        # A part that proves to be no trace is skipped, but a file that was named must fail.
        groups[-1].append(file if is_whole and file in named else Part(file, part))
    return [_Task(group or absolute, settings) for group in groups]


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
    table, diagnostics = task.run(lib.tra_input_list_events)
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
        # Per column that shows an argument: whether any span had it.
        self.arguments = {
            column: any(value is not None for value in table[column])
            for column in table.columns
            if column.startswith(("arg:", "sum:"))
        }


def _summarize(task: _Task) -> _Partial:
    return _Partial(*task.run(lib.tra_input_summarize))


def _warnings_of(partials: Sequence[_Partial]) -> list[TraceWarning]:
    """An argument is missing only if it is from every part, and one warning then says so."""
    every = [diagnostic for each in partials for diagnostic in each.diagnostics]
    missing = [each for each in every if each.name == "no_argument"]
    has_all = all(any(each.arguments[name] for each in partials) for name in partials[0].arguments)
    return [each for each in every if each.name != "no_argument"] + ([] if has_all else missing[:1])


def _merge(by: str | None, sums: list[str] | None, *partials: _Partial) -> _Partial:
    texts = [each.text for each in partials]
    table = _analyses.merge_summaries(texts, by=by, sum=sums, mergeable=True)
    return _Partial(table, _warnings_of(partials))


def events(
    paths: Paths, *, partition_bytes: int = _PARTITION_BYTES, **options: Unpack[_EventOptions]
) -> dask.dataframe.DataFrame:
    """Gives `traceanalysis.events` as a lazy frame, in partitions of that much input.

    The rows and their order are the same. id, parent_id and track_id are other numbers, unique
    across the partitions.
    """
    import dask.dataframe
    import dask.dataframe.utils

    check_options(options, "events", without=("top", "column"))
    tasks = _plan(paths, partition_bytes, options)
    empty, _ = _Task(Trace(), tasks[0].settings).run(lib.tra_input_list_events)
    frames = [dask.delayed(_read_frame)(task, number) for number, task in enumerate(tasks)]
    meta = dask.dataframe.utils.clear_known_categories(_to_frame(empty, 0).iloc[:0])
    return dask.dataframe.from_delayed(frames, meta, verify_meta=False)


def summary(
    paths: Paths, *, partition_bytes: int = _PARTITION_BYTES, **options: Unpack[_SummaryOptions]
) -> Table:
    """Computes `traceanalysis.summary` on the current scheduler, with the very same result.

    Percentiles, `across` and `bins` cannot be merged from parts, and are not offered.
    """
    check_options(options, "load,merge")
    # Either may be an iterator, which could be read only once.
    spelled = spell_options({"by": options.get("by"), "sum": options.get("sum")})
    by = b"".join(spelled.get("by", [])).decode() or None
    sums = [name.decode() for name in spelled.get("sum", [])] or None
    final: dict[str, Any] = {key: options.get(key) for key in MergeOptions.__annotations__}
    final.update(by=by, sum=sums)
    # Refuses a bad sort or key before any work is done.
    _analyses.merge_summaries(["[]"], **final)

    each: dict[str, Any] = dict(options, by=by, sum=sums, sort=None, top=None, mergeable=True)
    tasks = _plan(paths, partition_bytes, each)
    level = [dask.delayed(_summarize)(task) for task in tasks]
    while len(level) > _MERGED_AT_ONCE:
        level = [
            dask.delayed(_merge)(by, sums, *level[at : at + _MERGED_AT_ONCE])
            for at in range(0, len(level), _MERGED_AT_ONCE)
        ]
    partials: tuple[_Partial, ...] = dask.compute(*level)
    warn(_warnings_of(partials))
    return _analyses.merge_summaries([partial.text for partial in partials], **final)
