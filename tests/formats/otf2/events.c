/* From the events of real archives to spans and samples. */
#include "writer.h"

#include <math.h>

#define SPAN "name,start_ns,end_ns,depth,flags"

static const struct {
    OTF2_LocationType type;
    int orphans;
    const char *events, *spans;
} cases[] = {
    {STREAM, 0, "+A@0 +B@98 -A@100 -B@200", "A,0,100,0,- B,98,200,0,overlaps"},
    {STREAM, 0, "+A@0 +A@98 -A@100 -A@200", "A,0,100,0,ambiguous A,98,200,0,overlaps,ambiguous"},
    {STREAM, 0, "+A@0 +A@98 -A@100 +A@198 -A@200 -A@300",
     "A,0,100,0,ambiguous A,98,200,0,overlaps,ambiguous A,198,300,0,overlaps,ambiguous"},
    {STREAM, 0, "+A@0 +B@10 +C@20 -A@30 -B@40 -C@50",
     "A,0,30,0,- B,10,40,0,overlaps C,20,50,0,overlaps"},
    {STREAM, 0, "+A@0 +B@10 +A@20 -A@30 -B@40 -A@50",
     "A,0,30,0,ambiguous B,10,40,0,overlaps A,20,50,0,overlaps,ambiguous"},
    {STREAM, 0, "+A@0 +A@5 -A@5 -A@9", "A,0,5,0,- A,5,9,0,-"},
    {STREAM, 0, "-A@5 +A@5", "A,5,5,0,-"},
    {STREAM, 1, "+B@0 -A@5 -B@20", "B,0,20,0,-"},
    {STREAM, 1, "+A@0 -X@3 +B@5 -B@9", "A,0,9,0,unclosed B,5,9,0,overlaps"},
    {THREAD, 0, "+f@0 +f@10 -f@20 -f@30", "f,0,30,0,- f,10,20,1,-"},
    {THREAD, 0, "+m@0 +R@10 +f@20 -R@30 -f@40 -m@50", "m,0,50,0,- R,10,30,1,- f,20,40,1,overlaps"},
    {THREAD, 0, "+o@0 +i@5 -o@9 -i@9", "o,0,9,0,- i,5,9,1,-"},
    {THREAD, 0, "+i@0 +o@0 -i@5 -o@9", "o,0,9,0,- i,0,5,1,-"},
    {THREAD, 0, "+x@0 +o@5 -x@5 +i@5 -i@9 -o@9", "x,0,5,0,- o,5,9,0,- i,5,9,1,-"},
    /* Only the order of the events shows where these calls of no length belong. */
    {THREAD, 0, "+a@0 +b@5 -b@5 -a@5 +c@5 +d@5 -d@5 -c@5",
     "a,0,5,0,- b,5,5,1,- c,5,5,0,- d,5,5,1,-"},
    {THREAD, 0, "-A@5 +A@5", "A,5,5,0,-"},
    {THREAD, 0, "+m@0 -A@5 +A@5 -m@9", "m,0,9,0,- A,5,5,1,-"},
    {THREAD, 1, "-A@5 +B@10 -B@20", "B,10,20,0,-"},
    {THREAD, 1, "+B@0 -A@5 -B@20", "B,0,20,0,-"},
    {THREAD, 2, "+A@0 -X@5 +B@5 -X@8 +A@10 -A@12",
     "A,0,5,0,mismatched B,5,8,0,mismatched A,10,12,0,-"},
    {THREAD, 0, "+m@0 +f@10 -f@20", "m,0,20,0,unclosed f,10,20,1,-"},
    {THREAD, 0, "+m@0 +f@10 -f@20 ?x@35", "m,0,35,0,unclosed f,10,20,1,-"},
    {THREAD, 0, "+m@0 +f@10 +g@20 -g@30 -m@40 +h@50 -h@60",
     "m,0,40,0,- f,10,40,1,unclosed g,20,30,2,- h,50,60,0,-"},
    {THREAD, 0, "+m@0 +g@5 +f@10 -g@40 +h@50 -m@90 ?x@99",
     "m,0,90,0,- g,5,40,1,- f,10,40,2,unclosed h,50,90,1,unclosed"},
    {THREAD, 0, "?x@0 +A@1 -A@2", "A,1,2,0,-"},
    {THREAD, 0, "+A@1 -A@5 | ?x@2", "A,1,5,0,-"},
};

static int64_t occurrences(const char *text, const char *word)
{
    int64_t count = 0;
    for (; (text = strstr(text, word)); text++)
        count++;
    return count;
}

START_TEST(enters_pair_with_leaves)
{
    const char *spans = cases[_i].spans;
    tra_input *input = input_of_path(archive_of_scripts("a", cases[_i].type, cases[_i].events));
    ck_assert_str_eq(
        cells(table_from(tra_input_list_events, input, OPTIONS("nesting=1", "strict=1")), SPAN),
        spans);
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_ORPHAN_END), cases[_i].orphans);
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_UNCLOSED),
                     occurrences(spans, "unclosed"));
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_MISMATCHED),
                     occurrences(spans, "mismatched"));
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_AMBIGUOUS),
                     occurrences(spans, "ambiguous"));
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_OVERLAP),
                     occurrences(spans, "overlaps"));
}
END_TEST

START_TEST(warnings_name_the_region_and_its_place)
{
    tra_input *input = input_of_path(archive_of_scripts("a", THREAD, "-A@5 +B@10"));
    table_from(tra_input_list_events, input, NULL);
    ASSERT_CONTAINS(diagnostic_messages(input),
                    "traces.otf2: the Leave of 'A' on 'L0' of 'process' at 5 ns has no Enter");
    ASSERT_CONTAINS(diagnostic_messages(input), "the Enter of 'B' on 'L0' of 'process' at 10 ns");
}
END_TEST

START_TEST(options_choose_between_queue_and_stack)
{
    const char *script = "+A@0 +A@1 -A@2 -A@3 | +A@0 +A@1 -A@2 -A@3",
               *columns = "track,kind,end_ns,depth";
    ck_assert_str_eq(event_cells(archive_of_scripts("a", THREAD, script),
                                 OPTIONS("nesting=1", "queue-track=*1"), columns),
                     "L0,region,3,0 L0,region,2,1 L1,region,2,0 L1,region,3,0");
    ck_assert_str_eq(event_cells(archive_of_scripts("b", STREAM, script),
                                 OPTIONS("nesting=1", "stack-track=L0"), columns),
                     "L0,kernel,3,0 L0,kernel,2,1 L1,kernel,2,0 L1,kernel,3,0");
}
END_TEST

static const char *timed_archive(const char *folder, uint64_t resolution, const char *script)
{
    writer *out = begin_archive(folder, resolution);
    write_script(out, define_location(out, 0, "thread", THREAD, 0), script);
    return end_archive(out);
}

START_TEST(ticks_become_nanoseconds)
{
    ck_assert_str_eq(
        event_cells(timed_archive("a", 1000000, "+A@0 -A@1000"), NULL, "start_ns,end_ns"),
        "0,1000000");
    ck_assert_str_eq(
        event_cells(timed_archive("b", 3000000000, "+A@7000000000000001 -A@7000000000000004"), NULL,
                    "start_ns,end_ns"),
        "2333333333333333,2333333333333334");
    tra_input *input = input_of_path(timed_archive("c", 1, "+A@1 -A@2 +B@3 -B@9223372037"));
    ck_assert_str_eq(cells(table_from(tra_input_list_events, input, NULL), "name"), "A");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_BAD_EVENT), 1);
    input = input_of_path(timed_archive("d", 0, "+A@1 -A@2"));
    ck_assert_str_eq(cells(table_from(tra_input_list_events, input, NULL), "end_ns"), "2");
    ASSERT_CONTAINS(diagnostic_messages(input), "a tick is taken to be 1 ns");
}
END_TEST

START_TEST(local_definitions_map_ids_and_correct_times)
{
    writer *out = begin_archive("a", NANOSECONDS);
    write_script(out, define_location(out, 0, "thread", THREAD, 0), "+B@100 +A@200 -A@300 ?x@500");
    OTF2_DefWriter *local = OTF2_Archive_GetDefWriter(out->archive, 0);
    OTF2_IdMap *swap = OTF2_IdMap_Create(OTF2_ID_MAP_SPARSE, 2);
    OTF2_OK(OTF2_IdMap_AddIdPair(swap, 'A', 'B'));
    OTF2_OK(OTF2_IdMap_AddIdPair(swap, 'B', 'A'));
    OTF2_OK(OTF2_DefWriter_WriteMappingTable(local, OTF2_MAPPING_REGION, swap));
    OTF2_IdMap_Free(swap);
    OTF2_OK(OTF2_DefWriter_WriteClockOffset(local, 100, 1000, 0));
    OTF2_OK(OTF2_DefWriter_WriteClockOffset(local, 300, 1020, 0));
    ck_assert_str_eq(event_cells(end_archive(out), OPTIONS("nesting=1"), SPAN),
                     "A,1100,1540,0,unclosed B,1210,1320,1,-");
}
END_TEST

START_TEST(offsets_that_reverse_time_are_damage)
{
    writer *out = begin_archive("a", NANOSECONDS);
    write_script(out, define_location(out, 0, "thread", THREAD, 0), "+A@100 -A@200");
    OTF2_DefWriter *local = OTF2_Archive_GetDefWriter(out->archive, 0);
    OTF2_OK(OTF2_DefWriter_WriteClockOffset(local, 100, 1000, 0));
    OTF2_OK(OTF2_DefWriter_WriteClockOffset(local, 200, 0, 0));
    tra_input *input = input_of_path(end_archive(out));
    ck_assert_str_eq(cells(table_from(tra_input_list_events, input, NULL), "end_ns,flags"),
                     "1100,unclosed");
    ASSERT_CONTAINS(diagnostic_messages(input), "0.evt: event 2 is damaged (the location's clock");
}
END_TEST

static const struct {
    OTF2_LocationType type;
    OTF2_RegionRole role;
    OTF2_Paradigm paradigm;
    const char *category, *result;
} kinds[] = {
    {THREAD, OTF2_REGION_ROLE_POINT2POINT, OTF2_PARADIGM_MPI, NULL, "region,mpi"},
    {THREAD, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_NONE, NULL, "region,-"},
    {THREAD, 200, 200, NULL, "region,-"},
    {THREAD, OTF2_REGION_ROLE_CODE, OTF2_PARADIGM_USER, NULL, "marker,user"},
    {THREAD, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_USER, NULL, "region,user"},
    {THREAD, OTF2_REGION_ROLE_DATA_TRANSFER, OTF2_PARADIGM_HIP, NULL, "region,hip"},
    {THREAD, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_HIP, "hip_api", "region,hip_api"},
    {THREAD, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_HIP, "marker_api", "marker,marker_api"},
    {STREAM, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_CUDA, NULL, "kernel,cuda"},
    {STREAM, OTF2_REGION_ROLE_DATA_TRANSFER, OTF2_PARADIGM_HIP, NULL, "copy,hip"},
    {STREAM, OTF2_REGION_ROLE_ARTIFICIAL, OTF2_PARADIGM_CUDA, NULL, "region,cuda"},
    {STREAM, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_HIP, "kernel_dispatch",
     "kernel,kernel_dispatch"},
    {STREAM, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_HIP, "memory_copy", "copy,memory_copy"},
    {STREAM, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_HIP, "memory_allocation",
     "region,memory_allocation"},
};

static void free_attributes(void *list)
{
    OTF2_AttributeList_Delete(list);
}

/* Writing an event empties the list. */
static OTF2_AttributeList *new_attributes(void)
{
    return keep(OTF2_AttributeList_New(), free_attributes);
}

START_TEST(spans_get_a_kind_and_a_category)
{
    writer *out = begin_archive("a", NANOSECONDS);
    OTF2_EvtWriter *events = define_location(out, 0, "location", kinds[_i].type, 0);
    define_region(out, 0xDEADBEEF, "work", kinds[_i].role, kinds[_i].paradigm);
    OTF2_AttributeList *list = new_attributes();
    if (kinds[_i].category) {
        define_attribute(out, 3, "category", OTF2_TYPE_STRING);
        OTF2_OK(OTF2_AttributeList_AddStringRef(list, 3, define_string(out, kinds[_i].category)));
    }
    OTF2_OK(OTF2_EvtWriter_Enter(events, list, 1, 0xDEADBEEF));
    OTF2_OK(OTF2_EvtWriter_Leave(events, NULL, 2, 0xDEADBEEF));
    const char *path = end_archive(out), *result = kinds[_i].result;
    const char *filter = printed("kind=%.*s", (int)strcspn(result, ","), result);
    ck_assert_str_eq(event_cells(path, NULL, "kind,category"), result);
    ck_assert_str_eq(event_cells(path, OPTIONS("arguments=0", filter), "kind,category"), result);
}
END_TEST

static const char *archive_with_attributes(void)
{
    writer *out = begin_archive("a", NANOSECONDS);
    OTF2_EvtWriter *events = define_location(out, 0, "thread", THREAD, 0);
    OTF2_StringRef f = define_string(out, "f"), file = define_string(out, "f.c");
    OTF2_OK(OTF2_GlobalDefWriter_WriteRegion(out->definitions, 0, f, f, f, OTF2_REGION_ROLE_LOOP,
                                             OTF2_PARADIGM_OPENMP, 0, file, 12, 20));
    static const char *const names[] = {"name", "depth", "category", "result"};
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        define_attribute(out, i, names[i], OTF2_TYPE_STRING);
    OTF2_AttributeList *list = new_attributes();
    OTF2_OK(OTF2_AttributeList_AddStringRef(list, 0, define_string(out, "first")));
    OTF2_OK(OTF2_AttributeList_AddInt32(list, 1, 77));
    OTF2_OK(OTF2_EvtWriter_Enter(events, list, 1, 0));
    for (uint64_t time = 2; time < 5; time++) {
        if (time == 3)
            OTF2_OK(OTF2_AttributeList_AddStringRef(list, 2, define_string(out, "marker")));
        OTF2_OK(OTF2_EvtWriter_Enter(events, list, time, 0));
        OTF2_OK(OTF2_EvtWriter_Leave(events, NULL, time, 0));
    }
    OTF2_OK(OTF2_AttributeList_AddStringRef(list, 0, define_string(out, "second")));
    OTF2_OK(OTF2_AttributeList_AddStringRef(list, 2, define_string(out, "late")));
    OTF2_OK(OTF2_AttributeList_AddInt8(list, 3, -1));
    OTF2_OK(OTF2_EvtWriter_Leave(events, list, 9, 0));
    OTF2_OK(OTF2_AttributeList_AddInt8(list, 3, -2));
    OTF2_OK(OTF2_EvtWriter_Leave(events, list, 10, 0));
    define_metric(out, 0, "power", OTF2_METRIC_ABSOLUTE_NEXT, OTF2_BASE_DECIMAL, 0);
    OTF2_OK(OTF2_GlobalDefWriter_WriteMetricInstance(out->definitions, 1, 0, 0, OTF2_SCOPE_LOCATION,
                                                     0));
    write_real(events, 11, 1, 2.5);
    return end_archive(out);
}

#define REGION_ARGUMENTS                                                                           \
    "\"region.role\":\"loop\",\"region.paradigm\":\"openmp\",\"region.file\":\"f.c\",\"region."    \
    "line\":12}"

START_TEST(arguments_come_from_both_ends_and_the_region)
{
    tra_table *spans = table_from(tra_input_list_events, input_of_path(archive_with_attributes()),
                                  OPTIONS("nesting=1"));
    ck_assert_str_eq(cells(spans, "name,depth,kind,category"),
                     "f,0,region,late f,1,region,openmp f,1,marker,marker f,1,region,openmp");
    ck_assert_str_eq(
        cell_text(spans, 0, "arguments"),
        "{\"name\":\"first\",\"depth\":77,\"result\":-1,\"category\":\"late\"," REGION_ARGUMENTS);
    ck_assert_str_eq(cell_text(spans, 1, "arguments"), "{" REGION_ARGUMENTS);
    ck_assert_str_eq(cell_text(spans, 2, "arguments"),
                     "{\"category\":\"marker\"," REGION_ARGUMENTS);
    ck_assert_str_eq(cell_text(spans, 3, "arguments"), "{" REGION_ARGUMENTS);
}
END_TEST

START_TEST(attributes_keep_their_types)
{
    static const struct {
        OTF2_Type type;
        OTF2_AttributeValue value;
        const char *json;
    } values[] = {
        {OTF2_TYPE_UINT8, {.uint8 = 255}, "255"},
        {OTF2_TYPE_UINT16, {.uint16 = 65535}, "65535"},
        {OTF2_TYPE_UINT32, {.uint32 = UINT32_MAX}, "4294967295"},
        {OTF2_TYPE_UINT64, {.uint64 = INT64_MAX}, "9223372036854775807"},
        {OTF2_TYPE_UINT64, {.uint64 = UINT64_MAX}, "\"18446744073709551615\""},
        {OTF2_TYPE_INT16, {.int16 = -300}, "-300"},
        {OTF2_TYPE_INT64, {.int64 = -5}, "-5"},
        {OTF2_TYPE_INT64, {.int64 = INT64_MIN}, "\"-9223372036854775808\""},
        {OTF2_TYPE_FLOAT, {.float32 = 0.5F}, "0.5"},
        {OTF2_TYPE_DOUBLE, {.float64 = 0.1}, "0.1"},
        {OTF2_TYPE_REGION, {.regionRef = 'A'}, "\"A\""},
        {OTF2_TYPE_LOCATION, {.locationRef = UINT64_C(1) << 32}, "4294967296"},
        {OTF2_TYPE_SOURCE_CODE_LOCATION, {.sourceCodeLocationRef = 4}, "\"f.c:31\""},
        {OTF2_TYPE_COMM, {.commRef = 6}, "6"},
    };
    writer *out = begin_archive("a", NANOSECONDS);
    OTF2_EvtWriter *events = define_location(out, 0, "thread", THREAD, 0);
    OTF2_OK(OTF2_GlobalDefWriter_WriteSourceCodeLocation(out->definitions, 4,
                                                         define_string(out, "f.c"), 31));
    OTF2_AttributeList *list = new_attributes();
    for (int i = 0; i < COUNT_OF(values); i++) {
        write_script(out, events, "+A@0");
        OTF2_OK(OTF2_AttributeList_AddAttribute(list, 9, values[i].type, values[i].value));
        OTF2_OK(OTF2_EvtWriter_Leave(events, list, 0, 'A'));
    }
    tra_table *spans = table_from(tra_input_list_events, input_of_path(end_archive(out)), NULL);
    for (int i = 0; i < COUNT_OF(values); i++)
        ck_assert_str_eq(cell_text(spans, i, "arguments"),
                         printed("{\"attribute 9\":%s}", values[i].json));
}
END_TEST

/* A stream forgets its texts between batches, while an outer Enter's attributes must last. */
START_TEST(arguments_survive_batches)
{
    enum {
        CALLS = 30000
    };
    writer *out = begin_archive("a", NANOSECONDS);
    OTF2_EvtWriter *events = define_location(out, 0, "thread", THREAD, 0);
    define_region(out, 0, "numbered", OTF2_REGION_ROLE_LOOP, OTF2_PARADIGM_MPI);
    define_region(out, 1, "plain", OTF2_REGION_ROLE_CODE, OTF2_PARADIGM_MPI);
    define_attribute(out, 0, "start", OTF2_TYPE_UINT64);
    OTF2_AttributeList *list = new_attributes();
    for (uint64_t time = 0; time < CALLS; time++) {
        if (time % 3 == 0)
            OTF2_OK(OTF2_AttributeList_AddUint64(list, 0, time));
        OTF2_OK(OTF2_EvtWriter_Enter(events, list, time, time % 3 != 0));
        if (time)
            OTF2_OK(OTF2_EvtWriter_Leave(events, NULL, time, time % 3 != 0));
    }
    tra_reader *reader;
    ASSERT_OK(tra_reader_open(input_of_path(end_archive(out)), NULL, &reader));
    int right = 0;
    for (const tra_event *span; !keep_error(tra_reader_next_event(reader, &span)) && span;) {
        int64_t start = tra_event_start_ns(span);
        right +=
            tra_event_argument_int(span, "start") == (start % 3 ? TRA_NULL_INT : start) &&
            strcmp(tra_event_argument_text(span, "region.role"), start % 3 ? "code" : "loop") == 0;
    }
    tra_reader_free(reader);
    ck_assert_int_eq(right, CALLS);
}
END_TEST

START_TEST(calling_contexts_become_spans)
{
    writer *out = begin_archive("a", NANOSECONDS);
    OTF2_EvtWriter *events = define_location(out, 0, "thread", THREAD, 0);
    define_region(out, 0, "outer", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_SAMPLING);
    define_region(out, 1, "inner", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_SAMPLING);
    OTF2_OK(OTF2_GlobalDefWriter_WriteCallingContext(out->definitions, 0, 0, 0,
                                                     OTF2_UNDEFINED_CALLING_CONTEXT));
    OTF2_OK(OTF2_GlobalDefWriter_WriteCallingContext(out->definitions, 1, 1, 0, 0));
    OTF2_OK(OTF2_GlobalDefWriter_WriteCallingContext(out->definitions, 2, 1, 1, 0));
    OTF2_OK(OTF2_EvtWriter_CallingContextEnter(events, NULL, 1, 0, 2));
    OTF2_OK(OTF2_EvtWriter_CallingContextEnter(events, NULL, 2, 1, 2));
    OTF2_OK(OTF2_EvtWriter_CallingContextSample(events, NULL, 3, 1, 1, 0));
    OTF2_OK(OTF2_EvtWriter_CallingContextLeave(events, NULL, 4, 2));
    OTF2_OK(OTF2_EvtWriter_CallingContextLeave(events, NULL, 5, 0));
    tra_input *input = input_of_path(end_archive(out));
    ck_assert_str_eq(cells(table_from(tra_input_list_events, input, OPTIONS("nesting=1")), SPAN),
                     "outer,1,5,0,- inner,2,4,1,-");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_UNAVAILABLE), 1);
}
END_TEST

/* Among them are all that are stored without a length, and those that hold lists. */
START_TEST(other_events_do_no_harm)
{
    writer *out = begin_archive("a", NANOSECONDS);
    OTF2_EvtWriter *events = define_location(out, 0, "thread", THREAD, 0);
    OTF2_StringRef arguments[300] = {0};
    OTF2_OK(OTF2_EvtWriter_ProgramBegin(events, NULL, 0, 0, COUNT_OF(arguments), arguments));
    write_script(out, events, "+A@1");
    OTF2_OK(OTF2_EvtWriter_MpiIsendComplete(events, NULL, 2, UINT64_MAX));
    OTF2_OK(OTF2_EvtWriter_MpiIrecvRequest(events, NULL, 2, UINT64_MAX));
    OTF2_OK(OTF2_EvtWriter_MpiRequestTest(events, NULL, 2, UINT64_MAX));
    OTF2_OK(OTF2_EvtWriter_MpiRequestCancelled(events, NULL, 2, UINT64_MAX));
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    OTF2_OK(OTF2_EvtWriter_OmpFork(events, NULL, 3, UINT32_MAX));
    OTF2_OK(OTF2_EvtWriter_OmpTaskCreate(events, NULL, 3, UINT64_MAX));
    OTF2_OK(OTF2_EvtWriter_OmpTaskSwitch(events, NULL, 3, UINT64_MAX));
    OTF2_OK(OTF2_EvtWriter_OmpTaskComplete(events, NULL, 3, UINT64_MAX));
    OTF2_OK(OTF2_EvtWriter_OmpJoin(events, NULL, 3));
#pragma GCC diagnostic pop
    OTF2_OK(OTF2_EvtWriter_BufferFlush(events, NULL, 4, 5));
    OTF2_OK(OTF2_EvtWriter_MeasurementOnOff(events, NULL, 6, OTF2_MEASUREMENT_OFF));
    write_script(out, events, "-A@7");
    ck_assert_str_eq(event_cells(end_archive(out), OPTIONS("nesting=1", "strict=1"), SPAN),
                     "A,1,7,0,- (buffer flush),4,5,1,-");
}
END_TEST

START_TEST(metrics_become_samples)
{
    static const struct {
        OTF2_MetricMode mode;
        OTF2_Base base;
        int exponent;
        const char *samples;
    } metrics[] = {
        {OTF2_METRIC_ABSOLUTE_POINT, OTF2_BASE_DECIMAL, -1, "gauge,10,10,0.3 gauge,20,20,0.7"},
        {OTF2_METRIC_ABSOLUTE_NEXT, OTF2_BASE_BINARY, 10, "gauge,10,20,3072.0 gauge,20,20,7168.0"},
        {OTF2_METRIC_ACCUMULATED_LAST, OTF2_BASE_DECIMAL, 2,
         "counter,10,10,300.0 counter,10,20,700.0"},
        {OTF2_METRIC_ACCUMULATED_START, OTF2_BASE_DECIMAL, 0,
         "cumulative,10,10,3.0 cumulative,20,20,7.0"},
    };
    for (int i = 0; i < COUNT_OF(metrics); i++) {
        writer *out = begin_archive(printed("a%d", i), NANOSECONDS);
        OTF2_EvtWriter *events = define_location(out, 5, "", OTF2_LOCATION_TYPE_METRIC, 0);
        define_metric(out, 0, "power", metrics[i].mode, metrics[i].base, metrics[i].exponent);
        write_real(events, 10, 0, 3);
        write_real(events, 12, 0, NAN);
        write_real(events, 14, 99, 1);
        write_real(events, 20, 0, 7);
        tra_input *input = input_of_path(end_archive(out));
        tra_table *samples = table_from(tra_input_list_events, input, OPTIONS("table=samples"));
        ck_assert_str_eq(cells(samples, "mode,start_ns,end_ns,value"), metrics[i].samples);
        ASSERT_CONTAINS(cells(samples, "metric,unit,device,track"), "power,W,-,location 5");
        ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_BAD_EVENT), 2);
        ck_assert_int_eq(tra_table_row_count(table_from(tra_input_list_events, input, NULL)), 0);
        ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_EMPTY), 0);
    }
}
END_TEST

START_TEST(scaling_does_not_hide_that_a_count_was_rounded)
{
    writer *out = begin_archive("a", NANOSECONDS);
    OTF2_EvtWriter *events = define_location(out, 5, "", OTF2_LOCATION_TYPE_METRIC, 0);
    define_metric(out, 0, "energy", OTF2_METRIC_ACCUMULATED_START, OTF2_BASE_DECIMAL, -9);
    for (uint64_t rise = 0; rise <= 100; rise += 100) {
        OTF2_MetricValue value = {.unsigned_int = (UINT64_C(1) << 62) + rise};
        OTF2_OK(OTF2_EvtWriter_Metric(events, NULL, rise, 0, 1, &(OTF2_Type){OTF2_TYPE_UINT64},
                                      &value));
    }
    tra_input *input = input_of_path(end_archive(out));
    report_from(tra_input_correlate, input, OPTIONS("metric=energy"));
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_ROUNDED_COUNTER), 1);
}
END_TEST

START_TEST(instances_of_a_metric_keep_their_scopes_apart)
{
    static const struct {
        OTF2_MetricScope type;
        uint64_t id;
    } scopes[] = {{OTF2_SCOPE_LOCATION, 1},
                  {OTF2_SCOPE_LOCATION_GROUP, 1},
                  {OTF2_SCOPE_SYSTEM_TREE_NODE, 0},
                  {OTF2_SCOPE_GROUP, 8}};
    writer *out = begin_archive("a", NANOSECONDS);
    OTF2_EvtWriter *events = define_location(out, 0, "monitor", OTF2_LOCATION_TYPE_METRIC, 0);
    define_group(out, 1, "context", 0);
    define_location(out, 1, "GPU 3", STREAM, 0);
    define_location(out, 2, "GPU 4", STREAM, 1);
    define_metric(out, 0, "a", OTF2_METRIC_ABSOLUTE_POINT, OTF2_BASE_DECIMAL, 0);
    define_metric(out, 1, "b", OTF2_METRIC_ABSOLUTE_POINT, OTF2_BASE_DECIMAL, 0);
    OTF2_OK(OTF2_GlobalDefWriter_WriteMetricClass(out->definitions, 2, 2, (uint32_t[]){0, 1},
                                                  OTF2_METRIC_ASYNCHRONOUS,
                                                  OTF2_RECORDER_KIND_CPU));
    for (uint32_t i = 0; i < COUNT_OF(scopes); i++) {
        OTF2_OK(OTF2_GlobalDefWriter_WriteMetricInstance(out->definitions, 3 + i, 2, 0,
                                                         scopes[i].type, scopes[i].id));
        OTF2_Type types[] = {OTF2_TYPE_UINT64, OTF2_TYPE_INT64};
        OTF2_MetricValue values[] = {{.unsigned_int = i}, {.signed_int = -9}};
        OTF2_OK(OTF2_EvtWriter_Metric(events, NULL, i, 3 + i, 2, types, values));
    }
    ck_assert_str_eq(event_cells(end_archive(out), OPTIONS("table=samples"), "metric,device,value"),
                     "a,3,0.0 b,3,-9.0 a,4,1.0 b,4,-9.0 a (host #0),-,2.0 b (host #0),-,-9.0 a "
                     "(scope #8),-,3.0 b (scope #8),-,-9.0");
}
END_TEST

START_TEST(calls_nest_a_hundred_thousand_deep)
{
    const uint64_t depth = 100000;
    writer *out = begin_archive("a", NANOSECONDS);
    OTF2_EvtWriter *events = define_location(out, 0, "thread", THREAD, 0);
    define_region(out, 0, "f", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER);
    for (uint64_t time = 0; time < 2 * depth; time++)
        OTF2_OK(
            (time < depth ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(events, NULL, time, 0));
    ck_assert_str_eq(
        event_cells(end_archive(out),
                    OPTIONS("nesting=1", "from=99999", "to=100000", "top=1", "strict=1"), SPAN),
        "f,0,199999,0,-");
    tra_table *spans = table_from(tra_input_list_events, input_of_path(out->anchor),
                                  OPTIONS("nesting=1", "arguments=0"));
    ck_assert_int_eq(cell_int(spans, (int64_t)depth - 1, "depth"), depth - 1);
    ck_assert_int_eq(cell_int(spans, (int64_t)depth - 1, "end_ns"), depth);
}
END_TEST

START_TEST(lack_of_memory_is_an_error)
{
    tra_input *input = input_of_path(archive_with_attributes());
    ASSERT_OK(tra_input_add_path(input, archive_of_scripts("b", STREAM, "+A@0 +A@1 -A@2 | -B@1")));
    fail_each_allocation_of_table(tra_input_list_events, input, OPTIONS("nesting=1"));
    fail_each_allocation_of_table(tra_input_list_events, input, OPTIONS("table=samples"));
    fail_each_allocation_of_table(tra_input_list_events, input, OPTIONS("table=metadata"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, enters_pair_with_leaves, 0, COUNT_OF(cases));
    tcase_add_test(tests, warnings_name_the_region_and_its_place);
    tcase_add_test(tests, options_choose_between_queue_and_stack);
    tcase_add_test(tests, ticks_become_nanoseconds);
    tcase_add_test(tests, local_definitions_map_ids_and_correct_times);
    tcase_add_test(tests, offsets_that_reverse_time_are_damage);
    tcase_add_loop_test(tests, spans_get_a_kind_and_a_category, 0, COUNT_OF(kinds));
    tcase_add_test(tests, arguments_come_from_both_ends_and_the_region);
    tcase_add_test(tests, attributes_keep_their_types);
    tcase_add_test(tests, arguments_survive_batches);
    tcase_add_test(tests, calling_contexts_become_spans);
    tcase_add_test(tests, other_events_do_no_harm);
    tcase_add_test(tests, metrics_become_samples);
    tcase_add_test(tests, scaling_does_not_hide_that_a_count_was_rounded);
    tcase_add_test(tests, instances_of_a_metric_keep_their_scopes_apart);
    tcase_add_test(tests, calls_nest_a_hundred_thousand_deep);
    tcase_add_test(tests, lack_of_memory_is_an_error);
}
