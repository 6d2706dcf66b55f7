/* The tables of the GPU report. Each builder is given the findings as its analysis. */
#ifndef TRA_ANALYZE_GPU_TABLES_H
#define TRA_ANALYZE_GPU_TABLES_H

#include "analyze/gpu/activity.h"
#include "analyze/group/groups.h"

/* The totals behind the digest's sentences, which hold whatever "top" cuts from the tables. */
typedef struct tra_gpu_findings {
    const tra_gpu_activity *activity;

    /* Of the work in the window. */
    int64_t kernels, copies, launched;
    tra_int128 work_ns;

    int64_t devices, shared_devices;
    tra_int128 span_ns, idle_ns;
    tra_int128 copy_ns, hidden_copy_ns, communication_ns, hidden_communication_ns;

    int64_t gaps;
    tra_int128 late_ns, launching_ns, queued_ns, unexplained_ns;

    tra_int128 marked_ns;
    int64_t launched_kernels, shorter_kernels, early_kernels;
    int64_t unsized_copies;
    int64_t overlaps, largest_overlap_ns;
} tra_gpu_findings;

tra_table *tra_gpu_devices_table(const tra_table_request *request);
tra_table *tra_gpu_gaps_table(const tra_table_request *request);
tra_table *tra_gpu_markers_table(const tra_table_request *request);
tra_table *tra_gpu_launches_table(const tra_table_request *request);
tra_table *tra_gpu_copies_table(const tra_table_request *request);
tra_table *tra_gpu_overlaps_table(const tra_table_request *request);

/* The sums of the group whose one key is this name of the activity's; NULL when out of memory. */
static inline tra_sum *tra_gpu_sums_of(tra_groups *groups, const tra_gpu_activity *activity,
                                       uint32_t name)
{
    uint32_t key = tra_groups_pooled(groups, &activity->trace.names, name);
    return tra_groups_sums_of(groups, &key);
}

/* The first columns of a table whose rows belong to a GPU. */
/* clang-format off */
#define TRA_GPU_DEVICE_COLUMNS \
    {"host", TRA_AS_TEXT}, {"file", TRA_AS_TEXT}, {"rank", TRA_AS_NUMBER}, \
    {"device", TRA_AS_NUMBER}
/* clang-format on */

/* A table that starts with those columns. Text shows the host and the file only where they tell
 * GPUs apart. */
tra_table *tra_gpu_device_table_new(const tra_gpu_activity *activity, const tra_column_spec *specs,
                                    size_t count);

/* Fills those columns. */
void tra_gpu_put_device(tra_table *table, const tra_gpu_activity *activity, uint32_t gpu,
                        uint32_t file);

/* Adds the text for people about whichever tables the report has. */
void tra_gpu_write_digest(tra_report *report, const tra_gpu_findings *findings, int64_t rows);

#endif
