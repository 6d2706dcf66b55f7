/* One element of the event array, parsed but not yet interpreted. The scanner and yajl both fill
 * it. */
#ifndef TRA_FORMATS_JSON_RAW_EVENT_H
#define TRA_FORMATS_JSON_RAW_EVENT_H

#include "base/number.h"
#include "base/vector.h"

typedef enum tra_json_type {
    TRA_JSON_NULL,
    TRA_JSON_BOOL,
    TRA_JSON_NUMBER,
    TRA_JSON_STRING,
    TRA_JSON_NESTED, /* an array or object */
} tra_json_type;

/* A string's text is unescaped. Any other text is JSON without white space. If it has no more than
 * TRA_JSON_SHORT_TEXT bytes, a word may be read from anywhere in it, since readable bytes follow.
 */
#define TRA_JSON_SHORT_TEXT 24

/* Of one event: its fields and its arguments together. */
#define TRA_JSON_MOST_MEMBERS 1000000

typedef struct tra_json_value {
    tra_text text;
    tra_json_type type;
} tra_json_value;

typedef enum tra_json_field {
    TRA_FIELD_NAME,
    TRA_FIELD_CAT,
    TRA_FIELD_PH,
    TRA_FIELD_TS,
    TRA_FIELD_DUR,
    TRA_FIELD_PID,
    TRA_FIELD_TID,
    TRA_FIELD_ID,
    TRA_FIELD_ID2,
    TRA_FIELD_BP,
    TRA_FIELD_BIND_ID,
    TRA_FIELD_FLOW_IN,
    TRA_FIELD_FLOW_OUT,
    TRA_FIELD_ARGS, /* an object's members go to `arguments` instead */
    TRA_FIELD_OTHER,
    TRA_FIELD_COUNT
} tra_json_field;

typedef struct tra_json_member {
    tra_text name;
    tra_json_value value;
} tra_json_member;

/* Zero it to start. */
typedef struct tra_raw_event {
    uint32_t present;                 /* a bit per field; none for `{}` */
    tra_text fields[TRA_FIELD_COUNT]; /* absent where one is missing or null */
    TRA_VECTOR(tra_json_member) arguments;
} tra_raw_event;

static inline tra_json_field tra_json_field_of(tra_text key)
{
#define TRA_NAME_(name)                                                                            \
    {                                                                                              \
        name, sizeof(name) - 1                                                                     \
    }
    static const tra_text names[] = {
        TRA_NAME_("name"),     TRA_NAME_("cat"), TRA_NAME_("ph"),      TRA_NAME_("ts"),
        TRA_NAME_("dur"),      TRA_NAME_("pid"), TRA_NAME_("tid"),     TRA_NAME_("id"),
        TRA_NAME_("id2"),      TRA_NAME_("bp"),  TRA_NAME_("bind_id"), TRA_NAME_("flow_in"),
        TRA_NAME_("flow_out"), TRA_NAME_("args")};
#undef TRA_NAME_
    tra_json_field field = 0;
#pragma GCC unroll 16
    for (; field < TRA_FIELD_OTHER; field++)
        if (tra_text_equals(key, names[field]))
            break;
    return field;
}

/* After the fields that are `present` have been filled: empties the others. */
static inline void tra_raw_event_keep_fields(tra_raw_event *event, uint32_t present)
{
    for (uint32_t stale = event->present & ~present; stale; stale &= stale - 1)
        event->fields[__builtin_ctz(stale)] = TRA_NO_TEXT;
    event->present = present;
}

static inline void tra_raw_event_clear(tra_raw_event *event)
{
    tra_raw_event_keep_fields(event, 0);
    event->arguments.count = 0;
}

static inline tra_text tra_json_text_unless_null(tra_json_value value)
{
    return value.type == TRA_JSON_NULL ? TRA_NO_TEXT : value.text;
}

/* Of repeated keys the last wins. */
static inline void tra_raw_event_set(tra_raw_event *event, tra_json_field field, tra_text text)
{
    event->present |= 1U << field;
    event->fields[field] = text;
}

static inline tra_text tra_raw_event_text(const tra_raw_event *event, tra_json_field field)
{
    return event->fields[field];
}

/* An id, also in the spelling "7.0" that a trace gets by passing through a data frame. */
static inline bool tra_json_parse_id(tra_text text, int64_t *id)
{
    return tra_parse_int(text, id) || (tra_text_ends_with(text, TRA_TEXT(".0")) &&
                                       tra_parse_int((tra_text){text.data, text.size - 2}, id));
}

/* The last argument of this name, or NULL. */
static inline const tra_json_value *tra_raw_event_argument(const tra_raw_event *event,
                                                           tra_text name)
{
    for (size_t i = event->arguments.count; i-- > 0;)
        if (tra_text_equals(event->arguments.items[i].name, name))
            return &event->arguments.items[i].value;
    return NULL;
}

#endif
