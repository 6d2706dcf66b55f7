/* A table held in memory and ordered by its first column, since the files have no useful indexes.
 *
 * A row is an array of cells, one per column of its query and then one for all of its arguments.
 * Integers are stored as they are; the functions below read the other types.
 */
#ifndef TRA_FORMATS_SQLITE_INDEX_H
#define TRA_FORMATS_SQLITE_INDEX_H

#include "formats/sqlite/rows.h"

typedef struct tra_db_index {
    TRA_VECTOR(int64_t) cells;
    size_t width, count;
    tra_pool texts;
} tra_db_index;

/* Fills a zeroed index from unopened rows, leaving out those with no key. Free it in any case. */
TRA_CHECKED tra_error *tra_db_index_load(tra_db_index *index, tra_db_rows *rows);

/* The first row with this key, or NULL. */
const int64_t *tra_db_index_find(const tra_db_index *index, int64_t key);

static inline const int64_t *tra_db_index_row(const tra_db_index *index, size_t number)
{
    return index->cells.items + number * index->width;
}

/* The next row with the same key, or NULL. */
static inline const int64_t *tra_db_index_next(const tra_db_index *index, const int64_t *row)
{
    const int64_t *next = row + index->width;
    return next < index->cells.items + index->cells.count && next[0] == row[0] ? next : NULL;
}

/* Absent for a NULL row. */
static inline tra_text tra_db_index_text(const tra_db_index *index, const int64_t *row,
                                         size_t column)
{
    return tra_pool_text(&index->texts, row ? (uint32_t)row[column] : 0);
}

/* The packed arguments; absent for a NULL row. */
static inline tra_text tra_db_index_arguments(const tra_db_index *index, const int64_t *row)
{
    return tra_db_index_text(index, row, index->width - 1);
}

static inline double tra_db_index_real(const int64_t *row, size_t column)
{
    double value;
    memcpy(&value, &row[column], sizeof value);
    return value;
}

void tra_db_index_release(tra_db_index *index);

#endif
