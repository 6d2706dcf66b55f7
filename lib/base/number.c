#include "base/number.h"

#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* Larger exponents overflow or vanish in any case. */
    EXPONENT_CAP = 1000000000,
    /* So many cannot overflow an int64_t. */
    DIGITS_THAT_FIT = 18,
    /* A double is decided by its first 768 digits. */
    REAL_DIGITS = 800,
    LONGEST_REAL = DBL_MAX_10_EXP + 64,
};

/* The number [-]whole.fraction times 10^exponent. */
typedef struct decimal {
    bool negative;
    tra_text whole, fraction;
    int64_t exponent;
} decimal;

static bool take_sign(const char **at, const char *end)
{
    if (*at == end || (**at != '-' && **at != '+'))
        return false;
    return *(*at)++ == '-';
}

static tra_text take_digits(const char **at, const char *end)
{
    const char *first = *at;
    while (*at < end && tra_is_digit(**at))
        ++*at;
    return (tra_text){first, (size_t)(*at - first)};
}

static bool split_decimal(tra_text text, decimal *number)
{
    if (text.size == 0)
        return false;
    const char *at = text.data, *end = at + text.size;
    *number = (decimal){.negative = take_sign(&at, end)};
    number->whole = take_digits(&at, end);
    number->fraction = TRA_TEXT("");
    if (at < end && *at == '.') {
        at++;
        number->fraction = take_digits(&at, end);
    }
    if (at < end && (*at == 'e' || *at == 'E')) {
        at++;
        bool negative = take_sign(&at, end);
        tra_text digits = take_digits(&at, end);
        if (digits.size == 0)
            return false;
        for (size_t i = 0; i < digits.size; i++)
            number->exponent = tra_min(number->exponent * 10 + digits.data[i] - '0', EXPONENT_CAP);
        if (negative)
            number->exponent = -number->exponent;
    }
    return at == end && number->whole.size + number->fraction.size > 0;
}

static int64_t digit_count(const decimal *number)
{
    return (int64_t)(number->whole.size + number->fraction.size);
}

static int digit_at(const decimal *number, int64_t index)
{
    if (index < 0 || index >= digit_count(number))
        return 0;
    size_t at = (size_t)index;
    return (at < number->whole.size ? number->whole.data[at]
                                    : number->fraction.data[at - number->whole.size]) -
           '0';
}

bool tra_parse_scaled(tra_text text, int scale, int64_t *value)
{
    decimal number;
    if (!split_decimal(text, &number))
        return false;
    int64_t point = (int64_t)number.whole.size + number.exponent + scale, magnitude = 0;
    for (int64_t i = 0; i < point && (magnitude || i < digit_count(&number)); i++)
        if (__builtin_mul_overflow(magnitude, 10, &magnitude) ||
            __builtin_add_overflow(magnitude, digit_at(&number, i), &magnitude))
            return false;
    if (__builtin_add_overflow(magnitude, digit_at(&number, point) >= 5 ? 1 : 0, &magnitude))
        return false;
    *value = number.negative ? -magnitude : magnitude;
    return true;
}

bool tra_parse_int(tra_text text, int64_t *value)
{
    if (text.size == 0)
        return false;
    const char *at = text.data, *end = at + text.size;
    bool negative = take_sign(&at, end);
    if (at == end)
        return false;
    int64_t magnitude = 0;
    const char *safe = at + tra_min(end - at, DIGITS_THAT_FIT);
    if (safe - at >= (ptrdiff_t)sizeof(uint64_t)) {
        /* Times are long. The digits before their last eight are read as one word, or two. */
        uint64_t faults = 0, digits = 0;
        for (size_t count = (size_t)(safe - at - 1) % 8 + 1; at < safe; at += count, count = 8)
            digits = digits * 100000000 + tra_read_digits(at, count, &faults);
        if (faults)
            return false;
        magnitude = (int64_t)digits;
    }
    for (; at < safe; at++) {
        if (!tra_is_digit(*at))
            return false;
        magnitude = magnitude * 10 + (*at - '0');
    }
    for (; at < end; at++)
        if (!tra_is_digit(*at) || __builtin_mul_overflow(magnitude, 10, &magnitude) ||
            __builtin_add_overflow(magnitude, *at - '0', &magnitude))
            return false;
    *value = negative ? -magnitude : magnitude;
    return true;
}

static const double exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                      1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* Exact when both the digits and the power of ten are exact doubles. */
static bool convert_short_real(const decimal *number, int64_t exponent, double *magnitude)
{
    if (digit_count(number) > DBL_DIG || llabs(exponent) >= (int64_t)TRA_COUNT(exact_powers))
        return false;
    int64_t digits = 0;
    for (int64_t i = 0; i < digit_count(number); i++)
        digits = digits * 10 + digit_at(number, i);
    *magnitude = exponent < 0 ? (double)digits / exact_powers[-exponent]
                              : (double)digits * exact_powers[exponent];
    return true;
}

/* strtod is given digits and an exponent but no point, which it would spell by the locale. */
static double convert_long_real(const decimal *number, int64_t exponent)
{
    char spelled[REAL_DIGITS + 32] = "0";
    size_t size = 1;
    int64_t at = 0;
    while (at < digit_count(number) && digit_at(number, at) == 0)
        at++;
    for (; at < digit_count(number) && size < REAL_DIGITS; at++)
        spelled[size++] = (char)('0' + digit_at(number, at));
    exponent += digit_count(number) - at;
    (void)snprintf(spelled + size, sizeof spelled - size, "e%lld", (long long)exponent);
    return strtod(spelled, NULL);
}

/* The usual spelling, in one pass: a few digits, perhaps with a point among them. */
static bool parse_plain_real(tra_text text, double *value)
{
    if (text.size == 0 || text.size > DBL_DIG)
        return false;
    int64_t digits = 0;
    size_t decimals = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (tra_is_digit(text.data[i]))
            digits = digits * 10 + (text.data[i] - '0');
        else if (text.data[i] == '.' && !decimals && i && i + 1 < text.size)
            decimals = text.size - i - 1;
        else
            return false;
    }
    *value = (double)digits / exact_powers[decimals];
    return true;
}

bool tra_parse_real(tra_text text, double *value)
{
    if (parse_plain_real(text, value))
        return true;
    decimal number;
    if (!split_decimal(text, &number))
        return false;
    int64_t exponent = number.exponent - (int64_t)number.fraction.size;
    double magnitude;
    if (!convert_short_real(&number, exponent, &magnitude))
        magnitude = convert_long_real(&number, exponent);
    *value = number.negative ? -magnitude : magnitude;
    return isfinite(magnitude);
}

static bool parse_with_unit(tra_text text, int decimals, int64_t *value)
{
    static const struct {
        const char *suffix;
        int scale;
        int64_t factor;
    } units[] = {{"ns", 0, 1}, {"us", 3, 1},   {"\xC2\xB5s", 3, 1}, {"ms", 6, 1},
                 {"s", 9, 1},  {"min", 9, 60}, {"h", 9, 3600},      {"", 0, 1}};
    for (size_t i = 0; i < TRA_COUNT(units); i++) {
        if (!tra_text_take_suffix(&text, tra_text_of(units[i].suffix)))
            continue;
        while (text.size && text.data[text.size - 1] == ' ')
            text.size--;
        return tra_parse_scaled(text, units[i].scale + decimals, value) &&
               !__builtin_mul_overflow(*value, units[i].factor, value);
    }
    return false;
}

bool tra_parse_duration(tra_text text, int64_t *nanoseconds)
{
    return parse_with_unit(text, 0, nanoseconds);
}

bool tra_parse_picoseconds(tra_text text, int64_t *picoseconds)
{
    return parse_with_unit(text, 3, picoseconds);
}

void tra_print_int(tra_buffer *out, int64_t value)
{
    char digits[24];
    char *first = digits + sizeof digits;
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    /* Four digits at a time, whose divisions do not wait for each other. */
    for (; magnitude >= 10000; magnitude /= 10000) {
        uint32_t low = (uint32_t)(magnitude % 10000);
        first -= 4;
        first[0] = (char)('0' + low / 1000);
        first[1] = (char)('0' + low / 100 % 10);
        first[2] = (char)('0' + low / 10 % 10);
        first[3] = (char)('0' + low % 10);
    }
    do {
        *--first = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude);
    if (value < 0)
        *--first = '-';
    tra_buffer_add(out, first, (size_t)(digits + sizeof digits - first));
}

void tra_print_wide_int(tra_buffer *out, tra_int128 value)
{
    if (TRA_LIKELY(tra_fits_int(value))) {
        tra_print_int(out, (int64_t)value);
        return;
    }
    tra_print_wide_int(out, value / 10);
    tra_buffer_add_byte(out, (char)('0' + abs((int)(value % 10))));
}

/* Turns whatever bytes the locale uses for a decimal point into a full stop. */
static tra_text with_full_stop(char *spelled)
{
    size_t size = 0;
    for (const char *at = spelled; *at; at++) {
        if (tra_is_digit(*at) || strchr("+-e", *at))
            spelled[size++] = *at;
        else if (size && spelled[size - 1] != '.')
            spelled[size++] = '.';
    }
    return (tra_text){spelled, size};
}

void tra_print_real(tra_buffer *out, double value)
{
    if (fabs(value) < 1e15 && value == (double)(int64_t)value) {
        tra_print_int(out, (int64_t)value);
        tra_buffer_add_string(out, ".0");
        return;
    }
    char spelled[LONGEST_REAL];
    tra_text text = TRA_NO_TEXT;
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(spelled, sizeof spelled, "%.*g", digits, value);
        text = with_full_stop(spelled);
        double read_back;
        if (tra_parse_real(text, &read_back) && read_back == value)
            break;
    }
    tra_buffer_add_text(out, text);
    if (!memchr(spelled, '.', text.size) && !memchr(spelled, 'e', text.size))
        tra_buffer_add_string(out, ".0");
}

void tra_print_fixed(tra_buffer *out, double value, int decimals)
{
    char spelled[LONGEST_REAL];
    (void)snprintf(spelled, sizeof spelled, "%.*f", decimals, value);
    tra_buffer_add_text(out, with_full_stop(spelled));
}

/* Three significant digits in the first unit that keeps the number under 1000. */
static void print_in_units(tra_buffer *out, double value, double step, const char *const *units)
{
    bool is_whole = value == round(value);
    for (; units[1] && fabs(value) >= 999.5; units++) {
        value /= step;
        is_whole = false;
    }
    int decimals = is_whole || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    tra_print_fixed(out, value, decimals);
    tra_buffer_add_byte(out, ' ');
    tra_buffer_add_string(out, *units);
}

void tra_print_duration(tra_buffer *out, double nanoseconds)
{
    print_in_units(out, nanoseconds, 1000, (const char *[]){"ns", "us", "ms", "s", NULL});
}

void tra_print_bytes(tra_buffer *out, double bytes)
{
    print_in_units(out, bytes, 1024, (const char *[]){"B", "KiB", "MiB", "GiB", "TiB", NULL});
}
