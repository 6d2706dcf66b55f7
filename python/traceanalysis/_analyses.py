"""One function for each of the library's readers, analyses and writers."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ._abi import ReportHandle, TableHandle, TraceHandle, lib
from ._convert import StrPath, to_path, to_text
from ._errors import check, warn
from ._job import Job
from ._notebook import Timeline
from ._options import (
    BuildOptions,
    CompileTimelineOptions,
    ConvertOptions,
    CorrelateOptions,
    DiffOptions,
    EventOptions,
    GpuOptions,
    MergeOptions,
    MpiOptions,
    RankOptions,
    ReaderOptions,
    ReadOptions,
    SummaryOptions,
    check_options,
    lists_keywords,
    make_options,
    spell_options,
)
from ._reader import Reader, sweep_exports
from ._sources import Sources, list_entries
from ._table import Report, Table
from ._trace import Trace

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _call(
    function: Any, inputs: list[Sources], options: Mapping[str, Any], call: str, output: object
) -> None:
    sweep_exports()
    check_options(options, call)
    settings = spell_options(options)
    with Job([list_entries(sources) for sources in inputs], settings) as job:
        job.watch(options.get("progress"))
        error = job.run(function, *job.inputs, job.options, output)
    try:
        check(error)
    finally:
        warn(job.diagnostics())


def _table(function: Any, sources: Sources, options: Mapping[str, Any], call: str) -> Table:
    table = TableHandle()
    _call(function, [sources], options, call, table)
    return Table._of(table)


def _report(function: Any, inputs: list[Sources], options: Mapping[str, Any], call: str) -> Report:
    report = ReportHandle()
    _call(function, inputs, options, call, report)
    return Report._of(report)


@lists_keywords("events")
def events(sources: Sources, **options: Unpack[EventOptions]) -> Table:
    """Lists every span, nested.

    Or by `table`: the "samples", "metadata", "tracks" or "edges", or OTF2's "definitions".
    """
    return _table(lib.tra_input_list_events, sources, options, "events")


@lists_keywords("reader")
def read(sources: Sources, **options: Unpack[ReaderOptions]) -> Reader:
    """Streams spans in flat memory, as read. nesting=True gives the rows of `events`."""
    check_options(options, "reader")
    return Reader._of(sources, options)


@lists_keywords("rank")
def rank(sources: Sources, **options: Unpack[RankOptions]) -> Table:
    """Lists the `top` spans by `sort`: "duration", "start" or an argument's name."""
    return _table(lib.tra_input_rank_events, sources, options, "rank")


@lists_keywords("load")
def load(sources: Sources, **options: Unpack[ReadOptions]) -> Trace:
    """Reads what passes the filters into memory, to be analysed many times."""
    trace = TraceHandle()
    _call(lib.tra_input_load, [sources], options, "load", trace)
    return Trace._of(trace)


@lists_keywords("load")
def parts(sources: Sources, **options: Unpack[ReadOptions]) -> Table:
    """Lists what can be read on its own, such as files and OTF2 locations. See `Part`."""
    return _table(lib.tra_input_list_parts, sources, options, "load")


@lists_keywords("summary")
def summary(sources: Sources, **options: Unpack[SummaryOptions]) -> Table:
    """Gives the count and times of each group of spans, by name unless `by` says otherwise.

    Columns: one for each key of `by`, then count, total_ns, self_ns, self_share, outer_ns, mean_ns,
    min_ns, max_ns and stddev_ns. Self time leaves out what is nested in a span, and outer time
    counts a recursive call once. by="stack" gives a call tree, with stack, id, parent_id and depth.
    With `bins` the columns are bin, start_ns, end_ns, the keys and self_ns. `percentiles`, `across`
    and `sum` add their own.
    """
    return _table(lib.tra_input_summarize, sources, options, "summary")


@lists_keywords("merge")
def merge_summaries(summaries: Iterable[Table | str], **options: Unpack[MergeOptions]) -> Table:
    """Merges summaries of distinct parts into exactly the summary of them all.

    Each was made with mergeable=True and the same `by`, `sum`, `across`, `measure` and
    `gpu_stacks`, and is a table or its render("json"). Only ranks can be merged across.
    """
    check_options(options, "merge")
    if isinstance(summaries, (str, Table)):
        raise TypeError("expected several summaries, as a list")
    texts = [
        to_text(item.render("json") if isinstance(item, Table) else item) for item in summaries
    ]
    array, table = (ctypes.c_char_p * len(texts))(*texts), TableHandle()
    settings = make_options(spell_options(options))
    check(lib.tra_table_merge_summaries(array, len(texts), settings, table))
    return Table._of(table)


@lists_keywords("compare")
def diff(before: Sources, after: Sources, **options: Unpack[DiffOptions]) -> Report:
    """Compares two runs group by group. Tables: changes, overview."""
    return _report(lib.tra_input_compare, [before, after], options, "compare")


@lists_keywords("correlate")
def correlate(sources: Sources, **options: Unpack[CorrelateOptions]) -> Report:
    """Credits sampled metrics to the GPU kernels that were running. Tables: metrics, kernels."""
    return _report(lib.tra_input_correlate, [sources], options, "correlate")


@lists_keywords("build")
def build(sources: Sources, **options: Unpack[BuildOptions]) -> Report:
    """Tells why a build is slow, from Clang's traces, a ninja log or both."""
    return _report(lib.tra_input_analyze_build, [sources], options, "build")


@lists_keywords("gpu")
def gpu(sources: Sources, **options: Unpack[GpuOptions]) -> Report:
    """Tells how GPUs were used.

    Tables: devices, gaps, markers, launches, copies, overlaps, operators, classes, steps, idle,
    collectives, ranks, queues, memory.
    """
    return _report(lib.tra_input_analyze_gpu, [sources], options, "gpu")


@lists_keywords("mpi")
def mpi(sources: Sources, **options: Unpack[MpiOptions]) -> Report:
    """Tells how efficient an MPI or OpenMP run was, and who waited for whom.

    Tables: overview, pairs, sizes, messages, collectives, waits, ranks, critical_path, threads.
    """
    return _report(lib.tra_input_analyze_mpi, [sources], options, "mpi")


@lists_keywords("timeline")
def convert(sources: Sources, output: StrPath, **options: Unpack[ConvertOptions]) -> None:
    """Writes a timeline, by the extension of `output`: .pftrace, .json, .html or .folded."""
    _call(lib.tra_input_write_timeline, [sources], options, "timeline", to_path(output))


@lists_keywords("timeline")
def show(sources: Sources, **options: Unpack[ConvertOptions]) -> Timeline:
    """Gives the timeline page, which a notebook draws when it is a cell's last value."""
    import pathlib
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        page = pathlib.Path(folder, "timeline.html")
        settings: dict[str, Any] = dict(options, timeline="html")
        _call(lib.tra_input_write_timeline, [sources], settings, "timeline", to_path(page))
        return Timeline(page.read_text(encoding="utf-8"))


@lists_keywords("compile_timeline")
def compile_timeline(
    sources: Sources, output: StrPath, **options: Unpack[CompileTimelineOptions]
) -> None:
    """Writes a web page with one row for each command of a ninja log."""
    function = lib.tra_input_write_compile_timeline
    _call(function, [sources], options, "compile_timeline", to_path(output))
