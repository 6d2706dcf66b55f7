/* Turning symbols back into C++ names. */
#ifndef TRA_BASE_DEMANGLE_H
#define TRA_BASE_DEMANGLE_H

#include "base/buffer.h"

/* Whether it starts as an Itanium symbol does. Mach-O puts one more underscore before each. */
static inline bool tra_is_mangled(tra_text name)
{
    return tra_text_starts_with(name, TRA_TEXT("_Z")) ||
           tra_text_starts_with(name, TRA_TEXT("__Z"));
}

/* Replaces what `out` holds with the name of an Itanium symbol. The symbol stays as it is if it is
 * of another kind, invalid or outsize, or if the library was built without a C++ runtime. */
tra_text tra_demangle(tra_buffer *out, tra_text symbol);

/* A constructor or destructor has several symbols with one name. This replaces what `out` holds
 * with the one that stands for them all, or else with the symbol itself, and seldom has to
 * demangle. */
tra_text tra_base_variant(tra_buffer *out, tra_text symbol);

/* The part of a C++ signature between its return type and its parameters. Any other name is given
 * back whole. */
tra_text tra_function_name(tra_text signature);

bool tra_can_demangle(void);

#endif
