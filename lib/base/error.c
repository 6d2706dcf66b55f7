#include "base/error.h"

#include "base/buffer.h"
#include "base/escape.h"
#include "base/nearest.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>

struct tra_error {
    int32_t code;
    int32_t system_number;
    tra_place place;
    const char *message;
    const char *cause; /* the tail of message */
    char storage[];
};

static const tra_error out_of_memory = {
    .code = TRA_ERROR_MEMORY,
    .place = {NULL, TRA_NULL_INT, TRA_NULL_INT},
    .message = "out of memory",
    .cause = "out of memory",
};

tra_error *tra_error_memory(void)
{
    return (tra_error *)&out_of_memory;
}

static tra_error *assemble(int32_t code, tra_place place, tra_text cause)
{
    tra_buffer text = {0};
    tra_escape_place(&text, place);
    size_t cause_at = text.size;
    tra_escape_terminal(&text, cause);
    tra_buffer_add_byte(&text, '\0');
    size_t path_at = text.size;
    if (place.path)
        tra_buffer_add(&text, place.path, strlen(place.path) + 1);

    tra_error *error = text.failed ? NULL : malloc(sizeof *error + text.size);
    if (error) {
        *error = (tra_error){.code = code, .place = place};
        memcpy(error->storage, text.data, text.size);
        error->message = error->storage;
        error->cause = error->storage + cause_at;
        error->place.path = place.path ? error->storage + path_at : NULL;
    }
    tra_buffer_free(&text);
    return error ? error : tra_error_memory();
}

tra_error *tra_error_new(int32_t code, tra_place place, const char *format, ...)
{
    tra_buffer cause = {0};
    va_list values;
    va_start(values, format);
    tra_buffer_vformat(&cause, format, values);
    va_end(values);
    tra_error *error =
        cause.failed ? tra_error_memory() : assemble(code, place, tra_buffer_text(&cause));
    tra_buffer_free(&cause);
    return error;
}

tra_error *tra_error_with_choices(tra_text name, tra_buffer *choices, const char *format, ...)
{
    tra_buffer cause = {.failed = choices->failed};
    va_list values;
    va_start(values, format);
    tra_buffer_vformat(&cause, format, values);
    va_end(values);
    tra_buffer_add_byte(&cause, ' ');
    tra_buffer_add_text(&cause, tra_buffer_text(choices));
    tra_buffer_add_suggestion(&cause, name, tra_buffer_text(choices));
    tra_error *error = cause.failed
                           ? tra_error_memory()
                           : assemble(TRA_ERROR_ARGUMENT, TRA_NOWHERE, tra_buffer_text(&cause));
    tra_buffer_free(&cause);
    tra_buffer_free(choices);
    return error;
}

tra_error *tra_error_system(const char *path, const char *action, int number)
{
    locale_t plain = number == ENOMEM ? (locale_t)0 : newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return tra_error_memory();
    tra_error *error =
        tra_error_new(number == ENOENT ? TRA_ERROR_NOT_FOUND : TRA_ERROR_IO, tra_in_file(path),
                      "cannot %s: %s", action, strerror_l(number, plain));
    freelocale(plain);
    if (error != &out_of_memory)
        error->system_number = number;
    return error;
}

tra_error *tra_error_first(tra_error *first, tra_error *second)
{
    if (!first)
        return second;
    tra_error_free(second);
    return first;
}

bool tra_errno_is_shortage(int number)
{
    return number == EMFILE || number == ENFILE || number == ENOMEM || number == ENOSPC ||
           number == EDQUOT || number == EFBIG;
}

bool tra_error_is_shortage(const tra_error *error)
{
    return tra_error_code(error) == TRA_ERROR_MEMORY ||
           tra_errno_is_shortage(tra_error_errno(error));
}

const char *tra_error_cause(const tra_error *error)
{
    return error->cause;
}

tra_place tra_error_place(const tra_error *error)
{
    return error->place;
}

int32_t tra_error_code(const tra_error *error)
{
    return error ? error->code : TRA_OK;
}

const char *tra_error_message(const tra_error *error)
{
    return error ? error->message : NULL;
}

const char *tra_error_path(const tra_error *error)
{
    return error ? error->place.path : NULL;
}

int64_t tra_error_offset(const tra_error *error)
{
    return error ? error->place.offset : TRA_NULL_INT;
}

int64_t tra_error_line(const tra_error *error)
{
    return error ? error->place.line : TRA_NULL_INT;
}

int32_t tra_error_errno(const tra_error *error)
{
    return error ? error->system_number : 0;
}

void tra_error_free(tra_error *error)
{
    if (error != &out_of_memory)
        free(error);
}
