#include "formats/rocprof/csv_run.h"

#include "base/paths.h"
#include "base/sort.h"
#include "base/text.h"
#include "formats/gpu_words.h"

rocprof_table tra_rocprof_table_of(const tra_pool *columns)
{
    if (tra_has_name(columns, "agent_type") &&
        (tra_has_name(columns, "logical_node_id") || tra_has_name(columns, "node_id")))
        return ROCPROF_AGENTS;
    bool has_kernels = tra_has_name(columns, "kernel_name") && tra_has_name(columns, "agent_id");
    /* Streamed counters have one time each. */
    if (tra_has_name(columns, "counter_name"))
        return has_kernels && tra_has_name(columns, "counter_value") &&
                       !tra_has_name(columns, "timestamp") &&
                       (tra_has_name(columns, "dispatch_id") ||
                        tra_has_name(columns, "correlation_id"))
                   ? ROCPROF_COUNTERS
                   : ROCPROF_NO_TABLE;
    if (!tra_has_name(columns, "start_timestamp") || !tra_has_name(columns, "end_timestamp"))
        return ROCPROF_NO_TABLE;
    if (has_kernels)
        return ROCPROF_KERNELS;
    if (tra_has_name(columns, "direction") && tra_has_name(columns, "source_agent_id"))
        return ROCPROF_COPIES;
    if (tra_has_name(columns, "function") && tra_has_name(columns, "domain"))
        return ROCPROF_CALLS;
    return tra_has_name(columns, "operation") && (tra_has_name(columns, "allocation_size") ||
                                                  tra_has_name(columns, "alloc_flags"))
               ? ROCPROF_ALLOCATIONS
               : ROCPROF_NO_TABLE;
}

tra_text tra_rocprof_run_prefix(tra_text path)
{
    static const char *const endings[] = {
        "agent_info",          "counter_collection", "hip_api_trace",
        "hsa_api_trace",       "kernel_trace",       "marker_api_trace",
        "memory_copy_trace",   "rccl_api_trace",     "memory_allocation_trace",
        "rocdecode_api_trace", "rocjpeg_api_trace",  "scratch_memory_trace",
        "regions_trace"};
    tra_text stem = tra_path_stem(tra_text_without_suffix(path, TRA_TEXT(".gz")));
    for (size_t i = 0; i < TRA_COUNT(endings); i++)
        if (tra_text_take_suffix(&stem, tra_text_of(endings[i])))
            return stem;
    return TRA_NO_TEXT;
}

tra_error *tra_rocprof_rows_open(tra_csv_rows *rows, const tra_file *file,
                                 const tra_options *options, tra_diagnostics *diagnostics)
{
    static const char *const texts[] = {"kernel_name", "function", "product_name"};
    uint32_t column = TRA_NONE;
    for (size_t i = 0; column == TRA_NONE && i < TRA_COUNT(texts); i++)
        column = tra_csv_column(file->contents, texts[i]);
    return tra_csv_rows_open(rows, file, column, options, diagnostics);
}

/* TRA_NONE when out of memory. */
static uint32_t scope_of_row(rocprof_run *run, const tra_csv_rows *rows, uint32_t guid_column)
{
    tra_text guid = tra_csv_cell(rows, guid_column);
    uint32_t id = tra_pool_add(&run->guids, guid.data ? guid : TRA_TEXT(""));
    return id > run->pids.count && !TRA_PUSH(&run->pids, TRA_NULL_INT) ? TRA_NONE : id - 1;
}

static tra_error *read_agents(rocprof_run *run, tra_csv_rows *rows)
{
    const tra_csv_header *header = rows->header;
    uint32_t guid = tra_csv_column(header, "guid"), type = tra_csv_column(header, "agent_type");
    uint32_t node = tra_csv_column(header, "node_id");
    uint32_t logical_node = tra_csv_column(header, "logical_node_id");
    for (;;) {
        TRA_TRY(tra_csv_rows_next(rows));
        if (!rows->cells)
            return run->products.failed ? tra_error_memory() : NULL;
        tra_text word = tra_text_trim(rows->cells[type]);
        bool is_gpu = tra_text_equals_any_case(word, TRA_TEXT("GPU"));
        rocprof_agent agent = {
            .node = tra_csv_int(tra_csv_cell(rows, node)),
            .logical_node =
                tra_csv_int(tra_csv_cell(rows, logical_node == TRA_NONE ? node : logical_node)),
            .gpu = is_gpu ? 0 : TRA_NULL_INT,
            .scope = scope_of_row(run, rows, guid),
            .product = tra_pool_add(&run->products, tra_csv_cell(rows, rows->text_column))};
        if (!is_gpu && !tra_text_equals_any_case(word, TRA_TEXT("CPU")) &&
            !tra_text_equals_any_case(word, TRA_TEXT("UNK")))
            tra_csv_skip_row(rows, "an unknown Agent_Type, so later GPUs may be misnumbered");
        else if (agent.logical_node < 0 || agent.logical_node >= TRA_NONE)
            tra_csv_skip_row(rows, "no node id");
        else if (agent.scope == TRA_NONE || !TRA_PUSH(&run->agents, agent))
            return tra_error_memory();
    }
}

/* Kernels and copies name no process, so theirs is that of the calls or counters. It reads on past
 * markers, to see which calls were traced. */
static tra_error *read_pids(rocprof_run *run, tra_csv_rows *rows)
{
    uint32_t guid = tra_csv_column(rows->header, "guid");
    uint32_t pid = tra_csv_column(rows->header, "process_id");
    uint32_t domain = tra_csv_column(rows->header, "domain");
    bool is_one_process = guid == TRA_NONE || (run->agents.count && run->pids.count == 1);
    for (;;) {
        TRA_TRY(tra_csv_rows_next(rows));
        if (!rows->cells)
            return NULL;
        uint32_t scope = scope_of_row(run, rows, guid);
        if (scope == TRA_NONE)
            return tra_error_memory();
        if (run->pids.items[scope] == TRA_NULL_INT)
            run->pids.items[scope] = tra_csv_int(rows->cells[pid]);
        tra_text category = tra_csv_cell(rows, domain);
        run->has_hip_calls |= tra_text_starts_with(category, TRA_TEXT("HIP_"));
        if (is_one_process && run->pids.items[scope] != TRA_NULL_INT &&
            tra_gpu_kind(category, TRA_NO_TEXT) != TRA_KIND_MARKER)
            return NULL;
    }
}

/* What is wrong with a file of events is left for its part to tell. */
static tra_error *learn_from(rocprof_run *run, const tra_listing *listing, const tra_file *file)
{
    bool has_agents = tra_rocprof_table_in(file) == ROCPROF_AGENTS;
    TRA_TRY(tra_source_keep(file->source));
    tra_diagnostics ignored = {0};
    tra_csv_rows rows;
    tra_error *error = tra_rocprof_rows_open(&rows, file, listing->options,
                                             has_agents ? listing->diagnostics : &ignored);
    if (!error)
        error = has_agents ? read_agents(run, &rows) : read_pids(run, &rows);
    tra_csv_rows_close(&rows);
    tra_diagnostics_free(&ignored);
    return error;
}

/* So that a GPU has one number, whichever of the run's files are given. */
static tra_error *learn_from_agents_beside(rocprof_run *run, const tra_listing *listing,
                                           const tra_file *given, const char *ending)
{
    tra_text prefix = tra_rocprof_run_prefix(tra_text_of(given->name));
    if (!prefix.data || given->source->type != TRA_SOURCE_PATH || run->agents.count)
        return NULL;
    tra_buffer path = {0};
    tra_buffer_add_text(&path, prefix);
    tra_buffer_add_string(&path, ending);
    tra_file_status status = tra_path_status(tra_buffer_string(&path));
    tra_file file = {.source = status.is_regular ? tra_source_from_file(path.data, &status) : NULL};
    tra_error *error =
        path.failed || (status.is_regular && !file.source) ? tra_error_memory() : NULL;
    if (file.source) {
        file.name = file.source->name;
        error = tra_csv_find_header(&file);
        if (!error && tra_rocprof_table_in(&file) == ROCPROF_AGENTS)
            error = learn_from(run, listing, &file);
        tra_file_release(&file);
    }
    tra_buffer_free(&path);
    if (!error || tra_error_is_shortage(error))
        return error;
    /* The parts then say that the agents are unknown. */
    tra_error_free(error);
    run->agents.count = 0;
    return NULL;
}

static inline bool agent_before(const void *context, uint32_t left, uint32_t right)
{
    const rocprof_agent *a = (const rocprof_agent *)context + left;
    const rocprof_agent *b = (const rocprof_agent *)context + right;
    return a->scope != b->scope ? a->scope < b->scope : a->logical_node < b->logical_node;
}

/* Rows name an agent by its logical node, unless rocprofv3 was told otherwise or is old. */
static tra_error *number_gpus(rocprof_run *run)
{
    rocprof_agent *agents = run->agents.items;
    uint32_t *order = tra_indexes_up_to(run->agents.count);
    bool is_ok = order && tra_sort_indexes(order, run->agents.count, agent_before, agents);
    const rocprof_agent *last = NULL;
    for (size_t i = 0; is_ok && i < run->agents.count; i++) {
        rocprof_agent *agent = &agents[order[i]];
        if (agent->gpu == TRA_NULL_INT)
            continue;
        if (last && last->scope == agent->scope)
            agent->gpu = last->gpu + (agent->logical_node != last->logical_node);
        last = agent;
        uint64_t by_node = tra_map_pair(agent->scope, (uint32_t)agent->node);
        is_ok = tra_map_put(&run->gpu_of, tra_map_pair(agent->scope, (uint32_t)agent->logical_node),
                            order[i]) &&
                (agent->node < 0 || tra_map_get(&run->gpu_of, by_node) != TRA_NONE ||
                 tra_map_put(&run->gpu_of, by_node, order[i]));
    }
    free(order);
    return is_ok ? NULL : tra_error_memory();
}

tra_error *tra_rocprof_run_new(tra_listing *listing)
{
    rocprof_run *run = listing->file->shared = calloc(1, sizeof *run);
    if (!run)
        return tra_error_memory();
    size_t count;
    const tra_file *files = tra_file_members(listing->file, &count);
    run->has_dispatch_ids = true;
    for (size_t i = 0; i < count; i++) {
        const tra_pool *columns = &((const tra_csv_header *)files[i].contents)->names;
        rocprof_table table = tra_rocprof_table_of(columns);
        if (table == ROCPROF_AGENTS)
            TRA_TRY(learn_from(run, listing, &files[i]));
        run->has_dispatch_ids &= table > ROCPROF_KERNELS || tra_has_name(columns, "dispatch_id");
        run->has_times |= table != ROCPROF_COUNTERS && tra_has_name(columns, "start_timestamp");
    }
    TRA_TRY(learn_from_agents_beside(run, listing, files, "agent_info.csv"));
    TRA_TRY(learn_from_agents_beside(run, listing, files, "agent_info.csv.gz"));
    for (size_t i = 0; count > 1 && i < count; i++)
        if (tra_csv_column(files[i].contents, "process_id") != TRA_NONE &&
            tra_rocprof_table_in(&files[i]) != ROCPROF_AGENTS)
            TRA_TRY(learn_from(run, listing, &files[i]));
    return number_gpus(run);
}

void tra_rocprof_run_free(void *shared)
{
    rocprof_run *run = shared;
    tra_pool_free(&run->guids);
    tra_pool_free(&run->products);
    tra_map_free(&run->gpu_of);
    free(run->pids.items);
    free(run->agents.items);
    free(run);
}
