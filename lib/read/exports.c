#include "read/exports.h"

static tra_error *find_part(tra_job *job, tra_file *file, tra_diagnostics *diagnostics,
                            bool *is_found)
{
    tra_listing listing = {.file = file, .options = &job->options, .diagnostics = diagnostics};
    tra_error *error = file->format->list_parts(&listing);
    *is_found = !error && listing.parts.count;
    tra_file_release_shared(file);
    free(listing.parts.items);
    return error;
}

static tra_error *find_event(tra_job *job, tra_file *file, tra_diagnostics *diagnostics,
                             bool *is_found)
{
    tra_trace trace = {0};
    tra_decoding decoding = {.file = file,
                             .part = &(tra_part){.bytes = file->source->size},
                             .options = &job->options,
                             .wants = TRA_WANT_SPANS | TRA_WANT_SAMPLES,
                             .kinds = TRA_ALL_KINDS,
                             .trace = &trace,
                             .diagnostics = diagnostics};
    void *decoder = NULL;
    tra_trace_push_file(&trace, tra_text_of(file->name), file->format->name);
    tra_error *error = tra_trace_status(&trace);
    if (!error)
        error = file->format->open(&decoding, &decoder);
    while (!error && !*is_found && !decoding.is_done) {
        error = tra_error_first(file->format->step(decoder), tra_job_poll(job));
        error = tra_error_first(tra_trace_status(&trace), error);
        *is_found = !error && (decoding.has_events || trace.spans.count || trace.samples.count);
    }
    if (decoder)
        file->format->close(decoder);
    tra_trace_release(&trace);
    return error;
}

/* Having a format is not enough: compile_commands.json has one until it is read. What is wrong with
 * a file is left for the real reading to tell. */
static tra_error *check_trace(tra_job *job, tra_file *file, bool *is_trace)
{
    tra_diagnostics ignored = {0};
    tra_error *error = file->format->list_parts ? find_part(job, file, &ignored, is_trace)
                                                : find_event(job, file, &ignored, is_trace);
    tra_diagnostics_free(&ignored);
    if (tra_error_is_shortage(error) || tra_error_code(error) == TRA_ERROR_CANCELLED)
        return error;
    tra_error_free(error);
    return NULL;
}

static tra_error *skip_in_folder(tra_job *job, tra_job_file *files, size_t count)
{
    const char *first = NULL;
    int64_t exports = 0;
    for (size_t i = 0; i < count; i++)
        if (files[i].file.is_export && exports++ == 0)
            first = files[i].file.name;
    bool has_trace = false;
    for (size_t i = 0; exports && !has_trace && i < count; i++)
        if (files[i].file.format && !files[i].file.is_export)
            TRA_TRY(check_trace(job, &files[i].file, &has_trace));
    if (!has_trace)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (files[i].file.is_export)
            files[i].file.format = NULL;
    tra_warn_times(&job->diagnostics, exports, TRA_DIAGNOSTIC_OWN_TIMELINE, tra_in_file(first),
                   "skipped, since this library wrote it and it would count the folder's traces "
                   "again; name it to read it");
    return NULL;
}

tra_error *tra_job_skip_exports(tra_job *job)
{
    tra_job_file *files = job->files.items;
    for (size_t first = 0, end = 0; first < job->files.count; first = end) {
        while (end < job->files.count && files[end].entry == files[first].entry)
            end++;
        if (job->folders.items[files[first].entry])
            TRA_TRY(skip_in_folder(job, files + first, end - first));
    }
    return NULL;
}
