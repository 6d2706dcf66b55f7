/* The small tools for text, searching and JSON. */
#include "base/text.h"

#include "base/json.h"
#include "base/sort.h"
#include "support/support.h"

#define ASSERT_TEXT(text, expected)                                                                \
    do {                                                                                           \
        tra_text text_ = (text);                                                                   \
        ck_assert_str_eq(printed("%.*s", (int)text_.size, text_.size ? text_.data : ""),           \
                         expected);                                                                \
    } while (0)

START_TEST(text_is_cut)
{
    ASSERT_TEXT(tra_text_trim(TRA_TEXT(" \t a b\r\n")), "a b");
    ASSERT_TEXT(tra_text_without_bom(TRA_TEXT("\xEF\xBB\xBF{")), "{");
    ASSERT_TEXT(tra_text_without_suffix(TRA_TEXT("a.gz"), TRA_TEXT(".gz")), "a");
    ASSERT_TEXT(tra_text_without_suffix(TRA_TEXT("gz"), TRA_TEXT(".gz")), "gz");
    tra_text rest = TRA_TEXT("a,,");
    ASSERT_TEXT(tra_text_take_until(&rest, ','), "a");
    ASSERT_TEXT(tra_text_take_until(&rest, ','), "");
    ck_assert_ptr_nonnull(rest.data);
    ASSERT_TEXT(tra_text_take_until(&rest, ','), "");
    ck_assert_ptr_null(rest.data);
}
END_TEST

START_TEST(shortening_keeps_characters_whole)
{
    tra_text text = TRA_TEXT("x\xE2\x82\xACy");
    ASSERT_TEXT(tra_text_head(text, 3), "x");
    ASSERT_TEXT(tra_text_head(text, 4), "x\xE2\x82\xAC");
    ASSERT_TEXT(tra_text_tail(text, 3), "y");
    ASSERT_TEXT(tra_text_tail(text, 9), text.data);
}
END_TEST

START_TEST(only_letters_have_case)
{
    ck_assert(tra_text_equals_any_case(TRA_TEXT("DLL"), TRA_TEXT("dll")));
    ck_assert(!tra_text_equals_any_case(TRA_TEXT("["), TRA_TEXT("{")));
    ck_assert(tra_text_contains_any_case(TRA_TEXT("gfx_SCLK"), TRA_TEXT("sclk")));
    ck_assert(!tra_text_contains_any_case(TRA_TEXT("gfx_SCL"), TRA_TEXT("sclk")));
}
END_TEST

static uint32_t value_at(const void *values, uint32_t index)
{
    return ((const uint32_t *)values)[index];
}

START_TEST(buckets_are_filled_in_order_and_searched)
{
    const uint32_t values[] = {3, 0, 3, 1, 0};
    uint32_t order[5], starts[5];
    tra_sort_into_buckets(order, 5, starts, 4, value_at, values);
    ck_assert_mem_eq(order, ((uint32_t[]){1, 4, 3, 0, 2}), sizeof order);
    ck_assert_mem_eq(starts, ((uint32_t[]){0, 2, 3, 3, 5}), sizeof starts);
    for (uint32_t value = 0; value <= 4; value++) {
        size_t at;
        TRA_SEARCH(at, 0, 5, values[order[at]] < value);
        ck_assert_uint_eq(at, starts[value]);
    }
}
END_TEST

START_TEST(json_members_are_separated)
{
    tra_buffer out = {0};
    tra_buffer_add_byte(&out, '{');
    tra_json_add_int(&out, "none", TRA_NULL_INT);
    tra_json_add_text(&out, "a", TRA_TEXT("{"));
    tra_json_add_key_text(&out, TRA_TEXT("\""));
    tra_buffer_add_byte(&out, '{');
    tra_json_add_flag(&out, "b", true);
    tra_json_add_int(&out, "c", -1);
    ASSERT_TEXT(tra_buffer_text(&out), "{\"a\":\"{\",\"\\\"\":{\"b\":true,\"c\":-1");
    tra_buffer_free(&out);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, text_is_cut);
    tcase_add_test(tests, shortening_keeps_characters_whole);
    tcase_add_test(tests, only_letters_have_case);
    tcase_add_test(tests, buckets_are_filled_in_order_and_searched);
    tcase_add_test(tests, json_members_are_separated);
}
