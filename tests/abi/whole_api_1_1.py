"""Uses what release 1.1 added to the Python API, as a user's script of that time would.

Never edit this file: every later 1.x package must run it unchanged. It needs pandas and Dask.
interface-1.1.json holds the release's options and names.
"""

import json
import pickle
import tempfile
import warnings
from pathlib import Path

import traceanalysis as ta
import traceanalysis.dask
from traceanalysis.compat import otf2_reader, trace_parser


def rank_trace(rank: int) -> ta.Trace:
    trace = ta.Trace(f"rank {rank}")
    thread = trace.add_track("main", rank=rank)
    stream = trace.add_track("stream", type="queue", device=0, rank=rank)
    trace.add_span(thread, "step", 0, 1000, kind="marker")
    call = trace.add_span(thread, "launch", 10, 20, arguments={"bytes": 8 + rank})
    kernel = trace.add_span(stream, "gemm", 100, 200 + 100 * rank, kind="kernel")
    trace.add_edge(from_span=call, to_span=kernel, kind="launch", name=None)
    return trace


def use_options() -> None:
    ranks = [rank_trace(0), rank_trace(1)]
    assert ta.summary(ranks, by="rank", kind="kernel")["rank"] == [1, 0]
    assert ta.summary(ranks, rank=[1], exclude=["step", "launch"])["total_ns"] == [200]
    assert ta.summary(ranks, where={"bytes": 9})["count"] == [1]
    assert 17 in ta.summary(ranks, name="launch", sum="bytes")[0].values()
    assert ta.summary(ranks, name="step", from_="start+100ns", to="50%")["total_ns"] == [800]
    assert ta.summary(ranks, by="class", kind="kernel", class_={"mine": "gemm"})["class"] == [
        "mine"
    ]
    assert ta.summary(ranks, within="step", occurrences=1, name="gemm", across="rank")["count"] == [
        2
    ]
    assert ta.events(ranks, table="edges")["kind"] == ["launch", "launch"]
    assert ta.events(ranks, table="tracks")["rank"] == [0, 0, 1, 1]
    assert len(ta.gpu(ranks, step="step", shapes=True, shared_gpus=False)["devices"]) == 2
    assert len(ta.mpi(sources=ranks, align=True)["waits"]) == 0


def use_results(folder: Path) -> None:
    table = ta.summary(rank_trace(0))
    assert "self_ns" in table
    assert list(table[["name"]][1:]) == [{"name": "gemm"}, {"name": "launch"}]
    assert list(pickle.loads(pickle.dumps(table))) == list(table)
    table.save(path=folder / "table.csv", top=1)
    assert (folder / "table.csv").read_text() == table.render("csv", top=1)
    report = ta.gpu(rank_trace(0))
    report.save(path=folder / "report", format="markdown")
    assert (folder / "report").read_text() == report.render("markdown")
    assert "<html" in report.render("html")
    timeline = ta.show(sources=rank_trace(0))
    assert isinstance(timeline, ta.Timeline)
    assert "gemm" in timeline.html


def use_dask(folder: Path) -> None:
    for rank in 0, 1:
        ta.convert(rank_trace(rank), folder / f"{rank}.json")
    assert list(traceanalysis.dask.gpu(paths=folder)["devices"]) == list(ta.gpu(folder)["devices"])
    spread = traceanalysis.dask.summary(folder, across="rank", partition_bytes=1)
    assert list(spread) == list(ta.summary(folder, across="rank"))


def use_stand_ins(folder: Path) -> None:
    given = {"ph": "X", "pid": 1, "tid": 1, "ts": 0, "dur": 1500, "name": "InstantiateClass"}
    text = json.dumps(
        {"traceEvents": [given | {"args": {"detail": "A<int>"}}], "beginningOfTime": 17}
    )
    (folder / "a.json").write_text(text)
    [path] = trace_parser.iter_trace_files(folder, pattern="*.json")
    assert trace_parser.load_trace_metadata(path) == {"beginningOfTime": 17}
    events = list(trace_parser.get_template_events(trace_parser.stream_events(path)))
    assert list(trace_parser.filter_events(events, event_names=None, min_duration=1500)) == events
    assert trace_parser.aggregate_by_name(events)["InstantiateClass"]["total_duration"] == 1500
    [top] = trace_parser.get_top_events(events, n=1, sort_by="dur")
    assert trace_parser.extract_template_detail(top) == "A<int>"
    assert trace_parser.microseconds_to_milliseconds(top["dur"]) == 1.5
    assert trace_parser.microseconds_to_seconds(top["dur"]) == 0.0015
    frame, readers = otf2_reader.OTF2Reader([]).read()
    assert (len(frame), readers) == (0, [])


def main() -> None:
    warnings.simplefilter("ignore", ta.TraceWarning)
    use_options()
    for use in use_results, use_dask, use_stand_ins:
        with tempfile.TemporaryDirectory() as folder:
            use(Path(folder))


if __name__ == "__main__":
    main()
