/* Text that is too wide for its column. */
#include "base/demangle.h"
#include "support/random.h"
#include "support/support.h"
#include "table/table.h"
#include "write/table/cell.h"

static tra_table *table_of(const char *const *names, int count)
{
    static const tra_column_spec columns[] = {{"name", TRA_AS_TEXT}};
    tra_table *table = keep_table(TRA_TABLE_OF(columns));
    for (int i = 0; i < count; i++)
        tra_table_put_string(table, names[i]);
    return table;
}

/* The rows, a line each. */
static char *shown(const char *const *names, int count, int width)
{
    char *text;
    ASSERT_OK(tra_table_render(table_of(names, count), OPTIONS(printed("width=%d", width)), &text));
    char *rows = printed("%s", text + strlen("name\n"));
    tra_text_free(text);
    return rows;
}

static const char *const kernels[] = {
    "void at::native::vectorized_elementwise_kernel<4, at::native::GeluFunctor, std::array<char*, "
    "2ul> >(int, at::native::GeluFunctor)",
    "void at::native::vectorized_elementwise_kernel<4, at::native::SiluFunctor, std::array<char*, "
    "2ul> >(int, at::native::SiluFunctor)",
};

START_TEST(a_signature_keeps_its_gist)
{
    ck_assert_str_eq(shown(kernels, 1, 50), "vectorized_elementwise_kernel<4, GeluFunctor, a...\n");
    ck_assert_str_eq(shown(kernels, 2, 26),
                     "vectorized...GeluFuncto...\nvectorized...SiluFuncto...\n");
    ck_assert_str_eq(shown(kernels, 1, 0), printed("%s\n", kernels[0]));
}
END_TEST

START_TEST(symbols_are_demangled_unless_that_makes_them_one)
{
    if (!tra_can_demangle())
        return;
    ck_assert_str_eq(shown((const char *[]){"_Z6kernelPf"}, 1, 80), "kernel(float*)\n");
    ck_assert_str_eq(shown((const char *[]){"_ZN1SC1Ev", "_ZN1SC2Ev"}, 2, 80),
                     "_ZN1SC1Ev\n_ZN1SC2Ev\n");
}
END_TEST

START_TEST(different_names_never_read_the_same)
{
    enum {
        ROWS = 30
    };
    static const char *const pieces[] = {"ns::aaaa", "_", "<é, 日本>", "Bbbbbbbbb", " "};
    uint64_t state = (uint64_t)_i;
    const char *names[ROWS], *labels[ROWS];
    for (int row = 0; row < ROWS; row++) {
        names[row] = "k";
        for (int i = 0; i < 14; i++)
            names[row] = printed("%s%s", names[row],
                                 pieces[random_below(&state, 9) ? i % 4 : random_below(&state, 5)]);
        names[row] = printed("%s%s", names[row], random_below(&state, 2) ? "x(int)" : "x");
    }
    int width = 12 + _i;
    char *rest = shown(names, ROWS, width);
    for (int row = 0; row < ROWS; row++) {
        labels[row] = strsep(&rest, "\n");
        ck_assert_uint_le(tra_display_width(tra_text_of(labels[row])), (size_t)width);
        for (int other = 0; other < row; other++)
            ck_assert_msg(!strcmp(names[row], names[other]) == !strcmp(labels[row], labels[other]),
                          "%s and %s: %s", names[row], names[other], labels[row]);
    }
}
END_TEST

static tra_error *render(void *context)
{
    void *const *both = context;
    char *text = NULL;
    tra_error *error = tra_table_render(both[0], both[1], &text);
    tra_text_free(text);
    return error;
}

START_TEST(running_out_of_memory_is_an_error)
{
    fail_each_allocation(render, (void *[]){table_of(kernels, 2), OPTIONS("width=26")});
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_signature_keeps_its_gist);
    tcase_add_test(tests, symbols_are_demangled_unless_that_makes_them_one);
    tcase_add_loop_test(tests, different_names_never_read_the_same, 0, 60);
    tcase_add_test(tests, running_out_of_memory_is_an_error);
}
