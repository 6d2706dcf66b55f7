/* A page's counters: each series of samples in time order, thinned if there are too many. */
#include "base/sort.h"
#include "write/html/values.h"

static bool comes_first(const void *context, uint32_t left, uint32_t right)
{
    const tra_sample *samples = context, *a = &samples[left], *b = &samples[right];
    return a->series != b->series ? a->series < b->series : a->start < b->start;
}

/* Keeps the lowest and the highest sample of each run of `stride`, so that no peak is lost. */
static size_t thin(const tra_sample *samples, uint32_t *order, size_t count, size_t stride)
{
    size_t kept = 0;
    for (size_t first = 0; first < count; first += stride) {
        size_t low = first, high = first;
        for (size_t i = first; i < count && i < first + stride; i++) {
            low = samples[order[i]].value < samples[order[low]].value ? i : low;
            high = samples[order[i]].value >= samples[order[high]].value ? i : high;
        }
        uint32_t earlier = order[low < high ? low : high], later = order[low < high ? high : low];
        order[kept++] = earlier;
        if (later != earlier)
            order[kept++] = later;
    }
    return kept;
}

static void write_samples(tra_page *page, const uint32_t *order, size_t count)
{
    const tra_sample *samples = page->trace->samples.items;
    tra_page_open(page, "start", '[');
    for (size_t i = 0; i < count; i++)
        tra_page_int(page, (tra_int128)samples[order[i]].start - page->origin);
    tra_page_close(page, ']');
    tra_page_open(page, "length", '[');
    for (size_t i = 0; i < count; i++)
        tra_page_int(page, samples[order[i]].end - samples[order[i]].start);
    tra_page_close(page, ']');
    tra_page_open(page, "value", '[');
    for (size_t i = 0; i < count; i++)
        tra_page_real(page, samples[order[i]].value);
    tra_page_close(page, ']');
}

static void write_counter(tra_page *page, const uint32_t *order, size_t count, bool is_thinned)
{
    const tra_trace *trace = page->trace;
    const tra_series *series = &trace->series.items[trace->samples.items[order[0]].series];
    tra_page_open(page, NULL, '{');
    tra_page_name_member(page, "name", series->name);
    tra_page_name_member(page, "unit", series->unit);
    tra_page_int_member(page, "file", series->file);
    tra_page_int_member(page, "device", series->device);
    if (series->track != TRA_NONE)
        tra_page_int_member(page, "track", series->track);
    tra_page_int_member(page, "isUnmapped", series->is_unmapped);
    tra_page_int_member(page, "isThinned", is_thinned);
    write_samples(page, order, count);
    tra_page_close(page, '}');
}

static void write_counters(tra_page *page, uint32_t *order)
{
    const tra_trace *trace = page->trace;
    const tra_sample *samples = trace->samples.items;
    size_t total = trace->samples.count, shown = 0;
    /* A series gets an equal share of the page's samples, in pairs. */
    size_t pairs = TRA_PAGE_MOST_SAMPLES / 2 / (trace->series.count ? trace->series.count : 1);
    pairs += pairs == 0;
    tra_page_open(page, "counters", '[');
    for (size_t first = 0, end = 0; first < total; first = end) {
        while (end < total && samples[order[end]].series == samples[order[first]].series)
            end++;
        size_t count = end - first;
        bool is_thinned = total > TRA_PAGE_MOST_SAMPLES && count > 2 * pairs;
        if (is_thinned)
            count = thin(samples, order + first, count, (count + pairs - 1) / pairs);
        write_counter(page, order + first, count, is_thinned);
        shown += count;
    }
    tra_page_close(page, ']');
    if (shown < total)
        tra_warn(&page->job->diagnostics, TRA_DIAGNOSTIC_OUTPUT_REDUCED, TRA_NOWHERE,
                 "the page shows only %zu of %zu samples, the highs and lows; to see them all, "
                 "write a .pftrace file and open it in Perfetto",
                 shown, total);
}

tra_error *tra_page_write_counters(tra_page *page)
{
    const tra_trace *trace = page->trace;
    if (trace->samples.count >= TRA_NONE)
        return tra_error_new(TRA_ERROR_LIMIT, TRA_NOWHERE, "too many samples for a page");
    uint32_t *order = tra_indexes_up_to(trace->samples.count);
    bool is_sorted =
        order && tra_sort_indexes(order, trace->samples.count, comes_first, trace->samples.items);
    if (is_sorted)
        write_counters(page, order);
    free(order);
    return is_sorted ? tra_job_poll(page->job) : tra_error_memory();
}
