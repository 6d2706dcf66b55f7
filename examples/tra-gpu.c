#include "cli/cli.h"

#include <string.h>

int main(int argc, char **argv)
{
    const char *table = NULL, *top = NULL;
    const cli_flag flags[] = {
        {"table", "NAME", "only devices, gaps, markers, launches, copies or overlaps",
         .target = &table},
        {"top", "N", "the most rows of a table; 0 for all (the default but for text)",
         .target = &top},
        {0},
    };
    const cli_program program = {
        .name = "tra-gpu",
        .operands = "PATH...",
        .description = "Tells how busy the GPUs were and why they were idle, from rocpd, OTF2 or\n"
                       "PyTorch traces. Filters choose the kernels and copies that count.\n"
                       "  tra-gpu trace.rpd --within 'step*'",
        .flags = flags,
        .flag_sets = CLI_TABLE_FLAGS | CLI_FILTER_FLAGS,
        .least_paths = 1,
    };
    cli self;
    cli_start(&self, &program, argc, argv);
    if (table)
        cli_set(&self, TRA_OPTION_TABLE, table);
    if (!top && self.is_text)
        top = table ? "20" : "10";
    /* A digest stays short unless it is given a number of rows. */
    if (top)
        cli_set(&self, TRA_OPTION_TOP, strcmp(top, "0") == 0 ? "2147483647" : top);
    return cli_print_report(&self, tra_input_analyze_gpu);
}
