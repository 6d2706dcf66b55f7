"""The README and docs/: their examples print what they show, their links lead somewhere, and their
lists are whole. The Python examples are run by tests/python/test_manual_python.py.
"""

import json
import os
import re
import shutil
import subprocess

import pytest
from manual import PAGES, ROOT, WIDTH, Example, examples


def pages_with(*languages):
    pages = [page for page in PAGES if any(examples(page, language) for language in languages)]
    return pytest.mark.parametrize("page", pages, ids=[page.name for page in pages])


@pages_with("sh", "c", "cpp")
def test_examples_print_what_is_shown(page, build_root, sample_traces, tmp_path):
    shutil.copytree(sample_traces, tmp_path / "traces")
    environment = os.environ | WIDTH | {"PATH": f"{build_root}/examples:{os.environ['PATH']}"}
    library = build_root / "lib"

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{command[-1]}\n{done.stderr}"
        return done.stdout

    for example in examples(page, "sh"):
        example.check(run("bash", "-euo", "pipefail", "-c", example.code))
    for language, command in ("c", ["cc", "-std=c11"]), ("cpp", ["c++", "-std=c++17"]):
        source = f"example.{language}"
        compiler = [*command, "-Wall", "-Werror", f"-I{ROOT}/include", source]
        for example in examples(page, language):
            (tmp_path / source).write_text(example.code)
            if "int main" in example.code:
                run(*compiler, f"-L{library}", f"-Wl,-rpath,{library}", "-ltraceanalysis")
                example.check(run("./a.out"))
            else:
                run(*compiler, "-c")


@pytest.mark.parametrize(
    ("shown", "varies", "agrees"),
    [
        ("name  total\n...\ng      3 us\n", False, True),
        ("name  total\n...\ng      4 us\n", False, False),
        ("name  total\nf      2 ms\n", False, False),
        ("g 1.50 s\nf 1,000 ns\nna...\n", True, True),
        ("h 3 us\n", True, False),
        ("name total self\n", True, False),
    ],
)
def test_wrong_output_is_caught(shown, varies, agrees):
    assert (
        Example("", shown, varies).agrees_with("name  total\nf      2 ms\ng      3 us\n") == agrees
    )


def test_no_output_of_a_program_goes_unchecked():
    for page in PAGES:
        if examples(page, "sh"):
            found = [each for kind in ("sh", "c", "cpp", "python") for each in examples(page, kind)]
            checked = sum(bool(example.shown) for example in found)
            assert checked == page.read_text().count("```text"), page.name


@pytest.mark.parametrize(
    ("example", "arguments"),
    [
        ("ninja", ["traces/build/.ninja_log"]),
        ("otf2", ["traces/otf2"]),
        ("rocpd", ["traces/gpu.rpd"]),
        ("sampler", ["out.html"]),
        ("time_trace", ["traces/build"]),
        ("timeline", ["out.pftrace"]),
    ],
)
def test_api_examples_run(example, arguments, build_root, sample_traces, tmp_path):
    (tmp_path / "traces").symlink_to(sample_traces)
    command = [build_root / f"examples/api-{example}", *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert done.stdout or (tmp_path / arguments[0]).stat().st_size


def anchors(page):
    """As GitHub makes them."""
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken
    for page in PAGES[1:]:
        index = ROOT / ("docs/formats.md" if page.parent.name == "formats" else "README.md")
        assert f"({page.relative_to(index.parent)})" in index.read_text()


def test_every_code_is_explained():
    header = (ROOT / "include/traceanalysis/error.h").read_text()
    page = (ROOT / "docs/diagnostics.md").read_text()
    codes = re.findall(r"TRA_(ERROR|DIAGNOSTIC)_(\w+) = (\d+)", header)
    assert len(codes) > 30
    for family, name, number in codes:
        assert f"| {number} | `{name if family == 'ERROR' else name.lower()}` |" in page


@pytest.mark.parametrize(
    ("page", "command"),
    [
        ("build-report.md", "tra-build build"),
        ("correlation.md", "tra-correlate gpu.rpd"),
        ("gpu-report.md", "tra-gpu gpu.rpd"),
        ("gpu-report.md", "tra-gpu pytorch --shapes"),
        ("mpi-report.md", "tra-mpi otf2"),
        ("programs.md", "tra-diff pytorch/rank0.json pytorch/rank2.json"),
        ("programs.md", "tra-events gpu.rpd --top 1"),
        ("programs.md", "tra-summary otf2 --percentiles --across rank"),
    ],
)
def test_every_column_is_defined(page, command, build_root, sample_traces):
    program, *arguments = command.split()
    printed = subprocess.check_output(
        [build_root / "examples" / program, *arguments, "--format", "json"], cwd=sample_traces
    )
    result = json.loads(printed)
    tables = result.values() if isinstance(result, dict) else [result]
    columns = {column for rows in tables for row in rows[:1] for column in row}
    assert len(columns) > 5
    assert not columns - set(re.findall(r"`(\w+)`", (ROOT / "docs" / page).read_text()))
