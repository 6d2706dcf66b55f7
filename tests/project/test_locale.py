"""A host may set any locale, and the results stay the same."""

import json
import os
import subprocess
import sys

HOST = """
import locale, sys, warnings, traceanalysis as ta
warnings.simplefilter("ignore")
locale.setlocale(locale.LC_ALL, "")
print(locale.localeconv()["decimal_point"])
trace, traces, out = sys.argv[1:]
results = [ta.events(trace), ta.events(trace, table="samples"),
           ta.summary(traces, min_duration="1.5us"), ta.correlate(f"{traces}/gpu.rpd"),
           ta.gpu(f"{traces}/gpu.rpd"), ta.build(f"{traces}/build"),
           ta.diff(trace, trace, fail_above="2.5%")]
for result in results:
    for form in "text", "csv", "json":
        print(result.render(format=form))
for form in "chrome", "html", "perfetto":
    ta.convert([trace, f"{traces}/gpu.rpd"], out, timeline=form)
    print(open(out, "rb").read())
try:
    ta.summary(out + ".absent")
except OSError as error:
    print(error)
"""


def test_german_changes_nothing(sample_traces, tmp_path):
    subprocess.run(
        ["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"], check=True
    )
    arguments = {"short": 1.5, "long": 0.12345678901234568, "large": 1.5e300}
    events = [
        {"ph": phase, "name": "a", "ts": 1.25, "dur": 2.5, "args": arguments} for phase in "XC"
    ]
    (tmp_path / "t.json").write_text(json.dumps(events))
    command = [sys.executable, "-c", HOST, tmp_path / "t.json", sample_traces, tmp_path / "out"]

    def run(**settings):
        return subprocess.check_output(command, env=os.environ | settings).split(b"\n", 1)

    plain, german = run(LC_ALL="C.UTF-8"), run(LC_ALL="de_DE.UTF-8", LOCPATH=str(tmp_path))
    assert (plain[0], german[0]) == (b".", b",")
    assert b"0.12345678901234568" in plain[1]
    assert plain[1] == german[1]
