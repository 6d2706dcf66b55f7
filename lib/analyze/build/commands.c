#include "analyze/build/commands.h"

#include "base/number.h"
#include "base/sort.h"
#include "model/commands.h"

#include <inttypes.h>

enum {
    /* Shares are summed in fixed point, with this many bits below the nanosecond. */
    FRACTION_BITS = 48,
};

typedef struct listed {
    const tra_span *span;
    int64_t run;
} listed;

/* The state of a sweep through one run. */
typedef struct sweep {
    tra_build_log *log;
    tra_run *run;
    tra_running running;
    tra_uint128 share;   /* what a command that had run all along would have got by now */
    tra_uint128 *shares; /* per command */
} sweep;

static inline bool listed_before(const void *context, uint32_t left, uint32_t right)
{
    const listed *spans = context, *a = &spans[left], *b = &spans[right];
    return a->run != b->run ? a->run < b->run : a->span->start < b->span->start;
}

static bool add_command(tra_build_log *log, tra_visit *visit, const listed *item)
{
    const tra_trace *trace = visit->trace;
    tra_span span = *item->span;
    if (!log->runs.count || TRA_LAST(&log->runs).number != item->run) {
        int64_t offset = tra_arguments_find_int(tra_trace_text(trace, span.arguments),
                                                TRA_TEXT(TRA_COMMAND_RUN_OFFSET), 0);
        tra_run run = {.number = item->run,
                       .offset = offset >= 0 && offset <= span.start ? offset : 0,
                       .origin =
                           tra_arguments_find_int(tra_trace_text(trace, span.arguments),
                                                  TRA_TEXT(TRA_COMMAND_RUN_ORIGIN), TRA_NULL_INT),
                       .first_command = log->commands.count};
        if (!TRA_PUSH(&log->runs, run))
            return false;
    }
    tra_run *run = &TRA_LAST(&log->runs);
    span.start -= run->offset;
    span.end -= run->offset;
    /* A window that was searched for among all the runs is on the clock that joins them. */
    const tra_options *options = visit->filter->options;
    bool is_joined = options->run == TRA_RUN_ALL && tra_options_search_for_windows(options);
    tra_command command = {.start = span.start,
                           .end = span.end,
                           .name = tra_pool_import(&log->names, &trace->names, span.name),
                           .category = tra_pool_import(&log->names, &trace->names, span.category),
                           .step = TRA_NONE,
                           .is_kept =
                               tra_filter_span(visit->filter, is_joined ? item->span : &span)};
    log->by_span.items[item->span - trace->spans.items] = (uint32_t)log->commands.count;
    run->end_command = log->commands.count + 1;
    return TRA_PUSH(&log->commands, command);
}

static bool add_serial_stretch(sweep *self, tra_range time)
{
    tra_build_log *log = self->log;
    uint32_t command = self->running.by_end.items[0].value;
    self->run->serial += time.end - time.start;
    if (log->stretches.count && TRA_LAST(&log->stretches).command == command &&
        TRA_LAST(&log->stretches).end == time.start) {
        TRA_LAST(&log->stretches).end = time.end;
        return true;
    }
    return TRA_PUSH(&log->stretches, (tra_stretch){time.start, time.end, command});
}

/* Shares out the time up to `limit`, ending the commands on the way. */
static bool advance(sweep *self, int64_t limit)
{
    for (tra_range time; tra_running_next(&self->running, limit, &time);) {
        size_t count = self->running.by_end.count;
        if (count == 1 && !add_serial_stretch(self, time))
            return false;
        self->run->busy += time.end - time.start;
        self->share += ((tra_uint128)(time.end - time.start) << FRACTION_BITS) / count;
        for (uint32_t ended; (ended = tra_running_take_ended(&self->running)) != TRA_NONE;)
            self->shares[ended] += self->share;
    }
    return true;
}

/* Rounding the running sum, rather than each share, keeps the total exact. */
static void round_shares(const sweep *self)
{
    tra_uint128 sum = (tra_uint128)1 << (FRACTION_BITS - 1), given = 0;
    for (size_t i = self->run->first_command; i < self->run->end_command; i++) {
        sum += self->shares[i];
        self->log->commands.items[i].weighted = (int64_t)((sum >> FRACTION_BITS) - given);
        given = sum >> FRACTION_BITS;
    }
}

static bool sweep_run(sweep *self, tra_run *run)
{
    tra_range extent = TRA_EMPTY_EXTENT;
    self->run = run;
    self->share = 0;
    run->first_stretch = self->log->stretches.count;
    for (size_t i = run->first_command; i < run->end_command; i++) {
        const tra_command *command = &self->log->commands.items[i];
        if (!command->is_kept)
            continue;
        run->kept++;
        run->total += command->end - command->start;
        tra_range_widen(&extent, command->start, command->end);
        if (command->start == command->end)
            continue;
        if (!advance(self, command->start) ||
            !tra_running_add(&self->running, command->start, command->end, (uint32_t)i))
            return false;
        self->shares[i] = -self->share;
        run->most_at_once = tra_max(run->most_at_once, (int64_t)self->running.by_end.count);
    }
    if (!advance(self, INT64_MAX))
        return false;
    run->end_stretch = self->log->stretches.count;
    run->wall = run->kept ? (tra_int128)extent.end - extent.start : 0;
    round_shares(self);
    return true;
}

static bool sweep_runs(tra_build_log *log)
{
    sweep self = {.log = log, .shares = calloc(log->commands.count + 1, sizeof *self.shares)};
    bool ok = self.shares != NULL;
    for (size_t i = 0; ok && i < log->runs.count; i++)
        ok = sweep_run(&self, &log->runs.items[i]);
    free(self.shares);
    free(self.running.by_end.items);
    return ok;
}

static bool mark_repeated(tra_build_log *log)
{
    bool *is_later = calloc((size_t)tra_pool_count(&log->names) + 1, sizeof *is_later);
    if (!is_later)
        return false;
    for (size_t i = log->commands.count; i-- > 0;) {
        tra_command *command = &log->commands.items[i];
        command->was_repeated = is_later[command->name];
        is_later[command->name] = true;
    }
    free(is_later);
    return true;
}

static bool add_commands(tra_build_log *log, tra_visit *visit, const listed *spans, size_t count)
{
    tra_text path = tra_trace_path(visit->trace, 0);
    log->path = tra_pool_add(&log->names, path);
    log->rule = tra_pool_add(&log->names, tra_trace_find_metadata(visit->trace, "run_rule"));
    if (!tra_parse_int(tra_trace_find_metadata(visit->trace, "version"), &log->version))
        log->version = 0;
    uint32_t *order = tra_indexes_up_to(count);
    bool ok = order && TRA_EXTEND(&log->by_span, visit->trace->spans.count) &&
              tra_sort_indexes(order, count, listed_before, spans);
    for (size_t i = 0; ok && i < count; i++)
        ok = add_command(log, visit, &spans[order[i]]);
    free(order);
    return ok && !log->names.failed && mark_repeated(log) && sweep_runs(log);
}

tra_error *tra_build_log_read(tra_build_log *log, tra_visit *visit)
{
    const tra_trace *trace = visit->trace;
    TRA_VECTOR(listed) spans = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        if (span->kind == TRA_KIND_COMMAND)
            ok = TRA_PUSH(&spans, (listed){span, tra_arguments_find_int(
                                                     tra_trace_text(trace, span->arguments),
                                                     TRA_TEXT("run"), 1)});
    }
    if (ok && spans.count)
        ok = add_commands(log, visit, spans.items, spans.count);
    free(spans.items);
    return ok ? NULL : tra_error_memory();
}

tra_error *tra_build_log_choose(tra_build_log *log, int64_t run)
{
    int64_t last = TRA_LAST(&log->runs).number;
    bool is_found = false;
    for (size_t i = 0; i < log->runs.count; i++) {
        tra_run *each = &log->runs.items[i];
        each->is_chosen = run == TRA_RUN_ALL || each->number == (run == TRA_RUN_LAST ? last : run);
        is_found |= each->is_chosen;
        if (run != TRA_RUN_ALL)
            each->offset = 0;
    }
    if (is_found)
        return NULL;
    return tra_error_new(TRA_ERROR_ARGUMENT,
                         tra_in_file(tra_pool_text(&log->names, log->path).data),
                         "there is no run %" PRId64 ": the last is run %" PRId64, run, last);
}

int64_t tra_command_unexplained(const tra_build_log *log, const tra_command *command)
{
    bool compiles = tra_text_equals(tra_pool_text(&log->names, command->category),
                                    TRA_TEXT(TRA_COMMAND_COMPILE));
    if (!compiles || log->is_filtered || command->was_repeated || command->has_stale_trace ||
        (!command->has_trace && !log->sees_every_trace))
        return TRA_NULL_INT;
    return tra_max((int64_t)(command->end - command->start - command->traced), 0);
}

void tra_build_log_release(tra_build_log *log)
{
    tra_pool_free(&log->names);
    free(log->commands.items);
    free(log->stretches.items);
    free(log->runs.items);
    free(log->by_span.items);
    *log = (tra_build_log){0};
}
