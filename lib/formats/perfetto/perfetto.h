/* Perfetto's protobuf traces, as far as they hold track events. */
#ifndef TRA_FORMATS_PERFETTO_PERFETTO_H
#define TRA_FORMATS_PERFETTO_PERFETTO_H

#include "formats/format.h"

extern const tra_format tra_perfetto_format;

#endif
