#include "analyze/build/unit_scan.h"

#include "analyze/build/collapse.h"
#include "base/demangle.h"
#include "base/glob.h"
#include "base/paths.h"

/* Says what a spelling stands for in each of two other stores; absent text for nothing. */
typedef void derive_fn(tra_unit_scan *scan, tra_text spelling, tra_text names[2]);

static bool find_roles(tra_unit_scan *scan)
{
    const tra_trace *trace = scan->visit->trace;
    scan->roles.count = 0;
    if (!TRA_EXTEND(&scan->roles, (size_t)tra_pool_count(&trace->names) + 1))
        return false;
    for (uint32_t id = 1; id < scan->roles.count; id++)
        scan->roles.items[id] = (uint8_t)tra_clang_role_of(tra_trace_name(trace, id));
    for (size_t i = 0; !scan->file->is_compile && i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        scan->file->is_compile =
            span->kind == TRA_KIND_REGION && scan->roles.items[span->name] >= TRA_CLANG_COMPILER;
    }
    return true;
}

static bool start_lookup(tra_lookup *lookup, const tra_trace *trace, bool is_wanted)
{
    lookup->by_text.count = lookup->queries.count = lookup->targets.count = 0;
    return !is_wanted || TRA_EXTEND(&lookup->by_text, (size_t)tra_pool_count(&trace->texts) + 1);
}

static inline bool is_new(const tra_lookup *lookup, uint32_t text)
{
    return text && text < lookup->by_text.count && !lookup->by_text.items[text];
}

static inline bool ask(tra_lookup *lookup, uint32_t text)
{
    if (!is_new(lookup, text))
        return true;
    lookup->by_text.items[text] = (uint32_t)lookup->queries.count + 1;
    return TRA_PUSH(&lookup->queries, (tra_query){.text = text});
}

/* Stored spans lack nesting, so a pass is told from the frontend's events by its time. */
static bool collect_function(tra_unit_scan *scan, const tra_span *span, int64_t backend_start)
{
    if (span->start < backend_start || !is_new(&scan->functions, span->detail))
        return true;
    if (tra_is_function_detail(tra_trace_text(scan->visit->trace, span->detail)))
        return ask(&scan->functions, span->detail);
    scan->functions.by_text.items[span->detail] = TRA_NONE;
    return true;
}

static bool collect_header(tra_unit_scan *scan, const tra_span *span)
{
    scan->file->has_old_source |= !scan->visit->trace->tracks.items[span->track].is_overlay;
    return ask(&scan->headers, span->detail) &&
           (!scan->build->wants_edges || tra_window_add(&scan->in_headers, span->start, span->end));
}

static bool collect(tra_unit_scan *scan)
{
    const tra_trace *trace = scan->visit->trace;
    const bool *wants = scan->build->wants;
    bool ok = start_lookup(&scan->templates, trace, wants[TRA_TEMPLATES]) &&
              start_lookup(&scan->functions, trace, wants[TRA_FUNCTIONS]) &&
              start_lookup(&scan->headers, trace, wants[TRA_HEADERS]);
    int64_t backend_start = INT64_MAX;
    scan->in_headers.count = 0;
    for (size_t i = 0; ok && i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        tra_clang_role role = scan->roles.items[span->name];
        if (role >= TRA_CLANG_CLASS_TEMPLATE)
            ok = ask(&scan->templates, span->detail);
        else if (role == TRA_CLANG_SOURCE)
            ok = collect_header(scan, span);
        else if (role == TRA_CLANG_CODEGEN)
            ok = ask(&scan->functions, span->detail);
        else if (role == TRA_CLANG_BACKEND || role == TRA_CLANG_OPTIMIZER)
            backend_start = tra_min(backend_start, span->start);
    }
    for (size_t i = 0; ok && wants[TRA_FUNCTIONS] && i < trace->spans.count; i++)
        if (scan->roles.items[trace->spans.items[i].name] == TRA_CLANG_OTHER)
            ok = collect_function(scan, &trace->spans.items[i], backend_start);
    tra_window_settle(&scan->in_headers);
    return ok;
}

static void derive_template(tra_unit_scan *scan, tra_text spelling, tra_text names[2])
{
    names[0] = tra_collapse_name(&scan->set_text, spelling);
}

static void derive_header(tra_unit_scan *scan, tra_text spelling, tra_text names[2])
{
    names[0] = tra_path_normalize(&scan->text, spelling);
}

static void derive_function(tra_unit_scan *scan, tra_text spelling, tra_text names[2])
{
    tra_text symbol = tra_symbol_of_detail(spelling);
    names[0] = scan->build->is_digest_only ? tra_base_variant(&scan->text, symbol)
                                           : tra_demangle(&scan->text, symbol);
    if (!scan->build->wants[TRA_FUNCTION_SETS] || tra_text_starts_with(names[0], TRA_TEXT("?")))
        return;
    tra_text set = tra_collapse_name(&scan->set_text, names[0]);
    if (!tra_text_equals(set, names[0]))
        names[1] = set;
}

/* Turns one related id of each unrelated query from an id in `derived` into an id in a store. */
static bool resolve_related(tra_unit_scan *scan, size_t slot, tra_subject subject)
{
    scan->derived_queries.count = 0;
    for (size_t i = 0; i < scan->unrelated.count; i++) {
        uint32_t text = scan->unrelated.items[i].related[slot];
        if (text && !TRA_PUSH(&scan->derived_queries, (tra_query){.text = text}))
            return false;
    }
    if (!tra_cost_store_resolve(&scan->build->stores[subject], &scan->derived,
                                scan->derived_queries.items, scan->derived_queries.count,
                                &scan->order))
        return false;
    for (size_t i = 0, next = 0; next < scan->derived_queries.count; i++)
        if (scan->unrelated.items[i].related[slot])
            scan->unrelated.items[i].related[slot] = scan->derived_queries.items[next++].id;
    return true;
}

/* Deriving is the costly part, so it is done for new spellings only, and with no lock held. The
 * first related id is an id of the subject `meaning`, and the second of the subject after it. */
static bool relate_spellings(tra_unit_scan *scan, tra_lookup *lookup, tra_subject spellings,
                             tra_subject meaning, derive_fn derive)
{
    tra_query *queries = lookup->queries.items;
    scan->unrelated.count = 0;
    tra_pool_clear(&scan->derived);
    for (size_t i = 0; i < lookup->queries.count; i++) {
        if (queries[i].related[0])
            continue;
        tra_text names[2] = {{0}};
        derive(scan, tra_trace_text(scan->visit->trace, queries[i].text), names);
        tra_query query = queries[i];
        for (size_t slot = 0; slot < 2; slot++)
            query.related[slot] = tra_pool_add(&scan->derived, names[slot]);
        if (!TRA_PUSH(&scan->unrelated, query))
            return false;
    }
    if (scan->derived.failed || scan->text.failed || scan->set_text.failed ||
        !resolve_related(scan, 0, meaning) || !resolve_related(scan, 1, meaning + 1))
        return false;
    for (size_t i = 0, next = 0; next < scan->unrelated.count; i++)
        if (!queries[i].related[0])
            queries[i] = scan->unrelated.items[next++];
    return tra_cost_store_relate(&scan->build->stores[spellings], scan->unrelated.items,
                                 scan->unrelated.count, &scan->order);
}

static bool resolve(tra_unit_scan *scan, tra_lookup *lookup, tra_subject spellings)
{
    return TRA_EXTEND(&lookup->targets, lookup->queries.count) &&
           tra_cost_store_resolve(&scan->build->stores[spellings], &scan->visit->trace->texts,
                                  lookup->queries.items, lookup->queries.count, &scan->order);
}

/* An id of 0 gives no charge. */
static bool find_charge(tra_unit_scan *scan, tra_subject subject, uint32_t id, uint32_t *charge)
{
    *charge = id ? tra_unit_costs_find(&scan->costs[subject], id) : TRA_NONE;
    return !id || *charge != TRA_NONE;
}

static bool is_explained(const tra_unit_scan *scan, tra_text name)
{
    return tra_glob_any(&scan->build->job->options.explain, name);
}

static bool look_up_templates(tra_unit_scan *scan)
{
    tra_lookup *lookup = &scan->templates;
    const bool *wants = scan->build->wants;
    if (!resolve(scan, lookup, TRA_TEMPLATES) ||
        (wants[TRA_TEMPLATE_SETS] &&
         !relate_spellings(scan, lookup, TRA_TEMPLATES, TRA_TEMPLATE_SETS, derive_template)))
        return false;
    for (size_t i = 0; i < lookup->queries.count; i++) {
        const tra_query *query = &lookup->queries.items[i];
        tra_target *target = &lookup->targets.items[i];
        target->charge = tra_unit_costs_add(&scan->costs[TRA_TEMPLATES], query->id);
        if (target->charge == TRA_NONE ||
            !find_charge(scan, TRA_TEMPLATE_SETS, query->related[0], &target->set_charge))
            return false;
        if (wants[TRA_EXPLANATIONS]) {
            tra_text name = tra_trace_text(scan->visit->trace, query->text);
            /* A pattern that fits the set would repeat it, instantiation by instantiation. */
            target->is_set_explained = is_explained(scan, tra_collapse_name(&scan->set_text, name));
            target->is_explained = !target->is_set_explained && is_explained(scan, name);
        }
    }
    return true;
}

static bool look_up_functions(tra_unit_scan *scan)
{
    tra_lookup *lookup = &scan->functions;
    bool ok = resolve(scan, lookup, TRA_FUNCTIONS) &&
              relate_spellings(scan, lookup, TRA_FUNCTIONS, TRA_FUNCTIONS, derive_function);
    for (size_t i = 0; ok && i < lookup->queries.count; i++) {
        const uint32_t *related = lookup->queries.items[i].related;
        tra_target *target = &lookup->targets.items[i];
        ok = find_charge(scan, TRA_FUNCTIONS, related[0], &target->charge) &&
             find_charge(scan, TRA_FUNCTION_SETS, related[1], &target->set_charge);
    }
    return ok;
}

static bool look_up_headers(tra_unit_scan *scan)
{
    tra_lookup *lookup = &scan->headers;
    bool ok = resolve(scan, lookup, TRA_HEADER_PATHS) &&
              relate_spellings(scan, lookup, TRA_HEADER_PATHS, TRA_HEADERS, derive_header);
    for (size_t i = 0; ok && i < lookup->queries.count; i++) {
        const tra_query *query = &lookup->queries.items[i];
        tra_target *target = &lookup->targets.items[i];
        ok = find_charge(scan, TRA_HEADERS, query->related[0], &target->charge);
        if (scan->build->wants[TRA_EXPLANATIONS]) {
            tra_text path =
                tra_path_normalize(&scan->text, tra_trace_text(scan->visit->trace, query->text));
            target->is_explained =
                is_explained(scan, path) || is_explained(scan, tra_path_base(path));
        }
    }
    return ok;
}

/* Counts the unit for each name that it paid for, unless another of its traces has. */
static bool count_unit(tra_unit_costs *costs, tra_subject subject, tra_map *seen)
{
    for (size_t i = 0; i < costs->charges.count; i++) {
        tra_charge *charge = &costs->charges.items[i];
        uint64_t key = tra_map_pair(subject, charge->id);
        charge->cost.units = charge->cost.count && (!seen || tra_map_get(seen, key) == TRA_NONE);
        if (seen && charge->cost.units && !tra_map_put(seen, key, 0))
            return false;
    }
    return true;
}

static bool count_units(tra_unit_scan *scan)
{
    tra_units *units = &scan->build->units;
    tra_unit_file *unit = &units->files.items[scan->file->unit];
    tra_map *seen = unit->next == TRA_NONE ? NULL : &unit->seen;
    bool ok = true;
    if (seen)
        pthread_mutex_lock(&units->lock);
    for (tra_subject subject = 0; ok && subject < TRA_SUBJECT_COUNT; subject++)
        ok = count_unit(&scan->costs[subject], subject, seen);
    if (seen && --unit->files_left == 0)
        tra_map_free(seen);
    if (seen)
        pthread_mutex_unlock(&units->lock);
    return ok;
}

static bool add_to_stores(tra_unit_scan *scan)
{
    tra_cost_store *stores = scan->build->stores;
    bool ok = true;
    for (size_t i = 0; ok && i < TRA_SUBJECT_COUNT; i++)
        ok = tra_unit_costs_resolve(&scan->costs[i], &stores[i], &scan->order);
    ok = ok && count_units(scan);
    for (size_t i = 0; ok && i < TRA_SUBJECT_COUNT; i++) {
        tra_unit_costs *costs = &scan->costs[i];
        ok = tra_cost_store_charge(&stores[i], costs->charges.items, costs->charges.count,
                                   &scan->order) &&
             tra_cost_store_add_edges(&stores[i], costs->edges.items, costs->edges.count,
                                      &scan->order);
    }
    return ok;
}

tra_error *tra_unit_scan_add(tra_unit_scan *scan, tra_build *build, tra_visit *visit)
{
    scan->build = build;
    scan->visit = visit;
    scan->file = &build->units.files.items[visit->file];
    if (!find_roles(scan))
        return tra_error_memory();
    if (!scan->file->is_compile)
        return NULL;
    scan->file->compile = tra_compile_of(visit->trace, 0);
    for (size_t i = 0; i < TRA_SUBJECT_COUNT; i++)
        tra_unit_costs_clear(&scan->costs[i]);
    bool ok = collect(scan) && look_up_templates(scan) && look_up_functions(scan) &&
              look_up_headers(scan) && tra_unit_scan_walk(scan) && add_to_stores(scan);
    return ok && !scan->text.failed && !scan->set_text.failed ? NULL : tra_error_memory();
}

static void free_lookup(tra_lookup *lookup)
{
    free(lookup->by_text.items);
    free(lookup->queries.items);
    free(lookup->targets.items);
}

void tra_unit_scan_release(tra_unit_scan *scan)
{
    free(scan->roles.items);
    free_lookup(&scan->templates);
    free_lookup(&scan->functions);
    free_lookup(&scan->headers);
    free(scan->in_headers.items);
    for (size_t i = 0; i < TRA_SUBJECT_COUNT; i++)
        tra_unit_costs_release(&scan->costs[i]);
    free(scan->order.items);
    free(scan->chain.items);
    free(scan->key.items);
    free(scan->unrelated.items);
    free(scan->derived_queries.items);
    tra_pool_free(&scan->derived);
    tra_buffer_free(&scan->text);
    tra_buffer_free(&scan->set_text);
    tra_walk_release(&scan->walk);
}
