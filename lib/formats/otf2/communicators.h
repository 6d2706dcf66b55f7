/* From the ranks that events give, which are places in a communicator, to world ranks. */
#ifndef TRA_FORMATS_OTF2_COMMUNICATORS_H
#define TRA_FORMATS_OTF2_COMMUNICATORS_H

#include "formats/otf2/archive.h"

/* A communicator as one rank sees it. */
typedef struct tra_otf2_membership {
    bool is_set;
    OTF2_CommRef id;
    uint32_t name;                   /* in the trace's names, or 0 */
    uint32_t rank, place;            /* the rank's own, or TRA_NONE */
    uint32_t members;                /* TRA_NONE if it is not defined */
    uint8_t group;                   /* as in tra_exchange */
    const tra_otf2_rank_list *peers; /* or NULL */
} tra_otf2_membership;

/* `rank` may be TRA_NULL_INT. */
tra_otf2_membership tra_otf2_find_membership(const tra_otf2_archive *archive, OTF2_CommRef id,
                                             int64_t rank, tra_trace *trace);

/* The world rank of a peer or a root; TRA_NONE if there is none. */
static inline uint32_t tra_otf2_world_rank(const tra_otf2_archive *archive,
                                           const tra_otf2_membership *membership, uint32_t peer)
{
    const tra_otf2_rank_list *list = membership->peers;
    if (!list)
        return TRA_NONE;
    if (list->is_self || peer == OTF2_COLLECTIVE_ROOT_SELF)
        return membership->rank;
    if (!list->is_global)
        peer = peer < list->count ? archive->listed_ranks.items[list->first + peer] : TRA_NONE;
    return peer < archive->ranks.count ? peer : TRA_NONE;
}

#endif
