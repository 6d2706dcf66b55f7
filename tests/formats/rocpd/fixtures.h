/* Small databases of both families, and ways to look at what is read from them. */
#ifndef TRA_TESTS_FORMATS_ROCPD_FIXTURES_H
#define TRA_TESTS_FORMATS_ROCPD_FIXTURES_H

#include "model/trace.h"
#include "support/support.h"

#include <sqlite3.h>

/* The caller closes it. */
sqlite3 *open_database(const char *path);
void execute(sqlite3 *database, const char *sql);
/* Returns `path`. */
const char *change(const char *path, const char *sql);

/* A marker around two launches and a copy, and three samples; then `sql` is run. */
const char *rpd_database(const char *name, const char *sql);

/* Adds an SDK run with a marker, a launch, a copy and two polls. In `sql`, @ is the suffix. */
const char *sdk_database(const char *name, const char *suffix, const char *sql);

/* Replaces an RPD database's ops and samples: op i has id `id_of_i`, an expression, and runs from
 * 10 i to 10 i + 7 under a sample of value i. */
const char *many_rows(int count, const char *id_of_i);

/* These columns of the spans that pass `filter`, which may be NULL. */
const char *spans_of(tra_input *input, const char *filter, const char *columns);
const char *samples_of(tra_input *input);

tra_trace *trace_of(tra_input *input);

/* The arguments, as JSON, and the link of the span that starts at `start`. */
const char *arguments_at(const tra_trace *trace, int64_t start);
int64_t link_at(const tra_trace *trace, int64_t start);

#endif
