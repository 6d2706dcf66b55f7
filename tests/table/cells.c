#include "support/spans.h"

#include <math.h>

static tra_table *three_spans(void)
{
    return table_from(tra_input_list_events,
                      input_of_trace(trace_of_spans("f[0,30] g[10,20] h[40,45]")), NULL);
}

START_TEST(columns_are_read_by_index)
{
    tra_table *table = three_spans();
    int64_t ints[3] = {-1, -1, -1};
    ASSERT_OK(tra_table_read_ints(table, tra_table_column_index(table, "end_ns"), 1, 2, ints));
    ck_assert(ints[0] == 20 && ints[1] == 45 && ints[2] == -1);

    int32_t parent = tra_table_column_index(table, "parent_id");
    double reals[2];
    ASSERT_OK(tra_table_read_ints(table, parent, 0, 2, ints));
    ASSERT_OK(tra_table_read_reals(table, parent, 0, 2, reals));
    ck_assert(ints[0] == TRA_NULL_INT && isnan(reals[0]) && reals[1] == (double)ints[1]);

    const char *texts[2];
    size_t sizes[2];
    ASSERT_OK(
        tra_table_read_texts(table, tra_table_column_index(table, "name"), 1, 2, texts, sizes));
    ck_assert_str_eq(printed("%s %s %zu", texts[0], texts[1], sizes[1]), "g h 1");
    ASSERT_OK(
        tra_table_read_texts(table, tra_table_column_index(table, "detail"), 0, 1, texts, NULL));
    ck_assert_ptr_null(texts[0]);
}
END_TEST

START_TEST(cells_that_are_not_there_are_refused)
{
    tra_table *table = three_spans();
    int32_t end = tra_table_column_index(table, "end_ns");
    int64_t value = 7;
    ASSERT_OK(tra_table_read_ints(table, end, 3, 0, NULL));
    static const int64_t ranges[][2] = {{3, 1},  {4, 0},         {-1, 1},
                                        {0, -1}, {1, INT64_MAX}, {INT64_MAX, 1}};
    for (int i = 0; i < COUNT_OF(ranges); i++)
        ASSERT_FAILS(tra_table_read_ints(table, end, ranges[i][0], ranges[i][1], &value),
                     TRA_ERROR_ARGUMENT, "in a table of 3");
    ASSERT_FAILS(tra_table_read_ints(table, tra_table_column_index(table, "none"), 0, 1, &value),
                 TRA_ERROR_ARGUMENT, "no column -1");
    ASSERT_FAILS(tra_table_read_ints(table, tra_table_column_count(table), 0, 1, &value),
                 TRA_ERROR_ARGUMENT, "no column");
    ASSERT_FAILS(tra_table_read_ints(table, tra_table_column_index(table, "name"), 0, 1, &value),
                 TRA_ERROR_ARGUMENT, "'name' holds text, not integers");
    ck_assert_int_eq(value, 7);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, columns_are_read_by_index);
    tcase_add_test(tests, cells_that_are_not_there_are_refused);
}
