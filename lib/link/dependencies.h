/* Which commands of a build wait for which: the `depends` edges, and the longest chain of them.
 *
 *     tra_dependencies_init(&dependencies, folder);
 *     for (each logged command, oldest first)
 *         tra_dependencies_time(&dependencies, output, duration, is_of_last_run);
 *     tra_dependencies_settle(&dependencies, diagnostics);
 *
 * The build is taken to be the default targets and whatever else the log shows was built; but not
 * the generator, nor a command such as `install` that has the console to itself.
 */
#ifndef TRA_LINK_DEPENDENCIES_H
#define TRA_LINK_DEPENDENCIES_H

#include "link/build_folder.h"
#include "link/endpoints.h"

/* One end of a dependency, as seen from the other. */
typedef struct tra_dependency {
    uint32_t node : 31;
    uint32_t reruns : 1; /* it is more than order-only */
} tra_dependency;

/* A step of the build. Nodes are numbered so that each follows all that it waits for. */
typedef struct tra_node {
    uint32_t step;
    uint32_t first_need, first_user; /* in `needs` and `users`; the next node's are their ends */
    bool is_command, is_compile;
    int64_t duration; /* 0 if it is phony or untimed */
    int64_t finish;   /* at the earliest, given any number of jobs */
    int64_t slack;    /* how much longer it could take without delaying the build */
} tra_node;

typedef struct tra_dependencies {
    tra_build_folder *folder;
    TRA_VECTOR(int64_t) durations; /* per step; TRA_NULL_INT for none */
    int64_t known, unknown;        /* the last run's commands, by whether the graph has them */
    const char *unknown_example;

    /* Once settled. There are no nodes if the log belongs to another graph. */
    uint32_t count;
    TRA_VECTOR(tra_node) nodes; /* and one more, for the ends */
    tra_indexes node_of;        /* per step, or TRA_NONE */
    TRA_VECTOR(tra_dependency) needs, users;
    tra_indexes critical_path; /* nodes in order, without the phony ones */
    int64_t length, work;      /* of that path, and of all commands */
    int64_t commands, untimed;
} tra_dependencies;

/* Release it even if this fails. */
TRA_CHECKED tra_error *tra_dependencies_init(tra_dependencies *dependencies,
                                             tra_build_folder *folder);

/* Gives the step that makes the output, or TRA_NONE. `output` ends in NUL and lasts until settling.
 */
uint32_t tra_dependencies_time(tra_dependencies *dependencies, tra_text output, int64_t duration,
                               bool is_of_last_run);

/* Warns of a cycle, which it cuts, and of a log that belongs to another graph. */
TRA_CHECKED tra_error *tra_dependencies_settle(tra_dependencies *dependencies,
                                               tra_diagnostics *diagnostics);

static inline const tra_step *tra_node_step(const tra_dependencies *dependencies, uint32_t node)
{
    return &dependencies->folder->graph.steps.items[dependencies->nodes.items[node].step];
}

/* How long the longest chain would be if this node took no time; -1 when out of memory. */
int64_t tra_length_without(const tra_dependencies *dependencies, uint32_t node);

void tra_dependencies_release(tra_dependencies *dependencies);

/* The next two read the graph of the job's build, if it has one, and time it by the commands among
 * the spans of `trace`. */

/* Gives an edge from each command to each that waits for it, directly or through phony steps.
 * `numbers` has one for each span. */
TRA_CHECKED tra_error *tra_link_dependencies(tra_job *job, const tra_trace *trace,
                                             const uint32_t *numbers, tra_edge_sink sink,
                                             tra_diagnostics *diagnostics);

/* Adds edges named "critical path" along that, in order; a detail to its commands; and the argument
 * "slack_ns" to every command. */
TRA_CHECKED tra_error *tra_mark_critical_path(tra_job *job, tra_trace *trace);

/* What is known of one of a job's files, if it is a compiler's trace. */
typedef struct tra_traced_compile {
    uint32_t span; /* the number of the whole compile; TRA_NONE in any other file */
    tra_range times;
} tra_traced_compile;

/* For a build without a log, such as make's: gives an edge from each compile to each whose .d file
 * names its output, as with a precompiled header. There is one of `compiles` for each file. */
TRA_CHECKED tra_error *tra_link_traced_compiles(tra_job *job, const tra_traced_compile *compiles,
                                                tra_edge_sink sink);

#endif
