"""What the programs have in common: flags, streams and exit statuses."""

import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import time

import pytest

PROGRAMS = [
    "build",
    "compile-timeline",
    "convert",
    "correlate",
    "diff",
    "events",
    "gpu",
    "mpi",
    "summary",
]


def trace(*durations):
    spans = [
        {"ph": "X", "name": f"s{i}", "tid": i, "ts": 0, "dur": d} for i, d in enumerate(durations)
    ]
    return json.dumps(spans)


@pytest.fixture
def tra(build_root, tmp_path):
    def run(program, *arguments, status=0, **options):
        command = [build_root / f"examples/tra-{program}", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)
        assert done.returncode == status, done.stderr
        return done

    (tmp_path / "t.json").write_text(trace(*range(1, 31)))
    return run


@pytest.mark.parametrize("program", PROGRAMS)
def test_help_version_and_misuse(tra, program):
    assert tra(program, "--help").stdout.startswith(f"usage: tra-{program} ")
    assert tra(program, "--version").stdout.startswith(f"tra-{program} 1.")
    assert "--help" in tra(program, "--no-such-flag", status=2).stderr
    assert "whole number" in tra(program, "--threads", "x", "t.json", status=2).stderr


def test_a_mistyped_flag_gets_the_nearest_or_the_list(tra):
    def said(*words):
        return tra("summary", "t.json", *words, status=2).stderr

    assert "unknown flag '--min-duraton'; did you mean --min-duration?" in said("--min-duraton=1")
    assert "did you mean --threads?" in said("--htreads", "1")
    assert "ambiguous flag '--max'; did you mean --max-depth or --max-string?" in said("--max")
    assert "--percentiles, " in said("--skew", "1")
    assert "--top needs a value" in said("--top")
    assert "'--\\x1b[2J\\xc2\\x9b'" in said("--\x1b[2J\x9b")
    assert "'-\\x1b'" in said("-\x1b")


def test_help_offers_only_what_a_program_takes(tra):
    assert "--queue-track" not in tra("build", "--help").stdout
    assert "template_set" in tra("diff", "--help").stdout
    assert "template_set" not in tra("summary", "--help").stdout
    assert "--mergeable" not in tra("summary", "--help").stdout


def test_failure_names_the_file_and_prints_no_result(tra):
    done = tra("summary", "absent.json", status=1)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert "absent.json: cannot open" in done.stderr
    assert "no path" in tra("summary", status=2).stderr
    assert "too many" in tra("diff", "a", "b", "c", status=2).stderr


@pytest.mark.parametrize("program", ["events", "summary"])
def test_text_shows_twenty_rows_and_data_shows_all(tra, program):
    assert tra(program, "t.json").stdout.endswith("... and 10 more\n")
    assert tra(program, "t.json", "--top", 0).stdout.count("\n") == 31
    assert tra(program, "t.json", "--format", "csv").stdout.count("\n") == 31
    assert len(json.loads(tra(program, "t.json", "--format", "json", "--top", 2).stdout)) == 2


@pytest.mark.parametrize("flags", [[], ["--stream"], ["--format", "markdown"]])
def test_a_short_list_leaves_later_files_unread(tra, tmp_path, flags):
    (tmp_path / "cut.json").write_text(trace(1, 2, 3)[:-9])
    short = tra("events", "t.json", "cut.json", "--top", 1, *flags)
    assert "... the rest was not read" in short.stdout
    assert short.stderr == ""
    assert "... and 29 more" in tra("events", "t.json", "--top", 1, *flags).stdout
    whole = tra("events", "t.json", "cut.json", *flags)
    assert "... and 12 more" in whole.stdout
    assert "cut.json" in whole.stderr
    strict = tra("events", "t.json", "cut.json", "--top", 1, "--strict", *flags, status=1)
    assert "cut.json" in strict.stderr


def test_top_zero_shows_every_row_of_a_digest(tra, tmp_path):
    kernels = [
        {"ph": "X", "cat": "kernel", "name": f"k{i}", "pid": 0, "ts": i * i * 2, "dur": 1}
        for i in range(30)
    ]
    (tmp_path / "gpu.json").write_text(json.dumps(kernels))
    assert "... and 24 more" in tra("gpu", "gpu.json").stdout
    assert "... and" not in tra("gpu", "gpu.json", "--top", 0).stdout
    log = "# ninja log v5\n" + "".join(f"0\t{i}\t{i}\tout{i}.o\t{i}\n" for i in range(1, 31))
    (tmp_path / ".ninja_log").write_text(log)
    assert "out2.o" not in tra("build", ".ninja_log").stdout
    assert "out2.o" in tra("build", ".ninja_log", "--top", 0).stdout


@pytest.mark.parametrize(
    ("program", "paths", "table", "sort", "column"),
    [
        ("build", ["build"], "templates", "self", "self_ns"),
        ("build", ["build"], "advice", "counted", "counted_ns"),
        ("gpu", ["gpu.rpd"], "gaps", "start", "start_ns"),
        ("gpu", ["gpu.rpd"], "launches", "kernel_ns", "kernel_ns"),
        ("correlate", ["gpu.rpd"], "kernels", "samples", "samples"),
        ("diff", ["otf2", "gpu.rpd"], "changes", "after", "after_ns"),
    ],
)
def test_every_report_sorts_and_then_cuts(tra, sample_traces, program, paths, table, sort, column):
    def run(*flags, **options):
        command = [*(sample_traces / path for path in paths), "--table", table, "--format=json"]
        return tra(program, *command, *flags, **options)

    largest = sorted((row[column] for row in json.loads(run().stdout)), reverse=True)[:2]
    assert [row[column] for row in json.loads(run("--sort", sort, "--top", 2).stdout)] == largest
    assert column in run("--sort", "nothing", status=2 if program == "build" else 0).stderr


def test_a_builds_window_is_on_the_clock_of_the_runs_chosen(tra, tmp_path):
    rows = [(0, 100, 0, "a"), (100, 200, 0, "b"), (0, 50, 1000, "a"), (50, 90, 1000, "b")]
    lines = [
        f"{start}\t{end}\t{(1_700_000_000 + began) * 10**9 + end * 10**6}\t{name}.o\t1\n"
        for start, end, began, name in rows
    ]
    (tmp_path / ".ninja_log").write_text("# ninja log v5\n" + "".join(lines))

    def commands(*flags):
        done = tra("build", ".ninja_log", "--table=commands", "--format=json", *flags)
        return sorted((row["run"], row["output"]) for row in json.loads(done.stdout))

    assert commands("--within", "b.o") == commands("--from", "60%") == [(2, "b.o")]
    assert commands("--run=all", "--within", "b.o") == [(1, "b.o"), (2, "b.o")]
    assert commands("--run=all", "--from", "end-10ms") == [(2, "b.o")]


def test_a_builds_timeline_finds_its_window_among_all_spans(tra, tmp_path):
    (tmp_path / "build").mkdir()
    log = "# ninja log v5\n10\t11\t1\tshort.o\t2\n0\t100\t1\tlong.o\t1\n"
    (tmp_path / "build/.ninja_log").write_text(log)
    (tmp_path / "build/long.json").write_text(trace(1).replace("s0", "ExecuteCompiler"))
    flags = ["build", "--min-duration=5ms", "--timeline=folded", "-o", "-"]
    assert tra("convert", *flags, "--within", "short.o").stdout == "long.o 1000000\n"
    assert "matches within 'none'" in tra("convert", *flags, "--within", "none").stderr


def test_events_ranks_and_streams_standard_input(tra):
    def rows(*flags):
        return json.loads(tra("events", "-", "--format=json", *flags, input=trace(1, 3, 2)).stdout)

    assert [row["name"] for row in rows("--longest", 2)] == ["s1", "s2"]
    assert [row["name"] for row in rows("--sort", "start", "--min-duration", "2us")] == ["s1", "s2"]
    assert [row["depth"] for row in rows()] == [0, 0, 0]
    assert [row["depth"] for row in rows("--stream")] == [None] * 3
    tra("events", "t.json", "--longest", 0, status=2)


def test_warnings_are_capped_silenced_or_fatal(tra, tmp_path):
    (tmp_path / "cut").mkdir()
    for number in range(8):
        (tmp_path / f"cut/{number}.json").write_text(trace(1, 2)[:-5])
    lines = tra("summary", "cut").stderr.splitlines()
    assert lines[0].startswith("tra-summary: warning: cut/0.json: byte ")
    assert lines[5:] == ["tra-summary: and 3 more like these"]
    assert tra("summary", "cut", "--quiet").stderr == ""
    assert "cut/0.json" in tra("summary", "cut", "--strict", status=1).stderr


def test_diff_exits_with_three_above_the_limit(tra, tmp_path):
    (tmp_path / "old.json").write_text(trace(100, 100))
    (tmp_path / "new.json").write_text(trace(100, 120))
    assert "(+10.0%)" in tra("diff", "old.json", "new.json", "--fail-above", "5%", status=3).stdout
    done = tra("diff", "old.json", "new.json", "--fail-above", "15%", "--format", "json")
    assert [row["delta_ns"] for row in json.loads(done.stdout)] == [20000, 0]


@pytest.mark.parametrize("handling", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_closed_pipe_ends_quietly(build_root, tmp_path, handling):
    (tmp_path / "big.json").write_text(trace(*range(20000)))
    with subprocess.Popen(
        [build_root / "examples/tra-events", tmp_path / "big.json", "--format", "csv"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGPIPE, handling),
    ) as process:
        assert process.stdout.readline().startswith(b"track,")
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode in (0, -signal.SIGPIPE)


def test_a_terminal_gets_progress_during_a_long_read(build_root):
    ours, theirs = pty.openpty()
    os.set_blocking(ours, False)
    shown = b""
    command = [build_root / "examples/tra-summary", "-"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=theirs
    ) as process:
        process.stdin.write(b"[")
        for _ in range(1000):
            process.stdin.write(b'{"ph":"i","name":"tick","ts":0},' * 5000)
            time.sleep(0.02)
            try:
                shown = os.read(ours, 1000)
                break
            except BlockingIOError:
                continue
        assert b"tick" in process.communicate()[0]
    os.close(ours)
    os.close(theirs)
    assert b"MB read" in shown


def test_a_timeline_can_go_to_standard_output(tra, tmp_path):
    assert "s29 30000\n" in tra("convert", "t.json", "--timeline", "folded", "-o", "-").stdout
    assert not (tmp_path / "-").exists()


def test_a_build_report_is_not_misled_by_exports_filters_or_cuts(tra, sample_traces, tmp_path):
    def units(*flags, path="build"):
        return json.loads(tra("build", path, "--table=units", "--format=json", *flags).stdout)

    shutil.copytree(sample_traces / "build", tmp_path / "build")
    plain = units()
    tra("convert", "build", "-o", "build/timeline.json")
    assert units() == plain
    assert units("--sort", "unit") == sorted(plain, key=lambda row: row["unit"])
    assert None not in {row["unexplained_ns"] for row in plain}
    assert {row["unexplained_ns"] for row in units("--templates")} == {None}
    (tmp_path / "cut.json").write_text((tmp_path / "build/obj/orders.json").read_text()[:5000])
    assert [row["total_ns"] for row in units(path="cut.json")] == [None]


def test_a_files_metrics_are_gauges_unless_named(tra, tmp_path):
    declaration = {"counter": "energy", "mode": 2, "device": 0}
    events = [{"ph": "M", "name": "tra.metric", "pid": 0, "args": declaration}]
    events += [{"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "ts": 0, "dur": 9}]
    events += [
        {"ph": "C", "name": "energy", "pid": 0, "ts": t, "args": {"value": t}} for t in (1, 5)
    ]
    (tmp_path / "gpu.json").write_text(json.dumps(events))
    command = ["correlate", "gpu.json", "--table=metrics", "--format=json"]
    unnamed = tra(*command)
    assert json.loads(unnamed.stdout)[0]["mode"] == "gauge"
    assert "declared cumulative" in unnamed.stderr
    assert json.loads(tra(*command, "--metric=energy").stdout)[0]["total"] == 4


def test_mpi_reads_more_ranks_than_it_may_open_files(tra, build_root, tmp_path):
    subprocess.run(
        [build_root / "tests/bench/bench-make-mpi", tmp_path / "run", "900", "300"], check=True
    )
    done = tra(
        "mpi",
        "run",
        "--table=overview",
        "--format=json",
        "--align",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)),
    )
    [row] = json.loads(done.stdout)
    assert (row["ranks"], row["messages"], row["unmatched"], done.stderr) == (300, 900, 0, "")


@pytest.mark.parametrize(
    "command",
    [
        ["build", "build"],
        ["correlate", "gpu.rpd"],
        ["diff", "build", "build"],
        ["events", "otf2"],
        ["gpu", "pytorch"],
        ["mpi", "otf2"],
        ["summary", "otf2"],
    ],
)
def test_each_program_writes_a_file_in_its_extensions_format(tra, tmp_path, sample_traces, command):
    arguments = [command[0], *(sample_traces / path for path in command[1:])]
    for name, format, mark in ("a.md", "markdown", "\n|"), ("a.html", "html", "<!DOCTYPE html>"):
        assert tra(*arguments, "-o", name).stdout == ""
        written = (tmp_path / name).read_text()
        assert mark in written
        assert written == tra(*arguments, "--format", format, "-o", "-").stdout
    assert "names no format" in tra(*arguments, "-o", "a.pdf", status=2).stderr


def test_an_output_never_replaces_an_input(tra, tmp_path, sample_traces):
    tra("build", sample_traces / "build", "-o", "saved.json")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for *arguments, output in [
        ["summary", "t.json", "t.json"],
        ["events", "t.json", "./t.json"],
        ["gpu", "t.json", "t.json"],
        ["diff", "t.json", "t.json", "t.json"],
        ["diff", "saved.json", sample_traces / "build", "--by", "unit", "saved.json"],
    ]:
        assert "also an input" in tra(*arguments, "-o", output, status=2).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
