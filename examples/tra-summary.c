#include "cli/cli.h"

#include <stdlib.h>

enum {
    TEXT_ROWS = 20,
    ROWS_PER_BIN = 3
};

/* A profile's rows are shared among its bins, so the usual number would leave bins out. */
static void show_every_bin(cli *self, long long bins)
{
    char rows[32];
    snprintf(rows, sizeof rows, "%lld",
             bins * ROWS_PER_BIN > TEXT_ROWS ? bins * ROWS_PER_BIN : TEXT_ROWS);
    cli_set(self, TRA_OPTION_TOP, rows);
}

int main(int argc, char **argv)
{
    static const cli_program program = {
        .name = "tra-summary",
        .operands = "PATH...",
        .description =
            "Tells where the time went in traces: files, folders, or - for standard input.\n"
            "  tra-summary build/ --templates --by detail --sort self_ns",
        .calls = "summary,write",
        .flags_of_1_0 = "by sort percentiles across " CLI_TABLES_1_0 CLI_FILTERS_1_0,
        .least_paths = 1,
        .text_rows = TEXT_ROWS,
    };
    cli self;
    cli_start(&self, &program, argc, argv);
    const char *bins = cli_value(&self, TRA_OPTION_BINS);
    if (self.is_text && bins && !cli_value(&self, TRA_OPTION_TOP))
        show_every_bin(&self, strtoll(bins, NULL, 10));
    return cli_print_table(&self, tra_input_summarize);
}
