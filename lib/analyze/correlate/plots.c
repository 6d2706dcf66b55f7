#include "analyze/correlate/plots.h"

#include "base/descriptor.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <yajl/yajl_tree.h>

#define EXAMPLE "{\"counter\": \"pcc\", \"stretch\": \"stretch\", \"freq\": \"sclk\"}"

enum {
    LARGEST_FILE = 1 << 20,
    CHUNK_BYTES = 4096,
    MOST_BRACKETS = 256,
};

static const char *const keys[TRA_ROLE_COUNT] = {"counter", "stretch", "freq"};

static tra_error *take_names(const char *path, yajl_val root, tra_buffer *names)
{
    if (!YAJL_IS_OBJECT(root))
        return tra_error_new(TRA_ERROR_FORMAT, tra_in_file(path),
                             "a plots file must be one JSON object, such as " EXAMPLE);
    for (size_t i = 0; i < root->u.object.len; i++) {
        yajl_val value = root->u.object.values[i];
        for (size_t role = 0; role < TRA_ROLE_COUNT; role++) {
            if (strcmp(root->u.object.keys[i], keys[role]) != 0 || YAJL_IS_NULL(value))
                continue;
            if (!YAJL_IS_STRING(value))
                return tra_error_new(TRA_ERROR_FORMAT, tra_in_file(path),
                                     "\"%s\" must be a metric's name, in quotes", keys[role]);
            names[role].size = 0;
            tra_buffer_add_text(&names[role], tra_text_trim(tra_text_of(value->u.string)));
        }
    }
    return NULL;
}

/* `text` is NUL-terminated. */
static tra_error *parse(const char *path, tra_text text, tra_buffer *names)
{
    if (memchr(text.data, '\0', text.size))
        return tra_error_new(TRA_ERROR_FORMAT, tra_in_file(path),
                             "the plots file is not UTF-8; if it is UTF-16, convert it first: "
                             "iconv -f UTF-16 -t UTF-8");
    /* yajl frees a tree by recursion, and a tree is no deeper than its brackets are many. */
    size_t brackets = 0;
    for (size_t i = 0; i < text.size; i++)
        brackets += text.data[i] == '[' || text.data[i] == '{';
    if (brackets > MOST_BRACKETS)
        return tra_error_new(TRA_ERROR_LIMIT, tra_in_file(path),
                             "a plots file may hold at most %d arrays and objects", MOST_BRACKETS);
    char fault[256];
    yajl_val root = yajl_tree_parse(text.data, fault, sizeof fault);
    if (!root) {
        /* yajl gives the cause on one line, and the text around it on the next. */
        tra_text rest = tra_text_of(fault), cause = tra_text_take_until(&rest, '\n');
        tra_text excerpt = tra_text_trim(tra_text_take_until(&rest, '\n'));
        cause = tra_text_without_suffix(cause, TRA_TEXT("."));
        return tra_error_new(TRA_ERROR_FORMAT, tra_in_file(path),
                             "the plots file is not valid JSON (%.*s%s%.*s); expected " EXAMPLE,
                             (int)cause.size, cause.data, excerpt.size ? ", near " : "",
                             (int)excerpt.size, excerpt.size ? excerpt.data : "");
    }
    tra_error *error = take_names(path, root, names);
    yajl_tree_free(root);
    return error;
}

/* Deleting the last line by hand leaves a comma before the closing brace. */
static void drop_trailing_comma(tra_buffer *text)
{
    tra_text members = tra_text_trim(tra_buffer_text(text));
    if (!tra_text_take_suffix(&members, TRA_TEXT("}")))
        return;
    members = tra_text_trim(members);
    if (tra_text_take_suffix(&members, TRA_TEXT(",")))
        text->data[members.data + members.size - text->data] = ' ';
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
    bool is_file = tra_path_status(path).is_regular;
    int descriptor = is_file ? tra_descriptor_open(path) : open(path, O_RDONLY | O_CLOEXEC);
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
        tra_buffer_string(&text);
        error = text.failed ? tra_error_memory()
                            : parse(path, tra_text_without_bom(tra_buffer_text(&text)), names);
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
