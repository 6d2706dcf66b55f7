"""The files that each release wrote open whole: they answer as their sources do today."""

import pickle
from pathlib import Path

import pytest
from stored_files import gpu_run, write_build

import traceanalysis as ta

HERE = Path(__file__).resolve().parent
pytestmark = [
    pytest.mark.filterwarnings("error::traceanalysis.TraceWarning"),
    pytest.mark.filterwarnings("ignore::traceanalysis.TraceNote"),
]
each_release = pytest.mark.parametrize(
    "stored", sorted(HERE.glob("stored-*")), ids=lambda p: p.name
)


def rows_of(table, columns):
    return sorted((tuple(row[name] for name in columns.split()) for row in table), key=repr)


@each_release
@pytest.mark.parametrize("name", ["timeline.json", "timeline.pftrace"])
def test_a_timeline_keeps_its_spans_edges_and_samples(stored, name):
    spans = "track process host category name detail start_ns end_ns depth arguments"
    edges = "from_name from_ns to_name to_ns"
    # That file has no kinds, GPUs or lanes to give back: see docs/formats/perfetto.md.
    if (stored.name, name) != ("stored-1.0", "timeline.pftrace"):
        spans, edges = f"{spans} kind device flags", f"{edges} kind"
        assert ta.gpu(stored / name)["devices"]["busy_ns"] == [60_007]
    samples = "metric unit mode device start_ns end_ns value"
    for table, count, columns in ("spans", 9, spans), ("edges", 3, edges), ("samples", 2, samples):
        got = rows_of(ta.events(stored / name, table=table), columns)
        assert got == rows_of(ta.events(gpu_run(), table=table), columns)
        assert len(got) == count


@each_release
def test_a_mergeable_summary_merges_with_one_of_today(stored):
    today = ta.summary(gpu_run(), mergeable=True).render("json")
    merged = ta.merge_summaries([(stored / "summary.json").read_text(), today])
    assert list(merged) == list(ta.summary([gpu_run(), gpu_run()]))
    assert merged[0]["total_ns"] == 2 * 90_001


@each_release
@pytest.mark.parametrize(
    "by", ["unit", "header", "template", "template_set", "function", "function_set", "pass"]
)
def test_a_build_report_equals_its_build(stored, by, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_build(Path("build"))
    changes = ta.diff(stored / "build.json", "build", by=by)["changes"]
    assert changes["before_ns"] == changes["after_ns"]
    assert len(changes) > 0
    assert all(changes["before_ns"])


@pytest.mark.parametrize("path", sorted(HERE.glob("stored-*/table.pickle")))
def test_a_packed_table_unpacks(path):
    table = pickle.loads(path.read_bytes())
    columns = " ".join(table.columns)
    assert rows_of(table, columns) == rows_of(ta.events(gpu_run()), columns)
