/* The cycle dump that the Calyx profiler prints: each cycle's number, then its active stacks. */
#ifndef TRA_FORMATS_CYCLES_CALYX_H
#define TRA_FORMATS_CYCLES_CALYX_H

#include "formats/format.h"

extern const tra_format tra_calyx_format;

#endif
