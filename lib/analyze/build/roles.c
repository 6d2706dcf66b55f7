#include "analyze/build/roles.h"

#define ROLE(name, role)                                                                           \
    {                                                                                              \
        name, sizeof(name) - 1, role                                                               \
    }

tra_clang_role tra_clang_role_of(tra_text name)
{
    static const struct {
        const char *name;
        size_t size;
        tra_clang_role role;
    } roles[] = {
        ROLE("Backend", TRA_CLANG_BACKEND),
        ROLE("CodeGenPasses", TRA_CLANG_PHASE),
        ROLE("ExecuteCompiler", TRA_CLANG_COMPILER),
        ROLE("ExecuteLinker", TRA_CLANG_LINKER),
        ROLE("Frontend", TRA_CLANG_FRONTEND),
        ROLE("InstantiateClass", TRA_CLANG_CLASS_TEMPLATE),
        ROLE("InstantiateFunction", TRA_CLANG_FUNCTION_TEMPLATE),
        ROLE("LTO", TRA_CLANG_LTO),
        ROLE("OptFunction", TRA_CLANG_CODEGEN),
        ROLE("OptModule", TRA_CLANG_MODULE),
        ROLE("Optimizer", TRA_CLANG_OPTIMIZER),
        ROLE("PerFunctionPasses", TRA_CLANG_PHASE),
        ROLE("PerModulePasses", TRA_CLANG_PHASE),
        ROLE("RunLoopPass", TRA_CLANG_NAMED_PASS),
        ROLE("RunPass", TRA_CLANG_NAMED_PASS),
        ROLE("Source", TRA_CLANG_SOURCE),
        ROLE("Total InstantiateClass", TRA_CLANG_COUNTED),
        ROLE("Total InstantiateFunction", TRA_CLANG_COUNTED),
        ROLE("Total ParseClass", TRA_CLANG_COUNTED),
    };
    for (size_t i = 0; i < TRA_COUNT(roles); i++)
        if (tra_text_equals(name, (tra_text){roles[i].name, roles[i].size}))
            return roles[i].role;
    return TRA_CLANG_OTHER;
}

tra_text tra_symbol_of_detail(tra_text detail)
{
    bool is_group = detail.size > 2 && detail.data[0] == '(' && detail.data[detail.size - 1] == ')';
    return is_group ? (tra_text){detail.data + 1, detail.size - 2} : detail;
}

/* Clang 13 and 14 name a module by its source's path, where later ones say [module]. */
static bool is_source_path(tra_text text)
{
    static const char *const extensions[] = {".c", ".cc", ".cpp", ".cxx",  ".c++", ".C",  ".cu",
                                             ".m", ".mm", ".hip", ".cppm", ".ll",  ".bc", ".ii"};
    if (memchr(text.data, '/', text.size) || memchr(text.data, '\\', text.size))
        return true;
    for (size_t i = 0; i < TRA_COUNT(extensions); i++)
        if (tra_text_ends_with(text, tra_text_of(extensions[i])))
            return true;
    return false;
}

bool tra_is_function_detail(tra_text detail)
{
    tra_text symbol = tra_symbol_of_detail(detail);
    if (symbol.size == 0 || symbol.data[0] == '[' || symbol.data[0] == '<' ||
        memchr(symbol.data, ' ', symbol.size) || tra_text_starts_with(symbol, TRA_TEXT("llvm.")))
        return false;
    return tra_text_starts_with(symbol, TRA_TEXT("_Z")) ||
           tra_text_starts_with(symbol, TRA_TEXT("_GLOBAL__")) || !is_source_path(symbol);
}
