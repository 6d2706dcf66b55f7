#include "analyze/build/collapse.h"

#include "base/text.h"

#include <endian.h>

#define UNCLOSED SIZE_MAX

typedef struct parser {
    tra_text name;
    /* In an argument list, "operator>>" may be operator> and the list's end. It is read whole until
     * that leaves a list open. */
    bool splits_operators;
} parser;

static const bool is_special[256] = {
    ['<'] = true, ['>'] = true, ['('] = true, [')'] = true, ['\''] = true};

/* NUL outside the name, on either side. */
static char byte_at(tra_text name, size_t at)
{
    if (at < name.size)
        return name.data[at];
    return '\0';
}

static bool is_word(char byte)
{
    return tra_is_digit(byte) || ((byte | ' ') >= 'a' && (byte | ' ') <= 'z') || byte == '_' ||
           byte == '$' || (unsigned char)byte >= 0x80;
}

/* Sixteen bytes at a time, in whatever vector instructions the processor has. */
static inline size_t next_special(tra_text name, size_t at)
{
    typedef char block __attribute__((vector_size(16)));
    for (block bytes; name.size - at >= sizeof bytes; at += sizeof bytes) {
        memcpy(&bytes, name.data + at, sizeof bytes);
        block found = (block)(((bytes | 2) == '>') | ((bytes | 1) == ')') | (bytes == '\''));
        uint64_t halves[2];
        memcpy(halves, &found, sizeof halves);
        uint64_t low = le64toh(halves[0]), high = le64toh(halves[1]);
        if (low | high)
            return at + (low ? 0 : 8) + (size_t)__builtin_ctzll(low ? low : high) / 8;
    }
    while (at < name.size && !is_special[(unsigned char)name.data[at]])
        at++;
    return at;
}

static bool has_at(tra_text name, size_t at, tra_text text)
{
    return at <= name.size &&
           tra_text_starts_with((tra_text){name.data + at, name.size - at}, text);
}

static inline bool follows_operator(tra_text name, size_t at)
{
    tra_text keyword = TRA_TEXT("operator");
    return byte_at(name, at - 1) == 'r' && at >= keyword.size &&
           has_at(name, at - keyword.size, keyword) &&
           !is_word(byte_at(name, at - keyword.size - 1));
}

/* Such as (lambda at /src/a.cpp:4:80), whose path may hold anything. */
static bool starts_unnamed(tra_text name, size_t at)
{
    return has_at(name, at, TRA_TEXT("(lambda at ")) || has_at(name, at, TRA_TEXT("(unnamed ")) ||
           has_at(name, at, TRA_TEXT("(anonymous "));
}

/* Clang writes operator< with arguments as "operator<<int>". */
static bool starts_arguments(tra_text name, size_t at, bool is_nested)
{
    char next = byte_at(name, at);
    return is_word(next) || next == '-' || next == '&' || next == '\'' ||
           (next == '>' && !is_nested) || starts_unnamed(name, at);
}

/* The end of the operator's symbol that starts with the bracket at `at`. */
static size_t skip_operator(const parser *self, size_t at, bool is_nested)
{
    tra_text name = self->name;
    char first = name.data[at], second = byte_at(name, at + 1);
    if (first == '(')
        return at + 1 + (second == ')');
    if (second == '=')
        return at + 2 + (first == '<' && byte_at(name, at + 2) == '>');
    if (second != first)
        return at + 1;
    if (byte_at(name, at + 2) == '=')
        return at + 3;
    bool is_single = first == '<' ? starts_arguments(name, at + 2, is_nested)
                                  : is_nested && self->splits_operators;
    return at + (is_single ? 1 : 2);
}

/* The end of a character literal; or of the quote, if it starts none. */
static size_t skip_quote(tra_text name, size_t at)
{
    size_t close = at + 2 + (byte_at(name, at + 1) == '\\');
    return byte_at(name, close) == '\'' ? close + 1 : at + 1;
}

/* The end of the parentheses that open at `at`. Angle brackets mean nothing in them. */
static size_t skip_parentheses(tra_text name, size_t at)
{
    for (size_t depth = 0; (at = next_special(name, at)) < name.size;) {
        char byte = name.data[at];
        at = byte == '\'' ? skip_quote(name, at) : at + 1;
        depth += byte == '(';
        if (byte == ')' && --depth == 0)
            return at;
    }
    return name.size;
}

/* Whether the < at `at` opens a list, rather than compares or shifts. */
static inline bool opens_list(tra_text name, size_t at, size_t operator_end)
{
    char before = byte_at(name, at - 1);
    if (is_word(before) || before == ']' || at == operator_end ||
        (before == ' ' && at == operator_end + 1))
        return true;
    /* Any other operator, as in operator+=<int>. */
    size_t symbol = at;
    while (at - symbol < 3 && byte_at(name, symbol - 1) &&
           strchr("+-*/%^&|~!=,>", name.data[symbol - 1]))
        symbol--;
    return symbol < at && follows_operator(name, symbol);
}

/* Whether the > at `at` closes a list, rather than being part of an arrow or of "a > b". */
static bool closes_list(tra_text name, size_t at)
{
    char before = byte_at(name, at - 1), after = byte_at(name, at + 1);
    if (before == '-')
        return follows_operator(name, at - 2) && name.data[at - 2] == '-';
    size_t first = before == '>' && byte_at(name, at - 2) == ' ' ? at - 1 : at;
    if (byte_at(name, first - 1) != ' ')
        return true;
    size_t end = first < at || after == ' ' ? at + 1 : at + 2;
    /* The old spelling "A<B<C> > const" has spaces too. */
    return byte_at(name, end) != ' ' || (end > at + 1 && after != '>' && after != '=') ||
           (end == first + 1 && byte_at(name, first - 2) == '>');
}

/* The end of the list that opens at `at`, or UNCLOSED. */
static size_t skip_list(const parser *self, size_t at)
{
    tra_text name = self->name;
    size_t depth = 1, operator_end = UNCLOSED - 1;
    for (at++; (at = next_special(name, at)) < name.size;) {
        char byte = name.data[at];
        if (byte == '\'') {
            at = skip_quote(name, at);
        } else if (byte != ')' && follows_operator(name, at)) {
            at = operator_end = skip_operator(self, at, true);
        } else if (byte == '(') {
            at = skip_parentheses(name, at);
        } else {
            depth += byte == '<' && opens_list(name, at, operator_end);
            depth -= byte == '>' && closes_list(name, at);
            at++;
            if (depth == 0)
                return at;
        }
    }
    return UNCLOSED;
}

static size_t end_of_list(parser *self, size_t at)
{
    size_t end = skip_list(self, at);
    if (end == UNCLOSED && !self->splits_operators) {
        self->splits_operators = true;
        end = skip_list(self, at);
    }
    return end == UNCLOSED ? self->name.size : end;
}

tra_text tra_collapse_name(tra_buffer *out, tra_text name)
{
    parser self = {name, false};
    size_t copied = 0, operator_end = UNCLOSED - 1;
    out->size = 0;
    for (size_t at = 0; (at = next_special(name, at)) < name.size;) {
        char byte = name.data[at];
        if (byte != ')' && byte != '\'' && follows_operator(name, at)) {
            at = operator_end = skip_operator(&self, at, false);
        } else if (byte == '(' && starts_unnamed(name, at)) {
            at = skip_parentheses(name, at);
        } else if (byte == '<' && opens_list(name, at, operator_end)) {
            tra_buffer_add(out, name.data + copied, at - copied);
            tra_buffer_add_text(out, TRA_TEXT("<$>"));
            at = copied = end_of_list(&self, at);
        } else {
            at++;
        }
    }
    if (copied < name.size)
        tra_buffer_add(out, name.data + copied, name.size - copied);
    return tra_buffer_text(out);
}
