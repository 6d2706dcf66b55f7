#include "analyze/events/edges.h"

#include "base/sort.h"
#include "link/linker.h"

/* A span's number is its id in the table of spans. */
typedef struct known_span {
    uint32_t name;
    bool is_kept;
} known_span;

typedef struct listing {
    tra_linker linker;
    tra_trace linked;
    TRA_VECTOR(known_span) spans;
    tra_indexes numbers; /* of the current part's */
} listing;

tra_table *tra_edge_table_new(void)
{
    static const tra_column_spec columns[] = {{"kind", TRA_AS_TEXT},
                                              {"name", TRA_AS_TEXT},
                                              {"from_id", TRA_AS_NUMBER, TRA_SPARE},
                                              {"to_id", TRA_AS_NUMBER, TRA_SPARE},
                                              {"from_name", TRA_AS_TEXT},
                                              {"to_name", TRA_AS_TEXT},
                                              {"from_ns", TRA_AS_NUMBER},
                                              {"to_ns", TRA_AS_NUMBER}};
    return TRA_TABLE_OF(columns);
}

static tra_error *take_part(void *context, tra_visit *visit)
{
    listing *self = context;
    const tra_trace *part = visit->trace;
    TRA_TRY(tra_linker_begin_part(&self->linker, visit));
    if (self->spans.count + part->spans.count >= TRA_NONE)
        return tra_error_new(TRA_ERROR_LIMIT, tra_in_file(tra_trace_path(part, 0).data),
                             "edges can be listed for at most %u spans", TRA_NONE - 1);
    if (!TRA_EXTEND(&self->numbers, part->spans.count + 1) ||
        !TRA_RESERVE(&self->spans, self->spans.count + part->spans.count))
        return tra_error_memory();
    for (size_t i = 0; i < part->order.count; i++) {
        const tra_span *span = &part->spans.items[part->order.items[i]];
        self->numbers.items[part->order.items[i]] = (uint32_t)self->spans.count;
        self->spans.items[self->spans.count++] =
            (known_span){tra_transfer_name(&self->linker.transfer, span->name),
                         tra_filter_span(visit->filter, span)};
    }
    return tra_linker_end_part(&self->linker, self->numbers.items);
}

static inline bool edge_before(const void *context, uint32_t left, uint32_t right)
{
    const tra_edge *a = (const tra_edge *)context + left, *b = (const tra_edge *)context + right;
    return a->from != b->from ? a->from < b->from : a->to < b->to;
}

static tra_error *put_rows(const listing *self, tra_table *table, int64_t top)
{
    const tra_trace *linked = &self->linked;
    uint32_t *order = tra_indexes_up_to(linked->edges.count);
    bool is_sorted =
        order && tra_sort_indexes(order, linked->edges.count, edge_before, linked->edges.items);
    for (size_t i = 0; is_sorted && i < linked->edges.count; i++) {
        const tra_edge *edge = &linked->edges.items[order[i]];
        known_span from = self->spans.items[edge->from], to = self->spans.items[edge->to];
        if (!from.is_kept && !to.is_kept)
            continue;
        if (top && table->row_count == (size_t)top) {
            table->omitted_rows++;
            continue;
        }
        tra_table_put_string(table, tra_edge_kind_names()[edge->kind]);
        tra_table_put_pooled(table, &linked->names, edge->name);
        tra_table_put_int(table, edge->from);
        tra_table_put_int(table, edge->to);
        tra_table_put_pooled(table, &linked->names, from.name);
        tra_table_put_pooled(table, &linked->names, to.name);
        tra_table_put_int(table, edge->from_ns);
        tra_table_put_int(table, edge->to_ns);
    }
    free(order);
    return is_sorted ? tra_table_status(table) : tra_error_memory();
}

tra_error *tra_edge_table_fill(tra_job *job, tra_table *table)
{
    listing self = {0};
    tra_linker_init(&self.linker, job, &self.linked, tra_edge_sink_into(&self.linked.edges));
    /* The other end of an edge may be of a kind that the filters leave out. */
    tra_scan scan = {.needs = {.wants = TRA_WANT_SPANS | TRA_WANT_LINKS,
                               .kinds = tra_options_kinds(&job->options) |
                                        tra_options_kinds(tra_options_or_defaults(NULL)),
                               .nests = true,
                               .warns_if_all_dropped = true},
                     .on_part = take_part,
                     .is_ordered = true,
                     .context = &self};
    tra_error *error = tra_job_scan(job, &scan);
    if (!error)
        error = tra_linker_finish(&self.linker, NULL);
    if (!error)
        error = put_rows(&self, table, job->options.top);
    if (!error)
        tra_warn_times(&job->diagnostics, self.linker.unmatched, TRA_DIAGNOSTIC_UNMATCHED,
                       tra_in_file(tra_job_name(job)),
                       "one end of a flow or a launch was recorded without the other");
    tra_linker_release(&self.linker);
    tra_trace_release(&self.linked);
    free(self.spans.items);
    free(self.numbers.items);
    return error;
}
