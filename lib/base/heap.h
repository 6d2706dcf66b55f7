/* A min-heap of values by key, then by value. The least is items[0]. A zeroed heap is empty. */
#ifndef TRA_BASE_HEAP_H
#define TRA_BASE_HEAP_H

#include "base/vector.h"

typedef struct tra_heap_item {
    int64_t key;
    uint32_t value;
} tra_heap_item;

typedef TRA_VECTOR(tra_heap_item) tra_heap;

static inline bool tra_heap_less(tra_heap_item a, tra_heap_item b)
{
    return a.key != b.key ? a.key < b.key : a.value < b.value;
}

/* False when out of memory. */
TRA_CHECKED static inline bool tra_heap_push(tra_heap *heap, int64_t key, uint32_t value)
{
    tra_heap_item item = {key, value};
    if (!TRA_PUSH(heap, item))
        return false;
    size_t at = heap->count - 1;
    for (; at && tra_heap_less(item, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = item;
    return true;
}

/* The heap must not be empty. */
static inline tra_heap_item tra_heap_pop(tra_heap *heap)
{
    tra_heap_item least = heap->items[0], item = heap->items[--heap->count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child +=
            child + 1 < heap->count && tra_heap_less(heap->items[child + 1], heap->items[child]);
        if (!tra_heap_less(heap->items[child], item))
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = item;
    return least;
}

#endif
