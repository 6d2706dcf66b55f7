/* The critical path, and how long the build would take on a given number of jobs. */
#include "analyze/build/tables.h"
#include "base/heap.h"

tra_text tra_node_output(const tra_build *build, uint32_t node, tra_buffer *scratch)
{
    const tra_graph *graph = &build->folder.graph;
    uint32_t output = tra_step_output(graph, tra_node_step(&build->dependencies, node));
    return tra_mapped_path(build, output, scratch);
}

tra_table *tra_critical_path_table(const tra_table_request *request)
{
    typedef struct row {
        tra_text output;
        int64_t duration_ns, start_ns, end_ns;
        double share;
    } row;
    static const tra_column_spec columns[] = {
        TRA_COLUMN(row, output, TRA_AS_TEXT),
        TRA_COLUMN(row, duration_ns, TRA_AS_DURATION),
        TRA_COLUMN(row, share, TRA_AS_SHARE),
        TRA_COLUMN(row, start_ns, TRA_AS_DURATION, .visibility = TRA_SPARE),
        TRA_COLUMN(row, end_ns, TRA_AS_DURATION, .visibility = TRA_HIDDEN),
    };
    const tra_build *build = request->analysis;
    const tra_dependencies *all = &build->dependencies;
    tra_table *table = TRA_TABLE_OF(columns);
    tra_buffer text = {0};
    for (size_t i = 0; table && tra_has_schedule(build) && i < all->critical_path.count; i++) {
        const tra_node *node = &all->nodes.items[all->critical_path.items[i]];
        tra_table_put_row(table, &(row){tra_node_output(build, all->critical_path.items[i], &text),
                                        node->duration, node->finish - node->duration, node->finish,
                                        (double)node->duration / (double)all->length});
        table->failed |= text.failed;
    }
    tra_buffer_free(&text);
    return table;
}

typedef struct pool {
    int64_t running;
    tra_heap waiting;
} pool;

/* A build run as ninja would, with each command taking the time that it took. */
typedef struct simulation {
    const tra_dependencies *all;
    TRA_VECTOR(int64_t) priorities; /* per node: the lowest starts first */
    tra_indexes missing;            /* per node: how many of its needs have not finished */
    TRA_VECTOR(pool) pools;
    tra_heap ready, running;
    int64_t now;
} simulation;

/* Ninja starts commands in the order of its file. From 1.12, which writes version 6 of the log, it
 * starts those with the most commands still to follow. */
static bool set_priorities(simulation *self, bool by_chain)
{
    const tra_dependencies *all = self->all;
    if (!TRA_EXTEND(&self->priorities, all->count))
        return false;
    int64_t *priorities = self->priorities.items;
    for (uint32_t i = all->count; by_chain && i-- > 0;) {
        const tra_node *node = &all->nodes.items[i];
        for (uint32_t at = node->first_user; at < node[1].first_user; at++)
            priorities[i] = tra_min(priorities[i], priorities[all->users.items[at].node]);
        priorities[i] -= !tra_node_step(all, i)->is_phony;
    }
    for (uint32_t i = 0; i < all->count; i++)
        priorities[i] = priorities[i] * TRA_NONE + all->nodes.items[i].step;
    return true;
}

static bool make_ready(simulation *self, uint32_t node)
{
    const tra_step *step = tra_node_step(self->all, node);
    /* Finishing at once, it passes on what it needs without taking a job for any time. */
    if (step->is_phony)
        return tra_heap_push(&self->running, self->now, node);
    pool *own = &self->pools.items[step->pool];
    int64_t depth = self->all->folder->graph.pool_depths.items[step->pool];
    bool must_wait = depth && own->running == depth;
    own->running += !must_wait;
    return tra_heap_push(must_wait ? &own->waiting : &self->ready, self->priorities.items[node],
                         node);
}

static bool finish(simulation *self, uint32_t index)
{
    const tra_node *node = &self->all->nodes.items[index];
    const tra_step *step = tra_node_step(self->all, index);
    pool *own = &self->pools.items[step->pool];
    bool ok = true;
    if (!step->is_phony) {
        own->running--;
        ok = !own->waiting.count || make_ready(self, tra_heap_pop(&own->waiting).value);
    }
    for (uint32_t i = node->first_user; ok && i < node[1].first_user; i++) {
        uint32_t user = self->all->users.items[i].node;
        ok = --self->missing.items[user] || make_ready(self, user);
    }
    return ok;
}

/* TRA_NULL_INT when out of memory. */
static int64_t wall_time_on(simulation *self, int64_t jobs)
{
    const tra_node *nodes = self->all->nodes.items;
    bool ok = true;
    self->now = 0;
    for (uint32_t i = 0; ok && i < self->all->count; i++) {
        self->missing.items[i] = nodes[i + 1].first_need - nodes[i].first_need;
        ok = self->missing.items[i] || make_ready(self, i);
    }
    while (ok && (self->ready.count || self->running.count)) {
        bool ends_now = self->running.count && self->running.items[0].key == self->now;
        if (!ends_now && self->ready.count && (int64_t)self->running.count < jobs) {
            uint32_t node = tra_heap_pop(&self->ready).value;
            ok = tra_heap_push(&self->running, self->now + nodes[node].duration, node);
        } else {
            self->now = self->running.items[0].key;
            ok = finish(self, tra_heap_pop(&self->running).value);
        }
    }
    return ok ? self->now : TRA_NULL_INT;
}

typedef struct jobs_row {
    int64_t jobs, wall_ns;
    double speedup;
} jobs_row;

static int64_t put_jobs(tra_table *table, simulation *self, int64_t jobs)
{
    int64_t wall = table->failed ? TRA_NULL_INT : wall_time_on(self, jobs);
    table->failed |= wall == TRA_NULL_INT;
    tra_table_put_row(table, &(jobs_row){jobs, wall, (double)self->all->work / (double)wall});
    return wall;
}

static void put_simulations(tra_table *table, simulation *self, const tra_pool *chosen)
{
    for (uint32_t id = 1; id <= tra_pool_count(chosen); id++) {
        int64_t jobs;
        memcpy(&jobs, tra_pool_text(chosen, id).data, sizeof jobs);
        put_jobs(table, self, jobs);
    }
    if (tra_pool_count(chosen))
        return;
    int64_t least = wall_time_on(self, INT64_MAX);
    table->failed |= least == TRA_NULL_INT;
    for (int64_t jobs = 1; put_jobs(table, self, jobs) > least && jobs < self->all->count;)
        jobs *= 2;
}

static tra_table *jobs_table(const tra_build *build, const tra_pool *chosen)
{
    static const tra_column_spec columns[] = {
        TRA_COLUMN(jobs_row, jobs, TRA_AS_COUNT),
        TRA_COLUMN(jobs_row, wall_ns, TRA_AS_DURATION),
        TRA_COLUMN(jobs_row, speedup, TRA_AS_REAL),
    };
    tra_table *table = TRA_TABLE_OF(columns);
    if (!table || !tra_has_schedule(build))
        return table;
    simulation self = {.all = &build->dependencies};
    table->failed = !set_priorities(&self, build->logs.items[0].version >= 6) ||
                    !TRA_EXTEND(&self.missing, self.all->count) ||
                    !TRA_EXTEND(&self.pools, build->folder.graph.pool_depths.count);
    if (!table->failed)
        put_simulations(table, &self, chosen);
    for (size_t i = 0; i < self.pools.count; i++)
        free(self.pools.items[i].waiting.items);
    free(self.pools.items);
    free(self.priorities.items);
    free(self.missing.items);
    free(self.ready.items);
    free(self.running.items);
    return table;
}

tra_table *tra_jobs_table(const tra_table_request *request)
{
    const tra_build *build = request->analysis;
    return jobs_table(build, &build->job->options.jobs);
}

tra_table *tra_doubling_jobs_table(const tra_build *build)
{
    return jobs_table(build, &(tra_pool){0});
}
