/* The state of one correlation, and its stages in order. */
#ifndef TRA_ANALYZE_CORRELATE_CORRELATION_H
#define TRA_ANALYZE_CORRELATE_CORRELATION_H

#include "analyze/correlate/ranges.h"
#include "read/job.h"

/* What a plots file says a metric is. */
enum tra_role {
    TRA_ROLE_COUNTER,
    TRA_ROLE_STRETCH,
    TRA_ROLE_FREQUENCY,
    TRA_ROLE_COUNT
};

/* One kernel's part of one metric. */
typedef struct tra_credit {
    tra_tally points, runs; /* samples without a length, and with one */
    tra_int128 sampled_ns;  /* how long it ran on GPUs that have the metric */
    bool is_sampled;
} tra_credit;

typedef struct tra_metric {
    enum tra_metric_mode mode;
    bool has_mode, is_chosen;
    bool tells_activity; /* a clock or a utilisation */
    bool is_clock;
    uint32_t roles;      /* a bit per tra_role */
    uint32_t unit;       /* in `texts` */
    tra_indexes feeds;   /* its own */
    tra_credit *credits; /* per kernel name */
    bool failed;         /* out of memory */
} tra_metric;

/* The samples of one metric from one device or track of one file. */
typedef struct tra_feed {
    uint32_t metric, file;
    uint32_t host, process, track; /* in `texts` */
    int64_t device;
    bool is_unmapped;
    tra_timeds samples;
    uint32_t scene, audience;
    /* Results. */
    tra_tally points, runs;
    int64_t outside;
    double outside_sum;
    int64_t falls; /* of a cumulative metric */
} tra_feed;

typedef struct tra_gpu {
    uint32_t file, host;
    int64_t id;
    int64_t mapped_device, unmapped_device; /* its number in each kind of feed */
    tra_timeds launches;
} tra_gpu;

/* The launches that a feed is credited to: those of one GPU, or of several. */
typedef struct tra_audience {
    tra_indexes gpus;
    tra_timeds merged; /* if there are several */
} tra_audience;

/* GPUs and feeds on one clock: a file's, or those of all the files that lack one of the two. */
typedef struct tra_scene {
    tra_indexes gpus, feeds;
    const char *path;
    bool has_window;
    tra_window window;
} tra_scene;

typedef struct tra_kernel_total {
    int64_t launches;
    tra_int128 time;
} tra_kernel_total;

typedef struct tra_correlation {
    tra_job *job;
    uint32_t kinds;
    bool has_choice; /* metrics were named */
    tra_pool texts;
    tra_pool metric_names, kernel_names, feed_keys, gpu_keys; /* an id is an index plus 1 */
    TRA_VECTOR(tra_metric) metrics;
    TRA_VECTOR(tra_feed) feeds;
    TRA_VECTOR(tra_gpu) gpus;
    TRA_VECTOR(tra_scene) scenes;
    TRA_VECTOR(tra_audience) audiences;
    TRA_VECTOR(tra_kernel_total) kernels; /* per id of a name */
} tra_correlation;

static inline const tra_timeds *tra_correlation_launches(const tra_correlation *self,
                                                         const tra_feed *feed)
{
    const tra_audience *audience = &self->audiences.items[feed->audience];
    return audience->gpus.count == 1 ? &self->gpus.items[audience->gpus.items[0]].launches
                                     : &audience->merged;
}

/* metrics.c */

/* Takes in the "plots" and "metric" options. */
TRA_CHECKED tra_error *tra_correlation_choose_metrics(tra_correlation *self);

/* The index of a metric, added if it is new; TRA_NONE when out of memory. */
uint32_t tra_correlation_find_metric(tra_correlation *self, tra_text name);

/* Warns of each chosen metric that has no samples, and fails if none has. */
TRA_CHECKED tra_error *tra_correlation_check_metrics(tra_correlation *self);

static inline const char *tra_correlation_metric_name(const tra_correlation *self, size_t metric)
{
    return self->metric_names.entries.items[metric].data;
}

const char *tra_metric_mode_name(enum tra_metric_mode mode);

/* collect.c: reads the launches and the samples. */
TRA_CHECKED tra_error *tra_correlation_collect(tra_correlation *self);

/* devices.c: works out which sampled device each of a scene's GPUs is. */
TRA_CHECKED tra_error *tra_correlation_map_devices(tra_correlation *self, const tra_scene *scene);

/* prepare.c: makes the scenes, and gives each chosen feed its audience. */
TRA_CHECKED tra_error *tra_correlation_prepare(tra_correlation *self);

/* Where a time lands when all that is outside the scene's window is cut out. */
int64_t tra_scene_time(const tra_scene *scene, int64_t time);

/* credit.c: fills in the metrics' credits and the feeds' results. */
TRA_CHECKED tra_error *tra_correlation_credit(tra_correlation *self);

/* tables.c */

tra_table *tra_correlation_kernel_table(const tra_table_request *request);

/* With `paired_only`, it leaves out the devices on which no kernel ran. */
tra_table *tra_correlation_metric_table(const tra_correlation *self, bool paired_only);

/* The rows of one metric in the kernel table that have a sample. */
tra_table *tra_correlation_ranking(const tra_correlation *self, size_t index);

/* digest.c: adds the sections for people. */
void tra_correlation_add_digest(const tra_correlation *self, tra_report *report, int64_t top);

#endif
