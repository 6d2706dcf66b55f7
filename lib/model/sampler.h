/* Stacks sampled at each tick, turned into spans. traceanalysis/sampler.h gives the rules.
 *
 * Running out of memory marks the trace as failed: check tra_trace_status() afterwards.
 */
#ifndef TRA_MODEL_SAMPLER_H
#define TRA_MODEL_SAMPLER_H

#include "model/trace.h"

#include <traceanalysis/sampler.h>

typedef struct tra_frame {
    tra_text name, category;
    tra_text detail; /* no part of the element's identity: the first one given is kept */
    tra_text label;  /* its spelling in folded stacks */
    enum tra_frame_role role;
} tra_frame;

typedef TRA_VECTOR(tra_frame) tra_frames;

typedef struct tra_sampled_element {
    int64_t first_tick, last_tick; /* of its latest run */
    uint32_t name, category;       /* in the trace's names */
    uint32_t detail;               /* in the sampler's details */
    uint32_t track;
    uint32_t depth; /* where it stood when the run began, to order spans with equal times */
    bool is_active;
} tra_sampled_element;

/* Where stacks are kept whole: the nth stack of each tick, with its frames since they began. */
typedef struct tra_sampled_lane {
    TRA_VECTOR(tra_sampled_element) frames;
    uint32_t track;
} tra_sampled_lane;

struct tra_sampler {
    tra_trace *trace;
    uint32_t file;
    int64_t period_ns;
    uint32_t process;       /* of its tracks, or TRA_NONE */
    int64_t from_ns, to_ns; /* stacks are counted in the ticks that start in this window */
    int64_t tick;           /* the latest, or -1 */
    bool is_finished;       /* that tick takes no more stacks */

    tra_pool element_keys;
    TRA_VECTOR(tra_sampled_element) elements; /* per key */
    tra_indexes active;                       /* seen in the latest tick or the one before */
    tra_pool details;                         /* a stream clears the trace's own texts */
    tra_indexes stack_of_name;                /* an index in the trace's stacks, plus 1; or 0 */
    tra_indexes tick_stacks;                  /* those of the latest tick that were counted */
    bool keeps_stacks; /* the spans are the frames of whole stacks, on `lanes`, and not elements */
    TRA_VECTOR(tra_sampled_lane) lanes;
    size_t lanes_taken, lanes_open; /* in the latest tick; and then or in the one before */
    tra_buffer scratch;
    tra_frames given; /* the caller's stack */
};

void tra_sampler_init(tra_sampler *sampler, tra_trace *trace, uint32_t file, int64_t period_ns);

/* Whether the tick is not negative, and ends at a time that can be stored. */
bool tra_sampler_can_time(const tra_sampler *sampler, int64_t tick);

/* `tick` can be timed and is not before the latest. There is at least one frame. */
void tra_sampler_sample(tra_sampler *sampler, int64_t tick, const tra_frames *frames);

/* Ends every active element. Those seen at `unclosed_from` or later may have gone on, and are
 * flagged as unclosed: give INT64_MAX if nothing is missing. */
void tra_sampler_end_all(tra_sampler *sampler, int64_t unclosed_from);

/* Frees what the sampler holds, but not the structure. */
void tra_sampler_release(tra_sampler *sampler);

#endif
