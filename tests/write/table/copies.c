/* Slices, packed tables, and what becomes of a chart in a copy. */
#include "support/spans.h"
#include "table/order.h"

static tra_table *tree(void)
{
    tra_trace *trace = trace_of_spans("a[0,100] b[0,10] c[20,90] d[30,80] e[200,230]");
    return table_from(tra_input_summarize, input_of_trace(trace), OPTIONS("by=stack"));
}

static tra_table *sliced(const tra_table *table, const char *const *columns, size_t count,
                         int64_t first, int64_t step, int64_t rows)
{
    tra_table *slice;
    ASSERT_OK(tra_table_slice(table, columns, count, first, step, rows, &slice));
    return keep_table(slice);
}

START_TEST(a_slice_has_the_rows_and_columns_named)
{
    tra_table *table = tree(), *slice;
    ck_assert_str_eq(cells(table, "name"), "a c d b e");
    slice = sliced(table, (const char *[]){"total_ns", "name"}, 2, 4, -2, 3);
    ck_assert_int_eq(tra_table_column_count(slice), 2);
    ck_assert_str_eq(cells(slice, "name,total_ns"), "e,30 d,50 a,100");
    static const int64_t outside[][3] = {{5, 1, 1}, {-1, 1, 2}, {3, 1, 3},
                                         {0, 0, 1}, {0, 1, -1}, {1, INT64_MAX, INT64_MAX}};
    for (int i = 0; i < COUNT_OF(outside); i++)
        ASSERT_FAILS(
            tra_table_slice(table, NULL, 0, outside[i][0], outside[i][1], outside[i][2], &slice),
            TRA_ERROR_ARGUMENT, "not rows of a table of 5");
}
END_TEST

START_TEST(only_a_whole_table_is_a_picture)
{
    tra_table *table = tree();
    ck_assert_int_eq(sliced(table, NULL, 0, 0, 1, 5)->chart.kind, TRA_CHART_FLAME);
    ck_assert_int_eq(sliced(table, NULL, 0, 1, 1, 4)->chart.kind, TRA_CHART_BARS);
    const char *columns[] = {"name", "total_ns", "depth"};
    ck_assert_int_eq(sliced(table, columns, 3, 0, 1, 5)->chart.kind, TRA_CHART_FLAME);
    ck_assert_int_eq(sliced(table, columns, 2, 0, 1, 5)->chart.kind, TRA_CHART_BARS);
    ck_assert_int_eq(sliced(table, columns, 1, 0, 1, 5)->chart.kind, TRA_CHART_NONE);
}
END_TEST

START_TEST(the_largest_rows_of_a_tree_are_a_tree)
{
    tra_table *table = tree();
    size_t total = (size_t)tra_table_find_column(table, "total_ns");
    size_t self = (size_t)tra_table_find_column(table, "self_ns");
    ck_assert_str_eq(cells(keep_table(tra_table_largest(table, total, 4)), "name"), "a c d e");
    ck_assert_str_eq(cells(keep_table(tra_table_largest(table, self, 2)), "name"), "e");
}
END_TEST

static tra_error *slice_pack_and_unpack(void *table)
{
    tra_table *slice, *copy = NULL;
    char *bytes;
    size_t size;
    TRA_TRY(tra_table_slice(table, NULL, 0, 0, 1, 5, &slice));
    tra_error *error = tra_table_pack(slice, &bytes, &size);
    if (!error)
        error = tra_table_unpack(bytes, size, &copy);
    allow_allocations();
    const char *name = NULL;
    if (!error)
        error = tra_table_get_text(copy, 2, "stack", &name, NULL);
    ck_assert(error || strcmp(name, "a;c;d") == 0);
    tra_table_free(copy);
    tra_table_free(slice);
    tra_text_free(bytes);
    return error;
}

START_TEST(copies_survive_a_shortage)
{
    fail_each_allocation(slice_pack_and_unpack, tree());
}
END_TEST

START_TEST(damaged_bytes_are_refused_or_give_a_usable_table)
{
    char *bytes, *text;
    size_t size;
    tra_table *copy;
    const tra_options *formats[] = {OPTIONS("width=40"), OPTIONS("format=markdown"),
                                    OPTIONS("format=html")};
    ASSERT_OK(tra_table_pack(tree(), &bytes, &size));
    keep(bytes, free);
    for (size_t at = 0; at < size; at++) {
        ASSERT_FAILS(tra_table_unpack(bytes, at, &copy), TRA_ERROR_FORMAT, "not a packed table");
        for (int bit = 0; bit < 8; bit++) {
            bytes[at] = (char)(bytes[at] ^ 1 << bit);
            tra_error_free(tra_table_unpack(bytes, size, &copy));
            bytes[at] = (char)(bytes[at] ^ 1 << bit);
            for (int i = 0; copy && i < COUNT_OF(formats); i++) {
                ASSERT_OK(tra_table_render(copy, formats[i], &text));
                tra_text_free(text);
            }
            tra_table_free(copy);
        }
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_slice_has_the_rows_and_columns_named);
    tcase_add_test(tests, only_a_whole_table_is_a_picture);
    tcase_add_test(tests, the_largest_rows_of_a_tree_are_a_tree);
    tcase_add_test(tests, copies_survive_a_shortage);
    tcase_add_test(tests, damaged_bytes_are_refused_or_give_a_usable_table);
}
