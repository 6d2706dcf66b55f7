#include "cli/cli.h"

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
        .text_rows = 20,
    };
    cli self;
    cli_start(&self, &program, argc, argv);
    return cli_print_table(&self, tra_input_summarize);
}
