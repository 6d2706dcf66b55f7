"""Dask gives what one process gives, on a cluster of worker processes."""

import json
import os
import random
import signal
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

import traceanalysis as ta
from made_traces import CUT, SMALL, random_chrome, span, write_otf2

dask = pytest.importorskip("dask", reason="Dask is not installed")
distributed = pytest.importorskip("distributed", reason="Dask's distributed is not installed")

import traceanalysis.dask  # noqa: E402

IDS = ["id", "parent_id", "track_id"]


@pytest.fixture(scope="module")
def client(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Any]:
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            # Even without a dashboard the scheduler serves HTTP, by default on a fixed port.
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            worker_dashboard_address=None,
            local_directory=str(tmp_path_factory.mktemp("workers")),
        ) as cluster,
        distributed.Client(cluster, timeout=120) as connected,
    ):
        yield connected


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    made = tmp_path_factory.mktemp("traces")
    for seed in range(20):
        (made / f"{seed:02}.json").write_bytes(random_chrome(seed))
    write_otf2(made / "archive", locations=5, repeats=50)
    return made


def assert_same_events(computed: Any, table: ta.Table) -> None:
    expected = table.to_pandas()
    assert list(computed.columns) == list(expected.columns)
    for name in expected.columns.difference(IDS):
        assert computed[name].astype(str).tolist() == expected[name].astype(str).tolist(), name
    assert computed["id"].is_unique
    assert computed["track_id"].nunique() == expected["track_id"].nunique()
    parents = [
        frame.set_index("id")["start_ns"][frame["parent_id"].dropna()].tolist()
        for frame in (computed, expected)
    ]
    assert parents[0] == parents[1]


@pytest.mark.parametrize(
    "options",
    [{}, {"by": ["name", "track"], "sort": "self_ns", "top": 7}, {"by": "stack"}, {"name": "work"}],
)
@pytest.mark.filterwarnings("ignore::traceanalysis.TraceWarning")
def test_the_summary_is_exactly_the_local_one(client: Any, folder: Path, options: Any) -> None:
    merged = traceanalysis.dask.summary(folder, partition_bytes=1, **options)
    assert len(merged) > 0
    assert list(merged) == list(ta.summary(folder, **options))


def test_an_argument_is_missing_only_if_no_part_has_it(client: Any, folder: Path) -> None:
    options: Any = {"by": ["rank", "arg:size"], "sum": "size"}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ta.TraceWarning)
        merged = traceanalysis.dask.summary(folder, partition_bytes=1, **options)
        assert list(merged) == list(ta.summary(folder, **options))
        assert sum(filter(None, merged["sum:size"])) == 50 * sum(range(5))
        assert not [each for each in caught if "has the argument" in str(each.message)]
        traceanalysis.dask.summary(folder, partition_bytes=1, sum="sise")
        assert len([each for each in caught if "argument 'sise'" in str(each.message)]) == 1


def test_the_frame_holds_the_local_events(client: Any, folder: Path) -> None:
    frame = traceanalysis.dask.events(folder, partition_bytes=1)
    assert frame.npartitions == 25
    computed = frame.compute()
    assert_same_events(computed, ta.events(folder))
    assert computed.dtypes.astype(str).tolist() == frame.dtypes.astype(str).tolist()
    totals = frame.groupby("name", observed=True)["duration_ns"].sum().compute()
    assert totals.to_dict() == {row["name"]: row["total_ns"] for row in ta.summary(folder)}


class DieAtThirdTask:
    """A worker plugin. Only the first worker to get that far dies, and with results in hand."""

    name = "die-at-third-task"

    def __init__(self, mark: Path) -> None:
        self.mark, self.started = mark, 0

    def transition(self, key: str, start: str, finish: str, **details: object) -> None:
        self.started += finish == "executing"
        if self.started == 3:
            try:
                self.mark.touch(exist_ok=False)
            except FileExistsError:
                return
            os.kill(os.getpid(), signal.SIGKILL)


def test_a_worker_lost_midway_changes_nothing(client: Any, folder: Path, tmp_path: Path) -> None:
    client.register_worker_plugin(DieAtThirdTask(tmp_path / "summary"))
    merged = traceanalysis.dask.summary(folder, partition_bytes=1)
    assert (tmp_path / "summary").exists()
    assert list(merged) == list(ta.summary(folder))

    client.wait_for_workers(2, timeout=120)
    client.register_worker_plugin(DieAtThirdTask(tmp_path / "events"))
    computed = traceanalysis.dask.events(folder, partition_bytes=1).compute()
    assert (tmp_path / "events").exists()
    assert_same_events(computed, ta.events(folder))


def test_warnings_and_errors_come_back_from_workers(client: Any, tmp_path: Path) -> None:
    (tmp_path / "cut.json").write_bytes(CUT)
    with pytest.warns(ta.TraceWarning, match=r"cut\.json"):
        assert sum(traceanalysis.dask.summary(tmp_path)["count"]) == 2
    with pytest.warns(ta.TraceWarning, match=r"cut\.json"):
        assert len(traceanalysis.dask.events(tmp_path).compute()) == 2
    with pytest.raises(ta.Error) as caught:
        traceanalysis.dask.summary(tmp_path, strict=True)
    assert caught.value.path == str(tmp_path / "cut.json")


@pytest.mark.parametrize("partition_bytes", [1, 10**9])
def test_other_files_of_a_folder_are_skipped(tmp_path: Path, partition_bytes: int) -> None:
    other = b'{"displayTimeUnit": "%s"}' % (b"x" * 200_000)
    for name, content in zip("abcde", [other, SMALL, other, SMALL, other], strict=True):
        (tmp_path / f"{name}.json").write_bytes(content)
    with dask.config.set(scheduler="synchronous"):
        with pytest.warns(ta.TraceNote, match="skipped"):
            merged = traceanalysis.dask.summary(tmp_path, partition_bytes=partition_bytes)
        assert list(merged) == list(ta.summary([SMALL, SMALL]))
        with pytest.raises(ta.Error, match=r"a\.json"):
            traceanalysis.dask.summary(tmp_path / "a.json")


def test_within_keeps_the_parts_of_a_file_together(folder: Path) -> None:
    with dask.config.set(scheduler="synchronous"):
        merged = traceanalysis.dask.summary(folder / "archive", partition_bytes=1, within="work")
    assert list(merged) == list(ta.summary(folder / "archive", within="work"))


def test_what_cannot_be_distributed_is_refused(folder: Path) -> None:
    summary: Any = traceanalysis.dask.summary
    with pytest.raises(TypeError, match="percentiles"):
        summary(folder, percentiles=True)
    with pytest.raises(TypeError, match="only paths"):
        summary([SMALL])
    with pytest.raises(ta.ArgumentError, match="no_such_column"):
        summary(folder, sort="no_such_column")


def test_the_files_of_a_run_stay_in_one_task(tmp_path: Path) -> None:
    kernel = "Dispatch_Id,Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp"
    for pid in (7, 8):
        (tmp_path / f"{pid}_kernel_trace.csv").write_text(f"{kernel}\n1,GPU 0,gemm,10,30\n")
        (tmp_path / f"{pid}_counter_collection.csv").write_text(
            f"{kernel},Counter_Name,Counter_Value\n1,GPU 0,gemm,10,30,SQ_WAVES,4\n"
        )
    frame = ta.dask.events(tmp_path, partition_bytes=1)
    assert frame.npartitions == 2
    rows = frame.compute(scheduler="synchronous")
    assert list(rows["arguments"]) == ['{"SQ_WAVES":4.0}'] * 2


def write_rank(path: Path, rank: int | None, seed: int) -> None:
    """A few steps of training, in PyTorch's words."""
    chance, events = random.Random(seed), []

    def add(category: str, name: str, start: int, length: int, **args: Any) -> None:
        pid = 0 if category in ("kernel", "gpu_memcpy") else 100 + seed
        events.append({**span(name, start, length, 7, **args), "cat": category, "pid": pid})

    for step in range(6):
        at, link = step * 10_000, step * 10
        add("user_annotation", f"ProfilerStep#{step}", at, 9000)
        held = {"Total Allocated": chance.randrange(99), "Total Reserved": 99, "Device Id": 0}
        add("cpu_instant_event", "[memory]", at + 1, 0, **held, **{"Device Type": 1})
        events[-1]["ph"] = "i"
        for number, name in enumerate(["Memcpy HtoD", f"gemm<{chance.randrange(3)}>(int)"]):
            call = at + 1000 * number + chance.randrange(10, 400)
            add("cpu_op", f"aten::op{number}", call, 20, **{"Input Dims": [[seed % 2, 8]]})
            add("cuda_runtime", "cudaLaunchKernel", call + 1, 5, correlation=link + number + 1)
            category, length = "kernel" if number else "gpu_memcpy", chance.randrange(50, 1500)
            add(category, name, call + 9, length, correlation=link + number + 1, bytes=64, device=0)
        start = at + chance.randrange(4000, 6000)
        add("cuda_runtime", "cudaLaunchKernel", start - 9, 5, correlation=link + 3)
        group = {"Collective name": "allreduce", "Process Group Name": "0", "Group size": 18}
        add("kernel", "ncclKernel", start, at + 8000 - start, correlation=link + 3, **group)
    ranked = {} if rank is None else {"distributedInfo": {"rank": rank}}
    path.write_text(json.dumps({"host_name": "node", **ranked, "traceEvents": events}))


@pytest.fixture(scope="module")
def ranks(tmp_path_factory: pytest.TempPathFactory) -> Path:
    made = tmp_path_factory.mktemp("ranks")
    for rank in range(18):
        write_rank(made / f"{rank:02}.json", rank, rank)
    return made


@pytest.mark.parametrize(
    "options",
    [
        {"across": "rank"},
        {"across": "rank", "measure": "self", "by": "stack", "gpu_stacks": True},
        {"across": "rank", "name": "gemm<1>*", "to": "11ms"},
        {"by": "operator,short_name,class", "class_": {"mine": "gemm*"}, "sum": "bytes"},
    ],
)
@pytest.mark.filterwarnings("ignore::traceanalysis.TraceWarning")
def test_ranks_keys_and_sums_are_the_local_ones(client: Any, ranks: Path, options: Any) -> None:
    merged = traceanalysis.dask.summary(ranks, partition_bytes=1, **options)
    assert len(merged) > 0
    assert list(merged) == list(ta.summary(ranks, **options))


@pytest.mark.filterwarnings("ignore::traceanalysis.TraceWarning")
def test_only_an_input_with_no_rank_at_all_is_refused(tmp_path: Path) -> None:
    (tmp_path / "a.json").write_bytes(SMALL)
    with dask.config.set(scheduler="synchronous"):
        with pytest.raises(ta.Error, match="no process here has a rank"):
            traceanalysis.dask.summary(tmp_path, across="rank")
        write_rank(tmp_path / "b.json", 3, 0)
        merged = traceanalysis.dask.summary(tmp_path, partition_bytes=1, across="rank")
        with pytest.raises(ta.ArgumentError, match="cannot be merged"):
            traceanalysis.dask.summary(tmp_path, across="process")
    assert list(merged) == list(ta.summary(tmp_path, across="rank"))


def assert_same_report(merged: ta.Report, local: ta.Report) -> None:
    assert merged.render("json") == local.render("json")
    assert merged.render("text") == local.render("text")


@pytest.mark.parametrize(
    "options",
    [{}, {"top": 3, "shapes": True}, {"table": "gaps", "sort": "late_ns", "from_": "9ms"}],
)
@pytest.mark.filterwarnings("ignore::traceanalysis.TraceWarning")
def test_the_gpu_report_is_the_local_one(client: Any, ranks: Path, options: Any) -> None:
    merged = traceanalysis.dask.gpu(ranks, **options)
    assert [name for name in merged if not len(merged[name])] == []
    assert_same_report(merged, ta.gpu(ranks, **options))


@pytest.mark.parametrize("shared_gpus", [False, True])
def test_files_that_may_share_a_gpu_are_read_together(tmp_path: Path, shared_gpus: bool) -> None:
    for seed, rank in enumerate([None, 0, None, 1]):
        write_rank(tmp_path / f"{seed}.json", rank, seed)
    with warnings.catch_warnings(record=True) as caught, dask.config.set(scheduler="synchronous"):
        warnings.simplefilter("always", ta.TraceWarning)
        merged = traceanalysis.dask.gpu(tmp_path, shared_gpus=shared_gpus)
        count = len(caught)
        assert_same_report(merged, ta.gpu(tmp_path, shared_gpus=shared_gpus))
    assert max(merged["devices"]["files"]) == (4 if shared_gpus else 2)
    messages = [str(each.message) for each in caught]
    assert sorted(messages[:count]) == sorted(messages[count:])
