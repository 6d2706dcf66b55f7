#include "formats/graph/graph.h"

#include "base/paths.h"
#include "formats/ninja/outputs.h"

#include <errno.h>

uint32_t tra_graph_add_path(tra_graph *graph, uint32_t directory, tra_text path)
{
    uint32_t id =
        tra_pool_add(&graph->paths, tra_path_resolve(&graph->scratch, &graph->joined,
                                                     tra_graph_path(graph, directory), path));
    while (graph->producers.count <= id)
        if (!TRA_PUSH(&graph->producers, TRA_NONE)) {
            graph->failed = true;
            return 0;
        }
    return id;
}

uint32_t tra_graph_find_step(tra_graph *graph, tra_text output)
{
    uint32_t id = tra_pool_find(&graph->paths, tra_path_normalize(&graph->scratch, output));
    return id && id < graph->producers.count ? graph->producers.items[id] : TRA_NONE;
}

void tra_graph_add_step(tra_graph *graph, tra_step step)
{
    if (tra_graph_failed(graph) || graph->lists.count >= TRA_NONE) {
        graph->failed = true;
        return;
    }
    tra_output_type type = TRA_OUTPUT_OTHER;
    for (uint32_t i = step.outputs; i < step.inputs; i++)
        type = tra_max(type, tra_output_type_of(tra_graph_path(graph, graph->lists.items[i])));
    step.is_compile = !step.is_phony && type == TRA_OUTPUT_OBJECT;
    graph->failed = !TRA_PUSH(&graph->steps, step);
    for (uint32_t i = step.outputs; !graph->failed && i < step.inputs; i++)
        if (graph->producers.items[graph->lists.items[i]] == TRA_NONE)
            graph->producers.items[graph->lists.items[i]] = (uint32_t)graph->steps.count - 1;
}

void tra_graph_release(tra_graph *graph)
{
    tra_pool_free(&graph->paths);
    free(graph->producers.items);
    free(graph->steps.items);
    free(graph->lists.items);
    free(graph->recorded.items);
    free(graph->defaults.items);
    free(graph->pool_depths.items);
    tra_buffer_free(&graph->scratch);
    tra_buffer_free(&graph->joined);
    *graph = (tra_graph){0};
}

tra_error *tra_graph_open(const tra_graph_reading *reading, tra_text path, tra_source **source)
{
    *source = NULL;
    if (!reading->folder)
        return NULL;
    tra_buffer whole = {0};
    if (!tra_path_is_absolute(path))
        tra_buffer_format(&whole, "%s%s", reading->folder,
                          tra_text_ends_with(tra_text_of(reading->folder), TRA_TEXT("/")) ? ""
                                                                                          : "/");
    tra_buffer_add_text(&whole, path);
    const char *name = tra_buffer_string(&whole);
    tra_file_status status = tra_path_status(name);
    bool failed = whole.failed || tra_errno_is_shortage(status.failure);
    if (status.is_regular)
        failed = !(*source = tra_source_from_file(name, &status));
    tra_buffer_free(&whole);
    return failed ? tra_error_memory() : NULL;
}

tra_error *tra_graph_tolerate(const tra_graph_reading *reading, tra_error *error)
{
    if (!error || tra_error_is_shortage(error))
        return error ? error : tra_graph_failed(reading->graph) ? tra_error_memory() : NULL;
    tra_warn(reading->diagnostics, TRA_DIAGNOSTIC_DAMAGED_GRAPH, tra_error_place(error),
             "%s; the build's graph lacks the rest of this file", tra_error_cause(error));
    tra_error_free(error);
    return tra_graph_failed(reading->graph) ? tra_error_memory() : NULL;
}
