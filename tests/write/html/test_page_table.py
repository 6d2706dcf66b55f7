"""The timeline page's table and details, in wide windows and narrow ones."""

import json
from pathlib import Path

import pytest
from browser import SHIFT
from pages import (
    HOSTILE_NAME,
    PROGRAM,
    Opener,
    across,
    at,
    is_whole,
    name_at,
    ninja_log,
    search,
    selected,
    span,
)


def header(path: str, start_us: int, length_us: int) -> dict[str, object]:
    return span("Source", start_us, length_us, args={"detail": path})


@pytest.fixture
def build(tmp_path: Path) -> Path:
    """The headers of the second compile lie far below the deep stack of the first."""
    folder = tmp_path / "build"
    compiles = {
        "one/obj/main.cc": [span("Deep", 10 + i, 90_000 - 2 * i) for i in range(100)]
        + [header("/src/a/util.h", 91_000, 2000)],
        "two/obj/main.cc": [
            header("/src/a/util.h", 1000, 30_000),
            header("/src/b/util.h", 40_000, 5000),
        ],
    }
    for name, events in compiles.items():
        (folder / name).parent.mkdir(parents=True)
        trace = {"traceEvents": [*events, span("ExecuteCompiler", 0, 99_000)]}
        (folder / f"{name}.json").write_text(json.dumps(trace))
    log = ninja_log((0, 100, "one/obj/main.cc.o"), (5, 105, "two/obj/main.cc.o"))
    (folder / ".ninja_log").write_text(log)
    return folder


def test_a_build_has_an_entry_for_each_header_that_leads_to_it(
    open_page: Opener, build: Path
) -> None:
    page = open_page(build)
    page.click("#filter input")
    page.press(*"source")
    assert page.texts("td.name .path") == ["/src/a/util.h", "/src/b/util.h"]
    assert page.texts("td.ranking") == ["32.0 ms", "5.00 ms"]
    page.click("td.name")
    assert page.text("#found") == "1 / 2"
    assert page.evaluate("document.getElementById('scroller').scrollTop") > 1500
    assert page.facts("#selection")["Command"] == "two/…/main.cc.o"
    page.click("#by-name")
    assert (page.texts("td.name"), page.texts("td.ranking")) == (["Source"], ["37.0 ms"])


def test_alike_compiles_give_away_no_more_of_the_logs_path(open_page: Opener, build: Path) -> None:
    assert '"build/.ninja_log"' in open_page(build).evaluate("document.body.textContent")


def test_longest_names_its_span_and_goes_there(open_page: Opener, build: Path) -> None:
    page = open_page(build)
    page.click("#by-name")
    page.click("#filter input")
    page.press(*"source")
    assert page.text("td.which") == "a/util.h in two/…/main.cc.o"
    page.click("td.longest .link")
    assert (page.facts("#selection")["Duration"], page.text("#range")) == (
        "30 ms",
        "90.0 ms in view",
    )


def test_longest_counts_only_the_window(open_page: Opener) -> None:
    page = open_page(json.dumps([span("f", 0, 500), span("f", 500, 200)]), "--from", "400us")
    page.click("td.longest .link")
    assert page.facts("#selection")["Start"] == "500 µs"


def test_a_row_clicked_among_the_files_shows_the_lanes(open_page: Opener, build: Path) -> None:
    page = open_page(build)
    page.click("#view-files")
    assert search(page, "util.h") == "3 in Lanes"
    page.click("td.name")
    assert (page.text("#found"), selected(page)) == ("1 / 2", "ExecuteCompiler")
    assert page.text('#views [aria-pressed="true"]') == "Lanes"


def test_files_of_one_name_differ(open_page: Opener) -> None:
    outputs = ["a/x/obj/f.o", "b/x/obj/f.o", "b/y/obj/f.o", "f.o", "a/x/obj/g.o"]
    page = open_page(ninja_log(*((i, i + 9 - i // 2, name) for i, name in enumerate(outputs))))
    page.click("#view-files")
    labels = []
    for _ in outputs:
        page.press("ArrowDown")
        labels.append(page.text("#spoken"))
    assert labels == ["a/x/obj/f.o", "b/x/obj/f.o", "y/obj/f.o", "f.o", "g.o"]


def test_a_row_finds_only_its_category(open_page: Opener) -> None:
    name = 'say "hi"'
    events = [span(name, 0, 9, cat="host"), span(name, 10, 2, cat="gpu"), span(name, 20, 3)]
    page = open_page(json.dumps(events))
    for row, duration in enumerate(["9 µs", "3 µs", "2 µs"], 1):
        page.click(f"tbody tr:nth-child({row}) .name")
        assert (page.text("#found"), page.facts("#selection")["Duration"]) == ("1 / 1", duration)
        assert len(page.texts("tr[aria-current]")) == 1


def test_the_filter_and_the_rows_take_the_keyboard(open_page: Opener) -> None:
    page = open_page(PROGRAM)
    page.press("Tab", "Tab", "Tab", *"a")
    assert (page.texts("td.name"), page.text("#range")) == (["main", "parse"], "1.00 ms in view")
    page.press(*["Tab"] * (len(page.texts("th")) + 1), "ArrowDown", "Enter", "f")
    assert (selected(page), page.text("#range")) == ("parse", "360 µs in view")
    page.press("Tab", modifiers=SHIFT)
    assert page.evaluate("document.activeElement.closest('thead') !== null")


def test_a_long_name_leaves_the_duration_in_sight(open_page: Opener) -> None:
    name = "std::vector<int>::" * 100
    page = open_page(json.dumps([span(name, 0, 10, args={"detail": name})]))
    name_at(page, 600)
    assert is_whole(page, "#tooltip dd")
    page.click_at(*at(page, 600))
    assert is_whole(page, "#selection dd", "#selection")
    assert (page.texts("#selection dd")[0], page.facts("#selection")["Whole name"]) == (
        "10 µs",
        name,
    )


@pytest.mark.parametrize("width", [320, 500, 690, 870, 1000])
def test_a_narrow_window_keeps_names_and_times_whole(open_page: Opener, width: int) -> None:
    arguments = {"a_very_long_name_of_an_argument_" * 2: 1}
    trace = [span("hipDeviceSynchronize", 1.7e15, 2_897_000, args=arguments)]
    page = open_page(json.dumps(trace))
    page.resize(width, 700)
    page.click_at(*at(page, across(page, 0.5)))
    assert page.texts("#selection dd")[0] == "2.897 s"
    for selector in "td.name", "td.ranking", "#selection .title", "#search", "#show-help":
        assert is_whole(page, selector), selector
    for figure in range(1, 5):
        assert is_whole(page, f"#selection dd:nth-of-type({figure})", "#selection")


def test_details_stay_when_the_table_is_hidden(open_page: Opener) -> None:
    page = open_page(PROGRAM)
    page.press("t")
    assert page.box("#panel")["height"] == 0
    page.click_at(*at(page, 600))
    assert (selected(page), page.texts("td")) == ("main", [])


def test_markup_in_any_text_is_shown_as_text(open_page: Opener) -> None:
    names = [
        {"ph": "M", "name": kind, "pid": 1, "tid": 1, "args": {"name": HOSTILE_NAME}}
        for kind in ("process_name", "thread_name")
    ]
    arguments = {"detail": HOSTILE_NAME, HOSTILE_NAME: HOSTILE_NAME}
    page = open_page(json.dumps([*names, span("f", 0, 9, cat=HOSTILE_NAME, args=arguments)]))
    page.click("#by-detail")
    assert page.text("td.name") == f"f {HOSTILE_NAME}"
    assert (page.text("td.category"), page.text("td.which")) == (HOSTILE_NAME, f"on {HOSTILE_NAME}")
    page.click("td.name")
    facts = page.facts("#selection")
    assert {facts[term] for term in ("Detail", "Category", "Track", HOSTILE_NAME)} == {HOSTILE_NAME}
    assert page.evaluate("document.querySelectorAll('b').length") == 0
