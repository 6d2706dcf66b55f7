"""That the pages draw and answer in Firefox too. What they show is tested in Chromium."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from firefox import ENTER, Firefox
from pages import EXAMPLES, HOSTILE_NAME, PROGRAM


@pytest.fixture(scope="module")
def firefox(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Firefox]:
    program = shutil.which("firefox-esr")
    if not program:
        pytest.skip("firefox-esr is not on PATH")
    started = Firefox(program, tmp_path_factory.mktemp("firefox"))
    yield started
    started.close()


def write_page(folder: Path, program: str, *flags: str) -> Path:
    source, page = folder / "trace.json", folder / "page.html"
    source.write_text(PROGRAM)
    subprocess.run([EXAMPLES / program, source, *flags, "-o", page], check=True)
    return page


def test_the_timeline_draws_and_answers(firefox: Firefox, tmp_path: Path) -> None:
    firefox.open(write_page(tmp_path, "tra-convert"))
    assert firefox.texts("td.name") == ["main", "parse", HOSTILE_NAME]
    pixel = "document.getElementById('plot').getContext('2d').getImageData(600, 39, 1, 1)"
    assert firefox.evaluate(f"{pixel}.data[3]") == 255
    firefox.type("#search", f"parse{ENTER}f")
    assert firefox.texts("#found, #range") == ["1 / 2", "360 µs in view"]
    assert firefox.texts("#selection dd")[:2] == ["300 µs", "vector.h"]
    firefox.click("#fold-all")
    firefox.click("td.longest .link")
    assert firefox.texts("#selection h2") == ["main"]
    assert firefox.evaluate("window.errors") == []


def test_a_report_draws_and_answers(firefox: Firefox, tmp_path: Path) -> None:
    firefox.open(write_page(tmp_path, "tra-summary", "--by", "stack"))
    firefox.click(".flame button:last-child")
    assert firefox.texts(".flame button") == ["all: 1.00 ms", "main", HOSTILE_NAME]
    firefox.click("th:nth-child(2)")
    assert firefox.texts("td.name")[0] == "parse"
    assert firefox.evaluate("window.errors") == []
