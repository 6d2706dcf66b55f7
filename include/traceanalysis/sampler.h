/* Samplers: turn the stacks that are active at each tick of a clock into the spans of a trace.
 *
 * A frame's owner is the nearest owning frame before it on its stack. Frames with the same owner,
 * role, category and name are one element, whatever else their stacks hold, and each unbroken run
 * of ticks in which an element is active becomes one span. The work is linear in the frames given.
 */
#ifndef TRACEANALYSIS_SAMPLER_H
#define TRACEANALYSIS_SAMPLER_H

#include <traceanalysis/trace.h>

TRA_BEGIN_DECLS

typedef struct tra_sampler tra_sampler;

/** Where a frame's spans go. The first frame of a stack is an owner, whatever its role. */
enum tra_frame_role {
    TRA_FRAME_MEMBER = 0,  /**< on its owner's track */
    TRA_FRAME_OWNER = 1,   /**< on a track named by the dotted path of owners, such as a cell's */
    TRA_FRAME_SEPARATE = 2 /**< on a track of its own, beneath its owner's */
};

/** Makes a sampler, which the caller frees. It adds queues and spans of kind region to `trace`,
 *  which must outlive every call but tra_sampler_free(). Tick N starts at N * `period_ns`. */
TRA_API tra_error *tra_sampler_new(tra_trace *trace, int64_t period_ns, tra_sampler **sampler);

/** Adds one of the stacks active at `tick`: `depth` frames, root first, which are copied.
 *  `categories`, or any one of them, may be NULL; so may `roles` (tra_frame_role), for all members.
 *  Ticks count from 0 and never go back; nothing is active in one that is skipped. The trace also
 *  counts the ticks of each distinct stack, and those counts are its folded stacks. */
TRA_API tra_error *tra_sampler_add_stack(tra_sampler *sampler, int64_t tick,
                                         const char *const *names, const char *const *categories,
                                         const int32_t *roles, int32_t depth);

/** Ends what is active in the last tick, so that the trace holds every span. Stacks may still be
 *  added at later ticks. */
TRA_API tra_error *tra_sampler_finish(tra_sampler *sampler);

/** Leaves the trace as it is, without the spans that tra_sampler_finish() would have added. */
TRA_API void tra_sampler_free(tra_sampler *sampler);

TRA_END_DECLS

#endif
