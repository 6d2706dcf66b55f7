/* What a thread was doing when, in a few bytes for each call of MPI.
 *
 * The window and the critical path are known only after the last part, and both begin and end at
 * such calls. So between two of them it is enough to keep the sum for each name: the stretches
 * read back there have the right lengths, but are not in their true order.
 */
#ifndef TRA_ANALYZE_MPI_PROFILE_H
#define TRA_ANALYZE_MPI_PROFILE_H

#include "base/varint.h"
#include "model/trace.h"
#include "model/window.h"

typedef struct tra_stretch {
    int64_t start, end;
    uint32_t name; /* of the innermost span; 0 outside any */
    bool is_in_mpi;
} tra_stretch;

/* Zero it to start. It holds the profiles of all threads, one after another. */
typedef struct tra_profiles {
    tra_buffer packed;

    /* About the thread at hand. */
    const tra_window *window; /* the user's, across whose edges nothing is summed; or NULL */
    bool keeps_gaps;          /* the time outside any span keeps its place too */
    int64_t now;
    bool is_in_window;
    TRA_VECTOR(uint64_t) sums; /* per name, since the last stretch that kept its place */
    tra_indexes summed;        /* those names */
} tra_profiles;

/* One thread's. */
typedef struct tra_profile {
    size_t first, end; /* in `packed` */
    int64_t start;
} tra_profile;

tra_profile tra_profiles_begin(tra_profiles *profiles, int64_t start, const tra_window *window,
                               bool keeps_gaps);

/* Stretches come in order of time. Lack of memory is noted in `packed`. */
void tra_profiles_add(tra_profiles *profiles, int64_t start, int64_t end, uint32_t name,
                      bool is_in_mpi);

void tra_profiles_end(tra_profiles *profiles, tra_profile *profile);

/* Takes the first stretch off a copy of a profile; false at its end. */
static inline bool tra_profile_next(const tra_profiles *profiles, tra_profile *rest,
                                    tra_stretch *stretch)
{
    if (rest->first == rest->end)
        return false;
    const char *at = profiles->packed.data + rest->first;
    uint64_t what = tra_varint_take(&at), length = tra_varint_take(&at);
    *stretch = (tra_stretch){rest->start, (int64_t)((uint64_t)rest->start + length),
                             (uint32_t)(what >> 1), what & 1};
    rest->first = (size_t)(at - profiles->packed.data);
    rest->start = stretch->end;
    return true;
}

void tra_profiles_release(tra_profiles *profiles);

#endif
