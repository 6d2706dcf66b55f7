/* Chrome's Trace Event JSON, an event to a line. What the format has no place for goes under the
 * names of formats/chrome/reserved.h. */
#include "base/json.h"
#include "formats/chrome/reserved.h"
#include "model/arguments.h"
#include "write/timeline/arrows.h"
#include "write/timeline/lanes.h"
#include "write/timeline/processes.h"
#include "write/timeline/writers.h"

#define ADD(out, literal) tra_buffer_add_text(out, TRA_TEXT(literal))

typedef struct chrome {
    tra_job *job;
    const tra_trace *trace;
    tra_output *output;
    tra_buffer *out;
    tra_processes processes;
    tra_lanes lanes;
    tra_arrows arrows;
    tra_indexes lane_tids; /* of the current track */
    tra_pool counters;     /* per series: its name as JSON, then the bytes of its pid */
    tra_buffer scratch;
    int64_t rows; /* threads so far, to keep them in order */
    bool has_events, has_negative_time, has_long_time;
} chrome;

typedef struct thread {
    uint32_t pid, tid; /* tid 0 stands for the whole process */
} thread;

static void add_microseconds(tra_buffer *out, int64_t nanoseconds)
{
    if (nanoseconds < 0)
        tra_buffer_add_byte(out, '-');
    int64_t magnitude = nanoseconds < 0 ? -nanoseconds : nanoseconds;
    int rest = (int)(magnitude % 1000);
    tra_print_int(out, magnitude / 1000);
    char fraction[] = {'.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10),
                       (char)('0' + rest % 10)};
    tra_buffer_add(out, fraction, rest ? sizeof fraction : 0);
}

static void open_event(chrome *self, char phase, thread owner)
{
    if (self->has_events)
        tra_buffer_add_byte(self->out, ',');
    self->has_events = true;
    ADD(self->out, "\n{\"ph\":\"");
    tra_buffer_add_byte(self->out, phase);
    ADD(self->out, "\",\"pid\":");
    tra_print_int(self->out, owner.pid);
    if (owner.tid)
        tra_json_add_int(self->out, "tid", owner.tid);
}

static void open_timed_event(chrome *self, char phase, thread owner, int64_t time)
{
    open_event(self, phase, owner);
    ADD(self->out, ",\"ts\":");
    add_microseconds(self->out, time);
    self->has_negative_time |= time < 0;
    self->has_long_time |= time > TRA_LARGEST_EXACT_INT && time % 1000;
}

/* Leaves the arguments open. */
static void open_metadata(chrome *self, const char *name, thread owner)
{
    open_event(self, 'M', owner);
    tra_json_add_text(self->out, "name", tra_text_of(name));
    ADD(self->out, ",\"args\":{");
}

static void add_label(chrome *self, const char *name, thread owner, const char *key, tra_text value)
{
    if (!value.data)
        return;
    open_metadata(self, name, owner);
    tra_json_add_text(self->out, key, value);
    ADD(self->out, "}}");
}

static void add_sort_index(chrome *self, const char *name, thread owner, int64_t index)
{
    open_metadata(self, name, owner);
    tra_json_add_int(self->out, "sort_index", index);
    ADD(self->out, "}}");
}

static void describe_process(chrome *self, size_t index)
{
    const tra_viewer_process *process = &self->processes.list.items[index];
    thread owner = {process->pid, 0};
    add_label(self, "process_name", owner, "name",
              process->is_for_counters ? TRA_TEXT("Counters")
                                       : tra_trace_name(self->trace, process->name));
    self->scratch.size = 0;
    tra_processes_print_origin(&self->scratch, &self->processes, self->trace, process);
    self->out->failed |= self->scratch.failed;
    if (self->scratch.size)
        add_label(self, "process_labels", owner, "labels", tra_buffer_text(&self->scratch));
    add_sort_index(self, "process_sort_index", owner, (int64_t)index);
}

static void describe_track(chrome *self, uint32_t index)
{
    const tra_track *track = &self->trace->tracks.items[index];
    const tra_processes *processes = &self->processes;
    tra_json_add_flag(self->out, "queue", track->type == TRA_TRACK_QUEUE);
    tra_json_add_flag(self->out, "overlay", track->is_overlay);
    tra_json_add_flag(self->out, "parallel", track->is_parallel);
    tra_json_add_int(self->out, "device", track->device);
    if (track->slack_ns)
        tra_json_add_int(self->out, "slack_ns", track->slack_ns);
    tra_json_add_text(self->out, "host",
                      tra_trace_name(self->trace, tra_track_process(self->trace, track)->host));
    tra_json_add_int(self->out, "rank", tra_track_process(self->trace, track)->rank);
    uint32_t pid = tra_processes_section_of(
        processes, &processes->list.items[processes->of_track.items[index]]);
    if (pid)
        tra_json_add_int(self->out, "section_of", pid);
    if (track->parent != TRA_NONE &&
        processes->of_track.items[track->parent] == processes->of_track.items[index])
        tra_json_add_int(self->out, "parent", processes->tids.items[track->parent]);
}

static void describe_lane(chrome *self, uint32_t track, thread lane)
{
    add_label(self, "thread_name", lane, "name",
              tra_trace_name(self->trace, self->trace->tracks.items[track].name));
    add_sort_index(self, "thread_sort_index", lane, self->rows++);
    open_metadata(self, TRA_CHROME_TRACK, lane);
    if (lane.tid == self->processes.tids.items[track])
        describe_track(self, track);
    else
        tra_json_add_int(self->out, "lane_of", self->processes.tids.items[track]);
    ADD(self->out, "}}");
}

static bool is_reserved(tra_text name)
{
    return tra_text_equals(name, TRA_TEXT("detail")) ||
           tra_text_equals(name, TRA_TEXT(TRA_CHROME_KIND)) ||
           tra_text_equals(name, TRA_TEXT(TRA_CHROME_FLAGS)) ||
           tra_text_equals(name, TRA_TEXT(TRA_CHROME_LINK));
}

static tra_text renamed(chrome *self, tra_text name)
{
    tra_warn(&self->job->diagnostics, TRA_DIAGNOSTIC_OUTPUT_ADJUSTED,
             tra_in_file(tra_job_name(self->job)),
             "the argument name '%s' is reserved, and is written with '_' after it", name.data);
    self->scratch.size = 0;
    tra_buffer_add_text(&self->scratch, name);
    tra_buffer_add_byte(&self->scratch, '_');
    self->out->failed |= self->scratch.failed;
    return tra_buffer_text(&self->scratch);
}

static void add_arguments(chrome *self, size_t index)
{
    const tra_span *span = &self->trace->spans.items[index];
    tra_buffer *out = self->out;
    ADD(out, ",\"args\":{");
    tra_json_add_text(out, "detail", tra_trace_text(self->trace, span->detail));
    tra_json_add_text(out, TRA_CHROME_KIND, tra_text_of(tra_kind_names()[span->kind]));
    if (span->flags)
        tra_json_add_int(out, TRA_CHROME_FLAGS, span->flags);
    if (tra_trace_link(self->trace, index))
        tra_json_add_int(out, TRA_CHROME_LINK, tra_trace_link(self->trace, index));
    tra_text list = tra_trace_text(self->trace, span->arguments);
    for (tra_argument argument; tra_arguments_next(&list, &argument);) {
        if (is_reserved(argument.name))
            argument.name = renamed(self, argument.name);
        tra_argument_print_json(out, &argument);
    }
    tra_buffer_add_byte(out, '}');
}

/* It follows its span, which is how reading it back tells that span from others that are open. */
static void add_flow_end(chrome *self, const tra_span *span, thread lane, tra_arrow_end end)
{
    int64_t time = end.is_tail ? end.edge->from_ns : end.edge->to_ns;
    tra_text kind = tra_text_of(tra_edge_kind_names()[end.edge->kind]);
    /* Viewers take it for the span's only while that is open. */
    open_timed_event(self, end.is_tail ? 's' : 'f', lane,
                     time >= span->start && time < span->end ? time : span->start);
    tra_json_add_text(self->out, "cat", kind);
    tra_json_add_text(self->out, "name",
                      end.edge->name ? tra_trace_name(self->trace, end.edge->name) : kind);
    tra_json_add_int(self->out, "id", end.id);
    tra_buffer_add_string(self->out, end.is_tail ? "}" : ",\"bp\":\"e\"}");
}

static void add_span(chrome *self, size_t index, thread lane)
{
    const tra_span *span = &self->trace->spans.items[index];
    bool is_instant = (span->flags & TRA_FLAG_INSTANT) && span->start == span->end;
    open_timed_event(self, is_instant ? 'i' : 'X', lane, span->start);
    if (is_instant) {
        ADD(self->out, ",\"s\":\"t\"");
    } else {
        ADD(self->out, ",\"dur\":");
        add_microseconds(self->out, tra_span_length(span));
    }
    tra_json_add_text(self->out, "cat", tra_trace_name(self->trace, span->category));
    tra_json_add_text(self->out, "name", tra_trace_name(self->trace, span->name));
    add_arguments(self, index);
    tra_buffer_add_byte(self->out, '}');

    for (size_t i = 0; i < tra_arrows_count(&self->arrows, index); i++)
        add_flow_end(self, span, lane, tra_arrows_get(&self->arrows, self->trace, index, i));
}

static tra_error *add_track(chrome *self, uint32_t index)
{
    const tra_track *track = &self->trace->tracks.items[index];
    tra_processes *processes = &self->processes;
    size_t lane_count = 1;
    if (!tra_lanes_split(&self->lanes, self->trace, track, TRA_PERFETTO_LEVELS))
        return tra_error_memory();
    if (self->lanes.count)
        lane_count = self->lanes.count;
    if (!TRA_EXTEND(&self->lane_tids, lane_count))
        return tra_error_memory();
    tra_timeline_note_depth(self->job, self->lanes.too_deep);
    uint32_t pid = processes->list.items[processes->of_track.items[index]].pid;
    uint32_t *tids = self->lane_tids.items;
    for (size_t lane = 0; lane < lane_count; lane++) {
        tids[lane] = lane ? tra_processes_spare_id(processes) : processes->tids.items[index];
        describe_lane(self, index, (thread){pid, tids[lane]});
        TRA_TRY(tra_timeline_advance(self->job, self->output));
    }
    for (size_t i = 0; i < track->count; i++) {
        add_span(self, track->first + i, (thread){pid, tids[self->lanes.places.items[i].lane]});
        TRA_TRY(tra_timeline_advance(self->job, self->output));
    }
    return NULL;
}

static thread owner_of_series(const chrome *self, size_t series)
{
    return (thread){self->processes.list.items[self->processes.of_series.items[series]].pid, 0};
}

/* A counter is known by its pid and name alone, so no two series may share both. */
static tra_error *name_counter(chrome *self, size_t index)
{
    const tra_series *series = &self->trace->series.items[index];
    uint32_t pid = owner_of_series(self, index).pid;
    tra_buffer title = {0}, *key = &self->scratch;
    tra_series_print_title(&title, self->trace, series);
    if (series->track != TRA_NONE && self->trace->tracks.items[series->track].name) {
        ADD(&title, ", ");
        tra_buffer_add_text(
            &title, tra_trace_name(self->trace, self->trace->tracks.items[series->track].name));
    }
    bool failed = false;
    while (!failed && tra_pool_count(&self->counters) == index) {
        key->size = 0;
        tra_escape_json(key, tra_buffer_text(&title));
        tra_buffer_add_text(key, TRA_KEY(pid));
        failed =
            title.failed || key->failed || !tra_pool_add(&self->counters, tra_buffer_text(key));
        tra_buffer_format(&title, " #%zu", index + 1);
    }
    tra_buffer_free(&title);
    return failed ? tra_error_memory() : NULL;
}

static void add_counter_name(chrome *self, const char *key, size_t series)
{
    tra_text name = tra_pool_text(&self->counters, (uint32_t)series + 1);
    tra_json_add_key(self->out, key);
    tra_buffer_add(self->out, name.data, name.size - sizeof(uint32_t));
}

static void describe_series(chrome *self, size_t index)
{
    const tra_series *series = &self->trace->series.items[index];
    open_metadata(self, TRA_CHROME_METRIC, owner_of_series(self, index));
    add_counter_name(self, "counter", index);
    tra_json_add_text(self->out, "metric", tra_trace_name(self->trace, series->name));
    tra_json_add_text(self->out, "unit", tra_trace_name(self->trace, series->unit));
    tra_json_add_int(self->out, "mode", series->mode);
    tra_json_add_int(self->out, "device", series->device);
    tra_json_add_flag(self->out, "unmapped", series->is_unmapped);
    if (series->track != TRA_NONE)
        tra_json_add_int(self->out, "tid", self->processes.tids.items[series->track]);
    ADD(self->out, "}}");
}

static void add_sample(chrome *self, const tra_sample *sample)
{
    open_timed_event(self, 'C', owner_of_series(self, sample->series), sample->start);
    if (sample->end != sample->start) {
        ADD(self->out, ",\"dur\":");
        add_microseconds(self->out, sample->end - sample->start);
    }
    add_counter_name(self, "name", sample->series);
    ADD(self->out, ",\"args\":{\"value\":");
    tra_print_real(self->out, sample->value);
    ADD(self->out, "}}");
}

static tra_error *add_counters(chrome *self)
{
    for (size_t i = 0; i < self->trace->series.count; i++) {
        TRA_TRY(name_counter(self, i));
        describe_series(self, i);
        TRA_TRY(tra_timeline_advance(self->job, self->output));
    }
    for (size_t i = 0; i < self->trace->samples.count; i++) {
        add_sample(self, &self->trace->samples.items[i]);
        TRA_TRY(tra_timeline_advance(self->job, self->output));
    }
    return NULL;
}

/* The origin that all that is written shares, or TRA_NULL_INT. */
static void warn_of_viewers(chrome *self)
{
    tra_place place = tra_in_file(tra_job_name(self->job));
    if (self->has_negative_time)
        tra_warn(&self->job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "negative times are kept, but Perfetto drops them from JSON; "
                 "write a .pftrace file to view them there");
    if (self->has_long_time)
        tra_warn(&self->job->diagnostics, TRA_DIAGNOSTIC_APPROXIMATE, place,
                 "the times are exact, but have more digits than viewers read from JSON, so "
                 "Perfetto may drop spans; write a .pftrace file to view them there");
}

static void announce_forks(chrome *self)
{
    if (!tra_trace_has_forks(self->trace))
        return;
    open_metadata(self, TRA_CHROME_FORKS, (thread){self->processes.list.items[0].pid, 0});
    ADD(self->out, "}}");
}

static tra_error *add_trace(chrome *self)
{
    if (!tra_processes_find(&self->processes, self->trace) ||
        !tra_arrows_init(&self->arrows, self->trace))
        return tra_error_memory();
    ADD(self->out, "{\"traceEvents\":[");
    announce_forks(self);
    for (size_t i = 0; i < self->processes.list.count; i++)
        describe_process(self, i);
    for (uint32_t i = 0; i < self->trace->tracks.count; i++)
        TRA_TRY(add_track(self, i));
    TRA_TRY(add_counters(self));
    ADD(self->out, "\n],\"displayTimeUnit\":\"ns\"");
    tra_json_add_int(self->out, TRA_CHROME_ORIGIN,
                     tra_processes_origin(&self->processes, self->trace));
    ADD(self->out, "}\n");
    warn_of_viewers(self);
    return NULL;
}

tra_error *tra_chrome_write(tra_job *job, const tra_trace *trace, tra_output *output)
{
    chrome self = {.job = job, .trace = trace, .output = output, .out = &output->buffer};
    tra_error *error = add_trace(&self);
    tra_processes_release(&self.processes);
    tra_lanes_release(&self.lanes);
    tra_arrows_release(&self.arrows);
    free(self.lane_tids.items);
    tra_pool_free(&self.counters);
    tra_buffer_free(&self.scratch);
    return error;
}
