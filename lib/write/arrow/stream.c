/* Arrow streams over a table or a reader. */
#include "write/arrow/export.h"

#include "analyze/events/reader.h"

#include <errno.h>

typedef struct batches {
    tra_table *table;   /* gives the schema; without a reader, also the rows */
    tra_reader *reader; /* or NULL */
    tra_batch_fn on_batch;
    void *context;
    bool has_ended;
    tra_error *error; /* ends the stream for good */
} batches;

static int errno_of(const tra_error *error)
{
    switch (tra_error_code(error)) {
    case TRA_OK:
        return 0;
    case TRA_ERROR_MEMORY:
        return ENOMEM;
    case TRA_ERROR_CANCELLED:
        return ECANCELED;
    case TRA_ERROR_NOT_FOUND:
    case TRA_ERROR_IO:
        return tra_error_errno(error) ? tra_error_errno(error) : EIO;
    default:
        return EINVAL;
    }
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema)
{
    batches *self = stream->private_data;
    if (tra_arrow_describe_table(self->table, schema))
        return 0;
    self->error = tra_error_first(self->error, tra_error_memory());
    return ENOMEM;
}

static tra_error *cancelled(void)
{
    return tra_error_new(TRA_ERROR_CANCELLED, TRA_NOWHERE, "cancelled");
}

static tra_error *read_and_tell(batches *self, tra_table **batch)
{
    if (self->reader->is_export_cancelled)
        return cancelled();
    tra_error *error = tra_reader_next_table(self->reader, batch);
    self->has_ended = *batch == NULL;
    bool must_stop = self->on_batch && self->on_batch(self->context, self->has_ended);
    return must_stop && !error ? cancelled() : error;
}

static tra_error *read_batch(batches *self, tra_table **batch)
{
    if (!self->reader) {
        *batch = self->table->row_count ? tra_table_share(self->table) : NULL;
        self->has_ended = true;
        return NULL;
    }
    pthread_mutex_lock(&self->reader->export_lock);
    tra_error *error = read_and_tell(self, batch);
    pthread_mutex_unlock(&self->reader->export_lock);
    return error;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *array)
{
    batches *self = stream->private_data;
    tra_table *batch = NULL;
    *array = (struct ArrowArray){0};
    if (!self->error && !self->has_ended)
        self->error = read_batch(self, &batch);
    if (!self->error && batch && !tra_arrow_export_table(batch, array))
        self->error = tra_error_memory();
    tra_table_free(batch);
    return errno_of(self->error);
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
    const batches *self = stream->private_data;
    return self->error ? tra_error_message(self->error) : NULL;
}

static void release_stream(struct ArrowArrayStream *stream)
{
    batches *self = stream->private_data;
    tra_table_free(self->table);
    tra_reader_free(self->reader);
    tra_error_free(self->error);
    free(self);
    stream->release = NULL;
}

/* Takes `table`, which is NULL when out of memory. */
static batches *begin_stream(tra_table *table, struct ArrowArrayStream *stream)
{
    batches *self = table ? calloc(1, sizeof *self) : NULL;
    if (!self) {
        tra_table_free(table);
        return NULL;
    }
    self->table = table;
    *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, self};
    return self;
}

tra_error *tra_table_export_arrow(const tra_table *table, struct ArrowArrayStream *stream)
{
    TRA_REQUIRE(stream);
    *stream = (struct ArrowArrayStream){0};
    TRA_REQUIRE(table);
    return begin_stream(tra_table_share(table), stream) ? NULL : tra_error_memory();
}

tra_error *tra_reader_export_arrow(tra_reader *reader, tra_batch_fn on_batch, void *context,
                                   struct ArrowArrayStream *stream)
{
    TRA_REQUIRE(stream);
    *stream = (struct ArrowArrayStream){0};
    TRA_REQUIRE(reader);
    if (tra_reader_is_exported(reader))
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "the reader is exported already");
    batches *self = begin_stream(tra_reader_empty_table(reader), stream);
    if (!self)
        return tra_error_memory();
    self->reader = tra_reader_share(reader);
    self->reader->is_export_cancelled = false;
    self->on_batch = on_batch;
    self->context = context;
    return NULL;
}

void tra_reader_cancel_export(tra_reader *reader)
{
    if (!reader)
        return;
    pthread_mutex_lock(&reader->export_lock);
    reader->is_export_cancelled = true;
    pthread_mutex_unlock(&reader->export_lock);
}

int32_t tra_reader_is_exported(const tra_reader *reader)
{
    return reader && atomic_load(&reader->references) > 1;
}
