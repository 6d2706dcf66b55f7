/* Turns MPI's records into exchanges. One that a request stands for takes its place among the
 * others when it is posted, and is filled in when it completes. */
#include "formats/otf2/decoder.h"

enum {
    /* In place of a kind: it was cancelled, or is a collective that has not completed. */
    DROPPED = UINT8_MAX
};

static const tra_otf2_membership *membership_in(tra_otf2_decoder *self, OTF2_CommRef id)
{
    tra_trace *trace = self->decoding->trace;
    if (!self->membership.is_set || self->membership.id != id)
        self->membership = tra_otf2_find_membership(
            self->archive, id,
            tra_track_process(trace, &trace->tracks.items[self->spans.track])->rank, trace);
    return &self->membership;
}

/* Where no call of MPI or OpenMP was recorded around it, an exchange begins at its own time. NULL
 * when out of memory. */
static tra_exchange *post(tra_otf2_decoder *self, uint64_t time, uint8_t kind)
{
    tra_pairing_open call = tra_pairing_mark(&self->spans.pairing);
    bool is_in_call = call.mark && (kind == TRA_EXCHANGE_THREAD_BARRIER ||
                                    tra_otf2_spans_region(&self->spans, call.region)->paradigm ==
                                        OTF2_PARADIGM_MPI);
    int64_t posted = tra_otf2_decoder_time(self, is_in_call ? call.start : time);
    tra_trace *trace = self->decoding->trace;
    if (trace->exchanges.count < TRA_NONE &&
        TRA_PUSH(&trace->exchanges, (tra_exchange){.posted_ns = posted,
                                                   .done_ns = posted,
                                                   .bytes = TRA_NULL_INT,
                                                   .posting = call.mark,
                                                   .track = self->spans.track,
                                                   .peer = TRA_NONE,
                                                   .kind = kind}))
        return &TRA_LAST(&trace->exchanges);
    trace->failed = true;
    return NULL;
}

static tra_exchange *post_request(tra_otf2_decoder *self, uint64_t time, uint8_t kind,
                                  uint64_t request)
{
    tra_trace *trace = self->decoding->trace;
    tra_exchange *posted = post(self, time, kind);
    if (posted)
        trace->failed |=
            !tra_map_put(&self->requests, request, (uint32_t)trace->exchanges.count - 1);
    return posted;
}

/* The exchange of an open request, which is then closed; NULL if there is none of this kind. */
static tra_exchange *take_request(tra_otf2_decoder *self, uint64_t request, int kind)
{
    uint32_t index = tra_map_get(&self->requests, request);
    if (index == TRA_NONE)
        return NULL;
    tra_map_slot_of(&self->requests, request)->value = TRA_NONE;
    tra_exchange *found = &self->decoding->trace->exchanges.items[index];
    return kind < 0 || found->kind == kind ? found : NULL;
}

/* For a completion whose posting was not recorded. */
static tra_exchange *post_late(tra_otf2_decoder *self, uint64_t time, uint8_t kind)
{
    tra_exchange *posted = post(self, time, kind);
    if (posted)
        posted->posting = 0;
    return posted;
}

static OTF2_CallbackCode complete(tra_otf2_decoder *self, tra_exchange *exchange, uint64_t time)
{
    if (exchange) {
        exchange->done_ns = tra_otf2_decoder_time(self, time);
        exchange->completing = tra_pairing_mark(&self->spans.pairing).mark;
    }
    return OTF2_CALLBACK_SUCCESS;
}

static tra_exchange *address(tra_otf2_decoder *self, tra_exchange *exchange, uint32_t peer,
                             OTF2_CommRef communicator, uint32_t tag, uint64_t bytes)
{
    if (!exchange)
        return NULL;
    const tra_otf2_membership *membership = membership_in(self, communicator);
    exchange->communicator = communicator;
    exchange->communicator_name = membership->name;
    exchange->members = membership->members;
    exchange->group = membership->group;
    exchange->peer = tra_otf2_world_rank(self->archive, membership, peer);
    exchange->tag = tag;
    exchange->bytes = bytes <= INT64_MAX ? (int64_t)bytes : TRA_NULL_INT;
    return exchange;
}

static OTF2_CallbackCode on_send(TRA_OTF2_EVENT, uint32_t peer, OTF2_CommRef communicator,
                                 uint32_t tag, uint64_t bytes)
{
    tra_otf2_decoder *self = TRA_OTF2_DECODER;
    tra_exchange *send = post(self, time, TRA_EXCHANGE_SEND);
    return complete(self, address(self, send, peer, communicator, tag, bytes), time);
}

static OTF2_CallbackCode on_receive(TRA_OTF2_EVENT, uint32_t peer, OTF2_CommRef communicator,
                                    uint32_t tag, uint64_t bytes)
{
    tra_otf2_decoder *self = TRA_OTF2_DECODER;
    tra_exchange *receive = post(self, time, TRA_EXCHANGE_RECEIVE);
    return complete(self, address(self, receive, peer, communicator, tag, bytes), time);
}

static OTF2_CallbackCode on_send_posted(TRA_OTF2_EVENT, uint32_t peer, OTF2_CommRef communicator,
                                        uint32_t tag, uint64_t bytes, uint64_t request)
{
    tra_otf2_decoder *self = TRA_OTF2_DECODER;
    address(self, post_request(self, time, TRA_EXCHANGE_SEND, request), peer, communicator, tag,
            bytes);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_send_completed(TRA_OTF2_EVENT, uint64_t request)
{
    tra_otf2_decoder *self = TRA_OTF2_DECODER;
    return complete(self, take_request(self, request, TRA_EXCHANGE_SEND), time);
}

static OTF2_CallbackCode on_receive_posted(TRA_OTF2_EVENT, uint64_t request)
{
    post_request(TRA_OTF2_DECODER, time, TRA_EXCHANGE_RECEIVE, request);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_receive_completed(TRA_OTF2_EVENT, uint32_t peer,
                                              OTF2_CommRef communicator, uint32_t tag,
                                              uint64_t bytes, uint64_t request)
{
    tra_otf2_decoder *self = TRA_OTF2_DECODER;
    tra_exchange *receive = take_request(self, request, TRA_EXCHANGE_RECEIVE);
    if (!receive)
        receive = post_late(self, time, TRA_EXCHANGE_RECEIVE);
    return complete(self, address(self, receive, peer, communicator, tag, bytes), time);
}

static OTF2_CallbackCode on_cancelled(TRA_OTF2_EVENT, uint64_t request)
{
    tra_exchange *cancelled = take_request(TRA_OTF2_DECODER, request, -1);
    if (cancelled)
        cancelled->kind = DROPPED;
    return OTF2_CALLBACK_SUCCESS;
}

static const struct {
    tra_exchange_kind kind;
    bool has_own_sizes; /* each pair of members has its own, which may be 0 */
} operations[] = {
    [OTF2_COLLECTIVE_OP_BARRIER] = {TRA_EXCHANGE_BARRIER},
    [OTF2_COLLECTIVE_OP_BCAST] = {TRA_EXCHANGE_ONE_TO_ALL},
    [OTF2_COLLECTIVE_OP_GATHER] = {TRA_EXCHANGE_ALL_TO_ONE},
    [OTF2_COLLECTIVE_OP_GATHERV] = {TRA_EXCHANGE_ALL_TO_ONE, true},
    [OTF2_COLLECTIVE_OP_SCATTER] = {TRA_EXCHANGE_ONE_TO_ALL},
    [OTF2_COLLECTIVE_OP_SCATTERV] = {TRA_EXCHANGE_ONE_TO_ALL, true},
    [OTF2_COLLECTIVE_OP_ALLGATHER] = {TRA_EXCHANGE_ALL_TO_ALL},
    [OTF2_COLLECTIVE_OP_ALLGATHERV] = {TRA_EXCHANGE_ALL_TO_ALL, true},
    [OTF2_COLLECTIVE_OP_ALLTOALL] = {TRA_EXCHANGE_ALL_TO_ALL},
    [OTF2_COLLECTIVE_OP_ALLTOALLV] = {TRA_EXCHANGE_ALL_TO_ALL, true},
    [OTF2_COLLECTIVE_OP_ALLTOALLW] = {TRA_EXCHANGE_ALL_TO_ALL, true},
    [OTF2_COLLECTIVE_OP_ALLREDUCE] = {TRA_EXCHANGE_ALL_TO_ALL},
    [OTF2_COLLECTIVE_OP_REDUCE] = {TRA_EXCHANGE_ALL_TO_ONE},
    [OTF2_COLLECTIVE_OP_REDUCE_SCATTER] = {TRA_EXCHANGE_ALL_TO_ALL, true},
    [OTF2_COLLECTIVE_OP_SCAN] = {TRA_EXCHANGE_PREFIX},
    [OTF2_COLLECTIVE_OP_EXSCAN] = {TRA_EXCHANGE_PREFIX},
    [OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK] = {TRA_EXCHANGE_ALL_TO_ALL},
};

typedef struct collective {
    OTF2_CollectiveOp operation;
    OTF2_CommRef communicator;
    uint32_t root;
    uint64_t sent, received;
} collective;

static OTF2_CallbackCode end_collective(tra_otf2_decoder *self, tra_exchange *exchange,
                                        uint64_t time, collective ended)
{
    const tra_otf2_membership *membership = membership_in(self, ended.communicator);
    if (!exchange || (membership->peers && membership->peers->is_self && !membership->group))
        return OTF2_CALLBACK_SUCCESS;
    bool is_known = ended.operation < TRA_COUNT(operations) && membership->peers;
    tra_exchange_kind kind = is_known ? operations[ended.operation].kind : TRA_EXCHANGE_OTHER;
    address(self, exchange, ended.root, ended.communicator, membership->place, ended.sent);
    if (kind != TRA_EXCHANGE_ONE_TO_ALL && kind != TRA_EXCHANGE_ALL_TO_ONE)
        exchange->peer = TRA_NONE;
    exchange->kind = (uint8_t)kind;
    exchange->may_leave =
        is_known && kind != TRA_EXCHANGE_BARRIER &&
        (operations[ended.operation].has_own_sizes || (ended.sent == 0 && ended.received == 0));
    return complete(self, exchange, time);
}

static OTF2_CallbackCode on_collective(TRA_OTF2_EVENT, OTF2_CollectiveOp operation,
                                       OTF2_CommRef communicator, uint32_t root, uint64_t sent,
                                       uint64_t received)
{
    tra_otf2_decoder *self = TRA_OTF2_DECODER;
    return end_collective(self, post(self, time, DROPPED), time,
                          (collective){operation, communicator, root, sent, received});
}

static OTF2_CallbackCode on_collective_posted(TRA_OTF2_EVENT, uint64_t request)
{
    post_request(TRA_OTF2_DECODER, time, DROPPED, request);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_collective_completed(TRA_OTF2_EVENT, OTF2_CollectiveOp operation,
                                                 OTF2_CommRef communicator, uint32_t root,
                                                 uint64_t sent, uint64_t received, uint64_t request)
{
    tra_otf2_decoder *self = TRA_OTF2_DECODER;
    tra_exchange *exchange = take_request(self, request, DROPPED);
    return end_collective(self, exchange ? exchange : post_late(self, time, DROPPED), time,
                          (collective){operation, communicator, root, sent, received});
}

static OTF2_CallbackCode on_switch(TRA_OTF2_EVENT, OTF2_MeasurementMode mode)
{
    tra_otf2_decoder *self = TRA_OTF2_DECODER;
    if (self->is_off && mode == OTF2_MEASUREMENT_ON)
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_RECORDING_OFF,
                 tra_in_file(self->archive->name),
                 "recording was switched off for a while; the calls and messages of that time are "
                 "missing, and it seems to be spent outside MPI");
    self->is_off = mode == OTF2_MEASUREMENT_OFF;
    return OTF2_CALLBACK_SUCCESS;
}

void tra_otf2_read_exchanges(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(callbacks, on_switch);
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(callbacks, on_send);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(callbacks, on_receive);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(callbacks, on_send_posted);
    OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(callbacks, on_send_completed);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(callbacks, on_receive_posted);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(callbacks, on_receive_completed);
    OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(callbacks, on_cancelled);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, on_collective);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(callbacks,
                                                                    on_collective_posted);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(callbacks,
                                                                     on_collective_completed);
}

void tra_otf2_add_thread_barrier(tra_otf2_decoder *self, OTF2_CommRef team)
{
    if (membership_in(self, team)->members == TRA_NONE)
        return;
    tra_exchange *barrier = post(self, self->time, TRA_EXCHANGE_THREAD_BARRIER);
    if (address(self, barrier, TRA_NONE, team, 0, UINT64_MAX)) {
        barrier->peer = TRA_NONE;
        barrier->completing = barrier->posting;
    }
}

void tra_otf2_finish_exchanges(tra_otf2_decoder *self)
{
    tra_trace *trace = self->decoding->trace;
    size_t kept = 0;
    for (size_t i = 0; i < trace->exchanges.count; i++) {
        tra_exchange *exchange = &trace->exchanges.items[i];
        if (exchange->kind == DROPPED)
            continue;
        exchange->posting = tra_otf2_spans_find_marked(&self->spans, exchange->posting);
        exchange->completing = tra_otf2_spans_find_marked(&self->spans, exchange->completing);
        /* No record ends a barrier of threads but its Leave. */
        if (exchange->kind == TRA_EXCHANGE_THREAD_BARRIER && exchange->completing != TRA_NONE)
            exchange->done_ns = trace->spans.items[exchange->completing].end;
        if (kept++ != i)
            trace->exchanges.items[kept - 1] = *exchange;
    }
    trace->exchanges.count = kept;
}
