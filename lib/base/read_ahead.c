#include "base/read_ahead.h"

#include "base/workers.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct slot {
    char *bytes;
    tra_block block;
    tra_error *error;
    bool is_in_use, is_ready;
} slot;

/* Blocks are numbered in the order of the stream. Each thread reads into slots of its own, whose
 * memory then stays in its cache. */
struct tra_read_ahead {
    tra_read_ahead_plan plan;
    tra_stream *stream;
    int64_t first_offset;
    bool is_gzip;
    tra_workers workers;

    pthread_mutex_t lock; /* guards what follows, and each slot's flags */
    pthread_cond_t changed;
    size_t claimed, handed_over;
    slot **by_number; /* the blocks in use, modulo `slot_count` */
    slot *held;       /* by the caller */
    bool is_inflating, has_last, is_closing;

    size_t slot_count;
    slot slots[];
};

static tra_error *read_block(tra_read_ahead *self, slot *into)
{
    tra_block *block = &into->block;
    size_t capacity = self->plan.block_bytes, size = 0;
    if (!into->bytes && !(into->bytes = malloc(capacity + self->plan.padding)))
        return tra_error_memory();
    for (size_t got = 1; got && size < capacity; size += got)
        TRA_TRY(self->is_gzip
                    ? tra_stream_read(self->stream, into->bytes + size, capacity - size, &got)
                    : tra_stream_read_at(self->stream, block->offset + (int64_t)size,
                                         into->bytes + size, capacity - size, &got));
    memset(into->bytes + size, 0, self->plan.padding);
    block->text = (tra_text){into->bytes, size};
    block->is_last = size < capacity;
    block->stored_end =
        self->is_gzip ? tra_stream_position(self->stream) : block->offset + (int64_t)size;
    return NULL;
}

static slot *free_slot(tra_read_ahead *self, size_t worker)
{
    for (size_t i = 0; i < TRA_SLOTS_PER_THREAD; i++)
        if (!self->slots[worker * TRA_SLOTS_PER_THREAD + i].is_in_use)
            return &self->slots[worker * TRA_SLOTS_PER_THREAD + i];
    return NULL;
}

/* Called with the lock held, which it lets go of meanwhile. It waits if there is nothing to do. */
static void work_or_wait(tra_read_ahead *self, size_t worker)
{
    slot *own = free_slot(self, worker);
    if (self->has_last || self->is_inflating || !own) {
        pthread_cond_wait(&self->changed, &self->lock);
        return;
    }
    size_t number = self->claimed++;
    self->by_number[number % self->slot_count] = own;
    own->is_in_use = true;
    self->is_inflating = self->is_gzip;
    pthread_mutex_unlock(&self->lock);

    own->block =
        (tra_block){.offset = self->first_offset + (int64_t)(number * self->plan.block_bytes),
                    .slot = (size_t)(own - self->slots),
                    .is_last = true};
    own->error = read_block(self, own);
    if (self->is_gzip || own->block.is_last) {
        pthread_mutex_lock(&self->lock);
        self->is_inflating = false;
        self->has_last |= own->block.is_last;
        pthread_mutex_unlock(&self->lock);
        pthread_cond_broadcast(&self->changed);
    }
    if (!own->error)
        self->plan.prepare(self->plan.context, &own->block);

    pthread_mutex_lock(&self->lock);
    own->is_ready = true;
    pthread_cond_broadcast(&self->changed);
}

static void work_until_closed(void *context, size_t worker)
{
    tra_read_ahead *self = context;
    pthread_mutex_lock(&self->lock);
    while (!self->is_closing && !self->has_last)
        work_or_wait(self, worker);
    pthread_mutex_unlock(&self->lock);
}

tra_error *tra_read_ahead_open(tra_stream *stream, int64_t offset, tra_read_ahead_plan plan,
                               tra_read_ahead **ahead)
{
    size_t slot_count = tra_read_ahead_slots(plan.threads);
    tra_read_ahead *self = *ahead =
        calloc(1, sizeof *self + slot_count * (sizeof(slot) + sizeof(slot *)));
    if (!self)
        return tra_error_memory();
    *self = (tra_read_ahead){.plan = plan,
                             .stream = stream,
                             .first_offset = offset,
                             .is_gzip = tra_stream_is_gzip(stream),
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .changed = PTHREAD_COND_INITIALIZER,
                             .by_number = (slot **)(self->slots + slot_count),
                             .slot_count = slot_count};
    tra_workers_start(&self->workers, plan.threads - 1, work_until_closed, self);
    return NULL;
}

tra_error *tra_read_ahead_next(tra_read_ahead *ahead, tra_block *block)
{
    pthread_mutex_lock(&ahead->lock);
    if (ahead->held)
        ahead->held->is_in_use = ahead->held->is_ready = false;
    pthread_cond_broadcast(&ahead->changed);
    size_t number = ahead->handed_over++;
    while (number == ahead->claimed || !ahead->by_number[number % ahead->slot_count]->is_ready)
        work_or_wait(ahead, 0);
    slot *next = ahead->held = ahead->by_number[number % ahead->slot_count];
    pthread_mutex_unlock(&ahead->lock);
    *block = next->block;
    tra_error *error = next->error;
    next->error = NULL;
    return error;
}

void tra_read_ahead_close(tra_read_ahead *ahead)
{
    if (!ahead)
        return;
    pthread_mutex_lock(&ahead->lock);
    ahead->is_closing = true;
    pthread_cond_broadcast(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    tra_workers_join(&ahead->workers);
    for (size_t i = 0; i < ahead->slot_count; i++) {
        free(ahead->slots[i].bytes);
        tra_error_free(ahead->slots[i].error);
    }
    pthread_cond_destroy(&ahead->changed);
    pthread_mutex_destroy(&ahead->lock);
    free(ahead);
}
