/* What the filters met, and the warnings that explain an empty result by it. */
#include "base/number.h"
#include "base/sort.h"
#include "model/arguments.h"
#include "model/filter.h"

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
            tra_pool_add(names, TRA_DETAIL_ARGUMENT);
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
        tra_filter_tally_drop(into, from->dropped.start, from->dropped.end);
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
