/* Threads, progress and cancelling. CI also runs this under ThreadSanitizer. */
#include "formats/json/fixtures.h"

#include "read/scan.h"

#include <pthread.h>
#include <unistd.h>

enum {
    FILES = 90
};

static const char *write_folder(void)
{
    for (int i = 0; i < FILES; i++) {
        const char *trace = json(CLANG_TRACE);
        if (i % 7 == 3)
            write_bytes(printed("%02d", i), trace, 300 + (size_t)i);
        else
            write_text(printed("%02d", i), i % 7 == 5 ? "{}" : i % 7 == 6 ? "text" : trace);
    }
    return scratch_path("");
}

static const char *outcome(table_call *call, const char *folder, const char *threads)
{
    tra_input *input = input_of_path(folder);
    tra_options *options =
        OPTIONS(threads, "format=json", "by=stack,detail", "percentiles=1", "across=process");
    char *text;
    ASSERT_OK(tra_table_render(table_from(call, input, options), options, &text));
    const char *both = printed("%s%s", text, diagnostic_messages(input));
    tra_text_free(text);
    return both;
}

START_TEST(results_and_warnings_do_not_depend_on_threads)
{
    static table_call *const calls[] = {tra_input_summarize, tra_input_list_events,
                                        tra_input_rank_events};
    const char *folder = write_folder(), *alone = outcome(calls[_i], folder, "threads=1");
    ASSERT_CONTAINS(alone, "ExecuteCompiler");
    ck_assert(strcmp(outcome(calls[_i], folder, "threads=0"), alone) == 0);
    ck_assert(strcmp(outcome(calls[_i], folder, "threads=7"), alone) == 0);
    ASSERT_FAILS(
        calls[_i](input_of_path(folder), OPTIONS("threads=7", "strict=1"), &(tra_table *){0}),
        TRA_ERROR_DAMAGED, "/03: ");
}
END_TEST

START_TEST(a_large_folder_is_listed_alike_on_any_threads)
{
    for (int i = 0; i < 600; i++)
        if (i % 100 == 7)
            ck_assert_int_eq(symlink("absent", scratch_path(printed("%03d.json", i))), 0);
        else
            write_text(printed("%03d.json", i),
                       json(printed("[{'ph':'X','name':'f','ts':0,'dur':%d}]", i % 2 + 1)));
    tra_input *input = input_of_path(scratch_path(""));
    tra_table *table =
        table_from(tra_input_summarize, input, OPTIONS(_i ? "threads=4" : "threads=1"));
    ck_assert_str_eq(cells(table, "count,total_ns"), "594,888000");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_SKIPPED_FILE), 6);
}
END_TEST

START_TEST(a_list_stops_at_the_file_that_fills_it)
{
    const char *folder = write_folder();
    for (int threads = 1; threads < 8; threads += 6) {
        tra_input *input = input_of_path(folder);
        ASSERT_OK(tra_input_add_path(
            input, write_text("sub/limit.json", repeated("[{'ph':'X','args':", "[", 9999, ""))));
        tra_table *table = table_from(tra_input_list_events, input,
                                      OPTIONS("top=1", printed("threads=%d", threads)));
        ck_assert_str_eq(
            cells(table, "name"),
            cell_text(table_from(tra_input_list_events, input_of_json(CLANG_TRACE), NULL), 0,
                      "name"));
        ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_TRUNCATED), 0);
        ASSERT_FAILS(tra_input_list_events(input, OPTIONS("top=1", "strict=1"), &table),
                     TRA_ERROR_DAMAGED, "/03: ");
    }
}
END_TEST

typedef struct turns {
    atomic_size_t next;
    atomic_bool is_faulty;
} turns;

static tra_error *take_turn(void *context, tra_visit *visit)
{
    turns *self = context;
    usleep(2000); /* gives later parts time to fail */
    if (atomic_fetch_add(&self->next, 1) != visit->part)
        self->is_faulty = true;
    return NULL;
}

START_TEST(a_late_failure_does_not_upset_the_order_of_earlier_parts)
{
    for (int i = 0; i < 16; i++)
        write_bytes(printed("%02d", i), json(CLANG_TRACE), i < 8 ? strlen(CLANG_TRACE) : 300);
    turns seen = {0};
    tra_job job;
    ASSERT_OK(
        tra_job_begin(&job, input_of_path(scratch_path("")), OPTIONS("threads=16", "strict=1")));
    tra_scan scan = {.on_part = take_turn, .is_ordered = true, .context = &seen};
    ASSERT_FAILS(tra_job_end(&job, tra_job_scan(&job, &scan)), TRA_ERROR_DAMAGED, "/08: ");
    ck_assert(seen.next == 8 && !seen.is_faulty);
}
END_TEST

typedef struct watcher {
    pthread_t caller;
    int64_t done, total;
    bool cancels, is_faulty;
} watcher;

static int32_t watch(void *context, int64_t done, int64_t total)
{
    watcher *self = context;
    self->is_faulty |=
        !pthread_equal(pthread_self(), self->caller) || done < self->done || done > total;
    self->done = done;
    self->total = total;
    return self->cancels && total > 0;
}

START_TEST(progress_comes_on_the_callers_thread_and_can_cancel)
{
    tra_input *input = input_of_path(write_folder());
    tra_options *options = OPTIONS("threads=4");
    watcher seen = {.caller = pthread_self()};
    ASSERT_OK(tra_options_set_progress(options, watch, &seen));
    table_from(tra_input_list_events, input, options);
    ck_assert(!seen.is_faulty && seen.total > 0 && seen.done == seen.total);
    seen.cancels = true;
    ASSERT_FAILS(tra_input_list_events(input, options, &(tra_table *){0}), TRA_ERROR_CANCELLED,
                 "cancelled");
}
END_TEST

typedef struct task {
    tra_input *input;
    const tra_options *options;
    tra_table *table;
    tra_error *error;
} task;

static void *summarize(void *context)
{
    task *self = context;
    self->error = tra_input_summarize(self->input, self->options, &self->table);
    return NULL;
}

START_TEST(two_handles_work_on_two_threads)
{
    const char *folder = write_folder();
    const tra_options *shared = OPTIONS("threads=2", "name=*");
    tra_trace *trace;
    ASSERT_OK(tra_input_load(input_of_path(folder), shared, &trace));
    keep_trace(trace);
    task tasks[] = {{input_of_path(folder), shared},
                    {input_of_path(folder), shared},
                    {input_of_trace(trace), shared},
                    {input_of_trace(trace), shared}};
    pthread_t threads[COUNT_OF(tasks)];
    for (int i = 0; i < COUNT_OF(tasks); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, summarize, &tasks[i]), 0);
    for (int i = 0; i < COUNT_OF(tasks); i++) {
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
        ASSERT_OK(tasks[i].error);
        ck_assert_str_eq(cells(keep_table(tasks[i].table), "name,count,self_ns"),
                         cells(tasks[0].table, "name,count,self_ns"));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, results_and_warnings_do_not_depend_on_threads, 0, 3);
    tcase_add_loop_test(tests, a_large_folder_is_listed_alike_on_any_threads, 0, 2);
    tcase_add_test(tests, a_list_stops_at_the_file_that_fills_it);
    tcase_add_test(tests, a_late_failure_does_not_upset_the_order_of_earlier_parts);
    tcase_add_test(tests, progress_comes_on_the_callers_thread_and_can_cancel);
    tcase_add_test(tests, two_handles_work_on_two_threads);
}
