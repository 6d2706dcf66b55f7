/* Parsing the command line, and the help. */
#include "cli.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    MOST_FLAGS = 64,
    FIRST_LONG_FLAG = 256,
    HELP_COLUMN = 26,
    WIDTH_WITHOUT_TERMINAL = 120,
};

static const cli_flag table_flags[] = {
    {"format", "FORMAT", "text (default), csv or json"},
    {"top", "N", "the most rows of a table; 0 for all (the default but for text)"},
    {"width", "N", "fit text to N columns; 0 shortens nothing"},
    {0},
};

static const cli_flag filter_flags[] = {
    {"name", "GLOB", "keep spans with a matching name; repeatable"},
    {"templates", NULL, "keep Clang's template events"},
    {"kind", "KIND", "region, marker, kernel, copy, command or summary; repeatable"},
    {"category", "GLOB", "keep spans with a matching category; repeatable"},
    {"track", "GLOB", "keep spans on matching tracks; repeatable"},
    {"min-duration", "TIME", "keep spans at least this long, such as 5ms"},
    {"from", "TIME", "the start of the window, on the file's own clock"},
    {"to", "TIME", "the end of the window"},
    {"within", "GLOB", "narrow the window to spans of this name; repeatable"},
    {0},
};

static const cli_flag reading_flags[] = {
    {"files", "GLOB", "in a folder, read only matching files; repeatable"},
    {"run", "N|last|all", "the run of a ninja log to read (default: last)"},
    {"clock-period", "TIME", "the length of a hardware cycle (default: 1ns)"},
    {"queue-track", "GLOB", "pair these OTF2 locations as GPU queues"},
    {"stack-track", "GLOB", "pair these OTF2 locations as call stacks"},
    {"max-depth", "N", "the deepest JSON nesting accepted (default: 1024)"},
    {"max-string", "BYTES", "the longest string accepted (default: 64 MiB)"},
    {"scanner", "MODE", "the JSON scanner: auto, portable or off"},
    {"threads", "N", "threads to use (default: one per core)"},
    {"strict", NULL, "fail, rather than warn, on damaged input"},
    {"quiet", NULL, "print no warnings and no progress", 'q'},
    {"help", NULL, "print this and exit", 'h'},
    {"version", NULL, "print the version and exit"},
    {0},
};

typedef struct flag_list {
    const cli_flag *flags[MOST_FLAGS];
    const char *headings[MOST_FLAGS]; /* before the first flag of each group */
    int count;
} flag_list;

static bool is_listed(const flag_list *list, const char *name)
{
    for (int i = 0; i < list->count; i++)
        if (strcmp(list->flags[i]->name, name) == 0)
            return true;
    return false;
}

/* A program's own flag takes the place of a shared one with its name. */
static void add_group(flag_list *list, const char *heading, const cli_flag *flags)
{
    for (; flags && flags->name && list->count < MOST_FLAGS; flags++) {
        if (is_listed(list, flags->name))
            continue;
        list->headings[list->count] = heading;
        list->flags[list->count++] = flags;
        heading = NULL;
    }
}

static void print_help(const cli_program *program, const flag_list *list)
{
    printf("usage: %s [OPTION...] %s\n\n%s\n", program->name, program->operands,
           program->description);
    for (int i = 0; i < list->count; i++) {
        const cli_flag *flag = list->flags[i];
        if (list->headings[i])
            printf("\n%s:\n", list->headings[i]);
        int used = printf("  ");
        if (flag->letter)
            used += printf("-%c, ", flag->letter);
        used += printf("--%s %s", flag->name, flag->value ? flag->value : "");
        if (used >= HELP_COLUMN)
            used = printf("\n") - 1;
        printf("%*s%s\n", HELP_COLUMN - used, "", flag->help);
    }
}

void cli_misuse(cli *self, const char *message)
{
    if (message)
        fprintf(stderr, "%s: %s\n", self->program->name, message);
    fprintf(stderr, "Try '%s --help'.\n", self->program->name);
    cli_finish(self, NULL);
    exit(CLI_MISUSE);
}

void cli_set(cli *self, const char *name, const char *value)
{
    tra_error *error = tra_options_set(self->options, name, value);
    if (error)
        exit(cli_finish(self, error));
}

static void set_number(cli *self, const char *name, long value)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%ld", value);
    cli_set(self, name, digits);
}

static long terminal_width(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col)
        return size.ws_col;
    const char *columns = getenv("COLUMNS");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    return width > 0 && width < INT16_MAX ? width : WIDTH_WITHOUT_TERMINAL;
}

static void apply(cli *self, const flag_list *list, const cli_flag *flag, const char *value)
{
    const char *option = flag->option ? flag->option : flag->name;
    bool is_help = strcmp(flag->name, "help") == 0;
    if (is_help || strcmp(flag->name, "version") == 0) {
        if (is_help)
            print_help(self->program, list);
        else
            printf("%s %s\n", self->program->name, tra_version_string());
        exit(cli_finish(self, NULL));
    }
    if (strcmp(flag->name, "quiet") == 0)
        self->is_quiet = true;
    else if (flag->target)
        *flag->target = value;
    else
        cli_set(self, option, value);
    if (flag->target && flag->option)
        cli_set(self, option, value);
    if (strcmp(option, TRA_OPTION_FORMAT) == 0)
        self->is_text = strcmp(value, "text") == 0;
    if (strcmp(option, TRA_OPTION_TOP) == 0 && !flag->target)
        self->has_top = true;
}

static void parse(cli *self, const flag_list *list, int argc, char **argv)
{
    struct option longs[MOST_FLAGS + 1] = {{0}};
    char letters[2 * MOST_FLAGS + 1] = "", *letter = letters;
    for (int i = 0; i < list->count; i++) {
        const cli_flag *flag = list->flags[i];
        longs[i] = (struct option){flag->name, flag->value ? required_argument : no_argument, NULL,
                                   flag->letter ? flag->letter : FIRST_LONG_FLAG + i};
        if (flag->letter)
            *letter++ = flag->letter;
        if (flag->letter && flag->value)
            *letter++ = ':';
    }
    argv[0] = (char *)self->program->name; /* for getopt's own messages */
    for (int found; (found = getopt_long(argc, argv, letters, longs, NULL)) != -1;) {
        int i = 0;
        while (i < list->count && longs[i].val != found)
            i++;
        if (i == list->count)
            cli_misuse(self, NULL);
        apply(self, list, list->flags[i], optarg ? optarg : "1");
    }
    self->paths = argv + optind;
    self->path_count = argc - optind;
}

void cli_start(cli *self, const cli_program *program, int argc, char **argv)
{
    *self = (cli){.program = program, .is_text = true};
    tra_error *error = tra_options_new(&self->options);
    if (error)
        exit(cli_finish(self, error));
    cli_set(self, TRA_OPTION_THREADS, "0");
    set_number(self, TRA_OPTION_WIDTH, terminal_width());

    flag_list list = {0};
    add_group(&list, "Options", program->flags);
    add_group(&list, "Output", program->flag_sets & CLI_TABLE_FLAGS ? table_flags : NULL);
    add_group(&list, "Filters", program->flag_sets & CLI_FILTER_FLAGS ? filter_flags : NULL);
    add_group(&list, "Reading", reading_flags);
    parse(self, &list, argc, argv);
    if (self->path_count < program->least_paths)
        cli_misuse(self, self->path_count ? "too few paths" : "no path given");
    if (program->most_paths && self->path_count > program->most_paths)
        cli_misuse(self, "too many paths");
    if (self->is_text && !self->has_top && program->text_rows)
        set_number(self, TRA_OPTION_TOP, program->text_rows);
    cli_watch_progress(self);
}
