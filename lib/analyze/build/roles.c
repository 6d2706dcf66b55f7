#include "analyze/build/roles.h"

tra_clang_role tra_clang_role_of(tra_text name)
{
    static const struct {
        const char *name;
        tra_clang_role role;
    } roles[] = {
        {"Backend", TRA_CLANG_BACKEND},
        {"CodeGenPasses", TRA_CLANG_PHASE},
        {"ExecuteCompiler", TRA_CLANG_COMPILER},
        {"ExecuteLinker", TRA_CLANG_LINKER},
        {"Frontend", TRA_CLANG_FRONTEND},
        {"InstantiateClass", TRA_CLANG_CLASS_TEMPLATE},
        {"InstantiateFunction", TRA_CLANG_FUNCTION_TEMPLATE},
        {"LTO", TRA_CLANG_LTO},
        {"OptFunction", TRA_CLANG_CODEGEN},
        {"OptModule", TRA_CLANG_MODULE},
        {"Optimizer", TRA_CLANG_OPTIMIZER},
        {"PerFunctionPasses", TRA_CLANG_PHASE},
        {"PerModulePasses", TRA_CLANG_PHASE},
        {"RunLoopPass", TRA_CLANG_NAMED_PASS},
        {"RunPass", TRA_CLANG_NAMED_PASS},
        {"Source", TRA_CLANG_SOURCE},
        {"Total InstantiateClass", TRA_CLANG_COUNTED},
        {"Total InstantiateFunction", TRA_CLANG_COUNTED},
        {"Total ParseClass", TRA_CLANG_COUNTED},
    };
    for (size_t i = 0; name.size && i < TRA_COUNT(roles); i++)
        if (name.data[0] == roles[i].name[0] && tra_text_equals(name, tra_text_of(roles[i].name)))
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
