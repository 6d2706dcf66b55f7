#include "fixtures.h"

#include "model/arguments.h"

static const char rpd_sql[] =
    "CREATE TABLE rocpd_metadata (id INTEGER PRIMARY KEY, tag, value);"
    "CREATE TABLE rocpd_string (id INTEGER PRIMARY KEY, string);"
    "CREATE TABLE rocpd_api (id INTEGER PRIMARY KEY, pid, tid, start, end, apiName_id, args_id);"
    "CREATE TABLE rocpd_op (id INTEGER PRIMARY KEY, gpuId, queueId, start, end, description_id,"
    "  opType_id);"
    "CREATE TABLE rocpd_api_ops (id INTEGER PRIMARY KEY, api_id, op_id);"
    "CREATE TABLE rocpd_kernelapi (api_ptr_id INTEGER PRIMARY KEY, gridX, gridz, workgroupX,"
    "  kernelName_id);"
    "CREATE TABLE rocpd_copyapi (api_ptr_id INTEGER PRIMARY KEY, size, width, height, kind);"
    "CREATE TABLE rocpd_monitor (id INTEGER PRIMARY KEY, deviceId, monitorType, start, end, value);"
    "INSERT INTO rocpd_metadata VALUES (1, 'schema_version', '2');"
    "INSERT INTO rocpd_string VALUES (1, ''), (2, 'UserMarker'), (3, 'step'),"
    "  (4, 'hipLaunchKernel'), (5, 'hipGraphLaunch'), (6, 'hipMemcpy'), (7, 'KernelExecution'),"
    "  (8, 'Task'), (9, 'CopyHostToDevice'), (10, 'gemm'), (11, 'graphExec = 0x1'),"
    "  (4294967297, 'gemm');"
    "INSERT INTO rocpd_api VALUES (1, 7, 8, 20, 30, 4, 1), (2, 7, 8, 40, 50, 5, 11),"
    "  (3, 7, 8, 60, 70, 6, 1), (6442450945, 7, 8, 10, 90, 2, 3);"
    "INSERT INTO rocpd_op VALUES (1, 2, 0, 100, 200, 10, 7), (2, 2, 1, 300, 400, 4294967297, 8),"
    "  (3, 2, 0, 500, 600, 1, 9), (4, 2, 1, 210, 290, 10, 8);"
    "INSERT INTO rocpd_api_ops VALUES (1, 3, 3), (2, 1, 1), (3, 2, 2), (4, 2, 4);"
    "INSERT INTO rocpd_kernelapi VALUES (1, 64, 2, 256, 10);"
    "INSERT INTO rocpd_copyapi VALUES (3, 4096, '', '', 1);"
    "INSERT INTO rocpd_monitor VALUES (1, 0, 'sclk', 0, 150, '2000'),"
    "  (2, 0, 'sclk', 150, 600, 1000), (3, 0, 'pcc', 120, 120, ' 1.5e1 ');";

static const char sdk_sql[] =
    "CREATE TABLE rocpd_metadata@ (id INTEGER PRIMARY KEY, tag, value);"
    "CREATE TABLE rocpd_string@ (id INTEGER PRIMARY KEY, string);"
    "CREATE TABLE rocpd_info_node@ (id INTEGER PRIMARY KEY, hostname);"
    "CREATE TABLE rocpd_info_process@ (id INTEGER PRIMARY KEY, nid, pid, command, environment);"
    "CREATE TABLE rocpd_info_thread@ (id INTEGER PRIMARY KEY, tid, name);"
    "CREATE TABLE rocpd_info_agent@ (id INTEGER PRIMARY KEY, type, type_index, product_name);"
    "CREATE TABLE rocpd_info_kernel_symbol@ (id INTEGER PRIMARY KEY, kernel_name, display_name,"
    "  sgpr_count);"
    "CREATE TABLE rocpd_info_pmc@ (id INTEGER PRIMARY KEY, pid, agent_id, name, units, value_type);"
    "CREATE TABLE rocpd_event@ (id INTEGER PRIMARY KEY, category_id, stack_id, extdata);"
    "CREATE TABLE rocpd_arg@ (id INTEGER PRIMARY KEY, event_id, name, value);"
    "CREATE TABLE rocpd_track@ (id INTEGER PRIMARY KEY, pid, tid, name_id);"
    "CREATE TABLE rocpd_sample@ (id INTEGER PRIMARY KEY, track_id, timestamp, event_id);"
    "CREATE TABLE rocpd_pmc_event@ (id INTEGER PRIMARY KEY, event_id, pmc_id, value);"
    "CREATE TABLE rocpd_region@ (id INTEGER PRIMARY KEY, pid, tid, start, end, name_id, event_id);"
    "CREATE TABLE rocpd_kernel_dispatch@ (id INTEGER PRIMARY KEY, pid, agent_id, kernel_id,"
    "  queue_id, stream_id, start, end, grid_size_x, region_name_id, event_id);"
    "CREATE TABLE rocpd_memory_copy@ (id INTEGER PRIMARY KEY, pid, start, end, name_id,"
    "  src_agent_id, dst_agent_id, size, stream_id, event_id);"
    "CREATE TABLE rocpd_memory_allocate@ (id INTEGER PRIMARY KEY, pid, tid, type, start, end, "
    "size);"
    "INSERT INTO rocpd_metadata@ VALUES (1, 'schema_version', '3');"
    "INSERT INTO rocpd_string@ VALUES (1, ''), (2, 'HIP_RUNTIME_API_EXT'), (3, 'hipLaunchKernel'),"
    "  (4, 'MARKER_CORE_RANGE_API'), (5, 'roctxThreadRangeA'), (6, 'MEMORY_COPY_DEVICE_TO_HOST'),"
    "  (7, 'hipMemcpy'), (8, 'device_power'), (9, 'hipGetDevice');"
    "INSERT INTO rocpd_info_node@ VALUES (9000, 'node-a');"
    "INSERT INTO rocpd_info_process@ VALUES (1, 9000, 77, './bin/train --fast', 'TOKEN=secret');"
    "INSERT INTO rocpd_info_thread@ VALUES (1, 78, NULL), (2, 79, 'worker');"
    "INSERT INTO rocpd_info_agent@ VALUES (40, 'CPU', 0, 'A CPU'), (41, 'GPU', 3, 'A GPU');"
    "INSERT INTO rocpd_info_kernel_symbol@ VALUES (1, '_Z4gemmv.kd', 'gemm() [clone .kd]', 32);"
    "INSERT INTO rocpd_info_pmc@ VALUES (1, 1, 41, 'device_power', 'w', 'ABS'),"
    "  (2, 1, 41, 'energy', 'J', 'ACCUM'), (3, 1, 41, 'SQ_WAVES', '', 'ABS');"
    "INSERT INTO rocpd_event@ VALUES (1, 2, 5, '{}'), (2, 4, 4, '{\"message\": \"st\\u00e9p\"}'),"
    "  (3, 1, 5, '{}'), (4, 2, 6, 'not JSON'), (5, 1, 6, '{}'), (6, 1, 0, '{}'), (7, 1, 0, '{}'),"
    "  (8, 2, 7, '{}');"
    "INSERT INTO rocpd_arg@ VALUES (1, 1, 'sharedMem', '16'), (2, 4, 'kind', 'DeviceToHost'),"
    "  (3, 1, 'stream', '0x0');"
    "INSERT INTO rocpd_region@ VALUES (1, 1, 1, 20, 30, 3, 1), (2, 1, 1, 10, 90, 5, 2),"
    "  (3, 1, 2, 40, 50, 7, 4), (4, 1, 2, 60, 70, 9, 8);"
    "INSERT INTO rocpd_kernel_dispatch@ VALUES (1, 1, 41, 1, 2, 1, 100, 200, 1024, 1, 3);"
    "INSERT INTO rocpd_memory_copy@ VALUES (1, 1, 300, 400, 6, 41, 40, 512, 1, 5);"
    "INSERT INTO rocpd_track@ VALUES (1, 1, NULL, 8), (2, 1, 1, 4);"
    "INSERT INTO rocpd_sample@ VALUES (1, 1, 110, 6), (2, 1, 110, 6), (3, 1, 150, 7),"
    "  (4, 1, 150, 7);"
    "INSERT INTO rocpd_pmc_event@ VALUES (1, 6, 1, 300), (2, 6, 2, 1000), (3, 7, 1, 500),"
    "  (4, 7, 2, 1040), (5, 3, 3, 8), (6, 3, 3, 4);";

sqlite3 *open_database(const char *path)
{
    sqlite3 *database;
    ck_assert_int_eq(sqlite3_open(path, &database), SQLITE_OK);
    execute(database, "PRAGMA synchronous = OFF; PRAGMA page_size = 1024");
    return database;
}

void execute(sqlite3 *database, const char *sql)
{
    int status = sqlite3_exec(database, sql, NULL, NULL, NULL);
    ck_assert_msg(status == SQLITE_OK, "%s", sqlite3_errmsg(database));
}

const char *change(const char *path, const char *sql)
{
    sqlite3 *database = open_database(path);
    execute(database, sql);
    sqlite3_close(database);
    return path;
}

const char *rpd_database(const char *name, const char *sql)
{
    return change(write_text(name, ""), printed("BEGIN; %s COMMIT; %s", rpd_sql, sql));
}

const char *sdk_database(const char *name, const char *suffix, const char *sql)
{
    tra_buffer text = {0};
    for (const char *at = printed("BEGIN; %s COMMIT; %s", sdk_sql, sql); *at; at++)
        tra_buffer_add_text(&text, *at == '@' ? tra_text_of(suffix) : (tra_text){at, 1});
    const char *path = change(scratch_path(name), tra_buffer_string(&text));
    tra_buffer_free(&text);
    return path;
}

const char *many_rows(int count, const char *id_of_i)
{
    return printed(
        "DELETE FROM rocpd_op; DELETE FROM rocpd_monitor;"
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)"
        "  INSERT INTO rocpd_op SELECT %s, 0, i %% 2, 10 * i, 10 * i + 7, 10, 7 FROM n;"
        "INSERT INTO rocpd_monitor SELECT id, 0, 'sclk', start, end + 3, start / 10 FROM rocpd_op;",
        count, id_of_i);
}

const char *spans_of(tra_input *input, const char *filter, const char *columns)
{
    return cells(table_from(tra_input_list_events, input, OPTIONS(filter)), columns);
}

const char *samples_of(tra_input *input)
{
    return spans_of(input, "table=samples", "metric,device,start_ns,end_ns,value");
}

tra_trace *trace_of(tra_input *input)
{
    tra_trace *trace;
    ASSERT_OK(tra_input_load(input, NULL, &trace));
    return keep_trace(trace);
}

static size_t span_at(const tra_trace *trace, int64_t start)
{
    size_t at = 0;
    while (at < trace->spans.count && trace->spans.items[at].start != start)
        at++;
    ck_assert_uint_lt(at, trace->spans.count);
    return at;
}

const char *arguments_at(const tra_trace *trace, int64_t start)
{
    tra_buffer json = {0};
    tra_arguments_print_json(
        &json, tra_trace_text(trace, trace->spans.items[span_at(trace, start)].arguments));
    const char *text = printed("%s", tra_buffer_string(&json));
    tra_buffer_free(&json);
    return text;
}

int64_t link_at(const tra_trace *trace, int64_t start)
{
    return tra_trace_link(trace, span_at(trace, start));
}
