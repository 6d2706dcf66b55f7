/* Finds where reading can go on, from a place where it is not known what is inside a string.
 *
 * A brace may be an event's, or text in a name, or part of an argument. What follows tells them
 * apart: real events go on to the end of the array, while those in a string or an argument run into
 * the rest of the event around them. So a candidate is followed for TRA_JSON_HORIZON bytes. If more
 * damage comes first, it needs many events after it, or text before it that ends an event.
 *
 * The search reads no file and allocates nothing. Its time is linear, and its result does not
 * depend on how the text is divided among calls. To start in the middle of the events with no
 * damage in sight, zero a search and set only `layout`, `has_root_object` and `offset`.
 */
#ifndef TRA_FORMATS_JSON_BOUNDARY_H
#define TRA_FORMATS_JSON_BOUNDARY_H

#include "base/common.h"

enum {
    TRA_JSON_HORIZON = 256 * 1024
};

/* Where a dialect keeps its events. */
typedef struct tra_json_layout {
    tra_text array_key; /* of the root object, if the array is not itself the root */
    tra_text event_key; /* one that every event has */
} tra_json_layout;

typedef enum tra_json_boundary {
    TRA_JSON_NO_BOUNDARY, /* in this text: give more, from `offset`, unless it was final */
    TRA_JSON_AT_EVENT,    /* its brace. The event may be invalid */
    TRA_JSON_AT_ARRAY_END,
    TRA_JSON_AT_MEMBER, /* the quote that opens a key of the root object */
} tra_json_boundary;

/* Offsets are in the file. */
typedef struct tra_json_search {
    const tra_json_layout *layout;
    bool has_root_object;
    bool seeks_member;      /* of the root object, rather than an event */
    int64_t offset;         /* of the next byte to look at; in the end, of the boundary */
    int64_t not_before;     /* no boundary is earlier */
    int64_t fault;          /* where the syntax failed */
    int64_t indent;         /* 1 + that of the damaged value, if it begins a line; or 0 */
    bool is_outside_string; /* `offset` is known to be, or is just after a hole of zeros */
    /* The events before this are known to be real. Carry it from one search of a file to the next,
     * which keeps many searches linear. */
    int64_t trusted_until;

    /* What was passed over. */
    int64_t doubted_events; /* whole ones, which may have been real */
    bool has_content;       /* anything but commas and white space */

    int64_t braces, brackets;  /* open, whatever the quotes say */
    int64_t braces_at_bracket; /* at the outermost of those */
    bool is_quoted, is_escaped, has_garbage;
    int64_t column; /* as `indent`, for the next byte */
    char recent[3]; /* bytes other than white space, the latest first */
} tra_json_search;

/* `text` starts at `offset`. It must exceed TRA_JSON_HORIZON for the search to be sure to advance,
 * unless it `is_final`: the file ends with it. */
tra_json_boundary tra_json_find_boundary(tra_json_search *search, tra_text text, bool is_final);

#endif
