#include "agreement.h"

#include "formats/json/parser.h"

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
    return compare_variants(text, yajl_agrees);
}
