/* Where and how a database lies: packed, beside a journal, locked, or in a read-only folder. */
#include "fixtures.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define KERNELS "100 210 300"
#define ADD_KERNEL "INSERT INTO rocpd_op VALUES (9, 2, 1, 700, 800, 10, 7);"

static const char *kernels_of(tra_input *input)
{
    const char *starts = spans_of(input, "kind=kernel", "start_ns");
    ck_assert_str_eq(diagnostic_messages(input), "");
    return starts;
}

/* The names, sizes and times of change of a folder's entries, itself included. */
static const char *state_of(const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    ck_assert_int_ge(count, 0);
    const char *state = "";
    for (int i = 0; i < count; i++) {
        struct stat status;
        ck_assert_int_eq(stat(printed("%s/%s", folder, entries[i]->d_name), &status), 0);
        if (strcmp(entries[i]->d_name, "..") != 0)
            state = printed("%s %s,%ld,%ld.%ld", state, entries[i]->d_name, (long)status.st_size,
                            (long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
        free(entries[i]);
    }
    free(entries);
    return state;
}

static const char *copy_file(const char *from, const char *to)
{
    size_t size;
    const char *bytes = read_file(scratch_path(from), &size);
    return write_bytes(to, bytes, size);
}

/* Temporary files go to a folder that the test can then find empty. */
static const char *watch_temporary_files(void)
{
    const char *folder = scratch_path("temporary");
    ck_assert_int_eq(mkdir(folder, 0700), 0);
    setenv("TMPDIR", folder, true);
    return folder;
}

static void assert_left_empty(const char *folder)
{
    unsetenv("TMPDIR");
    ck_assert_int_eq(rmdir(folder), 0);
}

static const char *const modes[] = {"", "PRAGMA journal_mode = WAL"};

START_TEST(gzipped_in_memory_or_piped)
{
    size_t size;
    const char *bytes = read_file(rpd_database("trace.rpd", modes[_i]), &size);
    const char *temporary = watch_temporary_files();
    ck_assert_str_eq(kernels_of(input_of_path(write_gzip("packed", bytes, size))), KERNELS);
    ck_assert_str_eq(kernels_of(input_of_bytes(bytes, size)), KERNELS);
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(write(ends[1], bytes, size), (ssize_t)size);
    close(ends[1]);
    tra_input *input = new_input();
    ASSERT_OK(tra_input_add_descriptor(input, "pipe", ends[0]));
    ck_assert_str_eq(kernels_of(input), KERNELS);
    close(ends[0]);
    assert_left_empty(temporary);
}
END_TEST

START_TEST(a_path_is_not_taken_for_a_uri)
{
    ck_assert_str_eq(kernels_of(input_of_path(rpd_database("a%41 b?mode=rw#é.TXT", ""))), KERNELS);
}
END_TEST

START_TEST(a_read_only_folder_is_left_as_it_was)
{
    enum {
        NOBODY = 65534
    };
    const char *path = rpd_database("data/trace.rpd", modes[_i]), *folder = scratch_path("data");
    backdate(path);
    const char *before = state_of(folder);
    ck_assert_str_eq(kernels_of(input_of_path(path)), KERNELS);
    ck_assert_str_eq(state_of(folder), before);

    ck_assert(!chmod(path, 0444) && !chmod(folder, 0555) && !chmod(scratch_path(""), 0755));
    /* Permissions mean nothing to root. */
    bool has_switched = geteuid() == 0 && seteuid(NOBODY) == 0;
    tra_trace *trace;
    tra_error *error = tra_input_load(input_of_path(path), NULL, &trace);
    ck_assert(!has_switched || seteuid(0) == 0);
    ck_assert_int_eq(chmod(folder, 0755), 0);
    ASSERT_OK(error);
    ck_assert_int_eq(tra_trace_span_count(keep_trace(trace)), 8);
}
END_TEST

START_TEST(rows_in_a_log_are_read_and_nothing_is_touched)
{
    sqlite3 *writer = open_database(rpd_database("live/trace.rpd", modes[1]));
    execute(writer, ADD_KERNEL "BEGIN; DELETE FROM rocpd_op");
    copy_file("live/trace.rpd", "left/trace.rpd");
    copy_file("live/trace.rpd-wal", "left/trace.rpd-wal");
    const char *temporary = watch_temporary_files();
    const char *folders[] = {scratch_path("live"), scratch_path("left")};
    for (int i = 0; i < COUNT_OF(folders); i++) {
        const char *before = state_of(folders[i]);
        ck_assert_str_eq(kernels_of(input_of_path(folders[i])), KERNELS " 700");
        ck_assert_str_eq(state_of(folders[i]), before);
    }
    ck_assert_int_eq(symlink("left/trace.rpd", scratch_path("link")), 0);
    ck_assert_str_eq(kernels_of(input_of_path(scratch_path("link"))), KERNELS " 700");
    fail_each_allocation_of_table(tra_input_list_parts, input_of_path(scratch_path("link")), NULL);
    assert_left_empty(temporary);
    sqlite3_close(writer);
}
END_TEST

START_TEST(a_dead_writers_transaction_is_undone_in_a_copy)
{
    sqlite3 *writer = open_database(rpd_database("live/trace.rpd", ""));
    execute(writer, printed("PRAGMA cache_size = 1; BEGIN; %s", many_rows(3000, "i")));
    const char *path = copy_file("live/trace.rpd", "left/trace.rpd");
    copy_file("live/trace.rpd-journal", "left/trace.rpd-journal");
    sqlite3_close(writer);
    const char *before = state_of(scratch_path("left")), *temporary = watch_temporary_files();
    ck_assert_str_eq(kernels_of(input_of_path(path)), KERNELS);
    ck_assert_str_eq(state_of(scratch_path("left")), before);
    assert_left_empty(temporary);
}
END_TEST

START_TEST(a_writer_that_holds_the_lock)
{
    const char *path = rpd_database("trace.rpd", "");
    sqlite3 *writer = open_database(path);
    execute(writer, "BEGIN;" ADD_KERNEL);
    ck_assert_str_eq(kernels_of(input_of_path(path)), KERNELS);
    execute(writer, "ROLLBACK; BEGIN EXCLUSIVE");
    tra_trace *trace;
    ASSERT_FAILS(tra_input_load(input_of_path(path), NULL, &trace), TRA_ERROR_IO,
                 "trace.rpd: the database is locked by a writer");
    sqlite3_close(writer);
}
END_TEST

static const char *const look_alikes[][2] = {{"compute_kernel", "rocprof-compute"},
                                             {"OPS", "the first rocprof"},
                                             {"contacts", "no rocpd tables"}};

START_TEST(other_databases_are_named_or_skipped)
{
    const char *path =
        change(write_text("data/other.db", ""), printed("CREATE TABLE %s (a)", look_alikes[_i][0]));
    tra_trace *trace;
    ASSERT_FAILS(tra_input_load(input_of_path(path), NULL, &trace), TRA_ERROR_FORMAT,
                 look_alikes[_i][1]);
    rpd_database("data/trace.rpd", "");
    tra_input *folder = input_of_path(scratch_path("data"));
    ck_assert_str_eq(spans_of(folder, "kind=kernel", "start_ns"), KERNELS);
    ck_assert_int_eq(diagnostic_count(folder, TRA_DIAGNOSTIC_SKIPPED_FILE),
                     strstr(look_alikes[_i][1], "rocprof") != NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gzipped_in_memory_or_piped, 0, COUNT_OF(modes));
    tcase_add_test(tests, a_path_is_not_taken_for_a_uri);
    tcase_add_loop_test(tests, a_read_only_folder_is_left_as_it_was, 0, COUNT_OF(modes));
    tcase_add_test(tests, rows_in_a_log_are_read_and_nothing_is_touched);
    tcase_add_test(tests, a_dead_writers_transaction_is_undone_in_a_copy);
    tcase_add_test(tests, a_writer_that_holds_the_lock);
    tcase_add_loop_test(tests, other_databases_are_named_or_skipped, 0, COUNT_OF(look_alikes));
}
