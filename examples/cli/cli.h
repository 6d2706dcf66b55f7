/* What the programs share: flags, warnings, the progress bar and the exit status. */
#ifndef TRA_EXAMPLES_CLI_CLI_H
#define TRA_EXAMPLES_CLI_CLI_H

#include <traceanalysis/traceanalysis.h>

#include <stdbool.h>

enum cli_status {
    CLI_SUCCESS = 0,
    CLI_FAILURE = 1,
    CLI_MISUSE = 2,
    CLI_EXCEEDED = 3,
};

enum {
    CLI_MOST_FLAGS = 96
};

/* A flag that is the program's own. The others are the library's options, by the same names. */
typedef struct cli_flag {
    const char *name;
    const char *placeholder; /* for its value in the help; NULL for a switch */
    const char *help;
    char letter;        /* a short form, or 0 */
    const char *option; /* the option that it sets, if any; it is then offered in its place */
} cli_flag;

typedef struct cli_program {
    const char *name;
    const char *operands;    /* for the usage line, such as "PATH..." */
    const char *description; /* a few lines, with an example */
    const char *calls;       /* those that it makes, as tra_options_list() names them */
    const cli_flag *flags;   /* ends with a zeroed one; or NULL */
    /* Its flags in release 1.0, each followed by a space, bar those that every program had. What
     * abbreviated one of them then still does, so this never changes. NULL in a later program. */
    const char *flags_of_1_0;
    int least_paths, most_paths; /* most_paths 0: no limit */
    int text_rows;               /* the default of --top for text; 0 for all */
    int digest_rows; /* the same for a report's digest, which text then shows by default */
} cli_program;

#define CLI_TABLES_1_0 "format top width "
#define CLI_FILTERS_1_0 "name templates kind category track min-duration from to within "

typedef struct cli_entry {
    cli_flag flag;
    const char *group;   /* or NULL if the help leaves it out */
    const char *choices; /* or NULL */
    bool repeats;
    const char *value; /* the last one given, or NULL */
} cli_entry;

typedef struct cli {
    const cli_program *program;
    tra_options *options;
    tra_table *option_list; /* holds the text of `flags` */
    cli_entry flags[CLI_MOST_FLAGS];
    int flag_count;
    char **paths;
    int path_count;
    const char *output; /* the file for tables; NULL for standard output */
    bool is_text;       /* or Markdown: for people to read through, so cut short by default */
    bool is_page, is_quiet, shows_progress;
    int progress_reports;
    tra_input *inputs[2];
} cli;

/* Parses the command line. Exits after --help or --version, and on misuse. */
void cli_start(cli *self, const cli_program *program, int argc, char **argv);

/* What --version, --help=man and --help=bash print. */
tra_error *cli_print_version(const cli *self);
void cli_print_man_page(const cli *self);
void cli_print_completion(const cli *self);

/* The last value given to a flag, "1" for a switch; NULL if it was not given. */
const char *cli_value(const cli *self, const char *name);

/* Shows a progress bar during long work, if there is a terminal to show it on. */
void cli_watch_progress(cli *self);

/* An input of these paths, where "-" is standard input; at most two may be made. Exits on failure.
 */
tra_input *cli_input(cli *self, char *const *paths, int count);

/* Sets an option, or exits. */
void cli_set(cli *self, const char *name, const char *value);

/* Says what is wrong with the command line, and exits. */
_Noreturn void cli_misuse(cli *self, const char *message);

/* A cell of a column that is known to be there. */
const char *cli_text_at(const tra_table *table, int64_t row, const char *column);
int64_t cli_int_at(const tra_table *table, int64_t row, const char *column);

/* Prints a table of diagnostics, unless --quiet, and frees it. */
void cli_warn(cli *self, tra_table *diagnostics);

/* Prints the inputs' warnings and then the error, frees everything, and gives the exit status. */
int cli_finish(cli *self, tra_error *error);

/* To standard output, or to the file of -o. */
tra_error *cli_write_report(cli *self, const tra_report *report);

/* Whole programs: runs the analysis on every path, prints its result, and finishes. */
int cli_print_table(cli *self,
                    tra_error *(*analyze)(tra_input *, const tra_options *, tra_table **));
int cli_print_report(cli *self,
                     tra_error *(*analyze)(tra_input *, const tra_options *, tra_report **));

#endif
