/* The edges that the links of one file stand for.
 *
 * Of the host's spans that share a link, the launch is the first to start, and then the longest. It
 * has a launch edge to each kernel or copy with that link, and a flow to any other such span on
 * another track, such as a wait that a GPU recorded.
 */
#ifndef TRA_LINK_LAUNCHES_H
#define TRA_LINK_LAUNCHES_H

#include "link/endpoints.h"

/* Zero it to start. */
typedef struct tra_launches {
    TRA_VECTOR(struct tra_launch_call) calls;
    TRA_VECTOR(struct tra_launch_target) targets;
    TRA_VECTOR(int64_t) pids; /* per track, as numbered through the file's parts */
} tra_launches;

/* Takes the part's spans from `first` up to `end`; the first call for a part starts at 0. `numbers`
 * are those of tra_linker_end_part(). */
TRA_CHECKED tra_error *tra_launches_add(tra_launches *launches, const tra_trace *part,
                                        const uint32_t *numbers, size_t first, size_t end);

/* After the file's last part. It adds the work that has no launch to `unmatched`, and that
 * with launches in several processes to `ambiguous`. `launches` is then ready for another file. */
TRA_CHECKED tra_error *tra_launches_match(tra_launches *launches, tra_edge_sink sink,
                                          int64_t *unmatched, int64_t *ambiguous);

void tra_launches_release(tra_launches *launches);

#endif
