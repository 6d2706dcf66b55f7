/* What the GPU tables are computed from: GPU work, where it ran, and the host spans around it.
 *
 * An activity holds one file or, where files may share a GPU, all of those. It is reduced to
 * findings (findings.h) and dropped, so that many ranks take the memory of a few.
 */
#ifndef TRA_ANALYZE_GPU_ACTIVITY_H
#define TRA_ANALYZE_GPU_ACTIVITY_H

#include "analyze/group/names.h"
#include "read/job.h"

/* What to gather beyond the times and names of GPU work. */
enum tra_gpu_need {
    TRA_GPU_KERNELS = 1 << 0,  /* without it, only copies are sure to be there */
    TRA_GPU_LAUNCHES = 1 << 1, /* the calls that launched the work */
    TRA_GPU_CALLS = 1 << 2,    /* every other host call too */
    TRA_GPU_MARKERS = 1 << 3,  /* and operators, and `launches` */
    TRA_GPU_FACTS = 1 << 4,    /* of copies and collectives */
    TRA_GPU_SHAPES = 1 << 5,
    TRA_GPU_MEMORY = 1 << 6,   /* `allocations` */
    TRA_GPU_TIMELINE = 1 << 7, /* `devices` and `timeline` */
    TRA_GPU_DEPTHS = 1 << 8,
    TRA_GPU_GAPS = 1 << 9,
};

/* What the arguments of a few spans say. Texts are among the names, or 0. */
typedef struct tra_gpu_facts {
    int64_t bytes, group_size; /* or TRA_NULL_INT */
    uint32_t direction;
    uint32_t shapes, dtypes;
    uint32_t collective, group;
} tra_gpu_facts;

/* A kernel or a copy. Work outside the window is kept, since it bounds the idle time inside; and so
 * is work that the filters drop, which still fills its queue and has its turn in a collective.
 * Times are on its file's clock. 32 bytes, like a host span. */
typedef struct tra_gpu_work {
    int64_t start, end;
    uint32_t name, facts;
    uint32_t launch; /* in `calls`, or TRA_NONE */
    uint32_t queue : 24;
    uint32_t use : 4; /* a tra_gpu_use */
    bool is_copy : 1, is_dropped : 1;
    bool is_inside : 1; /* its file's window, and not dropped */
    bool is_cut : 1;    /* by that window */
} tra_gpu_work;

/* A call, an operator or a marker. */
typedef struct tra_host_span {
    int64_t start, end;
    uint32_t name, facts;
    uint32_t launched; /* kernels and copies, whatever the filters */
    uint32_t thread : 24;
    uint32_t role : 4; /* a tra_span_role */
    bool is_marker : 1;
    bool is_inherited : 1; /* a marker of the thread that this one works for */
    bool is_forward : 1;   /* an operator whose gradients another thread computed */
} tra_host_span;

typedef TRA_VECTOR(tra_host_span) tra_host_spans;

/* What an allocator held for a GPU after one of its events. */
typedef struct tra_gpu_allocation {
    int64_t time, device, allocated, reserved;
    uint32_t thread;
} tra_gpu_allocation;

/* A time when a GPU ran nothing: on the device's clock, and trimmed to the times watched. */
typedef struct tra_gpu_gap {
    int64_t start, end;
    uint64_t idle_ns;
    uint32_t previous, next; /* the work on either side */
} tra_gpu_gap;

/* One of the linked trace's devices. Times are on the clock that its files share. */
typedef struct tra_gpu_device {
    uint32_t queue, files; /* the first with work that passes the filters, and how many have some */
    tra_window watched;    /* the times that count as busy or idle */
    size_t first, count;   /* its stretch of `timeline` */
} tra_gpu_device;

typedef struct tra_gpu_class {
    uint32_t name; /* 0 until it is known */
    tra_gpu_use use;
} tra_gpu_class;

typedef struct tra_gpu_activity {
    tra_job *job;
    tra_trace trace; /* linked; it has every name, and the tracks that queues and threads are */
    TRA_VECTOR(tra_gpu_work) work;
    tra_host_spans calls, markers;
    TRA_VECTOR(tra_gpu_facts) facts;   /* the first is blank */
    TRA_VECTOR(tra_gpu_class) classes; /* per name: for a kernel, then for a copy */
    TRA_VECTOR(tra_gpu_allocation) allocations;
    TRA_VECTOR(bool) has_operators; /* per file */
    bool has_python_frames;
    bool may_share_gpus; /* so it has all the files that may */

    /* Worked out from those, as far as it is needed. */
    TRA_VECTOR(tra_gpu_device) devices;
    uint32_t *timeline; /* the work by device, then by start, the longer first; dropped work last */
    tra_points launches; /* on threads, sorted; the owner of each is its work */
    uint32_t *depths;    /* per work with a launch: that of its queue when the launch had begun */
    TRA_VECTOR(tra_gpu_gap) gaps; /* by device, then by time */

    /* Where the findings have its first file, and each track of a GPU. */
    uint32_t first_file, *kept_tracks;
} tra_gpu_activity;

typedef tra_error *(*tra_gpu_reducer)(void *context, tra_gpu_activity *activity);

/* Reads the job's input, and shows each activity to `reduce`: one at a time, on any thread. */
TRA_CHECKED tra_error *tra_gpu_collect(tra_job *job, uint32_t needs, tra_gpu_reducer reduce,
                                       void *context);

/* Runs task 0 and task 1: at once, if the job has threads and the activity is large enough. */
void tra_gpu_run_both(const tra_gpu_activity *activity, void (*task)(void *context, size_t number),
                      void *context);

/* These are false when out of memory. */

/* timeline.c: fills `devices` and `timeline`; and then `gaps`. */
TRA_CHECKED bool tra_gpu_order_work(tra_gpu_activity *activity);
TRA_CHECKED bool tra_gpu_find_gaps(tra_gpu_activity *activity);

/* backward.c: gives each thread that computes gradients the markers of the one it works for. */
TRA_CHECKED bool tra_gpu_inherit_markers(tra_gpu_activity *activity);

/* queues.c: fills `depths`. */
TRA_CHECKED bool tra_gpu_find_depths(tra_gpu_activity *activity);

/* Whether the work's launch had to wait for room on its queue. */
bool tra_gpu_is_blocked(const tra_gpu_activity *activity, uint32_t work);

/* operators.c: for each of the sorted points on threads, its operator for tra_gpu_host_span(), or
 * TRA_NONE. Free the result; NULL when out of memory. */
uint32_t *tra_gpu_operators_at(const tra_gpu_activity *activity, const tra_points *points);

/* Numbers the calls and then the markers. */
static inline const tra_host_span *tra_gpu_host_span(const tra_gpu_activity *activity,
                                                     uint32_t index)
{
    return index < activity->calls.count ? &activity->calls.items[index]
                                         : &activity->markers.items[index - activity->calls.count];
}

static inline const tra_process *tra_gpu_process_of(const tra_gpu_activity *activity,
                                                    uint32_t track)
{
    return tra_track_process(&activity->trace, &activity->trace.tracks.items[track]);
}

static inline const tra_track *tra_gpu_queue_of(const tra_gpu_activity *activity,
                                                const tra_gpu_work *work)
{
    return &activity->trace.tracks.items[work->queue];
}

static inline const tra_trace_file *tra_gpu_file_of(const tra_gpu_activity *activity,
                                                    const tra_gpu_work *work)
{
    return &activity->trace.files.items[tra_gpu_queue_of(activity, work)->file];
}

/* The window of a queue's or a thread's file, or NULL for all of time. */
static inline const tra_window *tra_gpu_window(const tra_gpu_activity *activity, uint32_t track)
{
    const tra_trace *trace = &activity->trace;
    return tra_job_window(activity->job,
                          trace->files.items[trace->tracks.items[track].file].source);
}

/* How much of the work counts. */
static inline int64_t tra_gpu_inside_ns(const tra_gpu_activity *activity, const tra_gpu_work *work)
{
    if (TRA_UNLIKELY(work->is_cut))
        return tra_length_within(tra_gpu_window(activity, work->queue), work->start, work->end);
    return work->is_inside ? work->end - work->start : 0;
}

/* The times that count as busy or idle on the work's GPU. */
static inline const tra_window *tra_gpu_watched(const tra_gpu_activity *activity,
                                                const tra_gpu_work *work)
{
    return &activity->devices.items[tra_gpu_queue_of(activity, work)->gpu].watched;
}

/* The call that launched the work, or NULL. */
static inline const tra_host_span *tra_gpu_launch_of(const tra_gpu_activity *activity,
                                                     const tra_gpu_work *work)
{
    return work->launch == TRA_NONE ? NULL : &activity->calls.items[work->launch];
}

/* The same, but NULL for a marker, which tells only that the call was somewhere inside it. */
static inline const tra_host_span *tra_gpu_call_of(const tra_gpu_activity *activity,
                                                   const tra_gpu_work *work)
{
    const tra_host_span *launch = tra_gpu_launch_of(activity, work);
    return launch && !launch->is_marker ? launch : NULL;
}

static inline tra_placed_range tra_host_span_range(const void *spans, uint32_t index)
{
    const tra_host_span *span = (const tra_host_span *)spans + index;
    return (tra_placed_range){span->start, span->end, span->thread};
}

/* For each of the sorted points, whose lines are threads, the innermost of the spans that is open
 * then, or TRA_NONE. Free the result; NULL when out of memory. */
static inline uint32_t *tra_host_spans_at(const tra_host_spans *spans, const tra_points *points)
{
    return tra_points_find_innermost(
        points, (tra_range_list){spans->count, tra_host_span_range, spans->items});
}

/* The name of one of the spans; 0 for TRA_NONE. */
static inline uint32_t tra_host_span_name(const tra_host_spans *spans, uint32_t index)
{
    return index == TRA_NONE ? 0 : spans->items[index].name;
}

static inline int64_t tra_gpu_clamp(tra_int128 time, int64_t least, int64_t most)
{
    return time < least ? least : time > most ? most : (int64_t)time;
}

/* The call that launched the work after the gap, which must have one, cut to the gap. */
static inline tra_range tra_gpu_call_in(const tra_gpu_activity *activity, const tra_gpu_gap *idle)
{
    const tra_gpu_work *next = &activity->work.items[idle->next];
    const tra_host_span *call = &activity->calls.items[next->launch];
    tra_int128 shift = tra_gpu_file_of(activity, next)->shift_ns;
    return (tra_range){tra_gpu_clamp(call->start + shift, idle->start, idle->end),
                       tra_gpu_clamp(call->end + shift, idle->start, idle->end)};
}

/* How much of an interval lies in a window, where NULL is all of time. It is unsigned since a gap,
 * unlike a span, can be longer than INT64_MAX. */
static inline uint64_t tra_gpu_share(const tra_window *window, int64_t start, int64_t end)
{
    if (window && window->count == 1) {
        start = tra_max(start, window->items[0].start);
        end = tra_min(end, window->items[0].end);
        window = NULL;
    }
    if (start >= end)
        return 0;
    return window ? (uint64_t)tra_window_share(window, start, end)
                  : (uint64_t)end - (uint64_t)start;
}

#endif
