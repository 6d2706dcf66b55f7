/* What hardware counters advanced by within each region.
 *
 * A counter that counts from the start, in a class that is recorded just before every Enter and
 * Leave, gives a span two arguments: NAME, the difference, and self:NAME, that less its children's.
 */
#ifndef TRA_FORMATS_OTF2_COUNTERS_H
#define TRA_FORMATS_OTF2_COUNTERS_H

#include "formats/otf2/archive.h"

/* Set the first two fields of a zeroed one to begin. Lack of memory is noted in the trace. */
typedef struct tra_otf2_counters {
    const tra_otf2_archive *archive;
    tra_trace *trace;

    tra_map numbers; /* in `list`, by metric and position in it */
    TRA_VECTOR(struct tra_otf2_counter) list;
    TRA_VECTOR(struct tra_otf2_counted_region) open;
    TRA_VECTOR(struct tra_otf2_count) counts; /* per open region, one for each counter */
    tra_buffer arguments;
} tra_otf2_counters;

void tra_otf2_counters_read(tra_otf2_counters *self, OTF2_MetricRef metric, size_t count,
                            const OTF2_Type *types, const OTF2_MetricValue *values);

/* Takes an Enter or a Leave. For a Leave it gives the packed arguments, until the next call. */
tra_text tra_otf2_counters_pass(tra_otf2_counters *self, bool is_enter, OTF2_RegionRef region);

void tra_otf2_counters_release(tra_otf2_counters *self);

#endif
