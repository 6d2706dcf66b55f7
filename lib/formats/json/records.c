#include "formats/json/records.h"

#include "base/text.h"

#include <yajl/yajl_parse.h>

enum {
    CHUNK_BYTES = 16 << 10
};

typedef struct reader {
    tra_json_record record;
    tra_json_record_fn visit;
    void *context;
    size_t depth, record_depth; /* how many brackets are open; and around a record's members */
    uint32_t member;            /* whose value is next, or 0 */
    tra_error *error;
} reader;

tra_text tra_json_record_text(const tra_json_record *record, const char *name)
{
    uint32_t id = tra_pool_find(&record->names, tra_text_of(name));
    if (!id || id >= record->values.count || !record->values.items[id].end)
        return TRA_NO_TEXT;
    tra_json_place place = record->values.items[id];
    return (tra_text){record->texts.data + place.start, place.end - 1 - place.start};
}

static int on_number(void *context, const char *text, size_t size)
{
    reader *self = context;
    tra_json_record *record = &self->record;
    if (!self->member)
        return true;
    tra_json_place *place = &record->values.items[self->member];
    if (!place->end)
        place->start = record->texts.size;
    tra_buffer_add(&record->texts, text, size);
    tra_buffer_add_byte(&record->texts, '\0');
    place->end = record->texts.size;
    return true;
}

static int on_string(void *context, const unsigned char *text, size_t size)
{
    return on_number(context, (const char *)text, size);
}

static int on_key(void *context, const unsigned char *text, size_t size)
{
    reader *self = context;
    tra_json_record *record = &self->record;
    if (self->depth == 1) {
        record->list.size = 0;
        tra_buffer_add(&record->list, text, size);
    } else if (self->depth == self->record_depth) {
        self->member = tra_pool_add(&record->names, (tra_text){(const char *)text, size});
        if (!self->member || !TRA_EXTEND(&record->values, (size_t)self->member + 1))
            self->error = tra_error_memory();
        else
            record->values.items[self->member].end = 0;
    }
    return !self->error;
}

static int on_array(void *context)
{
    reader *self = context;
    if (self->depth++ == 0)
        self->record_depth = 2;
    return true;
}

static int on_object(void *context)
{
    reader *self = context;
    if (self->depth++ == 0)
        self->record_depth = 3;
    return true;
}

static int on_end(void *context)
{
    reader *self = context;
    tra_json_record *record = &self->record;
    if (self->depth-- != self->record_depth)
        return true;
    self->error = record->texts.failed || record->list.failed ? tra_error_memory()
                                                              : self->visit(self->context, record);
    record->texts.size = record->values.count = self->member = 0;
    return !self->error;
}

static tra_error *parse(reader *self, yajl_handle yajl, tra_stream *stream, const char *path)
{
    char chunk[CHUNK_BYTES];
    for (int64_t offset = 0;;) {
        size_t size;
        TRA_TRY(tra_stream_read(stream, chunk, sizeof chunk, &size));
        tra_text text =
            offset ? (tra_text){chunk, size} : tra_text_without_bom((tra_text){chunk, size});
        yajl_status status = size ? yajl_parse(yajl, (const unsigned char *)text.data, text.size)
                                  : yajl_complete_parse(yajl);
        if (self->error)
            return self->error;
        if (status != yajl_status_ok)
            return tra_error_new(
                TRA_ERROR_DAMAGED,
                tra_at_offset(path, offset + (size ? (int64_t)yajl_get_bytes_consumed(yajl) : 0)),
                "%s", size ? "the JSON is invalid" : "the JSON is cut short");
        if (!size)
            return NULL;
        offset += (int64_t)size;
    }
}

tra_error *tra_json_read_records(tra_source *source, tra_json_record_fn visit, void *context)
{
    static const yajl_callbacks callbacks = {.yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_end,
                                             .yajl_start_array = on_array,
                                             .yajl_end_array = on_end};
    reader self = {.visit = visit, .context = context};
    tra_stream *stream;
    TRA_TRY(tra_stream_open(source, &stream));
    yajl_handle yajl = yajl_alloc(&callbacks, NULL, &self);
    tra_error *error = yajl && yajl_config(yajl, yajl_dont_validate_strings, 1)
                           ? parse(&self, yajl, stream, source->name)
                           : tra_error_memory();
    if (yajl)
        yajl_free(yajl);
    tra_stream_close(stream);
    tra_buffer_free(&self.record.list);
    tra_buffer_free(&self.record.texts);
    tra_pool_free(&self.record.names);
    free(self.record.values.items);
    return error;
}
