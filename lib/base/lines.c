#include "base/lines.h"

#include "base/text.h"

enum {
    CHUNK_BYTES = 64 * 1024
};

tra_error *tra_lines_open(tra_lines *lines, tra_source *source, size_t longest)
{
    *lines = (tra_lines){.path = source->name, .longest = longest};
    return tra_stream_open(source, &lines->stream);
}

static tra_error *refill(tra_lines *lines)
{
    tra_buffer *buffer = &lines->buffer;
    if (lines->next) {
        buffer->size -= lines->next;
        memmove(buffer->data, buffer->data + lines->next, buffer->size);
        lines->next = 0;
    }
    if (!tra_buffer_reserve(buffer, CHUNK_BYTES))
        return tra_error_memory();
    size_t size;
    TRA_TRY(tra_stream_read(lines->stream, buffer->data + buffer->size, CHUNK_BYTES, &size));
    buffer->size += size;
    lines->has_ended = size == 0;
    return NULL;
}

tra_error *tra_lines_next(tra_lines *lines, tra_text *line)
{
    *line = TRA_NO_TEXT;
    tra_text rest;
    const char *newline;
    for (size_t searched = 0;; searched = rest.size) {
        rest = tra_buffer_text(&lines->buffer);
        rest = (tra_text){rest.data + lines->next, rest.size - lines->next};
        newline = memchr(rest.data + searched, '\n', rest.size - searched);
        if (newline)
            rest.size = (size_t)(newline - rest.data);
        if (rest.size > lines->longest)
            return tra_error_new(TRA_ERROR_LIMIT, tra_at_line(lines->path, lines->number + 1),
                                 "a line is over %zu bytes long; raise max-string to read it",
                                 lines->longest);
        if (newline || lines->has_ended)
            break;
        TRA_TRY(refill(lines));
    }
    if (!newline && rest.size == 0)
        return NULL;
    lines->next += rest.size + (newline != NULL);
    lines->is_partial = !newline;
    if (lines->number++ == 0)
        rest = tra_text_without_bom(rest);
    *line = tra_text_without_suffix(rest, TRA_TEXT("\r"));
    return NULL;
}

void tra_lines_close(tra_lines *lines)
{
    tra_stream_close(lines->stream);
    tra_buffer_free(&lines->buffer);
    *lines = (tra_lines){0};
}
