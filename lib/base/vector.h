/* Growable arrays of any type. A zeroed vector is empty. Macro arguments must be free of side
 * effects, except the item pushed. */
#ifndef TRA_BASE_VECTOR_H
#define TRA_BASE_VECTOR_H

#include "base/common.h"

#include <stdlib.h>

#define TRA_VECTOR(type)                                                                           \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count, capacity;                                                                    \
    }

typedef TRA_VECTOR(uint32_t) tra_indexes;

/* Advises that a fresh allocation, if large, be backed by huge pages. */
void tra_favor_huge_pages(void *memory, size_t bytes);

/* Gives back the whole pages among these bytes of an allocation. Their contents are lost. */
void tra_discard_pages(void *memory, size_t bytes);

/* `items` is the address of the vector's pointer. On failure nothing changes. */
TRA_CHECKED bool tra_vector_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);
TRA_CHECKED bool tra_vector_extend(void *items, size_t *count, size_t *capacity, size_t wanted,
                                   size_t item_size);

/* Makes room for `wanted` items in all. False when out of memory. */
#define TRA_RESERVE(vector, wanted)                                                                \
    (TRA_LIKELY((wanted) <= (vector)->capacity) ||                                                 \
     tra_vector_grow(&(vector)->items, &(vector)->capacity, (wanted), sizeof *(vector)->items))

/* Appends an item. False when out of memory. */
#define TRA_PUSH(vector, ...)                                                                      \
    (TRA_RESERVE(vector, (vector)->count + 1) &&                                                   \
     ((vector)->items[(vector)->count++] = (__VA_ARGS__), true))

/* Lengthens the vector to at least `wanted` items, the new ones zeroed. False when out of memory.
 */
#define TRA_EXTEND(vector, wanted)                                                                 \
    (TRA_LIKELY((wanted) <= (vector)->count) ||                                                    \
     tra_vector_extend(&(vector)->items, &(vector)->count, &(vector)->capacity, (wanted),          \
                       sizeof *(vector)->items))

/* The same, but by somewhat more, for a vector that would otherwise be lengthened item by item. */
#define TRA_EXTEND_AHEAD(vector, wanted)                                                           \
    (TRA_LIKELY((wanted) <= (vector)->count) || TRA_EXTEND(vector, (wanted) + (wanted) / 16 + 4))

#define TRA_LAST(vector) ((vector)->items[(vector)->count - 1])

#define TRA_VECTOR_FREE(vector) (free((vector)->items), (void)memset((vector), 0, sizeof *(vector)))

#endif
