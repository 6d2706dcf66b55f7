/* Everything that one build report gathers.
 *
 * build.c scans the input. A log's commands go to commands.c. For a Clang trace, unit_scan.c looks
 * its names up in the stores, walk.c works out what each cost, and unit_scan.c adds the result to
 * them. The graph comes from link/build_folder.h. The tables and the digest are then made from the
 * build alone.
 */
#ifndef TRA_ANALYZE_BUILD_BUILD_H
#define TRA_ANALYZE_BUILD_BUILD_H

#include "analyze/build/commands.h"
#include "analyze/build/cost_store.h"
#include "analyze/build/includes.h"
#include "analyze/build/units.h"
#include "link/dependencies.h"

/* The stores. */
typedef enum tra_subject {
    TRA_TEMPLATES,
    TRA_TEMPLATE_SETS,
    TRA_FUNCTIONS, /* also holds each symbol, linked to its function */
    TRA_FUNCTION_SETS,
    TRA_PASSES,
    TRA_HEADERS,
    TRA_CHAINS,       /* keyed by the ids of headers, outermost first; 0 stands for several */
    TRA_EXPLANATIONS, /* keyed by a tra_explanation, then the ids it came through */
    TRA_LOCATIONS,    /* keyed by a tra_location, then the path */
    TRA_HEADER_PATHS, /* no costs: it remembers what each spelling stands for */
    TRA_SUBJECT_COUNT
} tra_subject;

typedef struct tra_explanation {
    uint32_t subject, id;
    uint32_t unit; /* the index of its first file */
} tra_explanation;

/* Where a template is defined. */
typedef struct tra_location {
    uint32_t template, line;
} tra_location;

typedef struct tra_build {
    tra_job *job;
    bool wants[TRA_SUBJECT_COUNT];
    /* Demangling can be half of all the work, and the digest shows only a few functions. They are
     * then kept by symbol and demangled last, which leaves no way to tell their sets. */
    bool is_digest_only;
    bool wants_edges; /* for the advice */
    bool has_traces;  /* after the scan: some file was a compiler's */
    tra_cost_store stores[TRA_SUBJECT_COUNT];
    tra_units units;
    tra_compiles compiles;
    TRA_VECTOR(tra_build_log) logs; /* those that have commands */
    tra_build_folder folder;
    tra_dependencies dependencies; /* it has no nodes without a graph, or if no table needs it */
    tra_includes *includes;        /* if that table is wanted and there is a graph */
    pthread_mutex_t includes_lock;

    int group_key;            /* in tra_build_group_keys, or -1 */
    tra_pool project;         /* the option's folders, absolute */
    char *working_folder;     /* if some option has paths from it */
    tra_buffer path, scratch; /* for the tables */
} tra_build;

#endif
