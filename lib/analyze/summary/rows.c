/* Turning a grouping into the summary's table. */
#include "analyze/summary/spread.h"
#include "analyze/summary/summary.h"

enum {
    /* Whole paths would take memory quadratic in the depth. "parent_id" has the whole truth. */
    LONGEST_PATH = 512,
};

typedef struct tabulating {
    tra_grouping *grouping;
    const tra_options *options;
    tra_spread spread;
    TRA_VECTOR(tra_column_spec) specs;
    tra_indexes sums; /* those of a group that have columns */
    tra_pool names;   /* of the columns that are named after arguments */
    tra_buffer text;
    tra_table *table;
    tra_int128 *gpu_times; /* per group, if GPU work hangs in the tree: of that at or beneath it */
    bool has_blank_row;
    bool failed;
} tabulating;

static int spread_measure(const tra_options *options)
{
    return options->across ? options->measure : TRA_MEASURE_TOTAL;
}

static void add_column(tabulating *self, const char *name, tra_style style,
                       tra_visibility visibility)
{
    self->failed |= !name || !TRA_PUSH(&self->specs, (tra_column_spec){name, style, visibility});
}

static const char *name_after_argument(tabulating *self, const char *prefix, size_t argument)
{
    self->text.size = 0;
    tra_buffer_format(&self->text, "%s%s", prefix,
                      tra_grouping_summed(self->grouping, argument).data);
    return tra_pool_text(&self->names, tra_pool_add(&self->names, tra_buffer_text(&self->text)))
        .data;
}

static bool has_reals(const tra_grouping *grouping, size_t argument)
{
    for (uint32_t group = 0; group < grouping->groups.count; group++)
        if (tra_grouping_arguments(grouping, group)[argument].reals)
            return true;
    return false;
}

static bool is_self_part(const tra_grouping *grouping, size_t argument)
{
    return argument >= grouping->argument_count / 2;
}

/* An argument's self part has a column only if some span has one, or "sort" names it. */
static void choose_sums(tabulating *self)
{
    const tra_grouping *grouping = self->grouping;
    for (uint32_t i = 0; i < grouping->argument_count; i++) {
        bool is_shown =
            !is_self_part(grouping, i) ||
            tra_text_equals(tra_grouping_summed(grouping, i), tra_text_of(self->options->sort));
        for (uint32_t group = 0; !is_shown && group < grouping->groups.count; group++)
            is_shown = tra_grouping_arguments(grouping, group)[i].has_terms;
        self->failed |= is_shown && !TRA_PUSH(&self->sums, i);
    }
}

static void add_columns(tabulating *self)
{
    const tra_options *options = self->options;
    const tra_keys *keys = &self->grouping->plan->keys;
    choose_sums(self);
    tra_visibility usual = options->across ? TRA_HIDDEN : TRA_SHOWN;
    tra_visibility minor = options->across ? TRA_HIDDEN : TRA_SPARE;
    int spread = spread_measure(options);
    for (size_t i = 0; i < keys->count; i++)
        add_column(self, keys->items[i].name, keys->items[i].style, TRA_SHOWN);
    if (keys->is_tree) {
        add_column(self, "stack", TRA_AS_TEXT, TRA_HIDDEN);
        add_column(self, "id", TRA_AS_NUMBER, TRA_HIDDEN);
        add_column(self, "parent_id", TRA_AS_NUMBER, TRA_HIDDEN);
        add_column(self, "depth", TRA_AS_NUMBER, TRA_HIDDEN);
    }
    if (self->gpu_times)
        add_column(self, "gpu_ns", TRA_AS_DURATION, TRA_SHOWN);
    add_column(self, "count", TRA_AS_COUNT, TRA_SHOWN);
    add_column(self, "total_ns", TRA_AS_DURATION, TRA_SHOWN);
    add_column(self, "self_ns", TRA_AS_DURATION, spread == TRA_MEASURE_SELF ? TRA_SHOWN : usual);
    add_column(self, "self_share", TRA_AS_SHARE, usual);
    add_column(self, "outer_ns", TRA_AS_DURATION,
               spread == TRA_MEASURE_OUTER ? TRA_SHOWN
               : keys->is_tree             ? TRA_HIDDEN
                                           : minor);
    add_column(self, "mean_ns", TRA_AS_REAL_DURATION, minor);
    add_column(self, "min_ns", TRA_AS_DURATION, minor);
    add_column(self, "max_ns", TRA_AS_DURATION, minor);
    add_column(self, "stddev_ns", TRA_AS_REAL_DURATION, minor);
    if (options->percentiles) {
        add_column(self, "p50_ns", TRA_AS_DURATION, TRA_SHOWN);
        add_column(self, "p95_ns", TRA_AS_DURATION, TRA_SHOWN);
        add_column(self, "p99_ns", TRA_AS_DURATION, TRA_SHOWN);
    }
    if (options->across) {
        add_column(self, "participants", TRA_AS_COUNT, TRA_SHOWN);
        add_column(self, "mean_total_ns", TRA_AS_REAL_DURATION, TRA_SHOWN);
        add_column(self, "max_total_ns", TRA_AS_DURATION, TRA_SHOWN);
        add_column(self, "imbalance", TRA_AS_REAL, TRA_SHOWN);
        add_column(self, "slowest", TRA_AS_TEXT, TRA_SHOWN);
    }
    for (size_t i = 0; i < self->sums.count; i++)
        add_column(
            self,
            name_after_argument(
                self, is_self_part(self->grouping, self->sums.items[i]) ? "" : TRA_SUM_PREFIX,
                self->sums.items[i]),
            has_reals(self->grouping, self->sums.items[i]) ? TRA_AS_REAL : TRA_AS_COUNT, TRA_SHOWN);
    if (options->mergeable) {
        add_column(self, "work_ns", TRA_AS_DURATION, TRA_HIDDEN);
        add_column(self, "covered_ns", TRA_AS_DURATION, TRA_HIDDEN);
        add_column(self, "square_sum", TRA_AS_TEXT, TRA_HIDDEN);
        for (size_t i = 0; i < self->sums.count; i++)
            add_column(self, name_after_argument(self, TRA_EXACT_SUM_PREFIX, self->sums.items[i]),
                       TRA_AS_TEXT, TRA_HIDDEN);
        if (options->gpu_stacks)
            add_column(self, "kind_bits", TRA_AS_NUMBER, TRA_HIDDEN);
        if (tra_spread_is_mergeable(options))
            add_column(self, "rank_times", TRA_AS_TEXT, TRA_HIDDEN);
    }
}

/* Of the population. The squares are taken about the mean in integers, so nothing cancels. */
static double deviation_of(const tra_sum *lengths, tra_uint128 squares)
{
    uint64_t total = (uint64_t)lengths->total;
    uint64_t floor_mean = total / lengths->count, remainder = total % lengths->count;
    squares -= floor_mean * ((tra_uint128)total + remainder);
    double count = (double)lengths->count, fraction = (double)remainder / count;
    return sqrt(fmax((double)squares / count - fraction * fraction, 0));
}

/* A group's part of the whole. */
static tra_int128 work_of(const tra_group_times *times)
{
    return (tra_int128)(times->self - times->overlay);
}

static void put_statistics(tra_table *table, const tra_sum *lengths, const tra_group_times *times,
                           double whole)
{
    bool has_mean = lengths->count && tra_fits_int(lengths->total);
    bool has_share = whole > 0 && (work_of(times) || !times->self);
    tra_table_put_sum(table, lengths->count);
    tra_table_put_sum(table, lengths->total);
    tra_table_put_sum(table, (tra_int128)times->self);
    tra_table_put_real(table, has_share ? (double)(int64_t)work_of(times) / whole : NAN);
    tra_table_put_sum(table, (tra_int128)times->outer);
    tra_table_put_real(table,
                       has_mean ? (double)(int64_t)lengths->total / (double)lengths->count : NAN);
    tra_table_put_int(table, lengths->count ? lengths->min : TRA_NULL_INT);
    tra_table_put_int(table, lengths->count ? lengths->max : TRA_NULL_INT);
    tra_table_put_real(table, has_mean ? deviation_of(lengths, times->squares) : NAN);
}

static void put_percentiles(tra_table *table, const tra_sum *lengths, tra_quantiles *quantiles)
{
    static const int percents[] = {50, 95, 99};
    for (size_t i = 0; i < TRA_COUNT(percents); i++) {
        int64_t value = TRA_NULL_INT;
        if (lengths->count) {
            value = tra_quantiles_get(quantiles, (int64_t)lengths->count, percents[i]);
            value = tra_min(tra_max(value, lengths->min), lengths->max);
        }
        tra_table_put_int(table, value);
    }
}

static void put_argument(tra_table *table, const tra_exact_sum *sum)
{
    if (!sum->has_terms) {
        tra_table_put_null(table);
    } else if (table->columns[table->next_column].spec.style == TRA_AS_REAL) {
        double value = tra_exact_sum_as_real(sum);
        table->overflows += !isfinite(value);
        tra_table_put_real(table, value);
    } else {
        tra_table_put_sum(table, sum->integers);
    }
}

static void put_exactly(tabulating *self, const tra_exact_sum *sum)
{
    self->text.size = 0;
    tra_exact_sum_print(&self->text, sum);
    tra_table_put_text(self->table, sum->has_terms ? tra_buffer_text(&self->text) : TRA_NO_TEXT);
}

static void put_extras(tabulating *self, uint32_t group)
{
    const tra_grouping *grouping = self->grouping;
    const tra_group_times *times = &grouping->times.items[group];
    tra_table *table = self->table;
    if (self->options->percentiles)
        put_percentiles(table, tra_grouping_lengths(grouping, group),
                        &grouping->quantiles.items[group]);
    if (self->options->across)
        tra_spread_put(&self->spread, group, table);
    for (size_t i = 0; i < self->sums.count; i++)
        put_argument(table, &tra_grouping_arguments(grouping, group)[self->sums.items[i]]);
    if (!self->options->mergeable)
        return;
    tra_table_put_sum(table, work_of(times));
    tra_table_put_sum(table, times->covered);
    put_exactly(self, &(tra_exact_sum){.integers = (tra_int128)times->squares, .has_terms = true});
    for (size_t i = 0; i < self->sums.count; i++)
        put_exactly(self, &tra_grouping_arguments(grouping, group)[self->sums.items[i]]);
    if (self->options->gpu_stacks)
        tra_table_put_int(table, times->kinds);
    if (tra_spread_is_mergeable(self->options))
        tra_spread_put_rank_times(&self->spread, grouping, group, table);
}

static void put_tree_cells(tabulating *self, tra_text name, uint32_t parent_row)
{
    tra_table *table = self->table;
    tra_buffer *path = &self->text;
    const tra_column *stacks = &table->columns[self->grouping->plan->keys.count];
    const tra_column *depths = stacks + 3;
    path->size = 0;
    if (parent_row != TRA_NONE) {
        tra_text above = tra_column_text(stacks, parent_row);
        if (above.size > LONGEST_PATH) {
            const char *end = above.data + above.size,
                       *cut = memchr(end - LONGEST_PATH, ';', LONGEST_PATH);
            above = cut ? (tra_text){cut, (size_t)(end - cut)} : TRA_NO_TEXT;
            tra_buffer_add_string(path, "...");
        }
        tra_buffer_add_text(path, above);
        tra_buffer_add_byte(path, ';');
    }
    tra_buffer_add_text(path, name);
    int64_t depth = parent_row == TRA_NONE ? 0 : depths->integers[parent_row] + 1;
    tra_table_put_text(table, tra_buffer_text(path));
    tra_table_put_int(table, (int64_t)table->row_count);
    tra_table_put_int(table, parent_row == TRA_NONE ? TRA_NULL_INT : parent_row);
    tra_table_put_int(table, depth);
}

/* Marks with 1 the groups that get a row: those with spans, and in a tree their ancestors. Gives
 * the whole that shares are of, or NaN if a part of it overflowed. */
static double mark_rows(const tra_grouping *grouping, uint32_t *rows)
{
    tra_int128 whole = 0;
    bool is_known = true;
    for (uint32_t group = grouping->groups.count; group-- > 0;) {
        uint32_t parent = tra_groups_parent(&grouping->groups, group);
        rows[group] |= tra_grouping_lengths(grouping, group)->count > 0;
        if (rows[group] && parent != TRA_NONE)
            rows[parent] = 1;
        tra_int128 work = work_of(&grouping->times.items[group]);
        is_known &= tra_fits_int(work);
        whole += work;
    }
    return is_known ? (double)whole : NAN;
}

static void put_rows(tabulating *self)
{
    const tra_grouping *grouping = self->grouping;
    const tra_groups *groups = &grouping->groups;
    tra_table *table = self->table;
    uint32_t *rows = calloc((size_t)groups->count + 1, sizeof *rows);
    if (!rows) {
        table->failed = true;
        return;
    }
    double whole = mark_rows(grouping, rows);
    if (self->has_blank_row)
        rows[0] = 1;
    int name_key = tra_table_find_column(table, "name");
    for (uint32_t group = 0; !table->failed && group < groups->count; group++) {
        if (!rows[group])
            continue;
        rows[group] = (uint32_t)table->row_count;
        tra_groups_put_keys(groups, group, table);
        uint32_t parent = tra_groups_parent(groups, group);
        if (grouping->plan->keys.is_tree)
            put_tree_cells(
                self, tra_pool_text(&groups->values, tra_groups_tuple(groups, group)[name_key]),
                parent == TRA_NONE ? TRA_NONE : rows[parent]);
        if (self->gpu_times)
            tra_table_put_sum(table, self->gpu_times[group]);
        put_statistics(table, tra_grouping_lengths(grouping, group), &grouping->times.items[group],
                       whole);
        put_extras(self, group);
    }
    table->failed |= self->text.failed;
    free(rows);
}

static bool sum_gpu_times(tabulating *self)
{
    const tra_grouping *grouping = self->grouping;
    self->gpu_times = calloc((size_t)grouping->groups.count + 1, sizeof *self->gpu_times);
    for (uint32_t group = grouping->groups.count; self->gpu_times && group-- > 0;) {
        uint32_t parent = tra_groups_parent(&grouping->groups, group);
        if (!(grouping->times.items[group].kinds & ~TRA_GPU_KINDS))
            self->gpu_times[group] += tra_grouping_lengths(grouping, group)->total;
        if (parent != TRA_NONE)
            self->gpu_times[parent] += self->gpu_times[group];
    }
    return self->gpu_times != NULL;
}

/* Ranks count for the mean even if they have no spans, so they need a row to travel in. */
static void add_blank_row(tabulating *self)
{
    tra_grouping *grouping = self->grouping;
    for (uint32_t group = 0; group < grouping->groups.count; group++)
        if (tra_grouping_lengths(grouping, group)->count)
            return;
    if (!tra_pool_count(&grouping->shares.values))
        return;
    tra_tuple nulls = {0};
    nulls[grouping->plan->keys.count] = TRA_NONE;
    self->has_blank_row = tra_grouping_find(grouping, nulls) != TRA_NONE;
    self->failed |= !self->has_blank_row;
}

static const char *usual_sort(const tabulating *self, const tra_options *options)
{
    int spread = spread_measure(options);
    return self->gpu_times               ? "gpu_ns"
           : spread == TRA_MEASURE_SELF  ? "self_ns"
           : spread == TRA_MEASURE_OUTER ? "outer_ns"
                                         : "total_ns";
}

static tra_error *tabulate(tabulating *self)
{
    const tra_options *options = self->options;
    const tra_keys *keys = &self->grouping->plan->keys;
    TRA_TRY(tra_grouping_status(self->grouping));
    if (tra_spread_is_mergeable(options))
        add_blank_row(self);
    if (options->gpu_stacks && !options->mergeable && !sum_gpu_times(self))
        return tra_error_memory();
    add_columns(self);
    if (self->failed || self->text.failed ||
        (options->across && !tra_spread_init(&self->spread, self->grouping)))
        return tra_error_memory();
    tra_table *table = self->table = tra_table_new(self->specs.items, self->specs.count);
    TRA_TRY(tra_table_status(table));
    const char *sort = options->sort ? options->sort : usual_sort(self, options);
    int column = tra_table_find_sort_column(table, sort);
    if (column < 0)
        return tra_table_check_column(table, sort);
    table->columns[column].spec.visibility = TRA_SHOWN;
    sort = table->columns[column].spec.name;
    put_rows(self);
    TRA_TRY(tra_table_status(table));
    tra_direction direction = (size_t)column < keys->count
                                  ? TRA_ASCENDING
                                  : tra_column_direction(&table->columns[column]);
    if (keys->is_tree)
        TRA_SET_CHART(table, TRA_CHART_FLAME, {self->gpu_times ? "gpu_ns" : "total_ns"},
                      {"name", "depth"});
    tra_table_chart_order(table, sort);
    tra_table_chart_order(table, "total_ns");
    if (keys->is_tree)
        tra_arrange_tree(table, sort, direction, options->top);
    else
        tra_table_sort_top(table, sort, direction, options->top);
    return NULL;
}

tra_error *tra_summary_table(tra_grouping *grouping, const tra_options *options, tra_table **table)
{
    tabulating self = {.grouping = grouping, .options = options};
    tra_error *error = tabulate(&self);
    *table = self.table;
    tra_spread_release(&self.spread);
    free(self.gpu_times);
    free(self.specs.items);
    tra_pool_free(&self.names);
    free(self.sums.items);
    tra_buffer_free(&self.text);
    return error;
}
