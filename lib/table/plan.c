#include "table/plan.h"

#include "base/nearest.h"

void tra_report_spec_list(tra_buffer *out, const tra_report_spec *spec)
{
    for (size_t i = 0; i < spec->count; i++)
        tra_buffer_add_item(out, spec->tables[i].name);
}

static const tra_table_spec *find_table(const tra_report_spec *spec, const char *name)
{
    for (size_t i = 0; i < spec->count; i++)
        if (strcmp(spec->tables[i].name, name) == 0)
            return &spec->tables[i];
    return NULL;
}

static tra_error *refuse_table(const tra_report_spec *spec, const char *name)
{
    tra_buffer names = {0};
    tra_report_spec_list(&names, spec);
    return tra_error_with_choices(tra_text_of(name), &names, "table: '%s' is not one of", name);
}

static bool lacks_option(const tra_table_spec *table, const tra_options *options)
{
    return table->option && !tra_options_given(options, table->option);
}

static bool is_wanted(const tra_plan *plan, const tra_table_spec *table)
{
    if (lacks_option(table, plan->options))
        return false;
    if (plan->chosen)
        return table == plan->chosen || (table->traits & TRA_TABLE_ALWAYS_MADE);
    return !(plan->is_digest_only && (table->traits & TRA_TABLE_NOT_IN_DIGEST));
}

tra_error *tra_plan_init(tra_plan *plan, const tra_report_spec *spec, const tra_options *options)
{
    *plan =
        (tra_plan){.spec = spec,
                   .options = options,
                   .is_digest_only = tra_options_want_digest(options),
                   .digest_rows = tra_options_given(options, TRA_OPTION_TOP) ? options->top
                                                                             : spec->digest_rows};
    if (options->table && !plan->is_digest_only) {
        plan->chosen = find_table(spec, options->table);
        if (!plan->chosen)
            return refuse_table(spec, options->table);
        if (lacks_option(plan->chosen, options))
            return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                                 "the table '%s' needs the option '%s'", options->table,
                                 plan->chosen->option);
    }
    for (size_t i = 0; i < spec->count; i++) {
        if (is_wanted(plan, &spec->tables[i])) {
            plan->wanted |= UINT64_C(1) << i;
            plan->needs |= spec->tables[i].needs;
        }
    }
    return NULL;
}

bool tra_plan_wants(const tra_plan *plan, const char *name)
{
    const tra_table_spec *table = find_table(plan->spec, name);
    return table && (plan->wanted >> (table - plan->spec->tables) & 1);
}

tra_row_order tra_request_order(const tra_table_request *request, const tra_table *table)
{
    const tra_table_spec *spec = request->spec;
    int index = request->sort ? tra_table_find_sort_column(table, request->sort) : -1;
    if (index < 0)
        return (tra_row_order){spec->order, spec->direction, request->top};
    const tra_column *column = &table->columns[index];
    return (tra_row_order){column->spec.name, tra_column_direction(column), request->top};
}

tra_table *tra_request_build(const tra_table_request *request)
{
    tra_table *table = request->spec->build(request);
    tra_row_order order = tra_request_order(request, table);
    int sorted = request->sort ? tra_table_find_sort_column(table, request->sort) : -1;
    if (sorted >= 0)
        table->columns[sorted].spec.visibility = TRA_SHOWN;
    else if (request->spec->traits & TRA_TABLE_UNCUT)
        order.top = 0;
    if (request->spec->chart.kind)
        tra_table_set_chart(table, &request->spec->chart);
    tra_table_chart_order(table, order.column);
    if (order.column)
        tra_table_sort_top(table, order.column, order.direction, order.top);
    else
        tra_table_cut(table, order.top);
    return table;
}

static bool takes_sort(const tra_plan *plan, const tra_table_spec *table)
{
    return plan->chosen ? table == plan->chosen : !(table->traits & TRA_TABLE_SORTS_ALONE);
}

void tra_plan_build_table(tra_plan *plan, size_t index, void *analysis, tra_report *report)
{
    if (!(plan->wanted >> index & 1))
        return;
    const tra_table_spec *spec = &plan->spec->tables[index];
    const char *sort = takes_sort(plan, spec) ? plan->options->sort : NULL;
    tra_table *table =
        tra_request_build(&(tra_table_request){analysis, spec, sort, plan->options->top});
    plan->is_sorted |= sort && tra_table_find_sort_column(table, sort) >= 0;
    tra_report_add_table(report, spec->name, table);
    if (report && !report->failed) {
        report->title = plan->spec->title;
        report->tables.items[report->tables.count - 1].caption = spec->caption;
    }
}

/* The columns that "sort" could have named, each once. */
static void list_sort_columns(tra_buffer *out, const tra_plan *plan, const tra_report *report)
{
    tra_pool listed = {0};
    for (size_t i = 0; i < plan->spec->count; i++) {
        const tra_table_spec *spec = &plan->spec->tables[i];
        const tra_table *table = tra_report_find_table(report, spec->name);
        for (size_t at = 0; table && takes_sort(plan, spec) && at < table->column_count; at++)
            tra_pool_add(&listed, tra_text_of(table->columns[at].spec.name));
    }
    for (uint32_t i = 0; i < tra_pool_count(&listed); i++)
        tra_buffer_format_item(out, i, "%s", tra_pool_text(&listed, i + 1).data);
    out->failed |= listed.failed;
    tra_pool_free(&listed);
}

tra_error *tra_plan_check_sort(const tra_plan *plan, const tra_report *report,
                               tra_diagnostics *diagnostics)
{
    if (!report || report->failed)
        return tra_error_memory();
    if (!plan->options->sort || plan->is_sorted)
        return NULL;
    tra_buffer names = {0};
    list_sort_columns(&names, plan, report);
    tra_buffer text = {0};
    tra_buffer_format(&text, "there is no column '%s' to sort by; there are %s%s",
                      plan->options->sort, tra_buffer_string(&names),
                      plan->chosen ? "" : "; a table chosen alone can be sorted by any of its own");
    tra_buffer_add_suggestion(&text, tra_text_of(plan->options->sort), tra_buffer_text(&names));
    text.failed |= names.failed;
    tra_buffer_free(&names);
    const char *message = tra_buffer_string(&text);
    tra_error *error = text.failed ? tra_error_memory() : NULL;
    if (!error && plan->spec->tolerates_any_sort)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_NO_MATCH, TRA_NOWHERE, "%s", message);
    else if (!error)
        error = tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "%s", message);
    tra_buffer_free(&text);
    return error;
}
