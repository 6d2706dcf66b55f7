/* Protobuf's wire format: reading a message's fields, and adding fields to a buffer. */
#ifndef TRA_BASE_PROTOBUF_H
#define TRA_BASE_PROTOBUF_H

#include "base/escape.h"
#include "base/varint.h"

#include <endian.h>

enum tra_wire_type {
    TRA_WIRE_VARINT = 0,
    TRA_WIRE_FIXED64 = 1,
    TRA_WIRE_BYTES = 2,
    TRA_WIRE_FIXED32 = 5,
};

enum {
    /* The most that a key and a number take together. */
    TRA_PROTO_FIELD_BYTES = 12
};

/* Keys, to switch on. A field of another type than expected matches none, as if it were unknown. */
#define TRA_PROTO_INT(field) ((field) << 3 | TRA_WIRE_VARINT)
#define TRA_PROTO_FIXED(field) ((field) << 3 | TRA_WIRE_FIXED64)
#define TRA_PROTO_BYTES(field) ((field) << 3 | TRA_WIRE_BYTES)

typedef struct tra_proto_reader {
    const char *at, *end;
    uint32_t key;   /* of the current field */
    uint64_t value; /* its number, or how many bytes it has */
    bool is_malformed;
} tra_proto_reader;

/* Absent text is an empty message. */
static inline tra_proto_reader tra_proto_read(tra_text message)
{
    return (tra_proto_reader){message.data,
                              message.size ? message.data + message.size : message.data};
}

/* Moves to the next field. False at the end, or at one that is malformed. */
static TRA_ALWAYS_INLINE bool tra_proto_next(tra_proto_reader *reader)
{
    if (reader->at == reader->end)
        return false;
    uint64_t key = 0, size = 0;
    const char *at = tra_varint_read(reader->at, reader->end, &key);
    reader->key = (uint32_t)key;
    if (TRA_UNLIKELY(key < 8 || key > UINT32_MAX)) {
        at = NULL;
    } else if ((key & 7) == TRA_WIRE_VARINT || (key & 7) == TRA_WIRE_BYTES) {
        at = tra_varint_read(at, reader->end, &reader->value);
        size = key & 7 ? reader->value : 0;
    } else {
        size = (key & 7) == TRA_WIRE_FIXED64 ? 8 : (key & 7) == TRA_WIRE_FIXED32 ? 4 : UINT64_MAX;
        if (size == 8 && reader->end - at >= 8) {
            memcpy(&reader->value, at, 8);
            reader->value = le64toh(reader->value);
        }
    }
    if (TRA_UNLIKELY(!at || size > (uint64_t)(reader->end - at))) {
        reader->at = reader->end;
        reader->is_malformed = true;
        return false;
    }
    reader->at = at + size;
    return true;
}

/* The current field as a string or a message. */
static inline tra_text tra_proto_bytes(const tra_proto_reader *reader)
{
    return (tra_text){reader->at - reader->value, reader->value};
}

static inline double tra_proto_double(const tra_proto_reader *reader)
{
    double value;
    memcpy(&value, &reader->value, sizeof value);
    return value;
}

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

static TRA_ALWAYS_INLINE void tra_proto_add_unless_zero(tra_buffer *out, uint32_t field,
                                                        uint64_t value)
{
    if (value)
        tra_proto_add_int(out, field, value);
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
