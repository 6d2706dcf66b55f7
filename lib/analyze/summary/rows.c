/* Turning groups into the summary's table. */
#include "analyze/summary/groups.h"
#include "table/order.h"

#include <inttypes.h>

enum {
    MOST_COLUMNS = 40,
    /* Whole paths would take memory quadratic in the depth. "parent_id" has the whole truth. */
    LONGEST_PATH = 512,
};

typedef struct columns {
    tra_column_spec specs[MOST_COLUMNS];
    size_t count;
} columns;

static void add_column(columns *list, const char *name, tra_style style, tra_visibility visibility)
{
    list->specs[list->count++] = (tra_column_spec){name, style, visibility};
}

static tra_table *new_table(const tra_grouping *groups, const char **sort)
{
    const tra_options *options = groups->options;
    tra_visibility usual = options->across ? TRA_HIDDEN : TRA_SHOWN;
    tra_visibility minor = options->across ? TRA_HIDDEN : TRA_SPARE;
    columns list = {0};
    for (size_t i = 0; i < groups->by.count; i++)
        add_column(&list, tra_key_name(groups->by.items[i]), TRA_AS_TEXT, TRA_SHOWN);
    if (groups->is_tree) {
        add_column(&list, "stack", TRA_AS_TEXT, TRA_HIDDEN);
        add_column(&list, "id", TRA_AS_NUMBER, TRA_HIDDEN);
        add_column(&list, "parent_id", TRA_AS_NUMBER, TRA_HIDDEN);
        add_column(&list, "depth", TRA_AS_NUMBER, TRA_HIDDEN);
    }
    add_column(&list, "count", TRA_AS_COUNT, TRA_SHOWN);
    add_column(&list, "total_ns", TRA_AS_DURATION, TRA_SHOWN);
    add_column(&list, "self_ns", TRA_AS_DURATION, usual);
    add_column(&list, "self_share", TRA_AS_SHARE, usual);
    add_column(&list, "outer_ns", TRA_AS_DURATION, groups->is_tree ? TRA_HIDDEN : minor);
    add_column(&list, "mean_ns", TRA_AS_REAL_DURATION, minor);
    add_column(&list, "min_ns", TRA_AS_DURATION, minor);
    add_column(&list, "max_ns", TRA_AS_DURATION, minor);
    add_column(&list, "stddev_ns", TRA_AS_REAL_DURATION, minor);
    if (options->percentiles) {
        add_column(&list, "p50_ns", TRA_AS_DURATION, TRA_SHOWN);
        add_column(&list, "p95_ns", TRA_AS_DURATION, TRA_SHOWN);
        add_column(&list, "p99_ns", TRA_AS_DURATION, TRA_SHOWN);
    }
    if (options->across) {
        add_column(&list, "participants", TRA_AS_COUNT, TRA_SHOWN);
        add_column(&list, "mean_total_ns", TRA_AS_REAL_DURATION, TRA_SHOWN);
        add_column(&list, "max_total_ns", TRA_AS_DURATION, TRA_SHOWN);
        add_column(&list, "imbalance", TRA_AS_REAL, TRA_SHOWN);
        add_column(&list, "slowest", TRA_AS_TEXT, TRA_SHOWN);
    }
    if (options->mergeable) {
        add_column(&list, "work_ns", TRA_AS_DURATION, TRA_HIDDEN);
        add_column(&list, "covered_ns", TRA_AS_DURATION, TRA_HIDDEN);
        add_column(&list, "square_sum", TRA_AS_TEXT, TRA_HIDDEN);
    }
    /* Text shows "self_ns" as "self", so either names it. */
    tra_text wanted = tra_text_of(*sort);
    for (size_t i = 0; i < list.count; i++) {
        const char *name = list.specs[i].name;
        if (tra_text_starts_with(tra_text_of(name), wanted) &&
            (!name[wanted.size] || strcmp(name + wanted.size, "_ns") == 0)) {
            list.specs[i].visibility = TRA_SHOWN;
            *sort = name;
        }
    }
    return tra_table_new(list.specs, list.count);
}

/* Of the population. The squares are taken about the mean in integers, so nothing cancels. */
static double deviation_of(const tra_statistics *group)
{
    uint64_t floor_mean = group->total / group->count, remainder = group->total % group->count;
    tra_uint128 squares = group->squares - floor_mean * ((tra_uint128)group->total + remainder);
    double count = (double)group->count, fraction = (double)remainder / count;
    return sqrt(fmax((double)squares / count - fraction * fraction, 0));
}

static void put_statistics(tra_table *table, const tra_statistics *group, double whole)
{
    bool has_mean = group->count && tra_fits_int(group->total);
    bool has_share = whole > 0 && (group->work || !group->self) && tra_fits_int(group->work);
    tra_table_put_sum(table, group->count);
    tra_table_put_sum(table, group->total);
    tra_table_put_sum(table, group->self);
    tra_table_put_real(table, has_share ? (double)group->work / whole : NAN);
    tra_table_put_sum(table, group->outer);
    tra_table_put_real(table, has_mean ? (double)group->total / (double)group->count : NAN);
    tra_table_put_int(table, group->count ? group->min : TRA_NULL_INT);
    tra_table_put_int(table, group->count ? group->max : TRA_NULL_INT);
    tra_table_put_real(table, has_mean ? deviation_of(group) : NAN);
}

static void put_extras(tra_grouping *groups, uint32_t index, tra_table *table)
{
    static const int percents[] = {50, 95, 99};
    const tra_statistics *group = &groups->statistics.items[index];
    for (size_t i = 0; groups->options->percentiles && i < TRA_COUNT(percents); i++) {
        int64_t value = TRA_NULL_INT;
        if (group->count) {
            value = tra_quantiles_get(&groups->quantiles.items[index], (int64_t)group->count,
                                      percents[i]);
            value = tra_min(tra_max(value, group->min), group->max);
        }
        tra_table_put_int(table, value);
    }
    if (groups->options->across)
        tra_spread_put(&groups->spread, index, table);
    if (groups->options->mergeable) {
        char digits[33];
        (void)snprintf(digits, sizeof digits, "%016" PRIx64 "%016" PRIx64,
                       (uint64_t)(group->squares >> 64), (uint64_t)group->squares);
        tra_table_put_sum(table, group->work);
        tra_table_put_sum(table, group->covered);
        tra_table_put_string(table, digits);
    }
}

static void put_tree_cells(const tra_grouping *groups, const tra_group_key key, uint32_t parent_row,
                           tra_table *table, tra_buffer *path)
{
    const tra_column *stacks = &table->columns[groups->by.count], *depths = stacks + 3;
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
    for (size_t i = 0; i < groups->by.count; i++)
        if (groups->by.items[i] == TRA_BY_NAME)
            tra_buffer_add_text(path, tra_pool_text(&groups->strings, key[i]));
    int64_t depth = parent_row == TRA_NONE ? 0 : depths->integers[parent_row] + 1;
    tra_table_put_text(table, tra_buffer_text(path));
    tra_table_put_int(table, (int64_t)table->row_count);
    tra_table_put_int(table, parent_row == TRA_NONE ? TRA_NULL_INT : parent_row);
    tra_table_put_int(table, depth);
}

/* Marks with 1 the groups that get a row: those with spans, and in a tree their ancestors. */
static double mark_rows(const tra_grouping *groups, uint32_t *rows)
{
    tra_uint128 whole = 0;
    for (size_t i = groups->statistics.count; i-- > 0;) {
        tra_group_key key;
        tra_grouping_key(groups, (uint32_t)i, key);
        rows[i] |= groups->statistics.items[i].count > 0;
        if (rows[i] && key[groups->by.count] != TRA_NONE)
            rows[key[groups->by.count]] = 1;
        if (!tra_fits_int(groups->statistics.items[i].work))
            whole |= (tra_uint128)1 << 127;
        whole += groups->statistics.items[i].work;
    }
    return whole >> 127 ? NAN : (double)whole;
}

static void put_rows(tra_grouping *groups, tra_table *table)
{
    uint32_t *rows = calloc(groups->statistics.count + 1, sizeof *rows);
    if (!rows) {
        table->failed = true;
        return;
    }
    double whole = mark_rows(groups, rows);
    tra_buffer path = {0};
    for (uint32_t i = 0; !table->failed && i < groups->statistics.count; i++) {
        if (!rows[i])
            continue;
        rows[i] = (uint32_t)table->row_count;
        tra_group_key key;
        tra_grouping_key(groups, i, key);
        for (size_t k = 0; k < groups->by.count; k++)
            tra_table_put_pooled(table, &groups->strings, key[k]);
        uint32_t parent = key[groups->by.count];
        if (groups->is_tree)
            put_tree_cells(groups, key, parent == TRA_NONE ? TRA_NONE : rows[parent], table, &path);
        put_statistics(table, &groups->statistics.items[i], whole);
        put_extras(groups, i, table);
    }
    table->failed |= path.failed;
    tra_buffer_free(&path);
    free(rows);
}

tra_error *tra_grouping_to_table(tra_grouping *groups, tra_table **table)
{
    const tra_options *options = groups->options;
    const char *sort = options->sort ? options->sort : "total_ns";
    *table = new_table(groups, &sort);
    if (!*table)
        return tra_error_memory();
    TRA_TRY(tra_table_check_column(*table, sort));
    if (options->across)
        tra_spread_settle(&groups->spread, groups->statistics.count);
    TRA_TRY(tra_grouping_status(groups));
    put_rows(groups, *table);
    TRA_TRY(tra_table_status(*table));
    bool ascending =
        (*table)->columns[tra_table_find_column(*table, sort)].spec.style == TRA_AS_TEXT;
    if (groups->is_tree) {
        tra_arrange_tree(*table, sort, ascending, options->top);
    } else {
        tra_table_sort_top(*table, sort, ascending ? TRA_ASCENDING : TRA_DESCENDING, options->top);
    }
    return NULL;
}
