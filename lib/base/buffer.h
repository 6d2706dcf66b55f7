/* A growable run of bytes. A zeroed buffer is empty. Running out of memory sets `failed` and drops
 * the bytes being added, so that a caller checks once, at the end. */
#ifndef TRA_BASE_BUFFER_H
#define TRA_BASE_BUFFER_H

#include "base/common.h"

#include <stdarg.h>

typedef struct tra_buffer {
    char *data;
    size_t size, capacity;
    bool failed;
} tra_buffer;

bool tra_buffer_grow(tra_buffer *buffer, size_t extra);

/* Makes room for `extra` more bytes at data + size. */
static inline bool tra_buffer_reserve(tra_buffer *buffer, size_t extra)
{
    return TRA_LIKELY(buffer->capacity - buffer->size > extra) || tra_buffer_grow(buffer, extra);
}

static inline void tra_buffer_add(tra_buffer *buffer, const void *bytes, size_t size)
{
    if (size && tra_buffer_reserve(buffer, size)) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): absent text has no size */
        memcpy(buffer->data + buffer->size, bytes, size);
        buffer->size += size;
    }
}

static inline void tra_buffer_add_byte(tra_buffer *buffer, char byte)
{
    if (tra_buffer_reserve(buffer, 1))
        buffer->data[buffer->size++] = byte;
}

static inline void tra_buffer_add_text(tra_buffer *buffer, tra_text text)
{
    tra_buffer_add(buffer, text.data, text.size);
}

static inline void tra_buffer_add_string(tra_buffer *buffer, const char *string)
{
    tra_buffer_add(buffer, string, strlen(string));
}

/* The bytes so far; never absent text. */
static inline tra_text tra_buffer_text(const tra_buffer *buffer)
{
    return (tra_text){buffer->data ? buffer->data : "", buffer->size};
}

/* Adds to a buffer that holds just a list for people, with ", " between its items. */
void tra_buffer_add_item(tra_buffer *list, const char *item);
void tra_buffer_repeat(tra_buffer *buffer, char byte, size_t times);

/* Formats must not print reals, whose spelling follows the locale: see base/number.h. */
void tra_buffer_format(tra_buffer *buffer, const char *format, ...) TRA_PRINTF(2, 3);
void tra_buffer_vformat(tra_buffer *buffer, const char *format, va_list values) TRA_PRINTF(2, 0);

/* Adds the item of a list for people that has `earlier` items so far, wherever the list began. */
void tra_buffer_format_item(tra_buffer *buffer, size_t earlier, const char *format, ...)
    TRA_PRINTF(3, 4);

/* The bytes so far, NUL-terminated; "" after a failure. */
const char *tra_buffer_string(tra_buffer *buffer);

void tra_buffer_free(tra_buffer *buffer);

#endif
