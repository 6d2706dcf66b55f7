#include "analyze/compare/comparison.h"
#include "analyze/group/names.h"
#include "analyze/reports.h"
#include "analyze/summary/summary.h"
#include "base/number.h"
#include "base/text.h"
#include "table/prose.h"
#include "table/top.h"

#include <inttypes.h>

enum {
    LONGEST_NAME = 200
};

static int64_t growth_of(const int64_t figures[TRA_SIDES])
{
    return figures[TRA_BEFORE] == TRA_NULL_INT || figures[TRA_AFTER] == TRA_NULL_INT
               ? TRA_NULL_INT
               : figures[TRA_AFTER] - figures[TRA_BEFORE];
}

/* What the limit is on. */
static int64_t checked_growth(const tra_comparison *self, const tra_pair *entry)
{
    return growth_of(tra_measures_counts(self) ? entry->counts : entry->outer_times);
}

static const int64_t *checked_wholes(const tra_comparison *self)
{
    return tra_measures_counts(self) ? self->whole_counts : self->wholes;
}

/* A part of the limit that is not set is negative, and so is exceeded by any growth. */
static bool exceeds(const tra_comparison *self, int64_t growth)
{
    tra_option_limit limit = self->options->fail_above;
    return tra_has_limit(self) && growth > 0 &&
           growth > (tra_measures_counts(self) ? limit.count : limit.time) &&
           (double)growth > limit.share * (double)tra_max(checked_wholes(self)[TRA_BEFORE], 0);
}

static void put_change(tra_table *table, const int64_t figures[TRA_SIDES])
{
    int64_t growth = growth_of(figures);
    tra_table_put_int(table, figures[TRA_BEFORE]);
    tra_table_put_int(table, figures[TRA_AFTER]);
    tra_table_put_int(table, growth);
    tra_table_put_real(table, growth != TRA_NULL_INT && figures[TRA_BEFORE]
                                  ? (double)figures[TRA_AFTER] / (double)figures[TRA_BEFORE]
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

static tra_table *new_changes(const tra_comparison *self)
{
    tra_visibility of_times = tra_measures_counts(self) ? TRA_HIDDEN : TRA_SHOWN;
    tra_visibility of_counts = tra_measures_counts(self) ? TRA_SHOWN : TRA_SPARE;
    const tra_column_spec figures[] = {
        {"before_ns", TRA_AS_DURATION, of_times},
        {"after_ns", TRA_AS_DURATION, of_times},
        {"delta_ns", TRA_AS_DURATION, of_times},
        {"ratio", TRA_AS_REAL, of_times},
        {"before_count", TRA_AS_COUNT, of_counts},
        {"after_count", TRA_AS_COUNT, of_counts},
        {"status", TRA_AS_TEXT, TRA_SHOWN},
        {"delta_count", TRA_AS_COUNT, tra_measures_counts(self) ? TRA_SHOWN : TRA_HIDDEN},
        {"exceeded", TRA_AS_NUMBER, TRA_HIDDEN}};
    size_t sums = tra_pool_count(&self->options->sums), count = 0;
    tra_column_spec *specs =
        calloc(self->key_count + TRA_COUNT(figures) + TRA_SIDES * sums, sizeof *specs);
    if (!specs)
        return NULL;
    bool is_tree = tra_table_find_column(self->tables[TRA_BEFORE], "stack") >= 0;
    for (; count < self->key_count; count++) {
        tra_column_spec key = self->tables[TRA_BEFORE]->columns[count].spec;
        specs[count] =
            (tra_column_spec){self->build_table ? self->build_key : key.name, key.style,
                              is_tree && strcmp(key.name, "name") == 0 ? TRA_HIDDEN : TRA_SHOWN};
    }
    memcpy(specs + count, figures, sizeof figures);
    count += TRA_COUNT(figures);
    tra_pool names = {0};
    tra_buffer name = {0};
    for (size_t i = 0; i < TRA_SIDES * sums; i++, name.size = 0) {
        const tra_table *summary = self->tables[i % TRA_SIDES];
        specs[count] = summary->columns[first_sum_of(summary) + i / TRA_SIDES].spec;
        tra_buffer_format(&name, "%s_%s", i % TRA_SIDES == TRA_BEFORE ? "before" : "after",
                          specs[count].name);
        specs[count++].name =
            tra_pool_text(&names, tra_pool_add(&names, tra_buffer_text(&name))).data;
    }
    tra_table *table = names.failed || name.failed ? NULL : tra_table_new(specs, count);
    TRA_SET_CHART(table, TRA_CHART_CHANGE,
                  {tra_measures_counts(self) ? "before_count" : "before_ns",
                   tra_measures_counts(self) ? "after_count" : "after_ns"});
    tra_pool_free(&names);
    tra_buffer_free(&name);
    free(specs);
    return table;
}

static void put_sums(tra_table *table, const tra_comparison *self, const uint32_t *rows)
{
    for (size_t i = 0; i < (size_t)TRA_SIDES * tra_pool_count(&self->options->sums); i++) {
        const tra_table *summary = self->tables[i % TRA_SIDES];
        if (rows[i % TRA_SIDES] == TRA_NONE)
            tra_table_put_null(table);
        else
            tra_table_put_cell(table, summary, rows[i % TRA_SIDES],
                               first_sum_of(summary) + i / TRA_SIDES);
    }
}

static tra_table *list_pairs(const tra_comparison *self, bool only_failures)
{
    tra_table *table = new_changes(self);
    for (size_t i = 0; i < self->pairs.count; i++) {
        const tra_pair *entry = &self->pairs.items[i];
        bool is_exceeded = exceeds(self, checked_growth(self, entry));
        if (only_failures && !is_exceeded)
            continue;
        enum tra_compared known = entry->rows[TRA_BEFORE] == TRA_NONE ? TRA_AFTER : TRA_BEFORE;
        for (size_t column = 0; column < self->key_count; column++)
            tra_table_put_cell(table, self->tables[known], entry->rows[known], column);
        put_change(table, entry->times);
        tra_table_put_int(table, entry->counts[TRA_BEFORE]);
        tra_table_put_int(table, entry->counts[TRA_AFTER]);
        tra_table_put_string(table, known == TRA_AFTER                   ? "new"
                                    : entry->rows[TRA_AFTER] == TRA_NONE ? "gone"
                                                                         : NULL);
        tra_table_put_int(table, growth_of(entry->counts));
        tra_table_put_int(table, tra_has_limit(self) ? is_exceeded : TRA_NULL_INT);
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
static bool is_exceeded(const tra_comparison *self)
{
    int64_t growth = growth_of(checked_wholes(self));
    bool fails = growth == TRA_NULL_INT || exceeds(self, growth);
    for (size_t i = 0; !fails && i < self->pairs.count; i++)
        fails = exceeds(self, checked_growth(self, &self->pairs.items[i]));
    return fails;
}

/* If what grew most is new only in its number or signature, says what it was called. */
static void tell_of_renaming(tra_prose *prose, const tra_comparison *self, uint32_t row)
{
    int column = self->build_table ? -1 : tra_table_find_column(self->tables[TRA_AFTER], "name");
    if (column < 0)
        return;
    tra_buffer wanted = {0}, other = {0};
    tra_text name = tra_key_text(self, TRA_AFTER, (size_t)column, row);
    tra_short_name(&wanted, name);
    for (size_t i = 0; i < self->pairs.count; i++) {
        const uint32_t *rows = self->pairs.items[i].rows;
        tra_text gone = rows[TRA_AFTER] == TRA_NONE
                            ? tra_key_text(self, TRA_BEFORE, (size_t)column, rows[TRA_BEFORE])
                            : name;
        if (!tra_text_equals(gone, name) &&
            tra_text_equals(tra_short_name(&other, gone), tra_buffer_text(&wanted))) {
            tra_say_name(prose, " It seems to be ", gone);
            tra_say(prose, " renamed; compare by short_name to match the two.");
            break;
        }
    }
    prose->text.failed |= wanted.failed || other.failed;
    tra_buffer_free(&wanted);
    tra_buffer_free(&other);
}

static void say_figure(tra_prose *prose, const char *words, const tra_comparison *self,
                       int64_t figure)
{
    if (tra_measures_counts(self))
        tra_say_format(prose, "%s%" PRId64, words, figure);
    else
        tra_say_time(prose, words, figure);
}

/* "NAME, by 2 s" */
static void say_growth(tra_prose *prose, const tra_comparison *self, const tra_pair *entry)
{
    const tra_table *table = self->tables[TRA_AFTER];
    size_t row = entry->rows[TRA_AFTER];
    for (size_t i = 0; i < self->key_count; i++) {
        const tra_column *key = &table->columns[i];
        tra_say(prose, i ? " / " : "");
        if (tra_column_is_null(key, row))
            tra_say_format(prose, "(no %s)", key->spec.name);
        else if (key->spec.style == TRA_AS_TEXT)
            tra_say_name(prose, "", tra_column_text(key, row));
        else
            tra_say_format(prose, "%s %" PRId64, key->spec.name, key->integers[row]);
    }
    say_figure(prose, ", by ", self, checked_growth(self, entry));
}

static inline bool grew_more(const void *context, uint32_t a, uint32_t b)
{
    const tra_comparison *self = context;
    return checked_growth(self, &self->pairs.items[a]) >
           checked_growth(self, &self->pairs.items[b]);
}

/* In words, since "top" cuts every table. */
static void describe_growth(tra_prose *prose, const tra_comparison *self)
{
    uint32_t *order = tra_top_indexes(self->pairs.count, 0, grew_more, self);
    prose->text.failed |= !order;
    for (size_t i = 0; order && i < self->pairs.count; i++) {
        const tra_pair *entry = &self->pairs.items[order[i]];
        int64_t growth = checked_growth(self, entry);
        if (i ? !exceeds(self, growth) : growth <= 0)
            break;
        tra_say(prose, i == 0   ? " What grew most is "
                       : i == 1 ? " Also over the limit:\n  "
                                : "\n  ");
        say_growth(prose, self, entry);
        tra_say(prose, ".");
        if (i == 0)
            tell_of_renaming(prose, self, entry->rows[TRA_AFTER]);
    }
    free(order);
}

static void describe(tra_report *report, const tra_comparison *self)
{
    int64_t before = checked_wholes(self)[TRA_BEFORE], after = checked_wholes(self)[TRA_AFTER];
    tra_prose prose = {report, LONGEST_NAME};
    if (before != TRA_NULL_INT && after != TRA_NULL_INT) {
        say_figure(&prose, "In all: ", self, before);
        say_figure(&prose, tra_measures_counts(self) ? " events before, " : " before, ", self,
                   after);
        tra_say(&prose, " after");
        if (before) {
            tra_say_share(&prose, after >= before ? " (+" : " (", after - before, before);
            tra_say(&prose, ")");
        }
        tra_say(&prose, ".");
    } else {
        tra_say(&prose, "The whole cannot be measured, as some entry lacks its figure.");
    }
    if (tra_has_limit(self) && is_exceeded(self)) {
        tra_say(&prose, " The limit on growth is exceeded.");
        describe_growth(&prose, self);
    } else if (tra_has_limit(self)) {
        tra_say(&prose, " Growth is within the limit.");
    }
    tra_end_paragraph(&prose, "");
    tra_prose_release(&prose);
}

static tra_table *list_overview(const tra_table_request *request)
{
    const tra_comparison *self = request->analysis;
    tra_visibility of_counts = tra_measures_counts(self) ? TRA_SHOWN : TRA_HIDDEN;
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
    tra_table_put_int(table, tra_has_limit(self) ? is_exceeded(self) : TRA_NULL_INT);
    tra_table_put_int(table, self->whole_counts[TRA_BEFORE]);
    tra_table_put_int(table, self->whole_counts[TRA_AFTER]);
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
                                               .tolerates_any_sort = true, .title = "Comparison"};
static const tra_report_spec report_of_counts = {tables_of_counts, TRA_COUNT(tables_of_counts),
                                                 .tolerates_any_sort = true, .title = "Comparison"};

const tra_report_spec *tra_comparison_spec(const tra_comparison *self)
{
    return tra_measures_counts(self) ? &report_of_counts : &tra_comparison_report;
}

tra_error *tra_comparison_fill_report(tra_report *report, tra_plan *plan, tra_comparison *self)
{
    for (size_t i = 0; i < TRA_COUNT(tables); i++)
        tra_plan_build_table(plan, i, self, report);
    tra_diagnostics *diagnostics = &self->inputs[TRA_AFTER]->diagnostics;
    TRA_TRY(tra_plan_check_sort(plan, report, diagnostics));
    describe(report, self);
    tra_report_add_section(report, plan->is_sorted ? "Changes" : "Largest changes",
                           tra_table_share(tra_report_find_table(report, "changes")));
    bool ok = tra_comparison_suggest_path_map(self, diagnostics);
    return ok && !diagnostics->failed && !self->inputs[TRA_BEFORE]->diagnostics.failed
               ? NULL
               : tra_error_memory();
}
