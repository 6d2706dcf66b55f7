/* Decodes one location: a tra_format's open(), step() and close(). */
#ifndef TRA_FORMATS_OTF2_LOCATION_H
#define TRA_FORMATS_OTF2_LOCATION_H

#include "formats/otf2/archive.h"

TRA_CHECKED tra_error *tra_otf2_location_open(const tra_otf2_archive *archive,
                                              const tra_otf2_location *location,
                                              tra_decoding *decoding, void **decoder);

TRA_CHECKED tra_error *tra_otf2_location_step(void *decoder);

void tra_otf2_location_close(void *decoder);

#endif
