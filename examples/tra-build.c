#include "cli/cli.h"

int main(int argc, char **argv)
{
    const cli_program program = {
        .name = "tra-build",
        .operands = "DIR_OR_LOG...",
        .description = "Tells why a build is slow, from its .ninja_log and the traces that\n"
                       "clang -ftime-trace leaves beside the object files.\n"
                       "  tra-build build/\n"
                       "  tra-build build/ --explain 'std::vector<*'",
        .calls = "build,write",
        .flags_of_1_0 = "table explain sort " CLI_TABLES_1_0 CLI_FILTERS_1_0,
        .least_paths = 1,
        .text_rows = 20,
        .digest_rows = 5,
    };
    cli self;
    cli_start(&self, &program, argc, argv);
    if (cli_value(&self, TRA_OPTION_EXPLAIN) && !cli_value(&self, TRA_OPTION_TABLE)) {
        cli_set(&self, TRA_OPTION_TABLE, "explain");
        if (self.is_text && !cli_value(&self, TRA_OPTION_TOP))
            cli_set(&self, TRA_OPTION_TOP, "20");
    }
    return cli_print_report(&self, tra_input_analyze_build);
}
