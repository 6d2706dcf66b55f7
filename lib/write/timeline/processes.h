/* The linked trace's processes, with the ids that viewers need, and the counters placed in them.
 *
 * A pid or tid is kept if it lies between 1 and INT32_MAX and is the first of its number. The rest
 * get spare numbers, so that two files with one pid stay apart.
 */
#ifndef TRA_WRITE_TIMELINE_PROCESSES_H
#define TRA_WRITE_TIMELINE_PROCESSES_H

#include "base/map.h"
#include "model/trace.h"

typedef struct tra_viewer_process {
    uint32_t name, host; /* in the trace's names; either may be 0 */
    uint32_t file;
    uint32_t pid;
    /* The first in the list that is the same real process, as the first rocprof's sections are.
     * Usually itself. */
    uint32_t first_section;
    int64_t rank;         /* or TRA_NULL_INT */
    bool is_for_counters; /* made for the series that belong to no track or GPU */
} tra_viewer_process;

typedef struct tra_processes {
    TRA_VECTOR(tra_viewer_process) list;
    tra_indexes of_track, of_series; /* in `list` */
    tra_indexes tids;                /* per track */
    bool has_many_files, has_many_ranks;
    tra_map taken;
    uint32_t last_spare;
} tra_processes;

/* Fills a zeroed structure, to be released in any case. False when out of memory. */
TRA_CHECKED bool tra_processes_find(tra_processes *processes, const tra_trace *trace);

/* Adds the rank and the file, each only if the timeline has several. */
void tra_processes_print_origin(tra_buffer *out, const tra_processes *processes,
                                const tra_trace *trace, const tra_viewer_process *process);

/* The pid of the process that this one is a further section of, or 0. */
static inline uint32_t tra_processes_section_of(const tra_processes *processes,
                                                const tra_viewer_process *process)
{
    const tra_viewer_process *first = &processes->list.items[process->first_section];
    return first == process ? 0 : first->pid;
}

/* A number that no process or thread has. */
uint32_t tra_processes_spare_id(tra_processes *processes);

/* The origin that all their files share, or TRA_NULL_INT. */
int64_t tra_processes_origin(const tra_processes *processes, const tra_trace *trace);

void tra_processes_release(tra_processes *processes);

/* The metric, with its device if it has one. */
void tra_series_print_title(tra_buffer *out, const tra_trace *trace, const tra_series *series);

#endif
