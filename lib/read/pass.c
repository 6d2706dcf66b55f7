#include "read/pass.h"

#include "base/workers.h"
#include "model/nesting.h"
#include "read/files.h"

#include <inttypes.h>

enum {
    SPANS_WORTH_A_THREAD = 50000
};

static tra_error *list_file(tra_listing *listing)
{
    const tra_file *file = listing->file;
    if (file->format->list_parts)
        return file->format->list_parts(listing);
    tra_part whole = {.bytes = file->source ? file->source->size : 0};
    return TRA_PUSH(&listing->parts, whole) ? NULL : tra_error_memory();
}

static tra_error *take_parts(tra_pass *pass, size_t index, const tra_listing *listing)
{
    tra_job_file *file = &pass->job->files.items[index];
    size_t count = file->parts.count ? file->parts.count : listing->parts.count;
    for (size_t i = 0; i < count; i++) {
        int64_t number = file->parts.count ? file->parts.items[i] : (int64_t)i;
        if (number < 0 || (size_t)number >= listing->parts.count)
            return tra_error_new(TRA_ERROR_ARGUMENT, tra_in_file(file->file.name),
                                 "there is no part %" PRId64 " among its %zu", number,
                                 listing->parts.count);
        tra_pass_part part = {listing->parts.items[number], index, (size_t)number};
        if (!TRA_PUSH(&pass->parts, part))
            return tra_error_memory();
        pass->job->bytes_total += part.part.bytes;
    }
    file->parts_left = count;
    file->was_read = count == 0;
    return NULL;
}

static tra_error *check_strictly(const tra_job *job, const tra_diagnostics *diagnostics)
{
    if (diagnostics->failed)
        return tra_error_memory();
    return job->options.strict ? tra_diagnostics_strict_error(diagnostics) : NULL;
}

tra_error *tra_pass_begin(tra_pass *pass, tra_job *job, tra_needs needs, bool is_held)
{
    *pass = (tra_pass){.job = job, .needs = needs, .is_held = is_held};
    if (!needs.kinds)
        pass->needs.kinds = tra_options_kinds(&job->options);
    if (job->options.where.globs.count && (needs.wants & TRA_WANT_SPANS) && !needs.is_unfiltered)
        pass->filter_wants =
            TRA_WANT_ARGUMENTS | (tra_filters_test_details(&job->options) ? TRA_WANT_DETAILS : 0);
    TRA_TRY(tra_job_find_files(job));
    job->bytes_total = 0;
    job->bytes_done = 0;
    tra_diagnostics diagnostics = {0};
    tra_listing listing = {.options = &job->options, .diagnostics = &diagnostics};
    tra_error *error = NULL;
    for (size_t i = 0; !error && i < job->files.count; i++) {
        tra_job_file *file = &job->files.items[i];
        file->was_read = file->has_events = false;
        listing.file = &file->file;
        listing.may_slice = needs.may_slice && file->parts.count == 0;
        listing.parts.count = 0;
        error = list_file(&listing);
        if (!error)
            error = check_strictly(job, &diagnostics);
        if (!error)
            error = take_parts(pass, i, &listing);
        if (error || listing.parts.count == 0)
            tra_file_release_shared(&file->file);
        error = tra_job_skip_or_fail(job, file, &diagnostics, error);
        tra_diagnostics_absorb(&job->diagnostics, &diagnostics, i, 0);
        if (!error)
            error = tra_job_poll(job);
    }
    tra_diagnostics_free(&diagnostics);
    free(listing.parts.items);
    return error;
}

static void explain_empty_result(const tra_pass *pass)
{
    tra_job *job = pass->job;
    const tra_filter_tally *tally = &pass->tally;
    /* Chosen parts are one task among many. */
    if (!job->files.count || job->files.items[0].parts.count || pass->needs.is_unfiltered)
        return;
    tra_place place = tra_in_file(tra_job_name(job));
    tra_filter_tally_warn(tally, &job->options, &job->diagnostics, place);
    /* A file whose own window is empty has had its warning. */
    const tra_window *window = tra_job_window(job, 0);
    if (tally->has_kept || !tally->has_dropped || (window && window->count == 0))
        return;
    if (job->from_to.count && tra_extent_is_known(tally->dropped) &&
        !tra_window_meets(&job->from_to, tally->dropped.start, tally->dropped.end))
        tra_warn(
            &job->diagnostics, TRA_DIAGNOSTIC_NO_MATCH, place,
            "the window misses every span; 'from' and 'to' are on the trace's own clock, where "
            "spans lie between %" PRId64 " and %" PRId64 " ns",
            tally->dropped.start, tally->dropped.end);
    else if (pass->needs.warns_if_all_dropped)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_NO_MATCH, place, "no span passes the filters");
}

tra_error *tra_pass_conclude(tra_pass *pass)
{
    tra_job *job = pass->job;
    size_t next = 0;
    for (size_t entry = 0; entry < job->folders.count; entry++) {
        bool has_trace = false;
        for (; next < job->files.count && job->files.items[next].entry == entry; next++) {
            const tra_job_file *file = &job->files.items[next];
            has_trace |= file->was_read;
            if (file->was_read && !file->has_events && file->parts.count == 0)
                tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_EMPTY, tra_in_file(file->file.name),
                         "the trace holds no events");
        }
        if (job->folders.items[entry] && !has_trace && !pass->needs.may_find_nothing)
            return tra_error_new(TRA_ERROR_FORMAT, tra_in_file(job->folders.items[entry]),
                                 "the folder holds no readable trace%s",
                                 tra_pool_count(&job->options.files) ? " that 'files' matches"
                                                                     : "");
    }
    if (pass->tally.failed)
        return tra_error_memory();
    explain_empty_result(pass);
    job->bytes_done = tra_max(job->bytes_done, job->bytes_total);
    job->reported_at_ns = 0;
    return tra_job_poll(job);
}

void tra_pass_end(tra_pass *pass)
{
    for (size_t i = 0; pass->job && i < pass->job->files.count; i++)
        tra_file_release_shared(&pass->job->files.items[i].file);
    TRA_VECTOR_FREE(&pass->parts);
    tra_filter_tally_release(&pass->tally);
}

/* By its size, to the nearest thread. */
static size_t threads_for(const tra_job *job, const tra_part *part)
{
    double share = (double)part->bytes / (double)tra_max(job->bytes_total, 1);
    return (size_t)tra_max((int64_t)(share * (double)job->threads + 0.5), 1);
}

static tra_far_spans plan_far_spans(const tra_pass *pass, size_t file)
{
    static const tra_window never = {0};
    const tra_job *job = pass->job;
    /* "where" lists the arguments of all spans, if it finds none that it names. */
    if (!pass->needs.spares_far_spans || !pass->is_held || pass->filter_wants ||
        !job->files.items[file].file.format->lets_go_of_spans)
        return (tra_far_spans){0};
    return pass->needs.is_unfiltered ? (tra_far_spans){&never, &job->options.within}
                                     : (tra_far_spans){tra_job_window(job, file)};
}

tra_error *tra_cursor_open(tra_cursor *cursor, tra_pass *pass, size_t part)
{
    tra_job *job = pass->job;
    cursor->part = &pass->parts.items[part];
    cursor->bytes_counted = 0;
    cursor->lost_times = (tra_lost_times){0};
    cursor->far = plan_far_spans(pass, cursor->part->file);
    tra_file *file = &job->files.items[cursor->part->file].file;
    cursor->decoding = (tra_decoding){.file = file,
                                      .part = &cursor->part->part,
                                      .options = &job->options,
                                      .wants = pass->needs.wants | pass->filter_wants,
                                      .from_ns = job->files.items[cursor->part->file].from_ns,
                                      .to_ns = job->files.items[cursor->part->file].to_ns,
                                      .kinds = pass->needs.kinds,
                                      .is_held = pass->is_held,
                                      .threads = threads_for(job, &cursor->part->part),
                                      .trace = &cursor->trace,
                                      .diagnostics = &cursor->diagnostics};
    if (pass->needs.is_unfiltered) {
        cursor->decoding.from_ns = INT64_MIN;
        cursor->decoding.to_ns = INT64_MAX;
    }
    tra_trace_clear(&cursor->trace);
    tra_filter_reset(&cursor->filter, &job->options, &cursor->trace,
                     tra_job_window(job, cursor->part->file));
    tra_trace_push_file(&cursor->trace, tra_text_of(file->name), file->format->name);
    TRA_TRY(tra_trace_status(&cursor->trace));
    cursor->trace.files.items[0].traits = file->format->traits;
    return file->format->open(&cursor->decoding, &cursor->decoder);
}

static void count_bytes(tra_cursor *cursor, tra_job *job, int64_t bytes)
{
    if (bytes > cursor->bytes_counted) {
        atomic_fetch_add_explicit(&job->bytes_done, bytes - cursor->bytes_counted,
                                  memory_order_relaxed);
        cursor->bytes_counted = bytes;
    }
}

size_t tra_cursor_span_threads(const tra_cursor *cursor)
{
    const tra_decoding *decoding = &cursor->decoding;
    return tra_threads_worth(decoding->threads, cursor->trace.spans.count,
                             decoding->options->piece_bytes ? 1 : SPANS_WORTH_A_THREAD);
}

static tra_error *nest(tra_cursor *cursor, const tra_pass *pass)
{
    tra_trace *trace = &cursor->trace;
    tra_overlap_count overlaps;
    TRA_TRY(tra_trace_nest(trace, cursor->part->part.is_slice || pass->needs.ignores_queues,
                           tra_cursor_span_threads(cursor), &overlaps));
    if (overlaps.spans) {
        const tra_span *span = &trace->spans.items[overlaps.first];
        const char *track = tra_trace_name(trace, trace->tracks.items[span->track].name).data;
        tra_warn_times(&cursor->diagnostics, overlaps.spans, TRA_DIAGNOSTIC_OVERLAP,
                       tra_in_file(cursor->decoding.file->name),
                       "a span on '%s' starts at %" PRId64
                       " ns, before an earlier one ends; it is flagged, and its times are kept",
                       track ? track : "", span->start);
    }
    return NULL;
}

/* Does what the filters need of the spans from `first` on, which are now complete. */
static void prepare_filter(tra_cursor *cursor, const tra_pass *pass, size_t first)
{
    if (cursor->decoding.is_done)
        tra_filter_tally_ranks(&cursor->filter);
    if (cursor->decoding.has_skipped_track) /* whose times are unknown */
        tra_filter_tally_drop(&cursor->filter.tally, INT64_MAX, INT64_MIN);
    if (!pass->filter_wants)
        return;
    tra_filter_tally_arguments(&cursor->filter, first);
    if (!(pass->needs.wants & TRA_WANT_ARGUMENTS))
        tra_filter_drop_arguments(&cursor->filter, &cursor->trace, first);
}

static void spare_far_spans(tra_cursor *cursor)
{
    if (cursor->decoding.has_restarted)
        tra_far_spans_free(&cursor->far);
    cursor->decoding.has_restarted = false;
    if (cursor->decoding.is_done)
        tra_far_spans_restore(&cursor->far, &cursor->trace);
    else
        tra_far_spans_pack(&cursor->far, &cursor->trace);
}

tra_error *tra_cursor_step(tra_cursor *cursor, tra_pass *pass)
{
    tra_decoding *decoding = &cursor->decoding;
    size_t first = cursor->trace.spans.count;
    TRA_TRY(decoding->file->format->step(cursor->decoder));
    TRA_TRY(tra_trace_status(&cursor->trace));
    tra_note_start_times(&cursor->lost_times, &cursor->trace, first);
    if (cursor->far.window)
        spare_far_spans(cursor);
    if (decoding->is_done || !pass->is_held)
        prepare_filter(cursor, pass, pass->is_held ? 0 : first);
    TRA_TRY(tra_trace_status(&cursor->trace));
    /* A caller's trace is taken at its word. */
    if (!decoding->file->trace && (decoding->is_done || !pass->is_held))
        TRA_TRY(tra_skip_lost_times(&cursor->lost_times, decoding));
    TRA_TRY(check_strictly(pass->job, &cursor->diagnostics));
    decoding->has_events |= cursor->trace.spans.count || cursor->trace.samples.count;
    count_bytes(cursor, pass->job, decoding->bytes_done);
    if (pass->is_held && pass->needs.nests)
        tra_trace_prepare_nesting(&cursor->trace);
    return decoding->is_done && pass->needs.nests ? nest(cursor, pass) : NULL;
}

tra_error *tra_cursor_close(tra_cursor *cursor, tra_pass *pass, tra_error *error)
{
    tra_job_file *file = &pass->job->files.items[cursor->part->file];
    if (cursor->decoder)
        file->file.format->close(cursor->decoder);
    cursor->decoder = NULL;
    tra_far_spans_free(&cursor->far);
    count_bytes(cursor, pass->job, cursor->part->part.bytes);
    cursor->part = NULL;
    if (!error)
        file->was_read = true;
    if (cursor->decoding.has_events)
        file->has_events = true;
    if (atomic_fetch_sub(&file->parts_left, 1) == 1)
        tra_file_release_shared(&file->file);
    /* The error says it all, and what is no trace deserves no warnings. */
    if (error)
        tra_diagnostics_free(&cursor->diagnostics);
    return tra_job_skip_or_fail(pass->job, file, &cursor->diagnostics, error);
}

void tra_cursor_release(tra_cursor *cursor)
{
    tra_trace_release(&cursor->trace);
    tra_filter_release(&cursor->filter);
    tra_diagnostics_free(&cursor->diagnostics);
}
