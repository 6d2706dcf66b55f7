/* Gradients are computed on threads of their own, while the thread that asked for them waits inside
 * its markers. No trace says which thread that was, so each process's likeliest one is taken. */
#include "analyze/gpu/activity.h"

typedef struct thread_facts {
    int64_t operators;
    bool has_markers, has_backward, has_forward;
    uint32_t next_helper; /* of its process, plus 1 */
} thread_facts;

typedef struct process_facts {
    int64_t best; /* the caller's score */
    uint32_t caller;
    uint32_t first_helper; /* plus 1 */
} process_facts;

/* 0 for a thread that cannot be the caller. The caller itself computes the gradients of what ran on
 * the host, so having some does not rule a thread out. */
static int64_t score_of(const tra_gpu_activity *activity, uint32_t thread,
                        const thread_facts *facts)
{
    int64_t tid = activity->trace.tracks.items[thread].tid;
    bool is_main = tid != TRA_NULL_INT && tid == tra_gpu_process_of(activity, thread)->pid;
    if (!facts->has_markers || (facts->has_backward && !facts->has_forward && !is_main))
        return 0;
    return (int64_t)facts->has_forward << 34 | (int64_t)is_main << 33 | (facts->operators + 1);
}

static void choose_callers(const tra_gpu_activity *activity, thread_facts *threads,
                           process_facts *processes)
{
    const tra_track *tracks = activity->trace.tracks.items;
    for (size_t i = 0; i < activity->markers.count; i++)
        threads[activity->markers.items[i].thread].has_markers = true;
    for (size_t i = 0; i < activity->calls.count; i++) {
        const tra_host_span *call = &activity->calls.items[i];
        threads[call->thread].operators += tra_is_operator(call->role);
        threads[call->thread].has_backward |= call->role == TRA_SPAN_BACKWARD;
        threads[call->thread].has_forward |= call->is_forward;
    }
    for (uint32_t i = 0; i < activity->trace.tracks.count; i++) {
        int64_t score = score_of(activity, i, &threads[i]);
        if (score > processes[tracks[i].process].best)
            processes[tracks[i].process] = (process_facts){score, i};
    }
    for (uint32_t i = 0; i < activity->trace.tracks.count; i++) {
        process_facts *process = &processes[tracks[i].process];
        if (threads[i].has_backward && process->best && !score_of(activity, i, &threads[i])) {
            threads[i].next_helper = process->first_helper;
            process->first_helper = i + 1;
        }
    }
}

bool tra_gpu_inherit_markers(tra_gpu_activity *activity)
{
    const tra_trace *trace = &activity->trace;
    if (!activity->markers.count)
        return true;
    thread_facts *threads = calloc(trace->tracks.count, sizeof *threads);
    process_facts *processes = calloc(trace->processes.count, sizeof *processes);
    bool is_ok = threads && processes;
    if (is_ok)
        choose_callers(activity, threads, processes);
    for (size_t i = 0, count = activity->markers.count; is_ok && i < count; i++) {
        tra_host_span marker = activity->markers.items[i];
        const process_facts *process = &processes[trace->tracks.items[marker.thread].process];
        uint32_t helper = process->caller == marker.thread ? process->first_helper : 0;
        for (marker.is_inherited = true; is_ok && helper;
             helper = threads[helper - 1].next_helper) {
            marker.thread = helper - 1;
            is_ok = TRA_PUSH(&activity->markers, marker);
        }
    }
    free(threads);
    free(processes);
    return is_ok;
}
