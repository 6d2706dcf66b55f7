#include "analyze/build/shown.h"

#include "base/number.h"
#include "link/clocks.h"
#include "link/dependencies.h"
#include "link/load.h"
#include "model/commands.h"
#include "read/files.h"

typedef struct selection {
    const tra_trace *trace;
    int64_t shortest_ns;
    bool includes_linking;
    size_t commands, too_short, links;
    int64_t longest_hidden_ns; /* of those too short */
} selection;

static bool is_shown(const void *context, const tra_span *span)
{
    const selection *self = context;
    return (self->includes_linking || !tra_command_links(self->trace, span)) &&
           tra_span_length(span) >= self->shortest_ns;
}

static void count_hidden(selection *self, const tra_span *span)
{
    if (!self->includes_linking && tra_command_links(self->trace, span)) {
        self->links++;
    } else {
        self->too_short++;
        self->longest_hidden_ns = tra_max(self->longest_hidden_ns, tra_span_length(span));
    }
}

/* The edges are the critical path's, in order. They now pass over the commands that are hidden. */
static void shorten_path(tra_trace *trace, const uint32_t *places)
{
    size_t kept = 0;
    uint32_t last = TRA_NONE;
    for (size_t i = 0; i < trace->edges.count; i++) {
        tra_edge edge = trace->edges.items[i];
        edge.from = last = places[edge.from] != TRA_NONE ? places[edge.from] : last;
        edge.to = places[edge.to];
        if (edge.from == TRA_NONE || edge.to == TRA_NONE)
            continue;
        edge.from_ns = trace->spans.items[edge.from].end;
        trace->edges.items[kept++] = edge;
    }
    trace->edges.count = kept;
}

/* Leaves the trace laid out as it was loaded, but for the spans that are not shown. */
static tra_error *select_commands(selection *self, tra_trace *trace)
{
    uint32_t *places = calloc(trace->spans.count + 1, sizeof *places);
    if (!places)
        return tra_error_memory();
    for (size_t i = 0; i < trace->tracks.count; i++)
        trace->tracks.items[i].count = 0;
    size_t kept = 0;
    self->commands = trace->spans.count;
    for (size_t i = 0; i < trace->spans.count; i++) {
        tra_span span = trace->spans.items[i];
        places[i] = is_shown(self, &span) ? (uint32_t)kept : TRA_NONE;
        if (places[i] == TRA_NONE) {
            count_hidden(self, &span);
            continue;
        }
        tra_track *track = &trace->tracks.items[span.track];
        if (track->count++ == 0)
            track->first = kept;
        span.depth = 0;
        trace->spans.items[kept++] = span;
    }
    trace->spans.count = kept;
    shorten_path(trace, places);
    free(places);
    return NULL;
}

static void describe_hidden(const selection *self, tra_buffer *out)
{
    if (self->too_short) {
        tra_buffer_format(out, "%zu under ", self->too_short);
        tra_print_duration(out, (double)self->shortest_ns);
        tra_buffer_add_string(out, " (the longest took ");
        tra_print_duration(out, (double)self->longest_hidden_ns);
        tra_buffer_add_string(out, self->links ? ") and " : ")");
    }
    if (self->links)
        tra_buffer_format(out, "%zu link or archive step%s", self->links,
                          self->links == 1 ? "" : "s");
}

static void report_hidden(const selection *self, tra_job *job)
{
    size_t shown = self->commands - self->too_short - self->links;
    tra_place place = tra_in_file(tra_job_name(job));
    tra_buffer hidden = {0};
    describe_hidden(self, &hidden);
    if (shown == 0 && self->commands)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_NO_MATCH, place,
                 "every command is hidden: %s; %s", tra_buffer_string(&hidden),
                 self->too_short ? "lower the threshold" : "include linking");
    else if (shown < self->commands)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_OUTPUT_ADJUSTED, TRA_NOWHERE,
                 "showing %zu of %zu commands; hidden are %s", shown, self->commands,
                 tra_buffer_string(&hidden));
    job->diagnostics.failed |= hidden.failed;
    tra_buffer_free(&hidden);
}

static tra_error *check_for_commands(tra_job *job, const tra_trace *trace)
{
    if (trace->spans.count)
        return NULL;
    for (size_t i = 0; i < trace->files.count; i++)
        if (trace->files.items[i].traits & TRA_TRAIT_BUILD_LOG)
            return NULL;
    return tra_error_new(TRA_ERROR_NO_DATA, tra_in_file(tra_job_name(job)),
                         "there are no build commands here; give a ninja log, or the build folder "
                         "that holds it");
}

/* Hidden commands still count towards the build's total time, so the threshold is no filter. */
static bool is_for_reading(const tra_option *option)
{
    return strcmp(option->name, TRA_OPTION_MIN_DURATION) != 0 &&
           strcmp(option->name, TRA_OPTION_KIND) != 0;
}

static tra_error *choose_reading(tra_options *reading, const tra_options *options)
{
    TRA_TRY(tra_options_copy_some(reading, options, is_for_reading));
    /* Spares reading a build folder's compiler traces, which hold no commands. */
    if (tra_pool_count(&reading->files) == 0)
        TRA_TRY(tra_options_set(reading, TRA_OPTION_FILES, TRA_BUILD_LOG_NAME));
    return tra_options_set(reading, TRA_OPTION_KIND, "command");
}

tra_error *tra_shown_commands_begin_job(tra_job *job, tra_input *input, const tra_options *options)
{
    tra_options reading;
    tra_error *error = choose_reading(&reading, options);
    error = tra_error_first(error, tra_job_begin(job, input, &reading));
    tra_options_release(&reading);
    job->reads_build_log = true;
    return error;
}

static tra_error *load_commands(tra_job *job, tra_trace *trace)
{
    TRA_TRY(tra_job_find_files(job));
    for (size_t i = 0; job->files.count == 0 && i < job->folders.count; i++)
        if (job->folders.items[i])
            return tra_error_new(TRA_ERROR_NO_DATA, tra_in_file(job->folders.items[i]),
                                 "the folder holds no .ninja_log; build with ninja first");
    TRA_TRY(tra_job_load(job, tra_job_wants(job) & ~TRA_WANT_SAMPLES & ~TRA_WANT_LINKS, trace));
    return check_for_commands(job, trace);
}

tra_error *tra_shown_commands_load(tra_shown_commands *shown, tra_job *job, int64_t shortest_ns)
{
    tra_trace *trace = &shown->trace;
    selection chosen = {.trace = trace,
                        .shortest_ns = shortest_ns,
                        .includes_linking = job->options.include_linking};
    TRA_TRY(load_commands(job, trace));
    TRA_TRY(tra_loaded_totals(&shown->totals, job, trace,
                              (tra_span_choice){.keeps = is_shown, .context = &chosen}));
    TRA_TRY(tra_align_files(trace, &job->diagnostics));
    shown->extent = tra_trace_extent(trace, NULL);
    TRA_TRY(tra_mark_critical_path(job, trace));
    TRA_TRY(select_commands(&chosen, trace));
    report_hidden(&chosen, job);
    return NULL;
}

void tra_shown_commands_release(tra_shown_commands *shown)
{
    tra_totals_release(&shown->totals);
    tra_trace_release(&shown->trace);
}
