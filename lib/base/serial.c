/* Values are separated by spaces. A number is in decimal. Text follows a quote, with %XX for each
 * byte that is not plainly printable; absent text is a dash. */
#include "base/serial.h"

#include "base/number.h"
#include "base/text.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    MOST_DIGITS = 36, /* so that neither reading nor a few sums overflow */
    CHECKSUM_DIGITS = 10,
};

/* It has exactly CHECKSUM_DIGITS. */
static int64_t checksum(tra_text text)
{
    return INT64_C(1000000000) + (uint32_t)XXH3_64bits(text.data, text.size);
}

void tra_serial_seal(tra_serial *self)
{
    tra_print_int(&self->bytes, checksum(tra_buffer_text(&self->bytes)));
}

tra_serial tra_serial_loading(tra_text text)
{
    if (text.size < CHECKSUM_DIGITS)
        return (tra_serial){.is_loading = true, .is_invalid = true};
    tra_text body = {text.data, text.size - CHECKSUM_DIGITS};
    int64_t sum;
    bool is_whole = tra_parse_int(tra_text_after(text, body.size), &sum) && sum == checksum(body);
    return (tra_serial){.is_loading = true, .rest = body, .is_invalid = !is_whole};
}

static tra_text take_word(tra_serial *self)
{
    tra_text word =
        self->is_invalid || !self->rest.data ? TRA_NO_TEXT : tra_text_take_until(&self->rest, ' ');
    self->is_invalid |= word.size == 0;
    return word;
}

tra_int128 tra_serial_number(tra_serial *self, tra_int128 value)
{
    if (!self->is_loading) {
        tra_print_wide_int(&self->bytes, value);
        tra_buffer_add_byte(&self->bytes, ' ');
        return value;
    }
    tra_text word = take_word(self);
    bool is_negative = word.size && tra_text_take_prefix(&word, TRA_TEXT("-"));
    self->is_invalid |= word.size > MOST_DIGITS;
    tra_int128 number = 0;
    for (size_t i = 0; !self->is_invalid && i < word.size; i++) {
        self->is_invalid = !tra_is_digit(word.data[i]);
        number = number * 10 + (word.data[i] - '0');
    }
    return self->is_invalid ? 0 : is_negative ? -number : number;
}

tra_int128 tra_serial_larger(tra_serial *self, tra_int128 value)
{
    tra_int128 other = tra_serial_number(self, value);
    return other > value ? other : value;
}

uint32_t tra_serial_index(tra_serial *self, uint32_t index, size_t limit)
{
    tra_int128 number = tra_serial_number(self, index);
    self->is_invalid |= self->is_loading && (number < 0 || number >= limit);
    return self->is_invalid ? 0 : (uint32_t)number;
}

size_t tra_serial_count(tra_serial *self, size_t count)
{
    return tra_serial_index(self, (uint32_t)count, self->rest.size);
}

static const char hex_digits[] = "0123456789ABCDEF";

static void save_text(tra_buffer *out, tra_text text)
{
    tra_buffer_add_byte(out, text.data ? '\'' : '-');
    for (size_t i = 0; text.data && i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (byte > ' ' && byte <= '~' && byte != '%')
            tra_buffer_add_byte(out, (char)byte);
        else
            tra_buffer_add(out, (char[]){'%', hex_digits[byte >> 4], hex_digits[byte & 15]}, 3);
    }
    tra_buffer_add_byte(out, ' ');
}

static int hex_value(tra_serial *self, tra_text word, size_t at)
{
    const char *digit = at < word.size && word.data[at] ? strchr(hex_digits, word.data[at]) : NULL;
    self->is_invalid |= !digit;
    return digit ? (int)(digit - hex_digits) : 0;
}

tra_text tra_serial_text(tra_serial *self, tra_text text)
{
    if (!self->is_loading) {
        save_text(&self->bytes, text);
        return text;
    }
    tra_text word = take_word(self);
    if (!word.size || word.data[0] != '\'')
        return TRA_NO_TEXT;
    self->bytes.size = 0;
    for (size_t i = 1; i < word.size; i++) {
        char byte = word.data[i];
        if (byte == '%') {
            byte = (char)(hex_value(self, word, i + 1) * 16 + hex_value(self, word, i + 2));
            i += 2;
        }
        tra_buffer_add_byte(&self->bytes, byte);
    }
    return tra_buffer_text(&self->bytes);
}

void tra_serial_pool(tra_serial *self, tra_pool *pool, tra_indexes *ids)
{
    size_t count = tra_serial_count(self, tra_pool_count(pool));
    ids->count = 0;
    self->failed |= self->is_loading && !TRA_EXTEND(ids, count + 1);
    for (uint32_t id = 1; tra_serial_is_ok(self) && id <= count; id++) {
        if (self->is_loading)
            ids->items[id] = tra_pool_add(pool, tra_serial_text(self, TRA_NO_TEXT));
        else
            tra_serial_text(self, tra_pool_text(pool, id));
    }
    self->failed |= pool->failed;
}

uint32_t tra_serial_id(tra_serial *self, uint32_t id, const tra_indexes *ids)
{
    if (!tra_serial_is_ok(self))
        return 0;
    id = tra_serial_index(self, id, ids->count);
    return self->is_loading && !self->is_invalid ? ids->items[id] : id;
}

void tra_serial_release(tra_serial *self)
{
    tra_buffer_free(&self->bytes);
}
