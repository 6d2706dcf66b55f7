/* An argument is packed as a type byte and its name, then eight bytes of number or a second string.
 * A string is a 32-bit size, the bytes and a NUL.
 */
#include "model/arguments.h"

#include "base/json.h"
#include "base/sort.h"

#include <math.h>

static bool holds_text(enum tra_type type)
{
    return type == TRA_TYPE_TEXT || type == TRA_TYPE_JSON;
}

static char *pack_string(char *at, tra_text text)
{
    uint32_t size = (uint32_t)text.size;
    memcpy(at, &size, sizeof size);
    at += sizeof size;
    if (size)
        memcpy(at, text.data, size);
    at[size] = '\0';
    return at + size + 1;
}

static const char *unpack_string(const char *at, tra_text *text)
{
    uint32_t size;
    memcpy(&size, at, sizeof size);
    *text = (tra_text){at + sizeof size, size};
    return text->data + size + 1;
}

void tra_arguments_add(tra_buffer *list, const tra_argument *argument)
{
    enum {
        MOST_OVERHEAD = 16
    };
    bool is_text = holds_text(argument->type);
    if (!tra_buffer_reserve(list, MOST_OVERHEAD + argument->name.size +
                                      (is_text ? argument->text.size : 0)))
        return;
    char *at = list->data + list->size;
    *at++ = (char)argument->type;
    at = pack_string(at, argument->name);
    if (is_text) {
        at = pack_string(at, argument->text);
    } else {
        if (argument->type == TRA_TYPE_REAL)
            memcpy(at, &argument->real, sizeof(int64_t));
        else
            memcpy(at, &argument->integer, sizeof(int64_t));
        at += sizeof(int64_t);
    }
    list->size = (size_t)(at - list->data);
}

void tra_arguments_add_int(tra_buffer *list, const char *name, int64_t value)
{
    tra_argument argument = tra_int_argument(tra_text_of(name), value);
    tra_arguments_add(list, &argument);
}

void tra_arguments_add_real(tra_buffer *list, const char *name, double value)
{
    tra_argument argument = tra_real_argument(tra_text_of(name), value);
    tra_arguments_add(list, &argument);
}

void tra_arguments_add_text(tra_buffer *list, const char *name, tra_text value)
{
    tra_argument argument = tra_text_argument(tra_text_of(name), value);
    if (value.data)
        tra_arguments_add(list, &argument);
}

bool tra_arguments_next(tra_text *list, tra_argument *argument)
{
    if (list->size == 0)
        return false;
    *argument = (tra_argument){.type = (enum tra_type)list->data[0]};
    const char *at = unpack_string(list->data + 1, &argument->name);
    if (holds_text(argument->type)) {
        at = unpack_string(at, &argument->text);
    } else {
        if (argument->type == TRA_TYPE_REAL)
            memcpy(&argument->real, at, sizeof(int64_t));
        else
            memcpy(&argument->integer, at, sizeof(int64_t));
        at += sizeof(int64_t);
    }
    *list = (tra_text){at, list->size - (size_t)(at - list->data)};
    return true;
}

bool tra_arguments_find(tra_text list, tra_text name, tra_argument *argument)
{
    while (tra_arguments_next(&list, argument))
        if (tra_text_equals(argument->name, name))
            return true;
    return false;
}

int64_t tra_arguments_find_int(tra_text list, tra_text name, int64_t fallback)
{
    tra_argument argument;
    if (!tra_arguments_find(list, name, &argument))
        return fallback;
    if (argument.type == TRA_TYPE_REAL && fabs(argument.real) < 0x1p63)
        return (int64_t)argument.real;
    return argument.type == TRA_TYPE_INT || (argument.type == TRA_TYPE_TEXT &&
                                             tra_parse_int(argument.text, &argument.integer))
               ? argument.integer
               : fallback;
}

/* Appends the arguments of `from` whose names are not in `winners`. */
static void add_others(tra_buffer *list, tra_text from, tra_text winners)
{
    enum {
        SHORT_LIST_BYTES = 1024
    };
    tra_argument argument, other;
    tra_pool names = {0}; /* keeps long lists from taking quadratic time */
    if (from.size > SHORT_LIST_BYTES)
        while (tra_arguments_next(&winners, &other))
            tra_pool_add(&names, other.name);
    while (tra_arguments_next(&from, &argument))
        if (!tra_pool_find(&names, argument.name) &&
            !tra_arguments_find(winners, argument.name, &other))
            tra_arguments_add(list, &argument);
    list->failed |= names.failed;
    tra_pool_free(&names);
}

void tra_arguments_merge(tra_buffer *list, tra_text first, tra_text second, bool second_wins)
{
    if (second_wins) {
        add_others(list, first, second);
        tra_buffer_add_text(list, second);
    } else {
        tra_buffer_add_text(list, first);
        if (second.size)
            add_others(list, second, first);
    }
}

uint32_t tra_arguments_store(tra_trace *trace, tra_buffer *list)
{
    trace->failed |= list->failed;
    uint32_t id = list->size ? tra_pool_add_loosely(&trace->texts, tra_buffer_text(list)) : 0;
    list->size = 0;
    return id;
}

bool tra_argument_as_real(const tra_argument *argument, double *value)
{
    if (holds_text(argument->type))
        return tra_parse_real(argument->text, value);
    *value = argument->type == TRA_TYPE_INT ? (double)argument->integer : argument->real;
    return argument->type == TRA_TYPE_INT || (argument->type == TRA_TYPE_REAL && isfinite(*value));
}

void tra_argument_print_value(tra_buffer *out, const tra_argument *argument)
{
    if (argument->type == TRA_TYPE_INT)
        tra_print_int(out, argument->integer);
    else if (argument->type == TRA_TYPE_REAL && isfinite(argument->real))
        tra_print_real(out, argument->real);
    else if (argument->type == TRA_TYPE_TEXT)
        tra_escape_json(out, argument->text);
    else if (argument->type == TRA_TYPE_JSON)
        tra_escape_utf8(out, argument->text);
    else if (argument->type == TRA_TYPE_BOOL)
        tra_buffer_add_string(out, argument->integer ? "true" : "false");
    else
        tra_buffer_add_string(out, "null");
}

tra_text tra_argument_as_text(const tra_argument *argument, tra_buffer *scratch)
{
    if (holds_text(argument->type))
        return argument->text;
    scratch->size = 0;
    tra_argument_print_value(scratch, argument);
    return tra_buffer_text(scratch);
}

void tra_argument_print_json(tra_buffer *out, const tra_argument *argument)
{
    tra_json_add_key_text(out, argument->name);
    tra_argument_print_value(out, argument);
}

void tra_arguments_print_json(tra_buffer *out, tra_text list)
{
    tra_buffer_add_byte(out, '{');
    for (tra_argument argument; tra_arguments_next(&list, &argument);)
        tra_argument_print_json(out, &argument);
    tra_buffer_add_byte(out, '}');
}

static bool name_before(const void *names, uint32_t a, uint32_t b)
{
    return tra_text_compare(tra_pool_text(names, a + 1), tra_pool_text(names, b + 1)) < 0;
}

void tra_argument_names_print(tra_buffer *out, const tra_pool *names)
{
    enum {
        MOST_LISTED = 40
    };
    uint32_t count = tra_pool_count(names), *order = tra_indexes_up_to(count);
    out->failed |= !order || !tra_sort_indexes(order, count, name_before, names);
    tra_buffer_add_string(out, count ? "" : "none");
    for (uint32_t i = 0; order && i < count && i < MOST_LISTED; i++)
        tra_buffer_format_item(out, i, "'%s'", names->entries.items[order[i]].data);
    if (count > MOST_LISTED)
        tra_buffer_format(out, " and %u more", count - MOST_LISTED);
    free(order);
}
