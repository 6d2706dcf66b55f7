#include "base/glob.h"
#include "base/heap.h"
#include "base/map.h"
#include "base/sort.h"
#include "support/random.h"
#include "support/support.h"

START_TEST(a_pool_numbers_distinct_strings)
{
    tra_pool pool = {0};
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < 20000; i++) {
            uint32_t key = i % 10000;
            if (tra_pool_add(&pool, TRA_KEY(key)) != key + 1)
                ck_abort_msg("key %u", key);
        }
        ck_assert_uint_eq(tra_pool_add(&pool, TRA_NO_TEXT), 0);
        ck_assert_uint_eq(tra_pool_find(&pool, TRA_TEXT("")), 0);
        ck_assert_uint_eq(tra_pool_add(&pool, TRA_TEXT("")), 10001);
        ck_assert_str_eq(tra_pool_text(&pool, 10001).data, "");
        tra_pool_clear(&pool);
    }
    tra_pool_free(&pool);
}
END_TEST

START_TEST(a_map_holds_sparse_keys)
{
    tra_map map = {0};
    ck_assert_uint_eq(tra_map_get(&map, 0), TRA_NONE);
    for (uint32_t i = 0; i < 5000; i++)
        if (!tra_map_put(&map, (uint64_t)i << 40, 0) || !tra_map_put(&map, (uint64_t)i << 40, i))
            ck_abort();
    for (uint32_t i = 0; i < 5000; i++)
        if (tra_map_get(&map, (uint64_t)i << 40) != i || tra_map_get(&map, i + 1) != TRA_NONE)
            ck_abort_msg("key %u", i);
    ck_assert_uint_eq(map.count, 5000);
    tra_map_free(&map);
}
END_TEST

static bool has_smaller_key(const void *keys, uint32_t a, uint32_t b)
{
    return ((const int64_t *)keys)[a] < ((const int64_t *)keys)[b];
}

START_TEST(the_sort_is_stable_and_agrees_with_the_heap)
{
    uint64_t seed = 2;
    int64_t keys[300];
    for (uint32_t count = 0; count < COUNT_OF(keys); count++) {
        tra_heap heap = {0};
        bool ok = true;
        for (uint32_t i = 0; i < count; i++) {
            keys[i] = random_below(&seed, 20) + (count % 2 ? i : 0);
            ok &= tra_heap_push(&heap, keys[i], i);
        }
        uint32_t *order = keep(tra_indexes_up_to(count), free);
        ok &= tra_sort_indexes(order, count, has_smaller_key, keys);
        for (uint32_t i = 0; ok && i < count; i++)
            ok = tra_heap_pop(&heap).value == order[i];
        free(heap.items);
        ck_assert_msg(ok, "%u keys", count);
    }
}
END_TEST

START_TEST(globs_treat_brackets_as_text)
{
    static const struct {
        const char *pattern, *text;
        bool matches;
    } cases[] = {{"*", "", true},
                 {"a*c", "abbc", true},
                 {"a*c", "abcd", false},
                 {"*b*b", "abab", true},
                 {"operator[]", "operator[]", true},
                 {"[ab]", "a", false},
                 {"?", "\xC3\xA9", true},
                 {"?", "", false},
                 {"T\\*", "T*", true},
                 {"T\\*", "Tx", false},
                 {"a\\", "a\\", true}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        ck_assert_msg(tra_glob_matches(tra_text_of(cases[i].pattern), tra_text_of(cases[i].text)) ==
                          cases[i].matches,
                      "%s against %s", cases[i].pattern, cases[i].text);
}
END_TEST

static tra_text random_word(uint64_t *seed, char *into, const char *alphabet)
{
    size_t size = random_next(seed) % 7;
    for (size_t i = 0; i < size; i++)
        into[i] = alphabet[random_next(seed) % strlen(alphabet)];
    return (tra_text){into, size};
}

START_TEST(sorted_patterns_match_what_unsorted_ones_do)
{
    uint64_t seed = 1;
    char word[8];
    int matched = 0, differences = 0;
    for (int round = 0; round < 100; round++) {
        tra_pool plain = {0}, sorted = {0};
        for (int i = 0; i < round; i++) {
            tra_text pattern = random_word(&seed, word, "aaaabbbb\xE9\xE9*?\\");
            tra_pool_add(&plain, pattern);
            tra_pool_add(&sorted, pattern);
        }
        ck_assert(tra_glob_prepare(&sorted));
        for (int i = 0; i < 200; i++) {
            tra_text text = random_word(&seed, word, "aaabbb\xE9*\\");
            matched += tra_glob_any(&plain, text);
            differences += tra_glob_any(&plain, text) != tra_glob_any(&sorted, text);
        }
        tra_pool_free(&plain);
        tra_pool_free(&sorted);
    }
    ck_assert_int_eq(differences, 0);
    ck_assert(matched > 2000 && matched < 18000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_pool_numbers_distinct_strings);
    tcase_add_test(tests, a_map_holds_sparse_keys);
    tcase_add_test(tests, the_sort_is_stable_and_agrees_with_the_heap);
    tcase_add_test(tests, globs_treat_brackets_as_text);
    tcase_add_test(tests, sorted_patterns_match_what_unsorted_ones_do);
}
