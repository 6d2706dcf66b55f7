/* Recognising formats by their content. */
#ifndef TRA_READ_DETECT_H
#define TRA_READ_DETECT_H

#include "formats/format.h"

/* Sets the file's `format` and flags, or fails with TRA_ERROR_FORMAT and says what it is. */
TRA_CHECKED tra_error *tra_detect_format(tra_file *file);

/* Names decide nothing but whether a file that cannot be read is worth a mention. */
bool tra_is_named_like_trace(tra_text path);

/* Whether an entry of a folder is a piece of a trace that has its own entry. */
bool tra_is_companion(const char *path, bool is_folder);

#endif
