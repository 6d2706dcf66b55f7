#include "analyze/build/unit_scan.h"

#include "analyze/build/collapse.h"
#include "base/demangle.h"
#include "base/glob.h"
#include "base/paths.h"
#include "model/arguments.h"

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
    return true;
}

static void add_count(tra_unit_file *file, tra_text arguments)
{
    int64_t count = tra_arguments_find_int(arguments, TRA_TEXT("count"), 0);
    file->count += count > 0 && count < INT32_MAX ? count : 0;
}

/* Finds out what wrote the trace, and what it says of the whole compile or link. Gives the source.
 */
static tra_text describe_file(tra_unit_scan *scan)
{
    const tra_trace *trace = scan->visit->trace;
    tra_unit_file *file = scan->file;
    tra_text source = TRA_NO_TEXT;
    scan->backend_start = INT64_MAX;
    scan->named_passes = 0;
    for (size_t i = 0; i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        tra_clang_role role = scan->roles.items[span->name];
        if (role == TRA_CLANG_OTHER && span->kind != TRA_KIND_SUMMARY)
            continue;
        file->is_compile |= span->kind == TRA_KIND_REGION && role >= TRA_CLANG_COMPILER;
        if (role == TRA_CLANG_BACKEND || role == TRA_CLANG_OPTIMIZER)
            scan->backend_start = tra_min(scan->backend_start, span->start);
        scan->named_passes += role == TRA_CLANG_NAMED_PASS;
        /* A compile that has no classes has no totals for them either. */
        if (span->kind == TRA_KIND_SUMMARY && file->count == TRA_NULL_INT)
            file->count = 0;
        if (role == TRA_CLANG_COUNTED && span->kind == TRA_KIND_SUMMARY)
            add_count(file, tra_trace_text(trace, span->arguments));
        else if (role == TRA_CLANG_MODULE && span->detail)
            source = tra_trace_text(trace, span->detail);
        else if ((role == TRA_CLANG_LINKER || role == TRA_CLANG_LTO) &&
                 tra_filter_span(scan->visit->filter, span))
            *(role == TRA_CLANG_LTO ? &file->lto_time : &file->link_time) +=
                tra_filter_length(scan->visit->filter, span->start, span->end);
    }
    return source;
}

/* Where the compile ran, if the build's compiles ran in several folders; otherwise absent. */
static tra_text directory_of(const tra_unit_scan *scan)
{
    const tra_build_folder *folder = &scan->build->folder;
    return folder->has_several_directories && scan->file->step != TRA_NONE
               ? tra_graph_path(&folder->graph,
                                folder->graph.steps.items[scan->file->step].directory)
               : TRA_NO_TEXT;
}

/* How the report names a file of this compile. */
static tra_text spell_path(tra_unit_scan *scan, tra_text path)
{
    return tra_path_map(&scan->set_text, &scan->build->job->options.path_map,
                        tra_path_resolve(&scan->text, &scan->set_text, directory_of(scan), path));
}

/* Spellings are remembered from unit to unit, so those that need changing are changed first. */
static bool respell_details(tra_unit_scan *scan)
{
    tra_trace *trace = scan->visit->trace;
    const tra_pool *prefixes = &scan->build->job->options.path_map;
    if (!directory_of(scan).data && !tra_pool_count(prefixes))
        return true;
    for (size_t i = 0; i < trace->spans.count; i++) {
        tra_span *span = &trace->spans.items[i];
        tra_clang_role role = scan->roles.items[span->name];
        tra_text detail = tra_trace_text(trace, span->detail);
        if (detail.size && role == TRA_CLANG_SOURCE)
            span->detail = tra_pool_add(&trace->texts, spell_path(scan, detail));
        else if (detail.size && role >= TRA_CLANG_CLASS_TEMPLATE)
            span->detail = tra_pool_add(&trace->texts, tra_path_map(&scan->text, prefixes, detail));
    }
    return !trace->texts.failed;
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
static bool collect_function(tra_unit_scan *scan, const tra_span *span)
{
    if (span->start < scan->backend_start || !is_new(&scan->functions, span->detail))
        return true;
    if (tra_is_function_detail(tra_trace_text(scan->visit->trace, span->detail)))
        return ask(&scan->functions, span->detail);
    scan->functions.by_text.items[span->detail] = TRA_NONE;
    return true;
}

/* What code is generated for is a function, whatever a pass before made of its name. */
static inline bool collect_emitted(tra_lookup *functions, uint32_t text)
{
    if (text < functions->by_text.count && functions->by_text.items[text] == TRA_NONE)
        functions->by_text.items[text] = 0;
    return ask(functions, text);
}

static bool collect_header(tra_unit_scan *scan, const tra_span *span)
{
    scan->file->has_old_source |= !scan->visit->trace->tracks.items[span->track].is_overlay;
    scan->file->has_relative_headers |=
        is_new(&scan->headers, span->detail) && scan->file->step == TRA_NONE &&
        !tra_path_is_absolute(tra_trace_text(scan->visit->trace, span->detail));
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
    scan->in_headers.count = 0;
    for (size_t i = 0; ok && i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        tra_clang_role role = scan->roles.items[span->name];
        if (role >= TRA_CLANG_CLASS_TEMPLATE)
            ok = ask(&scan->templates, span->detail);
        else if (role == TRA_CLANG_SOURCE)
            ok = collect_header(scan, span);
        else if (role == TRA_CLANG_CODEGEN)
            ok = collect_emitted(&scan->functions, span->detail);
        else if (role == TRA_CLANG_OTHER)
            ok = collect_function(scan, span);
    }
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

/* Clang gives a template's file and line under -ftime-trace-verbose. */
static bool locate_templates(tra_unit_scan *scan)
{
    const tra_trace *trace = scan->visit->trace;
    tra_buffer *key = &scan->location;
    for (size_t i = 0; scan->build->wants[TRA_LOCATIONS] && i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        const tra_target *target =
            span->arguments ? tra_lookup_target(&scan->templates, span) : NULL;
        tra_text arguments = tra_trace_text(trace, span->arguments);
        tra_argument file;
        if (!target || !tra_arguments_find(arguments, TRA_TEXT("file"), &file) || !file.text.size)
            continue;
        tra_location head = {scan->costs[TRA_TEMPLATES].charges.items[target->charge].id,
                             (uint32_t)tra_arguments_find_int(arguments, TRA_TEXT("line"), 0)};
        key->size = 0;
        tra_buffer_add_text(key, TRA_KEY(head));
        tra_buffer_add_text(key, spell_path(scan, file.text));
        if (key->failed ||
            tra_unit_costs_find_key(&scan->costs[TRA_LOCATIONS], tra_buffer_text(key)) == TRA_NONE)
            return false;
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

/* Well mixed, so that sums of different sets differ. */
static uint32_t hash_unit(uint32_t unit)
{
    uint64_t mixed = (unit + UINT64_C(1)) * UINT64_C(0x9E3779B97F4A7C15);
    return (uint32_t)((mixed ^ mixed >> 29) * UINT64_C(0xBF58476D1CE4E5B9) >> 32);
}

/* Counts the unit for each name that it paid for, unless another of its traces has. */
static bool count_unit(tra_unit_costs *costs, tra_subject subject, uint32_t unit, tra_map *seen)
{
    for (size_t i = 0; i < costs->charges.count; i++) {
        tra_charge *charge = &costs->charges.items[i];
        uint64_t key = tra_map_pair(subject, charge->id);
        charge->cost.units = charge->cost.count && (!seen || tra_map_get(seen, key) == TRA_NONE);
        charge->cost.unit_set = charge->cost.units ? hash_unit(unit) : 0;
        charge->cost.first_unit = unit;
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
        ok = count_unit(&scan->costs[subject], subject, scan->file->unit, seen);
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

/* A device's trace has the headers of its host's over again, so it is passed over. */
static tra_error *add_includes(tra_unit_scan *scan)
{
    tra_build *build = scan->build;
    if (!build->includes || scan->file->step == TRA_NONE || scan->file->unit != scan->visit->file)
        return NULL;
    const tra_step *step = &build->folder.graph.steps.items[scan->file->step];
    if (step->first_recorded == step->end_recorded)
        return NULL;
    pthread_mutex_lock(&build->includes_lock);
    tra_includes_begin_unit(build->includes, step);
    for (size_t i = 0; i < scan->headers.queries.count; i++) {
        uint32_t charge = scan->headers.targets.items[i].charge;
        if (charge != TRA_NONE)
            tra_includes_add_time(
                build->includes,
                tra_trace_text(scan->visit->trace, scan->headers.queries.items[i].text),
                scan->costs[TRA_HEADERS].charges.items[charge].cost.self);
    }
    tra_error *error = tra_includes_end_unit(build->includes);
    pthread_mutex_unlock(&build->includes_lock);
    return error;
}

static bool keep_source(tra_unit_scan *scan, tra_text source)
{
    if (!source.data || scan->file->source)
        return true;
    source = spell_path(scan, source);
    scan->file->source = strndup(source.data, source.size);
    return scan->file->source != NULL;
}

static void find_moved_step(tra_unit_scan *scan, tra_text source)
{
    tra_unit_file *file = scan->file;
    tra_moved_trace moved = tra_build_folder_match_moved(
        &scan->build->folder,
        tra_text_of(scan->build->job->files.items[scan->visit->file].file.name),
        source.size ? tra_path_normalize(&scan->text, source) : source);
    file->step = moved.step;
    file->is_moved = moved.step != TRA_NONE;
    file->is_overwritten = moved.is_overwritten;
}

tra_error *tra_unit_scan_add(tra_unit_scan *scan, tra_build *build, tra_visit *visit)
{
    tra_unit_file *file = scan->file = &build->units.files.items[visit->file];
    scan->build = build;
    scan->visit = visit;
    if (!find_roles(scan))
        return tra_error_memory();
    tra_text source = describe_file(scan);
    if (file->step == TRA_NONE && file->is_compile && build->folder.graph.moves_traces)
        find_moved_step(scan, source);
    file->is_probe = build->job->files.items[visit->file].is_optional && file->step == TRA_NONE &&
                     tra_is_in_probe_folder(source);
    file->is_left_over &= file->is_compile && !file->is_probe;
    file->is_compile &= !file->is_probe && !file->is_left_over;
    if (!file->is_compile)
        return NULL;
    file->compile = tra_compile_of(visit->trace, 0);
    for (size_t i = 0; i < TRA_SUBJECT_COUNT; i++)
        tra_unit_costs_clear(&scan->costs[i]);
    bool ok = keep_source(scan, source) && respell_details(scan) && collect(scan) &&
              look_up_templates(scan) && locate_templates(scan) && look_up_functions(scan) &&
              look_up_headers(scan) && tra_unit_scan_walk(scan) && add_to_stores(scan);
    for (size_t i = 0; i < scan->costs[TRA_HEADERS].charges.count; i++)
        file->times.headers += scan->costs[TRA_HEADERS].charges.items[i].cost.self;
    return ok && !scan->text.failed && !scan->set_text.failed ? add_includes(scan)
                                                              : tra_error_memory();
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
    free(scan->passes_by_name.items);
    free(scan->passes_by_text.items);
    free(scan->unrelated.items);
    free(scan->derived_queries.items);
    tra_pool_free(&scan->derived);
    tra_buffer_free(&scan->text);
    tra_buffer_free(&scan->set_text);
    tra_buffer_free(&scan->location);
    tra_walk_release(&scan->walk);
}
