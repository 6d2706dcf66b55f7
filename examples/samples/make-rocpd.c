/* Writes a small RPD database of an imaginary training run, for trying the tools without a GPU.
 *
 * Each step loads a batch while the GPU waits, then launches a forward and a backward pass faster
 * than the GPU runs them. An all-reduce on a second queue overlaps the end of the backward pass.
 */
#include <sqlite3.h>

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define US INT64_C(1000)

enum {
    STEPS = 8,
    LAYERS = 4,
    COMPUTE_QUEUE = 0,
    COMMUNICATION_QUEUE = 1,
    HOST_TO_DEVICE = 1,
    DEVICE_TO_HOST = 2,
    IDLE_MHZ = 2100,
    IDLE_WATTS = 140,
};

static const char schema[] =
    "CREATE TABLE rocpd_metadata (id INTEGER PRIMARY KEY, tag TEXT, value TEXT);"
    "CREATE TABLE rocpd_string (id INTEGER PRIMARY KEY, string TEXT UNIQUE);"
    "CREATE TABLE rocpd_api (id INTEGER PRIMARY KEY, pid INT, tid INT, start INT, \"end\" INT,"
    "  apiName_id INT, args_id INT);"
    "CREATE TABLE rocpd_op (id INTEGER PRIMARY KEY, gpuId INT, queueId INT, sequenceId INT,"
    "  start INT, \"end\" INT, description_id INT, opType_id INT);"
    "CREATE TABLE rocpd_api_ops (id INTEGER PRIMARY KEY, api_id INT, op_id INT);"
    "CREATE TABLE rocpd_kernelapi (api_ptr_id INTEGER PRIMARY KEY, stream TEXT, gridX INT,"
    "  gridY INT, gridZ INT, workgroupX INT, workgroupY INT, workgroupZ INT, kernelName_id INT);"
    "CREATE TABLE rocpd_copyapi (api_ptr_id INTEGER PRIMARY KEY, stream TEXT, size INT, kind INT);"
    "CREATE TABLE rocpd_monitor (id INTEGER PRIMARY KEY, deviceType TEXT, deviceId INT,"
    "  monitorType TEXT, start INT, \"end\" INT, value TEXT);"
    "INSERT INTO rocpd_metadata (tag, value) VALUES ('schema_version', '2'),"
    "  ('generated', 'by make-sample-rocpd; no GPU ran this');";

typedef struct kernel {
    const char *name;
    int64_t length;
    int blocks, mhz, watts;
} kernel;

static const kernel gemm = {"gemm_f16_128x128", 420 * US, 1024, 1650, 690};
static const kernel attention = {"flash_attention_forward", 260 * US, 512, 1820, 610};
static const kernel norm = {"layer_norm", 35 * US, 128, 2080, 330};
static const kernel gemm_gradient = {"gemm_f16_128x128_transposed", 780 * US, 2048, 1590, 730};
static const kernel attention_gradient = {"flash_attention_backward", 590 * US, 512, 1760, 650};
static const kernel all_reduce = {"ncclDevKernel_AllReduce_Sum_f16_RING_LL", 1900 * US, 32, 0, 0};
static const kernel update = {"adam_update", 310 * US, 4096, 2010, 450};

typedef struct run {
    sqlite3 *database;
    int64_t host;      /* the time on the host's thread */
    int64_t queues[2]; /* when each is next free */
    int64_t sampled;   /* the end of the last sample */
    uint32_t random;
} run;

/* Runs a statement, and gives the id of the row it added. */
static long long execute(run *self, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *sql = sqlite3_vmprintf(format, values);
    va_end(values);
    if (!sql || sqlite3_exec(self->database, sql, NULL, NULL, NULL) != SQLITE_OK) {
        fprintf(stderr, "make-sample-rocpd: %s\n", sqlite3_errmsg(self->database));
        exit(EXIT_FAILURE);
    }
    sqlite3_free(sql);
    return sqlite3_last_insert_rowid(self->database);
}

/* Within 4% of `value`. */
static int64_t roughly(run *self, int64_t value)
{
    self->random = self->random * 1664525 + 1013904223;
    return value + value * ((int64_t)(self->random >> 16) % 81 - 40) / 1000;
}

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

#define STRING_ID "(SELECT id FROM rocpd_string WHERE string = %Q)"

static void add_strings(run *self, const char *first, const char *second)
{
    execute(self, "INSERT OR IGNORE INTO rocpd_string (string) VALUES (%Q), (%Q)", first, second);
}

/* A call that ends now. */
static long long add_call(run *self, const char *name, const char *text, int64_t start)
{
    add_strings(self, name, text);
    return execute(self,
                   "INSERT INTO rocpd_api VALUES (NULL, 4242, 4242, %lld, %lld, " STRING_ID
                   ", " STRING_ID ")",
                   (long long)start, (long long)self->host, name, text);
}

static void end_range(run *self, const char *name, int64_t start)
{
    self->host += 2 * US;
    add_call(self, "UserMarker", name, start);
}

static long long call(run *self, const char *name, int64_t length)
{
    int64_t start = self->host += roughly(self, 6 * US);
    self->host += roughly(self, length);
    return add_call(self, name, "", start);
}

/* Queues work for the call just made, and gives its start. */
static int64_t add_work(run *self, long long launch, int queue, const char *type, const char *name,
                        int64_t length)
{
    int64_t start = later(self->queues[queue] + 2 * US, self->host + 4 * US);
    self->queues[queue] = start + roughly(self, length);
    add_strings(self, type, name);
    long long op = execute(self,
                           "INSERT INTO rocpd_op VALUES (NULL, 0, %d, 0, %lld, %lld, " STRING_ID
                           ", " STRING_ID ")",
                           queue, (long long)start, (long long)self->queues[queue], name, type);
    execute(self, "INSERT INTO rocpd_api_ops VALUES (NULL, %lld, %lld)", launch, op);
    return start;
}

static void sample_until(run *self, int64_t end, int mhz, int watts)
{
    const char *sql = "INSERT INTO rocpd_monitor VALUES (NULL, 'gpu', 0, %Q, %lld, %lld, '%d')";
    execute(self, sql, "sclk", (long long)self->sampled, (long long)end, (int)roughly(self, mhz));
    execute(self, sql, "power", (long long)self->sampled, (long long)end,
            (int)roughly(self, watts));
    self->sampled = end;
}

static void launch(run *self, int queue, const kernel *what)
{
    long long id = call(self, "hipLaunchKernel", 9 * US);
    int64_t start = add_work(self, id, queue, "KernelExecution", what->name, what->length);
    execute(self,
            "INSERT INTO rocpd_kernelapi VALUES (%lld, '0x%d', %d, 1, 1, 256, 1, 1, " STRING_ID ")",
            id, queue, what->blocks, what->name);
    if (queue != COMPUTE_QUEUE)
        return;
    if (start > self->sampled + 20 * US)
        sample_until(self, start, IDLE_MHZ, IDLE_WATTS);
    sample_until(self, self->queues[queue], what->mhz, what->watts);
}

static void copy(run *self, int kind, int bytes)
{
    long long id = call(self, "hipMemcpyAsync", 12 * US);
    add_work(self, id, COMPUTE_QUEUE,
             kind == HOST_TO_DEVICE ? "CopyHostToDevice" : "CopyDeviceToHost", "",
             8 * US + bytes / 24);
    execute(self, "INSERT INTO rocpd_copyapi VALUES (%lld, '0x0', %d, %d)", id, bytes, kind);
}

static void load_batch(run *self, int step)
{
    int64_t start = self->host += US;
    self->host += roughly(self, step == 5 ? 6000 * US : 1400 * US);
    copy(self, HOST_TO_DEVICE, 8 << 20);
    end_range(self, "load_batch", start);
}

static void forward(run *self)
{
    int64_t start = self->host += US;
    for (int layer = 0; layer < LAYERS; layer++) {
        launch(self, COMPUTE_QUEUE, &norm);
        launch(self, COMPUTE_QUEUE, &attention);
        launch(self, COMPUTE_QUEUE, &gemm);
    }
    end_range(self, "forward", start);
}

static void backward(run *self)
{
    int64_t start = self->host += US;
    for (int layer = 0; layer < LAYERS; layer++) {
        if (layer == LAYERS - 1) {
            self->queues[COMMUNICATION_QUEUE] = self->queues[COMPUTE_QUEUE];
            launch(self, COMMUNICATION_QUEUE, &all_reduce);
        }
        launch(self, COMPUTE_QUEUE, &gemm_gradient);
        launch(self, COMPUTE_QUEUE, &attention_gradient);
    }
    end_range(self, "backward", start);
}

static void optimize(run *self)
{
    int64_t start = self->host += US;
    /* Launched long before, the update still waits for the other queue's event. */
    self->queues[COMPUTE_QUEUE] = self->queues[COMMUNICATION_QUEUE] + roughly(self, 150 * US);
    launch(self, COMPUTE_QUEUE, &update);
    copy(self, DEVICE_TO_HOST, 4096);
    end_range(self, "optimizer", start);
}

static void train(run *self, int step)
{
    int64_t start = self->host += 5 * US;
    load_batch(self, step);
    forward(self);
    backward(self);
    optimize(self);
    int64_t waits_from = self->host += 3 * US;
    self->host = later(self->host, self->queues[COMPUTE_QUEUE]) + 10 * US;
    add_call(self, "hipDeviceSynchronize", "", waits_from);
    end_range(self, "step", start);
}

int main(int argc, char **argv)
{
    if (argc != 2 || argv[1][0] == '-') {
        fputs("usage: make-sample-rocpd FILE\n", stderr);
        return 2;
    }
    run self = {.host = 1000000 * US, .sampled = 1000000 * US, .random = 1};
    remove(argv[1]);
    if (sqlite3_open(argv[1], &self.database) != SQLITE_OK) {
        fprintf(stderr, "make-sample-rocpd: %s: %s\n", argv[1], sqlite3_errmsg(self.database));
        sqlite3_close(self.database);
        return EXIT_FAILURE;
    }
    execute(&self, "BEGIN; %s", schema);
    for (int step = 0; step < STEPS; step++)
        train(&self, step);
    sample_until(&self, self.host, IDLE_MHZ, IDLE_WATTS);
    execute(&self, "COMMIT");
    sqlite3_close(self.database);
    return EXIT_SUCCESS;
}
