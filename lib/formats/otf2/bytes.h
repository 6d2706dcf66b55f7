/* What the anchor and the chunks of an archive's other files have in common. */
#ifndef TRA_FORMATS_OTF2_BYTES_H
#define TRA_FORMATS_OTF2_BYTES_H

#include "base/common.h"

#define TRA_OTF2_MAGIC "OTF2"

enum {
    TRA_OTF2_MAGIC_AT = 2, /* in the anchor */
    TRA_OTF2_END_OF_FILE = 2,
    TRA_OTF2_CHUNK_START = 3,
    TRA_OTF2_BIG_ENDIAN = 0x23,
    TRA_OTF2_LITTLE_ENDIAN = 0x42,
};

/* Whether two bytes are the start of a chunk, and its byte order. */
static inline bool tra_otf2_starts_chunk(const uint8_t *at)
{
    return at[0] == TRA_OTF2_CHUNK_START &&
           (at[1] == TRA_OTF2_LITTLE_ENDIAN || at[1] == TRA_OTF2_BIG_ENDIAN);
}

/* An unsigned number of up to eight bytes. */
static inline uint64_t tra_otf2_number(const uint8_t *at, size_t size, bool is_big_endian)
{
    if (size == sizeof(uint64_t)) {
        uint64_t whole;
        memcpy(&whole, at, sizeof whole);
        bool is_native = is_big_endian == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
        return is_native ? whole : __builtin_bswap64(whole);
    }
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | at[is_big_endian ? i : size - 1 - i];
    return value;
}

#endif
