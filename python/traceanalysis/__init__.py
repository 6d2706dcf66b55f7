"""Reads the traces of builds, HPC runs and GPUs, and tells where the time went.

>>> import traceanalysis as ta
>>> ta.summary("build/", by="detail", templates=True).to_pandas()
>>> ta.correlate("run.rpd")["kernels"]
>>> ta.convert(["a.json", "b.json"], "out.pftrace")
"""

from ._abi import lib as _lib
from ._analyses import (
    build,
    compile_timeline,
    convert,
    correlate,
    diff,
    events,
    gpu,
    load,
    merge_summaries,
    mpi,
    parts,
    rank,
    read,
    show,
    summary,
)
from ._errors import (
    ArgumentError,
    Error,
    ErrorCode,
    FileError,
    NotFoundError,
    TraceNote,
    TraceWarning,
)
from ._notebook import Timeline
from ._otf2 import Region, otf2_frame
from ._reader import Reader
from ._sources import Part, Sources
from ._table import Report, Table
from ._trace import Sampler, Trace

__version__: str = _lib.tra_version_string().decode()

__all__ = [
    "ArgumentError",
    "Error",
    "ErrorCode",
    "FileError",
    "NotFoundError",
    "Part",
    "Reader",
    "Region",
    "Report",
    "Sampler",
    "Sources",
    "Table",
    "Timeline",
    "Trace",
    "TraceNote",
    "TraceWarning",
    "build",
    "compile_timeline",
    "convert",
    "correlate",
    "diff",
    "events",
    "gpu",
    "load",
    "merge_summaries",
    "mpi",
    "otf2_frame",
    "parts",
    "rank",
    "read",
    "show",
    "summary",
]

# Tracebacks and pickles then name the public module, which no later release will move.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
