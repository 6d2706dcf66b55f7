/* What GPU profilers call things, whichever format they write. Every decoder of GPU work asks here,
 * so that a kernel has the same name, track and arguments in all of them.
 *
 * A GPU's number counts GPUs alone, from 0. AMD's "agent" numbers count the CPUs too.
 */
#ifndef TRA_FORMATS_GPU_WORDS_H
#define TRA_FORMATS_GPU_WORDS_H

#include "model/trace.h"

/* The categories of rocprofv3's records. */
#define TRA_GPU_KERNEL_CATEGORY "KERNEL_DISPATCH"
#define TRA_GPU_COPY_CATEGORY "MEMORY_COPY"
#define TRA_GPU_ALLOCATION_CATEGORY "MEMORY_ALLOCATION"
#define TRA_GPU_SCRATCH_CATEGORY "SCRATCH_MEMORY"
/* That of an RPD file's markers. */
#define TRA_GPU_MARKER_CATEGORY "roctx"

/* Our name for what one of AMD's columns, keys or annotations holds, in any case: "grid_x" for
 * "Grid_Size_X", "bytes" for "copy_bytes". NULL if it has none. */
const char *tra_gpu_argument_name(tra_text field);

/* Leaves off the ending that marks a kernel's descriptor. */
tra_text tra_gpu_kernel_name(tra_text symbol);

/* The "direction" argument that a copy's name implies, or absent text. */
tra_text tra_gpu_copy_direction(tra_text name);

/* What a record of rocprofv3 or rocprofiler-systems is: a kernel, a copy, a marker or a region. */
enum tra_kind tra_gpu_kind(tra_text category, tra_text name);

/* The same for an op of an RPD file, by its type. */
enum tra_kind tra_gpu_op_kind(tra_text type);

/* Whether a category is that of the frames of rocprofiler-systems' sampled stacks. */
bool tra_gpu_is_sampled_frame(tra_text category);

static inline bool tra_gpu_is_driver_event(tra_text category)
{
    return tra_text_starts_with(category, TRA_TEXT("KFD_"));
}

/* Whether a sample is what AMD SMI gives for a sensor that the GPU lacks. */
bool tra_gpu_is_absent_reading(tra_text metric, double value);

/* The digits that follow `label` in a name, such as "Core [" or "Queue "; or TRA_NULL_INT. */
int64_t tra_gpu_number_after(tra_text name, const char *label);

/* Whether `text` holds `word`, which is in lower case, ignoring case and underscores. */
bool tra_gpu_mentions(tra_text text, const char *word);

/* Whether the profiler wrote 0 for a time that it never recorded. Clocks count from boot, so no
 * span that ends after the first minute began at 0. */
static inline bool tra_gpu_time_is_lost(int64_t start, int64_t end)
{
    return (end == 0 && start >= 0) || (start == 0 && end > INT64_C(60000000000));
}

enum {
    /* Each process of a file counts its correlation ids anew, so a link has the number of its
     * process or rank, its scope, this many bits up. */
    TRA_CORRELATION_BITS = 36,
};

static inline bool tra_gpu_leaves_room_for_scope(int64_t correlation)
{
    return correlation >> TRA_CORRELATION_BITS == 0;
}

/* The link for a correlation id: the id alone, if the two do not fit. */
static inline int64_t tra_gpu_link(int64_t correlation, uint32_t scope)
{
    return tra_gpu_leaves_room_for_scope(correlation) && scope >> (62 - TRA_CORRELATION_BITS) == 0
               ? correlation + ((int64_t)scope << TRA_CORRELATION_BITS)
               : correlation;
}

/* A queue of one GPU, with no name or process yet. */
tra_track tra_gpu_track(int64_t gpu);

/* The same with its name: that of a queue of kernels, of the copies of a stream or, for
 * regions, of the events of a queue. Either number may be TRA_NULL_INT. */
tra_track tra_gpu_named_track(tra_trace *trace, enum tra_kind kind, int64_t gpu, int64_t number);

/* What does not nest with a thread's calls has a track of its own. */
typedef enum tra_thread_track {
    TRA_THREAD_CALLS,
    TRA_THREAD_REPEATED_WORK,
    TRA_THREAD_DRIVER_EVENTS,
    TRA_THREAD_ALLOCATIONS, /* whose thread is unknown */
    TRA_THREAD_TIMER_SAMPLES,
    TRA_THREAD_OVERFLOW_SAMPLES,
} tra_thread_track;

/* Where a record of the host belongs. */
tra_thread_track tra_gpu_thread_track_of(tra_text category, enum tra_kind kind);

/* That track, with no process yet. The thread's name may be empty, and its id TRA_NULL_INT. */
tra_track tra_gpu_thread_track(tra_trace *trace, tra_thread_track which, int64_t tid,
                               tra_text name);

#endif
