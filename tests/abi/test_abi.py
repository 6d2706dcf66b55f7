"""The promise that programs built against any release keep working. See docs/compatibility.md."""

import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
HEADERS = sorted((ROOT / "include/traceanalysis").glob("*.h"))
BASELINES = sorted(HERE.glob("libtraceanalysis-*.abi"))
each_baseline = pytest.mark.parametrize("baseline", BASELINES, ids=lambda path: path.stem)


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def declared():
    text = "".join(header.read_text() for header in HEADERS)
    return set(re.findall(r"^TRA_API [^;(]*?\b(tra_\w+)\(", text, re.M))


def defined_in(*arguments):
    symbols = [line.split() for line in output_of("nm", "--defined-only", *arguments).splitlines()]
    return {
        fields[2].partition("@")[0] for fields in symbols if len(fields) == 3 and fields[1] != "A"
    }


def test_headers_version_script_and_library_agree(build_root):
    listed = set(re.findall(r"(tra_\w+);", (ROOT / "lib/traceanalysis.map").read_text()))
    assert declared() == listed == defined_in("-D", build_root / "lib/libtraceanalysis.so")


def test_the_archive_claims_only_our_names(build_root):
    names = defined_in("-g", build_root / "lib/libtraceanalysis.a")
    assert names > declared()
    assert [name for name in names if not name.startswith(("tra_", "__", "DW."))] == []


@pytest.mark.parametrize("language", [["cc", "-xc", "-std=c99"], ["c++", "-xc++", "-std=c++11"]])
def test_each_header_compiles_alone(language):
    checks = ["-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-pedantic", f"-I{ROOT}/include", "-"]
    for header in HEADERS:
        assert (
            output_of(*language, *checks, input=f"#include <traceanalysis/{header.name}>\n") == ""
        )


@pytest.mark.parametrize(
    "compiler",
    [["c++", "-std=c++17", "-fsanitize=address,undefined"], ["clang++", "-std=c++20"]],
    ids=["c++", "clang++"],
)
def test_a_cpp_program_written_for_1_1_still_runs(compiler, build_root, tmp_path):
    library = build_root / "lib"
    checks = [
        "-Wall",
        "-Wextra",
        "-Wshadow",
        "-Wconversion",
        "-Wold-style-cast",
        "-Werror",
        "-pedantic",
    ]
    linking = [f"-L{library}", f"-Wl,-rpath,{library}", "-ltraceanalysis"]
    output_of(
        *compiler, *checks, f"-I{ROOT}/include", HERE / "whole_api_1_1.cpp", *linking, cwd=tmp_path
    )
    output_of(tmp_path / "a.out", tmp_path)


def test_the_cpp_header_alone_defines_no_symbol(tmp_path):
    source = "#include <traceanalysis/traceanalysis.hpp>\n"
    compiler = ["c++", "-xc++", "-std=c++17", f"-I{ROOT}/include", "-c", "-", "-o", "alone.o"]
    output_of(*compiler, input=source, cwd=tmp_path)
    assert defined_in("-g", tmp_path / "alone.o") == set()


@pytest.mark.skipif(not shutil.which("clang-tidy"), reason="needs clang-tidy")
def test_the_cpp_header_passes_the_linter():
    """The build compiles no C++, so the lint of its commands never sees the header."""
    header = ROOT / "include/traceanalysis/traceanalysis.hpp"
    output_of("clang-tidy", "--quiet", header, "--", "-xc++", "-std=c++17", f"-I{ROOT}/include")


@each_baseline
def test_the_frozen_programs_use_every_function_of_a_release(baseline):
    frozen = set(re.findall(r"<elf-symbol name='(\w+)'", baseline.read_text()))
    programs = "".join(path.read_text() for path in HERE.glob("whole_api_*.c"))
    used = set(re.findall(r"\b(tra_\w+)\(", programs))
    assert len(frozen) > 90
    assert frozen - used == set()


@pytest.fixture(scope="module")
def described(build_root):
    """The library's ABI as abidw sees it. That takes debugging information, which run.sh builds."""
    if not shutil.which("abidw") or platform.machine() != "x86_64":
        pytest.skip("needs abigail-tools on x86-64")
    description = output_of(HERE / "describe.sh", build_root)
    if "<function-decl name='tra_input_summarize'" not in description:
        pytest.skip("needs a build with -Ddebug=true")
    return description


def abidiff(baseline, description, folder):
    (folder / "now.abi").write_text(description)
    command = ["abidiff", "--no-added-syms", baseline, folder / "now.abi"]
    return subprocess.run(command, capture_output=True, text=True)


@each_baseline
def test_the_abi_is_that_of_the_baseline(baseline, described, tmp_path):
    done = abidiff(baseline, described, tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("change", "mark"),
    [
        ("", "D"),
        ("int32_t tra_table_row_count(const tra_table *table) { return table != 0; }", "C"),
    ],
)
@pytest.mark.usefixtures("described")
def test_the_check_catches_a_break(change, mark, tmp_path):
    (tmp_path / "lib").mkdir()
    source = "#include <stdint.h>\ntypedef struct tra_table tra_table;\n"
    source += change + "\nvoid tra_text_free(char *text) {}"
    linking = f"-Wl,-soname,libtraceanalysis.so.1,--version-script={ROOT}/lib/traceanalysis.map"
    (tmp_path / "broken.c").write_text(source)
    output_of(
        "cc",
        "-g",
        "-shared",
        "-fPIC",
        linking,
        "broken.c",
        "-o",
        "lib/libtraceanalysis.so",
        cwd=tmp_path,
    )
    done = abidiff(BASELINES[0], output_of(HERE / "describe.sh", tmp_path), tmp_path)
    assert done.returncode != 0
    assert re.search(rf"\[{mark}\] 'function \w+ tra_table_row_count", done.stdout)
