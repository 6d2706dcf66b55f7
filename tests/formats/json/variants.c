#include "variants.h"

static bool is_same_value(tra_json_value a, tra_json_value b)
{
    return a.type == b.type && tra_text_equals(a.text, b.text);
}

bool is_same_event(const tra_raw_event *a, const tra_raw_event *b)
{
    bool same = a->present == b->present && a->arguments.count == b->arguments.count;
    for (int field = 0; same && field < TRA_FIELD_COUNT; field++)
        same = tra_text_compare(a->fields[field], b->fields[field]) == 0;
    for (size_t i = 0; same && i < a->arguments.count; i++)
        same = tra_text_equals(a->arguments.items[i].name, b->arguments.items[i].name) &&
               is_same_value(a->arguments.items[i].value, b->arguments.items[i].value);
    return same;
}

verdict compare_variants(tra_text text,
                         bool (*confirms)(tra_text object, const tra_raw_event *event))
{
    /* What it has learnt from other objects must change nothing. It starts afresh once it is full.
     */
    static tra_json_gaps gaps;
    static tra_raw_event event; /* nor must the fields of the one before */
    if (gaps.count == TRA_COUNT(gaps.listed) && text.size % 64 == 0)
        gaps = (tra_json_gaps){0};
    /* Sized exactly, so that a sanitizer sees any step outside them. */
    char *padded = calloc(text.size + TRA_SCANNER_PADDING, 1);
    char *first_scratch = malloc(text.size), *scratch = malloc(text.size);
    if (!padded || !first_scratch || !scratch)
        abort();
    memcpy(padded, text.data, text.size);
    tra_raw_event first = {0};
    const char *stopped_at, *end = tra_scanner_variant(0)(padded, first_scratch,
                                                          &(tra_json_gaps){0}, &first, &stopped_at);
    bool agrees = !end || !confirms || confirms((tra_text){padded, (size_t)(end - padded)}, &first);
    for (size_t i = 0; i < tra_scanner_count(); i++)
        agrees &= tra_scanner_variant(i)(padded, scratch, &gaps, &event, &stopped_at) == end &&
                  stopped_at <= padded + text.size && (!end || is_same_event(&first, &event));
    verdict result = !agrees ? DISAGREED : end ? AGREED : DECLINED;
    free(first.arguments.items);
    free(first_scratch);
    free(scratch);
    free(padded);
    return result;
}
