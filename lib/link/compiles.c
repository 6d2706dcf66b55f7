#include "link/compiles.h"

#include "base/paths.h"
#include "base/sort.h"
#include "link/build_folder.h"
#include "model/commands.h"

/* A log's times are cut to milliseconds at both ends. */
#define ROUNDING_NS 2000000
/* A log's origin is worked out from file times, which may count whole seconds. */
#define ORIGIN_ERROR_NS INT64_C(2000000000)

bool tra_job_is_build(const tra_job *job)
{
    for (size_t i = 0; i < job->files.count; i++)
        if (tra_file_traits(&job->files.items[i].file) & TRA_TRAIT_BUILD_LOG)
            return job->files.count > 1 || tra_job_has_manifest(job);
    return false;
}

/* A part's one file has no bounds set. */
static tra_range spans_of(const tra_trace *trace, uint32_t file)
{
    const tra_trace_file *bounds = &trace->files.items[file];
    return trace->files.count == 1
               ? (tra_range){0, (int64_t)trace->spans.count}
               : (tra_range){(int64_t)bounds->first_span, (int64_t)bounds->end_span};
}

tra_compile tra_compile_of(const tra_trace *trace, uint32_t file)
{
    tra_compile compile = {TRA_EMPTY_EXTENT, trace->files.items[file].origin_ns, TRA_NONE};
    tra_range spans = spans_of(trace, file);
    for (int64_t i = spans.start; i < spans.end; i++) {
        const tra_span *span = &trace->spans.items[i];
        if (span->depth || span->kind == TRA_KIND_SUMMARY)
            continue;
        tra_range_widen(&compile.extent, span->start, span->end);
        if (span->role == TRA_SPAN_COMPILE && compile.root == TRA_NONE &&
            !trace->tracks.items[span->track].is_overlay)
            compile.root = (uint32_t)i;
    }
    return compile;
}

/* With several runs end to end, each has an origin of its own. */
static int64_t origin_of(const tra_trace *trace, uint32_t file, const tra_span *command)
{
    tra_text arguments = tra_trace_text(trace, command->arguments);
    int64_t origin = tra_arguments_find_int(arguments, TRA_TEXT(TRA_COMMAND_RUN_ORIGIN),
                                            trace->files.items[file].origin_ns);
    tra_int128 moved =
        (tra_int128)origin - tra_arguments_find_int(arguments, TRA_TEXT(TRA_COMMAND_RUN_OFFSET), 0);
    return origin != TRA_NULL_INT && tra_fits_int(moved) ? (int64_t)moved : TRA_NULL_INT;
}

static inline bool starts_before(const void *context, uint32_t left, uint32_t right)
{
    const tra_span *spans = context;
    return spans[left].start < spans[right].start;
}

static bool index_commands(tra_indexed_log *log, const tra_job *job, const tra_trace *trace,
                           uint32_t file)
{
    tra_indexes order = {0};
    tra_range spans = spans_of(trace, file);
    bool ok = true;
    for (int64_t i = spans.start; ok && i < spans.end; i++)
        ok = trace->spans.items[i].kind != TRA_KIND_COMMAND || TRA_PUSH(&order, (uint32_t)i);
    ok = ok && tra_sort_indexes(order.items, order.count, starts_before, trace->spans.items);
    /* Outputs are named from the build folder, which a log that was moved is not in. */
    if (!job->moved_log ||
        !tra_text_equals(tra_text_of(job->moved_log), tra_trace_path(trace, file)))
        tra_join_set_log(&log->join, tra_trace_path(trace, file));
    for (uint32_t i = 0; ok && i < order.count; i++) {
        const tra_span *span = &trace->spans.items[order.items[i]];
        tra_join_add_command(&log->join, trace, span, i);
        ok = TRA_PUSH(&log->commands, (tra_logged_command){{span->start, span->end},
                                                           origin_of(trace, file, span),
                                                           order.items[i]});
    }
    free(order.items);
    return ok && !tra_join_failed(&log->join);
}

tra_error *tra_compiles_add_log(tra_compiles *compiles, const tra_job *job, const tra_trace *trace,
                                uint32_t file, size_t source)
{
    return TRA_PUSH(&compiles->logs, (tra_indexed_log){.source = (uint32_t)source}) &&
                   index_commands(&TRA_LAST(&compiles->logs), job, trace, file)
               ? NULL
               : tra_error_memory();
}

/* Where the compile starts on the command's clock, if both have an origin. */
static bool find_start(tra_compile compile, const tra_logged_command *command, tra_int128 *start)
{
    *start = (tra_int128)compile.origin + compile.extent.start - command->origin;
    return compile.origin != TRA_NULL_INT && command->origin != TRA_NULL_INT;
}

static tra_compile_match fit(tra_compile compile, const tra_indexed_log *log, uint32_t index)
{
    const tra_logged_command *command = &log->commands.items[index];
    tra_range times = command->times;
    tra_int128 start, length = (tra_int128)times.end - times.start;
    tra_compile_match match = {.log = log->source, .command = command->span, .start = times.start};
    match.is_timed = find_start(compile, command, &start);
    /* Ninja's restat tool moves a command's file time from its start to its end. */
    tra_int128 error = ORIGIN_ERROR_NS + length;
    match.is_stale = (tra_int128)compile.extent.end - compile.extent.start > length + ROUNDING_NS ||
                     (match.is_timed && (start < times.start - error || start > times.end + error ||
                                         !tra_fits_int(start)));
    if (match.is_timed && !match.is_stale)
        match.start = (int64_t)start;
    return match;
}

static bool is_beneath(tra_text path, const tra_indexed_log *log)
{
    return log->join.has_folder && tra_text_starts_with(path, tra_buffer_text(&log->join.folder));
}

/* Builds in two folders have the same outputs. The deepest log above the trace has the best claim,
 * then one whose command it fits, then the first given. */
static int64_t claim_of(const tra_indexed_log *log, tra_text path, const tra_compile_match *match)
{
    int64_t depth = is_beneath(path, log) ? (int64_t)log->join.folder.size + 1 : 0;
    return (2 * depth + !match->is_stale) * ((int64_t)TRA_NONE + 1) + (TRA_NONE - log->source);
}

tra_error *tra_compiles_match(tra_compiles *compiles, const char *trace_path, tra_compile compile,
                              tra_compile_match *match)
{
    *match = (tra_compile_match){.log = TRA_NONE, .command = TRA_NONE};
    tra_text path = tra_path_normalize(&compiles->path, tra_text_of(trace_path));
    bool has_own_log = false;
    for (size_t i = 0; i < compiles->logs.count; i++)
        has_own_log |= is_beneath(path, &compiles->logs.items[i]);
    int64_t best = 0;
    for (size_t i = 0; i < compiles->logs.count; i++) {
        tra_indexed_log *log = &compiles->logs.items[i];
        if (has_own_log && log->join.has_folder && !is_beneath(path, log))
            continue;
        uint32_t command = tra_join_find(&log->join, path);
        if (tra_join_failed(&log->join))
            return tra_error_memory();
        if (command == TRA_NONE)
            continue;
        tra_compile_match found = fit(compile, log, command);
        if (claim_of(log, path, &found) > best) {
            best = claim_of(log, path, &found);
            *match = found;
        }
    }
    return compiles->path.failed ? tra_error_memory() : NULL;
}

bool tra_compiles_span(const tra_compiles *compiles, tra_compile compile)
{
    for (size_t i = 0; i < compiles->logs.count; i++) {
        const tra_indexed_log *log = &compiles->logs.items[i];
        bool has_begun = false;
        for (size_t at = 0; at < log->commands.count; at++) {
            const tra_logged_command *command = &log->commands.items[at];
            tra_int128 start;
            if (!find_start(compile, command, &start))
                continue;
            has_begun = (has_begun && command->origin == command[-1].origin) ||
                        start >= command->times.start;
            if (has_begun && start < command->times.end)
                return true;
        }
    }
    return false;
}

void tra_compiles_release(tra_compiles *compiles)
{
    for (size_t i = 0; i < compiles->logs.count; i++) {
        free(compiles->logs.items[i].commands.items);
        tra_join_release(&compiles->logs.items[i].join);
    }
    free(compiles->logs.items);
    tra_buffer_free(&compiles->path);
    *compiles = (tra_compiles){0};
}
