/* Which sampled device is which GPU. */
#include "fixtures.h"

#define ONE_GPU "A 2 100 200;"
#define TWO_GPUS "A 2 100 200; B 3 100 200;"
#define COUNTS "n 0 150 150 10; n 1 150 150 11; n 2 150 150 12;"

static const struct {
    const char *kernels, *samples, *option, *means, *warning;
} cases[] = {
    {"A 0 100 200; B 1 100 200; C 2 100 200;", COUNTS, NULL, "10.0 11.0 12.0", NULL},
    {TWO_GPUS, "n 0 150 150 10; n 1 150 150 11;", NULL, "10.0 11.0", "2=0,3=1, from the order"},
    /* Device 2 is fast only while no kernel runs. */
    {ONE_GPU, COUNTS "sclk 0 0 300 150; sclk 1 0 300 100; sclk 2 0 100 2000; sclk 2 100 300 149;",
     NULL, "10.0", "2=0, from which devices were active"},
    {TWO_GPUS, COUNTS "gpu_util 0 150 150 0; gpu_util 1 150 150 80; gpu_util 2 150 150 5;", NULL,
     "11.0 12.0", "2=1,3=2"},
    {ONE_GPU, COUNTS "sclk 0 0 300 100; sclk 2 0 300 900;", NULL, "12.0", NULL},
    {TWO_GPUS, "n 0 150 150 10; n 1 150 150 11;", "name=B", "11.0", "2=0,3=1"},
    {TWO_GPUS, COUNTS, "device-map=2=1,3=0", "11.0 10.0", NULL},
    {TWO_GPUS, COUNTS, "device-map=2=1,3=1", "11.0 11.0", NULL},
    {TWO_GPUS, COUNTS, "device-map=3=0", "- 10.0", "leaves out GPU 2"},
    {TWO_GPUS, COUNTS, "device-map=2=7,3=0", "- 10.0", "device 7, which has no samples"},
    {ONE_GPU, COUNTS, "device-map=2=0,9=1", "10.0", "GPU 9, which ran no kernels"},
    {TWO_GPUS, "n -1 150 150 10;", NULL, "10.0 10.0", NULL},
    {"A -1 100 200;", "n -1 150 150 10;", NULL, "10.0", NULL},
    {"A -1 100 200;", "n 4 150 150 10;", NULL, "10.0", "do not say which GPU"},
};

START_TEST(devices_are_paired_with_gpus)
{
    tra_input *input = input_of_trace(unmapped_run(cases[_i].kernels, cases[_i].samples));
    ck_assert_str_eq(correlated(input, OPTIONS("metric=n", cases[_i].option), "kernels", "mean"),
                     cases[_i].means);
    if (cases[_i].warning)
        ASSERT_CONTAINS(diagnostic_messages(input), cases[_i].warning);
    else
        ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

START_TEST(doubt_is_an_error_that_lists_the_candidates)
{
    tra_report *report;
    ASSERT_FAILS(tra_input_correlate(input_of_trace(unmapped_run(ONE_GPU, COUNTS)), NULL, &report),
                 TRA_ERROR_NO_DATA,
                 "ran kernels: 2; sampled devices: 0, 1, 2; active ones: none); say so with "
                 "--device-map");
    const tra_trace *shared_node =
        unmapped_run(ONE_GPU, "sclk 0 0 300 900; sclk 1 0 300 100; sclk 2 0 300 900;");
    ASSERT_FAILS(tra_input_correlate(input_of_trace(shared_node), NULL, &report), TRA_ERROR_NO_DATA,
                 "active ones: 0, 2");
}
END_TEST

START_TEST(a_file_that_numbers_them_alike_needs_no_map_but_takes_one)
{
    tra_input *input = input_of_trace(sampled_run(TWO_GPUS, COUNTS));
    ck_assert_str_eq(correlated(input, NULL, "kernels", "mean"), "12.0 -");
    ck_assert_str_eq(correlated(input, OPTIONS("device-map=3=0"), "kernels", "mean"), "12.0 10.0");
}
END_TEST

START_TEST(gpus_of_one_device_share_its_counts)
{
    tra_input *input = input_of_trace(unmapped_run(TWO_GPUS, COUNTS));
    ck_assert_str_eq(
        correlated(input, OPTIONS("metric=n:counter", "device-map=2=0,3=0"), "kernels", "sum"),
        "5.0 5.0");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, devices_are_paired_with_gpus, 0, COUNT_OF(cases));
    tcase_add_test(tests, doubt_is_an_error_that_lists_the_candidates);
    tcase_add_test(tests, a_file_that_numbers_them_alike_needs_no_map_but_takes_one);
    tcase_add_test(tests, gpus_of_one_device_share_its_counts);
}
