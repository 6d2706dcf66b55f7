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
    TYPE_TEXT,
    ArrowArrayStream,
    Handle,
    ReportHandle,
    TableHandle,
    TextHandle,
    lib,
)
from ._closable import Closable
from ._column import export_columns
from ._convert import StrPath, from_optional_int, to_path, to_text
from ._errors import TraceNote, TraceWarning, check, suggest
from ._notebook import page_markup, table_markup
from ._options import make_options, spell_options

if TYPE_CHECKING:
    import pandas

Format = Literal["text", "csv", "json", "markdown", "html"]

_SHOWN_ROWS = 20
_NOTEBOOK_WIDTH = 140
_ROWS_AT_ONCE = 4096
_REPAIRS = dict.fromkeys(range(0xDC80, 0xDD00), 0xFFFD)


def _render(function: Any, handle: Handle, **options: object) -> str:
    text = TextHandle()
    check(function(handle, make_options(spell_options(options)), text))
    return ctypes.string_at(text).decode()


def _save(function: Any, handle: Handle, path: StrPath, **options: object) -> None:
    check(function(handle, make_options(spell_options(options)), to_path(path)))


def _terminal_width() -> int:
    import shutil

    return shutil.get_terminal_size((_NOTEBOOK_WIDTH, 0)).columns


def make_capsule(stream: ArrowArrayStream) -> object:
    capsule: ctypes.py_object[object] = ctypes.py_object()
    check(lib.tra_arrow_make_capsule(stream, capsule))
    made = capsule.value
    ctypes.pythonapi.Py_DecRef(capsule)
    return made


class Table(Closable[TableHandle]):
    """An immutable table of named columns that hold int, float or str, and None for a null.

    `table["name"]` is a column as a list, `table[0]` a row as a dict, and iterating gives the
    rows. `table[:10]` and `table[["name", "count"]]` are tables, and `"name" in table` tells of a
    column. A table can be pickled, and pyarrow, polars and DuckDB take one as it is.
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

    def _check_column(self, name: str) -> None:
        if name not in self.columns:
            raise KeyError(f"there is no column {name!r}; {suggest(name, self.columns)}")

    def _slice(self, columns: list[str] | None, rows: range) -> Table:
        for name in columns or ():
            self._check_column(name)
        count, made = len(columns or ()), TableHandle()
        names = None if columns is None else (ctypes.c_char_p * count)(*map(to_text, columns))
        step = rows.step if len(rows) > 1 else 1  # a longer one need not fit in 64 bits
        check(lib.tra_table_slice(self._handle, names, count, rows.start, step, len(rows), made))
        return Table._of(made)

    def __contains__(self, item: object) -> bool:
        """Whether it has a column of this name, or this row."""
        return item in self.columns if isinstance(item, str) else any(row == item for row in self)

    def __reduce__(self) -> tuple[Any, ...]:
        packed, size = TextHandle(), ctypes.c_size_t()
        check(lib.tra_table_pack(self._handle, packed, size))
        # Not string_at(), whose size is an int of 32 bits.
        data = (ctypes.c_char * size.value).from_address(packed.value or 0).raw
        return Table._unpack, (data,)

    @classmethod
    def _unpack(cls, data: bytes) -> Table:
        """Stored pickles call it by this name."""
        table = TableHandle()
        check(lib.tra_table_unpack(data, len(data), table))
        return cls._of(table)

    @overload
    def __getitem__(self, key: str) -> list[Any]: ...

    @overload
    def __getitem__(self, key: int) -> dict[str, Any]: ...

    @overload
    def __getitem__(self, key: slice | list[str] | tuple[str, ...]) -> Table: ...

    def __getitem__(
        self, key: str | int | slice | list[str] | tuple[str, ...]
    ) -> list[Any] | dict[str, Any] | Table:
        if isinstance(key, str):
            self._check_column(key)
            return export_columns(self._handle)[key].to_list()
        if isinstance(key, slice):
            return self._slice(None, range(len(self))[key])
        if isinstance(key, (list, tuple)):
            return self._slice(list(key), range(len(self)))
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

    def save(self, path: StrPath, format: Format | None = None, *, top: int = 0) -> None:
        """Writes a file, by default in the format of its extension: .txt .csv .json .md .html."""
        _save(lib.tra_table_save, self._handle, path, format=format, top=top)

    def __repr__(self) -> str:
        if self.closed:
            return "<closed Table>"
        return self.render(top=_SHOWN_ROWS, width=_terminal_width()).rstrip("\n")

    def _readable(self, row: int, column: str) -> str:
        text = TextHandle()
        check(lib.tra_table_format_cell(self._handle, row, to_text(column), text))
        return ctypes.string_at(text).decode()

    def _repr_html_(self) -> str:
        columns, shown = self.columns, min(len(self), _SHOWN_ROWS)
        types = [lib.tra_table_column_type(self._handle, at) for at in range(len(columns))]
        rows = ([self._readable(row, column) for column in columns] for row in range(shown))
        markup = table_markup(columns, [each == TYPE_TEXT for each in types], rows)
        return f"{markup}<p>{shown:,} of {len(self):,} rows</p>"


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
            raise KeyError(f"there is no table {name!r}; {suggest(name, names)}")
        table = TableHandle()
        check(lib.tra_report_get_table(self._handle, to_text(name), table))
        return Table._of(table)

    def render(self, format: Format = "text", *, top: int = 0, width: int = 0) -> str:
        """As `Table.render`: a digest as text or Markdown, that and every table as HTML, every
        table as JSON, or the main one as CSV."""
        return _render(lib.tra_report_render, self._handle, format=format, top=top, width=width)

    def save(self, path: StrPath, format: Format | None = None, *, top: int = 0) -> None:
        """As `Table.save`, with what `render` gives."""
        _save(lib.tra_report_save, self._handle, path, format=format, top=top)

    def __repr__(self) -> str:
        if self.closed:
            return "<closed Report>"
        return self.render(top=_SHOWN_ROWS, width=_terminal_width()).rstrip("\n")

    def _repr_html_(self) -> str:
        return page_markup(self.render("html"), "Report")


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
