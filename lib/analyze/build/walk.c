/* One pass through a compiler's trace in nesting order, charging each span to its names. */
#include "analyze/build/unit_scan.h"

enum {
    /* Of a longer include chain, only this many headers at each end are kept. */
    CHAIN_END = 32
};

/* What a span inherits from those around it. */
typedef struct setting {
    uint32_t root_template;     /* the outermost instantiation's id, or 0 */
    uint32_t function_template; /* the nearest function instantiation's id, or TRA_TOP_LEVEL */
    uint32_t header_frame;      /* of the nearest header, or 0 */
    uint32_t chain_size;
    bool in_compiler, in_frontend, in_backend, in_optimizer, in_function;
    bool in_unavoidable; /* a function template that parsing a header called for */
} setting;

typedef struct frame {
    tra_walk_frame walk;
    setting inside;
    int64_t length;
    bool is_header;
    /* Its open charges, or else the scan's `unused` ones, which spares a test for every span. */
    tra_charge *charges[2];
} frame;

static inline frame *frame_at(const tra_unit_scan *scan, uint32_t offset)
{
    return tra_walk_frame_at(&scan->walk, offset);
}

static inline tra_charge *open_charge(frame *self, size_t slot, tra_unit_costs *costs,
                                      uint32_t index)
{
    tra_charge *charge = &costs->charges.items[index];
    charge->cost.count++;
    tra_add_time(&charge->cost.total, (uint64_t)self->length);
    if (charge->open++ == 0)
        tra_add_time(&charge->cost.outer, (uint64_t)self->length);
    return self->charges[slot] = charge;
}

static inline void leave(void *context, void *left)
{
    (void)context;
    const frame *self = left;
    self->charges[0]->open--;
    self->charges[1]->open--;
}

/* A header gives up time only to headers, so that Clang 19's separate track changes nothing. What
 * rounding puts after its end goes to the header that included it. */
static void spend_in_headers(const tra_unit_scan *scan, uint32_t offset, tra_self_time time)
{
    while (offset && time.from < time.to) {
        const frame *header = frame_at(scan, offset);
        int64_t until = tra_max(time.from, tra_min(time.to, header->walk.end));
        tra_add_time(&header->charges[0]->cost.self,
                     (uint64_t)tra_filter_length(scan->visit->filter, time.from, until));
        time.from = until;
        offset = frame_at(scan, header->walk.parent)->inside.header_frame;
    }
}

static TRA_ALWAYS_INLINE void spend(void *context, void *running, tra_self_time time)
{
    const frame *self = running;
    for (size_t slot = 0; slot < 2; slot++)
        tra_add_time(&self->charges[slot]->cost.self, self->is_header ? 0 : (uint64_t)time.length);
    if (self->inside.header_frame)
        spend_in_headers(context, self->inside.header_frame, time);
}

/* Charges the span to the key that is being built, and empties that. */
static bool charge_key(tra_unit_scan *scan, tra_subject subject, const frame *self)
{
    tra_text key = {(const char *)scan->key.items, scan->key.count * sizeof(uint32_t)};
    uint32_t index = tra_unit_costs_find_key(&scan->costs[subject], key);
    scan->key.count = 0;
    if (index == TRA_NONE)
        return false;
    tra_cost *cost = &scan->costs[subject].charges.items[index].cost;
    cost->count++;
    tra_add_time(&cost->total, (uint64_t)self->length);
    return true;
}

static bool add_chain_to_key(tra_unit_scan *scan, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        bool skips = i == CHAIN_END && size > 2 * CHAIN_END + 1;
        if (!TRA_PUSH(&scan->key, skips ? 0 : scan->chain.items[i]))
            return false;
        if (skips)
            i = size - CHAIN_END - 1;
    }
    return true;
}

static bool start_explanation(tra_unit_scan *scan, tra_subject subject, const tra_charge *charge)
{
    tra_explanation head = {subject, charge->id, scan->file->unit};
    if (!TRA_EXTEND(&scan->key, sizeof head / sizeof(uint32_t)))
        return false;
    memcpy(scan->key.items, &head, sizeof head);
    return true;
}

static bool explain_template(tra_unit_scan *scan, tra_subject subject, const tra_charge *charge,
                             const frame *self)
{
    uint32_t root = self->inside.root_template;
    return charge->open > 1 ||
           (start_explanation(scan, subject, charge) && (!root || TRA_PUSH(&scan->key, root)) &&
            charge_key(scan, TRA_EXPLANATIONS, self));
}

/* `extern template` spares only the bodies of functions, and not those that parsing needs. */
static bool add_template_edge(tra_unit_scan *scan, frame *self, uint32_t id)
{
    setting *inside = &self->inside;
    if (inside->function_template == TRA_TOP_LEVEL && !inside->in_unavoidable)
        inside->in_unavoidable =
            tra_window_meets(&scan->in_headers, self->walk.span->start, self->walk.span->end);
    tra_inclusion edge = {id, inside->function_template, (uint64_t)self->length};
    inside->function_template = id;
    return inside->in_unavoidable || TRA_PUSH(&scan->costs[TRA_TEMPLATES].edges, edge);
}

static bool enter_template(tra_unit_scan *scan, frame *self, tra_clang_role role, bool is_kept)
{
    const tra_target *target = tra_lookup_target(&scan->templates, self->walk.span);
    if (!target)
        return true;
    tra_unit_costs *costs = &scan->costs[TRA_TEMPLATES];
    uint32_t id = costs->charges.items[target->charge].id;
    bool ok = true;
    if (is_kept) {
        const tra_charge *charge = open_charge(self, 0, costs, target->charge);
        if (target->is_explained)
            ok = explain_template(scan, TRA_TEMPLATES, charge, self);
        if (target->set_charge != TRA_NONE)
            charge = open_charge(self, 1, &scan->costs[TRA_TEMPLATE_SETS], target->set_charge);
        if (target->is_set_explained)
            ok = explain_template(scan, TRA_TEMPLATE_SETS, charge, self);
        if (ok && role == TRA_CLANG_FUNCTION_TEMPLATE && scan->build->wants_edges)
            ok = add_template_edge(scan, self, id);
    }
    if (!self->inside.root_template)
        self->inside.root_template = id;
    return ok;
}

static bool enter_header(tra_unit_scan *scan, frame *self, bool is_kept)
{
    const tra_target *target = tra_lookup_target(&scan->headers, self->walk.span);
    if (!target)
        return true;
    tra_unit_costs *costs = &scan->costs[TRA_HEADERS];
    setting *inside = &self->inside;
    size_t above = inside->chain_size;
    tra_inclusion edge = {costs->charges.items[target->charge].id,
                          above ? scan->chain.items[above - 1] : TRA_TOP_LEVEL,
                          (uint64_t)self->length};
    self->is_header = true;
    inside->header_frame = (uint32_t)((char *)self - scan->walk.frames);
    scan->chain.count = inside->chain_size++;
    if (!TRA_PUSH(&scan->chain, edge.child))
        return false;
    if (!is_kept)
        return true;

    const tra_charge *charge = open_charge(self, 0, costs, target->charge);
    if (target->is_explained && charge->open == 1 &&
        !(start_explanation(scan, TRA_HEADERS, charge) && add_chain_to_key(scan, above) &&
          charge_key(scan, TRA_EXPLANATIONS, self)))
        return false;
    if (scan->build->wants[TRA_CHAINS] &&
        !(add_chain_to_key(scan, above + 1) && charge_key(scan, TRA_CHAINS, self)))
        return false;
    return !scan->build->wants_edges || TRA_PUSH(&costs->edges, edge);
}

static void charge_function(tra_cost *cost, const frame *self, tra_clang_role role, bool is_first)
{
    cost->count += is_first;
    tra_add_time(&cost->total, (uint64_t)self->length);
    cost->self = cost->outer = cost->total;
    if (role == TRA_CLANG_CODEGEN)
        tra_add_time(&cost->part, (uint64_t)self->length);
}

/* Whatever runs within a function's outermost event is work on that function. */
static inline void enter_function(tra_unit_scan *scan, frame *self, tra_clang_role role)
{
    const tra_target *target = tra_lookup_target(&scan->functions, self->walk.span);
    if (!target || self->inside.in_function)
        return;
    self->inside.in_function = true;
    tra_cost *cost = &scan->costs[TRA_FUNCTIONS].charges.items[target->charge].cost;
    bool is_first = cost->count == 0;
    charge_function(cost, self, role, is_first);
    if (target->set_charge != TRA_NONE)
        charge_function(&scan->costs[TRA_FUNCTION_SETS].charges.items[target->set_charge].cost,
                        self, role, is_first);
}

/* `known` has the charge plus 1 for each id of `names` that was met, which spares hashing it. */
static inline bool enter_pass(tra_unit_scan *scan, frame *self, const tra_pool *names,
                              uint32_t name, tra_indexes *known)
{
    tra_unit_costs *costs = &scan->costs[TRA_PASSES];
    if (!scan->build->wants[TRA_PASSES] || !name)
        return true;
    if (!TRA_EXTEND_AHEAD(known, (size_t)name + 1))
        return false;
    if (!known->items[name])
        known->items[name] = tra_unit_costs_find_key(costs, tra_pool_text(names, name)) + 1;
    if (known->items[name])
        open_charge(self, 0, costs, known->items[name] - 1);
    return known->items[name] != 0;
}

/* A phase inside another, as when Clang builds a module on the way, is already counted. */
static void enter_phase(tra_unit_scan *scan, frame *self, tra_clang_role role, bool is_kept)
{
    tra_unit_times *times = &scan->file->times;
    setting *inside = &self->inside;
    bool in_half = inside->in_frontend || inside->in_backend;
    int64_t length = is_kept && !in_half ? self->length : 0;
    if (!inside->in_compiler)
        times->total += length;
    if (role == TRA_CLANG_FRONTEND) {
        times->frontend += length;
        inside->in_frontend = true;
    } else if (role == TRA_CLANG_BACKEND) {
        times->backend += length;
        inside->in_backend = inside->in_optimizer = true;
    } else {
        inside->in_compiler = true;
    }
}

static TRA_ALWAYS_INLINE bool charge_span(tra_unit_scan *scan, frame *self)
{
    const tra_trace *trace = scan->visit->trace;
    const tra_span *span = self->walk.span;
    tra_clang_role role = scan->roles.items[span->name];
    bool is_kept = span->kind == TRA_KIND_REGION && tra_filter_span(scan->visit->filter, span);
    switch (role) {
    case TRA_CLANG_CLASS_TEMPLATE:
    case TRA_CLANG_FUNCTION_TEMPLATE:
        return enter_template(scan, self, role, is_kept);
    case TRA_CLANG_SOURCE:
        return enter_header(scan, self, is_kept);
    case TRA_CLANG_COMPILER:
    case TRA_CLANG_FRONTEND:
    case TRA_CLANG_BACKEND:
        enter_phase(scan, self, role, is_kept);
        return true;
    case TRA_CLANG_OPTIMIZER:
        self->inside.in_optimizer = true;
        return true;
    case TRA_CLANG_CODEGEN:
        if (is_kept)
            enter_function(scan, self, role);
        return true;
    case TRA_CLANG_NAMED_PASS:
        return !is_kept ||
               enter_pass(scan, self, &trace->texts, span->detail, &scan->passes_by_text);
    case TRA_CLANG_OTHER:
        if (!is_kept || !self->inside.in_optimizer)
            return true;
        enter_function(scan, self, role);
        return enter_pass(scan, self, &trace->names, span->name, &scan->passes_by_name);
    default:
        return true;
    }
}

static TRA_ALWAYS_INLINE bool enter(void *context, void *entered, const void *parent)
{
    tra_unit_scan *scan = context;
    frame *self = entered;
    self->inside = ((const frame *)parent)->inside;
    self->length = tra_filter_length(scan->visit->filter, self->walk.span->start, self->walk.end);
    self->is_header = false;
    self->charges[0] = &scan->unused[0];
    self->charges[1] = &scan->unused[1];
    return charge_span(scan, self);
}

bool tra_unit_scan_walk(tra_unit_scan *scan)
{
    const tra_trace *trace = scan->visit->trace;
    const frame root = {.inside.function_template = TRA_TOP_LEVEL};
    scan->key.count = scan->passes_by_name.count = scan->passes_by_text.count = 0;
    /* Passes are met during the walk, and their charges must not move. Each name is at most one. */
    if (!TRA_RESERVE(&scan->costs[TRA_PASSES].charges,
                     tra_pool_count(&trace->names) + scan->named_passes))
        return false;
    for (size_t i = 0; i < trace->tracks.count; i++)
        if (!tra_walk_track(&scan->walk, trace, &trace->tracks.items[i],
                            scan->visit->filter->window, &root,
                            (tra_walker){sizeof root, enter, leave, spend}, scan))
            return false;
    return true;
}
