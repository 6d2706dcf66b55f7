/* Ranks, hosts, devices and arguments: as keys, as sums, and as what time is spread across. */
#include "model/trace.h"
#include "support/spans.h"

static const char *summary_of(tra_input *input, const tra_options *options, const char *columns)
{
    return cells(table_from(tra_input_summarize, input, options), columns);
}

/* Gives the tracks' processes these ranks. */
static tra_input *ranked(const char *spans, const int64_t *ranks)
{
    tra_trace *trace = trace_of_spans(spans);
    for (size_t i = 0; i < trace->tracks.count; i++)
        trace->processes.items[trace->tracks.items[i].process].rank = ranks[i];
    return input_of_trace(trace);
}

#define RANKED(spans, ...) ranked(spans, (int64_t[]){__VA_ARGS__})

static const char *calls(const char *const *arguments)
{
    const char *events = "";
    for (int i = 0; arguments[i]; i++)
        events = printed("%s%s{\"ph\":\"X\",\"name\":\"%c\",\"pid\":1,\"tid\":1,\"ts\":%d,"
                         "\"dur\":1,\"args\":{%s}}",
                         events, i ? "," : "", arguments[i][0], i, arguments[i] + 2);
    return printed("[%s]", events);
}

/* CALLS("f \"bytes\":1", ...): a name of one letter, then its arguments. */
#define CALLS(...) calls((const char *[]){__VA_ARGS__, NULL})

START_TEST(ranks_and_devices_are_integers)
{
    tra_input *input = RANKED("a[0,1] | a[0,2] | q:k[0,4] | a[0,8]", 10, 2, 2, TRA_NULL_INT);
    tra_table *table = table_from(tra_input_summarize, input, OPTIONS("by=rank", "sort=rank"));
    ck_assert_str_eq(cells(table, "rank,total_ns"), "2,6 10,1 -,8");
    ck_assert_int_eq(cell_int(table, 1, "rank"), 10);
    ck_assert_str_eq(summary_of(input, OPTIONS("by=device,host"), "device,host,total_ns"),
                     "-,-,11 0,-,4");
}
END_TEST

#define HEADER(path)                                                                               \
    "{\"ph\":\"X\",\"name\":\"Source\",\"ts\":0,\"dur\":1,\"args\":{\"detail\":\"" path "\"}}"

START_TEST(paths_are_mapped_before_rows_are_summed)
{
    tra_input *input =
        input_of_text("[" HEADER("/old/a.h") "," HEADER("/new/a.h") "," HEADER("/older/a.h") "]");
    ck_assert_str_eq(summary_of(input, OPTIONS("path-map=/old=/new", "by=detail"), "detail,count"),
                     "/new/a.h,2 /older/a.h,1");
}
END_TEST

START_TEST(an_argument_is_text_and_arrays_are_compact)
{
    tra_input *input =
        input_of_text(CALLS("f \"a b\": [ [1, 2], [] ]", "f \"a b\":[[1,2],[]]", "f \"a b\":7",
                            "f \"a b\":\"7\"", "f \"a b\":true", "f "));
    ck_assert_str_eq(summary_of(input, OPTIONS("by=arg:a b"), "arg:a b,count"),
                     "7,2 [[1,2],[]],2 -,1 true,1");
    ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

START_TEST(what_does_not_exist_is_answered_with_what_does)
{
    tra_input *input = input_of_text(CALLS("f \"size\":1", "g \"bytes\":2,\"dims\":[]"));
    ASSERT_FAILS(tra_input_summarize(input, OPTIONS("by=name,rnak"), &(tra_table *){0}),
                 TRA_ERROR_ARGUMENT, "'rnak' is not one of name, detail, category");
    ASSERT_FAILS(tra_input_summarize(input, OPTIONS("by=arg:"), &(tra_table *){0}),
                 TRA_ERROR_ARGUMENT, "arg:NAME, stack");
    ASSERT_FAILS(tra_input_compare(input, input, OPTIONS("by=name,header"), &(tra_report *){0}),
                 TRA_ERROR_ARGUMENT, "stack; or for builds, and alone, unit, template");
    ck_assert_str_eq(summary_of(input, OPTIONS("by=arg:dim", "sum=size", "sum=byte"),
                                "arg:dim,sum:size,sum:byte"),
                     "-,1,-");
    ASSERT_CONTAINS(diagnostic_messages(input),
                    "argument 'byte' or 'dim'; they have 'bytes', 'dims', 'size'");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_NO_ARGUMENT), 1);
}
END_TEST

START_TEST(integers_add_up_exactly)
{
    tra_input *input =
        input_of_text(CALLS("f \"n\":9007199254740993", "f \"n\":\"2\"", "f \"n\":[1]", "g ",
                            "h \"n\":9223372036854775807", "h \"n\":1"));
    ck_assert_str_eq(summary_of(input, OPTIONS("sum=n", "sort=name"), "name,sum:n"),
                     "f,9007199254740995 g,- h,-");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_NOT_A_NUMBER), 1);
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_OVERFLOW), 1);
}
END_TEST

static const char *pieces[3];

static tra_error *merge_pieces(tra_input *unused, const tra_options *options, tra_table **table)
{
    (void)unused;
    return tra_table_merge_summaries(pieces, COUNT_OF(pieces), options, table);
}

START_TEST(reals_add_up_alike_on_any_threads_and_when_merged)
{
    const char *texts[] = {CALLS("f \"x\":1e30,\"k\":1", "g \"x\":1"),
                           CALLS("f \"x\":0.25,\"k\":1"),
                           CALLS("f \"x\":-1e30,\"k\":1", "f \"x\":2,\"k\":1", "h ")};
    const char *columns = "name,rank,arg:k,count,sum:x",
               *want = "f,-,1,4,2.25 g,-,-,1,1.0 h,-,-,1,-";
    tra_input *all = new_input();
    for (int i = 0; i < COUNT_OF(texts); i++) {
        ASSERT_OK(tra_input_add_path(all, write_text(printed("%d.json", i), texts[i])));
        char *json;
        ASSERT_OK(
            tra_table_render(table_from(tra_input_summarize, input_of_text(texts[i]),
                                        OPTIONS("by=name,rank,arg:k", "sum=x", "mergeable=1")),
                             OPTIONS("format=json"), &json));
        pieces[i] = printed("%s", json);
        tra_text_free(json);
    }
    const tra_options *options = OPTIONS("by=name,rank,arg:k", "sum=x");
    ck_assert_str_eq(summary_of(all, options, columns), want);
    ck_assert_str_eq(summary_of(all, OPTIONS("by=name,rank,arg:k", "sum=x", "threads=3"), columns),
                     want);
    ck_assert_str_eq(cells(table_from(merge_pieces, all, options), columns), want);
    ASSERT_FAILS(merge_pieces(NULL, OPTIONS("by=name,rank,arg:k", "sum=y"), &(tra_table *){0}),
                 TRA_ERROR_ARGUMENT, "same keys and sums");
    ASSERT_FAILS(merge_pieces(NULL, OPTIONS("by=name,rank"), &(tra_table *){0}), TRA_ERROR_ARGUMENT,
                 "same keys and sums");
    fail_each_allocation_of_table(merge_pieces, all, options);
    fail_each_allocation_of_table(tra_input_summarize, input_of_text(texts[2]),
                                  OPTIONS("by=arg:none", "sum=x", "threads=2", "mergeable=1"));
}
END_TEST

START_TEST(summaries_written_by_the_first_release_still_merge)
{
    pieces[0] = pieces[1] =
        "[{\"name\":\"f\",\"count\":2,\"total_ns\":30,\"self_ns\":25,\"self_share\":1.0,"
        "\"outer_ns\":30,\"mean_ns\":15.0,\"min_ns\":10,\"max_ns\":20,\"stddev_ns\":5.0,"
        "\"work_ns\":25,\"covered_ns\":30,\"square_sum\":\"000000000000000000000000000001f4\"}]";
    pieces[2] = "[]";
    ck_assert_str_eq(
        cells(table_from(merge_pieces, new_input(), NULL), "name,count,self_ns,stddev_ns"),
        "f,4,50,5.0");
}
END_TEST

#define SPREAD "name,participants,mean_total_ns,max_total_ns,imbalance,slowest"

START_TEST(the_mean_is_over_all_ranks)
{
    tra_input *input =
        RANKED("w[0,10] io[10,18] | w[0,30] | w[0,5] | w[0,25] | z[0,0]", 10, 11, 2, 2, 7);
    ck_assert_str_eq(
        summary_of(input, OPTIONS("across=rank"), SPREAD),
        "w,3,17.5,30,1.7142857142857142,rank 2 io,1,2.0,8,4.0,rank 10 z,1,0.0,0,-,rank 7");
    ck_assert_str_eq(summary_of(input, OPTIONS("across=rank", "name=io", "threads=2"), SPREAD),
                     "io,1,2.0,8,4.0,rank 10");
    ck_assert_str_eq(
        summary_of(input, OPTIONS("across=rank", "name=io", "rank=10", "rank=7"), SPREAD),
        "io,1,4.0,8,2.0,rank 10");
    fail_each_allocation_of_table(tra_input_summarize, input, OPTIONS("across=rank", "threads=2"));
}
END_TEST

START_TEST(the_measure_picks_the_time_that_is_spread)
{
    tra_input *input = RANKED("f[0,40] f[0,10] g[10,20] | f[0,40] g[0,30]", 0, 1);
    ck_assert_str_eq(summary_of(input, OPTIONS("across=rank", "measure=self", "name=f"), SPREAD),
                     "f,2,20.0,30,1.5,rank 0");
    ck_assert_str_eq(summary_of(input, OPTIONS("across=track", "measure=outer", "name=f"), SPREAD),
                     "f,2,40.0,40,1.0,t0");
    input = RANKED("main[0,10] f[1,10] | main[0,10] f[1,10]", 0, 1);
    ck_assert_str_eq(summary_of(input, OPTIONS("across=rank", "measure=self"), "name"), "f main");
}
END_TEST

START_TEST(spans_without_a_rank_are_not_spread_in_silence)
{
    tra_input *input = RANKED("w[0,10] | w[0,90] w[90,91]", 0, TRA_NULL_INT);
    ck_assert_str_eq(summary_of(input, OPTIONS("across=rank"), SPREAD), "w,1,10.0,10,1.0,rank 0");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_NO_RANK), 2);
    ASSERT_FAILS(tra_input_summarize(RANKED("w[0,1]", TRA_NULL_INT), OPTIONS("across=rank"),
                                     &(tra_table *){0}),
                 TRA_ERROR_NO_DATA, "try across process");
}
END_TEST

static tra_input *later;

static tra_error *compare_with_later(tra_input *input, const tra_options *options,
                                     tra_report **report)
{
    return tra_input_compare(input, later, options, report);
}

START_TEST(comparisons_take_the_same_keys_and_sums)
{
    later = RANKED("w[0,10] | w[0,50]", 0, 3);
    tra_report *report =
        report_from(compare_with_later, RANKED("w[0,10] | w[0,5]", 0, TRA_NULL_INT),
                    OPTIONS("by=rank,name", "fail-above=1%"));
    ck_assert_str_eq(cells(table_in(report, "changes"), "rank,name,delta_ns,status"),
                     "3,w,50,new -,w,-5,gone 0,w,0,-");
    char *text;
    ASSERT_OK(tra_report_render(report, NULL, &text));
    ASSERT_CONTAINS(text, "What grew most is rank 3 / w, by 50 ns");
    tra_text_free(text);

    tra_input *before = input_of_text(CALLS("f \"n\":1,\"k\":\"a\"", "f \"n\":4,\"k\":\"b\""));
    later = input_of_text(CALLS("f \"n\":2.5,\"k\":\"a\""));
    const tra_options *options = OPTIONS("by=arg:k", "sum=n");
    ck_assert_str_eq(cells(table_in(report_from(compare_with_later, before, options), "changes"),
                           "arg:k,before_sum:n,after_sum:n"),
                     "b,4,- a,1,2.5");
    fail_each_allocation_of_report(compare_with_later, before, options);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, ranks_and_devices_are_integers);
    tcase_add_test(tests, paths_are_mapped_before_rows_are_summed);
    tcase_add_test(tests, an_argument_is_text_and_arrays_are_compact);
    tcase_add_test(tests, what_does_not_exist_is_answered_with_what_does);
    tcase_add_test(tests, integers_add_up_exactly);
    tcase_add_test(tests, reals_add_up_alike_on_any_threads_and_when_merged);
    tcase_add_test(tests, summaries_written_by_the_first_release_still_merge);
    tcase_add_test(tests, the_mean_is_over_all_ranks);
    tcase_add_test(tests, the_measure_picks_the_time_that_is_spread);
    tcase_add_test(tests, spans_without_a_rank_are_not_spread_in_silence);
    tcase_add_test(tests, comparisons_take_the_same_keys_and_sums);
}
