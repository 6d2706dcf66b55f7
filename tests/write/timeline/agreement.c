/* The summary, a timeline's own summary, the folded stacks and the page's totals tell one story. */
#include "fixtures.h"
#include "support/random.h"

#include <stdlib.h>

enum {
    NAMES = 4,
    SEEDS = 12
};

static const char *const windows[][2] = {
    {NULL}, {"from=20", "to=75"}, {"within=a"}, {"within=b", "to=60"}};

/* Two stacks whose spans cross, recur and tie, and a queue whose spans overlap. */
static tra_trace *random_calls(uint64_t seed)
{
    tra_trace *trace = new_trace("t");
    for (int i = 0; i < 3; i++) {
        int32_t track =
            add_track(trace, i == 2 ? TRA_TRACK_QUEUE : TRA_TRACK_STACK, printed("t%d", i));
        for (int span = 0; span < 20; span++) {
            int64_t start = random_below(&seed, 100);
            add_span(trace, track, printed("%c", 'a' + (int)random_below(&seed, NAMES)), start,
                     start + random_below(&seed, span % 4 ? 8 : 50));
        }
    }
    return trace;
}

static const tra_options *window_of(int test)
{
    return OPTIONS("sort=name", windows[test / SEEDS][0], windows[test / SEEDS][1]);
}

static tra_input *input_of(int test)
{
    return input_of_trace(random_calls((uint64_t)test));
}

START_TEST(a_chrome_timeline_has_the_same_summary)
{
    const char *columns = "name,count,total_ns,self_ns,outer_ns,min_ns,max_ns";
    tra_input *input = input_of(_i);
    tra_input *written = input_of_path(convert(input, window_of(_i), "out.json"));
    ck_assert_str_eq(cells(table_from(tra_input_summarize, written, window_of(_i)), columns),
                     cells(table_from(tra_input_summarize, input, window_of(_i)), columns));
}
END_TEST

START_TEST(folded_stacks_are_the_self_times_of_the_call_tree)
{
    tra_input *input = input_of(_i);
    tra_options *options = (tra_options *)window_of(_i);
    ASSERT_OK(tra_options_set(options, TRA_OPTION_BY, "stack"));
    const char *text = printed("\n%s", read_file(convert(input, options, "out.folded"), NULL));
    tra_table *tree = table_from(tra_input_summarize, input, options);
    size_t size = 1;
    for (int64_t row = 0; row < tra_table_row_count(tree); row++) {
        int self = (int)cell_int(tree, row, "self_ns");
        const char *line = printed("\n%s %d\n", cell_text(tree, row, "stack"), self);
        if (self)
            ASSERT_CONTAINS(text, line);
        size += self ? strlen(line) - 1 : 0;
    }
    ck_assert_uint_gt(size, 1);
    ck_assert_uint_eq(strlen(text), size);
}
END_TEST

static void check_totals(tra_input *input, const tra_options *options)
{
    const char *page = read_file(convert(input, options, "out.html"), NULL);
    tra_table *summary = table_from(tra_input_summarize, input, options);
    const char *totals = strstr(page, "\"byName\":{"), *strings = strstr(page, "\"strings\":[");
    ASSERT_CONTAINS(page, printed("\"byName\":{\"count\":%d,", (int)tra_table_row_count(summary)));
    for (int64_t row = 0; row < tra_table_row_count(summary); row++) {
        const char *name = strstr(strings, printed(",\"%s\"", cell_text(summary, row, "name")));
        int id = 0;
        for (const char *at = strings; at <= name; at++)
            id += *at == ',';
        ASSERT_CONTAINS(
            totals,
            printed(
                "{\"name\":%d,\"category\":0,\"kind\":0,\"count\":%d,\"total\":%d,\"outer\":%d,"
                "\"longest\":%d}",
                id, (int)cell_int(summary, row, "count"), (int)cell_int(summary, row, "total_ns"),
                (int)cell_int(summary, row, "outer_ns"), (int)cell_int(summary, row, "max_ns")));
    }
}

START_TEST(the_page_has_the_totals_of_the_summary)
{
    check_totals(input_of(_i), window_of(_i));
    check_totals(input_of(_i), OPTIONS("min-duration=3", "from=10"));
}
END_TEST

START_TEST(windows_apply_before_clocks_are_aligned)
{
    tra_input *input = new_input();
    for (int i = 0; i < 2; i++) {
        tra_trace *trace = random_calls((uint64_t)i);
        trace->files.items[0].origin_ns = 1000 + 37 * i;
        ASSERT_OK(tra_input_add_trace(input, trace));
    }
    check_totals(input, window_of(_i * SEEDS));
}
END_TEST

void add_tests(TCase *tests)
{
    int count = SEEDS * COUNT_OF(windows);
    tcase_add_loop_test(tests, a_chrome_timeline_has_the_same_summary, 0, count);
    tcase_add_loop_test(tests, folded_stacks_are_the_self_times_of_the_call_tree, 0, count);
    tcase_add_loop_test(tests, the_page_has_the_totals_of_the_summary, 0, count);
    tcase_add_loop_test(tests, windows_apply_before_clocks_are_aligned, 0, COUNT_OF(windows));
}
