/* The list of options as a table. It is here because the analyses know their tables and keys. */
#include "analyze/events/event_table.h"
#include "analyze/reports.h"
#include "analyze/summary/loaded.h"

/* In the order of their bits. */
static const char *const call_names[] = {"load",    "events",    "reader",   "rank",
                                         "summary", "merge",     "compare",  "build",
                                         "gpu",     "correlate", "timeline", "compile_timeline",
                                         "write",   "mpi",       NULL};

static tra_error *parse_calls(const char *names, uint32_t *calls)
{
    *calls = names ? 0 : TRA_CALLS_ALL;
    for (tra_text name; tra_option_next_item(&names, &name);) {
        int call;
        TRA_TRY(tra_option_choose("calls", call_names, name, &call));
        *calls |= 1U << call;
    }
    return NULL;
}

/* The option's own wording, unless there is another that serves every one of `calls`. */
static tra_option_wording wording_for(const tra_option *option, uint32_t calls)
{
    for (const tra_option_wording *each = option->wordings; each && each->calls; each++)
        if (!(calls & ~each->calls))
            return *each;
    return (tra_option_wording){calls, option->placeholder, option->help};
}

static void add_table_names(tra_buffer *out, uint32_t calls)
{
    if (calls == TRA_CALL_EVENTS || calls == TRA_CALL_READER)
        for (const char *const *name = tra_content_names(); *name; name++)
            tra_buffer_add_item(out, *name);
    else if (calls == TRA_CALL_COMPARE)
        tra_report_spec_list(out, &tra_comparison_report);
    else if (calls == TRA_CALL_CORRELATE)
        tra_report_spec_list(out, &tra_correlation_report);
    else if (calls == TRA_CALL_GPU)
        tra_report_spec_list(out, &tra_gpu_report);
    else if (calls == TRA_CALL_MPI)
        tra_report_spec_list(out, &tra_mpi_report);
    else if (calls == TRA_CALL_BUILD)
        tra_report_spec_list(out, &tra_build_report);
}

static void add_key_names(tra_buffer *out, uint32_t calls)
{
    tra_keys_print(out, calls == TRA_CALL_TIMELINE ? tra_is_key_of_stacks : NULL);
    if (calls & TRA_CALL_COMPARE)
        tra_compare_list_build_keys(out);
}

static void add_choices(tra_buffer *out, const tra_option *option, const char *const *choices,
                        uint32_t calls)
{
    if (strcmp(option->name, TRA_OPTION_TABLE) == 0)
        add_table_names(out, calls);
    else if (strcmp(option->name, TRA_OPTION_BY) == 0 && calls == TRA_CALL_BUILD)
        choices = tra_build_group_keys;
    else if (strcmp(option->name, TRA_OPTION_BY) == 0)
        add_key_names(out, calls);
    for (; choices && *choices; choices++)
        tra_buffer_add_item(out, *choices);
}

typedef struct row {
    const char *name, *group, *type, *placeholder, *choices, *help;
    int64_t repeats, listed;
} row;

static const tra_column_spec columns[] = {
    TRA_COLUMN(row, name, TRA_AS_TEXT),        TRA_COLUMN(row, group, TRA_AS_TEXT),
    TRA_COLUMN(row, type, TRA_AS_TEXT),        TRA_COLUMN(row, repeats, TRA_AS_NUMBER),
    TRA_COLUMN(row, placeholder, TRA_AS_TEXT), TRA_COLUMN(row, choices, TRA_AS_TEXT),
    TRA_COLUMN(row, listed, TRA_AS_NUMBER),    TRA_COLUMN(row, help, TRA_AS_TEXT),
};

static void put_option(tra_table *table, const tra_option *option, uint32_t calls)
{
    static const char *const groups[] = {[TRA_GROUP_ANALYSIS] = "options",
                                         [TRA_GROUP_OUTPUT] = "output",
                                         [TRA_GROUP_FILTERS] = "filters",
                                         [TRA_GROUP_READING] = "reading"};
    tra_option_wording wording = wording_for(option, calls);
    tra_buffer choices = {0};
    add_choices(&choices, option, wording.choices ? wording.choices : option->choices, calls);
    tra_table_put_row(table, &(row){.name = option->name,
                                    .group = groups[option->group],
                                    .type = option->type->name,
                                    .repeats = option->type->repeats,
                                    .placeholder = wording.placeholder,
                                    .choices = choices.size ? tra_buffer_string(&choices) : NULL,
                                    .listed = (calls & ~option->unlisted_in) != 0,
                                    .help = wording.help});
    table->failed |= choices.failed;
    tra_buffer_free(&choices);
}

tra_error *tra_options_list(const char *calls, tra_table **table)
{
    TRA_REQUIRE_OUTPUT(table);
    uint32_t chosen;
    TRA_TRY(parse_calls(calls, &chosen));
    tra_table *made = TRA_TABLE_OF(columns);
    const tra_option *option;
    for (size_t i = 0; made && (option = tra_option_at(i)); i++)
        if (option->calls & chosen)
            put_option(made, option, option->calls & chosen);
    return tra_table_deliver(made, NULL, table);
}
