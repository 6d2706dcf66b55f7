#include "formats/graph/graph.h"
#include "support/support.h"

typedef tra_error *graph_reader(const tra_graph_reading *reading, tra_source *source);

static tra_graph graph;
static const char *warnings;

static void read_bytes(graph_reader read, tra_text bytes)
{
    tra_diagnostics list = {0};
    tra_buffer text = {0};
    tra_source *source = tra_source_from_memory("graph", bytes);
    ASSERT_OK(read(&(tra_graph_reading){&graph, scratch_path("."), 1 << 20, &list}, source));
    for (size_t i = 0; i < list.entries.count; i++)
        tra_diagnostic_print(&text, &list.entries.items[i]);
    warnings = printed("%s", tra_buffer_string(&text));
    tra_buffer_free(&text);
    tra_source_release(source);
    tra_diagnostics_free(&list);
}

/* "OUTPUTS<INPUTS|ORDER_ONLY" for each step, the recorded inputs first. It releases the graph. */
static const char *steps(void)
{
    const char *text = "";
    for (size_t i = 0; i < graph.steps.count; i++) {
        const tra_step *step = &graph.steps.items[i];
        for (uint32_t at = step->outputs; at < step->inputs; at++)
            text = printed("%s%s%s", text,
                           at > step->outputs ? ","
                           : i                ? " "
                                              : "",
                           tra_graph_path(&graph, graph.lists.items[at]).data);
        for (uint32_t at = 0; at < tra_step_input_count(step); at++)
            text = printed("%s%s%s", text,
                           at == tra_step_cause_count(step) ? "|"
                           : at                             ? ","
                                                            : "<",
                           tra_graph_path(&graph, tra_step_input(&graph, step, at)).data);
        if (step->pool)
            text = printed("%s@%d", text, (int)graph.pool_depths.items[step->pool]);
    }
    tra_graph_release(&graph);
    return text;
}

static const char *manifest(const char *text)
{
    read_bytes(tra_graph_read_manifest, tra_text_of(text));
    return steps();
}

START_TEST(statements_escapes_and_variables)
{
    static const char *const cases[][2] = {
        {"build a | b: r c | d || e |@ f", "a,b<c,d|e"},
        {"build a$ b$:$$: r ./x/../y//z", "a b:$<y/z"},
        {"build a: r b $\r\n    c$\r\n  d\r\n# build x: r $\nbuild e:r", "a<b,cd e"},
        {"v = 1\nw.x = $v$v\nv = 2\nbuild $v.o ${w.x}: r", "2.o,11"},
        {"v = file\nbuild $v: r $w\n  v = step\n  w = $v", "step<file"},
        {"pool p\n  depth = 3\nrule q\n  pool = $which\nbuild a: q\n  which = p\n"
         "build b: q\n  pool = console\nbuild c: q",
         "a@3 b@1 c"},
        {"build = 1\nbuild $build: phony", "1"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_str_eq(manifest(printed("rule r\n  command = $$x\n%s", cases[i][0])),
                         cases[i][1]);
        ck_assert_str_eq(warnings, "");
    }
}
END_TEST

START_TEST(included_files_and_their_scopes)
{
    write_text("same.ninja", "rule r\nv = same\n");
    write_text("sub/child.ninja", "build $v: r\nv = child\nbuild $v: r\n");
    write_text("m.dd", "ninja_dyndep_version = 1\nbuild m.o | m.mod: dyndep | other.mod\n");
    ck_assert_str_eq(manifest("include same.ninja\nsubninja sub/child.ninja\nbuild $v.2: r\n"
                              "build m.o: r m.f || m.dd\n  dyndep = m.dd\n"),
                     "same child same.2 m.o,m.mod<m.f,other.mod|m.dd");
    ck_assert_str_eq(warnings, "");
}
END_TEST

START_TEST(a_fault_is_named_and_the_rest_is_read)
{
    write_text("self.ninja", "include self.ninja\ninclude self.ninja\n");
    static const char *const cases[][3] = {
        {"include gone.ninja\nbuild a: unknown", "a", "'gone.ninja' is missing"},
        {"build a phony\nbuild b: phony", "b", "not OUTPUTS: RULE INPUTS"},
        {"build $%: phony\nbuild b: phony", "b", "graph"},
        {"nonsense\nbuild b: phony", "b", "no statement"},
        {"rule r\n  pool = $pool\nbuild a: r", "a", "in a circle"},
        {"build a: phony\ninclude self.ninja", "a", "include each other"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_str_eq(manifest(cases[i][0]), cases[i][1]);
        ASSERT_CONTAINS(warnings, cases[i][2]);
    }
    const char *doubling = "build a: phony\nv = xxxxxxxx\n";
    for (int i = 0; i < 60; i++)
        doubling = printed("%sv = $v$v\n", doubling);
    ck_assert_str_eq(manifest(doubling), "a");
    ASSERT_CONTAINS(warnings, "variables expand to over");
}
END_TEST

static void add_word(tra_buffer *log, uint32_t word, bool is_swapped)
{
    word = is_swapped ? __builtin_bswap32(word) : word;
    tra_buffer_add_text(log, TRA_KEY(word));
}

/* a.o needs x.h, then x.h and y.h; z.o is no longer built. */
static tra_text deps_log(uint32_t version, bool is_swapped)
{
    static const char *const paths[] = {"a.o", "x.h", "y.h", "z.o"};
    static const uint32_t lists[][4] = {{0, 1, 1}, {3, 1, 1}, {0, 2, 1, 2}};
    tra_buffer log = {0};
    tra_buffer_add_string(&log, "# ninjadeps\n");
    add_word(&log, version, is_swapped);
    for (uint32_t i = 0; i < TRA_COUNT(paths); i++) {
        add_word(&log, 8, is_swapped);
        tra_buffer_add(&log, paths[i], 4);
        add_word(&log, ~i, is_swapped);
    }
    for (size_t i = 0; i < TRA_COUNT(lists); i++) {
        add_word(&log, 0x80000000 | 4 * (version - 1 + lists[i][1]), is_swapped);
        add_word(&log, lists[i][0], is_swapped);
        tra_buffer_repeat(&log, 7, (size_t)4 * (version - 2));
        for (uint32_t at = 0; at < lists[i][1]; at++)
            add_word(&log, lists[i][2 + at], is_swapped);
    }
    return (tra_text){keep(log.data, free), log.size};
}

static const char *with_recorded(graph_reader read, tra_text bytes)
{
    read_bytes(tra_graph_read_manifest, TRA_TEXT("rule r\nbuild a.o: r a.c\n"));
    read_bytes(read, bytes);
    return steps();
}

START_TEST(the_last_whole_record_of_an_output_wins)
{
    tra_text log = deps_log(3 + _i % 2, _i / 2);
    ck_assert_str_eq(with_recorded(tra_graph_read_deps_log, log), "a.o<x.h,y.h,a.c");
    ck_assert_str_eq(warnings, "");
    log.size--;
    ck_assert_str_eq(with_recorded(tra_graph_read_deps_log, log), "a.o<x.h,a.c");
    ASSERT_CONTAINS(warnings, "cut short");
    while (log.size--)
        ASSERT_CONTAINS(with_recorded(tra_graph_read_deps_log, log), "a.c");
}
END_TEST

static tra_error *read_depfile(const tra_graph_reading *reading, tra_source *source)
{
    return tra_graph_read_depfile(reading, source, 0);
}

START_TEST(a_depfile_gives_its_first_rule)
{
    ck_assert_str_eq(
        with_recorded(
            read_depfile,
            TRA_TEXT("a.o a.d: \\\r\n my\\ x.h C:\\inc\\y.h \\\n ./$$z.h\n\nmy\\ x.h:\n")),
        "a.o<my x.h,C:/inc/y.h,$z.h,a.c");
    ck_assert_str_eq(with_recorded(read_depfile, TRA_TEXT("import std.stdio;\n")), "a.o<a.c");
}
END_TEST

START_TEST(compile_commands_give_outputs_and_folders)
{
    read_bytes(
        tra_graph_read_compile_commands,
        TRA_TEXT(
            "[{\"directory\":\"/p\",\"file\":\"a.c\",\"command\":\"cc -o o/a.o a.c\"},"
            "{\"arguments\":[\"cc\",\"-o\",\"b c.o\"],\"directory\":\"/q\",\"file\":\"../b.c\"},"
            "{\"directory\":\"/p\",\"file\":\"s/d.c\",\"command\":\"cc -c s/d.c\"}, {"));
    ck_assert_str_eq(steps(), "/p/o/a.o</p/a.c /q/b c.o</b.c /p/d.o</p/s/d.c");
    ASSERT_CONTAINS(warnings, "cut short");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, statements_escapes_and_variables);
    tcase_add_test(tests, included_files_and_their_scopes);
    tcase_add_test(tests, a_fault_is_named_and_the_rest_is_read);
    tcase_add_loop_test(tests, the_last_whole_record_of_an_output_wins, 0, 4);
    tcase_add_test(tests, a_depfile_gives_its_first_rule);
    tcase_add_test(tests, compile_commands_give_outputs_and_folders);
}
