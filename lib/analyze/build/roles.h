/* What Clang's events mean to the build report. */
#ifndef TRA_ANALYZE_BUILD_ROLES_H
#define TRA_ANALYZE_BUILD_ROLES_H

#include "base/common.h"

typedef enum tra_clang_role {
    TRA_CLANG_OTHER, /* in the backend, a pass of the new pass manager: their names are an open set
                      */
    TRA_CLANG_PHASE, /* only groups other events */
    TRA_CLANG_OPTIMIZER,
    TRA_CLANG_NAMED_PASS, /* its detail is the pass */
    TRA_CLANG_CODEGEN,    /* its detail is the function */
    TRA_CLANG_BACKEND,
    TRA_CLANG_MODULE,  /* a phase whose detail is the source */
    TRA_CLANG_COUNTED, /* a total whose count is the same in identical compiles */
    TRA_CLANG_LINKER,
    TRA_CLANG_LTO,
    /* From here, events that show a trace to be a compiler's. */
    TRA_CLANG_COMPILER,
    TRA_CLANG_FRONTEND,
    TRA_CLANG_SOURCE,
    TRA_CLANG_CLASS_TEMPLATE,
    TRA_CLANG_FUNCTION_TEMPLATE,
} tra_clang_role;

tra_clang_role tra_clang_role_of(tra_text name);

/* Whether the detail of a pass is one function, rather than a module, a loop or several. */
bool tra_is_function_detail(tra_text detail);

/* The symbol in a function's detail: a group of one in the call graph has it in parentheses. */
tra_text tra_symbol_of_detail(tra_text detail);

#endif
