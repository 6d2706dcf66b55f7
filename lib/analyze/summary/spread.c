#include "analyze/summary/spread.h"

#include "base/number.h"
#include "base/sort.h"
#include "base/text.h"

#include <inttypes.h>

/* The value of a process or a track as an owner is this, its host, and then its full label. */
typedef struct identity {
    int64_t file, part, number, rank, host_size, short_size;
} identity;

typedef struct tra_imbalance {
    int64_t participants;
    uint32_t slowest;
    tra_int128 total, most;
} imbalance;

typedef struct labelling {
    bool is_track, names_files;
} labelling;

static uint32_t identify(const tra_key_query *query)
{
    const labelling *how = query->key->context;
    const tra_trace *trace = query->trace;
    const tra_track *track = query->track;
    const tra_process *process = tra_track_process(trace, track);
    tra_text process_name = tra_trace_name(trace, process->name);
    tra_text name = how->is_track ? tra_trace_name(trace, track->name) : process_name;
    tra_text host = tra_trace_name(trace, process->host);
    identity who = {(int64_t)query->file, 0, process->pid, process->rank, (int64_t)host.size,
                    (int64_t)name.size};
    if (how->is_track) {
        who.part = (int64_t)query->part;
        who.number = track - trace->tracks.items;
    }
    tra_buffer *key = query->scratch;
    tra_buffer_add(key, &who, sizeof who);
    tra_buffer_add_text(key, host);
    tra_buffer_add_text(key, name);
    tra_buffer_add_string(key, name.size ? " (" : "(");
    if (how->is_track && process_name.size)
        tra_buffer_format(key, "%s, ", process_name.data);
    if (how->is_track && track->tid != TRA_NULL_INT)
        tra_buffer_format(key, "tid %" PRId64, track->tid);
    else if (process->pid == TRA_NULL_INT)
        tra_buffer_add_string(key, "no id");
    else
        tra_buffer_format(key, "pid %" PRId64, process->pid);
    if (how->names_files)
        tra_buffer_format(key, ", %s", tra_trace_path(trace, track->file).data);
    else if (!how->is_track && process->rank != TRA_NULL_INT)
        tra_buffer_format(key, ", rank %" PRId64, process->rank);
    tra_buffer_add_byte(key, ')');
    return tra_groups_text(query->groups, tra_buffer_text(key));
}

tra_key tra_spread_owner(enum tra_across across, bool names_files)
{
    static const labelling ways[2][2] = {{{false, false}, {false, true}},
                                         {{true, false}, {true, true}}};
    if (across == TRA_ACROSS_RANK)
        return tra_key_named("rank");
    return (tra_key){.name = "owner",
                     .basis = TRA_OF_TRACK,
                     .value = across == TRA_ACROSS_NOTHING ? NULL : identify,
                     .context = (void *)&ways[across == TRA_ACROSS_TRACK][names_files]};
}

static tra_text label_of(const tra_pool *owners, uint32_t owner, bool is_full)
{
    tra_text key = tra_pool_text(owners, owner);
    identity who;
    memcpy(&who, key.data, sizeof who); /* NOLINT(clang-analyzer-core.NonNullParamChecker): not 0 */
    tra_text label = tra_text_after(key, sizeof who + (size_t)who.host_size);
    return is_full ? label : (tra_text){label.data, (size_t)who.short_size};
}

/* An owner goes by its bare name unless another has the same. */
static bool label_by_name(tra_spread *spread, const tra_pool *owners)
{
    uint32_t count = tra_pool_count(owners);
    tra_pool seen = {0}, repeated = {0};
    for (uint32_t owner = 1; owner <= count; owner++) {
        uint32_t known = tra_pool_count(&seen);
        if (tra_pool_add(&seen, label_of(owners, owner, false)) <= known)
            tra_pool_add(&repeated, label_of(owners, owner, false));
    }
    for (uint32_t owner = 1; owner <= count; owner++) {
        tra_text name = label_of(owners, owner, false);
        spread->label_of.items[owner] = tra_pool_add(
            &spread->labels, label_of(owners, owner, !name.size || tra_pool_find(&repeated, name)));
    }
    bool ok = !seen.failed && !repeated.failed;
    tra_pool_free(&seen);
    tra_pool_free(&repeated);
    return ok;
}

static void label_by_rank(tra_spread *spread, const tra_groups *shares)
{
    spread->rank_count = tra_pool_count(&shares->values);
    for (uint32_t owner = 1; owner <= spread->rank_count; owner++) {
        char label[32];
        (void)snprintf(label, sizeof label, "rank %" PRId64, tra_groups_int_of(shares, owner));
        spread->label_of.items[owner] = tra_pool_add(&spread->labels, tra_text_of(label));
    }
}

static tra_text label(const tra_spread *spread, uint32_t owner)
{
    return tra_pool_text(&spread->labels, spread->label_of.items[owner]);
}

/* Which of two equally slow owners is named. */
static bool comes_first(const tra_spread *spread, const tra_groups *shares, uint32_t a, uint32_t b)
{
    return spread->rank_count ? tra_groups_int_of(shares, a) < tra_groups_int_of(shares, b)
                              : tra_text_compare(label(spread, a), label(spread, b)) < 0;
}

static int64_t rank_of(const tra_groups *shares, uint32_t share)
{
    return tra_groups_int_of(shares, tra_groups_tuple(shares, share)[0]);
}

static inline bool share_before(const void *shares, uint32_t a, uint32_t b)
{
    uint32_t left = tra_groups_parent(shares, a), right = tra_groups_parent(shares, b);
    return left != right ? left < right : rank_of(shares, a) < rank_of(shares, b);
}

bool tra_spread_init(tra_spread *spread, const tra_grouping *grouping)
{
    const tra_groups *shares = &grouping->shares;
    *spread = (tra_spread){0};
    if (!TRA_EXTEND(&spread->imbalances, grouping->groups.count) ||
        !TRA_EXTEND(&spread->label_of, (size_t)tra_pool_count(&shares->values) + 1))
        return false;
    if (tra_spread_is_mergeable(grouping->plan->options) &&
        (!(spread->order = tra_indexes_up_to(shares->count)) ||
         !tra_sort_indexes(spread->order, shares->count, share_before, shares)))
        return false;
    if (grouping->plan->owner.value != identify)
        label_by_rank(spread, shares);
    else if (!label_by_name(spread, &shares->values))
        return false;
    for (uint32_t share = 0; share < shares->count; share++) {
        uint32_t owner = tra_groups_tuple(shares, share)[0];
        if (!owner || tra_groups_parent(shares, share) == TRA_NONE)
            continue;
        tra_int128 time = tra_groups_sums(shares, share)->total;
        imbalance *group = &spread->imbalances.items[tra_groups_parent(shares, share)];
        if (group->participants++ == 0 || time > group->most ||
            (time == group->most && comes_first(spread, shares, owner, group->slowest))) {
            group->most = time;
            group->slowest = owner;
        }
        group->total += time;
    }
    return !spread->labels.failed;
}

void tra_spread_put(const tra_spread *spread, uint32_t group, tra_table *table)
{
    const imbalance *each = &spread->imbalances.items[group];
    int64_t among = spread->rank_count ? spread->rank_count : each->participants;
    double mean = each->participants ? (double)each->total / (double)among : NAN;
    tra_table_put_int(table, each->participants);
    tra_table_put_real(table, mean);
    tra_table_put_sum(table, each->most);
    tra_table_put_real(table, mean > 0 ? (double)each->most / mean : NAN);
    tra_table_put_text(table, label(spread, each->slowest));
}

void tra_spread_put_rank_times(tra_spread *spread, const tra_grouping *grouping, uint32_t group,
                               tra_table *table)
{
    const tra_groups *shares = &grouping->shares;
    tra_buffer text = {0};
    for (size_t at = 0; table->row_count == 0 && at < shares->count; at++) {
        uint32_t share = spread->order[at];
        if (tra_groups_parent(shares, share) == TRA_NONE && rank_of(shares, share) != TRA_NULL_INT)
            tra_buffer_format(&text, "%" PRId64 " ", rank_of(shares, share));
    }
    for (; spread->next < shares->count; spread->next++) {
        uint32_t share = spread->order[spread->next];
        if (tra_groups_parent(shares, share) > group)
            break;
        if (tra_groups_parent(shares, share) < group)
            continue;
        if (rank_of(shares, share) == TRA_NULL_INT)
            tra_buffer_add_string(&text, "none");
        else
            tra_print_int(&text, rank_of(shares, share));
        tra_buffer_add_byte(&text, '=');
        tra_print_wide_int(&text, tra_groups_sums(shares, share)->total);
        tra_buffer_add_byte(&text, ' ');
    }
    text.size -= text.size > 0;
    tra_table_put_text(table, tra_buffer_text(&text));
    table->failed |= text.failed;
    tra_buffer_free(&text);
}

bool tra_spread_add_rank_times(tra_grouping *grouping, uint32_t group, tra_text text)
{
    while (text.size) {
        tra_text time = tra_text_take_until(&text, ' '), name = tra_text_take_until(&time, '=');
        int64_t rank = TRA_NULL_INT, nanoseconds = 0;
        if ((!tra_text_equals(name, TRA_TEXT("none")) && !tra_parse_int(name, &rank)) ||
            (time.data && !tra_parse_int(time, &nanoseconds)))
            return false;
        tra_sum *sum = tra_groups_sums_of(
            &grouping->shares,
            (uint32_t[]){tra_groups_int(&grouping->shares, rank), time.data ? group : TRA_NONE});
        if (sum && time.data)
            tra_sum_add(sum, nanoseconds);
    }
    return true;
}

tra_error *tra_spread_check_ranks(const tra_grouping *grouping, tra_place place)
{
    /* Other parts may have ranks. */
    if (grouping->plan->options->mergeable || tra_pool_count(&grouping->shares.values) ||
        !tra_spread_count_unowned(grouping))
        return NULL;
    return tra_error_new(TRA_ERROR_NO_DATA, place,
                         "across: no process here has a rank; try across process");
}

void tra_spread_release(tra_spread *spread)
{
    free(spread->order);
    free(spread->imbalances.items);
    tra_pool_free(&spread->labels);
    free(spread->label_of.items);
}

int64_t tra_spread_count_unowned(const tra_grouping *grouping)
{
    int64_t spans = 0;
    for (uint32_t share = 0; share < grouping->shares.count; share++)
        if (!tra_groups_tuple(&grouping->shares, share)[0])
            spans += (int64_t)tra_groups_sums(&grouping->shares, share)->count;
    return spans;
}
