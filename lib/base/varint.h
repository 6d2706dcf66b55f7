/* Unsigned integers in seven bits a byte, least first, as protobuf writes them. */
#ifndef TRA_BASE_VARINT_H
#define TRA_BASE_VARINT_H

#include "base/common.h"

enum {
    TRA_LONGEST_VARINT = 10
};

/* Writes to memory that the caller has reserved, and returns the new end. */
static TRA_ALWAYS_INLINE char *tra_varint_put(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    return at;
}

/* Reads what tra_varint_put() wrote. It checks nothing, so it is not for input. */
static inline uint64_t tra_varint_take(const char **at)
{
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
        unsigned char byte = (unsigned char)*(*at)++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
}

/* A difference, taken modulo 2^64, in the form that is short whatever its sign; and back. */
static inline uint64_t tra_zigzag(uint64_t difference)
{
    return difference << 1 ^ (0 - (difference >> 63));
}

static inline uint64_t tra_unzigzag(uint64_t value)
{
    return value >> 1 ^ (0 - (value & 1));
}

/* The same for input, which stops at `end`. Returns the new position; NULL if the number is cut
 * off or too long. */
static TRA_ALWAYS_INLINE const char *tra_varint_read(const char *at, const char *end,
                                                     uint64_t *value)
{
    if (TRA_LIKELY(at != end && (unsigned char)*at < 0x80)) {
        *value = (unsigned char)*at;
        return at + 1;
    }
    uint64_t sum = 0;
    for (int shift = 0; at != end && shift < 64; shift += 7) {
        unsigned char byte = (unsigned char)*at++;
        sum |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            *value = sum;
            return at;
        }
    }
    return NULL;
}

#endif
