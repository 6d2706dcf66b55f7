#include "formats/rocpd/decoder.h"

#include "base/number.h"

#include <inttypes.h>
#include <math.h>

static void fail(rocpd_decoder *self, tra_error *error)
{
    self->error = tra_error_first(self->error, error);
}

static tra_db_rows rows_of(rocpd_decoder *self, const tra_db_query *query)
{
    return (tra_db_rows){.connection = self->connection,
                         .diagnostics = self->decoding->diagnostics,
                         .query = query,
                         .suffix = self->run->suffix,
                         .has_arguments = tra_rocpd_wants(self, TRA_WANT_ARGUMENTS),
                         .range = TRA_DB_ALL_ROWS};
}

static tra_db_index *load_index(rocpd_decoder *self, int which)
{
    tra_db_index *index = calloc(1, sizeof *index);
    tra_db_rows rows = rows_of(self, &self->file->family->indexes[which]);
    fail(self, index ? tra_db_index_load(index, &rows) : tra_error_memory());
    if (index && self->error) {
        tra_db_index_release(index);
        free(index);
        return NULL;
    }
    return index;
}

const tra_db_index *tra_rocpd_index(rocpd_decoder *self, int which)
{
    static const tra_db_index empty;
    if (TRA_LIKELY(self->indexes[which]))
        return self->indexes[which];
    pthread_mutex_lock(&self->file->lock);
    if (!self->run->indexes[which] && !self->error)
        self->run->indexes[which] = load_index(self, which);
    self->indexes[which] = self->run->indexes[which] ? self->run->indexes[which] : &empty;
    pthread_mutex_unlock(&self->file->lock);
    return self->indexes[which];
}

tra_text tra_rocpd_find_text(rocpd_decoder *self, int which, int64_t key, size_t column)
{
    const tra_db_index *index = tra_rocpd_index(self, which);
    return tra_db_index_text(index, tra_db_index_find(index, key), column);
}

void tra_rocpd_warn_of_dangling(rocpd_decoder *self, int which, int64_t id)
{
    if (id != TRA_NULL_INT)
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_DAMAGED,
                 tra_in_file(self->decoding->file->name),
                 "row %" PRId64 " of %s refers to id %" PRId64 " of %s, which is missing",
                 self->rows.last_id, self->rows.query->table, id,
                 self->file->family->indexes[which].table);
}

tra_text tra_rocpd_string(rocpd_decoder *self, int which, int64_t id)
{
    const tra_db_index *strings = tra_rocpd_index(self, which);
    const int64_t *row = tra_db_index_find(strings, id);
    /* Some writers put 0 for "none". */
    if (!row && id != 0)
        tra_rocpd_warn_of_dangling(self, which, id);
    return tra_db_index_text(strings, row, 1);
}

uint32_t tra_rocpd_name(rocpd_decoder *self, int64_t id)
{
    uint32_t name = tra_map_get(&self->names, (uint64_t)id);
    if (TRA_LIKELY(name != TRA_NONE))
        return name;
    tra_text text = tra_rocpd_string(self, ROCPD_STRINGS, id);
    name = text.size ? tra_trace_intern(self->trace, text) : 0;
    if (text.data)
        self->trace->failed |= !tra_map_put(&self->names, (uint64_t)id, name);
    return name;
}

uint32_t tra_rocpd_format_name(rocpd_decoder *self, const char *format, ...)
{
    self->text.size = 0;
    va_list values;
    va_start(values, format);
    tra_buffer_vformat(&self->text, format, values);
    va_end(values);
    self->trace->failed |= self->text.failed;
    return tra_trace_intern(self->trace, tra_buffer_text(&self->text));
}

int64_t tra_rocpd_setting(rocpd_decoder *self, const char *tag)
{
    const tra_db_index *metadata = tra_rocpd_index(self, ROCPD_METADATA);
    for (size_t i = 0; i < metadata->count; i++) {
        const int64_t *row = tra_db_index_row(metadata, i);
        if (!tra_text_equals(tra_db_index_text(metadata, row, 1), tra_text_of(tag)))
            continue;
        tra_text text = tra_db_index_text(metadata, row, 2);
        int64_t value;
        /* Of a version such as 3.0.1, the first number. */
        if (text.data && tra_parse_int((tra_text){text.data, strcspn(text.data, ".")}, &value))
            return value;
    }
    return TRA_NULL_INT;
}

void tra_rocpd_remember(rocpd_decoder *self, int64_t key, uint32_t value)
{
    self->trace->failed |= !tra_map_put(&self->memo, (uint64_t)key, value);
}

bool tra_rocpd_check_times(rocpd_decoder *self, int64_t start, int64_t end)
{
    if (start == TRA_NULL_INT || end == TRA_NULL_INT)
        ROCPD_SKIP(self, "has a time that is not a number");
    else if (end != 0 && tra_gpu_time_is_lost(start, end))
        ROCPD_SKIP(self, "has a time of 0: it was never recorded");
    else if (!tra_times_are_usable(start, end))
        ROCPD_SKIP(self, "ends before it starts, or is impossibly long");
    else
        return true;
    return false;
}

bool tra_rocpd_read_times(rocpd_decoder *self, sqlite3_value **cells, tra_span *span)
{
    span->start = tra_db_int(cells[0]);
    span->end = tra_db_int(cells[1]);
    if (TRA_LIKELY(span->start > 0 && span->end >= span->start))
        return true;
    if (span->end != 0 || span->start < 0)
        return tra_rocpd_check_times(self, span->start, span->end);
    ROCPD_SKIP(self, "has a time of 0: it was never recorded");
    return false;
}

void tra_rocpd_count(rocpd_decoder *self, uint32_t name, double value)
{
    if (!name || isnan(value))
        return;
    if (!TRA_EXTEND(&self->counters, (size_t)name + 1) ||
        (!self->counters.items[name].is_used && !TRA_PUSH(&self->counters_used, name))) {
        self->trace->failed = true;
        return;
    }
    self->counters.items[name] = (rocpd_counter){self->counters.items[name].sum + value, true};
}

bool tra_rocpd_add_direction(rocpd_decoder *self, tra_text name)
{
    tra_text direction = tra_gpu_copy_direction(name);
    tra_arguments_add_text(&self->arguments, "direction", direction);
    return direction.data != NULL;
}

void tra_rocpd_push_span(rocpd_decoder *self, tra_span *span, int64_t link)
{
    for (size_t i = 0; i < self->counters_used.count; i++) {
        uint32_t name = self->counters_used.items[i];
        tra_argument counter =
            tra_real_argument(tra_trace_name(self->trace, name), self->counters.items[name].sum);
        tra_arguments_add(&self->arguments, &counter);
        self->counters.items[name] = (rocpd_counter){0};
    }
    self->counters_used.count = 0;
    if (self->arguments.size || self->arguments.failed)
        span->arguments = tra_arguments_store(self->trace, &self->arguments);
    if (TRA_UNLIKELY(!span->name))
        span->name = tra_trace_intern(self->trace, TRA_TEXT("(unknown)"));
    tra_trace_push_span(self->trace, *span, link > 0 ? link : 0);
}

static void add_metadata(rocpd_decoder *self)
{
    const tra_db_index *metadata = tra_rocpd_index(self, ROCPD_METADATA);
    for (size_t i = 0; i < metadata->count; i++) {
        const int64_t *row = tra_db_index_row(metadata, i);
        tra_text tag = tra_db_index_text(metadata, row, 1);
        tra_text value = tra_db_index_text(metadata, row, 2);
        if (tag.data && value.data && !tra_gpu_mentions(tag, "environment"))
            tra_trace_push_metadata(self->trace, tag, value);
    }
    int64_t version = tra_rocpd_setting(self, "schema_version");
    if (version > 3)
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_NEWER_VERSION,
                 tra_in_file(self->decoding->file->name),
                 "schema version %" PRId64 " is newer than 3, and is read as if it were 3",
                 version);
    if (self->file->family->describe)
        self->file->family->describe(self);
}

static void describe_file(rocpd_decoder *self)
{
    tra_trace_push_metadata(self->trace, TRA_TEXT("family"), tra_text_of(self->file->family->name));
    for (size_t i = 0; i < self->file->runs.count; i++) {
        self->run = &self->file->runs.items[i];
        memset(self->indexes, 0, sizeof self->indexes);
        add_metadata(self);
    }
}

static tra_error *open_table(rocpd_decoder *self)
{
    const int64_t *key = self->decoding->part->key;
    self->rows = rows_of(self, &(*self->table)->query);
    self->rows.range = (tra_db_range){key[ROCPD_KEY_FIRST_ROW], key[ROCPD_KEY_END_ROW]};
    self->rows.visit = (*self->table)->visit;
    self->rows.context = self;
    return tra_db_rows_open(&self->rows);
}

static uint32_t wanted_kinds(const tra_decoding *decoding)
{
    return (tra_wants(decoding, TRA_WANT_SPANS) ? decoding->kinds & TRA_ALL_KINDS : 0) |
           (tra_wants(decoding, TRA_WANT_SAMPLES) ? TRA_KIND_BIT(TRA_KIND_SAMPLE) : 0);
}

tra_error *tra_rocpd_open(tra_decoding *decoding, void **decoder)
{
    rocpd_decoder *self = *decoder = calloc(1, sizeof *self);
    if (!self)
        return tra_error_memory();
    const int64_t *key = decoding->part->key;
    self->decoding = decoding;
    self->trace = decoding->trace;
    self->file = decoding->file->shared;
    self->run = &self->file->runs.items[key[ROCPD_KEY_RUN]];
    if (key[ROCPD_KEY_CONTENT] < 0) {
        TRA_TRY(tra_db_connect(self->file->database, &self->connection));
        describe_file(self);
        return NULL;
    }
    /* Tables with no rows are not listed as parts. */
    decoding->has_events = true;
    const rocpd_content *content = self->file->family->contents[key[ROCPD_KEY_CONTENT]];
    if (!(content->kinds & wanted_kinds(decoding)))
        return NULL;
    self->table = content->tables;
    TRA_TRY(tra_db_connect(self->file->database, &self->connection));
    return open_table(self);
}

tra_error *tra_rocpd_step(void *decoder)
{
    enum {
        USUAL_ROW_BYTES = 50
    };
    rocpd_decoder *self = decoder;
    tra_decoding *decoding = self->decoding;
    if (self->table) {
        fail(self, tra_db_rows_step(&self->rows));
        decoding->bytes_done = tra_min(self->rows.count * USUAL_ROW_BYTES, decoding->part->bytes);
    }
    if (self->table && self->rows.is_done && !self->error) {
        tra_db_rows_close(&self->rows);
        if (*++self->table)
            fail(self, open_table(self));
    }
    decoding->is_done = !self->table || !*self->table;
    tra_error *error = self->error;
    self->error = NULL;
    return error;
}

void tra_rocpd_close(void *decoder)
{
    rocpd_decoder *self = decoder;
    tra_db_rows_close(&self->rows);
    tra_db_disconnect(self->connection);
    tra_error_free(self->error);
    tra_map_free(&self->names);
    tra_map_free(&self->memo);
    tra_map_free(&self->has_one_agent);
    tra_buffer_free(&self->text);
    tra_buffer_free(&self->arguments);
    free(self->counters.items);
    free(self->counters_used.items);
    free(self);
}
