/* Small definitions that all of the library uses. */
#ifndef TRA_BASE_COMMON_H
#define TRA_BASE_COMMON_H

#include <traceanalysis/api.h>

#include <stdbool.h>
#include <string.h>

#define TRA_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TRA_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TRA_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define TRA_CHECKED __attribute__((warn_unused_result))
#define TRA_ALWAYS_INLINE inline __attribute__((always_inline))
#define TRA_PRINTF(format_at, values_at) __attribute__((format(printf, format_at, values_at)))

/* A word with this value in each of its bytes. */
#define TRA_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* What one thread writes slows another that uses memory nearer to it than this. */
#define TRA_APART_BYTES 128

/* No index: of a parent, a track, a group. */
#define TRA_NONE UINT32_MAX

/* Sums of times are kept in 128 bits, so that they cannot wrap. */
__extension__ typedef __int128 tra_int128;
__extension__ typedef unsigned __int128 tra_uint128;

/* Borrowed bytes, not always NUL-terminated. Absent text has NULL data. */
typedef struct tra_text {
    const char *data;
    size_t size;
} tra_text;

#define TRA_TEXT(literal) ((tra_text){"" literal, sizeof(literal) - 1})
#define TRA_NO_TEXT ((tra_text){NULL, 0})

static inline tra_text tra_text_of(const char *string)
{
    return (tra_text){string, string ? strlen(string) : 0};
}

static inline bool tra_text_equals(tra_text a, tra_text b)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): absent text has no size */
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool tra_text_starts_with(tra_text text, tra_text prefix)
{
    return text.size >= prefix.size && tra_text_equals((tra_text){text.data, prefix.size}, prefix);
}

static inline bool tra_text_ends_with(tra_text text, tra_text suffix)
{
    return text.data && text.size >= suffix.size &&
           tra_text_equals((tra_text){text.data + text.size - suffix.size, suffix.size}, suffix);
}

/* Orders by bytes, with absent text first. */
static inline int tra_text_compare(tra_text a, tra_text b)
{
    if (!a.data || !b.data)
        return (a.data != NULL) - (b.data != NULL);
    int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static inline int tra_compare_int(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static inline int64_t tra_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t tra_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Sticks at UINT64_MAX rather than wrap, so the sum is the same in any order. */
static inline void tra_add_time(uint64_t *sum, uint64_t time)
{
    if (__builtin_add_overflow(*sum, time, sum))
        *sum = UINT64_MAX;
}

/* Whether a value can be stored as an int64_t that does not mean null. */
static inline bool tra_fits_int(tra_int128 value)
{
    return value > INT64_MIN && value <= INT64_MAX;
}

#endif
