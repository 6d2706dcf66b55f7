/* Reading files: the host's locks on them, views, and padded gzip. */
#include "base/buffer.h"
#include "base/view.h"
#include "support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define EVENT(name) "{\"ph\":\"X\",\"name\":\"" name "\",\"ts\":1,\"dur\":1}"

static const char *names_in(tra_input *input)
{
    return cells(table_from(tra_input_list_events, input, OPTIONS("threads=3")), "name");
}

static int lock_bytes(const char *path, short type, off_t start, off_t size)
{
    int descriptor = open(path, O_RDWR);
    struct flock lock = {.l_type = type, .l_start = start, .l_len = size};
    return fcntl(descriptor, F_SETLK, &lock) ? -1 : descriptor;
}

START_TEST(the_hosts_locks_stay_and_descriptors_do_not_pile_up)
{
    const char *trace = "[" EVENT("a") "]";
    const char *paths[] = {write_text("data/plain", trace),
                           write_gzip("data/packed", trace, strlen(trace)),
                           write_text("data/no-trace", "text"), write_text("data/empty", "")};
    int at_first = descriptor_count(), held[COUNT_OF(paths)];
    for (int i = 0; i < COUNT_OF(paths); i++)
        held[i] = lock_bytes(paths[i], _i ? F_RDLCK : F_WRLCK, 5, 1);
    tra_input *input = input_of_path(scratch_path("data"));
    for (int i = 0; i < 20; i++)
        ck_assert_str_eq(names_in(input), "a a");
    ck_assert_int_le(descriptor_count(), at_first + COUNT_OF(paths) + 2);
    for (int i = 0; i < COUNT_OF(paths); i++) {
        ck_assert(is_locked(paths[i]));
        close(held[i]);
    }
    names_in(input_of_text(trace));
    ck_assert_int_eq(descriptor_count(), at_first);
}
END_TEST

START_TEST(a_lock_taken_while_the_file_is_open_stays)
{
    const char *path = write_text("trace", "[" EVENT("a") "]");
    tra_reader *reader;
    ASSERT_OK(tra_reader_open(input_of_path(path), NULL, &reader));
    int held = lock_bytes(path, F_WRLCK, 0, 0);
    tra_reader_free(reader);
    ck_assert(is_locked(path));
    close(held);
}
END_TEST

START_TEST(another_processs_lock_neither_hides_the_hosts_nor_costs_a_descriptor)
{
    const char *path = write_text("trace", "[" EVENT("a") "]");
    names_in(input_of_path(path));
    pid_t other = fork();
    if (other == 0) {
        lock_bytes(path, _i ? F_RDLCK : F_WRLCK, 4, 4);
        raise(SIGSTOP);
        _exit(0);
    }
    ck_assert_int_eq(waitpid(other, NULL, WUNTRACED), other);
    int at_first = descriptor_count();
    names_in(input_of_path(path));
    int kept = descriptor_count() - at_first;
    int held = lock_bytes(path, F_RDLCK, _i ? 5 : 9, 1);
    names_in(input_of_path(path));
    ck_assert(kill(other, SIGKILL) == 0 && waitpid(other, NULL, 0) == other);
    ck_assert_int_eq(kept, _i);
    ck_assert(is_locked(path));
    close(held);
}
END_TEST

START_TEST(a_view_outlives_the_end_of_its_file)
{
    const char *path = write_text("file", printed("%100000s", "end"));
    tra_view view;
    ck_assert_int_eq(tra_view_open(&view, path, (tra_byte_range){0, 1}), 0);
    char bytes[8] = "";
    int64_t position = 0;
    ck_assert_int_eq(tra_view_read(&view, &position, 99997, bytes, sizeof bytes), 3);
    ck_assert_str_eq(bytes, "end");
    ck_assert(is_locked(path) && truncate(path, 0) == 0);
    ck_assert_int_eq(tra_view_read(&view, &position, 90000, bytes, sizeof bytes), 0);
    tra_view_close(&view);
    ck_assert(!is_locked(path));
}
END_TEST

static void add_member(tra_buffer *file, const char *text, size_t padding)
{
    tra_text member;
    member.data = read_file(write_gzip("member", text, strlen(text)), &member.size);
    tra_buffer_add_text(file, member);
    while (padding--)
        tra_buffer_add_byte(file, 0);
}

static const size_t paddings[] = {0, 1, 512, 1000000};

START_TEST(gzip_members_after_zeros_are_read)
{
    tra_buffer file = {0};
    add_member(&file, "[" EVENT("a") ",", paddings[_i]);
    add_member(&file, EVENT("b") "]", paddings[_i]);
    tra_input *input = input_of_path(write_bytes("padded", file.data, file.size));
    ck_assert_str_eq(names_in(input), "a b");
    ck_assert_str_eq(diagnostic_messages(input), "");

    tra_buffer_add_string(&file, "no member");
    input = input_of_bytes(file.data, file.size);
    ck_assert_str_eq(names_in(input), "a b");
    ASSERT_CONTAINS(diagnostic_messages(input), "gzip");
    tra_buffer_free(&file);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_hosts_locks_stay_and_descriptors_do_not_pile_up, 0, 2);
    tcase_add_test(tests, a_lock_taken_while_the_file_is_open_stays);
    tcase_add_loop_test(tests, another_processs_lock_neither_hides_the_hosts_nor_costs_a_descriptor,
                        0, 2);
    tcase_add_test(tests, a_view_outlives_the_end_of_its_file);
    tcase_add_loop_test(tests, gzip_members_after_zeros_are_read, 0, COUNT_OF(paddings));
}
