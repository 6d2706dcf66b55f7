"""Searching, folding and the keyboard on the timeline page."""

import json

from browser import Page
from pages import (
    FIRST_ROW,
    HOSTILE_NAME,
    PROGRAM,
    ROW,
    Opener,
    across,
    at,
    colour_at,
    name_at,
    ninja_log,
    search,
    selected,
    span,
)


def named(what: str, pid: int, name: str) -> dict[str, object]:
    return {"ph": "M", "name": f"{what}_name", "pid": pid, "tid": 1, "args": {"name": name}}


def ranks(count: int) -> str:
    events = []
    for pid in range(1, count + 1):
        events += [named("process", pid, f"Rank {pid}"), named("thread", pid, f"worker {pid}")]
        events += [span("solve", 0, 1000, pid=pid), span("halo", pid, 1, pid=pid)]
    return json.dumps([*events, span("rare", 900, 0.1, pid=count)])


def scrolled(page: Page) -> float:
    return float(page.evaluate("document.getElementById('scroller').scrollTop"))


def test_search_finds_ranks_and_tracks(open_page: Opener) -> None:
    page = open_page(ranks(40))
    assert search(page, "rank 3") == "11 found"
    assert search(page, '"Rank 3"') == "1 / 1"
    lit, dim = (colour_at(page, 600, FIRST_ROW + 72 * row) for row in (2, 1))
    assert lit != dim
    assert search(page, "worker 40") == "1 / 1"
    page.press("Enter", ".")
    assert page.facts("#selection")["Track"] == "Rank 40 \u203a worker 40"


def test_search_finds_counters_and_arguments_and_ignores_outer_spaces(open_page: Opener) -> None:
    page = open_page(PROGRAM)
    assert search(page, "memory") == "1 / 1"
    for query in "lines", "12", "lines=12":
        assert (search(page, query), page.facts("#selection")["Detail"]) == ("1 / 1", "vector.h")
    assert search(page, "lines=1") == "0 found"
    assert search(page, " parse ") == search(page, '"parse" ') == "2 found"
    assert search(page, " ") == ""


def test_search_finds_each_output_of_a_command(open_page: Opener) -> None:
    outputs = " ".join(f"generated/file{i}.h" for i in range(200))
    page = open_page(ninja_log((0, 10, outputs), (10, 20, "a.o")))
    assert (search(page, "file199.h"), selected(page)) == ("1 / 1", "generated/file0.h")
    assert page.facts("#selection")["outputs"].split() == outputs.split()


def test_buttons_step_through_the_matches(open_page: Opener) -> None:
    page = open_page(PROGRAM)
    search(page, "parse")
    seen = []
    for button in "#previous", "#previous", "#next", "#next":
        page.click(button)
        seen.append((page.text("#found"), page.facts("#selection")["Detail"]))
    assert seen == [("2 / 2", "map.h"), ("1 / 2", "vector.h")] * 2


def test_a_single_match_comes_into_view(open_page: Opener) -> None:
    page = open_page(ranks(40))
    search(page, "rare")
    assert scrolled(page) > 2000
    assert name_at(page, across(page, 0.5), page.box("#plot")["height"] - 16) == "rare"


def test_search_leaves_folded_ranks_folded(open_page: Opener) -> None:
    page = open_page(ranks(3))
    page.click_at(*at(page, 60, 12))
    folded = page.box("#content")["height"]
    assert search(page, "solve") == "2 found, 1 folded"
    for rank in 2, 3, 2:
        page.press("Enter")
        assert page.facts("#selection")["Track"].startswith(f"Rank {rank}")
        assert page.box("#content")["height"] == folded


def test_fold_all_opens_only_for_the_match_at_hand(open_page: Opener) -> None:
    page = open_page(ranks(3))
    whole = page.box("#content")["height"]
    page.click("#fold-all")
    folded = page.box("#content")["height"]
    assert (search(page, "solve"), page.text("#fold-all")) == ("3 folded", "Unfold all")
    page.press("Enter", "Enter")
    assert page.box("#content")["height"] - folded == (whole - folded) / 3 > 0
    assert name_at(page, 600, FIRST_ROW + 26) == "solve"
    page.press("Escape")
    assert page.box("#content")["height"] == folded
    page.press("c")
    assert page.box("#content")["height"] == whole


def test_under_one_heading_fold_all_leaves_the_top_rows(open_page: Opener) -> None:
    page = open_page(json.dumps([span("outer", 0, 10), span("inner", 0, 5)]))
    page.click("#fold-all")
    assert [name_at(page, 300, y) for y in (FIRST_ROW, FIRST_ROW + ROW)] == ["outer", ""]


def test_keys_act_on_a_match_after_enter(open_page: Opener) -> None:
    page = open_page(PROGRAM)
    page.press(*"/parse", "Enter", "F")
    assert page.evaluate("document.getElementById('search').value") == "parse"
    assert page.text("#range") == "360 µs in view"


def test_keys_reach_rows_spans_and_folds(open_page: Opener) -> None:
    page = open_page(PROGRAM)
    page.press("ArrowDown", " ")
    assert page.text("#spoken") == "Process 1, folded"
    assert name_at(page, 600) != "main"
    page.press("Enter", "ArrowDown", "ArrowDown", ".", ".")
    assert selected(page) == HOSTILE_NAME
    page.press(",")
    assert page.facts("#selection")["Detail"] == "vector.h"
    page.press(" ")
    assert page.text("#spoken") == "Thread 1 (+1), folded"
    page.press("ArrowDown", "ArrowDown", ".", ".")
    assert page.facts("#selection")["Value"].strip() == "1,234,567"
