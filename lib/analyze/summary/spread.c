#include "analyze/summary/spread.h"

#include <inttypes.h>

typedef struct identity {
    int64_t file, part, number, short_size;
} identity;

typedef struct tra_imbalance {
    int64_t participants;
    uint32_t slowest;
    tra_int128 total, most;
} imbalance;

uint32_t tra_spread_owner(tra_spread *spread, enum tra_across across, const tra_trace *trace,
                          uint32_t track, size_t file, size_t part)
{
    const tra_track *where = &trace->tracks.items[track];
    bool is_track = across == TRA_ACROSS_TRACK;
    tra_text process = tra_trace_name(trace, tra_track_process(trace, where)->name);
    tra_text name = is_track ? tra_trace_name(trace, where->name) : process;
    identity who = {(int64_t)file, is_track ? (int64_t)part : 0,
                    is_track ? track : tra_track_process(trace, where)->pid, (int64_t)name.size};
    tra_buffer key = {0};
    tra_buffer_add(&key, &who, sizeof who);
    tra_buffer_add_text(&key, name);
    tra_buffer_add_string(&key, name.size ? " (" : "(");
    if (is_track && process.size)
        tra_buffer_format(&key, "%s, ", process.data);
    if (is_track && where->tid != TRA_NULL_INT)
        tra_buffer_format(&key, "tid %" PRId64, where->tid);
    else if (tra_track_process(trace, where)->pid == TRA_NULL_INT)
        tra_buffer_add_string(&key, "no id");
    else
        tra_buffer_format(&key, "pid %" PRId64, tra_track_process(trace, where)->pid);
    if (spread->names_files)
        tra_buffer_format(&key, ", %s", tra_trace_path(trace, where->file).data);
    tra_buffer_add_byte(&key, ')');
    uint32_t owner = key.failed ? 0 : tra_pool_add(&spread->owners, tra_buffer_text(&key));
    tra_buffer_free(&key);
    spread->failed |= owner == 0;
    return owner;
}

void tra_spread_add(tra_spread *spread, uint32_t group, uint32_t owner, tra_int128 time)
{
    uint64_t key = tra_map_pair(group, owner);
    uint32_t index = tra_map_get(&spread->share_indexes, key);
    if (index != TRA_NONE)
        spread->shares.items[index].total += time;
    else if (!owner || !TRA_PUSH(&spread->shares, (tra_share){group, owner, time}) ||
             !tra_map_put(&spread->share_indexes, key, (uint32_t)spread->shares.count - 1))
        spread->failed = true;
}

void tra_spread_merge(tra_spread *into, const tra_spread *from, const uint32_t *groups)
{
    into->failed |= from->failed;
    for (size_t i = 0; i < from->shares.count; i++) {
        const tra_share *share = &from->shares.items[i];
        tra_spread_add(into, groups[share->group],
                       tra_pool_import(&into->owners, &from->owners, share->owner), share->total);
    }
}

static tra_text label_of(const tra_spread *spread, uint32_t owner, bool is_full)
{
    tra_text key = tra_pool_text(&spread->owners, owner);
    identity who;
    memcpy(&who, key.data, sizeof who); /* NOLINT(clang-analyzer-core.NonNullParamChecker): not 0 */
    return (tra_text){key.data + sizeof who,
                      is_full ? key.size - sizeof who : (size_t)who.short_size};
}

/* An owner goes by its bare name unless another has the same. */
static bool choose_labels(tra_spread *spread)
{
    uint32_t count = tra_pool_count(&spread->owners);
    tra_pool seen = {0}, repeated = {0};
    for (uint32_t owner = 1; owner <= count; owner++) {
        uint32_t known = tra_pool_count(&seen);
        if (tra_pool_add(&seen, label_of(spread, owner, false)) <= known)
            tra_pool_add(&repeated, label_of(spread, owner, false));
    }
    bool ok = !seen.failed && !repeated.failed && TRA_EXTEND(&spread->labels, (size_t)count + 1);
    for (uint32_t owner = 1; ok && owner <= count; owner++) {
        tra_text name = label_of(spread, owner, false);
        spread->labels.items[owner] =
            label_of(spread, owner, !name.size || tra_pool_find(&repeated, name));
    }
    tra_pool_free(&seen);
    tra_pool_free(&repeated);
    return ok;
}

void tra_spread_settle(tra_spread *spread, size_t group_count)
{
    spread->failed =
        spread->failed || !choose_labels(spread) || !TRA_EXTEND(&spread->imbalances, group_count);
    for (size_t i = 0; !spread->failed && i < spread->shares.count; i++) {
        const tra_share *share = &spread->shares.items[i];
        imbalance *group = &spread->imbalances.items[share->group];
        if (group->participants++ == 0 || share->total > group->most ||
            (share->total == group->most &&
             tra_text_compare(spread->labels.items[share->owner],
                              spread->labels.items[group->slowest]) < 0)) {
            group->most = share->total;
            group->slowest = share->owner;
        }
        group->total += share->total;
    }
}

void tra_spread_put(const tra_spread *spread, uint32_t group, tra_table *table)
{
    const imbalance *each = &spread->imbalances.items[group];
    double mean = each->participants ? (double)each->total / (double)each->participants : NAN;
    tra_table_put_int(table, each->participants);
    tra_table_put_real(table, mean);
    tra_table_put_sum(table, each->most);
    tra_table_put_real(table, mean > 0 ? (double)each->most / mean : NAN);
    tra_table_put_text(table, spread->labels.items[each->slowest]);
}

void tra_spread_release(tra_spread *spread)
{
    tra_pool_free(&spread->owners);
    tra_map_free(&spread->share_indexes);
    free(spread->shares.items);
    free(spread->imbalances.items);
    free(spread->labels.items);
}
