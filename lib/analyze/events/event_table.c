#include "analyze/events/event_table.h"

#include "analyze/events/definitions.h"
#include "analyze/events/edges.h"
#include "model/arguments.h"

enum span_column {
    TRACK,
    KIND,
    CATEGORY,
    NAME,
    DETAIL,
    START,
    END,
    DURATION,
    DEPTH,
    FLAGS,
    ID,
    PARENT_ID,
    TRACK_ID,
    PROCESS,
    HOST,
    RANK,
    DEVICE,
    LINK,
    FILE_NAME,
    ARGUMENTS,
    VALUE,
    SPAN_COLUMNS
};

static const tra_column_spec span_columns[] = {
    [TRACK] = {"track", TRA_AS_TEXT, TRA_SHOWN},
    [KIND] = {"kind", TRA_AS_TEXT, TRA_SPARE},
    [CATEGORY] = {"category", TRA_AS_TEXT, TRA_SPARE},
    [NAME] = {"name", TRA_AS_TEXT, TRA_SHOWN},
    [DETAIL] = {"detail", TRA_AS_TEXT, TRA_SHOWN},
    [START] = {"start_ns", TRA_AS_NUMBER, TRA_SHOWN},
    [END] = {"end_ns", TRA_AS_NUMBER, TRA_HIDDEN},
    [DURATION] = {"duration_ns", TRA_AS_DURATION, TRA_SHOWN},
    [DEPTH] = {"depth", TRA_AS_COUNT, TRA_SPARE},
    [FLAGS] = {"flags", TRA_AS_TEXT, TRA_SHOWN},
    [ID] = {"id", TRA_AS_NUMBER, TRA_HIDDEN},
    [PARENT_ID] = {"parent_id", TRA_AS_NUMBER, TRA_HIDDEN},
    [TRACK_ID] = {"track_id", TRA_AS_NUMBER, TRA_HIDDEN},
    [PROCESS] = {"process", TRA_AS_TEXT, TRA_SPARE},
    [HOST] = {"host", TRA_AS_TEXT, TRA_HIDDEN},
    [RANK] = {"rank", TRA_AS_NUMBER, TRA_SPARE},
    [DEVICE] = {"device", TRA_AS_NUMBER, TRA_HIDDEN},
    [LINK] = {"link", TRA_AS_NUMBER, TRA_HIDDEN},
    [FILE_NAME] = {"file", TRA_AS_TEXT, TRA_HIDDEN},
    [ARGUMENTS] = {"arguments", TRA_AS_TEXT, TRA_HIDDEN},
    [VALUE] = {"value", TRA_AS_REAL, TRA_SHOWN},
};

static const tra_column_spec sample_columns[] = {
    {"metric", TRA_AS_TEXT, TRA_SHOWN},     {"device", TRA_AS_NUMBER, TRA_SHOWN},
    {"start_ns", TRA_AS_NUMBER, TRA_SHOWN}, {"end_ns", TRA_AS_NUMBER, TRA_SHOWN},
    {"value", TRA_AS_REAL, TRA_SHOWN},      {"unit", TRA_AS_TEXT, TRA_SHOWN},
    {"mode", TRA_AS_TEXT, TRA_SPARE},       {"track", TRA_AS_TEXT, TRA_SPARE},
    {"process", TRA_AS_TEXT, TRA_SPARE},    {"rank", TRA_AS_NUMBER, TRA_SPARE},
    {"file", TRA_AS_TEXT, TRA_HIDDEN},
};

static const tra_column_spec metadata_columns[] = {{"key", TRA_AS_TEXT, TRA_SHOWN},
                                                   {"value", TRA_AS_TEXT, TRA_SHOWN},
                                                   {"file", TRA_AS_TEXT, TRA_SPARE}};

static const tra_column_spec track_columns[] = {{"track_id", TRA_AS_NUMBER},
                                                {"track", TRA_AS_TEXT},
                                                {"type", TRA_AS_TEXT},
                                                {"process", TRA_AS_TEXT},
                                                {"rank", TRA_AS_NUMBER},
                                                {"host", TRA_AS_TEXT},
                                                {"device", TRA_AS_NUMBER},
                                                {"pid", TRA_AS_NUMBER, TRA_SPARE},
                                                {"tid", TRA_AS_NUMBER, TRA_SPARE},
                                                {"file", TRA_AS_TEXT, TRA_SPARE}};

const char *const *tra_content_names(void)
{
    static const char *const names[] = {"spans", "samples",     "metadata", "tracks",
                                        "edges", "definitions", NULL};
    return names;
}

tra_error *tra_content_of(const tra_options *options, tra_content *content)
{
    const char *const *names = tra_content_names();
    *content = TRA_CONTENT_SPANS;
    TRA_TRY(tra_options_check_table(options, names));
    while (!tra_options_want_table(options, names[*content]))
        ++*content;
    return NULL;
}

tra_table *tra_event_table_new(tra_content content, bool has_value)
{
    if (content == TRA_CONTENT_SPANS)
        return tra_table_new(span_columns, has_value ? SPAN_COLUMNS : VALUE);
    if (content == TRA_CONTENT_EDGES)
        return tra_edge_table_new();
    if (content == TRA_CONTENT_DEFINITIONS)
        return tra_definition_table_new();
    if (content == TRA_CONTENT_TRACKS)
        return TRA_TABLE_OF(track_columns);
    return content == TRA_CONTENT_SAMPLES ? TRA_TABLE_OF(sample_columns)
                                          : TRA_TABLE_OF(metadata_columns);
}

bool tra_next_span_row(tra_numbering *numbering, tra_filter *filter, size_t *position,
                       tra_span_row *row)
{
    const tra_trace *trace = filter->trace;
    while (*position < trace->spans.count) {
        size_t at = (*position)++;
        *row = (tra_span_row){numbering->is_nested ? trace->order.items[at] : (uint32_t)at,
                              numbering->first_span + (int64_t)at, TRA_NULL_INT, TRA_NULL_INT};
        const tra_span *span = &trace->spans.items[row->span];
        if (numbering->is_nested) {
            if (!TRA_EXTEND(&numbering->ancestors, (size_t)span->depth + 1)) {
                numbering->failed = true;
                return false;
            }
            numbering->ancestors.items[span->depth] = row->id;
            row->depth = span->depth;
            if (span->depth)
                row->parent_id = numbering->ancestors.items[span->depth - 1];
        }
        if (tra_filter_span(filter, span))
            return true;
    }
    return false;
}

/* Remembers the column's id for a few recent keys. Rows repeat their neighbours' names so often
 * that this spares nearly all hashing, at a cost that does not grow with the trace. */
typedef struct recent_ids {
    struct {
        uint32_t key, id;
    } slots[1024];
} recent_ids;

typedef struct span_filling {
    tra_table *table;
    const tra_trace *trace;
    tra_buffer text;
    recent_ids recent[SPAN_COLUMNS];
} span_filling;

static uint32_t add_text(span_filling *self, enum span_column column, uint32_t key)
{
    tra_pool *texts = &self->table->columns[column].texts;
    self->text.size = 0;
    switch (column) {
    case DETAIL:
        return tra_pool_import(texts, &self->trace->texts, key);
    case KIND:
        return tra_pool_add(texts, tra_text_of(tra_kind_names()[key - 1]));
    case FLAGS:
        tra_flags_print(&self->text, key);
        return tra_pool_add(texts, tra_buffer_text(&self->text));
    case ARGUMENTS:
        tra_arguments_print_json(&self->text, tra_trace_text(self->trace, key));
        return tra_pool_add(texts, tra_buffer_text(&self->text));
    default:
        return tra_pool_import(texts, &self->trace->names, key);
    }
}

/* A key of 0 is null, as every slot says to begin with. */
static TRA_ALWAYS_INLINE void set_text(span_filling *self, enum span_column column, size_t row,
                                       uint32_t key)
{
    if (self->table->columns[column].is_unwanted)
        return;
    recent_ids *recent = &self->recent[column];
    size_t slot = key % TRA_COUNT(recent->slots);
    if (TRA_UNLIKELY(recent->slots[slot].key != key)) {
        recent->slots[slot].key = key;
        recent->slots[slot].id = key ? add_text(self, column, key) : 0;
    }
    self->table->columns[column].ids[row] = recent->slots[slot].id;
}

static TRA_ALWAYS_INLINE void set_int(tra_column *column, size_t row, int64_t value)
{
    if (!column->is_unwanted)
        column->integers[row] = value;
}

static void set_span(span_filling *self, size_t at, const tra_span_row *row, int64_t first_track)
{
    const tra_span *span = &self->trace->spans.items[row->span];
    const tra_track *track = &self->trace->tracks.items[span->track];
    const tra_process *process = tra_track_process(self->trace, track);
    int64_t link = tra_trace_link(self->trace, row->span);
    set_text(self, TRACK, at, track->name);
    set_text(self, KIND, at, span->kind + 1U);
    set_text(self, CATEGORY, at, span->category);
    set_text(self, NAME, at, span->name);
    set_text(self, DETAIL, at, span->detail);
    set_text(self, FLAGS, at, span->flags);
    set_text(self, PROCESS, at, process->name);
    set_text(self, HOST, at, process->host);
    set_text(self, FILE_NAME, at, self->trace->files.items[track->file].path);
    set_text(self, ARGUMENTS, at, span->arguments);
    tra_column *columns = self->table->columns;
    set_int(&columns[START], at, span->start);
    set_int(&columns[END], at, span->end);
    set_int(&columns[DURATION], at, tra_span_length(span));
    set_int(&columns[DEPTH], at, row->depth);
    set_int(&columns[ID], at, row->id);
    set_int(&columns[PARENT_ID], at, row->parent_id);
    set_int(&columns[TRACK_ID], at, first_track + span->track);
    set_int(&columns[RANK], at, process->rank);
    set_int(&columns[DEVICE], at, track->device);
    set_int(&columns[LINK], at, link ? link : TRA_NULL_INT);
}

void tra_event_table_add_spans(tra_table *table, const tra_trace *trace, int64_t first_track,
                               const tra_span_row *rows, size_t count)
{
    if (count == 0 || !tra_table_add_rows(table, count))
        return;
    span_filling *self = calloc(1, sizeof *self);
    if (!self) {
        table->failed = true;
        return;
    }
    self->table = table;
    self->trace = trace;
    for (size_t i = 0; i < count; i++)
        set_span(self, table->row_count - count + i, &rows[i], first_track);
    table->failed |= self->text.failed;
    tra_buffer_free(&self->text);
    free(self);
}

static void fill_spans(tra_table *table, tra_numbering *numbering, tra_filter *filter,
                       size_t *position, size_t limit)
{
    enum {
        CHUNK_ROWS = 16384
    };
    size_t capacity =
        filter->trace->spans.count < CHUNK_ROWS ? filter->trace->spans.count : CHUNK_ROWS;
    tra_span_row *rows = malloc((capacity + 1) * sizeof *rows);
    for (size_t count = 1; rows && count; limit -= count) {
        count = 0;
        while (count < capacity && count < limit &&
               tra_next_span_row(numbering, filter, position, &rows[count]))
            count++;
        tra_event_table_add_spans(table, filter->trace, numbering->first_track, rows, count);
    }
    table->failed |= !rows || numbering->failed;
    free(rows);
}

static void put_sample(tra_table *table, const tra_trace *trace, const tra_sample *sample)
{
    static const char *const modes[] = {"gauge", "counter", "cumulative"};
    const tra_series *series = &trace->series.items[sample->series];
    const tra_track *track = series->track == TRA_NONE ? NULL : &trace->tracks.items[series->track];
    tra_process process = track ? *tra_track_process(trace, track) : tra_process_blank();
    tra_table_put_pooled(table, &trace->names, series->name);
    tra_table_put_int(table, series->device);
    tra_table_put_int(table, sample->start);
    tra_table_put_int(table, sample->end);
    tra_table_put_real(table, sample->value);
    tra_table_put_pooled(table, &trace->names, series->unit);
    tra_table_put_string(table, modes[series->mode]);
    tra_table_put_pooled(table, &trace->names, track ? track->name : 0);
    tra_table_put_pooled(table, &trace->names, process.name);
    tra_table_put_int(table, process.rank);
    tra_table_put_pooled(table, &trace->names, trace->files.items[series->file].path);
}

void tra_event_table_add_tracks(tra_table *table, const tra_trace *trace, int64_t first_track,
                                size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        const tra_track *track = &trace->tracks.items[i];
        const tra_process *process = tra_track_process(trace, track);
        tra_table_put_int(table, first_track + (int64_t)i);
        tra_table_put_pooled(table, &trace->names, track->name);
        tra_table_put_string(table, track->type == TRA_TRACK_QUEUE ? "queue" : "stack");
        tra_table_put_pooled(table, &trace->names, process->name);
        tra_table_put_int(table, process->rank);
        tra_table_put_pooled(table, &trace->names, process->host);
        tra_table_put_int(table, track->device);
        tra_table_put_int(table, process->pid);
        tra_table_put_int(table, track->tid);
        tra_table_put_text(table, tra_trace_path(trace, track->file));
    }
}

void tra_event_table_fill(tra_table *table, tra_content content, tra_numbering *numbering,
                          tra_filter *filter, size_t *position, size_t limit)
{
    const tra_trace *trace = filter->trace;
    if (!table)
        return;
    if (content == TRA_CONTENT_SPANS)
        fill_spans(table, numbering, filter, position, limit);
    if (content == TRA_CONTENT_TRACKS) {
        size_t first = *position, left = trace->tracks.count - first;
        *position += left < limit ? left : limit;
        tra_event_table_add_tracks(table, trace, numbering->first_track, first, *position);
    }
    for (; content == TRA_CONTENT_SAMPLES && limit && *position < trace->samples.count;
         ++*position) {
        if (tra_filter_sample(filter, &trace->samples.items[*position])) {
            put_sample(table, trace, &trace->samples.items[*position]);
            limit--;
        }
    }
    for (; content == TRA_CONTENT_METADATA && limit && *position < trace->metadata.count; limit--) {
        const tra_metadata *entry = &trace->metadata.items[(*position)++];
        tra_table_put_pooled(table, &trace->names, entry->key);
        tra_table_put_pooled(table, &trace->names, entry->value);
        tra_table_put_pooled(table, &trace->names, trace->files.items[entry->file].path);
    }
}

tra_error *tra_event_table_fill_whole(tra_table *table, tra_content content, tra_job *job)
{
    return content == TRA_CONTENT_EDGES ? tra_edge_table_fill(job, table)
                                        : tra_definition_table_fill(job, table);
}
