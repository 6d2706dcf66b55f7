/* One workload, written as each profiler would write it, gives the same answers. */
#include "analyze/gpu/workload.h"
#include "base/buffer.h"
#include "base/protobuf.h"
#include "support/random.h"

#include <otf2/otf2.h>
#include <sqlite3.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    OPS = 240,
    OPS_PER_STEP = 40,
    GPUS = 2,
    QUEUES_PER_GPU = 3, /* the last takes the copies */
    QUEUES = GPUS * QUEUES_PER_GPU,
    CALL_NS = 1100,
    COPY = 3 /* in `names` */
};

static const char *const names[] = {"gemm", "softmax", "ncclDevKernel_AllReduce",
                                    "MEMORY_COPY_HOST_TO_DEVICE"};

/* Op i is launched by call i + 1. */
typedef struct op {
    int64_t called, start, end, bytes;
    int queue, name;
} op;

static op ops[OPS];

static int gpu_of(int queue)
{
    return queue / QUEUES_PER_GPU;
}

/* On each queue an op may start just before the one before it ends, as on MI300. */
static void plan_workload(void)
{
    uint64_t state = 5;
    int64_t now = INT64_C(8400000000000001), free_at[QUEUES] = {0};
    for (int i = 0; i < OPS; i++) {
        op *next = &ops[i];
        now += CALL_NS + 1 + random_below(&state, 3000);
        next->called = now;
        next->queue = (int)random_below(&state, QUEUES);
        bool is_copy = next->queue % QUEUES_PER_GPU == QUEUES_PER_GPU - 1;
        next->name = is_copy ? COPY : (int)random_below(&state, COPY);
        next->start = free_at[next->queue] - random_below(&state, 50);
        if (next->start < now + 900)
            next->start = now + 900;
        next->end = free_at[next->queue] = next->start + 200 + random_below(&state, 9000);
        next->bytes = 1 + random_below(&state, 1 << 20);
    }
}

/* A marker covers the calls of the first half of each step. */
static int64_t step_end(int first_op)
{
    return ops[first_op + OPS_PER_STEP / 2].called;
}

static const char *write_database(const char *name, tra_buffer *script)
{
    sqlite3 *database;
    tra_buffer_add_string(script, "COMMIT;");
    ck_assert_int_eq(sqlite3_open(scratch_path(name), &database), SQLITE_OK);
    int status = sqlite3_exec(database, tra_buffer_string(script), NULL, NULL, NULL);
    ck_assert_msg(status == SQLITE_OK, "%s", sqlite3_errmsg(database));
    sqlite3_close(database);
    tra_buffer_free(script);
    return scratch_path(name);
}

static const char rpd_schema[] =
    "PRAGMA synchronous = OFF; BEGIN;"
    "CREATE TABLE rocpd_string (id INTEGER PRIMARY KEY, string);"
    "CREATE TABLE rocpd_api (id INTEGER PRIMARY KEY, pid, tid, start, end, apiName_id, args_id);"
    "CREATE TABLE rocpd_op (id INTEGER PRIMARY KEY, gpuId, queueId, start, end, description_id,"
    "  opType_id);"
    "CREATE TABLE rocpd_api_ops (id INTEGER PRIMARY KEY, api_id, op_id);"
    "CREATE TABLE rocpd_copyapi (api_ptr_id INTEGER PRIMARY KEY, size, kind);"
    "INSERT INTO rocpd_string VALUES (1, 'gemm'), (2, 'softmax'), (3, 'ncclDevKernel_AllReduce'),"
    "  (4, ''), (5, 'KernelExecution'), (6, 'CopyHostToDevice'), (7, 'launch'), (8, 'UserMarker'),"
    "  (9, 'step');";

static const char *write_rpd(void)
{
    tra_buffer sql = {0};
    tra_buffer_add_string(&sql, rpd_schema);
    for (int i = 0; i < OPS; i++) {
        const op *at = &ops[i];
        tra_buffer_format(&sql,
                          "INSERT INTO rocpd_api VALUES (%d, 7, 7, %" PRId64 ", %" PRId64 ", 7, 4);"
                          "INSERT INTO rocpd_api_ops VALUES (NULL, %d, %d);",
                          i + 1, at->called, at->called + CALL_NS, i + 1, i + 1);
        tra_buffer_format(
            &sql, "INSERT INTO rocpd_op VALUES (%d, %d, %d, %" PRId64 ", %" PRId64 ", %d, %d);",
            i + 1, gpu_of(at->queue), at->queue, at->start, at->end, at->name + 1,
            at->name == COPY ? 6 : 5);
        if (at->name == COPY)
            tra_buffer_format(&sql, "INSERT INTO rocpd_copyapi VALUES (%d, %" PRId64 ", 1);", i + 1,
                              at->bytes);
    }
    for (int i = 0; i < OPS; i += OPS_PER_STEP)
        tra_buffer_format(
            &sql, "INSERT INTO rocpd_api VALUES (NULL, 7, 7, %" PRId64 ", %" PRId64 ", 8, 9);",
            ops[i].called, step_end(i));
    return write_database("trace.rpd", &sql);
}

static const char sdk_schema[] =
    "PRAGMA synchronous = OFF; BEGIN;"
    "CREATE TABLE rocpd_string_a (id INTEGER PRIMARY KEY, string);"
    "CREATE TABLE rocpd_info_agent_a (id INTEGER PRIMARY KEY, type, type_index);"
    "CREATE TABLE rocpd_info_kernel_symbol_a (id INTEGER PRIMARY KEY, display_name);"
    "CREATE TABLE rocpd_event_a (id INTEGER PRIMARY KEY, category_id, stack_id, extdata);"
    "CREATE TABLE rocpd_region_a (id INTEGER PRIMARY KEY, pid, tid, start, end, name_id, event_id);"
    "CREATE TABLE rocpd_kernel_dispatch_a (id INTEGER PRIMARY KEY, pid, agent_id, queue_id, start,"
    "  end, event_id, kernel_id);"
    "CREATE TABLE rocpd_memory_copy_a (id INTEGER PRIMARY KEY, pid, dst_agent_id, stream_id, start,"
    "  end, event_id, size, src_agent_id, name_id);"
    "INSERT INTO rocpd_string_a VALUES (1, 'MEMORY_COPY_HOST_TO_DEVICE'), (2, 'launch'),"
    "  (3, 'roctxThreadRangeA'), (4, 'HIP_RUNTIME_API_EXT'), (5, 'MARKER_CORE_RANGE_API');"
    "INSERT INTO rocpd_info_agent_a VALUES (9, 'CPU', 0), (10, 'GPU', 0), (11, 'GPU', 1);"
    "INSERT INTO rocpd_info_kernel_symbol_a VALUES (1, 'gemm'), (2, 'softmax'),"
    "  (3, 'ncclDevKernel_AllReduce');"
    "INSERT INTO rocpd_event_a VALUES (9999, 5, 0, '{\"message\":\"step\"}');";

static const char *write_sdk(void)
{
    tra_buffer sql = {0};
    tra_buffer_add_string(&sql, sdk_schema);
    for (int i = 0; i < OPS; i++) {
        const op *at = &ops[i];
        tra_buffer_format(
            &sql,
            "INSERT INTO rocpd_event_a VALUES (%d, 4, %d, '{}'), (%d, 4, %d, '{}');"
            "INSERT INTO rocpd_region_a VALUES (NULL, 7, 7, %" PRId64 ", %" PRId64 ", 2, %d);",
            i + 1, i + 1, OPS + i + 1, i + 1, at->called, at->called + CALL_NS, i + 1);
        tra_buffer_format(
            &sql, "INSERT INTO rocpd_%s_a VALUES (NULL, 7, %d, %d, %" PRId64 ", %" PRId64 ", %d, ",
            at->name == COPY ? "memory_copy" : "kernel_dispatch", 10 + gpu_of(at->queue), at->queue,
            at->start, at->end, OPS + i + 1);
        if (at->name == COPY)
            tra_buffer_format(&sql, "%" PRId64 ", 9, 1);", at->bytes);
        else
            tra_buffer_format(&sql, "%d);", at->name + 1);
    }
    for (int i = 0; i < OPS; i += OPS_PER_STEP)
        tra_buffer_format(&sql,
                          "INSERT INTO rocpd_region_a VALUES (NULL, 7, 7, %" PRId64 ", %" PRId64
                          ", 3, 9999);",
                          ops[i].called, step_end(i));
    return write_database("results.db", &sql);
}

static const char *write_buffer(const char *name, tra_buffer *text)
{
    const char *path = write_text(name, tra_buffer_string(text));
    tra_buffer_free(text);
    return path;
}

/* Leaves the event's arguments open. */
static void begin_event(tra_buffer *json, const char *category, const char *name, int pid, int tid,
                        int64_t start, int64_t end)
{
    tra_buffer_format(json,
                      "%s{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,"
                      "\"ts\":%" PRId64 ".%03d,\"dur\":%" PRId64 ".%03d,\"args\":{",
                      json->size ? "," : "{\"traceEvents\":[", category, name, pid, tid,
                      start / 1000, (int)(start % 1000), (end - start) / 1000,
                      (int)((end - start) % 1000));
}

/* As PyTorch does on ROCm: sizes are on the calls, and annotations are repeated on the GPU. */
static const char *write_json(void)
{
    tra_buffer json = {0};
    for (int i = 0; i < OPS; i++) {
        const op *at = &ops[i];
        bool is_copy = at->name == COPY;
        begin_event(&json, "cuda_runtime", "launch", 7, 7, at->called, at->called + CALL_NS);
        tra_buffer_format(&json, "\"correlation\":%d,\"size\":\"%" PRId64 "\"}}", i + 1, at->bytes);
        begin_event(&json, is_copy ? "gpu_memcpy" : "kernel",
                    is_copy ? "Memcpy HtoD (Host -> Device)" : names[at->name], gpu_of(at->queue),
                    at->queue, at->start, at->end);
        tra_buffer_format(&json, "\"correlation\":%d,\"device\":%d}}", i + 1, gpu_of(at->queue));
    }
    for (int i = 0; i < OPS; i += OPS_PER_STEP) {
        begin_event(&json, "user_annotation", "step", 7, 7, ops[i].called, step_end(i));
        tra_buffer_add_string(&json, "}}");
        begin_event(&json, "gpu_user_annotation", "step", gpu_of(ops[i].queue), ops[i].queue,
                    ops[i].start, ops[i].end + 50000);
        tra_buffer_add_string(&json, "}}");
    }
    tra_buffer_add_string(&json, "]}");
    return write_buffer("trace.json", &json);
}

/* Agent 0 is the CPU. */
static const char *write_rocprof_csv(void)
{
    static const char call_header[] =
        "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n";
    tra_buffer kernels = {0}, copies = {0}, calls = {0}, markers = {0};
    tra_buffer_add_string(
        &kernels, "Kernel_Name,Agent_Id,Queue_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n");
    tra_buffer_add_string(&copies, "Source_Agent_Id,Direction,Destination_Agent_Id,Stream_Id,"
                                   "Correlation_Id,Start_Timestamp,End_Timestamp\n");
    tra_buffer_add_string(&calls, call_header);
    tra_buffer_add_string(&markers, call_header);
    for (int i = 0; i < OPS; i++) {
        const op *at = &ops[i];
        tra_buffer_format(&calls, "HIP_RUNTIME_API,launch,7,7,%d,%" PRId64 ",%" PRId64 "\n", i + 1,
                          at->called, at->called + CALL_NS);
        tra_buffer_format(at->name == COPY ? &copies : &kernels,
                          "%s\"%s\",\"Agent %d\",%d,%d,%" PRId64 ",%" PRId64 "\n",
                          at->name == COPY ? "Agent 0," : "", names[at->name],
                          1 + gpu_of(at->queue), at->queue, i + 1, at->start, at->end);
        if (i % OPS_PER_STEP == 0)
            tra_buffer_format(&markers, "MARKER_CORE_API,step,7,7,%d,%" PRId64 ",%" PRId64 "\n",
                              OPS + 1 + i, at->called, step_end(i));
    }
    write_text("csv/7_agent_info.csv",
               "Node_Id,Logical_Node_Id,Agent_Type\n0,0,CPU\n1,1,GPU\n2,2,GPU\n");
    write_buffer("csv/7_kernel_trace.csv", &kernels);
    write_buffer("csv/7_memory_copy_trace.csv", &copies);
    write_buffer("csv/7_hip_api_trace.csv", &calls);
    write_buffer("csv/7_marker_api_trace.csv", &markers);
    return scratch_path("csv");
}

/* Leaves the record open. */
static void begin_record(tra_buffer *json, int kind, int correlation, int64_t start, int64_t end)
{
    tra_buffer_format(json,
                      "%s{\"kind\":%d,\"operation\":0,\"thread_id\":7,\"correlation_id\":{"
                      "\"internal\":%d},\"start_timestamp\":%" PRId64 ",\"end_timestamp\":%" PRId64,
                      json->size ? "}," : "", kind, correlation, start, end);
}

static const char *write_rocprof_json(void)
{
    tra_buffer kernels = {0}, copies = {0}, calls = {0}, markers = {0}, json = {0};
    for (int i = 0; i < OPS; i++) {
        const op *at = &ops[i];
        begin_record(&calls, 0, i + 1, at->called, at->called + CALL_NS);
        begin_record(at->name == COPY ? &copies : &kernels, 2, i + 1, at->start, at->end);
        if (at->name == COPY)
            tra_buffer_format(&copies,
                              ",\"src_agent_id\":{\"handle\":9},\"dst_agent_id\":{\"handle\":%d},"
                              "\"bytes\":%" PRId64,
                              10 + gpu_of(at->queue), at->bytes);
        else
            tra_buffer_format(&kernels,
                              ",\"dispatch_info\":{\"agent_id\":{\"handle\":%d},\"queue_id\":{"
                              "\"handle\":%d},\"kernel_id\":%d}",
                              10 + gpu_of(at->queue), at->queue, at->name);
        if (i % OPS_PER_STEP == 0)
            begin_record(&markers, 1, 9999, at->called, step_end(i));
    }
    tra_buffer_format(
        &json,
        "{\"rocprofiler-sdk-tool\":[{\"metadata\":{\"pid\":7},\"agents\":["
        "{\"id\":{\"handle\":9},\"type\":1},{\"id\":{\"handle\":10},\"type\":2},"
        "{\"id\":{\"handle\":11},\"type\":2}],\"strings\":{\"buffer_records\":["
        "{\"kind\":\"HIP_RUNTIME_API\",\"operations\":[\"launch\"]},{\"kind\":\"MARKER_CORE_API\"},"
        "{\"kind\":\"MEMORY_COPY\",\"operations\":[\"%s\"]}],"
        "\"marker_api\":[{\"key\":9999,\"value\":\"step\"}]},\"kernel_symbols\":[",
        names[COPY]);
    for (int name = 0; name < COPY; name++)
        tra_buffer_format(&json, "%s{\"kernel_id\":%d,\"kernel_name\":\"%s.kd\"}", name ? "," : "",
                          name, names[name]);
    tra_buffer *lists[] = {&kernels, &copies, &calls, &markers};
    const char *keys[] = {"kernel_dispatch", "memory_copy", "hip_api", "marker_api"};
    for (int i = 0; i < COUNT_OF(lists); i++) {
        tra_buffer_format(&json, "],%s\"%s\":[%s}", i ? "" : "\"buffer_records\":{", keys[i],
                          tra_buffer_string(lists[i]));
        tra_buffer_free(lists[i]);
    }
    tra_buffer_add_string(&json, "]}}]}");
    return write_buffer("results.json", &json);
}

static void add_first_rocprof_event(tra_buffer *json, const char *name, int pid, int tid, int gpu,
                                    int64_t start, int64_t end)
{
    tra_buffer_format(json,
                      ",{\"ph\":\"X\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":\"%" PRId64
                      "\",\"dur\":\"%" PRId64 "\",\"args\":{\"BeginNs\":\"%" PRId64
                      "\",\"EndNs\":\"%" PRId64 "\",\"pid\":\"70\",\"dev-id\":\"%d\"}}",
                      name, pid, tid, start / 1000, (end - start) / 1000, start, end, gpu);
}

/* Its flows have whole microseconds, so calls must last longer than that to be found. */
static const char *write_first_rocprof(void)
{
    static const char *const sections[] = {"Markers and Ranges", "COPY", "CPU HIP API", "GPU0",
                                           "GPU1"};
    tra_buffer json = {0};
    tra_buffer_add_string(&json, "{\"traceEvents\":[{}");
    for (int pid = 0; pid < COUNT_OF(sections); pid++)
        tra_buffer_format(&json,
                          ",{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{"
                          "\"name\":\"%s\"}}",
                          pid, sections[pid]);
    for (int flows = 0; flows < 2; flows++) {
        for (int i = 0; i < OPS; i++) {
            const op *at = &ops[i];
            int gpu = gpu_of(at->queue), pid = at->name == COPY ? 1 : 3 + gpu;
            for (int end = 0; flows && end < 2; end++)
                tra_buffer_format(&json,
                                  ",{\"ph\":\"%c\",\"cat\":\"DataFlow\",\"name\":\"dep\",\"id\":%d,"
                                  "\"pid\":%d,\"tid\":%d,\"ts\":%" PRId64 "}",
                                  "st"[end], i, end ? pid : 2, end ? at->queue : 7,
                                  (end ? at->start : at->called + CALL_NS) / 1000);
            if (flows)
                continue;
            add_first_rocprof_event(&json, "launch", 2, 7, 0, at->called, at->called + CALL_NS);
            add_first_rocprof_event(&json, names[at->name], pid, at->queue, gpu, at->start,
                                    at->end);
            if (i % OPS_PER_STEP == 0)
                add_first_rocprof_event(&json, "step", 0, 7, 0, at->called, step_end(i));
        }
    }
    tra_buffer_add_string(&json, "]}");
    return write_buffer("results.json", &json);
}

/* The numbers of Perfetto's fields. */
enum {
    PACKET = 1,
    PACKET_TIME = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT = 11,
    PACKET_TRACK = 60,
    TRACK_ID = 1,
    TRACK_NAME = 2,
    EVENT_ANNOTATION = 4,
    EVENT_TYPE = 9,
    EVENT_TRACK = 11,
    EVENT_CATEGORY = 22,
    EVENT_NAME = 23,
    EVENT_FLOW = 47,
    ANNOTATION_NUMBER = 3,
    ANNOTATION_TEXT = 6,
    ANNOTATION_NAME = 10,
};

static void add_perfetto_track(tra_buffer *out, int id, const char *name)
{
    size_t packet = tra_proto_open(out, PACKET), track = tra_proto_open(out, PACKET_TRACK);
    tra_proto_add_int(out, TRACK_ID, (uint64_t)id);
    tra_proto_add_text(out, TRACK_NAME, tra_text_of(name));
    tra_proto_close(out, track);
    tra_proto_close(out, packet);
}

static void annotate(tra_buffer *out, const char *name, const char *text, int64_t number)
{
    size_t annotation = tra_proto_open(out, EVENT_ANNOTATION);
    tra_proto_add_text(out, ANNOTATION_NAME, tra_text_of(name));
    if (text)
        tra_proto_add_text(out, ANNOTATION_TEXT, tra_text_of(text));
    else
        tra_proto_add_int(out, ANNOTATION_NUMBER, (uint64_t)number);
    tra_proto_close(out, annotation);
}

/* `work` is NULL for a slice of the host. */
static void add_slice(tra_buffer *out, const char *category, const char *name, int link,
                      const op *work, int64_t start, int64_t end)
{
    for (uint64_t type = 1; type <= 2; type++) {
        size_t packet = tra_proto_open(out, PACKET);
        tra_proto_add_int(out, PACKET_TIME, (uint64_t)(type == 1 ? start : end));
        tra_proto_add_int(out, PACKET_SEQUENCE, 1);
        size_t event = tra_proto_open(out, PACKET_EVENT);
        tra_proto_add_int(out, EVENT_TYPE, type);
        tra_proto_add_int(out, EVENT_TRACK, work ? 2 : 1);
        if (type == 1) {
            tra_proto_add_text(out, EVENT_CATEGORY, tra_text_of(category));
            tra_proto_add_text(out, EVENT_NAME, tra_text_of(name));
            tra_proto_add_fixed(out, EVENT_FLOW, (uint64_t)link);
            annotate(out, "corr_id", NULL, link);
        }
        if (type == 1 && work) {
            bool is_copy = work->name == COPY;
            annotate(out, is_copy ? "dst_agent" : "agent", printed("GPU-%d", gpu_of(work->queue)),
                     0);
            annotate(out, is_copy ? "copy_bytes" : "queue", NULL,
                     is_copy ? work->bytes : work->queue);
        }
        tra_proto_close(out, event);
        tra_proto_close(out, packet);
    }
}

/* As rocprofv3 does: whole slices, with the work of every GPU on the track of its stream. */
static const char *write_perfetto(void)
{
    tra_buffer out = {0};
    add_perfetto_track(&out, 1, "THREAD 1 (7)");
    add_perfetto_track(&out, 2, "STREAM [\" 1 \"] ");
    for (int i = 0; i < OPS; i++) {
        const op *at = &ops[i];
        if (i % OPS_PER_STEP == 0)
            add_slice(&out, "marker_api", "step", OPS + 1 + i, NULL, at->called, step_end(i));
        add_slice(&out, "hip_api", "launch", i + 1, NULL, at->called, at->called + CALL_NS);
        add_slice(&out, at->name == COPY ? "memory_copy" : "kernel_dispatch", names[at->name],
                  i + 1, at, at->start, at->end);
    }
    const char *path = write_bytes("results.pftrace", out.data, out.size);
    tra_buffer_free(&out);
    return path;
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_final)
{
    (void)context, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

/* The ends of a queue's ops are in order, as are their starts; gives the number of events. */
static uint64_t write_otf2_queue(OTF2_Archive *archive, int queue)
{
    OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(archive, (OTF2_LocationRef)queue);
    const op *own[OPS];
    int count = 0;
    for (int i = 0; i < OPS; i++)
        if (ops[i].queue == queue)
            own[count++] = &ops[i];
    for (int entered = 0, left = 0; left < count;) {
        if (entered < count && own[entered]->start < own[left]->end) {
            const op *at = own[entered++];
            OTF2_EvtWriter_Enter(writer, NULL, (uint64_t)at->start, (OTF2_RegionRef)at->name);
        } else {
            const op *at = own[left++];
            OTF2_EvtWriter_Leave(writer, NULL, (uint64_t)at->end, (OTF2_RegionRef)at->name);
        }
    }
    OTF2_Archive_CloseEvtWriter(archive, writer);
    return 2 * (uint64_t)count;
}

static void write_otf2_definitions(OTF2_GlobalDefWriter *writer, const uint64_t *event_counts)
{
    enum {
        OTHER = COPY + 1,
        FIRST_LOCATION_NAME
    };
    OTF2_GlobalDefWriter_WriteClockProperties(writer, 1000000000, 0, 0, OTF2_UNDEFINED_TIMESTAMP);
    OTF2_GlobalDefWriter_WriteString(writer, OTHER, "app");
    for (uint32_t name = 0; name <= COPY; name++) {
        OTF2_GlobalDefWriter_WriteString(writer, name, names[name]);
        OTF2_GlobalDefWriter_WriteRegion(writer, name, name, name, OTHER,
                                         name == COPY ? OTF2_REGION_ROLE_DATA_TRANSFER
                                                      : OTF2_REGION_ROLE_FUNCTION,
                                         OTF2_PARADIGM_HIP, OTF2_REGION_FLAG_NONE, OTHER, 0, 0);
    }
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, OTHER, OTHER,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (uint32_t gpu = 0; gpu < GPUS; gpu++)
        OTF2_GlobalDefWriter_WriteLocationGroup(writer, gpu, OTHER,
                                                OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, 0,
                                                OTF2_UNDEFINED_LOCATION_GROUP);
    for (int queue = 0; queue < QUEUES; queue++) {
        OTF2_StringRef name = FIRST_LOCATION_NAME + (uint32_t)queue;
        OTF2_GlobalDefWriter_WriteString(
            writer, name,
            queue % QUEUES_PER_GPU == QUEUES_PER_GPU - 1
                ? printed("Thread 7, Copy to GPU %d", gpu_of(queue))
                : printed("Thread 7, Compute on GPU %d, Queue %d", gpu_of(queue), queue));
        OTF2_GlobalDefWriter_WriteLocation(writer, (OTF2_LocationRef)queue, name,
                                           OTF2_LOCATION_TYPE_ACCELERATOR_STREAM,
                                           event_counts[queue], (uint32_t)gpu_of(queue));
    }
}

static const char *write_otf2(void)
{
    static const OTF2_FlushCallbacks flushing = {always_flush};
    OTF2_Archive *archive =
        OTF2_Archive_Open(scratch_path("otf2"), "results", OTF2_FILEMODE_WRITE, 1 << 18, 1 << 18,
                          OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    ck_assert_ptr_nonnull(archive);
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    uint64_t event_counts[QUEUES];
    for (int queue = 0; queue < QUEUES; queue++)
        event_counts[queue] = write_otf2_queue(archive, queue);
    OTF2_Archive_CloseEvtFiles(archive);
    write_otf2_definitions(OTF2_Archive_GetGlobalDefWriter(archive), event_counts);
    ck_assert_int_eq(OTF2_Archive_Close(archive), OTF2_SUCCESS);
    return scratch_path("otf2/results.otf2");
}

static tra_input *own_trace(void)
{
    tra_trace *trace = new_trace("own");
    lane thread = add_thread(trace, "main"), queues[QUEUES];
    for (int queue = 0; queue < QUEUES; queue++)
        queues[queue] = add_queue(trace, printed("%d", queue), NULL, gpu_of(queue));
    for (int i = 0; i < OPS; i++) {
        const op *at = &ops[i];
        add_call(thread, "launch", at->called, at->called + CALL_NS, i + 1);
        if (at->name == COPY)
            add_copy(queues[at->queue], "HostToDevice", at->bytes, at->start, at->end, i + 1);
        else
            add_kernel(queues[at->queue], names[at->name], at->start, at->end, i + 1);
        if (i % OPS_PER_STEP == 0)
            add_marker(thread, "step", at->called, step_end(i));
    }
    return input_of_trace(trace);
}

static void expect_same(tra_input *input, const char *name, const char *columns)
{
    tra_table *expected = gpu_table(own_trace(), name, OPTIONS("top=25"));
    ck_assert_int_gt(tra_table_row_count(expected), 0);
    ck_assert_str_eq(cells(gpu_table(input, name, OPTIONS("top=25", "threads=3")), columns),
                     cells(expected, columns));
}

static void expect_same_gpu_side(tra_input *input)
{
    expect_same(input, "devices",
                "device,kernels,copies,span_ns,busy_ns,idle_ns,kernel_busy_ns,copy_busy_ns,"
                "compute_busy_ns,communication_busy_ns,hidden_communication_ns,hidden_copy_ns");
    expect_same(input, "gaps", "device,start_ns,end_ns,idle_ns");
    expect_same(input, "overlaps", "overlaps");
    expect_same(input, "copies", "copies,total_ns");
    tra_options *kernels = OPTIONS("kind=kernel", "by=name,device");
    const char *columns = "name,device,count,total_ns,min_ns,max_ns";
    ck_assert_str_eq(cells(table_from(tra_input_summarize, input, kernels), columns),
                     cells(table_from(tra_input_summarize, own_trace(), kernels), columns));
}

static const struct {
    const char *(*write)(void);
    bool has_sizes;
} writers[] = {{write_rpd, true},           {write_sdk, true},      {write_json, true},
               {write_rocprof_json, true},  {write_perfetto, true}, {write_rocprof_csv, false},
               {write_first_rocprof, false}};

static void expect_same_tables(tra_input *input, bool has_sizes)
{
    expect_same_gpu_side(input);
    expect_same(input, "gaps", "cause,late_ns,launching_ns,queued_ns,host_marker,host_call");
    expect_same(input, "markers", "marker,ranges,host_ns,kernels,copies,gpu_ns,self_gpu_ns");
    expect_same(input, "launches", "kernel,launches,shorter,call_ns,min_delay_ns,max_delay_ns");
    expect_same(input, "copies", has_sizes ? "direction,sized_copies,bytes" : "direction");
}

START_TEST(formats_with_launches_agree_on_every_table)
{
    plan_workload();
    tra_input *input = input_of_path(writers[_i].write());
    expect_same_tables(input, writers[_i].has_sizes);
    expect_same_tables(input_of_path(converted(input, NULL, "copy.json")), writers[_i].has_sizes);
    expect_same_tables(input_of_path(converted(input, NULL, "copy.pftrace")),
                       writers[_i].has_sizes);
}
END_TEST

START_TEST(otf2_agrees_on_the_gpu_side_and_admits_the_rest)
{
    plan_workload();
    tra_input *input = input_of_path(write_otf2());
    expect_same_gpu_side(input);
    ck_assert_str_eq(cells(gpu_table(input, "copies", NULL), "bytes"), "-");
    ck_assert_int_eq(tra_table_row_count(gpu_table(input, "launches", NULL)), 0);
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_UNAVAILABLE), 1);
}
END_TEST

START_TEST(a_run_in_several_formats_counts_once)
{
    plan_workload();
    const char *folder = write_rocprof_csv();
    ck_assert_int_eq(rename(write_rocprof_json(), scratch_path("csv/7_results.json")), 0);
    tra_input *input = input_of_path(folder);
    expect_same_gpu_side(input);
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_SAME_RUN), 5);
    ck_assert_int_eq(rename(write_sdk(), scratch_path("csv/7_results.db")), 0);
    expect_same_gpu_side(input);
    ASSERT_CONTAINS(diagnostic_messages(input), "7_results.db; name it");
    ck_assert_int_eq(rename(write_rocprof_json(), scratch_path("csv/8_results.json")), 0);
    ck_assert_int_eq(
        cell_int(table_from(tra_input_summarize, input, OPTIONS("name=launch")), 0, "count"),
        (int64_t)2 * OPS);
}
END_TEST

START_TEST(a_queue_read_in_slices_is_still_one_queue)
{
    tra_buffer sql = {0};
    tra_buffer_add_string(&sql, rpd_schema);
    tra_buffer_add_string(&sql, "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n"
                                "  LIMIT 70000) INSERT INTO rocpd_op"
                                "  SELECT i, 0, 0, 10 * i, 10 * i + 11, 1, 5 FROM n;");
    tra_input *input = input_of_path(write_database("long.rpd", &sql));
    ck_assert_str_eq(cells(gpu_table(input, "overlaps", OPTIONS("threads=2")), "spans,overlaps"),
                     "70000,69999");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, formats_with_launches_agree_on_every_table, 0, COUNT_OF(writers));
    tcase_add_test(tests, otf2_agrees_on_the_gpu_side_and_admits_the_rest);
    tcase_add_test(tests, a_run_in_several_formats_counts_once);
    tcase_add_test(tests, a_queue_read_in_slices_is_still_one_queue);
}
