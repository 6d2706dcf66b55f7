/* The ends of forks and of launches.
 *
 * Every member of a team begins it once for each fork, so the team and that count tell forks apart.
 * Score-P gives a launch and its kernel the same "callsite id", which repeats with every launch
 * from that place in the program.
 */
#include "formats/otf2/decoder.h"

typedef struct tra_otf2_team {
    OTF2_CommRef id;
    uint32_t count; /* how often it had begun before */
    uint32_t depth; /* of its outermost regions */
    bool is_worker;
} team;

/* The ids are those of the location's process. For a GPU, that is the one that created it. */
static void add_endpoint(tra_otf2_decoder *self, enum tra_edge_kind kind, tra_side side,
                         uint64_t id, uint64_t time, uint32_t mark)
{
    tra_trace *trace = self->decoding->trace;
    const tra_otf2_group *group = TRA_OTF2_FIND(self->archive->groups, self->location->group);
    OTF2_LocationGroupRef process = group && group->creator != OTF2_UNDEFINED_LOCATION_GROUP
                                        ? group->creator
                                        : self->location->group;
    tra_trace_push_endpoint(trace, (tra_endpoint){.time = tra_otf2_decoder_time(self, time),
                                                  .id = (int64_t)id,
                                                  .key = tra_trace_intern(trace, TRA_KEY(process)),
                                                  .track = self->spans.track,
                                                  .span = mark,
                                                  .kind = (uint8_t)kind,
                                                  .side = (uint8_t)side,
                                                  .is_in_order = kind == TRA_EDGE_LAUNCH});
}

static OTF2_CallbackCode on_fork(TRA_OTF2_EVENT, OTF2_Paradigm model, uint32_t threads)
{
    (void)model, (void)threads;
    tra_otf2_decoder *self = TRA_OTF2_DECODER;
    self->teams.has_forked = true;
    self->teams.fork_time = time;
    self->teams.fork_mark = tra_pairing_mark(&self->spans.pairing).mark;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_team_begin(TRA_OTF2_EVENT, OTF2_CommRef id)
{
    tra_otf2_decoder *self = TRA_OTF2_DECODER;
    tra_otf2_teams *teams = &self->teams;
    team begun = {id, tra_map_get(&teams->counts, id) + 1, tra_pairing_depth(&self->spans.pairing),
                  !teams->has_forked};
    self->decoding->trace->failed |=
        !tra_map_put(&teams->counts, id, begun.count) || !TRA_PUSH(&teams->open, begun);
    /* A team of one has no worker to lead to. */
    bool is_alone =
        tra_otf2_find_membership(self->archive, id, TRA_NULL_INT, self->decoding->trace).members ==
        1;
    if (teams->has_forked && !is_alone)
        add_endpoint(self, TRA_EDGE_FORK, TRA_SIDE_FROM, tra_map_pair(id, begun.count),
                     teams->fork_time, teams->fork_mark);
    teams->has_forked = false;
    self->watches_ends = true;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_team_end(TRA_OTF2_EVENT, OTF2_CommRef id)
{
    (void)id;
    tra_otf2_decoder *self = TRA_OTF2_DECODER;
    self->teams.open.count -= self->teams.open.count > 0;
    return OTF2_CALLBACK_SUCCESS;
}

void tra_otf2_enter_in_team(tra_otf2_decoder *self, uint32_t depth, OTF2_RegionRef region)
{
    const team *innermost = &TRA_LAST(&self->teams.open);
    if (innermost->is_worker && depth == innermost->depth)
        add_endpoint(self, TRA_EDGE_FORK, TRA_SIDE_TO,
                     tra_map_pair(innermost->id, innermost->count), self->time,
                     tra_pairing_mark(&self->spans.pairing).mark);
    const tra_otf2_region *entered = TRA_OTF2_FIND(self->archive->regions, region);
    if (entered && tra_wants(self->decoding, TRA_WANT_EXCHANGES) &&
        entered->paradigm == OTF2_PARADIGM_OPENMP &&
        (entered->role == OTF2_REGION_ROLE_BARRIER ||
         entered->role == OTF2_REGION_ROLE_IMPLICIT_BARRIER))
        tra_otf2_add_thread_barrier(self, innermost->id);
}

static OTF2_CallbackCode on_parameter(TRA_OTF2_EVENT, OTF2_ParameterRef parameter, uint64_t value)
{
    tra_otf2_decoder *self = TRA_OTF2_DECODER;
    if (!tra_otf2_is_call_site(self->archive, tra_map_get(&self->archive->parameters, parameter)))
        return OTF2_CALLBACK_SUCCESS;
    tra_pairing_open open = tra_pairing_mark(&self->spans.pairing);
    if (open.mark)
        add_endpoint(self, TRA_EDGE_LAUNCH,
                     self->location->is_accelerator ? TRA_SIDE_TO : TRA_SIDE_FROM, value,
                     open.start, open.mark);
    return OTF2_CALLBACK_SUCCESS;
}

void tra_otf2_read_endpoints(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetThreadForkCallback(callbacks, on_fork);
    OTF2_EvtReaderCallbacks_SetThreadTeamBeginCallback(callbacks, on_team_begin);
    OTF2_EvtReaderCallbacks_SetThreadTeamEndCallback(callbacks, on_team_end);
    OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback(callbacks, on_parameter);
}

void tra_otf2_finish_endpoints(tra_otf2_decoder *self)
{
    tra_trace *trace = self->decoding->trace;
    size_t kept = 0;
    for (size_t i = 0; i < trace->endpoints.count; i++) {
        tra_endpoint endpoint = trace->endpoints.items[i];
        endpoint.span = tra_otf2_spans_find_marked(&self->spans, endpoint.span);
        if (endpoint.span != TRA_NONE)
            trace->endpoints.items[kept++] = endpoint;
    }
    trace->endpoints.count = kept;
}
