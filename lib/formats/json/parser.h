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
    size_t members;      /* likewise. Parsing stops once it is over TRA_JSON_MOST_MEMBERS */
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

/* False on a syntax error, on too many members, or if `failed`. */
TRA_CHECKED bool tra_json_parser_feed(tra_json_parser *parser, tra_text bytes);

/* After a syntax error: its offset in the last bytes fed. */
size_t tra_json_parser_consumed(const tra_json_parser *parser);

/* Forgets a value that was refused or left unfinished, so that another can begin. */
void tra_json_parser_abandon(tra_json_parser *parser);

void tra_json_parser_release(tra_json_parser *parser);

#endif
