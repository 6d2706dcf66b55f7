/* The index.yaml that `rocpd package` writes, which stands for the databases that it lists. */
#ifndef TRA_FORMATS_ROCPD_PACKAGE_H
#define TRA_FORMATS_ROCPD_PACKAGE_H

#include "base/error.h"
#include "base/pool.h"
#include "base/text.h"

/* Judges by name. In a folder only a package's own index counts; any YAML file may be given. */
static inline bool tra_rocpd_may_be_index(tra_text path, bool was_given)
{
    return was_given ? tra_text_ends_with(path, TRA_TEXT(".yaml")) ||
                           tra_text_ends_with(path, TRA_TEXT(".yml"))
                     : tra_text_ends_with(path, TRA_TEXT(".rpdb/index.yaml"));
}

/* Adds the paths of the databases, with wildcards expanded. */
TRA_CHECKED tra_error *tra_rocpd_read_index(const char *path, tra_pool *paths);

#endif
