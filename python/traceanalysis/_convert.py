"""Python values as C arguments and back. ctypes alone would cut or wrap a bad one in silence."""

from __future__ import annotations

import operator
import os
from collections.abc import Sequence
from typing import Union

from ._abi import NULL_INT

StrPath = Union[str, "os.PathLike[str]"]


def _terminable(encoded: bytes) -> bytes:
    if b"\0" in encoded:
        raise ValueError(f"embedded null character in {encoded!r}")
    return encoded


def to_text(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"expected str, not {type(text).__name__}")
    return _terminable(text.encode("utf-8", "surrogateescape"))


def to_optional_text(text: str | None) -> bytes | None:
    return None if text is None else to_text(text)


def to_path(path: StrPath) -> bytes:
    return _terminable(os.fsencode(path))


def to_int(value: int, bits: int = 64) -> int:
    number = operator.index(value)
    if abs(number) >> (bits - 1):
        raise OverflowError(f"{number} does not fit in {bits} bits")
    return number


def to_optional_int(value: int | None) -> int:
    return NULL_INT if value is None else to_int(value)


def to_enum(name: str, names: Sequence[str]) -> int:
    if name not in names:
        raise ValueError(f"{name!r} is not one of {', '.join(names)}")
    return names.index(name)


def from_optional_int(value: int) -> int | None:
    return None if value == NULL_INT else value
