#include "model/filter.h"

#include "base/glob.h"
#include "base/number.h"
#include "base/sort.h"
#include "model/arguments.h"

#define DETAIL TRA_TEXT("detail")

enum verdict {
    UNKNOWN,
    KEEP,
    DROP
};

bool tra_filters_test_tracks(const tra_options *options)
{
    return tra_pool_count(&options->tracks) || tra_pool_count(&options->processes) ||
           tra_pool_count(&options->ranks);
}

bool tra_filters_test_details(const tra_options *options)
{
    return tra_pool_find(&options->where.names, DETAIL);
}

void tra_filter_reset(tra_filter *filter, const tra_options *options, const tra_trace *trace,
                      const tra_window *window)
{
    filter->options = options;
    filter->trace = trace;
    filter->window = window;
    filter->kinds = tra_options_kinds(options);
    filter->tests_tracks = tra_filters_test_tracks(options);
    filter->has_dropped_arguments = false;
    filter->is_by_kind_only = !window && !filter->tests_tracks && !options->min_duration_ns &&
                              !tra_pool_count(&options->names) &&
                              !tra_pool_count(&options->excluded) &&
                              !tra_pool_count(&options->categories) && !options->where.globs.count;
    filter->names.count = filter->categories.count = 0;
    filter->tracks.count = filter->processes.count = 0;
}

/* Whether a name matches `wanted`, unless that is empty, and not `unwanted`, which may be NULL. */
static bool keeps(const tra_filter *filter, tra_verdicts *verdicts, const tra_pool *wanted,
                  const tra_pool *unwanted, uint32_t id)
{
    if (!tra_pool_count(wanted) && !(unwanted && tra_pool_count(unwanted)))
        return true;
    if (id < verdicts->count && verdicts->items[id] != UNKNOWN)
        return verdicts->items[id] == KEEP;
    tra_text text = tra_trace_name(filter->trace, id);
    bool keep = (!tra_pool_count(wanted) || tra_glob_any(wanted, text)) &&
                !(unwanted && tra_glob_any(unwanted, text));
    /* Without memory for the verdict, it is merely worked out again. */
    if (TRA_EXTEND(verdicts, (size_t)id + 1))
        verdicts->items[id] = keep ? KEEP : DROP;
    return keep;
}

static bool keeps_name(tra_filter *filter, uint32_t name)
{
    return keeps(filter, &filter->names, &filter->options->names, &filter->options->excluded, name);
}

bool tra_filter_process(tra_filter *filter, const tra_process *process)
{
    const tra_options *options = filter->options;
    return keeps(filter, &filter->processes, &options->processes, NULL, process->name) &&
           (!tra_pool_count(&options->ranks) ||
            tra_pool_find(&options->ranks, TRA_KEY(process->rank)));
}

static bool keeps_track(tra_filter *filter, uint32_t index)
{
    const tra_track *track = &filter->trace->tracks.items[index];
    return keeps(filter, &filter->tracks, &filter->options->tracks, NULL, track->name) &&
           tra_filter_process(filter, tra_track_process(filter->trace, track));
}

bool tra_is_unasked_repeat(const tra_options *options, const tra_trace *trace, const tra_span *span)
{
    return span->role == TRA_SPAN_REPEAT &&
           !tra_glob_any(&options->categories, tra_trace_name(trace, span->category));
}

/* Absent if the span has no such argument. */
static tra_text argument_text(tra_filter *filter, const tra_span *span, tra_text name)
{
    tra_argument argument;
    if (!tra_arguments_find(tra_trace_text(filter->trace, span->arguments), name, &argument))
        return tra_text_equals(name, DETAIL) ? tra_trace_text(filter->trace, span->detail)
                                             : TRA_NO_TEXT;
    tra_text text = tra_argument_as_text(&argument, &filter->scratch);
    filter->tally.failed |= filter->scratch.failed;
    return text;
}

static bool keeps_arguments(tra_filter *filter, const tra_span *span)
{
    const tra_option_conditions *where = &filter->options->where;
    for (uint32_t i = 0; i < where->globs.count; i++) {
        tra_text text = argument_text(filter, span, tra_pool_text(&where->names, i + 1));
        if (!text.data || !tra_glob_any(&where->globs.items[i], text))
            return false;
    }
    return true;
}

/* A span that passed has no list of arguments, and one that failed has an empty list. */
void tra_filter_drop_arguments(tra_filter *filter, tra_trace *trace, size_t first)
{
    uint32_t empty = tra_pool_add(&trace->texts, TRA_TEXT(""));
    for (tra_span *span = trace->spans.items; first < trace->spans.count; first++)
        span[first].arguments = keeps_arguments(filter, &span[first]) ? 0 : empty;
    filter->has_dropped_arguments = true;
}

static bool matches(tra_filter *filter, const tra_span *span)
{
    const tra_options *options = filter->options;
    return tra_span_length(span) >= options->min_duration_ns && keeps_name(filter, span->name) &&
           keeps(filter, &filter->categories, &options->categories, NULL, span->category) &&
           (!filter->tests_tracks || keeps_track(filter, span->track)) &&
           (!filter->window || tra_window_meets(filter->window, span->start, span->end)) &&
           (filter->has_dropped_arguments ? !span->arguments : keeps_arguments(filter, span));
}

static void tally_dropped(tra_filter_tally *tally, int64_t start, int64_t end)
{
    tally->earliest = tally->has_dropped ? tra_min(tally->earliest, start) : start;
    tally->latest = tally->has_dropped ? tra_max(tally->latest, end) : end;
    tally->has_dropped = true;
}

bool tra_filter_matches(tra_filter *filter, const tra_span *span)
{
    bool is_kept = matches(filter, span);
    filter->tally.has_kept |= is_kept;
    if (!is_kept)
        tally_dropped(&filter->tally, span->start, span->end);
    return is_kept;
}

bool tra_filter_sample(tra_filter *filter, const tra_sample *sample)
{
    const tra_series *series = &filter->trace->series.items[sample->series];
    return keeps_name(filter, series->name) &&
           (series->track == TRA_NONE || !filter->tests_tracks ||
            keeps_track(filter, series->track)) &&
           (!filter->window || tra_window_meets(filter->window, sample->start, sample->end));
}

void tra_filter_release(tra_filter *filter)
{
    free(filter->names.items);
    free(filter->categories.items);
    free(filter->tracks.items);
    free(filter->processes.items);
    tra_buffer_free(&filter->scratch);
    tra_filter_tally_release(&filter->tally);
    *filter = (tra_filter){0};
}

/* The tally */

static bool has_all(const tra_pool *pool, const tra_pool *wanted)
{
    for (uint32_t id = 1; id <= tra_pool_count(wanted); id++)
        if (!tra_pool_find(pool, tra_pool_text(wanted, id)))
            return false;
    return true;
}

void tra_filter_tally_arguments(tra_filter *filter, size_t first)
{
    const tra_trace *trace = filter->trace;
    tra_pool *names = &filter->tally.arguments;
    for (size_t i = first; i < trace->spans.count && !has_all(names, &filter->options->where.names);
         i++) {
        tra_text list = tra_trace_text(trace, trace->spans.items[i].arguments);
        for (tra_argument argument; tra_arguments_next(&list, &argument);)
            tra_pool_add(names, argument.name);
        if (trace->spans.items[i].detail)
            tra_pool_add(names, DETAIL);
    }
    filter->tally.has_seen_spans |= first < trace->spans.count;
    filter->tally.failed |= names->failed;
}

void tra_filter_tally_ranks(tra_filter *filter)
{
    const tra_trace *trace = filter->trace;
    filter->tally.has_seen_tracks |= trace->tracks.count > 0;
    for (size_t i = 0; tra_pool_count(&filter->options->ranks) && i < trace->tracks.count; i++) {
        int64_t rank = tra_track_process(trace, &trace->tracks.items[i])->rank;
        if (rank != TRA_NULL_INT)
            filter->tally.failed |= !tra_pool_add(&filter->tally.ranks, TRA_KEY(rank));
    }
}

void tra_filter_tally_merge(tra_filter_tally *into, const tra_filter_tally *from)
{
    into->has_kept |= from->has_kept;
    into->has_seen_spans |= from->has_seen_spans;
    into->has_seen_tracks |= from->has_seen_tracks;
    if (from->has_dropped)
        tally_dropped(into, from->earliest, from->latest);
    into->failed |= from->failed || !tra_pool_import_all(&into->arguments, &from->arguments) ||
                    !tra_pool_import_all(&into->ranks, &from->ranks);
}

static int64_t rank_at(const tra_pool *ranks, uint32_t index)
{
    int64_t rank;
    memcpy(&rank, ranks->entries.items[index].data, sizeof rank);
    return rank;
}

static bool rank_before(const void *ranks, uint32_t a, uint32_t b)
{
    return rank_at(ranks, a) < rank_at(ranks, b);
}

/* In order, with each run as "2-5". */
static void print_ranks(tra_buffer *out, const tra_pool *ranks)
{
    uint32_t count = tra_pool_count(ranks), *order = tra_indexes_up_to(count);
    out->failed |= !order || !tra_sort_indexes(order, count, rank_before, ranks);
    for (uint32_t first = 0, last = 0; order && first < count; first = ++last) {
        while (last + 1 < count &&
               rank_at(ranks, order[last + 1]) - 1 == rank_at(ranks, order[last]))
            last++;
        tra_buffer_add_string(out, first ? ", " : "");
        tra_print_int(out, rank_at(ranks, order[first]));
        tra_buffer_add_string(out, last > first ? "-" : "");
        if (last > first)
            tra_print_int(out, rank_at(ranks, order[last]));
    }
    tra_buffer_add_string(out, count ? "" : "none");
    free(order);
}

/* "X; they have Y", for what `wanted` has and `found` lacks. False if there is no such thing. */
static bool describe_missing(tra_buffer *out, const tra_pool *wanted, const tra_pool *found,
                             void (*print)(tra_buffer *, const tra_pool *))
{
    tra_pool missing = {0};
    for (uint32_t id = 1; id <= tra_pool_count(wanted); id++)
        if (!tra_pool_find(found, tra_pool_text(wanted, id)))
            out->failed |= !tra_pool_import(&missing, wanted, id);
    out->size = 0;
    if (tra_pool_count(&missing)) {
        print(out, &missing);
        tra_buffer_add_string(out, "; they have ");
        print(out, found);
    }
    tra_pool_free(&missing);
    return out->size;
}

void tra_filter_tally_warn(const tra_filter_tally *tally, const tra_options *options,
                           tra_diagnostics *diagnostics, tra_place place)
{
    tra_buffer text = {0};
    if (tally->has_seen_spans &&
        describe_missing(&text, &options->where.names, &tally->arguments, tra_argument_names_print))
        tra_warn(diagnostics, TRA_DIAGNOSTIC_NO_ARGUMENT, place,
                 "none of the spans read has the argument %s", tra_buffer_string(&text));
    if (tally->has_seen_tracks &&
        describe_missing(&text, &options->ranks, &tally->ranks, print_ranks))
        tra_warn(diagnostics, TRA_DIAGNOSTIC_NO_MATCH, place,
                 "none of the tracks read has the rank %s", tra_buffer_string(&text));
    diagnostics->failed |= text.failed || tally->failed;
    tra_buffer_free(&text);
}

void tra_filter_tally_release(tra_filter_tally *tally)
{
    tra_pool_free(&tally->arguments);
    tra_pool_free(&tally->ranks);
}
