/* Any bytes, read as .ninja_deps, a .d file or compile_commands.json, give a graph that can be
 * ordered. */
#include "check_graph.h"

static tra_error *read_depfile(const tra_graph_reading *reading, tra_source *source)
{
    return tra_graph_read_depfile(reading, source, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    graph_reader *const readers[] = {tra_graph_read_deps_log, read_depfile,
                                     tra_graph_read_compile_commands};
    for (size_t i = 0; i < TRA_COUNT(readers); i++) {
        tra_build_folder folder = {0};
        read_graph(&folder.graph, tra_graph_read_manifest,
                   TRA_TEXT("rule r\nbuild a.o: r a.c\nbuild b.o: r b.c\nbuild g.h: r\n"
                            "build app: r a.o b.o\n"));
        read_graph(&folder.graph, readers[i], (tra_text){(const char *)data, size});
        check_and_close(&folder);
    }
    return 0;
}
