/* Reads a stream in blocks on several threads, and hands the blocks over in order.
 *
 * The thread that reads a block also prepares it, while it is in that core's cache. Plain bytes are
 * read by all at once; gzip is inflated by one at a time, while the others prepare.
 */
#ifndef TRA_BASE_READ_AHEAD_H
#define TRA_BASE_READ_AHEAD_H

#include "base/source.h"

typedef struct tra_block {
    tra_text text;      /* followed by the plan's padding */
    int64_t offset;     /* among the decompressed bytes */
    int64_t stored_end; /* as tra_stream_position(), once it was read */
    size_t slot;        /* below tra_read_ahead_slots(). No two blocks in use have the same */
    bool is_last;
} tra_block;

typedef struct tra_read_ahead_plan {
    size_t threads; /* with the caller's */
    size_t block_bytes;
    size_t padding; /* zero bytes */
    void (*prepare)(void *context, const tra_block *block);
    void *context;
} tra_read_ahead_plan;

typedef struct tra_read_ahead tra_read_ahead;

enum {
    /* Enough that no thread waits while another is briefly held up. */
    TRA_SLOTS_PER_THREAD = 4
};

static inline size_t tra_read_ahead_slots(size_t threads)
{
    return TRA_SLOTS_PER_THREAD * threads;
}

/* Takes over the reading of `stream`, which has given `offset` bytes, until it is closed. The
 * source must be no pipe, on which a thread could wait for ever. */
TRA_CHECKED tra_error *tra_read_ahead_open(tra_stream *stream, int64_t offset,
                                           tra_read_ahead_plan plan, tra_read_ahead **ahead);

/* Gives back the block before, which must not be the last. Rather than wait for the next, the
 * calling thread reads and prepares others. */
TRA_CHECKED tra_error *tra_read_ahead_next(tra_read_ahead *ahead, tra_block *block);

void tra_read_ahead_close(tra_read_ahead *ahead);

#endif
