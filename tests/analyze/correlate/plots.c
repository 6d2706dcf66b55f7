/* The plots file, and the rankings that it asks for. */
#include "fixtures.h"

#define PLOTS "{\"counter\": \"n\", \"stretch\": \"s\", \"freq\": \"f\"}"

static tra_input *sampled_input(void)
{
    return input_of_trace(sampled_run("long 0 0 4000; short 0 4000 5000;",
                                      "n 0 1 1 6; n 0 4001 4001 2; s 0 0 4000 1; s 0 4000 5000 3;"
                                      "f 0 0 4000 900; f 0 4000 5000 700; other 0 1 1 1;"));
}

static const tra_options *plots_at(const char *path)
{
    return OPTIONS(printed("plots=%s", path));
}

static const char *const spellings[] = {
    PLOTS,
    "{\"counter\": \" n \", \"stretch\": \"s\", \"freq\": \"f\",\n}\n",
    "\xEF\xBB\xBF{\r\n\t\"freq\": \"f\",\r\n\t\"stretch\": \"s\",\r\n\t\"counter\": "
    "\"\\u006e\"}\r\n",
    "// a note\n{\"counter\": \"x\", \"counter\": \"n\", \"stretch\": \"s\", \"version\": 2,"
    " \"more\": {\"freq\": \"x\", \"list\": [true, null, {}]}, \"freq\": \"f\"}",
};

START_TEST(ordinary_spellings_read_alike)
{
    const char *text = spellings[_i];
    const char *paths[] = {write_text("plots.json", text),
                           write_gzip("packed", text, strlen(text))};
    tra_input *input = sampled_input();
    for (int i = 0; i < COUNT_OF(paths); i++) {
        ck_assert_str_eq(correlated(input, plots_at(paths[i]), "metrics", "metric,mode"),
                         "n,counter s,gauge f,gauge");
        ck_assert_str_eq(diagnostic_messages(input), "");
    }
}
END_TEST

static const char *const refusals[][2] = {
    {"", "not valid JSON"},
    {"{\"counter\": \"n\",\n\"freq\": f}", "near {\"counter\": \"n\", \"freq\": f}"},
    {"{\"counter\": \"n\"", "premature EOF"},
    {PLOTS PLOTS, "trailing garbage"},
    {"[\"n\"]", "must be one JSON object"},
    {"null", "must be one JSON object"},
    {"{\"counter\": \"n\",\n\n\"freq\": 3}", "plots.json: \"freq\" must be a metric's name"},
    {"{\"counter\": [\"n\"]}", "\"counter\" must be a metric's name"},
    {"{\"Counter\": \"n\"}", "names no metric"},
    {"{\"counter\": \"n\", \"freq\": \"n\"}", "both the counter and a gauge"},
};

START_TEST(what_is_wrong_is_said)
{
    tra_report *report;
    ASSERT_FAILS(tra_input_correlate(sampled_input(),
                                     plots_at(write_text("plots.json", refusals[_i][0])), &report),
                 TRA_ERROR_FORMAT, refusals[_i][1]);
}
END_TEST

START_TEST(files_that_cannot_be_plots)
{
    tra_input *input = sampled_input();
    tra_report *report;
    ASSERT_FAILS(tra_input_correlate(input, plots_at(scratch_path("absent")), &report),
                 TRA_ERROR_NOT_FOUND, "plots file");
    ASSERT_FAILS(tra_input_correlate(input, plots_at(write_bytes("a", "\xFF\xFE{\0", 4)), &report),
                 TRA_ERROR_FORMAT, "UTF-16");
    ASSERT_FAILS(
        tra_input_correlate(input, plots_at(write_text("b", printed("%2000000s", ""))), &report),
        TRA_ERROR_FORMAT, "too large");
    ASSERT_FAILS(tra_input_correlate(input, plots_at(write_text("c", "\x1F\x8B\x08")), &report),
                 TRA_ERROR_DAMAGED, "cut short");
    char *deep = printed("%500000s", "");
    memset(deep, '[', strlen(deep));
    ASSERT_FAILS(tra_input_correlate(input, plots_at(write_text("d", deep)), &report),
                 TRA_ERROR_LIMIT, "at most 256 arrays");
}
END_TEST

START_TEST(a_role_may_be_absent_and_other_metrics_added)
{
    const char *path = write_text("plots.json", "{\"counter\": \"n\", \"freq\": null}");
    tra_input *input = sampled_input();
    const tra_options *options = OPTIONS(printed("plots=%s", path), "metric=other");
    ck_assert_str_eq(correlated(input, options, "metrics", "metric"), "n other");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_MISSING_METRIC), 2);
    fail_each_allocation_of_report(tra_input_correlate, input, options);
}
END_TEST

START_TEST(the_digest_has_four_rankings)
{
    static const char *const in_order[] = {"2 kernels in 2 launches",
                                           "Top kernels by count: PCC events (n)",
                                           "75.0%",
                                           "long\n",
                                           "Top kernels by rate per microsecond: PCC events (n)",
                                           "short\n",
                                           "Top kernels by mean: clock stretch (s)",
                                           "short\n",
                                           "Bottom kernels by mean: GFX frequency (f)",
                                           "700",
                                           "short\n"};
    const char *text = digest_of(
        sampled_input(), OPTIONS(printed("plots=%s", write_text("plots.json", PLOTS)), "top=1"));
    for (int i = 0; i < COUNT_OF(in_order); i++) {
        ASSERT_CONTAINS(text, in_order[i]);
        text = strstr(text, in_order[i]);
        if (i == 4)
            ck_assert_ptr_null(strstr(text, "long"));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, ordinary_spellings_read_alike, 0, COUNT_OF(spellings));
    tcase_add_loop_test(tests, what_is_wrong_is_said, 0, COUNT_OF(refusals));
    tcase_add_test(tests, files_that_cannot_be_plots);
    tcase_add_test(tests, a_role_may_be_absent_and_other_metrics_added);
    tcase_add_test(tests, the_digest_has_four_rankings);
}
