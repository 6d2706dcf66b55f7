#include "link/exchanges.h"

#include "base/map.h"
#include "base/sort.h"
#include "base/varint.h"
#include "model/arguments.h"

enum run_kind {
    SENDS,
    RECEIVES,
    COLLECTIVES
};

/* What one track sent to one rank, received from one, or did in one communicator. */
typedef struct tra_exchange_run {
    uint64_t offset : 62; /* in `packed` */
    uint64_t kind : 2;
    uint32_t first, second; /* the sender and the receiver; or the communicator and the rank */
    uint32_t track, count;
} run;

/* An exchange is packed as a bit for each field that differs from the exchange before, and then
 * those differences. */
enum field {
    POSTED,
    UNTIL_DONE,
    UNTIL_CALL,
    AFTER_DONE,
    BYTES,
    POSTING,
    COMPLETING,
    NAME,
    COMMUNICATOR_OR_ROOT,
    TAG,
    TRAITS,
    FIELD_COUNT
};

uint32_t tra_exchanges_find_rank(tra_exchanges *exchanges, uint32_t file, int64_t number)
{
    size_t count = exchanges->ranks.count;
    if (!TRA_RESERVE(&exchanges->ranks, count + 1) ||
        !TRA_RESERVE(&exchanges->first_open_receives, count + 1))
        return TRA_NONE;
    int64_t key[] = {file, number};
    uint32_t id = tra_pool_add(&exchanges->rank_keys, TRA_KEY(key));
    if (id > count) {
        exchanges->ranks.items[exchanges->ranks.count++] = (tra_rank){file, number};
        exchanges->first_open_receives.items[exchanges->first_open_receives.count++] = INT64_MAX;
    }
    return id - 1;
}

/* Packing */

typedef struct packing {
    tra_exchanges *exchanges;
    tra_transfer *transfer;
    const uint32_t *numbers;
    const tra_exchange *items;
    bool are_edges;
    tra_map run_numbers; /* by track, kind and peer */
    tra_indexes runs_of; /* per item: its run among the new ones, plus 1; 0 to leave it out */
    size_t first_run;    /* of the new ones */
    uint64_t latest_id;  /* of a communicator, plus 1 */
    uint32_t latest_found;
    bool failed;
} packing;

static inline uint32_t find_communicator(packing *self, const tra_exchange *item)
{
    if (self->are_edges)
        return TRA_NONE;
    if (self->latest_id == (uint64_t)item->communicator + 1)
        return self->latest_found;
    tra_exchanges *all = self->exchanges;
    uint32_t key[] = {self->transfer->into_file, item->communicator};
    uint32_t id = tra_pool_add(&all->communicator_keys, TRA_KEY(key));
    tra_communicator made = {tra_transfer_name(self->transfer, item->communicator_name),
                             item->members};
    self->failed |= !id || (id > all->communicators.count && !TRA_PUSH(&all->communicators, made));
    self->latest_id = (uint64_t)item->communicator + 1;
    return self->latest_found = id - 1;
}

static uint32_t find_rank(packing *self, int64_t number)
{
    uint32_t rank = tra_exchanges_find_rank(self->exchanges, self->transfer->into_file, number);
    self->failed |= rank == TRA_NONE;
    return rank;
}

static int64_t rank_of_track(const tra_trace *trace, uint32_t track)
{
    return tra_track_process(trace, &trace->tracks.items[track])->rank;
}

static void leave_out(packing *self, const tra_exchange *item, int64_t own)
{
    tra_exchanges *all = self->exchanges;
    if (own == TRA_NULL_INT || item->kind != TRA_EXCHANGE_RECEIVE) {
        all->unaddressed++;
        return;
    }
    all->open_receives++;
    uint32_t rank = find_rank(self, own);
    if (rank != TRA_NONE)
        all->first_open_receives.items[rank] =
            tra_min(all->first_open_receives.items[rank], item->posted_ns);
}

static uint32_t find_run(packing *self, const tra_exchange *item)
{
    enum run_kind kind = item->kind == TRA_EXCHANGE_SEND      ? SENDS
                         : item->kind == TRA_EXCHANGE_RECEIVE ? RECEIVES
                                                              : COLLECTIVES;
    uint64_t key = tra_map_pair(item->track << 2 | kind,
                                kind == COLLECTIVES ? item->communicator : item->peer);
    uint32_t known = tra_map_get(&self->run_numbers, key);
    if (known != TRA_NONE)
        return known;
    int64_t own = rank_of_track(self->transfer->from, item->track);
    if ((own == TRA_NULL_INT && item->kind != TRA_EXCHANGE_THREAD_BARRIER) ||
        (kind != COLLECTIVES && item->peer == TRA_NONE)) {
        leave_out(self, item, own);
        return 0;
    }
    uint32_t rank = find_rank(self, own);
    uint32_t other =
        kind == COLLECTIVES ? find_communicator(self, item) : find_rank(self, item->peer);
    /* A track is not linked for this alone: a timeline would show it though the filters left
     * nothing on it. */
    const tra_indexes *linked = &self->transfer->tracks;
    run made = {.kind = kind,
                .first = kind == SENDS ? rank : other,
                .second = kind == SENDS ? other : rank,
                .track = item->track < linked->count ? linked->items[item->track] - 1 : TRA_NONE};
    uint32_t number = (uint32_t)(self->exchanges->runs.count - self->first_run) + 1;
    self->failed |= self->exchanges->runs.count == TRA_NONE - 1 ||
                    !TRA_PUSH(&self->exchanges->runs, made) ||
                    !tra_map_put(&self->run_numbers, key, number);
    return number;
}

static inline uint32_t run_of_item(const void *context, uint32_t item)
{
    return ((const packing *)context)->runs_of.items[item];
}

static inline void take_apart(packing *self, const tra_exchange *item, uint64_t *fields)
{
    const tra_span *spans = self->transfer->from->spans.items;
    const tra_span *call = item->completing == TRA_NONE ? NULL : &spans[item->completing];
    const tra_span *named = call || item->posting == TRA_NONE ? call : &spans[item->posting];
    uint64_t posted = (uint64_t)item->posted_ns, done = (uint64_t)item->done_ns;
    fields[POSTED] = posted;
    fields[UNTIL_DONE] = done - posted;
    fields[UNTIL_CALL] = (call ? (uint64_t)call->start : done) - posted;
    fields[AFTER_DONE] = call ? (uint64_t)call->end - done : 0;
    fields[BYTES] = (uint64_t)item->bytes;
    fields[POSTING] = item->posting == TRA_NONE ? TRA_NONE : self->numbers[item->posting];
    fields[COMPLETING] = call ? self->numbers[item->completing] : TRA_NONE;
    fields[NAME] = named ? tra_transfer_name(self->transfer, named->name) : 0;
    fields[COMMUNICATOR_OR_ROOT] = item->kind <= TRA_EXCHANGE_RECEIVE
                                       ? find_communicator(self, item)
                                   : item->peer == TRA_NONE ? TRA_NONE
                                                            : find_rank(self, item->peer);
    fields[TAG] = item->tag;
    fields[TRAITS] = (uint64_t)item->kind << 3 | (uint64_t)item->group << 1 | item->may_leave;
}

/* A run's exchanges and their calls lie scattered through the part, and threads take turns here. */
static TRA_ALWAYS_INLINE void prefetch_ahead(const packing *self, const uint32_t *items,
                                             size_t left)
{
    enum {
        CALLS_AHEAD = 12,
        ITEMS_AHEAD = 24
    };
    if (left <= ITEMS_AHEAD)
        return;
    __builtin_prefetch(&self->items[items[ITEMS_AHEAD]]);
    __builtin_prefetch(&self->items[items[ITEMS_AHEAD]].kind);
    uint32_t call = self->items[items[CALLS_AHEAD]].completing;
    if (call != TRA_NONE)
        tra_prefetch_span(&self->transfer->from->spans.items[call]);
}

static void pack_run(packing *self, run *into, const uint32_t *items, uint32_t count)
{
    tra_buffer *packed = &self->exchanges->packed;
    into->offset = packed->size;
    into->count = count;
    uint64_t before[FIELD_COUNT] = {0}, fields[FIELD_COUNT];
    for (size_t i = 0; i < count && tra_buffer_reserve(packed, 2 * sizeof fields); i++) {
        prefetch_ahead(self, items + i, count - i);
        take_apart(self, &self->items[items[i]], fields);
        uint16_t changed = 0;
        char *at = packed->data + packed->size + sizeof changed;
#pragma GCC unroll 16
        for (size_t field = 0; field < FIELD_COUNT; field++) {
            if (fields[field] == before[field])
                continue;
            changed |= (uint16_t)(1U << field);
            at = tra_varint_put(at, tra_zigzag(fields[field] - before[field]));
            before[field] = fields[field];
        }
        memcpy(packed->data + packed->size, &changed, sizeof changed);
        packed->size = (size_t)(at - packed->data);
    }
}

static bool pack(packing self, size_t count)
{
    tra_exchanges *all = self.exchanges;
    if (count == 0)
        return true;
    self.first_run = all->runs.count;
    self.failed = count >= TRA_NONE || !TRA_RESERVE(&self.runs_of, count);
    for (size_t i = 0; !self.failed && i < count; i++)
        self.runs_of.items[i] = find_run(&self, &self.items[i]);
    size_t buckets = all->runs.count - self.first_run + 1;
    uint32_t *order = self.failed ? NULL : calloc(count + buckets + 1, sizeof *order);
    if (order) {
        uint32_t *starts = order + count;
        tra_sort_into_buckets(order, count, starts, buckets, run_of_item, &self);
        for (size_t i = 1; i < buckets; i++)
            pack_run(&self, &all->runs.items[self.first_run + i - 1], order + starts[i],
                     starts[i + 1] - starts[i]);
    }
    bool is_ok = order && !self.failed && !all->packed.failed;
    free(order);
    free(self.runs_of.items);
    tra_map_free(&self.run_numbers);
    return is_ok;
}

/* Its tag is its number, so that it matches only its own other end. */
static tra_exchange end_of_edge(const tra_transfer *transfer, const tra_edge *edge, bool is_send,
                                uint32_t number)
{
    const tra_trace *part = transfer->from;
    const tra_trace *with_texts = transfer->shares_texts ? transfer->into : part;
    uint32_t own = is_send ? edge->from : edge->to, other = is_send ? edge->to : edge->from;
    const tra_span *span = &part->spans.items[own];
    int64_t peer = rank_of_track(part, part->spans.items[other].track);
    int64_t bytes =
        tra_arguments_find_int(tra_trace_text(with_texts, span->arguments), TRA_TEXT("bytes"), -1);
    return (tra_exchange){.posted_ns = span->start,
                          .done_ns = span->end,
                          .bytes = bytes < 0 ? TRA_NULL_INT : bytes,
                          .posting = own,
                          .completing = own,
                          .track = span->track,
                          .peer = peer >= 0 && peer < TRA_NONE ? (uint32_t)peer : TRA_NONE,
                          .tag = number,
                          .kind = is_send ? TRA_EXCHANGE_SEND : TRA_EXCHANGE_RECEIVE};
}

tra_error *tra_exchanges_add(tra_exchanges *exchanges, tra_transfer *transfer,
                             const uint32_t *numbers)
{
    const tra_trace *part = transfer->from;
    packing self = {exchanges, transfer, numbers, part->exchanges.items};
    bool is_ok = pack(self, part->exchanges.count);
    TRA_VECTOR(tra_exchange) ends = {0};
    for (size_t i = 0; is_ok && i < part->edges.count; i++) {
        const tra_edge *edge = &part->edges.items[i];
        if (edge->kind != TRA_EDGE_MESSAGE)
            continue;
        tra_exchange send = end_of_edge(transfer, edge, true, exchanges->edges);
        tra_exchange receive = end_of_edge(transfer, edge, false, exchanges->edges++);
        if (send.peer == TRA_NONE || receive.peer == TRA_NONE)
            exchanges->unaddressed += 2;
        else
            is_ok = TRA_PUSH(&ends, send) && TRA_PUSH(&ends, receive);
    }
    self.items = ends.items;
    self.are_edges = true;
    is_ok = is_ok && pack(self, ends.count);
    free(ends.items);
    return is_ok ? NULL : tra_error_memory();
}

/* Unpacking */

typedef struct run_reader {
    const run *run;
    const char *at;
    uint32_t left;                /* with the one at hand */
    uint64_t fields[FIELD_COUNT]; /* of the exchange at hand */
} run_reader;

static TRA_ALWAYS_INLINE void read_next(run_reader *reader)
{
    if (--reader->left == 0)
        return;
    const char *at = reader->at;
    uint16_t changed;
    memcpy(&changed, at, sizeof changed);
    at += sizeof changed;
#pragma GCC unroll 16
    for (size_t field = 0; field < FIELD_COUNT; field++)
        if (changed & 1U << field)
            reader->fields[field] += tra_unzigzag(tra_varint_take(&at));
    reader->at = at;
}

static run_reader reader_of(const tra_exchanges *exchanges, uint32_t index)
{
    const run *read = &exchanges->runs.items[index];
    run_reader reader = {read, exchanges->packed.data + read->offset, read->count + 1};
    read_next(&reader);
    return reader;
}

static TRA_ALWAYS_INLINE tra_party party_at_hand(const tra_exchanges *exchanges,
                                                 const run_reader *reader)
{
    const run *from = reader->run;
    const uint64_t *fields = reader->fields;
    uint32_t rank = from->kind == SENDS ? from->first : from->second;
    uint32_t other = from->kind == SENDS ? from->second : from->first;
    uint32_t stated = (uint32_t)fields[COMMUNICATOR_OR_ROOT];
    uint64_t posted = fields[POSTED] + (uint64_t)exchanges->ranks.items[rank].shift_ns;
    uint64_t done = posted + fields[UNTIL_DONE];
    return (tra_party){
        .posted_ns = (int64_t)posted,
        .done_ns = (int64_t)done,
        .call = {(int64_t)(posted + fields[UNTIL_CALL]), (int64_t)(done + fields[AFTER_DONE])},
        .bytes = (int64_t)fields[BYTES],
        .posting = (uint32_t)fields[POSTING],
        .completing = (uint32_t)fields[COMPLETING],
        .name = (uint32_t)fields[NAME],
        .track = from->track,
        .rank = rank,
        .peer = from->kind == COLLECTIVES ? stated : other,
        .communicator = from->kind == COLLECTIVES ? other : stated,
        .tag = (uint32_t)fields[TAG],
        .awaited = TRA_NONE,
        .kind = (uint8_t)(fields[TRAITS] >> 3),
        .group = fields[TRAITS] >> 1 & 3,
        .may_leave = fields[TRAITS] & 1};
}

typedef struct matching {
    const tra_exchanges *exchanges;
    tra_exchange_visitor visitor;
    TRA_VECTOR(tra_party) parties;
    tra_indexes order;
    TRA_VECTOR(run_reader) readers;
} matching;

/* Messages */

static inline uint64_t envelope_of(const tra_party *party)
{
    return tra_map_pair(party->communicator, party->tag);
}

static inline bool party_before(const void *context, uint32_t left, uint32_t right)
{
    const tra_party *a = (const tra_party *)context + left, *b = (const tra_party *)context + right;
    return envelope_of(a) != envelope_of(b) ? envelope_of(a) < envelope_of(b)
           : a->kind != b->kind             ? a->kind < b->kind
                                            : a->posted_ns < b->posted_ns;
}

/* `order` has the sends of one envelope, then its receives. */
static bool pair_off(const matching *self, const uint32_t *order, size_t sends, size_t receives)
{
    const tra_party *parties = self->parties.items;
    const tra_exchanges *all = self->exchanges;
    size_t pairs = sends < receives ? sends : receives;
    if (pairs && sends > receives) {
        /* A receive whose sender is unknown may have taken any send from its posting on. */
        const tra_party *first = &parties[order[sends]];
        int64_t open = all->first_open_receives.items[first->rank];
        int64_t shift = all->ranks.items[first->rank].shift_ns;
        while (pairs && parties[order[sends + pairs - 1]].posted_ns - shift >= open)
            pairs--;
    }
    tra_exchange_visitor visitor = self->visitor;
    bool is_ok = true;
    for (size_t i = 0; is_ok && i < sends; i++)
        is_ok = visitor.on_message(visitor.context, &parties[order[i]],
                                   i < pairs ? &parties[order[sends + i]] : NULL);
    for (size_t i = pairs; is_ok && i < receives; i++)
        is_ok = visitor.on_message(visitor.context, NULL, &parties[order[sends + i]]);
    return is_ok;
}

/* Mostly one thread receives just what another sent, in that order, and nothing needs sorting. The
 * readers are left at the first pair that differs. */
static bool match_in_step(const matching *self, run_reader *sends, run_reader *receives)
{
    tra_exchange_visitor visitor = self->visitor;
    do {
        if (sends->fields[TAG] != receives->fields[TAG] ||
            sends->fields[COMMUNICATOR_OR_ROOT] != receives->fields[COMMUNICATOR_OR_ROOT])
            return true;
        tra_party send = party_at_hand(self->exchanges, sends);
        tra_party receive = party_at_hand(self->exchanges, receives);
        if (!visitor.on_message(visitor.context, &send, &receive))
            return false;
        read_next(sends);
        read_next(receives);
    } while (sends->left && receives->left);
    return true;
}

static bool open_readers(matching *self, const uint32_t *runs, size_t count)
{
    if (!TRA_RESERVE(&self->readers, count))
        return false;
    for (size_t i = 0; i < count; i++)
        self->readers.items[i] = reader_of(self->exchanges, runs[i]);
    self->readers.count = count;
    return true;
}

/* The readers are at all the runs of one sender and one receiver, the sends first. */
static bool match_messages(matching *self)
{
    run_reader *readers = self->readers.items;
    if (self->readers.count == 2 && readers[0].run->kind != readers[1].run->kind &&
        self->exchanges->first_open_receives.items[readers->run->second] == INT64_MAX &&
        !match_in_step(self, &readers[0], &readers[1]))
        return false;
    size_t count = 0;
    for (run_reader *reader = readers; reader < readers + self->readers.count; reader++) {
        size_t room = count + reader->left;
        if (room >= TRA_NONE || !TRA_RESERVE(&self->parties, room) ||
            !TRA_RESERVE(&self->order, room))
            return false;
        for (; reader->left; read_next(reader), count++) {
            self->parties.items[count] = party_at_hand(self->exchanges, reader);
            self->order.items[count] = (uint32_t)count;
        }
    }
    const tra_party *parties = self->parties.items;
    uint32_t *order = self->order.items;
    bool is_ok = tra_sort_indexes(order, count, party_before, parties);
    for (size_t first = 0, end = 0; is_ok && first < count; first = end) {
        size_t sends = 0;
        uint64_t envelope = envelope_of(&parties[order[first]]);
        for (; end < count && envelope_of(&parties[order[end]]) == envelope; end++)
            sends += parties[order[end]].kind == TRA_EXCHANGE_SEND;
        is_ok = pair_off(self, order + first, sends, end - first - sends);
    }
    return is_ok;
}

/* Collectives */

static inline bool stands_before(const void *context, uint32_t left, uint32_t right)
{
    const tra_party *members = context;
    return members[left].tag < members[right].tag;
}

static uint32_t later_of(const tra_party *members, uint32_t known, uint32_t other)
{
    return known == TRA_NONE || members[other].posted_ns > members[known].posted_ns ? other : known;
}

static bool await_those_before(matching *self)
{
    tra_party *members = self->parties.items;
    size_t count = self->parties.count;
    if (!TRA_RESERVE(&self->order, count))
        return false;
    for (uint32_t i = 0; i < count; i++)
        self->order.items[i] = i;
    if (!tra_sort_indexes(self->order.items, count, stands_before, members))
        return false;
    for (uint32_t i = 0, last = TRA_NONE; i < count; i++)
        members[self->order.items[i]].awaited = last =
            later_of(members, last, self->order.items[i]);
    return true;
}

/* False if the members disagree on the operation or its root. */
static bool await_others(tra_party *members, size_t count)
{
    uint32_t last[3] = {TRA_NONE, TRA_NONE, TRA_NONE}; /* per group */
    uint32_t root = TRA_NONE, root_rank = TRA_NONE;
    for (uint32_t i = 0; i < count; i++) {
        const tra_party *member = &members[i];
        if (root_rank == TRA_NONE)
            root_rank = member->peer;
        if (member->kind != members[0].kind ||
            (member->peer != TRA_NONE && member->peer != root_rank))
            return false;
        if (member->peer == member->rank)
            root = i;
        last[member->group] = later_of(members, last[member->group], i);
    }
    for (uint32_t i = 0; i < count; i++) {
        tra_party *member = &members[i];
        uint32_t latest = last[member->group ? 3 - member->group : 0];
        if (member->kind == TRA_EXCHANGE_ONE_TO_ALL)
            member->awaited = member->peer == TRA_NONE ? TRA_NONE : root;
        else if (member->kind == TRA_EXCHANGE_ALL_TO_ONE)
            member->awaited = i == root ? latest : TRA_NONE;
        else if (member->kind != TRA_EXCHANGE_OTHER)
            member->awaited = latest;
    }
    return true;
}

/* The threads of one rank take turns at being its member. In a team, each thread is one. */
static bool is_same_member(const run_reader *a, const run_reader *b)
{
    return a->run->second == b->run->second &&
           a->fields[TRAITS] >> 3 != TRA_EXCHANGE_THREAD_BARRIER;
}

/* Takes each member's next exchange, and drops the readers that have no more. */
static void gather_members(matching *self)
{
    run_reader *readers = self->readers.items;
    size_t count = self->readers.count, kept = 0;
    self->parties.count = 0;
    for (size_t first = 0, end; first < count; first = end) {
        size_t next = first;
        for (end = first + 1; end < count && is_same_member(&readers[first], &readers[end]); end++)
            if ((int64_t)readers[end].fields[POSTED] < (int64_t)readers[next].fields[POSTED])
                next = end;
        self->parties.items[self->parties.count++] = party_at_hand(self->exchanges, &readers[next]);
        read_next(&readers[next]);
        for (size_t i = first; i < end; i++)
            if (readers[i].left && kept++ != i)
                readers[kept - 1] = readers[i];
    }
    self->readers.count = kept;
}

/* The readers are at all the runs of one communicator, by rank. */
static bool match_collectives(matching *self)
{
    if (!TRA_RESERVE(&self->parties, self->readers.count))
        return false;
    for (int64_t index = 0; self->readers.count; index++) {
        gather_members(self);
        tra_party *members = self->parties.items;
        size_t count = self->parties.count;
        size_t expected = self->exchanges->communicators.items[members[0].communicator].members;
        tra_collective collective = {.members = members, .count = count, .index = index};
        collective.is_incomplete = count < expected;
        collective.is_mixed = count > expected || !await_others(members, count);
        bool is_prefix = !collective.is_mixed && members[0].kind == TRA_EXCHANGE_PREFIX;
        if ((is_prefix && !await_those_before(self)) ||
            !self->visitor.on_collective(self->visitor.context, &collective))
            return false;
    }
    return true;
}

static inline bool run_before(const void *context, uint32_t left, uint32_t right)
{
    const tra_exchanges *all = context;
    const run *a = &all->runs.items[left], *b = &all->runs.items[right];
    const tra_rank *ranks = all->ranks.items;
    if ((a->kind == COLLECTIVES) != (b->kind == COLLECTIVES))
        return b->kind == COLLECTIVES;
    return a->first != b->first     ? a->first < b->first
           : a->second != b->second ? ranks[a->second].number < ranks[b->second].number
                                    : a->kind < b->kind;
}

static bool belong_together(const run *a, const run *b)
{
    return a->first == b->first &&
           (a->kind == COLLECTIVES || (b->kind != COLLECTIVES && a->second == b->second));
}

tra_error *tra_exchanges_match(const tra_exchanges *exchanges, tra_exchange_visitor visitor)
{
    const run *runs = exchanges->runs.items;
    size_t count = exchanges->runs.count;
    if (count == 0)
        return NULL;
    matching self = {exchanges, visitor};
    uint32_t *order = tra_indexes_up_to(count);
    bool is_ok = order && tra_sort_indexes(order, count, run_before, exchanges);
    for (size_t first = 0, end = 0; is_ok && first < count; first = end) {
        while (end < count && belong_together(&runs[order[first]], &runs[order[end]]))
            end++;
        bool is_collective = runs[order[first]].kind == COLLECTIVES;
        if (is_collective ? visitor.on_collective != NULL : visitor.on_message != NULL)
            is_ok = open_readers(&self, order + first, end - first) &&
                    (is_collective ? match_collectives(&self) : match_messages(&self));
    }
    free(order);
    free(self.parties.items);
    free(self.order.items);
    free(self.readers.items);
    return is_ok ? NULL : tra_error_memory();
}

typedef struct edge_maker {
    tra_edge_sink sink;
    int64_t unmatched;
} edge_maker;

static bool give_edge(void *context, const tra_party *send, const tra_party *receive)
{
    edge_maker *self = context;
    self->unmatched += !send || !receive;
    if (!send || !receive || tra_party_is_from_edge(send) || send->posting == TRA_NONE ||
        receive->completing == TRA_NONE || send->posting == receive->completing)
        return true;
    return self->sink.add(self->sink.context,
                          &(tra_edge){send->posted_ns, receive->done_ns, send->posting,
                                      receive->completing, 0, TRA_EDGE_MESSAGE});
}

tra_error *tra_exchanges_give_edges(const tra_exchanges *exchanges, tra_edge_sink sink,
                                    int64_t *unmatched)
{
    edge_maker self = {sink};
    TRA_TRY(tra_exchanges_match(exchanges, (tra_exchange_visitor){give_edge, NULL, &self}));
    *unmatched += self.unmatched + (exchanges->edges ? 0 : exchanges->unaddressed);
    return NULL;
}

void tra_exchanges_drop(tra_exchanges *exchanges)
{
    TRA_VECTOR_FREE(&exchanges->runs);
    tra_buffer_free(&exchanges->packed);
}

void tra_exchanges_release(tra_exchanges *exchanges)
{
    tra_exchanges_drop(exchanges);
    free(exchanges->ranks.items);
    free(exchanges->communicators.items);
    free(exchanges->first_open_receives.items);
    tra_pool_free(&exchanges->rank_keys);
    tra_pool_free(&exchanges->communicator_keys);
}
