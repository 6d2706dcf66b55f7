/* A set of times: the union of half-open intervals. A zeroed window is empty. */
#ifndef TRA_MODEL_WINDOW_H
#define TRA_MODEL_WINDOW_H

#include "base/vector.h"

typedef struct tra_interval {
    int64_t start, end;
    uint64_t covered_before; /* the length of the intervals before it */
} tra_interval;

typedef TRA_VECTOR(tra_interval) tra_window;

/* Adds an interval, in any order; false when out of memory. Settle the window before using it. */
TRA_CHECKED bool tra_window_add(tra_window *window, int64_t start, int64_t end);

/* Sorts the intervals, and unites those that touch. */
void tra_window_settle(tra_window *window);

/* The first interval that ends after `time`; `count` if there is none. */
size_t tra_window_seek(const tra_window *window, int64_t time);

/* Whether the interval shares any time with the window, or is a point inside it. */
bool tra_window_meets(const tra_window *window, int64_t start, int64_t end);

/* How much of the interval lies in the window. */
int64_t tra_window_share(const tra_window *window, int64_t start, int64_t end);

/* The same, where a NULL window is all of time. */
static inline int64_t tra_length_within(const tra_window *window, int64_t start, int64_t end)
{
    return window ? tra_window_share(window, start, end) : end - start;
}

#endif
