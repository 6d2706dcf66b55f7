/* Splits a JSON trace into events and top-level members.
 *
 * It owns the buffer, and the punctuation of the root object and of the event array. Each value
 * goes whole to the scanner or to yajl.
 */
#ifndef TRA_FORMATS_JSON_FRAMER_H
#define TRA_FORMATS_JSON_FRAMER_H

#include "base/source.h"
#include "formats/json/parser.h"
#include "formats/json/scanner.h"
#include "model/options.h"

typedef enum tra_json_item {
    TRA_JSON_EVENT,    /* in `event` */
    TRA_JSON_STRAY,    /* an element of the event array that is not an object */
    TRA_JSON_KEY,      /* of the root object, in `key`; its value follows */
    TRA_JSON_METADATA, /* that value, in `parser.value` */
    /* Each of these is the last. */
    TRA_JSON_END,
    TRA_JSON_CUT,
    TRA_JSON_DAMAGE, /* described in `damage` */
} tra_json_item;

typedef struct tra_json_framer {
    /* Results, which last until the next item. */
    tra_raw_event event;
    tra_json_parser parser;
    tra_buffer key, damage;
    int64_t item_offset;
    bool is_bare_array, has_event_array;

    tra_stream *stream;
    const char *path;
    const tra_options *options;
    tra_scanner_fn *scanner; /* or NULL */
    int state;
    char *buffer, *scratch;
    size_t capacity;
    const char *at, *end;
    int64_t buffer_offset;
    bool has_ended; /* the stream has no more */
} tra_json_framer;

/* Close the framer even if this fails. */
TRA_CHECKED tra_error *tra_json_framer_open(tra_json_framer *framer, tra_source *source,
                                            const tra_options *options);

TRA_CHECKED tra_error *tra_json_framer_next(tra_json_framer *framer, tra_json_item *item);

void tra_json_framer_close(tra_json_framer *framer);

#endif
