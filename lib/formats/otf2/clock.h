/* From an archive's ticks to nanoseconds. */
#ifndef TRA_FORMATS_OTF2_CLOCK_H
#define TRA_FORMATS_OTF2_CLOCK_H

#include "base/vector.h"

/* A tick lasts whole + remainder / resolution nanoseconds. */
typedef struct tra_otf2_clock {
    uint64_t resolution, whole, remainder;
    uint64_t fraction; /* remainder / resolution in units of 2^-64, rounded down */
} tra_otf2_clock;

/* `resolution`, in ticks per second, is not 0. */
tra_otf2_clock tra_otf2_clock_of(uint64_t resolution);

/* floor(ticks * 1e9 / resolution), without the cost of a division. */
static inline tra_uint128 tra_otf2_nanoseconds(const tra_otf2_clock *clock, uint64_t ticks)
{
    /* The estimate is exact or one short. */
    uint64_t part = (uint64_t)((tra_uint128)ticks * clock->fraction >> 64);
    part += (tra_uint128)ticks * clock->remainder - (tra_uint128)part * clock->resolution >=
            clock->resolution;
    return (tra_uint128)ticks * clock->whole + part;
}

/* How far a location's clock was from the archive's at some time. */
typedef struct tra_otf2_offset {
    uint64_t time;
    int64_t offset;
} tra_otf2_offset;

typedef TRA_VECTOR(tra_otf2_offset) tra_otf2_offsets;

/* A location's time on the archive's clock, as libotf2 gives it for the events that it delivers.
 * The offsets are in strictly rising order of time. */
uint64_t tra_otf2_correct_time(const tra_otf2_offsets *offsets, uint64_t time);

#endif
