"""pyarrow, polars and DuckDB take tables and readers as they are."""

import gc
import subprocess
import sys
import warnings
from collections.abc import Callable
from typing import Any

import pytest

import traceanalysis as ta
from made_traces import CUT, SMALL, gpu_trace, many_spans

pytestmark = pytest.mark.arrow_consumers

Consumer = Callable[[Any], list[dict[str, Any]]]


def need(name: str) -> Any:
    return pytest.importorskip(name, reason=f"{name} is not installed (conda-forge has it)")


@pytest.fixture(params=["pyarrow", "polars", "duckdb"])
def rows_of(request: pytest.FixtureRequest) -> Consumer:
    module = need(request.param)

    def through_pyarrow(source: Any) -> Any:
        table = module.table(source)
        table.validate(full=True)
        return table.to_pylist()

    def through_polars(source: Any) -> Any:
        return module.DataFrame(source).to_dicts()

    def through_duckdb(source: Any) -> Any:
        result = module.connect().sql("select * from source")
        return [dict(zip(result.columns, row, strict=True)) for row in result.fetchall()]

    consumers = {"pyarrow": through_pyarrow, "polars": through_polars, "duckdb": through_duckdb}
    return consumers[request.param]


def test_tables_and_readers_arrive_unchanged(rows_of: Consumer) -> None:
    invalid = SMALL.replace(b"main", b"\xed\xa0\x80")
    sources: list[Any] = [
        ta.events([invalid, gpu_trace()]),
        ta.summary(gpu_trace()),
        ta.events(SMALL, table="samples"),
        ta.read([invalid, gpu_trace()]),
        ta.read(gpu_trace(), table="samples"),
        ta.read(SMALL, table="samples"),
    ]
    for source in sources:
        assert rows_of(source) == list(source)


def test_a_stream_warns_once(rows_of: Consumer) -> None:
    with pytest.warns(ta.TraceWarning) as caught, ta.read(CUT) as reader:
        assert len(rows_of(reader)) == 2
    assert len(caught) == 1


def test_a_failure_reaches_the_consumer(rows_of: Consumer) -> None:
    with pytest.raises(Exception, match="reading is strict"):
        rows_of(ta.read([SMALL, CUT], strict=True))


def test_a_warning_made_an_error_fails_the_stream(rows_of: Consumer) -> None:
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("error", ta.TraceWarning)
        with pytest.raises(Exception, match="cancelled"):
            rows_of(ta.read(CUT))
    assert [each.category for each in shown] == [ta.TraceWarning]


def test_names_are_dictionary_encoded() -> None:
    pyarrow = need("pyarrow")
    names = pyarrow.table(ta.events(SMALL))["name"].chunk(0)
    assert names.dictionary.to_pylist() == ["main", "f"]


def test_a_stream_outlives_its_reader_and_its_bytes() -> None:
    pyarrow = need("pyarrow")
    with ta.read(many_spans(100_000) + b" ") as reader:
        stream = pyarrow.RecordBatchReader.from_stream(reader)
    del reader
    ta.summary(SMALL)
    gc.collect()
    assert stream.read_all()["start_ns"][-1].as_py() == 199_998_000


def test_a_stream_given_up_early_still_warns() -> None:
    pyarrow = need("pyarrow")
    reader = ta.read([CUT, many_spans(300_000)])
    stream = pyarrow.RecordBatchReader.from_stream(reader)
    for _ in range(2):
        stream.read_next_batch()
    del stream
    with pytest.warns(ta.TraceWarning):
        reader.close()


def test_sql_over_many_batches_and_a_join_with_itself() -> None:
    database = need("duckdb").connect()
    source = many_spans(150_000)
    database.register("spans", ta.read(source))
    totals = database.sql("select name, sum(duration_ns) from spans group by name").fetchall()
    assert dict(totals) == {row["name"]: row["total_ns"] for row in ta.summary(source)}
    database.register("nested", ta.read(SMALL, nesting=True))
    query = "select p.name, c.name from nested c join nested p on c.parent_id = p.id"
    assert database.sql(query).fetchall() == [("main", "f")] * 2


def test_python_exits_cleanly_while_consumers_read_ahead() -> None:
    need("duckdb"), need("pyarrow")
    script = """
import duckdb, pyarrow, traceanalysis as ta
trace = ta.Trace()
track = trace.add_track("t")
for start in range(10_000):
    trace.add_span(track, "main", start, start + 1)
spans = ta.read([trace] * 10_000)
stream = pyarrow.RecordBatchReader.from_stream(spans)
stream.read_next_batch()
result = duckdb.execute("select name from spans")
print(result.fetchone()[0])
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"main\n", b"")


def test_pandas_agrees_with_pyarrow() -> None:
    table = ta.events(gpu_trace())
    pyarrow = need("pyarrow")
    assert pyarrow.Table.from_pandas(table.to_pandas()).to_pylist() == list(table)


def test_the_plain_otf2_frame_is_accepted(sample_traces: Any, tmp_path: Any) -> None:
    pandas, polars, duckdb, _ = map(need, ["pandas", "polars", "duckdb", "pyarrow"])
    frame = ta.otf2_frame(sample_traces / "otf2", plain=True)
    expected = frame.astype(object).where(frame.notna(), None).to_dict("records")
    assert len(expected) > 1
    frame.to_parquet(tmp_path / "spans.parquet")
    assert polars.read_parquet(tmp_path / "spans.parquet").to_dicts() == expected
    assert len(pandas.read_parquet(tmp_path / "spans.parquet")) == len(frame)
    assert polars.from_pandas(frame).to_dicts() == expected
    rows = duckdb.connect().sql("select * from frame").fetchall()
    assert [dict(zip(frame.columns, row, strict=True)) for row in rows] == expected
