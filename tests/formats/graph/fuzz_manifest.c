/* Any bytes, read as build.ninja, give a graph that can be ordered. */
#include "check_graph.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tra_build_folder folder = {0};
    read_graph(&folder.graph, tra_graph_read_manifest, (tra_text){(const char *)data, size});
    check_and_close(&folder);
    return 0;
}
