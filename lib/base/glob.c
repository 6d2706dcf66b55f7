#include "base/glob.h"

#include "base/escape.h"
#include "base/sort.h"

/* Matches one element of the pattern other than `*`, and moves past it. */
static bool step(tra_text pattern, size_t *in_pattern, tra_text text, size_t *in_text)
{
    size_t at = *in_pattern, size = 1;
    if (at == pattern.size)
        return false;
    if (pattern.data[at] == '?') {
        size = tra_utf8_character_size((tra_text){text.data + *in_text, text.size - *in_text});
    } else {
        at += pattern.data[at] == '\\' && at + 1 < pattern.size;
        if (pattern.data[at] != text.data[*in_text])
            return false;
    }
    *in_pattern = at + 1;
    *in_text += size ? size : 1;
    return true;
}

bool tra_glob_matches(tra_text pattern, tra_text text)
{
    size_t in_pattern = 0, in_text = 0;
    size_t after_star = 0, star_ends_at = 0; /* only the latest star ever needs to grow */
    while (in_text < text.size) {
        if (in_pattern < pattern.size && pattern.data[in_pattern] == '*') {
            after_star = ++in_pattern;
            star_ends_at = in_text;
        } else if (!step(pattern, &in_pattern, text, &in_text)) {
            if (after_star == 0)
                return false;
            in_pattern = after_star;
            in_text = ++star_ends_at;
        }
    }
    while (in_pattern < pattern.size && pattern.data[in_pattern] == '*')
        in_pattern++;
    return in_pattern == pattern.size;
}

enum {
    /* A pattern's plain start has ended: at a wildcard, at a backslash, or with the pattern. */
    NOT_PLAIN = -1,
    WORTH_NARROWING = 4,
};

/* `at` is within the pattern's plain start, or just past it. */
static int plain_byte(const tra_pool *patterns, uint32_t id, size_t at)
{
    tra_text pattern = tra_pool_text(patterns, id);
    if (at >= pattern.size)
        return NOT_PLAIN;
    char byte = pattern.data[at];
    return byte == '*' || byte == '?' || byte == '\\' ? NOT_PLAIN : (unsigned char)byte;
}

static bool starts_before(const void *patterns, uint32_t a, uint32_t b)
{
    for (size_t at = 0;; at++) {
        int left = plain_byte(patterns, a, at), right = plain_byte(patterns, b, at);
        if (left != right || left == NOT_PLAIN)
            return left < right;
    }
}

bool tra_glob_prepare(tra_pool *patterns)
{
    tra_indexes *ids = &patterns->as_patterns;
    uint32_t count = tra_pool_count(patterns);
    ids->count = 0;
    if (!TRA_RESERVE(ids, count))
        return false;
    for (uint32_t i = 0; i < count; i++)
        ids->items[i] = i + 1;
    if (!tra_sort_indexes(ids->items, count, starts_before, patterns))
        return false;
    ids->count = count;
    return true;
}

static bool accepts(const tra_pool *patterns, uint32_t id, tra_text text)
{
    tra_text pattern = tra_pool_text(patterns, id);
    return tra_text_equals(pattern, text) || tra_glob_matches(pattern, text);
}

/* Looking up whole names would not do, since C++ names hold stars. Instead, ids[low] to ids[high]
 * are narrowed to the patterns whose first `at` bytes are plain and the text's. */
static bool any_sorted(const tra_pool *patterns, tra_text text)
{
    const uint32_t *ids = patterns->as_patterns.items;
    size_t low = 0, high = patterns->as_patterns.count;
    for (size_t at = 0; high - low > WORTH_NARROWING; at++) {
        for (; low < high && plain_byte(patterns, ids[low], at) == NOT_PLAIN; low++)
            if (accepts(patterns, ids[low], text))
                return true;
        if (at == text.size)
            return false;
        int byte = (unsigned char)text.data[at];
        size_t first, end;
        TRA_SEARCH(first, low, high, plain_byte(patterns, ids[first], at) < byte);
        TRA_SEARCH(end, first, high, plain_byte(patterns, ids[end], at) == byte);
        low = first;
        high = end;
    }
    for (; low < high; low++)
        if (accepts(patterns, ids[low], text))
            return true;
    return false;
}

bool tra_glob_any(const tra_pool *patterns, tra_text text)
{
    if (patterns->as_patterns.count == tra_pool_count(patterns))
        return any_sorted(patterns, text);
    for (uint32_t id = 1; id <= tra_pool_count(patterns); id++)
        if (accepts(patterns, id, text))
            return true;
    return false;
}
