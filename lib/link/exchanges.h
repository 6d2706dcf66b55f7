/* Matching the exchanges of an input into messages and collectives.
 *
 * Between two ranks, the n-th send with some communicator and tag is the n-th such receive, both in
 * order of posting. The k-th collective of each member of a communicator is one collective.
 *
 * Nothing can be matched before the last part, so exchanges wait here, packed into about 15 bytes
 * each. Matching unpacks one pair of ranks at a time, and may be done again and again.
 */
#ifndef TRA_LINK_EXCHANGES_H
#define TRA_LINK_EXCHANGES_H

#include "link/endpoints.h"
#include "model/transfer.h"

/* A rank of one file. */
typedef struct tra_rank {
    uint32_t file;
    int64_t number;   /* TRA_NULL_INT stands for all the processes that have none */
    int64_t shift_ns; /* added to its times as they are unpacked: see link/rank_clocks.h */
} tra_rank;

typedef struct tra_communicator {
    uint32_t name; /* in the linked trace, or 0 */
    uint32_t members;
} tra_communicator;

/* Zero it to start. */
typedef struct tra_exchanges {
    TRA_VECTOR(tra_rank) ranks;
    TRA_VECTOR(tra_communicator) communicators;
    int64_t unaddressed;   /* left out, since their own rank or their peer is unknown */
    int64_t open_receives; /* posted but never completed, so that their senders are unknown */

    tra_pool rank_keys, communicator_keys;
    TRA_VECTOR(int64_t) first_open_receives; /* per rank: when one was posted, or INT64_MAX */
    TRA_VECTOR(struct tra_exchange_run) runs;
    tra_buffer packed;
    uint32_t edges; /* how many messages came as edges */
} tra_exchanges;

/* An exchange, unpacked. Its spans are the numbers given to tra_exchanges_add(). */
typedef struct tra_party {
    int64_t posted_ns, done_ns;
    tra_range call; /* the completing span; without one, empty and at `done_ns` */
    int64_t bytes;
    uint32_t posting, completing;
    uint32_t name;       /* of the completing span, or else the posting one; in the linked trace */
    uint32_t track;      /* in the linked trace */
    uint32_t rank, peer; /* in `ranks`; a collective's peer may be TRA_NONE */
    uint32_t communicator; /* in `communicators`; TRA_NONE if it came as an edge */
    uint32_t tag;
    uint32_t awaited; /* in a collective: the last to enter of the members it needs, or TRA_NONE */
    uint8_t kind, group;
    bool may_leave;
} tra_party;

/* An edge tells only which two calls a message joined: not what posted or completed it. */
static inline bool tra_party_is_from_edge(const tra_party *party)
{
    return party->communicator == TRA_NONE;
}

typedef struct tra_collective {
    const tra_party *members; /* those that recorded it, by rank */
    size_t count;
    int64_t index;      /* among those of its communicator */
    bool is_incomplete; /* some member has no record of it */
    bool is_mixed;      /* they disagree on what it was, so that none awaits another */
} tra_collective;

/* Either function may be NULL. They are false when out of memory. */
typedef struct tra_exchange_visitor {
    /* `send` or `receive` is NULL if the other is unmatched. */
    bool (*on_message)(void *context, const tra_party *send, const tra_party *receive);
    bool (*on_collective)(void *context, const tra_collective *collective);
    void *context;
} tra_exchange_visitor;

/* The index in `ranks`, where it is added if need be; TRA_NONE when out of memory. */
uint32_t tra_exchanges_find_rank(tra_exchanges *exchanges, uint32_t file, int64_t number);

/* Adds the exchanges of the transfer's part, and its edges that are messages. `numbers` are those
 * of tra_linker_end_part(). */
TRA_CHECKED tra_error *tra_exchanges_add(tra_exchanges *exchanges, tra_transfer *transfer,
                                         const uint32_t *numbers);

/* The order of the visits depends only on the input. */
TRA_CHECKED tra_error *tra_exchanges_match(const tra_exchanges *exchanges,
                                           tra_exchange_visitor visitor);

/* Gives an edge for each message that did not come as one, and adds to `unmatched`. */
TRA_CHECKED tra_error *tra_exchanges_give_edges(const tra_exchanges *exchanges, tra_edge_sink sink,
                                                int64_t *unmatched);

/* Frees the exchanges themselves, and keeps the ranks and communicators. */
void tra_exchanges_drop(tra_exchanges *exchanges);

void tra_exchanges_release(tra_exchanges *exchanges);

#endif
