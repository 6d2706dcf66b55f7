/* Folders, pipes, parts, and files that are not traces. */
#include "formats/json/fixtures.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *write_trace(const char *path, const char *name)
{
    return write_text(path, json(printed("[{'ph':'X','name':'%s','ts':0,'dur':1}]", name)));
}

static tra_input *folder(void)
{
    return input_of_path(scratch_path(""));
}

START_TEST(a_folder_is_walked_in_name_order)
{
    write_trace("b.json", "b");
    write_trace("a/z.anything", "az");
    write_trace("c/d/e.json", "cde");
    write_trace(".hidden/x.json", "hidden");
    write_trace(".x.json", "hidden");
    ck_assert_str_eq(spans_in(folder(), "name,track_id"), "az,0 b,1 cde,2");
    ck_assert_str_eq(
        cells(table_from(tra_input_list_events, folder(), OPTIONS("files=b.*", "files=c/*")),
              "name"),
        "b cde");
    ASSERT_FAILS(tra_input_list_events(folder(), OPTIONS("files=none"), &(tra_table *){0}),
                 TRA_ERROR_FORMAT, "'files' matches");
}
END_TEST

START_TEST(a_file_given_twice_is_reported)
{
    tra_input *input = folder();
    ASSERT_OK(tra_input_add_path(input, write_trace("a.json", "a")));
    ck_assert_str_eq(spans_in(input, "name"), "a a");
    ASSERT_CONTAINS(diagnostic_messages(input), "a.json: the paths given lead to this file twice");
    fail_each_allocation_of_table(tra_input_summarize, input, NULL);
}
END_TEST

START_TEST(what_is_no_trace_is_skipped_in_silence)
{
    write_trace("t.json", "t");
    write_text("a.o", "\x7F"
                      "ELF");
    write_text("compile_commands.json", json("[{'file':'a.c'}]"));
    write_text("empty", "");
    write_text("settings.json", "{\"a\": 1, // a comment\n}");
    write_text("make_trace.py", "print({\"traceEvents\": []})");
    write_text("zlib-1.3.tar.zst", "\x28\xB5\x2F\xFD...");
    write_text("docs.zip", "PK\x03\x04...");
    write_bytes("app.rc", "\xFF\xFE#\0i\0", 6);
    ck_assert(!mkfifo(scratch_path("fifo"), 0600) && !symlink("loop", scratch_path("loop")) &&
              !symlink("absent", scratch_path("dangling")) &&
              !symlink("..", scratch_path("sub/up")) &&
              !symlink("t.json", scratch_path("twice.json")));
    tra_input *input = folder();
    ck_assert_str_eq(cells(table_from(tra_input_list_events, input, OPTIONS("strict=1")), "name"),
                     "t");
    ck_assert_str_eq(diagnostic_messages(input), "");
    fail_each_allocation_of_table(tra_input_summarize, input,
                                  OPTIONS("files=*", "sort=name", "device-map=0=1"));
    ck_assert_int_eq(unlink(scratch_path("t.json")), 0);
    ASSERT_FAILS(tra_input_summarize(input, NULL, &(tra_table *){0}), TRA_ERROR_FORMAT,
                 "holds no readable trace");
}
END_TEST

START_TEST(unreadable_files_in_a_folder_are_warnings)
{
    enum {
        NOBODY = 65534
    };
    write_trace("a.json", "a");
    write_text("deep.json", json("{'traceEvents':[{'args':[[[[[[[[[[]]]]]]]]]]}]}"));
    ck_assert(!chmod(write_trace("secret.json", "s"), 0) && !mkdir(scratch_path("shut"), 0) &&
              !chmod(scratch_path(""), 0755));
    bool is_root = geteuid() == 0; /* who can read anything */
    ck_assert(!is_root || !seteuid(NOBODY));
    tra_input *input = folder();
    ck_assert_str_eq(
        cells(table_from(tra_input_list_events, input, OPTIONS("max-depth=8")), "name"), "a");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_UNREADABLE_FILE), 3);
    ASSERT_CONTAINS(diagnostic_messages(input),
                    "secret.json: left out: cannot open: Permission denied");
    tra_error *error =
        keep_error(tra_input_list_events(input, OPTIONS("strict=1"), &(tra_table *){0}));
    ck_assert(tra_error_code(error) == TRA_ERROR_IO && tra_error_errno(error) == EACCES);
    ck_assert(!is_root || !seteuid(0));
}
END_TEST

#define BYTES(literal) literal, sizeof(literal) - 1

START_TEST(look_alikes_are_named)
{
    static const struct {
        const char *bytes;
        size_t size;
        const char *advice;
    } cases[] = {{BYTES(""), "is empty"},
                 {BYTES("\xFF\xFE[\0]\0"), "UTF-16"},
                 {BYTES("{\0\"\0"), "UTF-16"},
                 {BYTES("\0[\0{"), "UTF-16"},
                 {BYTES("[\0\0\0\0\0"), "not a trace; give"},
                 {BYTES("\x0A\x0B\x12\x09/host:CPU\x0A\x00"), "XSpace"},
                 {BYTES("\x28\xB5\x2F\xFD..."), "unpack it"},
                 {BYTES("[INFO] hello\n"), "not a trace; give"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *path = write_bytes("input", cases[i].bytes, cases[i].size);
        ASSERT_FAILS(tra_input_summarize(input_of_path(path), NULL, &(tra_table *){0}),
                     TRA_ERROR_FORMAT, printed("%s: ", path));
        ASSERT_FAILS(tra_input_summarize(input_of_path(path), NULL, &(tra_table *){0}),
                     TRA_ERROR_FORMAT, cases[i].advice);
    }
    ASSERT_FAILS(tra_input_summarize(input_of_path("/no/such\033file"), NULL, &(tra_table *){0}),
                 TRA_ERROR_NOT_FOUND, "/no/such\\x1bfile: cannot open: No such file");
    ASSERT_FAILS(tra_input_summarize(new_input(), NULL, &(tra_table *){0}), TRA_ERROR_ARGUMENT,
                 "empty");
}
END_TEST

/* A child writes more than a pipe holds. */
static int pipe_of_events(int count)
{
    const char *event = json("{'ph':'X','name':'step','ts':0,'dur':1},");
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    if (fork() == 0) {
        close(ends[0]);
        bool ok = write(ends[1], "[", 1) == 1;
        while (ok && count--)
            ok = write(ends[1], event, strlen(event)) > 0;
        _exit(0);
    }
    close(ends[1]);
    return ends[0];
}

START_TEST(a_pipe_is_read_once_unless_two_passes_need_it)
{
    tra_input *input = new_input();
    ASSERT_OK(tra_input_add_descriptor(input, "pipe", pipe_of_events(5000)));
    ck_assert_str_eq(cells(table_from(tra_input_summarize, input, NULL), "count"), "5000");
    ASSERT_FAILS(tra_input_summarize(input, NULL, &(tra_table *){0}), TRA_ERROR_IO,
                 "pipe: a pipe can be read only once");

    input = input_of_path(printed("/dev/fd/%d", pipe_of_events(5000)));
    ck_assert_str_eq(cells(table_from(tra_input_summarize, input, OPTIONS("within=step")), "count"),
                     "5000");
    ASSERT_FAILS(tra_input_add_descriptor(input, "closed", -1), TRA_ERROR_IO,
                 "closed: cannot read");
}
END_TEST

START_TEST(a_descriptor_is_read_from_where_it_stands)
{
    int descriptor = open(write_text("t", json("skip[{'ph':'i','name':'a','ts':0}]")), O_RDONLY);
    ck_assert_int_eq(lseek(descriptor, 4, SEEK_SET), 4);
    tra_input *input = new_input();
    ASSERT_OK(tra_input_add_descriptor(input, "file", descriptor));
    for (int pass = 0; pass < 2; pass++)
        ck_assert_str_eq(spans_in(input, "name,file"), "a,file");
    ck_assert_int_eq(close(descriptor), 0);
}
END_TEST

START_TEST(listed_parts_can_be_read_apart)
{
    const char *first = write_trace("a.json", "a"), *second = write_trace("b.json", "b");
    tra_table *parts = table_from(tra_input_list_parts, folder(), NULL);
    ck_assert_str_eq(cells(parts, "file,part,format,bytes"),
                     printed("%s,0,json,38 %s,0,json,38", first, second));
    tra_input *input = new_input();
    ASSERT_OK(tra_input_add_part(input, second, 0));
    ck_assert_str_eq(spans_in(input, "name"), "b");
    ASSERT_OK(tra_input_add_part(input, second, 1));
    ASSERT_FAILS(tra_input_list_events(input, NULL, &parts), TRA_ERROR_ARGUMENT, "no part 1");
    fail_each_allocation_of_table(tra_input_list_parts, folder(), NULL);
}
END_TEST

START_TEST(a_skipped_file_that_resembles_a_trace_is_mentioned)
{
    static const struct {
        const char *name, *bytes;
        size_t size;
    } cases[] = {{"a.json.zst", BYTES("\x28\xB5\x2F\xFD...")},
                 {"a.zst", BYTES("\x28\xB5\x2F\xFD...")},
                 {"traces.zip", BYTES("PK\x03\x04...")},
                 {"wide", BYTES("\xFF\xFE[\0{\0\"\0p\0h\0\"\0")},
                 {"broken", BYTES("[{\"ph\" \"X")},
                 {"cut", BYTES("{\"deviceProperties\": [{")},
                 {"logged.json", BYTES("saving\n{\"traceEvents\": []}")},
                 {"empty.json", BYTES("")},
                 {"zeroed.json", BYTES("\0\0\0\0")},
                 {"foreign", BYTES("\x0A\x08\xE2\x03\x05\x08\x01\x12\x01t\x0A\x00")}};
    write_trace("t.json", "t");
    tra_input *input = folder();
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *path = write_bytes(cases[i].name, cases[i].bytes, cases[i].size);
        ck_assert_str_eq(spans_in(input, "name"), "t");
        ASSERT_CONTAINS(diagnostic_messages(input), path);
        ck_assert_int_eq(unlink(path), 0);
    }
}
END_TEST

static const char *write_timeline(const char *from, const char *name)
{
    ASSERT_OK(tra_input_write_timeline(input_of_path(from), NULL, scratch_path(name)));
    return scratch_path(name);
}

START_TEST(our_timelines_among_traces_are_skipped)
{
    write_text("compile_commands.json", json("[{'file':'a.c'}]"));
    const char *trace = write_trace("sub/t.json", "t");
    static const char *const names[] = {"a.json", "a.json", "b.json.gz", "c.pftrace", "d.html"};
    for (int i = 0; i < COUNT_OF(names); i++)
        write_timeline(scratch_path(""), names[i]);
    tra_input *input = folder();
    ck_assert_str_eq(spans_in(input, "name"), "t");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_OWN_TIMELINE), 3);
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_SKIPPED_FILE), 0);
    ck_assert_str_eq(cells(table_from(tra_input_list_parts, input, NULL), "file"),
                     printed("%s %s", scratch_path("compile_commands.json"), trace));
    fail_each_allocation_of_table(tra_input_summarize, input, NULL);
    ck_assert_str_eq(spans_in(input_of_path(scratch_path("a.json")), "name"), "t");

    ck_assert_int_eq(unlink(trace), 0);
    ck_assert_str_eq(spans_in(input, "name"), "t t t");
    ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

START_TEST(a_timeline_is_known_after_any_number_of_processes)
{
    const char *processes = "";
    for (int pid = 1; pid <= 500; pid++)
        processes = printed("%s{'ph':'M','pid':%d,'name':'process_name','args':{'name':'p'}},",
                            processes, pid);
    const char *span = "{'ph':'X','pid':1,'tid':1,'name':'t','ts':0,'dur':1}";
    write_text("theirs.json", json(printed("{'traceEvents':[%s%s]}", processes, span)));
    write_text("ours.json",
               json(printed("{'traceEvents':[%s{'ph':'M','pid':1,'tid':1,'name':'tra.track',"
                            "'args':{}},%s]}",
                            processes, span)));
    tra_input *input = folder();
    ck_assert_str_eq(spans_in(input, "name"), "t");
    ASSERT_CONTAINS(diagnostic_messages(input), "ours.json: skipped");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_folder_is_walked_in_name_order);
    tcase_add_test(tests, a_file_given_twice_is_reported);
    tcase_add_test(tests, what_is_no_trace_is_skipped_in_silence);
    tcase_add_test(tests, unreadable_files_in_a_folder_are_warnings);
    tcase_add_test(tests, look_alikes_are_named);
    tcase_add_test(tests, a_pipe_is_read_once_unless_two_passes_need_it);
    tcase_add_test(tests, a_descriptor_is_read_from_where_it_stands);
    tcase_add_test(tests, listed_parts_can_be_read_apart);
    tcase_add_test(tests, a_skipped_file_that_resembles_a_trace_is_mentioned);
    tcase_add_test(tests, our_timelines_among_traces_are_skipped);
    tcase_add_test(tests, a_timeline_is_known_after_any_number_of_processes);
}
