/* Asking what a host thread was doing at many moments at once. */
#ifndef TRA_ANALYZE_GPU_MOMENTS_H
#define TRA_ANALYZE_GPU_MOMENTS_H

#include "analyze/gpu/activity.h"

typedef struct tra_moment {
    int64_t time;
    uint32_t thread;
    uint32_t owner; /* the caller's own */
} tra_moment;

typedef TRA_VECTOR(tra_moment) tra_moments;

/* Orders by thread, then by time. False when out of memory. */
TRA_CHECKED bool tra_moments_sort(tra_moments *moments);

/* The first of the sorted moments that is not before this one; `count` if there is none. */
size_t tra_moments_seek(const tra_moments *moments, uint32_t thread, int64_t time);

/* For each of the sorted moments, the name of the innermost span open on its thread, or 0. Spans
 * may cross: the innermost is the last to start, then the first to end, then the last stored. Free
 * the result; NULL when out of memory. */
uint32_t *tra_moments_innermost(const tra_moments *moments, const tra_host_spans *spans);

#endif
