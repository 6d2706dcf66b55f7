/* Parsing the command line, and the help. */
#include "cli.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    FIRST_FLAG = 256, /* what getopt gives for the first entry: past every letter */
    MOST_SPELLINGS = 512,
    LONGEST_NAME = 32,
    HELP_COLUMN = 26,
    HELP_WIDTH = 100,
    WIDTH_WITHOUT_TERMINAL = 120,
};

static const cli_flag common_flags[] = {
    {"quiet", NULL, "print no warnings and no progress", 'q'},
    {"help", NULL, "print this and exit", 'h'},
    {"version", NULL, "print the version and the formats read, and exit"},
    {0},
};

static const cli_flag output_flag = {
    "output", "FILE", "write to this file; its extension gives the default format", 'o'};

#define COMMON_FLAGS_1_0                                                                           \
    "files run clock-period queue-track stack-track max-depth max-string scanner threads strict "  \
    "quiet help version "

/* For getopt: every name and old abbreviation. */
typedef struct spellings {
    struct option longs[MOST_SPELLINGS + 1];
    char names[MOST_SPELLINGS][LONGEST_NAME];
    int count;
} spellings;

/* The index of the flag, or -1. */
static int find_flag(const cli *self, const char *name, size_t size)
{
    for (int i = 0; i < self->flag_count; i++)
        if (strlen(self->flags[i].flag.name) == size &&
            strncmp(self->flags[i].flag.name, name, size) == 0)
            return i;
    return -1;
}

const char *cli_value(const cli *self, const char *name)
{
    int index = find_flag(self, name, strlen(name));
    return index < 0 ? NULL : self->flags[index].value;
}

static void add_flag(cli *self, cli_entry entry)
{
    for (int i = 0; i < self->flag_count; i++) {
        const cli_flag *earlier = &self->flags[i].flag;
        if (strcmp(earlier->name, entry.flag.name) == 0 ||
            (earlier->option && strcmp(earlier->option, entry.flag.name) == 0))
            return;
    }
    if (self->flag_count < CLI_MOST_FLAGS)
        self->flags[self->flag_count++] = entry;
}

static void add_flags(cli *self, const char *group, const cli_flag *flags)
{
    for (; flags && flags->name; flags++)
        add_flag(self, (cli_entry){*flags, group});
}

static void add_options(cli *self)
{
    const tra_table *list = self->option_list;
    for (int64_t row = 0; row < tra_table_row_count(list); row++) {
        const char *name = cli_text_at(list, row, "name");
        cli_flag flag = {name, cli_text_at(list, row, "placeholder"),
                         cli_text_at(list, row, "help"), .option = name};
        const char *group =
            cli_int_at(list, row, "listed") ? cli_text_at(list, row, "group") : NULL;
        add_flag(self, (cli_entry){flag, group, cli_text_at(list, row, "choices"),
                                   cli_int_at(list, row, "repeats")});
        if (strcmp(name, TRA_OPTION_FORMAT) == 0)
            add_flag(self, (cli_entry){output_flag, group});
    }
}

/* Prints words from `column` on, wrapped, and gives the column reached. */
static int print_words(int column, const char *words)
{
    for (int size; (size = (int)strcspn(words, " ")); words += size + (words[size] == ' ')) {
        if (column + 1 + size > HELP_WIDTH)
            column = printf("\n%*s", HELP_COLUMN - 1, "") - 1;
        column += printf(" %.*s", size, words);
    }
    return column;
}

static void print_flag(const cli_entry *entry)
{
    const cli_flag *flag = &entry->flag;
    int column = printf("  ");
    if (flag->letter)
        column += printf("-%c, ", flag->letter);
    column += printf("--%s %s", flag->name, flag->placeholder ? flag->placeholder : "");
    if (column >= HELP_COLUMN)
        column = printf("\n") - 1;
    column += printf("%*s", HELP_COLUMN - 1 - column, "");
    column = print_words(column, flag->help);
    if (entry->choices)
        column = print_words(column + printf(":"), entry->choices);
    if (entry->repeats)
        print_words(column + printf(";"), "repeatable");
    printf("\n");
}

static void print_help(const cli *self)
{
    const cli_program *program = self->program;
    printf("usage: %s [OPTION...] %s\n\n%s\n", program->name, program->operands,
           program->description);
    const char *group = "";
    for (const cli_entry *entry = self->flags; entry < self->flags + self->flag_count; entry++) {
        if (!entry->group)
            continue;
        if (strcmp(group, entry->group) != 0)
            printf("\n%c%s:\n", toupper(entry->group[0]), entry->group + 1);
        group = entry->group;
        print_flag(entry);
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

/* Gives the offered flags that start with the first `size` letters of `name`, and their count. */
static size_t find_flags(const cli *self, const char *name, size_t size, const char **found)
{
    size_t count = 0;
    for (const cli_entry *entry = self->flags; entry < self->flags + self->flag_count; entry++)
        if (entry->group && strncmp(entry->flag.name, name, size) == 0)
            found[count++] = entry->flag.name;
    return count;
}

/* Names the flags that `word` abbreviates, or else the nearest, or else all of them. */
static _Noreturn void refuse_flag(cli *self, const char *word)
{
    const char *start = word + strspn(word, "-");
    size_t size = strcspn(start, "=");
    char *name = strndup(start, size);
    const char **found = calloc((size_t)self->flag_count + 1, sizeof *found);
    size_t count = found && size && word[1] == '-' ? find_flags(self, start, size, found) : 0;
    bool is_ambiguous = count > 0;
    const char *nearest = NULL;
    if (found && !is_ambiguous) {
        count = find_flags(self, "", 0, found);
        nearest = tra_text_find_nearest(name, found, count);
    }
    if (nearest) {
        found[0] = nearest;
        count = 1;
    }
    bool is_guess = is_ambiguous || nearest;
    fprintf(stderr, "%s: %s flag '", self->program->name, is_ambiguous ? "ambiguous" : "unknown");
    for (const char *at = word; at < start + size; at++)
        fprintf(stderr, *at >= ' ' && *at <= '~' ? "%c" : "\\x%02x", (unsigned char)*at);
    fputs(is_guess ? "'; did you mean " : "'; there are ", stderr);
    for (size_t i = 0; i < count; i++)
        fprintf(stderr, "%s--%s", i == 0 ? "" : is_guess ? " or " : ", ", found[i]);
    fputs(is_guess ? "?\n" : "\n", stderr);
    free(found);
    free(name);
    cli_misuse(self, NULL);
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

static void apply(cli *self, cli_entry *entry, const char *value)
{
    const cli_flag *flag = &entry->flag;
    if (strcmp(flag->name, "version") == 0)
        exit(cli_finish(self, cli_print_version(self)));
    if (strcmp(flag->name, "help") == 0) {
        print_help(self);
        exit(cli_finish(self, NULL));
    }
    entry->value = value;
    if (flag->option)
        cli_set(self, flag->option, value);
}

static void add_spelling(spellings *all, const cli *self, int index, size_t size)
{
    if (all->count == MOST_SPELLINGS)
        return;
    const cli_flag *flag = &self->flags[index].flag;
    char *name = all->names[all->count];
    snprintf(name, LONGEST_NAME, "%.*s", (int)size, flag->name);
    all->longs[all->count++] = (struct option){
        name, flag->placeholder ? required_argument : no_argument, NULL, FIRST_FLAG + index};
}

/* How many of `words` begin with these letters. */
static int count_beginning(const char *words, const char *letters, size_t size)
{
    int count = 0;
    for (; *words; words = strchr(words, ' ') + 1)
        count += strncmp(words, letters, size) == 0;
    return count;
}

/* Spells out each abbreviation of release 1.0, which a later flag could make ambiguous. */
static void add_old_abbreviations(spellings *all, const cli *self)
{
    const char *own = self->program->flags_of_1_0;
    const char *lists[] = {own, COMMON_FLAGS_1_0};
    for (size_t i = 0; own && i < 2; i++) {
        for (const char *word = lists[i]; *word; word = strchr(word, ' ') + 1) {
            size_t whole = strcspn(word, " ");
            int index = find_flag(self, word, whole);
            for (size_t size = 1; index >= 0 && size < whole; size++)
                if (count_beginning(own, word, size) + count_beginning(lists[1], word, size) == 1)
                    add_spelling(all, self, index, size);
        }
    }
}

/* The entry for what getopt gave, or NULL. */
static cli_entry *entry_of(cli *self, int found)
{
    for (int i = 0; found && i < self->flag_count; i++)
        if (found == FIRST_FLAG + i || found == self->flags[i].flag.letter)
            return &self->flags[i];
    return NULL;
}

/* In place of getopt's own messages, which would pass escapes on to the terminal. */
static _Noreturn void refuse(cli *self, const char *word)
{
    const cli_entry *entry = entry_of(self, optopt);
    if (!entry)
        refuse_flag(self, optopt ? (char[]){'-', (char)optopt, '\0'} : word);
    fprintf(stderr, "%s: --%s %s\n", self->program->name, entry->flag.name,
            entry->flag.placeholder ? "needs a value" : "takes no value");
    cli_misuse(self, NULL);
}

static void parse(cli *self, int argc, char **argv)
{
    spellings all = {0};
    char letters[2 * CLI_MOST_FLAGS + 1] = "", *letter = letters;
    for (int i = 0; i < self->flag_count; i++) {
        const cli_flag *flag = &self->flags[i].flag;
        add_spelling(&all, self, i, strlen(flag->name));
        if (flag->letter)
            *letter++ = flag->letter;
        if (flag->letter && flag->placeholder)
            *letter++ = ':';
    }
    add_old_abbreviations(&all, self);
    opterr = 0;
    for (int found; (found = getopt_long(argc, argv, letters, all.longs, NULL)) != -1;) {
        cli_entry *entry = entry_of(self, found);
        if (!entry)
            refuse(self, argv[optind - 1]);
        apply(self, entry, optarg ? optarg : "1");
    }
    self->paths = argv + optind;
    self->path_count = argc - optind;
}

/* The build installs what these print. */
static void answer_other_help(cli *self, const char *word)
{
    if (strcmp(word, "--help=man") == 0)
        cli_print_man_page(self);
    else if (strcmp(word, "--help=bash") == 0)
        cli_print_completion(self);
    else
        return;
    exit(cli_finish(self, NULL));
}

static void choose_output(cli *self)
{
    const char *format = cli_value(self, TRA_OPTION_FORMAT), *path = cli_value(self, "output");
    bool writes_tables = find_flag(self, TRA_OPTION_FORMAT, strlen(TRA_OPTION_FORMAT)) >= 0;
    self->output = writes_tables && path && strcmp(path, "-") != 0 ? path : NULL;
    if (self->output && !format) {
        tra_error *error = tra_table_format_of_path(path, &format);
        if (error)
            exit(cli_finish(self, error));
        cli_set(self, TRA_OPTION_FORMAT, format);
    }
    if (self->output && !cli_value(self, TRA_OPTION_WIDTH))
        set_number(self, TRA_OPTION_WIDTH, WIDTH_WITHOUT_TERMINAL);
    self->is_text = !format || strcmp(format, "text") == 0 || strcmp(format, "markdown") == 0;
    self->is_page = format && strcmp(format, "html") == 0;
}

void cli_start(cli *self, const cli_program *program, int argc, char **argv)
{
    *self = (cli){.program = program};
    tra_error *error = tra_options_new(&self->options);
    if (!error)
        error = tra_options_list(program->calls, &self->option_list);
    if (error)
        exit(cli_finish(self, error));
    cli_set(self, TRA_OPTION_THREADS, "0");
    set_number(self, TRA_OPTION_WIDTH, terminal_width());

    add_flags(self, "options", program->flags);
    add_options(self);
    add_flags(self, "reading", common_flags);
    if (argc == 2)
        answer_other_help(self, argv[1]);
    parse(self, argc, argv);
    choose_output(self);
    self->is_quiet = cli_value(self, "quiet");
    if (self->path_count < program->least_paths)
        cli_misuse(self, self->path_count ? "too few paths" : "no path given");
    if (program->most_paths && self->path_count > program->most_paths)
        cli_misuse(self, "too many paths");
    bool is_digest = self->is_text && program->digest_rows && !cli_value(self, TRA_OPTION_TABLE);
    if (is_digest)
        cli_set(self, TRA_OPTION_TABLE, "digest");
    if (self->is_text && !cli_value(self, TRA_OPTION_TOP))
        set_number(self, TRA_OPTION_TOP, is_digest ? program->digest_rows : program->text_rows);
    cli_watch_progress(self);
}
