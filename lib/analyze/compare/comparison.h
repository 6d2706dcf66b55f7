/* Two inputs compared. compare.c summarises each, or reports on it as a build, and joins the rows.
 * paths.c makes the two sides' paths alike, and changes.c makes the tables and the verdict. */
#ifndef TRA_ANALYZE_COMPARE_COMPARISON_H
#define TRA_ANALYZE_COMPARE_COMPARISON_H

#include "read/input.h"
#include "table/plan.h"

enum tra_compared {
    TRA_BEFORE,
    TRA_AFTER,
    TRA_SIDES
};

/* One entry of either side or both. A figure is 0 on a side that lacks it, and null if unknown. */
typedef struct tra_pair {
    uint32_t rows[TRA_SIDES]; /* or TRA_NONE */
    int64_t times[TRA_SIDES], counts[TRA_SIDES];
    int64_t outer_times[TRA_SIDES]; /* which like the whole count recursion once */
} tra_pair;

typedef struct tra_comparison {
    const tra_options *options;
    tra_options side_options;            /* what each side is analysed with */
    const char *build_key, *build_table; /* or NULL for a summary */
    tra_input *inputs[TRA_SIDES];
    tra_source *saved[TRA_SIDES]; /* a build's report, in place of the build */
    tra_table *tables[TRA_SIDES];
    size_t key_count; /* the leading columns of both */
    tra_pool keys;
    TRA_VECTOR(tra_pair) pairs; /* per key */
    int64_t wholes[TRA_SIDES];  /* the time that the entries take in all; null if unknown */
    int64_t whole_counts[TRA_SIDES];
} tra_comparison;

static inline bool tra_measures_counts(const tra_comparison *self)
{
    return self->options->measure == TRA_MEASURE_COUNT;
}

static inline bool tra_has_limit(const tra_comparison *self)
{
    return tra_options_given(self->options, TRA_OPTION_FAIL_ABOVE);
}

/* An integer key gives its bytes. */
static inline tra_text tra_key_text(const tra_comparison *self, enum tra_compared side,
                                    size_t column, size_t row)
{
    const tra_column *keys = &self->tables[side]->columns[column];
    return keys->spec.style == TRA_AS_TEXT ? tra_column_text(keys, row)
                                           : TRA_KEY(keys->integers[row]);
}

/* paths.c. The first two rename keys in the sides' tables, before they are joined. */
void tra_comparison_map_paths(tra_comparison *self, enum tra_compared side);
TRA_CHECKED tra_error *tra_comparison_match_paths(tra_comparison *self);
/* False when out of memory. */
TRA_CHECKED bool tra_comparison_suggest_path_map(const tra_comparison *self,
                                                 tra_diagnostics *diagnostics);

/* changes.c */
const tra_report_spec *tra_comparison_spec(const tra_comparison *self);
TRA_CHECKED tra_error *tra_comparison_fill_report(tra_report *report, tra_plan *plan,
                                                  tra_comparison *self);

#endif
