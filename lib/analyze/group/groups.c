#include "analyze/group/groups.h"

void tra_sum_merge(tra_sum *into, const tra_sum *from)
{
    if (from->count == 0)
        return;
    into->min = into->count ? tra_min(into->min, from->min) : from->min;
    into->max = into->count ? tra_max(into->max, from->max) : from->max;
    into->total += from->total;
    tra_add_time(&into->count, from->count);
}

void tra_groups_init(tra_groups *groups, size_t key_count, size_t sum_count)
{
    *groups = (tra_groups){.key_count = key_count, .sum_count = sum_count, .width = key_count};
}

void tra_groups_init_with_parents(tra_groups *groups, size_t key_count, size_t sum_count)
{
    tra_groups_init(groups, key_count, sum_count);
    groups->width++;
}

int64_t tra_groups_int_of(const tra_groups *groups, uint32_t id)
{
    int64_t value = TRA_NULL_INT;
    if (id)
        memcpy(&value, groups->values.entries.items[id - 1].data, sizeof value);
    return value;
}

/* The tuple's number, which is `count` if it is new; TRA_NONE when out of memory. */
static uint32_t number_tuple(tra_groups *groups, const uint32_t *tuple)
{
    if (groups->width == 1 && groups->key_count == 1) {
        if (!TRA_EXTEND_AHEAD(&groups->by_value, (size_t)tuple[0] + 1))
            return TRA_NONE;
        groups->by_value.items[tuple[0]] = groups->count + 1;
        return groups->count;
    }
    if (groups->width == 2)
        return tra_map_put(&groups->by_pair, tra_map_pair(tuple[0], tuple[1]), groups->count)
                   ? groups->count
                   : TRA_NONE;
    tra_text bytes = {(const char *)tuple, groups->width * sizeof *tuple};
    return tra_pool_add(&groups->by_tuple, bytes) - 1;
}

uint32_t tra_groups_find_or_add(tra_groups *groups, const uint32_t *tuple)
{
    /* Room comes first, so that no tuple is ever numbered without its group. */
    size_t count = (size_t)groups->count + 1;
    uint32_t group = TRA_EXTEND_AHEAD(&groups->tuples, count * groups->width) &&
                             TRA_EXTEND_AHEAD(&groups->sums, count * groups->sum_count)
                         ? number_tuple(groups, tuple)
                         : TRA_NONE;
    if (group == TRA_NONE) {
        groups->failed = true;
    } else if (group == groups->count) {
        for (size_t i = 0; i < groups->width; i++)
            groups->tuples.items[group * groups->width + i] = tuple[i];
        groups->count++;
    }
    return group;
}

void tra_groups_put_keys(const tra_groups *groups, uint32_t group, tra_table *table)
{
    for (size_t i = 0; table && i < groups->key_count; i++) {
        uint32_t id = tra_groups_tuple(groups, group)[i];
        if (table->columns[table->next_column].spec.style == TRA_AS_TEXT)
            tra_table_put_pooled(table, &groups->values, id);
        else
            tra_table_put_int(table, tra_groups_int_of(groups, id));
    }
}

uint32_t *tra_groups_merge(tra_groups *into, const tra_groups *from, const uint32_t *parents)
{
    uint32_t *targets = calloc((size_t)from->count + 1, sizeof *targets);
    into->failed |= !targets || tra_groups_failed(from);
    parents = parents ? parents : targets;
    for (uint32_t group = 0; targets && !into->failed && group < from->count; group++) {
        tra_tuple tuple = {0};
        for (size_t i = 0; i < from->key_count; i++)
            tuple[i] = tra_groups_pooled(into, &from->values, tra_groups_tuple(from, group)[i]);
        uint32_t parent = tra_groups_parent(from, group);
        tuple[from->key_count] = parent == TRA_NONE ? TRA_NONE : parents[parent];
        targets[group] = tra_groups_find(into, tuple);
        for (size_t i = 0; !into->failed && i < from->sum_count; i++)
            tra_sum_merge(&tra_groups_sums(into, targets[group])[i],
                          &tra_groups_sums(from, group)[i]);
    }
    if (!tra_groups_failed(into))
        return targets;
    free(targets);
    return NULL;
}

void tra_groups_release(tra_groups *groups)
{
    tra_pool_free(&groups->values);
    free(groups->tuples.items);
    free(groups->sums.items);
    free(groups->by_value.items);
    tra_map_free(&groups->by_pair);
    tra_pool_free(&groups->by_tuple);
    *groups = (tra_groups){0};
}
