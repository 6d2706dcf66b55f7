"""Traces beyond one machine: events, summaries and GPU reports by Dask, a group of parts to a task.

Every worker needs this package, and must see the files under the same absolute paths. A task only
reads, so one that is lost with its worker is simply run again.
"""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Union

import dask

from . import _analyses
from ._abi import ReportHandle, TableHandle, lib
from ._convert import StrPath
from ._errors import TraceWarning, check, warn
from ._job import Job
from ._options import (
    GpuOptions,
    MergeOptions,
    Names,
    ReadOptions,
    Settings,
    check_options,
    spell_options,
)
from ._sources import Part, Source, list_entries
from ._table import Report, Table
from ._trace import Trace

if TYPE_CHECKING:
    import dask.dataframe
    import pandas
    from typing_extensions import Unpack

__all__ = ["events", "gpu", "summary"]

Paths = Union[StrPath, Iterable[StrPath]]

_PARTITION_BYTES = 32 << 20
_MERGED_AT_ONCE = 16
_ID_COLUMNS = ("id", "parent_id", "track_id")
_ID_BITS = 40  # a table has under 2**32 rows, and ids also count the spans filtered out
_NEVER_NULL = ("start_ns", "end_ns", "duration_ns", "id", "track_id")


class _EventOptions(ReadOptions, total=False):
    table: str | None


class _SummaryOptions(ReadOptions, MergeOptions, total=False):
    class_: Mapping[str, Names] | Names | None
    path_map: Mapping[str, StrPath] | Names | None


class _Task:
    """What a worker reads, and how. Not a tuple or a dataclass, which Dask would take apart."""

    def __init__(self, sources: list[Source], settings: Settings) -> None:
        self.sources, self.settings = sources, settings

    def call(self, function: Any, result: object, *arguments: object) -> list[TraceWarning]:
        with Job([list_entries(self.sources)], self.settings) as job:
            job.watch(None)
            check(job.run(function, job.inputs[0], *arguments, job.options, result))
        return job.diagnostics()

    def run(self, function: Any) -> tuple[Table, list[TraceWarning]]:
        table = TableHandle()
        diagnostics = self.call(function, table)
        return Table._of(table), diagnostics


def _has_windows_per_file(settings: Settings) -> bool:
    """Such a window comes from all the parts of a file, so they must stay together."""
    bounds = settings.get("from", []) + settings.get("to", [])
    return "within" in settings or any(
        bound.startswith((b"start", b"end")) or bound.endswith(b"%") for bound in bounds
    )


def _follows_edges(settings: Settings) -> bool:
    """Launches and forks lead from one part of a file to another, so those must stay together."""
    keys = {key.strip() for value in settings.get("by", []) for key in value.split(b",")}
    return bool(keys & {b"operator", b"stack"})


def _whole(paths: Paths, options: Mapping[str, Any]) -> _Task:
    """The task that would read everything."""
    if options.get("progress"):
        raise TypeError("Dask reports its own progress: see dask.distributed.progress")
    listed = [paths] if isinstance(paths, (str, os.PathLike)) else list(paths)
    if not all(isinstance(path, (str, os.PathLike)) for path in listed):
        raise TypeError("workers can read only paths")
    absolute: list[Source] = [os.path.join(os.getcwd(), path) for path in listed]
    return _Task(absolute, {"threads": [b"1"], **spell_options(options)})


def _split(whole: _Task, partition_bytes: int, *, keeps_files: bool = False) -> list[_Task]:
    """Groups consecutive parts into tasks of about `partition_bytes`."""
    if partition_bytes < 1:
        raise ValueError("partition_bytes must be positive")
    absolute, settings = whole.sources, whole.settings
    keeps_files = keeps_files or _has_windows_per_file(settings) or _follows_edges(settings)
    table, diagnostics = whole.run(lib.tra_input_list_parts)
    warn(diagnostics)

    named, parts, runs = set(absolute), table["part"], table["run"]
    groups: list[list[Source]] = [[]]
    size = 0
    for row, (part, part_size) in enumerate(zip(parts, table["bytes"], strict=True)):
        may_split = part == 0 or not keeps_files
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


def _merge(grouping: dict[str, Any], *partials: _Partial) -> _Partial:
    table = _analyses.merge_summaries([each.text for each in partials], **grouping, mergeable=True)
    return _Partial(table, _warnings_of(partials))


class _Findings:
    """What the GPU report keeps of some files, and the warnings met in reading them."""

    def __init__(self, task: _Task) -> None:
        report = ReportHandle()
        self.diagnostics = task.call(lib.tra_input_analyze_gpu, report)
        row = Report._of(report)["findings"][0]
        self.text, self.shares_gpus = str(row["findings"]).encode(), bool(row["shares_gpus"])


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
    tasks = _split(_whole(paths, options), partition_bytes)
    empty, _ = _Task([Trace()], tasks[0].settings).run(lib.tra_input_list_events)
    frames = [dask.delayed(_read_frame)(task, number) for number, task in enumerate(tasks)]
    meta = dask.dataframe.utils.clear_known_categories(_to_frame(empty, 0).iloc[:0])
    return dask.dataframe.from_delayed(frames, meta, verify_meta=False)


def summary(
    paths: Paths, *, partition_bytes: int = _PARTITION_BYTES, **options: Unpack[_SummaryOptions]
) -> Table:
    """Computes `traceanalysis.summary` on the current scheduler, with the very same result.

    Percentiles, `bins`, and `across` anything but "rank" cannot be merged from parts.
    """
    check_options(options, "summary", without=("percentiles", "bins"))
    # Either may be an iterator, which could be read only once.
    spelled = spell_options({"by": options.get("by"), "sum": options.get("sum")})
    grouping: dict[str, Any] = {
        "by": b"".join(spelled.get("by", [])).decode() or None,
        "sum": [name.decode() for name in spelled.get("sum", [])] or None,
        **{key: options.get(key) for key in ("across", "measure", "gpu_stacks")},
    }
    final: dict[str, Any] = {key: options.get(key) for key in MergeOptions.__annotations__}
    final.update(grouping)
    # Refuses a bad sort or key before any work is done.
    _analyses.merge_summaries(["[]"], **final)

    each: dict[str, Any] = dict(options, **grouping, sort=None, top=None, mergeable=True)
    tasks = _split(_whole(paths, each), partition_bytes)
    level = [dask.delayed(_summarize)(task) for task in tasks]
    while len(level) > _MERGED_AT_ONCE:
        level = [
            dask.delayed(_merge)(grouping, *level[at : at + _MERGED_AT_ONCE])
            for at in range(0, len(level), _MERGED_AT_ONCE)
        ]
    partials: tuple[_Partial, ...] = dask.compute(*level)
    warn(_warnings_of(partials))
    return _analyses.merge_summaries([partial.text for partial in partials], **final)


def gpu(paths: Paths, **options: Unpack[GpuOptions]) -> Report:
    """Computes `traceanalysis.gpu` on the current scheduler, with the very same result.

    Each file, which is usually one rank's, is a task. Files that name a host but no rank may share
    a GPU: if there are several, they are read once more, together.
    """
    check_options(options, "gpu", without=("findings",))
    whole = _whole(paths, options)
    settings = {**whole.settings, "findings": [b"true"]}
    partition_bytes = sys.maxsize if options.get("shared_gpus") else 1
    tasks = _split(_Task(whole.sources, settings), partition_bytes, keeps_files=True)
    found: list[_Findings] = list(dask.compute(*map(dask.delayed(_Findings), tasks)))
    sharing = [task for task, each in zip(tasks, found, strict=True) if each.shares_gpus]
    if len(sharing) > 1:
        together = _Task([source for task in sharing for source in task.sources], settings)
        found = [each for each in found if not each.shares_gpus]
        found.append(dask.delayed(_Findings)(together).compute())

    report = ReportHandle()
    texts = (ctypes.c_char_p * len(found))(*(each.text for each in found))
    diagnostics = whole.call(lib.tra_input_merge_gpu_findings, report, texts, len(found))
    # Planning has already told of the files that are skipped.
    skipped = ("skipped_file", "unreadable_file")
    warn([diagnostic for each in found for diagnostic in each.diagnostics])
    warn([each for each in diagnostics if each.name not in skipped])
    return Report._of(report)
