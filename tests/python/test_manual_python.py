"""The Python examples of the README and docs/ print what they show. A page's share a namespace."""

import importlib.util
import os
import shutil
import subprocess
import sys

import pytest
from manual import ROOT, WIDTH, examples


@pytest.mark.parametrize(
    "page", ["README.md", "docs/drop-in.md", "docs/python.md", "docs/reports.md"]
)
@pytest.mark.parametrize(
    ("needed", "left_out"),
    [("dask", "duckdb"), pytest.param("duckdb", "dask", marks=pytest.mark.arrow_consumers)],
)
def test_examples_run(page, needed, left_out, sample_traces, tmp_path):
    if not importlib.util.find_spec(needed):
        pytest.skip(f"needs {needed}")
    shutil.copytree(sample_traces, tmp_path / "traces")
    found = [each for each in examples(ROOT / page, "python") if left_out not in each.code]
    script = "print(end='\\f')\n".join(example.code for example in found)
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=os.environ | WIDTH,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    for example, printed in zip(found, done.stdout.split("\f"), strict=True):
        example.check(printed)
