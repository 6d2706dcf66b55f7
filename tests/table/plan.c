/* Choosing, sorting and cutting tables, on a made-up report. */
#include "support/random.h"
#include "support/support.h"

#include "table/plan.h"
#include "table/top.h"

typedef struct row {
    double share;
    tra_int128 self_ns;
    const char *name;
    int64_t count;
} row;

static const tra_column_spec columns[] = {
    TRA_COLUMN(row, name, TRA_AS_TEXT),
    TRA_COLUMN(row, count, TRA_AS_COUNT),
    TRA_COLUMN(row, self_ns, TRA_AS_DURATION, .visibility = TRA_HIDDEN),
    TRA_COLUMN(row, share, TRA_AS_SHARE),
};

static tra_table *build(const tra_table_request *request)
{
    ++*(int *)request->analysis;
    tra_table *table = TRA_TABLE_OF(columns);
    tra_table_put_row(table, &(row){.name = "b", .count = 1, .self_ns = 30});
    tra_table_put_row(table, &(row){.name = "c", .count = 3, .self_ns = 10});
    tra_table_put_row(table, &(row){.name = "a", .count = 2, .self_ns = 20});
    return table;
}

static const tra_table_spec tables[] = {
    {"plain", 1, build, "count", TRA_DESCENDING},
    {"alone", 2, build, "count", TRA_ASCENDING, TRA_TABLE_SORTS_ALONE | TRA_TABLE_NOT_IN_DIGEST},
    {"uncut", 4, build, .traits = TRA_TABLE_UNCUT},
    {"asked", 8, build, .option = TRA_OPTION_EXPLAIN},
};

static const tra_report_spec spec = {tables, TRA_COUNT(tables), .digest_rows = 5};

static tra_error *make(const tra_options *options, tra_report **result)
{
    tra_plan plan;
    int built = 0;
    TRA_TRY(tra_plan_init(&plan, &spec, options));
    tra_report *report = tra_report_new();
    for (size_t i = 0; i < spec.count; i++)
        tra_plan_build_table(&plan, i, &built, report);
    if (built != __builtin_popcount(plan.needs))
        ck_abort_msg("%d tables were built", built);
    return tra_report_deliver(report, tra_plan_check_sort(&plan, report, NULL), result);
}

/* Each table's name, and the names of its rows. */
static const char *made(const tra_options *options)
{
    tra_report *report;
    ASSERT_OK(make(options, &report));
    keep_report(report);
    const char *text = "";
    for (int32_t i = 0; i < tra_report_table_count(report); i++) {
        const char *name = tra_report_table_name(report, i);
        text =
            printed("%s%s%s: %s", text, i ? "; " : "", name, cells(table_in(report, name), "name"));
    }
    return text;
}

START_TEST(only_what_is_asked_is_built)
{
    ck_assert_str_eq(made(OPTIONS("top=0")), "plain: c a b; alone: b a c; uncut: b c a");
    ck_assert_str_eq(made(OPTIONS("table=digest", "top=1")), "plain: c; uncut: b c a");
    ck_assert_str_eq(made(OPTIONS("table=asked", "explain=x", "top=2")), "asked: b c");
    tra_report *report;
    ASSERT_FAILS(make(OPTIONS("table=asked"), &report), TRA_ERROR_ARGUMENT, "option 'explain'");
    ASSERT_FAILS(make(OPTIONS("table=x"), &report), TRA_ERROR_ARGUMENT, "plain, alone, uncut");
}
END_TEST

START_TEST(rows_are_sorted_before_they_are_cut)
{
    ck_assert_str_eq(made(OPTIONS("sort=self", "top=2")), "plain: b a; alone: b a; uncut: b a");
    ck_assert_str_eq(made(OPTIONS("sort=name")), "plain: a b c; alone: b a c; uncut: a b c");
    ck_assert_str_eq(made(OPTIONS("table=alone", "sort=count", "top=1")), "alone: c");
    tra_report *report;
    ASSERT_FAILS(make(OPTIONS("sort=sel"), &report), TRA_ERROR_ARGUMENT,
                 "there are name, count, self_ns, share;");
}
END_TEST

START_TEST(a_digest_is_short_unless_top_is_given)
{
    tra_plan plan;
    ASSERT_OK(tra_plan_init(&plan, &spec, tra_options_or_defaults(NULL)));
    ck_assert_int_eq(plan.digest_rows, 5);
    ASSERT_OK(tra_plan_init(&plan, &spec, OPTIONS("top=0")));
    ck_assert_int_eq(plan.digest_rows, 0);
}
END_TEST

static tra_error *attempt(void *options)
{
    tra_report *report = NULL;
    tra_error *error = make(options, &report);
    tra_report_free(report);
    return error;
}

START_TEST(running_out_of_memory_is_an_error)
{
    fail_each_allocation(attempt, OPTIONS("sort=self", "top=1"));
}
END_TEST

START_TEST(members_fill_columns_after_keys)
{
    const tra_column_spec specs[] = {{"key", TRA_AS_TEXT}, columns[2], columns[0], columns[1]};
    tra_table *table = keep_table(TRA_TABLE_OF(specs));
    tra_table_put_string(table, "x");
    tra_table_put_row(table, &(row){.self_ns = (tra_int128)INT64_MAX + 1, .name = "n", .count = 7});
    tra_table_put_string(table, "y");
    tra_table_put_row(table, &(row){.self_ns = TRA_NULL_INT, .count = TRA_NULL_INT});
    ck_assert_str_eq(cells(table, "key,name,count,self_ns"), "x,n,7,- y,-,-,-");
    ck_assert_uint_eq(table->overflows, 1);
}
END_TEST

static int64_t value_at(const void *context, uint32_t item)
{
    return ((const int64_t *)context)[item];
}

static bool is_higher(const void *values, uint32_t a, uint32_t b)
{
    return value_at(values, a) > value_at(values, b);
}

START_TEST(the_top_is_the_start_of_a_stable_sort)
{
    enum {
        MOST = 90
    };
    uint64_t seed = (uint64_t)_i + 1;
    int64_t values[MOST], cutoff, top = (int64_t)random_below(&seed, MOST / 2);
    size_t count = (size_t)random_below(&seed, MOST);
    for (size_t i = 0; i < count; i++)
        values[i] = (int64_t)random_below(&seed, 20);
    uint32_t *all = keep(tra_indexes_up_to(count), free);
    ck_assert(tra_sort_indexes(all, count, is_higher, values));
    uint32_t *best = keep(tra_top_indexes(count, top, is_higher, values), free);
    size_t kept = tra_top_count(count, top);
    ck_assert_mem_eq(best, all, kept * sizeof *best);
    ck_assert(tra_top_cutoff(count, top, value_at, values, &cutoff));
    ck_assert_int_eq(cutoff, kept < count ? values[all[kept - 1]] : INT64_MIN);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_what_is_asked_is_built);
    tcase_add_test(tests, rows_are_sorted_before_they_are_cut);
    tcase_add_test(tests, a_digest_is_short_unless_top_is_given);
    tcase_add_test(tests, running_out_of_memory_is_an_error);
    tcase_add_test(tests, members_fill_columns_after_keys);
    tcase_add_loop_test(tests, the_top_is_the_start_of_a_stable_sort, 0, 60);
}
