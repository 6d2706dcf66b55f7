#include "base/buffer.h"

#include "base/vector.h"

#include <stdio.h>

enum {
    SPARE_BYTES = 64
};

bool tra_buffer_grow(tra_buffer *buffer, size_t extra)
{
    if (extra < SIZE_MAX / 2 &&
        tra_vector_grow(&buffer->data, &buffer->capacity, buffer->size + extra + SPARE_BYTES, 1))
        return true;
    buffer->failed = true;
    return false;
}

void tra_buffer_add_item(tra_buffer *list, const char *item)
{
    tra_buffer_format_item(list, list->size > 0, "%s", item);
}

void tra_buffer_repeat(tra_buffer *buffer, char byte, size_t times)
{
    if (tra_buffer_reserve(buffer, times)) {
        memset(buffer->data + buffer->size, byte, times);
        buffer->size += times;
    }
}

void tra_buffer_vformat(tra_buffer *buffer, const char *format, va_list values)
{
    va_list copy;
    va_copy(copy, values);
    int size = vsnprintf(NULL, 0, format, copy);
    va_end(copy);
    if (size < 0)
        buffer->failed = true;
    else if (tra_buffer_reserve(buffer, (size_t)size))
        buffer->size +=
            (size_t)vsnprintf(buffer->data + buffer->size, (size_t)size + 1, format, values);
}

void tra_buffer_format(tra_buffer *buffer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    tra_buffer_vformat(buffer, format, values);
    va_end(values);
}

void tra_buffer_format_item(tra_buffer *buffer, size_t earlier, const char *format, ...)
{
    tra_buffer_add_string(buffer, earlier ? ", " : "");
    va_list values;
    va_start(values, format);
    tra_buffer_vformat(buffer, format, values);
    va_end(values);
}

const char *tra_buffer_string(tra_buffer *buffer)
{
    if (buffer->failed || !tra_buffer_reserve(buffer, 0))
        return "";
    buffer->data[buffer->size] = '\0';
    return buffer->data;
}

void tra_buffer_free(tra_buffer *buffer)
{
    free(buffer->data);
    *buffer = (tra_buffer){0};
}
