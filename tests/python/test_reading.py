"""Readers, cancellation and threads."""

import contextlib
import gc
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

import pytest

import traceanalysis as ta
from made_traces import CUT, SMALL, gpu_trace, many_spans


def test_batches_hold_every_row_and_outlive_the_reader() -> None:
    with ta.read(many_spans(150_000)) as reader:
        batches = list(reader.batches())
    assert len(batches) > 1
    starts = [start for batch in batches for start in batch["start_ns"]]
    assert starts == list(range(0, 300_000_000, 2000))


def test_nesting_and_other_tables() -> None:
    assert [row["depth"] for row in ta.read(SMALL)] == [None] * 3
    assert [row["depth"] for row in ta.read(SMALL, nesting=True)] == [0, 1, 1]
    assert [row["value"] for row in ta.read(gpu_trace(), table="samples")] == [1500, 900]


def test_each_pass_warns_once() -> None:
    reader = ta.read(CUT)
    with pytest.warns(ta.TraceWarning) as caught:
        assert len(list(reader)) == len(list(reader)) == 2
    assert [each.filename for each in caught] == [__file__] * 2


def test_a_failure_midway_is_raised() -> None:
    with pytest.raises(ta.Error, match="strict"):
        list(ta.read([SMALL, CUT], strict=True))


def test_closing_a_reader_stops_its_iterators() -> None:
    with ta.read(SMALL) as reader:
        rows = iter(reader)
        next(rows)
    uses: list[Any] = [rows.__next__, lambda: list(reader), reader.__arrow_c_stream__]
    for use in uses:
        with pytest.raises(ValueError, match="the Reader is closed"):
            use()


def test_an_unused_capsule_leaves_an_exception_in_flight_alone() -> None:
    sources: list[Any] = [ta.events(SMALL), ta.read(SMALL)]
    for source in sources:
        with pytest.raises(TypeError, match="PyCapsule"):
            len(source.__arrow_c_stream__())


def test_an_exception_from_progress_cancels() -> None:
    def stop(done: int, total: int) -> None:
        raise LookupError(done, total)

    with pytest.raises(LookupError):
        list(ta.read(SMALL, progress=stop))
    with pytest.raises(LookupError):
        ta.summary(SMALL, progress=stop)


ENDLESS = """
import os, signal, sys, threading, traceanalysis as ta

# A shell starts background jobs with the signal ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)

def feed():
    with open(sys.argv[1], "wb") as pipe:
        pipe.write(b"[")
        for count in range(10**12):
            pipe.write(b'{"ph":"X","pid":1,"tid":1,"name":"f","ts":1,"dur":1},' * 1000)
            if count == 100:
                print("reading", flush=True)

os.mkfifo(sys.argv[1])
threading.Thread(target=feed, daemon=True).start()
try:
    ta.rank(sys.argv[1])
except KeyboardInterrupt:
    print("interrupted")
"""


def test_ctrl_c_cancels_an_endless_read(tmp_path: Path) -> None:
    """The read is fed by a Python thread, so this also shows that it releases the GIL."""
    command = [sys.executable, "-c", ENDLESS, str(tmp_path / "pipe")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout is not None
            assert child.stdout.readline() == "reading\n"
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == "interrupted\n"
        finally:
            child.kill()


def test_closing_from_another_thread_is_safe() -> None:
    source, wrong = many_spans(2000), []

    def use(table: ta.Table, trace: ta.Trace) -> None:
        with contextlib.suppress(ValueError):
            while len(table["name"]) == sum(ta.summary(trace)["count"]) == 2000:
                table.render("csv")
            wrong.append(True)

    for _ in range(20):
        handles: list[Any] = [ta.events(source), ta.load(source)]
        threads = [threading.Thread(target=use, args=handles) for _ in range(3)]
        for thread in threads:
            thread.start()
        for handle in handles:
            handle.close()
        gc.collect(0)
        for thread in threads:
            thread.join()
    assert not wrong


def test_python_exits_cleanly_with_everything_open() -> None:
    script = f"""
import traceanalysis as ta
reader = ta.read({SMALL!r})
rows, capsule, trace = iter(reader), reader.__arrow_c_stream__(), ta.load({SMALL!r})
next(rows)
cycle = [ta.events(trace).__arrow_c_stream__(), ta.Sampler(trace), ta.summary(trace)]
cycle.append(cycle)
"""
    done = subprocess.run([sys.executable, "-X", "dev", "-c", script], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_rank_with_no_events_counts_among_all_ranks(tmp_path):
    otf2 = pytest.importorskip("otf2")
    with otf2.writer.open(str(tmp_path / "run"), timer_resolution=10**9) as archive:
        define = archive.definitions
        node, main = define.system_tree_node("node"), define.region("main")
        groups = [define.location_group(f"r{rank}", system_tree_parent=node) for rank in range(4)]
        threads = [define.location("thread", group=group) for group in groups]
        kind = otf2.GroupType.COMM_LOCATIONS
        define.group("", group_type=kind, paradigm=otf2.Paradigm.MPI, members=threads)
        writer = archive.event_writer_from_location(threads[2])
        writer.enter(1, main)
        writer.leave(9, main)
    [row] = ta.summary(tmp_path / "run", across="rank")
    assert (row["imbalance"], row["slowest"]) == (4, "rank 2")
