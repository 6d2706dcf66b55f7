#include "write/timeline/processes.h"

#include "base/number.h"

/* Where an id must be unique, besides the threads of each process. */
#define AMONG_ALL (TRA_NONE - 1)
#define AMONG_PROCESSES TRA_NONE

typedef struct grouping {
    tra_processes *processes;
    const tra_trace *trace;
    /* Per process of the trace, and per file for its counters: the place in `list`, plus 1. */
    tra_indexes of_process, of_file;
    tra_map of_gpu; /* by file and GPU */
    tra_pool real_processes;
    tra_indexes first_sections; /* per real process */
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

/* For the process that is about to be added. */
static uint32_t find_first_section(grouping *self, tra_process process)
{
    uint32_t own = (uint32_t)self->processes->list.count;
    if (process.pid == TRA_NULL_INT)
        return own;
    int64_t key[] = {process.file, process.host, process.pid, process.rank};
    uint32_t id = tra_pool_add(&self->real_processes, TRA_KEY(key));
    self->failed |=
        !id || (id > self->first_sections.count && !TRA_PUSH(&self->first_sections, own));
    return self->failed ? own : self->first_sections.items[id - 1];
}

/* `place` remembers it. */
static uint32_t find_process(grouping *self, uint32_t *place, tra_process process,
                             bool is_for_counters)
{
    tra_processes *processes = self->processes;
    if (!*place) {
        tra_viewer_process added = {process.name,
                                    process.host,
                                    process.file,
                                    claim(self, AMONG_PROCESSES, process.pid),
                                    find_first_section(self, process),
                                    process.rank,
                                    is_for_counters};
        self->failed |= !TRA_PUSH(&processes->list, added);
        *place = (uint32_t)processes->list.count;
    }
    return *place - 1;
}

static void place_track(grouping *self, size_t index)
{
    const tra_track *track = &self->trace->tracks.items[index];
    uint32_t process = find_process(self, &self->of_process.items[track->process],
                                    *tra_track_process(self->trace, track), false);
    self->processes->of_track.items[index] = process;
    self->processes->tids.items[index] = claim(self, process, track->tid);
    uint64_t gpu = tra_map_pair(track->file, track->gpu);
    if (track->gpu != TRA_NONE && tra_map_get(&self->of_gpu, gpu) == TRA_NONE)
        self->failed |= !tra_map_put(&self->of_gpu, gpu, process);
}

static uint32_t place_series(grouping *self, const tra_series *series)
{
    if (series->track != TRA_NONE)
        return self->processes->of_track.items[series->track];
    uint32_t process = tra_map_get(&self->of_gpu, tra_map_pair(series->file, series->gpu));
    tra_process counters = tra_process_blank();
    counters.file = series->file;
    return process != TRA_NONE
               ? process
               : find_process(self, &self->of_file.items[series->file], counters, true);
}

static void fill_in_ids(tra_processes *processes)
{
    for (size_t i = 0; i < processes->list.count; i++) {
        tra_viewer_process *process = &processes->list.items[i];
        if (!process->pid)
            process->pid = tra_processes_spare_id(processes);
        processes->has_many_files |= process->file != processes->list.items[0].file;
        processes->has_many_ranks |= process->rank != TRA_NULL_INT &&
                                     processes->list.items[0].rank != TRA_NULL_INT &&
                                     process->rank != processes->list.items[0].rank;
    }
    for (size_t i = 0; i < processes->tids.count; i++)
        if (!processes->tids.items[i])
            processes->tids.items[i] = tra_processes_spare_id(processes);
}

bool tra_processes_find(tra_processes *processes, const tra_trace *trace)
{
    grouping self = {.processes = processes, .trace = trace};
    self.failed = !TRA_EXTEND(&self.of_process, trace->processes.count) ||
                  !TRA_EXTEND(&self.of_file, trace->files.count) ||
                  !TRA_EXTEND(&processes->of_track, trace->tracks.count) ||
                  !TRA_EXTEND(&processes->tids, trace->tracks.count) ||
                  !TRA_EXTEND(&processes->of_series, trace->series.count);
    for (size_t i = 0; !self.failed && i < trace->tracks.count; i++)
        place_track(&self, i);
    for (size_t i = 0; !self.failed && i < trace->series.count; i++)
        processes->of_series.items[i] = place_series(&self, &trace->series.items[i]);
    if (!self.failed)
        fill_in_ids(processes);
    tra_map_free(&self.of_gpu);
    tra_pool_free(&self.real_processes);
    free(self.first_sections.items);
    free(self.of_process.items);
    free(self.of_file.items);
    return !self.failed;
}

void tra_processes_print_origin(tra_buffer *out, const tra_processes *processes,
                                const tra_trace *trace, const tra_viewer_process *process)
{
    if (processes->has_many_ranks && process->rank != TRA_NULL_INT) {
        tra_buffer_add_string(out, "rank ");
        tra_print_int(out, process->rank);
        tra_buffer_add_string(out, processes->has_many_files ? ", " : "");
    }
    if (processes->has_many_files)
        tra_buffer_add_text(out, tra_trace_path(trace, process->file));
}

int64_t tra_processes_origin(const tra_processes *processes, const tra_trace *trace)
{
    int64_t origin = TRA_NULL_INT;
    for (size_t i = 0; i < processes->list.count; i++) {
        int64_t own = trace->files.items[processes->list.items[i].file].origin_ns;
        if (i && own != origin)
            return TRA_NULL_INT;
        origin = own;
    }
    return origin;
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
