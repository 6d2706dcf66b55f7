/* Reads one value that is nearly JSON, as producers write it when they paste text between quotes,
 * and spells it as JSON. It mends:
 *
 * - control bytes in a string, other than a run of zeros, which is a hole in the file;
 * - backslashes: if one in a string starts no escape, all of that string's stand for themselves;
 * - a bare word such as inf or N/A, which becomes a string, and a missing value, which is null;
 * - a comma before a closing bracket.
 *
 * It never guesses which unescaped quote ends a string. It stops at the first fault, so its time is
 * linear in `size`, plus the rest of one string.
 */
#ifndef TRA_FORMATS_JSON_MEND_H
#define TRA_FORMATS_JSON_MEND_H

#include "base/buffer.h"

typedef enum tra_json_verdict {
    TRA_JSON_WHOLE,
    TRA_JSON_BROKEN,
    TRA_JSON_UNFINISHED, /* the text ends first */
} tra_json_verdict;

typedef struct tra_json_mending {
    /* Set by the caller, who zeroes the rest. */
    tra_text text;       /* starts with the value */
    bool is_final;       /* the file ends with the text */
    tra_buffer *out;     /* receives the JSON; or NULL */
    tra_text sought_key; /* optional */

    size_t size;       /* of the value, or of the text before the fault */
    size_t sound_size; /* before the fault, less a string that may have lost its closing quote */
    const char *cause; /* the fault, or else the first thing mended; static */
    bool has_key;      /* the value is an object, and `sought_key` is among its keys */
    bool has_member;   /* it starts with a brace, a key and a colon */
    size_t listed_at;  /* where the first object with that key in an array starts; or 0 */
    int64_t deepest;   /* nesting */
    size_t longest;    /* string or word */
} tra_json_mending;

tra_json_verdict tra_json_mend(tra_json_mending *mending);

#endif
