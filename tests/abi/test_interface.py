"""The tables, columns and flags of release 1.0 are all still there.

Run as a program, with the build folder and the sample traces, this prints today's interface.
"""

import json
import re
import subprocess
import sys
import warnings
from pathlib import Path

import traceanalysis as ta

FROZEN = Path(__file__).with_name("interface-1.0.json")
TYPES = {"i": "int", "f": "real", "O": "text"}


def columns_of(table):
    return [f"{name}: {TYPES[dtype.kind]}" for name, dtype in table.to_pandas().dtypes.items()]


def interface(build, traces):
    gpu, project = traces / "gpu.rpd", traces / "build"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tables = {name: ta.events(gpu, table=name) for name in ("spans", "samples", "metadata")}
        tables["ranked"] = ta.rank(gpu, sort="bytes")
        tables["parts"] = ta.parts(gpu)
        keys = "stack,detail,category,kind,track,process,file"
        tables["summary"] = ta.summary(
            gpu, by=keys, percentiles=True, across="track", mergeable=True
        )
        reports = {
            "build": ta.build(project, explain="*"),
            "correlate": ta.correlate(gpu),
            "diff": ta.diff(gpu, gpu),
            "gpu": ta.gpu(gpu),
        }
    for analysis, report in reports.items():
        tables |= {f"{analysis} {name}": table for name, table in report.items()}
    found = {name: columns_of(table) for name, table in tables.items()}
    for program in sorted(path for path in build.glob("examples/tra-*") if path.is_file()):
        usage = subprocess.check_output([program, "--help"], text=True)
        found[program.name] = re.findall(r"^  ((?:-\w, )?--[\w-]+)", usage, re.M)
    return found


def test_no_column_of_the_first_release_is_gone(build_root, sample_traces):
    now = interface(build_root, sample_traces)
    for name, promised in json.loads(FROZEN.read_text()).items():
        assert name.startswith("tra-") or set(promised) <= set(now[name]), name


def meaning_of(program, spelling):
    """The flag that a spelling stands for, which a complaint about its value names."""
    for word in spelling, f"{spelling}=x":
        said = subprocess.run([program, word], capture_output=True, text=True).stderr
        if found := re.search(r": (--[\w-]+) (needs a|takes no) value", said):
            return found[1]
    return None


def test_every_flag_and_abbreviation_of_the_first_release_is_accepted(build_root):
    for name, promised in json.loads(FROZEN.read_text()).items():
        if not name.startswith("tra-"):
            continue
        program = build_root / "examples" / name
        usage = subprocess.check_output([program, "--help"], text=True)
        assert all(f"  {flag} " in usage for flag in promised if "," in flag)
        flags = [flag.split()[-1] for flag in promised]
        for flag in flags:
            for spelling in (flag[:size] for size in range(3, len(flag) + 1)):
                if spelling == flag or sum(each.startswith(spelling) for each in flags) == 1:
                    assert meaning_of(program, spelling) == flag, f"{name} {spelling}"


if __name__ == "__main__":
    entries = interface(Path(sys.argv[1]), Path(sys.argv[2])).items()
    print(
        "{\n"
        + ",\n".join(f"{json.dumps(name)}: {json.dumps(items)}" for name, items in entries)
        + "\n}"
    )
