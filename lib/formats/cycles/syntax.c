#include "formats/cycles/syntax.h"

#include "base/text.h"

static size_t count_leading(tra_text text, bool (*accepts)(char))
{
    size_t count = 0;
    while (count < text.size && accepts(text.data[count]))
        count++;
    return count;
}

tra_calyx_line tra_calyx_classify(tra_text line)
{
    static const struct {
        const char *keyword;
        tra_calyx_line_type type;
    } keywords[] = {
        {"UTIL:", TRA_CALYX_UTILIZATION},
        {"Number of clock ticks:", TRA_CALYX_CLOCK_TICKS},
        {"Start reading VCD:", TRA_CALYX_PYTHON_START},
        {"CONT\t", TRA_CALYX_CONTINUOUS},
        {"CONT ", TRA_CALYX_CONTINUOUS},
        {"... (total ", TRA_CALYX_TOTAL},
    };
    tra_text content = tra_text_trim(line);
    if (content.size == 0)
        return (tra_calyx_line){TRA_CALYX_BLANK, content};
    if (content.data[0] == '[' && tra_is_blank(line.data[0]))
        return (tra_calyx_line){TRA_CALYX_STACK, content};
    if (count_leading(content, tra_is_digit) == content.size)
        return (tra_calyx_line){TRA_CALYX_CYCLE, content};
    for (size_t i = 0; i < TRA_COUNT(keywords); i++) {
        if (!tra_text_take_prefix(&content, tra_text_of(keywords[i].keyword)))
            continue;
        if (keywords[i].type == TRA_CALYX_TOTAL)
            content.size = count_leading(content, tra_is_digit);
        return (tra_calyx_line){keywords[i].type, tra_text_trim(content)};
    }
    return (tra_calyx_line){TRA_CALYX_OTHER, content};
}

/* A bracket and the main cell's name: "[main," or "[main]", but not "[1, 2]" or "[INFO] ready". */
static bool starts_like_stack(tra_text stack)
{
    tra_text rest = tra_text_after(stack, 1);
    size_t size = count_leading(rest, tra_is_identifier_byte);
    if (size == 0 || tra_is_digit(rest.data[0]))
        return false;
    rest = tra_text_after(rest, size);
    return tra_text_starts_with(rest, TRA_TEXT(",")) || tra_text_equals(rest, TRA_TEXT("]"));
}

bool tra_calyx_recognize(tra_text head)
{
    bool follows_cycle = false;
    for (size_t number = 0; head.data; number++) {
        tra_calyx_line line = tra_calyx_classify(tra_text_take_until(&head, '\n'));
        if ((line.type == TRA_CALYX_CLOCK_TICKS && number == 0) ||
            line.type == TRA_CALYX_PYTHON_START ||
            (line.type == TRA_CALYX_STACK && follows_cycle && starts_like_stack(line.content)))
            return true;
        if (line.type != TRA_CALYX_BLANK)
            follows_cycle = line.type == TRA_CALYX_CYCLE;
    }
    return false;
}

/* "name ~ position (ctrl)", "name (primitive) -> replacement", "name (replacement) [component]" or
 * a bare name; positions and replacements are optional. */
static tra_frame parse_element(tra_text label, bool is_root)
{
    tra_frame frame = {.name = label, .label = label, .category = TRA_TEXT("group")};
    tra_text rest = label, first_word = tra_text_take_until(&rest, ' ');
    if (is_root) {
        frame.category = TRA_TEXT("cell");
    } else if (!rest.data) {
        return frame;
    } else if (tra_text_take_suffix(&frame.name, TRA_TEXT(" (ctrl)"))) {
        frame.category = TRA_TEXT("control group");
        frame.role = TRA_FRAME_SEPARATE;
    } else if (tra_text_take_prefix(&rest, TRA_TEXT("(primitive)")) &&
               !tra_text_ends_with(label, TRA_TEXT("]"))) {
        frame.name = first_word;
        frame.category = TRA_TEXT("primitive");
        frame.detail = rest.size ? tra_text_trim(rest) : TRA_NO_TEXT;
    } else if (tra_text_ends_with(label, TRA_TEXT("]"))) {
        frame.name = first_word;
        frame.category = TRA_TEXT("cell");
        frame.detail = tra_text_trim(tra_text_after(label, first_word.size));
        if (tra_text_take_prefix(&frame.detail, TRA_TEXT("[")))
            tra_text_take_suffix(&frame.detail, TRA_TEXT("]"));
        frame.role = TRA_FRAME_OWNER;
    }
    return frame;
}

/* The only brackets an element may hold are one pair at its end, around a cell's component. */
static bool is_well_formed(tra_text label)
{
    const char *open = memchr(label.data, '[', label.size);
    const char *close = memchr(label.data, ']', label.size);
    if (!open || !close)
        return label.size && !open && !close;
    return open > label.data && open[-1] == ' ' && close == label.data + label.size - 1 &&
           !memchr(open + 1, '[', (size_t)(close - open));
}

bool tra_calyx_parse_stack(tra_text stack, tra_frames *frames)
{
    frames->count = 0;
    if (!tra_text_take_prefix(&stack, TRA_TEXT("[")) ||
        !tra_text_take_suffix(&stack, TRA_TEXT("]")))
        return true;
    while (stack.data) {
        tra_text label = tra_text_trim(tra_text_take_until(&stack, ','));
        if (!is_well_formed(label)) {
            frames->count = 0;
            return true;
        }
        tra_frame frame = parse_element(label, frames->count == 0);
        if (!TRA_PUSH(frames, frame))
            return false;
    }
    return true;
}

bool tra_calyx_next_resource(tra_text *list, tra_text *name, tra_text *value)
{
    if (list->size == 0)
        return false;
    tra_text pair = tra_text_take_until(list, ',');
    *name = tra_text_trim(tra_text_take_until(&pair, ':'));
    *value = tra_text_trim(pair);
    return true;
}
