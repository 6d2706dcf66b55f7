/* What compiling a template or a header once, instead of in every unit, would save.
 *
 * A name is shared if several units pay for it. It is covered if it is shared or ever occurs under
 * a covered name. A shared name is credited only with its time under names that are not covered, so
 * no time is in two rows.
 */
#include "analyze/build/tables.h"
#include "table/top.h"

/* The unshared children of one parent, as a linked list. */
typedef struct child_link {
    uint32_t child, next; /* next is an index plus 1, or 0 */
} child_link;

typedef struct estimate {
    const tra_cost_store *store;
    const char *action;
    uint32_t limit;
    bool *is_covered;
    uint32_t *first_child;
    TRA_VECTOR(child_link) children;
    uint64_t *credit;
} estimate;

typedef bool edge_fn(estimate *self, tra_inclusion edge);

static TRA_ALWAYS_INLINE bool each_edge(estimate *self, edge_fn visit)
{
    for (uint32_t number = 0; number < TRA_SHARDS; number++) {
        const tra_shard *shard = &self->store->shards[number];
        for (uint32_t i = 1; i < shard->entries.count; i++) {
            const tra_cost *cost = &shard->entries.items[i].cost;
            if (cost->parent &&
                !visit(self, (tra_inclusion){i * TRA_SHARDS + number, cost->parent, cost->part}))
                return false;
        }
        for (size_t i = 0; i < shard->edges.count; i++)
            if (!visit(self, shard->edges.items[i]))
                return false;
    }
    return true;
}

static inline bool is_shared(const estimate *self, uint32_t id)
{
    return tra_cost_store_cost(self->store, id)->units > 1;
}

static inline bool note_edge(estimate *self, tra_inclusion edge)
{
    if (is_shared(self, edge.child)) {
        self->is_covered[edge.child] = true;
        return true;
    }
    if (!TRA_PUSH(&self->children, (child_link){edge.child, self->first_child[edge.parent]}))
        return false;
    self->first_child[edge.parent] = (uint32_t)self->children.count;
    return true;
}

static bool spread_cover(estimate *self)
{
    tra_indexes pending = {0};
    bool ok = true;
    for (uint32_t id = 0; ok && id < self->limit; id++)
        if (self->is_covered[id] && self->first_child[id])
            ok = TRA_PUSH(&pending, id);
    while (ok && pending.count) {
        for (uint32_t at = self->first_child[pending.items[--pending.count]]; ok && at;) {
            child_link link = self->children.items[at - 1];
            if (!self->is_covered[link.child])
                ok = TRA_PUSH(&pending, link.child);
            self->is_covered[link.child] = true;
            at = link.next;
        }
    }
    free(pending.items);
    return ok;
}

static inline bool credit_edge(estimate *self, tra_inclusion edge)
{
    if (is_shared(self, edge.child) && !self->is_covered[edge.parent])
        tra_add_time(&self->credit[edge.child], edge.time);
    return true;
}

static bool work_out(estimate *self)
{
    self->limit = tra_cost_store_id_limit(self->store);
    self->is_covered = calloc(self->limit, sizeof *self->is_covered);
    self->first_child = calloc(self->limit, sizeof *self->first_child);
    self->credit = calloc(self->limit, sizeof *self->credit);
    bool ok = self->is_covered && self->first_child && self->credit && each_edge(self, note_edge) &&
              spread_cover(self) && each_edge(self, credit_edge);
    free(self->is_covered);
    free(self->first_child);
    free(self->children.items);
    return ok;
}

/* One unit's share of the work remains. */
static uint64_t saving_of(const estimate *self, uint32_t id)
{
    uint64_t credit = self->credit[id];
    return credit == UINT64_MAX ? credit
                                : credit - credit / tra_cost_store_cost(self->store, id)->units;
}

/* The items are the ids of one estimate, and then those of the next. */
static inline int64_t score_of(const void *context, uint32_t item)
{
    const estimate *self = context;
    if (item >= self->limit)
        item -= self++->limit;
    return self->credit[item] ? tra_score_of_sum(saving_of(self, item)) : INT64_MIN;
}

static void put_rows(tra_table *table, const estimate *self, int64_t cutoff)
{
    for (uint32_t id = 0; id < self->limit; id++) {
        if (!self->credit[id])
            continue;
        if (!tra_score_makes_row(score_of(self, id), cutoff)) {
            table->omitted_rows++;
            continue;
        }
        tra_table_put_string(table, self->action);
        tra_table_put_text(table, tra_cost_store_key(self->store, id));
        tra_table_put_int(table, tra_cost_store_cost(self->store, id)->units);
        tra_table_put_sum(table, self->credit[id]);
        tra_table_put_sum(table, saving_of(self, id));
    }
}

tra_table *tra_advice_table(const tra_table_request *request)
{
    const tra_build *build = request->analysis;
    static const tra_column_spec columns[] = {
        {"action", TRA_AS_TEXT},         {"name", TRA_AS_TEXT},          {"units", TRA_AS_COUNT},
        {"counted_ns", TRA_AS_DURATION}, {"saving_ns", TRA_AS_DURATION},
    };
    estimate estimates[] = {{&build->stores[TRA_HEADERS], "precompile"},
                            {&build->stores[TRA_TEMPLATES], "extern template"}};
    tra_table *table = TRA_TABLE_OF(columns);
    if (!table)
        return NULL;
    tra_row_order order = tra_request_order(request, table);
    int64_t top = strcmp(order.column, "saving_ns") == 0 ? order.top : 0, cutoff = 0;
    table->failed = !work_out(&estimates[0]) || !work_out(&estimates[1]) ||
                    !tra_top_cutoff((size_t)estimates[0].limit + estimates[1].limit, top, score_of,
                                    estimates, &cutoff);
    for (size_t i = 0; i < TRA_COUNT(estimates); i++) {
        if (!table->failed)
            put_rows(table, &estimates[i], cutoff);
        free(estimates[i].credit);
    }
    return table;
}
