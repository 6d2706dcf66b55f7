#include "analyze/group/groups.h"
#include "support/random.h"
#include "support/support.h"
#include "table/order.h"

static void add_randomly(tra_groups *groups, uint64_t *seed)
{
    static const char *const names[] = {NULL, "", "a", "b"};
    static const int64_t numbers[] = {TRA_NULL_INT, 0, -7};
    tra_tuple tuple = {tra_groups_text(groups, tra_text_of(names[random_below(seed, 4)]))};
    for (size_t i = 1; i < groups->key_count; i++)
        tuple[i] = tra_groups_int(groups, numbers[random_below(seed, 3)]);
    int64_t value = random_below(seed, 1000) - 700;
    tra_sum *sums = tra_groups_sums_of(groups, tuple);
    if (sums)
        tra_sum_add(&sums[1], value);
}

static const char *rows_of(const tra_groups *groups)
{
    static const tra_column_spec columns[] = {{"name", TRA_AS_TEXT},   {"x", TRA_AS_NUMBER},
                                              {"y", TRA_AS_NUMBER},    {"count", TRA_AS_NUMBER},
                                              {"min", TRA_AS_NUMBER},  {"max", TRA_AS_NUMBER},
                                              {"total", TRA_AS_NUMBER}};
    tra_table *table = keep_table(TRA_TABLE_OF(columns));
    for (uint32_t group = 0; group < groups->count; group++) {
        const tra_sum *sum = &tra_groups_sums(groups, group)[1];
        tra_groups_put_keys(groups, group, table);
        for (size_t i = groups->key_count; i < 3; i++)
            tra_table_put_null(table);
        tra_table_put_sum(table, sum->count);
        tra_table_put_int(table, sum->min);
        tra_table_put_int(table, sum->max);
        tra_table_put_sum(table, sum->total);
    }
    tra_table_sort(table, "name", TRA_ASCENDING);
    return cells(table, "name,x,y,count,min,max,total");
}

START_TEST(keys_and_sums_reach_the_table)
{
    tra_groups groups;
    tra_groups_init(&groups, 2, 2);
    uint32_t first[] = {tra_groups_text(&groups, TRA_TEXT("k")), tra_groups_int(&groups, 0)};
    uint32_t second[] = {first[0], tra_groups_int(&groups, TRA_NULL_INT)};
    tra_sum_add(&tra_groups_sums_of(&groups, first)[1], -5);
    tra_sum_add(&tra_groups_sums_of(&groups, second)[1], INT64_MAX);
    tra_sum_add(&tra_groups_sums_of(&groups, first)[1], -2);
    tra_sum_add(&tra_groups_sums_of(&groups, second)[1], 1);
    ck_assert_str_eq(rows_of(&groups), "k,-,-,2,1,9223372036854775807,- k,0,-,2,-5,-2,-7");
    tra_groups_release(&groups);
}
END_TEST

static tra_error *merge_halves(void *context)
{
    tra_groups all, halves[2];
    size_t key_count = *(size_t *)context;
    uint64_t seed = key_count, same_seed = seed;
    for (int half = 0; half < 2; half++) {
        tra_groups_init(&halves[half], key_count, 2);
        for (int i = 0; i < 30; i++)
            add_randomly(&halves[half], &seed);
    }
    uint32_t *targets = tra_groups_merge(&halves[1], &halves[0], NULL);
    allow_allocations();
    tra_groups_init(&all, key_count, 2);
    for (int i = 0; i < 60; i++)
        add_randomly(&all, &same_seed);
    if (targets)
        ck_assert_str_eq(rows_of(&halves[1]), rows_of(&all));
    tra_error *error = targets ? NULL : tra_error_memory();
    free(targets);
    tra_groups_release(&all);
    tra_groups_release(&halves[0]);
    tra_groups_release(&halves[1]);
    return error;
}

START_TEST(merged_groups_equal_those_of_all)
{
    fail_each_allocation(merge_halves, &(size_t){(size_t)_i});
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, keys_and_sums_reach_the_table);
    tcase_add_loop_test(tests, merged_groups_equal_those_of_all, 1, 4);
}
