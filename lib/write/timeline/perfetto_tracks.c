#include "write/timeline/perfetto_tracks.h"

#include "base/number.h"
#include "base/protobuf.h"
#include "formats/perfetto/schema.h"

enum {
    /* The importer drops the events of a track that lies 100 deep in its tree. */
    MOST_TREE_LEVELS = 90
};

/* Where the tracks beneath a track go. */
typedef struct tra_perfetto_row {
    uint64_t uuid;
    uint32_t level;
} row;

typedef struct descriptor {
    size_t packet, body;
} descriptor;

static descriptor open_descriptor(tra_perfetto_tracks *self, uint64_t parent)
{
    descriptor opened;
    opened.packet = tra_proto_open(self->out, TRACE_PACKET);
    opened.body = tra_proto_open(self->out, PACKET_TRACK_DESCRIPTOR);
    tra_proto_add_int(self->out, TRACK_UUID, ++self->last_uuid);
    if (parent)
        tra_proto_add_int(self->out, TRACK_PARENT_UUID, parent);
    return opened;
}

/* Ends what Perfetto reads, and goes on with our own description. */
static void open_description(tra_perfetto_tracks *self, descriptor *opened)
{
    tra_proto_close(self->out, opened->body);
    opened->body = tra_proto_open(self->out, OWN_DESCRIPTION);
}

static void add_if_known(tra_buffer *out, uint32_t field, int64_t value)
{
    if (value != TRA_NULL_INT)
        tra_proto_add_int(out, field, (uint64_t)value);
}

static void add_track_description(tra_perfetto_tracks *self, uint32_t index)
{
    const tra_track *track = &self->trace->tracks.items[index];
    add_if_known(self->out, OWN_TID, track->tid);
    add_if_known(self->out, OWN_DEVICE, track->device);
    tra_proto_add_unless_zero(self->out, OWN_SLACK, (uint64_t)track->slack_ns);
    tra_proto_add_unless_zero(self->out, OWN_IS_QUEUE, track->type == TRA_TRACK_QUEUE);
    tra_proto_add_unless_zero(self->out, OWN_IS_OVERLAY, track->is_overlay);
    tra_proto_add_unless_zero(self->out, OWN_IS_PARALLEL, track->is_parallel);
}

static void close_descriptor(tra_perfetto_tracks *self, descriptor opened)
{
    tra_proto_close(self->out, opened.body);
    tra_proto_close(self->out, opened.packet);
}

/* Adds what was printed to `title`, and empties it. */
static void add_title(tra_perfetto_tracks *self, uint32_t field)
{
    tra_proto_add_text(self->out, field, tra_buffer_text(&self->title));
    self->out->failed |= self->title.failed;
    self->title.size = 0;
}

static void print_process_title(tra_perfetto_tracks *self, const tra_viewer_process *process)
{
    tra_text name = process->is_for_counters ? TRA_TEXT("Counters")
                                             : tra_trace_name(self->trace, process->name);
    tra_buffer_add_text(&self->title, name);
    if (!name.size) {
        tra_buffer_add_text(&self->title, tra_trace_path(self->trace, process->file));
    } else if (self->processes.has_many_files ||
               (self->processes.has_many_ranks && process->rank != TRA_NULL_INT)) {
        tra_buffer_add_string(&self->title, " (");
        tra_processes_print_origin(&self->title, &self->processes, self->trace, process);
        tra_buffer_add_byte(&self->title, ')');
    }
}

static void describe_process(tra_perfetto_tracks *self, const tra_viewer_process *process)
{
    descriptor opened = open_descriptor(self, 0);
    size_t body = tra_proto_open(self->out, TRACK_PROCESS);
    tra_proto_add_int(self->out, PROCESS_PID, process->pid);
    print_process_title(self, process);
    add_title(self, PROCESS_NAME);
    if (process->host)
        tra_proto_add_text(self->out, PROCESS_LABELS, tra_trace_name(self->trace, process->host));
    tra_proto_close(self->out, body);
    open_description(self, &opened);
    tra_proto_add_text(self->out, OWN_NAME, tra_trace_name(self->trace, process->name));
    add_if_known(self->out, OWN_RANK, process->rank);
    tra_proto_add_unless_zero(self->out, OWN_SECTION_OF,
                              tra_processes_section_of(&self->processes, process));
    close_descriptor(self, opened);
}

bool tra_perfetto_tracks_begin(tra_perfetto_tracks *tracks, const tra_trace *trace, tra_buffer *out)
{
    tracks->trace = trace;
    tracks->out = out;
    return tra_processes_find(&tracks->processes, trace) &&
           TRA_EXTEND(&tracks->rows, trace->tracks.count);
}

void tra_perfetto_describe_processes(tra_perfetto_tracks *tracks)
{
    for (size_t i = 0; i < tracks->processes.list.count; i++)
        describe_process(tracks, &tracks->processes.list.items[i]);
}

static void describe_thread(tra_perfetto_tracks *self, uint32_t index)
{
    const tra_processes *processes = &self->processes;
    uint32_t name = self->trace->tracks.items[index].name;
    descriptor opened = open_descriptor(self, 0);
    size_t body = tra_proto_open(self->out, TRACK_THREAD);
    tra_proto_add_int(self->out, THREAD_PID,
                      processes->list.items[processes->of_track.items[index]].pid);
    tra_proto_add_int(self->out, THREAD_TID, processes->tids.items[index]);
    if (name)
        tra_proto_add_text(self->out, THREAD_NAME, tra_trace_name(self->trace, name));
    tra_proto_close(self->out, body);
    open_description(self, &opened);
    add_track_description(self, index);
    close_descriptor(self, opened);
}

/* Lanes that share a key are drawn as one row, and tracks that only share a name are not. */
static void describe_lane(tra_perfetto_tracks *self, uint32_t index, uint64_t parent,
                          uint64_t first)
{
    uint32_t name = self->trace->tracks.items[index].name;
    descriptor opened = open_descriptor(self, parent);
    if (name)
        tra_buffer_add_text(&self->title, tra_trace_name(self->trace, name));
    else
        tra_buffer_format(&self->title, "Track %u", self->processes.tids.items[index]);
    add_title(self, TRACK_NAME);
    tra_proto_add_int(self->out, TRACK_CHILD_ORDERING, CHILDREN_BY_RANK);
    tra_proto_add_int(self->out, TRACK_ORDER_RANK, index);
    tra_proto_add_int(self->out, TRACK_MERGE_BEHAVIOR, MERGE_BY_KEY);
    tra_print_int(&self->title, index);
    add_title(self, TRACK_MERGE_KEY);
    open_description(self, &opened);
    if (self->last_uuid == first)
        add_track_description(self, index);
    else
        tra_proto_add_int(self->out, OWN_LANE_OF, first);
    close_descriptor(self, opened);
}

uint64_t tra_perfetto_describe_track(tra_perfetto_tracks *tracks, uint32_t track,
                                     uint32_t lane_count)
{
    const tra_track *described = &tracks->trace->tracks.items[track];
    bool is_root = described->parent == TRA_NONE;
    row above = is_root ? (row){tracks->processes.of_track.items[track] + 1, 0}
                        : tracks->rows.items[described->parent];
    uint64_t first = tracks->last_uuid + 1;
    tracks->lifted += above.level == MOST_TREE_LEVELS;
    tracks->rows.items[track] = (row){above.level + 1 < MOST_TREE_LEVELS ? first : above.uuid,
                                      (uint32_t)tra_min(above.level + 1, MOST_TREE_LEVELS)};
    /* A thread is a single track, so its further lanes hang beneath it. */
    if (is_root && described->type == TRA_TRACK_STACK && !described->is_overlay) {
        describe_thread(tracks, track);
        above.uuid = first;
    } else {
        describe_lane(tracks, track, above.uuid, first);
    }
    for (uint32_t lane = 1; lane < lane_count; lane++)
        describe_lane(tracks, track, above.uuid, first);
    return first;
}

uint64_t tra_perfetto_describe_series(tra_perfetto_tracks *tracks)
{
    const tra_trace *trace = tracks->trace;
    uint64_t first = tracks->last_uuid + 1;
    for (size_t i = 0; i < trace->series.count; i++) {
        const tra_series *series = &trace->series.items[i];
        descriptor opened = open_descriptor(tracks, series->track == TRA_NONE
                                                        ? tracks->processes.of_series.items[i] + 1
                                                        : tracks->rows.items[series->track].uuid);
        tra_series_print_title(&tracks->title, trace, series);
        add_title(tracks, TRACK_NAME);
        size_t counter = tra_proto_open(tracks->out, TRACK_COUNTER);
        if (series->unit)
            tra_proto_add_text(tracks->out, COUNTER_UNIT_NAME, tra_trace_name(trace, series->unit));
        tra_proto_close(tracks->out, counter);
        open_description(tracks, &opened);
        tra_proto_add_text(tracks->out, OWN_NAME, tra_trace_name(trace, series->name));
        add_if_known(tracks->out, OWN_DEVICE, series->device);
        tra_proto_add_unless_zero(tracks->out, OWN_MODE, series->mode);
        tra_proto_add_unless_zero(tracks->out, OWN_IS_UNMAPPED, series->is_unmapped);
        close_descriptor(tracks, opened);
    }
    return first;
}

void tra_perfetto_tracks_release(tra_perfetto_tracks *tracks)
{
    tra_processes_release(&tracks->processes);
    free(tracks->rows.items);
    tra_buffer_free(&tracks->title);
    *tracks = (tra_perfetto_tracks){0};
}
