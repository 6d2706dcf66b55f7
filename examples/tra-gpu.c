#include "cli/cli.h"

int main(int argc, char **argv)
{
    const cli_program program = {
        .name = "tra-gpu",
        .operands = "PATH...",
        .description =
            "Tells where GPUs lost time, and which operator, step or rank is the cause.\n"
            "Filters choose the kernels and copies that count.\n"
            "  tra-gpu trace.json --table operators --shapes\n"
            "  tra-gpu ranks/ --within 'ProfilerStep#*' --occurrences 3-10",
        .calls = "gpu,write",
        .flags_of_1_0 = "table " CLI_TABLES_1_0 CLI_FILTERS_1_0,
        .least_paths = 1,
        .text_rows = 20,
        .digest_rows = 5,
    };
    cli self;
    cli_start(&self, &program, argc, argv);
    return cli_print_report(&self, tra_input_analyze_gpu);
}
