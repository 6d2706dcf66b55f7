#include "cli/cli.h"

int main(int argc, char **argv)
{
    const char *table = NULL, *explain = NULL;
    const cli_flag flags[] = {
        {"table", "NAME", "one table in place of the digest", .option = TRA_OPTION_TABLE,
         .target = &table},
        {"explain", "GLOB", "which units pay for a template, set or header, and through what",
         .option = TRA_OPTION_EXPLAIN, .target = &explain},
        {"sort", "COLUMN",
         "order names by count, total_ns, self_ns, outer_ns or units; or --table by any column"},
        {0},
    };
    const cli_program program = {
        .name = "tra-build",
        .operands = "DIR_OR_LOG...",
        .description = "Tells why a build is slow, from its .ninja_log and the traces that\n"
                       "clang -ftime-trace leaves beside the object files.\n"
                       "  tra-build build/\n"
                       "  tra-build build/ --explain 'std::vector<*'\n"
                       "Tables: overview, advice, units, headers, include_chains, templates,\n"
                       "template_sets, functions, function_sets, passes, runs, commands,\n"
                       "output_types, serial.",
        .flags = flags,
        .flag_sets = CLI_TABLE_FLAGS | CLI_FILTER_FLAGS,
        .least_paths = 1,
    };
    cli self;
    cli_start(&self, &program, argc, argv);
    if (explain && !table)
        cli_set(&self, TRA_OPTION_TABLE, "explain");
    else if (!table && self.is_text)
        cli_set(&self, TRA_OPTION_TABLE, "digest");
    /* The digest shows many tables, so it takes fewer rows of each. */
    if (self.is_text && !self.has_top)
        cli_set(&self, TRA_OPTION_TOP, table || explain ? "20" : "5");
    return cli_print_report(&self, tra_input_analyze_build);
}
