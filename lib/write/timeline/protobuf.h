/* Adding protobuf fields to a buffer. */
#ifndef TRA_WRITE_TIMELINE_PROTOBUF_H
#define TRA_WRITE_TIMELINE_PROTOBUF_H

#include "base/escape.h"
#include "base/varint.h"

#include <endian.h>

enum tra_wire_type {
    TRA_WIRE_VARINT = 0,
    TRA_WIRE_FIXED64 = 1,
    TRA_WIRE_BYTES = 2,
};

enum {
    /* The most that a key and a number take together. */
    TRA_PROTO_FIELD_BYTES = 12
};

/* The `put` functions write to memory that the caller has reserved, and return the new end. */

static TRA_ALWAYS_INLINE char *tra_proto_put_key(char *at, uint32_t field, enum tra_wire_type type)
{
    return tra_varint_put(at, field << 3 | type);
}

static TRA_ALWAYS_INLINE char *tra_proto_put_int(char *at, uint32_t field, uint64_t value)
{
    return tra_varint_put(tra_proto_put_key(at, field, TRA_WIRE_VARINT), value);
}

static TRA_ALWAYS_INLINE void tra_proto_add_int(tra_buffer *out, uint32_t field, uint64_t value)
{
    if (tra_buffer_reserve(out, TRA_PROTO_FIELD_BYTES))
        out->size = (size_t)(tra_proto_put_int(out->data + out->size, field, value) - out->data);
}

static inline void tra_proto_add_fixed(tra_buffer *out, uint32_t field, uint64_t value)
{
    if (!tra_buffer_reserve(out, TRA_PROTO_FIELD_BYTES))
        return;
    char *at = tra_proto_put_key(out->data + out->size, field, TRA_WIRE_FIXED64);
    value = htole64(value);
    memcpy(at, &value, sizeof value);
    out->size = (size_t)(at - out->data) + sizeof value;
}

static inline void tra_proto_add_double(tra_buffer *out, uint32_t field, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    tra_proto_add_fixed(out, field, bits);
}

/* Starts a message or a string, and gives what tra_proto_close() needs to end it. */
static TRA_ALWAYS_INLINE size_t tra_proto_open(tra_buffer *out, uint32_t field)
{
    if (tra_buffer_reserve(out, TRA_PROTO_FIELD_BYTES)) {
        char *length = tra_proto_put_key(out->data + out->size, field, TRA_WIRE_BYTES);
        out->size = (size_t)(length + 1 - out->data);
    }
    return out->size;
}

/* One byte was left for the length, which nearly always is enough. */
static TRA_ALWAYS_INLINE void tra_proto_close(tra_buffer *out, size_t start)
{
    size_t size = out->size - start;
    if (TRA_UNLIKELY(out->failed))
        return;
    if (TRA_UNLIKELY(size >= 0x80)) {
        size_t extra = (size_t)(63 - __builtin_clzll(size)) / 7;
        if (!tra_buffer_reserve(out, extra))
            return;
        memmove(out->data + start + extra, out->data + start, size);
        out->size += extra;
    }
    tra_varint_put(out->data + start - 1, size);
}

/* Strings must be valid UTF-8, so the text is repaired. */
static inline void tra_proto_add_text(tra_buffer *out, uint32_t field, tra_text text)
{
    size_t start = tra_proto_open(out, field);
    tra_escape_utf8(out, text);
    tra_proto_close(out, start);
}

#endif
