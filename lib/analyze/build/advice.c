/* What compiling a header or a template once, instead of in every unit, would save.
 *
 * A name is avoidable if some row's action would spare it. It is covered if it is avoidable or ever
 * occurs under a covered name. An avoidable name is credited only with its time under names that
 * are not covered, so no time is in two rows.
 *
 * A header is avoidable if several units parse it. So is a function template that several units
 * instantiate, in two cases. If they also each emit it, `extern template` can spare it. If they are
 * exactly the units of a header, that header probably calls for it, and would hold it if
 * precompiled.
 */
#include "analyze/build/signatures.h"
#include "analyze/build/tables.h"
#include "base/text.h"

/* The children of one parent that are not avoidable, as a linked list. */
typedef struct child_link {
    uint32_t child, next; /* next is an index plus 1, or 0 */
} child_link;

/* The credit for the names of one store. Each array is by id. */
typedef struct estimate {
    const tra_cost_store *store;
    uint32_t limit;
    bool *is_avoidable, *is_covered;
    uint32_t *first_child;
    TRA_VECTOR(child_link) children;
    uint64_t *credit;
} estimate;

typedef struct adviser {
    tra_build *build;
    estimate headers, templates;
    uint64_t *taken_along; /* per header: the instantiations that it would hold */
    tra_map header_of;     /* by tra_cost's `unit_set`: the header with the most credit */
    tra_pool keys;         /* of the functions that can be extern */
    tra_pool stems;        /* of those keys: what precedes the arguments */
    tra_indexes functions; /* per key */
    tra_buffer name, other_name, key;
} adviser;

typedef struct row {
    const char *action;
    tra_text name;
    int64_t units;
    tra_int128 counted_ns, saving_ns, instantiations_ns;
    tra_text declaration;
} row;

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

static inline bool note_edge(estimate *self, tra_inclusion edge)
{
    if (self->is_avoidable[edge.child]) {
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
    if (self->is_avoidable[edge.child] && !self->is_covered[edge.parent])
        tra_add_time(&self->credit[edge.child], edge.time);
    return true;
}

static bool init_estimate(estimate *self, const tra_cost_store *store)
{
    self->store = store;
    self->limit = tra_cost_store_id_limit(store);
    self->is_avoidable = calloc(self->limit, sizeof *self->is_avoidable);
    self->is_covered = calloc(self->limit, sizeof *self->is_covered);
    self->first_child = calloc(self->limit, sizeof *self->first_child);
    self->credit = calloc(self->limit, sizeof *self->credit);
    return self->is_avoidable && self->is_covered && self->first_child && self->credit;
}

static void release_estimate(estimate *self)
{
    free(self->is_avoidable);
    free(self->is_covered);
    free(self->first_child);
    free(self->children.items);
    free(self->credit);
}

static bool give_credit(estimate *self)
{
    return each_edge(self, note_edge) && spread_cover(self) && each_edge(self, credit_edge);
}

/* NULL unless several units pay for it. */
static const tra_cost *shared_cost(const tra_cost_store *store, uint32_t id)
{
    const tra_cost *cost = tra_cost_store_cost(store, id);
    return cost && cost->units > 1 ? cost : NULL;
}

static bool has_more_credit(const estimate *self, uint32_t id, uint32_t other)
{
    if (self->credit[id] != self->credit[other])
        return self->credit[id] > self->credit[other];
    return tra_text_compare(tra_cost_store_key(self->store, id),
                            tra_cost_store_key(self->store, other)) < 0;
}

static bool estimate_headers(adviser *self)
{
    estimate *headers = &self->headers;
    for (uint32_t id = 0; id < headers->limit; id++)
        headers->is_avoidable[id] = shared_cost(headers->store, id) != NULL;
    bool ok = give_credit(headers);
    for (uint32_t id = 0; ok && id < headers->limit; id++) {
        if (!headers->credit[id])
            continue;
        uint32_t units = tra_cost_store_cost(headers->store, id)->unit_set;
        uint32_t other = tra_map_get(&self->header_of, units);
        if (other == TRA_NONE || has_more_credit(headers, id, other))
            ok = tra_map_put(&self->header_of, units, id);
    }
    return ok;
}

static tra_text stem_of(tra_text name)
{
    return tra_text_take_until(&name, '<');
}

/* Of overloads that share a key, the first by name stands for them. */
static bool find_emitted_functions(adviser *self)
{
    const tra_cost_store *store = &self->build->stores[TRA_FUNCTIONS];
    for (uint32_t id = 0, limit = tra_cost_store_id_limit(store); id < limit; id++) {
        tra_text symbol = shared_cost(store, id) ? tra_cost_store_key(store, id) : TRA_NO_TEXT;
        /* Spares demangling what is in the standard library. */
        if (!symbol.data || tra_text_starts_with(symbol, TRA_TEXT("_ZS")) ||
            tra_text_starts_with(symbol, TRA_TEXT("_ZNS")) ||
            tra_text_starts_with(symbol, TRA_TEXT("_ZNKS")))
            continue;
        tra_text signature = tra_name_in_store(self->build, TRA_FUNCTIONS, id, &self->name);
        if (!tra_can_be_extern(signature))
            continue;
        uint32_t key = tra_pool_add(
            &self->keys, tra_instantiation_key(&self->key, tra_qualified_name(signature)));
        if (!key || !tra_pool_add(&self->stems, stem_of(tra_buffer_text(&self->key))) ||
            !TRA_EXTEND(&self->functions, (size_t)key + 1))
            return false;
        uint32_t other = self->functions.items[key];
        if (!other || tra_text_compare(signature, tra_name_in_store(self->build, TRA_FUNCTIONS,
                                                                    other, &self->other_name)) < 0)
            self->functions.items[key] = id;
    }
    return true;
}

/* The id of the function that several units emit for a template, or 0. */
static uint32_t function_of(adviser *self, uint32_t template)
{
    tra_text name = tra_cost_store_key(self->templates.store, template);
    if (!self->functions.count || !tra_pool_find(&self->stems, stem_of(name)))
        return 0;
    return self->functions
        .items[tra_pool_find(&self->keys, tra_instantiation_key(&self->key, name))];
}

static bool estimate_templates(adviser *self)
{
    estimate *templates = &self->templates;
    for (uint32_t id = 0; id < templates->limit; id++) {
        const tra_cost *cost = shared_cost(templates->store, id);
        templates->is_avoidable[id] =
            cost && cost->parent &&
            (tra_map_get(&self->header_of, cost->unit_set) != TRA_NONE || function_of(self, id));
    }
    return give_credit(templates);
}

/* One unit's share of the work remains. */
static tra_int128 saving_of(tra_int128 counted, uint32_t units)
{
    return counted - counted / units;
}

static void put_templates(adviser *self, tra_table *table)
{
    for (uint32_t id = 0; id < self->templates.limit; id++) {
        uint64_t credit = self->templates.credit[id];
        if (!credit)
            continue;
        const tra_cost *cost = tra_cost_store_cost(self->templates.store, id);
        uint32_t function = function_of(self, id);
        if (!function) {
            tra_add_time(&self->taken_along[tra_map_get(&self->header_of, cost->unit_set)], credit);
            continue;
        }
        const tra_cost *emitted =
            tra_cost_store_cost(&self->build->stores[TRA_FUNCTIONS], function);
        tra_text signature = tra_name_in_store(self->build, TRA_FUNCTIONS, function, &self->name);
        tra_table_put_row(
            table,
            &(row){"extern template", tra_cost_store_key(self->templates.store, id), cost->units,
                   (tra_int128)credit + emitted->total,
                   saving_of(credit, cost->units) + saving_of(emitted->total, emitted->units),
                   credit, tra_extern_declaration(&self->other_name, signature)});
    }
}

static void put_headers(adviser *self, tra_table *table)
{
    for (uint32_t id = 0; id < self->headers.limit; id++) {
        if (!self->headers.credit[id])
            continue;
        tra_text name = tra_cost_store_key(self->headers.store, id);
        uint32_t units = tra_cost_store_cost(self->headers.store, id)->units;
        tra_int128 counted = (tra_int128)self->headers.credit[id] + self->taken_along[id];
        if (tra_is_in_project(self->build, name))
            tra_table_put_row(table, &(row){"precompile", name, units, counted,
                                            saving_of(counted, units), self->taken_along[id]});
    }
}

tra_table *tra_advice_table(const tra_table_request *request)
{
    static const tra_column_spec columns[] = {
        TRA_COLUMN(row, action, TRA_AS_TEXT),
        TRA_COLUMN(row, name, TRA_AS_TEXT),
        TRA_COLUMN(row, units, TRA_AS_COUNT),
        TRA_COLUMN(row, counted_ns, TRA_AS_DURATION),
        TRA_COLUMN(row, saving_ns, TRA_AS_DURATION),
        TRA_COLUMN(row, instantiations_ns, TRA_AS_DURATION, .visibility = TRA_SPARE),
        TRA_COLUMN(row, declaration, TRA_AS_TEXT, .visibility = TRA_HIDDEN),
    };
    tra_table *table = TRA_TABLE_OF(columns);
    if (!table)
        return NULL;
    adviser self = {.build = request->analysis};
    table->failed = !init_estimate(&self.headers, &self.build->stores[TRA_HEADERS]) ||
                    !init_estimate(&self.templates, &self.build->stores[TRA_TEMPLATES]) ||
                    !(self.taken_along = calloc(self.headers.limit, sizeof *self.taken_along)) ||
                    !estimate_headers(&self) || !find_emitted_functions(&self) ||
                    !estimate_templates(&self) || self.key.failed;
    if (!table->failed) {
        put_templates(&self, table);
        put_headers(&self, table);
    }
    table->failed |= self.name.failed || self.other_name.failed || self.key.failed;
    release_estimate(&self.headers);
    release_estimate(&self.templates);
    free(self.taken_along);
    tra_map_free(&self.header_of);
    tra_pool_free(&self.keys);
    tra_pool_free(&self.stems);
    free(self.functions.items);
    tra_buffer_free(&self.name);
    tra_buffer_free(&self.other_name);
    tra_buffer_free(&self.key);
    return table;
}

tra_table *tra_includes_table(const tra_table_request *request)
{
    static const tra_column_spec columns[] = {
        TRA_COLUMN(tra_include_saving, includer, TRA_AS_TEXT),
        TRA_COLUMN(tra_include_saving, line, TRA_AS_NUMBER),
        TRA_COLUMN(tra_include_saving, included, TRA_AS_TEXT),
        TRA_COLUMN(tra_include_saving, units, TRA_AS_COUNT),
        TRA_COLUMN(tra_include_saving, saving_ns, TRA_AS_DURATION),
    };
    tra_build *build = request->analysis;
    tra_table *table = TRA_TABLE_OF(columns);
    for (size_t i = 0; i < tra_includes_count(build->includes); i++) {
        tra_include_saving line = tra_includes_get(build->includes, i);
        if (line.saving_ns && line.units >= request->spec->variant &&
            tra_is_in_project(build, line.includer) &&
            (tra_pool_count(&build->project) || !tra_is_system_path(line.includer)))
            tra_table_put_row(table, &line);
    }
    return table;
}
