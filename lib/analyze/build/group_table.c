/* The build's time by directory, target, namespace or extension. Each instant is in one row, so the
 * rows add up to the time of the units; or without traces, to that of the commands. */
#include "analyze/build/signatures.h"
#include "analyze/build/tables.h"
#include "analyze/group/groups.h"
#include "analyze/reports.h"
#include "base/text.h"

const char *const tra_build_group_keys[] = {"directory", "target", "namespace", "extension", NULL};

enum key {
    BY_DIRECTORY,
    BY_TARGET,
    BY_NAMESPACE,
    BY_EXTENSION
};

enum {
    COUNT,
    SELF,
    SUM_COUNT
};

typedef struct grouping {
    tra_build *build;
    enum key key;
    tra_groups groups;
    tra_int128 total;
    tra_buffer text;
} grouping;

tra_error *tra_find_group_key(const tra_options *options, int *key)
{
    if (tra_pool_count(&options->by) != 1)
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "by: a build is grouped by one key");
    return tra_option_choose(TRA_OPTION_BY, tra_build_group_keys, tra_pool_text(&options->by, 1),
                             key);
}

static void add(grouping *self, tra_text name, uint64_t count, tra_int128 time)
{
    uint32_t value = tra_groups_text(&self->groups, name);
    tra_sum *sums = tra_groups_sums_of(&self->groups, &value);
    if (sums) {
        sums[COUNT].total += count;
        sums[SELF].total += time;
        self->total += time;
    }
}

static void add_file(grouping *self, tra_text path, uint64_t count, tra_int128 time)
{
    tra_text folder = tra_path_folder(path);
    tra_text extension = tra_text_after(path, tra_path_stem(path).size);
    if (tra_is_in_project(self->build, path))
        add(self,
            self->key == BY_DIRECTORY ? (folder.size ? folder : TRA_TEXT("."))
                                      : (extension.size ? extension : TRA_TEXT("(none)")),
            count, time);
}

/* CMake keeps a target's objects in CMakeFiles/NAME.dir, and meson in NAME.p. */
static tra_text target_in_path(tra_text path)
{
    for (tra_text rest = tra_path_folder(path); rest.size;) {
        tra_text name = tra_text_take_until(&rest, '/');
        if (tra_text_take_suffix(&name, TRA_TEXT(".dir")) ||
            tra_text_take_suffix(&name, TRA_TEXT(".p")))
            return name;
    }
    return TRA_NO_TEXT;
}

/* The first command that is rerun with a node, or with a node that it is rerun with. */
static uint32_t first_neighbor(const tra_dependencies *all, uint32_t node, bool is_user)
{
    const tra_node *nodes = &all->nodes.items[node];
    uint32_t first = is_user ? nodes->first_user : nodes->first_need;
    for (uint32_t i = first; i < (is_user ? nodes[1].first_user : nodes[1].first_need); i++) {
        tra_dependency other = is_user ? all->users.items[i] : all->needs.items[i];
        if (other.reruns && all->nodes.items[other.node].is_command)
            return other.node;
    }
    return TRA_NONE;
}

/* An object belongs to what is made of it, and that is named as its objects' folder names it. */
static tra_text target_of(grouping *self, tra_text output, uint32_t step)
{
    const tra_dependencies *all = &self->build->dependencies;
    tra_text target = target_in_path(output);
    uint32_t node = step == TRA_NONE || !all->count ? TRA_NONE : all->node_of.items[step];
    if (target.data || node == TRA_NONE)
        return target.data ? target : TRA_TEXT("(unknown)");
    bool is_object = all->nodes.items[node].is_compile;
    uint32_t other = first_neighbor(all, node, is_object);
    if (is_object)
        return other == TRA_NONE ? TRA_TEXT("(unknown)")
                                 : tra_node_output(self->build, other, &self->text);
    if (other != TRA_NONE && all->nodes.items[other].is_compile)
        target = target_in_path(tra_node_output(self->build, other, &self->text));
    return target.data ? target : output;
}

static void add_units(grouping *self)
{
    tra_build *build = self->build;
    for (size_t i = 0; i < build->units.files.count; i++) {
        tra_unit_sum sum = tra_units_sum(&build->units, build->job, i);
        if (!sum.traces)
            continue;
        tra_text name = tra_unit_name(build->job, i),
                 source = tra_unit_source(build, i, &self->text);
        if (self->key == BY_TARGET)
            add(self, target_of(self, name, build->units.files.items[i].step), 1, sum.times.total);
        else
            add_file(self, source.data ? source : name, 1,
                     sum.times.total > sum.times.headers ? sum.times.total - sum.times.headers : 0);
    }
}

static void add_names(grouping *self, tra_subject subject)
{
    const tra_cost_store *store = &self->build->stores[subject];
    for (uint32_t id = 0, limit = tra_cost_store_id_limit(store); id < limit; id++) {
        const tra_cost *cost = tra_cost_store_cost(store, id);
        if (!cost || !cost->count)
            continue;
        tra_text name = tra_name_in_store(self->build, subject, id, &self->text);
        if (subject == TRA_HEADERS) {
            add_file(self, name, cost->count, cost->self);
            continue;
        }
        tra_text scope =
            tra_outermost_scope(subject == TRA_FUNCTIONS ? tra_qualified_name(name) : name);
        add(self, scope.data ? scope : TRA_TEXT("(global)"), cost->count, cost->self);
    }
}

static void add_traces(grouping *self)
{
    if (self->key != BY_NAMESPACE)
        add_units(self);
    if (self->key == BY_DIRECTORY || self->key == BY_EXTENSION)
        add_names(self, TRA_HEADERS);
    if (self->key != BY_NAMESPACE)
        return;
    add_names(self, TRA_TEMPLATES);
    add_names(self, TRA_FUNCTIONS);
    tra_overview all = tra_build_overview(self->build);
    if (all.times.total > self->total)
        add(self, TRA_TEXT("(parsing and the rest)"), (uint64_t)all.units,
            all.times.total - self->total);
}

static void add_command(grouping *self, const tra_build_log *log, const tra_command *command)
{
    const tra_graph *graph = &self->build->folder.graph;
    tra_text output = tra_pool_text(&log->names, command->name);
    const tra_step *step = command->step == TRA_NONE ? NULL : &graph->steps.items[command->step];
    uint32_t source = step && step->is_compile ? tra_step_source(graph, step) : 0;
    if (self->key == BY_TARGET)
        add(self, target_of(self, output, command->step), 1, command->end - command->start);
    else
        add_file(self,
                 tra_path_map(&self->text, &self->build->job->options.path_map,
                              source ? tra_graph_path(graph, source) : output),
                 1, command->end - command->start);
}

static void add_commands(grouping *self, const tra_build_log *log)
{
    for (size_t i = 0; i < log->runs.count; i++) {
        const tra_run *run = &log->runs.items[i];
        for (size_t at = run->first_command; run->is_chosen && at < run->end_command; at++)
            if (log->commands.items[at].is_kept)
                add_command(self, log, &log->commands.items[at]);
    }
}

tra_table *tra_groups_table(const tra_table_request *request)
{
    static const tra_column_spec columns[] = {{"name", TRA_AS_TEXT},
                                              {"count", TRA_AS_COUNT},
                                              {"self_ns", TRA_AS_DURATION},
                                              {"share", TRA_AS_SHARE}};
    tra_build *build = request->analysis;
    tra_table *table = TRA_TABLE_OF(columns);
    if (!table || build->group_key < 0)
        return table;
    grouping self = {.build = build, .key = (enum key)build->group_key};
    tra_groups_init(&self.groups, 1, SUM_COUNT);
    if (build->has_traces)
        add_traces(&self);
    else if (self.key == BY_NAMESPACE)
        tra_warn(&build->job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE,
                 tra_in_file(tra_job_name(build->job)),
                 "only Clang's traces tell of namespaces; compile with -ftime-trace");
    else
        for (size_t i = 0; i < build->logs.count; i++)
            add_commands(&self, &build->logs.items[i]);
    for (uint32_t group = 0; group < self.groups.count; group++) {
        const tra_sum *sums = tra_groups_sums(&self.groups, group);
        tra_groups_put_keys(&self.groups, group, table);
        tra_table_put_sum(table, sums[COUNT].total);
        tra_table_put_sum(table, sums[SELF].total);
        tra_table_put_real(table, (double)sums[SELF].total / (double)self.total);
    }
    table->failed |= tra_groups_failed(&self.groups) || self.text.failed;
    tra_groups_release(&self.groups);
    tra_buffer_free(&self.text);
    return table;
}
