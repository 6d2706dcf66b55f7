/* Moves values between two processes of one release, as printable text.
 *
 * One function describes a structure for both directions: each call writes its value when saving,
 * and gives back what it read when loading. Failure waits for the end.
 */
#ifndef TRA_BASE_SERIAL_H
#define TRA_BASE_SERIAL_H

#include "base/buffer.h"
#include "base/pool.h"

typedef struct tra_serial {
    bool is_loading;
    tra_buffer bytes; /* what is saved so far; when loading, the latest text */
    tra_text rest;    /* to be loaded */
    bool is_invalid;  /* numbers then load as 0 */
    bool failed;      /* out of memory */
} tra_serial;

/* To save, start with a zeroed one. This ends its `bytes` with a checksum. */
void tra_serial_seal(tra_serial *self);

/* One that loads `text`, which must outlast it. It is invalid if the checksum is wrong. */
tra_serial tra_serial_loading(tra_text text);

static inline bool tra_serial_is_ok(const tra_serial *self)
{
    return !self->is_invalid && !self->failed && !self->bytes.failed;
}

tra_int128 tra_serial_number(tra_serial *self, tra_int128 value);

/* A number below `limit`. */
uint32_t tra_serial_index(tra_serial *self, uint32_t index, size_t limit);

/* How many items follow, each of which has at least one value. */
size_t tra_serial_count(tra_serial *self, size_t count);

/* It may be absent. Loaded text lasts until the next. */
tra_text tra_serial_text(tra_serial *self, tra_text text);

/* Every string of a pool. Loading adds them, and `ids` then maps each saved id to the new one. */
void tra_serial_pool(tra_serial *self, tra_pool *pool, tra_indexes *ids);

/* An id of a pool that has been saved or loaded. */
uint32_t tra_serial_id(tra_serial *self, uint32_t id, const tra_indexes *ids);

void tra_serial_release(tra_serial *self);

/* These take a field of any integer type. Loading sets it; adds to it; or keeps the larger. */
#define TRA_SERIAL(self, field) ((field) = (__typeof__(field))tra_serial_number(self, field))
#define TRA_SERIAL_SUM(self, field)                                                                \
    ((field) = (__typeof__(field))(((self)->is_loading ? (tra_int128)(field) : 0) +                \
                                   tra_serial_number(self, field)))
#define TRA_SERIAL_MAX(self, field) ((field) = (__typeof__(field))tra_serial_larger(self, field))

tra_int128 tra_serial_larger(tra_serial *self, tra_int128 value);

/* Loops with `item` over a vector's items when saving, and over new, zeroed ones when loading. */
#define TRA_SERIAL_EACH(self, vector, item)                                                        \
    for (size_t at_ = (self)->is_loading ? (vector)->count : 0,                                    \
                end_ = at_ + tra_serial_count(self, (vector)->count);                              \
         at_ < end_ && !((self)->failed |= !TRA_EXTEND(vector, end_)) && tra_serial_is_ok(self) && \
         ((item) = &(vector)->items[at_]);                                                         \
         at_++)

#endif
