#include "cli/cli.h"

#include <string.h>

static int print_every_event(cli *self)
{
    tra_reader *reader;
    tra_error *error =
        tra_reader_open(cli_input(self, self->paths, self->path_count), self->options, &reader);
    if (!error) {
        tra_table *diagnostics;
        error =
            self->output ? tra_reader_save(reader, self->output) : tra_reader_write(reader, stdout);
        tra_error_free(tra_reader_list_diagnostics(reader, &diagnostics));
        cli_warn(self, diagnostics);
    }
    tra_reader_free(reader);
    return cli_finish(self, error);
}

int main(int argc, char **argv)
{
    const cli_flag flags[] = {
        {"longest", "N", "only the N longest spans, in little memory and with no depth"},
        {"stream", NULL, "keep memory flat: spans as they complete, with no depth"},
        {0},
    };
    const cli_program program = {
        .name = "tra-events",
        .operands = "PATH...",
        .description = "Lists the events of traces: files, folders, or - for standard input.\n"
                       "  tra-events build/ --templates --longest 10",
        .flags = flags,
        .calls = "reader,rank,write",
        .flags_of_1_0 = "table longest sort stream " CLI_TABLES_1_0 CLI_FILTERS_1_0,
        .least_paths = 1,
        .text_rows = 20,
    };
    cli self;
    cli_start(&self, &program, argc, argv);
    const char *longest = cli_value(&self, "longest");
    if (longest && strspn(longest, "0") == strlen(longest))
        cli_misuse(&self, "--longest needs a number from 1");
    if (longest)
        cli_set(&self, TRA_OPTION_TOP, longest);
    if (longest || cli_value(&self, "sort"))
        return cli_print_table(&self, tra_input_rank_events);
    cli_set(&self, TRA_OPTION_NESTING, cli_value(&self, "stream") ? "0" : "1");
    if (cli_value(&self, TRA_OPTION_TOP))
        cli_set(&self, TRA_OPTION_COUNT_REST, "0");
    return print_every_event(&self);
}
