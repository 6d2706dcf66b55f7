#include "cli/cli.h"

int main(int argc, char **argv)
{
    const cli_program program = {
        .name = "tra-mpi",
        .operands = "PATH...",
        .description =
            "Tells how efficient an MPI or OpenMP run was, which calls waited and which\n"
            "ranks caused that. Filters choose the calls whose waits and messages count.\n"
            "  tra-mpi scorep-run/traces.otf2 --table waits",
        .calls = "mpi,write",
        .least_paths = 1,
        .text_rows = 20,
        .digest_rows = 10,
    };
    cli self;
    cli_start(&self, &program, argc, argv);
    return cli_print_report(&self, tra_input_analyze_mpi);
}
