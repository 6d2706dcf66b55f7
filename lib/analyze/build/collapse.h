/* Reducing a C++ name to the set of templates that it belongs to. */
#ifndef TRA_ANALYZE_BUILD_COLLAPSE_H
#define TRA_ANALYZE_BUILD_COLLAPSE_H

#include "base/buffer.h"

/* Replaces what `out` holds with the name, each outermost list of template arguments written as
 * <$>. A list that never closes takes the rest of the name. */
tra_text tra_collapse_name(tra_buffer *out, tra_text name);

#endif
