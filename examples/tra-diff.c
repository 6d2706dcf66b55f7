#include "cli/cli.h"

static tra_error *read_exceeded(const tra_report *report, int64_t *exceeded)
{
    tra_table *overview;
    tra_error *error = tra_report_get_table(report, "overview", &overview);
    if (!error)
        error = tra_table_get_int(overview, 0, "exceeded", exceeded);
    tra_table_free(overview);
    return error;
}

int main(int argc, char **argv)
{
    const cli_program program = {
        .name = "tra-diff",
        .operands = "BEFORE AFTER",
        .description =
            "Compares two traces, folders or saved build reports, largest change first.\n"
            "  tra-diff main.json build/ --measure count --fail-above 1%\n"
            "  tra-diff old/ new/ --by header --fail-above 5%",
        .calls = "compare,write",
        .flags_of_1_0 = "by measure fail-above table " CLI_TABLES_1_0 CLI_FILTERS_1_0,
        .least_paths = 2,
        .most_paths = 2,
        .text_rows = 20,
    };
    cli self;
    cli_start(&self, &program, argc, argv);
    if (!cli_value(&self, "table") && !self.is_text && !self.is_page)
        cli_set(&self, TRA_OPTION_TABLE, "changes");
    tra_input *before = cli_input(&self, self.paths, 1),
              *after = cli_input(&self, self.paths + 1, 1);
    tra_report *report;
    int64_t exceeded = 0;
    tra_error *error = tra_input_compare(before, after, self.options, &report);
    if (!error)
        error = read_exceeded(report, &exceeded);
    if (!error)
        error = cli_write_report(&self, report);
    tra_report_free(report);
    int status = cli_finish(&self, error);
    return status == CLI_SUCCESS && exceeded == 1 ? CLI_EXCEEDED : status;
}
