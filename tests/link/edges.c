/* Edges: from flows and links, through timelines and traces in memory, and back. */
#include "formats/json/fixtures.h"
#include "support/random.h"

static const char *edges_with(tra_input *input, const tra_options *options, const char *columns)
{
    return cells(table_from(tra_input_list_events, input, options), columns);
}

static const char *edges_in(tra_input *input)
{
    return edges_with(input, OPTIONS("table=edges"), "kind,from_name,to_name");
}

static const char *span(const char *name, int tid, int start, int length, const char *more)
{
    return printed("{'ph':'X','name':'%s','pid':1,'tid':%d,'ts':%d,'dur':%d%s},", name, tid, start,
                   length, more);
}

static const char *flow(char phase, const char *name, int id, int tid, int time)
{
    return printed("{'ph':'%c','cat':'c','name':'%s','id':%d,'pid':1,'tid':%d,'ts':%d,'bp':'e'},",
                   phase, name, id, tid, time);
}

/* A, B, C and D each on a thread of its own, 20 us apart, and then these events. */
#define FOUR_SPANS(...) four_spans((const char *[]){__VA_ARGS__, NULL})
static tra_input *four_spans(const char *const *events)
{
    const char *text = printed("[%s%s%s%s", span("A", 1, 0, 10, ""), span("B", 2, 20, 10, ""),
                               span("C", 3, 40, 10, ""), span("D", 4, 60, 10, ""));
    for (; *events; events++)
        text = printed("%s%s", text, *events);
    return input_of_json(printed("%s]", text));
}

static tra_input *written_and_read(tra_input *input, const tra_options *options)
{
    return input_of_path(converted(input, options, "out.json"));
}

START_TEST(flows_keep_their_direction)
{
    tra_input *input =
        FOUR_SPANS(flow('s', "x", 1, 1, 5), flow('f', "x", 1, 2, 25), flow('s', "x", 2, 2, 26),
                   flow('f', "x", 2, 3, 45), flow('s', "x", 3, 4, 65), flow('f', "x", 3, 3, 46));
    const char *columns = "kind,name,from_name,to_name,from_id,to_id,from_ns,to_ns";
    const char *want = "flow,x,A,B,0,1,5000,25000 flow,x,B,C,1,2,26000,45000 "
                       "flow,x,D,C,3,2,65000,46000";
    ck_assert_str_eq(edges_with(input, OPTIONS("table=edges"), columns), want);
    ck_assert_str_eq(edges_with(written_and_read(input, NULL), OPTIONS("table=edges"), columns),
                     want);
    ck_assert_str_eq(spans_in(input, "link"), "- - - -");
}
END_TEST

START_TEST(steps_make_a_chain)
{
    ck_assert_str_eq(edges_in(FOUR_SPANS(flow('f', "x", 1, 4, 65), flow('t', "x", 1, 3, 45),
                                         flow('t', "x", 1, 2, 25), flow('s', "x", 1, 1, 5))),
                     "flow,A,B flow,B,C flow,C,D");
    ck_assert_str_eq(edges_in(FOUR_SPANS(flow('t', "x", 1, 2, 25), flow('f', "x", 1, 3, 45))),
                     "flow,B,C");
}
END_TEST

START_TEST(an_id_may_be_used_again_or_under_another_name)
{
    ck_assert_str_eq(edges_in(FOUR_SPANS(flow('s', "x", 1, 1, 5), flow('f', "x", 1, 2, 25),
                                         flow('s', "x", 1, 3, 45), flow('f', "x", 1, 4, 65))),
                     "flow,A,B flow,C,D");
    ck_assert_str_eq(edges_in(FOUR_SPANS(flow('s', "x", 1, 1, 5), flow('s', "y", 1, 2, 25),
                                         flow('f', "x", 1, 3, 45), flow('f', "y", 1, 4, 65))),
                     "flow,A,C flow,B,D");
}
END_TEST

START_TEST(ends_without_a_partner_or_a_span_are_counted)
{
    tra_input *input = FOUR_SPANS(flow('s', "x", 1, 1, 5), flow('f', "x", 2, 2, 25),
                                  flow('s', "x", 3, 3, 45), flow('f', "x", 3, 4, 99));
    ck_assert_str_eq(edges_in(input), "");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_UNMATCHED), 3);
}
END_TEST

START_TEST(bound_flows_name_their_own_spans)
{
    const char *text =
        printed("[%s%s%s%s]", span("post", 1, 0, 10, ",'bind_id':'0xa','flow_out':true"),
                span("child", 1, 0, 5, ""),
                span("relay", 2, 20, 5, ",'bind_id':'0xa','flow_in':true,'flow_out':true"),
                span("run", 3, 30, 5, ",'bind_id':'0xa','flow_in':true"));
    ck_assert_str_eq(edges_in(input_of_json(text)), "flow,post,relay flow,relay,run");
    ck_assert_str_eq(edges_in(written_and_read(input_of_json(text), NULL)),
                     "flow,post,relay flow,relay,run");
}
END_TEST

START_TEST(a_flow_to_gpu_work_is_a_launch_with_a_link)
{
    const char *text = printed("[%s%s%s%s]", span("call", 1, 0, 10, ""),
                               span("gemm", 2, 20, 10, ",'cat':'kernel'"), flow('s', "x", 1, 1, 5),
                               flow('f', "x", 1, 2, 20));
    ck_assert_str_eq(edges_in(input_of_json(text)), "launch,call,gemm");
    const tra_table *spans = table_from(tra_input_list_events, input_of_json(text), NULL);
    ck_assert_int_gt(cell_int(spans, 0, "link"), 0);
    ck_assert_int_eq(cell_int(spans, 0, "link"), cell_int(spans, 1, "link"));
}
END_TEST

START_TEST(a_flow_does_not_take_work_from_its_launch)
{
    const char *text = printed("[%s%s%s%s%s]", span("op", 3, 0, 50, ""),
                               span("call", 1, 5, 5, ",'args':{'correlation':7}"),
                               span("gemm", 2, 20, 10, ",'cat':'kernel','args':{'correlation':7}"),
                               flow('s', "x", 1, 3, 1), flow('f', "x", 1, 2, 20));
    ck_assert_str_eq(edges_in(input_of_json(text)), "flow,op,gemm launch,call,gemm");
}
END_TEST

START_TEST(filters_keep_the_edges_of_a_span_but_draw_only_whole_ones)
{
    tra_input *input = FOUR_SPANS(flow('s', "x", 1, 1, 5), flow('t', "x", 1, 2, 25),
                                  flow('t', "x", 1, 3, 45), flow('f', "x", 1, 4, 65));
    ck_assert_str_eq(edges_with(input, OPTIONS("table=edges", "name=B"), "from_name,to_name"),
                     "A,B B,C");
    ck_assert_str_eq(edges_with(input, OPTIONS("table=edges", "top=1"), "from_name,to_name"),
                     "A,B");
    ck_assert_str_eq(edges_in(written_and_read(input, OPTIONS("name=A", "name=C", "name=D"))),
                     "flow,C,D");
}
END_TEST

START_TEST(a_reader_gives_the_edges_in_one_table)
{
    tra_reader *reader;
    tra_table *table;
    ASSERT_OK(tra_reader_open(FOUR_SPANS(flow('s', "x", 1, 1, 5), flow('f', "x", 1, 2, 25)),
                              OPTIONS("table=edges"), &reader));
    ASSERT_OK(tra_reader_next_table(reader, &table));
    ck_assert_str_eq(cells(keep_table(table), "from_name,to_name"), "A,B");
    ASSERT_OK(tra_reader_next_table(reader, &table));
    ck_assert_ptr_null(table);
    tra_reader_free(reader);
}
END_TEST

/* Release 1.0 wrote every edge as a shared link, and a flow of the category "launch". */
START_TEST(links_that_release_1_0_wrote_stay_edges)
{
    tra_input *input = input_of_json(
        "[{'ph':'M','pid':1,'tid':1,'name':'tra.track','args':{}},"
        "{'ph':'X','pid':1,'tid':1,'ts':0,'dur':5,'name':'call','args':{'tra.kind':'region','tra."
        "link':4}},"
        "{'ph':'s','pid':1,'tid':1,'ts':0,'cat':'launch','name':'launch','id':2},"
        "{'ph':'M','pid':1,'tid':2,'name':'tra.track','args':{}},"
        "{'ph':'X','pid':1,'tid':2,'ts':6,'dur':5,'name':'other','args':{'tra.kind':'region','tra."
        "link':4}},"
        "{'ph':'f','pid':1,'tid':2,'ts':6,'cat':'launch','name':'launch','id':2,'bp':'e'},"
        "{'ph':'M','pid':2,'tid':3,'name':'tra.track','args':{'queue':true,'device':0}},"
        "{'ph':'X','pid':2,'tid':3,'ts':9,'dur':5,'name':'gemm','args':{'tra.kind':'kernel','tra."
        "link':4}}]");
    ck_assert_str_eq(edges_in(input), "flow,call,other launch,call,gemm");
}
END_TEST

enum {
    RANDOM_SPANS = 40,
    THREADS = 3
};

/* Spans s0, s1... on threads, many of them nested with equal starts, and a few kernels. */
static tra_trace *random_trace(uint64_t seed, const char **want)
{
    tra_trace *trace;
    int32_t track;
    ASSERT_OK(tra_trace_new("mine", &trace));
    for (int i = 0; i <= THREADS; i++)
        ASSERT_OK(tra_trace_add_track(trace, i < THREADS ? TRA_TRACK_STACK : TRA_TRACK_QUEUE, "t",
                                      "p", NULL, i < THREADS ? TRA_NULL_INT : 0, &track));
    for (int i = 0; i < RANDOM_SPANS; i++) {
        bool is_kernel = i % 4 == 3;
        int64_t start = (int64_t)random_below(&seed, 8) * 100;
        ASSERT_OK(tra_trace_add_span(
            trace, is_kernel ? THREADS : (int32_t)random_below(&seed, THREADS),
            is_kernel ? TRA_KIND_KERNEL : TRA_KIND_REGION, printed("s%d", i), NULL, NULL, start,
            start + (int64_t)random_below(&seed, 200), 0, TRA_NULL_INT));
    }
    static const char *const kinds[] = {"launch", "flow", "message", "fork", "depends", "contains"};
    for (int to = 1; to < RANDOM_SPANS; to++) {
        int from = (int)random_below(&seed, to) / 4 * 4;
        int kind = to % 4 == 3 ? TRA_EDGE_LAUNCH : 1 + (int)random_below(&seed, 5);
        ASSERT_OK(tra_trace_add_edge(trace, kind, NULL, from, to));
        want[to] = printed("%s,s%d,s%d ", kinds[kind], from, to);
    }
    return keep_trace(trace);
}

START_TEST(a_callers_edges_survive_loading_and_writing)
{
    const char *want[RANDOM_SPANS];
    tra_input *input = input_of_trace(random_trace((uint64_t)_i, want));
    tra_trace *loaded;
    ASSERT_OK(tra_input_load(input, NULL, &loaded));
    tra_input *ways[] = {input, input_of_trace(keep_trace(loaded)), written_and_read(input, NULL)};
    for (int way = 0; way < COUNT_OF(ways); way++) {
        const tra_table *table =
            table_from(tra_input_list_events, ways[way], OPTIONS("table=edges"));
        const char *got = printed("%s ", cells(table, "kind,from_name,to_name"));
        ck_assert_int_eq(tra_table_row_count(table), RANDOM_SPANS - 1);
        for (int to = 1; to < RANDOM_SPANS; to++)
            ASSERT_CONTAINS(got, want[to]);
    }
}
END_TEST

START_TEST(a_callers_wrong_edges_are_refused)
{
    const char *want[RANDOM_SPANS];
    tra_trace *trace = random_trace(1, want);
    ASSERT_FAILS(tra_trace_add_edge(trace, 99, NULL, 0, 1), TRA_ERROR_ARGUMENT, "kind of edge");
    ASSERT_FAILS(tra_trace_add_edge(trace, TRA_EDGE_FLOW, NULL, 0, RANDOM_SPANS),
                 TRA_ERROR_ARGUMENT, "no such span");
    ASSERT_FAILS(tra_trace_add_edge(trace, TRA_EDGE_FLOW, NULL, 2, 2), TRA_ERROR_ARGUMENT,
                 "two spans");
    ASSERT_FAILS(tra_trace_add_edge(trace, TRA_EDGE_LAUNCH, NULL, 0, 1), TRA_ERROR_ARGUMENT,
                 "kernel or a copy");
    ASSERT_FAILS(tra_trace_add_edge(trace, TRA_EDGE_LAUNCH, NULL, 1, 3), TRA_ERROR_ARGUMENT,
                 "another launch");
}
END_TEST

START_TEST(running_out_of_memory_is_an_error)
{
    const char *want[RANDOM_SPANS];
    fail_each_allocation_of_table(tra_input_list_events, input_of_trace(random_trace(2, want)),
                                  OPTIONS("table=edges"));
    fail_each_allocation_of_table(
        tra_input_list_events,
        FOUR_SPANS(flow('s', "x", 1, 1, 5), flow('f', "x", 1, 2, 25), flow('s', "y", 1, 1, 6),
                   "{'ph':'f','cat':'c','name':'y','id':1,'pid':1,'tid':9,'ts':70},",
                   span("gemm", 9, 80, 1, ",'cat':'kernel','args':{'correlation':3}")),
        OPTIONS("table=edges"));
}
END_TEST

START_TEST(a_span_may_end_a_flow_and_start_the_next_with_its_id)
{
    ck_assert_str_eq(edges_in(FOUR_SPANS(flow('s', "x", 1, 1, 0), flow('f', "x", 1, 2, 20),
                                         flow('s', "x", 1, 2, 20), flow('f', "x", 1, 3, 40),
                                         flow('s', "x", 1, 3, 40), flow('f', "x", 1, 4, 60))),
                     "flow,A,B flow,B,C flow,C,D");
}
END_TEST

START_TEST(a_flow_bound_to_a_begin_is_not_its_childs)
{
    const char *text =
        printed("[{'ph':'B','name':'post','pid':1,'tid':1,'ts':0,'bind_id':1,'flow_out':true},%s"
                "{'ph':'E','pid':1,'tid':1,'ts':10},%s]",
                span("child", 1, 0, 5, ""), span("run", 2, 30, 5, ",'bind_id':1,'flow_in':true"));
    ck_assert_str_eq(edges_in(input_of_json(text)), "flow,post,run");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, flows_keep_their_direction);
    tcase_add_test(tests, steps_make_a_chain);
    tcase_add_test(tests, an_id_may_be_used_again_or_under_another_name);
    tcase_add_test(tests, ends_without_a_partner_or_a_span_are_counted);
    tcase_add_test(tests, bound_flows_name_their_own_spans);
    tcase_add_test(tests, a_flow_to_gpu_work_is_a_launch_with_a_link);
    tcase_add_test(tests, a_flow_does_not_take_work_from_its_launch);
    tcase_add_test(tests, filters_keep_the_edges_of_a_span_but_draw_only_whole_ones);
    tcase_add_test(tests, a_reader_gives_the_edges_in_one_table);
    tcase_add_test(tests, links_that_release_1_0_wrote_stay_edges);
    tcase_add_loop_test(tests, a_callers_edges_survive_loading_and_writing, 1, 21);
    tcase_add_test(tests, a_callers_wrong_edges_are_refused);
    tcase_add_test(tests, running_out_of_memory_is_an_error);
    tcase_add_test(tests, a_span_may_end_a_flow_and_start_the_next_with_its_id);
    tcase_add_test(tests, a_flow_bound_to_a_begin_is_not_its_childs);
}
