#include "analyze/summary/bins.h"

#include "base/sort.h"
#include "base/varint.h"
#include "table/order.h"

static void log_stretch(tra_bins *bins, uint32_t group, int64_t from, int64_t to)
{
    tra_buffer *log = &bins->log;
    if (!tra_buffer_reserve(log, (size_t)3 * TRA_LONGEST_VARINT))
        return;
    /* The gap wraps where time goes back, as from one track to the next. */
    char *at = tra_varint_put(log->data + log->size, (uint64_t)from - (uint64_t)bins->logged_until);
    at = tra_varint_put(at, (uint64_t)(to - from));
    log->size = (size_t)(tra_varint_put(at, group) - log->data);
    bins->logged_until = to;
}

static void log_self_time(void *context, uint32_t group, tra_self_time time)
{
    tra_bins *bins = context;
    const tra_window *window = bins->window;
    if (time.length == time.to - time.from) {
        log_stretch(bins, group, time.from, time.to);
        return;
    }
    for (size_t i = tra_window_seek(window, time.from);
         i < window->count && window->items[i].start < time.to; i++)
        log_stretch(bins, group, tra_max(time.from, window->items[i].start),
                    tra_min(time.to, window->items[i].end));
}

static uint64_t width_of(const tra_bins *bins)
{
    return (uint64_t)bins->extent.end - (uint64_t)bins->extent.start;
}

static int64_t edge_of(const tra_bins *bins, int64_t bin)
{
    return (int64_t)(bins->extent.start + (tra_int128)width_of(bins) * bin / bins->options->bins);
}

/* The last bin that starts at `time` or before. */
static int64_t bin_at(const tra_bins *bins, int64_t time)
{
    return (int64_t)((((tra_int128)time - bins->extent.start + 1) * bins->options->bins - 1) /
                     width_of(bins));
}

/* Moves the log into the cells. The extent must be final. */
static void empty_log(tra_bins *bins)
{
    int64_t from = 0, start = 0, end = 0; /* the last two are of the bin met last */
    uint32_t cell[2] = {0};
    for (size_t read = 0; read < bins->log.size;) {
        const char *at = bins->log.data + read;
        from = (int64_t)((uint64_t)from + tra_varint_take(&at));
        int64_t to = from + (int64_t)tra_varint_take(&at);
        cell[1] = (uint32_t)tra_varint_take(&at);
        read = (size_t)(at - bins->log.data);
        for (; from < to; from = tra_min(to, end)) {
            if (from < start || from >= end) {
                int64_t bin = bin_at(bins, from);
                start = edge_of(bins, bin);
                end = edge_of(bins, bin + 1);
                cell[0] = tra_groups_int(&bins->cells, bin);
            }
            tra_sum *self = tra_groups_sums_of(&bins->cells, cell);
            if (self)
                tra_sum_add(self, tra_min(to, end) - from);
        }
    }
    bins->log.size = 0;
    bins->logged_until = 0;
}

void tra_bins_init(tra_bins *bins, const tra_job *job, tra_grouping *grouping)
{
    *bins = (tra_bins){
        .options = &job->options, .extent = TRA_EMPTY_EXTENT, .origins = TRA_EMPTY_EXTENT};
    tra_groups_init_with_parents(&bins->cells, 1, 1);
    grouping->on_self_time = log_self_time;
    grouping->context = bins;
    for (size_t file = 0; file < job->files.count; file++) {
        const tra_window *window = tra_job_window(job, file);
        if (window && window->count == 0)
            continue;
        int64_t start = window ? window->items[0].start : INT64_MIN;
        int64_t end = window ? TRA_LAST(window).end : INT64_MAX;
        bins->seeks_first |= start == INT64_MIN;
        bins->seeks_last |= end == INT64_MAX;
        tra_range_widen(&bins->extent, start == INT64_MIN ? INT64_MAX : start,
                        end == INT64_MAX ? INT64_MIN : end);
    }
}

void tra_bins_begin_part(tra_bins *bins, const tra_visit *visit)
{
    const tra_trace *trace = visit->trace;
    bins->window = visit->filter->window;
    uint32_t kinds = visit->filter->kinds | (TRA_ALL_KINDS & ~TRA_KIND_BIT(TRA_KIND_SUMMARY));
    tra_range own = TRA_EMPTY_EXTENT;
    for (size_t i = 0; i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        if (kinds & TRA_KIND_BIT(span->kind))
            tra_range_widen(&own, span->start, span->end);
    }
    tra_range_widen(&bins->extent, bins->seeks_first ? own.start : INT64_MAX,
                    bins->seeks_last ? own.end : INT64_MIN);
    int64_t origin = trace->files.items[0].origin_ns;
    if (tra_extent_is_known(own) && origin != TRA_NULL_INT)
        tra_range_widen(&bins->origins, origin, origin);
}

static tra_error *status_of(const tra_bins *bins)
{
    return bins->log.failed || tra_groups_failed(&bins->cells) ? tra_error_memory() : NULL;
}

tra_error *tra_bins_end_part(tra_bins *bins)
{
    if (!bins->seeks_first && !bins->seeks_last)
        empty_log(bins);
    return status_of(bins);
}

void tra_bins_widen(tra_bins *into, const tra_bins *from)
{
    tra_range_widen(&into->extent, from->extent.start, from->extent.end);
    tra_range_widen(&into->origins, from->origins.start, from->origins.end);
}

void tra_bins_merge(tra_bins *into, tra_bins *from, const uint32_t *targets)
{
    tra_bins_widen(from, into);
    empty_log(from);
    free(tra_groups_merge(&into->cells, &from->cells, targets));
}

static tra_table *new_table(const tra_keys *keys)
{
    tra_column_spec specs[TRA_MOST_KEYS + 4] = {
        {"bin", TRA_AS_NUMBER}, {"start_ns", TRA_AS_NUMBER}, {"end_ns", TRA_AS_NUMBER, TRA_HIDDEN}};
    size_t count = 3;
    for (size_t i = 0; i < keys->count; i++)
        specs[count++] = (tra_column_spec){keys->items[i].name, keys->items[i].style};
    specs[count++] = (tra_column_spec){"self_ns", TRA_AS_DURATION};
    return tra_table_new(specs, count);
}

static void put_bin(const tra_bins *bins, int64_t bin, tra_table *table)
{
    tra_table_put_int(table, bin);
    tra_table_put_int(table, edge_of(bins, bin));
    tra_table_put_int(table, edge_of(bins, bin + 1));
}

static void put_rows(const tra_bins *bins, const tra_groups *groups, tra_table *table)
{
    const tra_groups *cells = &bins->cells;
    for (uint32_t cell = 0; cell < cells->count; cell++) {
        put_bin(bins, tra_groups_int_of(cells, tra_groups_tuple(cells, cell)[0]), table);
        tra_groups_put_keys(groups, tra_groups_parent(cells, cell), table);
        tra_table_put_sum(table, tra_groups_sums(cells, cell)->total);
    }
    /* Without a row of its own, an idle bin would be missed. */
    for (int64_t bin = 0; cells->count && bin < bins->options->bins; bin++) {
        if (tra_pool_find(&cells->values, TRA_KEY(bin)))
            continue;
        put_bin(bins, bin, table);
        for (size_t i = 0; i < groups->key_count; i++)
            tra_table_put_null(table);
        tra_table_put_int(table, 0);
    }
}

static bool is_earlier(const void *bin_of_row, uint32_t a, uint32_t b)
{
    return ((const int64_t *)bin_of_row)[a] < ((const int64_t *)bin_of_row)[b];
}

/* By bin, and then largest first. The rows that "top" allows are shared evenly among the bins. */
static void arrange(tra_table *table, const tra_options *options)
{
    uint32_t *rows = tra_table_sorted_rows(table, "self_ns", TRA_DESCENDING);
    if (!rows)
        return;
    const int64_t *bins = table->columns[0].integers;
    table->failed |= !tra_sort_indexes(rows, table->row_count, is_earlier, bins);
    int64_t most = options->top ? tra_max(options->top / options->bins, 1) : INT64_MAX;
    size_t kept = 0;
    for (int64_t i = 0, bin = -1, place = 0; (size_t)i < table->row_count; i++) {
        place = bins[rows[i]] == bin ? place + 1 : 0;
        bin = bins[rows[i]];
        if (place < most)
            rows[kept++] = rows[i];
    }
    table->omitted_rows = table->row_count - kept;
    tra_table_keep_rows(table, rows, kept);
    free(rows);
    tra_table_cut(table, options->top);
}

tra_error *tra_bins_table(tra_bins *bins, const tra_grouping *grouping, tra_table **table)
{
    empty_log(bins);
    TRA_TRY(status_of(bins));
    *table = new_table(&grouping->plan->keys);
    if (!*table)
        return tra_error_memory();
    TRA_SET_CHART(*table, TRA_CHART_PROFILE, {"self_ns"}, {"bin", "start_ns", "end_ns"});
    put_rows(bins, &grouping->groups, *table);
    TRA_TRY(tra_table_status(*table));
    arrange(*table, bins->options);
    return NULL;
}

void tra_bins_release(tra_bins *bins)
{
    tra_buffer_free(&bins->log);
    tra_groups_release(&bins->cells);
}
