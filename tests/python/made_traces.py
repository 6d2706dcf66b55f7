"""Traces for the tests of the Python package."""

import json
import random
from pathlib import Path
from typing import Any

import traceanalysis as ta

ROOT = Path(__file__).resolve().parents[2]

# Odd and above 2**53, so that a trip through a float changes it.
LATE_NS = 1_712_195_495_505_582_987


def span(name: str, start_us: int, duration_us: int, tid: int = 1, **args: Any) -> dict[str, Any]:
    event = {"ph": "X", "pid": 1, "tid": tid, "name": name, "ts": start_us, "dur": duration_us}
    return {**event, "args": args} if args else event


def chrome(*events: dict[str, Any]) -> bytes:
    return json.dumps({"traceEvents": events}).encode()


SMALL = chrome(span("main", 0, 100), span("f", 10, 20, detail="é", n=1), span("f", 40, 30, n=5))
CUT = SMALL[: SMALL.rindex(b'"ts"')]


def random_chrome(seed: int, count: int = 200) -> bytes:
    chance = random.Random(seed)
    events = []
    for index in range(count):
        tid, length = chance.randrange(3), chance.randrange(10, 100)
        events.append(span(f"outer{chance.randrange(5)}", index * 100, length, tid))
        events.append(span(f"inner{chance.randrange(9)}", index * 100 + 1, length // 2, tid))
    return chrome(*events)


def many_spans(count: int) -> bytes:
    event = b'{"ph":"X","pid":1,"tid":1,"name":"n%d","ts":%d,"dur":1}'
    return b"[" + b",".join(event % (index % 7, index * 2) for index in range(count)) + b"]"


def gpu_trace() -> ta.Trace:
    """Two kernels, the first launched from a thread, and a clock sampled under each."""
    trace = ta.Trace("gpu")
    thread = trace.add_track("main", process="app", host="node")
    stream = trace.add_track("stream", type="queue", device=0)
    trace.add_span(thread, "launch", LATE_NS, LATE_NS + 10, link=1, arguments={"grid": 64})
    trace.add_span(stream, "gemm", LATE_NS + 100, LATE_NS + 200, kind="kernel", link=1)
    trace.add_span(stream, "relu", LATE_NS + 300, LATE_NS + 350, kind="kernel")
    clock = trace.add_metric("sclk", unit="MHz", device=0)
    trace.add_sample(clock, 1500.0, LATE_NS, LATE_NS + 250)
    trace.add_sample(clock, 900.0, LATE_NS + 250, LATE_NS + 400)
    return trace


def write_otf2(folder: Path, locations: int = 2, repeats: int = 1) -> Path:
    """On each location, `main` holds `repeats` calls of `work`, which have attributes."""
    import otf2

    with otf2.writer.open(str(folder), timer_resolution=10**9) as archive:
        define = archive.definitions
        node = define.system_tree_node("node0")
        main = define.region("main", source_file="app.c", begin_line_number=7)
        work = define.region("work", paradigm=otf2.Paradigm.MPI)
        category = define.attribute("category", type=otf2.Type.STRING)
        size = define.attribute("size", type=otf2.Type.UINT64)
        for rank in range(locations):
            group = define.location_group(f"rank {rank}", system_tree_parent=node)
            writer = archive.event_writer(f"thread {rank}", group=group)
            writer.enter(LATE_NS, main)
            for call in range(repeats):
                start = LATE_NS + 100 * call + 10
                writer.enter(start, work, attributes={category: "hip_api", size: rank})
                writer.leave(start + 20 + rank + call % 7, work)
            writer.leave(LATE_NS + 100 * repeats, main)
    return folder / "traces.otf2"
