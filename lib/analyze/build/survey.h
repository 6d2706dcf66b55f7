/* Everything that one build report gathers.
 *
 * build.c scans the input. A log's commands go to commands.c. For a Clang trace, worksheet.c looks
 * its names up in the ledgers, walk.c works out what each cost, and worksheet.c books the result.
 * The tables and the digest are then made from the survey alone.
 */
#ifndef TRA_ANALYZE_BUILD_SURVEY_H
#define TRA_ANALYZE_BUILD_SURVEY_H

#include "analyze/build/commands.h"
#include "analyze/build/ledger.h"
#include "analyze/build/units.h"

/* The ledgers. */
typedef enum tra_subject {
    TRA_TEMPLATES,
    TRA_TEMPLATE_SETS,
    TRA_FUNCTIONS, /* also holds each symbol, linked to its function */
    TRA_FUNCTION_SETS,
    TRA_PASSES,
    TRA_HEADERS,
    TRA_CHAINS,       /* keyed by the ids of headers, outermost first; 0 stands for several */
    TRA_EXPLANATIONS, /* keyed by a tra_explanation, then the ids it came through */
    TRA_HEADER_PATHS, /* no costs: it remembers what each spelling stands for */
    TRA_SUBJECT_COUNT
} tra_subject;

typedef struct tra_explanation {
    uint32_t subject, id;
    uint32_t unit; /* the index of its first file */
} tra_explanation;

typedef struct tra_survey {
    tra_job *job;
    bool wants[TRA_SUBJECT_COUNT];
    /* Demangling can be half of all the work, and the digest shows only a few functions. They are
     * then kept by symbol and demangled last, which leaves no way to tell their sets. */
    bool is_digest_only;
    bool wants_edges; /* for the advice */
    bool has_traces;  /* after the scan: some file was a compiler's */
    tra_ledger ledgers[TRA_SUBJECT_COUNT];
    tra_units units;
    TRA_VECTOR(tra_build_log) logs; /* those that have commands */
} tra_survey;

#endif
