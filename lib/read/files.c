#include "read/files.h"

#include "base/workers.h"
#include "read/detect.h"
#include "read/exports.h"
#include "read/runs.h"
#include "read/walk.h"

enum {
    /* Files are recognised in rounds of this many, with a chance to cancel between them. */
    ROUND_FILES = 512,
    FILES_WORTH_A_THREAD = 16,
};

typedef struct detection {
    tra_job_file *files;
    char *heads; /* TRA_HEAD_BYTES for each */
    tra_error *errors[ROUND_FILES];
} detection;

static bool is_path(const tra_file *file)
{
    return file->source && file->source->type == TRA_SOURCE_PATH;
}

static void read_head(void *context, size_t number)
{
    const detection *round = context;
    const tra_file *file = &round->files[number].file;
    if (is_path(file))
        tra_source_prepare_peek(file->source, round->heads + number * TRA_HEAD_BYTES,
                                TRA_HEAD_BYTES);
}

static void detect_one(void *context, size_t number)
{
    detection *round = context;
    tra_file *file = &round->files[number].file;
    round->errors[number] = file->format ? NULL : tra_detect_format(file);
}

static void detect_round(const tra_job *job, detection *round, size_t count)
{
    size_t threads = tra_threads_worth(job->threads, count, FILES_WORTH_A_THREAD);
    bool has_paths = false;
    for (size_t i = 0; i < count; i++) {
        round->files[i].file.is_one_of_few = job->files.count <= job->threads;
        has_paths |= is_path(&round->files[i].file);
    }
    if (has_paths)
        tra_workers_share_isolated(threads, count, read_head, round);
    tra_workers_share(threads, count, detect_one, round);
}

static tra_error *detect_formats(tra_job *job)
{
    char *heads =
        malloc((size_t)tra_min((int64_t)job->files.count + 1, ROUND_FILES) * TRA_HEAD_BYTES);
    tra_error *error = heads ? NULL : tra_error_memory();
    tra_diagnostics skipped = {0};
    for (size_t first = 0; !error && first < job->files.count; first += ROUND_FILES) {
        detection round = {.files = job->files.items + first, .heads = heads};
        size_t count = (size_t)tra_min((int64_t)(job->files.count - first), ROUND_FILES);
        detect_round(job, &round, count);
        for (size_t i = 0; i < count; i++) {
            error = tra_error_first(
                error, tra_job_skip_or_fail(job, &round.files[i], &skipped, round.errors[i]));
            if (skipped.entries.count)
                tra_diagnostics_absorb(&job->diagnostics, &skipped, first + i, 0);
        }
        if (!error)
            error = tra_job_poll(job);
    }
    free(heads);
    job->diagnostics.failed |= skipped.failed;
    tra_diagnostics_free(&skipped);
    return error;
}

/* A folder that holds nothing but what this build leaves out fails as such a file does. That of a
 * build may serve without a trace. */
static tra_error *refuse_folders_of_absent_formats(tra_job *job)
{
    for (size_t i = 0; !job->reads_build_log && i < job->files.count;) {
        size_t entry = job->files.items[i].entry;
        const tra_file *absent = NULL;
        bool has_trace = false;
        for (; i < job->files.count && job->files.items[i].entry == entry; i++) {
            const tra_file *file = &job->files.items[i].file;
            has_trace |= file->format != NULL;
            if (!absent && file->absence)
                absent = file;
        }
        if (!absent || has_trace || !job->folders.items[entry])
            continue;
        /* Or a warning would say the same. */
        tra_diagnostics_free(&job->diagnostics);
        return tra_error_new(TRA_ERROR_UNSUPPORTED, tra_in_file(absent->name), "%s",
                             absent->absence);
    }
    return NULL;
}

static void drop_unrecognized(tra_job *job)
{
    size_t kept = 0;
    for (size_t i = 0; i < job->files.count; i++) {
        tra_job_file *file = &job->files.items[i];
        if (file->file.format) {
            memmove(&job->files.items[kept++], file, sizeof *file);
        } else {
            tra_file_release(&file->file);
            free(file->parts.items);
        }
    }
    job->files.count = kept;
}

/* Each path is read as given, even if two lead to one file. */
static tra_error *warn_of_repeats(tra_job *job)
{
    tra_pool seen = {0};
    const tra_job_file *first = NULL;
    int64_t repeats = 0;
    for (size_t i = 0; job->folders.count > 1 && i < job->files.count; i++) {
        const tra_job_file *file = &job->files.items[i];
        uint32_t known = tra_pool_count(&seen);
        if (is_path(&file->file) && file->parts.count == 0 &&
            tra_pool_add(&seen, TRA_KEY(file->file.source->identity)) <= known && repeats++ == 0)
            first = file;
    }
    if (first)
        tra_warn_times(&job->diagnostics, repeats, TRA_DIAGNOSTIC_ASSUMED,
                       tra_in_file(first->file.name),
                       "the paths given lead to this file twice, so it counts twice");
    bool failed = seen.failed;
    tra_pool_free(&seen);
    return failed ? tra_error_memory() : NULL;
}

tra_error *tra_job_find_files(tra_job *job)
{
    if (job->has_files)
        return NULL;
    job->has_files = true;
    TRA_TRY(tra_job_walk_input(job));
    TRA_TRY(detect_formats(job));
    TRA_TRY(refuse_folders_of_absent_formats(job));
    TRA_TRY(tra_job_skip_exports(job));
    TRA_TRY(tra_job_skip_other_formats(job));
    drop_unrecognized(job);
    TRA_TRY(warn_of_repeats(job));
    TRA_TRY(tra_job_join_runs(job));
    drop_unrecognized(job);
    for (size_t i = 0; i < job->files.count; i++)
        job->files.items[i].spans = job->files.items[i].samples = TRA_EMPTY_EXTENT;
    return NULL;
}

tra_error *tra_job_keep_pipes(tra_job *job)
{
    TRA_TRY(tra_job_find_files(job));
    for (size_t i = 0, count; i < job->files.count; i++)
        for (tra_file *file = tra_file_members(&job->files.items[i].file, &count); count--; file++)
            if (file->source)
                TRA_TRY(tra_source_keep(file->source));
    return NULL;
}

tra_error *tra_job_check_output(tra_job *job, const char *path)
{
    TRA_TRY(tra_job_find_files(job));
    if (!tra_path_status(path).is_regular)
        return NULL;
    /* An input may have been replaced since a reader was opened. */
    for (size_t i = 0, count; i < job->files.count; i++)
        for (tra_file *file = tra_file_members(&job->files.items[i].file, &count); count--; file++)
            if (is_path(file))
                file->source->identity = tra_path_status(file->name).identity;
    tra_origin origin = {0};
    tra_error *error = tra_job_tell_files(job, &origin) ? tra_origin_check_output(&origin, path)
                                                        : tra_error_memory();
    tra_origin_release(&origin);
    return error;
}
