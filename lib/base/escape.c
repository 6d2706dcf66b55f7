#include "base/escape.h"

#include "base/text.h"

#include <inttypes.h>

#define REPLACEMENT TRA_TEXT("\xEF\xBF\xBD")

size_t tra_utf8_character_size(tra_text text)
{
    const unsigned char *bytes = (const unsigned char *)text.data;
    if (text.size == 0)
        return 0;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC2 || bytes[0] > 0xF4)
        return 0;
    size_t size = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    if (text.size < size)
        return 0;
    /* The second byte's range rules out overlong forms, surrogates and values past U+10FFFF. */
    unsigned char low = bytes[0] == 0xE0 ? 0xA0 : bytes[0] == 0xF0 ? 0x90 : 0x80;
    unsigned char high = bytes[0] == 0xED ? 0x9F : bytes[0] == 0xF4 ? 0x8F : 0xBF;
    if (bytes[1] < low || bytes[1] > high)
        return 0;
    for (size_t i = 2; i < size; i++)
        if (!tra_continues_character(text.data[i]))
            return 0;
    return size;
}

static size_t character_size_at(tra_text text, size_t at)
{
    return tra_utf8_character_size((tra_text){text.data + at, text.size - at});
}

static uint64_t word_at(tra_text text, size_t at)
{
    uint64_t word;
    memcpy(&word, text.data + at, sizeof word);
    return word;
}

static size_t valid_prefix(tra_text text)
{
    size_t at = 0;
    while (at < text.size) {
        size_t size = at + 8 <= text.size && !(word_at(text, at) & TRA_EACH_BYTE(0x80))
                          ? 8
                          : character_size_at(text, at);
        if (size == 0)
            break;
        at += size;
    }
    return at;
}

bool tra_utf8_is_valid(tra_text text)
{
    return valid_prefix(text) == text.size;
}

void tra_escape_utf8(tra_buffer *out, tra_text text)
{
    while (text.size) {
        size_t valid = valid_prefix(text);
        tra_buffer_add(out, text.data, valid);
        if (valid == text.size)
            break;
        tra_buffer_add_text(out, REPLACEMENT);
        text = (tra_text){text.data + valid + 1, text.size - valid - 1};
    }
}

static bool is_plain_json_word(uint64_t word)
{
    uint64_t quotes = word ^ TRA_EACH_BYTE('"'), backslashes = word ^ TRA_EACH_BYTE('\\');
    return !((word | (word - TRA_EACH_BYTE(' ')) | (quotes - TRA_EACH_BYTE(1)) |
              (backslashes - TRA_EACH_BYTE(1))) &
             TRA_EACH_BYTE(0x80));
}

static void add_json_escape(tra_buffer *out, unsigned char byte)
{
    if (byte >= 0x80)
        tra_buffer_add_text(out, REPLACEMENT);
    else if (byte == '"' || byte == '\\')
        tra_buffer_add(out, (char[]){'\\', (char)byte}, 2);
    else if (byte == '\n' || byte == '\t')
        tra_buffer_add_string(out, byte == '\n' ? "\\n" : "\\t");
    else
        tra_buffer_format(out, "\\u%04x", byte);
}

void tra_escape_json(tra_buffer *out, tra_text text)
{
    tra_buffer_add_byte(out, '"');
    size_t copied = 0;
    for (size_t at = 0; at < text.size;) {
        if (at + 8 <= text.size && is_plain_json_word(word_at(text, at))) {
            at += 8;
            continue;
        }
        unsigned char byte = (unsigned char)text.data[at];
        size_t size = byte < ' ' || byte == '"' || byte == '\\' ? 0 : character_size_at(text, at);
        at += size;
        if (size == 0) {
            tra_buffer_add(out, text.data + copied, at - copied);
            add_json_escape(out, byte);
            copied = ++at;
        }
    }
    if (copied < text.size)
        tra_buffer_add(out, text.data + copied, text.size - copied);
    tra_buffer_add_byte(out, '"');
}

void tra_escape_script_json(tra_buffer *out, tra_buffer *scratch, tra_text text)
{
    scratch->size = 0;
    tra_escape_json(scratch, text);
    for (tra_text rest = tra_buffer_text(scratch); rest.data;) {
        tra_buffer_add_text(out, tra_text_take_until(&rest, '<'));
        tra_buffer_add_string(out, rest.data ? "\\u003c" : "");
    }
}

void tra_escape_markdown(tra_buffer *out, tra_text words)
{
    for (size_t at = 0; at < words.size; at++) {
        char byte = words.data[at];
        /* An underscore inside a word marks nothing. */
        bool is_in_word = at && at + 1 < words.size && tra_is_letter_or_digit(words.data[at - 1]) &&
                          tra_is_letter_or_digit(words.data[at + 1]);
        if (byte == '_' ? !is_in_word : byte && strchr("\\`*[]<>|~&$#", byte))
            tra_buffer_add_byte(out, '\\');
        tra_buffer_add_byte(out, byte);
    }
}

void tra_escape_markdown_code(tra_buffer *out, tra_text text, bool is_in_table)
{
    if (text.size == 0)
        return;
    size_t fence = 1;
    for (size_t at = 0, run = 0; at < text.size; at++) {
        run = text.data[at] == '`' ? run + 1 : 0;
        fence = run < fence ? fence : run + 1;
    }
    /* A space at each end is dropped. */
    bool is_padded = fence > 1 || (text.data[0] == ' ' && tra_text_trim(text).size);
    tra_buffer_repeat(out, '`', fence);
    tra_buffer_repeat(out, ' ', is_padded);
    for (size_t at = 0; at < text.size; at++) {
        /* Renderers differ on whether a backslash undoes the one that guards a bar. */
        bool precedes_bar = at + 1 < text.size && text.data[at + 1] == '|';
        if (is_in_table && text.data[at] == '\\' && precedes_bar)
            tra_buffer_add_string(out, "\\x5c");
        else if (is_in_table && text.data[at] == '|')
            tra_buffer_add_string(out, "\\|");
        else
            tra_buffer_add_byte(out, text.data[at]);
    }
    tra_buffer_repeat(out, ' ', is_padded);
    tra_buffer_repeat(out, '`', fence);
}

static uint32_t code_point(const unsigned char *bytes, size_t size)
{
    uint32_t point = size == 1 ? bytes[0] : bytes[0] & (0x7FU >> size);
    for (size_t i = 1; i < size; i++)
        point = point << 6 | (bytes[i] & 0x3FU);
    return point;
}

/* Past ASCII: the C1 controls, the separators of lines and paragraphs, and the controls of the
 * direction of writing, which would reorder the rest of a line. */
static bool is_control(uint32_t point)
{
    return point < 0xA0 || point == 0x061C || point == 0x200E || point == 0x200F ||
           (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
}

void tra_escape_terminal(tra_buffer *out, tra_text text)
{
    for (size_t at = 0; at < text.size;) {
        size_t first = at;
        while (at < text.size && text.data[at] >= ' ' && text.data[at] <= '~')
            at++;
        tra_buffer_add(out, text.data + first, at - first);
        if (at == text.size)
            break;
        const unsigned char *bytes = (const unsigned char *)text.data + at;
        size_t size = character_size_at(text, at);
        if (size == 0)
            tra_buffer_add_text(out, REPLACEMENT);
        else if (bytes[0] < ' ' || bytes[0] == 0x7F)
            tra_buffer_format(out, "\\x%02x", bytes[0]);
        else if (size > 1 && is_control(code_point(bytes, size)))
            tra_buffer_format(out, "\\u%04" PRIx32, code_point(bytes, size));
        else
            tra_buffer_add(out, bytes, size);
        at += size ? size : 1;
    }
}

void tra_escape_name(tra_buffer *out, tra_text name, size_t longest)
{
    bool is_cut = longest && name.size > longest;
    tra_escape_terminal(out, is_cut ? tra_text_head(name, longest) : name);
    tra_buffer_add_string(out, is_cut ? "..." : "");
}

void tra_escape_frame(tra_buffer *out, size_t first)
{
    char *bytes = out->data;
    for (size_t i = first, size = out->size; i < size; i++)
        bytes[i] = (char)(bytes[i] == ';' ? ':' : (unsigned char)bytes[i] < ' ' ? ' ' : bytes[i]);
}

void tra_escape_place(tra_buffer *out, tra_place place)
{
    if (!place.path)
        return;
    tra_escape_terminal(out, tra_text_of(place.path));
    if (place.line != TRA_NULL_INT)
        tra_buffer_format(out, ":%" PRId64, place.line);
    else if (place.offset != TRA_NULL_INT)
        tra_buffer_format(out, ": byte %" PRId64, place.offset);
    tra_buffer_add_string(out, ": ");
}
