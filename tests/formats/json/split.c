/* One file on several threads, in small pieces, against the same file on one. */
#include "fixtures.h"
#include "model/options.h"
#include "outcome.h"
#include "support/random.h"

#include <sys/syscall.h>

#define PICK(seed, ...)                                                                            \
    ((const char *[]){__VA_ARGS__})[random_below(seed, COUNT_OF(((const char *[]){__VA_ARGS__})))]

/* A variety of file has the rare events before VALID_KINDS, or before DAMAGED_KINDS; one past that
 * also has the last event before it. */
enum {
    VALID_KINDS = 13,
    DAMAGED_KINDS = 16,
};

static void add_usual_event(tra_buffer *out, uint64_t *seed, int64_t time)
{
    int64_t what = random_below(seed, 8), id = time / 40 + 1;
    const char *where = what == 0 ? PICK(seed, "'pid':1,'tid':7", "'pid':0,'tid':7")
                                  : PICK(seed, "'pid':1,'tid':7", "'pid':1,'tid':7",
                                         "'pid':'[TP01] 4','tid':2", "'pid':3,'tid':'t'");
    if (what == 7) {
        tra_buffer_format(out, "{'ph':'%s',%s,'ts':%lld,'id':%lld,'cat':'%s','name':'f'%s}",
                          PICK(seed, "s", "t", "f"), where, (long long)time, (long long)id,
                          PICK(seed, "ac2g", "ac2g", "fwdbwd"), PICK(seed, "", ",'bp':'e'"));
        return;
    }
    tra_buffer_format(
        out, "{'ph': 'X',%s, 'cat':'%s','name':'%s%d',\n 'ts':%lld,'dur':%d,'args':{%s", where,
        what == 0 ? PICK(seed, "kernel", "kernel", "gpu_memcpy", "gpu_user_annotation")
                  : PICK(seed, "cpu_op", "cuda_runtime", "user_annotation", ""),
        PICK(seed, "aten::mm", "Memcpy HtoD", "a\\n\\'b", "x},{\\'ph\\':\\'X\\',\\'ts\\':1},{"),
        (int)random_below(seed, 3), (long long)time / 50 * 50, 50 * (int)random_below(seed, 3),
        PICK(seed, "'device':0", "'detail':'a<b>'", "'dims':[[1, 2], []]",
             "'desc':'KernelExecution'",
             "'inner':[{'ph':'X','ts':1,'dur':1},{'ph':'X','ts':2,'dur':1},{'ph':'i','ts':3}]"));
    if (what < 3)
        tra_buffer_format(out, ",'correlation':%lld", (long long)id << (time % 23 ? 0 : 37));
    tra_buffer_add_string(out, time % 11 ? "}}" : PICK(seed, ",'rank':1}}", ",'rank':2}}"));
}

/* Times are coarse, so that the order of events has to break ties. Each of these changes what later
 * events mean, or is left to yajl or the recovery. */
static void add_rare_event(tra_buffer *out, uint64_t *seed, int64_t time, int64_t variety)
{
    static const char *const starts[] = {
        "'ph':'B','pid':1,'tid':7,'name':'b'",
        "'ph':'E','pid':1,'tid':7",
        "'ph':'b','pid':1,'tid':7,'id':1,'cat':'Source','name':'Source'",
        "'ph':'e','pid':1,'tid':7,'id':1,'cat':'Source'",
        "'ph':'C','pid':1,'name':'clock','args':{'a':1,'b':2}",
        "'ph':'i','pid':1,'tid':7,'name':'[memory]','args':{'Total Allocated':8,'Device Id':0}",
        "'ph':'X','pid':1,'tid':7,'dur':9,'bind_id':1,'flow_in':true,'flow_out':true",
        "'ph':'X','pid':1,'tid':7,'dur':9,'name':'\\u00e9'",
        "'ph':'X','pid':1,'tid':7,'dur':9,'name':'InstantiateClass'",
        "'ph':'X','pid':1,'tid':7,'dur':9,'name':'own','args':{'tra.link':5,'tra.kind':'marker'}",
        "'ph':'X','pid':1,'tid':7,'dur':-1,'name':'negative'",
        "'ph':'M','pid':1,'tid':7,'name':'thread_name','args':{'name':'main'}",
        "'name':'no phase'",
        "'ph':'X','pid':1,'tid':7,'dur':9,'name':'C:\\x','args':{'loss':NaN}",
        "'ph':'X','pid':1,'tid':7,'dur':9,'name':'a 'quoted' word'",
        "'ph':'X','pid':1,'tid':7,'dur':9,'args':{'open':[1,2",
        "'ph':'M','pid':1,'name':'process_name','args':{'name':'GPU0'}",
        "'ph':'M','pid':3,'name':'process_name','args':{'name':'/device:GPU:1/stream:2 Compute'}",
        "'ph':'M','pid':1,'tid':7,'name':'tra.track','args':{'queue':true}",
    };
    int64_t kind = random_below(seed, variety);
    tra_buffer_format(out, "{%s,'ts':%lld}", starts[kind < DAMAGED_KINDS ? kind : variety - 1],
                      (long long)time / 50 * 50);
}

static tra_text made_file(uint64_t *seed, int events, int64_t variety)
{
    tra_buffer out = {0};
    bool is_bare = random_below(seed, 4) == 0;
    const char *comma = PICK(seed, ",", ",\n  ", "\r\n, ");
    int64_t rarity = 4 << random_below(seed, 5);
    tra_buffer_add_string(&out, is_bare ? "[" : "{'host_name':'h','traceEvents':[");
    for (int i = 0; i < events; i++) {
        bool lacks_comma = i == 0 || (variety > VALID_KINDS && random_below(seed, 300) == 0);
        tra_buffer_add_string(&out, lacks_comma ? "" : comma);
        if (random_below(seed, rarity))
            add_usual_event(&out, seed, 10 * (int64_t)i);
        else
            add_rare_event(&out, seed, 10 * (int64_t)i, variety);
    }
    tra_buffer_add_string(&out, is_bare ? "]"
                                        : "],'after':[{'ph':'X','ts':1,'dur':1},{'ph':'X','ts':2,"
                                          "'dur':1},{'ph':'X','ts':3,'dur':1}]}");
    tra_buffer_add_string(&out, random_below(seed, 8) ? "" : "text after the end");
    tra_text file = tra_text_of(json(tra_buffer_string(&out)));
    tra_buffer_free(&out);
    return file;
}

static tra_text gzipped(tra_text file)
{
    tra_text packed;
    packed.data = read_file(write_gzip("a.gz", file.data, file.size), &packed.size);
    return packed;
}

static void assert_split_changes_nothing(outcome_call *call, tra_text file, const char *setting,
                                         uint64_t *seed)
{
    tra_options *split = OPTIONS(setting, printed("threads=%d", 2 + (int)random_below(seed, 3)));
    split->piece_bytes = (size_t)(100 + random_below(seed, 1 << (8 + random_below(seed, 7))));
    tra_buffer one = outcome_of(call, file, OPTIONS(setting, "threads=1"), true);
    tra_buffer many = outcome_of(call, file, split, true);
    const char *expected = tra_buffer_string(&one), *got = tra_buffer_string(&many);
    size_t same = 0;
    while (expected[same] && expected[same] == got[same])
        same++;
    size_t from = same > 200 ? same - 200 : 0;
    ck_assert_msg(expected[same] == got[same], "%s, pieces of %zu:\n%.400s\n%.400s", setting,
                  split->piece_bytes, expected + from, got + from);
    tra_buffer_free(&one);
    tra_buffer_free(&many);
}

START_TEST(results_and_warnings_are_those_of_one_thread)
{
    uint64_t seed = (uint64_t)_i;
    tra_text file = made_file(&seed, 600, _i % 3 ? DAMAGED_KINDS + _i / 3 % 4 : VALID_KINDS);
    if (_i % 4 == 1)
        file = gzipped(file);
    if (_i % 5 == 2)
        file.size -= (size_t)random_below(&seed, (int64_t)file.size / 2);
    static const char *const tables[] = {"spans", "edges", "samples", "tracks", "metadata"};
    for (int i = 0; i < COUNT_OF(tables); i++)
        assert_split_changes_nothing(tra_input_list_events, file, printed("table=%s", tables[i]),
                                     &seed);
    static const char *const summaries[] = {
        "by=track,category", "percentiles=1",  "across=track", "across=rank", "sum=correlation",
        "sum=absent",        "where=device=0", "name=absent",  "from=3ms",    "by=detail"};
    assert_split_changes_nothing(tra_input_summarize, file, summaries[_i % COUNT_OF(summaries)],
                                 &seed);
    assert_split_changes_nothing(tra_input_summarize, file, "by=name", &seed);
    assert_split_changes_nothing(tra_input_summarize, file, "by=stack", &seed);
    assert_split_changes_nothing(tra_input_summarize, file, "strict=1", &seed);
    assert_split_changes_nothing(tra_input_rank_events, file, "top=40", &seed);
}
END_TEST

START_TEST(a_limit_is_met_at_the_same_place)
{
    uint64_t seed = (uint64_t)_i;
    assert_split_changes_nothing(tra_input_summarize, made_file(&seed, 300, VALID_KINDS),
                                 _i % 2 ? "max-string=24" : "max-string=150", &seed);
}
END_TEST

START_TEST(pieces_of_the_usual_size_lose_nothing)
{
    const char *file =
        repeated("[", "{'ph':'X','pid':1,'tid':1,'name':'f','ts':1,'dur':2},", 60000, "{}]");
    tra_table *table = table_from(tra_input_summarize, input_of_path(write_text("a.json", file)),
                                  OPTIONS("threads=4"));
    ck_assert_str_eq(cells(table, "name,count,self_ns"), "f,60000,2000");
}
END_TEST

/* Only the calling thread's allocations fail, which does all the work if no other can start. */
START_TEST(running_out_of_memory_is_an_error)
{
    uint64_t seed = 1;
    tra_text file = made_file(&seed, 60, VALID_KINDS);
    tra_options *options = OPTIONS("threads=2");
    options->piece_bytes = 2000;
    forbid_system_call(SYS_clone3);
    fail_each_allocation_of_table(_i ? tra_input_summarize : tra_input_list_events,
                                  input_of_bytes(file.data, file.size), options);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, results_and_warnings_are_those_of_one_thread, 0, 60);
    tcase_add_loop_test(tests, a_limit_is_met_at_the_same_place, 0, 4);
    tcase_add_test(tests, pieces_of_the_usual_size_lose_nothing);
    tcase_add_loop_test(tests, running_out_of_memory_is_an_error, 0, 2);
}
