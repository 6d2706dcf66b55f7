"""The GPU report on a trace that the caller builds in PyTorch's words."""

import pytest

import traceanalysis as ta

pytestmark = pytest.mark.filterwarnings("ignore::traceanalysis.TraceNote")

US = 1000
ALL_REDUCE = {
    "Collective name": "allreduce",
    "Process Group Name": "0",
    "Group size": 2,
    "dtype": "Float",
    "In msg nelems": 250,
}


def training(gemm_us=100):
    """Two ranks take one step. Rank 1 loads for 500 us longer, and rank 0 waits for it."""
    trace = ta.Trace("training")
    for rank in range(2):
        thread = trace.add_track("main", rank=rank)
        queue = trace.add_track("stream", type="queue", device=0, rank=rank)

        def add(track, name, start, end, **fields):
            trace.add_span(track, name, start * US, end * US, **fields)

        loaded, link = 100 + 500 * rank, 10 * rank
        add(thread, "ProfilerStep#1", 0, 1000, kind="marker")
        add(thread, "launch", 0, 1, link=link + 1)
        add(queue, "upload", 1, 10, kind="copy", link=link + 1)
        add(thread, "load", 10, loaded, kind="marker")
        shapes = {"Input Dims": "[[8,8]]", "Input type": '["float"]'}
        add(thread, "aten::mm", loaded, loaded + 5, category="cpu_op", arguments=shapes)
        add(thread, "launch", loaded, loaded + 1, link=link + 2)
        held = {"Total Allocated": 70 + rank, "Total Reserved": 90, "Device Id": 0}
        add(thread, "[memory]", loaded + 2, loaded + 2, flags="instant", arguments=held)
        add(queue, "sgemm", loaded + 1, loaded + 1 + gemm_us, kind="kernel", link=link + 2)
        add(thread, "launch", loaded + 6, loaded + 7, link=link + 3)
        start = loaded + 1 + gemm_us
        add(queue, "ncclKernel", start, 1000, kind="kernel", link=link + 3, arguments=ALL_REDUCE)
    return trace


def rows(table, columns):
    return [tuple(row[column] for column in columns.split()) for row in table]


def test_every_table_answers():
    with ta.gpu(training(), shapes=True, class_="mine=sgemm") as report:
        assert rows(report["operators"], "operator shapes gpu_ns") == [
            (None, None, 1116 * US),
            ("aten::mm", "[[8,8]]", 200 * US),
        ]
        assert report["classes"]["class"] == ["communication", "mine", "copy"]
        assert rows(report["steps"], "rank idle_ns") == [(0, 91 * US), (1, 591 * US)]
        assert rows(report["collectives"], "bytes straggler wait_ns") == [(1000, 1, 500 * US)]
        assert rows(report["ranks"], "rank caused_ns") == [(1, 500 * US), (0, 0)]
        assert rows(report["queues"], "launches max_depth") == [(3, 1), (3, 1)]
        assert rows(report["memory"], "rank peak_allocated_bytes operator") == [
            (1, 71, "aten::mm"),
            (0, 70, "aten::mm"),
        ]
        assert rows(report["idle"], "cause host_marker idle_ns")[0] == ("late", "load", 680 * US)
        assert "Rank 1 is a straggler" in " ".join(str(report).split())


def test_steps_can_be_named_and_operators_compared():
    with ta.gpu(training(), table="steps", step="load") as report:
        assert report["steps"]["host_ns"] == [90 * US, 590 * US]
    with ta.diff(training(), training(150), by="operator") as report:
        assert ("aten::mm", 100 * US) in rows(report["changes"], "operator delta_ns")
