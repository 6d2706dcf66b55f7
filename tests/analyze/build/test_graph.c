/* The tables that come from a build's graph. */
#include "fixtures.h"

#include "analyze/build/shown.h"

#include <stdlib.h>
#include <unistd.h>

#define RULES "rule cc\n  depfile = $out.d\nrule ld\n"

static const char *table_of(tra_input *input, const tra_options *options, const char *name,
                            const char *columns)
{
    return cells(table_in(report_from(tra_input_analyze_build, input, options), name), columns);
}

/* gen.h (2 ms) precedes a.o (10) and b.o (3), and c.o (4) needs neither; then lib.a (1) and app
 * (2). */
static tra_input *small_build(const char *more)
{
    write_text("out/build.ninja",
               printed(RULES
                       "build gen.h: ld ../gen.in\nbuild ready: phony || gen.h\n"
                       "build a.o: cc ../src/a.c || ready\nbuild b.o: cc ../src/b.c || ready\n"
                       "build c.o: cc ../c.cc\nbuild lib.a: ld a.o b.o\nbuild app: ld c.o | lib.a\n"
                       "build install: ld app\n  pool = console\ndefault app\n%s",
                       more));
    write_text("out/a.o.d", "a.o: ../src/a.c ../src/x.h gen.h /usr/include/s.h\n");
    write_text("out/c.o.d", "c.o: ../c.cc ../src/x.h\n");
    write_text("out/.ninja_log",
               "# ninja log v5\n0\t2\t0\tgen.h\t1\n0\t4\t0\tc.o\t2\n4\t7\t0\tb.o\t3\n"
               "2\t12\t0\ta.o\t4\n12\t13\t0\tlib.a\t5\n13\t15\t0\tapp\t6\n"
               "15\t99\t0\tinstall\t7\n");
    return input_of_path(scratch_path("out"));
}

START_TEST(the_critical_path_and_slack)
{
    tra_input *input = small_build("");
    ck_assert_str_eq(table_cells(input, "critical_path", "output,duration_ns,start_ns", "top=1"),
                     "gen.h,2000,0 a.o,10000,2000 lib.a,1000,12000 app,2000,13000");
    ck_assert_str_eq(diagnostic_messages(input), "");
    const char *slack = table_cells(input, "commands", "output,slack_ns", NULL);
    ASSERT_CONTAINS(slack, "install,- a.o,0 ");
    ASSERT_CONTAINS(slack, "b.o,7000");
    ASSERT_CONTAINS(slack, "c.o,9000");
    const char *text = digest_of(input, OPTIONS("width=0"));
    ASSERT_CONTAINS(text, "On 2 jobs it would take 15.0 ms, and more cores would not help");
    ASSERT_CONTAINS(text, "split ../src/a.c");
    fail_each_allocation_of_report(tra_input_analyze_build, input, OPTIONS("by=target"));
}
END_TEST

START_TEST(each_command_takes_its_latest_time_over_all_runs)
{
    tra_input *input = small_build("");
    write_text("out/.ninja_log", printed("%s0\t30\t0\tc.o\t2\n30\t32\t0\tapp\t6\n",
                                         read_file(scratch_path("out/.ninja_log"), NULL)));
    ck_assert_str_eq(table_cells(input, "critical_path", "output", NULL), "c.o app");
    ck_assert_str_eq(table_cells(input, "jobs", "wall_ns", "jobs=1"), "48000");
}
END_TEST

START_TEST(jobs_follow_pools_and_the_order_of_ninja)
{
    ck_assert_str_eq(table_cells(small_build(""), "jobs", "jobs,wall_ns", NULL), "1,22000 2,15000");
    write_text("p/build.ninja", RULES "pool one\n  depth = 1\nbuild a: ld\n  pool = one\n"
                                      "build b: ld\n  pool = one\nbuild c: ld\nbuild d: ld c\n");
    const char *rows = "0\t4\t0\ta\t1\n0\t5\t0\tb\t2\n0\t6\t0\tc\t3\n6\t8\t0\td\t4\n";
    write_text("p/.ninja_log", printed("# ninja log v5\n%s", rows));
    tra_input *input = input_of_path(scratch_path("p"));
    ck_assert_str_eq(table_cells(input, "jobs", "jobs,wall_ns", "jobs=64"), "64,9000");
    ASSERT_CONTAINS(digest_of(input, OPTIONS("width=0")), "its pools hold commands back");
    write_text("p/build.ninja", RULES "build a: ld\nbuild b: ld\nbuild c: ld\nbuild d: ld c\n");
    ck_assert_str_eq(table_cells(input, "jobs", "wall_ns", "jobs=2"), "12000");
    write_text("p/.ninja_log", printed("# ninja log v6\n%s", rows));
    ck_assert_str_eq(table_cells(input, "jobs", "wall_ns", "jobs=2"), "9000");
}
END_TEST

START_TEST(a_wide_build_is_not_told_to_split_a_unit)
{
    const char *graph = RULES, *log = "# ninja log v5\n";
    for (int i = 0; i < 300; i++) {
        graph = printed("%sbuild %d.o: cc %d.c\n", graph, i, i);
        log = printed("%s%d\t%d\t0\t%d.o\t%x\n", log, i, i + 1, i, i);
    }
    write_text("out/build.ninja", graph);
    write_text("out/.ninja_log", log);
    ASSERT_CONTAINS(digest_of(input_of_path(scratch_path("out")), OPTIONS("width=0")),
                    "On 128 jobs it would take 3.00 ms, and yet more cores would help.\n");
}
END_TEST

START_TEST(a_touch_passes_through_all_but_order_only_inputs)
{
    tra_input *input = small_build("");
    const char *columns = "file,units,commands,rebuild_ns";
    ck_assert_str_eq(table_cells(input, "touch", columns, NULL),
                     "../src/x.h,2,4,17000 ../gen.in,1,4,15000 ../src/a.c,1,3,13000 "
                     "/usr/include/s.h,1,3,13000 ../c.cc,1,2,6000 ../src/b.c,1,3,6000");
    ck_assert_str_eq(
        table_cells(input, "touch", "file", printed("project=%s", scratch_path("src"))),
        "../src/x.h ../src/a.c ../src/b.c");
    const tra_options *changed =
        OPTIONS("touch=src/b.c", printed("touch=%s", scratch_path("c.cc")), "touch=README");
    ck_assert_str_eq(table_of(input, changed, "touch", "file,commands"),
                     "(together),4 ../c.cc,2 ../src/b.c,3 README,0");
    ASSERT_CONTAINS(diagnostic_messages(input), "no command of the build reads 'README'");
    fail_each_allocation_of_report(tra_input_analyze_build, input, changed);
}
END_TEST

/* More files than one word has bits, against following each alone. */
START_TEST(touch_agrees_with_following_each_file)
{
    enum {
        FILES = 150,
        STEPS = 90
    };
    static bool reaches[FILES][STEPS];
    uint64_t state = 1 + (uint64_t)_i;
    const char *graph = RULES, *log = "# ninja log v5\n";
    memset(reaches, 0, sizeof reaches);
    for (int step = 0; step < STEPS; step++) {
        graph = printed("%sbuild s%d: ld", graph, step);
        for (int i = 0; i < 5; i++) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            int pick = (int)(state >> 40), is_step = step && i < 2;
            graph = printed("%s %c%d", graph, is_step ? 's' : 'f', pick % (is_step ? step : FILES));
            for (int file = 0; file < FILES; file++)
                reaches[file][step] |= is_step ? reaches[file][pick % step] : file == pick % FILES;
        }
        graph = printed("%s\n", graph);
        log = printed("%s0\t%d\t0\ts%d\t%x\n", log, step + 1, step, step);
    }
    write_text("out/build.ninja", graph);
    write_text("out/.ninja_log", log);
    tra_table *table = table_in(
        report_from(tra_input_analyze_build, input_of_path(scratch_path("out")), NULL), "touch");
    for (int file = 0; file < FILES; file++) {
        int64_t time = 0;
        for (int step = 0; step < STEPS; step++)
            time += reaches[file][step] ? (step + 1) * INT64_C(1000000) : 0;
        if (time)
            ck_assert_int_eq(
                cell_int(table, row_of(table, "file", printed("f%d", file)), "rebuild_ns"), time);
    }
}
END_TEST

START_TEST(a_faulty_graph_is_warned_of_and_the_rest_is_reported)
{
    tra_input *input = small_build("build ../gen.in: ld app\n");
    ck_assert_str_ne(table_cells(input, "critical_path", "output", NULL), "");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_GRAPH_CYCLE), 1);
    ASSERT_CONTAINS(diagnostic_messages(input), "no time is known for 1 of the graph's 7");
    input = small_build("include gone.ninja\n");
    ck_assert_str_eq(table_cells(input, "critical_path", "output", NULL), "gen.h a.o lib.a app");
    tra_report *report;
    ASSERT_FAILS(tra_input_analyze_build(input, OPTIONS("strict=1"), &report), TRA_ERROR_DAMAGED,
                 "gone.ninja");
    write_text("out/build.ninja", RULES "build app: ld other.o\n");
    ck_assert_str_eq(table_cells(input, "overview", "commands", NULL), "7");
    ck_assert_str_eq(table_cells(input, "critical_path", "output", NULL), "");
    ASSERT_CONTAINS(diagnostic_messages(input), "the log belongs to another graph");
    unlink(scratch_path("out/build.ninja"));
    ck_assert_str_eq(table_cells(input, "jobs", "jobs", NULL), "");
    ASSERT_CONTAINS(diagnostic_messages(input), "need build.ninja");
}
END_TEST

START_TEST(builddir_moves_the_log)
{
    write_text("p/build.ninja", RULES "builddir = o\nbuild o/a.o: cc a.c\n");
    write_text("p/o/.ninja_log", "# ninja log v5\n0\t4\t0\to/a.o\t1\n");
    WRITE_TRACE("p/o/a.json", 19, {"ExecuteCompiler", NULL, 0, 100});
    tra_input *input = input_of_path(scratch_path("p"));
    ck_assert_str_eq(table_cells(input, "critical_path", "output", NULL), "o/a.o");
    ck_assert_str_eq(table_cells(input, "units", "output,source", NULL), "o/a.o,a.c");
}
END_TEST

START_TEST(dependencies_are_edges_and_mark_the_timeline)
{
    small_build("");
    tra_input *log = input_of_path(scratch_path("out/.ninja_log"));
    ck_assert_str_eq(cells(table_from(tra_input_list_events, log, OPTIONS("table=edges")),
                           "kind,from_name,to_name"),
                     "depends,gen.h,a.o depends,gen.h,b.o depends,a.o,lib.a depends,lib.a,app "
                     "depends,c.o,app depends,b.o,lib.a");
    ASSERT_OK(tra_input_write_timeline(log, NULL, scratch_path("timeline.json")));
    ck_assert_str_eq(
        cells(table_from(tra_input_list_events, input_of_path(scratch_path("timeline.json")),
                         OPTIONS("table=edges")),
              "name,from_name,to_name"),
        "critical path,gen.h,a.o critical path,a.o,lib.a critical path,lib.a,app");
    ASSERT_CONTAINS(read_file(scratch_path("timeline.json"), NULL), "\"slack_ns\":7000000");
    fail_each_allocation_of_table(tra_input_list_events, log, OPTIONS("table=edges"));
}
END_TEST

START_TEST(a_reader_finds_dependencies_after_its_input_is_gone)
{
    small_build("");
    tra_input *log;
    tra_reader *reader;
    tra_table *edges;
    ASSERT_OK(tra_input_new(&log));
    ASSERT_OK(tra_input_add_path(log, scratch_path("out/.ninja_log")));
    ASSERT_OK(tra_reader_open(log, OPTIONS("table=edges"), &reader));
    tra_input_free(log);
    ASSERT_OK(tra_reader_next_table(reader, &edges));
    ck_assert_int_eq(tra_table_row_count(edges), 6);
    tra_table_free(edges);
    tra_reader_free(reader);
}
END_TEST

START_TEST(the_compile_timeline_marks_the_critical_path_past_hidden_commands)
{
    tra_input *input = small_build("");
    tra_job job;
    tra_shown_commands shown = {0};
    ASSERT_OK(tra_shown_commands_begin_job(&job, input, OPTIONS("include-linking=1")));
    ASSERT_OK(tra_shown_commands_load(&shown, &job, 2000000));
    const tra_trace *trace = &shown.trace;
    const char *path = "";
    for (size_t i = 0; i < trace->edges.count; i++) {
        const tra_edge *edge = &trace->edges.items[i];
        const tra_span *from = &trace->spans.items[edge->from], *to = &trace->spans.items[edge->to];
        ck_assert_int_eq(edge->from_ns, from->end);
        tra_text tail = tra_trace_name(trace, from->name), head = tra_trace_name(trace, to->name);
        ck_assert(tail.data && head.data);
        path = printed("%s%s>%s ", path, tail.data, head.data);
    }
    ck_assert_str_eq(path, "gen.h>a.o a.o>app ");
    tra_shown_commands_release(&shown);
    ASSERT_OK(tra_job_end(&job, NULL));
    ASSERT_OK(tra_input_write_compile_timeline(input, NULL, scratch_path("page.html")));
    ASSERT_CONTAINS(read_file(scratch_path("page.html"), NULL), "on the critical path");
}
END_TEST

START_TEST(a_unit_is_not_split_while_others_are_as_slow)
{
    write_text("out/build.ninja", RULES "build a.o: cc a.c\nbuild b.o: cc b.c\n");
    write_text("out/.ninja_log", "# ninja log v5\n0\t95\t0\tb.o\t1\n0\t100\t0\ta.o\t2\n");
    tra_input *input = input_of_path(scratch_path("out"));
    ASSERT_CONTAINS(digest_of(input, OPTIONS("width=0")),
                    "help. Its longest command is a.c, but others are about as slow: a chain "
                    "without it takes 95.0 ms.");
    write_text("out/.ninja_log", "# ninja log v5\n0\t60\t0\tb.o\t1\n0\t100\t0\ta.o\t2\n");
    ASSERT_CONTAINS(digest_of(input, OPTIONS("width=0")),
                    "split a.c, which takes 100 ms; the longest chain without it takes 60.0 ms.");
}
END_TEST

static void write_compile(const char *name)
{
    WRITE_TRACE(name, 19, {"ExecuteCompiler", NULL, 0, 100});
}

static const char *edges_by_reader(tra_input *input)
{
    tra_reader *reader;
    tra_table *table;
    ASSERT_OK(tra_reader_open(input, OPTIONS("table=edges"), &reader));
    ASSERT_OK(tra_reader_next_table(reader, &table));
    const char *text = table ? cells(table, "kind,from_id,to_id") : "";
    tra_table_free(table);
    tra_reader_free(reader);
    return text;
}

START_TEST(a_reader_gives_the_edges_of_a_build_folder)
{
    write_text("out/build.ninja", RULES "build a.o: cc a.c\nbuild app: ld a.o\n");
    write_text("out/.ninja_log", "# ninja log v5\n0\t4\t0\ta.o\t1\n4\t5\t0\tapp\t2\n");
    tra_input *input = input_of_path(scratch_path("out"));
    ck_assert_str_eq(edges_by_reader(input), "depends,0,1");
    write_compile("out/a.json");
    ck_assert_str_eq(edges_by_reader(input), "depends,1,2 contains,1,0");
}
END_TEST

START_TEST(under_make_compiles_depend_on_precompiled_headers)
{
    const char *const files[][2] = {{"a", "a.o: a.c all.h.c all.h"},
                                    {"all.h", "all.h.pch: all.h.c all.h"},
                                    {"b", "b.o: b.c all.h m.pcm"},
                                    {"m", "m.pcm: m.cppm"}};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        write_compile(printed("p/%s.json", files[i][0]));
        write_text(printed("p/%s.d", files[i][0]), files[i][1]);
    }
    tra_input *input = input_of_path(scratch_path("p"));
    ck_assert_str_eq(edges_by_reader(input), "depends,1,0 depends,3,2");
    fail_each_allocation_of_table(tra_input_list_events, input, OPTIONS("table=edges"));
}
END_TEST

START_TEST(traces_of_deleted_sources_and_probes_are_left_out)
{
    tra_input *input = small_build("build k.ll: cc k.c\n");
    write_compile("out/a.json");
    write_compile("out/k.json");
    write_compile("out/deleted.json");
    write_compile("out/app-direct.json");
    write_compile("out/external/e.json");
    write_text("out/external/Makefile", "");
    ck_assert_str_eq(table_cells(input, "units", "unit", NULL), "a app-direct external/e k");
    ASSERT_CONTAINS(diagnostic_messages(input), "deleted.json: left out");
    small_build("build k.ll: cc k.c\nflags = -ftime-trace=traces\n");
    write_compile("out/traces/b.json");
    write_compile("out/traces/CMakeCXXCompilerABI.cpp.json");
    WRITE_TRACE("out/traces/src.cxx.json", 19, {"ExecuteCompiler", NULL, 0, 100},
                {"OptModule", "/out/CMakeFiles/CMakeScratch/TryCompile-1/src.cxx", 5, 9});
    ck_assert_str_eq(table_cells(input, "units", "unit", NULL),
                     "a app-direct external/e k traces/b");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_LEFT_OVER_TRACE), 1);
}
END_TEST

START_TEST(traces_that_were_not_read_or_not_rebuilt_are_told_apart)
{
    tra_input *input = small_build("");
    write_compile("out/a.json");
    write_compile("out/c.json");
    ck_assert_str_eq(table_cells(input, "overview", "untraced_commands", NULL), "1");
    ck_assert_str_eq(
        table_cells(input, "overview", "untraced_commands,unexplained_ns", "files=a.json"),
        "-,9900");
    write_text("out/.ninja_log",
               printed("%s0\t3\t0\tc.o\t2\n", read_file(scratch_path("out/.ninja_log"), NULL)));
    ck_assert_str_eq(table_cells(input, "overview", "units,total_ns,run_units,run_total_ns", NULL),
                     "2,200,1,100");
    ASSERT_CONTAINS(digest_of(input, OPTIONS("width=0")), "this run wrote those of 1 unit");
}
END_TEST

/* Each of two folders has its own config.h, and they share one header. */
static tra_input *recursive_make(void)
{
    for (int folder = 'a'; folder <= 'b'; folder++) {
        WRITE_TRACE(printed("p/%c/x.json", folder), 19, {"ExecuteCompiler", NULL, 0, 100},
                    {"Source", "config.h", 0, 20},
                    {"Source", folder == 'a' ? "shared.h" : "../a/shared.h", 20, 50});
        write_text(printed("p/%c/x.o", folder), "");
        write_text(printed("p/%c/x.c", folder), "");
    }
    return input_of_path(scratch_path("p"));
}

START_TEST(relative_headers_are_resolved_or_warned_of)
{
    tra_input *input = recursive_make();
    ck_assert_str_eq(table_cells(input, "headers", "units", NULL), "2 1 1");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_RELATIVE_PATHS), 1);
    write_text("p/compile_commands.json",
               "[{\"directory\":\"/moved/a\",\"file\":\"x.c\",\"command\":\"cc -c x.c\"},"
               "{\"directory\":\"/moved/b\",\"file\":\"x.c\",\"command\":\"cc -c x.c -o x.o\"}]");
    ck_assert_str_eq(table_cells(input, "headers", "name,units", NULL),
                     "/moved/a/shared.h,2 /moved/a/config.h,1 /moved/b/config.h,1");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_RELATIVE_PATHS), 0);
    unlink(scratch_path("p/compile_commands.json"));
    write_text("p/a/x.d", "x.o: x.c config.h shared.h\n");
    write_text("p/b/deps/x.d", "x.o: x.c config.h ../a/shared.h\n");
    const char *here =
        printed("path-map=%s=.", (char *)keep(realpath(scratch_path("p"), NULL), free));
    ck_assert_str_eq(table_cells(input, "headers", "name,units", here),
                     "a/shared.h,2 a/config.h,1 b/config.h,1");
    ASSERT_CONTAINS(table_cells(input, "touch", "file,units,rebuild_ns", here),
                    "a/shared.h,2,200 ");
    fail_each_allocation_of_report(tra_input_analyze_build, input, OPTIONS(here));
    unlink(scratch_path("p/a/x.json"));
    unlink(scratch_path("p/b/x.json"));
    ASSERT_CONTAINS(table_cells(input, "touch", "file,units,rebuild_ns", here),
                    "a/shared.h,2,- a/config.h,1,-");
}
END_TEST

/* one.c includes a.h. two.c also includes b.h, which is too quick to be in a trace. */
static tra_input *two_ways_to_a_header(void)
{
    write_text("p/build.ninja", RULES "build one.o: cc one.c\nbuild two.o: cc two.c\n");
    write_text("p/one.c", "#include \"inc/a.h\"\n");
    write_text("p/two.c", "#include \"inc/a.h\"\n#include <b.h>\n");
    write_text("p/inc/a.h", "// a\n  #  include \"heavy.h\" // why\n");
    write_text("p/inc/b.h", "#include <inc/heavy.h>\n#include \"b.h\"\n");
    write_text("p/inc/heavy.h",
               "#include \"../leaf.h\"\n#include \"a.h\"\n#include \"absent.h\"\n");
    write_text("p/leaf.h", "");
    write_text("p/one.o.d", "one.o: one.c inc/a.h inc/heavy.h leaf.h\n");
    write_text("p/two.o.d", "two.o: two.c inc/a.h inc/heavy.h leaf.h inc/b.h\n");
    for (int i = 0; i < 2; i++)
        WRITE_TRACE(i ? "p/two.json" : "p/one.json", 19, {"ExecuteCompiler", NULL, 0, 500},
                    {"Source", "inc/a.h", 0, 111}, {"Source", "./inc/heavy.h", 1, 111},
                    {"Source", "inc/../leaf.h", 11, 111});
    return input_of_path(scratch_path("p"));
}

START_TEST(only_the_last_way_to_a_header_saves_time)
{
    tra_input *input = two_ways_to_a_header();
    const char *root = keep(realpath(scratch_path("p"), NULL), free);
    ck_assert_str_eq(table_cells(input, "includes", "includer,line,included,units,saving_ns", NULL),
                     printed("%s/inc/heavy.h,1,%s/leaf.h,2,200 %s/one.c,1,%s/inc/a.h,1,111 "
                             "%s/inc/a.h,2,%s/inc/heavy.h,1,110",
                             root, root, root, root, root, root));
    ASSERT_CONTAINS(digest_of(input, NULL), "Lines to remove");
    fail_each_allocation_of_report(tra_input_analyze_build, input, OPTIONS("table=includes"));
    unlink(scratch_path("p/inc/b.h"));
    ck_assert_str_eq(table_cells(input, "includes", "units,saving_ns", NULL), "1,111 1,110 1,100");
    ASSERT_CONTAINS(diagnostic_messages(input), "b.h: 'includes' leaves out a unit");
}
END_TEST

START_TEST(traces_in_a_folder_of_their_own_are_matched_by_name_and_source)
{
    tra_input *input = two_ways_to_a_header();
    const char *includes = table_cells(input, "includes", "line,units,saving_ns", NULL);
    write_text("p/build.ninja", RULES "flags = -ftime-trace=../traces\nbuild one.o: cc one.c\n"
                                      "build two.o: cc two.c\nbuild x/same.o: cc x/same.c\n"
                                      "build y/same.o: cc y/same.c\n");
    write_text("p/.ninja_log", "# ninja log v5\n0\t1\t0\tone.o\t1\n0\t2\t0\ttwo.o\t2\n"
                               "0\t3\t0\ty/same.o\t3\n0\t4\t0\tx/same.o\t4\n");
    WRITE_TRACE("traces/same.json", 19, {"ExecuteCompiler", NULL, 0, 100},
                {"OptModule", "./x/same.c", 5, 9});
    ck_assert_int_eq(rename(scratch_path("p/one.json"), scratch_path("traces/one.json")), 0);
    ck_assert_int_eq(rename(scratch_path("p/two.json"), scratch_path("traces/two.json")), 0);
    ASSERT_OK(tra_input_add_path(input, scratch_path("traces")));
    ck_assert_str_eq(table_cells(input, "includes", "line,units,saving_ns", NULL), includes);
    ck_assert_str_eq(table_cells(input, "units", "output", NULL), "one.o two.o x/same.o");
    ASSERT_CONTAINS(diagnostic_messages(input), "overwrite each other's trace");
    fail_each_allocation_of_report(tra_input_analyze_build, input, OPTIONS("table=units"));
}
END_TEST

START_TEST(groups_add_up)
{
    tra_input *input = two_ways_to_a_header();
    ck_assert_str_eq(table_cells(input, "groups", "name,count,self_ns", "by=directory"),
                     ".,4,978 inc,4,22");
    ck_assert_str_eq(table_cells(input, "groups", "name,self_ns", "by=extension"), ".c,778 .h,222");
    WRITE_TRACE("n/CMakeFiles/app.dir/a.json", 19, {"ExecuteCompiler", NULL, 0, 100},
                {"InstantiateClass", "geo::Box<std::string>", 0, 30},
                {"InstantiateClass", "Plain<geo::Point>::Inner", 5, 10}, {"Backend", NULL, 50, 100},
                {"OptFunction", "_ZN3geo1fIiEESt6vectorIiSaIiEEv", 50, 60});
    input = input_of_path(scratch_path("n"));
    ck_assert_str_eq(table_cells(input, "groups", "name,self_ns", "by=namespace"),
                     "(parsing and the rest),60 geo,35 (global),5");
    ck_assert_str_eq(table_cells(input, "groups", "name,self_ns", "by=target"), "app,100");
    input = small_build("");
    ck_assert_str_eq(table_cells(input, "groups", "name,self_ns", "by=directory"),
                     ".,89000 ../src,13000 ..,4000");
    ASSERT_CONTAINS(table_cells(input, "groups", "name,count,self_ns", "by=target"),
                    "lib.a,3,14000 app,2,6000");
    tra_report *report;
    ASSERT_FAILS(tra_input_analyze_build(input, OPTIONS("table=groups", "by=name"), &report),
                 TRA_ERROR_ARGUMENT, "directory, target, namespace, extension");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_critical_path_and_slack);
    tcase_add_test(tests, each_command_takes_its_latest_time_over_all_runs);
    tcase_add_test(tests, jobs_follow_pools_and_the_order_of_ninja);
    tcase_add_test(tests, a_wide_build_is_not_told_to_split_a_unit);
    tcase_add_test(tests, a_touch_passes_through_all_but_order_only_inputs);
    tcase_add_loop_test(tests, touch_agrees_with_following_each_file, 0, 3);
    tcase_add_test(tests, a_faulty_graph_is_warned_of_and_the_rest_is_reported);
    tcase_add_test(tests, builddir_moves_the_log);
    tcase_add_test(tests, dependencies_are_edges_and_mark_the_timeline);
    tcase_add_test(tests, a_reader_finds_dependencies_after_its_input_is_gone);
    tcase_add_test(tests, traces_of_deleted_sources_and_probes_are_left_out);
    tcase_add_test(tests, traces_that_were_not_read_or_not_rebuilt_are_told_apart);
    tcase_add_test(tests, relative_headers_are_resolved_or_warned_of);
    tcase_add_test(tests, only_the_last_way_to_a_header_saves_time);
    tcase_add_test(tests, the_compile_timeline_marks_the_critical_path_past_hidden_commands);
    tcase_add_test(tests, a_unit_is_not_split_while_others_are_as_slow);
    tcase_add_test(tests, a_reader_gives_the_edges_of_a_build_folder);
    tcase_add_test(tests, under_make_compiles_depend_on_precompiled_headers);
    tcase_add_test(tests, traces_in_a_folder_of_their_own_are_matched_by_name_and_source);
    tcase_add_test(tests, groups_add_up);
}
