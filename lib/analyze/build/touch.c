/* What a change to each file would rebuild.
 *
 * Following the graph once for each file would take files times commands. So 64 changes are
 * followed at a time, a bit each, through just the commands that any of them reaches.
 */
#include "analyze/build/tables.h"
#include "base/text.h"

enum {
    BITS = 64,
    BYTE_VALUES = 256
};

typedef struct rebuild {
    int64_t units, commands, time;
} rebuild;

typedef struct propagation {
    tra_build *build;
    const tra_dependencies *all;
    tra_indexes first_reader, readers; /* per path: the nodes that its change reruns */
    TRA_VECTOR(uint64_t) changes;      /* per node: a bit for each that reaches it */
    TRA_VECTOR(uint64_t) pending;      /* a bit per node that some change reaches */
    /* A command is added to one sum for each byte of its changes, rather than for each bit. */
    rebuild by_byte[BITS / 8][BYTE_VALUES];
    rebuild results[BITS];
    tra_table *table;
    tra_buffer text, scratch;
} propagation;

typedef struct row {
    tra_text file;
    int64_t units, commands, rebuild_ns;
    double share;
} row;

static bool find_readers(propagation *self)
{
    const tra_graph *graph = &self->all->folder->graph;
    size_t paths = (size_t)tra_pool_count(&graph->paths) + 1, total = 0;
    if (!TRA_EXTEND(&self->first_reader, paths + 1))
        return false;
    uint32_t *first = self->first_reader.items;
    for (uint32_t node = 0; node < self->all->count; node++) {
        const tra_step *step = tra_node_step(self->all, node);
        for (uint32_t i = tra_step_cause_count(step); i-- > 0; total++)
            first[tra_step_input(graph, step, i)]++;
    }
    for (size_t path = 1; path <= paths; path++)
        first[path] += first[path - 1];
    if (total >= TRA_NONE || !TRA_RESERVE(&self->readers, total + 1))
        return false;
    for (uint32_t node = 0; node < self->all->count; node++) {
        const tra_step *step = tra_node_step(self->all, node);
        for (uint32_t i = tra_step_cause_count(step); i-- > 0;)
            self->readers.items[--first[tra_step_input(graph, step, i)]] = node;
    }
    return true;
}

static inline void reach(propagation *self, uint32_t node, uint64_t changes)
{
    self->changes.items[node] |= changes;
    self->pending.items[node / BITS] |= UINT64_C(1) << node % BITS;
}

static bool is_read(const propagation *self, uint32_t path)
{
    return self->first_reader.items[path] < self->first_reader.items[path + 1];
}

static void change(propagation *self, uint32_t path, uint64_t changes)
{
    for (uint32_t i = self->first_reader.items[path]; i < self->first_reader.items[path + 1]; i++)
        reach(self, self->readers.items[i], changes);
}

static inline void add(rebuild *sum, rebuild more)
{
    sum->units += more.units;
    sum->commands += more.commands;
    sum->time += more.time;
}

static inline void rerun(propagation *self, uint32_t index)
{
    const tra_node *node = &self->all->nodes.items[index];
    uint64_t changes = self->changes.items[index];
    self->changes.items[index] = 0;
    for (uint32_t i = node->first_user; i < node[1].first_user; i++)
        if (self->all->users.items[i].reruns)
            reach(self, self->all->users.items[i].node, changes);
    rebuild cost = {node->is_compile, node->is_command, node->duration};
    while (changes) {
        int byte = __builtin_ctzll(changes) / 8;
        add(&self->by_byte[byte][changes >> 8 * byte & 0xFF], cost);
        changes &= ~(UINT64_C(0xFF) << 8 * byte);
    }
}

static TRA_ALWAYS_INLINE void prefetch_pending(const propagation *self, uint32_t word)
{
    for (uint64_t bits = word < self->pending.count ? self->pending.items[word] : 0; bits;
         bits &= bits - 1)
        __builtin_prefetch(
            &self->all->nodes.items[word * BITS + (uint32_t)__builtin_ctzll(bits)].is_command);
}

/* Fills `results` for the changes made since the last call. */
static void propagate(propagation *self)
{
    for (uint32_t word = 0; word < self->pending.count; word++) {
        prefetch_pending(self, word + 2);
        for (uint64_t *pending = &self->pending.items[word]; *pending;) {
            uint32_t bit = (uint32_t)__builtin_ctzll(*pending);
            *pending &= *pending - 1;
            rerun(self, word * BITS + bit);
        }
    }
    memset(self->results, 0, sizeof self->results);
    for (int byte = 0; byte < BITS / 8; byte++)
        for (unsigned value = 1; value < BYTE_VALUES; value++)
            for (unsigned bits = self->by_byte[byte][value].commands ? value : 0; bits;
                 bits &= bits - 1)
                add(&self->results[8 * byte + __builtin_ctz(bits)], self->by_byte[byte][value]);
    memset(self->by_byte, 0, sizeof self->by_byte);
}

static void put_row(propagation *self, tra_text file, rebuild cost)
{
    int64_t work = self->all->work;
    tra_table_put_row(self->table,
                      &(row){file, cost.units, cost.commands, work ? cost.time : TRA_NULL_INT,
                             work ? (double)cost.time / (double)work : NAN});
}

static tra_text name_of(propagation *self, uint32_t path)
{
    return tra_mapped_path(self->build, path, &self->text);
}

/* A phony step with no inputs only says that its file may be missing. */
static bool is_source(const propagation *self, uint32_t path)
{
    const tra_graph *graph = &self->all->folder->graph;
    uint32_t producer = graph->producers.items[path];
    const tra_step *step = producer == TRA_NONE ? NULL : &graph->steps.items[producer];
    return !step || (step->is_phony && step->inputs == step->end);
}

static void put_every_file(propagation *self, bool with_system_files)
{
    uint32_t batch[BITS], count = 0, last = tra_pool_count(&self->all->folder->graph.paths);
    for (uint32_t path = 1; path <= last; path++) {
        tra_text name = name_of(self, path);
        if (is_read(self, path) && is_source(self, path) && tra_is_in_project(self->build, name) &&
            (with_system_files || !tra_is_system_path(name))) {
            change(self, path, UINT64_C(1) << count);
            batch[count++] = path;
        }
        if (count < BITS && path < last)
            continue;
        propagate(self);
        for (uint32_t i = 0; i < count; i++)
            put_row(self, name_of(self, batch[i]), self->results[i]);
        count = 0;
    }
}

/* The paths that a name means: the one that it leads to from here, or else all that end with it. */
static bool find_paths(propagation *self, tra_text given, tra_indexes *found)
{
    tra_build *build = self->build;
    tra_buffer exact = {0}, ending = {0};
    tra_path_resolve(&exact, &self->scratch, tra_text_of(build->working_folder), given);
    tra_path_resolve(&ending, &self->scratch, TRA_TEXT("/"), given);
    bool ok = !exact.failed && !ending.failed, is_exact = false;
    tra_text base = tra_path_base(tra_buffer_text(&ending));
    found->count = 0;
    for (uint32_t path = 1; ok && path + 1 < self->first_reader.count; path++) {
        if (!is_read(self, path) ||
            !tra_text_ends_with(tra_graph_path(&build->folder.graph, path), base))
            continue;
        tra_text whole = tra_absolute_path(build, name_of(self, path));
        bool is_same = tra_text_equals(whole, tra_buffer_text(&exact));
        found->count = is_same && !is_exact ? 0 : found->count;
        is_exact |= is_same;
        if (is_same || (!is_exact && tra_text_ends_with(whole, tra_buffer_text(&ending))))
            ok = TRA_PUSH(found, path);
    }
    tra_buffer_free(&exact);
    tra_buffer_free(&ending);
    return ok;
}

static void put_chosen_files(propagation *self, const tra_pool *chosen)
{
    tra_job *job = self->build->job;
    tra_indexes found = {0}, all = {0};
    for (uint32_t id = 1; !self->table->failed && id <= tra_pool_count(chosen); id++) {
        tra_text given = tra_pool_text(chosen, id);
        self->table->failed = !find_paths(self, given, &found);
        for (size_t i = 0; i < found.count; i++) {
            change(self, found.items[i], 1);
            propagate(self);
            put_row(self, name_of(self, found.items[i]), self->results[0]);
            self->table->failed |= !TRA_PUSH(&all, found.items[i]);
        }
        if (found.count)
            continue;
        put_row(self, given, (rebuild){0});
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_UNREAD_FILE, tra_in_file(tra_job_name(job)),
                 "no command of the build reads '%s'; what a new file or a change of "
                 "configuration rebuilds cannot be told",
                 given.data);
    }
    for (size_t i = 0; i < all.count; i++)
        change(self, all.items[i], 1);
    propagate(self);
    if (self->table->row_count > 1)
        put_row(self, TRA_TEXT("(together)"), self->results[0]);
    free(found.items);
    free(all.items);
}

tra_table *tra_touch_table(const tra_table_request *request)
{
    static const tra_column_spec columns[] = {
        TRA_COLUMN(row, file, TRA_AS_TEXT),      TRA_COLUMN(row, units, TRA_AS_COUNT),
        TRA_COLUMN(row, commands, TRA_AS_COUNT), TRA_COLUMN(row, rebuild_ns, TRA_AS_DURATION),
        TRA_COLUMN(row, share, TRA_AS_SHARE),
    };
    tra_build *build = request->analysis;
    tra_table *table = TRA_TABLE_OF(columns);
    if (!table || !build->dependencies.count)
        return table;
    propagation *self = calloc(1, sizeof *self);
    table->failed = !self;
    if (!self)
        return table;
    self->build = build;
    self->all = &build->dependencies;
    self->table = table;
    const tra_pool *chosen = &build->job->options.touch;
    if (!find_readers(self) || !TRA_EXTEND(&self->changes, self->all->count) ||
        !TRA_EXTEND(&self->pending, self->all->count / BITS + 1))
        table->failed = true;
    else if (tra_pool_count(chosen))
        put_chosen_files(self, chosen);
    else
        put_every_file(self, !build->is_digest_only);
    table->failed |= self->text.failed || self->scratch.failed;
    free(self->first_reader.items);
    free(self->readers.items);
    free(self->changes.items);
    free(self->pending.items);
    tra_buffer_free(&self->text);
    tra_buffer_free(&self->scratch);
    free(self);
    /* Under make, and without traces, there are no times to go by. */
    if (!tra_request_order(request, table).column)
        tra_table_sort_top(table, build->dependencies.work ? "rebuild_ns" : "commands",
                           TRA_DESCENDING, request->top);
    return table;
}
