#include "link/build_folder.h"

#include "base/paths.h"
#include "base/text.h"
#include "read/files.h"

#include <errno.h>

#define MANIFEST "build.ninja"

static bool holds(tra_buffer *scratch, tra_text folder, const char *name)
{
    scratch->size = 0;
    tra_buffer_add_text(scratch, folder);
    tra_buffer_format(scratch, "/%s", name);
    return !tra_path_status(tra_buffer_string(scratch)).failure;
}

static bool has_build_tool(tra_buffer *scratch, tra_text folder)
{
    static const char *const signs[] = {MANIFEST, "Makefile", "CMakeCache.txt"};
    for (size_t i = 0; i < TRA_COUNT(signs); i++)
        if (holds(scratch, folder, signs[i]))
            return true;
    return false;
}

/* The folder that a path names, or that holds the log it names; otherwise absent. */
static tra_text folder_of(tra_text path)
{
    if (tra_text_equals(tra_path_base(path), TRA_TEXT(TRA_BUILD_LOG_NAME)))
        path = tra_path_folder(path).size ? tra_path_folder(path) : TRA_TEXT(".");
    else if (!tra_path_status(path.data).is_folder)
        return TRA_NO_TEXT;
    while (path.size > 1 && tra_text_take_suffix(&path, TRA_TEXT("/")))
        continue;
    return path;
}

/* The input's one folder, or else its one folder that a build ran in: the others may be where
 * -ftime-trace=DIR put the traces. Absent if there is none. */
static tra_text find_folder(const tra_job *job, tra_buffer *scratch, bool *is_ambiguous)
{
    for (int builds_only = 0; builds_only <= 1; builds_only++) {
        bool has_several = false;
        tra_text found = TRA_NO_TEXT;
        for (uint32_t id = 1; !has_several && id <= tra_pool_count(&job->given_paths); id++) {
            tra_text path = folder_of(tra_pool_text(&job->given_paths, id));
            if (!path.data || (builds_only && !has_build_tool(scratch, path) &&
                               !holds(scratch, path, TRA_BUILD_LOG_NAME)))
                continue;
            has_several = found.data && !tra_text_equals(found, path);
            found = path;
        }
        *is_ambiguous = has_several || (builds_only && !found.data);
        if (!*is_ambiguous)
            return found;
    }
    return TRA_NO_TEXT;
}

bool tra_job_has_manifest(const tra_job *job)
{
    tra_buffer path = {0};
    tra_text folder = find_folder(job, &path, &(bool){false});
    bool has_manifest = (folder.data && holds(&path, folder, MANIFEST)) || path.failed;
    tra_buffer_free(&path);
    return has_manifest;
}

typedef tra_error *graph_reader(const tra_graph_reading *reading, tra_source *source);

static tra_error *read_if_there(const tra_graph_reading *reading, tra_text path, graph_reader read)
{
    tra_source *source;
    TRA_TRY(tra_graph_open(reading, path, &source));
    tra_error *error = source ? read(reading, source) : NULL;
    tra_source_release(source);
    return error;
}

static tra_error *read_depfile(const tra_graph_reading *reading, tra_text path, uint32_t step)
{
    tra_source *source;
    TRA_TRY(tra_graph_open(reading, path, &source));
    tra_error *error = source ? tra_graph_read_depfile(reading, source, step) : NULL;
    tra_source_release(source);
    return error;
}

static tra_error *read_ninja(tra_build_folder *self, const tra_graph_reading *reading,
                             bool wants_recorded)
{
    tra_graph *graph = &self->graph;
    TRA_TRY(read_if_there(reading, TRA_TEXT(MANIFEST), tra_graph_read_manifest));
    tra_text logs = tra_graph_path(graph, graph->log_folder);
    if (logs.size) {
        tra_path_resolve(&self->scratch, &self->joined, tra_buffer_text(&self->path), logs);
        holds(&self->moved_log, tra_buffer_text(&self->scratch), TRA_BUILD_LOG_NAME);
    }
    if (!wants_recorded)
        return NULL;
    TRA_TRY(read_if_there(
        reading, tra_path_resolve(&self->scratch, &self->joined, logs, TRA_TEXT(".ninja_deps")),
        tra_graph_read_deps_log));
    for (uint32_t i = 0; i < graph->steps.count; i++)
        if (graph->steps.items[i].depfile)
            TRA_TRY(read_depfile(reading, tra_graph_path(graph, graph->steps.items[i].depfile), i));
    return NULL;
}

/* The absolute path of a file that was found in the folder; absent for any other. */
static tra_text from_root(tra_build_folder *self, tra_text path)
{
    if (!tra_text_take_prefix(&path, tra_buffer_text(&self->path)) ||
        !tra_text_starts_with(path, TRA_TEXT("/")))
        return TRA_NO_TEXT;
    while (tra_text_take_prefix(&path, TRA_TEXT("/")))
        continue;
    path = tra_path_resolve(&self->scratch, &self->joined, tra_text_of(self->root), path);
    return self->scratch.failed || self->joined.failed ? TRA_NO_TEXT : path;
}

static tra_error *read_make(tra_build_folder *self, tra_job *job, const tra_graph_reading *reading)
{
    TRA_TRY(
        read_if_there(reading, TRA_TEXT("compile_commands.json"), tra_graph_read_compile_commands));
    for (uint32_t id = 1; id <= tra_pool_count(&job->depfiles); id++) {
        tra_text path = from_root(self, tra_pool_text(&job->depfiles, id));
        if (path.data)
            TRA_TRY(read_depfile(reading, path, TRA_NONE));
        TRA_TRY(tra_job_poll(job));
    }
    return NULL;
}

/* Passes on the faults that reading met, or under "strict" makes an error of them. */
static tra_error *end_reading(const tra_build_folder *self, const tra_job *job, tra_error *error,
                              tra_diagnostics *faults, tra_diagnostics *diagnostics)
{
    if (!error && (self->manifest.failed || self->moved_log.failed || self->scratch.failed ||
                   self->joined.failed))
        error = tra_error_memory();
    if (!error && job->options.strict)
        error = tra_diagnostics_strict_error(faults);
    tra_diagnostics_absorb(diagnostics, faults, 0, 0);
    tra_diagnostics_free(faults);
    return error;
}

tra_error *tra_build_folder_open(tra_build_folder *folder, const tra_job *job, bool wants_recorded,
                                 tra_diagnostics *diagnostics)
{
    tra_text path = find_folder(job, &folder->scratch, &folder->is_ambiguous);
    if (!path.data || folder->scratch.failed)
        return folder->scratch.failed ? tra_error_memory() : NULL;
    tra_buffer_add_text(&folder->path, path);
    tra_diagnostics faults = {0};
    tra_graph_reading reading = {&folder->graph, tra_buffer_string(&folder->path),
                                 (size_t)job->options.max_string, &faults};
    folder->root = realpath(reading.folder, NULL);
    if (folder->path.failed || (!folder->root && tra_errno_is_shortage(errno)))
        return tra_error_memory();
    folder->has_manifest = folder->root && holds(&folder->manifest, path, MANIFEST);
    tra_error *error = folder->has_manifest ? read_ninja(folder, &reading, wants_recorded) : NULL;
    return end_reading(folder, job, error, &faults, diagnostics);
}

tra_error *tra_build_folder_find_files(tra_build_folder *folder, tra_job *job)
{
    job->reads_build_log = true;
    job->moved_log = folder->moved_log.data;
    TRA_TRY(tra_job_find_files(job));
    if (!folder->root || folder->has_manifest)
        return NULL;
    tra_diagnostics faults = {0};
    const tra_graph *graph = &folder->graph;
    tra_error *error = read_make(folder, job,
                                 &(tra_graph_reading){&folder->graph, folder->path.data,
                                                      (size_t)job->options.max_string, &faults});
    for (size_t i = 1; i < graph->steps.count; i++)
        folder->has_several_directories |=
            graph->steps.items[i].directory != graph->steps.items[0].directory;
    return end_reading(folder, job, error, &faults, &job->diagnostics);
}

/* Where the build was when it ran: here, unless its compiles name only other folders. Then it is
 * the deepest folder that holds them all. */
static tra_text original_root(const tra_build_folder *self)
{
    const tra_graph *graph = &self->graph;
    tra_text root = tra_text_of(self->root), common = TRA_NO_TEXT;
    for (size_t i = 0; !self->has_manifest && i < graph->steps.count; i++) {
        tra_text directory = tra_graph_path(graph, graph->steps.items[i].directory);
        if (tra_path_is_within(directory, root) || tra_path_is_within(root, directory))
            return root;
        common = common.data ? common : directory;
        while (common.size > 1 && !tra_path_is_within(directory, common))
            common = tra_path_folder(common);
    }
    return common.size > 1 ? common : root;
}

static void add_base_name(tra_build_folder *self, tra_text output, uint32_t step, bool is_object)
{
    uint32_t name = tra_pool_add(&self->base_names, tra_path_stem(tra_path_base(output)));
    if (!TRA_EXTEND(&self->last_namesakes, (size_t)name + 1) ||
        !TRA_EXTEND(&self->earlier_namesakes, (size_t)step + 1)) {
        self->base_names.failed = true;
    } else if (is_object) {
        self->earlier_namesakes.items[step] = self->last_namesakes.items[name];
        self->last_namesakes.items[name] = step + 1;
    }
}

static void index_outputs(tra_build_folder *self, bool of_compiles)
{
    const tra_graph *graph = &self->graph;
    tra_text root = original_root(self);
    holds(&self->scratch, tra_text_of(self->root), TRA_BUILD_LOG_NAME);
    tra_join_set_log(&self->objects, tra_buffer_text(&self->scratch));
    for (uint32_t i = 0; i < graph->steps.count; i++) {
        const tra_step *step = &graph->steps.items[i];
        if (step->is_phony || step->is_compile != of_compiles)
            continue;
        for (uint32_t at = step->outputs; at < step->inputs; at++) {
            tra_text path = tra_graph_path(graph, graph->lists.items[at]);
            if (path.size > root.size && tra_path_is_within(path, root))
                path = tra_text_after(path, root.size + 1);
            tra_join_add_object(&self->objects, path, i);
            if (graph->moves_traces)
                add_base_name(self, path, i, of_compiles && at == step->outputs);
        }
    }
}

/* Whether something that the graph does not describe may have compiled it: a project that is built
 * in a folder beneath, or a command that both compiles and links, whose trace is PROGRAM-SOURCE. */
static bool has_other_maker(tra_build_folder *self, tra_text path)
{
    size_t root_size = strlen(self->root);
    for (tra_text folder = tra_path_folder(path); folder.size > root_size;
         folder = tra_path_folder(folder))
        if (has_build_tool(&self->joined, folder))
            return true;
    tra_text name = tra_text_after(path, root_size + 1);
    for (size_t at = name.size - tra_path_base(name).size; at < name.size; at++) {
        uint32_t step = name.data[at] == '-'
                            ? tra_graph_find_step(&self->graph, (tra_text){name.data, at})
                            : TRA_NONE;
        if (step != TRA_NONE && !self->graph.steps.items[step].is_phony)
            return true;
    }
    return false;
}

static uint32_t base_name_of(const tra_build_folder *self, tra_text trace_path)
{
    tra_text name = tra_text_without_suffix(tra_path_base(trace_path), TRA_TEXT(".gz"));
    return tra_pool_find(&self->base_names, tra_path_stem(name));
}

static bool is_named_like_object(const tra_build_folder *self, tra_text path)
{
    if (tra_join_architecture(path, NULL).data)
        return self->graph.moves_traces;
    return base_name_of(self, path);
}

tra_error *tra_build_folder_match(tra_build_folder *folder, const tra_job *job, uint32_t *steps,
                                  bool *is_left_over)
{
    bool describes_traces = false;
    bool has_traces = false;
    for (size_t i = 0; i < job->files.count; i++)
        has_traces |= !(tra_file_traits(&job->files.items[i].file) & TRA_TRAIT_BUILD_LOG);
    if (folder->graph.steps.count && has_traces) {
        /* A compiler can also write such as k.ll, but an object has the better claim. */
        index_outputs(folder, false);
        index_outputs(folder, true);
    }
    for (size_t i = 0; i < job->files.count; i++) {
        const tra_job_file *file = &job->files.items[i];
        tra_text path = folder->graph.steps.count ? from_root(folder, tra_text_of(file->file.name))
                                                  : TRA_NO_TEXT;
        steps[i] = path.data ? tra_join_find(&folder->objects, path) : TRA_NONE;
        bool is_known = steps[i] != TRA_NONE || (path.data && is_named_like_object(folder, path));
        describes_traces |= is_known;
        if (is_left_over)
            is_left_over[i] = path.data && !is_known && file->is_optional && folder->has_manifest &&
                              !folder->graph.is_damaged && !has_other_maker(folder, path);
    }
    /* A graph that accounts for no trace at all is not theirs. */
    if (!describes_traces && is_left_over)
        memset(is_left_over, 0, job->files.count * sizeof *is_left_over);
    return tra_join_failed(&folder->objects) || folder->base_names.failed ||
                   folder->scratch.failed || folder->joined.failed ||
                   tra_graph_failed(&folder->graph)
               ? tra_error_memory()
               : NULL;
}

/* Whether `a`, taken from some folder, could be `b`. */
static bool may_be_same_file(tra_text a, tra_text b)
{
    while (tra_text_take_prefix(&a, TRA_TEXT("../")) || tra_text_take_prefix(&a, TRA_TEXT("./")))
        continue;
    return tra_text_take_suffix(&b, a) && (!b.size || tra_text_ends_with(b, TRA_TEXT("/")));
}

tra_moved_trace tra_build_folder_match_moved(const tra_build_folder *folder, tra_text trace_path,
                                             tra_text source)
{
    const tra_graph *graph = &folder->graph;
    uint32_t name = base_name_of(folder, trace_path), namesakes = 0, matches = 0, found = TRA_NONE;
    for (uint32_t next = name ? folder->last_namesakes.items[name] : 0; next;
         next = folder->earlier_namesakes.items[next - 1]) {
        tra_text own = tra_graph_path(graph, tra_step_source(graph, &graph->steps.items[next - 1]));
        namesakes++;
        if (!source.size || may_be_same_file(source, own) || may_be_same_file(own, source)) {
            matches++;
            found = next - 1;
        }
    }
    return (tra_moved_trace){matches == 1 ? found : TRA_NONE, matches && namesakes > 1};
}

void tra_build_folder_close(tra_build_folder *folder)
{
    tra_graph_release(&folder->graph);
    free(folder->root);
    tra_buffer_free(&folder->path);
    tra_buffer_free(&folder->manifest);
    tra_buffer_free(&folder->moved_log);
    tra_buffer_free(&folder->scratch);
    tra_buffer_free(&folder->joined);
    tra_join_release(&folder->objects);
    tra_pool_free(&folder->base_names);
    free(folder->last_namesakes.items);
    free(folder->earlier_namesakes.items);
    *folder = (tra_build_folder){0};
}
