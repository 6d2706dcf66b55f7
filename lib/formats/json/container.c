#include "formats/json/container.h"

#include "base/text.h"
#include "formats/json/scanner.h"

static tra_text skip_spaces(tra_text text, size_t from)
{
    const char *at = tra_skip_json_space(text.data + from, text.data + text.size);
    return tra_text_after(text, (size_t)(at - text.data));
}

/* For an array whose first element is damaged. */
static bool has_later_object(tra_text rest)
{
    for (tra_text_take_until(&rest, ','); rest.data; tra_text_take_until(&rest, ',')) {
        rest = skip_spaces(rest, 0);
        if (tra_text_starts_with(rest, TRA_TEXT("{")) &&
            tra_text_starts_with(skip_spaces(rest, 1), TRA_TEXT("\"")))
            return true;
    }
    return false;
}

static bool recognize(tra_text head)
{
    tra_text root = skip_spaces(head, 0);
    if (root.size == 0)
        return head.size > TRA_HEAD_BYTES / 2;
    tra_text inside = skip_spaces(root, 1);
    if (root.data[0] == '[')
        return inside.size == 0 || inside.data[0] == '{' || inside.data[0] == ']' ||
               has_later_object(inside);
    return root.data[0] == '{' &&
           (inside.size == 0 || inside.data[0] == '"' || inside.data[0] == '}');
}

static tra_error *list_names(tra_file *file, tra_text head, tra_pool *names)
{
    (void)file;
    tra_text root = skip_spaces(head, 0);
    tra_text key = root.size ? skip_spaces(root, 1) : root;
    const char *end =
        tra_text_starts_with(key, TRA_TEXT("\"")) ? memchr(key.data + 1, '"', key.size - 1) : NULL;
    if (end)
        tra_pool_add(names, (tra_text){key.data + 1, (size_t)(end - key.data - 1)});
    return NULL;
}

const tra_container tra_json_container = {.recognize = recognize, .list_names = list_names};
