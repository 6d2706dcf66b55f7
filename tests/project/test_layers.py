"""The order of the folders of lib/, and what each may know."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIB = ROOT / "lib"
ORDER = ["base", "model", "table", "formats", "read", "link", "analyze", "write"]
SOURCES = {path.relative_to(LIB): path.read_text() for path in LIB.glob("*/**/*.[ch]")}


def test_the_manual_lists_the_folders_in_order():
    manual = (ROOT / "docs/architecture.md").read_text()
    assert re.findall(r"^\| `lib/(\w+)/`", manual, re.M) == ORDER
    assert {path.parts[0] for path in SOURCES} == set(ORDER)


def test_a_folder_includes_only_from_those_before_it():
    backwards = [
        f"{path} includes {header}"
        for path, text in SOURCES.items()
        for header, folder in re.findall(r'^#include "((\w+)/[^"]+)"', text, re.M)
        if ORDER.index(folder) > ORDER.index(path.parts[0])
    ]
    assert backwards == []


def test_no_formats_name_is_compared_outside_formats():
    names = {
        name
        for path, text in SOURCES.items()
        if path.parts[0] == "formats"
        for name in re.findall(r'const tra_format \w+ = \{\s*\.name = "([\w-]+)"', text)
    }
    assert {"json", "ninja", "otf2", "rocpd", "memory"} <= names
    comparison = re.compile(rf'(?:strcmp|tra_text_equals)\([^;]*format[^;]*"({"|".join(names)})"')
    found = [
        str(path)
        for path, text in SOURCES.items()
        if path.parts[0] != "formats" and comparison.search(text)
    ]
    assert found == []
