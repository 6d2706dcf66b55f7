/* Flows, as endpoints. Events that share an id are chained in order of time. */
#include "base/sort.h"
#include "formats/perfetto/decoder.h"

static void add_own_endpoint(perfetto_decoder *self, const perfetto_event *event, tra_text message,
                             tra_endpoint endpoint)
{
    endpoint.side = TRA_SIDE_TO;
    tra_proto_reader fields = tra_proto_read(message);
    while (tra_proto_next(&fields)) {
        if (fields.key == TRA_PROTO_INT(OWN_EDGE_ID))
            endpoint.id = (int64_t)fields.value;
        else if (fields.key == TRA_PROTO_INT(OWN_EDGE_IS_TAIL))
            endpoint.side = TRA_SIDE_FROM;
        else if (fields.key == TRA_PROTO_INT(OWN_EDGE_DELAY))
            endpoint.time = (int64_t)((uint64_t)event->time + fields.value);
        else if (fields.key == TRA_PROTO_INT(OWN_EDGE_NAME_IID))
            endpoint.name =
                tra_perfetto_interned(self, event->sequence, INTERNED_EVENT_NAMES, fields.value);
        /* Links state the launches. A kind of a later release stays a flow. */
        for (uint8_t kind = TRA_EDGE_FLOW;
             fields.key == TRA_PROTO_INT(OWN_EDGE_KIND) && tra_edge_kind_names()[kind]; kind++)
            endpoint.kind = kind == fields.value ? kind : endpoint.kind;
    }
    if (tra_perfetto_check(self, &fields) && endpoint.time != TRA_NULL_INT)
        tra_trace_push_endpoint(self->trace, endpoint);
}

void tra_perfetto_add_endpoints(perfetto_decoder *self, const perfetto_event *event, uint32_t track)
{
    bool is_own = self->writer == PERFETTO_OWN;
    if ((is_own ? !event->packet->has_own_endpoints : !event->flow_count) ||
        !tra_perfetto_wants_edges(self))
        return;
    tra_endpoint endpoint = {
        .time = event->time, .track = track, .span = TRA_NONE, .kind = TRA_EDGE_FLOW};
    tra_proto_reader fields = tra_proto_read(is_own ? event->packet->whole : event->packet->event);
    while (tra_proto_next(&fields)) {
        bool is_last = fields.key == TRA_PROTO_FIXED(EVENT_LAST_FLOW_IDS) ||
                       fields.key == TRA_PROTO_INT(EVENT_OLD_LAST_FLOW_IDS);
        if (is_own && fields.key == TRA_PROTO_BYTES(OWN_ENDPOINT)) {
            add_own_endpoint(self, event, tra_proto_bytes(&fields), endpoint);
        } else if (!is_own && (is_last || fields.key == TRA_PROTO_FIXED(EVENT_FLOW_IDS) ||
                               fields.key == TRA_PROTO_INT(EVENT_OLD_FLOW_IDS))) {
            endpoint.id = (int64_t)fields.value;
            endpoint.side = is_last ? TRA_SIDE_TO : TRA_SIDE_THROUGH;
            tra_trace_push_endpoint(self->trace, endpoint);
        }
    }
}

static inline bool comes_before(const void *context, uint32_t left, uint32_t right)
{
    const tra_endpoint *a = (const tra_endpoint *)context + left,
                       *b = (const tra_endpoint *)context + right;
    return a->id != b->id       ? a->id < b->id
           : a->time != b->time ? a->time < b->time
                                : a->side < b->side;
}

/* An id is free again once its chain has ended, so each chain gets a number of its own. */
void tra_perfetto_settle_flows(perfetto_decoder *self)
{
    tra_endpoint *all = self->trace->endpoints.items;
    size_t count = self->writer == PERFETTO_OWN ? 0 : self->trace->endpoints.count;
    if (count == 0)
        return;
    uint32_t *order = tra_indexes_up_to(count);
    if (order && tra_sort_indexes(order, count, comes_before, all)) {
        tra_endpoint previous = {.side = TRA_SIDE_TO};
        for (size_t i = 0, chain = 0; i < count; i++) {
            tra_endpoint *endpoint = &all[order[i]];
            chain += previous.side == TRA_SIDE_TO || previous.id != endpoint->id;
            previous = *endpoint;
            endpoint->id = (int64_t)chain;
        }
    } else {
        self->trace->failed = true;
    }
    free(order);
}
