"""Stands in for the script otf2_reader.py. docs/drop-in.md says where the two differ."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Sequence
from typing import Any

import numpy
import pandas

from .._analyses import events
from .._convert import StrPath
from .._otf2 import object_array
from ._otf2_definitions import Attribute, Definitions, Location, Region, Registry
from ._otf2_enums import LocationGroupType, LocationType, Paradigm, RegionFlag, RegionRole, Type

__all__ = [
    "LocationGroupType",
    "LocationType",
    "OTF2Reader",
    "Paradigm",
    "Reader",
    "RegionFlag",
    "RegionRole",
    "Type",
    "read_trace",
]

_SPAN_COLUMNS = ("name", "depth", "start_ns", "end_ns", "flags", "arguments")
_NO_CATEGORY = "unk"


class Reader:
    """One archive's definitions. It holds no file open."""

    def __init__(self, path: StrPath) -> None:
        with events(path, table="definitions") as table:
            archives = len(set(table["file"]))
            if archives != 1:
                raise ValueError(f"{os.fspath(path)}: expected one OTF2 archive, found {archives}")
            self.definitions = Definitions(table)

    @property
    def timer_resolution(self) -> int:
        """Ticks per second. The frame's times are nanoseconds whatever this is."""
        return self.definitions.clock_properties.timer_resolution

    def close(self) -> None:
        """Does nothing."""

    def __enter__(self) -> Reader:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _value(definitions: Definitions, attribute: Attribute, value: Any) -> Any:
    """Undoes what JSON did to an attribute's value, and follows a reference."""
    if value is None:
        return math.nan
    if attribute.type is None:
        return value
    if attribute.type in (Type.UINT64, Type.INT64):
        return int(value)
    references: tuple[tuple[Any, Registry[Any]], ...] = (
        (Type.REGION, definitions.regions),
        (Type.LOCATION, definitions.locations),
        (Type.LOCATION_GROUP, definitions.location_groups),
        (Type.ATTRIBUTE, definitions.attributes),
        (Type.SOURCE_CODE_LOCATION, definitions.source_code_locations),
    )
    for kind, registry in references:
        if attribute.type == kind:
            return registry.get(int(value))
    return value


def _attributes(definitions: Definitions, arguments: dict[str, Any]) -> list[dict[Attribute, Any]]:
    """A dict for each end of a span that has attributes."""
    ends: dict[str, dict[Attribute, Any]] = {"enter": {}, "leave": {}}
    for key, value in arguments.items():
        end, _, number = key.partition(".")
        if end in ends and number.isdigit():
            ref = int(number)
            attribute = definitions.attributes.get(ref) or definitions.attributes._define(
                ref, name=f"attribute {ref}"
            )
            ends[end][attribute] = _value(definitions, attribute, value)
    return [values for values in ends.values() if values]


def _category(attributes: list[dict[Attribute, Any]]) -> Any:
    found = (value for end in attributes for key, value in end.items() if key.name == "category")
    return next(found, _NO_CATEGORY)


def _places(definitions: Definitions) -> dict[Location, int]:
    """Numbers the locations by node, then by group, each in the order of definition."""
    nodes: dict[Any, int] = {node: at for at, node in enumerate(definitions.system_tree_nodes)}
    groups: dict[Any, int] = {group: at for at, group in enumerate(definitions.location_groups)}

    def place(location: Location) -> tuple[int, int]:
        node = location.group.system_tree_parent if location.group else None
        return nodes.get(node, len(nodes)), groups.get(location.group, len(groups))

    return {location: at for at, location in enumerate(sorted(definitions.locations, key=place))}


def _order_of_leaving(depths: Any) -> Any:
    """For spans that come parents first, the turn of each when children come first."""
    turns = numpy.empty(len(depths), numpy.int64)
    left: list[int] = []
    stack: list[int] = []
    for row, depth in enumerate(depths.tolist()):
        while len(stack) > depth:
            left.append(stack.pop())
        stack.append(row)
    turns[left + stack[::-1]] = numpy.arange(len(depths))
    return turns


def _read_spans(path: StrPath) -> pandas.DataFrame:
    """Those with both an Enter and a Leave."""
    with events(path, column=_SPAN_COLUMNS, otf2_ids=True) as table:
        spans = table.to_pandas()
    spans["turn"] = _order_of_leaving(spans["depth"].to_numpy("int64"))
    unclosed = [flags for flags in spans["flags"].cat.categories if "unclosed" in flags]
    # A span that no region stands for, such as a buffer flush, has no arguments.
    return spans[~spans["flags"].isin(unclosed) & spans["arguments"].notna()]


def _read_frame(path: StrPath, definitions: Definitions) -> pandas.DataFrame:
    spans = _read_spans(path)
    # Rows with equal arguments have the same location, region and attributes.
    _, firsts, codes = numpy.unique(
        spans["arguments"].cat.codes, return_index=True, return_inverse=True
    )
    distinct = spans.iloc[firsts]
    arguments = json.loads(f"[{','.join(distinct['arguments'])}]")
    locations = [definitions.locations[each["location.id"]] for each in arguments]
    regions: list[Region] = [
        definitions.regions.get(each["region.id"])
        or definitions.regions._define(each["region.id"], name=name)
        for each, name in zip(arguments, distinct["name"], strict=True)
    ]
    attributes = [_attributes(definitions, each) for each in arguments]
    groups = [location.group for location in locations]
    nodes = [group.system_tree_parent if group else None for group in groups]

    places = _places(definitions)
    place_of_row = numpy.array([places[each] for each in locations], numpy.int64)[codes]
    order = numpy.lexsort((spans["turn"], spans["end_ns"].to_numpy("int64"), place_of_row))
    codes = codes[order]
    columns = {
        "system_tree_node": object_array(nodes)[codes],
        "location_group": object_array(groups)[codes],
        "location": object_array(locations)[codes],
        "region": object_array(regions)[codes],
        "attributes": object_array(attributes)[codes],
        "depth": spans["depth"].to_numpy("int64")[order],
        "name": object_array([region.name for region in regions])[codes],
        "category": object_array([_category(each) for each in attributes])[codes],
        "start_ts": spans["start_ns"].to_numpy("int64")[order],
        "end_ts": spans["end_ns"].to_numpy("int64")[order],
    }
    return pandas.DataFrame(columns)


class OTF2Reader:
    """Reads one archive, or a list or tuple of them."""

    def __init__(self, filename: StrPath | Sequence[StrPath]) -> None:
        self.filename = [filename] if isinstance(filename, (str, os.PathLike)) else filename

    def read(self) -> tuple[pandas.DataFrame, list[Reader]]:
        """Gives a frame with a row for each Enter and Leave pair, and a reader for each archive.

        Rows come by archive, node, group and location, and then in order of leaving. The index
        starts again with each archive. start_ts and end_ts are nanoseconds.
        """
        readers = [Reader(path) for path in self.filename]
        frames = [
            _read_frame(path, reader.definitions)
            for path, reader in zip(self.filename, readers, strict=True)
        ]
        return pandas.concat(frames) if frames else pandas.DataFrame(), readers


def read_trace(filename: StrPath | Sequence[StrPath]) -> None:
    """Prints the frame, and then its attributes."""
    frame, _ = OTF2Reader(filename).read()
    for title, content in ("DATA", frame), ("ATTRIBUTES", frame["attributes"].tolist()):
        print("", f"{title}:", content, sep="\n")
