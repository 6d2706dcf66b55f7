#include "analyze/build/includes.h"

#include "analyze/build/dominators.h"
#include "base/lines.h"
#include "base/paths.h"
#include "base/text.h"

typedef struct known_file {
    uint32_t base; /* its base name, in `spellings` */
    uint32_t first_line, end_line;
    bool was_read, is_missing;
    /* In the current unit, if `unit` is its number. */
    uint32_t unit, node;
    uint32_t namesake; /* its next file with the same base name, or 0 */
} known_file;

typedef struct include_line {
    uint32_t file;
    uint32_t ending, base; /* in `spellings`: what it names, after a slash; and the base of that */
    uint32_t beside;       /* the file that it names from its own folder, if it may; or 0 */
    uint32_t included;     /* once it saves something */
    int64_t number, units;
    tra_int128 saving;
} include_line;

/* The current unit's files that have one base name. */
typedef struct namesakes {
    uint32_t unit, first;
} namesakes;

struct tra_includes {
    const tra_build_folder *folder;
    const tra_options *options;
    tra_pool paths, spellings;    /* the paths are absolute */
    TRA_VECTOR(known_file) files; /* per path */
    tra_indexes of_graph;         /* per path of the graph: its file, or 0 if not met */
    TRA_VECTOR(include_line) lines;
    TRA_VECTOR(namesakes) by_base; /* per spelling */
    int64_t skipped_units;
    uint32_t missing_example;

    /* The current unit. Its nodes are its files, the source first, and then their lines. */
    uint32_t unit;
    tra_indexes unit_files, unit_lines;
    tra_dominators dominators;
    tra_buffer path, mapped, scratch;
    bool failed;
};

bool tra_is_system_path(tra_text path)
{
    static const char *const roots[] = {"/usr/include/", "/usr/lib",       "/usr/local/include/",
                                        "/opt/rocm",     "/opt/homebrew/", "/usr/local/cuda",
                                        "/nix/store/",   "/lib/",          "/include/"};
    static const char *const parts[] = {"/include/c++/", "/lib/clang/", "/lib/gcc/",
                                        "/usr/include/", "/Program Files"};
    for (size_t i = 0; i < TRA_COUNT(roots); i++)
        if (tra_text_starts_with(path, tra_text_of(roots[i])))
            return true;
    for (size_t i = 0; i < TRA_COUNT(parts); i++)
        if (tra_text_contains(path, tra_text_of(parts[i])))
            return true;
    return false;
}

tra_includes *tra_includes_new(const tra_build_folder *folder, const tra_options *options)
{
    tra_includes *self = calloc(1, sizeof *self);
    if (self) {
        self->folder = folder;
        self->options = options;
    }
    return self;
}

/* These two give 0 when out of memory. */

static uint32_t add_spelling(tra_includes *self, tra_text text)
{
    uint32_t id = tra_pool_add(&self->spellings, text);
    self->failed |= !id || !TRA_EXTEND(&self->by_base, (size_t)id + 1);
    return self->failed ? 0 : id;
}

static uint32_t add_file(tra_includes *self, tra_text folder, tra_text path)
{
    uint32_t id =
        tra_pool_add(&self->paths, tra_path_resolve(&self->path, &self->scratch, folder, path));
    self->failed |= !id || !TRA_EXTEND(&self->files, (size_t)id + 1);
    if (!self->failed && !self->files.items[id].base)
        self->files.items[id].base =
            add_spelling(self, tra_path_base(tra_pool_text(&self->paths, id)));
    return self->failed ? 0 : id;
}

/* Gives the file's node. */
static uint32_t add_to_unit(tra_includes *self, uint32_t id)
{
    if (self->failed)
        return TRA_NONE;
    known_file *file = &self->files.items[id];
    if (file->unit == self->unit)
        return file->node;
    namesakes *others = &self->by_base.items[file->base];
    file->unit = self->unit;
    file->node = tra_dominators_add_node(&self->dominators);
    file->namesake = others->unit == self->unit ? others->first : 0;
    *others = (namesakes){self->unit, id};
    self->failed = file->node == TRA_NONE || !TRA_PUSH(&self->unit_files, id);
    return self->failed ? TRA_NONE : file->node;
}

static void add_graph_path(tra_includes *self, uint32_t path)
{
    self->failed |= !TRA_EXTEND(&self->of_graph, (size_t)path + 1);
    if (self->failed)
        return;
    if (!self->of_graph.items[path])
        self->of_graph.items[path] =
            add_file(self, tra_text_of(self->folder->root),
                     tra_path_map(&self->mapped, &self->options->path_map,
                                  tra_graph_path(&self->folder->graph, path)));
    add_to_unit(self, self->of_graph.items[path]);
}

void tra_includes_begin_unit(tra_includes *includes, const tra_step *step)
{
    const tra_graph *graph = &includes->folder->graph;
    includes->unit++;
    includes->unit_files.count = includes->unit_lines.count = 0;
    tra_dominators_clear(&includes->dominators);
    for (uint32_t i = step->first_recorded; i < step->end_recorded; i++) {
        /* MSVC's list leaves the source out. */
        if (i == step->first_recorded && tra_step_source(graph, step))
            add_graph_path(includes, tra_step_source(graph, step));
        add_graph_path(includes, graph->recorded.items[i]);
    }
}

/* Under -MMD the system's headers are not recorded, and only the trace tells of them. */
void tra_includes_add_time(tra_includes *includes, tra_text header, uint64_t self)
{
    uint32_t node =
        add_to_unit(includes, add_file(includes, tra_text_of(includes->folder->root), header));
    if (node != TRA_NONE)
        includes->dominators.nodes.items[node].weight = self;
}

/* What the line includes; absent if it is no #include of a name that is spelled out. */
static tra_text included_by(tra_text line, bool *looks_beside)
{
    line = tra_text_trim(line);
    if (!tra_text_take_prefix(&line, TRA_TEXT("#")))
        return TRA_NO_TEXT;
    line = tra_text_trim(line);
    if (!tra_text_take_prefix(&line, TRA_TEXT("include")) &&
        !tra_text_take_prefix(&line, TRA_TEXT("import")))
        return TRA_NO_TEXT;
    bool is_next = tra_text_take_prefix(&line, TRA_TEXT("_next"));
    line = tra_text_trim(line);
    bool is_quoted = tra_text_take_prefix(&line, TRA_TEXT("\""));
    if (!is_quoted && !tra_text_take_prefix(&line, TRA_TEXT("<")))
        return TRA_NO_TEXT;
    *looks_beside = is_quoted && !is_next;
    return tra_text_take_until(&line, is_quoted ? '"' : '>');
}

static void add_line(tra_includes *self, uint32_t file, tra_text text, int64_t number)
{
    bool looks_beside;
    tra_text name = included_by(text, &looks_beside);
    if (!name.size)
        return;
    include_line line = {.file = file, .number = number};
    if (looks_beside)
        line.beside = add_file(self, tra_path_folder(tra_pool_text(&self->paths, file)), name);
    name = tra_path_resolve(&self->path, &self->scratch, TRA_TEXT("/"), name);
    line.ending = add_spelling(self, name);
    line.base = add_spelling(self, tra_path_base(name));
    self->failed |= !TRA_PUSH(&self->lines, line);
}

static tra_error *read_lines(tra_includes *self, uint32_t file, tra_source *source)
{
    tra_lines lines;
    tra_text line = TRA_TEXT("");
    tra_error *error = tra_lines_open(&lines, source, (size_t)self->options->max_string);
    while (!error && line.data && !self->failed) {
        add_line(self, file, line, lines.number);
        error = tra_lines_next(&lines, &line);
    }
    tra_lines_close(&lines);
    return error;
}

static tra_error *read_file(tra_includes *self, uint32_t id)
{
    tra_text path = tra_pool_text(&self->paths, id);
    uint32_t first_line = (uint32_t)self->lines.count;
    bool is_precompiled =
        tra_text_ends_with(path, TRA_TEXT(".pch")) || tra_text_ends_with(path, TRA_TEXT(".pcm"));
    tra_source *source = NULL;
    if (!is_precompiled)
        TRA_TRY(tra_graph_open(&(tra_graph_reading){.folder = self->folder->root}, path, &source));
    tra_error *error = source ? read_lines(self, id, source) : NULL;
    known_file *file = &self->files.items[id];
    /* What a system header includes has no line that could be removed. */
    file->is_missing = (!source || error) && !is_precompiled && !tra_is_system_path(path);
    file->was_read = true;
    file->first_line = first_line;
    file->end_line = (uint32_t)self->lines.count;
    tra_source_release(source);
    if (error && tra_error_is_shortage(error))
        return error;
    tra_error_free(error);
    return NULL;
}

static bool comes_first(const tra_includes *self, uint32_t file, uint32_t other)
{
    return !other || tra_text_compare(tra_pool_text(&self->paths, file),
                                      tra_pool_text(&self->paths, other)) < 0;
}

/* The search path is unknown, so a line leads to each of the unit's files that it could name. */
static void link_line(tra_includes *self, const include_line *line, uint32_t node)
{
    const known_file *files = self->files.items;
    if (line->beside && files[line->beside].unit == self->unit) {
        tra_dominators_add_edge(&self->dominators, node, files[line->beside].node);
        return;
    }
    namesakes candidates = self->by_base.items[line->base];
    for (uint32_t id = candidates.unit == self->unit ? candidates.first : 0; id;
         id = files[id].namesake)
        if (id != line->file && tra_text_ends_with(tra_pool_text(&self->paths, id),
                                                   tra_pool_text(&self->spellings, line->ending)))
            tra_dominators_add_edge(&self->dominators, node, files[id].node);
}

static void link_lines(tra_includes *self)
{
    for (size_t i = 0; i < self->unit_files.count; i++) {
        const known_file *file = &self->files.items[self->unit_files.items[i]];
        for (uint32_t line = file->first_line; line < file->end_line; line++) {
            uint32_t node = tra_dominators_add_node(&self->dominators);
            self->failed |= !TRA_PUSH(&self->unit_lines, line);
            tra_dominators_add_edge(&self->dominators, file->node, node);
            link_line(self, &self->lines.items[line], node);
        }
    }
}

static void credit_lines(tra_includes *self)
{
    const tra_dominated *nodes = self->dominators.nodes.items;
    size_t file_count = self->unit_files.count;
    for (size_t i = 0; i < self->unit_lines.count; i++) {
        include_line *line = &self->lines.items[self->unit_lines.items[i]];
        line->units += nodes[file_count + i].weight > 0;
        line->saving += nodes[file_count + i].weight;
    }
    for (size_t i = 0; i < file_count; i++) {
        if (!nodes[i].weight || nodes[i].dominator == TRA_NONE || nodes[i].dominator < file_count)
            continue;
        include_line *line =
            &self->lines.items[self->unit_lines.items[nodes[i].dominator - file_count]];
        if (comes_first(self, self->unit_files.items[i], line->included))
            line->included = self->unit_files.items[i];
    }
}

tra_error *tra_includes_end_unit(tra_includes *includes)
{
    uint32_t missing = 0;
    for (size_t i = 0; !includes->failed && !missing && i < includes->unit_files.count; i++) {
        uint32_t id = includes->unit_files.items[i];
        if (!includes->files.items[id].was_read)
            TRA_TRY(read_file(includes, id));
        missing = includes->files.items[id].is_missing ? id : 0;
    }
    includes->failed |=
        includes->path.failed || includes->mapped.failed || includes->scratch.failed;
    includes->skipped_units += missing != 0;
    if (missing && comes_first(includes, missing, includes->missing_example))
        includes->missing_example = missing;
    if (!missing && !includes->failed) {
        link_lines(includes);
        includes->failed |= !tra_dominators_find(&includes->dominators);
        if (!includes->failed)
            credit_lines(includes);
    }
    return includes->failed ? tra_error_memory() : NULL;
}

void tra_includes_warn(const tra_includes *includes, tra_diagnostics *diagnostics)
{
    tra_warn_times(
        diagnostics, includes->skipped_units, TRA_DIAGNOSTIC_SOURCE_MISSING,
        tra_in_file(tra_pool_text(&includes->paths, includes->missing_example).data),
        "'includes' leaves out a unit, as it cannot read this file of it; if the sources "
        "have moved, set 'path-map'");
}

size_t tra_includes_count(const tra_includes *includes)
{
    return includes ? includes->lines.count : 0;
}

tra_include_saving tra_includes_get(const tra_includes *includes, size_t line)
{
    const include_line *known = &includes->lines.items[line];
    return (tra_include_saving){tra_pool_text(&includes->paths, known->file),
                                tra_pool_text(&includes->paths, known->included), known->number,
                                known->units, known->saving};
}

void tra_includes_free(tra_includes *includes)
{
    if (!includes)
        return;
    tra_pool_free(&includes->paths);
    tra_pool_free(&includes->spellings);
    free(includes->files.items);
    free(includes->of_graph.items);
    free(includes->lines.items);
    free(includes->by_base.items);
    free(includes->unit_files.items);
    free(includes->unit_lines.items);
    tra_dominators_release(&includes->dominators);
    tra_buffer_free(&includes->path);
    tra_buffer_free(&includes->mapped);
    tra_buffer_free(&includes->scratch);
    free(includes);
}
