#include "cli/cli.h"

#include <string.h>
#include <unistd.h>

#define DEFAULT_PLOTS "/etc/correlator.json"

/* The length of the rankings must not cut the summary above them, so "top" is cleared to print. */
static int print_rankings(cli *self, const char *length)
{
    cli_set(self, TRA_OPTION_TOP, length);
    tra_report *report;
    tra_error *error =
        tra_input_correlate(cli_input(self, self->paths, self->path_count), self->options, &report);
    cli_set(self, TRA_OPTION_TOP, "0");
    if (!error)
        error = cli_write_report(self, report);
    tra_report_free(report);
    return cli_finish(self, error);
}

/* The filter of the other programs. Here it has abbreviated --rankings since release 1.0. */
static void warn_of_rank(const cli *self, int argc, char **argv)
{
    for (int i = 1; i < argc && !self->is_quiet; i++)
        if (strcmp(argv[i], "--rank") == 0 || strncmp(argv[i], "--rank=", strlen("--rank=")) == 0)
            fputs("tra-correlate: warning: --rank is short for --rankings here; to keep one rank, "
                  "give --only-rank\n",
                  stderr);
}

int main(int argc, char **argv)
{
    const cli_flag flags[] = {
        {"rankings", "N", "the kernels in each ranking of the text (default: 10; 0 for all)", 'n'},
        {"only-rank", "N,...", "keep kernels of these ranks; --rank is short for --rankings here",
         .option = TRA_OPTION_RANK},
        {0},
    };
    const cli_program program = {
        .name = "tra-correlate",
        .operands = "PATH...",
        .description = "Credits sampled metrics, such as clocks and power, to the GPU kernels that "
                       "were running.\nWith no metric named, it uses " DEFAULT_PLOTS
                       " if that exists, and else every metric.\n"
                       "  tra-correlate trace.rpd --metric sclk --metric pcc:counter",
        .flags = flags,
        .calls = "correlate,write",
        .flags_of_1_0 =
            "metric plots skew device-map weighting rankings table " CLI_TABLES_1_0 CLI_FILTERS_1_0,
        .least_paths = 1,
        .text_rows = 20,
    };
    cli self;
    cli_start(&self, &program, argc, argv);
    warn_of_rank(&self, argc, argv);
    const char *length = cli_value(&self, "rankings"), *top = cli_value(&self, "top");
    if (length && (!*length || length[strspn(length, "0123456789")]))
        cli_misuse(&self, "-n needs a number");
    if (!cli_value(&self, "metric") && !cli_value(&self, "plots") &&
        access(DEFAULT_PLOTS, F_OK) == 0)
        cli_set(&self, TRA_OPTION_PLOTS, DEFAULT_PLOTS);
    if ((self.is_text || (self.is_page && length)) && !cli_value(&self, "table"))
        return print_rankings(&self, length ? length : top ? top : "10");
    return cli_print_report(&self, tra_input_correlate);
}
