"""The README and docs/: their examples run, their links lead somewhere, and their lists are whole.

An example is a block of sh or c. Those of Python are run by tests/python/test_manual_python.py.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.M | re.S)


def pages_with(*languages):
    pages = [page for page in PAGES if any(blocks(page, language) for language in languages)]
    return pytest.mark.parametrize("page", pages, ids=[page.name for page in pages])


@pages_with("sh", "c")
def test_examples_run(page, build_root, sample_traces, tmp_path):
    shutil.copytree(sample_traces, tmp_path / "traces")
    environment = os.environ | {"PATH": f"{build_root}/examples:{os.environ['PATH']}"}
    library = build_root / "lib"
    commands = [["bash", "-euo", "pipefail", "-c", script] for script in blocks(page, "sh")]
    for number, source in enumerate(blocks(page, "c")):
        (tmp_path / f"{number}.c").write_text(source)
        compiler = ["cc", "-std=c11", "-Wall", "-Werror", f"-I{ROOT}/include", f"{number}.c"]
        linking = [f"-L{library}", f"-Wl,-rpath,{library}", "-ltraceanalysis"]
        commands += (
            [compiler + linking, ["./a.out"]] if "int main" in source else [[*compiler, "-c"]]
        )
    for command in commands:
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{command[-1]}\n{done.stderr}"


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


def test_links_lead_somewhere():
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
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
