#include "formats/otf2/communicators.h"

static uint32_t place_in(const tra_otf2_archive *archive, OTF2_GroupRef id, uint32_t rank)
{
    const tra_otf2_rank_list *list = TRA_OTF2_FIND(archive->rank_lists, id);
    if (!list || rank == TRA_NONE)
        return TRA_NONE;
    if (list->is_self)
        return 0;
    return rank < list->count && archive->listed_ranks.items[list->first + rank] == rank
               ? rank
               : tra_map_get(&archive->places, tra_map_pair(id, rank));
}

/* A list of world ranks that names none stands for the world. */
static uint32_t size_of(const tra_otf2_archive *archive, const tra_otf2_rank_list *list)
{
    return list->is_self                     ? 1
           : list->is_global && !list->count ? (uint32_t)archive->ranks.count
                                             : list->count;
}

tra_otf2_membership tra_otf2_find_membership(const tra_otf2_archive *archive, OTF2_CommRef id,
                                             int64_t rank, tra_trace *trace)
{
    tra_otf2_membership found = {.is_set = true,
                                 .id = id,
                                 .rank = rank == TRA_NULL_INT ? TRA_NONE : (uint32_t)rank,
                                 .place = TRA_NONE,
                                 .members = TRA_NONE};
    const tra_otf2_communicator *defined = TRA_OTF2_FIND(archive->communicators, id);
    if (!defined)
        return found;
    found.name = tra_trace_intern(trace, tra_otf2_name(archive, defined->name));
    const tra_otf2_rank_list *first = TRA_OTF2_FIND(archive->rank_lists, defined->lists[0]);
    const tra_otf2_rank_list *second = TRA_OTF2_FIND(archive->rank_lists, defined->lists[1]);
    found.place = place_in(archive, defined->lists[0], found.rank);
    if (first && defined->lists[1] == OTF2_UNDEFINED_GROUP) {
        found.members = size_of(archive, first);
        found.peers = first;
        found.place = found.place == TRA_NONE ? found.rank : found.place;
    } else if (first && second) {
        found.members = size_of(archive, first) + size_of(archive, second);
        found.group = found.place == TRA_NONE ? 2 : 1;
        found.peers = found.group == 1 ? second : first;
    }
    return found;
}
