#include "formats/otf2/clock.h"

#include <math.h>

tra_otf2_clock tra_otf2_clock_of(uint64_t resolution)
{
    const uint64_t second = 1000000000;
    uint64_t remainder = second % resolution;
    return (tra_otf2_clock){resolution, second / resolution, remainder,
                            (uint64_t)(((tra_uint128)remainder << 64) / resolution)};
}

uint64_t tra_otf2_correct_time(const tra_otf2_offsets *offsets, uint64_t time)
{
    if (offsets->count < 2)
        return time;
    size_t next = 1;
    while (next + 1 < offsets->count && offsets->items[next].time < time)
        next++;
    tra_otf2_offset from = offsets->items[next - 1], to = offsets->items[next];
    double slope = (double)((tra_int128)to.offset - from.offset) / (double)(to.time - from.time);
    double drift = rint(slope * (double)((tra_int128)time - from.time));
    return time + (uint64_t)from.offset + (fabs(drift) < 0x1p63 ? (uint64_t)(int64_t)drift : 0);
}
