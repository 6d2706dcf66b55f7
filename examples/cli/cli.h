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

/* A flag sets the library option of its name, unless it says otherwise. */
typedef struct cli_flag {
    const char *name;
    const char *value; /* its placeholder in the help; NULL for a switch */
    const char *help;
    char letter;         /* a short form, or 0 */
    const char *option;  /* the option to set, if it has another name */
    const char **target; /* where to store the value instead; or as well, given `option` */
} cli_flag;

enum cli_flag_set {
    CLI_TABLE_FLAGS = 1,  /* --format, --top, --width */
    CLI_FILTER_FLAGS = 2, /* --name, --kind, --from and so on */
};

typedef struct cli_program {
    const char *name;
    const char *operands;        /* for the usage line, such as "PATH..." */
    const char *description;     /* a few lines, with an example */
    const cli_flag *flags;       /* its own, ending with a zeroed one */
    int flag_sets;               /* cli_flag_set bits; flags about reading are always offered */
    int least_paths, most_paths; /* most_paths 0: no limit */
    int text_rows;               /* the default of --top for text; 0 leaves it to the library */
} cli_program;

typedef struct cli {
    const cli_program *program;
    tra_options *options;
    char **paths;
    int path_count;
    bool is_text, is_quiet, has_top, shows_progress;
    int progress_reports;
    tra_input *inputs[2];
} cli;

/* Parses the command line. Exits after --help or --version, and on misuse. */
void cli_start(cli *self, const cli_program *program, int argc, char **argv);

/* Shows a progress bar during long work, if there is a terminal to show it on. */
void cli_watch_progress(cli *self);

/* An input of these paths, where "-" is standard input; at most two may be made. Exits on failure.
 */
tra_input *cli_input(cli *self, char *const *paths, int count);

/* Sets an option, or exits. */
void cli_set(cli *self, const char *name, const char *value);

/* Says what is wrong with the command line, and exits. */
_Noreturn void cli_misuse(cli *self, const char *message);

/* Prints a table of diagnostics, unless --quiet, and frees it. */
void cli_warn(cli *self, tra_table *diagnostics);

/* Prints the inputs' warnings and then the error, frees everything, and gives the exit status. */
int cli_finish(cli *self, tra_error *error);

/* Whole programs: runs the analysis on every path, prints its result, and finishes. */
int cli_print_table(cli *self,
                    tra_error *(*analyze)(tra_input *, const tra_options *, tra_table **));
int cli_print_report(cli *self,
                     tra_error *(*analyze)(tra_input *, const tra_options *, tra_report **));

#endif
