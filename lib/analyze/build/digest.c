/* The build report for people: about two screens, with what to fix first at the top. */
#include "analyze/build/tables.h"
#include "base/number.h"
#include "base/text.h"
#include "table/order.h"
#include "table/prose.h"
#include "table/top.h"

#include <inttypes.h>

#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum {
    LARGE_MACHINE_JOBS = 128
};

typedef struct digest {
    tra_report *report;
    tra_build *build;
    tra_overview overview;
    int64_t rows;
    tra_prose prose;
} digest;

static void describe_runs(digest *self)
{
    const tra_overview *sum = &self->overview;
    int64_t run = self->build->job->options.run;
    if (sum->runs > 1)
        tra_say_format(&self->prose, "%" PRId64 " runs of ninja ran ", sum->runs);
    else if (sum->logged_runs > 1)
        tra_say_format(&self->prose, "Run %" PRId64 " of %" PRId64 " ran ",
                       run > 0 ? run : sum->logged_runs, sum->logged_runs);
    else
        tra_say(&self->prose, "The build ran ");
    tra_say_count(&self->prose, "", sum->commands, "command", "commands");
    tra_say_time(&self->prose, " in ", sum->wall);
    if (sum->wall) {
        tra_say(&self->prose, ", on average ");
        tra_print_fixed(&self->prose.text, (double)sum->command_time / (double)sum->wall, 1);
        tra_say_time(&self->prose, " at a time. For ", sum->serial);
        tra_say(&self->prose, " only one was running");
    }
    tra_end_paragraph(&self->prose, ".");
}

static int64_t most_jobs_used(const tra_build_log *log)
{
    int64_t most = 0;
    for (size_t i = 0; i < log->runs.count; i++)
        most = tra_max(most, log->runs.items[i].most_at_once);
    return most;
}

/* Says how many jobs bring the build within a twentieth of its least time. Gives whether a machine
 * is likely to have that many, so that the critical path is what holds it back. */
static bool say_useful_jobs(digest *self)
{
    int64_t likely = tra_max(LARGE_MACHINE_JOBS, 2 * most_jobs_used(self->build->logs.items));
    tra_table *table = tra_doubling_jobs_table(self->build, likely);
    self->prose.text.failed |= !table || table->failed;
    bool is_capped = false;
    if (table && !self->prose.text.failed) {
        const int64_t *jobs = table->columns[0].integers, *walls = table->columns[1].integers;
        int64_t least = walls[table->row_count - 1];
        size_t row = 0;
        while (walls[row] - least > least / 20 && jobs[row] < likely)
            row++;
        is_capped = walls[row] - least <= least / 20;
        tra_say_count(&self->prose, " On ", jobs[row], "job", "jobs");
        tra_say_time(&self->prose, " it would take ", walls[row]);
        tra_say(&self->prose,
                !is_capped ? ", and yet more cores would help."
                : least > self->build->dependencies.length
                    ? ", and more cores would not help, as its pools hold commands back."
                    : ", and more cores would not help.");
        is_capped &= least == self->build->dependencies.length;
    }
    tra_table_free(table);
    return is_capped;
}

static uint32_t longest_on_path(const tra_dependencies *all)
{
    uint32_t longest = all->critical_path.items[0];
    for (size_t i = 1; i < all->critical_path.count; i++)
        if (all->nodes.items[all->critical_path.items[i]].duration >
            all->nodes.items[longest].duration)
            longest = all->critical_path.items[i];
    return longest;
}

/* Shortening a command helps only until another chain is the longest. */
static void say_what_to_split(digest *self, uint32_t longest)
{
    const tra_dependencies *all = &self->build->dependencies;
    const tra_graph *graph = &self->build->folder.graph;
    const tra_node *node = &all->nodes.items[longest];
    int64_t rest = tra_length_without(all, longest), gain = all->length - rest;
    uint32_t source = node->is_compile ? tra_step_source(graph, tra_node_step(all, longest)) : 0;
    tra_buffer scratch = {0};
    tra_text name = source ? tra_mapped_path(self->build, source, &scratch)
                           : tra_node_output(self->build, longest, &scratch);
    if (gain >= all->length / 10) {
        tra_say_name(&self->prose,
                     source ? " To shorten the path, split " : " To shorten the path, speed up ",
                     name);
        tra_say_time(&self->prose, ", which takes ", node->duration);
        if (gain < node->duration)
            tra_say_time(&self->prose, "; the longest chain without it takes ", rest);
    } else {
        tra_say_name(&self->prose, " Its longest command is ", name);
        tra_say_time(&self->prose, ", but others are about as slow: a chain without it takes ",
                     rest);
    }
    tra_say(&self->prose, ".");
    self->prose.text.failed |= scratch.failed || rest < 0;
    tra_buffer_free(&scratch);
}

static void describe_graph(digest *self)
{
    const tra_dependencies *all = &self->build->dependencies;
    tra_say_time(&self->prose, "A full build is ", all->work);
    tra_say_time(&self->prose, " of work, and its critical path takes ", all->length);
    tra_say(&self->prose, ".");
    uint32_t longest = longest_on_path(all);
    if (say_useful_jobs(self) && all->nodes.items[longest].duration >= all->length / 4)
        say_what_to_split(self, longest);
    tra_end_paragraph(&self->prose, "");
}

static void describe_links(digest *self)
{
    tra_say_count(&self->prose, "The linker traced ", self->overview.links, "link", "links");
    tra_say_time(&self->prose, ", which took ", self->overview.link_time);
    tra_say_time(&self->prose, ", with ", self->overview.lto_time);
    tra_end_paragraph(&self->prose, " in LTO.");
}

static void describe_units(digest *self)
{
    const tra_overview *sum = &self->overview;
    tra_say_count(&self->prose, "Clang traced ", sum->units, "unit", "units");
    tra_say_time(&self->prose, ", which took ", sum->times.total);
    tra_say_time(&self->prose, ": ", sum->times.frontend);
    tra_say_time(&self->prose, " in the frontend and ", sum->times.backend);
    tra_say(&self->prose, " in the backend.");
    if (sum->device_time)
        tra_say_time(&self->prose, " GPU code took ", sum->device_time);
    tra_say(&self->prose, sum->device_time ? " of that." : "");
    if (sum->logged_runs > sum->runs && sum->run_units < sum->units) {
        tra_say_count(&self->prose, " These are all the traces on disk: this run wrote those of ",
                      sum->run_units, "unit", "units");
        tra_say_time(&self->prose, ", which took ", sum->run_time);
        tra_say(&self->prose, ".");
    }
    if (sum->runs && sum->unexplained) {
        tra_say_time(&self->prose, " No trace explains ", sum->unexplained);
        tra_say(&self->prose, " of ninja's compile commands");
        if (sum->untraced_commands) {
            tra_say_time(&self->prose, ", of which ", sum->untraced);
            tra_say_count(&self->prose, " is in ", sum->untraced_commands, "command", "commands");
            tra_say(&self->prose, " without a trace");
        }
        tra_say(&self->prose, ".");
    }
    tra_end_paragraph(&self->prose, "");
}

static void show(digest *self, const char *heading, const tra_table *table,
                 const char *const *columns)
{
    if (table && !table->failed && table->row_count == 0)
        return;
    tra_table *shown = tra_table_select(table, columns, self->rows);
    if (shown)
        shown->omitted_rows = 0; /* the last paragraph says so for all */
    tra_report_add_section(self->report, heading, shown);
}

static void show_named(digest *self, const char *heading, const char *name,
                       const char *const *columns)
{
    show(self, heading, tra_report_find_table(self->report, name), columns);
}

/* Shows rows that no table of the report has. */
static void show_made(digest *self, const char *heading, tra_table_spec spec,
                      const char *const *columns)
{
    spec.direction = TRA_DESCENDING;
    tra_table *table =
        tra_request_build(&(tra_table_request){self->build, &spec, .top = self->rows});
    show(self, heading, table, columns);
    tra_table_free(table);
}

/* A table would shorten them. */
static void show_declarations(digest *self)
{
    const tra_table *advice = tra_report_find_table(self->report, "advice");
    int column = tra_table_find_column(advice, "declaration");
    for (size_t row = 0; column >= 0 && row < tra_top_count(advice->row_count, self->rows); row++) {
        tra_text declaration = tra_column_text(&advice->columns[column], row);
        tra_say_name(&self->prose, "", declaration);
        tra_end_paragraph(&self->prose, "");
    }
}

/* A source's own includes cost the most, but it seldom has them for nothing. So lines that several
 * units pay for come first. */
static void show_includes(digest *self)
{
    const char *heading = "Lines to remove, if nothing needs what they include";
    const char *const *columns = COLUMNS("includer", "line", "included", "units", "saving_ns");
    size_t sections = self->report ? self->report->sections.count : 0;
    show_made(self, heading,
              (tra_table_spec){.build = tra_includes_table, .order = "saving_ns", .variant = 2},
              columns);
    if (self->report && self->report->sections.count == sections)
        show_named(self, heading, "includes", columns);
}

static void show_traces(digest *self)
{
    show_named(self, "What to try first, and the most it would save of the units' summed time",
               "advice", COLUMNS("action", "name", "units", "saving_ns"));
    show_declarations(self);
    show_includes(self);
    show_named(
        self, "Slowest units", "units",
        COLUMNS("unit", "total_ns", "frontend_ns", "backend_ns", "device_ns", "unexplained_ns"));
    show_named(self, "Headers", "headers", COLUMNS("name", "outer_ns", "self_ns", "units"));
    /* By any other time, the top templates tend to be one chain of calls. */
    show_made(self, "Template sets, by their own time",
              (tra_table_spec){
                  .build = tra_costs_table, .order = "self_ns", .variant = TRA_TEMPLATE_SETS},
              COLUMNS("name", "self_ns", "outer_ns", "count", "units"));
    show_made(
        self, "Templates, by their own time",
        (tra_table_spec){.build = tra_costs_table, .order = "self_ns", .variant = TRA_TEMPLATES},
        COLUMNS("name", "self_ns", "outer_ns", "count", "units"));
    show_named(self, "Functions, by time in the backend", "functions",
               COLUMNS("name", "total_ns", "codegen_ns", "units"));
    show_named(self, "Optimiser passes", "passes", COLUMNS("name", "self_ns", "outer_ns", "count"));
}

/* Next to traces, the log gets one section; alone, it gets them all. */
static void show_commands(digest *self)
{
    bool is_alone = !self->overview.units;
    show_named(self, "Files, by what a change rebuilds", "touch",
               COLUMNS("file", "units", "commands", "rebuild_ns"));
    show_named(self, "Links", "links", COLUMNS("output", "total_ns", "lto_ns"));
    show_named(self, "Commands, by their share of the wall time", "commands",
               self->overview.runs > 1 ? COLUMNS("output", "run", "weighted_ns", "duration_ns")
                                       : COLUMNS("output", "type", "weighted_ns", "duration_ns"));
    if (!is_alone)
        return;
    if (self->overview.runs == 1)
        show_named(self, "Types of output", "output_types",
                   COLUMNS("type", "commands", "weighted_ns", "share", "total_ns"));
    show_named(self, "Stretches with one command running", "serial",
               COLUMNS("output", "duration_ns", "start_ns", "end_ns"));
    if (self->overview.logged_runs > 1)
        show_named(self, "Runs", "runs",
                   COLUMNS("run", "commands", "wall_ns", "parallelism", "serial_ns"));
}

static void list_tables(digest *self)
{
    tra_buffer names = {0};
    for (size_t i = 0; self->report && i < self->report->tables.count; i++) {
        const tra_report_entry *entry = &self->report->tables.items[i];
        if (entry->table->row_count)
            tra_buffer_add_item(&names, entry->name);
        if (entry->table->row_count && self->build->is_digest_only &&
            strcmp(entry->name, "functions") == 0)
            tra_buffer_add_item(&names, "function_sets");
        if (entry->table->row_count && self->build->is_digest_only &&
            strcmp(entry->name, "headers") == 0)
            tra_buffer_add_item(&names, "include_chains");
    }
    tra_say_format(&self->prose, "For more, choose a table: %s.", tra_buffer_string(&names));
    self->prose.text.failed |= names.failed;
    tra_end_paragraph(&self->prose, "");
    tra_buffer_free(&names);
}

void tra_add_digest(tra_report *report, tra_build *build, int64_t rows)
{
    const tra_options *options = &build->job->options;
    if (tra_pool_count(&options->explain)) {
        tra_report_add_section(report, "Which units pay, and through what",
                               tra_table_share(tra_report_find_table(report, "explain")));
        return;
    }
    digest self = {report, build, tra_build_overview(build), rows, {report}};
    if (self.overview.runs)
        describe_runs(&self);
    if (tra_has_schedule(build))
        describe_graph(&self);
    if (self.overview.units)
        describe_units(&self);
    if (self.overview.links)
        describe_links(&self);
    if (tra_has_schedule(build))
        show_made(&self, "The longest commands of the critical path",
                  (tra_table_spec){.build = tra_critical_path_table, .order = "duration_ns"},
                  COLUMNS("output", "duration_ns", "share", "start_ns"));
    if (tra_pool_count(&options->jobs))
        show_named(&self, "Jobs", "jobs", COLUMNS("jobs", "wall_ns", "speedup"));
    if (build->group_key >= 0)
        show_named(&self, "Groups", "groups", COLUMNS("name", "count", "self_ns", "share"));
    if (self.overview.units)
        show_traces(&self);
    show_commands(&self);
    list_tables(&self);
    tra_prose_release(&self.prose);
}
