/* Databases that the host or another process is using, and the copies that are made of databases.
 */
#include "fixtures.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define KERNELS "100 210 300"
#define ADD_KERNEL "INSERT INTO rocpd_op VALUES (9, 2, 1, 700, 800, 10, 7);"

static const char *const modes[] = {"PRAGMA journal_mode = DELETE", "PRAGMA journal_mode = WAL",
                                    "PRAGMA journal_mode = PERSIST",
                                    "PRAGMA journal_mode = TRUNCATE"};

static const char *kernels_of(tra_input *input)
{
    return spans_of(input, "kind=kernel", "start_ns");
}

/* In a new program, since a mere child would inherit what SQLite knows of its locks. */
static bool rival_can_write(const char *path)
{
    pid_t rival = fork();
    if (rival == 0) {
        execlp("python3", "python3", "-c",
               "import sqlite3, sys\n"
               "try: sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN IMMEDIATE')\n"
               "except sqlite3.OperationalError: sys.exit(3)",
               path, NULL);
        _exit(1);
    }
    int status;
    ck_assert(waitpid(rival, &status, 0) == rival && WIFEXITED(status));
    ck_assert(WEXITSTATUS(status) == 0 || WEXITSTATUS(status) == 3);
    return WEXITSTATUS(status) == 0;
}

static const int forbidden[][3] = {
    {0}, {SYS_close_range}, {SYS_close_range, SYS_unshare}, {SYS_process_vm_readv}};

START_TEST(the_hosts_transaction_stays_its_own)
{
    for (const int *call = forbidden[_i / 2]; *call; call++)
        forbid_system_call(*call);
    const char *path = rpd_database("data/trace.rpd", ""), *folder = scratch_path("data");
    sqlite3 *host = open_database(path);
    execute(host, printed("%s; BEGIN; %s", modes[_i % 2], ADD_KERNEL));
    const char *before = entries_of(folder);
    int descriptor = open(path, O_RDONLY);
    tra_input *input = input_of_path(path);
    ASSERT_OK(tra_input_add_path(input, folder));
    ASSERT_OK(tra_input_add_descriptor(input, "descriptor", descriptor));
    ck_assert_str_eq(kernels_of(input), "100 210 300 100 210 300 100 210 300");
    for (const char *const *end = (const char *[]){"-wal", "-shm", "-journal", NULL}; *end; end++) {
        tra_trace *trace;
        ck_assert(
            keep_error(tra_input_load(input_of_path(printed("%s%s", path, *end)), NULL, &trace)));
    }
    ck_assert(!rival_can_write(path));
    ck_assert_str_eq(entries_of(folder), before);
    execute(host, "COMMIT");
    ck_assert(rival_can_write(path));
    ck_assert_str_eq(kernels_of(input_of_path(path)), KERNELS " 700");
    sqlite3_close(host);
    close(descriptor);
}
END_TEST

/* Such are the locks of a host with its own copy of SQLite, of which ours knows nothing. */
START_TEST(plain_locks_stay_and_cost_no_descriptor)
{
    const char *path = rpd_database("data/trace.rpd", modes[_i % 2]);
    const char *paths[] = {_i < 2 ? path : backdate(path), write_text("data/trace.rpd-shm", ""),
                           write_text("data/trace.rpd-wal", ""),
                           write_text("data/trace.rpd-journal", "")};
    int held[COUNT_OF(paths)];
    for (int i = 0; i < COUNT_OF(paths); i++) {
        held[i] = open(paths[i], O_RDWR);
        ck_assert_int_eq(lockf(held[i], F_LOCK, 1), 0);
    }
    int at_first = descriptor_count();
    ck_assert_str_eq(kernels_of(input_of_path(scratch_path("data"))), KERNELS);
    ck_assert_int_eq(descriptor_count(), at_first);
    for (int i = 0; i < COUNT_OF(paths); i++) {
        ck_assert(is_locked(paths[i]));
        close(held[i]);
        ck_assert(!is_locked(paths[i]));
    }
}
END_TEST

typedef struct locker {
    int descriptor;
    atomic_bool must_stop;
    int losses;
} locker;

static void *lock_and_unlock(void *context)
{
    locker *self = context;
    while (!self->must_stop) {
        fcntl(self->descriptor, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_len = 1});
        struct flock found = {.l_type = F_WRLCK, .l_len = 1};
        fcntl(self->descriptor, F_OFD_GETLK, &found);
        self->losses += found.l_type == F_UNLCK;
        fcntl(self->descriptor, F_SETLK, &(struct flock){.l_type = F_UNLCK, .l_len = 1});
    }
    return NULL;
}

START_TEST(a_lock_that_comes_and_goes_is_never_lost)
{
    const char *path = backdate(rpd_database("trace.rpd", ""));
    locker host = {.descriptor = open(path, O_RDWR)};
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, lock_and_unlock, &host), 0);
    for (int i = 0; i < 30; i++)
        ck_assert_str_eq(kernels_of(input_of_path(path)), KERNELS);
    host.must_stop = true;
    pthread_join(thread, NULL);
    close(host.descriptor);
    ck_assert_int_eq(host.losses, 0);
}
END_TEST

/* Each transaction adds as many calls as kernels, and now and then removes the old ones. */
static void write_for_ever(const char *path, const char *mode, pid_t parent)
{
    sqlite3 *writer;
    sqlite3_open(path, &writer);
    sqlite3_busy_timeout(writer, 10000);
    sqlite3_exec(writer, mode, NULL, NULL, NULL);
    sqlite3_exec(writer,
                 "PRAGMA synchronous = OFF; PRAGMA cache_size = 2; PRAGMA wal_autocheckpoint = 30",
                 NULL, NULL, NULL);
    for (int i = 1; getppid() == parent; i++) {
        char sql[1024];
        snprintf(sql, sizeof sql,
                 "BEGIN IMMEDIATE; DELETE FROM rocpd_api WHERE %d; DELETE FROM rocpd_op WHERE %d;"
                 "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100)"
                 "  INSERT INTO rocpd_api SELECT NULL, 7, 8, %d00 + i, %d00 + i, 4, 1 FROM n;"
                 "INSERT INTO rocpd_op SELECT NULL, 0, 0, start, end, 10, 7 FROM rocpd_api"
                 "  ORDER BY id DESC LIMIT 100; COMMIT",
                 i % 50 == 1, i % 50 == 1, i, i);
        if (sqlite3_exec(writer, sql, NULL, NULL, NULL) != SQLITE_OK)
            _exit(1);
        if (i == 1)
            raise(SIGSTOP);
        usleep(100);
    }
    _exit(0);
}

START_TEST(a_live_writer_gives_one_committed_state)
{
    const char *path = rpd_database("trace.rpd", "");
    pid_t parent = getpid(), writer = fork();
    if (writer == 0)
        write_for_ever(path, modes[_i], parent);
    ck_assert(waitpid(writer, NULL, WUNTRACED) == writer && kill(writer, SIGCONT) == 0);
    tra_input *input = input_of_path(path);
    int64_t last = 0;
    for (int states = 0, refusals = 0; states < 25;) {
        tra_table *table;
        tra_error *error = keep_error(tra_input_summarize(input, OPTIONS("threads=3"), &table));
        if (error) {
            ASSERT_CONTAINS(tra_error_message(error), "try again when tracing has ended");
            ck_assert_int_lt(++refusals, 5);
            continue;
        }
        keep_table(table);
        ck_assert_str_eq(diagnostic_messages(input), "");
        int64_t kernels = cell_int(table, row_of(table, "name", "gemm"), "count");
        ck_assert_int_eq(cell_int(table, row_of(table, "name", "hipLaunchKernel"), "count"),
                         kernels);
        ck_assert_int_eq(kernels % 100, 0);
        states += kernels != last;
        last = kernels;
        ck_assert_msg(waitpid(writer, NULL, WNOHANG) == 0, "the writer failed");
    }
    ck_assert(kill(writer, SIGKILL) == 0 && waitpid(writer, NULL, 0) == writer);
}
END_TEST

typedef struct interference {
    const char *path, *sql;
} interference;

static int32_t write_once(void *context, int64_t done, int64_t total)
{
    (void)done, (void)total;
    interference *self = context;
    if (self->sql)
        change(self->path, self->sql);
    self->sql = NULL;
    return false;
}

/* The first report comes when the file has been recognised; "within" makes two passes after it. */
START_TEST(a_write_during_the_call_is_not_seen_or_is_reported)
{
    const char *path = rpd_database("trace.rpd", modes[_i % 2]);
    interference writer = {path, "UPDATE rocpd_op SET start = 55, end = 56"};
    tra_options *options = OPTIONS("within=step", "kind=kernel");
    ASSERT_OK(tra_options_set_progress(options, write_once, &writer));
    tra_table *table;
    if (_i < 2)
        ck_assert_str_eq(
            cells(table_from(tra_input_list_events, input_of_path(path), options), "start_ns"), "");
    else
        ASSERT_FAILS(tra_input_list_events(input_of_path(backdate(path)), options, &table),
                     TRA_ERROR_IO, "trace.rpd: the database is being written");
    ck_assert_ptr_null(writer.sql);
}
END_TEST

START_TEST(a_writer_that_keeps_its_log_locked_is_read)
{
    const char *path = rpd_database("trace.rpd", "");
    sqlite3 *writer = open_database(path);
    execute(writer, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;" ADD_KERNEL);
    ck_assert_str_eq(kernels_of(input_of_path(path)), KERNELS " 700");
    sqlite3_close(writer);
}
END_TEST

static int count_copies(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    int count = 0;
    for (char line[4096]; fgets(line, sizeof line, maps);)
        count += strstr(line, "/temporary/") != NULL;
    fclose(maps);
    return count;
}

START_TEST(gzipped_databases_are_unpacked_one_at_a_time_and_have_no_name)
{
    enum {
        FILES = 8
    };
    size_t size;
    /* A small file, a large one, and one whose schema goes on at its end. */
    const char *filler = "CREATE TABLE filler AS SELECT zeroblob(600000);";
    const char *sql[] = {"", filler, printed("%s CREATE TABLE late (%3000s a)", filler, "")};
    const char *bytes = read_file(rpd_database("trace.rpd", sql[_i]), &size);
    for (int i = 0; i < FILES; i++)
        write_gzip(printed("data/%d.gz", i), bytes, size);
    ck_assert_int_eq(mkdir(scratch_path("temporary"), 0700), 0);
    setenv("TMPDIR", scratch_path("temporary"), true);
    tra_reader *reader;
    ASSERT_OK(tra_reader_open(input_of_path(scratch_path("data")), OPTIONS("threads=1"), &reader));
    int most = 0, events = 0;
    for (const tra_event *event;;) {
        most = (int)tra_max(most, count_copies());
        ck_assert_str_eq(entries_of(scratch_path("temporary")), "");
        ASSERT_OK(tra_reader_next_event(reader, &event));
        if (!event)
            break;
        events++;
    }
    tra_reader_free(reader);
    unsetenv("TMPDIR");
    ck_assert_int_eq(events, (int64_t)(8 + 3) * FILES);
    ck_assert_int_eq(most, 1);
    ck_assert_int_eq(count_copies(), 0);
}
END_TEST

START_TEST(a_fresh_database_needs_no_room_for_a_copy)
{
    const char *path = rpd_database("trace.rpd", "");
    setenv("TMPDIR", scratch_path("absent"), true);
    const char *kernels = kernels_of(input_of_path(path));
    unsetenv("TMPDIR");
    ck_assert_str_eq(kernels, KERNELS);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, plain_locks_stay_and_cost_no_descriptor, 0, 4);
    tcase_add_test(tests, a_lock_that_comes_and_goes_is_never_lost);
    tcase_add_loop_test(tests, a_live_writer_gives_one_committed_state, 0, COUNT_OF(modes));
    tcase_add_loop_test(tests, a_write_during_the_call_is_not_seen_or_is_reported, 0, 4);
    tcase_add_test(tests, a_writer_that_keeps_its_log_locked_is_read);
    tcase_add_loop_test(tests, gzipped_databases_are_unpacked_one_at_a_time_and_have_no_name, 0, 3);
    tcase_add_test(tests, a_fresh_database_needs_no_room_for_a_copy);
    tcase_add_loop_test(tests, the_hosts_transaction_stays_its_own, 0, 2 * COUNT_OF(forbidden));
}
