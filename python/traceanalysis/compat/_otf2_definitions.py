"""The rows of the table "definitions" as objects, with the fields that python3-otf2 gives them.

As there, a definition equals only itself, so two locations of one name stay apart.
"""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

from .._table import Table
from ._otf2_enums import LocationGroupType, LocationType, Paradigm, RegionFlag, RegionRole, Type


def _show(value: Any) -> str:
    try:
        return repr(value)
    except KeyError:  # python3-otf2 cannot print a value that is newer than itself
        return f"{type(value).__name__}.{value.value}"


@dataclasses.dataclass(eq=False, repr=False)
class Definition:
    """What the definitions have in common: an id in the archive, and how they print."""

    _ref: int

    def __repr__(self) -> str:
        name = f" {self.name!r}" if hasattr(self, "name") else ""
        return f"{type(self).__name__} [{self._ref}]{name}"

    def __str__(self) -> str:
        names = [field.name for field in dataclasses.fields(self)[1:]]
        fields = ", ".join(f"{name!r}: {_show(getattr(self, name))}" for name in names)
        return f"{type(self).__name__} [{self._ref}]: {fields}"


@dataclasses.dataclass(eq=False, repr=False)
class SystemTreeNode(Definition):
    """A machine, a GPU or another level of the system."""

    name: str | None = None
    class_name: str | None = None
    parent: SystemTreeNode | None = None


@dataclasses.dataclass(eq=False, repr=False)
class LocationGroup(Definition):
    """A process, or its context on a GPU."""

    name: str | None = None
    location_group_type: Any = None
    system_tree_parent: SystemTreeNode | None = None
    creating_location_group: LocationGroup | None = None


@dataclasses.dataclass(eq=False, repr=False)
class Location(Definition):
    """A thread, a GPU's stream or a source of metrics."""

    name: str | None = None
    type: Any = None
    number_of_events: int | None = None
    group: LocationGroup | None = None


@dataclasses.dataclass(eq=False, repr=False)
class Region(Definition):
    """A function, a kernel or another piece of code that is entered and left."""

    name: str | None = None
    canonical_name: str | None = None
    description: str | None = None
    region_role: Any = None
    paradigm: Any = None
    region_flags: Any = None
    source_file: str | None = None
    begin_line_number: int | None = None
    end_line_number: int | None = None


@dataclasses.dataclass(eq=False, repr=False)
class Attribute(Definition):
    """A key under which events carry values."""

    name: str | None = None
    description: str | None = None
    type: Any = None


@dataclasses.dataclass(eq=False, repr=False)
class SourceCodeLocation(Definition):
    """A line of a file."""

    file: str | None = None
    line_number: int | None = None


@dataclasses.dataclass
class ClockProperties:
    """The archive's clock, in its own ticks; `realtime_timestamp` is in nanoseconds."""

    timer_resolution: int = 10**9
    global_offset: int | None = None
    trace_length: int | None = None
    realtime_timestamp: int | None = None


D = TypeVar("D", bound=Definition)


class Registry(Generic[D]):
    """The definitions of one kind. It iterates in the archive's order, and is indexed by id."""

    def __init__(self, kind: type[D]) -> None:
        self._kind = kind
        self._by_id: dict[int, D] = {}

    def __iter__(self) -> Iterator[D]:
        return iter(self._by_id.values())

    def __len__(self) -> int:
        return len(self._by_id)

    def __getitem__(self, ref: int) -> D:
        return self._by_id[ref]

    def get(self, ref: int | None) -> D | None:
        """None if the archive does not define it."""
        return None if ref is None else self._by_id.get(ref)

    def _define(self, ref: int, **fields: Any) -> D:
        """Of two definitions with one id the first holds, as in the library."""
        return self._by_id.setdefault(ref, self._kind(ref, **fields))


_ENUMERATIONS = {
    "attribute": {"type": Type},
    "location": {"type": LocationType},
    "location_group": {"location_group_type": LocationGroupType},
    "region": {"region_role": RegionRole, "paradigm": Paradigm, "region_flags": RegionFlag},
}


class Definitions:
    """The global definitions of one archive."""

    def __init__(self, table: Table) -> None:
        self.system_tree_nodes = Registry(SystemTreeNode)
        self.location_groups = Registry(LocationGroup)
        self.locations = Registry(Location)
        self.regions = Registry(Region)
        self.attributes = Registry(Attribute)
        self.source_code_locations = Registry(SourceCodeLocation)
        self.clock_properties = ClockProperties()
        columns: list[Any] = [
            table[name] for name in ("definition", "id", "name", "parent_id", "fields")
        ]
        parents: dict[Definition, int | None] = {}
        for kind, ref, name, parent, text in zip(*columns, strict=True):
            fields = json.loads(text)
            if kind == "clock_properties":
                self.clock_properties = ClockProperties(**fields)
                continue
            for field, enumeration in _ENUMERATIONS.get(kind, {}).items():
                fields[field] = enumeration(fields[field])
            if name is not None:
                fields["name"] = name
            parents.setdefault(getattr(self, f"{kind}s")._define(ref, **fields), parent)
        self._connect(parents)

    def _connect(self, parents: dict[Definition, int | None]) -> None:
        """Only now, since a definition may refer to a later one."""
        for node in self.system_tree_nodes:
            node.parent = self.system_tree_nodes.get(parents[node])
        for group in self.location_groups:
            creator: Any = group.creating_location_group  # so far its id
            group.creating_location_group = self.location_groups.get(creator)
            group.system_tree_parent = self.system_tree_nodes.get(parents[group])
        for location in self.locations:
            location.group = self.location_groups.get(parents[location])
