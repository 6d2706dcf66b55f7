/* Frames a file of events or definitions as it is read from disk. */
#ifndef TRA_FORMATS_OTF2_FILE_H
#define TRA_FORMATS_OTF2_FILE_H

#include "base/diagnostics.h"
#include "formats/otf2/anchor.h"
#include "formats/otf2/framing.h"

typedef struct tra_otf2_file {
    tra_otf2_framing framing;
    const char *path; /* borrowed */
    int descriptor;
    uint8_t *chunk; /* NULL unless open */
} tra_otf2_file;

/* Close the file even if this fails. */
TRA_CHECKED tra_error *tra_otf2_file_open(tra_otf2_file *self, const char *path,
                                          tra_otf2_content content, const tra_otf2_anchor *anchor);

/* Frames the next chunk of an unfinished file. */
TRA_CHECKED tra_error *tra_otf2_file_advance(tra_otf2_file *self);

/* Frames a whole file, and closes it. */
TRA_CHECKED tra_error *tra_otf2_file_frame(tra_otf2_file *self, const char *path,
                                           tra_otf2_content content, const tra_otf2_anchor *anchor);

/* Warns if the file is cut or damaged, saying what the `outcome` is. */
void tra_otf2_file_warn(const tra_otf2_file *self, tra_diagnostics *diagnostics,
                        const char *outcome);

void tra_otf2_file_close(tra_otf2_file *self);

/* Opens a file that libotf2 is about to open and close too, or fails if the host may have it
 * locked. */
TRA_CHECKED tra_error *tra_otf2_open_unlocked(const char *path, int *descriptor);

#endif
