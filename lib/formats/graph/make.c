/* What a build without ninja leaves of its graph: .d files, and compile_commands.json. Their paths
 * are from the folder in which each compile ran, and are stored as absolute ones. */
#include "base/lines.h"
#include "base/paths.h"
#include "base/text.h"
#include "formats/graph/graph.h"
#include "formats/json/records.h"
#include "formats/ninja/outputs.h"

/* The first rule of a .d file. Those after it only name each header again. */
typedef struct rule {
    tra_buffer words; /* each ends in NUL */
    size_t word_start, target_count, word_count;
} rule;

static void end_word(rule *self)
{
    if (self->words.size == self->word_start)
        return;
    tra_buffer_add_byte(&self->words, '\0');
    self->word_start = self->words.size;
    self->word_count++;
}

static void add_words(rule *self, tra_text line)
{
    for (size_t i = 0; i < line.size; i++) {
        char byte = line.data[i], next = (char)(i + 1 < line.size ? line.data[i + 1] : '\n');
        if ((byte == '\\' && (next == ' ' || next == '#' || next == ':')) ||
            (byte == '$' && next == '$')) {
            tra_buffer_add_byte(&self->words, line.data[++i]);
        } else if (byte == ':' && tra_is_blank(next) && !self->target_count) {
            end_word(self);
            self->target_count = self->word_count;
        } else if (tra_is_blank(byte) || !byte) {
            end_word(self);
        } else {
            tra_buffer_add_byte(&self->words, byte);
        }
    }
    end_word(self);
}

static tra_error *read_rule(rule *self, tra_lines *lines)
{
    for (bool goes_on = true; goes_on || !self->word_count;) {
        tra_text line;
        TRA_TRY(tra_lines_next(lines, &line));
        if (!line.data)
            break;
        goes_on = tra_text_take_suffix(&line, TRA_TEXT("\\"));
        if (!tra_text_starts_with(line, TRA_TEXT("#")))
            add_words(self, line);
    }
    return self->words.failed ? tra_error_memory() : NULL;
}

static bool exists(tra_graph *graph, tra_text folder, tra_text path)
{
    tra_path_resolve(&graph->scratch, &graph->joined, folder, path);
    return !tra_path_status(tra_buffer_string(&graph->scratch)).failure;
}

/* A .d file does not say where its compile ran. That is the nearest folder at or above it from
 * which the target is a known step, or from which both target and source are found. */
static uint32_t find_directory(tra_graph *graph, tra_text depfile, tra_text target, tra_text source)
{
    tra_text nearest = tra_path_folder(depfile);
    for (tra_text folder = nearest; folder.size > 1; folder = tra_path_folder(folder)) {
        uint32_t known = tra_pool_find(
            &graph->paths, tra_path_resolve(&graph->scratch, &graph->joined, folder, target));
        uint32_t step = known ? graph->producers.items[known] : TRA_NONE;
        if (step != TRA_NONE &&
            exists(graph, tra_graph_path(graph, graph->steps.items[step].directory), source))
            return tra_graph_add_path(graph, 0, folder);
        if (exists(graph, folder, target) && exists(graph, folder, source))
            return tra_graph_add_path(graph, 0, folder);
    }
    return tra_graph_add_path(graph, 0, nearest);
}

/* Gives the step that makes the output, which is added if there is none. */
static uint32_t add_compile(tra_graph *graph, uint32_t directory, tra_text output, tra_text source)
{
    uint32_t made = tra_graph_add_path(graph, directory, output);
    uint32_t read = tra_graph_add_path(graph, directory, source);
    uint32_t first = (uint32_t)graph->lists.count;
    if (tra_graph_failed(graph))
        return TRA_NONE;
    if (graph->producers.items[made] == TRA_NONE) {
        graph->failed = !TRA_PUSH(&graph->lists, made) || !TRA_PUSH(&graph->lists, read);
        tra_graph_add_step(
            graph, (tra_step){first, first + 1, first + 2, first + 2, .directory = directory});
    }
    return graph->producers.items[made];
}

static void add_rule(tra_graph *graph, const rule *self, const char *depfile, uint32_t index)
{
    tra_text rest = tra_buffer_text(&self->words), object = TRA_NO_TEXT;
    for (size_t i = 0; i < self->target_count; i++) {
        tra_text target = tra_text_take_until(&rest, '\0');
        if (!object.data && tra_output_type_of(target) == TRA_OUTPUT_OBJECT)
            object = target;
    }
    if (index == TRA_NONE && object.data) {
        tra_text source = tra_text_of(rest.data);
        index = add_compile(graph, find_directory(graph, tra_text_of(depfile), object, source),
                            object, source);
    }
    if (index == TRA_NONE)
        return;
    tra_step *step = &graph->steps.items[index];
    step->first_recorded = (uint32_t)graph->recorded.count;
    while (rest.size && !tra_graph_failed(graph)) {
        uint32_t id = tra_graph_add_path(graph, step->directory, tra_text_take_until(&rest, '\0'));
        graph->failed |= !TRA_PUSH(&graph->recorded, id) || graph->recorded.count == TRA_NONE;
    }
    step->end_recorded = (uint32_t)graph->recorded.count;
}

tra_error *tra_graph_read_depfile(const tra_graph_reading *reading, tra_source *source,
                                  uint32_t step)
{
    rule self = {0};
    tra_lines lines;
    tra_error *error = tra_lines_open(&lines, source, reading->longest_line);
    if (!error)
        error = read_rule(&self, &lines);
    tra_lines_close(&lines);
    if (!error && self.target_count && self.word_count > self.target_count)
        add_rule(reading->graph, &self, source->name, step);
    tra_buffer_free(&self.words);
    return tra_graph_tolerate(reading, error);
}

/* Few generators give "output", so it is taken from -o, or else is the compiler's default. */
static tra_text output_of(const tra_json_record *entry, tra_buffer *scratch)
{
    tra_text words = tra_json_record_text(entry, "arguments"), output = TRA_NO_TEXT;
    char separator = words.data ? '\0' : ' ';
    if (!words.data)
        words = tra_json_record_text(entry, "command");
    while (words.data)
        if (tra_text_equals(tra_text_take_until(&words, separator), TRA_TEXT("-o")))
            output = tra_text_take_until(&words, separator);
    if (output.size && !strchr("\"'", output.data[0]))
        return output;
    output = tra_json_record_text(entry, "output");
    if (output.size)
        return output;
    scratch->size = 0;
    tra_buffer_add_text(scratch, tra_path_stem(tra_path_base(tra_json_record_text(entry, "file"))));
    tra_buffer_add_string(scratch, ".o");
    return tra_buffer_text(scratch);
}

static tra_error *add_entry(void *context, const tra_json_record *entry)
{
    tra_graph *graph = context;
    tra_text directory = tra_json_record_text(entry, "directory");
    tra_text source = tra_json_record_text(entry, "file");
    tra_buffer scratch = {0};
    graph->moves_traces |= tra_moves_traces(tra_json_record_text(entry, "command")) ||
                           tra_moves_traces(tra_json_record_text(entry, "arguments"));
    if (directory.size && source.size)
        add_compile(graph, tra_graph_add_path(graph, 0, directory), output_of(entry, &scratch),
                    source);
    graph->failed |= scratch.failed;
    tra_buffer_free(&scratch);
    return tra_graph_failed(graph) ? tra_error_memory() : NULL;
}

tra_error *tra_graph_read_compile_commands(const tra_graph_reading *reading, tra_source *source)
{
    return tra_graph_tolerate(reading, tra_json_read_records(source, add_entry, reading->graph));
}
