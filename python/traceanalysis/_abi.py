"""The shared library and the prototype of every function that it exports."""

from __future__ import annotations

import ctypes
import os
from ctypes import (
    CFUNCTYPE,
    POINTER,
    c_char_p,
    c_double,
    c_int32,
    c_int64,
    c_size_t,
    c_void_p,
    py_object,
)
from typing import Any

NULL_INT = -(2**63)
TYPE_INT, TYPE_REAL, TYPE_TEXT = 1, 2, 3


class Handle(c_void_p):
    """Owns a pointer, and frees it with the last reference.

    A call holds a reference to its arguments, so no other thread can free one under it.
    """

    free: Any

    def __del__(self) -> None:
        if self.value:
            self.free(self)


class ErrorHandle(Handle):
    """A tra_error."""


class InputHandle(Handle):
    """A tra_input."""


class OptionsHandle(Handle):
    """A tra_options."""


class ReaderHandle(Handle):
    """A tra_reader."""


class ReportHandle(Handle):
    """A tra_report."""


class SamplerHandle(Handle):
    """A tra_sampler."""


class TableHandle(Handle):
    """A tra_table."""


class TextHandle(Handle):
    """Text from a render call."""


class TraceHandle(Handle):
    """A tra_trace."""


class ArrowArray(ctypes.Structure):
    """Arrow's C array."""


ArrowArray._fields_ = (
    ("length", c_int64),
    ("null_count", c_int64),
    ("offset", c_int64),
    ("n_buffers", c_int64),
    ("n_children", c_int64),
    ("buffers", POINTER(c_void_p)),
    ("children", POINTER(POINTER(ArrowArray))),
    ("dictionary", POINTER(ArrowArray)),
    ("release", CFUNCTYPE(None, POINTER(ArrowArray))),
    ("private_data", c_void_p),
)


class ArrowArrayStream(ctypes.Structure):
    """Arrow's C stream."""


ArrowArrayStream._fields_ = (
    ("get_schema", c_void_p),
    ("get_next", CFUNCTYPE(ctypes.c_int, POINTER(ArrowArrayStream), POINTER(ArrowArray))),
    ("get_last_error", c_void_p),
    ("release", CFUNCTYPE(None, POINTER(ArrowArrayStream))),
    ("private_data", c_void_p),
)

ProgressFunction = CFUNCTYPE(c_int32, c_void_p, c_int64, c_int64)
ReadFunction = CFUNCTYPE(c_int32, c_void_p, c_void_p, c_size_t, POINTER(c_size_t))
BatchFunction = CFUNCTYPE(c_int32, py_object, c_int32)

_Error, _Input, _Options = ErrorHandle, InputHandle, OptionsHandle
_Reader, _Report, _Sampler = ReaderHandle, ReportHandle, SamplerHandle
_Table, _Trace = TableHandle, TraceHandle
_Event = _File = c_void_p
_Stream = POINTER(ArrowArrayStream)
_Text, _Texts = c_char_p, POINTER(c_char_p)
_MAKES_TABLE = (_Error, _Input, _Options, POINTER(_Table))
_READS_CELLS = (_Error, _Table, c_int32, c_int64, c_int64)
_MAKES_REPORT = (_Error, _Input, _Options, POINTER(_Report))

# The result's type, then the parameters'.
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "tra_arrow_make_capsule": (_Error, _Stream, POINTER(py_object)),
    "tra_error_code": (c_int32, _Error),
    "tra_error_errno": (c_int32, _Error),
    "tra_error_free": (None, _Error),
    "tra_error_line": (c_int64, _Error),
    "tra_error_message": (_Text, _Error),
    "tra_error_offset": (c_int64, _Error),
    "tra_error_path": (_Text, _Error),
    "tra_event_argument_int": (c_int64, _Event, _Text),
    "tra_event_argument_name": (_Text, _Event, c_int32),
    "tra_event_argument_real": (c_double, _Event, _Text),
    "tra_event_argument_text": (_Text, _Event, _Text),
    "tra_event_argument_type": (c_int32, _Event, _Text),
    "tra_event_category": (_Text, _Event),
    "tra_event_depth": (c_int64, _Event),
    "tra_event_detail": (_Text, _Event),
    "tra_event_device": (c_int64, _Event),
    "tra_event_end_ns": (c_int64, _Event),
    "tra_event_file": (_Text, _Event),
    "tra_event_flags": (c_int32, _Event),
    "tra_event_host": (_Text, _Event),
    "tra_event_id": (c_int64, _Event),
    "tra_event_kind": (c_int32, _Event),
    "tra_event_link": (c_int64, _Event),
    "tra_event_name": (_Text, _Event),
    "tra_event_parent_id": (c_int64, _Event),
    "tra_event_process": (_Text, _Event),
    "tra_event_rank": (c_int64, _Event),
    "tra_event_start_ns": (c_int64, _Event),
    "tra_event_track": (_Text, _Event),
    "tra_event_track_id": (c_int64, _Event),
    "tra_event_value": (c_double, _Event),
    "tra_formats_list": (_Error, POINTER(_Table)),
    "tra_input_add_callback": (_Error, _Input, _Text, ReadFunction, c_void_p),
    "tra_input_add_descriptor": (_Error, _Input, _Text, c_int32),
    "tra_input_add_memory": (_Error, _Input, _Text, c_void_p, c_size_t),
    "tra_input_add_part": (_Error, _Input, _Text, c_int64),
    "tra_input_add_path": (_Error, _Input, _Text),
    "tra_input_add_trace": (_Error, _Input, _Trace),
    "tra_input_analyze_build": _MAKES_REPORT,
    "tra_input_analyze_gpu": _MAKES_REPORT,
    "tra_input_analyze_mpi": _MAKES_REPORT,
    "tra_input_compare": (_Error, _Input, _Input, _Options, POINTER(_Report)),
    "tra_input_correlate": _MAKES_REPORT,
    "tra_input_free": (None, _Input),
    "tra_input_list_diagnostics": (_Error, _Input, POINTER(_Table)),
    "tra_input_list_events": _MAKES_TABLE,
    "tra_input_list_parts": _MAKES_TABLE,
    "tra_input_load": (_Error, _Input, _Options, POINTER(_Trace)),
    "tra_input_merge_gpu_findings": (_Error, _Input, _Texts, c_size_t, _Options, POINTER(_Report)),
    "tra_input_new": (_Error, POINTER(_Input)),
    "tra_input_rank_events": _MAKES_TABLE,
    "tra_input_stream_timeline": (_Error, _Input, _Options, _File),
    "tra_input_summarize": _MAKES_TABLE,
    "tra_input_write_compile_timeline": (_Error, _Input, _Options, _Text),
    "tra_input_write_timeline": (_Error, _Input, _Options, _Text),
    "tra_options_free": (None, _Options),
    "tra_options_list": (_Error, _Text, POINTER(_Table)),
    "tra_options_new": (_Error, POINTER(_Options)),
    "tra_options_set": (_Error, _Options, _Text, _Text),
    "tra_options_set_int": (_Error, _Options, _Text, c_int64),
    "tra_options_set_progress": (_Error, _Options, ProgressFunction, c_void_p),
    "tra_reader_cancel_export": (None, _Reader),
    "tra_reader_export_arrow": (_Error, _Reader, BatchFunction, py_object, _Stream),
    "tra_reader_free": (None, _Reader),
    "tra_reader_is_exported": (c_int32, _Reader),
    "tra_reader_list_diagnostics": (_Error, _Reader, POINTER(_Table)),
    "tra_reader_list_tracks": (_Error, _Reader, POINTER(_Table)),
    "tra_reader_next_event": (_Error, _Reader, POINTER(_Event)),
    "tra_reader_next_table": (_Error, _Reader, POINTER(_Table)),
    "tra_reader_open": (_Error, _Input, _Options, POINTER(_Reader)),
    "tra_reader_save": (_Error, _Reader, _Text),
    "tra_reader_write": (_Error, _Reader, _File),
    "tra_report_free": (None, _Report),
    "tra_report_get_table": (_Error, _Report, _Text, POINTER(_Table)),
    "tra_report_render": (_Error, _Report, _Options, POINTER(TextHandle)),
    "tra_report_save": (_Error, _Report, _Options, _Text),
    "tra_report_table_count": (c_int32, _Report),
    "tra_report_table_name": (_Text, _Report, c_int32),
    "tra_report_write": (_Error, _Report, _Options, _File),
    "tra_sampler_add_stack": (_Error, _Sampler, c_int64, _Texts, _Texts, POINTER(c_int32), c_int32),
    "tra_sampler_finish": (_Error, _Sampler),
    "tra_sampler_free": (None, _Sampler),
    "tra_sampler_new": (_Error, _Trace, c_int64, POINTER(_Sampler)),
    "tra_table_column_count": (c_int32, _Table),
    "tra_table_column_index": (c_int32, _Table, _Text),
    "tra_table_column_name": (_Text, _Table, c_int32),
    "tra_table_column_type": (c_int32, _Table, c_int32),
    "tra_table_export_arrow": (_Error, _Table, _Stream),
    "tra_table_format_cell": (_Error, _Table, c_int64, _Text, POINTER(TextHandle)),
    "tra_table_format_of_path": (_Error, _Text, _Texts),
    "tra_table_free": (None, _Table),
    "tra_table_get_int": (_Error, _Table, c_int64, _Text, POINTER(c_int64)),
    "tra_table_get_real": (_Error, _Table, c_int64, _Text, POINTER(c_double)),
    "tra_table_get_text": (_Error, _Table, c_int64, _Text, POINTER(c_void_p), POINTER(c_size_t)),
    "tra_table_merge_summaries": (_Error, _Texts, c_size_t, _Options, POINTER(_Table)),
    "tra_table_pack": (_Error, _Table, POINTER(TextHandle), POINTER(c_size_t)),
    "tra_table_read_ints": (*_READS_CELLS, POINTER(c_int64)),
    "tra_table_read_reals": (*_READS_CELLS, POINTER(c_double)),
    "tra_table_read_texts": (*_READS_CELLS, POINTER(c_void_p), POINTER(c_size_t)),
    "tra_table_render": (_Error, _Table, _Options, POINTER(TextHandle)),
    "tra_table_row_count": (c_int64, _Table),
    "tra_table_save": (_Error, _Table, _Options, _Text),
    "tra_table_slice": (_Error, _Table, _Texts, c_size_t, *[c_int64] * 3, POINTER(_Table)),
    "tra_table_unpack": (_Error, _Text, c_size_t, POINTER(_Table)),
    "tra_table_write": (_Error, _Table, _Options, _File),
    "tra_text_find_nearest": (_Text, _Text, _Texts, c_size_t),
    "tra_text_free": (None, TextHandle),
    "tra_trace_add_argument_int": (_Error, _Trace, _Text, c_int64),
    "tra_trace_add_argument_real": (_Error, _Trace, _Text, c_double),
    "tra_trace_add_argument_text": (_Error, _Trace, _Text, _Text),
    "tra_trace_add_edge": (_Error, _Trace, c_int32, _Text, c_int64, c_int64),
    "tra_trace_add_metric": (_Error, _Trace, c_int32, _Text, _Text, c_int64, POINTER(c_int32)),
    "tra_trace_add_sample": (_Error, _Trace, c_int32, c_int64, c_int64, c_double),
    "tra_trace_add_span": (
        *(_Error, _Trace, c_int32, c_int32, _Text, _Text, _Text),
        *(c_int64, c_int64, c_int32, c_int64),
    ),
    "tra_trace_add_track": (
        *(_Error, _Trace, c_int32, _Text, _Text, _Text),
        *(c_int64, POINTER(c_int32)),
    ),
    "tra_trace_free": (None, _Trace),
    "tra_trace_new": (_Error, _Text, POINTER(_Trace)),
    "tra_trace_sample_count": (c_int64, _Trace),
    "tra_trace_set_rank": (_Error, _Trace, c_int32, c_int64),
    "tra_trace_span_count": (c_int64, _Trace),
    "tra_version_string": (_Text,),
}

# These use the interpreter. All others run with the GIL released.
_NEED_THE_GIL = frozenset({"tra_arrow_make_capsule"})


def _library_path() -> str:
    bundled = os.path.join(os.path.dirname(os.path.abspath(__file__)), "libtraceanalysis.so")
    if os.path.exists(bundled):
        return bundled
    return os.environ.get("TRACEANALYSIS_LIBRARY") or "libtraceanalysis.so.1"


class _Library:
    """The library's functions as attributes, each bound when first used."""

    def __init__(self, path: str) -> None:
        self.path = path
        try:
            self._shared = ctypes.CDLL(path)
        except OSError as error:
            raise ImportError(
                f"cannot load libtraceanalysis ({error}); install it, or set "
                "TRACEANALYSIS_LIBRARY to its path"
            ) from error

    def __getattr__(self, name: str) -> Any:
        if name not in PROTOTYPES:
            raise AttributeError(name)
        make: Any = ctypes.PYFUNCTYPE if name in _NEED_THE_GIL else CFUNCTYPE
        function = make(*PROTOTYPES[name])((name, self._shared))
        setattr(self, name, function)
        return function


lib = _Library(_library_path())

ErrorHandle.free = lib.tra_error_free
InputHandle.free = lib.tra_input_free
OptionsHandle.free = lib.tra_options_free
ReaderHandle.free = lib.tra_reader_free
ReportHandle.free = lib.tra_report_free
SamplerHandle.free = lib.tra_sampler_free
TableHandle.free = lib.tra_table_free
TextHandle.free = lib.tra_text_free
TraceHandle.free = lib.tra_trace_free
