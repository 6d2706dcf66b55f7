#include "formats/json/fixtures.h"
#include "support/spans.h"

static tra_report *compared(tra_input *before, tra_input *after, const tra_options *options)
{
    tra_report *report;
    ASSERT_OK(tra_input_compare(before, after, options, &report));
    return keep_report(report);
}

static tra_report *compared_spans(const char *before, const char *after, const tra_options *options)
{
    return compared(input_of_trace(trace_of_spans(before)), input_of_trace(trace_of_spans(after)),
                    options);
}

START_TEST(changes_are_ordered_by_size_with_new_and_gone)
{
    tra_report *report = compared_spans("a[0,10] b[10,50] old[50,55]",
                                        "a[0,10] a[10,20] b[20,30] young[30,31]", NULL);
    ck_assert_str_eq(
        cells(table_in(report, "changes"),
              "name,before_ns,after_ns,delta_ns,ratio,before_count,after_count,status"),
        "b,40,10,-30,0.25,1,1,- a,10,20,10,2.0,1,2,- old,5,0,-5,0.0,1,0,gone "
        "young,0,1,1,-,0,1,new");
    ck_assert_str_eq(
        cells(table_in(report, "overview"), "before_ns,after_ns,largest_growth_ns,exceeded"),
        "55,31,10,-");
}
END_TEST

START_TEST(stacks_and_self_time_can_be_compared)
{
    tra_report *report = compared_spans("m[0,9] x[0,1] | x[0,4]", "m[0,9] x[0,3] | x[0,4]",
                                        OPTIONS("by=stack", "measure=self", "top=2"));
    ck_assert_str_eq(cells(table_in(report, "changes"), "stack,delta_ns"), "m,-2 m;x,2");
}
END_TEST

START_TEST(the_limit_is_on_the_whole_and_on_each_entry)
{
    static const char *const cases[][2] = {{"a[0,52] b[60,113]", "0"},
                                           {"a[0,53] b[60,113]", "1"},
                                           {"a[0,56] b[60,70]", "1"},
                                           {"a[0,50] b[60,110] tiny[200,201]", "0"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        tra_report *report =
            compared_spans("a[0,50] b[50,100]", cases[i][0], OPTIONS("fail-above=5%", "top=1"));
        ck_assert_str_eq(cells(table_in(report, "overview"), "exceeded"), cases[i][1]);
    }
}
END_TEST

START_TEST(the_limit_compares_like_with_like)
{
    const char *columns = "before_ns,after_ns,exceeded";
    tra_report *recursing = compared_spans("f[0,100]", "f[0,80] f[10,70]", OPTIONS("fail-above=5"));
    ck_assert_str_eq(cells(table_in(recursing, "overview"), columns), "100,80,0");
    tra_report *watched =
        compared_spans("f[0,100] g[0,99]", "f[0,101] g[0,100]", OPTIONS("fail-above=5", "name=f"));
    ck_assert_str_eq(cells(table_in(watched, "overview"), columns), "100,101,0");
    tra_input *input = input_of_trace(trace_of_spans("f[0,1]"));
    ASSERT_FAILS(tra_input_compare(input, input, OPTIONS("fail-above=5", "name=g"), &watched),
                 TRA_ERROR_NO_DATA, "no growth to check");
}
END_TEST

static tra_input *write_build(const char *folder, int instantiation_us)
{
    write_text(printed("%s/a.json", folder),
               json(printed("{'traceEvents':[{'ph':'X','ts':1,'dur':%d,'name':'InstantiateClass','"
                            "args':{'detail':'V<%s>'}},"
                            "{'ph':'X','ts':0,'dur':%d,'name':'Frontend'},{'ph':'X','ts':0,'dur':%"
                            "d,'name':'ExecuteCompiler'}]}",
                            instantiation_us, folder, instantiation_us + 2, instantiation_us + 3)));
    return input_of_path(scratch_path(folder));
}

static tra_input *other_side;

static tra_error *compare_with_other(tra_input *input, const tra_options *options,
                                     tra_report **report)
{
    return tra_input_compare(input, other_side, options, report);
}

START_TEST(builds_are_compared_by_set_unit_or_file)
{
    tra_input *before = write_build("old", 10), *after = write_build("new/", 25);
    ck_assert_str_eq(cells(table_in(compared(before, after, OPTIONS("by=template_set")), "changes"),
                           "template_set,delta_ns"),
                     "V<$>,15000");
    ck_assert_str_eq(
        cells(table_in(compared(before, after, OPTIONS("by=unit")), "changes"), "delta_ns,status"),
        "15000,-");
    ck_assert_str_eq(
        cells(table_in(compared(before, after, OPTIONS("by=file", "measure=self")), "changes"),
              "file,delta_ns"),
        "a.json,15000");
    ck_assert_str_eq(
        cells(table_in(compared(before, after, OPTIONS("by=template", "name=V<old*")), "changes"),
              "template,status"),
        "V<old>,gone");
    tra_input *renamed =
        input_of_path(write_text("b.json", read_file(scratch_path("new/a.json"), NULL)));
    ck_assert_str_eq(cells(table_in(compared(input_of_path(scratch_path("old/a.json")), renamed,
                                             OPTIONS("by=unit")),
                                    "changes"),
                           "unit,delta_ns"),
                     "b,15000");
    other_side = after;
    fail_each_allocation_of_report(compare_with_other, before, OPTIONS("by=stack"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, changes_are_ordered_by_size_with_new_and_gone);
    tcase_add_test(tests, stacks_and_self_time_can_be_compared);
    tcase_add_test(tests, the_limit_is_on_the_whole_and_on_each_entry);
    tcase_add_test(tests, the_limit_compares_like_with_like);
    tcase_add_test(tests, builds_are_compared_by_set_unit_or_file);
}
