/* Counts the whole records of a file of events or definitions, a chunk at a time.
 *
 * libotf2 does not notice where a file ends: past a cut it decodes whatever its buffers held
 * before, often for ever. So it is asked for no more records than were found here.
 */
#ifndef TRA_FORMATS_OTF2_FRAMING_H
#define TRA_FORMATS_OTF2_FRAMING_H

#include "base/common.h"

enum {
    /* The size of a file with no records. */
    TRA_OTF2_EMPTY_FILE_BYTES = 20
};

typedef enum tra_otf2_content {
    TRA_OTF2_EVENTS,
    TRA_OTF2_GLOBAL_DEFINITIONS,
    TRA_OTF2_LOCAL_DEFINITIONS,
} tra_otf2_content;

typedef enum tra_otf2_state {
    TRA_OTF2_UNFINISHED,
    TRA_OTF2_WHOLE,
    TRA_OTF2_CUT,
    TRA_OTF2_DAMAGED,
} tra_otf2_state;

typedef struct tra_otf2_progress {
    uint64_t records;
    uint64_t time; /* of the last of them, if events, before any clock correction */
} tra_otf2_progress;

/* Set the first four fields of a zeroed one to begin. */
typedef struct tra_otf2_framing {
    tra_otf2_content content;
    int64_t file_size, chunk_size;
    bool is_newer; /* see tra_otf2_anchor */

    tra_otf2_state state;
    int64_t offset;         /* of the next chunk, or of the fault */
    const char *fault;      /* if damaged */
    tra_otf2_progress safe; /* what libotf2 may read */
    tra_otf2_progress seen; /* further, while the latest time has yet to be borne out by the next */
} tra_otf2_framing;

/* Takes the chunk at `offset`, which is shorter than `chunk_size` only at the end of the file. */
void tra_otf2_frame_chunk(tra_otf2_framing *self, const uint8_t *chunk, size_t size);

#endif
