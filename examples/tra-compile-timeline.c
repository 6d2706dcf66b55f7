/* Writes a web page that shows when each file of a ninja build was compiled. */
#include "cli/cli.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* The flags and their defaults are those of RCCL's time_trace_generator.py, which this replaces. */
#define DEFAULT_LOG "../../build/release/time_trace.log"
#define DEFAULT_OUTPUT "RCCL-compile-timeline.html"
#define DEFAULT_SECONDS "5"

static const cli_flag flags[] = {
    {"log_file_path", "LOG", "a ninja log or a build folder (default " DEFAULT_LOG ")"},
    {"min_val", "SECONDS", "hide commands shorter than this (default " DEFAULT_SECONDS ")"},
    {"include_linking", NULL, "show link and archive steps too",
     .option = TRA_OPTION_INCLUDE_LINKING},
    {"output", "OUT", "the page to write (default " DEFAULT_OUTPUT ")", 'o'},
    {0},
};

static const cli_program program = {
    .name = "tra-compile-timeline",
    .operands = "[LOG]",
    .description = "Writes a web page with one row for each command of a ninja build.\n"
                   "Example: tra-compile-timeline build --min_val 0.5 -o timeline.html",
    .flags = flags,
    .calls = "compile_timeline",
    .flags_of_1_0 = "log_file_path min_val include_linking output ",
    .most_paths = 1,
};

static void set_threshold(cli *self, const char *least_seconds)
{
    char duration[64];
    tra_error *error = NULL;
    bool fits = snprintf(duration, sizeof duration, "%ss", least_seconds) < (int)sizeof duration;
    /* Only digits, or "5m" would pass for 5 ms. */
    bool is_number = fits && least_seconds[strspn(least_seconds, "0123456789.")] == '\0';
    if (is_number)
        error = tra_options_set(self->options, TRA_OPTION_MIN_DURATION, duration);
    bool is_valid = is_number && !error;
    tra_error_free(error);
    if (!is_valid)
        cli_misuse(self, "--min_val takes a number of seconds, such as 5 or 0.25");
}

static const char *choose_log(cli *self)
{
    const char *log_path = cli_value(self, "log_file_path");
    if (self->path_count && log_path)
        cli_misuse(self, "give the log once: as --log_file_path or as an operand");
    if (self->path_count || log_path)
        return log_path ? log_path : self->paths[0];
    struct stat status;
    if (stat(DEFAULT_LOG, &status) != 0 && errno == ENOENT)
        cli_misuse(self, "no log was given, and the default, " DEFAULT_LOG ", does not exist; "
                         "give a .ninja_log or a build folder with --log_file_path");
    return DEFAULT_LOG;
}

int main(int argc, char **argv)
{
    cli self;
    cli_start(&self, &program, argc, argv);
    const char *seconds = cli_value(&self, "min_val"), *output_path = cli_value(&self, "output");
    if (seconds || !cli_value(&self, TRA_OPTION_MIN_DURATION))
        set_threshold(&self, seconds ? seconds : DEFAULT_SECONDS);
    if (!output_path)
        output_path = DEFAULT_OUTPUT;
    char *path = (char *)choose_log(&self);
    tra_input *input = cli_input(&self, &path, 1);
    tra_error *error = tra_input_write_compile_timeline(input, self.options, output_path);
    if (!error && !self.is_quiet && strcmp(output_path, DEFAULT_OUTPUT) == 0)
        printf("wrote %s\n", output_path);
    return cli_finish(&self, error);
}
