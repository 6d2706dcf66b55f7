/* One scanner, inlined around each way of finding the end of a string. */
#include "formats/json/scanner.h"

#include "base/text.h"
#include "formats/json/searches.h"

enum {
    /* A value's size is no longer expected once it has changed more often than this. */
    FREE_CHANGES = 16,
    EVENTS_PER_CHANGE = 32,
};

typedef struct scan {
    const char *at;
    char *scratch;
} scan;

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

/* Starts where a find_fn stopped. */
static TRA_ALWAYS_INLINE bool finish_string(scan *self, const char *first, tra_text *text)
{
    if (TRA_UNLIKELY(*self->at != '"')) {
        tra_text unescaped;
        *self = unescape(*self, first, &unescaped);
        *text = unescaped;
        return unescaped.data != NULL;
    }
    *text = (tra_text){first, (size_t)(self->at++ - first)};
    return true;
}

/* Starts just after the opening quote. */
static TRA_ALWAYS_INLINE bool scan_string(scan *self, find_fn *find, tra_text *text)
{
    const char *first = self->at;
    self->at = find(first);
    return finish_string(self, first, text);
}

static TRA_ALWAYS_INLINE bool skip_digits(scan *self)
{
    const char *first = self->at;
    self->at = end_of_digits(first);
    return self->at > first;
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

/* Copies an array such as [[64, 512], []], as shapes and grids are. Otherwise it changes nothing.
 */
static TRA_ALWAYS_INLINE bool copy_whole_numbers(scan *self, int depth_left)
{
    const char *at = self->at;
    char *out = self->scratch;
    for (int depth = 0;;) {
        while (*at == ' ')
            at++;
        for (; *at == '['; *out++ = *at++)
            if (++depth > depth_left)
                return false;
        if (*at != ']' || at[-1] != '[') {
            if (!tra_is_digit(*at) || (*at == '0' && tra_is_digit(at[1])))
                return false;
            do
                *out++ = *at++;
            while (tra_is_digit(*at));
        }
        while (*at == ']') {
            *out++ = *at++;
            if (--depth == 0) {
                *self = (scan){at, out};
                return true;
            }
        }
        if (*at != ',')
            return false;
        *out++ = *at++;
    }
}

static bool copy_value(scan *self, int depth_left)
{
    skip_space(self);
    if (*self->at != '[' && *self->at != '{')
        return copy_scalar(self);
    char closer = *self->at == '[' ? ']' : '}';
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

/* Any value but those that scan_value() takes itself, passed by value like unescape(). */
static __attribute__((noinline)) scan scan_rare_value(scan self, tra_json_value *value)
{
    skip_space(&self);
    const char *first = self.at, *start = self.scratch;
    bool is_valid;
    if (*first == '"') {
        self.at++;
        value->type = TRA_JSON_STRING;
        is_valid = scan_string(&self, find_baseline, &value->text);
    } else if (*first <= '9') {
        is_valid = skip_number(&self);
        *value = (tra_json_value){{first, (size_t)(self.at - first)}, TRA_JSON_NUMBER};
    } else {
        is_valid = copy_value(&self, TRA_SCANNER_DEPTH - 2);
        *value = (tra_json_value){{start, (size_t)(self.scratch - start)},
                                  *first == '[' || *first == '{' ? TRA_JSON_NESTED
                                  : *first == 'n'                ? TRA_JSON_NULL
                                                                 : TRA_JSON_BOOL};
    }
    value->text.data = is_valid ? value->text.data : NULL;
    return self;
}

static __attribute__((noinline)) scan scan_array(scan self, tra_json_value *value)
{
    const char *start = self.scratch;
    if (!copy_whole_numbers(&self, TRA_SCANNER_DEPTH - 2))
        return scan_rare_value(self, value);
    *value = (tra_json_value){{start, (size_t)(self.scratch - start)}, TRA_JSON_NESTED};
    return self;
}

static __attribute__((noinline)) void note_change(tra_json_gap *gap, size_t size, size_t events)
{
    gap->value_size = (uint32_t)size;
    gap->varies = ++gap->changes > FREE_CHANGES + events / EVENTS_PER_CHANGE;
}

/* Gives `end`. Finding it takes the processor longer than all else about a value, and the next
 * search would have to wait. From a size that is expected it can go on meanwhile. */
static TRA_ALWAYS_INLINE const char *expect_end(const char *first, const char *end,
                                                tra_json_gap *gap, const tra_json_gaps *gaps)
{
    if (gap->varies)
        return end;
    const char *expected = first + gap->value_size, *same = expected;
    HIDE(same);
    if (TRA_LIKELY(end == same))
        return expected;
    note_change(gap, (size_t)(end - first), gaps->events);
    return end;
}

static TRA_ALWAYS_INLINE bool scan_value(scan *self, find_fn *find, tra_json_gap *gap,
                                         const tra_json_gaps *gaps, tra_json_value *value)
{
    const char *first = self->at;
    if (*first == '"') {
        value->type = TRA_JSON_STRING;
        self->at = expect_end(first, find(first + 1), gap, gaps);
        return finish_string(self, first + 1, &value->text);
    }
    /* Nearly every number is digits, maybe with a point, before a comma, white space or a brace. */
    const char *end = end_of_digits(first);
    if (TRA_LIKELY(end > first && (*first != '0' || end == first + 1))) {
        if (*end == '.' && tra_is_digit(end[1]))
            end = end_of_digits(end + 1);
        if (TRA_LIKELY(*end <= ',' || *end == '}')) {
            self->at = expect_end(first, end, gap, gaps);
            *value = (tra_json_value){{first, (size_t)(self->at - first)}, TRA_JSON_NUMBER};
            return true;
        }
    }
    tra_json_value rare;
    *self = *first == '[' ? scan_array(*self, &rare) : scan_rare_value(*self, &rare);
    *value = rare;
    return rare.text.data != NULL;
}

/* What follows a gap. It also tells what the next may be. */
enum action {
    FIELD,
    ARGUMENT,
    OPEN_ARGUMENTS,
    CLOSE_ARGUMENTS,
    END, /* and the start of the next event */
};

/* Moves past the gap, and fills in all but its text. */
static bool parse_gap(scan *self, enum action before, tra_json_gap *gap)
{
    const char *first = self->at;
    bool is_inner = before == ARGUMENT || before == OPEN_ARGUMENTS;
    gap->action = is_inner ? CLOSE_ARGUMENTS : END;
    if (!take(self, '}')) {
        if ((before != END && before != OPEN_ARGUMENTS && !take(self, ',')) || !take(self, '"'))
            return false;
        tra_text name = {self->at, (size_t)(find_baseline(self->at) - self->at)};
        self->at += name.size;
        if (*self->at != '"' || (self->at++, !take(self, ':')))
            return false;
        skip_space(self);
        gap->name_at = (uint16_t)(name.data - first);
        gap->name_size = (uint16_t)name.size;
        tra_json_field field = is_inner ? TRA_FIELD_OTHER : tra_json_field_of(name);
        gap->field_bit = (uint16_t)(1U << field);
        gap->field_at = (uint16_t)(field * sizeof(tra_text));
        gap->action = is_inner                                     ? ARGUMENT
                      : field == TRA_FIELD_ARGS && take(self, '{') ? OPEN_ARGUMENTS
                                                                   : FIELD;
    }
    gap->size = (uint16_t)(self->at - first);
    return self->at - first <= UINT16_MAX;
}

/* The gap's place in the list; NULL if it can have none. */
static tra_json_gap *list_gap(tra_json_gaps *gaps, const tra_json_gap *gap, const char *text)
{
    /* "args" with another value would also match one with an object. */
    if (gap->size > sizeof gap->text ||
        (gap->action == FIELD && gap->field_bit == 1U << TRA_FIELD_ARGS))
        return NULL;
    size_t name_end = (size_t)gap->name_at + gap->name_size;
    uint8_t slot =
        (uint8_t)(gap->size * 29 + text[name_end - name_end / 4] * 7 + text[gap->name_at]);
    for (; gaps->slots[slot]; slot++) {
        tra_json_gap *known = &gaps->listed[gaps->slots[slot] - 1];
        if (known->size == gap->size && known->action == gap->action &&
            memcmp(known->text, text, gap->size) == 0)
            return known;
    }
    if (gaps->count == TRA_COUNT(gaps->listed))
        return NULL;
    tra_json_gap *added = &gaps->listed[gaps->count];
    gaps->slots[slot] = ++gaps->count;
    *added = *gap;
    memcpy(added->text, text, gap->size);
    added->text_bits = (uint32_t)((UINT64_C(1) << gap->size) - 1);
    return added;
}

/* For a gap that was not expected after `before`. NULL on declining. */
static __attribute__((noinline)) tra_json_gap *
learn_gap(const char *at, tra_json_gaps *gaps, tra_json_gap *before, const char **stopped_at)
{
    scan self = {at};
    tra_json_gap parsed = {0};
    bool is_valid = parse_gap(&self, before->action, &parsed);
    *stopped_at = self.at;
    if (!is_valid)
        return NULL;
    tra_json_gap *gap = list_gap(gaps, &parsed, at);
    if (gap) {
        before->next[!before->next[0] ? 0 : !before->next[1] ? 1 : 2] = gap;
        return gap;
    }
    gap = &gaps->unlisted[parsed.action];
    memcpy(parsed.next, gap->next, sizeof parsed.next);
    *gap = parsed;
    gap->varies = true;
    return gap;
}

static TRA_ALWAYS_INLINE tra_json_member *add_argument(tra_raw_event *event)
{
    if (TRA_UNLIKELY(event->arguments.count == event->arguments.capacity) &&
        (event->arguments.count >= TRA_JSON_MOST_MEMBERS ||
         !TRA_RESERVE(&event->arguments, event->arguments.count + 1)))
        return NULL;
    return &event->arguments.items[event->arguments.count++];
}

static TRA_ALWAYS_INLINE const char *scan_event(scan self, find_fn *find, starts_fn *starts,
                                                tra_json_gaps *gaps, tra_raw_event *event,
                                                const char **stopped_at)
{
    gaps->unlisted[END].action = END;
    gaps->events++;
    event->arguments.count = 0;
    uint32_t present = 0;
    for (tra_json_gap *before = &gaps->unlisted[END], *gap;; before = gap) {
        if (TRA_UNLIKELY(!((gap = before->next[0]) && starts(self.at, gap))) &&
            !((gap = before->next[1]) && starts(self.at, gap)) &&
            !((gap = before->next[2]) && starts(self.at, gap)) &&
            !(gap = learn_gap(self.at, gaps, before, stopped_at))) {
            event->present |= present;
            return NULL;
        }
        const char *first = self.at;
        self.at += gap->size;
        if (gap->action == FIELD) {
            tra_json_value value;
            if (!scan_value(&self, find, gap, gaps, &value))
                break;
            present |= gap->field_bit;
            *(tra_text *)(void *)((char *)event->fields + gap->field_at) =
                tra_json_text_unless_null(value);
        } else if (gap->action == ARGUMENT) {
            tra_json_member *member = add_argument(event);
            if (!member)
                break;
            member->name = (tra_text){first + gap->name_at, gap->name_size};
            if (!scan_value(&self, find, gap, gaps, &member->value))
                break;
        } else if (gap->action == OPEN_ARGUMENTS) {
            present |= 1U << TRA_FIELD_ARGS;
            event->fields[TRA_FIELD_ARGS] = TRA_NO_TEXT;
        } else if (gap->action == END) {
            tra_raw_event_keep_fields(event, present);
            return *stopped_at = self.at;
        }
    }
    event->present |= present;
    *stopped_at = self.at;
    return NULL;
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

#define DEFINE_SCANNER(name, find, starts)                                                         \
    static const char *name(const char *at, char *scratch, tra_json_gaps *gaps,                    \
                            tra_raw_event *event, const char **stopped_at)                         \
    {                                                                                              \
        return scan_event((scan){at + 1, scratch}, find, starts, gaps, event, stopped_at);         \
    }

DEFINE_SCANNER(scan_portable, find_portable, starts_portable)

#if defined(__x86_64__)
DEFINE_SCANNER(scan_sse2, find_sse2, starts_portable)
__attribute__((target("avx2,bmi"))) DEFINE_SCANNER(scan_avx2, find_avx2, starts_avx2)

    static tra_scanner_fn *const variants[] = {scan_portable, scan_sse2, scan_avx2};
#define RUNNABLE_VARIANTS (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") ? 3 : 2)
#elif defined(__AARCH64EL__)
DEFINE_SCANNER(scan_neon, find_neon, starts_portable)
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
