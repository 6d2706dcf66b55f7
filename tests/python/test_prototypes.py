"""The binding covers the whole C API, and agrees with its headers."""

import ctypes
import re
import subprocess
import sys
from typing import Any

import pytest

import traceanalysis as ta
from made_traces import ROOT
from traceanalysis import _abi, _analyses, _options, _trace

HEADERS = "".join(path.read_text() for path in (ROOT / "include/traceanalysis").glob("*.h"))
SCALARS = {
    "void": None,
    "int32_t": ctypes.c_int32,
    "int64_t": ctypes.c_int64,
    "size_t": ctypes.c_size_t,
    "double": ctypes.c_double,
    "char*": ctypes.c_char_p,
    "tra_error*": _abi.ErrorHandle,
    "tra_input*": _abi.InputHandle,
    "tra_options*": _abi.OptionsHandle,
    "tra_reader*": _abi.ReaderHandle,
    "tra_report*": _abi.ReportHandle,
    "tra_sampler*": _abi.SamplerHandle,
    "tra_table*": _abi.TableHandle,
    "tra_trace*": _abi.TraceHandle,
    "tra_progress_fn": _abi.ProgressFunction,
    "tra_read_fn": _abi.ReadFunction,
    "tra_batch_fn": _abi.BatchFunction,
}


def agrees(declared: str, bound: Any) -> bool:
    declared = re.sub(r"\bconst\b|\s", "", declared)
    if bound in (ctypes.c_void_p, ctypes.py_object, _abi.TextHandle):
        return declared.endswith("*")
    if declared in SCALARS:
        return bound is SCALARS[declared]
    if declared.startswith("struct"):
        return declared == f"struct{bound._type_.__name__}*"
    return declared.endswith("*") and agrees(declared[:-1], bound._type_)


def test_every_exported_function_has_a_prototype() -> None:
    listed = re.findall(r"(tra_\w+);", (ROOT / "lib/traceanalysis.map").read_text())
    assert sorted(_abi.PROTOTYPES) == sorted(listed)
    assert all(getattr(_abi.lib, name) for name in listed)


def test_prototypes_agree_with_the_headers() -> None:
    declarations = re.findall(r"^TRA_API ([^(]*?)(tra_\w+)\(([^)]*)\);", HEADERS, re.MULTILINE)
    assert len(declarations) == len(_abi.PROTOTYPES)
    for result, name, parameters in declarations:
        types = [re.sub(r"\w+$", "", each) for each in parameters.split(",") if each != "void"]
        for declared, bound in zip([result, *types], _abi.PROTOTYPES[name], strict=True):
            assert agrees(declared, bound), f"{name}: {declared}"


def test_the_header_names_every_option() -> None:
    declared = set(re.findall(r'#define TRA_OPTION_\w+ "(.*)"', HEADERS))
    assert {name.rstrip("_").replace("_", "-") for name in _options.list_options(None)} == declared


def test_each_function_is_typed_with_the_keywords_of_its_call() -> None:
    renamed = {
        "show": "timeline",
        "read": "reader",
        "parts": "load",
        "merge_summaries": "merge",
        "diff": "compare",
        "convert": "timeline",
    }
    functions = {
        name: function
        for name, function in vars(_analyses).items()
        if name in ta.__all__ and "options" in getattr(function, "__annotations__", ())
    }
    assert len(functions) >= 13
    for name, function in functions.items():
        typed = getattr(_options, function.__annotations__["options"][len("Unpack[") : -1])
        listed = _options.list_options(renamed.get(name, name))
        assert typed.__annotations__.keys() - {"progress"} == listed.keys(), name


def test_enumerations_agree_with_the_headers() -> None:
    def values(prefix: str) -> dict[str, int]:
        found = re.findall(rf"TRA_{prefix}_(\w+) = (\d+)", HEADERS)
        return {name.lower(): int(value) for name, value in found}

    assert values("ERROR") == {code.name.lower(): code for code in ta.ErrorCode}
    assert values("FLAG") == {name: 1 << bit for bit, name in enumerate(_trace._FLAGS)}
    for prefix, names in [
        ("KIND", (*_trace._KINDS, "sample")),
        ("TRACK", _trace._TRACK_TYPES),
        ("METRIC", _trace._MODES),
        ("FRAME", _trace._ROLES),
    ]:
        assert values(prefix) == {name: number for number, name in enumerate(names)}


def test_the_package_needs_only_the_standard_library() -> None:
    script = "import traceanalysis as ta; print(len(ta.summary(b'[]')), ta.__version__)"
    done = subprocess.run([sys.executable, "-S", "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["0", ta.__version__], done.stderr


def test_a_missing_library_says_what_to_do() -> None:
    environment = {"PYTHONPATH": str(ROOT / "python"), "TRACEANALYSIS_LIBRARY": "/no/such.so"}
    command = [sys.executable, "-B", "-c", "import traceanalysis"]
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert "ImportError: cannot load libtraceanalysis (/no/such.so" in done.stderr


@pytest.mark.parametrize("release", ["1_0", "1_1"])
def test_a_program_written_for_a_release_still_runs(release: str) -> None:
    subprocess.run([sys.executable, ROOT / f"tests/abi/whole_api_{release}.py"], check=True)
