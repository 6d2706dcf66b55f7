/* What a program says of itself besides its help: its version, man page and bash completion. */
#include "cli.h"

#include <ctype.h>
#include <string.h>

static void print_formats(const tra_table *formats, const char *label, bool is_enabled)
{
    int count = 0;
    for (int64_t row = 0; row < tra_table_row_count(formats); row++)
        if (cli_int_at(formats, row, "enabled") == is_enabled)
            printf("%s %s", count++ ? "" : label, cli_text_at(formats, row, "name"));
    if (count)
        printf("\n");
}

tra_error *cli_print_version(const cli *self)
{
    tra_table *formats;
    tra_error *error = tra_formats_list(&formats);
    printf("%s %s\n", self->program->name, tra_version_string());
    print_formats(formats, "formats:", true);
    print_formats(formats, "built without:", false);
    tra_table_free(formats);
    return error;
}

/* Prints text up to its first newline, and gives what follows that. */
static const char *print_roff(const char *text)
{
    if (*text == '.')
        printf("\\&");
    for (; *text && *text != '\n'; text++) {
        if (*text == '-')
            printf("\\-");
        else if (*text == '\\')
            printf("\\e");
        else if (*text == '\'')
            printf("\\(aq");
        else
            putchar(*text);
    }
    return text + (*text == '\n');
}

/* The description's first clause. */
static void print_purpose(const char *description)
{
    char clause[256];
    snprintf(clause, sizeof clause, "%.*s", (int)strcspn(description, ".,:\n"), description);
    clause[0] = (char)tolower(clause[0]);
    print_roff(clause);
}

/* Indented lines are examples or lists, and keep their layout. */
static void print_description(const char *text)
{
    for (bool was_indented = false; *text;) {
        bool is_indented = *text == ' ';
        if (is_indented != was_indented)
            printf(is_indented ? ".PP\n.nf\n" : ".fi\n.PP\n");
        text = print_roff(text);
        printf(is_indented && !*text ? "\n.fi\n" : "\n");
        was_indented = is_indented;
    }
}

static void print_man_flag(const cli_entry *entry)
{
    const cli_flag *flag = &entry->flag;
    printf(".TP\n\\fB");
    if (flag->letter)
        printf("\\-%c\\fR, \\fB", flag->letter);
    printf("\\-\\-");
    print_roff(flag->name);
    if (flag->placeholder) {
        printf(" \\fI");
        print_roff(flag->placeholder);
    }
    printf("\\fR\n");
    print_roff(flag->help);
    if (entry->choices) {
        printf(": ");
        print_roff(entry->choices);
    }
    printf(entry->repeats ? "; repeatable\n" : "\n");
}

void cli_print_man_page(const cli *self)
{
    const cli_program *program = self->program;
    printf(".TH ");
    for (const char *at = program->name; *at; at++)
        putchar(toupper(*at));
    printf(" 1 \"\" \"libtraceanalysis %s\"\n.nh\n.ad l\n.SH NAME\n", tra_version_string());
    print_roff(program->name);
    printf(" \\- ");
    print_purpose(program->description);
    printf("\n.SH SYNOPSIS\n.B ");
    print_roff(program->name);
    printf("\n[OPTION...] ");
    print_roff(program->operands);
    printf("\n.SH DESCRIPTION\n");
    print_description(program->description);
    printf(".SH OPTIONS\n");
    const char *group = "options";
    for (const cli_entry *entry = self->flags; entry < self->flags + self->flag_count; entry++) {
        if (!entry->group)
            continue;
        if (strcmp(group, entry->group) != 0)
            printf(".SS %c%s\n", toupper(entry->group[0]), entry->group + 1);
        group = entry->group;
        print_man_flag(entry);
    }
    printf(
        ".SH EXIT STATUS\n"
        "%d on success, with or without warnings; %d on failure; %d for a mistake on the command "
        "line. An option that gives another status says so above.\n",
        CLI_SUCCESS, CLI_FAILURE, CLI_MISUSE);
}

/* Leaves out patterns, such as arg:NAME, which cannot be typed as they stand. */
static void print_choices(const char *choices)
{
    for (size_t size; (size = strcspn(choices, ", ")); choices += strspn(choices, ", ")) {
        if (strspn(choices, "abcdefghijklmnopqrstuvwxyz0123456789_-") == size)
            printf(" %.*s", (int)size, choices);
        choices += size;
    }
}

/* Bash splits --flag=value into three words. With nothing to offer, it completes paths. */
void cli_print_completion(const cli *self)
{
    const cli_entry *end = self->flags + self->flag_count;
    printf(
        "_%s() {\n"
        "    local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} words= head=\n"
        "    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}\n"
        "    [[ $word == = ]] && word=\n"
        "    [[ $word == *,* ]] && head=${word%%,*},\n"
        "    case $flag in\n",
        self->program->name);
    for (const cli_entry *entry = self->flags; entry < end; entry++) {
        if (!entry->group || !entry->choices)
            continue;
        printf("    --%s) words='", entry->flag.name);
        print_choices(entry->choices);
        printf("' ;;\n");
    }
    printf("    *) [[ $word == -* ]] && words='");
    for (const cli_entry *entry = self->flags; entry < end; entry++)
        if (entry->group)
            printf(" --%s", entry->flag.name);
    printf("' ;;\n"
           "    esac\n"
           "    mapfile -t COMPREPLY < <(compgen -P \"$head\" -W \"$words\" -- \"${word##*,}\")\n"
           "}\n"
           "complete -o default -o bashdefault -F _%s %s\n",
           self->program->name, self->program->name);
}
