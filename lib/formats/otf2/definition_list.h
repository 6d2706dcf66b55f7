/* An archive's global definitions as it states them, for those who ask to see them. */
#ifndef TRA_FORMATS_OTF2_DEFINITION_LIST_H
#define TRA_FORMATS_OTF2_DEFINITION_LIST_H

#include "formats/otf2/archive.h"

/* Reads the definitions of an open archive again, since it keeps only what decoding needs. */
TRA_CHECKED tra_error *tra_otf2_list_definitions(const tra_otf2_archive *archive,
                                                 tra_definition_sink sink);

#endif
