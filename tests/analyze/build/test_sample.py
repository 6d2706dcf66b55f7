#!/usr/bin/env python3
"""Builds the sample project with ninja and clang++, and checks that the report finds its faults.

usage: test_sample.py TRA_BUILD SAMPLE_FOLDER
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Report = dict[str, list[dict[str, Any]]]


def report_on(folder: Path, *flags: str) -> Any:
    command = [sys.argv[1], str(folder), "--format", "json", "--strict", "--quiet", *flags]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def ninja(folder: Path, *flags: str) -> None:
    subprocess.run(["ninja", "-C", str(folder), *flags], check=True)


def check_causes(report: Report) -> None:
    assert len(report["units"]) == 4
    assert all(0 < unit["total_ns"] <= unit["command_ns"] + 2e6 for unit in report["units"])

    header, advice = report["headers"][0], report["advice"][0]
    assert (header["name"], header["units"]) == ("everything.h", 2), header
    assert (advice["action"], advice["name"]) == ("precompile", "everything.h"), advice
    assert advice["counted_ns"] == header["total_ns"] + advice["instantiations_ns"]
    assert advice["saving_ns"] == advice["counted_ns"] // 2

    [recursive] = [row for row in report["template_sets"] if row["name"] == "Discount<$>"]
    [root] = [row for row in report["templates"] if row["name"].startswith("Discount<12")]
    assert recursive["outer_ns"] == root["total_ns"] < recursive["total_ns"] / 2, recursive
    assert sum(row["self_ns"] > recursive["self_ns"] for row in report["template_sets"]) < 3


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(sys.argv[2], Path(scratch) / "build"))
        ninja(folder)
        report = report_on(folder)
        check_causes(report)
        types = {row["type"]: row["commands"] for row in report["output_types"]}
        assert types == {"compile": 4, "archive": 1, "link": 1}, types
        payers = {(row["unit"], row["via"]) for row in report_on(folder, "--explain", "regex")}
        assert payers == {("obj/orders", "everything.h"), ("obj/stock", "everything.h")}, payers

        (folder / "prices.cpp").touch()
        ninja(folder)
        report = report_on(folder)
        check_causes(report)
        assert [run["commands"] for run in report["runs"]] == [6, 3]
        rebuilt = {"obj/prices.o", "libshop.a", "shop"}
        assert {row["output"] for row in report["commands"]} == rebuilt

        ninja(folder, "-t", "recompact")
        report = report_on(folder)
        assert [run["commands"] for run in report["runs"]] == [3, 3]
        assert {row["output"] for row in report["commands"]} == rebuilt


if __name__ == "__main__":
    main()
