#include "read/runs.h"

#include "base/paths.h"
#include "base/text.h"

typedef struct joining {
    tra_job *job;
    tra_pool paths, runs;
    tra_indexes times_seen; /* per path */
    tra_indexes first_file; /* per run */
    tra_buffer path, key;
} joining;

/* tra_input_list_parts() gives each member as a part 0. */
static bool is_whole(const tra_job_file *file)
{
    return file->parts.count == 0 || (file->parts.count == 1 && file->parts.items[0] == 0);
}

/* The file that the run of this one begins with; TRA_NONE when out of memory. A path that is given
 * again starts another run, so that it counts twice as any file would. */
static uint32_t find_first(joining *self, uint32_t index)
{
    const tra_job_file *file = &self->job->files.items[index];
    const tra_format *format = file->file.format;
    if (!format || !format->run_prefix || !is_whole(file))
        return index;
    tra_text path = tra_path_normalize(&self->path, tra_text_of(file->file.name));
    tra_text prefix = format->run_prefix(path);
    if (self->path.failed || !prefix.data)
        return self->path.failed ? TRA_NONE : index;
    uint32_t seen = tra_pool_add(&self->paths, path);
    if (!seen || !TRA_EXTEND(&self->times_seen, seen))
        return TRA_NONE;
    size_t numbers[] = {(size_t)format, self->times_seen.items[seen - 1]++,
                        self->job->folders.items[file->entry] ? file->entry : SIZE_MAX};
    self->key.size = 0;
    tra_buffer_add(&self->key, numbers, sizeof numbers);
    tra_buffer_add_text(&self->key, prefix);
    uint32_t run = self->key.failed ? 0 : tra_pool_add(&self->runs, tra_buffer_text(&self->key));
    if (!run || (run > self->first_file.count && !TRA_PUSH(&self->first_file, index)))
        return TRA_NONE;
    return self->first_file.items[run - 1];
}

/* Makes the file the first member of a run, which is called by the pattern of their names. */
static tra_error *start_run(joining *self, tra_job_file *first)
{
    tra_file member = first->file;
    self->key.size = 0;
    tra_buffer_add_text(&self->key, member.format->run_prefix(tra_text_of(member.name)));
    tra_buffer_add_byte(&self->key, '*');
    tra_file run = {.source = tra_source_from_memory(tra_buffer_string(&self->key), TRA_TEXT("")),
                    .format = member.format,
                    .resembles_trace = true};
    if (self->key.failed || !run.source || !TRA_PUSH(&run.members, member)) {
        tra_source_release(run.source);
        return tra_error_memory();
    }
    run.name = run.source->name;
    first->file = run;
    first->parts.count = 0;
    return NULL;
}

static tra_error *join(joining *self, uint32_t index)
{
    uint32_t found = find_first(self, index);
    if (found == TRA_NONE || found == index)
        return found == index ? NULL : tra_error_memory();
    tra_job_file *first = &self->job->files.items[found], *file = &self->job->files.items[index];
    if (first->file.members.count == 0)
        TRA_TRY(start_run(self, first));
    if (!TRA_PUSH(&first->file.members, file->file))
        return tra_error_memory();
    file->file = (tra_file){0};
    return NULL;
}

tra_error *tra_job_join_runs(tra_job *job)
{
    joining self = {.job = job};
    tra_error *error = NULL;
    for (uint32_t i = 0; !error && i < job->files.count; i++)
        error = join(&self, i);
    tra_pool_free(&self.paths);
    tra_pool_free(&self.runs);
    tra_buffer_free(&self.path);
    tra_buffer_free(&self.key);
    free(self.times_seen.items);
    free(self.first_file.items);
    return error;
}

/* The id of the file's run, or 0. A run in one file is called PREFIXresults, with any extension. */
static uint32_t find_run(joining *self, const tra_job_file *file)
{
    const tra_format *format = file->file.format;
    if (!format || !format->run_choice || !self->job->folders.items[file->entry])
        return 0;
    tra_text path = tra_text_of(file->file.name);
    tra_text prefix = format->run_prefix
                          ? format->run_prefix(path)
                          : tra_path_stem(tra_text_without_suffix(path, TRA_TEXT(".gz")));
    if (!prefix.data ||
        (!format->run_prefix && !tra_text_take_suffix(&prefix, TRA_TEXT("results"))))
        return 0;
    self->key.size = 0;
    tra_buffer_add(&self->key, &file->entry, sizeof file->entry);
    tra_buffer_add_text(&self->key, prefix);
    return self->key.failed ? 0 : tra_pool_add(&self->runs, tra_buffer_text(&self->key));
}

tra_error *tra_job_skip_other_formats(tra_job *job)
{
    joining self = {.job = job};
    tra_job_file *files = job->files.items;
    tra_indexes best = {0}; /* per run: a file */
    bool is_ok = true;
    for (uint32_t i = 0; is_ok && i < job->files.count; i++) {
        uint32_t run = find_run(&self, &files[i]);
        if (run > best.count)
            is_ok = TRA_PUSH(&best, i);
        else if (run && files[i].file.format->run_choice <
                            files[best.items[run - 1]].file.format->run_choice)
            best.items[run - 1] = i;
    }
    is_ok = is_ok && !self.key.failed && !self.runs.failed;
    const char *first = NULL, *chosen = NULL;
    int64_t skipped = 0;
    for (uint32_t i = 0; is_ok && best.count && i < job->files.count; i++) {
        uint32_t run = find_run(&self, &files[i]);
        const tra_file *kept = run ? &files[best.items[run - 1]].file : NULL;
        if (!kept || kept->format == files[i].file.format)
            continue;
        files[i].file.format = NULL;
        if (skipped++ == 0) {
            first = files[i].file.name;
            chosen = kept->name;
        }
    }
    if (skipped)
        tra_warn_times(&job->diagnostics, skipped, TRA_DIAGNOSTIC_SAME_RUN, tra_in_file(first),
                       "skipped, since by its name it holds the same run as %s; name it to read it",
                       chosen);
    tra_pool_free(&self.runs);
    tra_buffer_free(&self.key);
    free(best.items);
    return is_ok ? NULL : tra_error_memory();
}
