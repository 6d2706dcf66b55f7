/* The SQLite databases of AMD's profilers: RPD files, and those of rocprofv3 and
 * rocprofiler-systems (the SDK family). */
#ifndef TRA_FORMATS_ROCPD_ROCPD_H
#define TRA_FORMATS_ROCPD_ROCPD_H

#include "formats/format.h"

extern const tra_format tra_rocpd_format;

#endif
