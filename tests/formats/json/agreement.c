#include "agreement.h"

#include "formats/json/parser.h"
#include "formats/json/scanner.h"

static bool is_same_value(tra_json_value a, tra_json_value b)
{
    return a.type == b.type && tra_text_equals(a.text, b.text);
}

static bool is_same_event(const tra_raw_event *a, const tra_raw_event *b)
{
    bool same = a->present == b->present && a->arguments.count == b->arguments.count;
    for (int field = 0; same && field < TRA_FIELD_COUNT; field++)
        same = !(a->present & 1U << field) || is_same_value(a->fields[field], b->fields[field]);
    for (size_t i = 0; same && i < a->arguments.count; i++)
        same = tra_text_equals(a->arguments.items[i].name, b->arguments.items[i].name) &&
               is_same_value(a->arguments.items[i].value, b->arguments.items[i].value);
    return same;
}

static bool yajl_agrees(tra_text object, const tra_raw_event *scanned)
{
    tra_json_parser parser = {0};
    tra_raw_event parsed = {0};
    tra_json_parser_begin(&parser, &parsed);
    bool agrees = tra_json_parser_feed(&parser, object) && parser.values_ended == 1 &&
                  parser.depth == 0 && is_same_event(scanned, &parsed);
    tra_json_parser_release(&parser);
    free(parsed.arguments.items);
    return agrees;
}

verdict compare_scanners_with_yajl(tra_text text)
{
    /* Sized exactly, so that a sanitizer sees any step outside them. */
    char *padded = calloc(text.size + TRA_SCANNER_PADDING, 1), *scratch = malloc(text.size);
    if (!padded || !scratch)
        abort();
    memcpy(padded, text.data, text.size);
    tra_raw_event event = {0};
    const char *first_end = NULL, *stopped_at;
    bool agrees = true;
    for (size_t i = 0; i < tra_scanner_count(); i++) {
        const char *end = tra_scanner_variant(i)(padded, scratch, &event, &stopped_at);
        if (i == 0)
            first_end = end;
        agrees &= end == first_end && stopped_at <= padded + text.size &&
                  (!end || yajl_agrees((tra_text){padded, (size_t)(end - padded)}, &event));
    }
    verdict result = !agrees ? DISAGREED : first_end ? AGREED : DECLINED;
    free(event.arguments.items);
    free(scratch);
    free(padded);
    return result;
}
