/* Merging summaries that were made apart and travelled as our own JSON tables. */
#include "analyze/summary/groups.h"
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
    SQUARES,
    FIRST_KEY,
    IGNORED = FIRST_KEY + TRA_BY_STACK + 1,
};

typedef struct merging {
    tra_grouping groups;
    uint32_t expected, seen; /* a bit per field */
    int field, depth;
    int64_t numbers[SQUARES];
    tra_uint128 squares;
    uint32_t strings[TRA_BY_STACK + 1];
    tra_indexes group_of_row;
} merging;

static int on_key(void *context, const unsigned char *text, size_t size)
{
    static const char *const names[] = {"count",     "total_ns",   "self_ns", "outer_ns",
                                        "work_ns",   "covered_ns", "min_ns",  "max_ns",
                                        "parent_id", "square_sum"};
    merging *self = context;
    tra_text key = {(const char *)text, size};
    for (self->field = 0; self->field < IGNORED; self->field++)
        if (tra_text_equals(key,
                            tra_text_of(self->field < FIRST_KEY
                                            ? names[self->field]
                                            : tra_key_name((tra_key)(self->field - FIRST_KEY)))))
            break;
    if (self->field != IGNORED)
        self->seen |= 1U << self->field;
    return self->depth == 2;
}

static bool parse_squares(tra_text digits, tra_uint128 *value)
{
    static const char hex[] = "0123456789abcdef";
    *value = 0;
    for (size_t i = 0; i < digits.size; i++) {
        const char *digit = memchr(hex, digits.data[i], sizeof hex - 1);
        if (!digit)
            return false;
        *value = *value << 4 | (unsigned)(digit - hex);
    }
    return digits.size > 0;
}

static int on_value(merging *self, tra_text text)
{
    if (self->depth != 2 || self->field == IGNORED)
        return self->depth == 2;
    if (self->field == SQUARES)
        return parse_squares(text, &self->squares);
    if (self->field >= FIRST_KEY) {
        self->strings[self->field - FIRST_KEY] = tra_pool_add(&self->groups.strings, text);
        return true;
    }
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

static int on_row_start(void *context)
{
    merging *self = context;
    self->seen = 0;
    return ++self->depth == 2;
}

static int on_row_end(void *context)
{
    merging *self = context;
    tra_grouping *groups = &self->groups;
    const int64_t *numbers = self->numbers;
    self->depth--;
    bool has_parent = groups->is_tree && numbers[PARENT] != TRA_NULL_INT;
    if (self->seen != self->expected ||
        (has_parent && (size_t)numbers[PARENT] >= self->group_of_row.count))
        return false;
    tra_group_key key = {0};
    for (size_t i = 0; i < groups->by.count; i++)
        key[i] = self->strings[groups->by.items[i]];
    key[groups->by.count] = has_parent ? self->group_of_row.items[numbers[PARENT]] : TRA_NONE;
    uint32_t group = tra_grouping_find(groups, key);
    groups->failed |= !TRA_PUSH(&self->group_of_row, group);
    /* A null sum had overflowed, and as an unsigned number it still does. */
    tra_statistics row = {self->squares,
                          (uint64_t)numbers[COUNT],
                          (uint64_t)numbers[TOTAL],
                          (uint64_t)numbers[SELF],
                          (uint64_t)numbers[OUTER],
                          (uint64_t)numbers[WORK],
                          (uint64_t)numbers[COVERED],
                          numbers[MIN],
                          numbers[MAX],
                          0};
    if (!groups->failed)
        tra_statistics_merge(&groups->statistics.items[group], &row);
    return !groups->failed;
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
    TRA_TRY(tra_grouping_status(&self->groups));
    return is_valid
               ? NULL
               : tra_error_new(
                     TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                     "summary %zu is not the JSON of a mergeable summary by the same keys", number);
}

static tra_error *merge(merging *self, const char *const *summaries, size_t count,
                        const tra_options *options, tra_table **table)
{
    if (options->percentiles || options->across)
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                             "percentiles and across cannot be merged from summaries");
    TRA_TRY(tra_grouping_init(&self->groups, options));
    self->expected = ((1U << FIRST_KEY) - 1) & ~(1U << PARENT);
    if (self->groups.is_tree)
        self->expected |= 1U << PARENT | 1U << (FIRST_KEY + TRA_BY_STACK);
    for (size_t i = 0; i < self->groups.by.count; i++)
        self->expected |= 1U << (FIRST_KEY + self->groups.by.items[i]);
    for (size_t i = 0; i < count; i++)
        TRA_TRY(add_summary(self, summaries[i], i));
    return tra_grouping_to_table(&self->groups, table);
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
    tra_grouping_release(&self.groups);
    free(self.group_of_row.items);
    /* With no input to leave a warning on, an overflow has to be an error. */
    if (!error && merged && merged->overflows)
        error = tra_error_new(TRA_ERROR_LIMIT, TRA_NOWHERE, "a merged sum does not fit in 64 bits");
    return tra_table_deliver(merged, error, table);
}
