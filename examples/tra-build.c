#include "cli/cli.h"

int main(int argc, char **argv)
{
    const cli_program program = {
        .name = "tra-build",
        .operands = "DIR_OR_LOG...",
        .description = "Tells why a build is slow, from its .ninja_log, its graph, and the traces\n"
                       "that clang -ftime-trace leaves beside the object files.\n"
                       "  tra-build build/\n"
                       "  tra-build build/ --jobs 64\n"
                       "  tra-build build/ --touch $(git diff --name-only main)\n"
                       "  tra-build build/ --explain 'std::vector<*'",
        .calls = "build,write",
        .flags_of_1_0 = "table explain sort " CLI_TABLES_1_0 CLI_FILTERS_1_0,
        .least_paths = 1,
        .text_rows = 20,
        .digest_rows = 5,
    };
    cli self;
    cli_start(&self, &program, argc, argv);
    for (; cli_value(&self, TRA_OPTION_TOUCH) && self.path_count > 1; self.path_count--)
        cli_set(&self, TRA_OPTION_TOUCH, self.paths[self.path_count - 1]);
    /* Each of these options asks for one table. */
    static const char *const tables[][2] = {{TRA_OPTION_EXPLAIN, "explain"},
                                            {TRA_OPTION_TOUCH, "touch"},
                                            {TRA_OPTION_JOBS, "jobs"},
                                            {TRA_OPTION_BY, "groups"}};
    for (size_t i = 0; !cli_value(&self, TRA_OPTION_TABLE) && i < sizeof tables / sizeof *tables;
         i++) {
        if (!cli_value(&self, tables[i][0]))
            continue;
        cli_set(&self, TRA_OPTION_TABLE, tables[i][1]);
        if (self.is_text && !cli_value(&self, TRA_OPTION_TOP))
            cli_set(&self, TRA_OPTION_TOP, "20");
        break;
    }
    return cli_print_report(&self, tra_input_analyze_build);
}
