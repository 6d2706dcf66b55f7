/* Streams JSON of a known layout, one record at a time, and gets over its damage.
 *
 * The layout names the objects to go into. Any other member is read whole, or if it is an array
 * element by element. After a fault, reading goes on at the array's next element, which is known by
 * its first key, or at the next member that the layout names.
 */
#ifndef TRA_FORMATS_JSON_WALKER_H
#define TRA_FORMATS_JSON_WALKER_H

#include "base/diagnostics.h"
#include "formats/json/cursor.h"
#include "formats/json/scanner.h"

enum {
    /* How deep a layout may go, counting both arrays and objects. */
    TRA_JSON_LAYOUT_DEPTH = 8,
    TRA_JSON_KEPT_KEY_BYTES = 48,
};

/* One of an object's members. A list of them ends with one whose key is NULL, for all the others.
 */
typedef struct tra_json_section {
    const char *key;
    int meaning; /* the dialect's own */
    /* Those of its value, or of each element of that, if it is to be gone into. */
    const struct tra_json_section *members;
} tra_json_section;

typedef enum tra_json_step {
    TRA_JSON_SECTION, /* a member begins */
    TRA_JSON_OBJECT,  /* an object is gone into */
    TRA_JSON_RECORD,  /* in `tree` */
    TRA_JSON_NOTHING, /* but progress */
    TRA_JSON_DONE,
} tra_json_step;

typedef struct tra_json_level {
    const tra_json_section *section;
    bool is_array, has_item;
} tra_json_level;

typedef struct tra_json_walker {
    /* Results, which last until the next step. */
    const tra_json_section *section;
    char key[TRA_JSON_KEPT_KEY_BYTES]; /* the section's own, cut to fit */
    tra_json_tree tree;
    int64_t offset;

    tra_json_cursor cursor;
    tra_diagnostics *diagnostics;
    tra_json_level levels[TRA_JSON_LAYOUT_DEPTH];
    size_t depth;
    bool is_at_value, is_lost, may_scan;
    char first_key[TRA_JSON_KEPT_KEY_BYTES]; /* of the array's records; or empty */
    tra_buffer respelled;
} tra_json_walker;

/* `root` stands for the whole file. Close the walker even if this fails. */
TRA_CHECKED tra_error *tra_json_walker_open(tra_json_walker *walker, tra_source *source,
                                            const tra_json_section *root,
                                            const tra_options *options,
                                            tra_diagnostics *diagnostics);

TRA_CHECKED tra_error *tra_json_walker_next(tra_json_walker *walker, tra_json_step *step);

void tra_json_walker_close(tra_json_walker *walker);

/* Goes over the elements or members of a node, which may be NULL. */
#define TRA_JSON_FOR_EACH(child, node)                                                             \
    for (const tra_json_node *(child) = (node) ? (node) + 1 : NULL;                                \
         (child) && (child) < (node) + (node)->size; (child) += (child)->size)

#define TRA_JSON_KEY_IS(node, literal) tra_text_equals((node)->key, TRA_TEXT(literal))

/* The member with this key, or NULL. `node` may be NULL, here and below. */
static inline const tra_json_node *tra_json_find(const tra_json_node *node, tra_text key)
{
    TRA_JSON_FOR_EACH (member, node)
        if (tra_text_equals(member->key, key))
            return member;
    return NULL;
}

#define TRA_JSON_FIND(node, literal) tra_json_find(node, TRA_TEXT(literal))

/* Absent text unless it is a string, a number or a boolean. */
static inline tra_text tra_json_text(const tra_json_node *node)
{
    return node ? tra_json_text_unless_null((tra_json_value){node->text, node->type}) : TRA_NO_TEXT;
}

/* TRA_NULL_INT unless it is an integer, or a string that spells one. */
static inline int64_t tra_json_int(const tra_json_node *node)
{
    int64_t value;
    return tra_json_parse_id(tra_json_text(node), &value) ? value : TRA_NULL_INT;
}

#endif
