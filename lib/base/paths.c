#include "base/paths.h"

#include "base/text.h"

bool tra_path_is_absolute(tra_text path)
{
    return (path.size && tra_path_is_separator(path.data[0])) ||
           (path.size > 2 && path.data[1] == ':' && tra_path_is_separator(path.data[2]));
}

/* True of most paths, and quick to tell. */
static bool is_plainly_normal(tra_text path)
{
    if (!path.size || memchr(path.data, '\\', path.size))
        return false;
    for (tra_text_take_prefix(&path, TRA_TEXT("/")); path.data;) {
        tra_text part = tra_text_take_until(&path, '/');
        if (!part.size || part.data[0] == '.')
            return false;
    }
    return true;
}

tra_text tra_path_normalize(tra_buffer *out, tra_text path)
{
    out->size = 0;
    if (is_plainly_normal(path)) {
        tra_buffer_add_text(out, path);
        return tra_buffer_text(out);
    }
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

tra_text tra_path_resolve(tra_buffer *out, tra_buffer *scratch, tra_text folder, tra_text path)
{
    if (!folder.size || tra_path_is_absolute(path))
        return tra_path_normalize(out, path);
    scratch->size = 0;
    tra_buffer_add_text(scratch, folder);
    tra_buffer_add_byte(scratch, '/');
    tra_buffer_add_text(scratch, path);
    return tra_path_normalize(out, tra_buffer_text(scratch));
}

bool tra_path_is_within(tra_text path, tra_text folder)
{
    return folder.size && tra_text_starts_with(path, folder) &&
           (path.size == folder.size || tra_path_is_separator(path.data[folder.size]) ||
            tra_path_is_separator(folder.data[folder.size - 1]));
}

static tra_text without_last_slash(tra_text folder)
{
    return tra_text_without_suffix(folder, TRA_TEXT("/"));
}

/* Takes off the longest old prefix that `rest` starts with, and adds its new one. */
static void map_prefix(tra_buffer *out, const tra_pool *prefixes, tra_text *rest)
{
    tra_text longest = TRA_NO_TEXT, replacement = TRA_NO_TEXT;
    for (uint32_t id = 1; id <= tra_pool_count(prefixes); id++) {
        tra_text new = tra_pool_text(prefixes, id), old = tra_text_take_until(&new, '=');
        if (old.size >= longest.size && tra_path_is_within(*rest, old)) {
            longest = old;
            replacement = new;
        }
    }
    if (!longest.data)
        return;
    *rest = tra_text_after(*rest, without_last_slash(longest).size);
    bool is_here =
        !replacement.size || tra_text_equals(without_last_slash(replacement), TRA_TEXT("."));
    if (!is_here || !tra_text_take_prefix(rest, TRA_TEXT("/")))
        tra_buffer_add_text(out, without_last_slash(replacement));
}

tra_text tra_path_map(tra_buffer *out, const tra_pool *prefixes, tra_text text)
{
    if (!tra_pool_count(prefixes) || !text.size)
        return text;
    out->size = 0;
    while (text.size) {
        map_prefix(out, prefixes, &text);
        const char *next = memmem(text.data, text.size, " at ", strlen(" at "));
        size_t size = next ? (size_t)(next - text.data) + strlen(" at ") : text.size;
        tra_buffer_add(out, text.data, size);
        text = tra_text_after(text, size);
    }
    return tra_buffer_text(out);
}

tra_text tra_path_folder(tra_text path)
{
    size_t size = path.size - tra_path_base(path).size;
    return (tra_text){path.data, size > 1 ? size - 1 : size};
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

tra_text tra_path_tail(tra_text path, int count)
{
    while (path.size > 1 && path.data[path.size - 1] == '/')
        path.size--;
    for (size_t at = path.size; at > 0; at--)
        if (path.data[at - 1] == '/' && --count == 0)
            return (tra_text){path.data + at, path.size - at};
    return path;
}

tra_text tra_path_title(tra_text path)
{
    return tra_path_tail(path, tra_text_starts_with(tra_path_tail(path, 1), TRA_TEXT(".")) ? 2 : 1);
}
