#include "fixtures.h"

/* Two runs. In the first, a.o and b.o overlap for 2 ms, and nothing runs from 9 to 10. */
static const char two_runs[] = "# ninja log v5\n"
                               "0\t4\t0\ta.o\t1\n"
                               "2\t9\t0\tb.o\t2\n"
                               "10\t10\t0\tx.stamp\t3\n"
                               "10\t12\t0\tapp\t4\n"
                               "1\t7\t0\ta.o\t1\n";

START_TEST(runs_are_always_all_listed)
{
    tra_input *input = input_of_text(two_runs);
    ck_assert_str_eq(table_cells(input, "runs",
                                 "run,commands,wall_ns,lanes,total_ns,busy_ns,serial_ns,rule",
                                 "top=1"),
                     "1,4,12000,2,13000,11000,9000,order 2,1,6000,1,6000,6000,6000,order");
    tra_report *report = report_from(tra_input_analyze_build, input, NULL);
    ck_assert_double_eq(cell_real(table_in(report, "runs"), 0, "parallelism"), 13.0 / 12);
    ASSERT_CONTAINS(diagnostic_messages(input), "no Clang traces");
}
END_TEST

START_TEST(commands_share_the_wall_time)
{
    tra_input *input = input_of_text(two_runs);
    const char *columns = "output,start_ns,end_ns,weighted_ns";
    ck_assert_str_eq(table_cells(input, "commands", columns, NULL), "a.o,1000,7000,6000");
    ck_assert_str_eq(
        table_cells(input, "commands", columns, "run=1"),
        "b.o,2000,9000,6000 a.o,0,4000,3000 app,10000,12000,2000 x.stamp,10000,10000,0");
    ASSERT_CONTAINS(table_cells(input, "commands", columns, "run=all"), "a.o,13000,19000,6000");
    ck_assert_str_eq(
        table_cells(input, "output_types", "type,commands,total_ns,weighted_ns", "run=1"),
        "compile,2,11000,9000 link,1,2000,2000 other,1,0,0");
    ck_assert_str_eq(table_cells(input, "serial", "output,start_ns,end_ns", "run=1"),
                     "b.o,4000,9000 a.o,0,2000 app,10000,12000");
    ck_assert_str_eq(table_cells(input, "runs", "commands,wall_ns", "category=link"), "1,2000 0,0");
    tra_report *report;
    ASSERT_FAILS(tra_input_analyze_build(input, OPTIONS("run=3"), &report), TRA_ERROR_ARGUMENT,
                 "no run 3");
}
END_TEST

START_TEST(the_digest_of_a_log_alone)
{
    const char *text = digest_of(input_of_text(two_runs), OPTIONS("run=1"));
    ASSERT_CONTAINS(text, "Run 1 of 2 ran 4 commands in 12.0 ms");
    ASSERT_CONTAINS(text, "Stretches with one command running");
    ASSERT_CONTAINS(digest_of(input_of_text(two_runs), OPTIONS("run=all")),
                    "2 runs of ninja ran 5");
    fail_each_allocation_of_report(tra_input_analyze_build, input_of_text(two_runs), NULL);
}
END_TEST

START_TEST(a_trace_belongs_to_the_latest_command_that_made_its_object)
{
    write_text("out/.ninja_log", two_runs);
    WRITE_TRACE("out/a.json", 19, {"ExecuteCompiler", NULL, 0, 1500});
    tra_input *input = input_of_path(scratch_path("out"));
    ck_assert_str_eq(table_cells(input, "units", "unit,output,command_ns,unexplained_ns", "run=1"),
                     "a,a.o,6000,4500");
    ck_assert_str_eq(table_cells(input, "commands", "output,traced_ns,unexplained_ns", NULL),
                     "a.o,1500,4500");
    ck_assert_str_eq(table_cells(input, "overview", "unexplained_ns,untraced_commands", "run=all"),
                     "11500,1");
    ASSERT_CONTAINS(digest_of(input, OPTIONS("run=1")), "7.00 ms is in 1 command without a trace");
}
END_TEST

START_TEST(a_trace_longer_than_its_command_explains_nothing)
{
    write_text("out/.ninja_log", two_runs);
    WRITE_TRACE("out/a.json", 19, {"ExecuteCompiler", NULL, 0, 90000});
    tra_input *input = input_of_path(scratch_path("out"));
    ck_assert_str_eq(table_cells(input, "units", "output,unexplained_ns", NULL), "a.o,-");
    ASSERT_CONTAINS(diagnostic_messages(input), "the trace of a.o is longer than its command");
}
END_TEST

START_TEST(each_folder_joins_its_own_log)
{
    tra_input *input = new_input();
    for (int i = 1; i <= 2; i++) {
        write_text(printed("%d/.ninja_log", i),
                   printed("# ninja log v5\n0\t%d\t0\ta.o\t1\n", 4 * i));
        WRITE_TRACE(printed("%d/a.json", i), 19, {"ExecuteCompiler", NULL, 0, 100 * i});
        ASSERT_OK(tra_input_add_path(input, scratch_path(printed("%d", i))));
    }
    ck_assert_str_eq(table_cells(input, "units", "total_ns,command_ns", NULL), "200,8000 100,4000");
}
END_TEST

START_TEST(a_loaded_trace_gives_the_same_report)
{
    write_text("out/.ninja_log", two_runs);
    tra_input *files = input_of_path(scratch_path("out/.ninja_log"));
    ASSERT_OK(tra_input_add_path(files, WRITE_TRACE("out/a.json", 19, {"Frontend", NULL, 0, 1500},
                                                    {"Source", "a.h", 10, 20})));
    tra_trace *trace;
    ASSERT_OK(tra_input_load(files, OPTIONS("run=all"), &trace));
    ck_assert_str_eq(digest_of(input_of_trace(keep_trace(trace)), NULL), digest_of(files, NULL));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, runs_are_always_all_listed);
    tcase_add_test(tests, commands_share_the_wall_time);
    tcase_add_test(tests, the_digest_of_a_log_alone);
    tcase_add_test(tests, a_trace_belongs_to_the_latest_command_that_made_its_object);
    tcase_add_test(tests, a_trace_longer_than_its_command_explains_nothing);
    tcase_add_test(tests, each_folder_joins_its_own_log);
    tcase_add_test(tests, a_loaded_trace_gives_the_same_report);
}
