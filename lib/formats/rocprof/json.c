/* The records of rocprofv3's JSON, and the passes that reading it takes. */
#include "formats/json/container.h"
#include "formats/rocprof/json_names.h"
#include "formats/rocprof/rocprof.h"

#include <inttypes.h>

enum {
    MOST_UNUSED_KINDS = 16,
};

/* What a record needs comes in an earlier stage. rocprofv3 writes them in order; a file whose keys
 * were sorted takes a pass for each. */
typedef enum stage {
    TABLES,
    COUNTERS,
    EVENTS,
    EVERY_STAGE
} stage;

typedef struct json_decoder {
    tra_decoding *decoding;
    tra_json_walker walker;
    rocprof_records records;
    rocprof_names names;
    stage pass;
    size_t processes;     /* met in this pass */
    size_t first_process; /* those before it were read in one pass */
    uint32_t sections;    /* a bit for each that the process has begun */
    stage latest;         /* of the process's records so far */
    bool has_ended;
    uint32_t kernel_category, copy_category;
    tra_diagnostics repeated; /* of damage, in later passes */
    tra_pool unused_kinds;
    int64_t unused[MOST_UNUSED_KINDS];
} json_decoder;

/* The members of a record; those that it lacks are NULL. */
typedef struct fields {
    const tra_json_node *start, *end, *kind, *operation, *thread, *correlation, *dispatch, *stream;
} fields;

static tra_error *open_walker(json_decoder *self, tra_diagnostics *diagnostics)
{
    self->processes = 0;
    tra_json_walker_close(&self->walker);
    return tra_json_walker_open(&self->walker, self->decoding->file->source,
                                &tra_rocprof_json_layout, self->decoding->options, diagnostics);
}

static tra_error *open_json(tra_decoding *decoding, void **decoder)
{
    json_decoder *self = *decoder = calloc(1, sizeof *self);
    if (!self)
        return tra_error_memory();
    self->decoding = self->records.decoding = decoding;
    self->pass = EVERY_STAGE;
    self->kernel_category = tra_trace_intern(decoding->trace, TRA_TEXT(TRA_GPU_KERNEL_CATEGORY));
    self->copy_category = tra_trace_intern(decoding->trace, TRA_TEXT(TRA_GPU_COPY_CATEGORY));
    return open_walker(self, decoding->diagnostics);
}

static rocprof_tables *tables_of(const json_decoder *self)
{
    return &self->names.processes.items[self->processes - 1];
}

static tra_place place_of(const json_decoder *self)
{
    return tra_at_offset(self->decoding->file->name, self->walker.offset);
}

static void skip_record(json_decoder *self, const char *has)
{
    tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_BAD_EVENT, place_of(self),
             "skipped a record that has %s", has);
}

/* A name from one of the process's tables; 0, with a warning, if that lacks it. */
static uint32_t look_up(json_decoder *self, uint32_t text, const char *what)
{
    if (TRA_UNLIKELY(text == TRA_NONE))
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_DAMAGED, place_of(self),
                 "a record refers to %s that the file does not name", what);
    return tra_rocprof_name(&self->names, self->decoding->trace, text);
}

static void find_fields(const tra_json_node *node, fields *found)
{
    TRA_JSON_FOR_EACH (member, node) {
        if (TRA_JSON_KEY_IS(member, "start_timestamp"))
            found->start = member;
        else if (TRA_JSON_KEY_IS(member, "end_timestamp"))
            found->end = member;
        else if (TRA_JSON_KEY_IS(member, "kind"))
            found->kind = member;
        else if (TRA_JSON_KEY_IS(member, "operation"))
            found->operation = member;
        else if (TRA_JSON_KEY_IS(member, "thread_id"))
            found->thread = member;
        else if (TRA_JSON_KEY_IS(member, "correlation_id"))
            found->correlation = member;
        else if (TRA_JSON_KEY_IS(member, "dispatch_info"))
            found->dispatch = member;
        else if (TRA_JSON_KEY_IS(member, "stream_id"))
            found->stream = member;
    }
}

static int64_t gpu_of(const json_decoder *self, const tra_json_node *agent)
{
    uint32_t gpu = tra_map_get(&tables_of(self)->gpus, (uint64_t)tra_rocprof_handle(agent));
    return gpu == TRA_NONE ? TRA_NULL_INT : (int64_t)gpu;
}

static void pack_int(json_decoder *self, const char *name, int64_t value)
{
    if (value != TRA_NULL_INT)
        tra_arguments_add_int(&self->records.arguments, name, value);
}

static void pack_kernel_arguments(json_decoder *self, const fields *found,
                                  const rocprof_symbol *symbol)
{
    static const char *const sizes[][4] = {
        {"grid_size", "grid_x", "grid_y", "grid_z"},
        {"workgroup_size", "workgroup_x", "workgroup_y", "workgroup_z"}};
    static const char *const segments[] = {"group_segment_size", "private_segment_size"};
    for (size_t i = 0; i < TRA_COUNT(sizes); i++) {
        const tra_json_node *size = tra_json_find(found->dispatch, tra_text_of(sizes[i][0]));
        for (size_t axis = 0; axis < 3; axis++)
            pack_int(self, sizes[i][axis + 1],
                     tra_json_int(tra_json_find(size, (tra_text){&"xyz"[axis], 1})));
    }
    for (size_t i = 0; i < TRA_COUNT(segments); i++)
        pack_int(self, segments[i],
                 tra_json_int(tra_json_find(found->dispatch, tra_text_of(segments[i]))));
    pack_int(self, "stream", tra_rocprof_handle(found->stream));
    for (size_t i = 0; symbol && i < TRA_COUNT(symbol->registers); i++)
        pack_int(self, tra_rocprof_register_keys[i], symbol->registers[i]);
}

/* False if it is skipped. */
static bool describe_kernel(json_decoder *self, const fields *found, rocprof_record *record)
{
    record->gpu = gpu_of(self, TRA_JSON_FIND(found->dispatch, "agent_id"));
    if (record->gpu == TRA_NULL_INT) {
        skip_record(self, "an agent that is none of the process's GPUs");
        return false;
    }
    uint32_t index =
        tra_map_get(&tables_of(self)->symbols,
                    (uint64_t)tra_json_int(TRA_JSON_FIND(found->dispatch, "kernel_id")));
    const rocprof_symbol *symbol = index == TRA_NONE ? NULL : &self->names.symbols.items[index];
    record->span.kind = TRA_KIND_KERNEL;
    record->span.category = self->kernel_category;
    record->span.name = look_up(self, symbol ? symbol->name : TRA_NONE, "a kernel");
    record->lane = tra_rocprof_handle(TRA_JSON_FIND(found->dispatch, "queue_id"));
    if (self->latest == COUNTERS || self->records.counted.count)
        record->dispatch = tra_json_int(TRA_JSON_FIND(found->dispatch, "dispatch_id"));
    if (tra_wants(self->decoding, TRA_WANT_ARGUMENTS))
        pack_kernel_arguments(self, found, symbol);
    return true;
}

/* With --kernel-rename a kernel has the text of its roctx range. As in rocpd, that is its detail.
 */
static void add_kernel(json_decoder *self, const fields *found, rocprof_record *record)
{
    if (!describe_kernel(self, found, record))
        return;
    const tra_map *renames = &tables_of(self)->renames;
    uint32_t text =
        renames->count && tra_wants(self->decoding, TRA_WANT_DETAILS)
            ? tra_map_get(renames,
                          (uint64_t)tra_json_int(TRA_JSON_FIND(found->correlation, "external")))
            : TRA_NONE;
    if (text != TRA_NONE)
        record->span.detail =
            tra_pool_import(&self->decoding->trace->texts, &self->names.texts, text);
    tra_rocprof_add(&self->records, record);
}

/* There is a value for each hardware instance of a counter. */
static void add_counters(json_decoder *self, const fields *found, rocprof_record *record)
{
    if (!describe_kernel(self, found, record))
        return;
    uint32_t kernel = tra_rocprof_find_counted(&self->records, record);
    const tra_json_node *values = TRA_JSON_FIND(self->walker.tree.items, "records");
    if (!tra_wants(self->decoding, TRA_WANT_ARGUMENTS))
        return;
    TRA_JSON_FOR_EACH (instance, values) {
        int64_t id = tra_rocprof_handle(TRA_JSON_FIND(instance, "counter_id"));
        uint32_t text = tra_map_get(&tables_of(self)->counters, (uint64_t)id);
        double value;
        if (tra_parse_real(tra_json_text(TRA_JSON_FIND(instance, "value")), &value))
            tra_rocprof_count(&self->records, kernel, look_up(self, text, "a counter"), value);
        else
            skip_record(self, "a counter's value that is no number");
    }
}

static void pack_other_arguments(json_decoder *self, const tra_json_node *node)
{
    TRA_JSON_FOR_EACH (member, node) {
        /* "size" is that of the record itself. */
        const char *name =
            TRA_JSON_KEY_IS(member, "size") ? NULL : tra_gpu_argument_name(member->key);
        if (name && tra_rocprof_handle(member) == TRA_NULL_INT)
            tra_arguments_add_text(&self->records.arguments, name, tra_json_text(member));
        else if (name)
            pack_int(self, name, tra_rocprof_handle(member));
    }
    const tra_json_node *parameters = TRA_JSON_FIND(node, "args");
    TRA_JSON_FOR_EACH (parameter, parameters) {
        tra_argument argument = tra_text_argument(tra_json_text(TRA_JSON_FIND(parameter, "name")),
                                                  tra_json_text(TRA_JSON_FIND(parameter, "value")));
        if (tra_parse_int(argument.text, &argument.integer))
            argument.type = TRA_TYPE_INT;
        if (argument.name.size && argument.text.data)
            tra_arguments_add(&self->records.arguments, &argument);
    }
}

static void add_other(json_decoder *self, rocprof_section section, const fields *found,
                      rocprof_record *record)
{
    tra_trace *trace = self->decoding->trace;
    const rocprof_tables *tables = tables_of(self);
    const tra_json_node *node = self->walker.tree.items;
    uint32_t kind = (uint32_t)tra_json_int(found->kind);
    uint32_t text = section == ROCPROF_MARKER_RECORDS
                        ? tra_map_get(&tables->markers, (uint64_t)record->correlation)
                        : TRA_NONE;
    if (text == TRA_NONE)
        text = tra_map_get(&tables->operations,
                           tra_map_pair(kind, (uint32_t)tra_json_int(found->operation)));
    tra_span *span = &record->span;
    span->name = look_up(self, text, "an operation");
    span->category = tra_rocprof_name(&self->names, trace, tra_map_get(&tables->kinds, kind));
    record->lane = tra_json_int(found->thread);
    self->records.has_hip_calls |=
        tra_text_starts_with(tra_trace_name(trace, span->category), TRA_TEXT("HIP_"));
    if (tra_wants(self->decoding, TRA_WANT_ARGUMENTS))
        pack_other_arguments(self, node);
    if (section == ROCPROF_ALLOCATION_RECORDS) {
        record->gpu = gpu_of(self, TRA_JSON_FIND(node, "agent_id"));
        tra_rocprof_add_allocation(&self->records, record);
        return;
    }
    if (section == ROCPROF_COPY_RECORDS) {
        span->kind = TRA_KIND_COPY;
        span->category = self->copy_category;
        record->lane = tra_rocprof_handle(found->stream);
        record->gpu = gpu_of(self, TRA_JSON_FIND(node, "src_agent_id"));
        if (record->gpu == TRA_NULL_INT)
            record->gpu = gpu_of(self, TRA_JSON_FIND(node, "dst_agent_id"));
    } else if (section == ROCPROF_MARKER_RECORDS) {
        span->kind = tra_rocprof_kind_of_call(tra_trace_name(trace, span->category),
                                              tra_trace_name(trace, span->name));
    }
    tra_rocprof_add(&self->records, record);
}

static void read_record(json_decoder *self, rocprof_section section)
{
    fields found = {0};
    find_fields(self->walker.tree.items, &found);
    bool has_counters = section == ROCPROF_COUNTER_RECORDS;
    if (has_counters)
        find_fields(TRA_JSON_FIND(self->walker.tree.items, "dispatch_data"), &found);
    rocprof_tables *tables = tables_of(self);
    if (tables->process == TRA_NONE)
        tables->process = tra_rocprof_process(&self->records, TRA_NO_TEXT, TRA_NULL_INT, 0);
    rocprof_record record = {.span = {.start = tra_json_int(found.start),
                                      .end = tra_json_int(found.end),
                                      .kind = TRA_KIND_REGION},
                             .process = tables->process,
                             .scope = (uint32_t)self->processes - 1};
    if (section == ROCPROF_MARKER_RECORDS || tra_wants(self->decoding, TRA_WANT_LINKS))
        record.correlation = tra_json_int(TRA_JSON_FIND(found.correlation, "internal"));
    const char *fault = tra_rocprof_fault_of_times(record.span.start, record.span.end);
    bool is_timeless =
        has_counters && (!found.start || (record.span.start == 0 && record.span.end == 0));
    if (is_timeless)
        record.span.start = record.span.end = 0;
    if (fault && !is_timeless)
        skip_record(self, fault);
    else if (has_counters)
        add_counters(self, &found, &record);
    else if (section == ROCPROF_KERNEL_RECORDS)
        add_kernel(self, &found, &record);
    else
        add_other(self, section, &found, &record);
}

static void count_unused(json_decoder *self)
{
    uint32_t kind = tra_pool_add(&self->unused_kinds, tra_text_of(self->walker.key));
    self->decoding->trace->failed |= kind == 0;
    if (kind)
        self->unused[tra_min(kind, MOST_UNUSED_KINDS) - 1]++;
}

static void tell_of_unused(json_decoder *self)
{
    tra_buffer list = {0};
    for (uint32_t i = 0; i < tra_pool_count(&self->unused_kinds) && i < MOST_UNUSED_KINDS; i++)
        tra_buffer_format_item(&list, i, "%" PRId64 " of %s", self->unused[i],
                               i + 1 < MOST_UNUSED_KINDS
                                   ? tra_pool_text(&self->unused_kinds, i + 1).data
                                   : "other kinds");
    if (list.size)
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_UNUSED_RECORDS,
                 tra_in_file(self->decoding->file->name),
                 "passed over records that are not read: %s", tra_buffer_string(&list));
    self->decoding->trace->failed |= list.failed;
    tra_buffer_free(&list);
}

/* Whether all that a record of this stage needs has come before it. */
static bool is_prepared_for(const json_decoder *self, stage next)
{
    uint32_t needed = 1U << ROCPROF_METADATA | 1U << ROCPROF_AGENT_LIST | 1U << ROCPROF_KIND_NAMES |
                      1U << ROCPROF_SYMBOLS | 1U << ROCPROF_COUNTER_NAMES |
                      (next == EVENTS ? 1U << ROCPROF_COUNTER_RECORDS : 0);
    return next == TABLES || (self->sections & needed) == needed;
}

static tra_error *take_record(json_decoder *self, rocprof_section section)
{
    stage its = section < ROCPROF_COUNTER_RECORDS    ? TABLES
                : section == ROCPROF_COUNTER_RECORDS ? COUNTERS
                                                     : EVENTS;
    if (self->pass == EVERY_STAGE && its < self->latest)
        return tra_error_new(TRA_ERROR_UNSUPPORTED, place_of(self),
                             "names or counters come after the records that need them, which a "
                             "pipe cannot go back to; give the file by its path");
    /* The rest of this pass then learns the tables. */
    if (self->pass == EVERY_STAGE && TRA_UNLIKELY(!is_prepared_for(self, its)) &&
        self->decoding->file->source->type != TRA_SOURCE_PIPE) {
        self->pass = TABLES;
        self->first_process = self->processes;
    }
    if (self->pass != EVERY_STAGE && (its != self->pass || self->processes < self->first_process))
        return NULL;
    self->latest = its;
    self->decoding->has_events |= its != TABLES && section != ROCPROF_UNUSED_RECORDS;
    if (its == TABLES)
        tra_rocprof_learn(&self->names, &self->records, self->processes - 1, section,
                          self->walker.tree.items);
    else if (section == ROCPROF_UNUSED_RECORDS)
        count_unused(self);
    else if (tra_wants(self->decoding, TRA_WANT_SPANS))
        read_record(self, section);
    return NULL;
}

static tra_error *begin_process(json_decoder *self)
{
    self->sections = 0;
    self->records.has_hip_calls = false;
    self->latest = TABLES;
    return ++self->processes <= self->names.processes.count ||
                   TRA_PUSH(&self->names.processes, (rocprof_tables){.process = TRA_NONE})
               ? NULL
               : tra_error_memory();
}

static tra_error *end_pass(json_decoder *self)
{
    if (self->pass < EVENTS) {
        self->pass++;
        return open_walker(self, &self->repeated);
    }
    tell_of_unused(self);
    self->has_ended = true;
    return NULL;
}

static tra_error *take_step(json_decoder *self)
{
    tra_json_step step;
    TRA_TRY(tra_json_walker_next(&self->walker, &step));
    rocprof_section section = (rocprof_section)self->walker.section->meaning;
    if (TRA_LIKELY(step == TRA_JSON_RECORD))
        return section > ROCPROF_PROCESS ? take_record(self, section) : NULL;
    if (step == TRA_JSON_SECTION)
        self->sections |= 1U << section;
    if (self->walker.is_lost && section == ROCPROF_KIND_NAMES)
        tables_of(self)->has_lost_kind = true;
    if (step == TRA_JSON_OBJECT && section == ROCPROF_PROCESS)
        return begin_process(self);
    return step == TRA_JSON_DONE ? end_pass(self) : NULL;
}

static tra_error *step_json(void *decoder)
{
    json_decoder *self = decoder;
    tra_decoding *decoding = self->decoding;
    int64_t last_offset = tra_json_offset(&self->walker.cursor) + TRA_STEP_BYTES;
    for (int i = 0; i < TRA_BATCH_EVENTS && !self->has_ended &&
                    tra_json_offset(&self->walker.cursor) < last_offset;
         i++)
        TRA_TRY(take_step(self));
    if (self->pass >= EVENTS)
        decoding->bytes_done = tra_stream_position(self->walker.cursor.stream);
    decoding->is_done =
        self->has_ended && tra_rocprof_add_counted(&self->records, decoding->file->name);
    return NULL;
}

static void close_json(void *decoder)
{
    json_decoder *self = decoder;
    tra_json_walker_close(&self->walker);
    tra_rocprof_records_release(&self->records);
    tra_rocprof_names_release(&self->names);
    tra_diagnostics_free(&self->repeated);
    tra_pool_free(&self->unused_kinds);
    free(self);
}

static bool recognize(const tra_pool *keys)
{
    return tra_has_name(keys, ROCPROF_JSON_ROOT_KEY);
}

const tra_format tra_rocprof_json_format = {.name = "rocprof-json",
                                            .run_choice = 2,
                                            .title = "rocprofv3's JSON",
                                            .traits = TRA_TRAIT_NO_BUILD,
                                            .container = &tra_json_container,
                                            .recognize_names = recognize,
                                            .open = open_json,
                                            .step = step_json,
                                            .close = close_json};
