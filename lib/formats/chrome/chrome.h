/* Chrome Trace Event JSON, as written by Clang, lld, PyTorch, Bazel, CMake and others. */
#ifndef TRA_FORMATS_CHROME_CHROME_H
#define TRA_FORMATS_CHROME_CHROME_H

#include "formats/format.h"

extern const tra_format tra_chrome_format;

#endif
