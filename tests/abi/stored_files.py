"""usage: stored_files.py FOLDER

Writes the kinds of file that users keep, with whichever release is imported. Each release's are
kept, and test_stored_files.py holds them to these sources: so add a source rather than change one.
"""

import json
import os
import pickle
import sys
import tempfile
import warnings
from pathlib import Path

import traceanalysis as ta


def gpu_run() -> ta.Trace:
    trace = ta.Trace("run")
    main = trace.add_track("main", process="solver", host="node")
    stream = trace.add_track("stream 0", type="queue", process="solver", host="node", device=1)
    arguments: dict[str, float | str] = {"batch": 8, "rate": 0.5, "model": "tiny é"}
    trace.add_span(main, "step", 0, 90_001, kind="marker", category="user", arguments=arguments)
    trace.add_span(main, "launch", 1_000, 3_000, category="api", detail="first", link=1)
    trace.add_span(main, "launch", 4_000, 5_500, category="api", link=2)
    trace.add_span(main, "memcpy", 6_000, 7_000, category="api", link=3)
    trace.add_span(main, "mark", 8_000, 8_000, kind="marker", flags=["instant"])
    trace.add_span(main, "wait", 9_000, 90_000, flags=["unclosed"])
    trace.add_span(stream, "gemm", 10_000, 40_000, kind="kernel", link=1)
    trace.add_span(stream, "gemm", 39_000, 60_007, kind="kernel", link=2)
    trace.add_span(stream, "DtoH", 70_000, 80_000, kind="copy", link=3, arguments={"bytes": 4096})
    power = trace.add_metric("power", unit="W", device=1)
    trace.add_sample(power, 250.5, 10_000, 10_000)
    trace.add_sample(power, 410.0, 50_000, 50_000)
    return trace


def write_build(folder: Path) -> None:
    folder.mkdir()
    log = "# ninja log v5\n0\t30\t0\ta.o\t1\n0\t50\t0\tb.o\t2\n50\t60\t0\tapp\t3\n"
    (folder / ".ninja_log").write_text(log)
    for unit, scale in ("a", 3000), ("b", 5000):
        spans = [
            ("Source", 0, 2, "include/box.h"),
            ("InstantiateClass", 2, 1, "Box<int>"),
            ("InstantiateFunction", 3, 2, f"make<{unit}>"),
            ("Frontend", 0, 5, None),
            ("OptFunction", 5, 2, f"_Z3runI{unit}Evv"),
            ("RunPass", 7, 1, "InlinerPass"),
            ("Backend", 5, 3, None),
            ("ExecuteCompiler", 0, 9, None),
        ]
        events = [
            {"ph": "X", "pid": 1, "tid": 1, "name": name, "ts": start * scale, "dur": size * scale}
            | ({"args": {"detail": detail}} if detail else {})
            for name, start, size, detail in spans
        ]
        text = json.dumps({"traceEvents": events, "beginningOfTime": 17})
        (folder / f"{unit}.json").write_text(text)


def main(folder: Path) -> None:
    warnings.simplefilter("ignore", ta.TraceWarning)
    folder.mkdir(exist_ok=True)
    ta.convert(gpu_run(), folder / "timeline.json")
    ta.convert(gpu_run(), folder / "timeline.pftrace")
    (folder / "summary.json").write_text(ta.summary(gpu_run(), mergeable=True).render("json"))
    if not ta.__version__.startswith("1.0."):
        (folder / "table.pickle").write_bytes(pickle.dumps(ta.events(gpu_run()), protocol=4))
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)  # so that the report holds no absolute path
        write_build(Path("build"))
        (folder / "build.json").write_text(ta.build("build").render("json"))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
