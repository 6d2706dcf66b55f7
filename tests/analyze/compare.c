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

/* A unit with one header, one lambda and a count of Clang's. */
static void write_unit(const char *name, const char *checkout, int length_us, int count)
{
    write_text(
        name,
        json(printed("[{'ph':'X','ts':1,'dur':5,'name':'Source','args':{'detail':'%s/inc/a.h'}},"
                     "{'ph':'X','ts':6,'dur':2,'name':'InstantiateFunction','args':{'detail':"
                     "'f<(lambda at %s/a.cpp:1:2)>'}},"
                     "{'ph':'X','ts':0,'dur':%d,'name':'ExecuteCompiler'},{'ph':'X','ts':0,"
                     "'dur':1,'tid':2,'name':'Total ParseClass','args':{'count':%d,'avg ms':0}}]",
                     checkout, checkout, length_us, count)));
}

static const char *compared_cells(const char *before, const char *after, const tra_options *options,
                                  const char *table, const char *columns)
{
    other_side = input_of_path(scratch_path(after));
    return cells(
        table_in(compared(input_of_path(scratch_path(before)), other_side, options), table),
        columns);
}

START_TEST(a_new_unit_renames_no_other)
{
    write_unit("before/CMakeFiles/app.dir/a.json", "", 10, 1);
    write_unit("after/CMakeFiles/app.dir/a.json", "", 10, 1);
    ck_assert_str_eq(
        compared_cells("before", "after", OPTIONS("by=unit"), "changes", "unit,status"),
        "CMakeFiles/app.dir/a,-");
    write_unit("after/tool/b.json", "", 10, 1);
    ck_assert_str_eq(
        compared_cells("before", "after", OPTIONS("by=unit"), "changes", "unit,status"),
        "tool/b,new CMakeFiles/app.dir/a,-");
    ck_assert_str_eq(
        compared_cells("before", "after", OPTIONS("by=target"), "changes", "target,delta_ns"),
        "(unknown),10000 app,0");
}
END_TEST

START_TEST(two_checkouts_are_matched_by_a_path_map)
{
    write_unit("old/a.json", "/ci/job-1", 10, 1);
    write_unit("new/a.json", "/ci/job-10", 10, 1);
    static const char *const keys[][2] = {{"header", "inc/a.h,-"},
                                          {"template", "f<(lambda at a.cpp:1:2)>,-"}};
    for (int i = 0; i < COUNT_OF(keys); i++) {
        const char *by = printed("by=%s", keys[i][0]), *columns = printed("%s,status", keys[i][0]);
        ck_assert_str_eq(compared_cells("old", "new", OPTIONS(by), "changes", "status"),
                         "gone new");
        ASSERT_CONTAINS(diagnostic_messages(other_side), "'path-map' to /ci/job-1=/ci/job-10");
        ck_assert_str_eq(compared_cells("old", "new", OPTIONS(by, "path-map=/ci/job-1=/ci/job-10"),
                                        "changes", "status"),
                         "-");
        ck_assert_str_eq(
            compared_cells("old", "new",
                           OPTIONS(by, "path-map=/ci/job-1=.", "path-map=/ci/job-10/="), "changes",
                           columns),
            keys[i][1]);
        ck_assert_int_eq(diagnostic_count(other_side, TRA_DIAGNOSTIC_PATHS_DIFFER), 0);
    }
    fail_each_allocation_of_report(compare_with_other, input_of_path(scratch_path("old")),
                                   OPTIONS("by=header", "path-map=/ci=/x", "fail-above=1us"));
}
END_TEST

START_TEST(counts_and_absolute_limits_list_every_failure)
{
    for (int i = 0; i < 3; i++) {
        write_unit(printed("old/%d.json", i), "", 100, 100);
        write_unit(printed("new/%d.json", i), "", 130 - 10 * i, 100 + 10 * i);
    }
    static const char *const cases[][4] = {
        {"measure=total", "fail-above=15us", "fail-above=0%", "0 1"},
        {"measure=total", "fail-above=15us", "fail-above=8%", "0"},
        {"measure=count", "fail-above=0events", "top=1", "2 1"},
        {"measure=count", "fail-above=5%", "top=1", "2"},
        {"measure=count", "fail-above=30 events", "top=1", ""},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const tra_options *options = OPTIONS("by=unit", cases[i][0], cases[i][1], cases[i][2]);
        ck_assert_str_eq(compared_cells("old", "new", options, "failures", "unit"), cases[i][3]);
        ck_assert_str_eq(compared_cells("old", "new", options, "overview", "exceeded"),
                         *cases[i][3] ? "1" : "0");
    }
    compared_cells("old", "new", OPTIONS("by=template", "measure=count"), "changes", "delta_count");
    ck_assert_int_eq(diagnostic_count(other_side, TRA_DIAGNOSTIC_UNSTEADY_COUNTS), 1);
    tra_report *report;
    ASSERT_FAILS(compare_with_other(other_side, OPTIONS("measure=count", "fail-above=2s"), &report),
                 TRA_ERROR_ARGUMENT, "500events");
}
END_TEST

START_TEST(a_saved_report_serves_as_either_side)
{
    write_unit("out/dir/a.json", "", 10, 7);
    char *text;
    ASSERT_OK(tra_report_render(
        report_from(tra_input_analyze_build, input_of_path(scratch_path("out")), NULL),
        OPTIONS("format=json"), &text));
    write_text("saved.json", text);
    tra_text_free(text);
    ck_assert_str_eq(compared_cells("saved.json", "out", OPTIONS("measure=count"), "changes",
                                    "unit,before_count,delta_count"),
                     "dir/a,7,0");
    ck_assert_str_eq(
        compared_cells("out", "saved.json", OPTIONS("by=header"), "changes", "header,delta_ns"),
        "/inc/a.h,0");
    fail_each_allocation_of_report(compare_with_other, input_of_path(scratch_path("out")), NULL);
    const char *old =
        json("{'overview':[{'units':2,'traces':2}],'units':[{'unit':'dir/a','total_ns':4000}]}");
    write_text("1.0.json", old);
    ck_assert_str_eq(compared_cells("out", "1.0.json", NULL, "changes", "delta_ns"), "-6000");
    ASSERT_CONTAINS(diagnostic_messages(other_side), "only 1 of its 2 units");
    tra_input *build = input_of_path(scratch_path("out"));
    tra_report *report;
    ASSERT_FAILS(compare_with_other(build, OPTIONS("measure=count"), &report), TRA_ERROR_NO_DATA,
                 "no count");
    ASSERT_FAILS(compare_with_other(build, OPTIONS("by=name"), &report), TRA_ERROR_ARGUMENT,
                 "only by unit");
    write_bytes("1.0.json", old, strlen(old) - 2);
    ASSERT_FAILS(compare_with_other(build, NULL, &report), TRA_ERROR_DAMAGED, "cut short");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, changes_are_ordered_by_size_with_new_and_gone);
    tcase_add_test(tests, stacks_and_self_time_can_be_compared);
    tcase_add_test(tests, the_limit_is_on_the_whole_and_on_each_entry);
    tcase_add_test(tests, the_limit_compares_like_with_like);
    tcase_add_test(tests, builds_are_compared_by_set_unit_or_file);
    tcase_add_test(tests, a_new_unit_renames_no_other);
    tcase_add_test(tests, two_checkouts_are_matched_by_a_path_map);
    tcase_add_test(tests, counts_and_absolute_limits_list_every_failure);
    tcase_add_test(tests, a_saved_report_serves_as_either_side);
}
