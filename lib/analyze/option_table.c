/* The list of options as a table. It is here because the analyses know their tables and keys. */
#include "base/buffer.h"
#include "model/options.h"
#include "table/table.h"

/* In the order of their bits. */
static const char *const call_names[] = {
    "load",  "events", "reader",    "rank",     "summary",          "merge", "compare",
    "build", "gpu",    "correlate", "timeline", "compile_timeline", "write", NULL};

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

static void add_choice(tra_buffer *out, const char *name)
{
    tra_buffer_format(out, "%s%s", out->size ? ", " : "", name);
}

static void add_table_names(tra_buffer *out, uint32_t calls)
{
    if (calls == TRA_CALL_EVENTS || calls == TRA_CALL_READER)
        add_choice(out, "spans, samples, metadata");
    else if (calls == TRA_CALL_COMPARE)
        add_choice(out, "changes, overview");
    else if (calls == TRA_CALL_CORRELATE)
        add_choice(out, "kernels, metrics");
    else if (calls == TRA_CALL_GPU)
        add_choice(out, "devices, gaps, markers, launches, copies, overlaps");
    else if (calls == TRA_CALL_BUILD)
        add_choice(out, "overview, advice, units, headers, include_chains, templates, "
                        "template_sets, functions, function_sets, passes, runs, commands, "
                        "output_types, serial");
}

static void add_key_names(tra_buffer *out, uint32_t calls)
{
    if (calls == TRA_CALL_TIMELINE) {
        add_choice(out, "detail, track, process, file");
        return;
    }
    for (tra_key key = 0; key < (calls & TRA_CALL_COMPARE ? TRA_KEY_COUNT : TRA_BY_UNIT); key++)
        add_choice(out, tra_key_name(key));
}

static void put_choices(tra_table *table, const tra_option *option, const char *const *choices,
                        uint32_t calls)
{
    tra_buffer text = {0};
    if (strcmp(option->name, TRA_OPTION_TABLE) == 0)
        add_table_names(&text, calls);
    else if (strcmp(option->name, TRA_OPTION_BY) == 0)
        add_key_names(&text, calls);
    for (; choices && *choices; choices++)
        add_choice(&text, *choices);
    tra_table_put_text(table, text.size ? tra_buffer_text(&text) : TRA_NO_TEXT);
    table->failed |= text.failed;
    tra_buffer_free(&text);
}

static void put_option(tra_table *table, const tra_option *option, uint32_t calls)
{
    static const char *const groups[] = {[TRA_GROUP_ANALYSIS] = "options",
                                         [TRA_GROUP_OUTPUT] = "output",
                                         [TRA_GROUP_FILTERS] = "filters",
                                         [TRA_GROUP_READING] = "reading"};
    tra_option_wording wording = wording_for(option, calls);
    tra_table_put_string(table, option->name);
    tra_table_put_string(table, groups[option->group]);
    tra_table_put_string(table, option->type->name);
    tra_table_put_int(table, option->type->repeats);
    tra_table_put_string(table, wording.placeholder);
    put_choices(table, option, wording.choices ? wording.choices : option->choices, calls);
    tra_table_put_int(table, (calls & ~option->unlisted_in) != 0);
    tra_table_put_string(table, wording.help);
}

tra_error *tra_options_list(const char *calls, tra_table **table)
{
    static const tra_column_spec columns[] = {
        {"name", TRA_AS_TEXT},      {"group", TRA_AS_TEXT},       {"type", TRA_AS_TEXT},
        {"repeats", TRA_AS_NUMBER}, {"placeholder", TRA_AS_TEXT}, {"choices", TRA_AS_TEXT},
        {"listed", TRA_AS_NUMBER},  {"help", TRA_AS_TEXT}};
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
