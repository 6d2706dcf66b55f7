/* Numbers to and from text, exactly and whatever the locale. Parsers take the whole text or fail,
 * and never give TRA_NULL_INT. */
#ifndef TRA_BASE_NUMBER_H
#define TRA_BASE_NUMBER_H

#include "base/buffer.h"

/* Digits with an optional sign. */
TRA_CHECKED bool tra_parse_int(tra_text text, int64_t *value);

/* A decimal number, with optional fraction and exponent, times 10^scale, rounded to the nearest
 * integer (halves away from zero) without passing through a double. */
TRA_CHECKED bool tra_parse_scaled(tra_text text, int scale, int64_t *value);

/* A finite decimal number. */
TRA_CHECKED bool tra_parse_real(tra_text text, double *value);

/* "5ms", "1.5 s" or bare nanoseconds. */
TRA_CHECKED bool tra_parse_duration(tra_text text, int64_t *nanoseconds);

/* The same in thousandths of a nanosecond. */
TRA_CHECKED bool tra_parse_picoseconds(tra_text text, int64_t *picoseconds);

/* A double holds every integer up to this one. */
#define TRA_LARGEST_EXACT_INT (INT64_C(1) << 53)

void tra_print_int(tra_buffer *out, int64_t value);
void tra_print_wide_int(tra_buffer *out, tra_int128 value);

/* Enough digits to read back as the same finite double. */
void tra_print_real(tra_buffer *out, double value);

void tra_print_fixed(tra_buffer *out, double value, int decimals);

/* For people: "1.23 ms". */
void tra_print_duration(tra_buffer *out, double nanoseconds);

/* For people: "1.23 MiB". */
void tra_print_bytes(tra_buffer *out, double bytes);

static TRA_ALWAYS_INLINE uint64_t tra_little_endian_word(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

/* One to eight digits at once, since a loop over them would mispredict its end. Anything else among
 * them sets bits in `faults`. Eight bytes must be readable. */
static TRA_ALWAYS_INLINE uint64_t tra_read_digits(const char *at, size_t count, uint64_t *faults)
{
    uint64_t digits = (tra_little_endian_word(at) ^ TRA_EACH_BYTE('0')) << (64 - 8 * count);
    *faults |= (digits | (digits + TRA_EACH_BYTE(0x80 - 10))) & TRA_EACH_BYTE(0x80);
    /* Each product adds a multiple of every group of digits to its neighbour. */
    uint64_t pairs = (digits * (10 << 8 | 1) >> 8) & UINT64_C(0x00FF00FF00FF00FF);
    uint64_t fours = (pairs * (100 << 16 | 1) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
    return fours * (UINT64_C(10000) << 32 | 1) >> 32;
}

#endif
