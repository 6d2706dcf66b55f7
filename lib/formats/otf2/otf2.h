/* OTF2 archives, from Score-P, rocprofv3 and others. A part is a location. */
#ifndef TRA_FORMATS_OTF2_OTF2_H
#define TRA_FORMATS_OTF2_OTF2_H

#include "formats/format.h"

extern const tra_format tra_otf2_format;

#endif
