"""OTF2 archives as a data frame in OTF2's own terms."""

from __future__ import annotations

import dataclasses
import importlib
import json
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from ._analyses import events
from ._column import Column, export_columns
from ._options import Progress, ReadOptions, check_options
from ._sources import Sources

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Unpack

_NEEDED = (
    "arguments",
    "host",
    "process",
    "track",
    "name",
    "category",
    "depth",
    "start_ns",
    "end_ns",
)
_REGION_KEYS = ("region.role", "region.paradigm", "region.file", "region.line")


@dataclasses.dataclass(frozen=True)
class Region:
    """The definition of an OTF2 region. It prints as its name."""

    name: str | None
    role: str | None = None
    paradigm: str | None = None
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        return self.name or ""


def _importing_pandas(progress: Progress | None) -> Progress:
    """Importing pandas takes as long as reading millions of events, so do both at once."""

    def report(done: int, total: int) -> None:
        importlib.import_module("pandas")
        if progress:
            progress(done, total)

    return report


def object_array(items: list[Any]) -> Any:
    """An array of one dimension, even if the items are lists."""
    import numpy

    array = numpy.empty(len(items), object)
    for index, item in enumerate(items):
        array[index] = item
    return array


def _regions(names: Any, argument_codes: Any, definitions: list[tuple[Any, ...]]) -> Any:
    """Makes one Region for each distinct pair of a name and a definition."""
    import numpy
    import pandas

    numbers: dict[tuple[Any, ...], int] = {}
    numbered = [numbers.setdefault(definition, len(numbers)) for definition in definitions]
    distinct, texts = list(numbers), [*names.categories, None]
    keys = names.codes.astype(numpy.int64)
    keys *= len(distinct)
    keys += numpy.array(numbered, numpy.int32)[argument_codes]
    codes, pairs = pandas.factorize(keys, sort=True, size_hint=len(texts))
    regions = [
        Region(texts[pair // len(distinct)], *distinct[pair % len(distinct)])
        for pair in pairs.tolist()
    ]
    return pandas.Categorical.from_codes(codes, pandas.Index(object_array(regions)))


def _split_arguments(arguments: Any) -> tuple[list[dict[str, Any]], list[tuple[Any, ...]]]:
    """The attributes and the region's definition, for each code of the column."""
    # A null's code, -1, picks the last item.
    attributes = json.loads(f"[{','.join([*arguments.categories, '{}'])}]")
    return attributes, [tuple(each.pop(key, None) for key in _REGION_KEYS) for each in attributes]


def _object_columns(names: Any, arguments: Any, pool: ThreadPoolExecutor) -> dict[str, Any]:
    import pandas

    attributes, definitions = _split_arguments(arguments)
    regions = pool.submit(_regions, names, arguments.codes, definitions)
    row_attributes = object_array(attributes)[arguments.codes]
    return {
        "region": regions.result(),
        "attributes": pandas.Series(row_attributes, dtype=object, copy=False),
    }


def _plain_columns(arguments: Any) -> dict[str, Any]:
    """What the region and the attributes hold, as columns of text and numbers."""
    import pandas

    attributes, definitions = _split_arguments(arguments)

    def spread(values: list[Any], dtype: str) -> Any:
        return pandas.array(values, dtype=dtype).take(arguments.codes)

    def texts(values: list[Any]) -> Any:
        # Of type string even if all are null, so that every archive gives the same schema.
        return spread(values, "string")

    role, paradigm, file, line = (list(values) for values in zip(*definitions, strict=True))
    return {
        "region_role": texts(role),
        "region_paradigm": texts(paradigm),
        "region_file": texts(file),
        "region_line": spread(line, "Int64"),
        "attributes": texts([json.dumps(each, ensure_ascii=False) for each in attributes]),
    }


def otf2_frame(
    sources: Sources, *, plain: bool = False, **options: Unpack[ReadOptions]
) -> pandas.DataFrame:
    """Reads OTF2 archives into a frame with one row for each Enter and Leave pair.

    The columns are system_tree_node, location_group, location, region (a `Region`), attributes
    (a dict, shared by the rows for which it is equal), depth, name, category, start_ts and
    end_ts (nanoseconds).

    With `plain` no cell is an object, so that Parquet, polars and DuckDB take the frame: region
    becomes region_role, region_paradigm, region_file and region_line, and attributes JSON text.
    """
    check_options(options, "load")
    settings: dict[str, Any] = dict(options, progress=_importing_pandas(options.get("progress")))
    with events(sources, column=_NEEDED, **settings) as table:
        exported = export_columns(table._handle)
    import pandas

    # NumPy lets go of the GIL for most of this. A column of text is freed once it is converted.
    with ThreadPoolExecutor(options.get("threads") or None) as pool:
        converted = pool.map(Column.to_pandas, (exported.pop(name) for name in _NEEDED))
        columns = dict(zip(_NEEDED, converted, strict=True))
        arguments = columns["arguments"]
        middle = (
            _plain_columns(arguments)
            if plain
            else _object_columns(columns["name"], arguments, pool)
        )
    frame = {
        "system_tree_node": columns["host"],
        "location_group": columns["process"],
        "location": columns["track"],
        **middle,
        "depth": columns["depth"],
        "name": columns["name"],
        "category": columns["category"],
        "start_ts": columns["start_ns"],
        "end_ts": columns["end_ns"],
    }
    return pandas.DataFrame(frame, copy=False)
