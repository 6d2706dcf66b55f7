/* The track descriptors of a Perfetto trace. */
#ifndef TRA_WRITE_TIMELINE_PERFETTO_TRACKS_H
#define TRA_WRITE_TIMELINE_PERFETTO_TRACKS_H

#include "write/timeline/processes.h"

/* A zeroed one is empty. Small consecutive uuids keep the events short. */
typedef struct tra_perfetto_tracks {
    const tra_trace *trace;
    tra_buffer *out;
    tra_processes processes; /* a process's uuid is its index plus 1 */
    TRA_VECTOR(struct tra_perfetto_row) rows;
    uint64_t last_uuid;
    int64_t lifted; /* tracks too deep in their tree, which were moved up */
    tra_buffer title;
} tra_perfetto_tracks;

/* Finds the processes. False when out of memory; from then on, that fails `out`. */
TRA_CHECKED bool tra_perfetto_tracks_begin(tra_perfetto_tracks *tracks, const tra_trace *trace,
                                           tra_buffer *out);

/* Comes before any track. */
void tra_perfetto_describe_processes(tra_perfetto_tracks *tracks);

/* Describes a track's lanes, and gives the uuid of the first; the others follow on from it. A
 * track's parent must be described before it. */
uint64_t tra_perfetto_describe_track(tra_perfetto_tracks *tracks, uint32_t track,
                                     uint32_t lane_count);

/* Describes every series, after every track, and gives the uuid of the first. */
uint64_t tra_perfetto_describe_series(tra_perfetto_tracks *tracks);

void tra_perfetto_tracks_release(tra_perfetto_tracks *tracks);

#endif
