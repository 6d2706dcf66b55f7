"""Building traces."""

import json
from typing import Any

import pytest

import traceanalysis as ta
from made_traces import SMALL, gpu_trace


def test_every_field_of_a_span_arrives() -> None:
    trace = ta.Trace("mine")
    track = trace.add_track("t", process="p", host="h", device=3)
    arguments: dict[str, float | str] = {"big": 2**62 + 1, "half": 0.5, "text": "é"}
    trace.add_span(
        track, "n", 5, 5, kind="marker", category="c", detail="d", flags="instant", link=9
    )
    trace.add_span(track, "m", 6, 7, flags=["unclosed", "mismatched"], arguments=arguments)
    first, second = ta.events(trace)
    fields = "file track process host device name kind category detail flags link start_ns"
    assert [first[field] for field in fields.split()] == (
        ["mine", "t", "p", "h", 3, "n", "marker", "c", "d", "instant", 9, 5]
    )
    assert second["flags"] == "unclosed,mismatched"
    assert json.loads(second["arguments"]) == arguments
    assert repr(trace) == "<Trace of 2 spans and 0 samples>"


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"track": 7}, ta.ArgumentError),
        ({"track": 2**32}, OverflowError),
        ({"end_ns": 2**64 + 5}, OverflowError),
        ({"end_ns": -1}, ta.ArgumentError),
        ({"end_ns": 1.5}, TypeError),
        ({"name": None}, TypeError),
        ({"kind": "sample"}, ValueError),
        ({"arguments": {"a": [1]}}, TypeError),
    ],
)
def test_a_bad_span_adds_nothing(change: dict[str, Any], error: type[Exception]) -> None:
    trace = ta.Trace()
    good: dict[str, Any] = {"track": trace.add_track("t"), "name": "n", "start_ns": 0, "end_ns": 1}
    with pytest.raises(error):
        trace.add_span(**{**good, **change})
    assert trace.span_count == 0


def test_a_loaded_trace_can_grow() -> None:
    trace = ta.load(SMALL, name="f")
    trace.add_span(trace.add_track("mine"), "f", 0, 1)
    assert ta.summary(trace)["total_ns"] == [50_001]


def test_a_trace_cannot_change_while_it_is_read() -> None:
    trace = gpu_trace()
    with pytest.raises(RuntimeError, match="while it is being read"):
        ta.summary(trace, progress=lambda *_: trace.add_track("early"))
    reader = ta.read(trace)
    starts: list[Any] = [reader.__arrow_c_stream__, lambda: (rows := iter(reader), next(rows))]
    for start in starts:
        trace.add_track("between")
        use = start()
        with pytest.raises(RuntimeError, match="while it is being read"):
            trace.add_track("during")
        del use
    trace.add_track("after")


def test_a_reader_outlives_its_trace() -> None:
    with gpu_trace() as trace:
        reader = ta.read(trace)
    assert len(list(reader)) == 3
    with pytest.raises(ValueError, match="the Trace is closed"):
        ta.summary(trace)
    with pytest.raises(ValueError, match="the Trace is closed"):
        trace.add_track("t")


def test_a_sampler_joins_ticks_into_spans() -> None:
    trace = ta.Trace()
    with ta.Sampler(trace, period_ns=10) as sampler:
        for tick, leaf in enumerate("aab"):
            sampler.add_stack(tick, ["main", leaf], categories=[None, "group"])
        with pytest.raises(ta.ArgumentError):
            sampler.add_stack(0, ["main"])
        with pytest.raises(ValueError, match="shorter"):
            sampler.add_stack(3, ["main", "a"], roles=["owner"])
    spans = {row["name"]: (row["start_ns"], row["end_ns"]) for row in ta.events(trace)}
    assert spans == {"main": (0, 30), "a": (0, 20), "b": (20, 30)}


def test_a_sampler_of_a_closed_trace_raises() -> None:
    with ta.Trace() as trace:
        sampler = ta.Sampler(trace)
    with pytest.raises(ValueError, match="the Trace is closed"):
        sampler.add_stack(0, ["main"])
    sampler.close()


def test_ranks_and_edges():
    trace = ta.Trace()
    threads = [trace.add_track("main", rank=rank) for rank in (0, 1)]
    queue = trace.add_track("queue", type="queue", device=0, rank=1)
    send = trace.add_span(threads[0], "send", 0, 10)
    receive = trace.add_span(threads[1], "receive", 5, 20)
    kernel = trace.add_span(queue, "gemm", 30, 40, kind="kernel")
    trace.add_edge(send, receive, kind="message", name="halo")
    trace.add_edge(receive, kernel, kind="launch")
    edges = [tuple(row.values())[:6] for row in ta.events(trace, table="edges")]
    assert edges == [
        ("message", "halo", 0, 1, "send", "receive"),
        ("launch", None, 1, 2, "receive", "gemm"),
    ]
    assert [row["rank"] for row in ta.events(trace, table="tracks")] == [0, 1, 1]
