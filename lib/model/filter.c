#include "model/filter.h"

#include "base/glob.h"

enum verdict {
    UNKNOWN,
    KEEP,
    DROP
};

static bool filters_names(const tra_options *options)
{
    return options->templates || tra_pool_count(&options->names);
}

void tra_filter_reset(tra_filter *filter, const tra_options *options, const tra_trace *trace,
                      const tra_window *window)
{
    filter->options = options;
    filter->trace = trace;
    filter->window = window;
    filter->kinds = tra_options_kinds(options);
    filter->is_by_kind_only = !window && !filters_names(options) && !options->min_duration_ns &&
                              !tra_pool_count(&options->categories) &&
                              !tra_pool_count(&options->tracks);
    filter->names.count = filter->categories.count = filter->tracks.count = 0;
}

static bool is_template_event(tra_text name)
{
    static const char *const names[] = {"InstantiateClass", "InstantiateFunction",
                                        "InstantiateVariable", "ParseTemplate"};
    for (size_t i = 0; i < TRA_COUNT(names); i++)
        if (tra_text_equals(name, tra_text_of(names[i])))
            return true;
    return false;
}

static bool keeps(const tra_filter *filter, tra_verdicts *verdicts, const tra_pool *patterns,
                  bool templates, uint32_t id)
{
    if (!templates && tra_pool_count(patterns) == 0)
        return true;
    if (id < verdicts->count && verdicts->items[id] != UNKNOWN)
        return verdicts->items[id] == KEEP;
    tra_text text = tra_trace_name(filter->trace, id);
    bool keep = tra_glob_any(patterns, text) || (templates && is_template_event(text));
    /* Without memory for the verdict, it is merely worked out again. */
    if (TRA_EXTEND(verdicts, (size_t)id + 1))
        verdicts->items[id] = keep ? KEEP : DROP;
    return keep;
}

static bool matches(tra_filter *filter, const tra_span *span)
{
    const tra_options *options = filter->options;
    return tra_span_length(span) >= options->min_duration_ns &&
           keeps(filter, &filter->names, &options->names, options->templates, span->name) &&
           keeps(filter, &filter->categories, &options->categories, false, span->category) &&
           keeps(filter, &filter->tracks, &options->tracks, false,
                 filter->trace->tracks.items[span->track].name) &&
           (!filter->window || tra_window_meets(filter->window, span->start, span->end));
}

void tra_filter_tally_merge(tra_filter_tally *into, const tra_filter_tally *from)
{
    into->has_kept |= from->has_kept;
    if (!from->has_dropped)
        return;
    into->earliest = into->has_dropped ? tra_min(into->earliest, from->earliest) : from->earliest;
    into->latest = into->has_dropped ? tra_max(into->latest, from->latest) : from->latest;
    into->has_dropped = true;
}

bool tra_filter_matches(tra_filter *filter, const tra_span *span)
{
    bool is_kept = matches(filter, span);
    tra_filter_tally_merge(&filter->tally,
                           &(tra_filter_tally){is_kept, !is_kept, span->start, span->end});
    return is_kept;
}

bool tra_filter_sample(tra_filter *filter, const tra_sample *sample)
{
    const tra_options *options = filter->options;
    const tra_series *series = &filter->trace->series.items[sample->series];
    return keeps(filter, &filter->names, &options->names, options->templates, series->name) &&
           (series->track == TRA_NONE || keeps(filter, &filter->tracks, &options->tracks, false,
                                               filter->trace->tracks.items[series->track].name)) &&
           (!filter->window || tra_window_meets(filter->window, sample->start, sample->end));
}

void tra_filter_release(tra_filter *filter)
{
    free(filter->names.items);
    free(filter->categories.items);
    free(filter->tracks.items);
    *filter = (tra_filter){0};
}
