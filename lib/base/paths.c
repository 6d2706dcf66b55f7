#include "base/paths.h"

bool tra_path_is_absolute(tra_text path)
{
    return (path.size && tra_path_is_separator(path.data[0])) ||
           (path.size > 2 && path.data[1] == ':' && tra_path_is_separator(path.data[2]));
}

tra_text tra_path_normalize(tra_buffer *out, tra_text path)
{
    out->size = 0;
    if (path.size && tra_path_is_separator(path.data[0]))
        tra_buffer_add_byte(out, '/');
    size_t root = out->size, folders = 0;
    for (size_t at = 0, end; at < path.size; at = end + 1) {
        for (end = at; end < path.size && !tra_path_is_separator(path.data[end]);)
            end++;
        tra_text part = {path.data + at, end - at};
        bool goes_up = tra_text_equals(part, TRA_TEXT(".."));
        if (goes_up && folders) {
            folders--;
            while (out->size > root && out->data[--out->size] != '/')
                continue;
        } else if (part.size && !tra_text_equals(part, TRA_TEXT(".")) && !(goes_up && root)) {
            if (out->size > root)
                tra_buffer_add_byte(out, '/');
            tra_buffer_add_text(out, part);
            folders += !goes_up;
        }
    }
    return tra_buffer_text(out);
}

tra_text tra_path_base(tra_text path)
{
    size_t first = path.size;
    while (first && path.data[first - 1] != '/')
        first--;
    return first ? (tra_text){path.data + first, path.size - first} : path;
}

tra_text tra_path_stem(tra_text path)
{
    tra_text base = tra_path_base(path);
    for (size_t at = base.size; at > 1; at--)
        if (base.data[at - 1] == '.')
            return (tra_text){path.data, path.size - (base.size - at + 1)};
    return path;
}
