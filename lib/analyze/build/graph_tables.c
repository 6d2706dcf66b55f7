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

/* All that is used of a node, side by side, since a large graph is mostly out of the cache. */
typedef struct task {
    int64_t priority; /* the lowest starts first */
    int64_t duration;
    uint32_t first_user, end_user;
    uint32_t pool;    /* TRA_NONE if it is phony */
    uint32_t missing; /* how many of its needs have not finished */
} task;

/* A build run as ninja would, with each command taking the time that it took. */
typedef struct simulation {
    const tra_dependencies *all;
    TRA_VECTOR(task) tasks; /* per node */
    TRA_VECTOR(pool) pools;
    /* Most commands are ready from the start, on any number of jobs, so those are sorted once. */
    TRA_VECTOR(tra_heap_item) first_ready;
    size_t next_first;
    tra_heap ready, running;
    int64_t now;
} simulation;

/* Ninja starts commands in the order of its file. From 1.12, which writes version 6 of the log, it
 * starts those with the most commands still to follow. */
static bool make_tasks(simulation *self, bool by_chain)
{
    const tra_dependencies *all = self->all;
    if (!TRA_EXTEND(&self->tasks, all->count))
        return false;
    task *tasks = self->tasks.items;
    for (uint32_t i = all->count; i-- > 0;) {
        const tra_node *node = &all->nodes.items[i];
        const tra_step *step = tra_node_step(all, i);
        int64_t chain = 0;
        for (uint32_t at = node->first_user; by_chain && at < node[1].first_user; at++)
            chain = tra_min(chain, tasks[all->users.items[at].node].priority);
        tasks[i] = (task){chain - (by_chain && !step->is_phony), node->duration, node->first_user,
                          node[1].first_user, step->is_phony ? TRA_NONE : step->pool};
    }
    for (uint32_t i = 0; i < all->count; i++)
        tasks[i].priority = tasks[i].priority * TRA_NONE + all->nodes.items[i].step;
    return true;
}

static bool make_ready(simulation *self, uint32_t node)
{
    const task *made = &self->tasks.items[node];
    /* Finishing at once, it passes on what it needs without taking a job for any time. */
    if (made->pool == TRA_NONE)
        return tra_heap_push(&self->running, self->now, node);
    pool *own = &self->pools.items[made->pool];
    int64_t depth = self->all->folder->graph.pool_depths.items[made->pool];
    bool must_wait = depth && own->running == depth;
    own->running += !must_wait;
    return tra_heap_push(must_wait ? &own->waiting : &self->ready, made->priority, node);
}

static bool finish(simulation *self, uint32_t node)
{
    const task *done = &self->tasks.items[node];
    bool ok = true;
    if (done->pool != TRA_NONE) {
        pool *own = &self->pools.items[done->pool];
        own->running--;
        ok = !own->waiting.count || make_ready(self, tra_heap_pop(&own->waiting).value);
    }
    for (uint32_t i = done->first_user; ok && i < done->end_user; i++) {
        uint32_t user = self->all->users.items[i].node;
        ok = --self->tasks.items[user].missing || make_ready(self, user);
    }
    return ok;
}

static bool start(simulation *self)
{
    const tra_node *nodes = self->all->nodes.items;
    bool ok = true, is_sorted = self->first_ready.count > 0;
    self->now = 0;
    self->next_first = 0;
    for (uint32_t i = 0; ok && i < self->all->count; i++) {
        self->tasks.items[i].missing = nodes[i + 1].first_need - nodes[i].first_need;
        ok = self->tasks.items[i].missing || make_ready(self, i);
    }
    while (ok && !is_sorted && self->ready.count)
        ok = TRA_PUSH(&self->first_ready, tra_heap_pop(&self->ready));
    self->ready.count = 0;
    return ok;
}

/* TRA_NONE if none is ready. */
static uint32_t take_ready(simulation *self)
{
    if (self->next_first < self->first_ready.count &&
        (!self->ready.count ||
         tra_heap_less(self->first_ready.items[self->next_first], self->ready.items[0])))
        return self->first_ready.items[self->next_first++].value;
    return self->ready.count ? tra_heap_pop(&self->ready).value : TRA_NONE;
}

/* TRA_NULL_INT when out of memory. */
static int64_t wall_time_on(simulation *self, int64_t jobs)
{
    for (bool ok = start(self); ok;) {
        bool ends_now = self->running.count && self->running.items[0].key == self->now;
        uint32_t node =
            !ends_now && (int64_t)self->running.count < jobs ? take_ready(self) : TRA_NONE;
        if (node != TRA_NONE) {
            ok = tra_heap_push(&self->running, self->now + self->tasks.items[node].duration, node);
        } else if (self->running.count) {
            self->now = self->running.items[0].key;
            ok = finish(self, tra_heap_pop(&self->running).value);
        } else {
            return self->now;
        }
    }
    return TRA_NULL_INT;
}

typedef struct jobs_row {
    int64_t jobs, wall_ns;
    double speedup;
} jobs_row;

static int64_t put_jobs(tra_table *table, const simulation *self, int64_t jobs, int64_t wall)
{
    table->failed |= wall == TRA_NULL_INT;
    tra_table_put_row(table, &(jobs_row){jobs, wall, (double)self->all->work / (double)wall});
    return wall;
}

static void put_chosen_jobs(tra_table *table, simulation *self, const tra_pool *chosen)
{
    for (uint32_t id = 1; !table->failed && id <= tra_pool_count(chosen); id++) {
        int64_t jobs;
        memcpy(&jobs, tra_pool_text(chosen, id).data, sizeof jobs);
        put_jobs(table, self, jobs, wall_time_on(self, jobs));
    }
}

static void put_doubling_jobs(tra_table *table, simulation *self, int64_t enough_jobs)
{
    int64_t least = wall_time_on(self, INT64_MAX);
    table->failed |= least == TRA_NULL_INT;
    for (int64_t jobs = 1; !table->failed; jobs *= 2) {
        if (put_jobs(table, self, jobs, wall_time_on(self, jobs)) <= least ||
            jobs >= self->all->count)
            return;
        if (jobs >= enough_jobs) {
            put_jobs(table, self, self->all->count, least);
            return;
        }
    }
}

static tra_table *jobs_table(const tra_build *build, const tra_pool *chosen, int64_t enough_jobs)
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
    table->failed = !make_tasks(&self, build->logs.items[0].version >= 6) ||
                    !TRA_EXTEND(&self.pools, build->folder.graph.pool_depths.count);
    if (!table->failed && tra_pool_count(chosen))
        put_chosen_jobs(table, &self, chosen);
    else if (!table->failed)
        put_doubling_jobs(table, &self, enough_jobs);
    for (size_t i = 0; i < self.pools.count; i++)
        free(self.pools.items[i].waiting.items);
    free(self.pools.items);
    free(self.tasks.items);
    free(self.first_ready.items);
    free(self.ready.items);
    free(self.running.items);
    return table;
}

tra_table *tra_jobs_table(const tra_table_request *request)
{
    const tra_build *build = request->analysis;
    return jobs_table(build, &build->job->options.jobs, INT64_MAX);
}

tra_table *tra_doubling_jobs_table(const tra_build *build, int64_t enough_jobs)
{
    return jobs_table(build, &(tra_pool){0}, enough_jobs);
}
