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
} tra_host_span;

typedef TRA_VECTOR(tra_host_span) tra_host_spans;

typedef struct tra_gpu_queue {
    uint32_t name, process, source;
} tra_gpu_queue;

/* One GPU as one file sees it. */
typedef struct tra_gpu_source {
    uint32_t file, host;
    uint32_t process;    /* only if it has no number */
    uint32_t device;     /* in `devices`, or TRA_NONE if the filters left it no work */
    int64_t number;      /* or TRA_NULL_INT */
    int64_t first, last; /* the extent of its work; first > last if it has none */
    int64_t shift;       /* from the file's clock to the device's */
} tra_gpu_source;

/* One GPU, as all the files that are known to share it see it. Its clock is its first source's. */
typedef struct tra_gpu_device {
    uint32_t source; /* the first */
    uint32_t files;
    tra_window watched;  /* the times that count as busy or idle */
    size_t first, count; /* its stretch of `timeline` */
} tra_gpu_device;

typedef struct tra_gpu_file {
    const char *format;
    int64_t origin_ns;
} tra_gpu_file;

/* Every name is an id in `names`. */
typedef struct tra_gpu_activity {
    tra_job *job;
    tra_pool names;
    TRA_VECTOR(tra_gpu_file) files; /* numbered as the job's */
    TRA_VECTOR(tra_gpu_work) work;
    TRA_VECTOR(tra_gpu_queue) queues;
    TRA_VECTOR(tra_gpu_source) sources;
    TRA_VECTOR(tra_gpu_device) devices; /* by host, then number, then file */
    uint32_t *timeline;                 /* the work by device, then by start, the longer first */
    tra_host_spans calls, markers;
    tra_indexes thread_files; /* per thread */
    bool has_work;            /* before the filters */
} tra_gpu_activity;

/* Reads the job's input into a zeroed activity. Release it even after a failure. */
TRA_CHECKED tra_error *tra_gpu_collect(tra_job *job, uint32_t needs, tra_gpu_activity *activity);

/* Works out which sources are the same GPU, and fills `devices` and `timeline`. */
TRA_CHECKED tra_error *tra_gpu_identify_devices(tra_gpu_activity *activity);

void tra_gpu_activity_release(tra_gpu_activity *activity);

static inline const tra_gpu_source *tra_gpu_source_of(const tra_gpu_activity *activity,
                                                      const tra_gpu_work *work)
{
    return &activity->sources.items[activity->queues.items[work->queue].source];
}

/* The call that launched the work, or NULL. */
static inline const tra_host_span *tra_gpu_launch_of(const tra_gpu_activity *activity,
                                                     const tra_gpu_work *work)
{
    return work->launch == TRA_NONE ? NULL : &activity->calls.items[work->launch];
}

static inline const char *tra_gpu_path(const tra_gpu_activity *activity, uint32_t file)
{
    return activity->job->files.items[file].file.name;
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
