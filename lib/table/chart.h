/* What picture suits a table. An analysis names a kind and columns, and a page draws it. */
#ifndef TRA_TABLE_CHART_H
#define TRA_TABLE_CHART_H

#include "base/common.h"

#include <traceanalysis/table.h>

/* Every kind puts a bar in each row. Those from TRA_CHART_COLUMNS on are also a picture. */
typedef enum tra_chart_kind {
    TRA_CHART_NONE,
    TRA_CHART_BARS,    /* the values, end to end */
    TRA_CHART_CHANGE,  /* two values: before beside after */
    TRA_CHART_COLUMNS, /* a stack of the values for each row, in order of the numeric keys */
    TRA_CHART_LINE,    /* the value by the key */
    TRA_CHART_MATRIX,  /* the value by two keys: the row and the column */
    TRA_CHART_PROFILE, /* keys: a bin, its start and its end. Other columns tell its rows apart */
    TRA_CHART_FLAME,   /* keys: a name and its depth, with rows in tree order */
    TRA_CHART_KINDS
} tra_chart_kind;

enum {
    TRA_CHART_WIDTH = 3
};

/* Columns by name. A value's place gives its colour; any but the first may be missing. */
typedef struct tra_chart_spec {
    tra_chart_kind kind;
    const char *values[TRA_CHART_WIDTH], *keys[TRA_CHART_WIDTH];
    const char *inner; /* the value, if any, that is a part of the one before it */
} tra_chart_spec;

/* Columns by their index plus 1, with 0 for none. */
typedef struct tra_chart {
    tra_chart_kind kind;
    uint32_t values[TRA_CHART_WIDTH], keys[TRA_CHART_WIDTH], inner;
} tra_chart;

static inline bool tra_chart_is_picture(const tra_chart *chart)
{
    return chart->kind >= TRA_CHART_COLUMNS;
}

/* Accepts NULL. Without one of its keys a picture becomes bars, and without its first value
 * nothing. */
void tra_table_set_chart(tra_table *table, const tra_chart_spec *spec);

#define TRA_SET_CHART(table, ...) tra_table_set_chart(table, &(tra_chart_spec){__VA_ARGS__})

/* Bars of the column that orders a table, if that is an amount and the table has no chart yet. */
void tra_table_chart_order(tra_table *table, const char *column);

/* Gives a table of some of the rows and columns of `from` what is left of its chart. */
void tra_table_inherit_chart(tra_table *table, const tra_table *from, bool has_every_row);

#endif
