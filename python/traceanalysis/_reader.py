"""Reading events a batch at a time."""

from __future__ import annotations

import atexit
import ctypes
import types
import warnings
from collections.abc import Generator, Iterator, Mapping
from typing import Any, ClassVar

from ._abi import ArrowArrayStream, BatchFunction, TableHandle, lib
from ._closable import Closable
from ._errors import check, warn
from ._job import Job
from ._options import Progress, Settings, spell_options
from ._sources import Entry, Sources, list_entries
from ._table import Table, make_capsule

# The callback resumes a generator, which is then inside its `try` from the first bytecode on. A
# plain function would lose a KeyboardInterrupt that was pending when it was called.
_resume = BatchFunction(types.GeneratorType.send)


def _open(job: Job) -> None:
    error = job.run(lib.tra_reader_open, job.inputs[0], job.options, job.reader)
    try:
        check(error)
    finally:
        if error:
            warn(job.diagnostics())


class _Export:
    """Keeps a job alive while its Arrow stream is, and issues its warnings.

    A stream may be released on any thread and at any moment, when it is not safe to call Python.
    So `sweep` finds the released ones later.
    """

    live: ClassVar[set[_Export]] = set()

    def __init__(self, job: Job) -> None:
        self.job = job
        self.owes_warnings = False
        self.watcher = self._watch()
        next(self.watcher)

    def _watch(self) -> Generator[int, int, None]:
        must_stop = 0
        while True:
            try:
                while True:
                    at_end = yield must_stop
                    self.owes_warnings = True
                    if at_end:
                        self.warn()
            except GeneratorExit:
                return
            except Warning as warning:
                # A filter made it an error, and the consumer will say only "cancelled".
                warnings.showwarning(warning, type(warning), __package__, 0)
                must_stop = 1
            except BaseException:
                must_stop = 1

    def warn(self) -> None:
        """Issues the warnings once. The stream must not be reading."""
        if self.owes_warnings:
            self.owes_warnings = False
            warn(self.job.diagnostics())

    @classmethod
    def sweep(cls) -> None:
        """Frees what released streams held, and warns for those that were not read to the end."""
        for export in list(cls.live):
            if not export.job.is_active:
                try:
                    cls.live.remove(export)
                except KeyError:  # another thread came first
                    continue
                export.watcher.close()
                export.warn()


sweep_exports = _Export.sweep


@atexit.register
def _cancel_exports() -> None:
    """A consumer's thread may go on reading ahead while Python shuts down.

    Calling back then would end that thread, and its pool would wait for it for ever.
    """
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(_Export.live))
    exports = list(_Export.live)
    for export in exports:
        lib.tra_reader_cancel_export(export.job.reader)
    for export in exports:
        export.warn()


class Reader(Closable[list[Entry]]):
    """The events of some sources, read a batch at a time so that memory stays flat.

    Iterating gives rows as dicts, `batches` gives tables, and pyarrow, polars and DuckDB take a
    reader as a stream. Each of these starts from the beginning, and warns when it ends.
    """

    _settings: Settings
    _progress: Progress | None

    def __init__(self) -> None:
        raise TypeError("readers come from traceanalysis.read()")

    @classmethod
    def _of(cls, sources: Sources, options: Mapping[str, Any]) -> Reader:
        reader = cls.__new__(cls)
        reader._settings, reader._progress = spell_options(options), options.get("progress")
        reader._held = list_entries(sources, is_reread=True)
        # A missing file is reported now, rather than from inside some consumer.
        with reader._start() as job:
            job.watch(None)
            _open(job)
        return reader

    def _start(self) -> Job:
        sweep_exports()
        return Job([self._handle], self._settings)

    def batches(self) -> Iterator[Table]:
        """Yields the rows as tables with the same columns."""
        with self._start() as job:
            job.watch(self._progress)
            _open(job)
            try:
                while True:
                    _ = self._handle
                    batch = TableHandle()
                    check(job.run(lib.tra_reader_next_table, job.reader, batch))
                    if not batch:
                        break
                    yield Table._of(batch)
            except (Exception, GeneratorExit):
                if job.is_idle:
                    warn(job.diagnostics())
                raise
            warn(job.diagnostics())

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for batch in self.batches():
            for row in batch:
                _ = self._handle
                yield row

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Exports a new pass by Arrow's PyCapsule protocol. It may outlive the reader."""
        with self._start() as job:
            _open(job)
            export, stream = _Export(job), ArrowArrayStream()
            _Export.live.add(export)
            check(lib.tra_reader_export_arrow(job.reader, _resume, export.watcher, stream))
            return make_capsule(stream)

    def close(self) -> None:
        """Lets go of the sources. Arrow streams and batches already given out stay valid."""
        super().close()
        sweep_exports()

    def __repr__(self) -> str:
        return "<closed Reader>" if self.closed else f"<Reader of {len(self._handle)} source(s)>"
