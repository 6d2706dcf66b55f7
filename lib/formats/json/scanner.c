/* One scanner, inlined around each way of finding the end of a string. */
#include "formats/json/scanner.h"

#include "base/text.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__AARCH64EL__)
#include <arm_neon.h>
#endif

/* Finds the first quote, backslash or control character. */
typedef const char *find_fn(const char *at);

typedef struct scan {
    const char *at;
    char *scratch;
} scan;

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

#if defined(__x86_64__)
static inline const char *find_sse2(const char *at)
{
    for (;; at += sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(const void *)at);
        __m128i control = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(' ' - 1)), bytes);
        unsigned found = (unsigned)_mm_movemask_epi8(
            _mm_or_si128(control, _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                               _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')))));
        if (found)
            return at + __builtin_ctz(found);
    }
}

__attribute__((target("avx2"))) static inline const char *find_avx2(const char *at)
{
    for (;; at += sizeof(__m256i)) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)(const void *)at);
        __m256i control =
            _mm256_cmpeq_epi8(_mm256_min_epu8(bytes, _mm256_set1_epi8(' ' - 1)), bytes);
        unsigned found = (unsigned)_mm256_movemask_epi8(_mm256_or_si256(
            control, _mm256_or_si256(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('"')),
                                     _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\\')))));
        if (found)
            return at + __builtin_ctz(found);
    }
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

static TRA_ALWAYS_INLINE void skip_space(scan *self)
{
    while (tra_is_json_space(*self->at))
        self->at++;
}

/* Moves past `byte` and the white space before it, if it comes next. */
static TRA_ALWAYS_INLINE bool take(scan *self, char byte)
{
    if (TRA_UNLIKELY(*self->at != byte)) {
        skip_space(self);
        if (*self->at != byte)
            return false;
    }
    self->at++;
    return true;
}

static TRA_ALWAYS_INLINE void keep(scan *self, const char *first, const char *end)
{
    memcpy(self->scratch, first, (size_t)(end - first));
    self->scratch += end - first;
}

/* The only \u escapes that the parser leaves in what it respells. Stops on the last digit. */
static bool unescape_control(scan *self)
{
    static const char digits[] = "0123456789abcdef";
    const char *low = memchr(digits, self->at[4], sizeof digits - 1);
    if (!low || memcmp(self->at, "u00", 3) != 0 || (self->at[3] != '0' && self->at[3] != '1'))
        return false;
    *self->scratch++ = (char)((self->at[3] - '0') << 4 | (low - digits));
    self->at += 4;
    return true;
}

/* The rest of a string that has an escape. It takes and gives the state by value, which lets the
 * callers keep theirs in registers. `text` is left absent on declining. */
static __attribute__((noinline)) scan unescape(scan self, const char *first, tra_text *text)
{
    static const char escapes[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *start = self.scratch;
    *text = TRA_NO_TEXT;
    for (keep(&self, first, self.at); *self.at != '"'; keep(&self, first, self.at)) {
        if (*self.at != '\\')
            return self;
        const char *escape = memchr(escapes, *++self.at, sizeof escapes - 1);
        if (escape)
            *self.scratch++ = meanings[escape - escapes];
        else if (!unescape_control(&self))
            return self;
        first = self.at + 1;
        self.at = find_portable(first);
    }
    *text = (tra_text){start, (size_t)(self.scratch - start)};
    self.at++;
    return self;
}

/* Starts just after the opening quote. */
static TRA_ALWAYS_INLINE bool scan_string(scan *self, find_fn *find, tra_text *text)
{
    const char *first = self->at;
    self->at = find(first);
    if (TRA_UNLIKELY(*self->at != '"')) {
        *self = unescape(*self, first, text);
        return text->data != NULL;
    }
    *text = (tra_text){first, (size_t)(self->at++ - first)};
    return true;
}

static TRA_ALWAYS_INLINE bool skip_digits(scan *self)
{
    const char *first = self->at;
    for (;; self->at += sizeof(uint64_t)) {
        uint64_t values = tra_little_endian_word(self->at) ^ TRA_EACH_BYTE('0');
        uint64_t others = (values | (values + TRA_EACH_BYTE(0x80 - 10))) & TRA_EACH_BYTE(0x80);
        if (TRA_LIKELY(others)) {
            self->at += __builtin_ctzll(others) / 8;
            return self->at > first;
        }
    }
}

static TRA_ALWAYS_INLINE bool skip_number(scan *self)
{
    if (TRA_UNLIKELY(*self->at == '-'))
        self->at++;
    if (*self->at == '0')
        self->at++;
    else if (!skip_digits(self))
        return false;
    if (*self->at == '.' && (self->at++, !skip_digits(self)))
        return false;
    if (TRA_LIKELY((*self->at | 0x20) != 'e'))
        return true;
    self->at += self->at[1] == '+' || self->at[1] == '-' ? 2 : 1;
    return skip_digits(self);
}

static TRA_ALWAYS_INLINE bool skip_literal(scan *self)
{
    size_t size = *self->at == 'f' ? 5 : 4;
    if (memcmp(self->at,
               *self->at == 'f'   ? "false"
               : *self->at == 't' ? "true"
                                  : "null",
               size) != 0)
        return false;
    self->at += size;
    return true;
}

/* Copies a scalar inside an array or object. Escapes are declined, as yajl would respell them. */
static bool copy_scalar(scan *self)
{
    const char *first = self->at;
    if (*first == '"') {
        self->at = find_portable(first + 1);
        if (*self->at != '"')
            return false;
        self->at++;
    } else if (!(*first > '9' ? skip_literal(self) : skip_number(self))) {
        return false;
    }
    keep(self, first, self->at);
    return true;
}

static bool copy_byte(scan *self, char byte)
{
    return take(self, byte) && (*self->scratch++ = byte);
}

/* Copies an array such as [512, 1, 1], as shapes and grids are. Otherwise it changes nothing. */
static bool copy_whole_numbers(scan *self)
{
    const char *at = self->at;
    char *out = self->scratch;
    do {
        *out++ = *at++;
        at += *at == ' ';
        if (!tra_is_digit(*at) || (*at == '0' && tra_is_digit(at[1])))
            return false;
        while (tra_is_digit(*at))
            *out++ = *at++;
    } while (*at == ',');
    if (*at != ']')
        return false;
    *out++ = *at++;
    self->at = at;
    self->scratch = out;
    return true;
}

static bool copy_value(scan *self, int depth_left)
{
    skip_space(self);
    if (*self->at != '[' && *self->at != '{')
        return copy_scalar(self);
    char closer = *self->at == '[' ? ']' : '}';
    if (depth_left && closer == ']' && copy_whole_numbers(self))
        return true;
    if (depth_left == 0 || !copy_byte(self, *self->at))
        return false;
    if (copy_byte(self, closer))
        return true;
    do {
        skip_space(self);
        if (closer == '}' && !(*self->at == '"' && copy_scalar(self) && copy_byte(self, ':')))
            return false;
        if (!copy_value(self, depth_left - 1))
            return false;
    } while (copy_byte(self, ','));
    return copy_byte(self, closer);
}

/* An array, an object or a literal, passed by value like unescape(). */
static __attribute__((noinline)) scan scan_rare_value(scan self, tra_json_value *value)
{
    const char *start = self.scratch;
    value->type = *self.at == '[' || *self.at == '{' ? TRA_JSON_NESTED
                  : *self.at == 'n'                  ? TRA_JSON_NULL
                                                     : TRA_JSON_BOOL;
    bool is_valid = copy_value(&self, TRA_SCANNER_DEPTH - 2);
    value->text = is_valid ? (tra_text){start, (size_t)(self.scratch - start)} : TRA_NO_TEXT;
    return self;
}

static TRA_ALWAYS_INLINE bool scan_value(scan *self, find_fn *find, tra_json_value *value)
{
    skip_space(self);
    const char *first = self->at;
    if (*first == '"') {
        self->at++;
        value->type = TRA_JSON_STRING;
        return scan_string(self, find, &value->text);
    }
    if (TRA_UNLIKELY(*first > '9')) {
        *self = scan_rare_value(*self, value);
        return value->text.data != NULL;
    }
    bool is_valid = skip_number(self);
    *value = (tra_json_value){{first, (size_t)(self->at - first)}, TRA_JSON_NUMBER};
    return is_valid;
}

static TRA_ALWAYS_INLINE bool scan_arguments(scan *self, find_fn *find, tra_raw_event *event)
{
    if (take(self, '}'))
        return true;
    do {
        if (TRA_UNLIKELY(event->arguments.count == event->arguments.capacity) &&
            (event->arguments.count >= TRA_JSON_MOST_MEMBERS ||
             !TRA_RESERVE(&event->arguments, event->arguments.count + 1)))
            return false;
        tra_json_member *member = &event->arguments.items[event->arguments.count++];
        if (!take(self, '"') || !scan_string(self, find, &member->name) || !take(self, ':') ||
            !scan_value(self, find, &member->value))
            return false;
    } while (take(self, ','));
    return take(self, '}');
}

/* The usual keys are compared whole, which spares a search for their ends. Each then has its own
 * copy of the code for a value, and so its own branch history. */
#define IF_KEY(name, field)                                                                        \
    if (memcmp(self->at, name "\":", sizeof(name) + 1) == 0)                                       \
    return self->at += sizeof(name) + 1, scan_value(self, find, tra_raw_event_set(event, field))

/* Starts just after the key's opening quote. */
static TRA_ALWAYS_INLINE bool scan_member(scan *self, find_fn *find, tra_raw_event *event)
{
    IF_KEY("pid", TRA_FIELD_PID);
    IF_KEY("tid", TRA_FIELD_TID);
    IF_KEY("ts", TRA_FIELD_TS);
    IF_KEY("ph", TRA_FIELD_PH);
    IF_KEY("dur", TRA_FIELD_DUR);
    IF_KEY("name", TRA_FIELD_NAME);
    IF_KEY("cat", TRA_FIELD_CAT);
    IF_KEY("id", TRA_FIELD_ID);
    tra_json_field field = TRA_FIELD_ARGS;
    if (memcmp(self->at, "args\":", 6) == 0) {
        self->at += 6;
    } else {
        tra_text key;
        if (!scan_string(self, find, &key) || !take(self, ':'))
            return false;
        field = tra_json_field_of(key);
    }
    if (field != TRA_FIELD_ARGS || !take(self, '{'))
        return scan_value(self, find, tra_raw_event_set(event, field));
    *tra_raw_event_set(event, field) = (tra_json_value){TRA_NO_TEXT, TRA_JSON_NULL};
    return scan_arguments(self, find, event);
}

static TRA_ALWAYS_INLINE bool scan_object(scan *self, find_fn *find, tra_raw_event *event)
{
    if (*self->at != '"' && take(self, '}'))
        return true;
    do {
        if (!take(self, '"') || !scan_member(self, find, event))
            return false;
    } while (take(self, ','));
    return take(self, '}');
}

static TRA_ALWAYS_INLINE bool scan_scalar(scan *self, find_fn *find, tra_json_node *node)
{
    const char *first = self->at;
    if (*first == '"') {
        self->at++;
        node->type = TRA_JSON_STRING;
        return scan_string(self, find, &node->text);
    }
    node->type = *first <= '9' ? TRA_JSON_NUMBER : *first == 'n' ? TRA_JSON_NULL : TRA_JSON_BOOL;
    bool is_valid = *first <= '9' ? skip_number(self) : skip_literal(self);
    node->text = (tra_text){first, (size_t)(self->at - first)};
    return is_valid;
}

static TRA_ALWAYS_INLINE bool scan_nodes(scan *self, find_fn *find, tra_json_tree *tree)
{
    uint32_t open[TRA_SCANNER_DEPTH], count = 0;
    char closers[TRA_SCANNER_DEPTH + 1] = {0};
    for (size_t depth = 0;;) {
        if (TRA_UNLIKELY(count == tree->capacity) &&
            (count >= TRA_JSON_MOST_MEMBERS || !TRA_RESERVE(tree, (size_t)count + 1)))
            return false;
        tra_json_node *node = &tree->items[count++];
        node->key = TRA_NO_TEXT;
        node->size = 1;
        if (closers[depth] == '}' &&
            !(take(self, '"') && scan_string(self, find, &node->key) && take(self, ':')))
            return false;
        skip_space(self);
        if ((*self->at | 0x20) == '{') {
            if (depth == TRA_SCANNER_DEPTH)
                return false;
            node->type = TRA_JSON_NESTED;
            node->text = TRA_NO_TEXT;
            char closer = *self->at++ == '{' ? '}' : ']';
            if (*self->at == '"' || !take(self, closer)) {
                open[depth++] = count - 1;
                closers[depth] = closer;
                continue;
            }
        } else if (!scan_scalar(self, find, node)) {
            return false;
        }
        for (; depth && (*self->at == closers[depth] || !take(self, ',')); depth--) {
            if (!take(self, closers[depth]))
                return false;
            tree->items[open[depth - 1]].size = count - open[depth - 1];
        }
        if (depth == 0)
            return true;
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): written through the scan */
bool tra_scan_tree(const char **at, char *scratch, tra_json_tree *tree)
{
    scan self = {*at, scratch};
    bool is_whole = scan_nodes(&self, find_baseline, tree);
    *at = self.at;
    return is_whole;
}

#define DEFINE_SCANNER(name, find)                                                                 \
    static const char *name(const char *at, char *scratch, tra_raw_event *event,                   \
                            const char **stopped_at)                                               \
    {                                                                                              \
        scan self = {at + 1, scratch};                                                             \
        tra_raw_event_clear(event);                                                                \
        bool is_whole = scan_object(&self, find, event);                                           \
        *stopped_at = self.at;                                                                     \
        return is_whole ? self.at : NULL;                                                          \
    }

DEFINE_SCANNER(scan_portable, find_portable)

#if defined(__x86_64__)
DEFINE_SCANNER(scan_sse2, find_sse2)
__attribute__((target("avx2"))) DEFINE_SCANNER(scan_avx2, find_avx2)

    static tra_scanner_fn *const variants[] = {scan_portable, scan_sse2, scan_avx2};
#define RUNNABLE_VARIANTS (__builtin_cpu_supports("avx2") ? 3 : 2)
#elif defined(__AARCH64EL__)
DEFINE_SCANNER(scan_neon, find_neon)
static tra_scanner_fn *const variants[] = {scan_portable, scan_neon};
#define RUNNABLE_VARIANTS 2
#else
static tra_scanner_fn *const variants[] = {scan_portable};
#define RUNNABLE_VARIANTS 1
#endif

size_t tra_scanner_count(void)
{
    return RUNNABLE_VARIANTS;
}

tra_scanner_fn *tra_scanner_variant(size_t index)
{
    return variants[index];
}
