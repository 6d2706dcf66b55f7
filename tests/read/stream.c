/* What a stream promises of files that say things late, or that hold long texts. */
#include "formats/json/fixtures.h"

#include <sys/wait.h>
#include <unistd.h>

#define KERNEL "{'ph':'X','cat':'kernel','name':'k','pid':0,'tid':7,'ts':5,'dur':1},"
#define LATE_NAMES                                                                                 \
    "{'ph':'M','name':'process_labels','pid':0,'args':{'labels':'GPU 0'}},"                        \
    "{'ph':'M','name':'thread_name','pid':0,'tid':7,'args':{'name':'stream 7'}},"
#define RPD_KERNEL                                                                                 \
    "{'ph':'X','name':'k','pid':'2','tid':'0','ts':'5','dur':'1','args':{'desc':'KernelExecution'" \
    "}},"
#define RPD_NAME "{'ph':'M','name':'process_name','pid':'2','args':{'name':'GPU2'}}]"

enum {
    FEW = 5000,  /* more than a batch */
    MANY = 80000 /* more than a file that is read in one step holds */
};

static tra_input *input_of_pipe(const char *text)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    if (fork() == 0) {
        close(ends[0]);
        _exit(write(ends[1], text, strlen(text)) < 0);
    }
    close(ends[1]);
    tra_input *input = new_input();
    ASSERT_OK(tra_input_add_descriptor(input, "pipe", ends[0]));
    return input;
}

static tra_reader *reader_of(tra_input *input)
{
    tra_reader *reader;
    ASSERT_OK(tra_reader_open(input, NULL, &reader));
    return reader;
}

/* Reads to the end. Every event must be described alike; gives that, and how many there were. */
static const char *describe_all(tra_reader *reader)
{
    char first[200] = "", each[200];
    int count = 0;
    for (const tra_event *event;; count++) {
        tra_error *error = tra_reader_next_event(reader, &event);
        if (error || !event) {
            ASSERT_OK(error);
            return printed("%d of %s", count, first);
        }
        snprintf(each, sizeof each, "kind %d on %s/%s, rank %d", tra_event_kind(event),
                 tra_event_process(event), tra_event_track(event),
                 (int)tra_max(tra_event_rank(event), -1));
        if (count == 0)
            memcpy(first, each, sizeof each);
        if (strcmp(first, each) != 0)
            ck_assert_str_eq(first, each);
    }
}

static const char *codes_of(tra_reader *reader)
{
    tra_table *diagnostics;
    ASSERT_OK(tra_reader_list_diagnostics(reader, &diagnostics));
    return cells(keep_table(diagnostics), "name,count");
}

static const char *late_names(size_t kernels)
{
    return repeated("{'traceEvents':[{'ph':'?'},", KERNEL, kernels,
                    LATE_NAMES KERNEL "],'distributedInfo':{'rank':3}}");
}

START_TEST(a_file_gives_the_final_names_from_the_start)
{
    int count = _i ? MANY : FEW;
    const char *text = late_names((size_t)count);
    tra_reader *reader = reader_of(_i == 2 ? input_of_path(write_gzip("t.gz", text, strlen(text)))
                                           : input_of_text(text));
    ck_assert_str_eq(describe_all(reader),
                     printed("%d of kind 2 on GPU 0/stream 7, rank 3", count + 1));
    ck_assert_str_eq(codes_of(reader), "bad_event,1");
    tra_reader_free(reader);
}
END_TEST

START_TEST(a_pipe_keeps_the_first_names_and_lists_the_final_ones)
{
    tra_reader *reader = reader_of(input_of_pipe(late_names(FEW)));
    ck_assert_str_eq(describe_all(reader),
                     printed("%d of kind 2 on Process 0/Thread 7, rank -1", FEW + 1));
    ck_assert_str_eq(codes_of(reader), "bad_event,1 renamed_track,1");
    tra_table *tracks;
    ASSERT_OK(tra_reader_list_tracks(reader, &tracks));
    ck_assert_str_eq(cells(keep_table(tracks), "track_id,process,track,rank,device"),
                     "0,GPU 0,stream 7,3,0");
    tra_reader_free(reader);
    ck_assert_int_gt(wait(NULL), 0);
}
END_TEST

START_TEST(the_table_of_tracks_has_final_names)
{
    tra_input *input = input_of_text(late_names(FEW));
    ck_assert_str_eq(cells(table_from(tra_input_list_events, input, OPTIONS("table=tracks")),
                           "track,type,pid,tid"),
                     "stream 7,queue,0,7");
    tra_reader *reader;
    tra_table *tracks;
    ASSERT_OK(tra_reader_open(input, OPTIONS("table=tracks"), &reader));
    ASSERT_OK(tra_reader_next_table(reader, &tracks));
    ck_assert_str_eq(cells(keep_table(tracks), "process,track"), "GPU 0,stream 7");
    tra_reader_free(reader);
}
END_TEST

START_TEST(rpd2tracings_gpus_may_be_named_last)
{
    int count = _i ? MANY : FEW;
    tra_input *input = input_of_text(repeated("[", RPD_KERNEL, (size_t)count, RPD_NAME));
    ck_assert_str_eq(
        cells(table_from(tra_input_summarize, input, OPTIONS("by=kind")), "kind,count"),
        printed("kernel,%d", count));
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_BAD_EVENT), 0);
    tra_reader *reader = reader_of(input);
    ck_assert_str_eq(describe_all(reader),
                     printed("%d of kind 2 on GPU2/Thread 0, rank -1", count));
    tra_reader_free(reader);
}
END_TEST

START_TEST(a_pipe_that_names_its_gpus_last_gets_a_warning)
{
    tra_input *input = input_of_pipe(repeated("[", RPD_KERNEL, 2, RPD_NAME));
    table_from(tra_input_summarize, input, NULL);
    ASSERT_CONTAINS(diagnostic_messages(input), "read as regions; give the file by its path");
    ck_assert_int_gt(wait(NULL), 0);
}
END_TEST

START_TEST(a_table_is_bounded_in_bytes)
{
    const char *padding = repeated("", "x", 10000, "");
    tra_buffer text = {0};
    for (int i = 0; i < 3000; i++)
        tra_buffer_format(&text,
                          "%c{\"ph\":\"X\",\"ts\":1,\"dur\":1,\"args\":{\"detail\":\"%d%s\"}}",
                          i ? ',' : '[', i, padding);
    tra_reader *reader = reader_of(input_of_text(tra_buffer_string(&text)));
    tra_buffer_free(&text);
    int64_t rows = 0, most = 0;
    for (tra_table *table;; tra_table_free(table)) {
        ASSERT_OK(tra_reader_next_table(reader, &table));
        if (!table)
            break;
        rows += tra_table_row_count(table);
        most = tra_max(most, tra_table_row_count(table));
    }
    tra_reader_free(reader);
    ck_assert_int_eq(rows, 3000);
    ck_assert_int_lt(most, 1500);
}
END_TEST

static tra_error *stream_to_end(void *input)
{
    tra_reader *reader;
    const tra_event *event;
    tra_error *error = tra_reader_open(input, NULL, &reader);
    while (!error && !(error = tra_reader_next_event(reader, &event)) && event)
        if (strcmp(tra_event_process(event), "GPU 0") != 0)
            ck_abort_msg("the name came late");
    tra_reader_free(reader);
    return error;
}

START_TEST(running_out_of_memory_in_either_pass_is_an_error)
{
    const char *text = late_names(2);
    fail_each_allocation(stream_to_end, input_of_path(write_gzip("t.gz", text, strlen(text))));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_file_gives_the_final_names_from_the_start, 0, 3);
    tcase_add_test(tests, a_pipe_keeps_the_first_names_and_lists_the_final_ones);
    tcase_add_test(tests, the_table_of_tracks_has_final_names);
    tcase_add_loop_test(tests, rpd2tracings_gpus_may_be_named_last, 0, 2);
    tcase_add_test(tests, a_pipe_that_names_its_gpus_last_gets_a_warning);
    tcase_add_test(tests, a_table_is_bounded_in_bytes);
    tcase_add_test(tests, running_out_of_memory_in_either_pass_is_an_error);
}
