"""Exceptions and warnings."""

from __future__ import annotations

import ctypes
import enum
import os
import sys
import warnings
from collections.abc import Iterable, Sequence
from types import FrameType
from typing import Any

from ._abi import ErrorHandle, lib
from ._convert import from_optional_int


class ErrorCode(enum.IntEnum):
    """Why a call failed. `Error.code` equals one of these, or a value added later."""

    MEMORY = 1
    ARGUMENT = 2
    NOT_FOUND = 3
    IO = 4
    FORMAT = 5
    DAMAGED = 6
    LIMIT = 7
    CANCELLED = 8
    UNSUPPORTED = 9
    NO_DATA = 10


class Error(Exception):
    """A failure that the library reported, and where known its path, byte offset and line."""

    code: int = 0
    path: str | None = None
    offset: int | None = None
    line: int | None = None


class ArgumentError(Error, ValueError):
    """An option or argument has a value that the library refuses."""


class FileError(Error, OSError):
    """Reading or writing failed. `errno` and `filename` are set, as for any OSError."""

    def __str__(self) -> str:
        return str(self.args[0]) if self.args else ""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.args, {**vars(self), "errno": self.errno, "filename": self.filename}


class NotFoundError(FileError, FileNotFoundError):
    """There is no such file or folder."""


class _OutOfMemoryError(Error, MemoryError):
    pass


class TraceWarning(UserWarning):
    """Something was wrong with a trace, `count` times, and reading went on.

    `code` and `name` tell the kind; `path`, `offset` and `line` tell the first place, if known.
    """

    code: int = 0
    name: str = ""
    count: int = 1
    path: str | None = None
    offset: int | None = None
    line: int | None = None


class TraceNote(TraceWarning):
    """A remark on something ordinary, such as a skipped file that is no trace."""


_CLASSES: dict[int, type[Error]] = {
    ErrorCode.MEMORY: _OutOfMemoryError,
    ErrorCode.ARGUMENT: ArgumentError,
    ErrorCode.NOT_FOUND: NotFoundError,
    ErrorCode.IO: FileError,
}


def _to_exception(error: ErrorHandle) -> Error:
    code, path = lib.tra_error_code(error), lib.tra_error_path(error)
    exception = _CLASSES.get(code, Error)(lib.tra_error_message(error).decode(errors="replace"))
    exception.code = next((known for known in ErrorCode if known == code), code)
    exception.path = None if path is None else os.fsdecode(path)
    exception.offset = from_optional_int(lib.tra_error_offset(error))
    exception.line = from_optional_int(lib.tra_error_line(error))
    if isinstance(exception, OSError):
        exception.errno = lib.tra_error_errno(error)
        exception.filename = exception.path
    return exception


def check(error: ErrorHandle) -> None:
    """Raises the failure that a call returned, if any."""
    if error.value:
        raise _to_exception(error)


def suggest(name: object, choices: Sequence[str]) -> str:
    """The end of a message that refuses `name`: the nearest choice, or else all of them."""
    texts = (ctypes.c_char_p * len(choices))(*(each.encode() for each in choices))
    nearest = lib.tra_text_find_nearest(str(name).encode(errors="replace"), texts, len(texts))
    return f"did you mean {nearest.decode()!r}?" if nearest else f"there are {', '.join(choices)}"


def warn(diagnostics: Iterable[TraceWarning]) -> None:
    """Issues warnings, on behalf of the nearest caller outside this package."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and str(frame.f_globals.get("__package__")).partition(".")[0] == __package__:
        level, frame = level + 1, frame.f_back
    for diagnostic in diagnostics:
        warnings.warn(diagnostic, stacklevel=level)
