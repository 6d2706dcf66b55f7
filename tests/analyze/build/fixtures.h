/* Clang traces for the build report's tests. */
#ifndef TRA_TESTS_ANALYZE_BUILD_FIXTURES_H
#define TRA_TESTS_ANALYZE_BUILD_FIXTURES_H

#include "support/support.h"

/* Times are in microseconds. */
typedef struct event {
    const char *name, *detail;
    int start, end;
} event;

/* Writes events, given parents first, as that version of Clang would. */
const char *write_trace(const char *name, int version, const event *events, int count);

#define WRITE_TRACE(name, version, ...)                                                            \
    write_trace(name, version, (const event[]){__VA_ARGS__},                                       \
                COUNT_OF(((const event[]){__VA_ARGS__})))

/* Cells of one table, with every time in microseconds. It must be the same when asked for alone. */
const char *table_cells(tra_input *input, const char *table, const char *columns,
                        const char *setting);

const char *digest_of(tra_input *input, const tra_options *options);

#endif
