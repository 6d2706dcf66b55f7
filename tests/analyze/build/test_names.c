#include "analyze/build/collapse.h"
#include "analyze/build/roles.h"
#include "base/demangle.h"
#include "base/paths.h"
#include "link/join.h"
#include "support/random.h"
#include "support/support.h"

static const char *through(tra_text (*change)(tra_buffer *, tra_text), const char *text)
{
    tra_buffer out = {0};
    change(&out, tra_text_of(text));
    const char *result = printed("%s", tra_buffer_string(&out));
    tra_buffer_free(&out);
    return result;
}

START_TEST(names_collapse_to_their_sets)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"plain", "plain"},
        {"A<B<C>, D>::f<>", "A<$>::f<$>"},
        {"A<B<C> > const", "A<$> const"},
        {"A<B<C<D> > const> f()", "A<$> f()"},
        {"S<3>::operator()", "S<$>::operator()"},
        {"S<3>::operator()<int>", "S<$>::operator()<$>"},
        {"S<3>::operator<", "S<$>::operator<"},
        {"S<3>::operator->", "S<$>::operator->"},
        {"S<3>::operator->*<int>", "S<$>::operator->*<$>"},
        {"S<3>::operator[]<int>", "S<$>::operator[]<$>"},
        {"S<3>::operator A<int>", "S<$>::operator A<$>"},
        {"std::operator<<char>", "std::operator<<$>"},
        {"std::operator<<<char>", "std::operator<<<$>"},
        {"std::operator<<(lambda at a.cpp:1:2)>", "std::operator<<$>"},
        {"std::operator<<(A<int>&)", "std::operator<<(A<$>&)"},
        {"bool operator< <int>(A<int>)", "bool operator< <$>(A<$>)"},
        {"operator<=><int>", "operator<=><$>"},
        {"operator<=<int>", "operator<=<$>"},
        {"operator<<=<int>", "operator<<=<$>"},
        {"operator>><A<int>>", "operator>><$>"},
        {"operator==<int>", "operator==<$>"},
        {"operator+<int>", "operator+<$>"},
        {"my_operator<int>", "my_operator<$>"},
        {"A<&B::operator<>::f", "A<$>::f"},
        {"A<&B::operator>>::f<int>", "A<$>::f<$>"},
        {"A<&B::operator>>>::f", "A<$>::f"},
        {"A<&B::operator-->::f", "A<$>::f"},
        {"A<&B::operator->>::f", "A<$>::f"},
        {"A<auto () -> int>::f", "A<$>::f"},
        {"A<(1 > 2), (1 < 2)>::f", "A<$>::f"},
        {"A<N < 3, M > 2, K >= 1, L >> 2>::f", "A<$>::f"},
        {"A<'>', '(', '\\''>::f", "A<$>::f"},
        {"f<(lambda at /a>b/c.cpp:4:80)>", "f<$>"},
        {"(lambda at /a<b>/c.cpp:4:80)::operator()<int>",
         "(lambda at /a<b>/c.cpp:4:80)::operator()<$>"},
        {"(anonymous namespace)::A<int>", "(anonymous namespace)::A<$>"},
        {"decltype ((a)<(b)) f[abi:v1]<int>()", "decltype ((a)<(b)) f[abi:v1]<$>()"},
        {"A<B<cut", "A<$>"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(through(tra_collapse_name, cases[i][0]), cases[i][1]);
}
END_TEST

START_TEST(any_arguments_collapse)
{
    static const char *const leaves[] = {"int",
                                         "'>'",
                                         "(1 > 2)",
                                         "N < 2",
                                         "auto () -> T",
                                         "&X::operator()",
                                         "void (A<B>)",
                                         "&X::operator<=>",
                                         "(lambda at <a>:1:2)"};
    uint64_t seed = 1;
    tra_buffer name = {0};
    for (int round = 0; round < 500; round++) {
        name.size = 0;
        tra_buffer_add_string(&name, "S<");
        for (int depth = 1; depth;) {
            for (; random_below(&seed, 3) == 0; depth++)
                tra_buffer_add_string(&name, "n::T<");
            tra_buffer_add_string(&name, leaves[random_below(&seed, COUNT_OF(leaves))]);
            for (; depth && random_below(&seed, 3); depth--)
                tra_buffer_add_byte(&name, '>');
            tra_buffer_add_string(&name, depth ? ", " : "::f");
        }
        const char *text = tra_buffer_string(&name);
        ck_assert_msg(strcmp(through(tra_collapse_name, text), "S<$>::f") == 0, "%s", text);
    }
    tra_buffer_free(&name);
}
END_TEST

START_TEST(symbols_are_demangled)
{
    static const char *const cases[][2] = {
        {"_ZN1a1fIiEEvT_", "void a::f<int>(int)"},
        {"__Z1fv", "f()"},
        {"_Z1fIJiiEEvDpOT_", "void f<int, int>(int&&, int&&)"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(through(tra_demangle, cases[i][0]), cases[i][tra_can_demangle()]);
    static const char *const kept[] = {"main", "i", "_Z", "_Z9x", "?f@@YAXXZ", ""};
    for (int i = 0; i < COUNT_OF(kept); i++)
        ck_assert_str_eq(through(tra_demangle, kept[i]), kept[i]);
}
END_TEST

START_TEST(a_symbol_that_would_explode_stays_mangled)
{
    /* f(A<int, int>, A<that, that>, ...): each parameter is twice the one before. */
    tra_buffer symbol = {0};
    tra_buffer_add_string(&symbol, "_Z1f1AIiiE");
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++) {
        tra_buffer_format(&symbol, "S_IS%c_S%c_E", *digit, *digit);
        if (*digit == '0' && tra_can_demangle())
            ck_assert_str_eq(through(tra_demangle, tra_buffer_string(&symbol)),
                             "f(A<int, int>, A<A<int, int>, A<int, int> >)");
    }
    ck_assert_str_eq(through(tra_demangle, tra_buffer_string(&symbol)), symbol.data);
    symbol.size = strlen("_Z1f");
    tra_buffer_repeat(&symbol, 'P', 100000);
    tra_buffer_add_byte(&symbol, 'i');
    ck_assert(strcmp(through(tra_demangle, tra_buffer_string(&symbol)), symbol.data) == 0);
    tra_buffer_free(&symbol);
}
END_TEST

START_TEST(paths_are_normalized)
{
    static const char *const cases[][2] = {
        {"/usr/bin/../lib/./x//y.h", "/usr/lib/x/y.h"},
        {"C:\\src\\a\\..\\b.h", "C:/src/b.h"},
        {"./a/../../../b.h", "../../b.h"},
        {"/../a/..", "/"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(through(tra_path_normalize, cases[i][0]), cases[i][1]);
}
END_TEST

START_TEST(passes_name_functions_modules_and_loops)
{
    static const char *const functions[] = {"main", "_Z1fv", "(_Z1fv)", "_GLOBAL__sub_I_a.cpp"};
    static const char *const others[] = {
        "", "[module]", "a.cpp", "src/a", "(_Z1fv, _Z1gv)", "<unnamed loop>", "llvm.memcpy.p0"};
    for (int i = 0; i < COUNT_OF(functions); i++)
        ck_assert_msg(tra_is_function_detail(tra_text_of(functions[i])), "%s", functions[i]);
    for (int i = 0; i < COUNT_OF(others); i++)
        ck_assert_msg(!tra_is_function_detail(tra_text_of(others[i])), "%s", others[i]);
}
END_TEST

START_TEST(traces_find_their_objects)
{
    static const char *const objects[] = {"a.cpp.o", "sub\\a.cpp.obj", "k.hip.o",
                                          "k.cpp.o", "plain.o",        "/abs/b.o"};
    static const struct {
        const char *path;
        uint32_t object;
    } cases[] = {
        {"out/a.cpp.json", 0},
        {"./out/sub/a.cpp.json.gz", 1},
        {"elsewhere/sub/a.cpp.json", 1},
        {"out/other/a.cpp.json", TRA_NONE},
        {"out/k-hip-amdgcn-amd-amdhsa-gfx90a:xnack+.json", 2},
        {"out/plain-cuda-nvptx64-nvidia-cuda-sm_80.json", 4},
        {"out/k.json", TRA_NONE},
        {"/abs/b.json", 5},
        {"", TRA_NONE},
    };
    tra_join join = {0};
    tra_join_set_log(&join, TRA_TEXT("out/.ninja_log"));
    for (int i = 0; i < COUNT_OF(objects); i++)
        tra_join_add_object(&join, tra_text_of(objects[i]), (uint32_t)i);
    for (int i = 0; i < COUNT_OF(cases); i++)
        ck_assert_msg(tra_join_find(&join, tra_text_of(cases[i].path)) == cases[i].object, "%s",
                      cases[i].path);
    ck_assert(tra_text_equals(tra_join_architecture(tra_text_of(cases[4].path), NULL),
                              TRA_TEXT("gfx90a:xnack+")));
    tra_join_release(&join);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, names_collapse_to_their_sets);
    tcase_add_test(tests, any_arguments_collapse);
    tcase_add_test(tests, symbols_are_demangled);
    tcase_add_test(tests, a_symbol_that_would_explode_stays_mangled);
    tcase_add_test(tests, paths_are_normalized);
    tcase_add_test(tests, passes_name_functions_modules_and_loops);
    tcase_add_test(tests, traces_find_their_objects);
}
