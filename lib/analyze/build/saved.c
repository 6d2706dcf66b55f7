#include "analyze/build/saved.h"

#include "analyze/reports.h"
#include "base/number.h"
#include "base/text.h"
#include "base/workers.h"
#include "formats/json/records.h"

#include <inttypes.h>

enum {
    HEAD_BYTES = 256
};

static const tra_column_spec name_columns[] = {
    {"name", TRA_AS_TEXT},        {"count", TRA_AS_COUNT},       {"total_ns", TRA_AS_DURATION},
    {"self_ns", TRA_AS_DURATION}, {"outer_ns", TRA_AS_DURATION},
};

static const tra_column_spec unit_columns[] = {
    {"unit", TRA_AS_TEXT}, {"total_ns", TRA_AS_DURATION}, {"count", TRA_AS_COUNT}};

/* An object whose first key names a table of the report, and holds an array. */
static bool is_report(tra_text head)
{
    head = tra_text_trim(tra_text_without_bom(head));
    if (!tra_text_take_prefix(&head, TRA_TEXT("{")) ||
        tra_text_trim(tra_text_take_until(&head, '"')).size)
        return false;
    tra_text key = tra_text_take_until(&head, '"');
    tra_text_take_until(&head, ':');
    for (size_t i = 0; i < tra_build_report.count; i++)
        if (tra_text_equals(key, tra_text_of(tra_build_report.tables[i].name)))
            return tra_text_starts_with(tra_text_trim(head), TRA_TEXT("["));
    return false;
}

typedef struct peek {
    tra_source *source;
    char room[HEAD_BYTES];
} peek;

static void prepare_peek(void *context, size_t number)
{
    (void)number;
    peek *self = context;
    tra_source_prepare_peek(self->source, self->room, sizeof self->room);
}

tra_error *tra_saved_report_open(tra_input *input, tra_source **source)
{
    *source = NULL;
    const tra_input_entry *entry = input->entries.count == 1 ? input->entries.items : NULL;
    tra_file_status status =
        entry && entry->path ? tra_path_status(entry->path) : (tra_file_status){0};
    bool is_file = status.is_regular;
    if (!is_file && !(entry && entry->source))
        return NULL;
    peek self = {is_file ? tra_source_from_file(entry->path, &status)
                         : tra_source_share(entry->source)};
    if (!self.source)
        return tra_error_memory();
    /* It may be a database on which the host has a lock. */
    if (is_file)
        tra_workers_share_isolated(1, 1, prepare_peek, &self);
    char head[HEAD_BYTES];
    size_t size;
    tra_error *error = tra_source_peek(self.source, head, sizeof head, &size, &(bool){false});
    if (!error && is_report((tra_text){head, size}))
        *source = self.source;
    else
        tra_source_release(self.source);
    return error;
}

typedef struct reading {
    const char *path, *name;
    tra_table *table;
    int64_t units, unit_rows;
} reading;

static int64_t number_in(const tra_json_record *record, const char *name)
{
    int64_t value;
    tra_text text = tra_json_record_text(record, name);
    return text.data && tra_parse_scaled(text, 0, &value) && value >= 0 ? value : TRA_NULL_INT;
}

static tra_error *take_record(void *context, const tra_json_record *record)
{
    reading *self = context;
    tra_table *table = self->table;
    tra_text list = tra_buffer_text(&record->list);
    if (tra_text_equals(list, TRA_TEXT("overview")) && tra_json_record_text(record, "traces").data)
        self->units = number_in(record, "units");
    self->unit_rows += tra_text_equals(list, TRA_TEXT("units"));
    if (!tra_text_equals(list, tra_text_of(self->name)))
        return NULL;
    tra_text key = tra_json_record_text(record, table->columns[0].spec.name);
    if (!key.data)
        return tra_error_new(TRA_ERROR_DAMAGED, tra_in_file(self->path),
                             "a row of '%s' has no '%s'", self->name, table->columns[0].spec.name);
    tra_table_put_text(table, key);
    for (size_t i = 1; i < table->column_count; i++)
        tra_table_put_int(table, number_in(record, table->columns[i].spec.name));
    return tra_table_status(table);
}

tra_error *tra_saved_report_read(tra_source *source, const char *name, tra_diagnostics *diagnostics,
                                 tra_table **table)
{
    reading self = {source->name, name,
                    strcmp(name, "units") == 0 ? TRA_TABLE_OF(unit_columns)
                                               : TRA_TABLE_OF(name_columns),
                    .units = TRA_NULL_INT};
    tra_error *error = tra_table_status(self.table);
    if (!error)
        error = tra_json_read_records(source, take_record, &self);
    if (!error && self.units == TRA_NULL_INT)
        error = tra_error_new(TRA_ERROR_FORMAT, tra_in_file(source->name),
                              "this is not a whole build report; save one as JSON without 'table'");
    if (!error && self.unit_rows < self.units)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_MAYBE_CUT, tra_in_file(source->name),
                 "the report has rows for only %" PRId64 " of its %" PRId64
                 " units, so what it lacks will seem new or gone; save it without 'top'",
                 self.unit_rows, self.units);
    return tra_table_deliver(self.table, error, table);
}
