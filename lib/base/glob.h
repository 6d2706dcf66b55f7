/* Wildcard matching. Brackets are literal, since C++ names are full of them. */
#ifndef TRA_BASE_GLOB_H
#define TRA_BASE_GLOB_H

#include "base/pool.h"

/* `*` matches any bytes and `?` one character; a backslash makes the next byte literal. */
bool tra_glob_matches(tra_text pattern, tra_text text);

/* Whether any pattern in the pool matches or equals `text`. */
bool tra_glob_any(const tra_pool *patterns, tra_text text);

/* Sorts the patterns, so that until one is added tra_glob_any() tries only those that start as the
 * text does. False when out of memory. */
TRA_CHECKED bool tra_glob_prepare(tra_pool *patterns);

#endif
