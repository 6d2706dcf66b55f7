/* Chrome Trace Event JSON, as written by Clang, lld, PyTorch, Bazel, CMake and others. */
#ifndef TRA_FORMATS_CHROME_CHROME_H
#define TRA_FORMATS_CHROME_CHROME_H

#include "formats/format.h"
#include "formats/json/boundary.h"

extern const tra_format tra_chrome_format;
extern const tra_json_layout tra_chrome_layout;

/* The names of Clang's events about templates, then NULL. */
extern const char *const tra_clang_template_events[];

/* The kind of the events of a category, such as PyTorch's "gpu_memcpy". */
enum tra_kind tra_chrome_category_kind(tra_text category);

#endif
