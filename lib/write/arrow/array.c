#include "write/arrow/export.h"

#include "base/escape.h"

enum {
    VALIDITY,
    VALUES, /* or a dictionary's offsets */
    BYTES,
    MOST_BUFFERS
};

/* An array's private data. */
typedef struct holding {
    const void *buffers[MOST_BUFFERS];
    void *owned[MOST_BUFFERS];
    tra_table *table;          /* if a buffer is one of its columns */
    struct ArrowArray inner[]; /* the children or the dictionary, then the pointers to them */
} holding;

static void release_array(struct ArrowArray *array)
{
    holding *held = array->private_data;
    for (int64_t i = 0; i < array->n_children + (array->dictionary != NULL); i++)
        if (held->inner[i].release)
            held->inner[i].release(&held->inner[i]);
    for (size_t i = 0; i < MOST_BUFFERS; i++)
        free(held->owned[i]);
    tra_table_free(held->table);
    free(held);
    array->release = NULL;
}

static holding *begin_array(struct ArrowArray *array, size_t length, int64_t buffers, size_t inner)
{
    holding *held =
        calloc(1, sizeof *held + inner * (sizeof *held->inner + sizeof *array->children));
    *array = (struct ArrowArray){.length = (int64_t)length,
                                 .n_buffers = buffers,
                                 .buffers = held ? held->buffers : NULL,
                                 .release = held ? release_array : NULL,
                                 .private_data = held};
    return held;
}

static bool end_array(struct ArrowArray *array, bool ok)
{
    if (!ok && array->release)
        array->release(array);
    return ok;
}

/* Zeroed, and never empty: consumers take a NULL buffer for a missing one. */
static void *add_buffer(holding *held, size_t which, size_t count, size_t size)
{
    held->buffers[which] = held->owned[which] = calloc(count + 1, size);
    if (held->owned[which])
        tra_favor_huge_pages(held->owned[which], count * size);
    return held->owned[which];
}

static bool mark_nulls(const tra_column *column, struct ArrowArray *array)
{
    size_t rows = (size_t)array->length, nulls = 0;
    for (size_t row = 0; row < rows; row++)
        nulls += tra_column_is_null(column, row);
    array->null_count = (int64_t)nulls;
    if (nulls == 0)
        return true;
    uint8_t *bits = add_buffer(array->private_data, VALIDITY, rows / 8, 1);
    for (size_t row = 0; bits && nulls < rows && row < rows; row++)
        bits[row / 8] |= (uint8_t)(!tra_column_is_null(column, row) << row % 8);
    return bits != NULL;
}

/* The values of a dictionary, in order of first use. */
typedef struct dictionary {
    const tra_pool *texts;
    uint32_t *numbers; /* per id in `texts`: its value's number from 1, or 0 if not yet used */
    TRA_VECTOR(tra_text) values;
    size_t bytes;
    tra_buffer scratch;
    tra_pool repaired;            /* the repairs that equal none of `texts` */
    tra_indexes repaired_numbers; /* per id in `repaired` */
} dictionary;

/* Repair can make two texts equal. Gives where the number of the repaired `text` is kept. */
static uint32_t *repair(dictionary *self, tra_text *text)
{
    self->scratch.size = 0;
    tra_escape_utf8(&self->scratch, *text);
    if (self->scratch.failed)
        return NULL;
    uint32_t id = tra_pool_find(self->texts, tra_buffer_text(&self->scratch));
    if (id) {
        *text = tra_pool_text(self->texts, id);
        return &self->numbers[id];
    }
    id = tra_pool_add(&self->repaired, tra_buffer_text(&self->scratch));
    if (!id || !TRA_EXTEND(&self->repaired_numbers, (size_t)id + 1))
        return NULL;
    *text = tra_pool_text(&self->repaired, id);
    return &self->repaired_numbers.items[id];
}

static bool add_value(dictionary *self, uint32_t id)
{
    tra_text text = tra_pool_text(self->texts, id);
    uint32_t *number = tra_utf8_is_valid(text) ? &self->numbers[id] : repair(self, &text);
    if (!number)
        return false;
    if (*number == 0) {
        if (!TRA_PUSH(&self->values, text))
            return false;
        self->bytes += text.size;
        *number = (uint32_t)self->values.count;
    }
    self->numbers[id] = *number;
    return true;
}

static bool export_values(const dictionary *self, struct ArrowArray *array)
{
    holding *held = begin_array(array, self->values.count, 3, 0);
    int64_t *offsets = held ? add_buffer(held, VALUES, self->values.count, sizeof *offsets) : NULL;
    char *bytes = offsets ? add_buffer(held, BYTES, self->bytes, 1) : NULL;
    for (size_t i = 0; bytes && i < self->values.count; i++) {
        tra_text text = self->values.items[i];
        memcpy(bytes + offsets[i], text.data, text.size);
        offsets[i + 1] = offsets[i] + (int64_t)text.size;
    }
    return end_array(array, bytes != NULL);
}

static bool export_text(const tra_column *column, struct ArrowArray *array)
{
    holding *held = array->private_data;
    size_t rows = (size_t)array->length;
    dictionary self = {
        .texts = &column->texts,
        .numbers = calloc((size_t)tra_pool_count(&column->texts) + 1, sizeof *self.numbers)};
    uint32_t *indexes = add_buffer(held, VALUES, rows, sizeof *indexes);
    bool ok = self.numbers && indexes;
    for (size_t row = 0; ok && row < rows; row++) {
        uint32_t id = column->ids[row];
        if (id && TRA_UNLIKELY(!self.numbers[id]))
            ok = add_value(&self, id);
        /* Skipping zeros leaves the pages of a null or constant column untouched. */
        if (self.numbers[id] > 1)
            indexes[row] = self.numbers[id] - 1;
    }
    array->dictionary = &held->inner[0];
    ok = ok && export_values(&self, array->dictionary);
    free(self.numbers);
    free(self.values.items);
    tra_buffer_free(&self.scratch);
    tra_pool_free(&self.repaired);
    free(self.repaired_numbers.items);
    return ok;
}

static bool export_column(const tra_table *table, const tra_column *column,
                          struct ArrowArray *array)
{
    bool is_text = tra_column_type(column) == TRA_TYPE_TEXT;
    holding *held = begin_array(array, table->row_count, 2, is_text);
    if (held && !is_text) {
        held->table = tra_table_share(table);
        held->buffers[VALUES] = column->cells;
    }
    return end_array(array,
                     held && mark_nulls(column, array) && (!is_text || export_text(column, array)));
}

bool tra_arrow_export_table(const tra_table *table, struct ArrowArray *array)
{
    holding *held = begin_array(array, table->row_count, 1, table->column_count);
    bool ok = held != NULL;
    if (ok)
        array->children = (struct ArrowArray **)(held->inner + table->column_count);
    for (size_t i = 0; ok && i < table->column_count; i++) {
        array->children[array->n_children++] = &held->inner[i];
        ok = export_column(table, &table->columns[i], &held->inner[i]);
    }
    return end_array(array, ok);
}
