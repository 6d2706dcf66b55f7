#include "cli/cli.h"

int main(int argc, char **argv)
{
    static const cli_flag flags[] = {
        {"by", "KEY,...", "name (default), detail, category, kind, track, process, file, stack"},
        {"sort", "COLUMN", "the column to order by (default: total_ns)"},
        {"percentiles", NULL, "add the median, p95 and p99"},
        {"across", "WHAT", "add the imbalance across each process or track"},
        {0},
    };
    static const cli_program program = {
        .name = "tra-summary",
        .operands = "PATH...",
        .description =
            "Tells where the time went in traces: files, folders, or - for standard input.\n"
            "  tra-summary build/ --templates --by detail --sort self_ns",
        .flags = flags,
        .flag_sets = CLI_TABLE_FLAGS | CLI_FILTER_FLAGS,
        .least_paths = 1,
        .text_rows = 20,
    };
    cli self;
    cli_start(&self, &program, argc, argv);
    return cli_print_table(&self, tra_input_summarize);
}
