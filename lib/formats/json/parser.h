/* The general path: yajl, fed one value after another. A zeroed parser is ready. */
#ifndef TRA_FORMATS_JSON_PARSER_H
#define TRA_FORMATS_JSON_PARSER_H

#include "base/buffer.h"
#include "base/pool.h"
#include "formats/json/raw_event.h"

typedef struct tra_json_parser {
    struct yajl_handle_t *yajl;
    tra_raw_event *event; /* to fill if the value is an object; or NULL */
    tra_json_value value; /* the value, unless it went to `event` */
    bool filled_event;
    size_t values_ended; /* at the top level, since tra_json_parser_begin() */
    bool failed;         /* out of memory */

    size_t depth;
    bool in_arguments;
    tra_json_field field;
    tra_text argument_name;
    size_t nested_depth; /* where the array or object being respelled began, plus 1; or 0 */
    tra_buffer nested;
    tra_pool texts; /* what the results point to, until the next value begins */
} tra_json_parser;

void tra_json_parser_begin(tra_json_parser *parser, tra_raw_event *event);

/* False on a syntax error, or if `failed`. Either is the end of the parser. */
TRA_CHECKED bool tra_json_parser_feed(tra_json_parser *parser, tra_text bytes);

/* After a syntax error: adds its description, and returns its offset in the last bytes fed. */
size_t tra_json_parser_explain(tra_json_parser *parser, tra_buffer *description);

void tra_json_parser_release(tra_json_parser *parser);

#endif
