/* The input handle. */
#ifndef TRA_READ_INPUT_H
#define TRA_READ_INPUT_H

#include "base/diagnostics.h"
#include "base/source.h"

#include <traceanalysis/input.h>

typedef TRA_VECTOR(int64_t) tra_part_numbers;

/* Exactly one of path, source and trace is set. */
typedef struct tra_input_entry {
    char *path;
    tra_source *source;
    const tra_trace *trace;
    tra_part_numbers parts; /* of the path; none means all */
} tra_input_entry;

struct tra_input {
    TRA_VECTOR(tra_input_entry) entries;
    tra_diagnostics diagnostics; /* of the latest call */
};

/* Whether some of it comes from a callback, which only the caller's thread may run. */
bool tra_input_calls_back(const tra_input *input);

/* The table of tra_input_list_diagnostics(). */
TRA_CHECKED tra_error *tra_diagnostics_to_table(const tra_diagnostics *diagnostics,
                                                tra_table **table);

#endif
