/* What the name of a kernel, or of any span, comes down to: its short name and its class. */
#ifndef TRA_ANALYZE_GROUP_NAMES_H
#define TRA_ANALYZE_GROUP_NAMES_H

#include "base/buffer.h"
#include "model/options.h"

/* Replaces what `out` holds with the name demangled, without return type and parameters, and
 * without the numbers and addresses that change from run to run. */
tra_text tra_short_name(tra_buffer *out, tra_text name);

/* What a class of work keeps a GPU busy with, a bit each. */
typedef enum tra_gpu_use {
    TRA_USE_COMPUTE = 1,
    TRA_USE_COMMUNICATION = 2,
    TRA_USE_COPY = 4,
} tra_gpu_use;

typedef struct tra_work_class {
    tra_text name; /* static, or the options' */
    tra_gpu_use use;
} tra_work_class;

/* The class of a kernel or copy: the first of the option "class" that matches its name or short
 * name, or else a built-in one. A class that the user made up leaves the use as it was. `options`
 * may be NULL. */
tra_work_class tra_class_of(const tra_options *options, tra_text name, bool is_copy,
                            tra_buffer *scratch);

#endif
