/* A window over a large JSON file, against the same with every span held. A filter on arguments
 * that all spans pass makes it hold them. */
#include "formats/json/fixtures.h"

#include "read/scan.h"
#include "support/random.h"

enum {
    ROUNDS = 14000, /* of three spans */
    PERIOD = 100,
};

static void add_span(tra_buffer *out, const char *fields, int64_t start, int64_t length,
                     int64_t link)
{
    tra_buffer_format(out,
                      "{'ph':'X',%s,'ts':%lld,'dur':%lld,'args':{'all':1,'correlation':%lld}},",
                      fields, (long long)start, (long long)length, (long long)link);
}

/* Operators cross, kernels run long after their launches, and flows lead far. */
static const char *write_trace(int variety)
{
    uint64_t seed = (uint64_t)variety;
    tra_buffer out = {0};
    tra_buffer_add_string(&out, "[");
    for (int64_t i = 1; i <= ROUNDS; i++) {
        int64_t time = i * PERIOD;
        add_span(&out, "'pid':9,'tid':9,'cat':'cpu_op','name':'op'", time,
                 20 + random_below(&seed, 300), 0);
        add_span(&out, "'pid':9,'tid':9,'cat':'cuda_runtime','name':'launch'", time + 5, 10, i);
        add_span(&out, "'pid':0,'tid':7,'cat':'kernel','name':'k'", time + 900,
                 random_below(&seed, 200), i);
        if (i % 1000 == 0)
            add_span(&out, "'pid':9,'tid':9,'cat':'user_annotation','name':'step'", time - 99950,
                     100000, 0);
        if (i % 20 == 0)
            tra_buffer_format(&out,
                              "{'ph':'s','pid':9,'tid':9,'id':%d,'ts':%lld},{'ph':'f',%s'pid':9,'"
                              "tid':9,'id':%d,'ts':%lld},",
                              (int)i, (long long)time + 7, variety == 1 ? "" : "'bp':'e',", (int)i,
                              (long long)time + 30007);
    }
    tra_buffer_add_string(
        &out,
        variety == 2 ? "{'ph':'M','pid':0,'name':'process_name','args':{'name':'GPU0'}}]" : "{}]");
    const char *path = write_text("trace.json", json(tra_buffer_string(&out)));
    tra_buffer_free(&out);
    return path;
}

static const char *outcome(const char *path, const char *const *settings)
{
    tra_options *options = options_of(settings);
    tra_input *input = input_of_path(path);
    const char *summary = cells(table_from(tra_input_summarize, input, options),
                                "name,count,total_ns,self_ns,outer_ns");
    int64_t misses = diagnostic_count(input, TRA_DIAGNOSTIC_NO_MATCH);
    const char *warning = misses ? strstr(diagnostic_messages(input), "lie between") : "";
    ASSERT_OK(tra_input_write_timeline(input, options, scratch_path("out.json")));
    return printed("%s\n%.40s\n%s", summary, warning, read_file(scratch_path("out.json"), NULL));
}

START_TEST(a_window_gives_what_it_would_of_the_whole)
{
    static const char *const windows[][2] = {
        {"from=600030us", "to=640ms"}, {"from=end-3ms", "to=end"}, {"from=2s", "to=3s"}};
    const char *path = write_trace(_i);
    for (int i = 0; i < COUNT_OF(windows); i++) {
        const char *spared = outcome(path, (const char *[]){windows[i][0], windows[i][1], NULL});
        const char *held =
            outcome(path, (const char *[]){windows[i][0], windows[i][1], "where=all=1", NULL});
        ck_assert_msg(strcmp(spared, held) == 0, "%s:\n%.300s\n%.300s", windows[i][0], spared,
                      held);
        ASSERT_CONTAINS(spared, i < 2 ? "tra.flags" : "lie between 50000 and");
    }
}
END_TEST

START_TEST(the_spans_that_make_the_window_are_found)
{
    tra_table *table = table_from(tra_input_summarize, input_of_path(write_trace(0)),
                                  OPTIONS("within=step", "occurrences=3", "name=launch"));
    ck_assert_str_eq(cells(table, "name,count"), "launch,1000");
}
END_TEST

static tra_error *count_spans(void *count, tra_visit *visit)
{
    *(size_t *)count = visit->trace->spans.capacity;
    return NULL;
}

START_TEST(most_spans_are_never_held_together)
{
    tra_job job;
    size_t held = 0;
    ASSERT_OK(tra_job_begin(&job, input_of_path(write_trace(0)), OPTIONS("from=1s", "to=1001ms")));
    tra_scan scan = {.needs = {TRA_WANT_SPANS, .spares_far_spans = true},
                     .on_part = count_spans,
                     .context = &held};
    ASSERT_OK(tra_job_end(&job, tra_job_scan(&job, &scan)));
    ck_assert_uint_lt(held, (size_t)3 * ROUNDS);
}
END_TEST

START_TEST(running_out_of_memory_is_an_error)
{
    const char *file =
        repeated("[", "{'ph':'X','ts':1,'dur':1},", 17000, "{'ph':'X','ts':5,'dur':1}]");
    fail_each_allocation_of_table(tra_input_summarize, input_of_text(file), OPTIONS("from=4us"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_window_gives_what_it_would_of_the_whole, 0, 3);
    tcase_add_test(tests, the_spans_that_make_the_window_are_found);
    tcase_add_test(tests, most_spans_are_never_held_together);
    tcase_add_test(tests, running_out_of_memory_is_an_error);
}
