"""Long calls into the library, with progress and Ctrl-C.

Python runs signal handlers on its main thread, between bytecodes. In a ctypes callback, their
KeyboardInterrupt can strike before any `try` and is then dropped. So the library works on a helper
thread, while the caller's waits in Python, where exceptions behave as usual.
"""

from __future__ import annotations

import queue
import threading
from collections.abc import Sequence
from typing import Any

from ._abi import ErrorHandle, ProgressFunction, ReaderHandle, lib
from ._errors import TraceWarning, check
from ._options import Progress, Settings, make_options
from ._sources import Entry, make_input
from ._table import list_diagnostics
from ._trace import Trace


class _Channel:
    """Between the library's progress callback and the thread that waits."""

    def __init__(self) -> None:
        self.reports: queue.SimpleQueue[tuple[int, int] | None] = queue.SimpleQueue()
        self.is_cancelled = False

    def report(self, _context: object, done: int, total: int) -> int:
        self.reports.put((done, total))
        return self.is_cancelled


class Job:
    """One pass over some inputs. It keeps alive, and unchanged, all that the library points to."""

    def __init__(self, inputs: Sequence[Sequence[Entry]], settings: Settings) -> None:
        self.reader = ReaderHandle()
        self._is_open, self._is_running = True, False
        self._entries = [entry for entries in inputs for entry in entries]
        self._channel: _Channel | None = None
        self._progress: Progress | None = None
        self.options = make_options(settings)
        self.inputs = [make_input(entries) for entries in inputs]
        for entry in self._entries:
            if isinstance(entry.owner, Trace):
                entry.owner._lend(self)

    @property
    def is_active(self) -> bool:
        """Whether the library may still read the inputs."""
        return self._is_open or self._is_running or bool(lib.tra_reader_is_exported(self.reader))

    @property
    def is_idle(self) -> bool:
        """Whether no call is under way, as one may be after a second Ctrl-C."""
        return not self._is_running

    def __enter__(self) -> Job:
        return self

    def __exit__(self, *exception: object) -> None:
        self._is_open = False
        if not self.is_active:
            self.reader = ReaderHandle()

    def watch(self, progress: Progress | None) -> None:
        """Makes later calls interruptible, and has them report to `progress`."""
        self._channel, self._progress = _Channel(), progress
        self._callback = ProgressFunction(self._channel.report)
        check(lib.tra_options_set_progress(self.options, self._callback, None))

    def run(self, function: Any, *arguments: object) -> ErrorHandle:
        """Calls a function of the library, and gives what it returned."""
        if self._channel is None:
            error: ErrorHandle = function(*arguments)
            return error
        channel = self._channel
        results: list[ErrorHandle] = []

        def work() -> None:
            try:
                results.append(function(*arguments))
            finally:
                self._is_running = False
                channel.reports.put(None)

        self._is_running = True
        try:
            try:
                threading.Thread(target=work, name="traceanalysis", daemon=True).start()
            except RuntimeError:  # no thread is to be had, as while Python exits
                work()
            while report := channel.reports.get():
                if self._progress:
                    self._progress(*report)
        except BaseException:
            channel.is_cancelled = True
            # A second Ctrl-C gives up waiting; the thread then keeps the job alive.
            while self._is_running:
                channel.reports.get()
            raise
        return results[0]

    def diagnostics(self) -> list[TraceWarning]:
        """The warnings of the reader if there is one, or else of the latest call."""
        if self.reader:
            return list_diagnostics(lib.tra_reader_list_diagnostics, self.reader)
        return [
            diagnostic
            for handle in self.inputs
            for diagnostic in list_diagnostics(lib.tra_input_list_diagnostics, handle)
        ]
