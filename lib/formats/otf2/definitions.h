/* Reading an archive's global definitions. */
#ifndef TRA_FORMATS_OTF2_DEFINITIONS_H
#define TRA_FORMATS_OTF2_DEFINITIONS_H

#include "formats/otf2/archive.h"

/* Fills the archive's tables from the file at `path`, as far as that is whole. */
TRA_CHECKED tra_error *tra_otf2_read_definitions(tra_otf2_archive *archive, const char *path,
                                                 tra_diagnostics *diagnostics);

/* One reading of the first `count` global definitions, which framing has found whole. */
typedef struct tra_otf2_definition_reading {
    const char *path; /* for errors */
    uint64_t count;
    /* A callback interrupts only when memory runs out. */
    void (*set_callbacks)(OTF2_GlobalDefReaderCallbacks *callbacks);
    void *context;

    uint64_t done;
    bool is_damaged; /* the definition after those done */
} tra_otf2_definition_reading;

TRA_CHECKED tra_error *tra_otf2_visit_definitions(const tra_otf2_archive *archive,
                                                  tra_otf2_definition_reading *reading);

#endif
