/* A span's typed arguments, packed into one self-contained string of bytes. Spans with equal
 * arguments usually share them, but need not.
 *
 * Names that every format uses alike: "bytes" and "direction" (HostToDevice, DeviceToHost,
 * DeviceToDevice, HostToHost or Fill) on a copy.
 */
#ifndef TRA_MODEL_ARGUMENTS_H
#define TRA_MODEL_ARGUMENTS_H

#include "model/trace.h"

/* Beside an argument NAME that counts what a span's children did too, one named with this before it
 * has the span's own part. */
#define TRA_SELF_PREFIX "self:"

typedef struct tra_argument {
    tra_text name;
    enum tra_type type;
    int64_t integer; /* TRA_TYPE_INT and _BOOL */
    double real;     /* TRA_TYPE_REAL */
    tra_text text;   /* TRA_TYPE_TEXT and _JSON */
} tra_argument;

static inline tra_argument tra_int_argument(tra_text name, int64_t value)
{
    return (tra_argument){.name = name, .type = TRA_TYPE_INT, .integer = value};
}

static inline tra_argument tra_real_argument(tra_text name, double value)
{
    return (tra_argument){.name = name, .type = TRA_TYPE_REAL, .real = value};
}

static inline tra_argument tra_text_argument(tra_text name, tra_text value)
{
    return (tra_argument){.name = name, .type = TRA_TYPE_TEXT, .text = value};
}

/* These append to a list that is being packed. */
void tra_arguments_add(tra_buffer *list, const tra_argument *argument);
void tra_arguments_add_int(tra_buffer *list, const char *name, int64_t value);
void tra_arguments_add_real(tra_buffer *list, const char *name, double value);
/* Absent text adds nothing. */
void tra_arguments_add_text(tra_buffer *list, const char *name, tra_text value);

/* Appends two packed lists. Where both have a name, the first's value wins unless `second_wins`. */
void tra_arguments_merge(tra_buffer *list, tra_text first, tra_text second, bool second_wins);

/* Interns the list for a span's `arguments`, and empties the buffer for the next. */
uint32_t tra_arguments_store(tra_trace *trace, tra_buffer *list);

/* Takes the first argument off a packed list; false at the end. Its strings are NUL-terminated. */
bool tra_arguments_next(tra_text *list, tra_argument *argument);

bool tra_arguments_find(tra_text list, tra_text name, tra_argument *argument);

/* The argument of this name as an integer, also if it is text that spells one, or a real, whose
 * fraction is dropped. Otherwise `fallback`. */
int64_t tra_arguments_find_int(tra_text list, tra_text name, int64_t fallback);

/* The value of an integer or real argument, or of text that spells a number. */
bool tra_argument_as_real(const tra_argument *argument, double *value);

/* The value as text: a string as it is, and anything else as compact JSON. It may use `scratch`. */
tra_text tra_argument_as_text(const tra_argument *argument, tra_buffer *scratch);

/* Adds the value as JSON. */
void tra_argument_print_value(tra_buffer *out, const tra_argument *argument);

/* Adds `"name":value` to a JSON object. A real that is not finite is written as null. */
void tra_argument_print_json(tra_buffer *out, const tra_argument *argument);

/* Adds a JSON object of the whole list. */
void tra_arguments_print_json(tra_buffer *out, tra_text list);

/* For a message: the first few of these names in order, quoted; or "none". */
void tra_argument_names_print(tra_buffer *out, const tra_pool *names);

#endif
