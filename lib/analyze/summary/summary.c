/* Statistics per group: each worker folds its parts into groups of its own, merged at the end. */
#include "analyze/summary/summary.h"

#include "analyze/summary/bins.h"
#include "analyze/summary/spread.h"
#include "base/glob.h"
#include "base/workers.h"
#include "link/load.h"
#include "read/files.h"

#include <traceanalysis/analysis.h>

#include <pthread.h>

enum {
    SPANS_PER_MERGED_GROUP = 8
};

typedef struct worker {
    tra_grouping grouping;
    tra_bins bins;
} worker;

typedef struct summarizing {
    tra_job job;
    tra_grouping_plan plan;
    worker *workers;
    tra_marking marking; /* if the plan wants links */
    bool has_edges;
    bool has_operators; /* or markers, which serve as them */
} summarizing;

static const char *option_against_bins(const tra_options *options, const tra_keys *keys)
{
    return keys->is_tree                    ? "the key stack"
           : options->percentiles           ? TRA_OPTION_PERCENTILES
           : options->across                ? TRA_OPTION_ACROSS
           : tra_pool_count(&options->sums) ? TRA_OPTION_SUM
           : options->mergeable             ? TRA_OPTION_MERGEABLE
           : options->sort                  ? TRA_OPTION_SORT
                                            : NULL;
}

tra_error *tra_summary_plan(tra_grouping_plan *plan, const tra_options *options)
{
    *plan = (tra_grouping_plan){.options = options,
                                .hanging_kinds = tra_hanging_kinds(options),
                                .has_quantiles = options->percentiles,
                                .summed = &options->sums,
                                .owner = tra_spread_owner((enum tra_across)options->across, false),
                                .measure = (enum tra_measure)options->measure};
    if (options->across && plan->measure == TRA_MEASURE_COUNT)
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                             "measure: 'across' spreads a time: total, self or outer");
    TRA_TRY(tra_keys_resolve(&plan->keys, &options->by, NULL, NULL));
    if (plan->hanging_kinds && !plan->keys.is_tree)
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                             "spans hang beneath others only in a call tree; group by stack");
    const char *other = options->bins ? option_against_bins(options, &plan->keys) : NULL;
    return other ? tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                                 "bins: a time profile cannot be combined with %s", other)
                 : NULL;
}

/* Whether the track's owner counts though none of its spans may be kept: a rank for the mean, and
 * any other for telling which names are unique. */
static bool is_owner(const tra_options *options, tra_filter *filter, const tra_track *track)
{
    return options->across == TRA_ACROSS_RANK
               ? tra_filter_process(filter, tra_track_process(filter->trace, track))
               : options->across && track->count;
}

/* Repeats have tracks of their own. */
static bool is_left_out(const summarizing *self, const tra_trace *trace, const tra_track *track)
{
    if (!track->is_overlay || !track->count || tra_keys_have(&self->plan.keys, "category") ||
        tra_glob_any(&self->job.options.tracks, tra_trace_name(trace, track->name)))
        return false;
    size_t first = trace->order.count ? trace->order.items[track->first] : track->first;
    return tra_is_unasked_repeat(&self->job.options, trace, &trace->spans.items[first]);
}

static void fold_track(const summarizing *self, tra_grouping *grouping, tra_filter *filter,
                       size_t index, tra_span_choice choice)
{
    const tra_track *track = &filter->trace->tracks.items[index];
    if (is_left_out(self, filter->trace, track))
        return;
    if (is_owner(&self->job.options, filter, track))
        tra_grouping_add_owner(grouping, track);
    tra_grouping_add_track(grouping, track, filter->window, choice);
}

static tra_error *fold(summarizing *self, tra_visit *visit, tra_span_choice choice)
{
    const tra_options *options = &self->job.options;
    worker *own = &self->workers[visit->worker];
    tra_grouping_set_trace(&own->grouping, visit->trace, visit->file, visit->part);
    if (options->bins)
        tra_bins_begin_part(&own->bins, visit);
    for (size_t i = 0; i < visit->trace->tracks.count; i++)
        fold_track(self, &own->grouping, visit->filter, i, choice);
    TRA_TRY(tra_grouping_status(&own->grouping));
    return options->bins ? tra_bins_end_part(&own->bins) : NULL;
}

/* A part whose tracks several threads take in turn. */
typedef struct shared_part {
    const summarizing *summarizing;
    const tra_visit *visit;
    atomic_size_t next_track;
    pthread_mutex_t lock; /* guards the grouping, and the tally of the visit's filter */
    tra_grouping *grouping;
} shared_part;

static void fold_some_tracks(void *context, size_t helper)
{
    (void)helper;
    shared_part *all = context;
    const tra_visit *visit = all->visit;
    tra_filter filter = tra_filter_twin(visit->filter);
    tra_grouping grouping;
    tra_grouping_init(&grouping, &all->summarizing->plan);
    tra_grouping_set_trace(&grouping, visit->trace, visit->file, visit->part);
    for (size_t i; (i = atomic_fetch_add(&all->next_track, 1)) < visit->trace->tracks.count;)
        fold_track(all->summarizing, &grouping, &filter, i, (tra_span_choice){.filter = &filter});
    pthread_mutex_lock(&all->lock);
    free(tra_grouping_merge(all->grouping, &grouping));
    tra_filter_tally_merge(&visit->filter->tally, &filter.tally);
    pthread_mutex_unlock(&all->lock);
    tra_grouping_release(&grouping);
    tra_filter_release(&filter);
}

/* Merging is done by one thread at a time, so it must be of far fewer groups than spans. */
static size_t folding_threads(const summarizing *self, const tra_visit *visit)
{
    const tra_trace *trace = visit->trace;
    size_t values = (size_t)tra_pool_count(&trace->names) + tra_pool_count(&trace->texts);
    if (self->job.options.bins || self->plan.keys.is_tree)
        return 1;
    return tra_threads_worth(tra_threads_worth(visit->threads, trace->tracks.count, 1),
                             trace->spans.count,
                             self->job.options.piece_bytes ? 1 : values * SPANS_PER_MERGED_GROUP);
}

static tra_error *fold_part(void *context, tra_visit *visit)
{
    summarizing *self = context;
    size_t threads = folding_threads(self, visit);
    if (threads <= 1)
        return fold(self, visit, (tra_span_choice){.filter = visit->filter});
    shared_part all = {self, visit, .lock = PTHREAD_MUTEX_INITIALIZER,
                       .grouping = &self->workers[visit->worker].grouping};
    tra_workers_run(threads, fold_some_tracks, &all);
    pthread_mutex_destroy(&all.lock);
    return tra_grouping_status(all.grouping);
}

static tra_error *fold_file(void *context, tra_trace *trace)
{
    summarizing *self = context;
    uint8_t *passes = self->marking.passes.items;
    bool is_by_operator = tra_keys_have(&self->plan.keys, "operator");
    for (size_t i = 0; is_by_operator && i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        passes[i] &= tra_span_is_gpu_work(span);
        self->has_operators |= tra_is_operator(span->role) || span->kind == TRA_KIND_MARKER;
    }
    uint32_t file = trace->files.items[0].source;
    tra_filter filter = {0};
    tra_filter_reset(&filter, &self->job.options, trace, tra_job_window(&self->job, file));
    tra_error *error = fold(self, &(tra_visit){trace, &filter, .file = file, .part = file},
                            (tra_span_choice){.marks = passes});
    tra_filter_release(&filter);
    for (size_t i = 0; i < trace->edges.count; i++)
        self->has_edges |= trace->edges.items[i].kind != TRA_EDGE_FORK;
    return error;
}

/* What one part launches may run in another, so a file is linked before it is folded. */
static tra_error *fold_linked_files(summarizing *self)
{
    tra_trace trace = {0};
    self->marking = (tra_marking){.on_file = fold_file, .context = self};
    tra_error *error =
        tra_job_load_marked(&self->job, tra_grouping_wants(&self->plan), &self->marking, &trace);
    tra_trace_release(&trace);
    free(self->marking.passes.items);
    bool is_asked = self->job.options.gpu_stacks || tra_keys_have(&self->plan.keys, "operator");
    if (!error && is_asked && !self->has_edges)
        tra_warn(&self->job.diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE,
                 tra_in_file(tra_job_name(&self->job)),
                 "the trace does not link any work to what launched it, so %s",
                 self->job.options.gpu_stacks ? "each stack stays on its own track"
                                              : "none has an operator");
    else if (!error && tra_keys_have(&self->plan.keys, "operator") && !self->has_operators)
        tra_warn(&self->job.diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE,
                 tra_in_file(tra_job_name(&self->job)),
                 "the trace has no operators, nor markers to serve as them");
    return error;
}

static tra_error *fold_input(summarizing *self)
{
    tra_job *job = &self->job;
    const tra_options *options = &job->options;
    TRA_TRY(tra_job_find_files(job));
    TRA_TRY(tra_job_find_windows(job));
    if (self->plan.keys.is_tree)
        TRA_TRY(tra_job_find_hanging_kinds(job, &self->plan.hanging_kinds));
    self->plan.owner = tra_spread_owner((enum tra_across)options->across, job->files.count > 1);
    for (worker *each = self->workers; each < self->workers + job->threads; each++) {
        tra_grouping_init(&each->grouping, &self->plan);
        if (options->bins)
            tra_bins_init(&each->bins, job, &each->grouping);
    }
    if (tra_grouping_wants(&self->plan) & TRA_WANT_LINKS)
        return fold_linked_files(self);
    /* Neither the extent nor the ranks depend on which kinds are kept. */
    bool needs_all = options->bins || options->across == TRA_ACROSS_RANK;
    tra_scan scan = {.needs = {.wants = tra_grouping_wants(&self->plan) |
                                        (needs_all ? 0 : TRA_WANT_ONLY_KEPT_TRACKS),
                               .kinds = needs_all ? TRA_ALL_KINDS : 0,
                               .nests = true,
                               .spares_far_spans = !options->bins && !self->plan.keys.is_tree,
                               .warns_if_all_dropped = true,
                               .may_slice = options->across != TRA_ACROSS_TRACK},
                     .on_part = fold_part,
                     .context = self};
    return tra_job_scan(job, &scan);
}

static void release_worker(worker *self)
{
    tra_grouping_release(&self->grouping);
    tra_bins_release(&self->bins);
}

static tra_error *merge_workers(summarizing *self)
{
    worker *all = self->workers, *end = all + self->job.threads;
    bool has_bins = self->job.options.bins;
    for (worker *each = all + 1; has_bins && each < end; each++)
        tra_bins_widen(&all->bins, &each->bins);
    for (worker *each = all + 1; each < end; each++) {
        uint32_t *targets = tra_grouping_merge(&all->grouping, &each->grouping);
        if (!targets)
            return tra_error_memory();
        if (has_bins)
            tra_bins_merge(&all->bins, &each->bins, targets);
        free(targets);
        release_worker(each);
    }
    return NULL;
}

static tra_error *explain(tra_job *job, const worker *all)
{
    tra_place place = tra_in_file(tra_job_name(job));
    tra_grouping_warn(&all->grouping, &job->diagnostics, place);
    if (all->bins.origins.start < all->bins.origins.end)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_UNALIGNED_BINS, place,
                 "the files' clocks start at different times, and bins go by each file's own; to "
                 "profile them on one clock, convert them to one .json timeline first");
    int64_t unranked = tra_spread_count_unowned(&all->grouping);
    TRA_TRY(tra_spread_check_ranks(&all->grouping, place));
    tra_warn_times(&job->diagnostics, unranked, TRA_DIAGNOSTIC_NO_RANK, place,
                   "a span's process has no rank, so it is left out of the spread across ranks");
    return NULL;
}

static tra_error *summarize(summarizing *self, tra_table **table)
{
    const tra_options *options = &self->job.options;
    worker *all = self->workers;
    TRA_TRY(tra_summary_plan(&self->plan, options));
    /* A misspelled column is better refused before a long read than after it. */
    tra_grouping_init(&all->grouping, &self->plan);
    TRA_TRY(tra_summary_table(&all->grouping, options, table));
    tra_table_free(*table);
    *table = NULL;
    tra_grouping_release(&all->grouping);
    all->grouping = (tra_grouping){0};

    TRA_TRY(fold_input(self));
    TRA_TRY(merge_workers(self));
    TRA_TRY(explain(&self->job, all));
    return options->bins ? tra_bins_table(&all->bins, &all->grouping, table)
                         : tra_summary_table(&all->grouping, options, table);
}

tra_error *tra_input_summarize(tra_input *input, const tra_options *options, tra_table **table)
{
    TRA_REQUIRE_OUTPUT(table);
    summarizing self = {0};
    tra_table *summary = NULL;
    tra_error *error = tra_job_begin(&self.job, input, options);
    self.workers = calloc(self.job.threads, sizeof *self.workers);
    if (!error)
        error = self.workers ? summarize(&self, &summary) : tra_error_memory();
    for (size_t i = 0; self.workers && i < self.job.threads; i++)
        release_worker(&self.workers[i]);
    free(self.workers);
    return tra_job_end_table(&self.job, error, summary, table);
}
