#include "formats/protobuf/records.h"

#include "base/text.h"

#include <inttypes.h>

enum {
    READ_BYTES = 128 * 1024,
    LONGEST_HEADER = 1 + TRA_LONGEST_VARINT,
    /* After damage, reading resumes where this many records follow each other within so many bytes.
     * The bounds keep the search linear. */
    CHAIN_RECORDS = 4,
    CHAIN_BYTES = 64 * 1024,
    CHECKED_FIELDS = 16,
    /* No protobuf message is longer. */
    LONGEST_MESSAGE = INT32_MAX,
};

tra_error *tra_records_open(tra_records *records, tra_decoding *decoding)
{
    *records = (tra_records){.decoding = decoding};
    return tra_buffer_reserve(&records->buffer, READ_BYTES)
               ? tra_stream_open(decoding->file->source, &records->stream)
               : tra_error_memory();
}

static tra_text unread(const tra_records *self)
{
    return tra_text_after(tra_buffer_text(&self->buffer), self->next);
}

static tra_place here(const tra_records *self)
{
    return tra_at_offset(self->decoding->file->name, self->dropped + (int64_t)self->next);
}

/* Makes so many bytes unread, unless the stream ends first. */
static tra_error *fill(tra_records *self, size_t wanted)
{
    tra_buffer *buffer = &self->buffer;
    if (unread(self).size >= wanted || self->has_ended)
        return NULL;
    buffer->size -= self->next;
    memmove(buffer->data, buffer->data + self->next, buffer->size);
    self->dropped += (int64_t)self->next;
    self->next = 0;
    while (buffer->size < wanted && !self->has_ended) {
        size_t size;
        if (!tra_buffer_reserve(buffer, READ_BYTES))
            return tra_error_memory();
        TRA_TRY(tra_stream_read(self->stream, buffer->data + buffer->size, READ_BYTES, &size));
        buffer->size += size;
        self->has_ended = size == 0;
    }
    self->decoding->bytes_done = tra_stream_position(self->stream);
    return NULL;
}

static bool starts_well(tra_text message)
{
    tra_proto_reader fields = tra_proto_read(message);
    for (size_t i = 0; i < CHECKED_FIELDS && tra_proto_next(&fields); i++)
        continue;
    return message.size && !fields.is_malformed;
}

/* A shorter chain will do if it ends with the stream. */
static bool starts_chain(tra_text bytes, bool is_last)
{
    for (size_t i = 0; i < CHAIN_RECORDS; i++) {
        uint64_t size;
        size_t header = tra_record_header(bytes, &size);
        if (!header || size > bytes.size - header ||
            !starts_well((tra_text){bytes.data + header, size}))
            return i > 1 && is_last && bytes.size == 0;
        bytes = tra_text_after(bytes, header + size);
    }
    return true;
}

/* Passes over about a buffer of bytes, or up to the next records. */
static tra_error *search(tra_records *self)
{
    TRA_TRY(fill(self, 2 * (size_t)CHAIN_BYTES));
    size_t end = self->buffer.size - (self->has_ended ? 0 : CHAIN_BYTES);
    while (self->next < end && !starts_chain(unread(self), self->has_ended))
        self->next++;
    self->is_searching = self->next == end && !self->has_ended;
    return NULL;
}

static tra_error *pass_damage(tra_records *self, bool runs_out)
{
    tra_place place = here(self);
    self->next++;
    self->losses++;
    TRA_TRY(search(self));
    if (runs_out && unread(self).size == 0)
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_TRUNCATED, place,
                 "the file is cut short inside a packet; the events before it are kept");
    else
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_DAMAGED, place,
                 "these bytes are no packet, and are skipped up to the next that is whole");
    return NULL;
}

tra_error *tra_records_fetch(tra_records *records, tra_text *record)
{
    tra_decoding *decoding = records->decoding;
    *record = TRA_TEXT("");
    if (records->is_searching)
        return search(records);
    TRA_TRY(fill(records, LONGEST_HEADER));
    tra_text left = unread(records);
    if (left.size == 0) {
        const char *damage = tra_stream_damage(records->stream);
        if (damage)
            tra_warn(decoding->diagnostics, TRA_DIAGNOSTIC_DAMAGED, here(records), "%s", damage);
        *record = TRA_NO_TEXT;
        return NULL;
    }
    uint64_t size;
    size_t header = tra_record_header(left, &size);
    if (!header || size > LONGEST_MESSAGE)
        return pass_damage(records, left.data[0] == TRA_RECORD_KEY && left.size < LONGEST_HEADER);
    uint64_t limit = (uint64_t)decoding->options->max_string;
    TRA_TRY(fill(records, header + (size < limit ? size : limit) + 1));
    left = tra_text_after(unread(records), header);
    if (size > limit && left.size > limit)
        return tra_error_new(TRA_ERROR_LIMIT, here(records),
                             "a packet is longer than %" PRIu64 " bytes; raise max-string", limit);
    if (size > left.size)
        return pass_damage(records, true);
    /* A damaged length shows in that neither the message nor what follows makes sense. */
    if (size < left.size && left.data[size] != TRA_RECORD_KEY &&
        !starts_well((tra_text){left.data, size}))
        return pass_damage(records, false);
    records->offset = here(records).offset;
    records->next += header + size;
    *record = (tra_text){left.data, size};
    return NULL;
}

void tra_records_close(tra_records *records)
{
    tra_stream_close(records->stream);
    tra_buffer_free(&records->buffer);
}
