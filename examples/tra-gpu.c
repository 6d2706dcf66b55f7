#include "cli/cli.h"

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
        .text_rows = 20,
        .digest_rows = 10,
    };
    cli self;
    cli_start(&self, &program, argc, argv);
    return cli_print_report(&self, tra_input_analyze_gpu);
}
