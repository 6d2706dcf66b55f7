/* Splits a JSON trace into events and top-level members, and gets over its damage.
 *
 * It owns the punctuation of the root object and of the event array. Each value goes whole to the
 * scanner or to the cursor. One that is broken is skipped, up to the next boundary (boundary.h).
 */
#ifndef TRA_FORMATS_JSON_FRAMER_H
#define TRA_FORMATS_JSON_FRAMER_H

#include "base/diagnostics.h"
#include "formats/json/boundary.h"
#include "formats/json/cursor.h"
#include "formats/json/scanner.h"

typedef enum tra_json_item {
    TRA_JSON_EVENT,    /* in `event` */
    TRA_JSON_STRAY,    /* an element of the event array that is not an object */
    TRA_JSON_METADATA, /* a member of the root object, in `key` and `cursor.parser.value` */
    TRA_JSON_SKIPPING, /* nothing but progress through damage */
    /* Each of these is the last. */
    TRA_JSON_END,
    TRA_JSON_CUT,
} tra_json_item;

/* Faults of one kind, and the place and cause of the first. */
typedef struct tra_json_faults {
    int64_t count, offset;
    const char *cause;
} tra_json_faults;

typedef struct tra_json_framer {
    /* Results, which last until the next item. */
    tra_raw_event event;
    tra_buffer key;
    int64_t item_offset;
    bool is_bare_array, has_event_array;
    /* Kept for tra_json_framer_warn(), as the file may yet prove to be no trace. */
    tra_json_faults mended, skipped_events, skipped_members;
    bool has_trailing_text;

    tra_json_cursor cursor;
    const tra_json_layout *layout;
    tra_scanner_fn *scanner; /* or NULL */
    tra_json_gaps *gaps;
    int64_t longest_scanned;
    int state;

    int64_t key_indent, event_indent; /* as a search's `indent` */
    bool has_closed_root;             /* just before this search */
    tra_json_search search;
    tra_json_faults damage; /* what the search is getting over */
} tra_json_framer;

/* Close the framer even if this fails. */
TRA_CHECKED tra_error *tra_json_framer_open(tra_json_framer *framer, tra_source *source,
                                            const tra_json_layout *layout,
                                            const tra_options *options);

TRA_CHECKED tra_error *tra_json_framer_next(tra_json_framer *framer, tra_json_item *item);

/* After the last item: warns of what was mended, skipped or cut. */
void tra_json_framer_warn(const tra_json_framer *framer, tra_json_item last,
                          tra_diagnostics *diagnostics);

void tra_json_framer_close(tra_json_framer *framer);

#endif
