/* What the GPU report keeps of each activity, and the tables that it makes of that.
 *
 * Each table has a function that adds an activity to the findings, false when out of memory, and a
 * builder that is given the findings as its analysis once they are complete.
 */
#ifndef TRA_ANALYZE_GPU_FINDINGS_H
#define TRA_ANALYZE_GPU_FINDINGS_H

#include "analyze/gpu/activity.h"
#include "analyze/group/causes.h"
#include "analyze/group/groups.h"

#define TRA_GPU_DEFAULT_STEP "ProfilerStep#*"

/* Whether a marker of this name is a step. */
bool tra_gpu_is_step(const tra_options *options, tra_text name);

/* Unions of the times of some work. */
enum {
    TRA_BUSY,
    TRA_BUSY_KERNEL,
    TRA_BUSY_COPY,
    TRA_BUSY_COMPUTE,
    TRA_BUSY_COMMUNICATION,
    TRA_BUSY_COMPUTE_OR_COMMUNICATION,
    TRA_BUSY_COMPUTE_OR_COPY,
    TRA_GPU_UNIONS
};

typedef struct tra_gpu_usage {
    int64_t kernels, copies;
    tra_range extent;
    tra_int128 work_ns, span_ns;
    tra_int128 busy_ns[TRA_GPU_UNIONS];
} tra_gpu_usage;

/* Measures work that is in order of start: on its device's clock if it `shifts`, or on its own. */
tra_gpu_usage tra_gpu_measure(const tra_gpu_activity *activity, const uint32_t *order, size_t count,
                              const tra_window *window, bool shifts);

static inline tra_int128 tra_gpu_idle_ns(const tra_gpu_usage *use)
{
    return use->span_ns - use->busy_ns[TRA_BUSY];
}

/* The time with communication running, and no compute. */
static inline tra_int128 tra_gpu_exposed_ns(const tra_gpu_usage *use)
{
    return use->busy_ns[TRA_BUSY_COMPUTE_OR_COMMUNICATION] - use->busy_ns[TRA_BUSY_COMPUTE];
}

static inline tra_int128 tra_gpu_hidden_copy_ns(const tra_gpu_usage *use)
{
    return use->busy_ns[TRA_BUSY_COPY] + use->busy_ns[TRA_BUSY_COMPUTE] -
           use->busy_ns[TRA_BUSY_COMPUTE_OR_COPY];
}

typedef struct tra_gpu_device_row {
    tra_gpu_usage use;
    int64_t shift_ns; /* of its queue's file, in its activity */
    uint32_t queue, files;
} tra_gpu_device_row;

/* Steps that took clearly longer than their process's median. */
typedef struct tra_gpu_slow_steps {
    int64_t count;
    int64_t longest_ns, rank; /* of the longest, like `name` */
    tra_text name;
} tra_gpu_slow_steps;

/* What matching the ranks' collectives found. */
typedef struct tra_gpu_waits {
    int64_t matched;    /* collectives of which several ranks are known */
    int64_t doubtful;   /* the ranks did not leave them together, or they do not agree */
    int64_t uneven;     /* a rank that has the earlier ones of the group lacks them */
    int64_t incomplete; /* some ranks of the group are not in the input */
    int64_t ranks;
    tra_int128 wait_ns, doubtful_ns;
    /* The rank that caused the most waiting, and how often it came last. */
    int64_t straggler, times_last, times_present;
    tra_causes caused;
    tra_int128 alone_ns; /* the part of the most in which all the others had arrived */
} tra_gpu_waits;

typedef enum tra_gpu_grouping {
    TRA_GPU_BY_DIRECTION,
    TRA_GPU_BY_KERNEL,
    TRA_GPU_BY_MARKER,
    TRA_GPU_BY_OPERATOR,
    TRA_GPU_BY_CLASS,
    TRA_GPU_BY_NAME,
    TRA_GPU_BY_HOST_ACTIVITY,
    TRA_GPU_BY_RANK,
    TRA_GPU_GROUPINGS
} tra_gpu_grouping;

typedef struct tra_gpu_groups {
    tra_groups all;
    tra_indexes values; /* a memo, per name of the activity at hand */
} tra_gpu_groups;

typedef struct tra_gpu_findings {
    const tra_options *options;
    int64_t most_gaps; /* that the table can show; 0 for all */
    /* The files and the tracks of GPUs, which are linked once more when all are known. Rows have
     * their names and queues here. */
    tra_trace trace;
    tra_pool formats;    /* of the files of findings that were loaded */
    bool may_share_gpus; /* some of the files, with others */

    tra_gpu_groups groups[TRA_GPU_GROUPINGS];
    TRA_VECTOR(tra_gpu_device_row) device_rows;
    TRA_VECTOR(struct tra_gpu_gap_row) gap_rows;
    TRA_VECTOR(struct tra_gpu_overlap_row) overlap_rows;
    TRA_VECTOR(struct tra_gpu_queue_row) queue_rows;
    TRA_VECTOR(struct tra_gpu_step_row) step_rows;
    TRA_VECTOR(struct tra_gpu_memory_row) memory_rows;
    TRA_VECTOR(struct tra_gpu_arrival) arrivals; /* one for each rank's part in each collective */
    TRA_VECTOR(struct tra_gpu_collective_row) collective_rows;

    /* The totals behind the digest's sentences, which hold whatever "top" cuts from the tables. */
    bool has_work; /* before the filters */
    bool has_markers, has_operators, has_shapes, has_python_frames;
    int64_t kernels, copies, launched; /* of the work in the window */
    tra_int128 work_ns, launched_ns;
    tra_int128 operator_ns; /* of the work that has an operator, or a marker to serve as one */

    tra_gpu_usage use; /* of all the devices */
    bool has_shared_devices;
    int64_t split_devices; /* that have a second row, as two files of one rank overlap in time */

    int64_t gaps;
    uint64_t longest_gap_ns;
    tra_int128 late_ns, launching_ns, queued_ns, unexplained_ns;
    tra_int128 attributed_idle_ns; /* in the table "idle" */

    tra_int128 marked_ns;
    int64_t launched_kernels, shorter_kernels, blocked_kernels, early_kernels;
    int64_t unsized_copies;
    int64_t overlaps, largest_overlap_ns;
    int64_t peak_bytes;

    int64_t whole_steps, median_step_ns;
    tra_gpu_slow_steps warm_up, outliers;
    tra_gpu_waits waits;
} tra_gpu_findings;

/* Takes in the activity's files, GPUs and totals. It comes before any of the next. */
TRA_CHECKED bool tra_gpu_add_activity(tra_gpu_activity *activity, tra_gpu_findings *findings);

TRA_CHECKED bool tra_gpu_add_devices(const tra_gpu_activity *activity, tra_gpu_findings *findings);
TRA_CHECKED bool tra_gpu_add_gaps(const tra_gpu_activity *activity, tra_gpu_findings *findings);
TRA_CHECKED bool tra_gpu_add_idle(const tra_gpu_activity *activity, tra_gpu_findings *findings);
TRA_CHECKED bool tra_gpu_add_markers(const tra_gpu_activity *activity, tra_gpu_findings *findings);
TRA_CHECKED bool tra_gpu_add_launches(const tra_gpu_activity *activity, tra_gpu_findings *findings);
TRA_CHECKED bool tra_gpu_add_copies(const tra_gpu_activity *activity, tra_gpu_findings *findings);
TRA_CHECKED bool tra_gpu_add_overlaps(const tra_gpu_activity *activity, tra_gpu_findings *findings);
TRA_CHECKED bool tra_gpu_add_operators(const tra_gpu_activity *activity,
                                       tra_gpu_findings *findings);
TRA_CHECKED bool tra_gpu_add_classes(const tra_gpu_activity *activity, tra_gpu_findings *findings);
TRA_CHECKED bool tra_gpu_add_steps(const tra_gpu_activity *activity, tra_gpu_findings *findings);
TRA_CHECKED bool tra_gpu_add_collectives(const tra_gpu_activity *activity,
                                         tra_gpu_findings *findings);
TRA_CHECKED bool tra_gpu_add_queues(const tra_gpu_activity *activity, tra_gpu_findings *findings);
TRA_CHECKED bool tra_gpu_add_memory(const tra_gpu_activity *activity, tra_gpu_findings *findings);

/* After the last activity: links the trace, and then does the next three. */
TRA_CHECKED tra_error *tra_gpu_complete(tra_gpu_findings *findings, tra_diagnostics *diagnostics);
TRA_CHECKED bool tra_gpu_join_devices(tra_gpu_findings *findings);
TRA_CHECKED bool tra_gpu_judge_steps(tra_gpu_findings *findings);
TRA_CHECKED bool tra_gpu_match_collectives(tra_gpu_findings *findings);

bool tra_gpu_findings_failed(const tra_gpu_findings *findings);

void tra_gpu_findings_release(tra_gpu_findings *findings);

tra_table *tra_gpu_devices_table(const tra_table_request *request);
tra_table *tra_gpu_gaps_table(const tra_table_request *request);
tra_table *tra_gpu_idle_table(const tra_table_request *request);
tra_table *tra_gpu_markers_table(const tra_table_request *request);
tra_table *tra_gpu_launches_table(const tra_table_request *request);
tra_table *tra_gpu_copies_table(const tra_table_request *request);
tra_table *tra_gpu_overlaps_table(const tra_table_request *request);
tra_table *tra_gpu_operators_table(const tra_table_request *request);
tra_table *tra_gpu_classes_table(const tra_table_request *request);
tra_table *tra_gpu_steps_table(const tra_table_request *request);
tra_table *tra_gpu_collectives_table(const tra_table_request *request);
tra_table *tra_gpu_ranks_table(const tra_table_request *request);
tra_table *tra_gpu_queues_table(const tra_table_request *request);
tra_table *tra_gpu_memory_table(const tra_table_request *request);
/* The GPU time of each kernel, for a digest that has no operators to show. Filled with the classes.
 */
tra_table *tra_gpu_kernels_table(const tra_table_request *request);

/* Adds the text for people about whichever tables the report has. */
void tra_gpu_write_digest(tra_report *report, tra_gpu_findings *findings, const tra_plan *plan);

/* What the tables share */

/* Adds a file with the format and times of `file`. */
void tra_gpu_keep_file(tra_gpu_findings *findings, tra_text path, const tra_trace_file *file);

/* The id among the findings' names of one of the activity's. */
static inline uint32_t tra_gpu_keep_name(tra_gpu_findings *findings,
                                         const tra_gpu_activity *activity, uint32_t name)
{
    return tra_pool_import(&findings->trace.names, &activity->trace.names, name);
}

/* The findings' groups of this kind, which get their shape on first use. */
tra_gpu_groups *tra_gpu_groups_for(tra_gpu_findings *findings, tra_gpu_grouping which,
                                   size_t key_count, size_t sum_count);

/* The id among the groups' values of one of the activity's names. */
static inline uint32_t tra_gpu_value_of(tra_gpu_groups *groups, const tra_gpu_activity *activity,
                                        uint32_t name)
{
    return tra_pool_import_memo(&groups->all.values, &activity->trace.names, name, &groups->values);
}

/* The sums of the group whose one key is such a name; NULL when out of memory. */
static inline tra_sum *tra_gpu_sums_of(tra_gpu_groups *groups, const tra_gpu_activity *activity,
                                       uint32_t name)
{
    uint32_t key = tra_gpu_value_of(groups, activity, name);
    return tra_groups_sums_of(&groups->all, &key);
}

/* Adds a row for each group, of its keys and what `put_sums` puts, and gives the table back. */
tra_table *
tra_gpu_list_groups(tra_table *table, const tra_gpu_findings *findings, tra_gpu_grouping which,
                    void (*put_sums)(tra_table *, const tra_gpu_findings *, const tra_sum *));

/* Puts the value, or a null. */
void tra_gpu_put_if(tra_table *table, bool is_known, tra_int128 value);

void tra_gpu_put_time_and_share(tra_table *table, tra_int128 time, tra_int128 whole);

/* The first columns of a table whose rows belong to a GPU, or to one of its queues. */
/* clang-format off */
#define TRA_GPU_DEVICE_COLUMNS \
    {"host", TRA_AS_TEXT}, {"file", TRA_AS_TEXT}, {"rank", TRA_AS_NUMBER}, \
    {"device", TRA_AS_NUMBER}
#define TRA_GPU_QUEUE_COLUMNS \
    TRA_GPU_DEVICE_COLUMNS, {"process", TRA_AS_TEXT, TRA_SPARE}, {"queue", TRA_AS_TEXT}
/* clang-format on */

/* A table that starts with the host and the file, which text shows only where they tell GPUs apart.
 */
tra_table *tra_gpu_device_table_new(const tra_gpu_findings *findings, const tra_column_spec *specs,
                                    size_t count);

/* These fill those columns, for a queue of the findings. */
void tra_gpu_put_device(tra_table *table, const tra_gpu_findings *findings, uint32_t queue);
void tra_gpu_put_queue(tra_table *table, const tra_gpu_findings *findings, uint32_t queue);

#endif
