/* What the public calls that build a trace share with the sampler. */
#ifndef TRA_MODEL_BUILDER_H
#define TRA_MODEL_BUILDER_H

#include "model/trace.h"

/* The file that holds what the caller adds, made on first use; TRA_NONE when out of memory. */
uint32_t tra_trace_own_file(tra_trace *trace);

/* The process of the caller's tracks with these fields; TRA_NONE when out of memory. */
uint32_t tra_trace_own_process(tra_trace *trace, uint32_t name, uint32_t host, int64_t rank);

#endif
