#include "cli/cli.h"

#include <string.h>

int main(int argc, char **argv)
{
    const cli_program program = {
        .name = "tra-gpu",
        .operands = "PATH...",
        .description = "Tells how busy the GPUs were and why they were idle, from rocpd, OTF2 or\n"
                       "PyTorch traces. Filters choose the kernels and copies that count.\n"
                       "  tra-gpu trace.rpd --within 'step*'",
        .calls = "gpu,write",
        .flags_of_1_0 = "table " CLI_TABLES_1_0 CLI_FILTERS_1_0,
        .least_paths = 1,
    };
    cli self;
    cli_start(&self, &program, argc, argv);
    const char *table = cli_value(&self, "table"), *top = cli_value(&self, "top");
    if (!top && self.is_text)
        top = table ? "20" : "10";
    /* A digest stays short unless it is given a number of rows. */
    if (top)
        cli_set(&self, TRA_OPTION_TOP, strcmp(top, "0") == 0 ? "2147483647" : top);
    return cli_print_report(&self, tra_input_analyze_gpu);
}
