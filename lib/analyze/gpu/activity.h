/* What the GPU tables are computed from: GPU work, where it ran, and the host spans around it. */
#ifndef TRA_ANALYZE_GPU_ACTIVITY_H
#define TRA_ANALYZE_GPU_ACTIVITY_H

#include "read/job.h"

/* What to gather beyond the times and names of GPU work. */
enum tra_gpu_need {
    TRA_GPU_KERNELS = 1,  /* without it, only copies are sure to be there */
    TRA_GPU_LAUNCHES = 2, /* the calls that launched the work */
    TRA_GPU_CALLS = 4,    /* every other host call too */
    TRA_GPU_MARKERS = 8,
    TRA_GPU_SIZES = 16,    /* bytes and directions */
    TRA_GPU_TIMELINE = 32, /* `devices` and `timeline` */
};

/* A kernel or a copy that passes the filters. Work outside the window is kept, since it bounds the
 * idle time inside. Times are on its file's clock. */
typedef struct tra_gpu_work {
    int64_t start, end;
    int64_t inside_ns; /* how much of it lies in its file's window */
    int64_t bytes;     /* or TRA_NULL_INT */
    uint32_t name, direction;
    uint32_t queue;
    uint32_t launch; /* in `calls`, or TRA_NONE */
    bool is_inside, is_copy;
} tra_gpu_work;

/* A call or a marker. */
typedef struct tra_host_span {
    int64_t start, end;
    int64_t bytes; /* the size it was asked to copy, or TRA_NULL_INT */
    uint32_t name, thread;
    uint32_t kernels, copies; /* that it launched, whatever the filters */
    bool is_marker;           /* as a launch, it tells only that the call was somewhere inside it */
} tra_host_span;

typedef TRA_VECTOR(tra_host_span) tra_host_spans;

/* One of the linked trace's devices. Times are on the clock that its files share. */
typedef struct tra_gpu_device {
    uint32_t file, files; /* the first with work that passes the filters, and how many have some */
    tra_window watched;   /* the times that count as busy or idle */
    size_t first, count;  /* its stretch of `timeline` */
} tra_gpu_device;

typedef struct tra_gpu_activity {
    tra_job *job;
    tra_trace trace; /* linked; it has every name, and the tracks that queues and threads are */
    TRA_VECTOR(tra_gpu_work) work;
    TRA_VECTOR(tra_gpu_device) devices;
    uint32_t *timeline; /* the work by device, then by start, the longer first */
    tra_host_spans calls, markers;
    bool has_work; /* before the filters */
} tra_gpu_activity;

/* Reads the job's input into a zeroed activity. Release it even after a failure. */
TRA_CHECKED tra_error *tra_gpu_collect(tra_job *job, uint32_t needs, tra_gpu_activity *activity);

/* Fills `devices` and `timeline`. */
TRA_CHECKED tra_error *tra_gpu_order_work(tra_gpu_activity *activity);

void tra_gpu_activity_release(tra_gpu_activity *activity);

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

/* The call that launched the work, or NULL. */
static inline const tra_host_span *tra_gpu_launch_of(const tra_gpu_activity *activity,
                                                     const tra_gpu_work *work)
{
    return work->launch == TRA_NONE ? NULL : &activity->calls.items[work->launch];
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

/* How much of an interval lies in a window, where NULL is all of time. It is unsigned since a gap,
 * unlike a span, can be longer than INT64_MAX. */
static inline uint64_t tra_gpu_share(const tra_window *window, int64_t start, int64_t end)
{
    if (start >= end)
        return 0;
    return window ? (uint64_t)tra_window_share(window, start, end)
                  : (uint64_t)end - (uint64_t)start;
}

#endif
