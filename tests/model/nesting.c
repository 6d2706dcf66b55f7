#include "support/random.h"
#include "support/spans.h"

static const char *nested(const char *description, const char *columns)
{
    return cells(
        table_from(tra_input_list_events, input_of_trace(trace_of_spans(description)), NULL),
        columns);
}

START_TEST(the_parent_is_the_latest_starting_container)
{
    ck_assert_str_eq(nested("g[22,28] f[20,40] R[10,30] m[0,50]", "name,depth,parent_id,flags"),
                     "m,0,-,- R,1,0,- f,1,0,overlaps g,2,2,-");
    ck_assert_str_eq(nested("a[0,9] b[0,9] c[0,4]", "name,depth"), "a,0 b,1 c,2");
}
END_TEST

START_TEST(touching_is_neither_nesting_nor_overlap)
{
    ck_assert_str_eq(nested("a[0,5] z[5,5] | q:a[0,5] b[5,9]", "name,depth,flags"),
                     "a,0,- z,0,- a,0,- b,0,-");
}
END_TEST

START_TEST(a_queue_never_nests_and_counts_its_overlaps)
{
    tra_input *input = input_of_trace(trace_of_spans("q:a[0,100] b[10,20] c[98,200] d[200,300]"));
    ck_assert_str_eq(cells(table_from(tra_input_list_events, input, NULL), "depth,flags"),
                     "0,- 0,overlaps 0,overlaps 0,-");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_OVERLAP), 2);
}
END_TEST

START_TEST(nesting_agrees_with_brute_force)
{
    enum {
        SPANS = 40
    };
    uint64_t seed = (uint64_t)_i;
    const char *description = "";
    for (int i = 0; i < SPANS; i++) {
        int start = (int)random_below(&seed, 60);
        description =
            printed("%s s[%d,%d]", description, start, start + (int)random_below(&seed, 30));
    }
    tra_table *table =
        table_from(tra_input_list_events, input_of_trace(trace_of_spans(description)), NULL);
    ck_assert_int_eq(tra_table_row_count(table), SPANS);
    for (int64_t row = 0; row < SPANS; row++) {
        int64_t start = cell_int(table, row, "start_ns"), end = cell_int(table, row, "end_ns");
        int64_t parent = TRA_NULL_INT;
        bool overlaps = false;
        for (int64_t earlier = 0; earlier < row; earlier++) {
            int64_t until = cell_int(table, earlier, "end_ns");
            if (cell_int(table, earlier, "start_ns") > start)
                ck_abort_msg("not in order of start");
            if (start < until && end <= until)
                parent = earlier;
            overlaps |= start < until && until < end;
        }
        if (cell_int(table, row, "parent_id") != parent ||
            (cell_text(table, row, "flags") != NULL) != overlaps)
            ck_abort_msg("row %d of%s", (int)row, description);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_parent_is_the_latest_starting_container);
    tcase_add_test(tests, touching_is_neither_nesting_nor_overlap);
    tcase_add_test(tests, a_queue_never_nests_and_counts_its_overlaps);
    tcase_add_loop_test(tests, nesting_agrees_with_brute_force, 0, 10);
}
