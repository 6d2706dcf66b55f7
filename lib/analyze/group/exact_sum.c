/* The reals are a two's complement number of WORDS words, least first, wide enough to hold any 2^64
 * doubles. */
#include "analyze/group/exact_sum.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    WORDS = 35,
    /* The place of the units' bit, which leaves room for the mantissa of the least double. */
    POINT = 18 * 64,
    MANTISSA_BITS = 53,
    WORD_DIGITS = 16,
};

/* Adds `value` times 2^(64 * word). */
static void add_at(uint64_t *words, size_t word, tra_int128 value)
{
    for (; value && word < WORDS; word++) {
        bool carries = __builtin_add_overflow(words[word], (uint64_t)value, &words[word]);
        value = (value >> 64) + carries;
    }
}

static bool make_reals(tra_exact_sum *sum)
{
    if (!sum->reals)
        sum->reals = calloc(WORDS, sizeof *sum->reals);
    return sum->reals != NULL;
}

bool tra_exact_sum_add_real(tra_exact_sum *sum, double value)
{
    if (!make_reals(sum))
        return false;
    int exponent;
    int64_t mantissa = (int64_t)ldexp(frexp(value, &exponent), MANTISSA_BITS);
    int place = POINT + exponent - MANTISSA_BITS;
    add_at(sum->reals, (size_t)place / 64, mantissa * ((tra_int128)1 << place % 64));
    sum->has_terms = true;
    return true;
}

bool tra_exact_sum_merge(tra_exact_sum *into, const tra_exact_sum *from)
{
    if (from->reals && !make_reals(into))
        return false;
    for (size_t i = 0; from->reals && i < WORDS; i++)
        add_at(into->reals, i, from->reals[i]);
    /* Only digits that we did not write could make this wrap. */
    into->integers = (tra_int128)((tra_uint128)into->integers + (tra_uint128)from->integers);
    into->has_terms |= from->has_terms;
    return true;
}

double tra_exact_sum_as_real(const tra_exact_sum *sum)
{
    uint64_t words[WORDS] = {0};
    if (sum->reals)
        memcpy(words, sum->reals, sizeof words);
    add_at(words, POINT / 64, sum->integers);
    bool is_negative = words[WORDS - 1] >> 63;
    for (size_t i = 0; is_negative && i < WORDS; i++)
        words[i] = ~words[i];
    add_at(words, 0, is_negative);
    int top = WORDS - 1;
    while (top > 1 && !words[top])
        top--;
    /* The words below matter only in breaking a tie, for which one bit can stand. */
    tra_uint128 leading = (tra_uint128)words[top] << 64 | words[top - 1];
    for (int i = 0; i < top - 1; i++)
        leading |= words[i] != 0;
    double size = ldexp((double)leading, 64 * (top - 1) - POINT);
    return is_negative ? -size : size;
}

void tra_exact_sum_print(tra_buffer *out, const tra_exact_sum *sum)
{
    tra_buffer_format(out, "%016" PRIx64 "%016" PRIx64, (uint64_t)(sum->integers >> 64),
                      (uint64_t)sum->integers);
    for (size_t i = 0; sum->reals && i < WORDS; i++)
        tra_buffer_format(out, "%016" PRIx64, sum->reals[i]);
}

bool tra_exact_sum_parse(tra_exact_sum *sum, tra_text digits, bool *failed)
{
    static const char hex[] = "0123456789abcdef";
    uint64_t words[2 + WORDS] = {0};
    bool has_reals = digits.size == TRA_COUNT(words) * WORD_DIGITS;
    if (!has_reals && digits.size != (size_t)2 * WORD_DIGITS)
        return false;
    for (size_t i = 0; i < digits.size; i++) {
        const char *digit = memchr(hex, digits.data[i], sizeof hex - 1);
        if (!digit)
            return false;
        words[i / WORD_DIGITS] = words[i / WORD_DIGITS] << 4 | (unsigned)(digit - hex);
    }
    tra_exact_sum parsed = {(tra_int128)((tra_uint128)words[0] << 64 | words[1]),
                            has_reals ? words + 2 : NULL, true};
    *failed |= !tra_exact_sum_merge(sum, &parsed);
    return !*failed;
}

void tra_exact_sum_release(tra_exact_sum *sum)
{
    free(sum->reals);
    *sum = (tra_exact_sum){0};
}
