#include "write/html/values.h"

#include "base/json.h"
#include "base/text.h"

/* Output is passed on before a value and never after, since commas go by the last byte. */
static tra_buffer *start_value(tra_page *page)
{
    tra_json_separate(&page->output->buffer);
    tra_output_flush(page->output);
    return &page->output->buffer;
}

void tra_page_key(tra_page *page, const char *key)
{
    tra_json_add_key(start_value(page), key);
}

void tra_page_open(tra_page *page, const char *key, char bracket)
{
    if (key)
        tra_page_key(page, key);
    tra_buffer_add_byte(start_value(page), bracket);
}

void tra_page_close(tra_page *page, char bracket)
{
    tra_buffer_add_byte(&page->output->buffer, bracket);
}

void tra_page_int(tra_page *page, tra_int128 value)
{
    tra_buffer *out = start_value(page);
    if (value >= -TRA_LARGEST_EXACT_INT && value <= TRA_LARGEST_EXACT_INT) {
        tra_print_int(out, (int64_t)value);
        return;
    }
    tra_buffer_add_byte(out, '"');
    tra_print_wide_int(out, value);
    tra_buffer_add_byte(out, '"');
}

void tra_page_real(tra_page *page, double value)
{
    tra_print_real(start_value(page), value);
}

void tra_page_string(tra_page *page, tra_text text)
{
    page->scratch.size = 0;
    tra_escape_json(&page->scratch, text);
    tra_text rest = tra_buffer_text(&page->scratch);
    tra_buffer *out = start_value(page);
    /* Without a "<", nothing can end the script element or open a comment in it. */
    for (const char *angle; (angle = memchr(rest.data, '<', rest.size));) {
        size_t before = (size_t)(angle - rest.data);
        tra_buffer_add(out, rest.data, before);
        tra_buffer_add_string(out, "\\u003c");
        rest = (tra_text){angle + 1, rest.size - before - 1};
    }
    tra_buffer_add_text(out, rest);
}

void tra_page_text(tra_page *page, tra_text text)
{
    if (text.size > TRA_PAGE_LONGEST_TEXT) {
        page->scratch.size = 0;
        tra_buffer_add_text(&page->scratch, tra_text_head(text, TRA_PAGE_LONGEST_TEXT));
        tra_buffer_add_string(&page->scratch, "...");
        text = tra_buffer_text(&page->scratch);
    }
    tra_page_int(page, tra_pool_add(&page->strings, text));
}

void tra_page_name(tra_page *page, uint32_t name)
{
    tra_page_text(page, tra_trace_name(page->trace, name));
}

void tra_page_int_member(tra_page *page, const char *key, tra_int128 value)
{
    if (value == TRA_NULL_INT)
        return;
    tra_page_key(page, key);
    tra_page_int(page, value);
}

void tra_page_name_member(tra_page *page, const char *key, uint32_t name)
{
    tra_page_key(page, key);
    tra_page_name(page, name);
}
