#include "read/job.h"

#include "base/descriptor.h"
#include "base/glob.h"
#include "base/workers.h"
#include "formats/chrome/chrome.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/resource.h>
#include <time.h>

enum {
    REPORT_EVERY_NS = 50 * 1000 * 1000,
    /* The most that reading a part holds: a database, its two journals and a temporary file. */
    DESCRIPTORS_PER_THREAD = 4,
};

/* As many of `wanted` threads as there are descriptors for, and at least one. Free descriptors are
 * counted from the limit down, where they are found at once. */
static size_t affordable_threads(size_t wanted)
{
    struct rlimit limit;
    if (wanted == 1 || getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur > INT_MAX)
        return wanted;
    size_t unused = 0;
    for (int number = (int)limit.rlim_cur;
         number-- > 0 && unused < wanted * DESCRIPTORS_PER_THREAD;)
        unused += fcntl(number, F_GETFD) < 0;
    return unused < DESCRIPTORS_PER_THREAD ? 1 : unused / DESCRIPTORS_PER_THREAD;
}

static tra_error *add_template_names(tra_options *options)
{
    for (const char *const *name = tra_clang_template_events; *name; name++)
        TRA_TRY(tra_options_set(options, TRA_OPTION_NAME, *name));
    return tra_glob_prepare(&options->names) ? NULL : tra_error_memory();
}

tra_error *tra_job_begin(tra_job *job, tra_input *input, const tra_options *options)
{
    *job = (tra_job){.input = input, .threads = 1};
    if (input)
        tra_diagnostics_free(&input->diagnostics);
    TRA_TRY(tra_options_copy(&job->options, options));
    if (job->options.templates)
        TRA_TRY(add_template_names(&job->options));
    if (!input || input->entries.count == 0)
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "the input is %s",
                             input ? "empty: add a path to it" : "NULL");
    if (job->options.from.anchor == job->options.to.anchor &&
        job->options.from.value >= job->options.to.value)
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                             "the window is empty: 'from' must be before 'to'");
    if (!tra_input_calls_back(input))
        job->threads = affordable_threads(job->options.threads ? (size_t)job->options.threads
                                                               : tra_core_count());
    for (size_t i = 0; i < input->entries.count; i++)
        tra_pool_add(&job->given_paths, tra_text_of(input->entries.items[i].path));
    return job->given_paths.failed ? tra_error_memory() : NULL;
}

tra_error *tra_job_end(tra_job *job, tra_error *error)
{
    tra_diagnostics_settle(&job->diagnostics);
    if (!error && job->diagnostics.failed)
        error = tra_error_memory();
    if (job->input) {
        tra_diagnostics_free(&job->input->diagnostics);
        job->input->diagnostics = job->diagnostics;
    } else {
        tra_diagnostics_free(&job->diagnostics);
    }
    for (size_t i = 0; i < job->files.count; i++) {
        tra_job_file *file = &job->files.items[i];
        tra_file_release(&file->file);
        free(file->parts.items);
        free(file->window.items);
    }
    for (size_t i = 0; i < job->folders.count; i++)
        free(job->folders.items[i]);
    tra_descriptor_close_kept();
    tra_pool_free(&job->given_paths);
    tra_pool_free(&job->depfiles);
    free(job->files.items);
    free(job->folders.items);
    free(job->from_to.items);
    tra_options_release(&job->options);
    return error;
}

static void warn_of_overflows(tra_job *job, const tra_table *table)
{
    if (table && table->overflows)
        tra_warn_times(&job->diagnostics, (int64_t)table->overflows, TRA_DIAGNOSTIC_OVERFLOW,
                       tra_in_file(tra_job_name(job)),
                       "a sum does not fit in 64 bits, and is left empty");
}

bool tra_job_tell_files(const tra_job *job, tra_origin *origin)
{
    for (size_t i = 0, count; i < job->files.count; i++)
        for (tra_file *file = tra_file_members(&job->files.items[i].file, &count); count--; file++)
            if (!tra_origin_add_file(origin, file->source))
                return false;
    return true;
}

bool tra_job_tell_origin(const tra_job *job, tra_diagnostics *diagnostics, tra_origin *origin)
{
    tra_diagnostics_settle(diagnostics);
    bool is_ok = tra_origin_add(origin, "", tra_job_name(job), diagnostics);
    if (job->folders.count > 1)
        tra_buffer_format(&origin->source, " and %zu more", job->folders.count - 1);
    return is_ok && tra_job_tell_files(job, origin) && !origin->source.failed &&
           !diagnostics->failed;
}

tra_error *tra_job_end_table(tra_job *job, tra_error *error, tra_table *table, tra_table **result)
{
    warn_of_overflows(job, table);
    if (!error && table)
        table->failed |= !tra_job_tell_origin(job, &job->diagnostics, &table->origin);
    return tra_table_deliver(table, tra_job_end(job, error), result);
}

tra_error *tra_job_end_report(tra_job *job, tra_error *error, tra_report *report,
                              tra_report **result)
{
    for (size_t i = 0; report && i < report->tables.count; i++)
        warn_of_overflows(job, report->tables.items[i].table);
    if (!error && report)
        report->failed |= !tra_job_tell_origin(job, &job->diagnostics, &report->origin);
    return tra_report_deliver(report, tra_job_end(job, error), result);
}

tra_error *tra_job_poll(tra_job *job)
{
    if (!job->options.progress)
        return NULL;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    int64_t now = (int64_t)clock.tv_sec * 1000000000 + clock.tv_nsec;
    if (job->reported_at_ns && now - job->reported_at_ns < REPORT_EVERY_NS)
        return NULL;
    job->reported_at_ns = now;
    int64_t done = atomic_load(&job->bytes_done);
    if (job->bytes_total)
        done = tra_min(done, job->bytes_total);
    return job->options.progress(job->options.progress_context, done, job->bytes_total)
               ? tra_error_new(TRA_ERROR_CANCELLED, TRA_NOWHERE, "cancelled")
               : NULL;
}

tra_error *tra_job_build_tables(tra_job *job, tra_plan *plan, void *analysis, tra_report *report)
{
    for (size_t i = 0; i < plan->spec->count; i++) {
        TRA_TRY(tra_job_poll(job));
        tra_plan_build_table(plan, i, analysis, report);
    }
    return tra_plan_check_sort(plan, report, &job->diagnostics);
}

const char *tra_job_name(const tra_job *job)
{
    if (job->folders.count && job->folders.items[0])
        return job->folders.items[0];
    return job->files.count ? job->files.items[0].file.name : NULL;
}

const tra_window *tra_job_window(const tra_job *job, size_t file)
{
    if (job->has_windows && tra_options_search_for_windows(&job->options))
        return &job->files.items[file].window;
    return job->from_to.count ? &job->from_to : NULL;
}

tra_error *tra_job_skip_or_fail(const tra_job *job, const tra_job_file *file,
                                tra_diagnostics *diagnostics, tra_error *error)
{
    int32_t code = tra_error_code(error);
    if (!error || !file->is_optional || tra_error_is_shortage(error) ||
        code == TRA_ERROR_CANCELLED || code == TRA_ERROR_ARGUMENT ||
        (job->options.strict && code != TRA_ERROR_FORMAT))
        return error;
    tra_place place = tra_error_place(error);
    if (!place.path)
        place.path = file->file.name;
    if (code != TRA_ERROR_FORMAT)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_UNREADABLE_FILE, place, "left out: %s",
                 tra_error_cause(error));
    else if (file->file.resembles_trace)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_SKIPPED_FILE, place, "%s", tra_error_cause(error));
    tra_error_free(error);
    return NULL;
}
