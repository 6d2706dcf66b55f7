"""usage: null_arguments.py OUTPUT HEADER...

Writes a Check suite that calls every public function with each pointer NULL in turn, the others
being valid, and with all of them NULL. It is generated so that no new function can be forgotten.
"""

import re
import sys
from pathlib import Path

VALID = {
    "tra_error *": "NULL",
    "tra_event *": "event",
    "tra_input *": "input",
    "tra_options *": "options",
    "tra_reader *": "reader",
    "tra_report *": "report",
    "tra_sampler *": "sampler",
    "tra_table *": "table",
    "tra_trace *": "trace",
    "char *": '"name"',
    "char *const *": "names",
    "void *": '(void *)"name"',
    "FILE *": "sink",
    "int32_t *": "(int32_t[1]){0}",
}
# What the headers allow to be NULL.
OPTIONAL = {
    "calls",
    "category",
    "categories",
    "columns",
    "context",
    "detail",
    "host",
    "process",
    "roles",
    "size",
    "sizes",
    "unit",
}

SUITE = """#include "support/spans.h"

static const tra_event *event;
static tra_input *input;
static tra_options *options;
static tra_reader *reader;
static tra_report *report;
static tra_sampler *sampler;
static tra_table *table;
static tra_trace *trace;
static const char *names[] = {"name"};
static FILE *sink;

static void refused(tra_error *error, const char *call)
{
    ck_assert_msg(tra_error_code(error) == TRA_ERROR_ARGUMENT, "%%s was not refused", call);
    tra_error_free(error);
}

#define REFUSED(call) refused(call, #call)

START_TEST(null_is_refused_or_harmless)
{
    trace = trace_of_spans("q:k[0,1]");
    input = input_of_trace(trace_of_spans("q:k[0,1]"));
    options = OPTIONS("top=0");
    table = table_from(tra_input_summarize, input, NULL);
    report = report_from(tra_input_analyze_gpu, input, NULL);
    sink = stdout;
    ASSERT_OK(tra_sampler_new(trace, 1, &sampler));
    ASSERT_OK(tra_reader_open(input, NULL, &reader));
    ASSERT_OK(tra_reader_next_event(reader, &event));
%s
    tra_reader_free(reader);
    tra_sampler_free(sampler);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, null_is_refused_or_harmless);
}
"""


def valid_value(c_type: str) -> str:
    if not c_type.endswith("*"):
        return "0" if c_type.endswith("_fn") else "1"
    return VALID.get(c_type.removeprefix("const "), f"({c_type[:-1]}[1]){{0}}")


def calls_of(result: str, function: str, parameters: str) -> list[str]:
    typed = re.findall(r"\s*([^,]*[ *])(\w+)(?:,|$)", " ".join(parameters.split()))
    types = [c_type.strip() for c_type, _ in typed]
    pointers = [i for i, c_type in enumerate(types) if c_type.endswith("*")]
    required = [
        i for i in pointers if typed[i][1] not in OPTIONAL and types[i] != "const tra_options *"
    ]
    wrapper = "REFUSED" if result.strip() == "tra_error *" else "(void)"
    calls = []
    for nulls in [pointers, *([i] for i in required)] if pointers else []:
        values = ["NULL" if i in nulls else valid_value(c_type) for i, c_type in enumerate(types)]
        calls.append(f"    {wrapper}({function}({', '.join(values)}));")
    return calls


def main(output: Path, headers: list[Path]) -> None:
    text = "".join(header.read_text() for header in headers)
    functions = re.findall(r"^TRA_API ([^;(]*?)\b(tra_\w+)\(([^;]*)\);", text, re.M)
    output.write_text(SUITE % "\n".join(call for each in functions for call in calls_of(*each)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
