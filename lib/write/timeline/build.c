#include "write/timeline/build.h"

#include "link/load.h"
#include "write/timeline/refilter.h"
#include "write/timeline/sources.h"
#include "write/timeline/units.h"

/* The new tracks, spans and links are gathered in `laid`, and then replace the trace's. */
typedef struct layout {
    tra_trace *trace;
    const tra_units *units;
    tra_trace laid;
    tra_indexes moved_to; /* per old track */
    tra_indexes places;   /* per old span */
    size_t next_placed;
} layout;

bool tra_job_is_build(const tra_job *job)
{
    for (size_t i = 0; job->files.count > 1 && i < job->files.count; i++) {
        const tra_file *file = &job->files.items[i].file;
        if (tra_is_build_log(file->trace ? file->trace->files.items[file->trace_file].format
                                         : file->format->name))
            return true;
    }
    return false;
}

static uint32_t start_track(layout *self, tra_track track)
{
    track.first = self->laid.spans.count;
    track.count = 0;
    return tra_trace_push_track(&self->laid, track);
}

/* Adds to the latest track. `unit` is NULL for a span that keeps its times. */
static void copy_span(layout *self, size_t index, const tra_unit *unit, uint32_t levels_down)
{
    if (self->laid.failed)
        return;
    tra_span span = self->trace->spans.items[index];
    if (unit) {
        span.start = unit->start + (span.start - unit->first);
        span.end = unit->start + (span.end - unit->first);
    }
    span.track = (uint32_t)self->laid.tracks.count - 1;
    span.depth = (uint32_t)tra_min(span.depth + levels_down, TRA_DEEPEST);
    self->places.items[index] = (uint32_t)self->laid.spans.count;
    tra_trace_push_span(&self->laid, span, tra_trace_link(self->trace, index));
    TRA_LAST(&self->laid.tracks).count++;
}

static void copy_spans(layout *self, uint32_t index, const tra_unit *unit, uint32_t levels_down)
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

static const tra_unit *placed_unit(const layout *self, size_t position)
{
    return &self->units->of_file.items[self->units->placed.items[position]];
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
        const tra_unit *unit = placed_unit(self, i);
        if (unit->fate != TRA_UNIT_INSIDE || unit->overlay_track == TRA_NONE)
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
        for (; self->next_placed < self->units->placed.count; self->next_placed++) {
            const tra_unit *unit = placed_unit(self, self->next_placed);
            if (unit->command != command)
                break;
            if (unit->fate == TRA_UNIT_INSIDE)
                copy_spans(self, unit->main_track, unit, 1);
        }
    }
    lay_overlay(self, *lane, self->moved_to.items[index], first_placed);
}

static void lay_other_track(layout *self, uint32_t index)
{
    const tra_trace *trace = self->trace;
    tra_track track = trace->tracks.items[index];
    const tra_unit *unit = &self->units->of_file.items[track.file];
    if (unit->fate == TRA_UNIT_LEFT_OUT)
        return;
    if (unit->fate != TRA_UNIT_APART)
        track.file = trace->tracks.items[trace->spans.items[unit->command].track].file;
    if (track.parent != TRA_NONE)
        track.parent = self->moved_to.items[track.parent];
    start_track(self, track);
    copy_spans(self, index, unit->fate == TRA_UNIT_APART ? NULL : unit, 0);
}

static void lay_tracks(layout *self)
{
    const tra_trace *trace = self->trace;
    for (size_t i = 0; i < trace->spans.count; i++)
        self->places.items[i] = TRA_NONE;
    for (uint32_t i = 0; i < trace->tracks.count; i++)
        self->moved_to.items[i] = TRA_NONE;
    for (uint32_t i = 0; i < trace->tracks.count; i++)
        if (tra_is_build_log(trace->files.items[trace->tracks.items[i].file].format))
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

static tra_error *lay_out(tra_trace *trace, const tra_units *units)
{
    layout self = {.trace = trace, .units = units};
    if (TRA_EXTEND(&self.moved_to, trace->tracks.count) &&
        TRA_EXTEND(&self.places, trace->spans.count) &&
        TRA_RESERVE(&self.laid.spans, trace->spans.count))
        lay_tracks(&self);
    else
        self.laid.failed = true;
    tra_error *error = tra_error_first(tra_trace_status(trace), tra_trace_status(&self.laid));
    if (!error) {
        SWAP_VECTORS(trace->tracks, self.laid.tracks);
        SWAP_VECTORS(trace->spans, self.laid.spans);
        tra_trace_move_edges(trace, self.places.items);
        SWAP_VECTORS(trace->links, self.laid.links);
        for (size_t i = 0; i < trace->series.count; i++)
            if (trace->series.items[i].track < self.moved_to.count)
                trace->series.items[i].track = self.moved_to.items[trace->series.items[i].track];
    }
    tra_trace_release(&self.laid);
    free(self.moved_to.items);
    free(self.places.items);
    return error;
}

/* Matching needs the commands with their arguments, and each compile's root. A least duration may
 * still apply early, as it drops a root only with all that is inside it; but windows are found
 * among all spans. */
static tra_error *load_unfiltered(tra_job *job, uint32_t wants, tra_trace *trace)
{
    tra_options chosen = job->options;
    tra_error *error = tra_options_copy(&job->options, &chosen);
    tra_options_clear_filters(&job->options);
    job->options.kinds = tra_options_kinds(&job->options) | chosen.kinds;
    job->options.min_duration_ns =
        tra_options_search_for_windows(&chosen) ? 0 : chosen.min_duration_ns;
    if (!error)
        error = tra_job_load(job, wants | TRA_WANT_ARGUMENTS, trace);
    tra_options_release(&job->options);
    job->options = chosen;
    return error;
}

tra_error *tra_job_load_build(tra_job *job, uint32_t wants, tra_trace *trace)
{
    TRA_TRY(load_unfiltered(job, wants, trace));
    tra_indexes sources = {0};
    tra_units units = {0};
    tra_error *error = tra_find_sources(job, trace, &sources)
                           ? tra_units_find(&units, job, trace, &sources)
                           : tra_error_memory();
    if (!error)
        error = lay_out(trace, &units);
    if (!error)
        error = tra_refilter(job, trace, &sources);
    for (size_t i = 0; !(wants & TRA_WANT_ARGUMENTS) && i < trace->spans.count; i++)
        trace->spans.items[i].arguments = 0;
    tra_units_release(&units);
    free(sources.items);
    return error;
}
