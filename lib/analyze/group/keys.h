/* What spans can be grouped by. A key is a name, a column type, what it needs decoded, and a
 * function of a span. The table in keys.c has those that users can name; a caller may add its own.
 */
#ifndef TRA_ANALYZE_GROUP_KEYS_H
#define TRA_ANALYZE_GROUP_KEYS_H

#include "analyze/group/groups.h"
#include "model/options.h"
#include "model/trace.h"

/* What alone decides a key's value, which is then worked out once for each of those in a trace. */
typedef enum tra_key_basis {
    TRA_OF_NAME,
    TRA_OF_CATEGORY,
    TRA_OF_DETAIL,
    TRA_OF_ARGUMENTS,
    TRA_OF_KIND,
    TRA_OF_WORK, /* its name, and whether it is a kernel, a copy or neither */
    TRA_OF_TRACK,
    TRA_OF_SPAN, /* anything else, so it is worked out for every span */
} tra_key_basis;

typedef struct tra_key tra_key;

typedef struct tra_key_query {
    const tra_key *key;
    const tra_trace *trace;
    size_t file, part;          /* the trace's place in the input: see tra_visit */
    const tra_options *options; /* may be NULL */
    const uint32_t *operators;  /* for a key that wants links: see tra_find_operators() */
    const tra_track *track;
    const tra_span *span; /* may be NULL for a key of the track */
    tra_groups *groups;   /* to hold the value */
    tra_buffer *scratch;  /* empty; its `failed` counts */
} tra_key_query;

struct tra_key {
    const char *name; /* also its column's. In the table, one that ends in ':' takes a parameter */
    tra_style style;  /* text or an integer */
    uint32_t wants;   /* tra_want bits */
    tra_key_basis basis;
    /* The id of the value in the query's groups. */
    uint32_t (*value)(const tra_key_query *query);
    void *context; /* for a caller's own key */
};

typedef struct tra_keys {
    tra_key items[TRA_MOST_KEYS];
    size_t count;
    bool is_tree; /* "stack" was named: a group is also told apart by that of its spans' parents */
} tra_keys;

/* Whether a call takes a key. Where one is asked for, NULL takes all. */
typedef bool (*tra_key_test)(const tra_key *key);

/* Adds the names of the keys that a call takes, comma-separated. */
void tra_keys_print(tra_buffer *out, tra_key_test takes);

/* Finds the keys with these names, which must outlast them; "name" if there are none. Refuses any
 * other name, listing the keys that the call takes and then `others`, which may be NULL. */
TRA_CHECKED tra_error *tra_keys_resolve(tra_keys *keys, const tra_pool *names, tra_key_test takes,
                                        const char *others);

bool tra_keys_have(const tra_keys *keys, const char *name);

bool tra_is_key(tra_text name);

/* The table's key of this name, which it must have. */
tra_key tra_key_named(const char *name);

/* The name of the argument that the key shows, or NULL. */
const char *tra_key_argument(const tra_key *key);

#endif
