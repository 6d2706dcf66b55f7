"""Each piece of work beside its peer, and how to tell that their answers agree."""

import importlib.util
import json
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import Command
from workloads import PYTORCH_START_NS, Workloads

PYTHON = "/usr/bin/python3"
ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Setting:
    workloads: Workloads
    baselines: Path | None
    clang_build_analyzer: Path | None
    simdjson: Path | None  # the prefix that it is installed under

    def ours(self, program: str, *arguments: str | Path) -> Command:
        return [self.workloads.build / f"examples/tra-{program}", *arguments]

    def rows(self, program: str, *arguments: str | Path) -> list[dict[str, Any]]:
        command = self.ours(program, *arguments, "--format=json", "--quiet")
        rows: list[dict[str, Any]] = json.loads(subprocess.check_output(command))
        return rows

    def baseline(self, code: str) -> Command | None:
        preamble = f"import sys; sys.path.insert(0, {str(self.baselines)!r})\n"
        return [PYTHON, "-B", "-c", preamble + code] if self.baselines else None


@dataclass
class Contest:
    ours: Command
    peer_name: str
    peer: Command | None
    agrees: Callable[[str, str], bool]  # given our output and the peer's
    times_its_call: bool = False  # each output then starts with a line of seconds
    peer_times_itself: bool = False  # the same, of the peer alone


def installed(*command: str | Path) -> Command | None:
    return command if shutil.which(command[0]) else None


def build_report(setting: Setting, own_names: bool = True) -> Contest:
    folder, peer = setting.workloads.clang(own_names), setting.clang_build_analyzer
    both_steps = '"$0" --all "$1" "$2" && "$0" --analyze "$2"'

    def agrees(_: str, report: str) -> bool:
        section = report.partition("**** Templates that")[2].partition("****")[0]
        theirs = {
            (int(ms), int(count))
            for ms, count in re.findall(r"(\d+) ms: .* \((\d+) times", section)
        }
        ours = {
            (row["total_ns"] // 10**6, row["count"])
            for row in setting.rows("build", folder, "--table=templates")
        }
        return bool(theirs) and theirs <= ours

    command = (
        installed("sh", "-c", both_steps, peer, folder, folder.with_name("capture"))
        if peer
        else None
    )
    return Contest(setting.ours("build", folder), "ClangBuildAnalyzer", command, agrees)


def build_report_of_alike_units(setting: Setting) -> Contest:
    return build_report(setting, own_names=False)


def clang_summary(setting: Setting) -> Contest:
    folder = setting.workloads.clang()
    code = (
        "import json, trace_parser as p\n"
        f"events = (e for f in p.iter_trace_files({str(folder)!r}) for e in p.stream_events(f))\n"
        "print(json.dumps(p.aggregate_by_name(events)))"
    )

    def agrees(summary: str, aggregate: str) -> bool:
        theirs = json.loads(aggregate)
        # The script counts the begin and the end of a Source span as two events with no length.
        return all(
            (row["count"], row["total_ns"])
            == (theirs[name]["count"], theirs[name]["total_duration"] * 1000)
            for row in json.loads(summary)
            if (name := row["name"]) != "Source"
        )

    return Contest(
        setting.ours("summary", folder, "--format=json"),
        "trace_parser.py",
        setting.baseline(code),
        agrees,
    )


def json_verify(path: Path) -> Command | None:
    return ["sh", "-c", 'exec json_verify <"$0"', path] if shutil.which("json_verify") else None


def count_spans(path: Path) -> int:
    return int(subprocess.check_output(["grep", "-cE", '"ph": ?"X"', path]))


def count_slices(path: Path) -> int:
    count = 'protoc --decode_raw <"$0" | grep -c "^    9: 1$"'  # events that begin one
    return int(subprocess.check_output(["sh", "-c", count, path]))


def total_count(summary: str) -> int:
    return sum(row["count"] for row in json.loads(summary))


def json_summary(setting: Setting, path: Path) -> Contest:
    return Contest(
        setting.ours("summary", path, "--format=json", "--strict"),
        "json_verify",
        json_verify(path),
        lambda summary, verdict: (
            "is valid" in verdict and total_count(summary) == count_spans(path)
        ),
    )


def chrome_summary(setting: Setting) -> Contest:
    return json_summary(setting, setting.workloads.chrome(500))


def one_line_summary(setting: Setting) -> Contest:
    return json_summary(setting, setting.workloads.one_line_events())


def gzip_summary(setting: Setting) -> Contest:
    path, plain = setting.workloads.gzipped_chrome(), setting.workloads.chrome(500)
    return Contest(
        setting.ours("summary", path, "--format=json", "--strict"),
        "gzip -t",
        installed("gzip", "-t", path),
        lambda summary, _: bool(json.loads(summary) == setting.rows("summary", plain)),
    )


def simdjson_summary(setting: Setting, warm: bool = False) -> Contest:
    path, prefix = setting.workloads.chrome(500), setting.simdjson
    program = path.with_name("simdjson-sum")
    if prefix:
        flags = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lsimdjson"]
        source = ROOT / "tests/bench/simdjson-sum.cpp"
        subprocess.run(
            [
                "c++",
                "-std=c++17",
                "-O3",
                "-DNDEBUG",
                "-march=native",
                source,
                "-o",
                program,
                *flags,
            ],
            check=True,
        )

    def agrees(summary: str, counts: str) -> bool:
        ours = {f"{row['count']}\t{row['name']}" for row in json.loads(summary)}
        return ours == set(counts.splitlines()[1:])

    return Contest(
        setting.ours("summary", path, "--format=json"),
        "simdjson, a second pass" if warm else "simdjson",
        [program, path, *["warm"] * warm] if prefix else None,
        agrees,
        peer_times_itself=warm,
    )


def simdjson_warm(setting: Setting) -> Contest:
    return simdjson_summary(setting, warm=True)


def gpu_report(setting: Setting) -> Contest:
    path = setting.workloads.chrome(500)

    def agrees(_: str, verdict: str) -> bool:
        [device] = setting.rows("gpu", path, "--table=devices")
        return "is valid" in verdict and 3 * device["kernels"] == count_spans(path)

    return Contest(setting.ours("gpu", path), "json_verify", json_verify(path), agrees)


def window_to_perfetto(setting: Setting) -> Contest:
    path = setting.workloads.chrome(500)
    start = PYTORCH_START_NS + 10**9
    window, output = (
        (f"--from={start}ns", f"--to={start + 10**8}ns"),
        path.with_name("window.pftrace"),
    )

    def agrees(_: str, verdict: str) -> bool:
        spans = setting.rows("events", path, *window)
        return "is valid" in verdict and 0 < len(spans) == count_slices(output)

    ours = setting.ours("convert", path, *window, "-o", output)
    return Contest(ours, "json_verify", json_verify(path), agrees)


def otf2_summary(setting: Setting) -> Contest:
    anchor = setting.workloads.otf2()

    def agrees(summary: str, _: str) -> bool:
        enters = subprocess.check_output(["sh", "-c", 'otf2-print "$0" | grep -c ^ENTER', anchor])
        return total_count(summary) == int(enters)

    peer = installed("otf2-print", "--silent", anchor)
    return Contest(
        setting.ours("summary", anchor, "--format=json"), "otf2-print --silent", peer, agrees
    )


def otf2_one_location(setting: Setting) -> Contest:
    anchor = setting.workloads.mpi()
    by_rank = ("summary", anchor, "--by=rank,name", "--format=json")

    def agrees(one: str, every: str) -> bool:
        wanted = [row for row in json.loads(every) if row["rank"] == 3]
        figures = ("name", "count", "total_ns", "self_ns")
        ours, theirs = (
            [[row[each] for each in figures] for row in rows] for rows in (json.loads(one), wanted)
        )
        return bool(ours) and ours == theirs

    return Contest(
        setting.ours(*by_rank, "--rank=3"), "our summary of all 16", setting.ours(*by_rank), agrees
    )


def mpi_report(setting: Setting) -> Contest:
    anchor = setting.workloads.mpi()

    def agrees(_ours: str, _theirs: str) -> bool:
        count = 'otf2-print "$0" | grep -c ^MPI_SEND'
        sends = int(subprocess.check_output(["sh", "-c", count, anchor]))
        [row] = setting.rows("mpi", anchor, "--table=overview")
        return (row["messages"], row["unmatched"]) == (sends, 0)

    peer = installed("otf2-print", "--silent", anchor)
    return Contest(setting.ours("mpi", anchor), "otf2-print --silent", peer, agrees)


def correlation(setting: Setting) -> Contest:
    path = setting.workloads.rocpd()
    plots = path.with_name("plots")
    arguments = ["correlator", "--plots", str(plots), str(path)]

    def agrees(_: str, report: str) -> bool:
        rows = setting.rows("correlate", path, "--plots", plots, "--table=kernels")
        ours = [row for row in rows if row["metric"] == "pcc"]
        [counter] = [
            row
            for row in setting.rows("correlate", path, "--plots", plots, "--table=metrics")
            if row["metric"] == "pcc"
        ]
        # The script loses samples under overlapping kernels, so only the totals can be equal.
        totals = [
            f"Num intervals: {sum(row['launches'] for row in ours)}\n",
            f"Total: {counter['total']:.0f} ",
        ]
        return all(total in report for total in totals)

    peer = setting.baseline(f"import correlator; sys.exit(correlator.main({arguments!r}))")
    return Contest(setting.ours("correlate", path, "--plots", plots), "correlator.py", peer, agrees)


def kernel_summary(setting: Setting) -> Contest:
    path = setting.workloads.rocpd()

    def agrees(summary: str, view: str) -> bool:
        theirs = sorted(tuple(row.values())[:3] for row in json.loads(view))
        return theirs == sorted(
            (row["name"], row["count"], row["total_ns"] // 1000) for row in json.loads(summary)
        )

    ours = setting.ours("summary", path, "--kind=kernel", "--format=json")
    return Contest(
        ours,
        "sqlite3, select * from top",
        installed("sqlite3", "-json", path, "select * from top"),
        agrees,
    )


def csv_contest(setting: Setting, module: str, code: str) -> Contest:
    """The peer's code sets `rows` to each kernel's name, count and total time."""
    path = setting.workloads.rocprof_csv()
    script = f"import json, {module}\npath = {str(path)!r}\n{code}\nprint(json.dumps(rows))"

    def agrees(summary: str, rows: str) -> bool:
        ours = [[row["name"], row["count"], row["total_ns"]] for row in json.loads(summary)]
        # DuckDB may draw a progress bar first.
        return sorted(ours) == sorted(json.loads(rows.splitlines()[-1]))

    return Contest(
        setting.ours("summary", path, "--format=json", "--strict"),
        module,
        [sys.executable, "-c", script] if importlib.util.find_spec(module) else None,
        agrees,
    )


def rocprof_csv_duckdb(setting: Setting) -> Contest:
    query = (
        "select Kernel_Name, count(*), sum(End_Timestamp - Start_Timestamp) "
        "from read_csv(?) group by 1"
    )
    return csv_contest(setting, "duckdb", f"rows = duckdb.execute({query!r}, [path]).fetchall()")


def rocprof_csv_pandas(setting: Setting) -> Contest:
    code = (
        "columns = ['Kernel_Name', 'Start_Timestamp', 'End_Timestamp']\n"
        "frame = pandas.read_csv(path, usecols=columns)\n"
        "times = (frame.End_Timestamp - frame.Start_Timestamp).groupby(frame.Kernel_Name)\n"
        "rows = times.agg(['count', 'sum']).reset_index().values.tolist()"
    )
    return csv_contest(setting, "pandas", code)


def rocprof_json(setting: Setting) -> Contest:
    path = setting.workloads.rocprof_json()

    def agrees(summary: str, verdict: str) -> bool:
        same_run = setting.rows("summary", setting.workloads.rocprof_csv())
        return "is valid" in verdict and json.loads(summary) == same_run

    ours = setting.ours("summary", path, "--format=json", "--strict")
    return Contest(ours, "json_verify", json_verify(path), agrees)


def perfetto(setting: Setting) -> Contest:
    path = setting.workloads.chrome(100)
    output = path.with_name("out.pftrace")

    def agrees(_: str, verdict: str) -> bool:
        return "is valid" in verdict and count_slices(output) == count_spans(path)

    return Contest(
        setting.ours("convert", path, "-o", output, "--strict"),
        "json_verify",
        json_verify(path),
        agrees,
    )


def otf2_to_pandas(setting: Setting) -> Contest:
    anchor = str(setting.workloads.otf2())

    def script(module: str, call: str) -> str:
        return (
            f"import time, pandas, {module}\n"
            f"started = time.perf_counter(); frame = {module}.{call}\n"
            "print(time.perf_counter() - started)\n"
            "print(len(frame), sorted(frame['name'].value_counts().items()))"
        )

    library = setting.workloads.build / "lib/libtraceanalysis.so.1"
    python = [
        "env",
        f"PYTHONPATH={ROOT}/python",
        f"TRACEANALYSIS_LIBRARY={library}",
        PYTHON,
        "-Wignore",
        "-c",
    ]
    return Contest(
        [*python, script("traceanalysis", f"otf2_frame({anchor!r})")],
        "otf2_reader.py",
        setting.baseline(script("otf2_reader", f"OTF2Reader({anchor!r}).read()[0]")),
        lambda ours, theirs: ours.splitlines()[1:] == theirs.splitlines()[1:],
        times_its_call=True,
    )


CONTESTS: list[Callable[[Setting], Contest]] = [
    build_report,
    build_report_of_alike_units,
    clang_summary,
    chrome_summary,
    gzip_summary,
    one_line_summary,
    simdjson_summary,
    simdjson_warm,
    gpu_report,
    window_to_perfetto,
    otf2_summary,
    otf2_one_location,
    mpi_report,
    correlation,
    kernel_summary,
    rocprof_csv_duckdb,
    rocprof_csv_pandas,
    rocprof_json,
    perfetto,
    otf2_to_pandas,
]
