"""Uses the whole Python API of release 1.0, as a user's script of that time would.

Never edit this file: every later 1.x package must run it unchanged. It needs pandas and Dask.
"""

import datetime
import gzip
import io
import json
import tempfile
import warnings
from pathlib import Path
from typing import Any

import traceanalysis as ta
import traceanalysis.dask

US = 1000


def compile_trace(instantiation_us: int) -> bytes:
    spans = [
        ("InstantiateClass", 1000, instantiation_us, "Box<int>"),
        ("Frontend", 0, 6000, None),
        ("Backend", 6000, 3000, None),
        ("ExecuteCompiler", 0, 10000, None),
    ]
    events: list[dict[str, Any]] = []
    for name, start, length, detail in spans:
        events.append({"ph": "X", "pid": 1, "tid": 1, "name": name, "ts": start, "dur": length})
        events[-1]["args"] = {"detail": detail} if detail else {}
    return json.dumps({"traceEvents": events, "beginningOfTime": 17}).encode()


def gpu_trace() -> ta.Trace:
    trace = ta.Trace(name="gpu")
    thread = trace.add_track("main", type="stack", process="app", host="node")
    stream = trace.add_track(name="stream", type="queue", device=0)
    arguments: dict[str, float | str] = {"grid": 64, "load": 0.5, "mode": "fast"}
    trace.add_span(thread, "launch", 0, 10, category="api", detail="d", link=1, arguments=arguments)
    trace.add_span(track=thread, name="mark", start_ns=20, end_ns=20, flags=["instant"])
    trace.add_span(stream, "gemm", 100, 200, kind="kernel", link=1)
    trace.add_span(stream, "relu", 300, 350, kind="kernel")
    clock = trace.add_metric("sclk", mode="gauge", unit="MHz", device=0)
    trace.add_sample(clock, 1500.0, 0, 250)
    trace.add_sample(metric=clock, value=900.0, start_ns=250, end_ns=400)
    return trace


def use_sources_and_options(folder: Path) -> None:
    path = folder / "a.cpp.json"
    sources: list[Any] = [path, str(path), folder, path.read_bytes(), ta.Part(file=path, part=0)]
    for source in [*sources, io.BytesIO(gzip.compress(path.read_bytes())), ta.load(path), [path]]:
        assert ta.summary(source, templates=True)["total_ns"] == [2000 * US]

    progress = []
    table = ta.summary(
        sources=folder,
        threads=2,
        progress=lambda done, total: progress.append((done, total)),
        strict=True,
        files="*.json",
        arguments=False,
        max_depth=64,
        max_string=1 << 20,
        scanner="off",
        run="last",
        clock_period="1ns",
        queue_track="none",
        stack_track=["none"],
        otf2_error_hook=True,
        name=["*end", "Inst*"],
        kind="region",
        category=None,
        track="*",
        min_duration=datetime.timedelta(milliseconds=3),
        from_=0,
        to="1s",
        within="ExecuteCompiler",
        by=["name", "kind"],
        sort="self_ns",
        top=5,
        percentiles=True,
        across="track",
    )
    assert (table["name"], table["p50_ns"]) == (["Frontend", "Backend"], [6000 * US, 3000 * US])
    assert progress[-1] == (path.stat().st_size,) * 2


def use_tables_and_readers(path: Path) -> None:
    with ta.events(path) as table:
        assert isinstance(table, ta.Table)
        assert {"name", "start_ns", "end_ns", "depth", "arguments"} <= set(table.columns)
        assert (len(table), table["depth"], table[2]["detail"]) == (4, [0, 1, 2, 1], "Box<int>")
        assert list(table) == json.loads(table.render(format="json"))
        assert "ExecuteCompiler" in table.render("text", top=1, width=200)
        assert "Frontend" in repr(table)
        assert table.to_pandas()["duration_ns"].sum() == 21000 * US
        assert "arrow_array_stream" in repr(table.__arrow_c_stream__(requested_schema=None))
    assert table.closed

    metadata = {row["key"]: row["value"] for row in ta.events(path, table="metadata")}
    assert metadata["beginningOfTime"] == "17"
    assert ta.rank(path, top=2, sort="duration")["name"] == ["ExecuteCompiler", "Frontend"]

    reader: ta.Reader = ta.read(path, nesting=True, table="spans", top=3)
    assert [row["depth"] for row in reader] == [0, 1, 2]
    assert sum(len(batch) for batch in reader.batches()) == 3
    assert "arrow_array_stream" in repr(reader.__arrow_c_stream__())
    reader.close()

    frame = ta.otf2_frame(gpu_trace(), name="launch")
    expected = {
        "system_tree_node": "node",
        "location_group": "app",
        "location": "main",
        "region": ta.Region(name="launch", role=None, paradigm=None, file=None, line=None),
        "attributes": {"grid": 64, "load": 0.5, "mode": "fast"},
        "depth": 0,
        "name": "launch",
        "category": "api",
        "start_ts": 0,
        "end_ts": 10,
    }
    assert {name: frame[name][0] for name in expected} == expected


def use_reports(folder: Path) -> None:
    with ta.build(folder, top=10) as report:
        assert isinstance(report, ta.Report)
        assert report["templates"]["name"] == ["Box<int>"]
        assert report["units"]["backend_ns"] == [3000 * US]
        assert "Box<int>" in report.render("text", top=5, width=0)
    assert "Box<$>" in repr(ta.build(folder, explain="Box*"))

    changes = ta.diff(
        before=folder, after=compile_trace(2500), templates=True, measure="self", fail_above="5%"
    )
    assert changes["changes"]["delta_ns"] == [500 * US]
    assert ta.diff(folder, compile_trace(2100), by="template")["changes"]["delta_ns"] == [100 * US]

    with gpu_trace() as trace:
        assert (trace.span_count, trace.sample_count) == (4, 2)
        assert dict(ta.gpu(trace, table="devices"))["devices"]["busy_ns"] == [150]
        kernels = ta.correlate(
            trace, metric="sclk:gauge", plots=None, skew=0, device_map={0: 0}, weighting="time"
        )["kernels"]
    assert {row["kernel"]: row["mean"] for row in kernels} == {"gemm": 1500, "relu": 900}


def use_writers(folder: Path) -> None:
    ta.convert(gpu_trace(), folder / "out.json")
    assert list(ta.summary(folder / "out.json")) == list(ta.summary(gpu_trace()))

    trace = ta.Trace()
    with ta.Sampler(trace, period_ns=1) as sampler:
        sampler.add_stack(0, ["top", "a"])
        sampler.add_stack(
            tick=1, names=["top", "a"], categories=[None, None], roles=["owner", "member"]
        )
    ta.convert(trace, output=folder / "stacks", timeline="folded")
    assert (folder / "stacks").read_text() == "top;a 2\n"

    log = b"# ninja log v5\n0\t900\t1\tfirst.o\t1a\n900\t1000\t2\tprogram\t2b\n"
    ta.compile_timeline(log, output=folder / "page.html", include_linking=True)
    assert "first.o" in (folder / "page.html").read_text()


def use_parts(folder: Path) -> None:
    (folder / "b.cpp.json").write_bytes(compile_trace(3000))
    whole = list(ta.summary(folder))
    parts = [ta.Part(row["file"], row["part"]) for row in ta.parts(folder)]
    first, second = (ta.summary(part, mergeable=True) for part in parts)
    assert list(ta.merge_summaries([first, second.render("json")], by="name")) == whole
    assert list(traceanalysis.dask.summary(paths=folder, partition_bytes=1)) == whole
    frame = traceanalysis.dask.events(paths=[folder], partition_bytes=1, templates=True)
    assert frame["duration_ns"].sum().compute() == 5000 * US


def failure_of(sources: ta.Sources, **options: Any) -> ta.Error:
    try:
        ta.summary(sources, **options)
    except ta.Error as error:
        return error
    raise AssertionError("no error")


def use_errors(folder: Path) -> None:
    missing = failure_of(folder / "absent")
    assert all(isinstance(missing, kind) for kind in (ta.NotFoundError, ta.FileError, OSError))
    assert (missing.code, missing.path) == (ta.ErrorCode.NOT_FOUND, str(folder / "absent"))
    assert isinstance(failure_of(b"[]", kind="none"), ta.ArgumentError)
    names = "MEMORY ARGUMENT NOT_FOUND IO FORMAT DAMAGED LIMIT CANCELLED UNSUPPORTED NO_DATA"
    assert [ta.ErrorCode[name].value for name in names.split()] == list(range(1, 11))

    cut = compile_trace(1)[:200]
    damaged = failure_of(cut, strict=True)
    assert (damaged.code, damaged.line) == (ta.ErrorCode.DAMAGED, None)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        ta.summary(cut)
    warning = caught[0].message
    assert isinstance(warning, ta.TraceWarning)
    assert issubclass(ta.TraceNote, ta.TraceWarning)
    assert (warning.code, warning.name, warning.count) == (1, "truncated", 1)
    assert (warning.path, warning.offset, warning.line) == (damaged.path, damaged.offset, None)


def main() -> None:
    assert ta.__version__.startswith("1.")
    warnings.simplefilter("ignore", ta.TraceWarning)
    with tempfile.TemporaryDirectory() as inputs, tempfile.TemporaryDirectory() as outputs:
        folder = Path(inputs)
        (folder / "a.cpp.json").write_bytes(compile_trace(2000))
        use_sources_and_options(folder)
        use_tables_and_readers(folder / "a.cpp.json")
        use_reports(folder)
        use_writers(Path(outputs))
        use_parts(folder)
        use_errors(folder)


if __name__ == "__main__":
    main()
