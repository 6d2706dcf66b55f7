/* Merging summaries that were made apart and travelled as our own JSON tables. */
#include "analyze/summary/spread.h"
#include "analyze/summary/summary.h"
#include "base/number.h"

#include <traceanalysis/analysis.h>
#include <yajl/yajl_parse.h>

enum field {
    COUNT,
    TOTAL,
    SELF,
    OUTER,
    WORK,
    COVERED,
    MIN,
    MAX,
    PARENT,
    KINDS,
    SQUARES,
    STACK,
    RANK_TIMES,
    FIRST_KEY, /* and after the keys, the summed arguments */
};

typedef struct merging {
    tra_grouping_plan plan;
    tra_grouping grouping;
    tra_pool columns; /* a field's name has the id after it */
    uint32_t field;   /* TRA_NONE for a column that merging does not need */
    int depth;
    tra_indexes group_of_row;

    /* The row being read. */
    TRA_VECTOR(bool) seen; /* per field */
    int64_t numbers[SQUARES];
    tra_exact_sum squares;
    tra_buffer rank_times;
    tra_tuple tuple;
    TRA_VECTOR(tra_exact_sum) arguments;
} merging;

static bool name_fields(merging *self)
{
    static const char *const names[] = {
        "count",  "total_ns",  "self_ns",   "outer_ns",   "work_ns", "covered_ns", "min_ns",
        "max_ns", "parent_id", "kind_bits", "square_sum", "stack",   "rank_times"};
    for (size_t i = 0; i < FIRST_KEY; i++)
        tra_pool_add(&self->columns, tra_text_of(names[i]));
    for (size_t i = 0; i < self->plan.keys.count; i++)
        tra_pool_add(&self->columns, tra_text_of(self->plan.keys.items[i].name));
    tra_buffer name = {0};
    for (size_t i = 0; i < self->grouping.argument_count; i++, name.size = 0) {
        tra_buffer_format(&name, TRA_EXACT_SUM_PREFIX "%s",
                          tra_grouping_summed(&self->grouping, i).data);
        tra_pool_add(&self->columns, tra_buffer_text(&name));
    }
    bool ok = !name.failed && !self->columns.failed &&
              TRA_EXTEND(&self->seen, tra_pool_count(&self->columns)) &&
              TRA_EXTEND(&self->arguments, self->grouping.argument_count);
    tra_buffer_free(&name);
    return ok;
}

static int on_key(void *context, const unsigned char *text, size_t size)
{
    merging *self = context;
    tra_text name = {(const char *)text, size};
    self->field = tra_pool_find(&self->columns, name) - 1;
    if (self->field != TRA_NONE)
        self->seen.items[self->field] = true;
    /* Outer time could not be merged over a further key. */
    return self->depth == 2 && (self->field != TRA_NONE || !tra_is_key(name));
}

static bool read_key(merging *self, size_t key, tra_text text)
{
    int64_t number = TRA_NULL_INT;
    tra_groups *groups = &self->grouping.groups;
    bool is_text = self->plan.keys.items[key].style == TRA_AS_TEXT;
    if (!is_text && text.data && !tra_parse_int(text, &number))
        return false;
    self->tuple[key] = is_text ? tra_groups_text(groups, text) : tra_groups_int(groups, number);
    return true;
}

static int on_value(merging *self, tra_text text)
{
    size_t first_argument = FIRST_KEY + self->plan.keys.count;
    if (self->depth != 2 || self->field == TRA_NONE || self->field == STACK)
        return self->depth == 2;
    if (self->field == RANK_TIMES) {
        tra_buffer_add_text(&self->rank_times, text);
        self->grouping.failed |= self->rank_times.failed;
        return !self->rank_times.failed;
    }
    if (self->field == SQUARES)
        return tra_exact_sum_parse(&self->squares, text, &self->grouping.failed);
    if (self->field >= first_argument)
        return !text.data ||
               tra_exact_sum_parse(&self->arguments.items[self->field - first_argument], text,
                                   &self->grouping.failed);
    if (self->field >= FIRST_KEY)
        return read_key(self, self->field - FIRST_KEY, text);
    int64_t *number = &self->numbers[self->field];
    *number = TRA_NULL_INT;
    return !text.data || (tra_parse_int(text, number) && *number >= 0);
}

static int on_null(void *context)
{
    return on_value(context, TRA_NO_TEXT);
}

static int on_number(void *context, const char *text, size_t size)
{
    return on_value(context, (tra_text){text, size});
}

static int on_string(void *context, const unsigned char *text, size_t size)
{
    return on_value(context, (tra_text){(const char *)text, size});
}

static int on_table_start(void *context)
{
    return ++((merging *)context)->depth == 1;
}

static void clear_row(merging *self)
{
    for (size_t i = 0; i < self->seen.count; i++)
        self->seen.items[i] = false;
    for (size_t i = 0; i < self->arguments.count; i++)
        tra_exact_sum_release(&self->arguments.items[i]);
    tra_exact_sum_release(&self->squares);
    self->rank_times.size = 0;
    self->numbers[KINDS] = 0;
}

static int on_row_start(void *context)
{
    merging *self = context;
    clear_row(self);
    return ++self->depth == 2;
}

static bool is_seen_as_expected(const merging *self, size_t field)
{
    bool is_seen = self->seen.items[field];
    switch (field) {
    case PARENT:
    case STACK:
        return is_seen == self->plan.keys.is_tree;
    case KINDS:
        return is_seen || !self->plan.options->gpu_stacks;
    case RANK_TIMES:
        return is_seen || !self->plan.options->across;
    default:
        return is_seen;
    }
}

static bool is_row_whole(const merging *self)
{
    /* The self parts of arguments come last, and only where there are any. */
    for (size_t i = 0; i < self->seen.count - self->arguments.count / 2; i++)
        if (!is_seen_as_expected(self, i))
            return false;
    return true;
}

static bool add_row(merging *self, uint32_t group)
{
    /* A null sum had overflowed, and as an unsigned number it still does. */
    const int64_t *numbers = self->numbers;
    tra_sum_merge(
        tra_grouping_lengths(&self->grouping, group),
        &(tra_sum){(uint64_t)numbers[TOTAL], (uint64_t)numbers[COUNT], numbers[MIN], numbers[MAX]});
    tra_group_times_merge(&self->grouping.times.items[group],
                          &(tra_group_times){.self = (uint64_t)numbers[SELF],
                                             .outer = (uint64_t)numbers[OUTER],
                                             .squares = (tra_uint128)self->squares.integers,
                                             .overlay = (tra_uint128)(uint64_t)numbers[SELF] -
                                                        (uint64_t)numbers[WORK],
                                             .covered = (uint64_t)numbers[COVERED],
                                             .kinds = (uint32_t)numbers[KINDS]});
    for (size_t i = 0; i < self->arguments.count; i++)
        if (!tra_exact_sum_merge(&tra_grouping_arguments(&self->grouping, group)[i],
                                 &self->arguments.items[i]))
            return false;
    return TRA_PUSH(&self->group_of_row, group);
}

static int on_row_end(void *context)
{
    merging *self = context;
    int64_t parent = self->plan.keys.is_tree ? self->numbers[PARENT] : TRA_NULL_INT;
    self->depth--;
    if (!is_row_whole(self) ||
        (parent != TRA_NULL_INT && (size_t)parent >= self->group_of_row.count))
        return false;
    self->tuple[self->plan.keys.count] =
        parent == TRA_NULL_INT ? TRA_NONE : self->group_of_row.items[parent];
    uint32_t group = tra_grouping_find(&self->grouping, self->tuple);
    self->grouping.failed |= group == TRA_NONE || !add_row(self, group);
    return !self->grouping.failed &&
           (!self->plan.options->across ||
            tra_spread_add_rank_times(&self->grouping, group, tra_buffer_text(&self->rank_times)));
}

static tra_error *add_summary(merging *self, const char *summary, size_t number)
{
    static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                             .yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_row_start,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_row_end,
                                             .yajl_start_array = on_table_start};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, self);
    if (!parser)
        return tra_error_memory();
    self->depth = 0;
    self->group_of_row.count = 0;
    bool is_valid =
        summary &&
        yajl_parse(parser, (const unsigned char *)summary, strlen(summary)) == yajl_status_ok &&
        yajl_complete_parse(parser) == yajl_status_ok && self->depth == 1;
    yajl_free(parser);
    TRA_TRY(tra_grouping_status(&self->grouping));
    return is_valid
               ? NULL
               : tra_error_new(
                     TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                     "summary %zu is not the JSON of a mergeable summary by the same keys and sums",
                     number);
}

static tra_error *merge(merging *self, const char *const *summaries, size_t count,
                        const tra_options *options, tra_table **table)
{
    if (options->percentiles || options->bins ||
        (options->across && options->across != TRA_ACROSS_RANK))
        return tra_error_new(
            TRA_ERROR_ARGUMENT, TRA_NOWHERE,
            "percentiles, bins and across process or track cannot be merged from summaries");
    TRA_TRY(tra_summary_plan(&self->plan, options));
    tra_grouping_init(&self->grouping, &self->plan);
    if (!name_fields(self))
        return tra_error_memory();
    for (size_t i = 0; i < count; i++)
        TRA_TRY(add_summary(self, summaries[i], i));
    TRA_TRY(tra_grouping_status(&self->grouping));
    TRA_TRY(tra_spread_check_ranks(&self->grouping, TRA_NOWHERE));
    return tra_summary_table(&self->grouping, options, table);
}

tra_error *tra_table_merge_summaries(const char *const *summaries, size_t count,
                                     const tra_options *options, tra_table **table)
{
    TRA_REQUIRE_OUTPUT(table);
    if (count)
        TRA_REQUIRE(summaries);
    merging self = {0};
    tra_table *merged = NULL;
    tra_error *error = merge(&self, summaries, count, tra_options_or_defaults(options), &merged);
    clear_row(&self);
    tra_grouping_release(&self.grouping);
    tra_pool_free(&self.columns);
    tra_buffer_free(&self.rank_times);
    free(self.seen.items);
    free(self.arguments.items);
    free(self.group_of_row.items);
    /* With no input to leave a warning on, an overflow has to be an error. */
    if (!error && merged && merged->overflows)
        error = tra_error_new(TRA_ERROR_LIMIT, TRA_NOWHERE, "a merged sum does not fit in 64 bits");
    return tra_table_deliver(merged, error, table);
}
