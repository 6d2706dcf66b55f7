/* A page's clock, and the window outside which it knows nothing. */
#include "table/top.h"
#include "write/html/values.h"

#define HOUR_NS INT64_C(3600000000000)

/* The length of a cycle, if every file counts cycles of one length; else TRA_NULL_INT. */
static int64_t shared_clock_period(const tra_trace *trace)
{
    int64_t period = trace->files.count ? trace->files.items[0].cycle_ns : 0;
    for (size_t i = 1; i < trace->files.count; i++)
        if (trace->files.items[i].cycle_ns != period)
            return TRA_NULL_INT;
    return period ? period : TRA_NULL_INT;
}

static bool has_window(const tra_page *page)
{
    return page->trace->files.count &&
           tra_job_window(page->job, page->trace->files.items[0].source);
}

/* Cycles, and a clock that starts with the trace, read best as they are. So does a short clock on
 * which the user gave a window. */
static bool keeps_clock(const tra_page *page, tra_range extent, int64_t period)
{
    return extent.start >= 0 && (period != TRA_NULL_INT || extent.start <= extent.end / 2 ||
                                 (has_window(page) && extent.end < HOUR_NS));
}

static inline int64_t gap_after(const void *context, uint32_t at)
{
    const tra_interval *intervals = context;
    int64_t gap;
    return __builtin_sub_overflow(intervals[at + 1].start, intervals[at].end, &gap) ? INT64_MAX
                                                                                    : gap;
}

static void write_bound(tra_page *page, tra_range extent, tra_int128 time)
{
    time = time < extent.start ? extent.start : time > extent.end ? extent.end : time;
    tra_page_int(page, time - page->origin);
}

/* Starts and ends in turn. Of too many intervals, those closest together are joined. */
static bool write_window(tra_page *page, const tra_trace_file *file, tra_range extent)
{
    const tra_window *window = tra_job_window(page->job, file->source);
    int64_t joined;
    if (!tra_top_cutoff(window->count ? window->count - 1 : 0, TRA_PAGE_MOST_SPANS, gap_after,
                        window->items, &joined))
        return false;
    tra_page_open(page, NULL, '[');
    for (uint32_t i = 0; i < window->count; i++) {
        write_bound(page, extent, (tra_int128)window->items[i].start + file->shift_ns);
        while (i + 1 < window->count && gap_after(window->items, i) <= joined)
            i++;
        write_bound(page, extent, (tra_int128)window->items[i].end + file->shift_ns);
    }
    tra_page_close(page, ']');
    return true;
}

tra_error *tra_page_write_times(tra_page *page)
{
    tra_range extent = tra_extent_is_known(page->extent) ? page->extent : (tra_range){0, 0};
    int64_t period = shared_clock_period(page->trace);
    page->origin = keeps_clock(page, extent, period) ? 0 : extent.start;
    tra_page_int_member(page, "origin", page->origin);
    tra_page_int_member(page, "first", (tra_int128)extent.start - page->origin);
    tra_page_int_member(page, "last", (tra_int128)extent.end - page->origin);
    tra_page_int_member(page, "clockPeriod", period);
    if (!has_window(page))
        return NULL;
    tra_page_open(page, "windows", '[');
    for (size_t i = 0; i < page->trace->files.count; i++)
        if (!write_window(page, &page->trace->files.items[i], extent))
            return tra_error_memory();
    tra_page_close(page, ']');
    return NULL;
}
