#include "formats/json/mend.h"

#include "base/text.h"
#include "formats/json/scanner.h"

enum {
    /* Bounds the recursion. Deeper values are read only if they are valid. */
    DEEPEST_MENDED = 128
};

typedef struct mender {
    tra_json_mending *result;
    const char *at, *end;
    const char *open_string; /* the string just read, until punctuation confirms its end */
} mender;

static bool is_among(char byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

static void put(mender *self, tra_text text)
{
    if (self->result->out)
        tra_buffer_add_text(self->result->out, text);
}

static void note(mender *self, const char *cause)
{
    if (!self->result->cause)
        self->result->cause = cause;
}

static tra_json_verdict broken(mender *self, const char *cause)
{
    if (self->at == self->end)
        return TRA_JSON_UNFINISHED;
    self->result->cause = *self->at ? cause : "zero bytes";
    return TRA_JSON_BROKEN;
}

/* The next byte that is not white space, or 0 at the end. */
static char peek(mender *self)
{
    self->at = tra_skip_json_space(self->at, self->end);
    return (char)(self->at < self->end ? *self->at : 0);
}

static bool take(mender *self, char byte)
{
    if (peek(self) != byte)
        return false;
    self->at++;
    self->open_string = NULL;
    return true;
}

static void measure(mender *self, tra_text token)
{
    if (token.size > self->result->longest)
        self->result->longest = token.size;
}

/* `at` is after a backslash, and before `end`. */
static bool starts_escape(const char *at, const char *end)
{
    if (*at != 'u')
        return is_among(*at, "\"\\/bfnrt");
    for (int i = 1; i <= 4; i++)
        if (end - at <= i || !is_among(at[i], "0123456789abcdefABCDEF"))
            return false;
    return true;
}

static void put_string(mender *self, tra_text text, bool has_raw_backslash)
{
    tra_buffer *out = self->result->out;
    measure(self, text);
    if (!out)
        return;
    tra_buffer_add_byte(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.data[i];
        if ((unsigned char)byte < ' ') {
            tra_buffer_format(out, "\\u%04x", (unsigned)byte);
            continue;
        }
        if (byte == '\\' && has_raw_backslash && (i + 1 == text.size || text.data[i + 1] != '"'))
            tra_buffer_add_byte(out, '\\');
        tra_buffer_add_byte(out, byte);
    }
    tra_buffer_add_byte(out, '"');
}

/* In `"C:\dir\", "pid"`, the quote that looks escaped is followed by punctuation, and the next one
 * stands where a string opens. `next` is that one, or the end of the file. */
static bool ends_in_backslash(const mender *self, const char *quote, const char *next)
{
    const char *after = tra_skip_json_space(quote + 1, next), *before = next - 1;
    while (tra_is_json_space(*before))
        before--;
    return after < next && is_among(*after, ",:]}") &&
           is_among(*before, next == self->end ? "]}" : ",:[{");
}

static tra_json_verdict mend_string(mender *self)
{
    const char *first = self->at + 1, *at = first, *escaped_quote = NULL, *control = NULL;
    bool has_raw_backslash = false;
    self->open_string = self->at;
    for (; at < self->end && *at != '"'; at++) {
        if (*at == '\\' && at + 1 < self->end) {
            if (!starts_escape(at + 1, self->end))
                has_raw_backslash = true;
            else if (*++at == '"')
                escaped_quote = at;
        } else if (!*at && at + 1 < self->end && !at[1]) {
            self->at = at;
            return broken(self, NULL);
        } else if ((unsigned char)*at < ' ' && !control) {
            control = at;
        }
    }
    bool is_closed = at < self->end;
    const char *after = is_closed ? tra_skip_json_space(at + 1, self->end) : at;
    /* A valid string that meets the end of the file is cut, whatever it holds. */
    bool is_suspect =
        is_closed ? after < self->end && !is_among(*after, ",:]}") : has_raw_backslash || control;
    if (after == self->end && !self->result->is_final) {
        self->at = after;
        return TRA_JSON_UNFINISHED;
    }
    if (is_suspect && escaped_quote && ends_in_backslash(self, escaped_quote, at)) {
        at = escaped_quote;
        has_raw_backslash = true;
    } else if (!is_closed) {
        self->at = at;
        return TRA_JSON_UNFINISHED;
    }
    if (has_raw_backslash || control)
        note(self,
             has_raw_backslash ? "a backslash that is not escaped" : "a control byte in a string");
    put_string(self, (tra_text){first, (size_t)(at - first)}, has_raw_backslash);
    self->at = at + 1;
    return TRA_JSON_WHOLE;
}

static bool skip_digits(const char **at, const char *end)
{
    const char *first = *at;
    while (*at < end && tra_is_digit(**at))
        ++*at;
    return *at > first;
}

static bool is_number(tra_text word)
{
    const char *at = word.data + (word.data[0] == '-'), *end = word.data + word.size;
    if (at < end && *at == '0')
        at++;
    else if (!skip_digits(&at, end))
        return false;
    if (at < end && *at == '.' && (at++, !skip_digits(&at, end)))
        return false;
    if (at == end || (*at | 0x20) != 'e')
        return at == end;
    at += at + 1 < end && is_among(at[1], "+-") ? 2 : 1;
    return skip_digits(&at, end) && at == end;
}

static tra_json_verdict mend_word(mender *self)
{
    const char *first = self->at;
    while (self->at < self->end && (unsigned char)*self->at > ' ' &&
           (unsigned char)*self->at < 0x7F && !is_among(*self->at, "\"\\,:[]{}"))
        self->at++;
    tra_text word = {first, (size_t)(self->at - first)};
    if (self->at == self->end || (!word.size && !is_among(*first, ",}")))
        return broken(self, "expected a value");
    if (!word.size) {
        note(self, "a missing value");
        put(self, TRA_TEXT("null"));
    } else if (is_number(word) || tra_text_equals(word, TRA_TEXT("true")) ||
               tra_text_equals(word, TRA_TEXT("false")) ||
               tra_text_equals(word, TRA_TEXT("null"))) {
        measure(self, word);
        put(self, word);
    } else {
        note(self, "a word without quotes");
        put_string(self, word, false);
    }
    return TRA_JSON_WHOLE;
}

/* `listed` is the object, if it is in an array. */
static tra_json_verdict mend_key(mender *self, int64_t depth, const char *listed)
{
    if (peek(self) != '"')
        return broken(self, "expected a key");
    const char *first = self->at + 1;
    tra_json_verdict verdict = mend_string(self);
    if (verdict != TRA_JSON_WHOLE)
        return verdict;
    tra_text key = {first, (size_t)(self->at - 1 - first)};
    if (!take(self, ':'))
        return broken(self, "expected a colon");
    put(self, TRA_TEXT(":"));
    self->result->has_member |= depth == 1;
    bool is_sought = key.size && tra_text_equals(key, self->result->sought_key);
    self->result->has_key |= depth == 1 && is_sought;
    if (listed && is_sought && !self->result->listed_at)
        self->result->listed_at = (size_t)(listed - self->result->text.data);
    return TRA_JSON_WHOLE;
}

static tra_json_verdict mend_value(mender *self, int64_t depth, bool is_listed)
{
    char opener = peek(self), closer = opener == '[' ? ']' : '}';
    if (opener != '[' && opener != '{')
        return opener == '"' ? mend_string(self) : mend_word(self);
    if (++depth > DEEPEST_MENDED)
        return broken(self, "too deeply nested to mend");
    self->result->deepest = tra_max(self->result->deepest, depth);
    const char *listed = is_listed ? self->at : NULL;
    put(self, (tra_text){self->at++, 1});
    for (bool is_first = true; !take(self, closer); is_first = false) {
        if (!is_first) {
            if (!take(self, ','))
                return broken(self, self->open_string
                                        ? "a quote that is not escaped, or a missing comma"
                                        : "expected a comma or a closing bracket");
            if (take(self, closer)) {
                note(self, "a comma before a closing bracket");
                break;
            }
            put(self, TRA_TEXT(","));
        }
        tra_json_verdict verdict = opener == '{' ? mend_key(self, depth, listed) : TRA_JSON_WHOLE;
        if (verdict == TRA_JSON_WHOLE)
            verdict = mend_value(self, depth, opener == '[');
        if (verdict != TRA_JSON_WHOLE)
            return verdict;
    }
    put(self, (tra_text){&closer, 1});
    return TRA_JSON_WHOLE;
}

tra_json_verdict tra_json_mend(tra_json_mending *mending)
{
    const char *first = mending->text.data;
    mender self = {.result = mending, .at = first, .end = first + mending->text.size};
    tra_json_verdict verdict = mend_value(&self, 0, false);
    mending->size = (size_t)(self.at - first);
    mending->sound_size = self.open_string ? (size_t)(self.open_string - first) : mending->size;
    return verdict;
}
