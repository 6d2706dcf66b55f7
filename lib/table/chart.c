#include "table/chart.h"

#include "table/table.h"

static uint32_t number_of(const tra_table *table, const char *name)
{
    return name ? (uint32_t)(tra_table_find_column(table, name) + 1) : 0;
}

static const char *name_of(const tra_table *table, uint32_t number)
{
    return number ? table->columns[number - 1].spec.name : NULL;
}

void tra_table_set_chart(tra_table *table, const tra_chart_spec *spec)
{
    if (!table)
        return;
    tra_chart chart = {spec->kind};
    for (size_t i = 0; i < TRA_CHART_WIDTH; i++) {
        chart.values[i] = number_of(table, spec->values[i]);
        if (i && chart.values[i - 1] && chart.values[i] == number_of(table, spec->inner))
            chart.inner = chart.values[i];
        chart.keys[i] = number_of(table, spec->keys[i]);
        if (spec->keys[i] && !chart.keys[i])
            chart.kind = TRA_CHART_BARS;
    }
    if (chart.kind == TRA_CHART_CHANGE && !chart.values[1])
        chart.kind = TRA_CHART_BARS;
    table->chart = chart.values[0] ? chart : (tra_chart){0};
}

void tra_table_chart_order(tra_table *table, const char *column)
{
    int index = table && column && !table->chart.kind ? tra_table_find_column(table, column) : -1;
    if (index >= 0 && table->columns[index].spec.style > TRA_AS_NUMBER)
        TRA_SET_CHART(table, TRA_CHART_BARS, {column});
}

void tra_table_inherit_chart(tra_table *table, const tra_table *from, bool has_every_row)
{
    const tra_chart *chart = &from->chart;
    tra_chart_spec spec = {chart->kind, .inner = name_of(from, chart->inner)};
    for (size_t i = 0; i < TRA_CHART_WIDTH; i++) {
        spec.values[i] = name_of(from, chart->values[i]);
        spec.keys[i] = name_of(from, chart->keys[i]);
    }
    if (tra_chart_is_picture(chart) && !has_every_row)
        spec.kind = TRA_CHART_BARS;
    tra_table_set_chart(table, &spec);
}
