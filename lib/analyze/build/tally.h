/* One unit's charges to one ledger. A zeroed tally is empty, and each is reused from unit to unit.
 */
#ifndef TRA_ANALYZE_BUILD_TALLY_H
#define TRA_ANALYZE_BUILD_TALLY_H

#include "analyze/build/ledger.h"

typedef struct tra_tally {
    TRA_VECTOR(tra_charge) charges;
    TRA_VECTOR(tra_inclusion) edges;
    tra_map by_id;
    tra_pool keys;
    TRA_VECTOR(tra_query) queries;
} tra_tally;

/* A tally is filled in just one of the next three ways. */

/* The index of a new charge to `id`; TRA_NONE when out of memory. */
uint32_t tra_tally_add(tra_tally *tally, uint32_t id);

/* The same, unless there is a charge to `id` already. */
uint32_t tra_tally_find(tra_tally *tally, uint32_t id);

/* The same for a key whose id is not known yet. Call tra_tally_resolve() after the last. */
uint32_t tra_tally_find_key(tra_tally *tally, tra_text key);

TRA_CHECKED bool tra_tally_resolve(tra_tally *tally, tra_ledger *ledger, tra_indexes *scratch);

void tra_tally_clear(tra_tally *tally);
void tra_tally_free(tra_tally *tally);

#endif
