#include "analyze/correlate/plots.h"

#include <errno.h>
#include <fcntl.h>
#include <yajl/yajl_parse.h>

#define EXAMPLE "{\"counter\": \"pcc\", \"stretch\": \"stretch\", \"freq\": \"sclk\"}"

enum {
    LARGEST_FILE = 1 << 20,
    CHUNK_BYTES = 4096,
    NO_ROLE = TRA_ROLE_COUNT,
};

static const char *const keys[TRA_ROLE_COUNT] = {"counter", "stretch", "freq"};

typedef struct parsing {
    tra_buffer *names;
    size_t depth;
    size_t role; /* of the key whose value comes next */
} parsing;

/* Stops the parse at a value that stands where the object or a metric's name belongs. */
static int on_other(void *context)
{
    const parsing *self = context;
    return self->depth > 1 || (self->depth == 1 && self->role == NO_ROLE);
}

static int on_null(void *context)
{
    return ((const parsing *)context)->depth > 0;
}

static int on_boolean(void *context, int value)
{
    (void)value;
    return on_other(context);
}

static int on_number(void *context, const char *digits, size_t size)
{
    (void)digits;
    (void)size;
    return on_other(context);
}

/* The size of the text without the blanks at its end. */
static size_t trimmed_size(const char *text, size_t size)
{
    while (size && (unsigned char)text[size - 1] <= ' ')
        size--;
    return size;
}

static int on_string(void *context, const unsigned char *text, size_t size)
{
    parsing *self = context;
    for (size = trimmed_size((const char *)text, size); size && *text == ' '; size--)
        text++;
    if (self->depth == 1 && self->role != NO_ROLE) {
        self->names[self->role].size = 0;
        tra_buffer_add(&self->names[self->role], text, size);
    }
    return self->depth > 0;
}

static int on_key(void *context, const unsigned char *text, size_t size)
{
    parsing *self = context;
    self->role = self->depth == 1 ? 0 : NO_ROLE;
    while (self->role < NO_ROLE &&
           !tra_text_equals((tra_text){(const char *)text, size}, tra_text_of(keys[self->role])))
        self->role++;
    return true;
}

static int on_array(void *context)
{
    bool is_allowed = on_other(context);
    ((parsing *)context)->depth += is_allowed;
    return is_allowed;
}

static int on_object(void *context)
{
    parsing *self = context;
    return self->depth ? on_array(self) : (int)++self->depth;
}

static int on_end(void *context)
{
    ((parsing *)context)->depth--;
    return true;
}

static tra_error *explain(const char *path, tra_text text, const parsing *self, yajl_handle parser,
                          yajl_status status, size_t offset)
{
    int64_t line = 1;
    for (size_t i = 0; i + 1 < offset && i < text.size; i++)
        line += text.data[i] == '\n';
    tra_place place = tra_at_line(path, line);
    if (status == yajl_status_client_canceled && self->depth)
        return tra_error_new(TRA_ERROR_FORMAT, place, "\"%s\" must be a metric's name, in quotes",
                             keys[self->role]);
    if (status == yajl_status_client_canceled)
        return tra_error_new(TRA_ERROR_FORMAT, place,
                             "a plots file must be one JSON object, such as " EXAMPLE);
    char *cause = (char *)yajl_get_error(parser, false, NULL, 0);
    if (!cause)
        return tra_error_memory();
    size_t size = strlen(cause);
    while (size && strchr("\n.", cause[size - 1]))
        size--;
    tra_error *error = tra_error_new(TRA_ERROR_FORMAT, place,
                                     "the plots file is not valid JSON (%.*s); expected " EXAMPLE,
                                     (int)size, cause);
    yajl_free_error(parser, (unsigned char *)cause);
    return error;
}

static tra_error *parse(const char *path, tra_text text, tra_buffer *names)
{
    static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                             .yajl_boolean = on_boolean,
                                             .yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_end,
                                             .yajl_start_array = on_array,
                                             .yajl_end_array = on_end};
    if (tra_text_starts_with(text, TRA_TEXT("\xEF\xBB\xBF")))
        text = (tra_text){text.data + 3, text.size - 3};
    if (memchr(text.data, '\0', (size_t)tra_min((int64_t)text.size, 4)))
        return tra_error_new(TRA_ERROR_FORMAT, tra_in_file(path),
                             "the plots file is not UTF-8; if it is UTF-16, convert it first: "
                             "iconv -f UTF-16 -t UTF-8");
    parsing self = {.names = names, .role = NO_ROLE};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &self);
    if (!parser)
        return tra_error_memory();
    yajl_config(parser, yajl_allow_comments, 1);
    /* A metric's name is whatever bytes the trace has. */
    yajl_config(parser, yajl_dont_validate_strings, 1);
    yajl_status status = yajl_parse(parser, (const unsigned char *)text.data, text.size);
    size_t offset = yajl_get_bytes_consumed(parser);
    if (status == yajl_status_ok)
        status = yajl_complete_parse(parser);
    tra_error *error =
        status == yajl_status_ok ? NULL : explain(path, text, &self, parser, status, offset);
    yajl_free(parser);
    return error;
}

/* Deleting the last line by hand leaves a comma before the closing brace. */
static void drop_trailing_comma(tra_buffer *text)
{
    size_t size = trimmed_size(text->data, text->size);
    size = size && text->data[size - 1] == '}' ? trimmed_size(text->data, size - 1) : 0;
    if (size && text->data[size - 1] == ',')
        text->data[size - 1] = ' ';
}

static tra_error *read_stream(const char *path, tra_stream *stream, tra_buffer *text)
{
    for (size_t size = 1; size; text->size += size) {
        if (text->size > LARGEST_FILE)
            return tra_error_new(TRA_ERROR_FORMAT, tra_in_file(path),
                                 "this is too large for a plots file, such as " EXAMPLE);
        if (!tra_buffer_reserve(text, CHUNK_BYTES))
            return tra_error_memory();
        TRA_TRY(tra_stream_read(stream, text->data + text->size, CHUNK_BYTES, &size));
    }
    const char *damage = tra_stream_damage(stream);
    return damage ? tra_error_new(TRA_ERROR_DAMAGED, tra_in_file(path), "%s", damage) : NULL;
}

static tra_error *read_whole(const char *path, tra_buffer *text)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return tra_error_system(path, "open the plots file", errno);
    tra_source *source;
    TRA_TRY(tra_source_from_descriptor(path, descriptor, true, &source));
    tra_stream *stream;
    tra_error *error = tra_stream_open(source, &stream);
    if (!error)
        error = read_stream(path, stream, text);
    tra_stream_close(stream);
    tra_source_release(source);
    return error;
}

tra_error *tra_plots_read(const char *path, tra_diagnostics *diagnostics,
                          tra_buffer names[TRA_ROLE_COUNT])
{
    tra_buffer text = {0};
    tra_error *error = read_whole(path, &text);
    if (!error) {
        drop_trailing_comma(&text);
        error = parse(path, tra_buffer_text(&text), names);
    }
    tra_buffer_free(&text);
    TRA_TRY(error);
    size_t named = 0;
    for (size_t role = 0; role < TRA_ROLE_COUNT; role++) {
        if (names[role].failed)
            return tra_error_memory();
        named += names[role].size > 0;
    }
    if (!named)
        return tra_error_new(TRA_ERROR_FORMAT, tra_in_file(path),
                             "the plots file names no metric; expected " EXAMPLE);
    for (size_t role = 0; role < TRA_ROLE_COUNT; role++)
        if (!names[role].size)
            tra_warn(diagnostics, TRA_DIAGNOSTIC_MISSING_METRIC, tra_in_file(path),
                     "the plots file names no \"%s\" metric", keys[role]);
    return NULL;
}
