/* Whether one rank is to blame for the waiting, in MPI's calls or in a GPU's collectives. */
#ifndef TRA_ANALYZE_GROUP_CAUSES_H
#define TRA_ANALYZE_GROUP_CAUSES_H

#include "base/common.h"

/* The two longest times that ranks made others wait. Zero it to start. */
typedef struct tra_causes {
    tra_int128 most, second;
} tra_causes;

/* Takes in what a rank caused, and says whether that is more than any before it. */
static inline bool tra_causes_add(tra_causes *causes, tra_int128 time)
{
    if (time > causes->most) {
        *causes = (tra_causes){time, causes->most};
        return true;
    }
    causes->second = time > causes->second ? time : causes->second;
    return false;
}

/* It caused two thirds of all the waiting, or twice its even share. Among many ranks some reach
 * that by chance, but then so do others: it must have a tenth of all, or twice the second's. */
static inline bool tra_cause_stands_out(tra_causes causes, tra_int128 waited, int64_t ranks)
{
    return causes.most && causes.most * tra_max(ranks, 3) >= 2 * waited &&
           (10 * causes.most >= waited || causes.most >= 2 * causes.second);
}

#endif
