/* Paths as compilers and build tools write them, on any platform. */
#ifndef TRA_BASE_PATHS_H
#define TRA_BASE_PATHS_H

#include "base/buffer.h"

static inline bool tra_path_is_separator(char byte)
{
    return byte == '/' || byte == '\\';
}

/* Whether it starts at a root or at a drive's. */
bool tra_path_is_absolute(tra_text path);

/* Replaces what `out` holds with the path in forward slashes, without `.`, doubled slashes, or any
 * `..` that follows a folder. The disk is not consulted. */
tra_text tra_path_normalize(tra_buffer *out, tra_text path);

/* What follows the last forward slash. */
tra_text tra_path_base(tra_text path);

/* The path without the last extension of its base name. */
tra_text tra_path_stem(tra_text path);

#endif
