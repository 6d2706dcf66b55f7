/* build.ninja. Only paths and the few variables that shape the graph are ever expanded. */
#include "base/lines.h"
#include "base/map.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/graph/graph.h"

enum {
    DEEPEST = 32, /* of included files, and of a rule's variables */
    MOST_FILES = 1000000,
    /* Variables can double in size line by line, so expanding is held to the size of the input. */
    FREE_EXPANSION = 16 << 20,
    EXPANSION_PER_BYTE = 64,
};

/* Which variables a text sees; each level also sees those of the ones before it. */
enum level {
    OF_FILE,
    OF_STEP,
    OF_RULE
};

/* An indented line, in the statement's text. */
typedef struct binding {
    size_t name, name_size, value, value_size;
} binding;

typedef struct parser {
    const tra_graph_reading *reading;
    tra_graph *graph;
    tra_pool texts;           /* names and values */
    tra_map variables, rules; /* by scope and name */
    tra_map rule_values;      /* by rule and name, unexpanded */
    tra_map pools;            /* by name */
    tra_indexes parents;      /* per scope */
    tra_pool dyndep_files;
    uint32_t rule_count, file_count;
    int64_t expansion_left;
    bool reads_dyndep;

    /* The statement being read. */
    tra_place place;
    uint32_t scope, rule;
    tra_buffer statement;
    size_t head_size;
    TRA_VECTOR(binding) bindings;
    tra_step step;
    uint32_t explicit_outputs, explicit_inputs;
    const char *fault;
    tra_buffer value;
} parser;

static tra_error *read_file(parser *self, tra_source *source, uint32_t scope, int depth);

static bool is_name_byte(char byte, bool may_be_dot)
{
    return tra_is_identifier_byte(byte) || byte == '-' || (may_be_dot && byte == '.');
}

static tra_text take_name(tra_text *rest, bool may_have_dots)
{
    size_t size = 0;
    while (size < rest->size && is_name_byte(rest->data[size], may_have_dots))
        size++;
    tra_text name = {rest->data, size};
    *rest = tra_text_after(*rest, size);
    return name;
}

static void skip_spaces(tra_text *rest)
{
    while (tra_text_take_prefix(rest, TRA_TEXT(" ")))
        continue;
}

static bool take_token(tra_text *rest, const char *token)
{
    skip_spaces(rest);
    return tra_text_take_prefix(rest, tra_text_of(token));
}

static bool spend(parser *self, size_t bytes)
{
    self->expansion_left -= (int64_t)bytes + 1;
    return self->expansion_left >= 0;
}

static void add_value(parser *self, tra_text text)
{
    if (spend(self, text.size))
        tra_buffer_add_text(&self->value, text);
}

static uint32_t find_in_scopes(const parser *self, const tra_map *map, tra_text name)
{
    uint32_t id = tra_pool_find(&self->texts, name), found = TRA_NONE;
    for (uint32_t scope = self->scope; id && scope != TRA_NONE && found == TRA_NONE;
         scope = self->parents.items[scope])
        found = tra_map_get(map, tra_map_pair(scope, id));
    return found;
}

static tra_text name_of(const parser *self, binding each)
{
    return (tra_text){self->statement.data + each.name, each.name_size};
}

static tra_text value_of(const parser *self, binding each)
{
    return (tra_text){self->statement.data + each.value, each.value_size};
}

static void add_paths(parser *self, uint32_t first, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        add_value(self, i ? TRA_TEXT(" ") : TRA_TEXT(""));
        add_value(self, tra_graph_path(self->graph, self->graph->lists.items[first + i]));
    }
}

static void expand(parser *self, tra_text text, enum level level, int depth);

static void expand_variable(parser *self, tra_text name, enum level level, int depth)
{
    if (!spend(self, self->bindings.count))
        return;
    if (level == OF_RULE && tra_text_equals(name, TRA_TEXT("out"))) {
        add_paths(self, self->step.outputs, self->explicit_outputs);
        return;
    }
    if (level == OF_RULE && tra_text_equals(name, TRA_TEXT("in"))) {
        add_paths(self, self->step.inputs, self->explicit_inputs);
        return;
    }
    for (size_t i = level >= OF_STEP ? self->bindings.count : 0; i-- > 0;) {
        if (tra_text_equals(name, name_of(self, self->bindings.items[i]))) {
            expand(self, value_of(self, self->bindings.items[i]), OF_FILE, depth);
            return;
        }
    }
    uint32_t value = level == OF_RULE
                         ? tra_map_get(&self->rule_values,
                                       tra_map_pair(self->rule, tra_pool_find(&self->texts, name)))
                         : TRA_NONE;
    if (value != TRA_NONE && depth == DEEPEST)
        self->fault = "a rule's variables refer to each other in a circle";
    else if (value != TRA_NONE)
        expand(self, tra_pool_text(&self->texts, value), OF_RULE, depth + 1);
    else if ((value = find_in_scopes(self, &self->variables, name)) != TRA_NONE)
        add_value(self, tra_pool_text(&self->texts, value));
}

/* Adds to `value`. */
static void expand(parser *self, tra_text text, enum level level, int depth)
{
    while (text.data && !self->fault && self->expansion_left >= 0) {
        add_value(self, tra_text_take_until(&text, '$'));
        if (!text.data)
            return;
        if (text.size && text.data[0] && strchr("$ :^", text.data[0])) {
            add_value(self, text.data[0] == '^' ? TRA_TEXT("\n") : (tra_text){text.data, 1});
            text = tra_text_after(text, 1);
            continue;
        }
        bool has_braces = tra_text_take_prefix(&text, TRA_TEXT("{"));
        tra_text name = take_name(&text, has_braces);
        if (!name.size || (has_braces && !tra_text_take_prefix(&text, TRA_TEXT("}"))))
            self->fault = "a $ is followed by neither a name nor an escape";
        else
            expand_variable(self, name, level, depth);
    }
}

/* These two results last until the next expansion. */

static tra_text expanded(parser *self, tra_text text, enum level level)
{
    self->value.size = 0;
    expand(self, text, level, 0);
    return tra_buffer_text(&self->value);
}

static tra_text setting(parser *self, const char *name, enum level level)
{
    self->value.size = 0;
    expand_variable(self, tra_text_of(name), level, 0);
    return tra_buffer_text(&self->value);
}

/* Unexpanded; empty if none is next. */
static tra_text take_path(tra_text *rest)
{
    skip_spaces(rest);
    size_t size = 0;
    while (size < rest->size && rest->data[size] != ' ' && rest->data[size] != ':' &&
           rest->data[size] != '|')
        size += rest->data[size] == '$' && size + 1 < rest->size ? 2 : 1;
    tra_text path = {rest->data, size};
    *rest = tra_text_after(*rest, size);
    return path;
}

/* Gives how many there were. */
static uint32_t take_paths(parser *self, tra_text *rest, tra_indexes *into)
{
    size_t first = into->count;
    for (tra_text path; (path = take_path(rest)).size;) {
        uint32_t id = tra_graph_add_path(self->graph, 0, expanded(self, path, OF_STEP));
        self->graph->failed |= !id || !TRA_PUSH(into, id);
    }
    return (uint32_t)(into->count - first);
}

static bool take_single_bar(tra_text *rest)
{
    skip_spaces(rest);
    return !tra_text_starts_with(*rest, TRA_TEXT("||")) &&
           !tra_text_starts_with(*rest, TRA_TEXT("|@")) && take_token(rest, "|");
}

/* Fills `step` with its files, and gives the name of its rule. */
static tra_text take_files(parser *self, tra_text rest)
{
    tra_indexes *lists = &self->graph->lists;
    tra_step *step = &self->step;
    *step = (tra_step){.outputs = (uint32_t)lists->count};
    self->explicit_outputs = take_paths(self, &rest, lists);
    if (take_single_bar(&rest))
        take_paths(self, &rest, lists);
    step->inputs = (uint32_t)lists->count;
    bool has_colon = take_token(&rest, ":");
    skip_spaces(&rest);
    tra_text rule = take_name(&rest, true);
    self->explicit_inputs = take_paths(self, &rest, lists);
    if (take_single_bar(&rest))
        take_paths(self, &rest, lists);
    step->order_only = (uint32_t)lists->count;
    if (take_token(&rest, "||"))
        take_paths(self, &rest, lists);
    step->end = (uint32_t)lists->count;
    if (take_token(&rest, "|@"))
        take_paths(self, &rest, lists);
    lists->count = step->end;
    if (!has_colon || !rule.size || rest.size || step->inputs == step->outputs)
        self->fault = "a build statement is not OUTPUTS: RULE INPUTS";
    return rule;
}

static void copy_files(parser *self, uint32_t first, uint32_t end)
{
    tra_indexes *lists = &self->graph->lists;
    if (spend(self, sizeof(uint32_t) * (end - first)))
        for (uint32_t i = first; i < end; i++) {
            uint32_t path = lists->items[i];
            self->graph->failed |= !TRA_PUSH(lists, path);
        }
}

/* A dyndep file's statement gives an earlier step more outputs and inputs. */
static void extend_step(parser *self)
{
    tra_graph *graph = self->graph;
    tra_step more = self->step;
    uint32_t index = graph->producers.items[tra_step_output(graph, &more)];
    if (index == TRA_NONE)
        return;
    tra_step old = graph->steps.items[index], step = old;
    step.outputs = (uint32_t)graph->lists.count;
    copy_files(self, old.outputs, old.inputs);
    copy_files(self, more.outputs + 1, more.inputs);
    step.inputs = (uint32_t)graph->lists.count;
    copy_files(self, old.inputs, old.order_only);
    copy_files(self, more.inputs, more.order_only);
    step.order_only = (uint32_t)graph->lists.count;
    copy_files(self, old.order_only, old.end);
    step.end = (uint32_t)graph->lists.count;
    if (graph->failed || self->expansion_left < 0)
        return;
    graph->steps.items[index] = step;
    for (uint32_t i = more.outputs; i < more.inputs; i++)
        if (graph->producers.items[graph->lists.items[i]] == TRA_NONE)
            graph->producers.items[graph->lists.items[i]] = index;
}

static void add_step(parser *self, tra_text rest)
{
    tra_step *step = &self->step;
    tra_text rule = take_files(self, rest);
    if (self->fault || tra_graph_failed(self->graph) || self->expansion_left < 0)
        return;
    if (self->reads_dyndep) {
        extend_step(self);
        return;
    }
    self->rule = find_in_scopes(self, &self->rules, rule);
    step->is_phony = self->rule == TRA_NONE && tra_text_equals(rule, TRA_TEXT("phony"));
    /* The file that defines its rule may be missing, but its own files are still known. */
    if (self->rule == TRA_NONE && !step->is_phony && !self->graph->is_damaged)
        self->fault = "a build statement names a rule that is not defined";
    tra_text pool = setting(self, "pool", OF_RULE);
    uint32_t index = tra_map_get(&self->pools, tra_pool_find(&self->texts, pool));
    step->pool = tra_text_equals(pool, TRA_TEXT("console")) ? TRA_CONSOLE_POOL
                 : index == TRA_NONE                        ? TRA_NO_POOL
                                                            : index;
    step->is_generator = setting(self, "generator", OF_RULE).size;
    if (!setting(self, "deps", OF_RULE).size && setting(self, "depfile", OF_RULE).size)
        step->depfile = tra_graph_add_path(self->graph, 0, tra_buffer_text(&self->value));
    if (setting(self, "dyndep", OF_RULE).size)
        tra_pool_add(&self->dyndep_files, tra_buffer_text(&self->value));
    tra_graph_add_step(self->graph, *step);
}

static void define(parser *self, tra_map *map, uint32_t owner, tra_text name, uint32_t value)
{
    self->graph->failed |=
        !tra_map_put(map, tra_map_pair(owner, tra_pool_add(&self->texts, name)), value);
}

static void add_rule(parser *self, tra_text name)
{
    define(self, &self->rules, self->scope, name, self->rule_count);
    for (size_t i = 0; i < self->bindings.count; i++)
        define(self, &self->rule_values, self->rule_count, name_of(self, self->bindings.items[i]),
               tra_pool_add(&self->texts, value_of(self, self->bindings.items[i])));
    self->rule_count++;
}

static void add_pool(parser *self, tra_text name)
{
    int64_t depth;
    if (!tra_parse_int(tra_text_trim(setting(self, "depth", OF_STEP)), &depth) || depth < 0) {
        self->fault = "a pool has no depth";
        return;
    }
    define(self, &self->pools, 0, name, (uint32_t)self->graph->pool_depths.count);
    self->graph->failed |= !TRA_PUSH(&self->graph->pool_depths, depth);
}

static tra_error *include(parser *self, tra_text rest, bool is_child, int depth)
{
    tra_text path = expanded(self, take_path(&rest), OF_FILE);
    if (depth == DEEPEST || self->file_count++ == MOST_FILES)
        return tra_error_new(TRA_ERROR_LIMIT, self->place,
                             "files include each other in a circle, or over %d deep", DEEPEST);
    tra_source *source;
    TRA_TRY(tra_graph_open(self->reading, path, &source));
    if (!source) {
        self->graph->is_damaged = true;
        tra_warn(self->reading->diagnostics, TRA_DIAGNOSTIC_DAMAGED_GRAPH, self->place,
                 "the included file '%.300s' is missing, so the build's graph lacks what it holds",
                 tra_buffer_string(&self->value));
        return NULL;
    }
    uint32_t scope = is_child ? (uint32_t)self->parents.count : self->scope;
    tra_error *error = !is_child || TRA_PUSH(&self->parents, self->scope)
                           ? read_file(self, source, scope, depth + 1)
                           : tra_error_memory();
    tra_source_release(source);
    return error;
}

static tra_error *interpret(parser *self, int depth)
{
    tra_text rest = {self->statement.data, self->head_size}, word = take_name(&rest, true);
    if (word.size && take_token(&rest, "=")) {
        skip_spaces(&rest);
        define(self, &self->variables, self->scope, word,
               tra_pool_add(&self->texts, expanded(self, rest, OF_FILE)));
    } else if (tra_text_equals(word, TRA_TEXT("build"))) {
        add_step(self, rest);
    } else if (tra_text_equals(word, TRA_TEXT("rule"))) {
        add_rule(self, tra_text_trim(rest));
    } else if (tra_text_equals(word, TRA_TEXT("pool"))) {
        add_pool(self, tra_text_trim(rest));
    } else if (tra_text_equals(word, TRA_TEXT("default"))) {
        take_paths(self, &rest, &self->graph->defaults);
    } else if (tra_text_equals(word, TRA_TEXT("include")) ||
               tra_text_equals(word, TRA_TEXT("subninja"))) {
        return include(self, rest, word.data[0] == 's', depth);
    } else {
        self->fault = "this is no statement of ninja's";
    }
    return NULL;
}

static tra_error *end_statement(parser *self, uint32_t scope, int depth)
{
    self->scope = scope;
    if (self->statement.failed)
        return tra_error_memory();
    if (self->statement.size && !self->fault)
        TRA_TRY(interpret(self, depth));
    if (self->fault) {
        self->graph->is_damaged = true;
        tra_warn(self->reading->diagnostics, TRA_DIAGNOSTIC_DAMAGED_GRAPH, self->place,
                 "%s, so the build's graph may lack a command", self->fault);
    }
    self->fault = NULL;
    self->statement.size = self->bindings.count = 0;
    if (tra_graph_failed(self->graph) || self->texts.failed || self->value.failed ||
        self->dyndep_files.failed)
        return tra_error_memory();
    return self->expansion_left >= 0
               ? NULL
               : tra_error_new(TRA_ERROR_LIMIT, self->place,
                               "variables expand to over %d times the size of the files",
                               EXPANSION_PER_BYTE);
}

static bool is_continued(tra_text line)
{
    size_t dollars = 0;
    while (dollars < line.size && line.data[line.size - 1 - dollars] == '$')
        dollars++;
    return dollars % 2;
}

/* Adds the line to the statement, with those that continue it. */
static tra_error *add_line(parser *self, tra_lines *lines, tra_text line)
{
    for (bool goes_on = true; goes_on && line.data;) {
        skip_spaces(&line);
        goes_on = is_continued(line);
        tra_buffer_add(&self->statement, line.data, line.size - goes_on);
        self->expansion_left += EXPANSION_PER_BYTE * (int64_t)line.size;
        self->graph->moves_traces |= tra_moves_traces(line);
        if (goes_on)
            TRA_TRY(tra_lines_next(lines, &line));
    }
    return self->statement.failed ? tra_error_memory() : NULL;
}

static tra_error *add_binding(parser *self, tra_lines *lines, tra_text line)
{
    size_t start = self->statement.size;
    TRA_TRY(add_line(self, lines, line));
    tra_text rest = tra_text_after(tra_buffer_text(&self->statement), start);
    tra_text name = take_name(&rest, true);
    if (!start)
        self->place = tra_at_line(lines->path, lines->number);
    if (!start || !name.size || !take_token(&rest, "="))
        self->fault = "an indented line is no NAME = VALUE of a statement";
    skip_spaces(&rest);
    return TRA_PUSH(&self->bindings,
                    (binding){start, name.size, self->statement.size - rest.size, rest.size})
               ? NULL
               : tra_error_memory();
}

static tra_error *read_lines(parser *self, tra_lines *lines, uint32_t scope, int depth)
{
    for (;;) {
        tra_text line;
        TRA_TRY(tra_lines_next(lines, &line));
        if (!line.data)
            return end_statement(self, scope, depth);
        tra_text words = tra_text_trim(line);
        if (!words.size || words.data[0] == '#')
            continue;
        if (line.data[0] == ' ') {
            TRA_TRY(add_binding(self, lines, line));
            continue;
        }
        TRA_TRY(end_statement(self, scope, depth));
        self->place = tra_at_line(lines->path, lines->number);
        TRA_TRY(add_line(self, lines, line));
        self->head_size = self->statement.size;
    }
}

static tra_error *read_file(parser *self, tra_source *source, uint32_t scope, int depth)
{
    tra_lines lines;
    tra_place including = self->place;
    self->statement.size = self->bindings.count = 0;
    tra_error *error = tra_lines_open(&lines, source, self->reading->longest_line);
    if (!error)
        error = read_lines(self, &lines, scope, depth);
    tra_lines_close(&lines);
    self->place = including;
    return error;
}

/* A dyndep file is itself built, so it may not be there yet. */
static tra_error *read_dyndep_files(parser *self)
{
    self->reads_dyndep = true;
    for (uint32_t id = 1; id <= tra_pool_count(&self->dyndep_files); id++) {
        tra_source *source;
        TRA_TRY(tra_graph_open(self->reading, tra_pool_text(&self->dyndep_files, id), &source));
        tra_error *error = source ? read_file(self, source, 0, 0) : NULL;
        tra_source_release(source);
        TRA_TRY(error);
    }
    return NULL;
}

static tra_error *read_all(parser *self, tra_source *source)
{
    tra_graph *graph = self->graph;
    if (!TRA_PUSH(&self->parents, TRA_NONE) || !TRA_PUSH(&graph->pool_depths, 0) ||
        !TRA_PUSH(&graph->pool_depths, 1))
        return tra_error_memory();
    TRA_TRY(read_file(self, source, 0, 0));
    if (setting(self, "builddir", OF_FILE).size)
        graph->log_folder = tra_graph_add_path(graph, 0, tra_buffer_text(&self->value));
    return self->value.failed ? tra_error_memory() : read_dyndep_files(self);
}

tra_error *tra_graph_read_manifest(const tra_graph_reading *reading, tra_source *source)
{
    parser self = {.reading = reading, .graph = reading->graph, .expansion_left = FREE_EXPANSION};
    tra_error *error = read_all(&self, source);
    self.graph->is_damaged |= error != NULL;
    tra_pool_free(&self.texts);
    tra_pool_free(&self.dyndep_files);
    tra_map_free(&self.variables);
    tra_map_free(&self.rules);
    tra_map_free(&self.rule_values);
    tra_map_free(&self.pools);
    free(self.parents.items);
    free(self.bindings.items);
    tra_buffer_free(&self.statement);
    tra_buffer_free(&self.value);
    return tra_graph_tolerate(reading, error);
}
