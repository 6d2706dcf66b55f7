/* Descriptors whose closing leaves the host's file locks alone, and files that have no name.
 *
 * A POSIX lock belongs to a table of descriptors, and goes when any descriptor of its file is
 * closed in that table. So an input is opened and closed only by these functions:
 *
 * - On an isolated thread (base/workers.h) the table is not the host's, and no lock can be touched.
 *   Every file is recognised there, and databases, whose locks come and go at any moment, are only
 *   ever opened there (base/view.h).
 * - On other threads a descriptor is kept open for as long as its file may be locked by the host.
 *   The next reader of that file takes it over, so they do not pile up.
 */
#ifndef TRA_BASE_DESCRIPTOR_H
#define TRA_BASE_DESCRIPTOR_H

#include "base/error.h"

/* Opens a regular file for reading. Returns -1 and sets errno on failure. */
int tra_descriptor_open(const char *path);

/* Whether the host may have a lock on the file. Another library must then not be let open it. */
bool tra_descriptor_may_be_locked(int descriptor);

/* Takes any descriptor. */
void tra_descriptor_close(int descriptor);

/* Closes the kept descriptors whose files are no longer locked. */
void tra_descriptor_close_kept(void);

/* Reads at `offset`, or from where a pipe stands if that is negative. `size` is 0 at the end. */
TRA_CHECKED tra_error *tra_descriptor_read(const char *name, int descriptor, int64_t offset,
                                           void *into, size_t capacity, size_t *size);

/* Writes all of the bytes. */
TRA_CHECKED tra_error *tra_descriptor_write(const char *name, int descriptor, tra_text bytes);

/* Makes a file in `folder` that has no name, and so vanishes however the process ends. Returns -1
 * and sets errno on failure. */
int tra_create_unnamed(const char *folder, unsigned mode);

/* The same in the folder for temporary files, which is returned in `folder` for messages. */
TRA_CHECKED tra_error *tra_create_temporary(const char **folder, int *descriptor);

#endif
