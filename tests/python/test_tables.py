"""Tables and reports as Python values, text and pandas frames."""

import copy
import csv
import gc
import html
import io
import json
import os
import pickle
import re
from pathlib import Path
from typing import Any

import pytest

import traceanalysis as ta
from made_traces import LATE_NS, SMALL, chrome, gpu_trace, many_spans, span, write_otf2

ODD_NAMES = chrome(span("<b>@", 0, 1), span("<b>#", 2, 1), span("a\0b", 4, 1), span("a\0c", 6, 1))
ODD_NAMES = ODD_NAMES.replace(b"@", b"\xe2\x82").replace(b"#", b"\xff\xfe")
REPAIRED = ["<b>\ufffd\ufffd", "<b>\ufffd\ufffd", "a\0b", "a\0c"]


def test_rows_and_columns() -> None:
    table = ta.events(SMALL)
    assert len(table) == 3
    assert table["name"] == ["main", "f", "f"]
    assert table["detail"] == [None, "é", None]
    assert table["parent_id"] == [None, table[0]["id"], table[0]["id"]]
    assert json.loads(table[-1]["arguments"]) == {"n": 5}
    with pytest.raises(KeyError, match="did you mean 'start_ns'"):
        table["start"]
    with pytest.raises(KeyError, match=r"there are .*start_ns"):
        table["xyz"]
    with pytest.raises(IndexError):
        table[3]


@pytest.mark.parametrize("source", [SMALL, ODD_NAMES])
def test_every_way_to_a_cell_agrees(source: bytes) -> None:
    for table in ta.events(source), ta.summary(source):
        rows = list(table)
        assert rows == [table[row] for row in range(len(table))]
        assert rows == json.loads(table.render("json"))
        assert all(table[name] == [row[name] for row in rows] for name in table.columns)


def test_iteration_crosses_its_chunks() -> None:
    starts = [row["start_ns"] for row in ta.events(many_spans(9000))]
    assert starts == list(range(0, 18_000_000, 2000))


def test_printing() -> None:
    table = ta.events(many_spans(1000))
    assert "n6" in repr(table)
    assert len(repr(table).splitlines()) < 30
    assert len(table.render("csv").splitlines()) == 1001
    assert "20 of 1,000 rows" in table._repr_html_()
    assert "&lt;b&gt;" in ta.summary(ODD_NAMES)._repr_html_()
    assert "<b>" not in ta.diff(ODD_NAMES, SMALL)._repr_html_()


def test_a_notebook_shows_names_as_text(tmp_path):
    path = tmp_path / "trace.json"
    path.write_text(json.dumps([{"ph": "X", "name": "a<$>::b<$>\\(\u202e", "ts": 0, "dur": 1}]))
    shown = ta.summary(path)._repr_html_()
    assert "a&lt;<span>$</span>&gt;::b&lt;<span>$</span>&gt;<span>\\</span>(" in shown
    assert "\u202e" not in shown
    assert "u202e" in shown
    assert "mathjax_ignore" in ta.diff(path, path)._repr_html_()


def test_a_notebook_shows_units_and_the_pages_themselves() -> None:
    assert ">100 us</td>" in ta.summary(SMALL)._repr_html_()
    report = ta.diff(SMALL, ODD_NAMES)
    timeline = ta.show(SMALL, min_duration="50us")
    for shown, page in (report, report.render("html")), (timeline, timeline.html):
        markup = shown._repr_html_()
        assert 'sandbox="allow-scripts"' in markup
        assert html.unescape(markup.split('srcdoc="')[1].split('"')[0]) == page
    assert "<title>Timeline" in timeline.html


def test_slices_and_lists_of_columns_are_tables() -> None:
    table = ta.events(many_spans(10))
    rows = list(table)
    for key in slice(3), slice(-2, None), slice(None, None, -3), slice(7, 2), slice(1, 99, 10**30):
        assert list(table[key]) == rows[key]
    assert list(table[:0][::-1]) == []
    chosen = table[["duration_ns", "name"]][2:4]
    assert list(chosen) == [{key: row[key] for key in ("duration_ns", "name")} for row in rows[2:4]]
    assert "1.00 us" in repr(chosen)
    with pytest.raises(KeyError, match="no column 'nmae'; did you mean 'name'"):
        table[["name", "nmae"]]
    for columns, message in ([], "needs a column"), (["name", "name"], "named twice"):
        with pytest.raises(ValueError, match=message):
            table[columns]


def test_in_tells_of_columns_and_rows() -> None:
    table = ta.summary(SMALL)
    assert "total_ns" in table
    assert "total" not in table
    assert table[1] in table
    assert {**table[1], "count": 99} not in table


def test_a_pickled_table_is_the_same_table() -> None:
    for table in ta.events(ODD_NAMES), ta.summary(SMALL, by="stack", top=2), ta.events(SMALL)[:0]:
        for made in pickle.loads(pickle.dumps(table)), copy.deepcopy(table):
            assert list(made) == list(table)
            assert made.render() == table.render()
            assert made.render("html") == table.render("html")


def test_saving_goes_by_the_extension(tmp_path) -> None:
    for result in ta.summary(SMALL), ta.diff(SMALL, SMALL):
        for name, format in ("a.md", "markdown"), ("a.html", "html"), ("a.csv", "csv"):
            result.save(tmp_path / name)
            assert (tmp_path / name).read_bytes() == result.render(format).encode()
        result.save(tmp_path / "a.md", "json", top=1)
        assert (tmp_path / "a.md").read_text() == result.render("json", top=1)
        with pytest.raises(ta.ArgumentError, match="names no format"):
            result.save(tmp_path / "a.pdf")


def test_a_nul_in_a_name_does_not_end_rendered_csv() -> None:
    table = ta.summary(ODD_NAMES)
    names = [row["name"] for row in csv.DictReader(io.StringIO(table.render("csv")))]
    assert any("\0" in name for name in table["name"])
    assert names == [name.replace("\0", "\ufffd") for name in table["name"]]


def test_saving_never_replaces_an_input(tmp_path) -> None:
    path = tmp_path / "a.json"
    path.write_bytes(SMALL)
    report = ta.diff(SMALL, tmp_path)
    for result in report, report["changes"], ta.summary(tmp_path)[:1]:
        with pytest.raises(ta.ArgumentError, match="also an input"):
            result.save(path)
    assert path.read_bytes() == SMALL


def test_saving_never_replaces_an_input_that_has_grown(tmp_path) -> None:
    path = tmp_path / "a.json"
    path.write_bytes(SMALL)
    table = ta.summary(path)
    with path.open("ab") as file:
        file.write(b"\n")
    os.utime(path, (0, 0))
    with pytest.raises(ta.ArgumentError, match="also an input"):
        table.save(path)


def test_help_names_keywords_and_columns() -> None:
    words = set(re.findall(r"\w+", ta.summary.__doc__))
    assert {"by", "min_duration", "from_", "progress", "percentiles"} <= words
    assert "explain" not in words
    for options in {}, {"by": "stack"}, {"bins": 2}:
        assert set(ta.summary(SMALL, **options).columns) <= words
    assert "explain: which units pay" in ta.build.__doc__


def test_a_data_frame_is_refused_as_a_source(tmp_path) -> None:
    table = ta.events(SMALL)
    for source in table, table.to_pandas(), [table.to_pandas()]:
        with pytest.raises(TypeError, match=r"(Table|DataFrame) is not a source: give the trace"):
            ta.summary(source)
    (tmp_path / "a.json").write_bytes(SMALL)
    paths = ta.parts(tmp_path).to_pandas()["file"]
    assert list(ta.summary(paths)) == list(ta.summary(SMALL))


def test_a_report_maps_names_to_tables_that_outlive_it() -> None:
    with ta.correlate(gpu_trace()) as report:
        assert set(report) == {"metrics", "kernels"}
        assert "gemm" in repr(report)
        assert set(json.loads(report.render("json"))) == set(report)
        assert report.get("absent") is None
        kernels = report["kernels"]
    assert dict(zip(kernels["kernel"], kernels["mean"], strict=True)) == {"gemm": 1500, "relu": 900}
    with pytest.raises(ValueError, match="the Report is closed"):
        report["kernels"]


def test_a_closed_table_raises_but_what_came_from_it_lives() -> None:
    with ta.events(SMALL) as table:
        frame, rows = table.to_pandas(), iter(table)
    gc.collect()
    assert frame["end_ns"].tolist() == [row["end_ns"] for row in rows] == [100_000, 30_000, 70_000]
    assert repr(table) == "<closed Table>"
    table.close()
    uses: list[Any] = [len, list, ta.Table.to_pandas, ta.Table.render, ta.Table.__arrow_c_stream__]
    for use in uses:
        with pytest.raises(ValueError, match="the Table is closed"):
            use(table)


def test_handles_cannot_be_forged_or_copied() -> None:
    for kind in ta.Table, ta.Report, ta.Reader:
        with pytest.raises(TypeError, match="come from"):
            kind()
    with pytest.raises(TypeError, match="cannot be pickled or copied"):
        copy.deepcopy(ta.diff(SMALL, SMALL))


def test_pandas_keeps_integers_exact_and_is_writable() -> None:
    frame = ta.events(gpu_trace()).to_pandas()
    assert frame["start_ns"].tolist() == [LATE_NS, LATE_NS + 100, LATE_NS + 300]
    types = frame.dtypes.astype(str)
    assert types[["start_ns", "link", "parent_id"]].tolist() == ["int64", "Int64", "Int64"]
    assert frame["link"].isna().tolist() == [False, False, True]
    assert frame["host"].isna().tolist() == [False, True, True]
    assert frame["detail"].isna().all()
    frame.loc[0, "start_ns"] = 5
    frame.loc[0, "parent_id"] = 5
    assert frame["start_ns"].min() == frame["parent_id"].min() == 5


def test_pandas_text_is_categorical_and_sorts_as_text() -> None:
    names = [f"n{number}" for number in range(300, 0, -1)]
    source = chrome(*(span(name, 2 * at, 1) for at, name in enumerate(names)))
    column = ta.events(source).to_pandas()["name"]
    assert column.dtype == "category"
    assert column.tolist() == names
    assert column.sort_values().tolist() == sorted(names)
    assert ta.events(ODD_NAMES).to_pandas()["name"].tolist() == REPAIRED


def test_an_empty_frame_has_its_columns() -> None:
    table = ta.events(SMALL, table="samples")
    frame = table.to_pandas()
    assert (len(frame), tuple(frame.columns)) == (0, table.columns)
    assert (frame["start_ns"].dtype, frame["value"].dtype) == ("int64", "float64")


def test_the_otf2_frame(tmp_path: Path) -> None:
    frame = ta.otf2_frame(write_otf2(tmp_path / "archive"))
    assert len(frame) == 4
    assert frame.iloc[3].to_dict() == {
        "system_tree_node": "node0",
        "location_group": "rank 1",
        "location": "thread 1",
        "region": ta.Region("work", "function", "mpi"),
        "attributes": {"category": "hip_api", "size": 1},
        "depth": 1,
        "name": "work",
        "category": "hip_api",
        "start_ts": LATE_NS + 10,
        "end_ts": LATE_NS + 31,
    }
    main = frame.iloc[0]
    assert (main["region"].file, main["region"].line, main["attributes"]) == ("app.c", 7, {})
    assert [str(region) for region in frame["region"].cat.categories] == ["main", "work"]


@pytest.mark.filterwarnings("ignore::traceanalysis.TraceWarning")
def test_the_otf2_frame_without_rows_or_arguments(tmp_path: Path) -> None:
    archive = write_otf2(tmp_path / "archive")
    assert ta.otf2_frame(archive, name="absent").shape == (0, 10)
    assert ta.otf2_frame(archive, arguments=False)["attributes"].tolist() == [{}] * 4


def test_the_plain_otf2_frame(tmp_path: Path) -> None:
    archive = write_otf2(tmp_path / "archive")
    frame, usual = ta.otf2_frame(archive, plain=True), ta.otf2_frame(archive)
    assert [json.loads(text) for text in frame["attributes"]] == usual["attributes"].tolist()
    assert frame.iloc[0][["region_role", "region_file", "region_line"]].tolist() == [
        "function",
        "app.c",
        7,
    ]
    shared = usual.columns.difference(["region", "attributes"])
    assert frame[shared].equals(usual[shared])
    with pytest.warns(ta.TraceWarning):
        assert ta.otf2_frame(archive, plain=True, name="absent").shape == (0, 13)
