#include "analyze/events/definitions.h"

#include "model/arguments.h"
#include "read/files.h"

typedef struct row {
    const char *definition, *file;
    int64_t id, parent_id;
    tra_text name, fields;
} row;

static const tra_column_spec columns[] = {
    TRA_COLUMN(row, definition, TRA_AS_TEXT),
    TRA_COLUMN(row, id, TRA_AS_NUMBER),
    TRA_COLUMN(row, name, TRA_AS_TEXT),
    TRA_COLUMN(row, parent_id, TRA_AS_NUMBER),
    TRA_COLUMN(row, fields, TRA_AS_TEXT),
    TRA_COLUMN(row, file, TRA_AS_TEXT, .visibility = TRA_SPARE),
};

typedef struct filling {
    tra_table *table;
    size_t most_rows;
    const char *file;
    tra_buffer json;
} filling;

tra_table *tra_definition_table_new(void)
{
    return TRA_TABLE_OF(columns);
}

static void put_definition(void *context, const tra_definition *definition)
{
    filling *self = context;
    if (self->table->row_count == self->most_rows) {
        self->table->omitted_rows++;
        return;
    }
    self->json.size = 0;
    tra_arguments_print_json(&self->json, definition->fields);
    tra_table_put_row(self->table,
                      &(row){definition->type, self->file, definition->id, definition->parent,
                             definition->name, tra_buffer_text(&self->json)});
    self->table->failed |= self->json.failed;
}

static tra_error *add_file(filling *self, tra_job *job, tra_job_file *file)
{
    TRA_TRY(tra_job_poll(job));
    self->file = file->file.name;
    tra_listing listing = {&file->file, &job->options, .diagnostics = &job->diagnostics};
    tra_error *error =
        file->file.format->list_definitions(&listing, (tra_definition_sink){put_definition, self});
    return tra_job_skip_or_fail(job, file, &job->diagnostics, error);
}

tra_error *tra_definition_table_fill(tra_job *job, tra_table *table)
{
    TRA_TRY(tra_job_find_files(job));
    filling self = {table, job->options.top ? (size_t)job->options.top : SIZE_MAX};
    tra_error *error = NULL;
    for (size_t i = 0; !error && i < job->files.count; i++)
        if (job->files.items[i].file.format->list_definitions)
            error = add_file(&self, job, &job->files.items[i]);
    tra_buffer_free(&self.json);
    TRA_TRY(error);
    if (!self.file)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE, tra_in_file(tra_job_name(job)),
                 "found no OTF2 archive, and only those have definitions");
    if (job->options.strict)
        TRA_TRY(tra_diagnostics_strict_error(&job->diagnostics));
    return tra_table_status(table);
}
