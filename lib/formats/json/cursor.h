/* A place in a stream of JSON, and the reading of one whole value from there: by yajl, or if that
 * refuses it, after mending (mend.h). It holds values to the limits. The punctuation between values
 * is the caller's, who moves `at` past it.
 */
#ifndef TRA_FORMATS_JSON_CURSOR_H
#define TRA_FORMATS_JSON_CURSOR_H

#include "base/source.h"
#include "formats/json/mend.h"
#include "formats/json/parser.h"
#include "formats/json/pieces.h"
#include "model/options.h"

typedef struct tra_json_cursor {
    const char *at, *end; /* the unread bytes in the buffer, padded for the scanner */
    bool has_ended;       /* the stream has no more */
    char *scratch;        /* for the scanner */
    tra_json_parser parser;
    tra_text event_key; /* optional: one that every event has */

    tra_stream *stream;
    tra_json_pieces *pieces; /* that read the stream in its place; or NULL */
    const char *path;
    const tra_options *options;
    char *buffer;
    size_t capacity;
    int64_t buffer_offset, buffer_column, value_offset;
    tra_buffer mended_text;
} tra_json_cursor;

typedef struct tra_json_outcome {
    tra_json_verdict verdict; /* unfinished if the file is cut in the value */
    const char *cause;        /* of what was mended or is broken; or NULL */
    size_t sound_size, fault; /* if broken, from `at`: nothing else can start before the first */
} tra_json_outcome;

/* Close the cursor even if this fails. */
TRA_CHECKED tra_error *tra_json_cursor_open(tra_json_cursor *cursor, tra_source *source,
                                            const tra_options *options);
void tra_json_cursor_close(tra_json_cursor *cursor);

static inline int64_t tra_json_offset(const tra_json_cursor *cursor)
{
    return cursor->buffer_offset + (cursor->at - cursor->buffer);
}

static inline tra_text tra_json_unread(const tra_json_cursor *cursor)
{
    return (tra_text){cursor->at, (size_t)(cursor->end - cursor->at)};
}

/* 1 + the indentation of `at`, if it begins a line; or 0. */
int64_t tra_json_column(const tra_json_cursor *cursor);

/* Reads more. This and all that follow may move the unread bytes. */
TRA_CHECKED tra_error *tra_json_refill(tra_json_cursor *cursor);

/* From here on, the stream is read through `pieces`, which must last as long as the reading. */
TRA_CHECKED tra_error *tra_json_read_in_pieces(tra_json_cursor *cursor, tra_json_pieces *pieces,
                                               size_t threads);

/* Moves on to the end of a run of the current piece. */
void tra_json_jump(tra_json_cursor *cursor, int64_t offset);

/* As tra_stream_position() and tra_stream_damage(). */
int64_t tra_json_stored_position(const tra_json_cursor *cursor);
const char *tra_json_compression_damage(const tra_json_cursor *cursor);

/* Refills until `size` bytes are unread, or the stream is over. */
TRA_CHECKED tra_error *tra_json_look_ahead(tra_json_cursor *cursor, size_t size);

/* Stops at the next other byte, or at `end` only if the stream is over. */
TRA_CHECKED tra_error *tra_json_skip_space(tra_json_cursor *cursor);

/* Reads the value at `at`, which is inside `depth` brackets, and moves past it if it is whole. An
 * object goes to `event`, if there is one; the rest to `parser.value`. */
TRA_CHECKED tra_error *tra_json_read_value(tra_json_cursor *cursor, tra_raw_event *event,
                                           int64_t depth, tra_json_outcome *outcome);

/* The same for the string at `at`, which a colon is to follow. */
TRA_CHECKED tra_error *tra_json_read_key(tra_json_cursor *cursor, tra_json_outcome *outcome);

#endif
