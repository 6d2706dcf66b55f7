import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from browser import Browser, Page
from pages import EXAMPLES, Opener


@pytest.fixture(scope="session")
def browser(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Browser]:
    program = shutil.which("chromium")
    if not program:
        pytest.skip("chromium is not on PATH")
    started = Browser(program, tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


@pytest.fixture
def open_page(browser: Browser, tmp_path: Path) -> Iterator[Opener]:
    """Opens the page of a trace's text or path. It must log nothing and fetch nothing."""
    pages: list[Page] = []

    def opener(
        trace: str | Path, *flags: str, program: str = "tra-convert", dark: bool = False
    ) -> Page:
        source, output = tmp_path / "trace", tmp_path / "page.html"
        if isinstance(trace, Path):
            source = trace
        else:
            source.write_text(trace)
        subprocess.run([EXAMPLES / program, source, *flags, "-o", output], check=True)
        pages.append(Page(browser, output, dark=dark))
        return pages[-1]

    yield opener
    for page in pages:
        page.settle()
        complaints, requests = page.complaints(), page.requests()
        page.close()
        assert complaints == []
        assert requests == [page.url]
