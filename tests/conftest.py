"""Fixtures that the tests of several folders share. tests/run.sh sets TRA_BUILD."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def source_root():
    return ROOT


@pytest.fixture(scope="session")
def build_root():
    return Path(os.environ.get("TRA_BUILD", ROOT / "build")).resolve()


@pytest.fixture(scope="session")
def sample_traces(build_root, tmp_path_factory):
    """The quickstart's traces: build/, otf2/ and gpu.rpd."""
    traces = tmp_path_factory.mktemp("samples") / "traces"
    subprocess.run([ROOT / "examples/samples/make-traces.sh", build_root, traces], check=True)
    return traces
