#include "link/dependencies.h"

#include "model/arguments.h"

#include <inttypes.h>

/* In `node_of`, while the step's inputs are being ordered. */
#define UNDER_WAY (TRA_NONE - 1)

typedef struct visit {
    uint32_t step, next_input;
} visit;

typedef TRA_VECTOR(visit) visits;

tra_error *tra_dependencies_init(tra_dependencies *dependencies, tra_build_folder *folder)
{
    *dependencies = (tra_dependencies){.folder = folder};
    for (size_t i = 0; i < folder->graph.steps.count; i++)
        if (!TRA_PUSH(&dependencies->durations, TRA_NULL_INT) ||
            !TRA_PUSH(&dependencies->node_of, TRA_NONE))
            return tra_error_memory();
    return NULL;
}

uint32_t tra_dependencies_time(tra_dependencies *dependencies, tra_text output, int64_t duration,
                               bool is_of_last_run)
{
    uint32_t step = tra_graph_find_step(&dependencies->folder->graph, output);
    if (step != TRA_NONE)
        dependencies->durations.items[step] = duration;
    if (is_of_last_run && step != TRA_NONE)
        dependencies->known++;
    else if (is_of_last_run && dependencies->unknown++ == 0)
        dependencies->unknown_example = output.data;
    return step;
}

static tra_place manifest_of(const tra_dependencies *self)
{
    return tra_in_file(self->folder->manifest.data);
}

/* Numbers `root` after all that it needs, depth first. */
static bool add_nodes(tra_dependencies *self, uint32_t root, visits *stack,
                      tra_diagnostics *diagnostics)
{
    const tra_graph *graph = &self->folder->graph;
    uint32_t *node_of = self->node_of.items;
    if (root >= self->node_of.count || node_of[root] != TRA_NONE)
        return true;
    node_of[root] = UNDER_WAY;
    bool ok = TRA_PUSH(stack, (visit){root, 0});
    while (ok && stack->count) {
        visit *top = &TRA_LAST(stack);
        const tra_step *step = &graph->steps.items[top->step];
        if (top->next_input == tra_step_input_count(step)) {
            node_of[top->step] = self->count++;
            ok = TRA_PUSH(&self->nodes, (tra_node){.step = top->step});
            stack->count--;
            continue;
        }
        uint32_t input = tra_step_input(graph, step, top->next_input++);
        uint32_t needed = graph->producers.items[input];
        if (needed == TRA_NONE || graph->steps.items[needed].is_generator)
            continue;
        /* Old versions of CMake write phony steps that need themselves, and ninja lets them. */
        if (node_of[needed] == UNDER_WAY && !(needed == top->step && step->is_phony))
            tra_warn(diagnostics, TRA_DIAGNOSTIC_GRAPH_CYCLE, manifest_of(self),
                     "the graph has a cycle, which is cut where '%s' needs '%s'",
                     tra_graph_path(graph, tra_step_output(graph, step)).data,
                     tra_graph_path(graph, input).data);
        if (node_of[needed] == TRA_NONE) {
            node_of[needed] = UNDER_WAY;
            ok = TRA_PUSH(stack, (visit){needed, 0});
        }
    }
    return ok;
}

static bool order_steps(tra_dependencies *self, tra_diagnostics *diagnostics)
{
    const tra_graph *graph = &self->folder->graph;
    visits stack = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < graph->defaults.count; i++)
        ok = add_nodes(self, graph->producers.items[graph->defaults.items[i]], &stack, diagnostics);
    for (uint32_t i = 0; ok && i < graph->steps.count; i++) {
        const tra_step *step = &graph->steps.items[i];
        bool was_built = self->durations.items[i] != TRA_NULL_INT && step->pool != TRA_CONSOLE_POOL;
        if (!step->is_generator && (was_built || !graph->defaults.count))
            ok = add_nodes(self, i, &stack, diagnostics);
    }
    free(stack.items);
    return ok && self->count < INT32_MAX && TRA_PUSH(&self->nodes, (tra_node){.step = TRA_NONE});
}

/* A need of a later node closes a cycle, and is left out. */
static bool find_needs(tra_dependencies *self)
{
    const tra_graph *graph = &self->folder->graph;
    uint32_t *last_user = calloc((size_t)self->count + 1, sizeof *last_user);
    bool ok = last_user != NULL;
    for (uint32_t node = 0; ok && node < self->count; node++) {
        const tra_step *step = tra_node_step(self, node);
        for (uint32_t i = 0, count = tra_step_input_count(step); ok && i < count; i++) {
            uint32_t producer = graph->producers.items[tra_step_input(graph, step, i)];
            uint32_t needed = producer == TRA_NONE ? TRA_NONE : self->node_of.items[producer];
            if (needed >= node || last_user[needed] == node)
                continue;
            last_user[needed] = node;
            self->nodes.items[needed].first_user++;
            ok = TRA_PUSH(&self->needs, (tra_dependency){needed, i < tra_step_cause_count(step)});
        }
        self->nodes.items[node + 1].first_need = (uint32_t)self->needs.count;
    }
    free(last_user);
    return ok && self->needs.count < TRA_NONE;
}

/* So far `first_user` is each node's count of them. */
static bool find_users(tra_dependencies *self)
{
    tra_node *nodes = self->nodes.items;
    if (!TRA_EXTEND(&self->users, self->needs.count))
        return false;
    for (uint32_t node = 1; node <= self->count; node++)
        nodes[node].first_user += nodes[node - 1].first_user;
    for (uint32_t node = self->count; node-- > 0;)
        for (uint32_t i = nodes[node].first_need; i < nodes[node + 1].first_need; i++) {
            tra_dependency need = self->needs.items[i];
            self->users.items[--nodes[need.node].first_user] = (tra_dependency){node, need.reruns};
        }
    return true;
}

/* Of those that a node needs, the one that finishes last; or TRA_NONE. */
static uint32_t latest_need(const tra_dependencies *self, uint32_t node)
{
    const tra_node *nodes = self->nodes.items;
    uint32_t latest = TRA_NONE;
    for (uint32_t i = nodes[node].first_need; i < nodes[node + 1].first_need; i++)
        if (latest == TRA_NONE || nodes[self->needs.items[i].node].finish > nodes[latest].finish)
            latest = self->needs.items[i].node;
    return latest;
}

/* Gives the node that finishes last, or TRA_NONE if nothing takes time. */
static uint32_t find_finishes(tra_dependencies *self)
{
    uint32_t last = TRA_NONE;
    for (uint32_t i = 0; i < self->count; i++) {
        tra_node *node = &self->nodes.items[i];
        int64_t duration = self->durations.items[node->step];
        bool is_command = !tra_node_step(self, i)->is_phony;
        node->is_command = is_command;
        node->is_compile = tra_node_step(self, i)->is_compile;
        self->commands += is_command;
        self->untimed += is_command && duration == TRA_NULL_INT;
        /* No sum of them all can overflow. */
        node->duration = is_command ? tra_min(tra_max(duration, 0), INT64_MAX / self->count) : 0;
        self->work += node->duration;
        uint32_t need = latest_need(self, i);
        node->finish = node->duration + (need == TRA_NONE ? 0 : self->nodes.items[need].finish);
        if (node->finish > self->length) {
            self->length = node->finish;
            last = i;
        }
    }
    return last;
}

static bool find_critical_path(tra_dependencies *self)
{
    tra_node *nodes = self->nodes.items;
    tra_indexes *path = &self->critical_path;
    for (uint32_t node = find_finishes(self); node != TRA_NONE; node = latest_need(self, node))
        if (!tra_node_step(self, node)->is_phony && !TRA_PUSH(path, node))
            return false;
    for (size_t i = 0; i < path->count / 2; i++) {
        uint32_t held = path->items[i];
        path->items[i] = path->items[path->count - 1 - i];
        path->items[path->count - 1 - i] = held;
    }
    for (uint32_t node = self->count; node-- > 0;) {
        int64_t latest_finish = self->length;
        for (uint32_t i = nodes[node].first_user; i < nodes[node + 1].first_user; i++) {
            const tra_node *user = &nodes[self->users.items[i].node];
            latest_finish = tra_min(latest_finish, user->finish - user->duration + user->slack);
        }
        nodes[node].slack = latest_finish - nodes[node].finish;
    }
    return true;
}

tra_error *tra_dependencies_settle(tra_dependencies *dependencies, tra_diagnostics *diagnostics)
{
    if (tra_graph_failed(&dependencies->folder->graph))
        return tra_error_memory();
    if (dependencies->folder->has_manifest && dependencies->unknown > dependencies->known) {
        tra_warn(diagnostics, TRA_DIAGNOSTIC_FOREIGN_LOG, manifest_of(dependencies),
                 "the log belongs to another graph: this one lacks %" PRId64 " of the %" PRId64
                 " commands of its last run, such as '%s'; run ninja again to get the critical "
                 "path, jobs and touch",
                 dependencies->unknown, dependencies->unknown + dependencies->known,
                 dependencies->unknown_example);
        return NULL;
    }
    return order_steps(dependencies, diagnostics) && find_needs(dependencies) &&
                   find_users(dependencies) && find_critical_path(dependencies)
               ? NULL
               : tra_error_memory();
}

int64_t tra_length_without(const tra_dependencies *dependencies, uint32_t node)
{
    const tra_node *nodes = dependencies->nodes.items;
    int64_t *finishes = calloc(dependencies->count, sizeof *finishes), length = finishes ? 0 : -1;
    for (uint32_t i = 0; finishes && i < dependencies->count; i++) {
        for (uint32_t need = nodes[i].first_need; need < nodes[i + 1].first_need; need++)
            finishes[i] = tra_max(finishes[i], finishes[dependencies->needs.items[need].node]);
        finishes[i] += i == node ? 0 : nodes[i].duration;
        length = tra_max(length, finishes[i]);
    }
    free(finishes);
    return length;
}

void tra_dependencies_release(tra_dependencies *dependencies)
{
    free(dependencies->durations.items);
    free(dependencies->nodes.items);
    free(dependencies->node_of.items);
    free(dependencies->needs.items);
    free(dependencies->users.items);
    free(dependencies->critical_path.items);
    *dependencies = (tra_dependencies){0};
}

/* The graph, joined to a trace's commands. */
typedef struct joined {
    tra_build_folder folder;
    tra_dependencies dependencies;
    tra_indexes spans; /* per step: its latest command plus 1, or 0 */
} joined;

static tra_error *join_trace(joined *self, const tra_job *job, const tra_trace *trace,
                             tra_diagnostics *diagnostics)
{
    if (!tra_job_has_manifest(job))
        return NULL;
    TRA_TRY(tra_build_folder_open(&self->folder, job, true, diagnostics));
    TRA_TRY(tra_dependencies_init(&self->dependencies, &self->folder));
    if (!TRA_EXTEND(&self->spans, self->folder.graph.steps.count))
        return tra_error_memory();
    const tra_span *spans = trace->spans.items;
    for (uint32_t i = 0; i < trace->spans.count; i++) {
        if (spans[i].kind != TRA_KIND_COMMAND)
            continue;
        tra_text output = tra_trace_name(trace, spans[i].name);
        uint32_t step = tra_graph_find_step(&self->folder.graph, output);
        uint32_t other = step == TRA_NONE ? 0 : self->spans.items[step];
        if (other && spans[other - 1].start > spans[i].start)
            continue;
        if (tra_dependencies_time(&self->dependencies, output, tra_span_length(&spans[i]), true) !=
            TRA_NONE)
            self->spans.items[step] = i + 1;
    }
    return tra_dependencies_settle(&self->dependencies, diagnostics);
}

/* TRA_NONE if the trace has no command for it. */
static uint32_t span_of(const joined *self, uint32_t node)
{
    return self->spans.items[self->dependencies.nodes.items[node].step] - 1;
}

static tra_error *release_joined(joined *self, tra_error *error)
{
    tra_dependencies_release(&self->dependencies);
    tra_build_folder_close(&self->folder);
    free(self->spans.items);
    return error;
}

static tra_edge edge_between(const tra_trace *trace, uint32_t from, uint32_t to)
{
    return (tra_edge){trace->spans.items[from].end, trace->spans.items[to].start, from, to,
                      .kind = TRA_EDGE_DEPENDS};
}

static tra_error *add_edges(const joined *self, const tra_trace *trace, const uint32_t *numbers,
                            tra_edge_sink sink)
{
    const tra_dependencies *all = &self->dependencies;
    uint32_t *last_user = calloc((size_t)all->count + 1, sizeof *last_user);
    uint32_t *pending = calloc((size_t)all->count + 1, sizeof *pending);
    tra_error *error = last_user && pending ? NULL : tra_error_memory();
    for (uint32_t user = 0; last_user && pending && !error && user < all->count; user++) {
        size_t count = span_of(self, user) != TRA_NONE;
        for (pending[0] = user; count && !error;) {
            const tra_node *node = &all->nodes.items[pending[--count]];
            for (uint32_t i = node->first_need; !error && i < node[1].first_need; i++) {
                uint32_t need = all->needs.items[i].node;
                if (last_user[need] == user)
                    continue;
                last_user[need] = user;
                if (tra_node_step(all, need)->is_phony)
                    pending[count++] = need;
                if (span_of(self, need) == TRA_NONE)
                    continue;
                tra_edge edge = edge_between(trace, span_of(self, need), span_of(self, user));
                edge.from = numbers[edge.from];
                edge.to = numbers[edge.to];
                error = tra_edge_sink_add(sink, edge);
            }
        }
    }
    free(last_user);
    free(pending);
    return error;
}

tra_error *tra_link_dependencies(tra_job *job, const tra_trace *trace, const uint32_t *numbers,
                                 tra_edge_sink sink, tra_diagnostics *diagnostics)
{
    joined self = {0};
    tra_error *error = join_trace(&self, job, trace, diagnostics);
    return release_joined(&self, error ? error : add_edges(&self, trace, numbers, sink));
}

/* Clang lists the source of a precompiled header in place of the header itself. A source such as
 * CMake's cmake_pch.hxx.cxx is included in no other way. */
static void let_sources_stand_for_precompiled(tra_graph *graph)
{
    for (uint32_t i = 0; i < graph->steps.count; i++) {
        const tra_step *step = &graph->steps.items[i];
        uint32_t source = tra_step_source(graph, step);
        tra_text path = tra_graph_path(graph, source);
        if (tra_text_ends_with(tra_graph_path(graph, tra_step_output(graph, step)),
                               TRA_TEXT(".pch")) &&
            (tra_text_ends_with(path, TRA_TEXT(".cxx")) ||
             tra_text_ends_with(path, TRA_TEXT(".c"))))
            graph->producers.items[source] = i;
    }
}

static tra_error *add_compile_edges(joined *self, tra_job *job, const tra_traced_compile *compiles,
                                    uint32_t *steps, tra_edge_sink sink)
{
    const tra_graph *graph = &self->folder.graph;
    TRA_TRY(tra_build_folder_match(&self->folder, job, steps, NULL));
    let_sources_stand_for_precompiled(&self->folder.graph);
    tra_indexes *files = &self->spans; /* per step: its trace plus 1 */
    if (!TRA_EXTEND(files, graph->steps.count))
        return tra_error_memory();
    for (uint32_t i = 0; i < job->files.count; i++)
        if (steps[i] != TRA_NONE && compiles[i].span != TRA_NONE)
            files->items[steps[i]] = i + 1;
    for (size_t i = 0; i < graph->steps.count; i++) {
        const tra_step *step = &graph->steps.items[i];
        for (uint32_t at = step->first_recorded; files->items[i] && at < step->end_recorded; at++) {
            uint32_t needed = graph->producers.items[graph->recorded.items[at]];
            if (needed == TRA_NONE || needed == i || !files->items[needed])
                continue;
            tra_traced_compile from = compiles[files->items[needed] - 1],
                               to = compiles[files->items[i] - 1];
            TRA_TRY(tra_edge_sink_add(sink, (tra_edge){from.times.end, to.times.start, from.span,
                                                       to.span, .kind = TRA_EDGE_DEPENDS}));
        }
    }
    return NULL;
}

tra_error *tra_link_traced_compiles(tra_job *job, const tra_traced_compile *compiles,
                                    tra_edge_sink sink)
{
    joined self = {0};
    uint32_t *steps = calloc(job->files.count + 1, sizeof *steps);
    tra_error *error = steps ? tra_build_folder_open(&self.folder, job, true, &job->diagnostics)
                             : tra_error_memory();
    if (!error)
        error = tra_build_folder_find_files(&self.folder, job);
    if (!error && steps)
        error = add_compile_edges(&self, job, compiles, steps, sink);
    job->moved_log = NULL; /* it was the folder's */
    free(steps);
    return release_joined(&self, error);
}

static tra_error *mark(const joined *self, tra_trace *trace)
{
    const tra_dependencies *all = &self->dependencies;
    tra_buffer arguments = {0};
    for (uint32_t node = 0; node < all->count; node++) {
        if (span_of(self, node) == TRA_NONE)
            continue;
        tra_span *span = &trace->spans.items[span_of(self, node)];
        tra_buffer_add_text(&arguments, tra_trace_text(trace, span->arguments));
        tra_arguments_add_int(&arguments, "slack_ns", all->nodes.items[node].slack);
        span->arguments = tra_arguments_store(trace, &arguments);
    }
    tra_buffer_free(&arguments);
    uint32_t previous = TRA_NONE;
    for (size_t i = 0; i < all->critical_path.count; i++) {
        uint32_t span = span_of(self, all->critical_path.items[i]);
        if (span != TRA_NONE)
            trace->spans.items[span].detail =
                tra_pool_add(&trace->texts, TRA_TEXT("on the critical path"));
        if (span != TRA_NONE && previous != TRA_NONE) {
            tra_edge edge = edge_between(trace, previous, span);
            edge.name = tra_trace_intern(trace, TRA_TEXT("critical path"));
            trace->failed |= !TRA_PUSH(&trace->edges, edge);
        }
        previous = span == TRA_NONE ? previous : span;
    }
    return tra_trace_status(trace);
}

tra_error *tra_mark_critical_path(tra_job *job, tra_trace *trace)
{
    joined self = {0};
    tra_error *error = join_trace(&self, job, trace, &job->diagnostics);
    return release_joined(&self, error ? error : mark(&self, trace));
}
