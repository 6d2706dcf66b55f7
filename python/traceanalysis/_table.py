"""Tables and reports: what analyses return."""

from __future__ import annotations

import ctypes
import math
import operator
import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, overload

from ._abi import (
    TYPE_INT,
    TYPE_REAL,
    ArrowArrayStream,
    Handle,
    ReportHandle,
    TableHandle,
    TextHandle,
    lib,
)
from ._closable import Closable
from ._column import export_columns
from ._convert import from_optional_int, to_text
from ._errors import TraceNote, TraceWarning, check
from ._options import make_options, spell_options

if TYPE_CHECKING:
    import pandas

Format = Literal["text", "csv", "json"]

_SHOWN_ROWS = 20
_SHOWN_CHARACTERS = 120
_NOTEBOOK_WIDTH = 140
_ROWS_AT_ONCE = 4096
_NO_MATHEMATICS = 'class="tex2jax_ignore mathjax_ignore"'
_REPAIRS = dict.fromkeys(range(0xDC80, 0xDD00), 0xFFFD)


def _render(function: Any, handle: Handle, **options: object) -> str:
    text = TextHandle()
    check(function(handle, make_options(spell_options(options)), text))
    return ctypes.string_at(text).decode()


def _terminal_width() -> int:
    import shutil

    return shutil.get_terminal_size((_NOTEBOOK_WIDTH, 0)).columns


def _html_text(text: str) -> str:
    """Text as a notebook will show it unchanged."""
    import html

    spelled = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    # Typesetters of mathematics do not see a delimiter that has an element to itself.
    return html.escape(spelled).translate({ord(each): f"<span>{each}</span>" for each in "$\\"})


def _html_cell(column: str, value: object) -> str:
    if isinstance(value, str):
        shown = value if len(value) <= _SHOWN_CHARACTERS else value[:_SHOWN_CHARACTERS] + "…"
        return f'<td style="text-align: left">{_html_text(shown)}</td>'
    if isinstance(value, float):
        return f"<td>{value:,.0f}</td>" if column.endswith("_ns") else f"<td>{value:.6g}</td>"
    return "<td></td>" if value is None else f"<td>{value:,}</td>"


def make_capsule(stream: ArrowArrayStream) -> object:
    capsule: ctypes.py_object[object] = ctypes.py_object()
    check(lib.tra_arrow_make_capsule(stream, capsule))
    made = capsule.value
    ctypes.pythonapi.Py_DecRef(capsule)
    return made


class Table(Closable[TableHandle]):
    """An immutable table of named columns that hold int, float or str, and None for a null.

    `table["name"]` is a column as a list, `table[0]` a row as a dict, and iterating gives the
    rows. pyarrow, polars and DuckDB take a table as it is.
    """

    def __init__(self) -> None:
        raise TypeError("tables come from analyses, such as traceanalysis.summary()")

    @classmethod
    def _of(cls, handle: TableHandle) -> Table:
        table = cls.__new__(cls)
        table._held = handle
        return table

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns' names. Later releases may add to them, anywhere."""
        handle = self._handle
        indexes = range(lib.tra_table_column_count(handle))
        return tuple(lib.tra_table_column_name(handle, index).decode() for index in indexes)

    def __len__(self) -> int:
        return int(lib.tra_table_row_count(self._handle))

    def _bytes(self, row: int, column: str) -> bytes | None:
        """A text cell as the trace has it, valid UTF-8 or not."""
        handle, text, size = self._handle, ctypes.c_void_p(), ctypes.c_size_t()
        check(lib.tra_table_get_text(handle, row, column.encode(), text, size))
        return ctypes.string_at(text, size.value) if text else None

    def _cell(self, row: int, index: int, column: str) -> Any:
        cell_type = lib.tra_table_column_type(self._handle, index)
        if cell_type == TYPE_INT:
            integer = ctypes.c_int64()
            check(lib.tra_table_get_int(self._handle, row, column.encode(), integer))
            return from_optional_int(integer.value)
        if cell_type == TYPE_REAL:
            real = ctypes.c_double()
            check(lib.tra_table_get_real(self._handle, row, column.encode(), real))
            return None if math.isnan(real.value) else real.value
        text = self._bytes(row, column)
        # As the library repairs text: one replacement for each invalid byte.
        return None if text is None else text.decode(errors="surrogateescape").translate(_REPAIRS)

    @overload
    def __getitem__(self, key: str) -> list[Any]: ...

    @overload
    def __getitem__(self, key: int) -> dict[str, Any]: ...

    def __getitem__(self, key: str | int) -> list[Any] | dict[str, Any]:
        if isinstance(key, str):
            columns = export_columns(self._handle)
            if key not in columns:
                raise KeyError(f"there is no column {key!r}; there are {', '.join(columns)}")
            return columns[key].to_list()
        row, count = operator.index(key), len(self)
        if not -count <= row < count:
            raise IndexError(f"there is no row {row} in a table of {count}")
        return {name: self._cell(row % count, at, name) for at, name in enumerate(self.columns)}

    def __iter__(self) -> Iterator[dict[str, Any]]:
        names, columns = self.columns, export_columns(self._handle).values()
        return (
            dict(zip(names, row, strict=True))
            for start in range(0, len(self), _ROWS_AT_ONCE)
            for row in zip(
                *(column.to_list(start, start + _ROWS_AT_ONCE) for column in columns), strict=True
            )
        )

    def to_pandas(self) -> pandas.DataFrame:
        """Makes a data frame, with no work per row in Python and no need of pyarrow.

        Text is categorical. Integers are int64, or Int64 where there are nulls, and never floats.
        """
        import pandas

        columns = export_columns(self._handle)
        arrays = {name: columns.pop(name).to_pandas() for name in list(columns)}
        return pandas.DataFrame(arrays, copy=False)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Exports the table by Arrow's PyCapsule protocol."""
        stream = ArrowArrayStream()
        check(lib.tra_table_export_arrow(self._handle, stream))
        return make_capsule(stream)

    def render(self, format: Format = "text", *, top: int = 0, width: int = 0) -> str:
        """The first `top` rows as the programs print them, fitted to `width`; 0 means no limit."""
        return _render(lib.tra_table_render, self._handle, format=format, top=top, width=width)

    def __repr__(self) -> str:
        if self.closed:
            return "<closed Table>"
        return self.render(top=_SHOWN_ROWS, width=_terminal_width()).rstrip("\n")

    def _repr_html_(self) -> str:
        rows = [self[row] for row in range(min(len(self), _SHOWN_ROWS))]
        head = "".join(f"<th>{_html_text(name)}</th>" for name in self.columns)
        body = "".join(
            f"<tr>{''.join(_html_cell(*cell) for cell in row.items())}</tr>" for row in rows
        )
        return (
            f"<table {_NO_MATHEMATICS}><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
            f"<p>{len(rows):,} of {len(self):,} rows</p>"
        )


class Report(Closable[ReportHandle], Mapping[str, Table]):
    """The tables of one analysis, by name. It prints as a digest for people."""

    def __init__(self) -> None:
        raise TypeError("reports come from analyses, such as traceanalysis.build()")

    @classmethod
    def _of(cls, handle: ReportHandle) -> Report:
        report = cls.__new__(cls)
        report._held = handle
        return report

    def __len__(self) -> int:
        return int(lib.tra_report_table_count(self._handle))

    def __iter__(self) -> Iterator[str]:
        handle = self._handle
        return iter([lib.tra_report_table_name(handle, at).decode() for at in range(len(self))])

    def __getitem__(self, name: str) -> Table:
        names = list(self)
        if name not in names:
            raise KeyError(f"there is no table {name!r}; there are {', '.join(names)}")
        table = TableHandle()
        check(lib.tra_report_get_table(self._handle, to_text(name), table))
        return Table._of(table)

    def render(self, format: Format = "text", *, top: int = 0, width: int = 0) -> str:
        """As `Table.render`: a digest as text, every table as JSON, or the main one as CSV."""
        return _render(lib.tra_report_render, self._handle, format=format, top=top, width=width)

    def __repr__(self) -> str:
        if self.closed:
            return "<closed Report>"
        return self.render(top=_SHOWN_ROWS, width=_terminal_width()).rstrip("\n")

    def _repr_html_(self) -> str:
        import html

        digest = self.render(top=_SHOWN_ROWS, width=_NOTEBOOK_WIDTH)
        return f"<pre {_NO_MATHEMATICS}>{html.escape(digest)}</pre><p>Tables: {', '.join(self)}</p>"


def list_diagnostics(function: Any, handle: Handle) -> list[TraceWarning]:
    """Calls one of the library's list_diagnostics functions."""
    listed = TableHandle()
    check(function(handle, listed))
    table, diagnostics = Table._of(listed), []
    for index, row in enumerate(table):
        diagnostic = (TraceNote if row["severity"] == "note" else TraceWarning)(row["message"])
        vars(diagnostic).update(
            {key: row[key] for key in ("code", "name", "count", "offset", "line")}
        )
        path = table._bytes(index, "path")
        diagnostic.path = None if path is None else os.fsdecode(path)
        diagnostics.append(diagnostic)
    return diagnostics
