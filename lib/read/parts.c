/* The public list of an input's parts. */
#include "read/pass.h"

static void put_part(tra_table *table, const tra_file *file, const tra_pass_part *part,
                     const char *run)
{
    tra_table_put_string(table, file->name);
    tra_table_put_int(table, (int64_t)part->number);
    tra_table_put_string(table, part->part.label);
    tra_table_put_string(table, file->format->name);
    tra_table_put_int(table, part->part.bytes);
    tra_table_put_string(table, run);
}

static tra_error *list_parts(tra_job *job, tra_table *table)
{
    tra_pass pass;
    tra_error *error = tra_pass_begin(&pass, job, (tra_needs){0}, false);
    for (size_t i = 0; !error && i < pass.parts.count; i++) {
        const tra_pass_part *part = &pass.parts.items[i];
        tra_job_file *file = &job->files.items[part->file];
        if (file->file.members.count == 0)
            put_part(table, &file->file, part, NULL);
        /* A run is put together again from its files, each given as a part. */
        for (size_t at = 0; part->number == 0 && at < file->file.members.count; at++) {
            const tra_file *member = &file->file.members.items[at];
            put_part(table, member, &(tra_pass_part){.part.bytes = member->source->size},
                     file->file.name);
        }
        file->was_read = file->has_events = true; /* for all that can be told without reading */
    }
    if (!error)
        error = tra_pass_conclude(&pass);
    tra_pass_end(&pass);
    return error;
}

tra_error *tra_input_list_parts(tra_input *input, const tra_options *options, tra_table **parts)
{
    static const tra_column_spec columns[] = {
        {"file", TRA_AS_TEXT, TRA_SHOWN},   {"part", TRA_AS_NUMBER, TRA_SHOWN},
        {"label", TRA_AS_TEXT, TRA_SHOWN},  {"format", TRA_AS_TEXT, TRA_SHOWN},
        {"bytes", TRA_AS_BYTES, TRA_SHOWN}, {"run", TRA_AS_TEXT, TRA_HIDDEN}};
    TRA_REQUIRE_OUTPUT(parts);
    tra_job job;
    tra_error *error = tra_job_begin(&job, input, options);
    tra_table *table = TRA_TABLE_OF(columns);
    if (!error)
        error = list_parts(&job, table);
    return tra_job_end_table(&job, error, table, parts);
}
