/* Short of descriptors or disk, a call gives the whole result or an error. */
#include "formats/otf2/writer.h"
#include "formats/rocpd/fixtures.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static void write_traces(int kind)
{
    const char *text = "[{\"ph\":\"X\",\"name\":\"a\",\"ts\":0,\"dur\":1}]";
    for (int i = 0; i < 3; i++) {
        if (kind == 0)
            write_text(printed("in/%d/t.json", i), text);
        else if (kind == 1)
            archive_of_scripts(printed("in/%d", i), OTF2_LOCATION_TYPE_CPU_THREAD,
                               "+A@0 -A@1|+A@0 -A@2|+B@0 -B@3|+B@0 -B@4|+C@0 -C@5|+C@0 -C@6");
        else
            rpd_database(printed("in/%d.rpd", i), "");
    }
    write_text("in/z.json", text);
}

static const char *whole_summary(tra_input *input)
{
    return cells(table_from(tra_input_summarize, input, NULL), "name,count");
}

/* Whether the summary could be made under this limit. If so, it must be whole. */
static bool summarizes_within(tra_input *input, const char *whole, int resource, rlim_t limit)
{
    const tra_options *options = OPTIONS("threads=7");
    struct rlimit usual;
    ck_assert_int_eq(getrlimit(resource, &usual), 0);
    tra_table *table = NULL;
    /* Check writes to a file at each assertion, so none is made under the limit. */
    int failure = setrlimit(resource, &(struct rlimit){limit, usual.rlim_max});
    tra_error *error = tra_input_summarize(input, options, &table);
    failure |= setrlimit(resource, &usual);
    ck_assert_int_eq(failure, 0);
    if (keep_error(error))
        return false;
    ck_assert_str_eq(cells(keep_table(table), "name,count"), whole);
    return true;
}

START_TEST(few_descriptors_mean_fewer_threads_or_an_error)
{
    write_traces(_i);
    tra_input *input = input_of_path(scratch_path("in"));
    const char *whole = whole_summary(input);
    int lowest = open("/dev/null", O_RDONLY | O_CLOEXEC);
    close(lowest);
    ck_assert(!summarizes_within(input, whole, RLIMIT_NOFILE, (rlim_t)lowest));
    for (int spare = 1; spare < 20; spare++) {
        bool is_made = summarizes_within(input, whole, RLIMIT_NOFILE, (rlim_t)lowest + spare);
        ck_assert_msg(is_made || spare < 5, "%d descriptors were not enough", spare);
    }
}
END_TEST

START_TEST(no_room_to_unpack_a_database_is_an_error)
{
    write_traces(0);
    size_t size;
    const char *database = read_file(rpd_database("t.rpd", ""), &size);
    write_gzip("in/t.rpd.gz", database, size);
    tra_input *input = input_of_path(scratch_path("in"));
    ck_assert(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    ck_assert(!summarizes_within(input, whole_summary(input), RLIMIT_FSIZE, size / 2));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, few_descriptors_mean_fewer_threads_or_an_error, 0, 3);
    tcase_add_test(tests, no_room_to_unpack_a_database_is_an_error);
}
