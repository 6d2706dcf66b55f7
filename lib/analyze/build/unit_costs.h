/* One unit's charges to one store. Zero it to start; it is reused from unit to unit.
 */
#ifndef TRA_ANALYZE_BUILD_UNIT_COSTS_H
#define TRA_ANALYZE_BUILD_UNIT_COSTS_H

#include "analyze/build/cost_store.h"

typedef struct tra_unit_costs {
    TRA_VECTOR(tra_charge) charges;
    TRA_VECTOR(tra_inclusion) edges;
    tra_map by_id;
    tra_pool keys;
    TRA_VECTOR(tra_query) queries;
} tra_unit_costs;

/* It is filled in just one of the next three ways. */

/* The index of a new charge to `id`; TRA_NONE when out of memory. */
uint32_t tra_unit_costs_add(tra_unit_costs *costs, uint32_t id);

/* The same, unless there is a charge to `id` already. */
uint32_t tra_unit_costs_find(tra_unit_costs *costs, uint32_t id);

/* The same for a key whose id is not known yet. Call tra_unit_costs_resolve() after the last. */
uint32_t tra_unit_costs_find_key(tra_unit_costs *costs, tra_text key);

TRA_CHECKED bool tra_unit_costs_resolve(tra_unit_costs *costs, tra_cost_store *store,
                                        tra_indexes *scratch);

void tra_unit_costs_clear(tra_unit_costs *costs);
void tra_unit_costs_release(tra_unit_costs *costs);

#endif
