#include "formats/rocprof/json_names.h"

#include "base/paths.h"

enum {
    GPU_AGENT_TYPE = 2
};

typedef const tra_json_section sections[];

static sections correlation_strings = {{"external", ROCPROF_KERNEL_RENAMES, NULL}, {0}};

static sections strings = {{"callback_records", ROCPROF_IGNORED, NULL},
                           {"buffer_records", ROCPROF_KIND_NAMES, NULL},
                           {"marker_api", ROCPROF_MARKER_TEXTS, NULL},
                           {"correlation_id", ROCPROF_IGNORED, correlation_strings},
                           {"counters", ROCPROF_IGNORED, NULL},
                           {0}};

static sections callback_records = {{"counter_collection", ROCPROF_COUNTER_RECORDS, NULL},
                                    {NULL, ROCPROF_UNUSED_RECORDS, NULL}};

static sections buffer_records = {{"kernel_dispatch", ROCPROF_KERNEL_RECORDS, NULL},
                                  {"memory_copy", ROCPROF_COPY_RECORDS, NULL},
                                  {"hip_api", ROCPROF_CALL_RECORDS, NULL},
                                  {"hsa_api", ROCPROF_CALL_RECORDS, NULL},
                                  {"rccl_api", ROCPROF_CALL_RECORDS, NULL},
                                  {"rocdecode_api", ROCPROF_CALL_RECORDS, NULL},
                                  {"rocjpeg_api", ROCPROF_CALL_RECORDS, NULL},
                                  {"marker_api", ROCPROF_MARKER_RECORDS, NULL},
                                  {"memory_allocation", ROCPROF_ALLOCATION_RECORDS, NULL},
                                  {"scratch_memory", ROCPROF_ALLOCATION_RECORDS, NULL},
                                  {NULL, ROCPROF_UNUSED_RECORDS, NULL}};

static sections process_members = {{"metadata", ROCPROF_METADATA, NULL},
                                   {"agents", ROCPROF_AGENT_LIST, NULL},
                                   {"counters", ROCPROF_COUNTER_NAMES, NULL},
                                   {"strings", ROCPROF_IGNORED, strings},
                                   {"code_objects", ROCPROF_IGNORED, NULL},
                                   {"kernel_symbols", ROCPROF_SYMBOLS, NULL},
                                   {"host_functions", ROCPROF_IGNORED, NULL},
                                   {"summary", ROCPROF_IGNORED, NULL},
                                   {"callback_records", ROCPROF_IGNORED, callback_records},
                                   {"buffer_records", ROCPROF_IGNORED, buffer_records},
                                   {0}};

static sections root_members = {{ROCPROF_JSON_ROOT_KEY, ROCPROF_PROCESS, process_members}, {0}};

const tra_json_section tra_rocprof_json_layout = {NULL, ROCPROF_IGNORED, root_members};

const char *const tra_rocprof_register_keys[3] = {"sgpr_count", "arch_vgpr_count",
                                                  "accum_vgpr_count"};

typedef struct learning {
    rocprof_names *names;
    rocprof_records *records;
    rocprof_tables *tables;
    tra_trace *trace;
} learning;

static void put(const learning *self, tra_map *map, int64_t key, uint32_t value)
{
    self->trace->failed |= key != TRA_NULL_INT && !tra_map_put(map, (uint64_t)key, value);
}

static void put_text(const learning *self, tra_map *map, int64_t key, const tra_json_node *node)
{
    uint32_t text = tra_pool_add(&self->names->texts, tra_json_text(node));
    if (text)
        put(self, map, key, text);
}

/* The profiler's settings are left out: they hold paths, and may hold the environment. */
static void learn_process(const learning *self, const tra_json_node *node)
{
    tra_text host = tra_json_text(TRA_JSON_FIND(TRA_JSON_FIND(node, "node"), "hostname"));
    const tra_json_node *words = TRA_JSON_FIND(node, "command");
    tra_buffer command = {0};
    TRA_JSON_FOR_EACH (word, words) {
        tra_buffer_add_string(&command, command.size ? " " : "");
        tra_buffer_add_text(&command, tra_json_text(word));
    }
    if (host.size)
        tra_trace_push_metadata(self->trace, TRA_TEXT("host"), host);
    if (command.size)
        tra_trace_push_metadata(self->trace, TRA_TEXT("command"), tra_buffer_text(&command));
    self->tables->process = tra_rocprof_process(
        self->records, command.size ? tra_path_base(tra_json_text(words + 1)) : TRA_NO_TEXT,
        tra_json_int(TRA_JSON_FIND(node, "pid")),
        host.size ? tra_trace_intern(self->trace, host) : 0);
    self->trace->failed |= command.failed;
    tra_buffer_free(&command);
}

static void learn_agent(const learning *self, const tra_json_node *node)
{
    if (tra_json_int(TRA_JSON_FIND(node, "type")) != GPU_AGENT_TYPE)
        return;
    /* The first releases do not state it, but list the agents in order. */
    int64_t gpu = tra_json_int(TRA_JSON_FIND(node, "logical_node_type_id"));
    gpu = gpu >= 0 && gpu < TRA_NONE ? gpu : (int64_t)self->tables->gpus.count;
    put(self, &self->tables->gpus, tra_rocprof_handle(TRA_JSON_FIND(node, "id")), (uint32_t)gpu);
    if (self->tables == self->names->processes.items)
        tra_rocprof_describe_gpu(self->records, gpu,
                                 tra_json_text(TRA_JSON_FIND(node, "product_name")));
}

/* Kinds and their operations are numbered by their places. */
static void learn_kind(const learning *self, const tra_json_node *node)
{
    uint32_t kind = self->tables->kind_count++, number = 0;
    if (self->tables->has_lost_kind)
        return;
    put_text(self, &self->tables->kinds, kind, TRA_JSON_FIND(node, "kind"));
    const tra_json_node *operations = TRA_JSON_FIND(node, "operations");
    TRA_JSON_FOR_EACH (operation, operations)
        put_text(self, &self->tables->operations, (int64_t)tra_map_pair(kind, number++), operation);
}

static void learn_symbol(const learning *self, const tra_json_node *node)
{
    tra_text name = tra_json_text(TRA_JSON_FIND(node, "formatted_kernel_name"));
    name = name.size ? name : tra_json_text(TRA_JSON_FIND(node, "kernel_name"));
    if (name.size == 0)
        return;
    rocprof_symbol symbol = {.name = tra_pool_add(&self->names->texts, tra_gpu_kernel_name(name))};
    for (size_t i = 0; i < TRA_COUNT(symbol.registers); i++)
        symbol.registers[i] =
            tra_wants(self->records->decoding, TRA_WANT_ARGUMENTS)
                ? tra_json_int(tra_json_find(node, tra_text_of(tra_rocprof_register_keys[i])))
                : TRA_NULL_INT;
    if (TRA_PUSH(&self->names->symbols, symbol))
        put(self, &self->tables->symbols, tra_json_int(TRA_JSON_FIND(node, "kernel_id")),
            (uint32_t)self->names->symbols.count - 1);
    else
        self->trace->failed = true;
}

void tra_rocprof_learn(rocprof_names *names, rocprof_records *records, size_t process,
                       rocprof_section section, const tra_json_node *node)
{
    rocprof_tables *tables = &names->processes.items[process];
    learning self = {names, records, tables, records->decoding->trace};
    if (section == ROCPROF_METADATA)
        learn_process(&self, node);
    else if (section == ROCPROF_AGENT_LIST)
        learn_agent(&self, node);
    else if (section == ROCPROF_KIND_NAMES)
        learn_kind(&self, node);
    else if (section == ROCPROF_SYMBOLS)
        learn_symbol(&self, node);
    else if (section == ROCPROF_COUNTER_NAMES)
        put_text(&self, &tables->counters, tra_rocprof_handle(TRA_JSON_FIND(node, "id")),
                 TRA_JSON_FIND(node, "name"));
    else
        put_text(&self, section == ROCPROF_MARKER_TEXTS ? &tables->markers : &tables->renames,
                 tra_json_int(TRA_JSON_FIND(node, "key")), TRA_JSON_FIND(node, "value"));
    self.trace->failed |= names->texts.failed;
}

void tra_rocprof_names_release(rocprof_names *names)
{
    for (size_t i = 0; i < names->processes.count; i++) {
        rocprof_tables *tables = &names->processes.items[i];
        tra_map *maps[] = {&tables->gpus,       &tables->symbols, &tables->counters, &tables->kinds,
                           &tables->operations, &tables->markers, &tables->renames};
        for (size_t j = 0; j < TRA_COUNT(maps); j++)
            tra_map_free(maps[j]);
    }
    tra_pool_free(&names->texts);
    free(names->processes.items);
    free(names->symbols.items);
    free(names->imported.items);
}
