"""Traces in memory, and the means of building one."""

from __future__ import annotations

import ctypes
import operator
import threading
import weakref
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, Protocol

from ._abi import SamplerHandle, TraceHandle, lib
from ._closable import Closable
from ._convert import to_enum, to_int, to_optional_int, to_optional_text, to_text
from ._errors import check

Kind = Literal["region", "marker", "kernel", "copy", "command", "summary"]
Flag = Literal["instant", "overlaps", "unclosed", "mismatched", "ambiguous"]
EdgeKind = Literal["launch", "flow", "message", "fork", "depends", "contains"]
Role = Literal["member", "owner", "separate"]

# In the order of the library's enumerations.
_KINDS = ("region", "marker", "kernel", "copy", "command", "summary")
_FLAGS = ("instant", "overlaps", "unclosed", "mismatched", "ambiguous")
_EDGE_KINDS = ("launch", "flow", "message", "fork", "depends", "contains")
_TRACK_TYPES = ("stack", "queue")
_MODES = ("gauge", "counter", "cumulative")
_ROLES = ("member", "owner", "separate")


class _Use(Protocol):
    @property
    def is_active(self) -> bool: ...


def _argument(name: str, value: float | str) -> tuple[str, bytes, object]:
    if isinstance(value, str):
        return "tra_trace_add_argument_text", to_text(name), to_text(value)
    if hasattr(value, "__index__"):
        return "tra_trace_add_argument_int", to_text(name), to_int(operator.index(value))
    return "tra_trace_add_argument_real", to_text(name), ctypes.c_double(value)


class Trace(Closable[TraceHandle]):
    """Spans and samples in memory: added by the caller, or read once by `load`.

    A trace can stand wherever a path can. While it is being read, adding to it raises
    RuntimeError. Times are nanoseconds.
    """

    def __init__(self, name: str = "trace") -> None:
        """Makes an empty trace. `name` is shown where a file's path would be."""
        handle = TraceHandle()
        check(lib.tra_trace_new(to_text(name), handle))
        self._adopt(handle)

    @classmethod
    def _of(cls, handle: TraceHandle) -> Trace:
        trace = cls.__new__(cls)
        trace._adopt(handle)
        return trace

    def _adopt(self, handle: TraceHandle) -> None:
        self._lock = threading.RLock()
        self._uses: weakref.WeakSet[_Use] = weakref.WeakSet()
        self._held = handle

    def _lend(self, use: _Use) -> None:
        """Keeps the trace unchanged for as long as `use` is active."""
        with self._lock:
            self._uses.add(use)

    def _change(self) -> TraceHandle:
        """Gives the handle for a change. The caller holds the lock."""
        if self._uses and any(use.is_active for use in self._uses):
            raise RuntimeError("the Trace cannot change while it is being read")
        return self._handle

    @property
    def span_count(self) -> int:
        """How many spans the trace holds."""
        with self._lock:
            return int(lib.tra_trace_span_count(self._handle))

    @property
    def sample_count(self) -> int:
        """How many samples the trace holds."""
        with self._lock:
            return int(lib.tra_trace_sample_count(self._handle))

    def add_track(
        self,
        name: str,
        *,
        type: Literal["stack", "queue"] = "stack",
        process: str | None = None,
        host: str | None = None,
        device: int | None = None,
        rank: int | None = None,
    ) -> int:
        """Adds a stack, on which spans nest, or a queue, on which they do not. Gives its number.

        Tracks with equal `process`, `host` and `rank` belong together.
        """
        track = ctypes.c_int32()
        fields = (
            to_enum(type, _TRACK_TYPES),
            to_text(name),
            to_optional_text(process),
            to_optional_text(host),
            to_optional_int(device),
        )
        with self._lock:
            check(lib.tra_trace_add_track(self._change(), *fields, track))
            if rank is not None:
                check(lib.tra_trace_set_rank(self._change(), track.value, to_int(rank)))
        return track.value

    def add_span(
        self,
        track: int,
        name: str,
        start_ns: int,
        end_ns: int,
        *,
        kind: Kind = "region",
        category: str | None = None,
        detail: str | None = None,
        flags: Flag | Iterable[Flag] = (),
        link: int | None = None,
        arguments: Mapping[str, float | str] | None = None,
    ) -> int:
        """Adds a span, in any order, and gives its number.

        GPU work and its launch share a positive `link`, or are joined by `add_edge`.
        """
        flag_names = {flags} if isinstance(flags, str) else set(flags)
        fields = (
            to_int(track, 32),
            to_enum(kind, _KINDS),
            to_text(name),
            to_optional_text(category),
            to_optional_text(detail),
            to_int(start_ns),
            to_int(end_ns),
            sum(1 << to_enum(flag, _FLAGS) for flag in flag_names),
            to_optional_int(link),
        )
        additions = [_argument(*item) for item in (arguments or {}).items()]
        with self._lock:
            handle = self._change()
            check(lib.tra_trace_add_span(handle, *fields))
            for function, key, value in additions:
                check(getattr(lib, function)(handle, key, value))
            return self.span_count - 1

    def add_edge(
        self, from_span: int, to_span: int, *, kind: EdgeKind = "flow", name: str | None = None
    ) -> None:
        """Says that one span led to another, each by the number that `add_span` gave."""
        fields = (
            to_enum(kind, _EDGE_KINDS),
            to_optional_text(name),
            to_int(from_span),
            to_int(to_span),
        )
        with self._lock:
            check(lib.tra_trace_add_edge(self._change(), *fields))

    def add_metric(
        self,
        name: str,
        *,
        mode: Literal["gauge", "counter", "cumulative"] = "gauge",
        unit: str | None = None,
        device: int | None = None,
    ) -> int:
        """Adds a metric, sampled on the GPU `device` if given. Gives its number."""
        metric = ctypes.c_int32()
        fields = (
            to_enum(mode, _MODES),
            to_text(name),
            to_optional_text(unit),
            to_optional_int(device),
        )
        with self._lock:
            check(lib.tra_trace_add_metric(self._change(), *fields, metric))
        return metric.value

    def add_sample(
        self, metric: int, value: float, start_ns: int, end_ns: int | None = None
    ) -> None:
        """Adds a value that holds from start to end, or without an end a point."""
        fields = (
            to_int(metric, 32),
            to_int(start_ns),
            to_int(start_ns if end_ns is None else end_ns),
            ctypes.c_double(value),
        )
        with self._lock:
            check(lib.tra_trace_add_sample(self._change(), *fields))

    def __repr__(self) -> str:
        if self.closed:
            return "<closed Trace>"
        return f"<Trace of {self.span_count:,} spans and {self.sample_count:,} samples>"


class Sampler(Closable[SamplerHandle]):
    """Turns the stacks that are active at each tick of a clock into spans of a trace.

    Each unbroken run of ticks in which a frame is active becomes one span. The spans of the last
    tick reach the trace when the sampler is closed.
    """

    def __init__(self, trace: Trace, period_ns: int = 1) -> None:
        """Makes a sampler whose tick N starts at N * `period_ns`."""
        if not isinstance(trace, Trace):
            raise TypeError(f"expected a Trace, not {type(trace).__name__}")
        handle, period = SamplerHandle(), to_int(period_ns)
        with trace._lock:
            check(lib.tra_sampler_new(trace._change(), period, handle))
        self._held, self._trace = handle, trace

    def add_stack(
        self,
        tick: int,
        names: Sequence[str],
        *,
        categories: Sequence[str | None] | None = None,
        roles: Sequence[Role] | None = None,
    ) -> None:
        """Adds one of the stacks active at `tick`, root first. Ticks never go back.

        A frame's spans go on its owner's track ("member"), on a track that it owns in turn
        ("owner"), or on one to itself ("separate").
        """
        if isinstance(names, str):
            raise TypeError("names must be a sequence of str, one for each frame")
        frames = list(
            zip(
                names,
                [None] * len(names) if categories is None else categories,
                ["member"] * len(names) if roles is None else roles,
                strict=True,
            )
        )
        texts, numbers = ctypes.c_char_p * len(frames), ctypes.c_int32 * len(frames)
        fields = (
            to_int(tick),
            texts(*(to_text(name) for name, _, _ in frames)),
            texts(*(to_optional_text(category) for _, category, _ in frames)),
            numbers(*(to_enum(role, _ROLES) for _, _, role in frames)),
            to_int(len(frames), 32),
        )
        self._call("tra_sampler_add_stack", *fields)

    def close(self) -> None:
        """Adds the spans that are still open to the trace."""
        if not self.closed and not self._trace.closed:
            self._call("tra_sampler_finish")
        super().close()

    def _call(self, function: str, *arguments: object) -> None:
        handle = self._handle
        with self._trace._lock:
            # Held, since another thread may close the trace during the call.
            _held = self._trace._change()
            check(getattr(lib, function)(handle, *arguments))
