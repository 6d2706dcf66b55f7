"""The tables, columns, options, constants, flags and Python names of each release are still there.

Run as a program, with the build folder and the sample traces, this prints today's interface.
"""

import json
import re
import subprocess
import sys
import warnings
from importlib import import_module
from pathlib import Path

import pytest

import traceanalysis as ta
from traceanalysis import _abi, _errors

HERE = Path(__file__).resolve().parent
FIRST, *LATER = sorted(HERE.glob("interface-*.json"))
CALLS = (
    "load events reader rank summary merge compare build gpu mpi correlate timeline "
    "compile_timeline write"
)
TYPES = {"i": "int", "f": "real", "O": "text"}


def columns_of(table):
    return [f"{name}: {TYPES[dtype.kind]}" for name, dtype in table.to_pandas().dtypes.items()]


def listed(function, *arguments):
    table = _abi.TableHandle()
    _errors.check(function(*arguments, table))
    return ta.Table._of(table)


def options_of(call):
    """Each option, and each as NAME=CHOICE."""
    found = []
    for option in listed(_abi.lib.tra_options_list, call.encode()):
        choices = option["choices"].split(", ") if option["choices"] else []
        found += [option["name"], *(f"{option['name']}={choice}" for choice in choices)]
    return found


def tables_of(traces):
    gpu, project, archive = traces / "gpu.rpd", traces / "build", traces / "otf2"
    contents = [each.removeprefix("table=") for each in options_of("events") if "table=" in each]
    tables = {name: ta.events(gpu, table=name) for name in contents}
    tables["ranked"] = ta.rank(gpu, sort="bytes")
    tables["parts"] = ta.parts(gpu)
    keys = "stack,detail,category,kind,track,process,file"
    tables["summary"] = ta.summary(gpu, by=keys, percentiles=True, across="track", mergeable=True)
    keys = "rank,host,device,short_name,class,operator,arg:bytes"
    tables["summary with sums"] = ta.summary(gpu, by=keys, sum="bytes", mergeable=True)
    tables["summary across ranks"] = ta.summary(archive, across="rank")
    tables["summary in bins"] = ta.summary(gpu, bins=2)
    tables["options"] = listed(_abi.lib.tra_options_list, None)
    tables["formats"] = listed(_abi.lib.tra_formats_list)
    reports = {
        "build": ta.build(project, explain="*"),
        "build with every option": ta.build(project, by="directory", jobs=2, touch="shop.h"),
        "correlate": ta.correlate(gpu),
        "diff": ta.diff(gpu, gpu),
        "diff of builds": ta.diff(project, project, by="unit", fail_above=5),
        "gpu": ta.gpu(gpu),
        "mpi": ta.mpi(archive),
    }
    for analysis, report in reports.items():
        for name, table in report.items():
            plain = f"{analysis.split()[0]} {name}"
            if plain not in tables:
                tables[plain] = table
            elif table.columns != tables[plain].columns:
                tables[f"{analysis} {name}"] = table
    return tables


def constants():
    text = "".join(path.read_text() for path in sorted(HERE.parents[1].glob("include/*/*.h")))
    found = re.findall(r"\b(TRA_\w+) = (\d+)", text)
    found += re.findall(r'#define (TRA_\w+) "(.*)"', text)
    return [f"{name} = {value}" for name, value in found]


def python_names():
    found = []
    for name in ta.__all__:
        found.append(name)
        if isinstance(value := getattr(ta, name), type):
            found += [f"{name}.{each}" for each in sorted(vars(value)) if each[0] != "_"]
    for module in "dask", "compat.otf2_reader", "compat.trace_parser":
        found += [f"{module}.{name}" for name in import_module(f"traceanalysis.{module}").__all__]
    return found


def interface(build, traces):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = {name: columns_of(table) for name, table in tables_of(traces).items()}
    found |= {f"options of {call}": options_of(call) for call in CALLS.split()}
    found |= {"constants": constants(), "python": python_names()}
    for program in sorted(
        path for path in build.glob("examples/tra-*") if path.is_file() and not path.suffix
    ):
        usage = subprocess.check_output([program, "--help"], text=True)
        found[program.name] = re.findall(r"^  ((?:-\w, )?--[\w-]+)", usage, re.M)
    return found


@pytest.fixture(scope="module")
def today(build_root, sample_traces):
    return interface(build_root, sample_traces)


@pytest.mark.parametrize("frozen", [FIRST, *LATER], ids=lambda path: path.stem)
def test_nothing_of_a_release_is_gone(frozen, today):
    for name, promised in json.loads(frozen.read_text()).items():
        # Those flags may be left out of the help. The last test tries them.
        if not (frozen == FIRST and name.startswith("tra-")):
            assert set(promised) - set(today[name]) == set(), name


def test_the_list_holds_every_table_of_every_report(today):
    for call in CALLS.split():
        for option in today[f"options of {call}"]:
            if option.startswith("table=") and call not in ("events", "reader"):
                assert f"{call.replace('compare', 'diff')} {option.removeprefix('table=')}" in today


def meaning_of(program, spelling):
    """The flag that a spelling stands for, which a complaint about its value names."""
    for word in spelling, f"{spelling}=x":
        said = subprocess.run([program, word], capture_output=True, text=True).stderr
        if found := re.search(r": (--[\w-]+) (needs a|takes no) value", said):
            return found[1]
    return None


def test_every_flag_and_abbreviation_of_the_first_release_is_accepted(build_root):
    for name, promised in json.loads(FIRST.read_text()).items():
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
