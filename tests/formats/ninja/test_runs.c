#include "base/buffer.h"
#include "support/random.h"
#include "support/support.h"

#include <inttypes.h>
#include <stdlib.h>

#define MS INT64_C(1000000)
#define EPOCH INT64_C(1700000000000123456)

enum {
    OUTPUTS = 24,
    RUNS = 5,
    NO_FILE = -1,
};

typedef struct row {
    int64_t start, end, mtime; /* in milliseconds; the mtime since EPOCH, or NO_FILE */
    const char *output;
    int run;
} row;

static tra_input *log_of(int version, const row *rows, int count)
{
    tra_buffer text = {0};
    tra_buffer_format(&text, "# ninja log v%d\n", version);
    for (int i = 0; i < count; i++) {
        unsigned hash = 0;
        for (const char *at = rows[i].output; *at; at++)
            hash = hash * 131 + (unsigned char)*at;
        tra_buffer_format(&text, "%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%s\t%x\n", rows[i].start,
                          rows[i].end, rows[i].mtime == NO_FILE ? 0 : EPOCH + rows[i].mtime * MS,
                          rows[i].output, hash);
    }
    tra_input *input = input_of_bytes(text.data, text.size);
    tra_buffer_free(&text);
    return input;
}

/* Whether every command is found in the run that its row names. */
static bool splits_as_marked(tra_input *input, const row *rows, int count)
{
    tra_reader *reader;
    const tra_event *event;
    int matched = 0, seen = 0;
    ASSERT_OK(tra_reader_open(input, OPTIONS("run=all"), &reader));
    for (; !keep_error(tra_reader_next_event(reader, &event)) && event; seen++)
        for (int i = 0; i < count; i++)
            matched += strcmp(rows[i].output, tra_event_name(event)) == 0 &&
                       rows[i].run == tra_event_argument_int(event, "run") &&
                       (rows[i].end - rows[i].start) * MS ==
                           tra_event_end_ns(event) - tra_event_start_ns(event);
    tra_reader_free(reader);
    return seen == count && matched == count;
}

static void check_split(int version, const row *rows, int count, const char *rule)
{
    tra_input *input = log_of(version, rows, count);
    ck_assert(splits_as_marked(input, rows, count));
    tra_table *metadata = table_from(tra_input_list_events, input, OPTIONS("table=metadata"));
    ck_assert_str_eq(cell_text(metadata, row_of(metadata, "key", "run_rule"), "value"), rule);
}

START_TEST(without_mtimes_the_order_decides)
{
    const row rows[] = {{0, 300, NO_FILE, "a.o", 1},
                        {300, 400, NO_FILE, "app", 1},
                        {0, 300, NO_FILE, "a.o", 2},
                        {0, 300, NO_FILE, "a.o", 3}};
    check_split(4, rows, COUNT_OF(rows), "order");
}
END_TEST

START_TEST(mtimes_catch_a_run_that_ends_later_than_the_last)
{
    const row rows[] = {
        {0, 300, 299, "a.o", 1}, {1, 900, 5899, "b.o", 2}, {900, 950, 5949, "x", 2}};
    check_split(5, rows, COUNT_OF(rows), "order+mtime");
}
END_TEST

START_TEST(an_old_mtime_or_a_suspended_machine_starts_no_run)
{
    const row rows[] = {{0, 20, -90000000, "copied.txt", 1},
                        {0, 3000, 2999, "a.o", 1},
                        {3000, 3010, -80000000, "copied.h", 1},
                        {3010, 6000, 7005999, "b.o", 1}};
    check_split(5, rows, COUNT_OF(rows), "order");
}
END_TEST

START_TEST(rows_appended_out_of_order_stay_in_their_run)
{
    const row rows[] = {{0, 300, 0, "a.o", 1},
                        {0, 300, 9000, "a.o", 2},
                        {300, 900, 9300, "b.o", 2},
                        {1, 500, 9001, "c.o", 2}};
    check_split(6, rows, COUNT_OF(rows), "order+mtime");
}
END_TEST

START_TEST(a_mixture_that_looks_like_one_tidy_run)
{
    const row rows[] = {{0, 100, 9000, "a.o", 2},
                        {0, 200, 0, "b.o", 1},
                        {50, 60, NO_FILE, "CMakeFiles/check", 3},
                        {0, 30000, 20000, "c.o", 3},
                        {200, 5000, 4990, "restat.h", 1}};
    check_split(7, rows, COUNT_OF(rows), "mtime");
}
END_TEST

START_TEST(one_run_or_all_can_be_chosen)
{
    const row rows[] = {{0, 3, 0, "a.o"}, {3, 4, 3, "app"}, {1, 2, 9000, "a.o"}};
    tra_input *input = log_of(7, rows, COUNT_OF(rows));
    static const char *const cases[][3] = {
        {"run=last", "a.o,1000000,2000000", "this is run 2"},
        {"run=1", "a.o,0,3000000 app,3000000,4000000", "this is run 1"},
        {"run=all", "a.o,0,3000000 app,3000000,4000000 a.o,5000000,6000000", "holds 2 runs"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        tra_table *spans = table_from(tra_input_list_events, input, OPTIONS(cases[i][0]));
        ck_assert_str_eq(cells(spans, "name,start_ns,end_ns"), cases[i][1]);
        ASSERT_CONTAINS(diagnostic_messages(input), cases[i][2]);
    }
    tra_table *table;
    ASSERT_FAILS(tra_input_list_events(input, OPTIONS("run=3"), &table), TRA_ERROR_ARGUMENT,
                 "no run 3: the log holds 2");
}
END_TEST

static int by_end(const void *left, const void *right)
{
    return tra_compare_int(((const row *)left)->end, ((const row *)right)->end);
}

/* Appends a run of a three-core build of some of the outputs, and moves the clock past it. */
static int simulate_run(uint64_t *seed, int version, int run, int64_t *clock, row *rows)
{
    int64_t free_at[3] = {0}, share = run == 1 ? 1 : 2 + random_below(seed, 12);
    int count = 0;
    for (int i = 0; i < OUTPUTS; i++) {
        if (random_below(seed, share) && (count || i < OUTPUTS - 1))
            continue;
        int64_t *core = &free_at[count % 3], start = *core + random_below(seed, 5);
        *core = start + 200 + random_below(seed, 9000);
        int64_t written = version == 5 ? *core - random_below(seed, 20) : start;
        rows[count++] = (row){start, *core, *clock + written, printed("%d.o", i), run};
    }
    qsort(rows, (size_t)count, sizeof *rows, by_end);
    *clock += rows[count - 1].end + 50 + random_below(seed, 5000);
    return count;
}

/* Keeps the newest row of each output, in any order. */
static int recompact(uint64_t *seed, row *rows, int count)
{
    int kept = 0;
    for (int i = 0; i < count; i++) {
        bool is_newest = true;
        for (int later = i + 1; later < count; later++)
            is_newest &= strcmp(rows[i].output, rows[later].output) != 0;
        if (is_newest)
            rows[kept++] = rows[i];
    }
    for (int i = kept - 1; i > 0; i--) {
        row *other = &rows[random_below(seed, i + 1)], swapped = *other;
        *other = rows[i];
        rows[i] = swapped;
    }
    return kept;
}

/* Runs that recompaction wiped out have no number. */
static void renumber(row *rows, int count)
{
    int numbers[RUNS + 1] = {0};
    for (int i = 0; i < count; i++)
        numbers[rows[i].run] = 1;
    for (int run = 1; run <= RUNS; run++)
        numbers[run] += numbers[run - 1];
    for (int i = 0; i < count; i++)
        rows[i].run = numbers[rows[i].run];
}

START_TEST(simulated_histories_are_split_into_their_runs)
{
    int missed = 0;
    for (uint64_t round = 0; round < 300; round++) {
        uint64_t seed = round;
        row rows[OUTPUTS * RUNS];
        int64_t clock = 0, rewritten_after = random_below(&seed, RUNS + 1);
        int count = 0;
        for (int run = 1; run <= RUNS; run++) {
            count += simulate_run(&seed, _i, run, &clock, rows + count);
            if (run == rewritten_after)
                count = recompact(&seed, rows, count);
        }
        renumber(rows, count);
        missed += !splits_as_marked(log_of(_i, rows, count), rows, count);
    }
    /* From version 6, a long compile may by chance look like one of the run before, restatted. */
    ck_assert_int_le(missed, _i == 5 ? 0 : 3);
}
END_TEST

START_TEST(survives_running_out_of_memory)
{
    const row rows[] = {{0, 100, 9000, "a.o"}, {0, 200, 0, "b.o"}, {0, 9, 20000, "a.o"}};
    fail_each_allocation_of_table(tra_input_list_events, log_of(7, rows, COUNT_OF(rows)), NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, without_mtimes_the_order_decides);
    tcase_add_test(tests, mtimes_catch_a_run_that_ends_later_than_the_last);
    tcase_add_test(tests, an_old_mtime_or_a_suspended_machine_starts_no_run);
    tcase_add_test(tests, rows_appended_out_of_order_stay_in_their_run);
    tcase_add_test(tests, a_mixture_that_looks_like_one_tidy_run);
    tcase_add_test(tests, one_run_or_all_can_be_chosen);
    tcase_add_loop_test(tests, simulated_histories_are_split_into_their_runs, 5, 7);
    tcase_add_test(tests, survives_running_out_of_memory);
}
