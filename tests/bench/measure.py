"""Timing whole processes."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass
class Run:
    seconds: float
    mebibytes: float
    output: str


def run_once(command: Command, keeps_output: bool) -> Run:
    # A child of Python starts with Python's peak memory as its own, so GNU time does the measuring.
    with tempfile.NamedTemporaryFile("r") as peak:
        started = time.perf_counter()
        done = subprocess.run(
            ["/usr/bin/time", "-f", "%M", "-o", peak.name, *command],
            stdout=subprocess.PIPE if keeps_output else subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        seconds = time.perf_counter() - started
        if done.returncode:
            raise RuntimeError(f"{command} failed: {done.stderr}")
        return Run(seconds, int(peak.read()) / 1024, done.stdout or "")


def alternate(commands: Sequence[Command], runs: int, keeps_output: bool = True) -> list[list[Run]]:
    """Runs the commands in turn, so that a drift of the machine touches all alike."""
    run_once(commands[0], False)  # fills the page cache
    rounds = [[run_once(command, keeps_output) for command in commands] for _ in range(runs)]
    return [list(each) for each in zip(*rounds, strict=True)]


def median_ratio(slow: list[Run], fast: list[Run]) -> float:
    return statistics.median(a.seconds / b.seconds for a, b in zip(slow, fast, strict=True))


def describe(runs: list[Run]) -> str:
    seconds = statistics.median(run.seconds for run in runs)
    return f"{seconds:.2f} s, {max(run.mebibytes for run in runs):.0f} MiB"
