"""Launches, messages and the critical path on the timeline page."""

import json
from pathlib import Path

import pytest
from pages import (
    FIRST_ROW,
    HOSTILE_NAME,
    Opener,
    across,
    at,
    colour_at,
    flow,
    name_at,
    ninja_log,
    search,
    selected,
    span,
)

CRITICAL_COLOUR = [201, 24, 43, 255]
CLEAR = [0, 0, 0, 0]
HOST_ROW = FIRST_ROW + 52


def launches() -> str:
    """Many calls in one pixel, whose kernels run much later."""
    events = [span("first", 0, 1)]
    for i in range(50):
        link = {"correlation": i + 1}
        on_gpu = {"cat": "kernel", "pid": 0, "args": {**link, "device": 0, "stream": 1}}
        events.append(span(f"call {i}", 200_000 + i, 1, cat="cuda_runtime", args=link))
        events.append(span(f"kernel {i}", 900_000 + 2000 * i, 2000, **on_gpu))
    return json.dumps(events)


def test_details_link_a_kernel_and_its_launch(open_page: Opener) -> None:
    page = open_page(launches())
    search(page, '"kernel 20"')
    assert page.facts("#selection")["Launched by"].startswith("call 20 740 ms earlier")
    page.click("#selection .link")
    assert selected(page) == "call 20"
    assert page.text("#range") == "41.0 µs in view"
    assert name_at(page, across(page, 0.5), HOST_ROW) == "call 20"
    assert page.facts("#selection")["Launches"].startswith("kernel 20 740 ms later")
    page.click("#selection .link")
    assert selected(page) == "kernel 20"


def test_a_click_on_an_outline_selects_that_span(open_page: Opener) -> None:
    page = open_page(launches())
    page.click_at(*at(page, across(page, 0.941)))
    kernel = selected(page)
    assert kernel in ("kernel 20", "kernel 21")
    page.click_at(*at(page, across(page, 0.2), HOST_ROW))
    assert selected(page) == kernel.replace("kernel", "call")


def test_each_of_many_edges_has_a_link(open_page: Opener) -> None:
    source = span("source", 0, 10)
    targets = [span(f"{HOSTILE_NAME} {i}", 20 + i, 1, tid=2) for i in range(9)]
    edges = [end for i in range(9) for end in flow(i + 1, source, targets[i])]
    page = open_page(json.dumps([source, *targets, *edges]))
    search(page, "source")
    assert page.texts("#selection .link")[3:] == [f"{HOSTILE_NAME} 3", "5 more"]
    page.click("#selection dd:nth-of-type(6) .link")
    assert page.texts("#selection .link") == [target["name"] for target in targets]
    assert page.evaluate("document.querySelectorAll('b').length") == 0


def write_messages(folder: Path, times: list[tuple[int, int]]) -> Path:
    """Rank 0 sends at the first of each pair of times, and rank 1 has the message at the second."""
    otf2 = pytest.importorskip("otf2")
    with otf2.writer.open(str(folder), timer_resolution=10**9) as trace:
        define = trace.definitions
        node = define.system_tree_node("node")
        groups = [define.location_group(f"MPI Rank {i}", system_tree_parent=node) for i in (0, 1)]
        threads = [define.location("main", group=group) for group in groups]
        mpi = {"paradigm": otf2.Paradigm.MPI}
        define.group("all", group_type=otf2.GroupType.COMM_LOCATIONS, members=threads, **mpi)
        members = define.group("w", group_type=otf2.GroupType.COMM_GROUP, members=[0, 1], **mpi)
        world = define.comm("MPI_COMM_WORLD", group=members)
        send, receive, end = (
            define.region(name, **mpi) for name in ("MPI_Send", "MPI_Recv", "MPI_Finalize")
        )
        sender, receiver = map(trace.event_writer_from_location, threads)
        now = 0
        for sent, received in times:
            sender.enter(sent, send)
            sender.mpi_send(sent, 1, world, 0, 64)
            sender.leave(sent + 100, send)
            receiver.enter(now, receive)
            receiver.mpi_recv(now := received, 0, world, 0, 64)
            receiver.leave(now, receive)
        receiver.enter(now + 100, end)
        receiver.leave(now + 200, end)
    return folder


def test_a_message_is_an_arrow_from_its_send_to_its_arrival(
    open_page: Opener, tmp_path: Path
) -> None:
    page = open_page(write_messages(tmp_path / "run", [(200, 800)]))
    assert "1 message" in page.text("#legend")
    # A fifth of the way down the arrow, where the sender's track is empty.
    point = across(page, 0.32), FIRST_ROW + 10
    assert colour_at(page, *point) != CLEAR
    page.click("#legend .link")
    assert colour_at(page, *point) == CLEAR
    page.click_at(*at(page, across(page, 0.25)))
    assert (
        page.facts("#selection")["Message to"] == "MPI_Recv 600 ns later, on MPI Rank 1 \u203a main"
    )
    page.click("#selection .link")
    assert page.facts("#selection")["Message from"].startswith("MPI_Send 600 ns earlier")


def test_too_many_arrows_are_not_drawn_and_the_page_says_so(
    open_page: Opener, tmp_path: Path
) -> None:
    times = [(200 * i, 200 * i + 100 * i // 3 + 500) for i in range(5000)]
    page = open_page(write_messages(tmp_path / "run", times))
    page.resize(1900, 700)
    assert "zoom in" in page.text("#crowded")
    page.press(*"w" * 6)
    assert page.text("#crowded") == ""


@pytest.mark.parametrize(("needs", "length"), [("slow.o quick.o", 2), ("quick.o", 1)])
def test_the_critical_path_is_marked(
    open_page: Opener, tmp_path: Path, needs: str, length: int
) -> None:
    build = tmp_path / "build"
    build.mkdir()
    (build / "build.ninja").write_text(
        f"rule r\n  command = r\nbuild slow.o: r\nbuild quick.o: r\nbuild app: r {needs}\n"
    )
    commands = (0, 200, "quick.o"), (0, 800, "slow.o"), (800, 1000, "app")
    (build / ".ninja_log").write_text(ninja_log(*commands))
    page = open_page(build)
    assert f"Critical path: {length} command" in page.text("#legend")
    page.click("#view-files")
    assert [name_at(page, 600, y) for y in (10, 32)] == ["quick.o", "slow.o"]
    quick, slow = (colour_at(page, across(page, 0.15), y) for y in (1, 23))
    assert quick != slow == CRITICAL_COLOUR
    page.click("#legend .link")
    assert (selected(page), page.text("#found")) == ("slow.o", f"1 / {length}")
    assert page.facts("#selection")["Critical path"] == f"command 1 of {length}"
