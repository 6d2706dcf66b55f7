#include "base/number.h"
#include "support/random.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

static const char *taken(tra_buffer *buffer)
{
    const char *text = printed("%s", tra_buffer_string(buffer));
    tra_buffer_free(buffer);
    return text;
}

START_TEST(microseconds_become_exact_nanoseconds)
{
    static const struct {
        const char *text;
        int64_t want;
    } cases[] = {{"1712195495519689.047", 1712195495519689047},
                 {"0.0005", 1},
                 {"0.00049", 0},
                 {"-1.5", -1500},
                 {"1e3", 1000000},
                 {"12.5E-2", 125},
                 {"0e999999999999", 0},
                 {"1e-999999999999", 0},
                 {".5", 500},
                 {"+7", 7000},
                 {"9223372036854775.807", INT64_MAX}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        int64_t value;
        ck_assert_msg(tra_parse_scaled(tra_text_of(cases[i].text), 3, &value), "%s", cases[i].text);
        ck_assert_int_eq(value, cases[i].want);
    }
}
END_TEST

START_TEST(what_is_no_number_or_too_large_is_refused)
{
    static const char *const cases[] = {"",    "-",    ".",  "1e",    "1x",
                                        "NaN", "0x10", "1 ", "1e400", "1,5"};
    int64_t integer;
    double real;
    for (int i = 0; i < COUNT_OF(cases); i++) {
        tra_text text = tra_text_of(cases[i]);
        ck_assert_msg(!tra_parse_scaled(text, 3, &integer) && !tra_parse_int(text, &integer) &&
                          !tra_parse_real(text, &real),
                      "%s", cases[i]);
    }
    ck_assert(!tra_parse_scaled(TRA_TEXT("9223372036854775.808"), 3, &integer));
    ck_assert(!tra_parse_int(TRA_TEXT("-9223372036854775808"), &integer));
}
END_TEST

START_TEST(reals_survive_printing_and_parsing)
{
    uint64_t seed = 1;
    tra_buffer text = {0};
    for (int i = 0; i < 20000; i++) {
        uint64_t bits = random_next(&seed);
        double value, back;
        memcpy(&value, &bits, sizeof value);
        if (i % 2)
            value = (double)random_below(&seed, 1000000) / 1000;
        if (!isfinite(value))
            continue;
        text.size = 0;
        tra_print_real(&text, value);
        if (!tra_parse_real(tra_buffer_text(&text), &back) || back != value ||
            strtod(tra_buffer_string(&text), NULL) != value)
            ck_abort_msg("%a printed as %s", value, tra_buffer_string(&text));
    }
    text.size = 0;
    tra_print_real(&text, 0.1);
    ck_assert_str_eq(taken(&text), "0.1");
}
END_TEST

START_TEST(durations_have_units)
{
    static const struct {
        const char *text, *shown;
        int64_t want;
    } cases[] = {{"7", "7 ns", 7},
                 {"1.5us", "1.50 us", 1500},
                 {"999.6 us", "1.00 ms", 999600},
                 {"-25ms", "-25.0 ms", -25000000},
                 {"2min", "120 s", 120000000000},
                 {"1h", "3600 s", 3600000000000}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        int64_t value;
        ck_assert(tra_parse_duration(tra_text_of(cases[i].text), &value));
        ck_assert_int_eq(value, cases[i].want);
        tra_buffer text = {0};
        tra_print_duration(&text, (double)value);
        ck_assert_str_eq(taken(&text), cases[i].shown);
    }
    int64_t value;
    ck_assert(!tra_parse_duration(TRA_TEXT("5 days"), &value));
    ck_assert(!tra_parse_duration(TRA_TEXT("9000000h"), &value));
}
END_TEST

START_TEST(wide_integers_print_exactly)
{
    tra_buffer out = {0};
    const tra_int128 values[] = {-7, INT64_MIN, (tra_int128)1 << 64, -((tra_int128)1 << 100)};
    for (int i = 0; i < COUNT_OF(values); i++) {
        tra_print_wide_int(&out, values[i]);
        tra_buffer_add_byte(&out, ' ');
    }
    ck_assert_str_eq(
        tra_buffer_string(&out),
        "-7 -9223372036854775808 18446744073709551616 -1267650600228229401496703205376 ");
    tra_buffer_free(&out);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, microseconds_become_exact_nanoseconds);
    tcase_add_test(tests, what_is_no_number_or_too_large_is_refused);
    tcase_add_test(tests, reals_survive_printing_and_parsing);
    tcase_add_test(tests, durations_have_units);
    tcase_add_test(tests, wide_integers_print_exactly);
}
