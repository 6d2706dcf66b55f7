"""What the timeline page says of times at which it draws nothing: windows, gaps and samples."""

import json
from pathlib import Path

from pages import FIRST_ROW, PROGRAM, Opener, across, at, colour_at, name_at, selected, span

# A long span reaches past any window, beside a track that is busy but for one gap.
BUSY = json.dumps(
    [span("kernel", start, 100) for start in range(0, 1000, 100) if start != 500]
    + [span("whole", 0, 1000, tid=2)]
)
SECOND_TRACK = FIRST_ROW + 26


def test_the_view_is_the_window(open_page: Opener) -> None:
    page = open_page(BUSY, "--from", "250us", "--to", "450us")
    assert page.facts("#facts")["In the window"] == "200 µs"
    assert "from 250 µs to 450 µs" in page.text("#legend")
    page.press(*"sssaaa0")
    assert page.text("#range") == "200 µs in view"
    assert [name_at(page, across(page, share)) for share in (0.01, 0.99)] == ["kernel"] * 2
    page.click_at(*at(page, 600, SECOND_TRACK), times=2)
    facts = page.facts("#selection")
    assert (facts["Duration"], facts["In the window"]) == ("1 ms", "200 µs")
    assert page.text("#range") == "200 µs in view"


def test_between_the_parts_of_a_window_is_shaded_and_named(open_page: Opener) -> None:
    steps = [span("step", 0, 200), span("unseen", 300, 100), span("step", 800, 200)]
    page = open_page(json.dumps([*steps, span("whole", 0, 1000, tid=2)]), "--within", "step")
    assert page.facts("#facts")["In the window"] == "400 µs"
    assert "shaded times are outside" in page.text("#legend")
    assert name_at(page, across(page, 0.35)) == "Outside the window"
    assert page.facts("#tooltip")["Duration"] == "600 µs"
    first, outside, last = (
        colour_at(page, across(page, share), SECOND_TRACK) for share in (0.15, 0.35, 0.95)
    )
    assert first == last != outside


def test_each_file_has_its_window_on_the_common_clock(open_page: Opener, tmp_path: Path) -> None:
    for name, origin in ("a", 0), ("b", 500_000):
        trace = {"baseTimeNanoseconds": 10**18 + origin, "traceEvents": [span(name, 0, 1000)]}
        (tmp_path / "run").mkdir(exist_ok=True)
        (tmp_path / "run" / f"{name}.json").write_text(json.dumps(trace))
    page = open_page(tmp_path / "run", "--to", "500us")
    assert page.text("#range") == "1.00 ms in view"
    early, late = across(page, 0.33), across(page, 0.93)
    assert [name_at(page, x, FIRST_ROW + 52) for x in (early, late)] == ["Gap", "b"]
    assert colour_at(page, early, FIRST_ROW) != colour_at(page, late, FIRST_ROW)
    assert colour_at(page, late, FIRST_ROW + 52)[3] == 255
    page.click_at(*at(page, late))
    assert page.facts("#selection")["In the window"] == "500 µs"


def test_a_gap_has_a_length_and_leads_to_its_ends(open_page: Opener) -> None:
    page = open_page(BUSY)
    assert name_at(page, across(page, 0.55)) == "Gap"
    facts = page.facts("#tooltip")
    assert (facts["Duration"], facts["Start"], facts.get("Note")) == ("100 µs", "500 µs", None)
    page.click_at(*at(page, across(page, 0.55)))
    page.press("f")
    assert (page.facts("#selection"), page.text("#range")) == (facts, "120 µs in view")
    page.click("#selection .link")
    assert (selected(page), page.facts("#selection")["End"]) == ("kernel", "500 µs")


def test_a_gap_is_of_the_whole_track_and_ignores_instants(open_page: Opener) -> None:
    instant = {"ph": "i", "pid": 1, "tid": 1, "name": "tick", "ts": 700}
    overlapping = [span("a", 0, 300), span("b", 200, 300), instant, span("c", 900, 100)]
    page = open_page(json.dumps(overlapping))
    assert name_at(page, across(page, 0.4)) == ""
    assert name_at(page, across(page, 0.6)) == "Gap"
    facts = page.facts("#tooltip")
    assert (facts["Duration"], facts["After"], facts["Before"]) == ("400 µs", "b", "c")


def test_a_gap_says_when_it_may_not_be_what_it_seems(open_page: Opener) -> None:
    page = open_page(BUSY, "--to", "550us", "--exclude", "other")
    assert "Filters chose the spans" in page.text("#legend")
    assert name_at(page, across(page, 0.96)) == "Gap"
    facts = page.facts("#tooltip")
    assert facts["Duration"] == "at least 50 µs"
    assert "leaves out" in facts["Note"]


def test_a_click_keeps_a_sample(open_page: Opener) -> None:
    page = open_page(PROGRAM)
    page.click_at(*at(page, 1000, page.box("#plot")["height"] - 20))
    name_at(page, 300)
    assert "memory" in selected(page)
    assert page.facts("#selection")["Value"].strip() == "1,234,567"
    page.click("#close-details")
    assert selected(page) == ""
