/* Traces to write, and ways to write them. All of it is freed when the test ends. */
#ifndef TRA_TESTS_WRITE_TIMELINE_FIXTURES_H
#define TRA_TESTS_WRITE_TIMELINE_FIXTURES_H

#include "model/trace.h"
#include "support/support.h"

tra_trace *new_trace(const char *name);

/* In the process "app". */
int32_t add_track(tra_trace *trace, int32_t type, const char *name);

/* A region. The result lives until the next span is added. */
tra_span *add_span(tra_trace *trace, int32_t track, const char *name, int64_t start, int64_t end);

void add_linked(tra_trace *trace, int32_t track, int32_t kind, const char *name, int64_t start,
                int64_t end, int64_t link);

/* Stacks and queues whose spans cross, touch, repeat and have no length. Span n is called "sn". */
tra_trace *random_trace(uint64_t seed);

/* A little of everything that a trace can hold. */
tra_trace *varied_trace(void);

/* "-" for none. */
const char *name_of(const tra_trace *trace, uint32_t id);

/* Writes the scratch file `name`, and gives its path. */
const char *convert(tra_input *input, const tra_options *options, const char *name);

/* Fails each allocation of that in turn. A failure must leave the old file as it was. */
void fail_each_allocation_of_timeline(tra_input *input, const tra_options *options,
                                      const char *name);

tra_trace *load(tra_input *input, const tra_options *options);

#endif
