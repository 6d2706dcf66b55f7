/* The top spans by duration, start or an argument, in memory that follows their number. */
#include "analyze/events/reader.h"
#include "model/arguments.h"
#include "read/scan.h"
#include "table/top.h"

#include <traceanalysis/analysis.h>

enum {
    /* Rows may pile up to twice the number wanted, and this many more, before they are thinned. */
    SPARE_ROWS = 8192,
};

typedef enum measure {
    BY_DURATION,
    BY_START,
    BY_ARGUMENT
} measure;

/* Larger is better. Integers stay exact, and ties go to the span that was read first. */
typedef struct score {
    double real;
    int64_t integer;
} score;

typedef TRA_VECTOR(score) scores;

typedef struct ranking {
    measure by;
    tra_text argument;
    size_t top;
    bool thins_batches;
    tra_table *table; /* the best of the parts so far */
    scores table_scores;
    int64_t first_track;
} ranking;

static bool score_of(const ranking *self, const tra_trace *trace, const tra_span *span,
                     score *result)
{
    *result = (score){0, self->by == BY_START ? -span->start : tra_span_length(span)};
    if (self->by != BY_ARGUMENT)
        return true;
    tra_argument argument;
    if (!tra_arguments_find(tra_trace_text(trace, span->arguments), self->argument, &argument))
        return false;
    result->integer = argument.integer;
    return tra_argument_as_real(&argument, &result->real);
}

static inline bool is_better(const void *context, uint32_t left, uint32_t right)
{
    const score *a = (const score *)context + left, *b = (const score *)context + right;
    return a->real != b->real ? a->real > b->real : a->integer > b->integer;
}

/* The indexes of the best scores, best first; NULL when out of memory. */
static uint32_t *choose(const scores *all, size_t top, size_t *count)
{
    *count = all->count < top ? all->count : top;
    return tra_top_indexes(all->count, (int64_t)*count, is_better, all->items);
}

static int compare_indexes(const void *a, const void *b)
{
    return tra_compare_int(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* Leaves in the trace only its best spans that pass the filters, still in the order they were read.
 */
static tra_error *thin_trace(const ranking *self, tra_visit *visit)
{
    tra_trace *trace = visit->trace;
    scores candidates = {0};
    tra_indexes spans = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < trace->spans.count; i++) {
        score each;
        if (tra_filter_span(visit->filter, &trace->spans.items[i]) &&
            score_of(self, trace, &trace->spans.items[i], &each))
            ok = TRA_PUSH(&candidates, each) && TRA_PUSH(&spans, i);
    }
    size_t count;
    uint32_t *best = ok ? choose(&candidates, self->top, &count) : NULL;
    if (best) {
        for (size_t i = 0; spans.items && i < count; i++)
            best[i] = spans.items[best[i]];
        qsort(best, count, sizeof *best, compare_indexes);
        tra_trace_keep_spans(trace, best, count);
        trace->samples.count = 0;
    }
    tra_error *error = best ? tra_trace_status(trace) : tra_error_memory();
    free(best);
    free(candidates.items);
    free(spans.items);
    return error;
}

static bool is_overgrown(const ranking *self, size_t rows)
{
    return rows > SPARE_ROWS && (rows - SPARE_ROWS) / 2 > self->top;
}

static tra_error *on_batch(void *context, tra_visit *visit)
{
    const ranking *self = context;
    return self->thins_batches && is_overgrown(self, visit->trace->spans.count)
               ? thin_trace(self, visit)
               : NULL;
}

/* Copies the best rows to a new table, which also lets go of the others' strings. */
static tra_error *thin_table(ranking *self)
{
    size_t count;
    uint32_t *best = choose(&self->table_scores, self->top, &count);
    tra_table *table = tra_event_table_new(TRA_CONTENT_SPANS, self->by == BY_ARGUMENT);
    scores kept = {0};
    bool ok = best != NULL;
    for (size_t i = 0; ok && self->table_scores.items && i < count; i++) {
        for (size_t column = 0; column < self->table->column_count; column++)
            tra_table_put_cell(table, self->table, best[i], column);
        ok = TRA_PUSH(&kept, self->table_scores.items[best[i]]);
    }
    free(best);
    free(self->table_scores.items);
    tra_table_free(self->table);
    self->table_scores = kept;
    self->table = table;
    return ok ? tra_table_status(table) : tra_error_memory();
}

static tra_error *on_part(void *context, tra_visit *visit)
{
    ranking *self = context;
    const tra_trace *trace = visit->trace;
    TRA_TRY(thin_trace(self, visit));
    size_t first = self->table->row_count, count = trace->spans.count;
    tra_span_row *rows = calloc(count + 1, sizeof *rows);
    bool ok = rows != NULL;
    for (uint32_t i = 0; ok && i < count; i++) {
        score each;
        score_of(self, trace, &trace->spans.items[i], &each);
        rows[i] = (tra_span_row){i, TRA_NULL_INT, TRA_NULL_INT, TRA_NULL_INT};
        ok = TRA_PUSH(&self->table_scores, each);
    }
    if (ok)
        tra_event_table_add_spans(self->table, trace, self->first_track, rows, count);
    free(rows);
    TRA_TRY(ok ? tra_table_status(self->table) : tra_error_memory());
    for (size_t row = first; self->by == BY_ARGUMENT && row < self->table_scores.count; row++)
        self->table->columns[self->table->column_count - 1].reals[row] =
            self->table_scores.items[row].real;
    self->first_track += (int64_t)trace->tracks.count;
    return is_overgrown(self, self->table->row_count) ? thin_table(self) : NULL;
}

static bool is_sorted_by(const tra_options *options, const char *name, const char *column)
{
    return options->sort &&
           (strcmp(options->sort, name) == 0 || strcmp(options->sort, column) == 0);
}

static tra_error *rank(tra_job *job, ranking *self)
{
    const tra_options *options = &job->options;
    TRA_TRY(tra_options_check_table(options, (const char *[]){"spans", NULL}));
    self->by = !options->sort || is_sorted_by(options, "duration", "duration_ns") ? BY_DURATION
               : is_sorted_by(options, "start", "start_ns")                       ? BY_START
                                                                                  : BY_ARGUMENT;
    self->argument = tra_text_of(options->sort);
    self->top = options->top ? (size_t)options->top : SIZE_MAX;
    self->thins_batches = !tra_filters_test_tracks(options);
    self->table = tra_event_table_new(TRA_CONTENT_SPANS, self->by == BY_ARGUMENT);
    TRA_TRY(tra_table_status(self->table));
    uint32_t wants = tra_content_wants(job, TRA_CONTENT_SPANS) | TRA_WANT_ONLY_KEPT_TRACKS;
    tra_scan scan = {
        .needs = {.wants = self->by == BY_ARGUMENT ? wants | TRA_WANT_ARGUMENTS : wants,
                  .warns_if_all_dropped = true},
        .on_batch = on_batch,
        .on_part = on_part,
        .is_ordered = true,
        .context = self};
    TRA_TRY(tra_job_scan(job, &scan));
    if (self->by == BY_ARGUMENT && self->table->row_count == 0)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_NO_MATCH, tra_in_file(tra_job_name(job)),
                 "no span has a numeric argument called '%s'", options->sort);
    if (self->by != BY_START)
        tra_table_chart_order(self->table, self->by == BY_ARGUMENT ? "value" : "duration_ns");
    return thin_table(self);
}

tra_error *tra_input_rank_events(tra_input *input, const tra_options *options, tra_table **table)
{
    TRA_REQUIRE_OUTPUT(table);
    tra_job job;
    ranking self = {0};
    tra_error *error = tra_job_begin(&job, input, options);
    if (!error)
        error = rank(&job, &self);
    free(self.table_scores.items);
    return tra_job_end_table(&job, error, self.table, table);
}
