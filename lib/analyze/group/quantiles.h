/* Percentiles of lengths in bounded memory: exact for up to TRA_EXACT_VALUES, and beyond that from
 * a histogram, within 0.4%. Neither depends on the order of the values. A zeroed set is empty. */
#ifndef TRA_ANALYZE_GROUP_QUANTILES_H
#define TRA_ANALYZE_GROUP_QUANTILES_H

#include "base/vector.h"

enum {
    TRA_EXACT_VALUES = 4096
};

typedef struct tra_quantiles {
    TRA_VECTOR(int64_t) values;
    int64_t *histogram; /* in place of the values, once they are too many */
    bool is_sorted;
} tra_quantiles;

/* These two are false when out of memory. */
TRA_CHECKED bool tra_quantiles_add(tra_quantiles *quantiles, int64_t value);
TRA_CHECKED bool tra_quantiles_merge(tra_quantiles *into, const tra_quantiles *from);

/* The least value that `percent` of the `count` values do not exceed. `count` must be positive. */
int64_t tra_quantiles_get(tra_quantiles *quantiles, int64_t count, int percent);

void tra_quantiles_release(tra_quantiles *quantiles);

#endif
