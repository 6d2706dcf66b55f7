/* Chrome Trace Event JSON, as written by Clang, lld, PyTorch, Bazel, CMake and others. */
#ifndef TRA_FORMATS_JSON_JSON_H
#define TRA_FORMATS_JSON_JSON_H

#include "formats/format.h"

extern const tra_format tra_json_format;

#endif
