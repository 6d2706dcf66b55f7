#include "analyze/build/saved.h"
#include "analyze/compare/comparison.h"
#include "analyze/reports.h"
#include "analyze/summary/summary.h"
#include "base/glob.h"

#include <traceanalysis/analysis.h>

static const struct {
    const char *key, *table;
} build_keys[] = {{"unit", "units"},
                  {"template", "templates"},
                  {"template_set", "template_sets"},
                  {"function", "functions"},
                  {"function_set", "function_sets"},
                  {"pass", "passes"},
                  {"header", "headers"},
                  {"directory", "groups"},
                  {"target", "groups"},
                  {"namespace", "groups"},
                  {"extension", "groups"}};

void tra_compare_list_build_keys(tra_buffer *list)
{
    for (size_t i = 0; i < TRA_COUNT(build_keys); i++)
        tra_buffer_add_item(list, build_keys[i].key);
}

const char *tra_compare_build_table(const tra_options *options)
{
    for (size_t i = 0; tra_pool_count(&options->by) == 1 && i < TRA_COUNT(build_keys); i++)
        if (tra_pool_find(&options->by, tra_text_of(build_keys[i].key)))
            return build_keys[i].table;
    return NULL;
}

static bool is_of(const tra_comparison *self, const char *build_table)
{
    return self->build_table && strcmp(self->build_table, build_table) == 0;
}

static tra_error *keep_named(tra_comparison *self, enum tra_compared side)
{
    tra_table *table = self->tables[side];
    uint32_t *rows = calloc(table->row_count + 1, sizeof *rows);
    if (!rows)
        return tra_error_memory();
    size_t count = 0;
    const tra_options *options = self->options;
    for (uint32_t row = 0; row < table->row_count; row++) {
        tra_text name = tra_column_text(&table->columns[0], row);
        if ((!tra_pool_count(&options->names) || tra_glob_any(&options->names, name)) &&
            !tra_glob_any(&options->excluded, name))
            rows[count++] = row;
    }
    tra_table_keep_rows(table, rows, count);
    free(rows);
    return tra_table_status(table);
}

/* Notes in `origin` the files that it reads. */
static tra_error *read_side(tra_comparison *self, enum tra_compared side, tra_origin *origin)
{
    tra_table **table = &self->tables[side];
    if (self->saved[side]) {
        TRA_TRY(tra_saved_report_read(self->saved[side], self->build_table,
                                      &self->inputs[side]->diagnostics, table));
        return tra_origin_add_file(origin, self->saved[side]) ? NULL : tra_error_memory();
    }
    if (!self->build_table) {
        TRA_TRY(tra_input_summarize(self->inputs[side], &self->side_options, table));
        return tra_origin_add_files(origin, &(*table)->origin) ? NULL : tra_error_memory();
    }
    tra_report *report;
    TRA_TRY(tra_input_analyze_build(self->inputs[side], &self->side_options, &report));
    tra_error *error = tra_origin_add_files(origin, &report->origin)
                           ? tra_report_get_table(report, self->build_table, table)
                           : tra_error_memory();
    tra_report_free(report);
    return error;
}

static tra_error *analyze_side(tra_comparison *self, enum tra_compared side, tra_origin *origin)
{
    TRA_TRY(read_side(self, side, origin));
    const tra_options *options = self->options;
    tra_table *table = self->tables[side];
    tra_comparison_map_paths(self, side);
    bool chooses = tra_pool_count(&options->names) || tra_pool_count(&options->excluded);
    return self->build_table && chooses ? keep_named(self, side) : tra_table_status(table);
}

/* The named column, or else the total time; or for groups, which have no other, the self time. */
static const int64_t *times_of(const tra_table *table, const char *name)
{
    const char *names[] = {name, "total_ns", "self_ns"};
    int column = -1;
    for (size_t i = 0; column < 0 && i < TRA_COUNT(names); i++)
        column = tra_table_find_column(table, names[i]);
    return table->columns[column].integers;
}

static void add_figure(int64_t *sum, int64_t figure)
{
    if (*sum == TRA_NULL_INT || figure == TRA_NULL_INT || __builtin_add_overflow(*sum, figure, sum))
        *sum = TRA_NULL_INT;
}

static int64_t sum_of(const tra_table *table, const char *name)
{
    const int64_t *times = times_of(table, name);
    int64_t sum = 0;
    for (size_t row = 0; row < table->row_count; row++)
        add_figure(&sum, times[row]);
    return sum;
}

/* With nothing counted twice. */
static int64_t whole_of(const tra_comparison *self, enum tra_compared side)
{
    const tra_table *table = self->tables[side];
    if (self->build_table)
        return sum_of(table, tra_pool_count(&self->options->names) ? "outer_ns" : "self_ns");
    int64_t covered = sum_of(table, "covered_ns");
    return covered ? covered : sum_of(table, "self_ns"); /* only overlays were chosen */
}

/* `ids` has the key of each row. Several rows have one where "path-map" made their names equal. */
static void add_figures(tra_comparison *self, enum tra_compared side, const uint32_t *ids)
{
    static const char *const measures[] = {"total_ns", "self_ns", "outer_ns", "total_ns"};
    const tra_table *table = self->tables[side];
    const int64_t *times = times_of(table, measures[self->options->measure]);
    const int64_t *outer_times = times_of(table, "outer_ns");
    /* A unit's count is of Clang's events, and unless that is measured a unit counts as one. */
    int counts = is_of(self, "units") && !tra_measures_counts(self)
                     ? -1
                     : tra_table_find_column(table, "count");
    for (size_t row = 0; row < table->row_count; row++) {
        tra_pair *entry = &self->pairs.items[ids[row] - 1];
        int64_t count = counts < 0 ? 1 : table->columns[counts].integers[row];
        entry->rows[side] = (uint32_t)row;
        add_figure(&entry->times[side], times[row]);
        add_figure(&entry->outer_times[side], outer_times[row]);
        add_figure(&entry->counts[side], count);
        add_figure(&self->whole_counts[side], count);
    }
    self->wholes[side] = whole_of(self, side);
}

static bool join_side(tra_comparison *self, enum tra_compared side)
{
    const tra_table *table = self->tables[side];
    int parents = tra_table_find_column(table, "parent_id");
    tra_indexes id_of_row = {0};
    tra_buffer key = {0};
    bool ok = true;
    for (size_t row = 0; ok && row < table->row_count; row++) {
        key.size = 0;
        for (size_t column = 0; column < self->key_count; column++) {
            tra_text text = tra_key_text(self, side, column, row);
            size_t size = text.data ? text.size : SIZE_MAX;
            tra_buffer_add(&key, &size, sizeof size);
            tra_buffer_add_text(&key, text);
        }
        /* A long stack's text is shortened, so its parent tells it apart. */
        if (parents >= 0 && id_of_row.items &&
            table->columns[parents].integers[row] != TRA_NULL_INT)
            tra_buffer_add(&key, &id_of_row.items[table->columns[parents].integers[row]],
                           sizeof(uint32_t));
        uint32_t id = key.failed ? 0 : tra_pool_add(&self->keys, tra_buffer_text(&key));
        ok = id && TRA_PUSH(&id_of_row, id) &&
             (id <= self->pairs.count || TRA_PUSH(&self->pairs, (tra_pair){{TRA_NONE, TRA_NONE}}));
    }
    if (ok && id_of_row.items)
        add_figures(self, side, id_of_row.items);
    free(id_of_row.items);
    tra_buffer_free(&key);
    return ok;
}

/* Whether an option says how to read or group a side, rather than what to make of the two. */
static bool is_for_summaries(const tra_option *option)
{
    return (option->calls & TRA_CALL_LOAD) || strcmp(option->name, TRA_OPTION_BY) == 0 ||
           strcmp(option->name, TRA_OPTION_SUM) == 0 ||
           strcmp(option->name, TRA_OPTION_CLASS) == 0 ||
           strcmp(option->name, TRA_OPTION_GPU_STACKS) == 0;
}

/* For builds, "name" and "exclude" choose entries rather than spans. */
static bool is_for_builds(const tra_option *option)
{
    return (option->calls & TRA_CALL_LOAD) && strcmp(option->name, TRA_OPTION_NAME) != 0 &&
           strcmp(option->name, TRA_OPTION_EXCLUDE) != 0;
}

static tra_error *read_keys(tra_comparison *self)
{
    self->build_table = tra_compare_build_table(self->options);
    self->build_key = self->build_table ? tra_pool_text(&self->options->by, 1).data : NULL;
    self->key_count = 1;
    const tra_source *saved = self->saved[self->saved[TRA_BEFORE] ? TRA_BEFORE : TRA_AFTER];
    if (saved && !tra_pool_count(&self->options->by)) {
        self->build_key = build_keys[0].key;
        self->build_table = build_keys[0].table;
    }
    if (saved && (!self->build_table || is_of(self, "groups")))
        return tra_error_new(TRA_ERROR_ARGUMENT, tra_in_file(saved->name),
                             "a saved report can be compared only by unit, header, template, "
                             "template_set, function, function_set or pass");
    if (self->build_table)
        return tra_pool_count(&self->options->sums)
                   ? tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                                   "sum: a build's %s have no arguments to add up",
                                   self->build_table)
                   : NULL;
    tra_keys keys;
    tra_buffer list = {0}, others = {0};
    tra_compare_list_build_keys(&list);
    tra_buffer_format(&others, "; or for builds, and alone, %s", tra_buffer_string(&list));
    tra_buffer_free(&list);
    tra_error *error =
        tra_keys_resolve(&keys, &self->options->by, NULL, tra_buffer_string(&others));
    tra_buffer_free(&others);
    self->key_count = keys.count + keys.is_tree; /* a tree's paths follow its keys */
    return error;
}

static tra_error *choose_side_options(tra_comparison *self)
{
    TRA_TRY(read_keys(self));
    tra_options *side = &self->side_options;
    TRA_TRY(tra_options_copy_some(side, self->options,
                                  self->build_table ? is_for_builds : is_for_summaries));
    if (is_of(self, "groups"))
        TRA_TRY(tra_options_set(side, TRA_OPTION_BY, self->build_key));
    if ((self->saved[TRA_BEFORE] || self->saved[TRA_AFTER]) && tra_options_have_filters(side))
        return tra_error_new(
            TRA_ERROR_ARGUMENT, TRA_NOWHERE,
            "a saved report has no spans to filter; only 'name' and 'exclude' apply");
    return self->build_table ? tra_options_set(side, TRA_OPTION_TABLE, self->build_table)
                             : tra_options_set(side, TRA_OPTION_MERGEABLE, "true");
}

static tra_error *check_limit(const tra_comparison *self)
{
    tra_option_limit limit = self->options->fail_above;
    if (tra_measures_counts(self) ? limit.time >= 0 : limit.count >= 0)
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "fail-above: %s",
                             tra_measures_counts(self)
                                 ? "a count is limited by a percentage, or by such as 500events"
                                 : "a limit in events needs 'measure' to be count");
    return NULL;
}

/* Clang leaves out short events, so how many there are varies with the machine's load. Only its
 * totals are steady, and those are by unit. */
static tra_error *check_counts(const tra_comparison *self, enum tra_compared side)
{
    const tra_table *table = self->tables[side];
    int names = tra_table_find_column(table, "name");
    if (is_of(self, "units") && self->whole_counts[side] == TRA_NULL_INT)
        return tra_error_new(TRA_ERROR_NO_DATA,
                             tra_in_file(self->saved[side]
                                             ? self->saved[side]->name
                                             : self->inputs[side]->entries.items[0].path),
                             "some unit has no count, as in a trace that is cut short or a report "
                             "that release 1.0 saved; compare times, or save the report again");
    bool is_of_clang = self->build_table ? !is_of(self, "units")
                                         : names >= 0 && tra_pool_find(&table->columns[names].texts,
                                                                       TRA_TEXT("ExecuteCompiler"));
    if (is_of_clang && side == TRA_AFTER)
        tra_warn(&self->inputs[TRA_AFTER]->diagnostics, TRA_DIAGNOSTIC_UNSTEADY_COUNTS, TRA_NOWHERE,
                 "these counts vary between identical compiles, as Clang leaves out short events; "
                 "those by unit do not");
    return NULL;
}

static tra_error *compare(tra_comparison *self, tra_report *report)
{
    tra_plan plan;
    TRA_TRY(tra_plan_init(&plan, tra_comparison_spec(self), self->options));
    TRA_TRY(check_limit(self));
    for (enum tra_compared side = TRA_BEFORE; side < TRA_SIDES; side++)
        TRA_TRY(tra_saved_report_open(self->inputs[side], &self->saved[side]));
    TRA_TRY(choose_side_options(self));
    TRA_TRY(analyze_side(self, TRA_BEFORE, &report->origin));
    TRA_TRY(analyze_side(self, TRA_AFTER, &report->origin));
    if (tra_has_limit(self) && !self->tables[TRA_BEFORE]->row_count &&
        !self->tables[TRA_AFTER]->row_count)
        return tra_error_new(
            TRA_ERROR_NO_DATA, TRA_NOWHERE,
            "neither side has anything that passes the filters, so there is no growth to check");
    TRA_TRY(tra_comparison_match_paths(self));
    if (!join_side(self, TRA_BEFORE) || !join_side(self, TRA_AFTER))
        return tra_error_memory();
    for (enum tra_compared side = TRA_BEFORE; tra_measures_counts(self) && side < TRA_SIDES; side++)
        TRA_TRY(check_counts(self, side));
    return tra_comparison_fill_report(report, &plan, self);
}

static bool tell_origin(const tra_input *input, tra_origin *origin)
{
    const char *path = input->entries.count == 1 ? input->entries.items[0].path : NULL;
    return tra_origin_add(origin, " to ", path ? path : "traces", &input->diagnostics);
}

tra_error *tra_input_compare(tra_input *before, tra_input *after, const tra_options *options,
                             tra_report **report)
{
    TRA_REQUIRE_OUTPUT(report);
    TRA_REQUIRE(before);
    TRA_REQUIRE(after);
    tra_diagnostics_free(&before->diagnostics);
    tra_diagnostics_free(&after->diagnostics);
    tra_comparison self = {.options = tra_options_or_defaults(options), .inputs = {before, after}};
    tra_report *result = tra_report_new();
    tra_error *error = result ? compare(&self, result) : tra_error_memory();
    tra_options_release(&self.side_options);
    tra_table_free(self.tables[TRA_BEFORE]);
    tra_table_free(self.tables[TRA_AFTER]);
    tra_source_release(self.saved[TRA_BEFORE]);
    tra_source_release(self.saved[TRA_AFTER]);
    tra_pool_free(&self.keys);
    free(self.pairs.items);
    for (size_t side = 0; !error && result && side < TRA_SIDES; side++)
        result->failed |= !tell_origin(self.inputs[side], &result->origin);
    return tra_report_deliver(result, error, report);
}
