#include "analyze/events/edges.h"

#include "base/sort.h"
#include "link/compiles.h"
#include "link/dependencies.h"
#include "link/linker.h"
#include "read/files.h"

typedef struct known_span {
    uint32_t name;
    uint32_t id; /* in the table of spans */
    bool is_kept;
    bool is_extra; /* of a folder's build log, which that table does not read */
} known_span;

/* What a build's edges need of each of the job's files. */
typedef struct known_file {
    tra_compile compile; /* its `root` is a number */
    int64_t root_start;
    tra_indexes numbers; /* of a log's spans */
} known_file;

typedef struct listing {
    tra_linker linker;
    tra_trace linked;
    TRA_VECTOR(known_span) spans;
    tra_indexes numbers; /* of the current part's */
    bool is_build;
    tra_compiles compiles;
    TRA_VECTOR(known_file) files;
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

static tra_error *take_build_part(listing *self, const tra_visit *visit)
{
    const tra_trace *part = visit->trace;
    known_file *file = &self->files.items[visit->file];
    if (part->files.items[0].traits & TRA_TRAIT_BUILD_LOG) {
        for (size_t i = 0; i < part->spans.count; i++)
            if (!TRA_PUSH(&file->numbers, self->numbers.items[i]))
                return tra_error_memory();
        TRA_TRY(tra_link_dependencies(self->linker.job, part, self->numbers.items,
                                      self->linker.sink, visit->diagnostics));
        return tra_compiles_add_log(&self->compiles, self->linker.job, part, 0, visit->file);
    }
    tra_compile compile = tra_compile_of(part, 0);
    if (compile.root != TRA_NONE) {
        file->root_start = part->spans.items[compile.root].start;
        compile.root = self->numbers.items[compile.root];
        file->compile = compile;
    }
    return NULL;
}

static tra_error *add_build_edges(listing *self, tra_job *job)
{
    for (size_t i = 0; i < self->files.count; i++) {
        const known_file *file = &self->files.items[i];
        tra_compile_match match = {.log = TRA_NONE};
        if (file->compile.root != TRA_NONE)
            TRA_TRY(tra_compiles_match(&self->compiles, job->files.items[i].file.name,
                                       file->compile, &match));
        if (match.log != TRA_NONE && !match.is_stale)
            TRA_TRY(tra_edge_sink_add(
                self->linker.sink,
                (tra_edge){match.start, file->root_start,
                           self->files.items[match.log].numbers.items[match.command],
                           file->compile.root, .kind = TRA_EDGE_CONTAINS}));
    }
    return NULL;
}

/* Make logs no commands, so its edges join the compiles themselves. */
static tra_error *add_make_edges(listing *self, tra_job *job)
{
    tra_traced_compile *compiles = calloc(self->files.count + 1, sizeof *compiles);
    if (!compiles)
        return tra_error_memory();
    for (size_t i = 0; i < self->files.count; i++)
        compiles[i] = (tra_traced_compile){self->files.items[i].compile.root,
                                           self->files.items[i].compile.extent};
    tra_error *error = tra_link_traced_compiles(job, compiles, self->linker.sink);
    free(compiles);
    return error;
}

tra_error *tra_edge_table_find_files(tra_job *job)
{
    job->reads_build_log = true;
    return tra_job_find_files(job);
}

static tra_error *find_build(listing *self, tra_job *job)
{
    TRA_TRY(tra_edge_table_find_files(job));
    self->is_build = tra_pool_count(&job->depfiles) > 0;
    for (size_t i = 0; i < job->files.count; i++)
        self->is_build |= (tra_file_traits(&job->files.items[i].file) & TRA_TRAIT_BUILD_LOG) != 0;
    for (size_t i = 0; self->is_build && i < job->files.count; i++)
        if (!TRA_PUSH(&self->files, (known_file){.compile.root = TRA_NONE}))
            return tra_error_memory();
    return NULL;
}

/* The spans that the table of spans lacks are numbered after all that it has. */
static void number_spans(listing *self)
{
    uint32_t next = 0;
    for (int is_extra = 0; is_extra <= 1; is_extra++)
        for (size_t i = 0; i < self->spans.count; i++)
            if (self->spans.items[i].is_extra == is_extra)
                self->spans.items[i].id = next++;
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
    bool is_extra = self->linker.job->files.items[visit->file].is_optional &&
                    tra_text_ends_with(tra_trace_path(part, 0), TRA_TEXT("/" TRA_BUILD_LOG_NAME));
    for (size_t i = 0; i < part->order.count; i++) {
        const tra_span *span = &part->spans.items[part->order.items[i]];
        self->numbers.items[part->order.items[i]] = (uint32_t)self->spans.count;
        self->spans.items[self->spans.count++] =
            (known_span){tra_transfer_name(&self->linker.transfer, span->name),
                         .is_kept = tra_filter_span(visit->filter, span), .is_extra = is_extra};
    }
    if (self->is_build)
        TRA_TRY(take_build_part(self, visit));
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
        tra_table_put_int(table, from.id);
        tra_table_put_int(table, to.id);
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
    tra_scan scan = {.needs = {.wants = TRA_WANT_SPANS | TRA_WANT_LINKS | TRA_WANT_EXCHANGES,
                               .kinds = tra_options_kinds(&job->options) |
                                        tra_options_kinds(tra_options_or_defaults(NULL)),
                               .nests = true,
                               .warns_if_all_dropped = true},
                     .on_part = take_part,
                     .is_ordered = true,
                     .context = &self};
    tra_error *error = find_build(&self, job);
    scan.needs.wants |= self.is_build ? TRA_WANT_ARGUMENTS : 0;
    if (!error)
        error = tra_job_scan(job, &scan);
    if (!error)
        error = add_build_edges(&self, job);
    if (!error && self.is_build && !self.compiles.logs.count)
        error = add_make_edges(&self, job);
    number_spans(&self);
    if (!error)
        error = tra_linker_finish(&self.linker, NULL);
    if (!error)
        error = put_rows(&self, table, job->options.top);
    if (!error)
        tra_warn_times(&job->diagnostics, self.linker.unmatched, TRA_DIAGNOSTIC_UNMATCHED,
                       tra_in_file(tra_job_name(job)),
                       "one end of a flow, a message or a launch was recorded without the other");
    tra_linker_release(&self.linker);
    tra_trace_release(&self.linked);
    tra_compiles_release(&self.compiles);
    for (size_t i = 0; i < self.files.count; i++)
        free(self.files.items[i].numbers.items);
    free(self.files.items);
    free(self.spans.items);
    free(self.numbers.items);
    return error;
}
