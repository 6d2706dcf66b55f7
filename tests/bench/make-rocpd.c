/* Writes an RPD database of many kernels on one GPU, under three sampled metrics. */
#include "support/random.h"

#include <sqlite3.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    KERNEL_NAMES = 400,
    MOST_VALUES = 6,
    /* Ids in rocpd_string. */
    EMPTY = 1,
    LAUNCH,
    EXECUTION,
    FIRST_NAME,
};

/* A tracer numbers its rows from its session's number times 2^32. */
static const int64_t FIRST_ID = (INT64_C(1) << 32) + 1;
static const int64_t FIRST_NS = INT64_C(3000000000000000);

static const char schema[] =
    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
    "CREATE TABLE rocpd_metadata (id INTEGER PRIMARY KEY, tag TEXT, value TEXT);"
    "CREATE TABLE rocpd_string (id INTEGER PRIMARY KEY, string TEXT);"
    "CREATE TABLE rocpd_api (id INTEGER PRIMARY KEY, pid INT, tid INT, start INT, \"end\" INT,"
    "  apiName_id INT, args_id INT);"
    "CREATE TABLE rocpd_op (id INTEGER PRIMARY KEY, gpuId INT, queueId INT, sequenceId INT,"
    "  completionSignal TEXT, start INT, \"end\" INT, description_id INT, opType_id INT);"
    "CREATE TABLE rocpd_api_ops (id INTEGER PRIMARY KEY, api_id INT, op_id INT);"
    "CREATE TABLE rocpd_kernelapi (api_ptr_id INTEGER PRIMARY KEY, stream TEXT, gridX INT,"
    "  gridY INT, gridZ INT, workgroupX INT, workgroupY INT, workgroupZ INT, groupSegmentSize INT,"
    "  privateSegmentSize INT, kernelName_id INT);"
    "CREATE TABLE rocpd_monitor (id INTEGER PRIMARY KEY, deviceType TEXT, deviceId INT,"
    "  monitorType TEXT, start INT, \"end\" INT, value TEXT);"
    "INSERT INTO rocpd_metadata (tag, value) VALUES ('schema_version', '2'),"
    "  ('generated', 'by bench-make-rocpd');"
    "INSERT INTO rocpd_string VALUES (1, ''), (2, 'hipLaunchKernel'), (3, 'KernelExecution');";

/* The views that the peers read, as a real file has them. */
static const char views[] =
    "CREATE VIEW kernel AS SELECT op.id, gpuId, queueId, start, \"end\","
    "  \"end\" - start AS duration, gridX, gridY, gridZ, name.string AS kernelName"
    "  FROM rocpd_api_ops link JOIN rocpd_op op ON op.id = link.op_id"
    "  JOIN rocpd_kernelapi launch ON launch.api_ptr_id = link.api_id"
    "  JOIN rocpd_string name ON name.id = launch.kernelName_id;"
    "CREATE VIEW top AS WITH named AS ("
    "  SELECT description_id AS name_id, start, \"end\" FROM rocpd_op WHERE description_id <> 1"
    "  UNION SELECT opType_id, start, \"end\" FROM rocpd_op WHERE description_id = 1)"
    "  SELECT string AS Name, count(*) AS TotalCalls, sum(\"end\" - start) / 1000 AS"
    "  TotalDuration_us, avg(\"end\" - start) / 1000 AS Ave_us,"
    "  100.0 * sum(\"end\" - start) / (SELECT sum(\"end\" - start) FROM rocpd_op) AS Percentage"
    "  FROM named JOIN rocpd_string ON rocpd_string.id = name_id"
    "  GROUP BY Name ORDER BY TotalDuration_us DESC;";

static void require(sqlite3 *database, int status)
{
    if (status != SQLITE_OK && status != SQLITE_DONE) {
        fprintf(stderr, "bench-make-rocpd: %s\n", sqlite3_errmsg(database));
        exit(EXIT_FAILURE);
    }
}

static void execute(sqlite3 *database, const char *sql)
{
    require(database, sqlite3_exec(database, sql, NULL, NULL, NULL));
}

static sqlite3_stmt *prepare(sqlite3 *database, const char *sql)
{
    sqlite3_stmt *statement;
    require(database, sqlite3_prepare_v2(database, sql, -1, &statement, NULL));
    return statement;
}

static void insert(sqlite3_stmt *statement, const int64_t values[MOST_VALUES])
{
    for (int i = 0; i < MOST_VALUES && i < sqlite3_bind_parameter_count(statement); i++)
        sqlite3_bind_int64(statement, i + 1, values[i]);
    require(sqlite3_db_handle(statement), sqlite3_step(statement));
    sqlite3_reset(statement);
}

static void add_names(sqlite3 *database)
{
    sqlite3_stmt *name =
        prepare(database, "INSERT INTO rocpd_string VALUES (?1, printf("
                          "'void at::native::vectorized_kernel<%d, Functor%d<float>>"
                          "(int, float const*, float*)', ?2, ?1))");
    for (int64_t i = 0; i < KERNEL_NAMES; i++)
        insert(name, (int64_t[MOST_VALUES]){FIRST_NAME + i, 2 << i % 4});
    sqlite3_finalize(name);
}

/* Gives the end of the last. The kernels never overlap, which the baseline could not handle, and
 * their times are even, so that no sample at an odd time falls on an edge. */
static int64_t add_kernels(sqlite3 *database, int64_t count, uint64_t *random)
{
    sqlite3_stmt *op =
        prepare(database, "INSERT INTO rocpd_op VALUES (?, 0, ?, 0, '', ?, ?, ?, ?)");
    int64_t time = FIRST_NS;
    for (int64_t i = 0; i < count; i++) {
        int64_t name = random_below(random, 1 + random_below(random, KERNEL_NAMES));
        int64_t start = time + 2 * random_below(random, 2000);
        time = start + 2 * (1000 + name % 17 * 600 + random_below(random, 2000));
        insert(op, (int64_t[MOST_VALUES]){FIRST_ID + i, random_below(random, 2), start, time,
                                          FIRST_NAME + name, EXECUTION});
    }
    sqlite3_finalize(op);
    execute(database,
            "INSERT INTO rocpd_api SELECT id, 100, 100, start - 9000, start - 8000, 2, 1"
            "  FROM rocpd_op;"
            "INSERT INTO rocpd_api_ops SELECT NULL, id, id FROM rocpd_op;"
            "INSERT INTO rocpd_kernelapi SELECT id, '0x0', description_id * 8, 1, 1, 256, 1, 1, 0,"
            "  0, description_id FROM rocpd_op;");
    return time;
}

static void add_samples(sqlite3 *database, int64_t count, int64_t end, uint64_t *random)
{
    sqlite3_stmt *metrics[] = {
        prepare(database, "INSERT INTO rocpd_monitor VALUES (NULL, 'gpu', 0, 'pcc', ?, ?, ? % 9)"),
        prepare(database, "INSERT INTO rocpd_monitor VALUES (NULL, 'gpu', 0, 'stretch', ?, ?,"
                          " printf('%.2f', ? / 100.0))"),
        prepare(database,
                "INSERT INTO rocpd_monitor VALUES (NULL, 'gpu', 0, 'sclk', ?, ?, 1200 + ?)")};
    int64_t period = 2 * (1 + (end - FIRST_NS) / 2 / (count / 3 + 1));
    for (int64_t i = 0; i < count; i++) {
        int64_t start = FIRST_NS + 1 + i / 3 * period;
        insert(metrics[i % 3],
               (int64_t[MOST_VALUES]){start, start + period, random_below(random, 900)});
    }
    for (int i = 0; i < 3; i++)
        sqlite3_finalize(metrics[i]);
}

int main(int argc, char **argv)
{
    int64_t kernels = argc == 4 ? strtoll(argv[2], NULL, 10) : -1;
    int64_t samples = argc == 4 ? strtoll(argv[3], NULL, 10) : -1;
    if (kernels < 0 || samples < 0) {
        fputs("usage: bench-make-rocpd FILE KERNELS SAMPLES\n", stderr);
        return 2;
    }
    remove(argv[1]);
    sqlite3 *database;
    int status = sqlite3_open(argv[1], &database);
    require(database, status);
    uint64_t random = 1;
    execute(database, schema);
    execute(database, views);
    add_names(database);
    add_samples(database, samples, add_kernels(database, kernels, &random), &random);
    execute(database, "COMMIT");
    sqlite3_close(database);
    return EXIT_SUCCESS;
}
