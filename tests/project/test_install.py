"""An installed copy, away from the prefix that it was built for, used as other projects would."""

import os
import re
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

foreach(refused 0.9 1.99 2.0)
  find_package(traceanalysis ${refused} QUIET)
  if(traceanalysis_FOUND)
    message(FATAL_ERROR "it passed for ${refused}")
  endif()
endforeach()
find_package(traceanalysis 1.1 REQUIRED)
find_package(traceanalysis ${TRA_VERSION} EXACT REQUIRED)
add_executable(shared time_trace.c)
target_link_libraries(shared traceanalysis::traceanalysis)
add_executable(static time_trace.c)
target_link_libraries(static traceanalysis::static)
"""


@pytest.fixture(scope="module")
def prefix(build_root, tmp_path_factory):
    staging = tmp_path_factory.mktemp("installed")
    install = ["meson", "install", "-C", build_root, "--no-rebuild", "--destdir", staging]
    subprocess.run(install, check=True, capture_output=True)
    [header] = staging.rglob("traceanalysis.h")
    return header.parents[2].rename(staging / "moved")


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


@pytest.mark.parametrize("flag", ["", "--define-prefix"])
def test_c_links_the_shared_library(shell, prefix, flag):
    for name, file in ("includedir", "traceanalysis/api.h"), ("libdir", "libtraceanalysis.so"):
        folder = Path(shell(f"pkg-config {flag} --variable={name} traceanalysis").strip())
        assert prefix in (folder / file).resolve(strict=True).parents
    shell(f"cc time_trace.c $(pkg-config {flag} --cflags --libs traceanalysis)")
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


def test_cmake_finds_it(shell, prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(CMAKE_PROJECT)
    shell(f"cmake -G Ninja -B out -DCMAKE_PREFIX_PATH={prefix} . && cmake --build out")
    for program in "user", "shared", "static":
        assert "Box<int>" in shell(f"out/{program} t.json")
        assert ("libtraceanalysis" in shell(f"readelf -d out/{program}")) == (program != "static")


def test_every_program_is_installed(shell, prefix, source_root):
    names = sorted(Path(source).stem for source in source_root.glob("examples/tra-*.c"))
    assert sorted(path.name for path in (prefix / "bin").iterdir()) == names
    alone = f"env -u LD_LIBRARY_PATH {prefix}/bin/tra-summary"
    assert "InstantiateClass" in shell(f"{alone} t.json")
    assert f"=> {prefix}/" in shell(f"env -u LD_LIBRARY_PATH ldd {prefix}/bin/tra-summary")
    [formats] = shell(f"{alone} --version").splitlines()[1:]
    assert {"formats:", "json", "ninja", "otf2", "rocpd"} <= set(formats.split())


def completions(shell, prefix, program, *words):
    script = (
        f". {prefix}/share/bash-completion/completions/{program}; COMP_WORDS=({program} $@); "
        f'COMP_CWORD={len(words)}; $(complete -p {program} | grep -o "_tra[^ ]*"); '
        "echo ${COMPREPLY[@]}"
    )
    return shell(f"bash -c '{script}' bash {' '.join(words)}").split()


def test_man_pages_and_completion_have_the_flags_of_the_help(shell, prefix):
    for program in (prefix / "bin").iterdir():
        flags = re.findall(r"^  (?:-\w, )?(--[\w-]+)", shell(f"{program} --help"), re.M)
        assert len(flags) > 10
        page = f"{prefix}/share/man/man1/{program.name}.1"
        assert shell(f"groff -man -ww -z {page} 2>&1") == ""
        text = shell(f"groff -man -Tascii -P-cbou {page}").partition("\nOPTIONS")[2]
        assert re.findall(r"^ {5,7}(?:-\w, )?(--[\w-]+)", text, re.M) == flags
        assert completions(shell, prefix, program.name, "--") == flags


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        (["--perc"], ["--percentiles"]),
        (["--format", "m"], ["markdown"]),
        (["--format", "=", "c"], ["csv"]),
        (["--scanner", "="], ["auto", "portable", "off"]),
        (["--by", "name,det"], ["name,detail"]),
        (["--percentiles", "t"], []),
    ],
)
def test_completion_of_values(shell, prefix, words, offered):
    assert completions(shell, prefix, "tra-summary", *words) == offered
