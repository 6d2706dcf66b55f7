"""The Python examples of the README and docs/ run, each page's in one namespace."""

import importlib.util
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
@pytest.mark.parametrize(
    ("needed", "left_out"),
    [("dask", "duckdb"), pytest.param("duckdb", "dask", marks=pytest.mark.arrow_consumers)],
)
def test_examples_run(page, needed, left_out, sample_traces, tmp_path):
    if not importlib.util.find_spec(needed):
        pytest.skip(f"needs {needed}")
    shutil.copytree(sample_traces, tmp_path / "traces")
    blocks = re.findall(r"^```python\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)
    script = "\n".join(block for block in blocks if left_out not in block)
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout
