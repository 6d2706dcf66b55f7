#include "base/demangle.h"

#include "base/text.h"

#include <stdlib.h>

#ifdef TRA_HAVE_CXA_DEMANGLE

char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

enum {
    /* The runtime recurses on the symbol's structure, and libstdc++ stops here itself. */
    LONGEST_SYMBOL = 1024,
    LARGEST_EXPANSION = 1 << 26,
    OUT_OF_MEMORY = -1,
};

/* The first reference to a component numbered higher than any before it. */
typedef struct milestone {
    uint64_t number, size_before;
} milestone;

/* The size of the reference such as S_, S1A_ or T0_ that starts `text`, or 0. */
static size_t reference_size(tra_text text, uint64_t *number)
{
    *number = 0;
    for (size_t at = 1; at < text.size; at++) {
        char byte = text.data[at];
        if (byte == '_') {
            *number += at > 1;
            return at + 1;
        }
        bool is_digit = tra_is_digit(byte);
        if (!is_digit && !(text.data[0] == 'S' && byte >= 'A' && byte <= 'Z'))
            break;
        *number = (uint64_t)tra_min(
            (int64_t)*number * 36 + (is_digit ? byte - '0' : byte - 'A' + 10), INT32_MAX);
    }
    return 0;
}

/* Whether `text` starts a pack expansion that repeats more than the pack's own elements. */
static bool starts_pattern(tra_text text)
{
    if (!tra_text_starts_with(text, TRA_TEXT("Dp")) && !tra_text_starts_with(text, TRA_TEXT("sp")))
        return false;
    size_t at = 2;
    while (at < text.size && text.data[at] && strchr("ORKP", text.data[at]))
        at++;
    return at < text.size && text.data[at] != 'T';
}

/* A few hundred bytes of back-references can spell a name of terabytes, which the runtime would set
 * about printing. This bounds the expansion without parsing: a component is no larger than all that
 * came before the first reference to it, or to any later one. */
static bool expands_modestly(tra_text symbol)
{
    static const bool is_telling[256] = {
        ['Z'] = true, ['T'] = true, ['S'] = true, ['D'] = true, ['s'] = true};
    milestone milestones[LONGEST_SYMBOL / 2];
    size_t count = 0, patterns = 0;
    uint64_t size = 0, arguments_size = 0, number;
    bool has_parameters = false;
    for (size_t at = 0; at < symbol.size && size <= LARGEST_EXPANSION; at++, size++) {
        char byte = symbol.data[at];
        if (!is_telling[(unsigned char)byte])
            continue;
        tra_text rest = {symbol.data + at, symbol.size - at};
        if (byte == 'Z') {
            arguments_size = 0; /* a local name has template arguments of its own */
        } else if (byte == 'T' && reference_size(rest, &number)) {
            arguments_size = arguments_size ? arguments_size : size;
            size += arguments_size;
            has_parameters = true;
        } else if (byte == 'S' && reference_size(rest, &number)) {
            size_t known = 0;
            while (known < count && milestones[known].number < number)
                known++;
            if (known == TRA_COUNT(milestones))
                return false;
            if (known == count)
                milestones[count++] = (milestone){number, size};
            size += milestones[known].size_before;
        } else if (byte == 'D' || byte == 's') {
            patterns += starts_pattern(rest);
        }
    }
    /* Patterns may nest, each repeating the next for every element of a pack. */
    for (; has_parameters && patterns > 1 && size <= LARGEST_EXPANSION; patterns--)
        size *= symbol.size / 8 + 1;
    return size <= LARGEST_EXPANSION;
}

#define FLOAT16 "DF16"

/* AMD's kernels are full of _Float16 and bfloat16, which runtimes before GCC 13 do not know. Other
 * built-in types stand in, as they too take no number among the back-references: "half" for the
 * first, and for the second one that no GPU has, whose name is then put right. */
static char *demangle_with_stand_ins(const char *symbol, int *status)
{
    static const char stand_in[] = "decimal128", meant[] = "bfloat16";
    char respelled[LONGEST_SYMBOL + 1], *end = respelled;
    bool has_bfloat = false;
    while (*symbol) {
        bool is_half = strncmp(symbol, FLOAT16 "_", sizeof FLOAT16) == 0;
        bool is_bfloat = strncmp(symbol, FLOAT16 "b", sizeof FLOAT16) == 0;
        has_bfloat |= is_bfloat;
        if (is_half || is_bfloat) {
            end = stpcpy(end, is_half ? "Dh" : "De");
            symbol += sizeof FLOAT16;
        } else {
            *end++ = *symbol++;
        }
    }
    *end = 0;
    char *name = __cxa_demangle(respelled, NULL, NULL, status), *to = name;
    if (!name || !has_bfloat)
        return name;
    const char *from = name;
    for (const char *found; (found = strstr(from, stand_in)); from = found + strlen(stand_in)) {
        memmove(to, from, (size_t)(found - from));
        to = mempcpy(to + (found - from), meant, strlen(meant));
    }
    memmove(to, from, strlen(from) + 1);
    return name;
}

static void demangle_in_place(tra_buffer *text)
{
    size_t skip = tra_text_starts_with(tra_buffer_text(text), TRA_TEXT("__Z"));
    const char *symbol = tra_buffer_string(text);
    if (text->failed || !tra_is_mangled(tra_buffer_text(text)) || text->size > LONGEST_SYMBOL ||
        strlen(symbol) != text->size || !expands_modestly(tra_buffer_text(text)))
        return;
    int status = 0;
    char *name = __cxa_demangle(symbol + skip, NULL, NULL, &status);
    if (!name && status != OUT_OF_MEMORY && strstr(symbol, FLOAT16))
        name = demangle_with_stand_ins(symbol + skip, &status);
    text->failed = status == OUT_OF_MEMORY;
    if (name) {
        text->size = 0;
        tra_buffer_add_string(text, name);
    }
    free(name);
}

bool tra_can_demangle(void)
{
    return true;
}

#else

static void demangle_in_place(tra_buffer *text)
{
    (void)text;
}

bool tra_can_demangle(void)
{
    return false;
}

#endif

tra_text tra_demangle(tra_buffer *out, tra_text symbol)
{
    out->size = 0;
    tra_buffer_add_text(out, symbol);
    demangle_in_place(out);
    return tra_buffer_text(out);
}

/* The next digit that may be the number in C1, D0 and the like, or in an inherited CI1; or NULL. */
static char *next_variant_number(char *at)
{
    while ((at = strpbrk(at, "CD"))) {
        bool is_inherited = at[0] == 'C' && at[1] == 'I';
        at += 1 + is_inherited;
        if (*at >= '0' && *at <= '5' && *at != '2' &&
            (is_inherited || at[1] == 'E' || at[1] == 'I' || at[1] == 'B'))
            return at;
    }
    return NULL;
}

tra_text tra_base_variant(tra_buffer *out, tra_text symbol)
{
    enum {
        MOST_TRIES = 8
    };
    tra_buffer name = {0}, other_name = {0};
    out->size = 0;
    tra_buffer_add_text(out, symbol);
    tra_buffer_string(out);
    char *number = out->failed ? NULL : next_variant_number(out->data);
    if (number)
        tra_demangle(&name, symbol);
    /* The same bytes can be part of an identifier, so each change must leave the name as it was. */
    for (int tries = 0; number && tries < MOST_TRIES;
         tries++, number = next_variant_number(number)) {
        char original = *number;
        *number = '2';
        if (!tra_text_equals(tra_demangle(&other_name, tra_buffer_text(out)),
                             tra_buffer_text(&name)))
            *number = original;
    }
    out->failed |= name.failed || other_name.failed;
    tra_buffer_free(&name);
    tra_buffer_free(&other_name);
    return tra_buffer_text(out);
}

/* The size of what comes before a final list of parameters; all of it if there is none. */
static size_t size_before_parameters(tra_text signature)
{
    tra_text rest = tra_text_without_suffix(signature, TRA_TEXT(" const"));
    if (!tra_text_ends_with(rest, TRA_TEXT(")")))
        return signature.size;
    size_t at = rest.size, depth = 0;
    do {
        at--;
        depth += (size_t)((rest.data[at] == ')') - (rest.data[at] == '('));
    } while (at && depth);
    /* "Memcpy HtoD (Pinned)" and "layer(3)" have none. */
    return at && rest.data[at - 1] != ' ' && !tra_is_digit(rest.data[at + 1]) &&
                   !tra_text_ends_with((tra_text){rest.data, at}, TRA_TEXT("operator"))
               ? at
               : signature.size;
}

static bool is_type(tra_text text)
{
    static const char *const endings[] = {"void",  "bool",   "char", "short",    "long",
                                          "float", "double", "auto", "unsigned", "_t",
                                          "*",     "&",      ">",    " int"};
    for (size_t i = 0; i < TRA_COUNT(endings); i++)
        if (tra_text_ends_with(text, tra_text_of(endings[i])))
            return true;
    return tra_text_equals(text, TRA_TEXT("int")) || tra_text_contains(text, TRA_TEXT("::"));
}

tra_text tra_function_name(tra_text signature)
{
    tra_text name = {signature.data, size_before_parameters(signature)};
    if (name.size == signature.size) {
        tra_text_take_prefix(&name, TRA_TEXT("void "));
        return name;
    }
    /* The type ends at the last space outside brackets. Within round ones, '>' may be an operator.
     */
    int round = 0, other = 0;
    for (size_t at = name.size; at-- > 0;) {
        char byte = name.data[at];
        round += (byte == ')') - (byte == '(');
        other += round ? 0
                       : (byte == '>' || byte == '}' || byte == ']') -
                             (byte == '<' || byte == '{' || byte == '[');
        if (byte != ' ' || round || other)
            continue;
        tra_text type = {name.data, at}, rest = tra_text_after(name, at + 1);
        if (!tra_text_starts_with(rest, TRA_TEXT("const::")) &&
            !tra_text_contains(type, TRA_TEXT("operator")))
            return rest.size && is_type(type) ? rest : name;
    }
    return name;
}
