#include "analyze/group/exact_sum.h"
#include "support/random.h"
#include "support/support.h"

#include <float.h>
#include <math.h>

static double sum_of(const double *values, int count, int64_t integer)
{
    tra_exact_sum sum = {0};
    tra_exact_sum_add_int(&sum, integer);
    for (int i = 0; i < count; i++)
        ck_assert(tra_exact_sum_add_real(&sum, values[i]));
    double result = tra_exact_sum_as_real(&sum);
    tra_exact_sum_release(&sum);
    return result;
}

#define SUM(integer, ...)                                                                          \
    sum_of((double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})), integer)

START_TEST(nothing_is_rounded_until_the_end)
{
    ck_assert(SUM(0, 1e300, 0.25, -1e300) == 0.25);
    ck_assert(SUM(-3, 0.5) == -2.5);
    ck_assert(SUM(0, 0.1, -0.1) == 0);
    ck_assert(SUM(0, DBL_MAX, DBL_MAX, -DBL_MAX) == DBL_MAX);
    ck_assert(isinf(SUM(0, -DBL_MAX, -DBL_MAX)));
    ck_assert(SUM(0, DBL_TRUE_MIN, DBL_TRUE_MIN, 1, -1) == 2 * DBL_TRUE_MIN);
    /* A tie goes to the even neighbour, unless the least trace of something breaks it. */
    ck_assert(SUM(INT64_C(1) << 53, 1) == 0x1p53);
    ck_assert(SUM(INT64_C(1) << 53, 1, 1e-300) == 0x1p53 + 2);
}
END_TEST

/* The hardware's sum of two doubles is the nearest to the truth, as ours must be. */
START_TEST(pairs_agree_with_the_hardware_also_after_travelling)
{
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        int exponent = (int)random_below(&seed, 1900) - 1100;
        double a = ldexp((double)(int64_t)random_next(&seed), exponent);
        double b =
            ldexp((double)(int64_t)random_next(&seed), exponent + (int)random_below(&seed, 130));
        tra_exact_sum first = {0}, second = {0};
        tra_buffer digits = {0};
        bool failed = false;
        ck_assert(tra_exact_sum_add_real(&first, a) && tra_exact_sum_add_real(&second, b));
        tra_exact_sum_print(&digits, &first);
        ck_assert(tra_exact_sum_parse(&second, tra_buffer_text(&digits), &failed));
        ck_assert(tra_exact_sum_as_real(&second) == a + b);
        ck_assert(!tra_exact_sum_parse(&second, (tra_text){digits.data, 33}, &failed) && !failed);
        tra_buffer_free(&digits);
        tra_exact_sum_release(&first);
        tra_exact_sum_release(&second);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, nothing_is_rounded_until_the_end);
    tcase_add_test(tests, pairs_agree_with_the_hardware_also_after_travelling);
}
