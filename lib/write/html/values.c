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
    tra_json_add_exact_int(start_value(page), value);
}

void tra_page_real(tra_page *page, double value)
{
    tra_print_real(start_value(page), value);
}

void tra_page_string(tra_page *page, tra_text text)
{
    tra_escape_script_json(start_value(page), &page->scratch, text);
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
