/* Turns one location's Metric events into samples. */
#ifndef TRA_FORMATS_OTF2_SAMPLES_H
#define TRA_FORMATS_OTF2_SAMPLES_H

#include "formats/otf2/archive.h"

/* Set the first three fields of a zeroed one to begin. Lack of memory is noted in the trace. */
typedef struct tra_otf2_samples {
    const tra_otf2_archive *archive;
    tra_decoding *decoding;
    uint32_t track;

    tra_map channel_numbers; /* by metric and position in it */
    TRA_VECTOR(struct tra_otf2_channel) channels;
} tra_otf2_samples;

void tra_otf2_samples_add(tra_otf2_samples *self, uint64_t time, OTF2_MetricRef metric,
                          size_t count, const OTF2_Type *types, const OTF2_MetricValue *values);

/* Stores the values that were waiting for the next to end them. */
void tra_otf2_samples_finish(tra_otf2_samples *self);

void tra_otf2_samples_release(tra_otf2_samples *self);

#endif
