/* What the files of the GPU digest share. digest_lead.c finds and tells the largest loss, digest.c
 * adds the other findings, and digest_tables.c the few tables that bear on them. */
#ifndef TRA_ANALYZE_GPU_DIGEST_H
#define TRA_ANALYZE_GPU_DIGEST_H

#include "analyze/gpu/findings.h"
#include "table/prose.h"

/* Percentages of the GPUs' time. */
enum {
    LARGE_LOSS = 10,
    NOTABLE_LOSS = 5,
};

/* The ways to lose time. */
typedef enum loss {
    STRAGGLER,
    HOST,
    COMMUNICATION,
    COPIES,
    OTHER_IDLE,
    NO_LOSS
} loss;

typedef struct digest {
    tra_report *report;
    tra_gpu_findings *findings;
    const tra_plan *plan;
    tra_int128 lost_ns[NO_LOSS];
    loss lead;
    int tables_left;
    tra_prose prose;
} digest;

/* Sets `lost_ns` and `lead`, and writes the first paragraph. */
void tra_gpu_tell_lead(digest *self);

void tra_gpu_tell_straggler(digest *self);

void tra_gpu_show_tables(digest *self);

/* The first rows of a table in its own order, whatever "sort" and "top" made of the report's. */
tra_table *tra_gpu_first_rows(digest *self, const char *name, int64_t count);

static inline bool reaches(tra_int128 part, tra_int128 whole, int percent)
{
    return part > 0 && part * 100 >= whole * percent;
}

/* Absent if there is no such row. */
static inline tra_text text_at(const tra_table *table, size_t row, const char *column)
{
    return table && row < table->row_count
               ? tra_column_text(&table->columns[tra_table_find_column(table, column)], row)
               : TRA_NO_TEXT;
}

static inline int64_t time_at(const tra_table *table, size_t row, const char *column)
{
    return tra_max(table->columns[tra_table_find_column(table, column)].integers[row], 0);
}

static inline bool has_table(const digest *self, const char *name)
{
    return tra_report_find_table(self->report, name) != NULL;
}

static inline bool is_notable(const digest *self, loss which)
{
    return reaches(self->lost_ns[which], self->findings->use.span_ns, NOTABLE_LOSS);
}

static inline bool are_doubtful(const tra_gpu_waits *waits)
{
    return reaches(waits->doubtful_ns, waits->wait_ns, 25) ||
           reaches(waits->doubtful, waits->matched, 25);
}

/* One rank stands out as the cause of the waiting, and the times bear that out. */
static inline bool has_straggler(const tra_gpu_waits *waits)
{
    return tra_cause_stands_out(waits->caused, waits->wait_ns, waits->ranks) &&
           !are_doubtful(waits);
}

/* Under a graph's replay, for one, operators tell of too little. */
static inline bool do_operators_explain(const tra_gpu_findings *found)
{
    return reaches(found->operator_ns, found->work_ns, 50);
}

/* Whether the idle time is in many small gaps, which cheaper launches could close. */
static inline bool is_idle_time_scattered(const tra_gpu_findings *found)
{
    return !reaches(found->longest_gap_ns, tra_gpu_idle_ns(&found->use), 25);
}

#endif
