/* Two inputs compared: each is summarised, or reported on as a build, and the rows are joined. */
#include "analyze/build/saved.h"
#include "analyze/group/names.h"
#include "analyze/reports.h"
#include "analyze/summary/summary.h"
#include "base/glob.h"
#include "base/number.h"
#include "base/paths.h"
#include "base/text.h"
#include "read/job.h"
#include "table/top.h"

#include <traceanalysis/analysis.h>

#include <inttypes.h>

enum side {
    BEFORE,
    AFTER,
    SIDES
};

/* One entry of either side or both. A figure is 0 on a side that lacks it, and null if unknown. */
typedef struct pair {
    uint32_t rows[SIDES]; /* or TRA_NONE */
    int64_t times[SIDES], counts[SIDES];
    int64_t outer_times[SIDES]; /* which like the whole count recursion once */
} pair;

typedef struct comparison {
    const tra_options *options;
    tra_options side_options;            /* what each side is analysed with */
    const char *build_key, *build_table; /* or NULL for a summary */
    tra_input *inputs[SIDES];
    tra_source *saved[SIDES]; /* a build's report, in place of the build */
    tra_table *tables[SIDES];
    size_t key_count; /* the leading columns of both */
    tra_pool keys;
    TRA_VECTOR(pair) pairs; /* per key */
    int64_t wholes[SIDES];  /* the time that the entries take in all; null if unknown */
    int64_t whole_counts[SIDES];
} comparison;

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

static bool is_of(const comparison *self, const char *build_table)
{
    return self->build_table && strcmp(self->build_table, build_table) == 0;
}

static bool measures_counts(const comparison *self)
{
    return self->options->measure == TRA_MEASURE_COUNT;
}

static bool has_limit(const comparison *self)
{
    return tra_options_given(self->options, TRA_OPTION_FAIL_ABOVE);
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

static tra_error *read_side(comparison *self, enum side side)
{
    if (self->saved[side])
        return tra_saved_report_read(self->saved[side], self->build_table,
                                     &self->inputs[side]->diagnostics, &self->tables[side]);
    if (!self->build_table)
        return tra_input_summarize(self->inputs[side], &self->side_options, &self->tables[side]);
    tra_report *report;
    TRA_TRY(tra_input_analyze_build(self->inputs[side], &self->side_options, &report));
    tra_error *error = tra_report_get_table(report, self->build_table, &self->tables[side]);
    tra_report_free(report);
    return error;
}

static void rename_key(tra_table *table, size_t column, size_t row, tra_text name)
{
    table->columns[column].ids[row] = tra_pool_add(&table->columns[column].texts, name);
    table->failed |= table->columns[column].texts.failed;
}

static tra_error *analyze_side(comparison *self, enum side side)
{
    TRA_TRY(read_side(self, side));
    const tra_options *options = self->options;
    tra_table *table = self->tables[side];
    tra_buffer mapped = {0};
    for (size_t i = 0; tra_pool_count(&options->path_map) && i < self->key_count; i++)
        for (size_t row = 0; table->columns[i].spec.style == TRA_AS_TEXT && row < table->row_count;
             row++)
            rename_key(table, i, row,
                       tra_path_map(&mapped, &options->path_map,
                                    tra_column_text(&table->columns[i], row)));
    table->failed |= mapped.failed;
    tra_buffer_free(&mapped);
    bool chooses = tra_pool_count(&options->names) || tra_pool_count(&options->excluded);
    return self->build_table && chooses ? keep_named(self, side) : tra_table_status(table);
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

/* The folder that is all of a side; absent if it is something else. */
static tra_text folder_of(const tra_input *input)
{
    struct stat status;
    const char *path = input->entries.count == 1 ? input->entries.items[0].path : NULL;
    return tra_text_of(path && stat(path, &status) == 0 && S_ISDIR(status.st_mode) ? path : NULL);
}

/* Names a side's files from its folder down. Gives whether it is a single file instead. A build
 * folder's report has named its units so already. */
static bool drop_folder(comparison *self, enum side side, size_t column)
{
    tra_table *table = self->tables[side];
    const tra_column *paths = &table->columns[column];
    tra_text folder = folder_of(self->inputs[side]);
    size_t common = common_folder(paths, table->row_count);
    bool is_one_file = table->row_count && !folder.data && !self->saved[side];
    if (self->build_table && (folder.data || self->saved[side]))
        return false;
    if (folder.data && common && tra_text_starts_with(tra_column_text(paths, 0), folder))
        common = (size_t)tra_min((int64_t)common,
                                 (int64_t)folder.size + !tra_text_ends_with(folder, TRA_TEXT("/")));
    for (size_t row = 0; row < table->row_count; row++) {
        rename_key(table, column, row, tra_text_after(tra_column_text(paths, row), common));
        is_one_file &= paths->ids[row] == paths->ids[0];
    }
    return is_one_file;
}

/* The two sides' folders differ by design. Two single files stand for each other, whatever they are
 * called. */
static tra_error *match_paths(comparison *self)
{
    tra_table *before = self->tables[BEFORE], *after = self->tables[AFTER];
    int column = tra_table_find_column(before, self->build_table ? "unit" : "file");
    if (column < 0 || (size_t)column >= self->key_count)
        return NULL;
    bool are_single = drop_folder(self, BEFORE, (size_t)column);
    are_single &= drop_folder(self, AFTER, (size_t)column);
    for (size_t row = 0; are_single && row < before->row_count; row++)
        rename_key(before, (size_t)column, row, tra_column_text(&after->columns[column], 0));
    return tra_error_first(tra_table_status(before), tra_table_status(after));
}

/* An integer key gives its bytes. */
static tra_text key_text(const comparison *self, enum side side, size_t column, size_t row)
{
    const tra_column *keys = &self->tables[side]->columns[column];
    return keys->spec.style == TRA_AS_TEXT ? tra_column_text(keys, row)
                                           : TRA_KEY(keys->integers[row]);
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
static int64_t whole_of(const comparison *self, enum side side)
{
    const tra_table *table = self->tables[side];
    if (self->build_table)
        return sum_of(table, tra_pool_count(&self->options->names) ? "outer_ns" : "self_ns");
    int64_t covered = sum_of(table, "covered_ns");
    return covered ? covered : sum_of(table, "self_ns"); /* only overlays were chosen */
}

/* `ids` has the key of each row. Several rows have one where "path-map" made their names equal. */
static void add_figures(comparison *self, enum side side, const uint32_t *ids)
{
    static const char *const measures[] = {"total_ns", "self_ns", "outer_ns", "total_ns"};
    const tra_table *table = self->tables[side];
    const int64_t *times = times_of(table, measures[self->options->measure]);
    const int64_t *outer_times = times_of(table, "outer_ns");
    /* A unit's count is of Clang's events, and unless that is measured a unit counts as one. */
    int counts =
        is_of(self, "units") && !measures_counts(self) ? -1 : tra_table_find_column(table, "count");
    for (size_t row = 0; row < table->row_count; row++) {
        pair *entry = &self->pairs.items[ids[row] - 1];
        int64_t count = counts < 0 ? 1 : table->columns[counts].integers[row];
        entry->rows[side] = (uint32_t)row;
        add_figure(&entry->times[side], times[row]);
        add_figure(&entry->outer_times[side], outer_times[row]);
        add_figure(&entry->counts[side], count);
        add_figure(&self->whole_counts[side], count);
    }
    self->wholes[side] = whole_of(self, side);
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
    }
    if (ok && id_of_row.items)
        add_figures(self, side, id_of_row.items);
    free(id_of_row.items);
    tra_buffer_free(&key);
    return ok;
}

static int64_t growth_of(const int64_t figures[SIDES])
{
    return figures[BEFORE] == TRA_NULL_INT || figures[AFTER] == TRA_NULL_INT
               ? TRA_NULL_INT
               : figures[AFTER] - figures[BEFORE];
}

/* What the limit is on. */
static int64_t checked_growth(const comparison *self, const pair *entry)
{
    return growth_of(measures_counts(self) ? entry->counts : entry->outer_times);
}

static const int64_t *checked_wholes(const comparison *self)
{
    return measures_counts(self) ? self->whole_counts : self->wholes;
}

/* A part of the limit that is not set is negative, and so is exceeded by any growth. */
static bool exceeds(const comparison *self, int64_t growth)
{
    tra_option_limit limit = self->options->fail_above;
    return has_limit(self) && growth > 0 &&
           growth > (measures_counts(self) ? limit.count : limit.time) &&
           (double)growth > limit.share * (double)tra_max(checked_wholes(self)[BEFORE], 0);
}

static void put_change(tra_table *table, const int64_t figures[SIDES])
{
    int64_t growth = growth_of(figures);
    tra_table_put_int(table, figures[BEFORE]);
    tra_table_put_int(table, figures[AFTER]);
    tra_table_put_int(table, growth);
    tra_table_put_real(table, growth != TRA_NULL_INT && figures[BEFORE]
                                  ? (double)figures[AFTER] / (double)figures[BEFORE]
                                  : NAN);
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
    tra_visibility of_times = measures_counts(self) ? TRA_HIDDEN : TRA_SHOWN;
    tra_visibility of_counts = measures_counts(self) ? TRA_SHOWN : TRA_SPARE;
    const tra_column_spec figures[] = {
        {"before_ns", TRA_AS_DURATION, of_times},
        {"after_ns", TRA_AS_DURATION, of_times},
        {"delta_ns", TRA_AS_DURATION, of_times},
        {"ratio", TRA_AS_REAL, of_times},
        {"before_count", TRA_AS_COUNT, of_counts},
        {"after_count", TRA_AS_COUNT, of_counts},
        {"status", TRA_AS_TEXT, TRA_SHOWN},
        {"delta_count", TRA_AS_COUNT, measures_counts(self) ? TRA_SHOWN : TRA_HIDDEN},
        {"exceeded", TRA_AS_NUMBER, TRA_HIDDEN}};
    size_t sums = tra_pool_count(&self->options->sums), count = 0;
    tra_column_spec *specs =
        calloc(self->key_count + TRA_COUNT(figures) + SIDES * sums, sizeof *specs);
    if (!specs)
        return NULL;
    bool is_tree = tra_table_find_column(self->tables[BEFORE], "stack") >= 0;
    for (; count < self->key_count; count++) {
        tra_column_spec key = self->tables[BEFORE]->columns[count].spec;
        specs[count] =
            (tra_column_spec){self->build_table ? self->build_key : key.name, key.style,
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

static tra_table *list_pairs(const comparison *self, bool only_failures)
{
    tra_table *table = new_changes(self);
    for (size_t i = 0; i < self->pairs.count; i++) {
        const pair *entry = &self->pairs.items[i];
        bool is_exceeded = exceeds(self, checked_growth(self, entry));
        if (only_failures && !is_exceeded)
            continue;
        enum side known = entry->rows[BEFORE] == TRA_NONE ? AFTER : BEFORE;
        for (size_t column = 0; column < self->key_count; column++)
            tra_table_put_cell(table, self->tables[known], entry->rows[known], column);
        put_change(table, entry->times);
        tra_table_put_int(table, entry->counts[BEFORE]);
        tra_table_put_int(table, entry->counts[AFTER]);
        tra_table_put_string(table, known == AFTER                   ? "new"
                                    : entry->rows[AFTER] == TRA_NONE ? "gone"
                                                                     : NULL);
        tra_table_put_int(table, growth_of(entry->counts));
        tra_table_put_int(table, has_limit(self) ? is_exceeded : TRA_NULL_INT);
        put_sums(table, self, entry->rows);
    }
    return table;
}

static tra_table *list_changes(const tra_table_request *request)
{
    return list_pairs(request->analysis, false);
}

static tra_table *list_failures(const tra_table_request *request)
{
    return list_pairs(request->analysis, true);
}

/* What cannot be measured must not pass a check. */
static bool is_exceeded(const comparison *self)
{
    int64_t growth = growth_of(checked_wholes(self));
    bool fails = growth == TRA_NULL_INT || exceeds(self, growth);
    for (size_t i = 0; !fails && i < self->pairs.count; i++)
        fails = exceeds(self, checked_growth(self, &self->pairs.items[i]));
    return fails;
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

static void print_figure(tra_buffer *text, const comparison *self, int64_t figure)
{
    if (measures_counts(self))
        tra_print_int(text, figure);
    else
        tra_print_duration(text, (double)figure);
}

/* "NAME, by 2 s" */
static void print_growth(tra_buffer *text, const comparison *self, const pair *entry)
{
    const tra_table *table = self->tables[AFTER];
    size_t row = entry->rows[AFTER];
    for (size_t i = 0; i < self->key_count; i++) {
        const tra_column *key = &table->columns[i];
        tra_buffer_add_string(text, i ? " / " : "");
        if (tra_column_is_null(key, row))
            tra_buffer_format(text, "(no %s)", key->spec.name);
        else if (key->spec.style == TRA_AS_TEXT)
            tra_buffer_add_text(text, tra_text_head(tra_column_text(key, row), 200));
        else
            tra_buffer_format(text, "%s %" PRId64, key->spec.name, key->integers[row]);
    }
    tra_buffer_add_string(text, ", by ");
    print_figure(text, self, checked_growth(self, entry));
}

static inline bool grew_more(const void *context, uint32_t a, uint32_t b)
{
    const comparison *self = context;
    return checked_growth(self, &self->pairs.items[a]) >
           checked_growth(self, &self->pairs.items[b]);
}

/* In words, since "top" cuts every table. */
static void describe_growth(tra_buffer *text, const comparison *self)
{
    uint32_t *order = tra_top_indexes(self->pairs.count, 0, grew_more, self);
    text->failed |= !order;
    for (size_t i = 0; order && i < self->pairs.count; i++) {
        const pair *entry = &self->pairs.items[order[i]];
        int64_t growth = checked_growth(self, entry);
        if (i ? !exceeds(self, growth) : growth <= 0)
            break;
        tra_buffer_add_string(text, i == 0   ? " What grew most is "
                                    : i == 1 ? " Also over the limit:\n  "
                                             : "\n  ");
        print_growth(text, self, entry);
        tra_buffer_add_byte(text, '.');
        if (i == 0)
            tell_of_renaming(text, self, entry->rows[AFTER]);
    }
    free(order);
}

static void describe(tra_report *report, const comparison *self)
{
    int64_t before = checked_wholes(self)[BEFORE], after = checked_wholes(self)[AFTER];
    tra_buffer text = {0};
    if (before != TRA_NULL_INT && after != TRA_NULL_INT) {
        tra_buffer_add_string(&text, "In all: ");
        print_figure(&text, self, before);
        tra_buffer_add_string(&text, measures_counts(self) ? " events before, " : " before, ");
        print_figure(&text, self, after);
        tra_buffer_add_string(&text, " after");
        if (before) {
            tra_buffer_add_string(&text, after >= before ? " (+" : " (");
            tra_print_fixed(&text, (double)(after - before) * 100 / (double)before, 1);
            tra_buffer_add_string(&text, "%)");
        }
        tra_buffer_add_byte(&text, '.');
    } else {
        tra_buffer_add_string(&text,
                              "The whole cannot be measured, as some entry lacks its figure.");
    }
    if (has_limit(self) && is_exceeded(self)) {
        tra_buffer_add_string(&text, " The limit on growth is exceeded.");
        describe_growth(&text, self);
    } else if (has_limit(self)) {
        tra_buffer_add_string(&text, " Growth is within the limit.");
    }
    tra_report_add_paragraph(report, &text);
    tra_buffer_free(&text);
}

static tra_table *list_overview(const tra_table_request *request)
{
    const comparison *self = request->analysis;
    tra_visibility of_counts = measures_counts(self) ? TRA_SHOWN : TRA_HIDDEN;
    const tra_column_spec columns[] = {{"before_ns", TRA_AS_DURATION, TRA_SHOWN},
                                       {"after_ns", TRA_AS_DURATION, TRA_SHOWN},
                                       {"delta_ns", TRA_AS_DURATION, TRA_SHOWN},
                                       {"ratio", TRA_AS_REAL, TRA_SHOWN},
                                       {"largest_growth_ns", TRA_AS_DURATION, TRA_SHOWN},
                                       {"exceeded", TRA_AS_NUMBER, TRA_SHOWN},
                                       {"before_count", TRA_AS_COUNT, of_counts},
                                       {"after_count", TRA_AS_COUNT, of_counts}};
    int64_t largest = 0;
    for (size_t i = 0; i < self->pairs.count; i++)
        largest = tra_max(largest, growth_of(self->pairs.items[i].outer_times));
    tra_table *table = TRA_TABLE_OF(columns);
    put_change(table, self->wholes);
    tra_table_put_int(table, largest);
    tra_table_put_int(table, has_limit(self) ? is_exceeded(self) : TRA_NULL_INT);
    tra_table_put_int(table, self->whole_counts[BEFORE]);
    tra_table_put_int(table, self->whole_counts[AFTER]);
    return table;
}

/* Two are always made: whoever prints the changes also asks whether the limit was exceeded. */
#define TABLES_IN_ORDER_OF(column)                                                                 \
    {                                                                                              \
        {"changes", 0, list_changes, column, TRA_LARGEST_CHANGE, TRA_TABLE_ALWAYS_MADE},           \
            {"overview", 0, list_overview,                                                         \
             .traits = TRA_TABLE_ALWAYS_MADE | TRA_TABLE_SORTS_ALONE},                             \
            {"failures",                                                                           \
             0,                                                                                    \
             list_failures,                                                                        \
             column,                                                                               \
             TRA_DESCENDING,                                                                       \
             TRA_TABLE_SORTS_ALONE | TRA_TABLE_UNCUT,                                              \
             .option = TRA_OPTION_FAIL_ABOVE},                                                     \
    }

static const tra_table_spec tables[] = TABLES_IN_ORDER_OF("delta_ns");
static const tra_table_spec tables_of_counts[] = TABLES_IN_ORDER_OF("delta_count");

const tra_report_spec tra_comparison_report = {tables, TRA_COUNT(tables),
                                               .tolerates_any_sort = true};
static const tra_report_spec report_of_counts = {tables_of_counts, TRA_COUNT(tables_of_counts),
                                                 .tolerates_any_sort = true};

/* The name of an entry that only this side has; otherwise absent. */
static tra_text lone_name(const comparison *self, size_t entry, enum side side)
{
    const uint32_t *rows = self->pairs.items[entry].rows;
    return rows[!side] == TRA_NONE ? key_text(self, side, self->key_count - 1, rows[side])
                                   : TRA_NO_TEXT;
}

/* Cuts two names down to the folders in which they differ. False unless both are left with one. */
static bool find_prefixes(tra_text names[SIDES])
{
    size_t same = 0;
    while (names[BEFORE].size && names[AFTER].size &&
           tra_text_equals(tra_path_base(names[BEFORE]), tra_path_base(names[AFTER]))) {
        if (names[BEFORE].size == 1 || names[AFTER].size == 1)
            return false;
        for (enum side side = BEFORE; side < SIDES; side++)
            names[side] = tra_path_folder(names[side]);
        same++;
    }
    for (enum side side = BEFORE; side < SIDES; side++) {
        const char *space =
            names[side].size ? memrchr(names[side].data, ' ', names[side].size) : NULL;
        names[side] =
            tra_text_after(names[side], space ? (size_t)(space + 1 - names[side].data) : 0);
    }
    return same && names[BEFORE].size && names[AFTER].size &&
           !tra_text_equals(names[BEFORE], names[AFTER]);
}

/* Two checkouts have different paths. Then most of what is gone is new again in another folder. The
 * system's headers stay, and may be most of all entries, so those are not counted. */
static bool suggest_path_map(const comparison *self, tra_diagnostics *diagnostics)
{
    if (self->tables[BEFORE]->columns[self->key_count - 1].spec.style != TRA_AS_TEXT)
        return true;
    tra_pool bases = {0};
    tra_indexes new_entries = {0}; /* per base */
    bool ok = true;
    for (uint32_t i = 0; ok && i < self->pairs.count; i++)
        ok = tra_pool_add(&bases, tra_path_base(lone_name(self, i, AFTER))) <= new_entries.count ||
             TRA_PUSH(&new_entries, i);
    tra_text example[SIDES] = {{0}};
    size_t gone = 0, moved = 0;
    for (size_t i = 0; ok && new_entries.items && i < self->pairs.count; i++) {
        tra_text names[SIDES] = {lone_name(self, i, BEFORE)};
        if (!tra_text_contains(names[BEFORE], TRA_TEXT("/")))
            continue;
        gone++;
        uint32_t base = tra_pool_find(&bases, tra_path_base(names[BEFORE]));
        names[AFTER] = base ? lone_name(self, new_entries.items[base - 1], AFTER) : TRA_NO_TEXT;
        if (find_prefixes(names) && (moved++ == 0 || names[BEFORE].size < example[BEFORE].size))
            memcpy(example, names, sizeof names);
    }
    if (2 * moved > gone)
        tra_warn(
            diagnostics, TRA_DIAGNOSTIC_PATHS_DIFFER, TRA_NOWHERE,
            "most paths that are gone are new in another folder; if the sides are two checkouts, "
            "set 'path-map' to %.*s=%.*s",
            (int)example[BEFORE].size, example[BEFORE].data, (int)example[AFTER].size,
            example[AFTER].data);
    ok &= !bases.failed;
    tra_pool_free(&bases);
    free(new_entries.items);
    return ok;
}

static tra_error *fill_report(tra_report *report, tra_plan *plan, comparison *self)
{
    for (size_t i = 0; i < TRA_COUNT(tables); i++)
        tra_plan_build_table(plan, i, self, report);
    tra_diagnostics *diagnostics = &self->inputs[AFTER]->diagnostics;
    TRA_TRY(tra_plan_check_sort(plan, report, diagnostics));
    describe(report, self);
    tra_report_add_section(report, plan->is_sorted ? "Changes" : "Largest changes",
                           tra_table_share(tra_report_find_table(report, "changes")));
    bool ok = suggest_path_map(self, diagnostics);
    return ok && !diagnostics->failed && !self->inputs[BEFORE]->diagnostics.failed
               ? NULL
               : tra_error_memory();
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
    self->build_key = self->build_table ? tra_pool_text(&self->options->by, 1).data : NULL;
    self->key_count = 1;
    const tra_source *saved = self->saved[self->saved[BEFORE] ? BEFORE : AFTER];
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
    if (is_of(self, "groups"))
        TRA_TRY(tra_options_set(side, TRA_OPTION_BY, self->build_key));
    if ((self->saved[BEFORE] || self->saved[AFTER]) && tra_options_have_filters(side))
        return tra_error_new(
            TRA_ERROR_ARGUMENT, TRA_NOWHERE,
            "a saved report has no spans to filter; only 'name' and 'exclude' apply");
    return self->build_table ? tra_options_set(side, TRA_OPTION_TABLE, self->build_table)
                             : tra_options_set(side, TRA_OPTION_MERGEABLE, "true");
}

static tra_error *check_limit(const comparison *self)
{
    tra_option_limit limit = self->options->fail_above;
    if (measures_counts(self) ? limit.time >= 0 : limit.count >= 0)
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "fail-above: %s",
                             measures_counts(self)
                                 ? "a count is limited by a percentage, or by such as 500events"
                                 : "a limit in events needs 'measure' to be count");
    return NULL;
}

/* Clang leaves out short events, so how many there are varies with the machine's load. Only its
 * totals are steady, and those are by unit. */
static tra_error *check_counts(const comparison *self, enum side side)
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
    if (is_of_clang && side == AFTER)
        tra_warn(&self->inputs[AFTER]->diagnostics, TRA_DIAGNOSTIC_UNSTEADY_COUNTS, TRA_NOWHERE,
                 "these counts vary between identical compiles, as Clang leaves out short events; "
                 "those by unit do not");
    return NULL;
}

static tra_error *compare(comparison *self, tra_report *report)
{
    tra_plan plan;
    TRA_TRY(tra_plan_init(&plan, measures_counts(self) ? &report_of_counts : &tra_comparison_report,
                          self->options));
    TRA_TRY(check_limit(self));
    for (enum side side = BEFORE; side < SIDES; side++)
        TRA_TRY(tra_saved_report_open(self->inputs[side], &self->saved[side]));
    TRA_TRY(choose_side_options(self));
    TRA_TRY(analyze_side(self, BEFORE));
    TRA_TRY(analyze_side(self, AFTER));
    if (has_limit(self) && !self->tables[BEFORE]->row_count && !self->tables[AFTER]->row_count)
        return tra_error_new(
            TRA_ERROR_NO_DATA, TRA_NOWHERE,
            "neither side has anything that passes the filters, so there is no growth to check");
    TRA_TRY(match_paths(self));
    if (!join_side(self, BEFORE) || !join_side(self, AFTER))
        return tra_error_memory();
    for (enum side side = BEFORE; measures_counts(self) && side < SIDES; side++)
        TRA_TRY(check_counts(self, side));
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
    tra_source_release(self.saved[BEFORE]);
    tra_source_release(self.saved[AFTER]);
    tra_pool_free(&self.keys);
    free(self.pairs.items);
    return tra_report_deliver(result, error, report);
}
