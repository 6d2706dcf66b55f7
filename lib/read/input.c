#include "read/input.h"

#include "table/table.h"

tra_error *tra_input_new(tra_input **input)
{
    TRA_REQUIRE_OUTPUT(input);
    *input = calloc(1, sizeof **input);
    return *input ? NULL : tra_error_memory();
}

static void release_entry(tra_input_entry *entry)
{
    free(entry->path);
    tra_source_release(entry->source);
    free(entry->parts.items);
}

static tra_error *add_entry(tra_input *input, tra_input_entry entry)
{
    if ((entry.path || entry.source || entry.trace) && TRA_PUSH(&input->entries, entry))
        return NULL;
    release_entry(&entry);
    return tra_error_memory();
}

tra_error *tra_input_add_path(tra_input *input, const char *path)
{
    TRA_REQUIRE(input);
    TRA_REQUIRE(path);
    return add_entry(input, (tra_input_entry){.path = strdup(path)});
}

tra_error *tra_input_add_memory(tra_input *input, const char *name, const void *data, size_t size)
{
    TRA_REQUIRE(input);
    TRA_REQUIRE(name);
    if (size)
        TRA_REQUIRE(data);
    tra_text bytes = {size ? data : "", size};
    return add_entry(input, (tra_input_entry){.source = tra_source_from_memory(name, bytes)});
}

tra_error *tra_input_add_descriptor(tra_input *input, const char *name, int32_t descriptor)
{
    TRA_REQUIRE(input);
    TRA_REQUIRE(name);
    tra_source *source;
    TRA_TRY(tra_source_from_descriptor(name, descriptor, false, &source));
    return add_entry(input, (tra_input_entry){.source = source});
}

tra_error *tra_input_add_callback(tra_input *input, const char *name, tra_read_fn callback,
                                  void *context)
{
    TRA_REQUIRE(input);
    TRA_REQUIRE(name);
    TRA_REQUIRE(callback);
    return add_entry(
        input, (tra_input_entry){.source = tra_source_from_callback(name, callback, context)});
}

bool tra_input_calls_back(const tra_input *input)
{
    for (size_t i = 0; i < input->entries.count; i++)
        if (input->entries.items[i].source && input->entries.items[i].source->callback.read)
            return true;
    return false;
}

tra_error *tra_input_add_trace(tra_input *input, const tra_trace *trace)
{
    TRA_REQUIRE(input);
    TRA_REQUIRE(trace);
    return add_entry(input, (tra_input_entry){.trace = trace});
}

tra_error *tra_input_add_part(tra_input *input, const char *file, int64_t part)
{
    TRA_REQUIRE(input);
    TRA_REQUIRE(file);
    if (input->entries.count) {
        tra_input_entry *last = &TRA_LAST(&input->entries);
        if (last->parts.count && strcmp(last->path, file) == 0)
            return TRA_PUSH(&last->parts, part) ? NULL : tra_error_memory();
    }
    tra_input_entry entry = {0};
    if (TRA_PUSH(&entry.parts, part))
        entry.path = strdup(file);
    return add_entry(input, entry);
}

tra_error *tra_diagnostics_to_table(const tra_diagnostics *diagnostics, tra_table **table)
{
    static const tra_column_spec columns[] = {
        {"code", TRA_AS_NUMBER, TRA_HIDDEN},  {"name", TRA_AS_TEXT, TRA_SHOWN},
        {"severity", TRA_AS_TEXT, TRA_SHOWN}, {"count", TRA_AS_COUNT, TRA_SHOWN},
        {"path", TRA_AS_TEXT, TRA_HIDDEN},    {"offset", TRA_AS_NUMBER, TRA_HIDDEN},
        {"line", TRA_AS_NUMBER, TRA_HIDDEN},  {"message", TRA_AS_TEXT, TRA_SHOWN}};
    tra_table *rows = TRA_TABLE_OF(columns);
    tra_buffer message = {0};
    for (size_t i = 0; i < diagnostics->entries.count; i++) {
        const tra_diagnostic *entry = &diagnostics->entries.items[i];
        message.size = 0;
        tra_diagnostic_print(&message, entry);
        tra_table_put_int(rows, entry->code);
        tra_table_put_string(rows, tra_diagnostic_name(entry->code));
        tra_table_put_string(rows, tra_diagnostic_is_note(entry->code) ? "note" : "warning");
        tra_table_put_int(rows, entry->count);
        tra_table_put_string(rows, entry->path);
        tra_table_put_int(rows, entry->offset);
        tra_table_put_int(rows, entry->line);
        tra_table_put_text(rows, tra_buffer_text(&message));
    }
    bool failed = message.failed || diagnostics->failed;
    tra_buffer_free(&message);
    return tra_table_deliver(rows, failed ? tra_error_memory() : NULL, table);
}

tra_error *tra_input_list_diagnostics(const tra_input *input, tra_table **diagnostics)
{
    TRA_REQUIRE_OUTPUT(diagnostics);
    TRA_REQUIRE(input);
    return tra_diagnostics_to_table(&input->diagnostics, diagnostics);
}

void tra_input_free(tra_input *input)
{
    if (!input)
        return;
    for (size_t i = 0; i < input->entries.count; i++)
        release_entry(&input->entries.items[i]);
    free(input->entries.items);
    tra_diagnostics_free(&input->diagnostics);
    free(input);
}
