#include "analyze/build/tables.h"
#include "base/text.h"
#include "table/top.h"

enum measure {
    BY_COUNT,
    BY_TOTAL,
    BY_SELF,
    BY_OUTER,
    BY_UNITS,
    MEASURE_COUNT
};

/* How one store becomes a table. */
typedef struct layout {
    tra_build *build;
    tra_subject subject;
    void (*put_row)(struct layout *self, uint32_t id, const tra_cost *cost);
    tra_table *table;
    enum measure measure;
    bool tests_project;
    tra_buffer text;
    tra_map locations; /* by template: an id in TRA_LOCATIONS */
} layout;

/* MEASURE_COUNT for any other column. */
static enum measure measure_of(const char *column)
{
    static const char *const names[] = {"count", "total_ns", "self_ns", "outer_ns", "units"};
    enum measure measure = BY_COUNT;
    while (measure < MEASURE_COUNT && strcmp(names[measure], column) != 0)
        measure++;
    return measure;
}

static uint32_t id_at(tra_text ids, size_t index)
{
    uint32_t id;
    memcpy(&id, ids.data + index * sizeof id, sizeof id);
    return id;
}

/* A chain is the project's if the header at its end is. */
static bool is_of_project(const layout *self, uint32_t id)
{
    const tra_cost_store *stores = self->build->stores;
    if (self->subject == TRA_CHAINS) {
        tra_text ids = tra_cost_store_key(&stores[TRA_CHAINS], id);
        id = id_at(ids, ids.size / sizeof id - 1);
    }
    return tra_is_in_project(self->build, tra_cost_store_key(&stores[TRA_HEADERS], id));
}

/* INT64_MIN for an entry that gets no row. */
static inline int64_t score_of(const void *context, uint32_t id)
{
    const layout *self = context;
    const tra_cost_store *store = &self->build->stores[self->subject];
    const tra_cost *cost = tra_cost_store_cost(store, id);
    if (!cost || !cost->count || (TRA_UNLIKELY(self->tests_project) && !is_of_project(self, id)))
        return INT64_MIN;
    uint64_t sums[MEASURE_COUNT + 1] = {cost->count, cost->total, cost->self, cost->outer,
                                        cost->units};
    return tra_score_of_sum(sums[self->measure]);
}

static tra_table *fill(layout *self, const tra_table_request *request)
{
    if (!self->table)
        return NULL;
    const tra_cost_store *store = &self->build->stores[self->subject];
    tra_row_order order = tra_request_order(request, self->table);
    self->tests_project = tra_pool_count(&self->build->project) &&
                          (self->subject == TRA_CHAINS || self->subject == TRA_HEADERS);
    self->measure = measure_of(order.column);
    uint32_t limit = tra_cost_store_id_limit(store);
    int64_t cutoff, top = self->measure < MEASURE_COUNT ? order.top : 0;
    self->table->failed |= !tra_top_cutoff(limit, top, score_of, self, &cutoff);
    for (uint32_t id = 0; id < limit; id++) {
        int64_t score = score_of(self, id);
        if (score == INT64_MIN)
            continue;
        if (tra_score_makes_row(score, cutoff))
            self->put_row(self, id, tra_cost_store_cost(store, id));
        else
            self->table->omitted_rows++;
    }
    self->table->failed |= self->text.failed;
    tra_buffer_free(&self->text);
    tra_map_free(&self->locations);
    return self->table;
}

static bool has_codegen(tra_subject subject)
{
    return subject == TRA_FUNCTIONS || subject == TRA_FUNCTION_SETS;
}

/* Of several places for one name, the first by its bytes is given. */
static bool find_locations(layout *self)
{
    const tra_cost_store *store = &self->build->stores[TRA_LOCATIONS];
    for (uint32_t id = 0, limit = tra_cost_store_id_limit(store); id < limit; id++) {
        if (!tra_cost_store_cost(store, id))
            continue;
        tra_text key = tra_cost_store_key(store, id);
        uint32_t other = tra_map_get(&self->locations, id_at(key, 0));
        if ((other == TRA_NONE || tra_text_compare(key, tra_cost_store_key(store, other)) < 0) &&
            !tra_map_put(&self->locations, id_at(key, 0), id))
            return false;
    }
    return true;
}

static void put_location(layout *self, uint32_t template)
{
    uint32_t id = tra_map_get(&self->locations, template);
    tra_text key =
        id == TRA_NONE ? TRA_NO_TEXT : tra_cost_store_key(&self->build->stores[TRA_LOCATIONS], id);
    tra_table_put_text(self->table, key.data ? tra_text_after(key, sizeof(tra_location)) : key);
    tra_table_put_int(self->table, key.data && id_at(key, 1) ? id_at(key, 1) : TRA_NULL_INT);
}

static void put_costs(layout *self, uint32_t id, const tra_cost *cost)
{
    const tra_shard *shard = &self->build->stores[self->subject].shards[id % TRA_SHARDS];
    if (self->subject == TRA_FUNCTIONS && self->build->is_digest_only)
        tra_table_put_text(self->table,
                           tra_name_in_store(self->build, TRA_FUNCTIONS, id, &self->text));
    else
        tra_table_put_pooled(self->table, &shard->keys, id / TRA_SHARDS);
    tra_table_put_sum(self->table, cost->count);
    tra_table_put_sum(self->table, cost->total);
    tra_table_put_sum(self->table, cost->self);
    tra_table_put_sum(self->table, cost->outer);
    tra_table_put_int(self->table, cost->units);
    if (has_codegen(self->subject))
        tra_table_put_sum(self->table, cost->part);
    if (self->subject == TRA_FUNCTIONS)
        tra_table_put_text(self->table,
                           tra_unit_source(self->build, cost->first_unit, &self->text));
    if (self->subject == TRA_TEMPLATES)
        put_location(self, id);
}

tra_table *tra_costs_table(const tra_table_request *request)
{
    tra_subject subject = (tra_subject)request->spec->variant;
    /* Functions do not nest, so their three times are equal. */
    tra_visibility nested = has_codegen(subject) ? TRA_HIDDEN : TRA_SHOWN;
    tra_column_spec columns[] = {
        {"name", TRA_AS_TEXT},
        {"count", TRA_AS_COUNT},
        {"total_ns", TRA_AS_DURATION},
        {"self_ns", TRA_AS_DURATION, nested},
        {"outer_ns", TRA_AS_DURATION, nested},
        {"units", TRA_AS_COUNT},
        {"codegen_ns", TRA_AS_DURATION},
        {"source", TRA_AS_TEXT, TRA_SPARE},
    };
    size_t count = TRA_COUNT(columns) - 2 + has_codegen(subject) + (subject == TRA_FUNCTIONS);
    if (subject == TRA_TEMPLATES) {
        columns[count++] = (tra_column_spec){"file", TRA_AS_TEXT, TRA_SPARE};
        columns[count++] = (tra_column_spec){"line", TRA_AS_NUMBER, TRA_SPARE};
    }
    layout self = {request->analysis, subject, put_costs, tra_table_new(columns, count)};
    if (self.table && subject == TRA_TEMPLATES)
        self.table->failed = !find_locations(&self);
    return fill(&self, request);
}

/* Two cells: the chain by base names, outermost first, and the whole path of its first header. */
static void put_chain(layout *self, tra_text ids)
{
    const tra_cost_store *headers = &self->build->stores[TRA_HEADERS];
    self->text.size = 0;
    for (size_t i = 0; i < ids.size / sizeof(uint32_t); i++) {
        uint32_t id = id_at(ids, i);
        tra_buffer_add_string(&self->text, i ? " > " : "");
        tra_buffer_add_text(&self->text,
                            id ? tra_path_base(tra_cost_store_key(headers, id)) : TRA_TEXT("..."));
    }
    tra_table_put_text(self->table, ids.size ? tra_buffer_text(&self->text) : TRA_NO_TEXT);
    tra_table_put_text(self->table,
                       ids.size ? tra_cost_store_key(headers, id_at(ids, 0)) : TRA_NO_TEXT);
}

static void put_inclusion(layout *self, uint32_t id, const tra_cost *cost)
{
    tra_text ids = tra_cost_store_key(&self->build->stores[TRA_CHAINS], id);
    ids.size -= sizeof(uint32_t);
    tra_table_put_text(self->table, tra_cost_store_key(&self->build->stores[TRA_HEADERS],
                                                       id_at(ids, ids.size / sizeof(uint32_t))));
    put_chain(self, ids);
    tra_table_put_sum(self->table, cost->count);
    tra_table_put_sum(self->table, cost->total);
    tra_table_put_int(self->table, cost->units);
}

tra_table *tra_chains_table(const tra_table_request *request)
{
    static const tra_column_spec columns[] = {
        {"name", TRA_AS_TEXT},   {"via", TRA_AS_TEXT},          {"root", TRA_AS_TEXT, TRA_HIDDEN},
        {"count", TRA_AS_COUNT}, {"total_ns", TRA_AS_DURATION}, {"units", TRA_AS_COUNT},
    };
    return fill(&(layout){request->analysis, TRA_CHAINS, put_inclusion, TRA_TABLE_OF(columns)},
                request);
}

static void put_explanation(layout *self, uint32_t id, const tra_cost *cost)
{
    const tra_cost_store *stores = self->build->stores;
    tra_text key = tra_cost_store_key(&stores[TRA_EXPLANATIONS], id);
    tra_explanation head;
    memcpy(&head, key.data, sizeof head);
    tra_text ids = {key.data + sizeof head, key.size - sizeof head};
    tra_table_put_string(self->table, head.subject == TRA_HEADERS     ? "header"
                                      : head.subject == TRA_TEMPLATES ? "template"
                                                                      : "template_set");
    tra_table_put_text(self->table, tra_cost_store_key(&stores[head.subject], head.id));
    tra_table_put_text(self->table, tra_unit_name(self->build->job, head.unit));
    if (head.subject == TRA_HEADERS) {
        put_chain(self, ids);
    } else {
        tra_text root =
            ids.size ? tra_cost_store_key(&stores[TRA_TEMPLATES], id_at(ids, 0)) : TRA_NO_TEXT;
        tra_table_put_text(self->table, root);
        tra_table_put_text(self->table, root);
    }
    tra_table_put_sum(self->table, cost->count);
    tra_table_put_sum(self->table, cost->total);
}

tra_table *tra_explain_table(const tra_table_request *request)
{
    static const tra_column_spec columns[] = {
        {"kind", TRA_AS_TEXT, TRA_SPARE},
        {"name", TRA_AS_TEXT},
        {"unit", TRA_AS_TEXT},
        {"via", TRA_AS_TEXT},
        {"root", TRA_AS_TEXT, TRA_HIDDEN},
        {"count", TRA_AS_COUNT},
        {"total_ns", TRA_AS_DURATION},
    };
    return fill(
        &(layout){request->analysis, TRA_EXPLANATIONS, put_explanation, TRA_TABLE_OF(columns)},
        request);
}
