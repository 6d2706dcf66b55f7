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

#endif
