#include "write/timeline/processes.h"

#include "base/number.h"

/* Where an id must be unique, besides the threads of each process. */
#define AMONG_ALL (TRA_NONE - 1)
#define AMONG_PROCESSES TRA_NONE

typedef struct grouping {
    tra_processes *processes;
    const tra_trace *trace;
    tra_pool keys;    /* per process */
    tra_pool devices; /* by file and number */
    tra_indexes process_of_device;
    bool failed;
} grouping;

/* Gives the id, or 0 if it cannot be had. */
static uint32_t claim(grouping *self, uint32_t scope, int64_t id)
{
    tra_map *taken = &self->processes->taken;
    if (id < 1 || id > INT32_MAX || tra_map_get(taken, tra_map_pair(scope, (uint32_t)id)) == 0)
        return 0;
    self->failed |= !tra_map_put(taken, tra_map_pair(scope, (uint32_t)id), 0) ||
                    !tra_map_put(taken, tra_map_pair(AMONG_ALL, (uint32_t)id), 0);
    return (uint32_t)id;
}

uint32_t tra_processes_spare_id(tra_processes *processes)
{
    do
        processes->last_spare++;
    while (tra_map_get(&processes->taken, tra_map_pair(AMONG_ALL, processes->last_spare)) == 0);
    return processes->last_spare;
}

static uint32_t find_process(grouping *self, tra_viewer_process process, int64_t pid)
{
    tra_processes *processes = self->processes;
    int64_t key[] = {process.file, pid, process.name, process.host, process.is_for_counters,
                     process.rank};
    uint32_t id = tra_pool_add(&self->keys, TRA_KEY(key));
    if (id > processes->list.count) {
        process.pid = claim(self, AMONG_PROCESSES, pid);
        self->failed |= !TRA_PUSH(&processes->list, process);
    }
    self->failed |= id == 0;
    return id - 1;
}

static void place_track(grouping *self, size_t index)
{
    const tra_track *track = &self->trace->tracks.items[index];
    const tra_process *own = tra_track_process(self->trace, track);
    tra_viewer_process blank = {
        .name = own->name, .host = own->host, .file = track->file, .rank = own->rank};
    uint32_t process = find_process(self, blank, own->pid);
    self->processes->of_track.items[index] = process;
    self->processes->tids.items[index] = claim(self, process, track->tid);
    int64_t key[] = {track->file, track->device};
    if (track->device != TRA_NULL_INT &&
        tra_pool_add(&self->devices, TRA_KEY(key)) > self->process_of_device.count)
        self->failed |= !TRA_PUSH(&self->process_of_device, process);
    self->failed |= self->devices.failed;
}

static uint32_t place_series(grouping *self, const tra_series *series)
{
    if (series->track != TRA_NONE)
        return self->processes->of_track.items[series->track];
    int64_t key[] = {series->file, series->device};
    uint32_t device = series->is_unmapped ? 0 : tra_pool_find(&self->devices, TRA_KEY(key));
    if (device && device <= self->process_of_device.count)
        return self->process_of_device.items[device - 1];
    return find_process(
        self,
        (tra_viewer_process){.file = series->file, .rank = TRA_NULL_INT, .is_for_counters = true},
        TRA_NULL_INT);
}

static void fill_in_ids(tra_processes *processes)
{
    for (size_t i = 0; i < processes->list.count; i++) {
        tra_viewer_process *process = &processes->list.items[i];
        if (!process->pid)
            process->pid = tra_processes_spare_id(processes);
        processes->has_many_files |= process->file != processes->list.items[0].file;
    }
    for (size_t i = 0; i < processes->tids.count; i++)
        if (!processes->tids.items[i])
            processes->tids.items[i] = tra_processes_spare_id(processes);
}

bool tra_processes_find(tra_processes *processes, const tra_trace *trace)
{
    grouping self = {.processes = processes, .trace = trace};
    self.failed = !TRA_EXTEND(&processes->of_track, trace->tracks.count) ||
                  !TRA_EXTEND(&processes->tids, trace->tracks.count) ||
                  !TRA_EXTEND(&processes->of_series, trace->series.count);
    for (size_t i = 0; !self.failed && i < trace->tracks.count; i++)
        place_track(&self, i);
    for (size_t i = 0; !self.failed && i < trace->series.count; i++)
        processes->of_series.items[i] = place_series(&self, &trace->series.items[i]);
    if (!self.failed)
        fill_in_ids(processes);
    tra_pool_free(&self.keys);
    tra_pool_free(&self.devices);
    free(self.process_of_device.items);
    return !self.failed;
}

void tra_processes_release(tra_processes *processes)
{
    free(processes->list.items);
    free(processes->of_track.items);
    free(processes->of_series.items);
    free(processes->tids.items);
    tra_map_free(&processes->taken);
    *processes = (tra_processes){0};
}

void tra_series_print_title(tra_buffer *out, const tra_trace *trace, const tra_series *series)
{
    tra_buffer_add_text(out, tra_trace_name(trace, series->name));
    if (series->device == TRA_NULL_INT)
        return;
    tra_buffer_add_string(out, series->is_unmapped ? " (device " : " (GPU ");
    tra_print_int(out, series->device);
    tra_buffer_add_byte(out, ')');
}
