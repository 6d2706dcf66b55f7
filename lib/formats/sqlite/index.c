#include "formats/sqlite/index.h"

#include "base/sort.h"

typedef struct loading {
    tra_db_index *index;
    const tra_db_rows *rows;
    tra_buffer arguments;
    bool is_unordered, failed;
} loading;

static int64_t store_cell(tra_db_index *index, enum tra_db_cell_type type, sqlite3_value *cell)
{
    if (type == TRA_DB_INT)
        return tra_db_int(cell);
    if (type != TRA_DB_REAL)
        return tra_pool_add(&index->texts, tra_db_text(cell));
    double real = tra_db_real(cell);
    int64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static void store_row(void *context, sqlite3_value **cells)
{
    loading *self = context;
    tra_db_index *index = self->index;
    const tra_db_query *query = self->rows->query;
    if (index->count == TRA_NONE ||
        !TRA_RESERVE(&index->cells, index->cells.count + index->width)) {
        self->failed = true;
        return;
    }
    int64_t *row = index->cells.items + index->cells.count;
    size_t at = 0;
    for (; query->columns[at].name; at++)
        row[at] = store_cell(index, query->columns[at].type, cells[at]);
    if (query->arguments) {
        self->arguments.size = 0;
        if (self->rows->has_arguments)
            tra_db_pack_arguments(&self->arguments, query->arguments, cells + at);
        row[at] = tra_pool_add(&index->texts, tra_buffer_text(&self->arguments));
    }
    if (row[0] == TRA_NULL_INT)
        return;
    self->is_unordered |= index->count && row[0] < *(row - index->width);
    index->cells.count += index->width;
    index->count++;
}

static bool has_lower_key(const void *index, uint32_t a, uint32_t b)
{
    return *tra_db_index_row(index, a) < *tra_db_index_row(index, b);
}

static bool sort_rows(tra_db_index *index)
{
    uint32_t *order = tra_indexes_up_to(index->count);
    int64_t *cells = order && tra_sort_indexes(order, index->count, has_lower_key, index)
                         ? malloc(index->cells.count * sizeof *cells)
                         : NULL;
    if (cells) {
        for (size_t i = 0; i < index->count; i++)
            memcpy(cells + i * index->width, tra_db_index_row(index, order[i]),
                   index->width * sizeof *cells);
        free(index->cells.items);
        index->cells.items = cells;
        index->cells.capacity = index->cells.count;
    }
    free(order);
    return cells != NULL;
}

tra_error *tra_db_index_load(tra_db_index *index, tra_db_rows *rows)
{
    while (rows->query->columns[index->width].name)
        index->width++;
    index->width += rows->query->arguments != NULL;
    loading self = {.index = index, .rows = rows};
    rows->visit = store_row;
    rows->context = &self;
    tra_error *error = tra_db_rows_read(rows);
    rows->context = NULL;
    if (!error && (self.failed || self.arguments.failed || index->texts.failed ||
                   (self.is_unordered && !sort_rows(index))))
        error = tra_error_memory();
    tra_buffer_free(&self.arguments);
    return error;
}

const int64_t *tra_db_index_find(const tra_db_index *index, int64_t key)
{
    if (index->count == 0)
        return NULL;
    /* Ids mostly count up one by one. */
    uint64_t guess = (uint64_t)key - (uint64_t)index->cells.items[0];
    if (guess < index->count && *tra_db_index_row(index, guess) == key &&
        (guess == 0 || *tra_db_index_row(index, guess - 1) != key))
        return tra_db_index_row(index, guess);
    size_t at;
    TRA_SEARCH(at, 0, index->count, *tra_db_index_row(index, at) < key);
    return at < index->count && *tra_db_index_row(index, at) == key ? tra_db_index_row(index, at)
                                                                    : NULL;
}

void tra_db_index_release(tra_db_index *index)
{
    free(index->cells.items);
    tra_pool_free(&index->texts);
    *index = (tra_db_index){0};
}
