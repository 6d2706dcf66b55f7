"""Sources, options, errors and warnings, which all calls share."""

import datetime
import errno
import gzip
import io
import os
import pickle
import threading
from pathlib import Path
from typing import Any

import pytest

import traceanalysis as ta
from made_traces import CUT, SMALL, chrome, span


def totals(sources: ta.Sources, **options: Any) -> dict[str, int]:
    return {row["name"]: row["total_ns"] for row in ta.summary(sources, **options)}


ONCE = {"main": 100_000, "f": 50_000}


@pytest.fixture
def small(tmp_path: Path) -> Path:
    path = tmp_path / "small é.json"
    path.write_bytes(SMALL)
    return path


def test_each_kind_of_source(small: Path) -> None:
    with small.open("rb") as buffered, small.open("rb", buffering=0) as raw:
        sources: list[Any] = [small, str(small), small.parent, buffered, raw, ta.Part(small, 0)]
        sources += [SMALL, bytearray(SMALL), memoryview(SMALL), io.BytesIO(SMALL), ta.load(small)]
        sources.append(gzip.GzipFile(fileobj=io.BytesIO(gzip.compress(SMALL))))
        for source in sources:
            assert totals(source) == ONCE, source


def test_several_sources_of_mixed_kinds(small: Path) -> None:
    sources: list[Any] = [small, SMALL, ta.load(small)]
    assert totals(iter(sources))["main"] == 300_000


def test_an_open_file_is_read_from_its_position_and_may_then_be_closed(tmp_path: Path) -> None:
    (tmp_path / "log").write_bytes(b"a first line\n" + SMALL)
    with (tmp_path / "log").open("rb") as file:
        file.readline()
        reader = ta.read(file)
    assert len(list(reader)) == len(list(reader)) == 3


@pytest.mark.parametrize("by_name", [False, True])
def test_a_pipe_can_be_read_twice(by_name: bool) -> None:
    outlet, inlet = os.pipe()
    os.write(inlet, SMALL)
    os.close(inlet)
    with open(outlet, "rb") as pipe:
        reader = ta.read(f"/dev/fd/{outlet}" if by_name else pipe)
    assert len(list(reader)) == len(list(reader)) == 3


def test_descriptors_do_not_leak(small: Path) -> None:
    before = os.listdir("/proc/self/fd")
    with small.open("rb") as file:
        totals([file, io.BytesIO(SMALL)])
    assert os.listdir("/proc/self/fd") == before


def test_a_path_need_not_be_utf8(tmp_path: Path) -> None:
    path = tmp_path / os.fsdecode(b"\xff.json")
    path.write_bytes(CUT)
    with pytest.warns(ta.TraceWarning) as caught:
        assert totals(path)["main"] == 100_000
    assert isinstance(caught[0].message, ta.TraceWarning)
    assert caught[0].message.path == str(path)


@pytest.mark.parametrize("source", [None, 3, [3], [[SMALL]], io.StringIO("[]")])
def test_what_is_no_source_is_a_type_error(source: Any) -> None:
    with pytest.raises(TypeError):
        ta.summary(source)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"name": "f"}, {"f": 50_000}),
        ({"name": ["f", "m*"], "top": None}, ONCE),
        ({"min_duration": "25us"}, {"main": 100_000, "f": 30_000}),
        ({"min_duration": 30_001}, {"main": 100_000}),
        ({"min_duration": datetime.timedelta(microseconds=31)}, {"main": 100_000}),
        ({"by": ("name", "kind"), "threads": 1, "strict": True}, ONCE),
        ({"exclude": ["m*"]}, {"f": 50_000}),
        ({"name": "f", "from_": "40%", "to": "end-30us"}, {"f": 30_000}),
        ({"name": "f", "from_": "40us", "to": "70us"}, {"f": 30_000}),
    ],
)
def test_options(options: dict[str, Any], expected: dict[str, int]) -> None:
    assert totals(SMALL, **options) == expected


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"min_duraton": 1}, TypeError, "did you mean 'min_duration'"),
        ({"skew": 1}, TypeError, "unexpected keyword argument 'skew'; there are .*percentiles"),
        ({"sort": ["a", "b"]}, TypeError, "cannot be a list"),
        ({"name": b"f"}, TypeError, "cannot be a bytes"),
        ({"progress": 1}, TypeError, "callable"),
        ({"name": []}, ValueError, "is empty"),
        ({"name": "f\0g"}, ValueError, "null character"),
        ({"kind": "kernels"}, ta.ArgumentError, "kernels"),
        ({"top": 2**64}, ta.ArgumentError, "top"),
    ],
)
def test_bad_options(options: dict[str, Any], error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        ta.summary(SMALL, **options)


def test_where_takes_a_dict() -> None:
    spans = b'[{"ph":"X","name":"a","ts":0,"dur":1,"args":{"n":1,"s":"x"}},'
    spans += b'{"ph":"X","name":"b","ts":2,"dur":1,"args":{"n":2,"s":"y"}}]'
    assert totals(spans, where={"n": [1, 2], "s": "y"}) == totals(spans, where="n=2") == {"b": 1000}


def test_times_of_pandas_and_numpy_keep_their_nanoseconds() -> None:
    import numpy
    import pandas

    trace = b'[{"ph":"X","name":"a","ts":-5,"dur":10}]'
    for time in pandas.Timedelta, numpy.timedelta64:
        assert totals(trace, from_=time(-1900, "ns"), to=time(1900, "ns")) == {"a": 3800}
        assert totals(trace, from_=time(2, "us")) == {"a": 3000}
    for value in numpy.timedelta64("NaT"), numpy.timedelta64(10**6, "D"):
        with pytest.raises(ValueError, match="nanoseconds"):
            ta.summary(trace, to=value)


@pytest.mark.filterwarnings("ignore::traceanalysis.TraceNote")
def test_a_build_sorts_and_folded_stacks_take_keys(sample_traces: Path, tmp_path: Path) -> None:
    counts = ta.build(sample_traces / "build", table="templates", sort="count")["templates"][
        "count"
    ]
    assert counts == sorted(counts, reverse=True)
    ta.convert(
        b'[{"ph":"X","name":"a","pid":7,"ts":0,"dur":1}]', tmp_path / "a.folded", by="process"
    )
    assert (tmp_path / "a.folded").read_text() == "Process 7;a 1000\n"


@pytest.mark.parametrize("call", [ta.summary, ta.read, ta.load, ta.build])
def test_a_missing_file_is_file_not_found(call: Any, tmp_path: Path) -> None:
    path = str(tmp_path / "absent.json")
    with pytest.raises(FileNotFoundError) as caught:
        call(path)
    for error in caught.value, pickle.loads(pickle.dumps(caught.value)):
        assert isinstance(error, ta.Error)
        assert isinstance(error, FileNotFoundError)
        assert (error.code, error.errno) == (ta.ErrorCode.NOT_FOUND, errno.ENOENT)
        assert error.path == error.filename == path
        assert str(error).startswith(path)


def test_damage_under_strict_carries_its_place(small: Path) -> None:
    small.write_bytes(CUT)
    with pytest.raises(ta.Error) as caught:
        ta.summary(small, strict=True)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.path, error.line) == (ta.ErrorCode.DAMAGED, str(small), None)
    assert CUT.rindex(b"{") - 2 <= error.offset <= len(CUT)


def test_diagnostics_are_warnings_that_point_at_the_caller(small: Path) -> None:
    small.write_bytes(CUT)
    (small.parent / "empty.json").touch()
    with pytest.warns(ta.TraceWarning) as caught:
        assert len(ta.events(small.parent)) == 2
    found = {type(each.message): vars(each.message) for each in caught}
    assert found[ta.TraceNote]["name"] == "skipped_file"
    assert (found[ta.TraceWarning]["name"], found[ta.TraceWarning]["count"]) == ("truncated", 1)
    assert {each.filename for each in caught} == {__file__}


def test_a_comparison_warns_of_both_sides() -> None:
    with pytest.warns(ta.TraceWarning) as caught:
        ta.diff(CUT, chrome(span("a", 0, 1), span("b", 2, 1))[:-9])
    assert [vars(each.message)["name"] for each in caught] == ["truncated"] * 2


def test_progress_runs_on_the_calling_thread_and_reaches_the_total() -> None:
    seen = []
    ta.summary(SMALL, progress=lambda *report: seen.append((*report, threading.get_ident())))
    assert seen[-1] == (len(SMALL), len(SMALL), threading.get_ident())


@pytest.mark.filterwarnings("ignore::traceanalysis.TraceNote")
def test_mpi_names_the_rank_that_the_others_wait_for(sample_traces):
    report = ta.mpi(sample_traces / "otf2", align=True)
    assert report["overview"]["collectives"] == [20]
    assert set(report["waits"]["cause_rank"]) == {2}
    assert "Rank 2 caused" in str(report)
