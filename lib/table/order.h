/* Sorting, cutting and projecting tables. Like the calls that build one, these accept NULL and
 * leave failure to tra_table_status(). */
#ifndef TRA_TABLE_ORDER_H
#define TRA_TABLE_ORDER_H

#include "table/table.h"

typedef enum tra_direction {
    TRA_ASCENDING,
    TRA_DESCENDING,
    TRA_LARGEST_CHANGE, /* descending by absolute value */
} tra_direction;

/* The column that the option "sort" means, or -1. Text shows "self_ns" as "self", so either will
 * do. */
int tra_table_find_sort_column(const tra_table *table, const char *name);

/* How "sort" orders by a column: text rising, numbers falling. */
static inline tra_direction tra_column_direction(const tra_column *column)
{
    return tra_column_type(column) == TRA_TYPE_TEXT ? TRA_ASCENDING : TRA_DESCENDING;
}

/* The rows in order of one column, nulls last. Ties go by the bytes of the text columns and then by
 * the other columns, left to right, so the order never depends on how the rows arrived. Free the
 * result; NULL on failure. */
uint32_t *tra_table_sorted_rows(tra_table *table, const char *column, tra_direction direction);

void tra_table_sort(tra_table *table, const char *column, tra_direction direction);

/* Sorts and cuts, in linear time when `top` is small. */
void tra_table_sort_top(tra_table *table, const char *column, tra_direction direction, int64_t top);

/* Keeps only these rows, in this order. */
void tra_table_keep_rows(tra_table *table, const uint32_t *rows, size_t count);

/* Keeps the first `top` rows; 0 keeps all. */
void tra_table_cut(tra_table *table, int64_t top);

/* A new table of the named columns, which end with NULL, all shown, and of the first `top` rows. */
tra_table *tra_table_select(const tra_table *table, const char *const *columns, int64_t top);

/* A new table of the `count` rows that are largest in a column, in their present order. Of a tree,
 * it leaves out those whose parents are not among them. */
tra_table *tra_table_largest(const tra_table *table, size_t column, size_t count);

#endif
