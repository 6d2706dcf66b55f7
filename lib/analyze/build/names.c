/* How the report names files, units and functions. */
#include "analyze/build/tables.h"
#include "base/demangle.h"

#include <errno.h>
#include <unistd.h>

tra_error *tra_find_project(tra_build *build)
{
    const tra_options *options = &build->job->options;
    if (!tra_pool_count(&options->project) && !tra_pool_count(&options->touch))
        return NULL;
    build->working_folder = getcwd(NULL, 0);
    if (!build->working_folder)
        return tra_error_system(".", "find", errno);
    for (uint32_t id = 1; id <= tra_pool_count(&options->project); id++) {
        tra_text given = tra_pool_text(&options->project, id);
        tra_pool_add(&build->project, tra_path_resolve(&build->path, &build->scratch,
                                                       tra_text_of(build->working_folder), given));
        /* Paths from the build folder are resolved through its real one. */
        char *real = realpath(given.data, NULL);
        if (!real && tra_errno_is_shortage(errno))
            return tra_error_memory();
        tra_pool_add(&build->project, tra_text_of(real));
        free(real);
    }
    return build->project.failed ? tra_error_memory() : NULL;
}

tra_text tra_absolute_path(tra_build *build, tra_text path)
{
    const char *folder = build->folder.root ? build->folder.root : build->working_folder;
    return tra_path_resolve(&build->path, &build->scratch, tra_text_of(folder), path);
}

bool tra_is_in_project(tra_build *build, tra_text path)
{
    if (!tra_pool_count(&build->project))
        return true;
    path = tra_absolute_path(build, path);
    for (uint32_t id = 1; id <= tra_pool_count(&build->project); id++)
        if (tra_path_is_within(path, tra_pool_text(&build->project, id)))
            return true;
    return false;
}

tra_text tra_mapped_path(const tra_build *build, uint32_t path, tra_buffer *scratch)
{
    return tra_path_map(scratch, &build->job->options.path_map,
                        tra_graph_path(&build->folder.graph, path));
}

tra_text tra_unit_source(const tra_build *build, size_t file, tra_buffer *scratch)
{
    const tra_graph *graph = &build->folder.graph;
    const tra_unit_file *unit = &build->units.files.items[file];
    if (unit->source || unit->step == TRA_NONE)
        return tra_text_of(unit->source);
    return tra_mapped_path(build, tra_step_source(graph, &graph->steps.items[unit->step]), scratch);
}

tra_text tra_name_in_store(const tra_build *build, tra_subject subject, uint32_t id,
                           tra_buffer *scratch)
{
    tra_text key = tra_cost_store_key(&build->stores[subject], id);
    return subject == TRA_FUNCTIONS && build->is_digest_only ? tra_demangle(scratch, key) : key;
}
