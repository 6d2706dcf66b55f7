/* Findings that were made apart, on their way to being merged. Saving leaves them as they are, and
 * loading adds to them exactly what the saved activities would have added. */
#ifndef TRA_ANALYZE_GPU_TRANSFER_H
#define TRA_ANALYZE_GPU_TRANSFER_H

#include "analyze/gpu/findings.h"
#include "base/serial.h"

/* The table "findings", of findings that are not yet complete. NULL when out of memory. */
tra_table *tra_gpu_save_findings(tra_gpu_findings *findings);

/* Adds the texts of such tables, in the order in which one call would have reduced them. */
TRA_CHECKED tra_error *tra_gpu_load_findings(tra_gpu_findings *findings, const char *const *texts,
                                             size_t count);

/* The rest is for the files that own the rows. */

typedef struct tra_gpu_transfer {
    tra_serial *values;
    tra_gpu_findings *findings;
    tra_indexes names;
    uint32_t first_file, first_track; /* of those being transferred */
} tra_gpu_transfer;

/* Each takes a reference into the findings' trace. */
void tra_gpu_transfer_name(tra_gpu_transfer *self, uint32_t *name);
void tra_gpu_transfer_text(tra_gpu_transfer *self, tra_text *name);
void tra_gpu_transfer_file(tra_gpu_transfer *self, uint32_t *file);
void tra_gpu_transfer_queue(tra_gpu_transfer *self, uint32_t *queue);

void tra_gpu_transfer_devices(tra_gpu_transfer *self);
void tra_gpu_transfer_gaps(tra_gpu_transfer *self);
void tra_gpu_transfer_overlaps(tra_gpu_transfer *self);
void tra_gpu_transfer_queues(tra_gpu_transfer *self);
void tra_gpu_transfer_steps(tra_gpu_transfer *self);
void tra_gpu_transfer_memory(tra_gpu_transfer *self);
void tra_gpu_transfer_arrivals(tra_gpu_transfer *self);

#endif
