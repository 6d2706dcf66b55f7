/* Declarations that every public header needs, and the library's version.
 *
 * Conventions of the whole API:
 *  - A call that can fail returns a `tra_error *`: NULL on success, otherwise an error that the
 *    caller frees. Outputs come last, and are NULL or zero after a failure.
 *  - Every `_free` accepts NULL. A getter given a NULL handle returns NULL or zero.
 *  - Options may be NULL, which means the defaults. They are copied when used.
 *  - Enumerations cross the ABI as int32_t, and later releases may add values.
 *  - Distinct handles may be used on distinct threads at once; `const` handles may be shared.
 */
#ifndef TRACEANALYSIS_API_H
#define TRACEANALYSIS_API_H

#include <stddef.h>
#include <stdint.h>

#define TRA_VERSION_MAJOR 1
#define TRA_VERSION_MINOR 1
#define TRA_VERSION_PATCH 0

#if defined(__GNUC__)
#define TRA_API __attribute__((visibility("default")))
#else
#define TRA_API
#endif

/* clang-format off */
#ifdef __cplusplus
#define TRA_BEGIN_DECLS extern "C" {
#define TRA_END_DECLS }
#else
#define TRA_BEGIN_DECLS
#define TRA_END_DECLS
#endif
/* clang-format on */

/** Stands for an integer that is absent: a null cell, an unknown device, depth or offset. */
#define TRA_NULL_INT INT64_MIN

TRA_BEGIN_DECLS

/** The type of a table's column or of a span's argument. */
enum tra_type {
    TRA_TYPE_NULL = 0,
    TRA_TYPE_INT = 1,  /**< int64_t */
    TRA_TYPE_REAL = 2, /**< double */
    TRA_TYPE_TEXT = 3,
    TRA_TYPE_BOOL = 4, /**< arguments only: read as the integer 0 or 1 */
    TRA_TYPE_JSON = 5  /**< arguments only: an array, object or outsize number, read as text */
};

/** The version of the library that is running, such as "1.1.0". The string is static. */
TRA_API const char *tra_version_string(void);

/** Frees the text or bytes that a call gave as a `char *`, as the `_render` calls do. */
TRA_API void tra_text_free(char *text);

/** The one of `count` `choices` that a mistyped `name` most likely stands for, or NULL if none is
 *  near: for a program's own flags, since the library's errors already suggest one. The result is
 *  one of the caller's pointers. What counts as near may change. Since 1.1. */
TRA_API const char *tra_text_find_nearest(const char *name, const char *const *choices,
                                          size_t count);

TRA_END_DECLS

#endif
