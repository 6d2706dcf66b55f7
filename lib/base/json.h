/* Writing compact JSON into a buffer. Commas go by the buffer's last byte, so a writer that empties
 * it midway does so where no comma is due, or adds that one itself. */
#ifndef TRA_BASE_JSON_H
#define TRA_BASE_JSON_H

#include "base/escape.h"
#include "base/number.h"

/* Adds the comma, if one is due, before an element of an array or a member of an object. */
static inline void tra_json_separate(tra_buffer *out)
{
    if (out->size == 0)
        return;
    char last = out->data[out->size - 1];
    if (last != '{' && last != '[' && last != ':' && last != ',')
        tra_buffer_add_byte(out, ',');
}

/* Starts a member whose key is any text. */
static inline void tra_json_add_key_text(tra_buffer *out, tra_text key)
{
    tra_json_separate(out);
    tra_escape_json(out, key);
    tra_buffer_add_byte(out, ':');
}

/* Starts a member whose key is the library's own, and needs no escaping. So are the keys below. */
static inline void tra_json_add_key(tra_buffer *out, const char *key)
{
    tra_json_separate(out);
    tra_buffer_add_byte(out, '"');
    tra_buffer_add_string(out, key);
    tra_buffer_add_text(out, TRA_TEXT("\":"));
}

/* A value: a number, or a string of digits if a double would round it. */
static inline void tra_json_add_exact_int(tra_buffer *out, tra_int128 value)
{
    tra_json_separate(out);
    if (value >= -TRA_LARGEST_EXACT_INT && value <= TRA_LARGEST_EXACT_INT) {
        tra_print_int(out, (int64_t)value);
        return;
    }
    tra_buffer_add_byte(out, '"');
    tra_print_wide_int(out, value);
    tra_buffer_add_byte(out, '"');
}

/* These add a member, unless its value is TRA_NULL_INT, absent or false. */
static inline void tra_json_add_int(tra_buffer *out, const char *key, int64_t value)
{
    if (value == TRA_NULL_INT)
        return;
    tra_json_add_key(out, key);
    tra_print_int(out, value);
}

static inline void tra_json_add_text(tra_buffer *out, const char *key, tra_text value)
{
    if (!value.data)
        return;
    tra_json_add_key(out, key);
    tra_escape_json(out, value);
}

static inline void tra_json_add_flag(tra_buffer *out, const char *key, bool value)
{
    if (!value)
        return;
    tra_json_add_key(out, key);
    tra_buffer_add_text(out, TRA_TEXT("true"));
}

#endif
