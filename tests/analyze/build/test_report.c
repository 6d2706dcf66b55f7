#include "base/demangle.h"
#include "fixtures.h"

#define COSTS "name,count,total_ns,self_ns,outer_ns,units"

static tra_input *two_units(int version)
{
    WRITE_TRACE("out/a.cpp.json", version, {"ExecuteCompiler", NULL, 0, 990},
                {"Frontend", NULL, 0, 500}, {"Source", "/inc/x/../big.h", 10, 210},
                {"Source", "/inc/small.h", 20, 70}, {"InstantiateFunction", "early<int>", 100, 120},
                {"Frontend", NULL, 500, 700}, {"InstantiateFunction", "f<int>", 510, 610},
                {"InstantiateClass", "R<2>", 520, 580}, {"InstantiateClass", "R<1>", 530, 550},
                {"Backend", NULL, 700, 980}, {"Optimizer", NULL, 700, 850},
                {"Adaptor", "[module]", 705, 845}, {"Inliner", "(_Z1fIiEvv)", 710, 760},
                {"Combine", "_Z1fIiEvv", 720, 750}, {"Combine", "main", 770, 780},
                {"Inliner", "(main, _Z1fIiEvv)", 790, 800}, {"OptModule", "a.cpp", 850, 970},
                {"OptFunction", "_Z1fIiEvv", 860, 900}, {"RunPass", "Select", 865, 890},
                {"OptFunction", "_Z1fIcEvv", 900, 907});
    WRITE_TRACE("out/sub/b.cpp.json", version, {"ExecuteCompiler", NULL, 0, 600},
                {"Frontend", NULL, 0, 590}, {"Source", "/inc/big.h", 10, 110},
                {"InstantiateFunction", "early<int>", 20, 30}, {"Source", "/inc/small.h", 120, 150},
                {"InstantiateFunction", "g<int>", 200, 400},
                {"InstantiateFunction", "f<int>", 210, 290});
    return input_of_path(scratch_path("out"));
}

START_TEST(units_by_phase)
{
    tra_input *input = two_units(19);
    ck_assert_str_eq(table_cells(input, "units", "unit,frontend_ns,backend_ns,total_ns", NULL),
                     "a.cpp,700,280,990 sub/b.cpp,590,0,600");
    ck_assert_str_eq(table_cells(input, "overview", "units,total_ns,commands,wall_ns", NULL),
                     "2,1590,0,-");
    ck_assert_str_eq(
        table_cells(input_of_path(scratch_path("out/sub/b.cpp.json")), "units", "unit", NULL),
        "b.cpp");
}
END_TEST

START_TEST(templates_and_their_sets)
{
    tra_input *input = two_units(19);
    ck_assert_str_eq(table_cells(input, "templates", COSTS, NULL),
                     "g<int>,1,200,120,200,1 f<int>,2,180,120,180,2 R<2>,1,60,40,60,1 "
                     "early<int>,2,30,30,30,2 R<1>,1,20,20,20,1");
    ck_assert_str_eq(table_cells(input, "template_sets", COSTS, "name=InstantiateClass"),
                     "R<$>,2,80,60,60,1");
    ck_assert_str_eq(table_cells(input, "templates", "name", "sort=self_ns"),
                     "f<int> g<int> R<2> early<int> R<1>");
    tra_report *report =
        report_from(tra_input_analyze_build, input, OPTIONS("sort=self_ns", "top=1"));
    ck_assert_str_eq(cells(table_in(report, "templates"), "name"), "f<int>");
}
END_TEST

START_TEST(headers_are_the_same_in_both_layouts)
{
    tra_input *input = two_units(_i);
    ck_assert_str_eq(table_cells(input, "headers", COSTS, NULL),
                     "/inc/big.h,2,300,250,300,2 /inc/small.h,2,80,80,80,2");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_APPROXIMATE), _i < 19);
    ck_assert_str_eq(
        table_cells(input, "include_chains", "name,via,root,count,total_ns,units", NULL),
        "/inc/big.h,-,-,2,300,2 /inc/small.h,big.h,/inc/big.h,1,50,1 "
        "/inc/small.h,-,-,1,30,1");
}
END_TEST

START_TEST(functions_include_their_passes)
{
    tra_input *input = two_units(19);
    const char *columns = "name,count,total_ns,codegen_ns";
    ck_assert_str_eq(table_cells(input, "functions", columns, NULL),
                     tra_can_demangle() ? "void f<int>(),1,90,40 main,1,10,0 void f<char>(),1,7,7"
                                        : "_Z1fIiEvv,1,90,40 main,1,10,0 _Z1fIcEvv,1,7,7");
    ck_assert_str_eq(table_cells(input, "function_sets", columns, NULL),
                     tra_can_demangle() ? "void f<$>(),2,97,47" : "");
    ck_assert_str_eq(table_cells(input, "passes", "name,count,total_ns,self_ns", NULL),
                     "Adaptor,1,140,70 Combine,2,40,40 Inliner,2,60,30 Select,1,25,25");
}
END_TEST

START_TEST(advice_counts_nothing_twice)
{
    /* small.h counts only outside big.h, and early<int> only as part of big.h. Only one unit
     * emits f<int>, but it is in just the units of big.h. */
    ck_assert_str_eq(
        table_cells(two_units(_i), "advice", "action,name,units,counted_ns,saving_ns", NULL),
        "precompile,/inc/big.h,2,480,240 precompile,/inc/small.h,2,30,15");
}
END_TEST

START_TEST(advice_sees_through_an_unshared_template)
{
    for (int i = 0; i < 2; i++)
        WRITE_TRACE(printed("out/%d.json", i), 19, {"InstantiateFunction", "top<int>", 0, 100},
                    {"InstantiateFunction", printed("own<%d>", i), 10, 90},
                    {"InstantiateFunction", printed("own_too<%d>", i), 20, 80},
                    {"InstantiateFunction", "leaf<int>", 30, 70}, {"Backend", NULL, 100, 200},
                    {"OptFunction", "_Z3topIiEvv", 100, 110},
                    {"OptFunction", "_Z4leafIiEvv", 110, 120});
    ck_assert_str_eq(
        table_cells(input_of_path(scratch_path("out")), "advice", "name,saving_ns", NULL),
        tra_can_demangle() ? "top<int>,110" : "");
}
END_TEST

START_TEST(extern_template_is_advised_only_where_it_can_work)
{
    for (int i = 0; i < 2; i++)
        WRITE_TRACE(printed("out/%d.json", i), 19, {"InstantiateFunction", "inlined<int>", 0, 10},
                    {"InstantiateFunction", "Box<int>::get<char>", 10, 20},
                    {"InstantiateFunction", "f<std::basic_string<char>, const char *, 3U>", 20, 30},
                    {"InstantiateFunction", "g<int>", 30, 40}, {"Backend", NULL, 100, 200},
                    {"OptFunction", "_ZN3BoxIiE3getIcEEvv", 100, 110},
                    {"OptFunction",
                     "_Z1fINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEPKcLj3EEvi", 110,
                     120},
                    {"OptFunction", "_Z1gIPiEvv", 120, 130});
    tra_input *input = input_of_path(scratch_path("out"));
    if (tra_can_demangle())
        ck_assert_str_eq(table_cells(input, "advice", "declaration", NULL),
                         "extern template void f<std::basic_string<char, std::char_traits<char>, "
                         "std::allocator<char> >, char const*, 3u>(int);");
    fail_each_allocation_of_report(tra_input_analyze_build, input, OPTIONS("table=digest"));
}
END_TEST

START_TEST(sources_locations_and_links)
{
    tra_input *input = two_units(19);
    ck_assert_str_eq(table_cells(input, "units", "source", NULL), "a.cpp -");
    ck_assert_str_eq(table_cells(input, "functions", "source", "top=1"), "a.cpp");
    write_text("out/c.json",
               "[{\"ph\":\"X\",\"ts\":0,\"dur\":900,\"name\":\"InstantiateClass\",\"args\":"
               "{\"detail\":\"V<int>\",\"file\":\"/inc/x/../v.h\",\"line\":7}}]");
    ck_assert_str_eq(table_cells(input, "templates", "name,file,line", "top=2"),
                     "V<int>,/inc/v.h,7 g<int>,-,-");
    WRITE_TRACE("out/app.time-trace", 19, {"ExecuteLinker", NULL, 0, 90}, {"LTO", NULL, 10, 70});
    ck_assert_str_eq(table_cells(input, "links", "output,total_ns,lto_ns", NULL), "app,90,60");
    ck_assert_str_eq(table_cells(input, "overview", "units,link_ns,lto_ns", NULL), "3,90,60");
    fail_each_allocation_of_report(tra_input_analyze_build, input, OPTIONS("table=templates"));
}
END_TEST

START_TEST(explain_names_units_and_roots)
{
    static const char *const cases[][2] = {
        {"explain=f<int>", "template,f<int>,a.cpp,-,1,100 template,f<int>,sub/b.cpp,g<int>,1,80"},
        {"explain=R<*", "template_set,R<$>,a.cpp,f<int>,1,60"},
        {"explain=small.h",
         "header,/inc/small.h,a.cpp,big.h,1,50 header,/inc/small.h,sub/b.cpp,-,1,30"},
        {"explain=absent", ""},
    };
    tra_input *input = two_units(19);
    for (int i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(
            table_cells(input, "explain", "kind,name,unit,via,count,total_ns", cases[i][0]),
            cases[i][1]);
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_NO_MATCH), 1);
    ASSERT_CONTAINS(digest_of(input, OPTIONS("explain=small.h")), "sub/b.cpp");
}
END_TEST

START_TEST(device_traces_are_parts_of_one_unit)
{
    static const char *const names[] = {
        "k.hip", "k-hip-amdgcn-amd-amdhsa-gfx906", "k-hip-amdgcn-amd-amdhsa-gfx90a",
        "sub/k-cuda-nvptx64-nvidia-cuda-sm_70", "sub/k-cuda-nvptx64-nvidia-cuda-sm_80"};
    for (int i = 0; i < COUNT_OF(names); i++)
        WRITE_TRACE(printed("out/%s.json", names[i]), 23, {"ExecuteCompiler", NULL, 0, 110},
                    {"InstantiateClass", "V<int>", 10, 20});
    tra_input *input = input_of_path(scratch_path("out"));
    ck_assert_str_eq(table_cells(input, "units", "unit,traces,total_ns,device_ns", "threads=3"),
                     "k.hip,3,330,220 sub/k,2,220,220");
    ck_assert_str_eq(table_cells(input, "templates", "name,count,units", "threads=3"),
                     "V<int>,5,2");
    ASSERT_CONTAINS(digest_of(input, NULL), "GPU code took 440 us");
    fail_each_allocation_of_report(tra_input_analyze_build, input, OPTIONS("table=templates"));
}
END_TEST

START_TEST(probes_and_other_traces_are_not_units)
{
    tra_input *input = two_units(19);
    WRITE_TRACE("out/CMakeFiles/3.25.1/CompilerIdCXX/a-CMakeCXXCompilerId.json", 19,
                {"ExecuteCompiler", NULL, 0, 10});
    const char *other = WRITE_TRACE("out/run.json", 19, {"main", NULL, 0, 10});
    ck_assert_str_eq(table_cells(input, "units", "unit", NULL), "a.cpp sub/b.cpp");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_SKIPPED_FILE), 1);
    tra_report *report;
    ASSERT_FAILS(tra_input_analyze_build(input_of_path(other), NULL, &report), TRA_ERROR_NO_DATA,
                 "run.json: there is neither");
}
END_TEST

START_TEST(a_missing_log_leaves_empty_tables_and_a_note)
{
    tra_input *input = two_units(19);
    ck_assert_str_eq(table_cells(input, "commands", "output", NULL), "");
    ASSERT_CONTAINS(diagnostic_messages(input), "no ninja log");
    table_cells(input, "units", "unit", NULL);
    ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

START_TEST(a_window_cuts_the_times)
{
    ck_assert_str_eq(table_cells(two_units(19), "templates", COSTS, "from=540us"),
                     "f<int>,1,70,30,70,1 R<2>,1,40,30,40,1 R<1>,1,10,10,10,1");
}
END_TEST

START_TEST(the_digest_leads_with_advice)
{
    const char *text = digest_of(two_units(19), NULL);
    ASSERT_CONTAINS(text, "Clang traced 2 units, which took 1.59 ms");
    ck_assert(strstr(text, "precompile") < strstr(text, "Slowest units"));
    ck_assert_ptr_null(strstr(text, "Commands"));
}
END_TEST

START_TEST(misuse_is_refused)
{
    tra_input *input = two_units(19);
    tra_report *report;
    static const char *const cases[][2] = {
        {"table=nope", "template_sets"}, {"table=explain", "needs"}, {"sort=nope", "self_ns"}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        ASSERT_FAILS(tra_input_analyze_build(input, OPTIONS(cases[i][0]), &report),
                     TRA_ERROR_ARGUMENT, cases[i][1]);
    ASSERT_FAILS(tra_input_analyze_build(NULL, NULL, &report), TRA_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(tra_input_analyze_build(input, NULL, NULL), TRA_ERROR_ARGUMENT, "NULL");
}
END_TEST

START_TEST(sums_that_overflow_are_reported)
{
    tra_trace *trace;
    int32_t track;
    ASSERT_OK(tra_trace_new("own", &trace));
    ASSERT_OK(tra_trace_add_track(keep_trace(trace), TRA_TRACK_STACK, "t", NULL, NULL, TRA_NULL_INT,
                                  &track));
    for (int i = 0; i < 5; i++)
        ASSERT_OK(tra_trace_add_span(trace, track, TRA_KIND_REGION, "InstantiateClass", NULL,
                                     "A<1>", i, INT64_MAX - 1 - i, 0, TRA_NULL_INT));
    tra_input *input = input_of_trace(trace);
    ck_assert_str_eq(table_cells(input, "templates", "count,total_ns,outer_ns", NULL),
                     "5,-,9223372036854775806");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_OVERFLOW), 1);
}
END_TEST

START_TEST(survives_running_out_of_memory)
{
    tra_input *input = two_units(19);
    write_text("out/.ninja_log", "# ninja log v5\n0\t2\t0\ta.cpp.o\t1\n1\t5\t0\tapp\t2\n");
    fail_each_allocation_of_report(tra_input_analyze_build, input,
                                   _i ? OPTIONS("table=explain", "explain=*") : OPTIONS("top=2"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, units_by_phase);
    tcase_add_test(tests, templates_and_their_sets);
    tcase_add_loop_test(tests, headers_are_the_same_in_both_layouts, 18, 20);
    tcase_add_test(tests, functions_include_their_passes);
    tcase_add_loop_test(tests, advice_counts_nothing_twice, 18, 20);
    tcase_add_test(tests, advice_sees_through_an_unshared_template);
    tcase_add_test(tests, explain_names_units_and_roots);
    tcase_add_test(tests, device_traces_are_parts_of_one_unit);
    tcase_add_test(tests, extern_template_is_advised_only_where_it_can_work);
    tcase_add_test(tests, sources_locations_and_links);
    tcase_add_test(tests, probes_and_other_traces_are_not_units);
    tcase_add_test(tests, a_missing_log_leaves_empty_tables_and_a_note);
    tcase_add_test(tests, a_window_cuts_the_times);
    tcase_add_test(tests, the_digest_leads_with_advice);
    tcase_add_test(tests, misuse_is_refused);
    tcase_add_test(tests, sums_that_overflow_are_reported);
    tcase_add_loop_test(tests, survives_running_out_of_memory, 0, 2);
}
