"""The columns of a table, each taken whole through Arrow's C interface."""

from __future__ import annotations

import ctypes
import functools
import itertools
import math
from typing import Any

from ._abi import (
    NULL_INT,
    TYPE_INT,
    TYPE_REAL,
    TYPE_TEXT,
    ArrowArray,
    ArrowArrayStream,
    TableHandle,
    lib,
)
from ._errors import check

_VALIDITY, _VALUES, _BYTES = range(3)

_READ_ONLY = 0x100  # PyBUF_READ
_view_memory = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_int)(
    ("PyMemoryView_FromMemory", ctypes.pythonapi)
)


class _Array(ArrowArray):
    """An array that is released with the last reference."""

    def take(self, other: ArrowArray) -> None:
        """In this order, an interruption may leak the array but cannot release it twice."""
        fields = bytes(other)
        ctypes.memset(ctypes.byref(other), 0, len(fields))
        ctypes.memmove(ctypes.byref(self), fields, len(fields))

    def __del__(self) -> None:
        if self.release:
            self.release(self)


class Column:
    """A column's cells, which stay valid whatever becomes of the table."""

    def __init__(self, cell_type: int, array: _Array) -> None:
        """`array` is zeroed if there are no rows."""
        self._type, self._array = cell_type, array
        self._rows: int = self._array.length

    def _view(self, array: ArrowArray, buffer: int, size: int) -> memoryview:
        """Valid only while the column lives."""
        if not size:
            return memoryview(b"")
        view: memoryview = _view_memory(array.buffers[buffer], size, _READ_ONLY)
        return view

    @functools.cached_property
    def _texts(self) -> list[str]:
        if not self._rows:
            return []
        values = self._array.dictionary.contents
        offsets = self._view(values, _VALUES, 8 * (values.length + 1)).cast("q")
        data = self._view(values, _BYTES, offsets[-1])
        return [str(data[start:end], "utf-8") for start, end in itertools.pairwise(offsets)]

    def _cells(self) -> memoryview:
        code, size = {TYPE_INT: ("q", 8), TYPE_REAL: ("d", 8)}.get(self._type, ("i", 4))
        return self._view(self._array, _VALUES, size * self._rows).cast(code)

    def _validity(self) -> memoryview:
        return self._view(self._array, _VALIDITY, (self._rows + 7) // 8)

    def to_list(self, start: int = 0, stop: int | None = None) -> list[Any]:
        """Some rows as Python values, with None for a null."""
        cells = self._cells()[start:stop].tolist()
        has_nulls = self._array.null_count > 0
        if self._type == TYPE_INT:
            return [None if cell == NULL_INT else cell for cell in cells] if has_nulls else cells
        if self._type == TYPE_REAL:
            return [None if math.isnan(cell) else cell for cell in cells] if has_nulls else cells
        texts = self._texts
        if not has_nulls:
            return [texts[cell] for cell in cells]
        bits = self._validity()
        return [
            texts[cell] if bits[row >> 3] >> (row & 7) & 1 else None
            for row, cell in enumerate(cells, start)
        ]

    def to_pandas(self) -> Any:
        """A writable array: int64, Int64 if there are nulls, float64, or a Categorical."""
        import numpy
        import pandas

        if self._type == TYPE_TEXT:
            return self._to_categorical()
        if self._type == TYPE_INT and self._array.null_count == self._rows > 0:
            zeros = numpy.zeros(self._rows, numpy.int64)  # takes no memory until it is written
            return pandas.arrays.IntegerArray(zeros, numpy.ones(self._rows, bool))
        cells = numpy.array(self._cells(), numpy.int64 if self._type == TYPE_INT else float)
        if self._type == TYPE_INT and self._array.null_count:
            return pandas.arrays.IntegerArray(cells, cells == NULL_INT)
        return cells

    def _to_categorical(self) -> Any:
        import numpy
        import pandas

        # pandas sorts a categorical by the order of its categories, so put those in order.
        count = len(self._texts)
        order = sorted(range(count), key=self._texts.__getitem__)
        ranks = numpy.empty(count, numpy.min_scalar_type(-count - 2))
        ranks[order] = numpy.arange(count)
        if count > 1:
            codes = ranks[numpy.asarray(self._cells())]
        else:
            codes = numpy.full(self._rows, count - 1, ranks.dtype)
        if count and self._array.null_count:
            bits = numpy.asarray(self._validity())
            codes[numpy.unpackbits(bits, count=self._rows, bitorder="little") == 0] = -1
        categories = pandas.Index([self._texts[index] for index in order], dtype=str)
        return pandas.Categorical.from_codes(codes, categories)


def export_columns(table: TableHandle) -> dict[str, Column]:
    stream, batch = ArrowArrayStream(), _Array()
    check(lib.tra_table_export_arrow(table, stream))
    try:
        if stream.get_next(stream, batch):
            raise MemoryError
    finally:
        stream.release(stream)
    columns = {}
    for index in range(lib.tra_table_column_count(table)):
        array = _Array()
        if batch.release:
            # Moved out of the batch, so that each column is freed on its own.
            array.take(batch.children[index].contents)
        name = lib.tra_table_column_name(table, index).decode()
        columns[name] = Column(lib.tra_table_column_type(table, index), array)
    return columns
