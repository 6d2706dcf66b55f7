#include "link/build_tree.h"

#include "base/sort.h"
#include "link/dependencies.h"
#include "link/load.h"

enum placement {
    APART,    /* the file stays as it is: so do all but compiler traces */
    INSIDE,   /* drawn under its command */
    BESIDE,   /* ran at once with another of its command, so it keeps its own tracks */
    LEFT_OUT, /* no part of the build that is shown */
};

typedef struct placed_file {
    enum placement placement;
    tra_compile compile;
    tra_compile_match match;
    uint32_t overlay_track; /* or TRA_NONE */
} placed_file;

/* The new tracks, spans and links are gathered in `laid`, and then replace the trace's. */
typedef struct layout {
    tra_job *job;
    tra_trace *trace;
    tra_compiles compiles;
    TRA_VECTOR(placed_file) files;
    tra_indexes placed; /* the files that are inside or beside a command, by command and time */
    struct {
        int64_t count;
        const char *example;
    } unplaced[3];
    tra_trace laid;
    tra_indexes moved_to; /* per old track */
    tra_indexes places;   /* per old span */
    size_t next_placed;
} layout;

/* Why a compile is in no command. */
enum {
    STALE,
    UNMATCHED,
    KEPT_APART
};

static bool is_log(const tra_trace *trace, uint32_t file)
{
    return trace->files.items[file].traits & TRA_TRAIT_BUILD_LOG;
}

static tra_error *describe_files(layout *self)
{
    const tra_trace *trace = self->trace;
    if (!TRA_RESERVE(&self->files, trace->files.count + 1) ||
        !TRA_EXTEND(&self->files, trace->files.count))
        return tra_error_memory();
    placed_file *files = self->files.items;
    for (uint32_t i = 0; i < trace->files.count; i++) {
        files[i] = (placed_file){.compile = tra_compile_of(trace, i), .overlay_track = TRA_NONE};
        if (is_log(trace, i))
            TRA_TRY(tra_compiles_add_log(&self->compiles, self->job, trace, i,
                                         trace->files.items[i].source));
    }
    for (uint32_t i = (uint32_t)trace->tracks.count; i-- > 0;)
        if (trace->tracks.items[i].is_overlay && trace->tracks.items[i].count)
            files[trace->tracks.items[i].file].overlay_track = i;
    /* No compiler writes samples, so such a file holds more than one compile. */
    for (size_t i = 0; i < trace->series.count; i++)
        files[trace->series.items[i].file].compile.root = TRA_NONE;
    return NULL;
}

static tra_error *place(layout *self, uint32_t index)
{
    placed_file *file = &self->files.items[index];
    uint32_t source = self->trace->files.items[index].source;
    TRA_TRY(tra_compiles_match(&self->compiles, self->job->files.items[source].file.name,
                               file->compile, &file->match));
    if (file->match.log != TRA_NONE && !file->match.is_stale) {
        file->placement = INSIDE;
        return TRA_PUSH(&self->placed, index) ? NULL : tra_error_memory();
    }
    bool is_kept = !self->job->files.items[source].is_optional ||
                   tra_compiles_span(&self->compiles, file->compile);
    file->placement = is_kept ? APART : LEFT_OUT;
    int cause = is_kept ? KEPT_APART : file->match.is_stale ? STALE : UNMATCHED;
    if (self->unplaced[cause].count++ == 0)
        self->unplaced[cause].example = tra_trace_path(self->trace, index).data;
    return NULL;
}

static void warn_of_unplaced(const layout *self)
{
    tra_diagnostics *list = &self->job->diagnostics;
    tra_warn_times(list, self->unplaced[STALE].count, TRA_DIAGNOSTIC_OUTPUT_REDUCED,
                   tra_in_file(self->unplaced[STALE].example),
                   "left out: it is from another run, as it does not fit the times of its command");
    tra_warn_times(list, self->unplaced[UNMATCHED].count, TRA_DIAGNOSTIC_OUTPUT_REDUCED,
                   tra_in_file(self->unplaced[UNMATCHED].example),
                   "left out: no command of %s wrote it",
                   self->job->options.run == TRA_RUN_ALL ? "the log" : "the chosen run");
    tra_warn_times(list, self->unplaced[KEPT_APART].count, TRA_DIAGNOSTIC_OUTPUT_ADJUSTED,
                   tra_in_file(self->unplaced[KEPT_APART].example),
                   "it fits no command of the log, and is shown on tracks of its own");
}

static inline bool placed_before(const void *context, uint32_t left, uint32_t right)
{
    const placed_file *files = context;
    const tra_compile_match *a = &files[left].match, *b = &files[right].match;
    return a->command != b->command ? a->command < b->command : a->start < b->start;
}

/* Moves each compile the least that puts it within its command, and after the one before it. */
static void fit_into_commands(layout *self)
{
    uint32_t current = TRA_NONE;
    int64_t free_from = 0;
    tra_int128 running_until = 0; /* as the origins have it */
    for (size_t i = 0; i < self->placed.count; i++) {
        placed_file *file = &self->files.items[self->placed.items[i]];
        tra_compile_match *match = &file->match;
        const tra_span *command = &self->trace->spans.items[match->command];
        if (current != match->command) {
            current = match->command;
            free_from = command->start;
            running_until = INT64_MIN;
        }
        tra_range extent = file->compile.extent;
        int64_t length = tra_min(extent.end - extent.start, tra_span_length(command));
        int64_t latest = command->end - length;
        if (free_from > latest || (match->is_timed && match->start < running_until)) {
            file->placement = BESIDE;
            match->start = tra_min(tra_max(match->start, command->start), latest);
            continue;
        }
        running_until = (tra_int128)match->start + length;
        match->start = tra_min(tra_max(match->start, free_from), latest);
        free_from = match->start + length;
    }
}

static tra_error *place_files(layout *self)
{
    TRA_TRY(describe_files(self));
    for (uint32_t i = 0; self->compiles.logs.count && i < self->files.count; i++)
        if (self->files.items[i].compile.root != TRA_NONE)
            TRA_TRY(place(self, i));
    if (!tra_sort_indexes(self->placed.items, self->placed.count, placed_before, self->files.items))
        return tra_error_memory();
    fit_into_commands(self);
    warn_of_unplaced(self);
    return NULL;
}

static uint32_t start_track(layout *self, tra_track track)
{
    track.first = self->laid.spans.count;
    track.count = 0;
    return tra_trace_push_track(&self->laid, track);
}

/* Adds to the latest track. `unit` is NULL for a span that keeps its times. */
static void copy_span(layout *self, size_t index, const placed_file *unit, uint32_t levels_down)
{
    if (self->laid.failed)
        return;
    tra_span span = self->trace->spans.items[index];
    if (unit) {
        /* A log counts whole milliseconds, so a compile can seem to outlast its command. */
        int64_t limit = span.kind == TRA_KIND_SUMMARY
                            ? INT64_MAX
                            : self->trace->spans.items[unit->match.command].end;
        span.start = tra_min(unit->match.start + (span.start - unit->compile.extent.start), limit);
        span.end = tra_min(unit->match.start + (span.end - unit->compile.extent.start), limit);
    }
    span.track = (uint32_t)self->laid.tracks.count - 1;
    span.depth = (uint32_t)tra_min(span.depth + levels_down, TRA_DEEPEST);
    self->places.items[index] = (uint32_t)self->laid.spans.count;
    tra_trace_push_span(&self->laid, span, tra_trace_link(self->trace, index));
    TRA_LAST(&self->laid.tracks).count++;
}

static void copy_spans(layout *self, uint32_t index, const placed_file *unit, uint32_t levels_down)
{
    const tra_track *track = &self->trace->tracks.items[index];
    if (self->laid.failed)
        return;
    tra_track *into = &TRA_LAST(&self->laid.tracks);
    into->slack_ns = (int32_t)tra_max(into->slack_ns, track->slack_ns);
    if (levels_down)
        into->type = TRA_TRACK_STACK;
    self->moved_to.items[index] = (uint32_t)self->laid.tracks.count - 1;
    for (size_t i = 0; i < track->count; i++)
        copy_span(self, track->first + i, unit, levels_down);
}

static const placed_file *placed_unit(const layout *self, size_t position)
{
    return &self->files.items[self->placed.items[position]];
}

/* "lane 1 (Source)" */
static uint32_t name_overlay(tra_trace *trace, const tra_track *lane, uint32_t overlay)
{
    const tra_track *track = &trace->tracks.items[overlay];
    tra_buffer name = {0};
    tra_buffer_add_text(&name, tra_trace_name(trace, lane->name));
    tra_buffer_add_string(&name, " (");
    tra_buffer_add_text(&name, tra_trace_name(trace, trace->spans.items[track->first].name));
    tra_buffer_add_byte(&name, ')');
    uint32_t id = tra_trace_intern(trace, tra_buffer_text(&name));
    trace->failed |= name.failed;
    tra_buffer_free(&name);
    return id;
}

static void lay_overlay(layout *self, tra_track lane, uint32_t lane_index, size_t first_placed)
{
    bool is_started = false;
    for (size_t i = first_placed; i < self->next_placed; i++) {
        const placed_file *unit = placed_unit(self, i);
        if (unit->placement != INSIDE || unit->overlay_track == TRA_NONE)
            continue;
        if (!is_started) {
            lane.name = name_overlay(self->trace, &lane, unit->overlay_track);
            lane.type = TRA_TRACK_STACK;
            lane.parent = lane_index;
            lane.is_overlay = is_started = true;
            start_track(self, lane);
        }
        copy_spans(self, unit->overlay_track, unit, 0);
    }
}

static void lay_lane(layout *self, uint32_t index)
{
    const tra_track *lane = &self->trace->tracks.items[index];
    size_t first_placed = self->next_placed;
    self->moved_to.items[index] = start_track(self, *lane);
    for (size_t command = lane->first; command < lane->first + lane->count; command++) {
        copy_span(self, command, NULL, 0);
        for (; self->next_placed < self->placed.count; self->next_placed++) {
            const placed_file *unit = placed_unit(self, self->next_placed);
            if (unit->match.command != command)
                break;
            if (unit->placement == INSIDE)
                copy_spans(self, self->trace->spans.items[unit->compile.root].track, unit, 1);
        }
    }
    lay_overlay(self, *lane, self->moved_to.items[index], first_placed);
}

static void lay_other_track(layout *self, uint32_t index)
{
    const tra_trace *trace = self->trace;
    tra_track track = trace->tracks.items[index];
    const placed_file *unit = &self->files.items[track.file];
    if (unit->placement == LEFT_OUT)
        return;
    if (unit->placement != APART)
        track.file = trace->tracks.items[trace->spans.items[unit->match.command].track].file;
    if (track.parent != TRA_NONE)
        track.parent = self->moved_to.items[track.parent];
    start_track(self, track);
    copy_spans(self, index, unit->placement == APART ? NULL : unit, 0);
}

static void lay_tracks(layout *self)
{
    const tra_trace *trace = self->trace;
    for (size_t i = 0; i < trace->spans.count; i++)
        self->places.items[i] = TRA_NONE;
    for (uint32_t i = 0; i < trace->tracks.count; i++)
        self->moved_to.items[i] = TRA_NONE;
    for (uint32_t i = 0; i < trace->tracks.count; i++)
        if (is_log(trace, trace->tracks.items[i].file))
            lay_lane(self, i);
    for (uint32_t i = 0; i < trace->tracks.count; i++)
        if (self->moved_to.items[i] == TRA_NONE)
            lay_other_track(self, i);
}

#define SWAP_VECTORS(a, b)                                                                         \
    do {                                                                                           \
        __typeof__(a) held_ = (a);                                                                 \
        (a) = (b);                                                                                 \
        (b) = held_;                                                                               \
    } while (0)

static void find_bounds(tra_trace *trace)
{
    for (size_t i = 0; i < trace->files.count; i++)
        trace->files.items[i].first_span = trace->files.items[i].end_span = 0;
    for (size_t i = 0; i < trace->tracks.count; i++) {
        const tra_track *track = &trace->tracks.items[i];
        tra_trace_file *file = &trace->files.items[track->file];
        if (file->end_span == 0)
            file->first_span = track->first;
        file->end_span = track->first + track->count;
    }
}

static tra_error *lay_out(layout *self)
{
    tra_trace *trace = self->trace;
    if (!TRA_EXTEND(&self->moved_to, trace->tracks.count) ||
        !TRA_EXTEND(&self->places, trace->spans.count) ||
        !TRA_RESERVE(&self->laid.spans, trace->spans.count))
        return tra_error_memory();
    lay_tracks(self);
    TRA_TRY(tra_trace_status(trace));
    TRA_TRY(tra_trace_status(&self->laid));
    SWAP_VECTORS(trace->tracks, self->laid.tracks);
    SWAP_VECTORS(trace->spans, self->laid.spans);
    tra_trace_move_edges(trace, self->places.items);
    SWAP_VECTORS(trace->links, self->laid.links);
    for (size_t i = 0; i < trace->series.count; i++)
        if (trace->series.items[i].track < self->moved_to.count)
            trace->series.items[i].track = self->moved_to.items[trace->series.items[i].track];
    find_bounds(trace);
    return NULL;
}

tra_error *tra_job_load_build(tra_job *job, uint32_t wants, tra_trace *trace)
{
    TRA_TRY(tra_job_load_unfiltered(job, wants | TRA_WANT_ARGUMENTS, trace));
    if (wants & TRA_WANT_LINKS)
        TRA_TRY(tra_mark_critical_path(job, trace));
    layout self = {.job = job, .trace = trace};
    tra_error *error = place_files(&self);
    if (!error)
        error = lay_out(&self);
    tra_compiles_release(&self.compiles);
    tra_trace_release(&self.laid);
    free(self.files.items);
    free(self.placed.items);
    free(self.moved_to.items);
    free(self.places.items);
    if (!error && tra_options_have_filters(&job->options))
        error = tra_job_filter_loaded(job, wants, trace);
    for (size_t i = 0; !(wants & TRA_WANT_ARGUMENTS) && i < trace->spans.count; i++)
        trace->spans.items[i].arguments = 0;
    return error;
}
