#include "base/vector.h"

enum {
    FIRST_CAPACITY = 8
};

bool tra_vector_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t grown = *capacity ? *capacity * 2 : FIRST_CAPACITY;
    if (grown < wanted)
        grown = wanted;
    size_t bytes;
    if (__builtin_mul_overflow(grown, item_size, &bytes))
        return false;
    void *memory;
    memcpy(&memory, items, sizeof memory);
    memory = realloc(memory, bytes);
    if (!memory)
        return false;
    memcpy(items, &memory, sizeof memory);
    *capacity = grown;
    return true;
}

bool tra_vector_extend(void *items, size_t *count, size_t *capacity, size_t wanted,
                       size_t item_size)
{
    if (wanted > *capacity && !tra_vector_grow(items, capacity, wanted, item_size))
        return false;
    char *memory;
    memcpy(&memory, items, sizeof memory);
    memset(memory + *count * item_size, 0, (wanted - *count) * item_size);
    *count = wanted;
    return true;
}
