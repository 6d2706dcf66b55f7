#include "analyze/build/signatures.h"

#include "base/text.h"

#define ANONYMOUS "(anonymous namespace)"

static int depth_change(char byte)
{
    return (byte == '<' || byte == '(' || byte == '{') -
           (byte == '>' || byte == ')' || byte == '}');
}

tra_text tra_qualified_name(tra_text signature)
{
    size_t start = 0, end = 0;
    for (int depth = 0; end < signature.size; end++) {
        tra_text rest = tra_text_after(signature, end);
        /* The brackets and spaces that follow are the operator's own. */
        if (depth == 0 && tra_text_starts_with(rest, TRA_TEXT("operator")) &&
            (end == 0 || !tra_is_identifier_byte(signature.data[end - 1])) &&
            (rest.size == strlen("operator") ||
             !tra_is_identifier_byte(rest.data[strlen("operator")])))
            return tra_text_after(signature, start);
        if (depth == 0 && rest.data[0] == '(' && !tra_text_starts_with(rest, TRA_TEXT(ANONYMOUS)))
            break;
        if (depth == 0 && rest.data[0] == ' ')
            start = end + 1;
        depth += depth_change(rest.data[0]);
    }
    return tra_text_after((tra_text){signature.data, end}, start);
}

tra_text tra_outermost_scope(tra_text qualified_name)
{
    if (tra_text_starts_with(qualified_name, TRA_TEXT(ANONYMOUS)))
        return TRA_TEXT(ANONYMOUS);
    size_t size = 0;
    while (size < qualified_name.size && tra_is_identifier_byte(qualified_name.data[size]))
        size++;
    return size && tra_text_starts_with(tra_text_after(qualified_name, size), TRA_TEXT("::"))
               ? (tra_text){qualified_name.data, size}
               : TRA_NO_TEXT;
}

bool tra_can_be_extern(tra_text signature)
{
    static const char *const unnameable[] = {
        ANONYMOUS, "{", "'", "$", ")::", "decltype", "auto ", "operator", "[clone"};
    for (size_t i = 0; i < TRA_COUNT(unnameable); i++)
        if (tra_text_contains(signature, tra_text_of(unnameable[i])))
            return false;
    tra_text name = tra_qualified_name(signature);
    /* Only a function template's symbol has a return type. */
    if (name.data == signature.data || !tra_text_ends_with(name, TRA_TEXT(">")) ||
        tra_text_starts_with(name, TRA_TEXT("std::")) || tra_text_starts_with(name, TRA_TEXT("__")))
        return false;
    int depth = 0;
    for (size_t i = 0; i + 1 < name.size; i++) {
        depth += depth_change(name.data[i]);
        if (depth == 0 && name.data[i] == '>')
            return false;
    }
    return true;
}

/* Takes off what the library adds to a name and no programmer writes. */
static bool take_decoration(tra_text *rest)
{
    if (tra_text_starts_with(*rest, TRA_TEXT("[abi:"))) {
        tra_text_take_until(rest, ']');
        return true;
    }
    return tra_text_take_prefix(rest, TRA_TEXT("__cxx11::")) ||
           tra_text_take_prefix(rest, TRA_TEXT("__1::"));
}

static bool take_default_argument(tra_text *rest)
{
    static const char *const defaults[] = {", std::allocator<", ", std::char_traits<",
                                           ", std::less<",      ", std::hash<",
                                           ", std::equal_to<",  ", std::default_delete<"};
    for (size_t i = 0; i < TRA_COUNT(defaults); i++) {
        if (!tra_text_take_prefix(rest, tra_text_of(defaults[i])))
            continue;
        for (int depth = 1; depth && rest->size; *rest = tra_text_after(*rest, 1))
            depth += depth_change(rest->data[0]);
        return true;
    }
    return false;
}

/* A whole word, or else one byte. */
static tra_text take_token(tra_text *rest)
{
    size_t size = 1;
    while (tra_is_identifier_byte(rest->data[0]) && size < rest->size &&
           tra_is_identifier_byte(rest->data[size]))
        size++;
    tra_text token = {rest->data, size};
    *rest = tra_text_after(*rest, size);
    return token;
}

tra_text tra_instantiation_key(tra_buffer *out, tra_text qualified_name)
{
    out->size = 0;
    for (tra_text rest = qualified_name; rest.size;) {
        if (take_decoration(&rest) || take_default_argument(&rest))
            continue;
        tra_text token = take_token(&rest);
        while (tra_is_digit(token.data[0]) && !tra_is_digit(token.data[token.size - 1]))
            token.size--;
        if (token.data[0] != ' ' && !tra_text_equals(token, TRA_TEXT("const")))
            tra_buffer_add_text(out, token);
    }
    return tra_buffer_text(out);
}

tra_text tra_extern_declaration(tra_buffer *out, tra_text signature)
{
    out->size = 0;
    tra_buffer_add_string(out, "extern template ");
    for (tra_text rest = signature; rest.size;)
        if (!take_decoration(&rest))
            tra_buffer_add_text(out, take_token(&rest));
    tra_buffer_add_byte(out, ';');
    return tra_buffer_text(out);
}
