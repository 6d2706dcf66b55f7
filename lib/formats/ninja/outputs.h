/* Telling what a command did from the names of its outputs, since a log has no rule names. */
#ifndef TRA_FORMATS_NINJA_OUTPUTS_H
#define TRA_FORMATS_NINJA_OUTPUTS_H

#include "base/common.h"

/* Of a command's outputs, the one with the highest type decides: a DLL outranks its import library.
 */
typedef enum tra_output_type {
    TRA_OUTPUT_OTHER,
    TRA_OUTPUT_PROGRAM, /* has no extension, so it is probably one */
    TRA_OUTPUT_ARCHIVE,
    TRA_OUTPUT_OBJECT,
    TRA_OUTPUT_LINKED,
} tra_output_type;

tra_output_type tra_output_type_of(tra_text path);

/* "compile", "link", "archive" or "other". */
const char *tra_output_category(tra_output_type type);

#endif
