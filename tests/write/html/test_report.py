"""The page of a table or a report, used in headless Chromium as a person would use it."""

import csv
import json
import subprocess
from pathlib import Path

import pytest
from browser import Browser, Page
from pages import EXAMPLES, HOSTILE_NAME, PROGRAM, Opener, span

LONG_NAME = "begin_" + "x" * 100 + "_needle_" + "y" * 100 + "_end"
# By their text, "900 us" would sort above "1.20 ms".
NAMES = json.dumps(
    [span(f"f{at:02}", at * 5000, 100 * at) for at in range(1, 13)] + [span(LONG_NAME, 0, 50)]
)
TREE = json.dumps(
    [
        span("main", 0, 800),
        span("a", 0, 400),
        span("a1", 0, 100),
        span("b", 400, 200),
        span("other", 800, 200),
    ]
)


def summary(open_page: Opener, trace: str, *flags: str) -> Page:
    return open_page(trace, *flags, program="tra-summary")


def column(page: Page, number: int) -> list[str]:
    return page.evaluate(
        f"[...document.querySelectorAll('td:nth-child({number})')].map(e => e.innerText)"
    )


def widths(page: Page, selector: str) -> list[float]:
    found = f"[...document.querySelectorAll({json.dumps(selector)})]"
    return page.evaluate(f"{found}.map(e => e.getBoundingClientRect().width)")


def frames(page: Page) -> dict[str, float]:
    """Each frame's share of the flame graph's width."""
    whole = page.box(".flame")["width"]
    shares = (round(width / whole, 2) for width in widths(page, ".flame button"))
    return dict(zip(page.texts(".flame button"), shares, strict=True))


def hover_over(page: Page, selector: str, across: float = 0.5, down: float = 0.5) -> str:
    page.evaluate(f"document.querySelector({json.dumps(selector)}).scrollIntoView()")
    box = page.box(selector)
    page.hover(box["x"] + across * box["width"], box["y"] + down * box["height"])
    return page.text("#tooltip h2")


def rows_of(program: str, *arguments: object) -> list[dict[str, str]]:
    command = [EXAMPLES / program, *arguments, "--format", "csv"]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return list(csv.DictReader(text.splitlines()))


def test_a_heading_sorts_by_value_and_a_third_click_undoes_it(open_page: Opener) -> None:
    page = summary(open_page, NAMES, "--sort", "name")
    by_name = column(page, 1)
    page.click("th:nth-child(3)")
    assert column(page, 3)[:4] == ["1.20 ms", "1.10 ms", "1.00 ms", "900 us"]
    bars = widths(page, ".bar div")
    assert bars == sorted(bars, reverse=True)
    assert bars[6] == pytest.approx(bars[0] / 2, abs=1)
    page.click("th:nth-child(3)")
    assert column(page, 3)[:2] == ["50.0 us", "100 us"]
    page.click("th:nth-child(3)")
    assert column(page, 1) == by_name


def test_the_filter_looks_in_whole_names_and_a_row_opens(open_page: Opener) -> None:
    page = summary(open_page, NAMES)
    page.click(".table-filter")
    page.press(*"NEEDLE ")
    (cut,) = column(page, 1)
    assert "needle" not in cut
    assert page.text(".table-status").startswith("1 of 13 rows")
    page.click("td")
    assert column(page, 1) == [LONG_NAME]
    page.press("Enter")
    assert column(page, 1) == [cut]


def test_a_big_table_is_cut_and_says_so(open_page: Opener) -> None:
    page = summary(open_page, json.dumps([span(f"f{at}", at * 2, 1) for at in range(1100)]))
    assert page.text(".notice") == "Cut to 1,000 of 1,100 rows."
    assert len(column(page, 1)) == 50
    page.evaluate("document.querySelector('.table-status button').click()")
    assert len(column(page, 1)) == 550


@pytest.mark.parametrize(
    ("flags", "selector"), [(["--by", "stack"], ".flame button"), (["--bins", "4"], ".legend span")]
)
def test_names_are_text(open_page: Opener, flags: list[str], selector: str) -> None:
    page = summary(open_page, PROGRAM, *flags)
    assert HOSTILE_NAME in page.texts(selector)
    assert HOSTILE_NAME in page.texts("td.name")
    assert page.evaluate("document.querySelectorAll('b').length") == 0


def test_a_comparison_has_before_beside_after(open_page: Opener, tmp_path: Path) -> None:
    before = tmp_path / "<b>before.json"
    before.write_text(PROGRAM.replace('"dur": 400', '"dur": 1'))
    after = tmp_path / "after.json"
    after.write_text(PROGRAM.replace('"dur": 1000', '"dur": 1001'))
    page = open_page(before, after, "--fail-above", "500%", program="tra-diff")
    assert page.text("h1") == "<b>before.json to after.json"
    changed = widths(page, "tr:first-child .change div")
    assert (column(page, 1)[0], changed[0] < 1, changed[1] > 20) == (HOSTILE_NAME, True, True)
    assert page.evaluate("document.querySelectorAll('b').length") == 0


def test_a_name_in_the_verdict_is_code(open_page: Opener) -> None:
    work = {"cat": "kernel", "args": {"device": 0, "stream": 7}}
    trace = json.dumps([span("k", 0, 10, **work), span("k", 20, 10, **work)])
    page = open_page(trace, "--class", f"{HOSTILE_NAME}=k", program="tra-gpu")
    assert HOSTILE_NAME in page.texts("#verdict code")


def test_the_flame_graph_zooms(open_page: Opener) -> None:
    page = summary(open_page, TREE, "--by", "stack")
    whole = {"all: 1.00 ms": 1, "main": 0.8, "other": 0.2, "a": 0.4, "b": 0.2, "a1": 0.1}
    assert frames(page) == whole
    assert hover_over(page, ".flame button:nth-child(4)") == "a"
    assert page.facts("#tooltip")["self"] == "300 us"
    page.click(".flame button:nth-child(4)")
    assert frames(page) == {"all: 1.00 ms": 1, "main": 1, "a": 1, "a1": 0.25}
    page.press("ArrowUp", " ")
    assert frames(page) == {"all: 1.00 ms": 1, "main": 1, "a": 0.5, "b": 0.25, "a1": 0.12}
    page.press("Escape")
    assert frames(page) == whole


def test_a_tree_that_is_cut_keeps_its_widest_frames(open_page: Opener) -> None:
    crowd = [span(f"f{at}", at, 1) for at in range(16000)]
    trace = [span("a", 0, 16000), *crowd, span("b", 16000, 4000), span("b1", 16000, 2000)]
    page = summary(open_page, json.dumps(trace), "--by", "stack")
    assert frames(page) == {"all: 20.0 ms": 1, "a": 0.8, "b": 0.2, "b1": 0.1}
    assert page.text("figure .notice").startswith("This is not the whole picture.")


def test_a_profile_stacks_each_bin(open_page: Opener) -> None:
    page = summary(open_page, TREE, "--bins", "5")
    assert hover_over(page, ".plot", 0.1) == "0 ns to 200 us"
    assert page.facts("#tooltip") == {"a": "100 us", "a1": "100 us"}
    assert hover_over(page, ".plot", 0.9) == "800 us to 1.00 ms"
    assert page.facts("#tooltip") == {"other": "200 us"}
    box = "document.querySelector('path').getBBox()"  # of "a", the largest
    assert page.evaluate(f"[{box}.x, {box}.x + {box}.width, {box}.height]") == pytest.approx(
        [0.2, 1.8, 1]
    )


def test_the_matrix_has_senders_down_and_receivers_across(
    open_page: Opener, build_root: Path, tmp_path: Path
) -> None:
    ring = tmp_path / "ring"
    subprocess.run([build_root / "tests/bench/bench-make-mpi", ring, "40", "4"], check=True)
    page = open_page(ring, program="tra-mpi")
    assert page.texts("figcaption") == ["Messages between ranks", "Time of each rank"]
    pairs = rows_of("tra-mpi", ring, "--table", "pairs")
    assert len(widths(page, ".matrix rect")) == len(pairs)
    sender, receiver = int(pairs[0]["sender"]), int(pairs[0]["receiver"])
    shown = hover_over(page, ".matrix", (receiver + 0.5) / 4, (sender + 0.5) / 4)
    assert shown == f"sender {sender}, receiver {receiver}"
    assert page.facts("#tooltip")["messages"] == pairs[0]["messages"]
    assert [hover_over(page, ".of-columns .plot", at) for at in (0.1, 0.9)] == ["rank 0", "rank 3"]


def test_a_part_is_not_drawn_twice(open_page: Opener, sample_traces: Path) -> None:
    page = open_page(sample_traces / "pytorch", program="tra-gpu")
    assert hover_over(page, ".plot", 0.01) == "rank 0, ProfilerStep#1"
    device = rows_of("tra-gpu", sample_traces / "pytorch")[0]
    parts = widths(page, ".block:first-child tr:first-child .bar div")
    busy, exposed, idle = (
        int(device[f"{name}_ns"]) for name in ("busy", "exposed_communication", "idle")
    )
    expected = [part / (busy + idle) for part in (busy - exposed, exposed, idle)]
    assert [part / sum(parts) for part in parts] == pytest.approx(expected, abs=0.005)


def test_steps_are_drawn_in_order_however_sorted(open_page: Opener, sample_traces: Path) -> None:
    flags = "--table", "steps", "--sort", "exposed_communication"
    page = open_page(sample_traces / "pytorch", *flags, program="tra-gpu")
    shown = [hover_over(page, ".plot", (place + 0.5) / 35) for place in range(8)]
    assert shown == [f"rank 0, ProfilerStep#{number}" for number in range(1, 9)]


def test_a_build_has_its_line_and_all_its_tables(open_page: Opener, sample_traces: Path) -> None:
    page = open_page(sample_traces / "build", program="tra-build")
    jobs = rows_of("tra-build", sample_traces / "build", "--table", "jobs")
    assert page.texts(".across span") == [row["jobs"] for row in jobs]
    assert page.text("#verdict").startswith("The build ran")
    hover_over(page, "summary")
    page.click("summary")
    page.settle()
    assert page.texts("summary")[0] == "overview1 row"
    assert "units" in page.texts("details th")


@pytest.mark.parametrize(
    ("program", "path", "flags"),
    [
        ("tra-build", "build", []),
        ("tra-gpu", "pytorch", []),
        ("tra-mpi", "otf2", []),
        ("tra-summary", "build", ["--by", "stack"]),
        ("tra-summary", "build", ["--by", "detail", "--bins", "20"]),
    ],
)
def test_a_narrow_window_scrolls_only_tables_sideways(
    open_page: Opener, sample_traces: Path, program: str, path: str, flags: list[str]
) -> None:
    page = open_page(sample_traces / path, *flags, program=program, dark=True)
    page.resize(360, 700)
    root = "document.documentElement"
    assert page.evaluate(f"{root}.scrollWidth <= {root}.clientWidth")
    assert min(widths(page, ".plot, .flame")) > 200
    assert all(width > 150 for width in widths(page, "td.long"))
    lines = "(r => (r.selectNodeContents(e), r.getClientRects().length))(new Range())"
    figures = "[...document.querySelectorAll('td:not(.name, .bars, .spare)')]"
    assert page.evaluate(f"Math.max(...{figures}.map(e => {lines}))") == 1
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 29)"


def test_the_pages_run_in_a_notebooks_frame(browser: Browser, tmp_path: Path) -> None:
    import traceanalysis as ta

    trace = PROGRAM.encode()
    for shown in ta.diff(trace, trace), ta.show(trace):
        # Only a frame of the same origin can be looked into.
        (tmp_path / "notebook.html").write_text(
            shown._repr_html_().replace("allow-scripts", "allow-scripts allow-same-origin")
        )
        page = Page(browser, tmp_path / "notebook.html")
        names = "frames[0].document.querySelectorAll('td.name')"
        assert HOSTILE_NAME in page.evaluate(f"[...{names}].map(e => e.textContent)")
        page.close()
