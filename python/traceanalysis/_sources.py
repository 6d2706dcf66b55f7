"""What can be read: paths, bytes, open files, traces and parts."""

from __future__ import annotations

import io
import os
import stat
from collections.abc import Iterable
from typing import IO, Any, NamedTuple, Union

from ._abi import InputHandle, lib
from ._convert import StrPath, to_int, to_path
from ._errors import check
from ._trace import Trace


class Part(NamedTuple):
    """One part of a file, as a row of `parts` names it."""

    file: StrPath
    part: int


Source = Union[StrPath, bytes, bytearray, memoryview, IO[bytes], io.IOBase, Trace, Part]
"""A file or folder, the bytes of a file, an open binary file, a Trace or a Part."""

Sources = Union[Source, Iterable[Source]]
"""One source or several."""


class _OpenFile:
    """What remains of an open file, in a form that can be read many times and outlives it."""

    descriptor = -1

    def __init__(self, file: Any) -> None:
        if not isinstance(file.read(0), bytes):
            raise TypeError("a file must be opened in binary mode")
        name = getattr(file, "name", None)
        self.name = to_path(name) if name and isinstance(name, str) else b"<file>"
        # Others, such as a GzipFile, may have a descriptor that holds different bytes.
        is_plain = type(file) is io.BufferedReader and type(file.raw) is io.FileIO
        if is_plain and file.seekable() and self._reopen(file):
            return
        import shutil
        import tempfile

        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            copy.seek(0)
            self.descriptor = os.dup(copy.fileno())

    def _reopen(self, file: io.BufferedReader) -> bool:
        """A duplicate would share its position with the caller's file."""
        try:
            self.descriptor = os.open(f"/proc/self/fd/{file.fileno()}", os.O_RDONLY)
        except OSError:
            return False
        os.lseek(self.descriptor, file.tell(), os.SEEK_SET)
        return True

    def __del__(self, close: Any = os.close) -> None:
        if self.descriptor >= 0:
            close(self.descriptor)


class Entry(NamedTuple):
    """A source as the call that adds it to an input. It must outlive that input's readers."""

    function: str
    arguments: tuple[Any, ...]
    owner: object = None


def _is_pipe(path: StrPath) -> bool:
    try:
        return stat.S_ISFIFO(os.stat(path).st_mode)
    except OSError:  # the library will report it
        return False


def _entry(source: object, is_reread: bool) -> Entry | None:
    if isinstance(source, (str, os.PathLike)):
        if is_reread and _is_pipe(source):
            with open(os.fspath(source), "rb") as pipe:
                return _entry(pipe, is_reread)
        return Entry("tra_input_add_path", (to_path(source),))
    if isinstance(source, Part):
        return Entry("tra_input_add_part", (to_path(source.file), to_int(source.part)))
    if isinstance(source, Trace):
        return Entry("tra_input_add_trace", (source._handle,), source)
    if isinstance(source, (bytes, bytearray, memoryview)):
        data = bytes(source)  # copies only what could change
        return Entry("tra_input_add_memory", (b"<bytes>", data, len(data)))
    if hasattr(type(source), "columns"):  # iterating would take its columns' names for paths
        raise TypeError(
            f"a {type(source).__name__} is not a source: give the trace's path, with filters to "
            "choose its spans, or put your own spans in a Trace with add_span()"
        )
    if hasattr(source, "read"):
        file = _OpenFile(source)
        return Entry("tra_input_add_descriptor", (file.name, file.descriptor), file)
    return None


def list_entries(sources: Sources, *, is_reread: bool = False) -> list[Entry]:
    """With `is_reread`, the entries can serve any number of inputs, even a named pipe's."""
    if only := _entry(sources, is_reread):
        return [only]
    entries = []
    for source in sources if isinstance(sources, Iterable) else [sources]:
        if not (entry := _entry(source, is_reread)):
            raise TypeError(
                "expected a path, bytes, a binary file, a Trace or a Part, "
                f"not {type(source).__name__}"
            )
        entries.append(entry)
    return entries


def make_input(entries: Iterable[Entry]) -> InputHandle:
    handle = InputHandle()
    check(lib.tra_input_new(handle))
    for entry in entries:
        check(getattr(lib, entry.function)(handle, *entry.arguments))
    return handle
