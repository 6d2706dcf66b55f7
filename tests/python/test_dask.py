"""Dask gives what one process gives, on a cluster of worker processes."""

import os
import signal
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

import traceanalysis as ta
from made_traces import CUT, SMALL, random_chrome, write_otf2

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
