#!/usr/bin/env python3
"""Builds a project, follows each kind of advice, rebuilds, and checks that the work fell.

It measures what does not vary between compiles: Clang's counts, and preprocessed lines.

usage: test_advice.py TRA_BUILD TRA_DIFF
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

UNITS = ["one", "two", "three"]
SOURCES = {
    "common.h": """#pragma once
#include <map>
#include <random>
#include <string>
inline int words() { std::map<std::string, int> seen; return ++seen["a"]; }
""",
    "sorted.h": """#pragma once
#include "common.h"
#include <algorithm>
#include <vector>
namespace shop {
template <class T> T median(std::vector<T> all) {
    std::stable_sort(all.begin(), all.end());
    return all[all.size() / 2];
}
}
""",
    **{
        f"{unit}.cpp": f"""#include "sorted.h"
int {unit}(std::vector<std::string> all) {{ return shop::median(all).size() + words(); }}
"""
        for unit in UNITS
    },
}


def build(folder, units=UNITS, flags="", more=""):
    (folder / "build.ninja").write_text(
        "rule cxx\n"
        "  command = clang++ -std=c++17 -ftime-trace -ftime-trace-granularity=50 $flags"
        " -MD -MF $out.d -c $in -o $out\n"
        "  depfile = $out.d\n  deps = gcc\n"
        + more
        + "".join(
            f"build {unit}.o: cxx {unit}.cpp{' | all.pch' if more else ''}\n  flags = {flags}\n"
            for unit in units
        )
    )
    subprocess.run(["ninja", "-C", folder, "-j2"], check=True, stdout=subprocess.DEVNULL)


def report(folder, *flags):
    command = [sys.argv[1], folder, "--format=json", "--strict", "--quiet", *flags]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def table(folder, name, *flags):
    return json.loads(report(folder, "--table", name, *flags))


def counts(folder):
    return {row["unit"]: row["count"] for row in table(folder, "units")}


def preprocessed_lines(folder):
    command = ["clang++", "-std=c++17", "-E", "-P", "one.cpp"]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout.count(b"\n")


def gate(before, after):
    command = [sys.argv[2], before, after, "--by=unit", "--measure=count", "--fail-above=0events"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def remove_an_include(original, folder):
    [advice] = [row for row in table(original, "includes") if row["included"].endswith("/random")]
    assert (Path(advice["includer"]).name, advice["units"]) == ("common.h", len(UNITS)), advice
    lines = SOURCES["common.h"].splitlines(keepends=True)
    del lines[advice["line"] - 1]
    (folder / "common.h").write_text("".join(lines))
    promised = next(row for row in table(folder, "touch", "--touch", "common.h"))
    dry_run = subprocess.run(["ninja", "-C", folder, "-n"], check=True, capture_output=True)
    assert dry_run.stdout.count(b"clang++") == promised["commands"] == len(UNITS)
    build(folder)
    assert preprocessed_lines(folder) < 0.9 * preprocessed_lines(original)
    before, after = counts(original), counts(folder)
    assert all(after[unit] < before[unit] for unit in UNITS), (before, after)
    failed = gate(folder, original)
    assert failed.returncode == 3 and all(f"{unit}, by" in failed.stdout for unit in UNITS)


def declare_extern(original, folder):
    [advice] = [row for row in table(original, "advice") if row["action"] == "extern template"]
    assert advice["name"].startswith("shop::median<"), advice
    declaration = advice["declaration"]
    (folder / "sorted.h").write_text(SOURCES["sorted.h"] + declaration + "\n")
    (folder / "once.cpp").write_text('#include "sorted.h"\n' + re.sub("^extern ", "", declaration))
    build(folder, [*UNITS, "once"])
    before, after = counts(original), counts(folder)
    assert all(after[unit] < before[unit] for unit in UNITS), (before, after)
    for name in "templates", "functions":
        rows = [row for row in table(folder, name) if "shop::median<" in row["name"]]
        assert [row["units"] for row in rows] == [1], rows


def precompile(original, folder):
    advice = table(original, "advice")[0]
    assert (advice["action"], advice["name"]) == ("precompile", "sorted.h"), advice
    assert advice["instantiations_ns"] > 0
    header = "build all.pch: cxx sorted.h\n  flags = -x c++-header -fpch-instantiate-templates\n"
    build(folder, flags="-include-pch all.pch", more=header)
    before, after = counts(original), counts(folder)
    assert all(after[unit] < before[unit] / 4 for unit in UNITS), (before, after)
    subscripts = [
        [
            row["units"]
            for row in table(each, "templates")
            if re.match(r"std::map<.*\[]", row["name"])
        ]
        for each in (original, folder)
    ]
    assert subscripts[0] == [len(UNITS)] and subscripts[1] in ([], [1]), subscripts


def rebuild_unchanged(original, folder):
    saved = folder.parent / "saved.json"
    saved.write_text(report(original))
    (folder / "sorted.h").touch()
    build(folder)
    passed = gate(saved, folder)
    assert passed.returncode == 0, passed


def split_a_unit(folder):
    """One unit is nearly all of the work, so that no load on the machine changes the advice."""
    folder.mkdir()
    halves = [
        f"template <int> struct {name} {{}};\n"
        + "".join(f"{name}<{n}> {name}{n};\n" for n in range(10000))
        for name in ("left", "right")
    ]
    (folder / "big.cpp").write_text("".join(halves))
    (folder / "small.cpp").write_text("int small;\n")
    build(folder, ["big", "small"])
    digest = subprocess.check_output([sys.argv[1], folder, "--width=0", "--quiet"], text=True)
    assert "more cores would not help. To shorten the path, split big.cpp," in digest, digest

    def count_on_path():
        on_path = {row["output"] for row in table(folder, "critical_path")}
        return sum(row["count"] for row in table(folder, "units") if row["output"] in on_path)

    before = count_on_path()
    for name, half in zip(("big", "other"), halves, strict=True):
        (folder / f"{name}.cpp").write_text(half)
    build(folder, ["big", "other", "small"])
    assert count_on_path() == before // 2 > 0


def main():
    with tempfile.TemporaryDirectory() as scratch:
        split_a_unit(Path(scratch) / "split")
        original = Path(scratch) / "original"
        original.mkdir()
        for name, text in SOURCES.items():
            (original / name).write_text(text)
        build(original)
        for follow in remove_an_include, declare_extern, precompile, rebuild_unchanged:
            follow(original, shutil.copytree(original, Path(scratch) / follow.__name__))


if __name__ == "__main__":
    main()
