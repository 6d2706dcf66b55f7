/* Reading a file at any offset, from any thread, with no descriptor in the host's table.
 *
 * An isolated thread opens the file, maps it and closes it. The kernel copies bytes out of the
 * mapping, so a file that shrinks gives a short read and not SIGBUS. Where the system allows none
 * of this, the view holds a descriptor, with the lesser guarantee of base/descriptor.h.
 */
#ifndef TRA_BASE_VIEW_H
#define TRA_BASE_VIEW_H

#include "base/error.h"

typedef struct tra_byte_range {
    int64_t start, size;
} tra_byte_range;

/* A zeroed view is closed, and empty. */
typedef struct tra_view {
    enum {
        TRA_VIEW_CLOSED,
        TRA_VIEW_MEMORY,
        TRA_VIEW_MAPPING,
        TRA_VIEW_DESCRIPTOR,
        TRA_VIEW_BORROWED_DESCRIPTOR,
    } type;
    int64_t size;
    const char *bytes;
    int descriptor;
    int64_t start;     /* of a borrowed descriptor */
    bool is_contended; /* the lock that was asked for is held by a writer */
} tra_view;

/* Unless `shared` is empty, tries to lock those bytes for reading until the view is closed. The
 * lock is the view's own, and apart from any of the host's. Returns an errno value, or 0. */
TRA_CHECKED int tra_view_open(tra_view *view, const char *path, tra_byte_range shared);

/* Takes over the descriptor of a temporary file. */
tra_view tra_view_of_temporary(int descriptor);

/* Returns how many bytes were read, fewer only at the end; or -1. Each reader has its own
 * `position`, which starts at 0, so that the pages it leaves behind can be let go. */
int64_t tra_view_read(const tra_view *view, int64_t *position, int64_t offset, void *into,
                      size_t size);

void tra_view_close(tra_view *view);

#endif
