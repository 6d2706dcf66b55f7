/* What the CSV files of one run say of each other: which holds what, which agents are GPUs, and
 * which processes ran. It is learnt once, and shared by the run's parts. */
#ifndef TRA_FORMATS_ROCPROF_CSV_RUN_H
#define TRA_FORMATS_ROCPROF_CSV_RUN_H

#include "base/map.h"
#include "formats/csv/rows.h"

/* What a file holds, in the order in which a part reads them. */
typedef enum rocprof_table {
    ROCPROF_COUNTERS,
    ROCPROF_KERNELS,
    ROCPROF_COPIES,
    ROCPROF_CALLS,
    ROCPROF_ALLOCATIONS,
    ROCPROF_AGENTS,
    ROCPROF_NO_TABLE
} rocprof_table;

typedef struct rocprof_agent {
    int64_t node, logical_node;
    int64_t gpu; /* its number, or TRA_NULL_INT for a CPU */
    uint32_t scope, product;
} rocprof_agent;

typedef struct rocprof_run {
    /* `rocpd convert` may put several processes in one file, each with a guid. A scope is the id of
     * one, less 1. Without that column there is one, the empty text. */
    tra_pool guids;
    TRA_VECTOR(int64_t) pids; /* per scope */
    TRA_VECTOR(rocprof_agent) agents;
    tra_map gpu_of; /* by scope and agent number: a GPU among `agents` */
    tra_pool products;
    bool has_dispatch_ids; /* in every file of kernels or counters */
    bool has_hip_calls;
    bool has_times; /* in some file */
} rocprof_run;

rocprof_table tra_rocprof_table_of(const tra_pool *columns);

static inline rocprof_table tra_rocprof_table_in(const tra_file *file)
{
    return tra_rocprof_table_of(&((const tra_csv_header *)file->contents)->names);
}

/* As a format's `run_prefix`. */
tra_text tra_rocprof_run_prefix(tra_text path);

/* Opens the rows of one of the run's files. Close them even if this fails. */
TRA_CHECKED tra_error *tra_rocprof_rows_open(tra_csv_rows *rows, const tra_file *file,
                                             const tra_options *options,
                                             tra_diagnostics *diagnostics);

/* Sets the file's `shared`, to be freed even if this fails. */
TRA_CHECKED tra_error *tra_rocprof_run_new(tra_listing *listing);
void tra_rocprof_run_free(void *shared);

#endif
