/* Making errors. None of these returns NULL: short of memory, they give tra_error_memory(). */
#ifndef TRA_BASE_ERROR_H
#define TRA_BASE_ERROR_H

#include "base/buffer.h"

#include <traceanalysis/error.h>

/* Where in an input something happened. */
typedef struct tra_place {
    const char *path; /* or NULL */
    int64_t offset;   /* or TRA_NULL_INT */
    int64_t line;     /* or TRA_NULL_INT */
} tra_place;

static inline tra_place tra_in_file(const char *path)
{
    return (tra_place){path, TRA_NULL_INT, TRA_NULL_INT};
}

static inline tra_place tra_at_offset(const char *path, int64_t offset)
{
    return (tra_place){path, offset, TRA_NULL_INT};
}

static inline tra_place tra_at_line(const char *path, int64_t line)
{
    return (tra_place){path, TRA_NULL_INT, line};
}

#define TRA_NOWHERE tra_in_file(NULL)

/* Returns from the calling function if `call` fails. */
#define TRA_TRY(call)                                                                              \
    do {                                                                                           \
        tra_error *failure_ = (call);                                                              \
        if (TRA_UNLIKELY(failure_))                                                                \
            return failure_;                                                                       \
    } while (0)

/* Returns from a public function that was given a NULL pointer. */
#define TRA_REQUIRE(pointer)                                                                       \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "%s: %s is NULL", __func__,      \
                                 #pointer);                                                        \
    } while (0)

/* Checks a public function's output pointer, and clears the output. */
#define TRA_REQUIRE_OUTPUT(pointer)                                                                \
    do {                                                                                           \
        TRA_REQUIRE(pointer);                                                                      \
        *(pointer) = 0;                                                                            \
    } while (0)

#define TRA_NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

/* Needs no allocation. */
TRA_NEVER_NULL tra_error *tra_error_memory(void);

/* The message is the place, then the formatted cause. Formats must not print reals, whose
 * spelling follows the locale. */
TRA_NEVER_NULL tra_error *tra_error_new(int32_t code, tra_place place, const char *format, ...)
    TRA_PRINTF(3, 4);

/* Refuses `name`: the message is followed by the list of `choices`, which it frees, and the
 * nearest. */
TRA_NEVER_NULL tra_error *tra_error_with_choices(tra_text name, tra_buffer *choices,
                                                 const char *format, ...) TRA_PRINTF(3, 4);

/* "PATH: cannot ACTION: REASON", for an errno value. */
TRA_NEVER_NULL tra_error *tra_error_system(const char *path, const char *action, int number);

/* Whether an errno value, or an error, says that descriptors, memory or disk ran out. That is no
 * fault of a file, so it must never become a warning and a smaller result. */
bool tra_errno_is_shortage(int number);
bool tra_error_is_shortage(const tra_error *error);

/* The message without its place. */
const char *tra_error_cause(const tra_error *error);

tra_place tra_error_place(const tra_error *error);

/* Returns `first` if it is an error, freeing `second`; otherwise `second`. */
TRA_CHECKED tra_error *tra_error_first(tra_error *first, tra_error *second);

#endif
