#include "base/nearest.h"

#include "base/text.h"

#include <limits.h>

enum {
    LONGEST_NAME = 64,
    LETTERS_PER_EDIT = 3,
    SHORTEST_PREFIX = 3,
    FAR = INT_MAX,
};

/* Options are spelled with hyphens and columns with underscores, and people mix them up. */
static bool is_alike(char a, char b)
{
    return tra_lower_case(a) == tra_lower_case(b) || (a == '-' && b == '_') ||
           (a == '_' && b == '-');
}

/* The fewest letters to add, drop, change or swap with a neighbour. */
static int count_edits(tra_text a, tra_text b)
{
    uint8_t edits[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a.size; i++) {
        for (size_t j = 0; j <= b.size; j++) {
            int64_t least = (int64_t)(i + j);
            if (i && j)
                least = tra_min(tra_min(edits[i - 1][j], edits[i][j - 1]) + 1,
                                edits[i - 1][j - 1] + !is_alike(a.data[i - 1], b.data[j - 1]));
            if (i > 1 && j > 1 && is_alike(a.data[i - 1], b.data[j - 2]) &&
                is_alike(a.data[i - 2], b.data[j - 1]))
                least = tra_min(least, edits[i - 2][j - 2] + 1);
            edits[i][j] = (uint8_t)least;
        }
    }
    return edits[a.size][b.size];
}

/* A choice that merely starts with the name, as total_ns does with total, comes after any slip. */
static int distance(tra_text name, tra_text choice)
{
    if (!name.size || !choice.size || name.size > LONGEST_NAME || choice.size > LONGEST_NAME)
        return FAR;
    int edits = count_edits(name, choice);
    if ((int64_t)edits * LETTERS_PER_EDIT <= tra_max((int64_t)name.size, (int64_t)choice.size))
        return edits;
    bool is_prefix = name.size >= SHORTEST_PREFIX && name.size + (size_t)edits == choice.size &&
                     count_edits(name, (tra_text){choice.data, name.size}) == 0;
    return is_prefix ? LONGEST_NAME + edits : FAR;
}

/* Of equally near ones, the first; absent if none is near. */
static tra_text find_nearest(tra_text name, tra_text choices)
{
    tra_text nearest = TRA_NO_TEXT;
    for (int least = FAR; choices.data;) {
        tra_text choice = tra_text_trim(tra_text_take_until(&choices, ','));
        int found = distance(name, choice);
        if (found < least) {
            least = found;
            nearest = choice;
        }
    }
    return nearest;
}

void tra_buffer_add_suggestion(tra_buffer *out, tra_text name, tra_text choices)
{
    tra_text nearest = find_nearest(name, choices);
    if (nearest.data)
        tra_buffer_format(out, "; did you mean '%.*s'?", (int)nearest.size, nearest.data);
}

const char *tra_text_find_nearest(const char *name, const char *const *choices, size_t count)
{
    const char *nearest = NULL;
    int least = FAR;
    for (size_t i = 0; choices && i < count; i++) {
        int found = distance(tra_text_of(name), tra_text_of(choices[i]));
        if (found < least) {
            least = found;
            nearest = choices[i];
        }
    }
    return nearest;
}
