/* How a loaded trace relates to the job that loaded it. */
#ifndef TRA_WRITE_TIMELINE_SOURCES_H
#define TRA_WRITE_TIMELINE_SOURCES_H

#include "read/job.h"

/* Fills `sources` with the job's file for each file of the trace, which lacks those that could not
 * be read. False when out of memory. */
TRA_CHECKED static inline bool tra_find_sources(const tra_job *job, const tra_trace *trace,
                                                tra_indexes *sources)
{
    uint32_t next = 0;
    for (uint32_t i = 0; i < trace->files.count; i++, next++) {
        while (next + trace->files.count - i < job->files.count &&
               !tra_text_equals(tra_text_of(job->files.items[next].file.name),
                                tra_trace_path(trace, i)))
            next++;
        if (!TRA_PUSH(sources, next))
            return false;
    }
    return true;
}

#endif
