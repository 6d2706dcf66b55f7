#include "base/vector.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    FIRST_CAPACITY = 8
};

/* Faulting a large array in by small pages can take longer than filling it. The advice covers the
 * allocation's first and last pages whole, or it would split the mapping that realloc has to move.
 */
void tra_favor_huge_pages(void *memory, size_t bytes)
{
    if (bytes < (size_t)4 << 20)
        return;
    size_t into_page = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
    (void)madvise((char *)memory - into_page, into_page + bytes, MADV_HUGEPAGE);
}

void tra_discard_pages(void *memory, size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), skipped = (0 - (uintptr_t)memory) % page;
    if (bytes >= skipped + page)
        (void)madvise((char *)memory + skipped, (bytes - skipped) / page * page, MADV_DONTNEED);
}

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
    tra_favor_huge_pages(memory, bytes);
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
