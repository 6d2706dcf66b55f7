"""The timeline page, used in headless Chromium as a person would use it."""

import json

import pytest
from browser import CONTROL, SHIFT
from pages import (
    FIRST_ROW,
    HOSTILE_NAME,
    PROGRAM,
    ROW,
    Opener,
    at,
    colour_at,
    name_at,
    span,
)


def test_hover_gives_details_and_a_click_keeps_them(open_page: Opener) -> None:
    page = open_page(PROGRAM)
    assert page.facts("#facts") == {"Total time": "1.00 ms", "Spans": "4"}
    assert name_at(page, 300, FIRST_ROW + ROW) == "parse"
    facts = page.facts("#tooltip")
    assert (facts["Detail"], facts["Duration"], facts["lines"]) == ("vector.h", "300 µs", "12")
    page.click_at(*at(page, 300, FIRST_ROW + ROW))
    assert name_at(page, 930, FIRST_ROW + ROW) == ""
    assert page.facts("#selection") == facts


def test_markup_in_a_name_is_shown_as_text(open_page: Opener) -> None:
    page = open_page(PROGRAM)
    assert name_at(page, 650, FIRST_ROW + ROW) == HOSTILE_NAME
    page.click_at(*at(page, 650, FIRST_ROW + ROW))
    assert page.text("#selection h2") == HOSTILE_NAME
    assert HOSTILE_NAME in page.texts("td.name")
    assert page.evaluate("document.querySelectorAll('b').length") == 0


def test_the_policy_allows_no_network(open_page: Opener) -> None:
    policy = open_page(PROGRAM).evaluate("document.querySelector('meta[http-equiv]').content")
    sources = {name: allowed for name, *allowed in map(str.split, policy.split(";"))}
    assert sources["default-src"] == ["'none'"]
    for allowed in sources.values():
        assert all(one.startswith(("'none'", "'sha256-", "data:")) for one in allowed)


def test_keys_zoom_and_pan(open_page: Opener) -> None:
    page = open_page(PROGRAM)
    page.press("w", "+")
    assert page.text("#range") == "444 µs in view"
    page.press(*"dddddddd")
    assert name_at(page, 1100, FIRST_ROW + ROW) == "parse"
    assert page.facts("#tooltip")["Detail"] == "map.h"
    page.press(*["ArrowLeft"] * 12)
    name_at(page, 300, FIRST_ROW + ROW)
    assert page.facts("#tooltip")["Detail"] == "vector.h"
    page.press("0")
    assert page.text("#range") == "1.00 ms in view"


def test_the_wheel_zooms_around_the_pointer_and_a_drag_pans(open_page: Opener) -> None:
    page = open_page(PROGRAM)
    for _ in range(8):
        page.wheel(*at(page, 1100), -100, CONTROL)
    assert page.text("#range") == "57.4 µs in view"
    name_at(page, 200, FIRST_ROW + ROW)
    assert page.facts("#tooltip")["Detail"] == "map.h"
    for _ in range(5):
        page.drag(200, 1100, at(page, 0)[1])
    assert name_at(page, 200, FIRST_ROW + ROW) == HOSTILE_NAME


def test_a_span_or_a_marked_range_fills_the_view(open_page: Opener) -> None:
    page = open_page(PROGRAM)
    page.click_at(*at(page, 650, FIRST_ROW + ROW), times=2)
    assert page.text("#range") == "480 µs in view"
    page.drag(0, 1199, at(page, 0)[1], SHIFT)
    assert page.text("#range") == "480 µs in view"
    page.drag(600, 700, at(page, 0)[1], SHIFT)
    assert 40 < float(page.text("#range").split()[0]) < 50


def test_search_counts_dims_and_steps(open_page: Opener) -> None:
    page = open_page(PROGRAM)
    before = colour_at(page, 600, FIRST_ROW), colour_at(page, 430, FIRST_ROW + ROW)
    page.press(*"/PARS")
    assert page.text("#found") == "2 found"
    assert colour_at(page, 600, FIRST_ROW) != before[0]
    assert colour_at(page, 430, FIRST_ROW + ROW) == before[1]
    page.press("Enter", "Enter")
    assert (page.text("#found"), page.facts("#selection")["Detail"]) == ("2 / 2", "map.h")
    page.press("Escape", *"/map.h")
    assert page.text("#found") == "1 / 1"
    page.press("Escape", *'/"pars"', "Enter")
    assert page.text("#found") == "0 found"


def test_the_table_sorts_and_finds(open_page: Opener) -> None:
    page = open_page(PROGRAM)
    assert page.texts("td.name") == ["main", "parse", HOSTILE_NAME]
    assert page.texts("td.ranking") == ["1.00 ms", "500 µs", "400 µs"]
    page.click("th.longest")
    assert page.texts("td.name") == ["main", HOSTILE_NAME, "parse"]
    page.click("th.longest")
    assert page.texts("td.name") == ["parse", HOSTILE_NAME, "main"]
    page.click("td.name")
    assert page.text("#found") == "1 / 2"


def test_counters_give_their_values(open_page: Opener) -> None:
    page = open_page(PROGRAM)
    last_row = page.box("#plot")["height"] - 20
    for x, value in (400, "5"), (1000, "1,234,567"):
        assert "memory" in name_at(page, x, last_row)
        assert page.facts("#tooltip")["Value"].strip() == value


def test_a_heading_folds_its_tracks(open_page: Opener) -> None:
    page = open_page(PROGRAM)
    page.click_at(*at(page, 60, 12))
    assert name_at(page, 600) != "main"
    page.press(*"/main", "Enter")
    assert name_at(page, 600) == "main"


def test_a_label_folds_its_track_to_the_top_row(open_page: Opener) -> None:
    page = open_page(PROGRAM)
    page.click_at(*at(page, 40))
    assert name_at(page, 300) == "main"
    assert name_at(page, 300, FIRST_ROW + ROW) != "parse"
    page.press(*"/parse", "Enter")
    assert name_at(page, 300, FIRST_ROW + ROW) == "parse"


def test_themes_follow_the_system_and_colours_follow_names(open_page: Opener) -> None:
    page = open_page(PROGRAM, dark=True)
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) == "rgb(20, 24, 29)"
    page.click("#theme")
    assert page.evaluate(background) == "rgb(255, 255, 255)"
    assert colour_at(page, 430, FIRST_ROW + ROW) == colour_at(page, 1150, FIRST_ROW + ROW)


def test_times_keep_every_nanosecond(open_page: Opener) -> None:
    page = open_page(
        '[{"ph":"X","pid":1,"tid":1,"name":"a","ts":1700000000000000.001,"dur":1},'
        '{"ph":"X","pid":1,"tid":1,"name":"b","ts":1720000000000000.002,"dur":9007199254740.993}]'
    )
    page.press(*'/"b"', "Enter")
    facts = page.facts("#selection")
    assert facts["Duration"] == "9,007,199.254740993 s"
    assert facts["Start"] == "20,000,000.000000001 s"
    assert facts["Start on its clock"] == "1,720,000,000,000,000,002 ns"
    page.press(*"w" * 3, "Escape", *"w" * 100)


def test_a_build_opens_on_a_row_per_file(open_page: Opener) -> None:
    log = "# ninja log v5\n0\t6000\t0\ta.o\t1\n6000\t14000\t0\tb.o\t2\n14000\t15000\t0\tc.o\t3\n"
    page = open_page(log, program="tra-compile-timeline")
    assert page.facts("#facts") == {"Total time": "15.0 s", "Commands": "2"}
    assert "Showing 2 of 3 commands" in page.text("#notes")
    assert [name_at(page, 600, y) for y in (10, 32)] == ["a.o", "b.o"]
    page.click("#view-lanes")
    assert [name_at(page, x) for x in (300, 900)] == ["a.o", "b.o"]


def test_an_empty_page_says_why(open_page: Opener) -> None:
    page = open_page("# ninja log v5\n0\t60\t0\ta.o\t1\n", program="tra-compile-timeline")
    assert "every command is hidden" in page.text("#notes .warning")
    page.press("w", "d", "f", "Enter")
    assert name_at(page, 600) == ""


@pytest.mark.parametrize(("flags", "duration"), [((), "2 cycles"), (("--clock-period=4",), "8 ns")])
def test_cycles_are_counted(open_page: Opener, flags: tuple[str, ...], duration: str) -> None:
    page = open_page("0\n\t[main]\n1\n\t[main, add]\n2\n\t[main, add]\n", *flags)
    assert name_at(page, 900, 33) == "add"
    facts = page.facts("#tooltip")
    assert (facts["Duration"], facts["Cycles"]) == (duration, "1 to 2")


def test_past_its_limit_the_page_keeps_the_longest_and_says_so(open_page: Opener) -> None:
    spans = [span(f"f{i % 2000}", i * 10, 1 if i < 50 else 5, tid=i % 7) for i in range(100_050)]
    page = open_page(json.dumps(spans))
    assert page.facts("#facts")["Spans"] == "100,000 of 100,050"
    assert "Perfetto" in page.text("#notes .warning")
    assert "1,000 of 2,000" in page.text("#more")
    page.press(*'/"f1999"', "Enter")
    assert page.text("#found") == "1 / 50"
    assert page.facts("#selection")["Start"] == "19.99 ms"
    assert page.text("#range") == "205 µs in view"


def test_very_deep_nesting_scrolls(open_page: Opener) -> None:
    page = open_page(json.dumps([span(f"level {i}", i, 40_000 - 2 * i) for i in range(20_000)]))
    page.press(*"/level 19999", "Enter")
    assert name_at(page, 670, page.box("#plot")["height"] - 16) == "level 19999"
