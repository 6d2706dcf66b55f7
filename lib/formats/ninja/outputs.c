#include "formats/ninja/outputs.h"

#include "base/paths.h"
#include "base/text.h"
#include "model/commands.h"

static const struct {
    const char *extension;
    tra_output_type type;
} known[] = {
    {"o", TRA_OUTPUT_OBJECT},     {"obj", TRA_OUTPUT_OBJECT},    {"lo", TRA_OUTPUT_OBJECT},
    {"bc", TRA_OUTPUT_OBJECT},    {"pch", TRA_OUTPUT_OBJECT},    {"gch", TRA_OUTPUT_OBJECT},
    {"pcm", TRA_OUTPUT_OBJECT},   {"ifc", TRA_OUTPUT_OBJECT},    {"ptx", TRA_OUTPUT_OBJECT},
    {"cubin", TRA_OUTPUT_OBJECT}, {"hsaco", TRA_OUTPUT_OBJECT},  {"a", TRA_OUTPUT_ARCHIVE},
    {"lib", TRA_OUTPUT_ARCHIVE},  {"rlib", TRA_OUTPUT_ARCHIVE},  {"so", TRA_OUTPUT_LINKED},
    {"dylib", TRA_OUTPUT_LINKED}, {"dll", TRA_OUTPUT_LINKED},    {"exe", TRA_OUTPUT_LINKED},
    {"pyd", TRA_OUTPUT_LINKED},   {"elf", TRA_OUTPUT_LINKED},    {"wasm", TRA_OUTPUT_LINKED},
    {"node", TRA_OUTPUT_LINKED},  {"bundle", TRA_OUTPUT_LINKED},
};

/* libz.so.1.3 is a .so, and python3.11 has no extension. */
static tra_text without_version(tra_text name)
{
    for (;;) {
        size_t at = name.size;
        while (at && tra_is_digit(name.data[at - 1]))
            at--;
        if (at == name.size || at == 0 || name.data[at - 1] != '.')
            return name;
        name.size = at - 1;
    }
}

/* Where CMake and meson keep the markers of custom targets and of external projects' steps. */
static bool is_marker(tra_text folder, tra_text name)
{
    return tra_text_ends_with(folder, TRA_TEXT("CMakeFiles")) ||
           tra_text_ends_with(folder, TRA_TEXT("stamp")) ||
           tra_text_ends_with(name, TRA_TEXT("stamp")) ||
           tra_text_starts_with(name, TRA_TEXT("meson-"));
}

tra_output_type tra_output_type_of(tra_text path)
{
    size_t first = path.size;
    while (first && !tra_path_is_separator(path.data[first - 1]))
        first--;
    tra_text whole = {path.data + first, path.size - first}, name = without_version(whole);
    const char *dot = memrchr(name.data, '.', name.size);
    if (!dot) {
        bool is_manual_page = whole.size == name.size + 2;
        return name.size == 0 || is_manual_page ||
                       is_marker((tra_text){path.data, first ? first - 1 : 0}, name)
                   ? TRA_OUTPUT_OTHER
                   : TRA_OUTPUT_PROGRAM;
    }
    if (tra_text_equals(name, TRA_TEXT("a.out")))
        return TRA_OUTPUT_LINKED;
    tra_text extension = {dot + 1, (size_t)(name.data + name.size - dot - 1)};
    for (size_t i = 0; i < TRA_COUNT(known); i++)
        if (tra_text_equals_any_case(extension, tra_text_of(known[i].extension)))
            return known[i].type;
    return TRA_OUTPUT_OTHER;
}

const char *tra_output_category(tra_output_type type)
{
    static const char *const categories[] = {
        [TRA_OUTPUT_OTHER] = TRA_COMMAND_OTHER,     [TRA_OUTPUT_PROGRAM] = TRA_COMMAND_LINK,
        [TRA_OUTPUT_ARCHIVE] = TRA_COMMAND_ARCHIVE, [TRA_OUTPUT_OBJECT] = TRA_COMMAND_COMPILE,
        [TRA_OUTPUT_LINKED] = TRA_COMMAND_LINK,
    };
    return categories[type];
}
