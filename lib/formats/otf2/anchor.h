/* The anchor file. libotf2 leaks when it refuses one, so it is given only those accepted here. */
#ifndef TRA_FORMATS_OTF2_ANCHOR_H
#define TRA_FORMATS_OTF2_ANCHOR_H

#include "base/error.h"
#include "formats/otf2/recognize.h"

/* Its texts are NUL-terminated, and point into the file's bytes. */
typedef struct tra_otf2_anchor {
    uint8_t version[3];
    bool is_newer; /* than libotf2, so it may hold what that does not know */
    uint64_t event_chunk_size, definition_chunk_size;
    uint64_t definition_count;
    tra_text machine, creator, description;
    tra_text properties; /* a name and a value in turn, each ending in NUL */
} tra_otf2_anchor;

TRA_CHECKED tra_error *tra_otf2_parse_anchor(const char *path, tra_text bytes,
                                             tra_otf2_anchor *anchor);

/* Takes the first property off the list; false at the end. */
bool tra_otf2_next_property(tra_text *properties, tra_text *name, tra_text *value);

#endif
