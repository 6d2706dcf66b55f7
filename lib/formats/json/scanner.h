/* The fast path: a validating scanner for ordinary event objects.
 *
 * It accepts nothing that yajl refuses, and declines whatever is rare, such as most \u escapes,
 * deep nesting and every error, for yajl to judge.
 */
#ifndef TRA_FORMATS_JSON_SCANNER_H
#define TRA_FORMATS_JSON_SCANNER_H

#include "formats/json/raw_event.h"

enum {
    /* The text must be followed by this many zero bytes, which stop every loop. */
    TRA_SCANNER_PADDING = 64,
    /* The deepest that it nests, counting from the event object. */
    TRA_SCANNER_DEPTH = 16,
};

/* What lies between two values of an event, such as `, "ts": `. A file has few, in much the same
 * order, so the scanner compares the text with those that came next before, and seldom parses it.
 */
typedef struct tra_json_gap {
    char text[32];
    struct tra_json_gap *next[3];
    uint32_t text_bits; /* one for each byte of `text` in use */
    uint16_t size, name_at;
    uint16_t name_size;
    uint16_t field_bit, field_at; /* in a raw event: for `present`, and in bytes into `fields` */
    uint8_t action;
    /* The value after it mostly has the same size as before, unless it `varies`. */
    bool varies;
    uint32_t value_size, changes;
} tra_json_gap;

/* Zero it to start, and do not move it. It changes only the scanner's speed. */
typedef struct tra_json_gaps {
    tra_json_gap unlisted[5]; /* per action, for those that are too long or too many */
    uint8_t slots[256];       /* a hash table of the listed ones, plus 1 */
    uint8_t count;
    size_t events;
    tra_json_gap listed[127];
} tra_json_gaps;

/* To be freed; NULL when out of memory. Zeroing the list too would slow a folder of tiny files. */
static inline tra_json_gaps *tra_json_gaps_new(void)
{
    tra_json_gaps *gaps = malloc(sizeof *gaps);
    return gaps ? memset(gaps, 0, offsetof(tra_json_gaps, listed)) : NULL;
}

/* Scans the object whose brace is at `at`, and returns where it ends. On declining it returns NULL,
 * and sets `stopped_at`. `scratch` needs a word more room than there is text; the event points into
 * both.
 */
typedef const char *tra_scanner_fn(const char *at, char *scratch, tra_json_gaps *gaps,
                                   tra_raw_event *event, const char **stopped_at);

/* The variants that this processor can run: the portable one first, the fastest last. */
size_t tra_scanner_count(void);
tra_scanner_fn *tra_scanner_variant(size_t index);

/* A value of any shape, as nodes that are each followed by their descendants. */
typedef struct tra_json_node {
    tra_text key;  /* absent outside an object */
    tra_text text; /* absent in an array or object */
    tra_json_type type;
    uint32_t size; /* in nodes, itself included */
} tra_json_node;

typedef TRA_VECTOR(tra_json_node) tra_json_tree;

/* The same as a variant, for any value: it moves `at` to where it ends or is declined. It also
 * declines when out of memory. */
TRA_CHECKED bool tra_scan_tree(const char **at, char *scratch, tra_json_tree *tree);

static inline bool tra_is_json_space(char byte)
{
    const uint64_t spaces = 1ULL << ' ' | 1ULL << '\n' | 1ULL << '\t' | 1ULL << '\r';
    return (unsigned char)byte <= ' ' && (spaces >> byte & 1);
}

static inline const char *tra_skip_json_space(const char *at, const char *end)
{
    while (at < end && tra_is_json_space(*at))
        at++;
    return at;
}

#endif
