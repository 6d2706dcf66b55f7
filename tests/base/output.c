/* Where output goes: in place to a descriptor, or to a file that appears whole. */
#include "base/output.h"
#include "support/support.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static tra_error *write_to(const char *path, const char *text)
{
    tra_output output;
    TRA_TRY(tra_output_create(&output, path, false));
    tra_buffer_add_string(&output.buffer, text);
    return tra_output_finish(&output, NULL);
}

static const char *const descriptor_folders[] = {"/dev/fd", "/proc/self/fd", "/proc/thread-self/fd",
                                                 "/dev/../dev/fd/."};

START_TEST(a_descriptor_keeps_its_offset_and_its_lock)
{
    const char *path = write_text("job.log", "0123456789");
    int log = open(path, O_WRONLY);
    ck_assert(write(log, "a", 1) == 1 && lockf(log, F_LOCK, 0) == 0);
    const char *spelling = printed("%s/%d", descriptor_folders[_i], log);
    ck_assert(!symlink(spelling, scratch_path("link")) && !symlink("link", scratch_path("next")));
    ASSERT_OK(write_to(spelling, "b"));
    ASSERT_OK(write_to(scratch_path("next"), "c"));
    ck_assert(write(log, "d", 1) == 1 && is_locked(path));
    close(log);
    ck_assert_str_eq(read_file(path, NULL), "abcd456789");
}
END_TEST

START_TEST(standard_output_is_appended_to)
{
    const char *path = write_text("job.log", "before ");
    int log = open(path, O_WRONLY | O_APPEND), usual = dup(STDOUT_FILENO);
    dup2(log, STDOUT_FILENO);
    tra_error *error = write_to("/dev/stdout", "timeline");
    dup2(usual, STDOUT_FILENO);
    ASSERT_OK(error);
    ck_assert(write(log, " after", 6) == 6 && !close(log) && !close(usual));
    ck_assert_str_eq(read_file(path, NULL), "before timeline after");
}
END_TEST

START_TEST(a_descriptor_that_cannot_be_written_is_refused)
{
    const char *path = write_text("input", "kept");
    int input = open(path, O_RDONLY);
    ASSERT_FAILS(write_to(printed("/dev/fd/%d", input), "x"), TRA_ERROR_IO, "Bad file descriptor");
    close(input);
    ASSERT_FAILS(write_to(printed("/dev/fd/%d", input), "x"), TRA_ERROR_IO, "Bad file descriptor");
    ck_assert_str_eq(read_file(path, NULL), "kept");
}
END_TEST

static void *drain(void *end)
{
    static size_t total;
    char bytes[512];
    total = 0;
    for (ssize_t got; (got = read(*(int *)end, bytes, sizeof bytes)) > 0;)
        total += (size_t)got;
    return &total;
}

START_TEST(a_full_non_blocking_pipe_is_waited_for)
{
    int ends[2];
    ck_assert(!pipe(ends) && !fcntl(ends[1], F_SETFL, O_NONBLOCK));
    pthread_t reader;
    ck_assert_int_eq(pthread_create(&reader, NULL, drain, ends), 0);
    ASSERT_OK(write_to(printed("/dev/fd/%d", ends[1]), printed("%1000000s", "")));
    close(ends[1]);
    void *total;
    pthread_join(reader, &total);
    close(ends[0]);
    ck_assert_uint_eq(*(size_t *)total, 1000000);
}
END_TEST

START_TEST(a_file_is_replaced_through_its_link_and_keeps_its_mode)
{
    if (_i)
        forbid_system_call(SYS_linkat);
    const char *path = write_text("real/7", "old"), *link = scratch_path("link");
    ck_assert(!chmod(path, 0604) && !symlink("real/7", link) &&
              !symlink("loop", scratch_path("loop")));
    ASSERT_OK(write_to(link, "new"));
    struct stat status;
    ck_assert(stat(path, &status) == 0 && (status.st_mode & 0777) == 0604);
    ck_assert_str_eq(read_file(path, NULL), "new");
    ck_assert_str_eq(entries_of(scratch_path("real")), "7");
    ASSERT_FAILS(write_to(scratch_path("loop"), "x"), TRA_ERROR_IO, "symbolic links");
}
END_TEST

START_TEST(a_killed_writer_leaves_nothing)
{
    const char *old = write_text("out/old", "old"), *fresh = scratch_path("out/new");
    pid_t child = fork();
    if (child == 0) {
        tra_output output;
        if (tra_output_create(&output, _i ? old : fresh, false))
            _exit(1);
        tra_buffer_add_string(&output.buffer, "half");
        tra_output_drain(&output);
        raise(SIGKILL);
    }
    int status;
    ck_assert(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    ck_assert_str_eq(entries_of(scratch_path("out")), "old");
    ck_assert_str_eq(read_file(old, NULL), "old");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_descriptor_keeps_its_offset_and_its_lock, 0,
                        COUNT_OF(descriptor_folders));
    tcase_add_test(tests, standard_output_is_appended_to);
    tcase_add_test(tests, a_descriptor_that_cannot_be_written_is_refused);
    tcase_add_test(tests, a_full_non_blocking_pipe_is_waited_for);
    tcase_add_loop_test(tests, a_killed_writer_leaves_nothing, 0, 2);
    tcase_add_loop_test(tests, a_file_is_replaced_through_its_link_and_keeps_its_mode, 0, 2);
}
