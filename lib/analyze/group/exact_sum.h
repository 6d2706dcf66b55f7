/* A sum of integers and reals that is rounded only when it is read, and so is the same in any
 * order. A zeroed sum is empty. */
#ifndef TRA_ANALYZE_GROUP_EXACT_SUM_H
#define TRA_ANALYZE_GROUP_EXACT_SUM_H

#include "base/buffer.h"

typedef struct tra_exact_sum {
    tra_int128 integers;
    uint64_t *reals; /* one long fixed-point number, once a real was added */
    bool has_terms;
} tra_exact_sum;

static inline void tra_exact_sum_add_int(tra_exact_sum *sum, int64_t value)
{
    sum->integers += value;
    sum->has_terms = true;
}

/* These two are false when out of memory. The value must be finite. */
TRA_CHECKED bool tra_exact_sum_add_real(tra_exact_sum *sum, double value);
TRA_CHECKED bool tra_exact_sum_merge(tra_exact_sum *into, const tra_exact_sum *from);

/* The nearest double, which may be infinite. */
double tra_exact_sum_as_real(const tra_exact_sum *sum);

/* Adds the sum as hexadecimal digits: the form in which it travels in a mergeable summary. */
void tra_exact_sum_print(tra_buffer *out, const tra_exact_sum *sum);

/* Adds such digits to the sum. False if they are not that, or if it sets `failed` for lack of
 * memory. */
TRA_CHECKED bool tra_exact_sum_parse(tra_exact_sum *sum, tra_text digits, bool *failed);

/* Leaves the sum empty and usable. */
void tra_exact_sum_release(tra_exact_sum *sum);

#endif
