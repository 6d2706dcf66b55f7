/* Taking apart the C++ names that Clang and the demangler print. */
#ifndef TRA_ANALYZE_BUILD_SIGNATURES_H
#define TRA_ANALYZE_BUILD_SIGNATURES_H

#include "base/buffer.h"

/* Of a demangled function, its qualified name without return type and parameters. Other names stay
 * as they are. */
tra_text tra_qualified_name(tra_text signature);

/* What comes before the first `::`; absent if nothing does, or if that is a template. */
tra_text tra_outermost_scope(tra_text qualified_name);

/* Whether `extern template SIGNATURE;` is a declaration that the project could write and gain by:
 * the function is a template of its own, outside any class template and the standard library, and
 * every type in it can be named. */
bool tra_can_be_extern(tra_text signature);

/* Replaces what `out` holds with a key that Clang's and the demangler's spellings of one qualified
 * name share. They differ in spaces, `const`, inline namespaces and default arguments. */
tra_text tra_instantiation_key(tra_buffer *out, tra_text qualified_name);

/* Replaces what `out` holds with `extern template SIGNATURE;`, less the library's inline namespaces
 * and ABI tags. */
tra_text tra_extern_declaration(tra_buffer *out, tra_text signature);

#endif
