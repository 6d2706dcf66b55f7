/* What a build tool knows of which files each command reads and writes.
 *
 * These files hold no events, so they are no tra_format: link/build_folder.h finds and reads them.
 * Nothing is run and no file is changed. Damage is a warning, and what was read before it stays.
 */
#ifndef TRA_FORMATS_GRAPH_GRAPH_H
#define TRA_FORMATS_GRAPH_GRAPH_H

#include "base/diagnostics.h"
#include "base/pool.h"
#include "base/source.h"
#include "base/text.h"

enum {
    TRA_NO_POOL,
    TRA_CONSOLE_POOL
};

/* One `build` statement, or under make one compile. */
typedef struct tra_step {
    /* In the graph's `lists`: where each kind of file starts, and where the last ends. Implicit
     * outputs and inputs follow the explicit ones. */
    uint32_t outputs, inputs, order_only, end;
    uint32_t first_recorded, end_recorded; /* in `recorded`: the inputs that the command reported */
    uint32_t pool;
    uint32_t directory; /* in `paths`: where it runs, if that is not the build folder */
    uint32_t depfile;   /* in `paths`, if ninja leaves that on disk */
    bool is_phony, is_generator, is_compile;
} tra_step;

/* Zero it to start. Running out of memory is remembered: see tra_graph_failed(). */
typedef struct tra_graph {
    tra_pool paths;        /* normalized; absolute, or from the build folder */
    tra_indexes producers; /* per path: its step, or TRA_NONE */
    TRA_VECTOR(tra_step) steps;
    tra_indexes lists, recorded, defaults; /* of paths */
    TRA_VECTOR(int64_t) pool_depths;       /* 0 for no limit */
    uint32_t log_folder;                   /* in `paths`: ninja's `builddir`, or 0 */
    bool moves_traces;                     /* some command has -ftime-trace=PATH */
    bool is_damaged;                       /* so steps may be missing */
    bool failed;
    tra_buffer scratch, joined;
} tra_graph;

/* Where the files that a graph names are, and who is told of their faults. */
typedef struct tra_graph_reading {
    tra_graph *graph;
    const char *folder; /* NULL to open no file */
    size_t longest_line;
    tra_diagnostics *diagnostics;
} tra_graph_reading;

/* The id of a path, which is taken from the path `directory` unless that is 0. It is 0 when out of
 * memory. */
uint32_t tra_graph_add_path(tra_graph *graph, uint32_t directory, tra_text path);

/* The step that makes a path, however it is spelled; or TRA_NONE. */
uint32_t tra_graph_find_step(tra_graph *graph, tra_text output);

/* Adds a step whose files are the last in `lists`. Of two steps with one output, the first makes
 * it.
 */
void tra_graph_add_step(tra_graph *graph, tra_step step);

static inline tra_text tra_graph_path(const tra_graph *graph, uint32_t id)
{
    return tra_pool_text(&graph->paths, id);
}

/* The first output; and the first input, or 0. */
static inline uint32_t tra_step_output(const tra_graph *graph, const tra_step *step)
{
    return graph->lists.items[step->outputs];
}

static inline uint32_t tra_step_source(const tra_graph *graph, const tra_step *step)
{
    return step->inputs < step->order_only ? graph->lists.items[step->inputs] : 0;
}

/* A step's inputs are numbered: first those whose change reruns it, then the order-only ones. */
static inline uint32_t tra_step_cause_count(const tra_step *step)
{
    return step->order_only - step->inputs + step->end_recorded - step->first_recorded;
}

static inline uint32_t tra_step_input_count(const tra_step *step)
{
    return tra_step_cause_count(step) + step->end - step->order_only;
}

static inline uint32_t tra_step_input(const tra_graph *graph, const tra_step *step, uint32_t number)
{
    uint32_t recorded = step->end_recorded - step->first_recorded;
    return number < recorded ? graph->recorded.items[step->first_recorded + number]
                             : graph->lists.items[step->inputs + number - recorded];
}

static inline bool tra_moves_traces(tra_text command)
{
    return tra_text_contains(command, TRA_TEXT("-ftime-trace="));
}

static inline bool tra_graph_failed(const tra_graph *graph)
{
    return graph->failed || graph->paths.failed || graph->scratch.failed || graph->joined.failed;
}

void tra_graph_release(tra_graph *graph);

/* Gives a source for a regular file, or NULL if there is none. `path` may be from the folder. */
TRA_CHECKED tra_error *tra_graph_open(const tra_graph_reading *reading, tra_text path,
                                      tra_source **source);

/* Passes on a shortage, and makes a warning of any other error in reading a file of the graph. */
TRA_CHECKED tra_error *tra_graph_tolerate(const tra_graph_reading *reading, tra_error *error);

/* build.ninja, with the files that it includes and its dyndep files. */
TRA_CHECKED tra_error *tra_graph_read_manifest(const tra_graph_reading *reading,
                                               tra_source *source);

/* .ninja_deps: the recorded inputs of the manifest's steps. */
TRA_CHECKED tra_error *tra_graph_read_deps_log(const tra_graph_reading *reading,
                                               tra_source *source);

/* A compiler's .d file: the recorded inputs of `step`. For TRA_NONE, the step is the one that makes
 * its target, and is added if need be. A file that has no rule in it is passed over. */
TRA_CHECKED tra_error *tra_graph_read_depfile(const tra_graph_reading *reading, tra_source *source,
                                              uint32_t step);

/* compile_commands.json: a step for each compile, with its source and its directory. */
TRA_CHECKED tra_error *tra_graph_read_compile_commands(const tra_graph_reading *reading,
                                                       tra_source *source);

#endif
