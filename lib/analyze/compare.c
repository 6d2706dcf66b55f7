/* Two inputs compared: each is summarised, or reported on as a build, and the rows are joined. */
#include "analyze/group/names.h"
#include "analyze/reports.h"
#include "analyze/summary/summary.h"
#include "base/glob.h"
#include "base/number.h"
#include "read/job.h"

#include <traceanalysis/analysis.h>

#include <inttypes.h>

enum side {
    BEFORE,
    AFTER,
    SIDES
};

typedef struct pair {
    uint32_t rows[SIDES]; /* or TRA_NONE */
} pair;

typedef struct comparison {
    const tra_options *options;
    tra_options side_options; /* what each side is analysed with */
    const char *build_table;  /* or NULL for a summary */
    tra_input *inputs[SIDES];
    tra_table *tables[SIDES];
    size_t key_count; /* the leading columns of both */
    int path_column;  /* the key that holds files or units, or -1 */
    size_t folder_sizes[SIDES];
    bool is_one_file[SIDES];
    tra_pool keys;
    TRA_VECTOR(pair) pairs; /* per key */
} comparison;

static const struct {
    const char *key, *table;
} build_keys[] = {
    {"unit", "units"},         {"template", "templates"},         {"template_set", "template_sets"},
    {"function", "functions"}, {"function_set", "function_sets"}, {"pass", "passes"},
    {"header", "headers"}};

void tra_compare_print_build_keys(tra_buffer *out)
{
    for (size_t i = 0; i < TRA_COUNT(build_keys); i++)
        tra_buffer_format(out, "%s%s", i ? ", " : "", build_keys[i].key);
}

const char *tra_compare_build_table(const tra_options *options)
{
    for (size_t i = 0; tra_pool_count(&options->by) == 1 && i < TRA_COUNT(build_keys); i++)
        if (tra_pool_find(&options->by, tra_text_of(build_keys[i].key)))
            return build_keys[i].table;
    return NULL;
}

static tra_error *keep_named(comparison *self, enum side side)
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

static tra_error *analyze_side(comparison *self, enum side side)
{
    if (!self->build_table)
        return tra_input_summarize(self->inputs[side], &self->side_options, &self->tables[side]);
    tra_report *report;
    TRA_TRY(tra_input_analyze_build(self->inputs[side], &self->side_options, &report));
    tra_error *error = tra_report_get_table(report, self->build_table, &self->tables[side]);
    tra_report_free(report);
    bool chooses =
        tra_pool_count(&self->options->names) || tra_pool_count(&self->options->excluded);
    return error || !chooses ? error : keep_named(self, side);
}

/* How much of each path is the same in all rows, up to the last slash in that. */
static size_t common_folder(const tra_column *paths, size_t rows)
{
    tra_text common = rows ? tra_column_text(paths, 0) : TRA_NO_TEXT;
    for (size_t row = 1; row < rows; row++)
        while (!tra_text_starts_with(tra_column_text(paths, row), common))
            common.size--;
    while (common.size && common.data[common.size - 1] != '/')
        common.size--;
    return common.size;
}

/* Paths are compared from each side's folder down, since the two folders differ by design. */
static void find_folders(comparison *self)
{
    for (enum side side = BEFORE; side < SIDES && self->path_column >= 0; side++) {
        const tra_table *table = self->tables[side];
        const tra_input *input = self->inputs[side];
        tra_text given =
            tra_text_of(input->entries.count == 1 ? input->entries.items[0].path : NULL);
        const tra_column *paths = &table->columns[self->path_column];
        size_t common = common_folder(paths, table->row_count);
        size_t folder = given.size + !tra_text_ends_with(given, TRA_TEXT("/"));
        self->folder_sizes[side] = given.size && folder <= common ? folder : common;
        self->is_one_file[side] = table->row_count && !(given.size && folder <= common);
        for (size_t row = 1; row < table->row_count; row++)
            self->is_one_file[side] &= paths->ids[row] == paths->ids[0];
    }
}

/* An integer key gives its bytes. */
static tra_text key_text(const comparison *self, enum side side, size_t column, size_t row)
{
    const tra_column *keys = &self->tables[side]->columns[column];
    if (keys->spec.style != TRA_AS_TEXT)
        return TRA_KEY(keys->integers[row]);
    if ((int)column != self->path_column)
        return tra_column_text(keys, row);
    /* Two single files stand for each other, whatever they are called. */
    if (self->is_one_file[BEFORE] && self->is_one_file[AFTER]) {
        side = AFTER;
        row = 0;
    }
    tra_text path = tra_column_text(&self->tables[side]->columns[column], row);
    return (tra_text){path.data + self->folder_sizes[side], path.size - self->folder_sizes[side]};
}

static bool join_side(comparison *self, enum side side)
{
    const tra_table *table = self->tables[side];
    int parents = tra_table_find_column(table, "parent_id");
    tra_indexes id_of_row = {0};
    tra_buffer key = {0};
    bool ok = true;
    for (size_t row = 0; ok && row < table->row_count; row++) {
        key.size = 0;
        for (size_t column = 0; column < self->key_count; column++) {
            tra_text text = key_text(self, side, column, row);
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
             (id <= self->pairs.count || TRA_PUSH(&self->pairs, (pair){{TRA_NONE, TRA_NONE}}));
        if (ok)
            self->pairs.items[id - 1].rows[side] = (uint32_t)row;
    }
    free(id_of_row.items);
    tra_buffer_free(&key);
    return ok;
}

/* The first of two columns that a side has; NULL if neither. */
static const int64_t *numbers_of(const tra_table *table, const char *name, const char *otherwise)
{
    int column = tra_table_find_column(table, name);
    if (column < 0)
        column = tra_table_find_column(table, otherwise);
    return column < 0 ? NULL : table->columns[column].integers;
}

static void put_change(tra_table *table, int64_t before, int64_t after)
{
    bool is_known = before != TRA_NULL_INT && after != TRA_NULL_INT;
    tra_table_put_int(table, before);
    tra_table_put_int(table, after);
    tra_table_put_int(table, is_known ? after - before : TRA_NULL_INT);
    tra_table_put_real(table, is_known && before ? (double)after / (double)before : NAN);
}

/* The column of the first summed argument, which the others follow. */
static size_t first_sum_of(const tra_table *summary)
{
    size_t column = 0;
    while (!tra_text_starts_with(tra_text_of(summary->columns[column].spec.name),
                                 TRA_TEXT(TRA_SUM_PREFIX)))
        column++;
    return column;
}

static tra_table *new_changes(const comparison *self)
{
    static const tra_column_spec figures[] = {
        {"before_ns", TRA_AS_DURATION, TRA_SHOWN}, {"after_ns", TRA_AS_DURATION, TRA_SHOWN},
        {"delta_ns", TRA_AS_DURATION, TRA_SHOWN},  {"ratio", TRA_AS_REAL, TRA_SHOWN},
        {"before_count", TRA_AS_COUNT, TRA_SPARE}, {"after_count", TRA_AS_COUNT, TRA_SPARE},
        {"status", TRA_AS_TEXT, TRA_SHOWN}};
    size_t sums = tra_pool_count(&self->options->sums), count = 0;
    tra_column_spec *specs =
        calloc(self->key_count + TRA_COUNT(figures) + SIDES * sums, sizeof *specs);
    if (!specs)
        return NULL;
    bool is_tree = tra_table_find_column(self->tables[BEFORE], "stack") >= 0;
    for (; count < self->key_count; count++) {
        tra_column_spec key = self->tables[BEFORE]->columns[count].spec;
        specs[count] = (tra_column_spec){
            self->build_table ? tra_pool_text(&self->options->by, 1).data : key.name, key.style,
            is_tree && strcmp(key.name, "name") == 0 ? TRA_HIDDEN : TRA_SHOWN};
    }
    memcpy(specs + count, figures, sizeof figures);
    count += TRA_COUNT(figures);
    tra_pool names = {0};
    tra_buffer name = {0};
    for (size_t i = 0; i < SIDES * sums; i++, name.size = 0) {
        const tra_table *summary = self->tables[i % SIDES];
        specs[count] = summary->columns[first_sum_of(summary) + i / SIDES].spec;
        tra_buffer_format(&name, "%s_%s", i % SIDES == BEFORE ? "before" : "after",
                          specs[count].name);
        specs[count++].name =
            tra_pool_text(&names, tra_pool_add(&names, tra_buffer_text(&name))).data;
    }
    tra_table *table = names.failed || name.failed ? NULL : tra_table_new(specs, count);
    tra_pool_free(&names);
    tra_buffer_free(&name);
    free(specs);
    return table;
}

static void put_keys(tra_table *table, const comparison *self, enum side side, size_t row)
{
    for (size_t column = 0; column < self->key_count; column++) {
        if ((int)column == self->path_column)
            tra_table_put_text(table, key_text(self, side, column, row));
        else
            tra_table_put_cell(table, self->tables[side], row, column);
    }
}

static void put_sums(tra_table *table, const comparison *self, const uint32_t *rows)
{
    for (size_t i = 0; i < (size_t)SIDES * tra_pool_count(&self->options->sums); i++) {
        const tra_table *summary = self->tables[i % SIDES];
        if (rows[i % SIDES] == TRA_NONE)
            tra_table_put_null(table);
        else
            tra_table_put_cell(table, summary, rows[i % SIDES], first_sum_of(summary) + i / SIDES);
    }
}

static tra_table *list_changes(const tra_table_request *request)
{
    const comparison *self = request->analysis;
    static const char *const measures[] = {"total_ns", "self_ns", "outer_ns"};
    const int64_t *times[SIDES], *counts[SIDES];
    for (enum side side = BEFORE; side < SIDES; side++) {
        times[side] = numbers_of(self->tables[side], measures[self->options->measure], "total_ns");
        counts[side] = numbers_of(self->tables[side], "count", "");
    }
    tra_table *table = new_changes(self);
    for (size_t i = 0; i < self->pairs.count; i++) {
        const uint32_t *rows = self->pairs.items[i].rows;
        enum side known = rows[BEFORE] == TRA_NONE ? AFTER : BEFORE;
        put_keys(table, self, known, rows[known]);
        int64_t before = rows[BEFORE] == TRA_NONE ? 0 : times[BEFORE][rows[BEFORE]];
        int64_t after = rows[AFTER] == TRA_NONE ? 0 : times[AFTER][rows[AFTER]];
        put_change(table, before, after);
        for (enum side side = BEFORE; side < SIDES; side++)
            tra_table_put_int(table, rows[side] == TRA_NONE ? 0
                                     : counts[side]         ? counts[side][rows[side]]
                                                            : 1);
        tra_table_put_string(table, known == AFTER            ? "new"
                                    : rows[AFTER] == TRA_NONE ? "gone"
                                                              : NULL);
        put_sums(table, self, rows);
    }
    return table;
}

static int64_t sum_of(const tra_table *table, const char *name, const char *otherwise)
{
    const int64_t *times = numbers_of(table, name, otherwise);
    int64_t sum = 0;
    for (size_t row = 0; row < table->row_count; row++)
        if (times[row] == TRA_NULL_INT || __builtin_add_overflow(sum, times[row], &sum))
            return TRA_NULL_INT;
    return sum;
}

/* The time that the entries take in all, with nothing counted twice. Null if that is unknown. */
static int64_t whole_of(const comparison *self, enum side side)
{
    const tra_table *table = self->tables[side];
    if (self->build_table)
        return sum_of(table, tra_pool_count(&self->options->names) ? "outer_ns" : "self_ns",
                      "total_ns");
    int64_t covered = sum_of(table, "covered_ns", "");
    return covered ? covered : sum_of(table, "self_ns", ""); /* only overlays were chosen */
}

typedef struct growth {
    int64_t time;
    uint32_t row; /* after, if it grew */
} growth;

/* By outer time, which like the whole counts recursion once. */
static growth largest_growth(const comparison *self)
{
    const int64_t *before = numbers_of(self->tables[BEFORE], "outer_ns", "total_ns");
    const int64_t *after = numbers_of(self->tables[AFTER], "outer_ns", "total_ns");
    growth largest = {0};
    for (size_t i = 0; i < self->pairs.count; i++) {
        const uint32_t *rows = self->pairs.items[i].rows;
        int64_t from = rows[BEFORE] == TRA_NONE ? 0 : before[rows[BEFORE]];
        int64_t to = rows[AFTER] == TRA_NONE ? 0 : after[rows[AFTER]];
        if (from != TRA_NULL_INT && to != TRA_NULL_INT && to - from > largest.time)
            largest = (growth){to - from, rows[AFTER]};
    }
    return largest;
}

/* The comparison as a whole. */
typedef struct outcome {
    int64_t before, after;
    growth largest;
    bool is_exceeded;
} outcome;

static outcome outcome_of(const comparison *self)
{
    int64_t before = whole_of(self, BEFORE), after = whole_of(self, AFTER);
    growth largest = largest_growth(self);
    /* What cannot be measured must not pass a check. */
    bool is_exceeded =
        before == TRA_NULL_INT || after == TRA_NULL_INT ||
        (double)tra_max(after - before, largest.time) > self->options->fail_above * (double)before;
    return (outcome){before, after, largest, is_exceeded};
}

/* If what grew most is new only in its number or signature, says what it was called. */
static void tell_of_renaming(tra_buffer *text, const comparison *self, uint32_t row)
{
    int column = self->build_table ? -1 : tra_table_find_column(self->tables[AFTER], "name");
    if (column < 0)
        return;
    tra_buffer wanted = {0}, other = {0};
    tra_text name = key_text(self, AFTER, (size_t)column, row);
    tra_short_name(&wanted, name);
    for (size_t i = 0; i < self->pairs.count; i++) {
        const uint32_t *rows = self->pairs.items[i].rows;
        tra_text gone =
            rows[AFTER] == TRA_NONE ? key_text(self, BEFORE, (size_t)column, rows[BEFORE]) : name;
        if (!tra_text_equals(gone, name) &&
            tra_text_equals(tra_short_name(&other, gone), tra_buffer_text(&wanted))) {
            tra_buffer_format(
                text, " It seems to be %.200s renamed; compare by short_name to match the two.",
                gone.data);
            break;
        }
    }
    text->failed |= wanted.failed || other.failed;
    tra_buffer_free(&wanted);
    tra_buffer_free(&other);
}

static void describe(tra_report *report, const comparison *self)
{
    outcome whole = outcome_of(self);
    int64_t before = whole.before, after = whole.after;
    tra_buffer text = {0};
    if (before != TRA_NULL_INT && after != TRA_NULL_INT) {
        tra_buffer_add_string(&text, "In all: ");
        tra_print_duration(&text, (double)before);
        tra_buffer_add_string(&text, " before, ");
        tra_print_duration(&text, (double)after);
        tra_buffer_add_string(&text, " after");
        if (before) {
            tra_buffer_add_string(&text, after >= before ? " (+" : " (");
            tra_print_fixed(&text, (double)(after - before) * 100 / (double)before, 1);
            tra_buffer_add_string(&text, "%)");
        }
        tra_buffer_add_byte(&text, '.');
    }
    if (self->options->fail_above >= 0)
        tra_buffer_add_string(&text, whole.is_exceeded ? " The limit on growth is exceeded."
                                                       : " Growth is within the limit.");
    const tra_column *key = &self->tables[AFTER]->columns[0];
    if (self->options->fail_above >= 0 && whole.is_exceeded && whole.largest.time &&
        !tra_column_is_null(key, whole.largest.row)) {
        tra_buffer_add_string(&text, " What grew most is ");
        if (key->spec.style == TRA_AS_TEXT)
            tra_buffer_format(&text, "%.200s", key_text(self, AFTER, 0, whole.largest.row).data);
        else
            tra_buffer_format(&text, "%s %" PRId64, key->spec.name,
                              key->integers[whole.largest.row]);
        tra_buffer_add_string(&text, ", by ");
        tra_print_duration(&text, (double)whole.largest.time);
        tra_buffer_add_byte(&text, '.');
        tell_of_renaming(&text, self, whole.largest.row);
    }
    tra_report_add_paragraph(report, &text);
    tra_buffer_free(&text);
}

static tra_table *list_overview(const tra_table_request *request)
{
    static const tra_column_spec columns[] = {
        {"before_ns", TRA_AS_DURATION, TRA_SHOWN},         {"after_ns", TRA_AS_DURATION, TRA_SHOWN},
        {"delta_ns", TRA_AS_DURATION, TRA_SHOWN},          {"ratio", TRA_AS_REAL, TRA_SHOWN},
        {"largest_growth_ns", TRA_AS_DURATION, TRA_SHOWN}, {"exceeded", TRA_AS_NUMBER, TRA_SHOWN}};
    const comparison *self = request->analysis;
    outcome whole = outcome_of(self);
    tra_table *table = TRA_TABLE_OF(columns);
    put_change(table, whole.before, whole.after);
    tra_table_put_int(table, whole.largest.time);
    tra_table_put_int(table, self->options->fail_above < 0 ? TRA_NULL_INT : whole.is_exceeded);
    return table;
}

/* Both are always made: whoever prints the changes also asks whether the limit was exceeded. */
static const tra_table_spec tables[] = {
    {"changes", 0, list_changes, "delta_ns", TRA_LARGEST_CHANGE, TRA_TABLE_ALWAYS_MADE},
    {"overview", 0, list_overview, .traits = TRA_TABLE_ALWAYS_MADE | TRA_TABLE_SORTS_ALONE},
};

const tra_report_spec tra_comparison_report = {tables, TRA_COUNT(tables),
                                               .tolerates_any_sort = true};

static tra_error *fill_report(tra_report *report, tra_plan *plan, comparison *self)
{
    for (size_t i = 0; i < TRA_COUNT(tables); i++)
        tra_plan_build_table(plan, i, self, report);
    tra_diagnostics *diagnostics = &self->inputs[AFTER]->diagnostics;
    TRA_TRY(tra_plan_check_sort(plan, report, diagnostics));
    describe(report, self);
    tra_report_add_section(report, plan->is_sorted ? "Changes" : "Largest changes",
                           tra_table_share(tra_report_find_table(report, "changes")));
    return diagnostics->failed ? tra_error_memory() : NULL;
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

static tra_error *read_keys(comparison *self)
{
    self->build_table = tra_compare_build_table(self->options);
    self->key_count = 1;
    if (self->build_table)
        return tra_pool_count(&self->options->sums)
                   ? tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                                   "sum: a build's %s have no arguments to add up",
                                   self->build_table)
                   : NULL;
    tra_keys keys;
    tra_buffer others = {0};
    tra_buffer_add_string(&others, "; or for builds, and alone, ");
    tra_compare_print_build_keys(&others);
    tra_error *error =
        tra_keys_resolve(&keys, &self->options->by, NULL, tra_buffer_string(&others));
    tra_buffer_free(&others);
    self->key_count = keys.count + keys.is_tree; /* a tree's paths follow its keys */
    return error;
}

static tra_error *choose_side_options(comparison *self)
{
    TRA_TRY(read_keys(self));
    tra_options *side = &self->side_options;
    TRA_TRY(tra_options_copy_some(side, self->options,
                                  self->build_table ? is_for_builds : is_for_summaries));
    return self->build_table ? tra_options_set(side, TRA_OPTION_TABLE, self->build_table)
                             : tra_options_set(side, TRA_OPTION_MERGEABLE, "true");
}

static tra_error *compare(comparison *self, tra_report *report)
{
    tra_plan plan;
    TRA_TRY(tra_plan_init(&plan, &tra_comparison_report, self->options));
    TRA_TRY(choose_side_options(self));
    TRA_TRY(analyze_side(self, BEFORE));
    TRA_TRY(analyze_side(self, AFTER));
    if (self->options->fail_above >= 0 && !self->tables[BEFORE]->row_count &&
        !self->tables[AFTER]->row_count)
        return tra_error_new(
            TRA_ERROR_NO_DATA, TRA_NOWHERE,
            "neither side has anything that passes the filters, so there is no growth to check");
    self->path_column =
        tra_table_find_column(self->tables[BEFORE], self->build_table ? "unit" : "file");
    find_folders(self);
    if (!join_side(self, BEFORE) || !join_side(self, AFTER))
        return tra_error_memory();
    return fill_report(report, &plan, self);
}

tra_error *tra_input_compare(tra_input *before, tra_input *after, const tra_options *options,
                             tra_report **report)
{
    TRA_REQUIRE_OUTPUT(report);
    TRA_REQUIRE(before);
    TRA_REQUIRE(after);
    tra_diagnostics_free(&before->diagnostics);
    tra_diagnostics_free(&after->diagnostics);
    comparison self = {.options = tra_options_or_defaults(options), .inputs = {before, after}};
    tra_report *result = tra_report_new();
    tra_error *error = compare(&self, result);
    tra_options_release(&self.side_options);
    tra_table_free(self.tables[BEFORE]);
    tra_table_free(self.tables[AFTER]);
    tra_pool_free(&self.keys);
    free(self.pairs.items);
    return tra_report_deliver(result, error, report);
}
