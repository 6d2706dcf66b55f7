/* Ordering and pruning the rows of a call tree. */
#include "analyze/summary/summary.h"

static int64_t *column_of(tra_table *table, const char *name)
{
    return table->columns[tra_table_find_column(table, name)].integers;
}

/* Keeps these rows in this order, and numbers them afresh. `places` is room for a number per row.
 */
static void keep(tra_table *table, const uint32_t *rows, size_t count, uint32_t *places)
{
    for (size_t i = 0; i < count; i++)
        places[rows[i]] = (uint32_t)i;
    tra_table_keep_rows(table, rows, count);
    int64_t *ids = column_of(table, "id"), *parents = column_of(table, "parent_id");
    for (size_t i = 0; !table->failed && i < count; i++) {
        ids[i] = (int64_t)i;
        if (parents[i] != TRA_NULL_INT)
            parents[i] = places[parents[i]];
    }
}

/* Turns `ranked`, the rows best first, into tree order with each row's children best first. */
static void order_as_tree(tra_table *table, uint32_t *ranked, uint32_t *sizes, uint32_t *places)
{
    size_t count = table->row_count;
    const int64_t *parents = column_of(table, "parent_id");
    for (size_t row = count; row-- > 0;) {
        sizes[row]++;
        if (parents[row] != TRA_NULL_INT)
            sizes[parents[row]] += sizes[row];
    }
    /* First each row's distance after its parent, with `used` counting what a parent has given out.
     */
    uint32_t *used = sizes + count, used_by_roots = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = ranked[i];
        uint32_t *given = parents[row] == TRA_NULL_INT ? &used_by_roots : &used[parents[row]];
        places[row] = *given;
        *given += sizes[row];
    }
    for (uint32_t row = 0; row < count; row++) {
        if (parents[row] != TRA_NULL_INT)
            places[row] += places[parents[row]] + 1;
        ranked[places[row]] = row;
    }
}

/* Turns `ranked` into the rows to keep, in their present order, and returns their number. */
static size_t choose_top(tra_table *table, uint32_t *ranked, size_t top, uint32_t *is_chosen)
{
    const int64_t *parents = column_of(table, "parent_id");
    memset(is_chosen, 0, table->row_count * sizeof *is_chosen);
    size_t count = 0;
    for (size_t i = 0; i < table->row_count && count < top; i++) {
        for (int64_t row = ranked[i]; row != TRA_NULL_INT && !is_chosen[row]; row = parents[row]) {
            is_chosen[row] = true;
            count++;
        }
    }
    count = 0;
    for (uint32_t row = 0; row < table->row_count && count < top; row++)
        if (is_chosen[row])
            ranked[count++] = row;
    return count;
}

void tra_arrange_tree(tra_table *table, const char *sort, tra_direction direction, int64_t top)
{
    size_t count = table->row_count;
    table->depth_column = tra_table_find_column(table, "depth");
    uint32_t *room = calloc(3 * count + 1, sizeof *room);
    uint32_t *ranked = room ? tra_table_sorted_rows(table, sort, direction) : NULL;
    table->failed |= !ranked;
    if (ranked) {
        order_as_tree(table, ranked, room + count, room);
        keep(table, ranked, count, room);
    }
    free(ranked);
    ranked =
        room && top && (size_t)top < count ? tra_table_sorted_rows(table, sort, direction) : NULL;
    if (ranked) {
        size_t kept = choose_top(table, ranked, (size_t)top, room);
        keep(table, ranked, kept, room);
        table->omitted_rows = count - kept;
    }
    free(ranked);
    free(room);
}
