/* Cutting and comparing borrowed text. Nothing here allocates or follows the locale. */
#ifndef TRA_BASE_TEXT_H
#define TRA_BASE_TEXT_H

#include "base/common.h"

static inline bool tra_is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Of ASCII. */
static inline bool tra_is_letter(char byte)
{
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

static inline bool tra_is_letter_or_digit(char byte)
{
    return tra_is_digit(byte) || tra_is_letter(byte);
}

static inline bool tra_is_identifier_byte(char byte)
{
    return tra_is_letter_or_digit(byte) || byte == '_';
}

static inline bool tra_is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static inline int tra_lower_case(char byte)
{
    return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
}

/* Whether the byte is one of a UTF-8 character's, other than its first. */
static inline bool tra_continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static TRA_ALWAYS_INLINE bool tra_have_same_ends(tra_text a, tra_text b, size_t size)
{
    return memcmp(a.data, b.data, size) == 0 &&
           memcmp(a.data + a.size - size, b.data + a.size - size, size) == 0;
}

/* tra_text_equals() for texts that are often so short that a call costs more. */
static inline bool tra_text_equals_inline(tra_text a, tra_text b)
{
    if (a.size != b.size)
        return false;
    if (a.size >= sizeof(uint32_t))
        return a.size <= 2 * sizeof(uint32_t)   ? tra_have_same_ends(a, b, sizeof(uint32_t))
               : a.size <= 2 * sizeof(uint64_t) ? tra_have_same_ends(a, b, sizeof(uint64_t))
                                                : tra_text_equals(a, b);
    for (size_t i = 0; i < a.size; i++)
        if (a.data[i] != b.data[i])
            return false;
    return true;
}

/* What follows the first `size` bytes, which the text must have. */
static inline tra_text tra_text_after(tra_text text, size_t size)
{
    return size ? (tra_text){text.data + size, text.size - size} : text;
}

static inline bool tra_text_contains(tra_text text, tra_text word)
{
    return text.size && memmem(text.data, text.size, word.data, word.size);
}

/* Without blanks at either end. */
static inline tra_text tra_text_trim(tra_text text)
{
    size_t first = 0;
    while (text.size && tra_is_blank(text.data[text.size - 1]))
        text.size--;
    while (first < text.size && tra_is_blank(text.data[first]))
        first++;
    return tra_text_after(text, first);
}

/* These two take it off if it is there, and say whether it was. */
static inline bool tra_text_take_prefix(tra_text *text, tra_text prefix)
{
    bool is_there = tra_text_starts_with(*text, prefix);
    *text = tra_text_after(*text, is_there ? prefix.size : 0);
    return is_there;
}

static inline bool tra_text_take_suffix(tra_text *text, tra_text suffix)
{
    bool is_there = tra_text_ends_with(*text, suffix);
    text->size -= is_there ? suffix.size : 0;
    return is_there;
}

static inline tra_text tra_text_without_suffix(tra_text text, tra_text suffix)
{
    tra_text_take_suffix(&text, suffix);
    return text;
}

/* Without UTF-8's byte-order mark. */
static inline tra_text tra_text_without_bom(tra_text text)
{
    tra_text_take_prefix(&text, TRA_TEXT("\xEF\xBB\xBF"));
    return text;
}

/* Takes off and returns the digits at the start, which may be none. */
static inline tra_text tra_text_take_digits(tra_text *rest)
{
    tra_text digits = {rest->data, 0};
    while (digits.size < rest->size && tra_is_digit(rest->data[digits.size]))
        digits.size++;
    *rest = tra_text_after(*rest, digits.size);
    return digits;
}

/* Takes off and returns what comes before the first `separator`. Without one that is everything,
 * and `rest` is left absent, so that a list is split by `while (rest.data)`. */
static inline tra_text tra_text_take_until(tra_text *rest, char separator)
{
    tra_text taken = *rest;
    const char *found = taken.size ? memchr(taken.data, separator, taken.size) : NULL;
    if (found)
        taken.size = (size_t)(found - taken.data);
    *rest = found ? tra_text_after(*rest, taken.size + 1) : TRA_NO_TEXT;
    return taken;
}

/* The first, or last, whole characters that fit in `size` bytes: for shortening a name. */
tra_text tra_text_head(tra_text text, size_t size);
tra_text tra_text_tail(tra_text text, size_t size);

/* These ignore the case of ASCII letters. */
bool tra_text_equals_any_case(tra_text a, tra_text b);
bool tra_text_starts_with_any_case(tra_text text, tra_text prefix);
bool tra_text_take_suffix_any_case(tra_text *text, tra_text suffix);
bool tra_text_contains_any_case(tra_text text, tra_text word);

#endif
