/* The CSV and JSON files of rocprofv3. */
#ifndef TRA_FORMATS_ROCPROF_ROCPROF_H
#define TRA_FORMATS_ROCPROF_ROCPROF_H

#include "formats/format.h"

extern const tra_format tra_rocprof_csv_format, tra_rocprof_json_format;

/* Look-alikes: CSV files of AMD's profilers that hold no events that are read. */
extern const tra_format tra_rocprof_totals_format, tra_rocprof_other_csv_format,
    tra_first_rocprof_csv_format;

#endif
