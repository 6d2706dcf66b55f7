#include "model/filter.h"

#include "base/glob.h"
#include "model/arguments.h"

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
    return tra_pool_find(&options->where.names, TRA_DETAIL_ARGUMENT);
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

tra_filter tra_filter_twin(const tra_filter *filter)
{
    tra_filter twin = {0};
    tra_filter_reset(&twin, filter->options, filter->trace, filter->window);
    twin.has_dropped_arguments = filter->has_dropped_arguments;
    return twin;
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
           tra_is_chosen_rank(options, process->rank);
}

bool tra_filter_track(tra_filter *filter, uint32_t index)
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
        return tra_text_equals(name, TRA_DETAIL_ARGUMENT)
                   ? tra_trace_text(filter->trace, span->detail)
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
           (!filter->tests_tracks || tra_filter_track(filter, span->track)) &&
           (!filter->window || tra_window_meets(filter->window, span->start, span->end)) &&
           (filter->has_dropped_arguments ? !span->arguments : keeps_arguments(filter, span));
}

bool tra_filter_matches(tra_filter *filter, const tra_span *span)
{
    bool is_kept = matches(filter, span);
    filter->tally.has_kept |= is_kept;
    if (!is_kept)
        tra_filter_tally_drop(&filter->tally, span->start, span->end);
    return is_kept;
}

bool tra_filter_sample(tra_filter *filter, const tra_sample *sample)
{
    const tra_series *series = &filter->trace->series.items[sample->series];
    return keeps_name(filter, series->name) &&
           (series->track == TRA_NONE || !filter->tests_tracks ||
            tra_filter_track(filter, series->track)) &&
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
