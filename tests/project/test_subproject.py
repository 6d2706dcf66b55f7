"""What the library adds to a meson project that has it as a subproject, and what a cross build
makes. These only configure; minimal.sh compiles and runs."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest


def configure(source, build, *options):
    done = subprocess.run(
        ["meson", "setup", build, source, *options], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return lambda name: json.loads((build / f"meson-info/intro-{name}.json").read_text())


@pytest.mark.parametrize(
    ("options", "linked"),
    [
        ([], "so"),
        (["-Dlink=static"], "a"),
        (["-Ddefault_library=static"], "a"),
    ],
)
def test_a_host_gets_the_library_that_it_asks_for_and_no_more(
    options, linked, source_root, tmp_path
):
    host, build = tmp_path / "host", tmp_path / "build"
    shutil.copytree(source_root / "tests/project/host", host)
    shutil.copy(source_root / "examples/api/time_trace.c", host)
    (host / "subprojects").mkdir()
    (host / "subprojects/traceanalysis").symlink_to(source_root)
    about = configure(host, build, "--force-fallback-for=traceanalysis", *options)

    [rule] = re.findall(r"^build host: .*", (build / "build.ninja").read_text(), re.M)
    assert set(re.findall(r"libtraceanalysis\.(a|so)\b", rule)) == {linked}
    assert about("tests") == []
    built = [target for target in about("targets") if target["build_by_default"]]
    assert {target["name"] for target in built} == {"host", "traceanalysis"}
    installed = {Path(path).name.partition(".so")[0] for path in about("installed").values()}
    assert installed == ({"host", "libtraceanalysis"} if linked == "so" else {"host"})


def test_a_cross_build_runs_nothing_that_it_made(source_root, tmp_path):
    (tmp_path / "cross.ini").write_text(
        "[binaries]\nc = 'cc'\nar = 'ar'\nstrip = 'strip'\npkgconfig = 'pkg-config'\n"
        "[properties]\nneeds_exe_wrapper = true\n"
    )
    options = ["--cross-file", tmp_path / "cross.ini", "-Dtests=disabled"]
    about = configure(source_root, tmp_path / "build", *options)
    installed = {Path(path).name for path in about("installed").values()}
    assert {"tra-gpu", "traceanalysis.pc", "traceanalysis-config.cmake"} <= installed
    assert "tra-gpu.1" not in installed
