"""tra-compile-timeline's flags and defaults."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

PROGRAM = Path(os.environ.get("TRA_BUILD", "build")).resolve() / "examples/tra-compile-timeline"
LOG = (
    "# ninja log v5\n"
    "0\t300\t0\tquick.o\ta1\n"
    "0\t4999\t0\tnearly.o\ta2\n"
    "300\t5300\t0\tslow.o\ta3\n"
    "5300\t12000\t0\tlibapp.so\ta4\n"
)


@pytest.fixture
def build(tmp_path: Path) -> Path:
    (tmp_path / ".ninja_log").write_text(LOG)
    return tmp_path


def run(folder: Path, *arguments: str) -> "subprocess.CompletedProcess[str]":
    command = [str(PROGRAM), *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def commands_on(page: Path) -> set[str]:
    [text] = re.findall(r'type="application/json">(.*?)</script>', page.read_text("utf-8"))
    data = json.loads(text)
    return {data["strings"][name] for name in data["spans"]["name"]}


def test_needs_no_arguments_in_an_rccl_checkout(tmp_path: Path) -> None:
    release, tools = tmp_path / "build/release", tmp_path / "tools/time-trace"
    release.mkdir(parents=True)
    tools.mkdir(parents=True)
    (release / "time_trace.log").write_text(LOG)
    result = run(tools)
    assert (result.returncode, result.stdout) == (0, "wrote RCCL-compile-timeline.html\n")
    assert commands_on(tools / "RCCL-compile-timeline.html") == {"slow.o"}


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["--log_file_path", ".ninja_log", "--include_linking"], {"slow.o", "libapp.so"}),
        (["--log_file_path=.", "--min_val", "0.5"], {"nearly.o", "slow.o"}),
        ([".", "--min_val=0"], {"quick.o", "nearly.o", "slow.o"}),
    ],
)
def test_flags_choose_the_commands(build: Path, arguments: list[str], shown: set[str]) -> None:
    assert run(build, *arguments, "-o", "out.html").returncode == 0
    assert commands_on(build / "out.html") == shown


def test_says_when_the_threshold_hides_everything(build: Path) -> None:
    result = run(build, ".", "--min_val", "60", "-o", "out.html")
    assert result.returncode == 0
    assert "every command is hidden" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "time_trace.log, does not exist; give a .ninja_log or a build folder"),
        (["missing.log"], 1, "missing.log"),
        ([".", "--log_file_path", "."], 2, "give the log once"),
        *(([".", "--min_val", bad], 2, "number of seconds") for bad in ["5m", "-1", "", "1.2.3"]),
    ],
)
def test_explains_mistakes(build: Path, arguments: list[str], status: int, message: str) -> None:
    result = run(build, *arguments)
    assert result.returncode == status
    assert message in result.stderr
    assert not list(build.glob("*.html"))
