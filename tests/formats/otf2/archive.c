/* Finding an archive's files, and what its definitions say about its locations. */
#include "writer.h"

#include "model/trace.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define NO_NODE OTF2_UNDEFINED_SYSTEM_TREE_NODE

#define ASSERT_REFUSED(input, options, code, fragment)                                             \
    do {                                                                                           \
        tra_table *table_;                                                                         \
        ASSERT_FAILS(tra_input_list_events(input, options, &table_), code, fragment);              \
    } while (0)

static const char *small_archive(const char *folder)
{
    return archive_of_scripts(folder, THREAD, "+A@1 -A@2 | +B@3 -B@4");
}

static const char *names_in(tra_input *input)
{
    return cells(table_from(tra_input_list_events, input, NULL), "name");
}

static void add_busy_location(writer *out, uint64_t id, const char *name, OTF2_LocationType type,
                              uint32_t group)
{
    write_script(out, define_location(out, id, name, type, group), "+A@0 -A@1");
}

START_TEST(a_folder_of_archives_is_read_in_silence)
{
    small_archive("runs/1");
    archive_of_scripts("runs/2", THREAD, "+C@1 -C@2");
    write_text("runs/1/traces.marker", "x");
    write_text("runs/1/traces.12.thumb", "x");
    tra_input *input = input_of_path(scratch_path("runs"));
    ck_assert_str_eq(names_in(input), "A B C");
    ck_assert_str_eq(diagnostic_messages(input), "");
    size_t size;
    const char *definitions = read_file(scratch_path("runs/1/traces.def"), &size);
    write_bytes("runs/1/other.def", definitions, size);
    ck_assert_str_eq(names_in(input), "A B C");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_SKIPPED_FILE), 1);
}
END_TEST

START_TEST(locations_are_parts)
{
    const char *anchor = small_archive("a");
    ck_assert_str_eq(cells(table_from(tra_input_list_parts, input_of_path(anchor), NULL),
                           "part,label,format,bytes"),
                     "0,process: L0,otf2,44 1,process: L1,otf2,44");
    tra_input *input = new_input();
    ASSERT_OK(tra_input_add_part(input, anchor, 1));
    ck_assert_str_eq(names_in(input), "B");
}
END_TEST

START_TEST(an_anchor_away_from_its_archive_is_refused)
{
    size_t size;
    const char *anchor = small_archive("a"), *bytes = read_file(anchor, &size);
    ASSERT_REFUSED(input_of_bytes(bytes, size), NULL, TRA_ERROR_UNSUPPORTED, "memory or a pipe");
    ASSERT_REFUSED(input_of_path(write_gzip("a/traces.otf2.gz", bytes, size)), NULL,
                   TRA_ERROR_UNSUPPORTED, "gzipped");
    ASSERT_REFUSED(input_of_path(write_bytes("a/traces.bin", bytes, size)), NULL,
                   TRA_ERROR_UNSUPPORTED, "must be called NAME.otf2");
    ASSERT_REFUSED(input_of_path(write_bytes("a/run.otf2", bytes, size)), NULL, TRA_ERROR_DAMAGED,
                   "has no run.def beside it");
    int ends[2];
    ck_assert(pipe(ends) == 0 && write(ends[1], bytes, size) == (ssize_t)size &&
              close(ends[1]) == 0);
    tra_input *input = new_input();
    ASSERT_OK(tra_input_add_descriptor(input, "pipe", ends[0]));
    ASSERT_REFUSED(input, NULL, TRA_ERROR_UNSUPPORTED, "memory or a pipe");
    close(ends[0]);

    ck_assert_int_eq(symlink(anchor, scratch_path("latest")), 0);
    ck_assert_str_eq(names_in(input_of_path(scratch_path("latest"))), "A B");
}
END_TEST

START_TEST(an_inner_file_points_to_the_anchor)
{
    small_archive("a");
    ASSERT_REFUSED(input_of_path(scratch_path("a/traces.def")), NULL, TRA_ERROR_FORMAT,
                   "give the archive's .otf2 file");
    ASSERT_REFUSED(input_of_path(scratch_path("a/traces/0.evt")), NULL, TRA_ERROR_FORMAT,
                   "give the archive's .otf2 file");
}
END_TEST

static tra_input *input_with_anchor_byte(const char *folder, size_t offset, char byte)
{
    size_t size;
    char *bytes = read_file(small_archive(folder), &size);
    bytes[offset] = byte;
    return input_of_path(write_bytes(printed("%s/traces.otf2", folder), bytes, size));
}

START_TEST(versions_and_storage_are_checked)
{
    enum {
        TRACE_FORMAT_AT = 8,
        MAJOR_VERSION_AT = 9,
        SUBSTRATE_AT = 28
    };
    ASSERT_REFUSED(input_with_anchor_byte("a", TRACE_FORMAT_AT, 3), NULL, TRA_ERROR_UNSUPPORTED,
                   "trace format 3");
    ASSERT_REFUSED(input_with_anchor_byte("b", SUBSTRATE_AT, OTF2_SUBSTRATE_SION), NULL,
                   TRA_ERROR_UNSUPPORTED, "SIONlib");
    ASSERT_REFUSED(input_with_anchor_byte("z", SUBSTRATE_AT + 1, 2), NULL, TRA_ERROR_UNSUPPORTED,
                   "compressed with zlib");
    tra_input *input = input_with_anchor_byte("c", MAJOR_VERSION_AT, 9);
    ck_assert_str_eq(names_in(input), "A B");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_NEWER_VERSION), 1);
}
END_TEST

START_TEST(missing_files_cost_only_their_location)
{
    tra_input *input =
        input_of_path(archive_of_scripts("a", THREAD, "+A@1 -A@2|+B@1 -B@2|+C@1 -C@2|+D@1 -D@2"));
    ck_assert_int_eq(unlink(scratch_path("a/traces/0.def")), 0);
    ck_assert_str_eq(names_in(input), "A B C D");
    ck_assert_str_eq(diagnostic_messages(input), "");

    ck_assert_int_eq(unlink(scratch_path("a/traces/1.evt")), 0);
    ck_assert_int_eq(unlink(scratch_path("a/traces/2.def")), 0);
    ck_assert_int_eq(mkfifo(scratch_path("a/traces/2.def"), 0600), 0);
    ck_assert_str_eq(names_in(input), "A D");
    ASSERT_CONTAINS(diagnostic_messages(input), "1.evt: cannot open");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_UNREADABLE_FILE), 2);
    ASSERT_REFUSED(input, OPTIONS("strict=1"), TRA_ERROR_DAMAGED, "a location is left out");
}
END_TEST

START_TEST(missing_local_definitions_matter_if_others_have_some)
{
    writer *out = begin_archive("a", NANOSECONDS);
    add_busy_location(out, 0, "first", THREAD, 0);
    add_busy_location(out, 1, "second", THREAD, 0);
    OTF2_OK(OTF2_DefWriter_WriteClockOffset(OTF2_Archive_GetDefWriter(out->archive, 1), 0, 0, 0));
    OTF2_OK(OTF2_GlobalDefWriter_WriteLocation(out->definitions, 2, 0, THREAD, 0, 0));
    tra_input *input = input_of_path(end_archive(out));
    ck_assert_int_eq(unlink(scratch_path("a/traces/0.def")), 0);
    ck_assert_str_eq(names_in(input), "A A");
    ASSERT_CONTAINS(diagnostic_messages(input), "0.def is missing, so that location's names");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_UNREADABLE_FILE), 0);
}
END_TEST

START_TEST(an_archive_without_events_says_so)
{
    const char *anchors[] = {end_archive(begin_bare_archive("a")),
                             archive_of_scripts("b", THREAD, "|"),
                             archive_of_scripts("c", THREAD, "?x@1")};
    for (int i = 0; i < COUNT_OF(anchors); i++) {
        tra_input *input = input_of_path(anchors[i]);
        ck_assert_str_eq(names_in(input), "");
        ck_assert_str_eq(diagnostic_messages(input),
                         printed("%s: the trace holds no events\n", anchors[i]));
    }
    tra_input *input = input_of_path(small_archive("d"));
    table_from(tra_input_list_events, input, OPTIONS("kind=kernel"));
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_EMPTY), 0);
}
END_TEST

START_TEST(odd_definitions_are_reported)
{
    writer *out = begin_archive("a", NANOSECONDS);
    OTF2_EvtWriter *events = define_location(out, 0, "thread", THREAD, 44);
    write_script(out, events, "+A@0 -A@1");
    OTF2_OK(OTF2_GlobalDefWriter_WriteString(out->definitions, out->strings - 1, "collides"));
    define_region(out, 'A', "again", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_MPI);
    OTF2_OK(OTF2_GlobalDefWriter_WriteLocation(out->definitions, OTF2_UNDEFINED_LOCATION, 0, THREAD,
                                               2, 0));
    OTF2_OK(OTF2_EvtWriter_Enter(events, NULL, 2, 7));
    OTF2_OK(OTF2_EvtWriter_Leave(events, NULL, 3, 7));
    tra_input *input = input_of_path(end_archive(out));
    ck_assert_str_eq(cells(table_from(tra_input_list_events, input, NULL), "name,process,host"),
                     "A,-,- region 7,-,-");
    ASSERT_CONTAINS(diagnostic_messages(input), "'collides' has the same id as 'A'");
    ASSERT_CONTAINS(diagnostic_messages(input), "is called 'region 7'");
    ASSERT_CONTAINS(diagnostic_messages(input), "a location has no id");
}
END_TEST

static tra_trace *load(const char *path)
{
    tra_trace *trace;
    ASSERT_OK(tra_input_load(input_of_path(path), NULL, &trace));
    return keep_trace(trace);
}

START_TEST(locations_get_a_process_a_host_and_a_gpu)
{
    writer *out = begin_archive("a", NANOSECONDS);
    define_node(out, 1, "2", "ROCm Device", 0);
    define_node(out, 2, "other", "node", NO_NODE);
    define_node(out, 3, "socket 0", "socket", 2);
    define_node(out, 4, "loop", "node", 4);
    OTF2_OK(OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(out->definitions, 2,
                                                           OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY));
    define_group(out, 1, "context", 1);
    define_group(out, 2, "rank", 3);
    define_group(out, 3, "card", 4);
    define_group(out, 4, "GPU 1", 0);
    OTF2_OK(OTF2_GlobalDefWriter_WriteLocationGroup(out->definitions, 5, define_string(out, "made"),
                                                    OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, 0, 2));
    add_busy_location(out, UINT64_C(7) << 32, "GPU 9 feeder", THREAD, 2);
    add_busy_location(out, 1, "s", STREAM, 1);
    add_busy_location(out, 2, "s", STREAM, 3);
    add_busy_location(out, 3, "t", STREAM, 3);
    add_busy_location(out, 4, "s", STREAM, 4);
    add_busy_location(out, 5, "s", STREAM, 5);
    add_busy_location(out, 6, "CUDA[4:7]", STREAM, 5);
    add_busy_location(out, 7, "s", STREAM, 99);
    const char *anchor = end_archive(out);
    ck_assert_str_eq(event_cells(anchor, NULL, "process,host,device"),
                     "rank,other,- context,host,2 card,loop,5 card,loop,5 GPU 1,host,1 "
                     "made,other,4 made,other,4 -,-,6");
    const tra_trace *trace = load(anchor);
    const tra_track *first = &trace->tracks.items[0];
    ck_assert_int_eq(tra_track_process(trace, first)->pid, 2);
    ck_assert_int_eq(first->tid, INT64_C(7) << 32);
}
END_TEST

START_TEST(rocprof_locations_are_understood)
{
    writer *out = begin_bare_archive("a");
    OTF2_OK(OTF2_GlobalDefWriter_WriteClockProperties(out->definitions, NANOSECONDS, 50, 1, 1234));
    define_node(out, 0, "./app", "node17", NO_NODE);
    define_attribute(out, 0, "category", OTF2_TYPE_STRING);
    for (uint32_t group = 0; group < 4; group++)
        define_group(out, group, "agent", 0);
    add_busy_location(out, 1, "Thread 81", THREAD, 0);
    add_busy_location(out, 2, "Thread 81, Compute on GPU 3, Queue 1", STREAM, 1);
    add_busy_location(out, 3, "Thread 81, Compute on GPU Agent-12, Queue 1", STREAM, 2);
    add_busy_location(out, 4, "Thread 81, Copy to CPU 0", STREAM, 3);
    const char *anchor = end_archive(out);
    ck_assert_str_eq(event_cells(anchor, NULL, "host,device,start_ns"),
                     "node17,-,0 node17,3,0 node17,12,0 node17,-,0");
    ck_assert_int_eq(load(anchor)->files.items[0].origin_ns, TRA_NULL_INT);
}
END_TEST

START_TEST(the_anchor_and_the_clock_are_metadata)
{
    writer *out = begin_bare_archive("a");
    OTF2_OK(OTF2_Archive_SetCreator(out->archive, "tool"));
    OTF2_OK(OTF2_Archive_SetMachineName(out->archive, "big"));
    OTF2_OK(OTF2_Archive_SetProperty(out->archive, "My::Note", "yes", false));
    OTF2_OK(OTF2_GlobalDefWriter_WriteClockProperties(out->definitions, 1000, 5, 9, 7000000));
    OTF2_OK(OTF2_GlobalDefWriter_WriteClockProperties(out->definitions, 1, 1, 1, 1));
    add_busy_location(out, 0, "first", THREAD, 0);
    add_busy_location(out, 1, "second", THREAD, 0);
    const char *anchor = end_archive(out);
    ck_assert_str_eq(event_cells(anchor, OPTIONS("table=metadata"), "key,value"),
                     printed("otf2_version,%d.%d.%d creator,tool machine,big locations,2 "
                             "ticks_per_second,1000 global_offset_ticks,5 length_ticks,9 "
                             "global_offset_ns,5000000 realtime_ns,7000000 MY::NOTE,yes",
                             OTF2_VERSION_MAJOR, OTF2_VERSION_MINOR, OTF2_VERSION_BUGFIX));
    ck_assert_int_eq(load(anchor)->files.items[0].origin_ns, 2000000);
}
END_TEST

static OTF2_ErrorCode hosts_hook(void *context, const char *file, uint64_t line,
                                 const char *function, OTF2_ErrorCode code, const char *format,
                                 va_list values)
{
    (void)context, (void)file, (void)line, (void)function, (void)format, (void)values;
    return code;
}

START_TEST(a_host_can_keep_its_error_hook)
{
    const char *anchor = small_archive("a");
    OTF2_Error_RegisterCallback(hosts_hook, NULL);
    ck_assert_str_eq(event_cells(anchor, OPTIONS("otf2-error-hook=0"), "name"), "A B");
    ck_assert(OTF2_Error_RegisterCallback(hosts_hook, NULL) == hosts_hook);
    ck_assert_str_eq(event_cells(anchor, NULL, "name"), "A B");
    ck_assert(OTF2_Error_RegisterCallback(NULL, NULL) != hosts_hook);
}
END_TEST

START_TEST(many_locations_need_few_descriptors_on_any_number_of_threads)
{
    enum {
        LOCATIONS = 300
    };
    writer *out = begin_archive("a", NANOSECONDS);
    for (unsigned id = 0; id < LOCATIONS; id++) {
        OTF2_EvtWriter *events = define_location(out, id, "thread", THREAD, 0);
        write_script(out, events, printed("+A@%u +B@900 -A@999", id));
        OTF2_OK(OTF2_Archive_CloseEvtWriter(out->archive, events));
        OTF2_OK(
            OTF2_Archive_CloseDefWriter(out->archive, OTF2_Archive_GetDefWriter(out->archive, id)));
    }
    const char *anchor = end_archive(out), *results[2];
    struct rlimit usual;
    ck_assert_int_eq(getrlimit(RLIMIT_NOFILE, &usual), 0);
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, usual.rlim_max}), 0);
    for (int i = 0; i < COUNT_OF(results); i++) {
        tra_input *input = input_of_path(anchor);
        tra_table *spans = table_from(tra_input_list_events, input,
                                      OPTIONS("nesting=1", i ? "threads=4" : "threads=1"));
        ck_assert_int_eq(tra_table_row_count(spans), INT64_C(2) * LOCATIONS);
        results[i] =
            printed("%s%s", diagnostic_messages(input), cells(spans, "name,start_ns,depth"));
    }
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &usual), 0);
    ck_assert(strcmp(results[0], results[1]) == 0);
}
END_TEST

START_TEST(threads_and_gpus_have_the_rank_of_their_process)
{
    writer *out = begin_archive("a", NANOSECONDS);
    define_group(out, 1, "second", 0);
    define_group(out, 2, "first", 0);
    define_group(out, 3, "tool", 0);
    OTF2_OK(OTF2_GlobalDefWriter_WriteLocationGroup(out->definitions, 4,
                                                    define_string(out, "GPU 0"),
                                                    OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, 0, 1));
    add_busy_location(out, 10, "main", THREAD, 1);
    add_busy_location(out, 11, "worker", THREAD, 1);
    add_busy_location(out, 12, "main", THREAD, 2);
    add_busy_location(out, 13, "main", THREAD, 3);
    add_busy_location(out, 14, "stream", STREAM, 4);
    OTF2_OK(OTF2_GlobalDefWriter_WriteGroup(out->definitions, 0, define_string(out, "world"),
                                            OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                                            OTF2_GROUP_FLAG_NONE, 2, (const uint64_t[]){12, 10}));
    ck_assert_str_eq(event_cells(end_archive(out), NULL, "rank"), "1 1 0 - 1");
}
END_TEST

START_TEST(amds_archives_give_the_host_as_a_class)
{
    writer *out = begin_bare_archive("a");
    OTF2_OK(OTF2_GlobalDefWriter_WriteClockProperties(out->definitions, NANOSECONDS, 0, 10,
                                                      OTF2_UNDEFINED_TIMESTAMP));
    define_attribute(out, 0, "category", OTF2_TYPE_STRING);
    for (uint32_t i = 0; i < 2; i++) {
        define_node(out, 2 * i, "./app --size 3", printed("host%u", i), NO_NODE);
        define_node(out, 2 * i + 1, "Node 2", "AMD GPU", 2 * i);
        define_group(out, i, "gfx942", 2 * i + 1);
    }
    add_busy_location(out, 0, "Thread 9, Compute on GPU GPU-3, Queue 0", STREAM, 0);
    add_busy_location(out, 1, "Thread 9, Compute on GPU Agent-2, Queue 0", STREAM, 1);
    add_busy_location(out, 2, "Thread 9, Memory Deallocate (Free)", STREAM, 1);
    ck_assert_str_eq(event_cells(end_archive(out), NULL, "host,device"), "host0,3 host1,2 host1,-");
}
END_TEST

START_TEST(definitions_are_listed_as_the_archive_has_them)
{
    writer *out = begin_archive("a", NANOSECONDS);
    define_node(out, 7, "agent 0", "MI300X", 0);
    define_group(out, 3, "GPU", 7);
    define_attribute(out, 5, "size", OTF2_TYPE_UINT64);
    write_script(out, define_location(out, 9, "queue", STREAM, 3), "+A@0 -A@1");
    tra_input *input = input_of_path(end_archive(out));
    const tra_options *options = OPTIONS("table=definitions");
    tra_table *table = table_from(tra_input_list_events, input, options);
    ck_assert_str_eq(cells(table, "definition,id,name,parent_id"),
                     "clock_properties,-,-,- system_tree_node,0,host,- location_group,0,process,0 "
                     "system_tree_node,7,agent 0,0 location_group,3,GPU,7 attribute,5,size,- "
                     "location,9,queue,3 region,65,A,-");
    ck_assert_str_eq(cell_text(table, 3, "fields"), "{\"class_name\":\"MI300X\"}");
    ck_assert_str_eq(cells(table_from(tra_input_list_events, input,
                                      OPTIONS("table=definitions", "top=2", "column=id")),
                           "id"),
                     "- 0");
    tra_reader *reader;
    tra_table *streamed;
    ASSERT_OK(tra_reader_open(input, options, &reader));
    ASSERT_OK(tra_reader_next_table(reader, &streamed));
    tra_reader_free(reader);
    ck_assert_str_eq(cells(keep_table(streamed), "fields"), cells(table, "fields"));

    input = input_of_text("[]");
    ck_assert_int_eq(tra_table_row_count(table_from(tra_input_list_events, input, options)), 0);
    ASSERT_CONTAINS(diagnostic_messages(input), "found no OTF2 archive");
}
END_TEST

START_TEST(spans_can_refer_to_their_definitions)
{
    ck_assert_str_eq(event_cells(small_archive("a"), OPTIONS("otf2-ids=1"), "arguments"),
                     "{\"location.id\":0,\"region.id\":65} {\"location.id\":1,\"region.id\":66}");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, threads_and_gpus_have_the_rank_of_their_process);
    tcase_add_test(tests, amds_archives_give_the_host_as_a_class);
    tcase_add_test(tests, a_folder_of_archives_is_read_in_silence);
    tcase_add_test(tests, locations_are_parts);
    tcase_add_test(tests, an_anchor_away_from_its_archive_is_refused);
    tcase_add_test(tests, an_inner_file_points_to_the_anchor);
    tcase_add_test(tests, versions_and_storage_are_checked);
    tcase_add_test(tests, missing_files_cost_only_their_location);
    tcase_add_test(tests, missing_local_definitions_matter_if_others_have_some);
    tcase_add_test(tests, an_archive_without_events_says_so);
    tcase_add_test(tests, odd_definitions_are_reported);
    tcase_add_test(tests, locations_get_a_process_a_host_and_a_gpu);
    tcase_add_test(tests, rocprof_locations_are_understood);
    tcase_add_test(tests, the_anchor_and_the_clock_are_metadata);
    tcase_add_test(tests, a_host_can_keep_its_error_hook);
    tcase_add_test(tests, many_locations_need_few_descriptors_on_any_number_of_threads);
    tcase_add_test(tests, definitions_are_listed_as_the_archive_has_them);
    tcase_add_test(tests, spans_can_refer_to_their_definitions);
}
