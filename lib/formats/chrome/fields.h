/* Reading the fields and arguments of a raw event. */
#ifndef TRA_FORMATS_CHROME_FIELDS_H
#define TRA_FORMATS_CHROME_FIELDS_H

#include "base/number.h"
#include "base/text.h"
#include "formats/json/raw_event.h"

/* The two spellings that nearly every time has: digits, and digits with three decimals. */
static TRA_ALWAYS_INLINE bool tra_chrome_usual_time(tra_text text, int64_t *time)
{
    enum {
        WORD = 8
    };
    bool has_decimals = text.size > 4 && text.data[text.size - 4] == '.';
    size_t whole = has_decimals ? text.size - 4 : text.size;
    if (whole - 1 >= (size_t)2 * WORD)
        return false;
    uint64_t faults = 0,
             value = tra_read_digits(text.data, whole > WORD ? whole - WORD : whole, &faults);
    if (whole > WORD)
        value = value * 100000000 + tra_read_digits(text.data + whole - WORD, WORD, &faults);
    if (!has_decimals) {
        value *= 1000;
    } else {
        for (size_t i = 1; i <= 3; i++) {
            uint64_t digit = (uint8_t)text.data[whole + i] ^ (uint8_t)'0';
            if (digit > 9)
                return false;
            value = value * 10 + digit;
        }
    }
    *time = (int64_t)value;
    return !faults && value <= INT64_MAX;
}

/* Microseconds as nanoseconds. False if the field is missing or unusable. */
static TRA_ALWAYS_INLINE bool tra_chrome_time(const tra_raw_event *event, tra_json_field field,
                                              int64_t *time)
{
    tra_text text = tra_raw_event_text(event, field);
    if (TRA_LIKELY(tra_chrome_usual_time(text, time)))
        return true;
    int64_t parsed = 0; /* apart from `time`, which can then be a register */
    bool is_time = tra_parse_scaled(text, 3, &parsed);
    *time = parsed;
    return is_time;
}

/* The letter in "ph", or '?'. */
static inline char tra_chrome_phase(const tra_raw_event *event)
{
    tra_text phase = tra_raw_event_text(event, TRA_FIELD_PH);
    return (char)(phase.size == 1 && phase.data[0] ? phase.data[0] : '?');
}

/* TRA_NULL_INT if the text is no integer. */
static inline int64_t tra_chrome_number(tra_text text)
{
    int64_t number;
    return tra_json_parse_id(text, &number) ? number : TRA_NULL_INT;
}

/* The same, but faster, for a raw event's value. */
static inline int64_t tra_chrome_value_number(const tra_json_value *value)
{
    uint64_t faults = value->text.size - 1 >= sizeof(uint64_t);
    uint64_t number = faults ? 0 : tra_read_digits(value->text.data, value->text.size, &faults);
    return faults ? tra_chrome_number(value->text) : (int64_t)number;
}

/* The event's argument; absent text, TRA_NULL_INT or false if it has none. */
static inline tra_text tra_chrome_text_argument(const tra_raw_event *event, const char *name)
{
    const tra_json_value *value = tra_raw_event_argument(event, tra_text_of(name));
    return value ? tra_json_text_unless_null(*value) : TRA_NO_TEXT;
}

static inline int64_t tra_chrome_int_argument(const tra_raw_event *event, const char *name)
{
    return tra_chrome_number(tra_chrome_text_argument(event, name));
}

static inline bool tra_chrome_flag_argument(const tra_raw_event *event, const char *name)
{
    return tra_text_equals(tra_chrome_text_argument(event, name), TRA_TEXT("true"));
}

/* Whether an event's id holds only within its process. */
static inline bool tra_chrome_has_local_id(const tra_raw_event *event)
{
    return tra_text_starts_with(tra_raw_event_text(event, TRA_FIELD_ID2), TRA_TEXT("{\"local\""));
}

#endif
