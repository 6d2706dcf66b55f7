#include "formats/otf2/clock.h"

#include "support/random.h"
#include "support/support.h"

static void check_conversion(uint64_t resolution, uint64_t ticks)
{
    tra_otf2_clock clock = tra_otf2_clock_of(resolution);
    if (tra_otf2_nanoseconds(&clock, ticks) != (tra_uint128)ticks * 1000000000 / resolution)
        ck_abort_msg("%ju ticks at %ju a second", (uintmax_t)ticks, (uintmax_t)resolution);
}

START_TEST(nanoseconds_equal_those_of_a_division)
{
    static const uint64_t edges[] = {1,          2,          3,          1000000,   999999999,
                                     1000000000, 1000000001, 3699958577, INT64_MAX, UINT64_MAX};
    for (int i = 0; i < COUNT_OF(edges); i++)
        for (int j = 0; j < COUNT_OF(edges); j++)
            check_conversion(edges[i], edges[j]);
    uint64_t random = 1;
    for (unsigned i = 0; i < 200000; i++) {
        uint64_t resolution = random_next(&random) >> i % 64 | 1;
        uint64_t ticks = random_next(&random) >> i / 64 % 64;
        check_conversion(resolution, ticks);
        /* Whole seconds are where an estimate that is one short would show. */
        check_conversion(resolution, ticks - ticks % resolution);
        check_conversion(resolution, ticks - ticks % resolution - 1);
    }
}
END_TEST

START_TEST(offsets_are_interpolated_and_extended)
{
    tra_otf2_offset points[] = {{100, 10}, {200, 30}, {400, -10}};
    tra_otf2_offsets offsets = {points, COUNT_OF(points), COUNT_OF(points)};
    ck_assert_uint_eq(tra_otf2_correct_time(&offsets, 75), 80);
    ck_assert_uint_eq(tra_otf2_correct_time(&offsets, 150), 170);
    ck_assert_uint_eq(tra_otf2_correct_time(&offsets, 300), 310);
    ck_assert_uint_eq(tra_otf2_correct_time(&offsets, 500), 470);
    offsets.count = 1;
    ck_assert_uint_eq(tra_otf2_correct_time(&offsets, 150), 150);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, nanoseconds_equal_those_of_a_division);
    tcase_add_test(tests, offsets_are_interpolated_and_extended);
}
