#include "support/random.h"
#include "support/support.h"
#include "write/html/rows.h"

enum {
    SPANS = 300
};

static tra_trace *loaded(tra_trace *built)
{
    tra_trace *trace;
    ASSERT_OK(tra_input_load(input_of_trace(keep_trace(built)), NULL, &trace));
    return keep_trace(trace);
}

/* Each span is "NAME CATEGORY START END", with names and categories of one letter. */
static tra_trace *one_track(int32_t type, const char *const *spans)
{
    tra_trace *trace;
    int32_t track;
    ASSERT_OK(tra_trace_new("made", &trace));
    ASSERT_OK(tra_trace_add_track(trace, type, "track", NULL, NULL, TRA_NULL_INT, &track));
    for (; *spans; spans++) {
        const char *text = *spans;
        ASSERT_OK(tra_trace_add_span(trace, track, TRA_KIND_REGION, printed("%c", text[0]),
                                     printed("%c", text[2]), NULL, text[4] - '0', text[6] - '0', 0,
                                     TRA_NULL_INT));
    }
    return loaded(trace);
}

#define TRACK(type, ...) one_track(type, (const char *[]){__VA_ARGS__, NULL})

/* The names on each row, with a slash after the row. */
static const char *drawn(const tra_trace *trace, size_t most)
{
    tra_rows rows = {0};
    ck_assert(tra_rows_arrange(&rows, trace, most));
    const char *text = "";
    for (size_t row = 0, at = 0; row < rows.row_sizes.count; row++) {
        for (size_t end = at + rows.row_sizes.items[row]; at < end; at++) {
            tra_text name = tra_trace_name(trace, trace->spans.items[rows.spans.items[at]].name);
            text = printed("%s%.*s", text, (int)name.size, name.size ? name.data : "");
        }
        text = printed("%s/", text);
    }
    tra_rows_release(&rows);
    return text;
}

START_TEST(children_go_below_parents_and_crossing_spans_below_both)
{
    const tra_trace *trace =
        TRACK(TRA_TRACK_STACK, "a x 0 5", "b x 1 2", "c x 2 4", "d x 4 7", "e x 5 6", "f x 8 9");
    ck_assert_str_eq(drawn(trace, 100), "af/bc/d/e/");
}
END_TEST

START_TEST(the_longest_are_kept_and_of_equals_the_first)
{
    const tra_trace *trace =
        TRACK(TRA_TRACK_STACK, "a x 0 4", "b x 0 2", "c x 0 2", "d x 3 4", "e x 5 7");
    ck_assert_str_eq(drawn(trace, 4), "ae/b/c/");
    ck_assert_str_eq(drawn(trace, 2), "a/b/");
}
END_TEST

START_TEST(parallel_work_is_grouped_by_category)
{
    tra_trace *trace = TRACK(TRA_TRACK_QUEUE, "a g 0 2", "p p 0 1", "q p 2 4", "b g 2 3");
    ck_assert_str_eq(drawn(trace, 100), "aq/pb/");
    trace->tracks.items[0].is_parallel = true;
    ck_assert_str_eq(drawn(trace, 100), "ab/pq/");
}
END_TEST

static tra_trace *random_trace(uint64_t *seed)
{
    tra_trace *trace;
    ASSERT_OK(tra_trace_new("made", &trace));
    for (int32_t i = 0, track; i < 3; i++)
        ASSERT_OK(tra_trace_add_track(trace, i ? TRA_TRACK_QUEUE : TRA_TRACK_STACK, "track", NULL,
                                      NULL, TRA_NULL_INT, &track));
    trace->tracks.items[2].is_parallel = true;
    tra_error *error = NULL;
    for (int i = 0; !error && i < SPANS; i++) {
        int64_t start = random_below(seed, 200), length = random_below(seed, 30);
        int32_t track = (int32_t)random_below(seed, 3);
        error = tra_trace_add_span(trace, track, TRA_KIND_REGION, "f", i % 2 ? "x" : "y", NULL,
                                   start, start + length, 0, TRA_NULL_INT);
    }
    ASSERT_OK(error);
    return loaded(trace);
}

static int count_misplaced(const tra_trace *trace, const tra_rows *rows, int *times_drawn)
{
    int faults = 0;
    size_t row = 0, at = 0;
    for (size_t track = 0; track < rows->row_counts.count; track++) {
        for (size_t last_row = row + rows->row_counts.items[track]; row < last_row; row++) {
            int64_t free_from = INT64_MIN;
            faults += rows->row_sizes.items[row] == 0;
            for (size_t end = at + rows->row_sizes.items[row]; at < end; at++) {
                const tra_span *span = &trace->spans.items[rows->spans.items[at]];
                faults += span->track != track || span->start < free_from;
                free_from = span->end;
                times_drawn[rows->spans.items[at]]++;
            }
        }
    }
    return faults;
}

START_TEST(rows_hold_the_longest_spans_once_each_without_overlap)
{
    uint64_t seed = (uint64_t)_i + 1;
    const tra_trace *trace = random_trace(&seed);
    size_t most = _i % 2 ? SPANS : (size_t)random_below(&seed, SPANS) + 1;
    tra_rows rows = {0};
    ck_assert(tra_rows_arrange(&rows, trace, most));
    int times_drawn[SPANS] = {0};
    int faults = count_misplaced(trace, &rows, times_drawn);
    size_t drawn_count = 0;
    for (size_t i = 0; i < SPANS; i++) {
        int64_t length = tra_span_length(&trace->spans.items[i]);
        faults += times_drawn[i] ? length < rows.cutoff_ns : length > rows.cutoff_ns;
        drawn_count += times_drawn[i] == 1;
    }
    ck_assert_int_eq(faults, 0);
    ck_assert_uint_eq(drawn_count, most);
    ck_assert_uint_eq(rows.spans.count, most);
    tra_rows_release(&rows);
}
END_TEST

static tra_error *arrange_some(void *trace)
{
    tra_rows rows = {0};
    bool is_whole = tra_rows_arrange(&rows, trace, 100);
    allow_allocations();
    ck_assert(!is_whole || rows.spans.count == 100);
    tra_rows_release(&rows);
    return is_whole ? NULL : tra_error_memory();
}

START_TEST(survives_each_failed_allocation)
{
    uint64_t seed = 1;
    fail_each_allocation(arrange_some, random_trace(&seed));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, children_go_below_parents_and_crossing_spans_below_both);
    tcase_add_test(tests, the_longest_are_kept_and_of_equals_the_first);
    tcase_add_test(tests, parallel_work_is_grouped_by_category);
    tcase_add_loop_test(tests, rows_hold_the_longest_spans_once_each_without_overlap, 0, 20);
    tcase_add_test(tests, survives_each_failed_allocation);
}
