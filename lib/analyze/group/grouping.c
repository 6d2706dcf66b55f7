#include "analyze/group/grouping.h"

#include "formats/format.h"
#include "model/arguments.h"

static size_t summed_count(const tra_grouping_plan *plan)
{
    return plan->summed ? tra_pool_count(plan->summed) : 0;
}

const char *tra_grouping_argument(const tra_grouping_plan *plan, size_t index)
{
    if (index < summed_count(plan))
        return tra_pool_text(plan->summed, (uint32_t)index + 1).data;
    index -= summed_count(plan);
    for (size_t i = 0; i < plan->keys.count; i++) {
        const char *name = tra_key_argument(&plan->keys.items[i]);
        if (name && index-- == 0)
            return name;
    }
    return NULL;
}

uint32_t tra_grouping_wants(const tra_grouping_plan *plan)
{
    uint32_t wants = TRA_WANT_SPANS | (summed_count(plan) ? TRA_WANT_ARGUMENTS : 0);
    for (size_t i = 0; i < plan->keys.count; i++)
        wants |= plan->keys.items[i].wants;
    return wants | plan->owner.wants | (plan->hanging_kinds ? TRA_WANT_LINKS : 0) |
           (plan->keys.is_tree ? TRA_WANT_STACKS : 0);
}

void tra_grouping_init(tra_grouping *grouping, const tra_grouping_plan *plan)
{
    *grouping = (tra_grouping){.plan = plan,
                               .argument_count = 2 * summed_count(plan),
                               .notes_arguments = tra_grouping_argument(plan, 0) != NULL};
    if (plan->keys.is_tree)
        tra_groups_init_with_parents(&grouping->groups, plan->keys.count, !plan->is_self_only);
    else
        tra_groups_init(&grouping->groups, plan->keys.count, !plan->is_self_only);
    tra_groups_init_with_parents(&grouping->shares, 1, 1);
    tra_buffer *name = &grouping->scratch;
    for (size_t i = 0; i < summed_count(plan); i++, name->size = 0) {
        tra_buffer_format(name, TRA_SELF_PREFIX "%s", tra_grouping_argument(plan, i));
        grouping->failed |=
            name->failed || !tra_pool_add(&grouping->self_names, tra_buffer_text(name));
    }
}

tra_text tra_grouping_summed(const tra_grouping *grouping, size_t index)
{
    size_t count = grouping->argument_count / 2;
    return index < count      ? tra_pool_text(grouping->plan->summed, (uint32_t)index + 1)
           : grouping->failed ? TRA_TEXT("")
                              : tra_pool_text(&grouping->self_names, (uint32_t)(index - count) + 1);
}

bool tra_grouping_extend(tra_grouping *grouping)
{
    const tra_grouping_plan *plan = grouping->plan;
    size_t room = (size_t)grouping->groups.count + grouping->groups.count / 16;
    grouping->failed = grouping->failed || grouping->groups.failed ||
                       !(plan->is_self_only ? TRA_EXTEND(&grouping->self_times, room)
                                            : TRA_EXTEND(&grouping->times, room)) ||
                       !TRA_EXTEND(&grouping->quantiles, plan->has_quantiles ? room : 0) ||
                       !TRA_EXTEND(&grouping->arguments, room * grouping->argument_count) ||
                       !TRA_EXTEND(&grouping->unfit_values, grouping->argument_count);
    grouping->room = grouping->failed ? grouping->room : room;
    return !grouping->failed;
}

void tra_group_times_merge(tra_group_times *into, const tra_group_times *from)
{
    into->self += from->self;
    into->outer += from->outer;
    into->squares += from->squares;
    into->overlay += from->overlay;
    tra_add_time(&into->covered, from->covered);
    into->kinds |= from->kinds;
}

static bool merge_group(tra_grouping *into, uint32_t target, const tra_grouping *from,
                        uint32_t group)
{
    tra_group_times_merge(&into->times.items[target], &from->times.items[group]);
    for (size_t i = 0; i < from->argument_count; i++)
        if (!tra_exact_sum_merge(&tra_grouping_arguments(into, target)[i],
                                 &tra_grouping_arguments(from, group)[i]))
            return false;
    return !into->plan->has_quantiles ||
           tra_quantiles_merge(&into->quantiles.items[target], &from->quantiles.items[group]);
}

static bool has_failed(const tra_grouping *grouping)
{
    return grouping->failed || tra_groups_failed(&grouping->groups) ||
           tra_groups_failed(&grouping->shares) || grouping->argument_names.failed ||
           grouping->scratch.failed;
}

uint32_t *tra_grouping_merge(tra_grouping *into, const tra_grouping *from)
{
    uint32_t *targets = tra_groups_merge(&into->groups, &from->groups, NULL);
    bool ok = targets && !has_failed(from) && tra_grouping_extend(into);
    for (uint32_t group = 0; ok && group < from->groups.count; group++)
        ok = merge_group(into, targets[group], from, group);
    if (ok)
        free(tra_groups_merge(&into->shares, &from->shares, targets));
    for (size_t i = 0; ok && i < from->unfit_values.count; i++)
        into->unfit_values.items[i] += from->unfit_values.items[i];
    tra_pool_import_all(&into->argument_names, &from->argument_names);
    into->too_deep += from->too_deep;
    into->failed |= !ok;
    if (!has_failed(into))
        return targets;
    free(targets);
    return NULL;
}

tra_error *tra_grouping_status(const tra_grouping *grouping)
{
    return has_failed(grouping) ? tra_error_memory() : NULL;
}

static void warn_of_arguments(const tra_grouping *grouping, tra_diagnostics *diagnostics,
                              tra_place place)
{
    tra_buffer missing = {0}, unfit = {0};
    int64_t unfit_values = 0;
    const char *name;
    for (size_t i = 0; (name = tra_grouping_argument(grouping->plan, i)); i++) {
        if (!tra_pool_find(&grouping->argument_names, tra_text_of(name)))
            tra_buffer_format(&missing, "%s'%s'", missing.size ? " or " : "", name);
        if (i < grouping->unfit_values.count / 2 && grouping->unfit_values.items[i]) {
            tra_buffer_format(&unfit, "%s'%s'", unfit.size ? " or " : "", name);
            unfit_values += grouping->unfit_values.items[i];
        }
    }
    if (missing.size) {
        tra_buffer_add_string(&missing, "; they have ");
        tra_argument_names_print(&missing, &grouping->argument_names);
        tra_warn(diagnostics, TRA_DIAGNOSTIC_NO_ARGUMENT, place,
                 "none of the spans kept has the argument %s", tra_buffer_string(&missing));
    }
    if (unfit_values)
        tra_warn_times(diagnostics, unfit_values, TRA_DIAGNOSTIC_NOT_A_NUMBER, place,
                       "a value of %s is not a number, and is left out of the sum",
                       tra_buffer_string(&unfit));
    diagnostics->failed |= missing.failed || unfit.failed;
    tra_buffer_free(&missing);
    tra_buffer_free(&unfit);
}

void tra_grouping_warn(const tra_grouping *grouping, tra_diagnostics *diagnostics, tra_place place)
{
    /* PyTorch, for one, repeats a host's marker under the same name over the GPU's work. */
    int64_t mixed = 0;
    for (size_t i = 0; i < grouping->times.count; i++) {
        const tra_group_times *times = &grouping->times.items[i];
        mixed += times->overlay && times->overlay != times->self;
    }
    tra_warn_times(diagnostics, mixed, TRA_DIAGNOSTIC_APPROXIMATE, place,
                   "a group adds up both work and spans that only cover other work; also group by "
                   "category to keep them apart");
    if (grouping->groups.count)
        warn_of_arguments(grouping, diagnostics, place);
}

void tra_grouping_release(tra_grouping *grouping)
{
    for (size_t i = 0; i < grouping->quantiles.count; i++)
        tra_quantiles_release(&grouping->quantiles.items[i]);
    for (size_t i = 0; i < grouping->arguments.count; i++)
        tra_exact_sum_release(&grouping->arguments.items[i]);
    for (size_t i = 0; i < TRA_MOST_KEYS; i++)
        free(grouping->memos[i].items);
    tra_groups_release(&grouping->groups);
    tra_groups_release(&grouping->shares);
    free(grouping->times.items);
    free(grouping->self_times.items);
    free(grouping->quantiles.items);
    free(grouping->arguments.items);
    free(grouping->unfit_values.items);
    tra_pool_free(&grouping->argument_names);
    tra_pool_free(&grouping->self_names);
    free(grouping->operators);
    free(grouping->callers);
    free(grouping->caller_groups);
    free(grouping->path.items);
    tra_walk_release(&grouping->walk);
    tra_buffer_free(&grouping->scratch);
    *grouping = (tra_grouping){0};
}
