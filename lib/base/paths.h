/* Paths as compilers and build tools write them, on any platform. */
#ifndef TRA_BASE_PATHS_H
#define TRA_BASE_PATHS_H

#include "base/buffer.h"
#include "base/pool.h"

static inline bool tra_path_is_separator(char byte)
{
    return byte == '/' || byte == '\\';
}

/* Whether it starts at a root or at a drive's. */
bool tra_path_is_absolute(tra_text path);

/* Replaces what `out` holds with the path in forward slashes, without `.`, doubled slashes, or any
 * `..` that follows a folder. The disk is not consulted. */
tra_text tra_path_normalize(tra_buffer *out, tra_text path);

/* The same for a path that is taken from `folder`, unless it is absolute or that is empty. */
tra_text tra_path_resolve(tra_buffer *out, tra_buffer *scratch, tra_text folder, tra_text path);

/* Whether a normalized path is the folder or lies beneath it. */
bool tra_path_is_within(tra_text path, tra_text folder);

/* Applies the longest that fits of these OLD=NEW prefixes to a path, and to those in a C++ name
 * such as `(lambda at PATH)`. Gives the text itself if there are none, and otherwise fills `out`.
 */
tra_text tra_path_map(tra_buffer *out, const tra_pool *prefixes, tra_text text);

/* What precedes the last forward slash, or the root; empty if there is none. */
tra_text tra_path_folder(tra_text path);

/* What follows the last forward slash. */
tra_text tra_path_base(tra_text path);

/* The last `count` parts of a path: a page that is passed on need not tell whose it was. */
tra_text tra_path_tail(tra_text path, int count);

/* What to call an input: its base name, with its folder if that name is a hidden one. */
tra_text tra_path_title(tra_text path);

/* The path without the last extension of its base name. */
tra_text tra_path_stem(tra_text path);

#endif
