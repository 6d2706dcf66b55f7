/* Reading an archive's global definitions. */
#ifndef TRA_FORMATS_OTF2_DEFINITIONS_H
#define TRA_FORMATS_OTF2_DEFINITIONS_H

#include "formats/otf2/archive.h"

/* Fills the archive's tables from the file at `path`, as far as that is whole. */
TRA_CHECKED tra_error *tra_otf2_read_definitions(tra_otf2_archive *archive, const char *path,
                                                 tra_diagnostics *diagnostics);

#endif
