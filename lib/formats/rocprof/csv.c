/* The parts of a run of CSV files, and what their rows mean. */
#include "base/text.h"
#include "formats/rocprof/csv_run.h"
#include "formats/rocprof/records.h"
#include "formats/rocprof/rocprof.h"

/* Files are in one part if their spans share tracks, so that calls nest within markers. */
static const struct {
    const char *label;
    rocprof_table first, last;
    uint32_t kinds;
} contents[] = {
    {"host threads", ROCPROF_CALLS, ROCPROF_ALLOCATIONS, TRA_ALL_KINDS & ~TRA_GPU_KINDS},
    {"kernels", ROCPROF_COUNTERS, ROCPROF_KERNELS, TRA_KIND_BIT(TRA_KIND_KERNEL)},
    {"copies", ROCPROF_COPIES, ROCPROF_COPIES, TRA_KIND_BIT(TRA_KIND_COPY)},
};

/* The meaning of a part's `key`. */
enum {
    KEY_CONTENT,
    KEY_IS_FIRST
};

enum {
    QUOTED_BYTES = 40
};

/* Each is TRA_NONE if the file lacks it. */
typedef struct columns {
    uint32_t guid, category, name, start, end, pid, lane, agent, destination, correlation, dispatch,
        counter, value;
} columns;

typedef struct argument_column {
    const char *name;
    uint32_t column;
} argument_column;

typedef struct csv_decoder {
    tra_decoding *decoding;
    const rocprof_run *run;
    rocprof_records records;
    rocprof_table table; /* being read */
    size_t next_file;    /* to look at for that table */
    const char *counters_path;
    int64_t bytes_before; /* of the files that are finished */

    tra_csv_rows rows;
    columns at;
    TRA_VECTOR(argument_column) arguments;
    bool has_read_times, has_several_processes, has_warned_of_agents;
    uint32_t category; /* of rows that state none */

    tra_pool other_guids; /* than the run's */
    tra_text guid;        /* of the latest row, like the next three */
    uint32_t scope, process;
    int64_t pid;
} csv_decoder;

static tra_error *list_parts(tra_listing *listing)
{
    TRA_TRY(tra_rocprof_run_new(listing));
    size_t count;
    const tra_file *files = tra_file_members(listing->file, &count);
    for (size_t content = 0; content < TRA_COUNT(contents); content++) {
        tra_part part = {.label = contents[content].label,
                         .key = {(int64_t)content, listing->parts.count == 0}};
        bool is_there = false;
        for (size_t i = 0; i < count; i++) {
            rocprof_table table = tra_rocprof_table_in(&files[i]);
            if (table >= contents[content].first && table <= contents[content].last) {
                is_there = true;
                part.bytes += files[i].source->size;
            }
        }
        if (is_there && !TRA_PUSH(&listing->parts, part))
            return tra_error_memory();
    }
    return listing->parts.count
               ? NULL
               : tra_error_new(TRA_ERROR_FORMAT, tra_in_file(listing->file->name),
                               "this is rocprofv3's list of CPUs and GPUs, which holds no events; "
                               "give the run's kernel_trace.csv, or its folder");
}

static columns find_columns(const csv_decoder *self, const tra_csv_header *header)
{
    static const struct {
        const char *name, *lane, *agent;
    } names[] = {[ROCPROF_COUNTERS] = {"kernel_name", "queue_id", "agent_id"},
                 [ROCPROF_KERNELS] = {"kernel_name", "queue_id", "agent_id"},
                 [ROCPROF_COPIES] = {"direction", "stream_id", "source_agent_id"},
                 [ROCPROF_CALLS] = {"function", "thread_id", "agent_id"},
                 [ROCPROF_ALLOCATIONS] = {"operation", "thread_id", "agent_id"}};
    return (columns){
        .guid = tra_csv_column(header, "guid"),
        .category = self->table > ROCPROF_COPIES
                        ? tra_csv_column(header, self->table == ROCPROF_CALLS ? "domain" : "kind")
                        : TRA_NONE,
        .name = tra_csv_column(header, names[self->table].name),
        .start = tra_csv_column(header, "start_timestamp"),
        .end = tra_csv_column(header, "end_timestamp"),
        .pid = tra_csv_column(header, "process_id"),
        .lane = tra_csv_column(header, names[self->table].lane),
        .agent = tra_csv_column(header, names[self->table].agent),
        .destination = tra_csv_column(header, "destination_agent_id"),
        .correlation = tra_csv_column(header, "correlation_id"),
        .dispatch =
            tra_csv_column(header, self->run->has_dispatch_ids ? "dispatch_id" : "correlation_id"),
        .counter = tra_csv_column(header, "counter_name"),
        .value = tra_csv_column(header, "counter_value")};
}

static tra_error *open_file(csv_decoder *self, const tra_file *file)
{
    tra_decoding *decoding = self->decoding;
    const tra_csv_header *header = file->contents;
    self->at = find_columns(self, header);
    self->has_read_times = false;
    self->category = tra_trace_intern(
        decoding->trace, self->table <= ROCPROF_KERNELS  ? TRA_TEXT(TRA_GPU_KERNEL_CATEGORY)
                         : self->table == ROCPROF_COPIES ? TRA_TEXT(TRA_GPU_COPY_CATEGORY)
                                                         : TRA_NO_TEXT);
    if (self->table == ROCPROF_COUNTERS)
        self->counters_path = file->name;
    self->arguments.count = 0;
    for (uint32_t i = 0; tra_wants(decoding, TRA_WANT_ARGUMENTS) && i < header->places.count; i++) {
        const char *name = tra_gpu_argument_name(tra_pool_text(&header->names, i + 1));
        if (name && !TRA_PUSH(&self->arguments, (argument_column){name, header->places.items[i]}))
            return tra_error_memory();
    }
    return tra_rocprof_rows_open(&self->rows, file, decoding->options, decoding->diagnostics);
}

/* Leaves the rows closed after the part's last file. */
static tra_error *open_next_file(csv_decoder *self)
{
    if (self->rows.header)
        self->bytes_before += tra_stream_position(self->rows.lines.stream);
    tra_csv_rows_close(&self->rows);
    size_t count;
    const tra_file *files = tra_file_members(self->decoding->file, &count);
    for (; self->table <= contents[self->decoding->part->key[KEY_CONTENT]].last; self->table++) {
        while (self->next_file < count)
            if (tra_rocprof_table_in(&files[self->next_file++]) == self->table)
                return open_file(self, &files[self->next_file - 1]);
        self->next_file = 0;
    }
    return NULL;
}

static tra_error *open_csv(tra_decoding *decoding, void **decoder)
{
    csv_decoder *self = *decoder = calloc(1, sizeof *self);
    if (!self)
        return tra_error_memory();
    const rocprof_run *run = decoding->file->shared;
    const int64_t *key = decoding->part->key;
    *self = (csv_decoder){.decoding = decoding,
                          .run = run,
                          .records = {.decoding = decoding,
                                      .has_hip_calls = run->has_hip_calls,
                                      .has_times = run->has_times},
                          .table = contents[key[KEY_CONTENT]].first,
                          .process = TRA_NONE};
    for (size_t i = 0; key[KEY_IS_FIRST] && i < run->agents.count; i++) {
        const rocprof_agent *agent = &run->agents.items[i];
        if (agent->gpu != TRA_NULL_INT && agent->scope == 0)
            tra_rocprof_describe_gpu(&self->records, agent->gpu,
                                     tra_pool_text(&run->products, agent->product));
    }
    if (tra_wants(decoding, TRA_WANT_SPANS) && (decoding->kinds & contents[key[KEY_CONTENT]].kinds))
        return open_next_file(self);
    decoding->has_events = true;
    return NULL;
}

static int64_t int_in(const csv_decoder *self, uint32_t column)
{
    return column == TRA_NONE ? TRA_NULL_INT : tra_csv_int(self->rows.cells[column]);
}

static void find_scope(csv_decoder *self, tra_text guid)
{
    const tra_pool *known = &self->run->guids;
    uint32_t id = tra_pool_find(known, guid);
    uint32_t other = id ? 0 : tra_pool_add(&self->other_guids, guid);
    self->decoding->trace->failed |= !id && !other;
    self->guid = id ? tra_pool_text(known, id) : tra_pool_text(&self->other_guids, other);
    self->scope = id ? id - 1 : tra_pool_count(known) + other - 1;
    self->process = TRA_NONE;
}

static void find_process(csv_decoder *self, rocprof_record *record)
{
    tra_text guid = self->at.guid == TRA_NONE ? TRA_TEXT("") : self->rows.cells[self->at.guid];
    if (TRA_UNLIKELY(!self->guid.data || !tra_text_equals(guid, self->guid))) {
        bool is_first_change = self->guid.data && !self->has_several_processes;
        self->has_several_processes |= is_first_change;
        find_scope(self, guid);
        if (is_first_change && self->table <= ROCPROF_KERNELS)
            tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_ASSUMED,
                     tra_csv_place(&self->rows),
                     "the file holds several processes and names no host, so they are taken to "
                     "share one host's GPUs; if they do not, give the databases themselves");
    }
    int64_t pid = int_in(self, self->at.pid);
    if (pid == TRA_NULL_INT && self->scope < self->run->pids.count)
        pid = self->run->pids.items[self->scope];
    if (TRA_UNLIKELY(self->process == TRA_NONE || pid != self->pid))
        self->process = tra_rocprof_process(&self->records, TRA_NO_TEXT, self->pid = pid, 0);
    record->scope = self->scope;
    record->process = self->process;
}

/* From "GPU 3", "Agent 5" or a bare 5. With no list of agents, `is_gpu` is believed. */
static int64_t gpu_in(csv_decoder *self, uint32_t column, bool is_gpu)
{
    tra_text cell = tra_text_trim(tra_csv_cell(&self->rows, column));
    size_t letters = 0;
    while (letters < cell.size && cell.data[letters] > '9')
        letters++;
    tra_text word = {cell.data, letters};
    int64_t number = tra_csv_int(tra_text_trim(tra_text_after(cell, letters)));
    if (number < 0 || number >= TRA_NONE || tra_text_equals_any_case(word, TRA_TEXT("CPU")))
        return TRA_NULL_INT;
    if (tra_text_equals_any_case(word, TRA_TEXT("GPU")))
        return number;
    const rocprof_run *run = self->run;
    uint32_t agent = tra_map_get(&run->gpu_of, tra_map_pair(self->scope, (uint32_t)number));
    if (agent != TRA_NONE)
        return run->agents.items[agent].gpu;
    if (!is_gpu || run->gpu_of.count)
        return TRA_NULL_INT;
    if (!self->has_warned_of_agents)
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_AGENT_NUMBERS,
                 tra_in_file(self->decoding->file->name),
                 "GPUs go by their agent numbers, which count the CPUs too; for their own numbers, "
                 "put the run's agent_info.csv beside this file");
    self->has_warned_of_agents = true;
    return number;
}

static int64_t gpu_of_copy(csv_decoder *self, tra_text name)
{
    tra_text direction = tra_gpu_copy_direction(name);
    int64_t gpu = gpu_in(self, self->at.agent, tra_text_starts_with(direction, TRA_TEXT("Device")));
    return gpu != TRA_NULL_INT ? gpu
                               : gpu_in(self, self->at.destination,
                                        !tra_text_ends_with(direction, TRA_TEXT("Host")));
}

static void pack_arguments(csv_decoder *self)
{
    for (size_t i = 0; i < self->arguments.count; i++) {
        const argument_column *argument = &self->arguments.items[i];
        tra_text cell = tra_text_trim(self->rows.cells[argument->column]);
        int64_t value = tra_csv_int(cell);
        if (value != TRA_NULL_INT)
            tra_arguments_add_int(&self->records.arguments, argument->name, value);
        else if (tra_text_starts_with(cell, TRA_TEXT("0x")))
            tra_arguments_add_text(&self->records.arguments, argument->name, cell);
        else if (cell.size)
            tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_BAD_EVENT,
                     tra_csv_place(&self->rows),
                     "left out the argument %s, since '%.*s' is not plainly a whole number",
                     argument->name, (int)tra_text_head(cell, QUOTED_BYTES).size, cell.data);
    }
}

/* A spreadsheet rounds whole columns, so the first row decides whether the file is of any use. */
static tra_error *skip_bad_times(csv_decoder *self, const char *fault)
{
    tra_text start = tra_csv_cell(&self->rows, self->at.start);
    bool is_start = tra_csv_is_rounded(start);
    tra_text time = is_start ? start : tra_csv_cell(&self->rows, self->at.end);
    bool is_rounded = tra_csv_is_rounded(time);
    if (is_rounded && !self->has_read_times)
        return tra_error_new(TRA_ERROR_DAMAGED, tra_csv_place(&self->rows),
                             "%s is rounded to %.*s, as a spreadsheet saves large numbers; give "
                             "the original file, or format the column as whole numbers before "
                             "saving it",
                             is_start ? "Start_Timestamp" : "End_Timestamp", (int)time.size,
                             time.data);
    tra_csv_skip_row(&self->rows, is_rounded ? "a time that was rounded" : fault);
    return NULL;
}

/* rocprofv3 ends every row. A time that is cut gives itself away, by lying before its start. */
static void warn_if_maybe_cut(csv_decoder *self)
{
    const tra_lines *lines = &self->rows.lines;
    if (TRA_UNLIKELY(lines->is_partial) && self->at.end != self->rows.header->columns - 1 &&
        lines->buffer.data[lines->buffer.size - 1] != '"' &&
        lines->buffer.data[lines->buffer.size - 1] != '\r')
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_MAYBE_CUT, tra_csv_place(&self->rows),
                 "the last row has no newline, so the file may be cut short in its last number");
}

static void add_counter(csv_decoder *self, const rocprof_record *kernel)
{
    tra_text name = tra_text_trim(self->rows.cells[self->at.counter]);
    double value;
    if (!name.size || kernel->dispatch == TRA_NULL_INT ||
        !tra_csv_real(&self->rows, self->rows.cells[self->at.value], &value)) {
        tra_csv_skip_row(&self->rows, "no dispatch id, no counter's name, or a value that is no "
                                      "plain number");
        return;
    }
    pack_arguments(self);
    tra_rocprof_count(&self->records, tra_rocprof_find_counted(&self->records, kernel),
                      tra_trace_intern(self->decoding->trace, name), value);
}

static void add_kernel(csv_decoder *self, rocprof_record *record, tra_text name)
{
    record->span.kind = TRA_KIND_KERNEL;
    record->span.name =
        tra_trace_intern(self->decoding->trace, tra_gpu_kernel_name(tra_text_trim(name)));
    record->gpu = gpu_in(self, self->at.agent, true);
    record->dispatch = self->counters_path ? int_in(self, self->at.dispatch) : TRA_NULL_INT;
    if (record->gpu == TRA_NULL_INT) {
        tra_csv_skip_row(&self->rows, "an Agent_Id that is none of the run's GPUs");
    } else if (self->table == ROCPROF_COUNTERS) {
        add_counter(self, record);
    } else {
        pack_arguments(self);
        tra_rocprof_add(&self->records, record);
    }
}

static void add_other(csv_decoder *self, rocprof_record *record, tra_text name)
{
    tra_trace *trace = self->decoding->trace;
    tra_text category = tra_text_trim(tra_csv_cell(&self->rows, self->at.category));
    if (self->table != ROCPROF_ALLOCATIONS)
        record->span.kind = self->table == ROCPROF_COPIES
                                ? TRA_KIND_COPY
                                : tra_rocprof_kind_of_call(category, name);
    /* Only a marker's text is the user's own. Anything else without one is a row of totals. */
    name = record->span.kind == TRA_KIND_MARKER ? name : tra_text_trim(name);
    if (name.size == 0 && record->span.kind != TRA_KIND_MARKER) {
        tra_csv_skip_row(&self->rows, "no name");
        return;
    }
    if (category.size)
        record->span.category = tra_trace_intern(trace, category);
    record->span.name = tra_trace_intern(trace, name);
    record->gpu = self->table == ROCPROF_COPIES ? gpu_of_copy(self, name)
                                                : gpu_in(self, self->at.agent, false);
    pack_arguments(self);
    if (self->table == ROCPROF_ALLOCATIONS)
        tra_rocprof_add_allocation(&self->records, record);
    else
        tra_rocprof_add(&self->records, record);
}

static tra_error *read_row(csv_decoder *self)
{
    rocprof_record record = {.span = {.start = int_in(self, self->at.start),
                                      .end = int_in(self, self->at.end),
                                      .category = self->category,
                                      .kind = TRA_KIND_REGION},
                             .lane = int_in(self, self->at.lane)};
    const char *fault = tra_rocprof_fault_of_times(record.span.start, record.span.end);
    if (fault && self->table == ROCPROF_COUNTERS &&
        (self->at.start == TRA_NONE || (record.span.start == 0 && record.span.end == 0)))
        record.span.start = record.span.end = 0;
    else if (fault)
        return skip_bad_times(self, fault);
    self->has_read_times = true;
    warn_if_maybe_cut(self);
    if (tra_wants(self->decoding, TRA_WANT_LINKS))
        record.correlation = int_in(self, self->at.correlation);
    find_process(self, &record);
    if (self->table <= ROCPROF_KERNELS)
        add_kernel(self, &record, self->rows.cells[self->at.name]);
    else
        add_other(self, &record, self->rows.cells[self->at.name]);
    return NULL;
}

static tra_error *step_csv(void *decoder)
{
    csv_decoder *self = decoder;
    tra_decoding *decoding = self->decoding;
    for (int i = 0; i < TRA_BATCH_EVENTS && self->rows.header; i++) {
        TRA_TRY(tra_csv_rows_next(&self->rows));
        TRA_TRY(self->rows.cells ? read_row(self) : open_next_file(self));
    }
    if (self->rows.header)
        decoding->bytes_done = self->bytes_before + tra_stream_position(self->rows.lines.stream);
    else
        decoding->is_done = tra_rocprof_add_counted(&self->records, self->counters_path);
    return NULL;
}

static void close_csv(void *decoder)
{
    csv_decoder *self = decoder;
    tra_csv_rows_close(&self->rows);
    tra_rocprof_records_release(&self->records);
    tra_pool_free(&self->other_guids);
    free(self->arguments.items);
    free(self);
}

static bool recognize(const tra_pool *names)
{
    return tra_rocprof_table_of(names) != ROCPROF_NO_TABLE;
}

const tra_format tra_rocprof_csv_format = {.name = "rocprof-csv",
                                           .run_choice = 3,
                                           .title = "rocprofv3's CSV",
                                           .traits = TRA_TRAIT_NO_BUILD,
                                           .container = &tra_csv_container,
                                           .recognize_names = recognize,
                                           .run_prefix = tra_rocprof_run_prefix,
                                           .list_parts = list_parts,
                                           .release = tra_rocprof_run_free,
                                           .open = open_csv,
                                           .step = step_csv,
                                           .close = close_csv};

static bool recognize_totals(const tra_pool *names)
{
    return tra_has_name(names, "calls") && tra_has_name(names, "totaldurationns");
}

const tra_format tra_rocprof_totals_format = {
    .container = &tra_csv_container,
    .recognize_names = recognize_totals,
    .refusal = "these are rocprof's totals, not its events; give the run's _trace.csv files or its "
               "results.json"};

static bool recognize_other(const tra_pool *names)
{
    static const char *const pairs[][2] = {
        {"correlation_id", "agent_id"},        {"correlation_id", "process_id"},
        {"correlation_id", "source_agent_id"}, {"correlation_id", "sample_timestamp"},
        {"dispatch_id", "counter_value"},      {"kernel_name", "start_timestamp"}};
    for (size_t i = 0; i < TRA_COUNT(pairs); i++)
        if (tra_has_name(names, pairs[i][0]) && tra_has_name(names, pairs[i][1]))
            return true;
    return false;
}

const tra_format tra_rocprof_other_csv_format = {
    .container = &tra_csv_container,
    .recognize_names = recognize_other,
    .refusal = "this CSV of rocprofv3 lacks the columns of kernels, copies, calls, allocations or "
               "a kernel's counters; give the run's whole kernel_trace.csv, or its database"};

static bool recognize_first_rocprof(const tra_pool *names)
{
    return tra_has_name(names, "kernelname") && tra_has_name(names, "gpu_id");
}

const tra_format tra_first_rocprof_csv_format = {
    .container = &tra_csv_container,
    .recognize_names = recognize_first_rocprof,
    .refusal = "this is a CSV of the first rocprof; give the results.json that it writes with "
               "--hip-trace or --sys-trace"};
