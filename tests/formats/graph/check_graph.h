/* What both fuzzers hold a graph to, whatever it was read from. */
#ifndef TRA_TESTS_FORMATS_GRAPH_CHECK_GRAPH_H
#define TRA_TESTS_FORMATS_GRAPH_CHECK_GRAPH_H

#include "fuzz/fuzz.h"
#include "link/dependencies.h"

typedef tra_error *graph_reader(const tra_graph_reading *reading, tra_source *source);

/* With no folder, no file that the bytes name is opened. */
static inline void read_graph(tra_graph *graph, graph_reader read, tra_text bytes)
{
    tra_diagnostics diagnostics = {0};
    tra_source *source = tra_source_from_memory("graph", bytes);
    FUZZ_ASSERT(!read(&(tra_graph_reading){graph, NULL, 1 << 20, &diagnostics}, source));
    tra_source_release(source);
    tra_diagnostics_free(&diagnostics);
}

/* Each node follows its needs, and the critical path is as long as it is said to be. */
static inline void check_and_close(tra_build_folder *folder)
{
    tra_dependencies all;
    tra_diagnostics diagnostics = {0};
    FUZZ_ASSERT(!tra_dependencies_init(&all, folder));
    for (size_t i = 0; i < all.durations.count; i++)
        all.durations.items[i] = (int64_t)(i * 7 % 5);
    FUZZ_ASSERT(!tra_dependencies_settle(&all, &diagnostics));
    for (uint32_t node = 0; node < all.count; node++) {
        FUZZ_ASSERT(all.nodes.items[node].slack >= 0);
        for (uint32_t i = all.nodes.items[node].first_need;
             i < all.nodes.items[node + 1].first_need; i++)
            FUZZ_ASSERT(all.needs.items[i].node < node);
    }
    int64_t length = 0;
    for (size_t i = 0; i < all.critical_path.count; i++) {
        FUZZ_ASSERT(all.nodes.items[all.critical_path.items[i]].slack == 0);
        length += all.nodes.items[all.critical_path.items[i]].duration;
    }
    FUZZ_ASSERT(length == all.length && length <= all.work);
    tra_diagnostics_free(&diagnostics);
    tra_dependencies_release(&all);
    tra_build_folder_close(folder);
}

#endif
