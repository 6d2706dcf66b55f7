/* One thread's means of adding a compiler's trace to the build. Zero it to start; it is reused. */
#ifndef TRA_ANALYZE_BUILD_UNIT_SCAN_H
#define TRA_ANALYZE_BUILD_UNIT_SCAN_H

#include "analyze/build/build.h"
#include "analyze/build/roles.h"
#include "analyze/build/unit_costs.h"
#include "model/walk.h"
#include "read/scan.h"

/* What one spelling of a name in the trace is charged to. */
typedef struct tra_target {
    uint32_t charge;     /* in the subject's tra_unit_costs; TRA_NONE if that is not wanted */
    uint32_t set_charge; /* the same for its set, if it has one */
    bool is_explained, is_set_explained;
} tra_target;

/* The distinct spellings of one kind of name. */
typedef struct tra_lookup {
    tra_indexes by_text; /* per id in the trace's texts: its index plus 1; 0 if not met; TRA_NONE if
                            of another kind */
    TRA_VECTOR(tra_query) queries;
    TRA_VECTOR(tra_target) targets;
} tra_lookup;

typedef struct tra_unit_scan {
    tra_build *build;
    tra_visit *visit;
    tra_unit_file *file;
    TRA_VECTOR(uint8_t) roles; /* per id in the trace's names */
    tra_lookup templates, functions, headers;
    int64_t backend_start;
    size_t named_passes;   /* spans of that role */
    tra_window in_headers; /* the times when a header was being parsed */
    tra_unit_costs costs[TRA_SUBJECT_COUNT];

    /* Scratch space. */
    tra_indexes order, chain, key, passes_by_name, passes_by_text;
    TRA_VECTOR(tra_query) unrelated, derived_queries;
    tra_pool derived;
    tra_buffer text, set_text, location;
    tra_walk walk;
    tra_charge unused[2];
} tra_unit_scan;

/* Adds the visited trace to the build, if it is a compiler's. */
TRA_CHECKED tra_error *tra_unit_scan_add(tra_unit_scan *scan, tra_build *build, tra_visit *visit);

void tra_unit_scan_release(tra_unit_scan *scan);

/* In walk.c: fills the costs and the file's times. False when out of memory. */
TRA_CHECKED bool tra_unit_scan_walk(tra_unit_scan *scan);

/* NULL unless the span's detail was looked up. */
static inline const tra_target *tra_lookup_target(const tra_lookup *lookup, const tra_span *span)
{
    uint32_t index = span->detail < lookup->by_text.count ? lookup->by_text.items[span->detail] : 0;
    return index && index != TRA_NONE ? &lookup->targets.items[index - 1] : NULL;
}

#endif
