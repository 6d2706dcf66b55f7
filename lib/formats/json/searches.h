/* The scanner's searches through many bytes at once, for each kind of processor. They rely on its
 * padding, and only scanner.c includes them. */
#ifndef TRA_FORMATS_JSON_SEARCHES_H
#define TRA_FORMATS_JSON_SEARCHES_H

#include "formats/json/scanner.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__AARCH64EL__)
#include <arm_neon.h>
#endif

/* Makes the compiler forget what it knows of a variable's value. */
#define HIDE(variable) __asm__("" : "+r"(variable))

/* Finds the first quote, backslash or control character. */
typedef const char *find_fn(const char *at);

/* Whether the text starts with the gap. */
typedef bool starts_fn(const char *at, const tra_json_gap *gap);

static inline const char *find_portable(const char *at)
{
    for (;; at += sizeof(uint64_t)) {
        uint64_t word = tra_little_endian_word(at);
        /* A borrow can only mark bytes after the first true match. */
        uint64_t found =
            ((word - TRA_EACH_BYTE(' ')) | ((word ^ TRA_EACH_BYTE('"')) - TRA_EACH_BYTE(1)) |
             ((word ^ TRA_EACH_BYTE('\\')) - TRA_EACH_BYTE(1))) &
            ~word & TRA_EACH_BYTE(0x80);
        if (found)
            return at + __builtin_ctzll(found) / 8;
    }
}

static inline bool starts_portable(const char *at, const tra_json_gap *gap)
{
    for (size_t done = 0; done < sizeof gap->text; done += sizeof(uint64_t)) {
        uint64_t unlike =
            tra_little_endian_word(at + done) ^ tra_little_endian_word(gap->text + done);
        if (unlike)
            return done + (size_t)__builtin_ctzll(unlike) / 8 >= gap->size;
    }
    return true;
}

#if defined(__x86_64__)
/* Each fills a vector. Flipping one bit turns a quote into a space and leaves control characters
 * below it, and only those bytes then leave the high bit of LOW_BOUND set when taken from it. */
enum {
    QUOTE_TO_SPACE,
    LOW_BOUND,
    BACKSLASH,
    ZERO_DIGIT,
    PAST_NINE,
};

typedef struct constant {
    _Alignas(__m256i) uint64_t words[4];
} constant;

/* If GCC knew their values, it would build each again wherever it is used. */
static TRA_ALWAYS_INLINE const constant *hidden_constants(void)
{
#define FILLED(byte)                                                                               \
    {                                                                                              \
        {                                                                                          \
            TRA_EACH_BYTE(byte), TRA_EACH_BYTE(byte), TRA_EACH_BYTE(byte), TRA_EACH_BYTE(byte)     \
        }                                                                                          \
    }
    static const constant constants[] = {FILLED('"' ^ ' '), FILLED(0x80 + ' '), FILLED('\\'),
                                         FILLED('0'), FILLED(0x80 - 10)};
#undef FILLED
    const constant *address = constants;
    HIDE(address);
    return address;
}

static TRA_ALWAYS_INLINE __m128i short_constant(size_t index)
{
    return _mm_load_si128((const __m128i *)(const void *)&hidden_constants()[index]);
}

static inline const char *find_sse2(const char *at)
{
    for (;; at += sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(const void *)at);
        __m128i low =
            _mm_subs_epu8(short_constant(LOW_BOUND), bytes ^ short_constant(QUOTE_TO_SPACE));
        unsigned found =
            (unsigned)_mm_movemask_epi8(low | _mm_cmpeq_epi8(bytes, short_constant(BACKSLASH)));
        if (found)
            return at + __builtin_ctz(found);
    }
}

__attribute__((target("avx2,bmi"))) static inline const char *find_avx2(const char *at)
{
    const __m256i *constants = (const __m256i *)(const void *)hidden_constants();
    for (;; at += sizeof(__m256i)) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)(const void *)at);
        __m256i low = _mm256_subs_epu8(constants[LOW_BOUND], bytes ^ constants[QUOTE_TO_SPACE]);
        unsigned found =
            (unsigned)_mm256_movemask_epi8(low | _mm256_cmpeq_epi8(bytes, constants[BACKSLASH]));
        if (TRA_LIKELY(found))
            return at + _tzcnt_u32(found);
    }
}

__attribute__((target("avx2,bmi"))) static inline bool starts_avx2(const char *at,
                                                                   const tra_json_gap *gap)
{
    uint32_t alike = (uint32_t)_mm256_movemask_epi8(
        _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)(const void *)at),
                          _mm256_loadu_si256((const __m256i *)(const void *)gap->text)));
    return (~alike & gap->text_bits) == 0;
}
#define find_baseline find_sse2
#elif defined(__AARCH64EL__)
static inline const char *find_neon(const char *at)
{
    for (;; at += sizeof(uint8x16_t)) {
        uint8x16_t bytes = vld1q_u8((const uint8_t *)at);
        uint8x16_t matches =
            vorrq_u8(vcltq_u8(bytes, vdupq_n_u8(' ')),
                     vorrq_u8(vceqq_u8(bytes, vdupq_n_u8('"')), vceqq_u8(bytes, vdupq_n_u8('\\'))));
        /* NEON has no bit for each byte, but narrowing leaves four. */
        uint64_t found =
            vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(matches), 4)), 0);
        if (found)
            return at + __builtin_ctzll(found) / 4;
    }
}
#define find_baseline find_neon
#else
#define find_baseline find_portable
#endif

static TRA_ALWAYS_INLINE const char *end_of_digits(const char *at)
{
#if defined(__x86_64__)
    for (;; at += sizeof(__m128i)) {
        __m128i values =
            _mm_loadu_si128((const __m128i *)(const void *)at) ^ short_constant(ZERO_DIGIT);
        unsigned others =
            (unsigned)_mm_movemask_epi8(_mm_adds_epu8(values, short_constant(PAST_NINE)));
        if (TRA_LIKELY(others))
            return at + (unsigned)__builtin_ctz(others);
    }
#else
    for (;; at += sizeof(uint64_t)) {
        uint64_t values = tra_little_endian_word(at) ^ TRA_EACH_BYTE('0');
        uint64_t others = (values | (values + TRA_EACH_BYTE(0x80 - 10))) & TRA_EACH_BYTE(0x80);
        if (TRA_LIKELY(others))
            return at + __builtin_ctzll(others) / 8;
    }
#endif
}

#endif
