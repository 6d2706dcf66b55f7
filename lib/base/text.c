#include "base/text.h"

enum {
    /* Past this many the bytes are no UTF-8, and one cut is as good as another. */
    MOST_CONTINUING_BYTES = 3
};

tra_text tra_text_head(tra_text text, size_t size)
{
    if (text.size <= size)
        return text;
    for (int i = 0; i < MOST_CONTINUING_BYTES && size && tra_continues_character(text.data[size]);
         i++)
        size--;
    return (tra_text){text.data, size};
}

tra_text tra_text_tail(tra_text text, size_t size)
{
    if (text.size <= size)
        return text;
    text = tra_text_after(text, text.size - size);
    for (int i = 0; i < MOST_CONTINUING_BYTES && text.size && tra_continues_character(text.data[0]);
         i++)
        text = tra_text_after(text, 1);
    return text;
}

bool tra_text_equals_any_case(tra_text a, tra_text b)
{
    if (a.size != b.size)
        return false;
    for (size_t i = 0; i < a.size; i++)
        if (tra_lower_case(a.data[i]) != tra_lower_case(b.data[i]))
            return false;
    return true;
}

bool tra_text_starts_with_any_case(tra_text text, tra_text prefix)
{
    return text.size >= prefix.size &&
           tra_text_equals_any_case((tra_text){text.data, prefix.size}, prefix);
}

bool tra_text_take_suffix_any_case(tra_text *text, tra_text suffix)
{
    bool is_there =
        text->size >= suffix.size &&
        tra_text_equals_any_case(tra_text_after(*text, text->size - suffix.size), suffix);
    text->size -= is_there ? suffix.size : 0;
    return is_there;
}

bool tra_text_contains_any_case(tra_text text, tra_text word)
{
    for (; text.size >= word.size; text = tra_text_after(text, 1))
        if (tra_text_starts_with_any_case(text, word))
            return true;
    return false;
}
