/* Reads a trace in memory as if it were a file, so that every analysis takes both alike. */
#ifndef TRA_FORMATS_MEMORY_MEMORY_H
#define TRA_FORMATS_MEMORY_MEMORY_H

#include "formats/format.h"

extern const tra_format tra_memory_format;

#endif
