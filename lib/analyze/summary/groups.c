#include "analyze/summary/groups.h"

void tra_statistics_merge(tra_statistics *into, const tra_statistics *from)
{
    if (from->count == 0)
        return;
    into->min = into->count ? tra_min(into->min, from->min) : from->min;
    into->max = tra_max(into->max, from->max);
    into->squares += from->squares;
    tra_add_time(&into->count, from->count);
    tra_add_time(&into->total, from->total);
    tra_add_time(&into->self, from->self);
    tra_add_time(&into->outer, from->outer);
    tra_add_time(&into->covered, from->covered);
    tra_add_time(&into->work, from->work);
}

tra_error *tra_grouping_init(tra_grouping *groups, const tra_options *options)
{
    *groups = (tra_grouping){.options = options};
    bool has_name = false;
    for (size_t i = 0; i < options->by.count; i++) {
        tra_key key = options->by.items[i];
        if (key > TRA_BY_STACK)
            return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                                 "by: '%s' is only for comparing builds, and then the only key",
                                 tra_key_name(key));
        groups->is_tree |= key == TRA_BY_STACK;
        bool is_name = key == TRA_BY_STACK || key == TRA_BY_NAME;
        if (!is_name || !has_name)
            groups->by.items[groups->by.count++] = is_name ? TRA_BY_NAME : key;
        has_name |= is_name;
    }
    groups->is_plain = groups->by.count == 1 && !groups->is_tree;
    return NULL;
}

static size_t key_size(const tra_grouping *groups)
{
    return (groups->by.count + groups->is_tree) * sizeof(uint32_t);
}

uint32_t tra_grouping_add(tra_grouping *groups, const tra_group_key key)
{
    uint32_t group =
        groups->is_plain
            ? key[0]
            : tra_pool_add(&groups->keys, (tra_text){(const char *)key, key_size(groups)}) - 1;
    size_t count = (size_t)group + 1;
    if (group != TRA_NONE &&
        (!groups->options->percentiles || TRA_EXTEND(&groups->quantiles, count)) &&
        TRA_EXTEND(&groups->statistics, count))
        return group;
    groups->failed = true;
    return TRA_NONE;
}

void tra_grouping_key(const tra_grouping *groups, uint32_t group, tra_group_key key)
{
    key[0] = group;
    key[groups->by.count] = TRA_NONE;
    if (!groups->is_plain)
        memcpy(key, groups->keys.entries.items[group].data, key_size(groups));
}

void tra_grouping_merge(tra_grouping *into, const tra_grouping *from)
{
    uint32_t *targets = calloc(from->statistics.count + 1, sizeof *targets);
    into->failed |= !targets;
    for (uint32_t i = 0; targets && !into->failed && i < from->statistics.count; i++) {
        tra_group_key key;
        tra_grouping_key(from, i, key);
        for (size_t k = 0; k < from->by.count; k++)
            key[k] = tra_pool_import(&into->strings, &from->strings, key[k]);
        if (key[from->by.count] != TRA_NONE)
            key[from->by.count] = targets[key[from->by.count]];
        uint32_t target = targets[i] = tra_grouping_find(into, key);
        if (target == TRA_NONE)
            break;
        tra_statistics_merge(&into->statistics.items[target], &from->statistics.items[i]);
        if (into->options->percentiles)
            into->failed |=
                !tra_quantiles_merge(&into->quantiles.items[target], &from->quantiles.items[i]);
    }
    if (targets && !into->failed)
        tra_spread_merge(&into->spread, &from->spread, targets);
    free(targets);
}

tra_error *tra_grouping_status(const tra_grouping *groups)
{
    return groups->failed || groups->strings.failed || groups->spread.failed ? tra_error_memory()
                                                                             : NULL;
}

void tra_grouping_release(tra_grouping *groups)
{
    for (size_t i = 0; i < groups->quantiles.count; i++)
        tra_quantiles_release(&groups->quantiles.items[i]);
    free(groups->quantiles.items);
    free(groups->statistics.items);
    tra_pool_free(&groups->strings);
    tra_pool_free(&groups->keys);
    tra_spread_release(&groups->spread);
    *groups = (tra_grouping){0};
}
