/* What each kernel's launches share with an interval, in logarithmic time however they overlap.
 * With it, a series of few samples costs no pass over all the launches. */
#ifndef TRA_ANALYZE_CORRELATE_LAUNCH_INDEX_H
#define TRA_ANALYZE_CORRELATE_LAUNCH_INDEX_H

#include "analyze/correlate/ranges.h"

/* The starts, or the ends, of launches: by kernel, then rising. */
typedef struct tra_launch_times {
    int64_t *times;
    tra_int128 *sums; /* of the times before each, and then of all */
} tra_launch_times;

typedef struct tra_indexed_kernel {
    uint32_t name;
    uint32_t first, end; /* in the times */
} tra_indexed_kernel;

typedef struct tra_launch_index {
    TRA_VECTOR(tra_indexed_kernel) kernels; /* those with a launch that has a length */
    tra_launch_times starts, ends;
} tra_launch_index;

/* False when out of memory; release it even then. */
TRA_CHECKED bool tra_launch_index_init(tra_launch_index *index, const tra_timeds *launches);

/* A sample, which must have a length, as all the launches of one of the index's kernels see it. */
tra_weighted_sum tra_launch_index_weigh(const tra_launch_index *index, size_t kernel,
                                        const tra_timed *sample);

void tra_launch_index_release(tra_launch_index *index);

#endif
