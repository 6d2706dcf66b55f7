#include "analyze/build/worksheet.h"

#include "analyze/build/collapse.h"
#include "base/demangle.h"
#include "base/glob.h"
#include "base/paths.h"

/* Says what a spelling stands for in each of two other ledgers; absent text for nothing. */
typedef void derive_fn(tra_worksheet *sheet, tra_text spelling, tra_text names[2]);

static bool find_roles(tra_worksheet *sheet)
{
    const tra_trace *trace = sheet->visit->trace;
    sheet->roles.count = 0;
    if (!TRA_EXTEND(&sheet->roles, (size_t)tra_pool_count(&trace->names) + 1))
        return false;
    for (uint32_t id = 1; id < sheet->roles.count; id++)
        sheet->roles.items[id] = (uint8_t)tra_clang_role_of(tra_trace_name(trace, id));
    for (size_t i = 0; !sheet->file->is_compile && i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        sheet->file->is_compile =
            span->kind == TRA_KIND_REGION && sheet->roles.items[span->name] >= TRA_CLANG_COMPILER;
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
static bool collect_function(tra_worksheet *sheet, const tra_span *span, int64_t backend_start)
{
    if (span->start < backend_start || !is_new(&sheet->functions, span->detail))
        return true;
    if (tra_is_function_detail(tra_trace_text(sheet->visit->trace, span->detail)))
        return ask(&sheet->functions, span->detail);
    sheet->functions.by_text.items[span->detail] = TRA_NONE;
    return true;
}

static bool collect_header(tra_worksheet *sheet, const tra_span *span)
{
    sheet->file->has_old_source |= !sheet->visit->trace->tracks.items[span->track].is_overlay;
    return ask(&sheet->headers, span->detail) &&
           (!sheet->survey->wants_edges ||
            tra_window_add(&sheet->in_headers, span->start, span->end));
}

static bool collect(tra_worksheet *sheet)
{
    const tra_trace *trace = sheet->visit->trace;
    const bool *wants = sheet->survey->wants;
    bool ok = start_lookup(&sheet->templates, trace, wants[TRA_TEMPLATES]) &&
              start_lookup(&sheet->functions, trace, wants[TRA_FUNCTIONS]) &&
              start_lookup(&sheet->headers, trace, wants[TRA_HEADERS]);
    int64_t backend_start = INT64_MAX;
    sheet->in_headers.count = 0;
    for (size_t i = 0; ok && i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        tra_clang_role role = sheet->roles.items[span->name];
        if (role >= TRA_CLANG_CLASS_TEMPLATE)
            ok = ask(&sheet->templates, span->detail);
        else if (role == TRA_CLANG_SOURCE)
            ok = collect_header(sheet, span);
        else if (role == TRA_CLANG_CODEGEN)
            ok = ask(&sheet->functions, span->detail);
        else if (role == TRA_CLANG_BACKEND || role == TRA_CLANG_OPTIMIZER)
            backend_start = tra_min(backend_start, span->start);
    }
    for (size_t i = 0; ok && wants[TRA_FUNCTIONS] && i < trace->spans.count; i++)
        if (sheet->roles.items[trace->spans.items[i].name] == TRA_CLANG_OTHER)
            ok = collect_function(sheet, &trace->spans.items[i], backend_start);
    tra_window_settle(&sheet->in_headers);
    return ok;
}

static void derive_template(tra_worksheet *sheet, tra_text spelling, tra_text names[2])
{
    names[0] = tra_collapse_name(&sheet->set_text, spelling);
}

static void derive_header(tra_worksheet *sheet, tra_text spelling, tra_text names[2])
{
    names[0] = tra_path_normalize(&sheet->text, spelling);
}

static void derive_function(tra_worksheet *sheet, tra_text spelling, tra_text names[2])
{
    tra_text symbol = tra_symbol_of_detail(spelling);
    names[0] = sheet->survey->is_digest_only ? tra_base_variant(&sheet->text, symbol)
                                             : tra_demangle(&sheet->text, symbol);
    if (!sheet->survey->wants[TRA_FUNCTION_SETS] || tra_text_starts_with(names[0], TRA_TEXT("?")))
        return;
    tra_text set = tra_collapse_name(&sheet->set_text, names[0]);
    if (!tra_text_equals(set, names[0]))
        names[1] = set;
}

/* Turns one link of each unlinked query from an id in `derived` into an id in a ledger. */
static bool resolve_links(tra_worksheet *sheet, size_t link, tra_subject subject)
{
    sheet->derived_queries.count = 0;
    for (size_t i = 0; i < sheet->unlinked.count; i++) {
        uint32_t text = sheet->unlinked.items[i].links[link];
        if (text && !TRA_PUSH(&sheet->derived_queries, (tra_query){.text = text}))
            return false;
    }
    if (!tra_ledger_resolve(&sheet->survey->ledgers[subject], &sheet->derived,
                            sheet->derived_queries.items, sheet->derived_queries.count,
                            &sheet->order))
        return false;
    for (size_t i = 0, next = 0; next < sheet->derived_queries.count; i++)
        if (sheet->unlinked.items[i].links[link])
            sheet->unlinked.items[i].links[link] = sheet->derived_queries.items[next++].id;
    return true;
}

/* Deriving is the costly part, so it is done for new spellings only, and with no lock held. The
 * first link is an id of the subject `meaning`, and the second of the subject after it. */
static bool link_spellings(tra_worksheet *sheet, tra_lookup *lookup, tra_subject spellings,
                           tra_subject meaning, derive_fn derive)
{
    tra_query *queries = lookup->queries.items;
    sheet->unlinked.count = 0;
    tra_pool_clear(&sheet->derived);
    for (size_t i = 0; i < lookup->queries.count; i++) {
        if (queries[i].links[0])
            continue;
        tra_text names[2] = {{0}};
        derive(sheet, tra_trace_text(sheet->visit->trace, queries[i].text), names);
        tra_query query = queries[i];
        for (size_t link = 0; link < 2; link++)
            query.links[link] = tra_pool_add(&sheet->derived, names[link]);
        if (!TRA_PUSH(&sheet->unlinked, query))
            return false;
    }
    if (sheet->derived.failed || sheet->text.failed || sheet->set_text.failed ||
        !resolve_links(sheet, 0, meaning) || !resolve_links(sheet, 1, meaning + 1))
        return false;
    for (size_t i = 0, next = 0; next < sheet->unlinked.count; i++)
        if (!queries[i].links[0])
            queries[i] = sheet->unlinked.items[next++];
    return tra_ledger_link(&sheet->survey->ledgers[spellings], sheet->unlinked.items,
                           sheet->unlinked.count, &sheet->order);
}

static bool resolve(tra_worksheet *sheet, tra_lookup *lookup, tra_subject spellings)
{
    return TRA_EXTEND(&lookup->targets, lookup->queries.count) &&
           tra_ledger_resolve(&sheet->survey->ledgers[spellings], &sheet->visit->trace->texts,
                              lookup->queries.items, lookup->queries.count, &sheet->order);
}

/* An id of 0 gives no charge. */
static bool find_charge(tra_worksheet *sheet, tra_subject subject, uint32_t id, uint32_t *charge)
{
    *charge = id ? tra_tally_find(&sheet->tallies[subject], id) : TRA_NONE;
    return !id || *charge != TRA_NONE;
}

static bool is_explained(const tra_worksheet *sheet, tra_text name)
{
    return tra_glob_any(&sheet->survey->job->options.explain, name);
}

static bool look_up_templates(tra_worksheet *sheet)
{
    tra_lookup *lookup = &sheet->templates;
    const bool *wants = sheet->survey->wants;
    if (!resolve(sheet, lookup, TRA_TEMPLATES) ||
        (wants[TRA_TEMPLATE_SETS] &&
         !link_spellings(sheet, lookup, TRA_TEMPLATES, TRA_TEMPLATE_SETS, derive_template)))
        return false;
    for (size_t i = 0; i < lookup->queries.count; i++) {
        const tra_query *query = &lookup->queries.items[i];
        tra_target *target = &lookup->targets.items[i];
        target->charge = tra_tally_add(&sheet->tallies[TRA_TEMPLATES], query->id);
        if (target->charge == TRA_NONE ||
            !find_charge(sheet, TRA_TEMPLATE_SETS, query->links[0], &target->set_charge))
            return false;
        if (wants[TRA_EXPLANATIONS]) {
            tra_text name = tra_trace_text(sheet->visit->trace, query->text);
            /* A pattern that fits the set would repeat it, instantiation by instantiation. */
            target->is_set_explained =
                is_explained(sheet, tra_collapse_name(&sheet->set_text, name));
            target->is_explained = !target->is_set_explained && is_explained(sheet, name);
        }
    }
    return true;
}

static bool look_up_functions(tra_worksheet *sheet)
{
    tra_lookup *lookup = &sheet->functions;
    bool ok = resolve(sheet, lookup, TRA_FUNCTIONS) &&
              link_spellings(sheet, lookup, TRA_FUNCTIONS, TRA_FUNCTIONS, derive_function);
    for (size_t i = 0; ok && i < lookup->queries.count; i++) {
        const uint32_t *links = lookup->queries.items[i].links;
        tra_target *target = &lookup->targets.items[i];
        ok = find_charge(sheet, TRA_FUNCTIONS, links[0], &target->charge) &&
             find_charge(sheet, TRA_FUNCTION_SETS, links[1], &target->set_charge);
    }
    return ok;
}

static bool look_up_headers(tra_worksheet *sheet)
{
    tra_lookup *lookup = &sheet->headers;
    bool ok = resolve(sheet, lookup, TRA_HEADER_PATHS) &&
              link_spellings(sheet, lookup, TRA_HEADER_PATHS, TRA_HEADERS, derive_header);
    for (size_t i = 0; ok && i < lookup->queries.count; i++) {
        const tra_query *query = &lookup->queries.items[i];
        tra_target *target = &lookup->targets.items[i];
        ok = find_charge(sheet, TRA_HEADERS, query->links[0], &target->charge);
        if (sheet->survey->wants[TRA_EXPLANATIONS]) {
            tra_text path =
                tra_path_normalize(&sheet->text, tra_trace_text(sheet->visit->trace, query->text));
            target->is_explained =
                is_explained(sheet, path) || is_explained(sheet, tra_path_base(path));
        }
    }
    return ok;
}

/* Counts the unit for each name that it paid for, unless another of its traces has. */
static bool count_unit(tra_tally *tally, tra_subject subject, tra_map *seen)
{
    for (size_t i = 0; i < tally->charges.count; i++) {
        tra_charge *charge = &tally->charges.items[i];
        uint64_t key = tra_map_pair(subject, charge->id);
        charge->cost.units = charge->cost.count && (!seen || tra_map_get(seen, key) == TRA_NONE);
        if (seen && charge->cost.units && !tra_map_put(seen, key, 0))
            return false;
    }
    return true;
}

static bool count_units(tra_worksheet *sheet)
{
    tra_units *units = &sheet->survey->units;
    tra_unit_file *unit = &units->files.items[sheet->file->unit];
    tra_map *seen = unit->next == TRA_NONE ? NULL : &unit->seen;
    bool ok = true;
    if (seen)
        pthread_mutex_lock(&units->lock);
    for (tra_subject subject = 0; ok && subject < TRA_SUBJECT_COUNT; subject++)
        ok = count_unit(&sheet->tallies[subject], subject, seen);
    if (seen && --unit->files_left == 0)
        tra_map_free(seen);
    if (seen)
        pthread_mutex_unlock(&units->lock);
    return ok;
}

static bool book(tra_worksheet *sheet)
{
    tra_ledger *ledgers = sheet->survey->ledgers;
    bool ok = true;
    for (size_t i = 0; ok && i < TRA_SUBJECT_COUNT; i++)
        ok = tra_tally_resolve(&sheet->tallies[i], &ledgers[i], &sheet->order);
    ok = ok && count_units(sheet);
    for (size_t i = 0; ok && i < TRA_SUBJECT_COUNT; i++) {
        tra_tally *tally = &sheet->tallies[i];
        ok = tra_ledger_charge(&ledgers[i], tally->charges.items, tally->charges.count,
                               &sheet->order) &&
             tra_ledger_add_edges(&ledgers[i], tally->edges.items, tally->edges.count,
                                  &sheet->order);
    }
    return ok;
}

tra_error *tra_worksheet_add(tra_worksheet *sheet, tra_survey *survey, tra_visit *visit)
{
    sheet->survey = survey;
    sheet->visit = visit;
    sheet->file = &survey->units.files.items[visit->file];
    if (!find_roles(sheet))
        return tra_error_memory();
    if (!sheet->file->is_compile)
        return NULL;
    for (size_t i = 0; i < TRA_SUBJECT_COUNT; i++)
        tra_tally_clear(&sheet->tallies[i]);
    bool ok = collect(sheet) && look_up_templates(sheet) && look_up_functions(sheet) &&
              look_up_headers(sheet) && tra_worksheet_walk(sheet) && book(sheet);
    return ok && !sheet->text.failed && !sheet->set_text.failed ? NULL : tra_error_memory();
}

static void free_lookup(tra_lookup *lookup)
{
    free(lookup->by_text.items);
    free(lookup->queries.items);
    free(lookup->targets.items);
}

void tra_worksheet_free(tra_worksheet *sheet)
{
    free(sheet->roles.items);
    free_lookup(&sheet->templates);
    free_lookup(&sheet->functions);
    free_lookup(&sheet->headers);
    free(sheet->in_headers.items);
    for (size_t i = 0; i < TRA_SUBJECT_COUNT; i++)
        tra_tally_free(&sheet->tallies[i]);
    free(sheet->order.items);
    free(sheet->chain.items);
    free(sheet->key.items);
    free(sheet->unlinked.items);
    free(sheet->derived_queries.items);
    tra_pool_free(&sheet->derived);
    tra_buffer_free(&sheet->text);
    tra_buffer_free(&sheet->set_text);
    tra_walk_release(&sheet->walk);
}
