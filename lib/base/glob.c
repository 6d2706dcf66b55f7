#include "base/glob.h"

#include "base/escape.h"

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

bool tra_glob_any(const tra_pool *patterns, tra_text text)
{
    for (uint32_t id = 1; id <= tra_pool_count(patterns); id++) {
        tra_text pattern = tra_pool_text(patterns, id);
        if (tra_text_equals(pattern, text) || tra_glob_matches(pattern, text))
            return true;
    }
    return false;
}
