/* The SQLite databases of AMD's profilers: RPD files, and those of rocprofv3 and
 * rocprofiler-systems (the SDK family). */
#ifndef TRA_FORMATS_ROCPD_ROCPD_H
#define TRA_FORMATS_ROCPD_ROCPD_H

#include "formats/format.h"

#define TRA_ROCPD_TITLE "a rocpd database"

extern const tra_format tra_rocpd_format;

/* Look-alikes: other outputs of AMD's profilers. */
extern const tra_format tra_rocprof_compute_format, tra_first_rocprof_format;

#endif
