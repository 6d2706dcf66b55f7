#include "analyze/build/units.h"

#include "base/glob.h"
#include "base/paths.h"
#include "base/sort.h"
#include "base/text.h"

static tra_text path_of(const tra_job *job, size_t file)
{
    const char *name = job->files.items[file].file.name;
    return (tra_text){name, strlen(name)};
}

/* The part of the path that the walk found; all of it for a file that was named. */
static tra_text path_in_folder(const tra_job *job, size_t file)
{
    tra_text path = path_of(job, file);
    const char *folder = job->folders.items[job->files.items[file].entry];
    size_t skip = folder ? strlen(folder) : 0;
    skip += folder && path.data[skip] == '/';
    return skip ? (tra_text){path.data + skip, path.size - skip} : path;
}

bool tra_is_in_probe_folder(tra_text path)
{
    static const char *const folders[] = {"CMakeTmp/", "CMakeScratch/", "meson-private/"};
    for (size_t i = 0; i < TRA_COUNT(folders); i++)
        if (tra_text_contains(path, tra_text_of(folders[i])))
            return true;
    return false;
}

/* Under -ftime-trace=DIR only its name is left to tell a probe by, or later its source. */
static bool is_probe(const tra_job *job, size_t file)
{
    static const char *const names[] = {
        "*CMake*CompilerId*",    "CMake*CompilerABI.*",  "testCCompiler.*",
        "testCXXCompiler.*",     "CheckIncludeFile*.c*", "CheckSymbolExists.c*",
        "CheckFunctionExists.c*"}; /* each has a C, which few others do */
    if (!job->folders.items[job->files.items[file].entry])
        return false;
    tra_text path = path_in_folder(job, file);
    for (size_t i = 0; strchr(tra_path_base(path).data, 'C') && i < TRA_COUNT(names); i++)
        if (tra_glob_matches(tra_text_of(names[i]), tra_path_base(path)))
            return true;
    return tra_is_in_probe_folder(path);
}

static tra_error *find_steps(tra_units *units, const tra_job *job, tra_build_folder *folder)
{
    uint32_t *steps = calloc(job->files.count + 1, sizeof *steps);
    bool *is_left_over = calloc(job->files.count + 1, sizeof *is_left_over);
    tra_error *error = steps && is_left_over
                           ? tra_build_folder_match(folder, job, steps, is_left_over)
                           : tra_error_memory();
    for (size_t i = 0; steps && is_left_over && !error && i < job->files.count; i++) {
        units->files.items[i].step = steps[i];
        units->files.items[i].is_left_over = is_left_over[i];
    }
    free(steps);
    free(is_left_over);
    return error;
}

static void add_to_unit(tra_units *units, uint32_t file, uint32_t unit)
{
    tra_unit_file *first = &units->files.items[unit];
    units->files.items[file].unit = unit;
    units->files.items[file].next = first->next;
    first->next = file;
    first->files_left++;
}

/* A device trace joins its host's unit, or with no host trace the other devices' of its source. */
static bool group_devices(tra_units *units, const tra_job *job, tra_join *hosts)
{
    tra_pool sources = {0};
    tra_indexes firsts = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < job->files.count; i++) {
        tra_text source;
        if (!tra_join_architecture(path_of(job, i), &source).data)
            continue;
        uint32_t unit = tra_join_find(hosts, path_of(job, i));
        if (unit == TRA_NONE) {
            uint32_t id = tra_pool_add(&sources, source);
            ok = id && (id <= firsts.count || TRA_PUSH(&firsts, i));
            unit = ok ? firsts.items[id - 1] : i;
        }
        if (unit != i)
            add_to_unit(units, i, unit);
    }
    tra_pool_free(&sources);
    free(firsts.items);
    return ok;
}

tra_error *tra_units_plan(tra_units *units, const tra_job *job, tra_build_folder *folder)
{
    if (!TRA_RESERVE(&units->files, job->files.count))
        return tra_error_memory();
    bool has_devices = false;
    for (uint32_t i = 0; i < job->files.count; i++) {
        units->files.items[units->files.count++] = (tra_unit_file){.unit = i,
                                                                   .next = TRA_NONE,
                                                                   .is_probe = is_probe(job, i),
                                                                   .count = TRA_NULL_INT,
                                                                   .files_left = 1};
        has_devices |= tra_join_architecture(path_of(job, i), NULL).data != NULL;
    }
    TRA_TRY(find_steps(units, job, folder));
    if (!has_devices)
        return NULL;
    /* A host's trace is named like its object. A log in the working folder makes paths match whole.
     */
    tra_join hosts = {0};
    tra_join_set_log(&hosts, TRA_TEXT(TRA_BUILD_LOG_NAME));
    for (uint32_t i = 0; i < job->files.count; i++)
        if (!tra_join_architecture(path_of(job, i), NULL).data)
            tra_join_add_object(&hosts, path_of(job, i), i);
    bool ok = group_devices(units, job, &hosts) && !tra_join_failed(&hosts);
    tra_join_release(&hosts);
    return ok ? NULL : tra_error_memory();
}

tra_unit_sum tra_units_sum(const tra_units *units, const tra_job *job, size_t file)
{
    tra_unit_sum sum = {0};
    if (units->files.items[file].unit != file)
        return sum;
    for (size_t i = file; i != TRA_NONE; i = units->files.items[i].next) {
        const tra_unit_file *part = &units->files.items[i];
        sum.traces += part->is_compile;
        sum.times.frontend += part->times.frontend;
        sum.times.backend += part->times.backend;
        sum.times.total += part->times.total;
        sum.times.headers += part->times.headers;
        if (part->is_compile && sum.count != TRA_NULL_INT)
            sum.count = part->count == TRA_NULL_INT ? TRA_NULL_INT : sum.count + part->count;
        if (tra_join_architecture(path_of(job, i), NULL).data)
            sum.device_time += part->times.total;
    }
    return sum;
}

/* The unit's object, as the input would spell its path. */
static const char *object_of(tra_build_folder *folder, const tra_unit_file *unit)
{
    const tra_graph *graph = &folder->graph;
    tra_path_resolve(
        &folder->scratch, &folder->joined, tra_buffer_text(&folder->path),
        tra_graph_path(graph, tra_step_output(graph, &graph->steps.items[unit->step])));
    return tra_buffer_string(&folder->scratch);
}

static tra_error *join_unit(tra_units *units, const tra_job *job, tra_build_folder *folder,
                            tra_compiles *compiles, size_t first, tra_build_log *logs,
                            size_t log_count)
{
    tra_unit_file *unit = &units->files.items[first];
    for (size_t i = first; i != TRA_NONE; i = units->files.items[i].next) {
        const tra_unit_file *file = &units->files.items[i];
        tra_compile_match match = {.log = TRA_NONE};
        if (file->is_compile)
            TRA_TRY(tra_compiles_match(
                compiles, unit->is_moved ? object_of(folder, unit) : path_of(job, i).data,
                file->compile, &match));
        if (match.log == TRA_NONE)
            continue;
        size_t at;
        TRA_SEARCH(at, 0, log_count, logs[at].file < match.log);
        tra_command *command = &logs[at].commands.items[logs[at].by_span.items[match.command]];
        command->has_trace = true;
        command->has_stale_trace |= match.is_stale;
        command->traced += file->times.total;
        if (!unit->command) {
            unit->log = &logs[at];
            unit->command = command;
        }
    }
    return NULL;
}

tra_error *tra_units_join(tra_units *units, const tra_job *job, tra_build_folder *folder,
                          tra_compiles *compiles, tra_build_log *logs, size_t log_count)
{
    for (size_t i = 0; i < units->files.count; i++)
        if (units->files.items[i].unit == i)
            TRA_TRY(join_unit(units, job, folder, compiles, i, logs, log_count));
    return folder->scratch.failed || folder->joined.failed ? tra_error_memory() : NULL;
}

tra_text tra_unit_name(const tra_job *job, size_t file)
{
    tra_text name = path_of(job, file);
    if (job->folders.count == 1 && job->folders.items[0])
        name = path_in_folder(job, file);
    else if (job->files.count == 1)
        name = tra_path_base(name);
    if (tra_join_architecture(name, &name).data)
        return name;
    if (tra_text_ends_with(name, TRA_TEXT(".gz")))
        name.size -= strlen(".gz");
    if (tra_text_ends_with(name, TRA_TEXT(".json")))
        name.size -= strlen(".json");
    return name;
}

void tra_units_release(tra_units *units)
{
    for (size_t i = 0; i < units->files.count; i++) {
        tra_map_free(&units->files.items[i].seen);
        free(units->files.items[i].source);
    }
    TRA_VECTOR_FREE(&units->files);
    pthread_mutex_destroy(&units->lock);
}
