/* Running a program: its inputs, progress bar, warnings and exit status. */
#include "cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 30,
    /* The library reports about 20 times a second, and a short run needs no bar. */
    REPORTS_BEFORE_BAR = 8,
    WARNINGS_PER_KIND = 5,
    KINDS_COUNTED = 64,
};

static void clear_progress(cli *self)
{
    if (self->shows_progress)
        fputs("\r\033[K", stderr);
    self->shows_progress = false;
}

static int32_t show_progress(void *context, int64_t done, int64_t total)
{
    static const char bar[BAR_WIDTH + 1] = "##############################";
    cli *self = context;
    if (++self->progress_reports < REPORTS_BEFORE_BAR || done == total) {
        clear_progress(self);
        return 0;
    }
    self->shows_progress = true;
    if (total) {
        double share = (double)done / (double)total;
        fprintf(stderr, "\r[%-*.*s] %3d%%", BAR_WIDTH, (int)(share * BAR_WIDTH), bar,
                (int)(share * 100));
    } else {
        fprintf(stderr, "\r%lld MB read", (long long)(done / 1000000));
    }
    return 0;
}

void cli_watch_progress(cli *self)
{
    /* Rows that stream to the same terminal would tear the bar. */
    if (!self->is_quiet && isatty(STDERR_FILENO) &&
        (self->is_text || self->output || !isatty(STDOUT_FILENO)))
        tra_error_free(tra_options_set_progress(self->options, show_progress, self));
}

tra_input *cli_input(cli *self, char *const *paths, int count)
{
    tra_input **input = &self->inputs[self->inputs[0] ? 1 : 0];
    tra_error *error = tra_input_new(input);
    for (int i = 0; !error && i < count; i++)
        error = strcmp(paths[i], "-") == 0
                    ? tra_input_add_descriptor(*input, "(stdin)", STDIN_FILENO)
                    : tra_input_add_path(*input, paths[i]);
    if (error)
        exit(cli_finish(self, error));
    return *input;
}

const char *cli_text_at(const tra_table *table, int64_t row, const char *column)
{
    const char *text;
    tra_error_free(tra_table_get_text(table, row, column, &text, NULL));
    return text;
}

int64_t cli_int_at(const tra_table *table, int64_t row, const char *column)
{
    int64_t value;
    tra_error_free(tra_table_get_int(table, row, column, &value));
    return value;
}

void cli_warn(cli *self, tra_table *diagnostics)
{
    int printed[KINDS_COUNTED] = {0};
    long long held_back = 0;
    clear_progress(self);
    for (int64_t row = 0; !self->is_quiet && row < tra_table_row_count(diagnostics); row++) {
        if (printed[cli_int_at(diagnostics, row, "code") % KINDS_COUNTED]++ >= WARNINGS_PER_KIND)
            held_back++;
        else
            fprintf(stderr, "%s: %s: %s\n", self->program->name,
                    cli_text_at(diagnostics, row, "severity"),
                    cli_text_at(diagnostics, row, "message"));
    }
    if (held_back)
        fprintf(stderr, "%s: and %lld more like these\n", self->program->name, held_back);
    tra_table_free(diagnostics);
}

int cli_finish(cli *self, tra_error *error)
{
    clear_progress(self);
    /* The reader of our output has gone, as under `| head`. */
    bool is_unwanted = tra_error_errno(error) == EPIPE;
    self->is_quiet |= is_unwanted;
    for (int i = 0; i < 2 && self->inputs[i]; i++) {
        tra_table *diagnostics;
        tra_error_free(tra_input_list_diagnostics(self->inputs[i], &diagnostics));
        cli_warn(self, diagnostics);
        tra_input_free(self->inputs[i]);
    }
    int status = !error || is_unwanted                         ? CLI_SUCCESS
                 : tra_error_code(error) == TRA_ERROR_ARGUMENT ? CLI_MISUSE
                                                               : CLI_FAILURE;
    if (status != CLI_SUCCESS)
        fprintf(stderr, "%s: error: %s\n", self->program->name, tra_error_message(error));
    tra_error_free(error);
    tra_options_free(self->options);
    tra_table_free(self->option_list);
    return status;
}

tra_error *cli_write_report(cli *self, const tra_report *report)
{
    clear_progress(self);
    return self->output ? tra_report_save(report, self->options, self->output)
                        : tra_report_write(report, self->options, stdout);
}

int cli_print_table(cli *self,
                    tra_error *(*analyze)(tra_input *, const tra_options *, tra_table **))
{
    tra_table *table;
    tra_error *error =
        analyze(cli_input(self, self->paths, self->path_count), self->options, &table);
    clear_progress(self);
    if (!error)
        error = self->output ? tra_table_save(table, self->options, self->output)
                             : tra_table_write(table, self->options, stdout);
    tra_table_free(table);
    return cli_finish(self, error);
}

int cli_print_report(cli *self,
                     tra_error *(*analyze)(tra_input *, const tra_options *, tra_report **))
{
    tra_report *report;
    tra_error *error =
        analyze(cli_input(self, self->paths, self->path_count), self->options, &report);
    if (!error)
        error = cli_write_report(self, report);
    tra_report_free(report);
    return cli_finish(self, error);
}
