"""An installed copy, used as downstream projects would: through pkg-config alone."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

TRACE = '[{"ph":"X","name":"InstantiateClass","ts":0,"dur":7500,"args":{"detail":"Box<int>"}}]'
CPP_PROGRAM = """
#include <traceanalysis/traceanalysis.h>
#include <iostream>
#include <memory>
int main(int, char **argv)
{
    tra_input *raw = nullptr;
    tra_table *table = nullptr;
    if (tra_input_new(&raw))
        return 1;
    std::unique_ptr<tra_input, void (*)(tra_input *)> input(raw, tra_input_free);
    if (tra_input_add_path(raw, argv[1]) || tra_input_summarize(raw, nullptr, &table))
        return 1;
    std::cout << tra_version_string() << ": " << tra_table_row_count(table) << " row\\n";
    tra_table_free(table);
}
"""
CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.13)
project(user C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(TRA REQUIRED IMPORTED_TARGET traceanalysis>=1.0)
add_executable(user time_trace.c)
target_link_libraries(user PkgConfig::TRA)
"""


@pytest.fixture(scope="module")
def prefix(build_root, tmp_path_factory):
    staging = tmp_path_factory.mktemp("installed")
    install = ["meson", "install", "-C", build_root, "--no-rebuild", "--destdir", staging]
    subprocess.run(install, check=True, capture_output=True)
    [header] = staging.rglob("traceanalysis.h")
    [description] = staging.rglob("traceanalysis.pc")
    moved = header.parents[2]
    lines = description.read_text().splitlines(keepends=True)
    description.write_text("".join([f"prefix={moved}\n", *lines[1:]]))
    return moved


@pytest.fixture
def shell(prefix, source_root, tmp_path):
    [library] = prefix.rglob("libtraceanalysis.so")
    (tmp_path / "t.json").write_text(TRACE)
    shutil.copy(source_root / "examples/api/time_trace.c", tmp_path)
    # With no other .pc file in sight, as on a machine without our dependencies' -dev packages.
    settings = {
        "PKG_CONFIG_LIBDIR": str(library.parent / "pkgconfig"),
        "LD_LIBRARY_PATH": str(library.parent),
    }

    def run(command):
        done = subprocess.run(
            command,
            shell=True,
            cwd=tmp_path,
            env=os.environ | settings,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_c_links_the_shared_library(shell):
    shell("cc time_trace.c $(pkg-config --cflags --libs traceanalysis)")
    assert shell("./a.out t.json").split() == ["7.5", "ms", "Box<int>"]
    assert "[libtraceanalysis.so.1]" in shell("readelf -d a.out")


def test_c_links_the_static_archive(shell):
    flags = shell("pkg-config --static --cflags --libs traceanalysis").strip()
    shell("cc time_trace.c " + flags.replace("-ltraceanalysis", "-l:libtraceanalysis.a"))
    assert "Box<int>" in shell("./a.out t.json")
    assert "libtraceanalysis" not in shell("readelf -d a.out")


def test_cpp_links_and_sees_the_packaged_version(shell, tmp_path):
    (tmp_path / "user.cpp").write_text(CPP_PROGRAM)
    shell("c++ -std=c++11 user.cpp $(pkg-config --cflags --libs traceanalysis)")
    version = shell("pkg-config --modversion traceanalysis").strip()
    assert shell("./a.out t.json") == f"{version}: 1 row\n"


def test_cmake_finds_it(shell, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(CMAKE_PROJECT)
    shell("cmake -G Ninja -B out . && cmake --build out")
    assert "Box<int>" in shell("out/user t.json")


def test_every_program_is_installed(shell, prefix, source_root):
    names = sorted(Path(source).stem for source in source_root.glob("examples/tra-*.c"))
    assert sorted(path.name for path in (prefix / "bin").iterdir()) == names
    assert "InstantiateClass" in shell(f"{prefix}/bin/tra-summary t.json")
