/* Moves values between two processes of one release, as printable text.
 *
 * One function describes a structure for both directions: each call writes its value when saving,
 * and gives back what it read when loading. Failure waits for the end.
 */
#ifndef TRA_BASE_TRANSFER_H
#define TRA_BASE_TRANSFER_H

#include "base/buffer.h"
#include "base/pool.h"

typedef struct tra_transfer {
    bool is_loading;
    tra_buffer bytes; /* what is saved so far; when loading, the latest text */
    tra_text rest;    /* to be loaded */
    bool is_invalid;  /* numbers then load as 0 */
    bool failed;      /* out of memory */
} tra_transfer;

/* To save, start with a zeroed one. This ends its `bytes` with a checksum. */
void tra_transfer_seal(tra_transfer *self);

/* One that loads `text`, which must outlast it. It is invalid if the checksum is wrong. */
tra_transfer tra_transfer_loading(tra_text text);

static inline bool tra_transfer_is_ok(const tra_transfer *self)
{
    return !self->is_invalid && !self->failed && !self->bytes.failed;
}

tra_int128 tra_transfer_number(tra_transfer *self, tra_int128 value);

/* A number below `limit`. */
uint32_t tra_transfer_index(tra_transfer *self, uint32_t index, size_t limit);

/* How many items follow, each of which has at least one value. */
size_t tra_transfer_count(tra_transfer *self, size_t count);

/* It may be absent. Loaded text lasts until the next. */
tra_text tra_transfer_text(tra_transfer *self, tra_text text);

/* Every string of a pool. Loading adds them, and `ids` then maps each saved id to the new one. */
void tra_transfer_pool(tra_transfer *self, tra_pool *pool, tra_indexes *ids);

/* An id of a pool that has been transferred. */
uint32_t tra_transfer_id(tra_transfer *self, uint32_t id, const tra_indexes *ids);

void tra_transfer_release(tra_transfer *self);

/* These take a field of any integer type. Loading sets it; adds to it; or keeps the larger. */
#define TRA_TRANSFER(self, field) ((field) = (__typeof__(field))tra_transfer_number(self, field))
#define TRA_TRANSFER_SUM(self, field)                                                              \
    ((field) = (__typeof__(field))(((self)->is_loading ? (tra_int128)(field) : 0) +                \
                                   tra_transfer_number(self, field)))
#define TRA_TRANSFER_MAX(self, field)                                                              \
    ((field) = (__typeof__(field))tra_transfer_larger(self, field))

tra_int128 tra_transfer_larger(tra_transfer *self, tra_int128 value);

/* Loops with `item` over a vector's items when saving, and over new, zeroed ones when loading. */
#define TRA_TRANSFER_EACH(self, vector, item)                                                      \
    for (size_t at_ = (self)->is_loading ? (vector)->count : 0,                                    \
                end_ = at_ + tra_transfer_count(self, (vector)->count);                            \
         at_ < end_ && !((self)->failed |= !TRA_EXTEND(vector, end_)) &&                           \
         tra_transfer_is_ok(self) && ((item) = &(vector)->items[at_]);                             \
         at_++)

#endif
