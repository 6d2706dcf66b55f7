/* The state of one correlation, and its stages in order. */
#ifndef TRA_ANALYZE_CORRELATE_CORRELATION_H
#define TRA_ANALYZE_CORRELATE_CORRELATION_H

#include "analyze/correlate/launch_index.h"
#include "analyze/group/groups.h"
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
    tra_weighted_sum points, runs; /* samples without a length, and with one */
    tra_int128 sampled_ns;         /* how long it ran on GPUs that have the metric */
    bool is_sampled;
} tra_credit;

typedef struct tra_metric {
    enum tra_metric_mode mode;
    bool has_mode, is_chosen;
    bool tells_activity; /* a clock or a utilisation */
    bool is_clock;
    uint32_t roles;      /* a bit per tra_role */
    uint32_t unit;       /* in the trace's names */
    tra_indexes series;  /* its own */
    tra_credit *credits; /* per kernel name */
    bool failed;         /* out of memory */
} tra_metric;

/* The samples of one series of the linked trace, and what became of them. */
typedef struct tra_metric_series {
    uint32_t metric, file;
    int64_t device;
    bool is_unmapped;
    tra_timeds samples;
    uint32_t group, gpu_set;
    /* Results. */
    tra_weighted_sum points, runs;
    int64_t outside;
    double outside_sum;
    int64_t falls, rounded_rises; /* of a cumulative metric */
} tra_metric_series;

/* What one process ran on one GPU. */
typedef struct tra_launch_list {
    uint32_t queue;                         /* its first track, which tells its file and GPU */
    int64_t mapped_device, unmapped_device; /* the GPU's number in each kind of series */
    tra_timeds launches;
} tra_launch_list;

/* The launches that a series is credited to: those of one GPU, or of several. */
typedef struct tra_gpu_set {
    tra_indexes lists;
    tra_timeds merged;               /* if there are several */
    uint32_t first_total, end_total; /* its groups in `set_totals` */
    size_t sparse_series;            /* how many would gain from an index */
    tra_launch_index index;          /* if enough would */
} tra_gpu_set;

/* Launches and series on one clock: a file's, or those of all the files that lack one of the two.
 */
typedef struct tra_clock_group {
    tra_indexes lists, series;
    const char *path;
    bool has_window;
    tra_window window;
} tra_clock_group;

typedef struct tra_correlation {
    tra_job *job;
    uint32_t kinds;
    bool has_choice;                     /* metrics were named */
    tra_trace trace;                     /* linked: it has no events */
    tra_pool metric_names, kernel_names; /* an id is an index plus 1 */
    TRA_VECTOR(tra_metric) metrics;
    TRA_VECTOR(tra_metric_series) series; /* as in the trace */
    TRA_VECTOR(tra_launch_list) lists;
    TRA_VECTOR(tra_clock_group) groups;
    TRA_VECTOR(tra_gpu_set) gpu_sets;
    TRA_VECTOR(tra_sum) kernels; /* the lengths of launches, per id of a name */
    tra_groups set_totals;       /* the same, by GPU set and id of a name */
} tra_correlation;

static inline const tra_track *tra_list_queue(const tra_correlation *self, uint32_t list)
{
    return &self->trace.tracks.items[self->lists.items[list].queue];
}

static inline const tra_device *tra_list_gpu(const tra_correlation *self, uint32_t list)
{
    return &self->trace.devices.items[tra_list_queue(self, list)->gpu];
}

static inline const tra_timeds *tra_set_launches(const tra_correlation *self,
                                                 const tra_gpu_set *set)
{
    return set->lists.count == 1 ? &self->lists.items[set->lists.items[0]].launches : &set->merged;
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

/* collect.c: reads and links the launches and the samples. */
TRA_CHECKED tra_error *tra_correlation_collect(tra_correlation *self);

/* devices.c: works out which sampled device each of a group's GPUs is. */
TRA_CHECKED tra_error *tra_correlation_map_devices(tra_correlation *self,
                                                   const tra_clock_group *group);

/* clock_groups.c: makes the groups, and puts their launches and samples on one clock. */
TRA_CHECKED tra_error *tra_correlation_group_by_clock(tra_correlation *self);

/* Where a time lands when all that is outside the group's window is cut out. */
int64_t tra_clock_group_time(const tra_clock_group *group, int64_t time);

/* gpu_sets.c: gives each chosen series its GPU set. */
TRA_CHECKED tra_error *tra_correlation_find_gpu_sets(tra_correlation *self);

/* Whether it is quicker to look up each sample in an index than to pass every launch. */
bool tra_series_is_sparse(const tra_correlation *self, const tra_metric_series *series);

/* credit.c: fills in the metrics' credits and the series' results. */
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
