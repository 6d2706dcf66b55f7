#include "formats/rocpd/sdk.h"

#include "base/paths.h"
#include "base/text.h"

#include <inttypes.h>

static const tra_db_argument symbol_arguments[] = {{"sgpr_count", "sgpr_count"},
                                                   {"arch_vgpr_count", "arch_vgpr_count"},
                                                   {"accum_vgpr_count", "accum_vgpr_count"},
                                                   {0}};

/* A process's environment, which may hold secrets, is never read. */
static const tra_db_query indexes[ROCPD_MOST_INDEXES] = {
    [ROCPD_STRINGS] = {"rocpd_string", TRA_DB_COLUMNS(TRA_DB_NEEDS("id"),
                                                      {"string", TRA_DB_TEXT, TRA_DB_REQUIRED})},
    [ROCPD_METADATA] = {"rocpd_metadata",
                        TRA_DB_COLUMNS({"id"}, {"tag", TRA_DB_TEXT}, {"value", TRA_DB_TEXT})},
    [SDK_NODES] = {"rocpd_info_node", TRA_DB_COLUMNS({"id"}, {"hostname", TRA_DB_TEXT})},
    [SDK_PROCESSES] = {"rocpd_info_process",
                       TRA_DB_COLUMNS({"id"}, {"pid"}, {"command", TRA_DB_TEXT}, {"nid"})},
    [SDK_THREADS] = {"rocpd_info_thread", TRA_DB_COLUMNS({"id"}, {"tid"}, {"name", TRA_DB_TEXT})},
    [SDK_AGENTS] = {"rocpd_info_agent",
                    TRA_DB_COLUMNS(TRA_DB_NEEDS("id"), {"type", TRA_DB_TEXT, TRA_DB_REQUIRED},
                                   TRA_DB_NEEDS("type_index"), {"product_name", TRA_DB_TEXT})},
    [SDK_SYMBOLS] = {"rocpd_info_kernel_symbol",
                     TRA_DB_COLUMNS(TRA_DB_NEEDS("id"), {"display_name", TRA_DB_TEXT},
                                    {"kernel_name", TRA_DB_TEXT}),
                     symbol_arguments},
    [SDK_EVENTS] = {"rocpd_event", TRA_DB_COLUMNS(TRA_DB_NEEDS("id"), {"category_id"}, {"stack_id"},
                                                  {"extdata", TRA_DB_MESSAGE})},
    [SDK_ARGUMENTS] = {"rocpd_arg",
                       TRA_DB_COLUMNS({"event_id"}, {"name", TRA_DB_TEXT}, {"value", TRA_DB_TEXT})},
    [SDK_TRACKS] = {"rocpd_track", TRA_DB_COLUMNS({"id"}, {"name_id"}, {"pid"}, {"tid"})},
    [SDK_METRICS] = {"rocpd_info_pmc",
                     TRA_DB_COLUMNS(TRA_DB_NEEDS("id"), {"name", TRA_DB_TEXT, TRA_DB_REQUIRED},
                                    {"units", TRA_DB_TEXT}, {"value_type", TRA_DB_TEXT},
                                    {"agent_id"}, {"pid"})},
    [SDK_VALUES] = {"rocpd_pmc_event",
                    TRA_DB_COLUMNS({"event_id"}, {"pmc_id"}, {"value", TRA_DB_REAL})},
    [SDK_TIME_OF_EVENT] = {"rocpd_sample",
                           TRA_DB_COLUMNS({"event_id"}, TRA_DB_NEEDS("timestamp"), {"track_id"})},
    [SDK_TIME_OF_SAMPLE] = {"rocpd_sample",
                            TRA_DB_COLUMNS({"id"}, TRA_DB_NEEDS("timestamp"), {"track_id"})},
    [SDK_VALUES_OF_SAMPLE] = {"rocpd_pmc_event", TRA_DB_COLUMNS({"sample_id"}, {"pmc_id"},
                                                                {"value", TRA_DB_REAL}, {"id"})},
    [SDK_KERNEL_EVENTS] = {"rocpd_kernel_dispatch", TRA_DB_COLUMNS({"event_id"})},
    [SDK_COPY_EVENTS] = {"rocpd_memory_copy", TRA_DB_COLUMNS({"event_id"})},
    [SDK_WAIT_EVENTS] = {"rocpd_hip_event", TRA_DB_COLUMNS({"event_id"})},
    [SDK_AGENTS_OF_STREAM] = {"rocpd_kernel_dispatch", TRA_DB_COLUMNS({"stream_id"}, {"agent_id"})},
};

int64_t tra_sdk_gpu_of(rocpd_decoder *decoder, int64_t agent)
{
    const tra_db_index *agents = tra_rocpd_index(decoder, SDK_AGENTS);
    const int64_t *row = tra_db_index_find(agents, agent);
    return row && tra_text_equals(tra_db_index_text(agents, row, SDK_AGENT_TYPE), TRA_TEXT("GPU"))
               ? row[SDK_AGENT_NUMBER]
               : TRA_NULL_INT;
}

static tra_text program_of(tra_text command)
{
    tra_text name = tra_path_base(tra_text_take_until(&command, ' '));
    return name.size ? name : TRA_TEXT("process");
}

uint32_t tra_sdk_process(rocpd_decoder *decoder, int64_t id)
{
    const tra_db_index *processes = tra_rocpd_index(decoder, SDK_PROCESSES);
    const int64_t *row = tra_db_index_find(processes, id);
    tra_process process = tra_process_blank();
    process.pid = row && row[1] != TRA_NULL_INT ? row[1] : id;
    tra_text program = program_of(tra_db_index_text(processes, row, 2));
    if (process.pid != TRA_NULL_INT)
        process.name = tra_rocpd_format_name(decoder, "%.*s %" PRId64, (int)program.size,
                                             program.data, process.pid);
    if (row)
        process.host =
            tra_trace_intern(decoder->trace, tra_rocpd_find_text(decoder, SDK_NODES, row[3], 1));
    return tra_trace_find_process(decoder->trace, process);
}

int64_t tra_sdk_link_of(rocpd_decoder *decoder, int64_t event)
{
    const int64_t *row = tra_rocpd_find(decoder, SDK_EVENTS, event);
    if (!row || row[SDK_EVENT_STACK] <= 0)
        return 0;
    /* The runs of a merged file use the same ids. */
    tra_int128 link = (tra_int128)row[SDK_EVENT_STACK] * decoder->file->runs.count +
                      (decoder->run - decoder->file->runs.items);
    return tra_fits_int(link) ? (int64_t)link : 0;
}

static void describe_column(rocpd_decoder *decoder, int which, size_t column, tra_text key)
{
    const tra_db_index *index = tra_rocpd_index(decoder, which);
    for (size_t i = 0; i < index->count; i++) {
        tra_text value = tra_db_index_text(index, tra_db_index_row(index, i), column);
        if (value.size)
            tra_trace_push_metadata(decoder->trace, key, value);
    }
}

static void describe(rocpd_decoder *decoder)
{
    describe_column(decoder, SDK_NODES, 1, TRA_TEXT("host"));
    describe_column(decoder, SDK_PROCESSES, 2, TRA_TEXT("command"));
    const tra_db_index *agents = tra_rocpd_index(decoder, SDK_AGENTS);
    for (size_t i = 0; i < agents->count; i++) {
        const int64_t *row = tra_db_index_row(agents, i);
        int64_t gpu = tra_sdk_gpu_of(decoder, row[0]);
        tra_text product = tra_db_index_text(agents, row, SDK_AGENT_PRODUCT);
        if (gpu == TRA_NULL_INT || !product.size)
            continue;
        uint32_t key = tra_rocpd_format_name(decoder, "GPU %" PRId64, gpu);
        tra_trace_push_metadata(decoder->trace, tra_trace_name(decoder->trace, key), product);
    }
}

/* Version 4 moved times, threads and queues out of the tables of events. */
static tra_error *check(tra_db_connection *connection, const char *suffix)
{
    const tra_db *database = connection->database;
    const char *table = tra_db_find_table(&database->tables, "rocpd_kernel_dispatch", suffix);
    if (table && (tra_db_has_column(connection, table, "start_id") ||
                  (tra_db_has_column(connection, table, "track_id") &&
                   !tra_db_has_column(connection, table, "agent_id"))))
        return tra_error_new(TRA_ERROR_UNSUPPORTED, tra_in_file(database->name),
                             "this is rocpd schema version 4, and only version 3 can be read");
    return NULL;
}

const rocpd_family tra_sdk_family = {
    .name = "rocprofiler-sdk",
    .expected_tables = (const char *const[]){"rocpd_kernel_dispatch", "rocpd_memory_copy",
                                             "rocpd_region", "rocpd_event", "rocpd_string",
                                             "rocpd_info_agent", "rocpd_info_kernel_symbol", NULL},
    .optional_tables = (const char *const[]){"rocpd_sample", "rocpd_pmc_event", "rocpd_info_pmc",
                                             "rocpd_arg", "rocpd_memory_allocate",
                                             "rocpd_hip_event", "rocpd_graph_launch", NULL},
    .contents = (const rocpd_content *const[]){&tra_sdk_threads, &tra_sdk_kernels, &tra_sdk_copies,
                                               &tra_sdk_samples, &tra_sdk_waits, NULL},
    .indexes = indexes,
    .check = check,
    .describe = describe,
};
