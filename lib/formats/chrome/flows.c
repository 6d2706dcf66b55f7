/* Flows, as endpoints. The spans at their ends can come anywhere in the file, so they are read only
 * when the part is held whole.
 */
#include "formats/chrome/interpreter.h"

static bool wants_flows(const tra_chrome_interpreter *self)
{
    return self->decoding->is_held && (self->wants & TRA_WANT_LINKS);
}

/* Completes the key, which is started, and adds the endpoint. */
static void add_endpoint(tra_chrome_interpreter *self, tra_endpoint endpoint, tra_text id)
{
    if (!tra_parse_int(id, &endpoint.id)) {
        endpoint.id = 0;
        tra_chrome_key_add(self, id);
    }
    endpoint.key = tra_chrome_key_find(self, &self->trace->names);
    tra_trace_push_endpoint(self->trace, endpoint);
}

/* See formats/chrome/reserved.h. False for a launch, which the spans' links state. */
static bool read_own_flow(tra_chrome_interpreter *self, tra_endpoint *endpoint, tra_text category)
{
    const tra_trace *trace = self->trace;
    for (uint8_t kind = 0; tra_edge_kind_names()[kind]; kind++)
        if (tra_text_equals(category, tra_text_of(tra_edge_kind_names()[kind])))
            endpoint->kind = kind;
    if (tra_text_equals(category, tra_trace_name(trace, endpoint->name)))
        endpoint->name = 0;
    endpoint->track = self->tracks.items[endpoint->track].lane_of;
    const tra_span *last = trace->spans.count ? &TRA_LAST(&trace->spans) : NULL;
    if (last && last->track == endpoint->track && last->start <= endpoint->time &&
        endpoint->time <= last->end)
        endpoint->span = (uint32_t)trace->spans.count - 1;
    return endpoint->kind != TRA_EDGE_LAUNCH;
}

void tra_chrome_add_flow_event(tra_chrome_interpreter *self, int64_t time, char phase)
{
    const tra_raw_event *event = self->event;
    tra_text category = tra_raw_event_text(event, TRA_FIELD_CAT);
    bool is_pytorch_launch = tra_text_equals(category, TRA_TEXT("ac2g"));
    /* These only repeat the links that the spans state themselves. */
    if (!wants_flows(self) || (self->has_correlations && is_pytorch_launch))
        return;
    tra_text name = tra_raw_event_text(event, TRA_FIELD_NAME);
    tra_endpoint endpoint = {
        .time = time,
        .name = name.size ? tra_trace_intern(self->trace, name) : 0,
        .track = tra_chrome_find_thread(self, tra_raw_event_text(event, TRA_FIELD_TID)),
        .span = TRA_NONE,
        .kind = TRA_EDGE_FLOW,
        .side = phase == 's'   ? TRA_SIDE_FROM
                : phase == 't' ? TRA_SIDE_THROUGH
                               : TRA_SIDE_TO,
        .scope = is_pytorch_launch || tra_text_equals(category, TRA_TEXT("fwdbwd"))
                     ? TRA_SCOPE_RANK
                     : TRA_SCOPE_FILE,
        .binds_to_next = phase == 'f' &&
                         !tra_text_equals(tra_raw_event_text(event, TRA_FIELD_BP), TRA_TEXT("e"))};
    if (endpoint.track == TRA_NONE)
        return;
    const tra_chrome_track *known = &self->tracks.items[endpoint.track];
    if (known->is_declared && !read_own_flow(self, &endpoint, category))
        return;
    /* Of two tracks with these ids, only the end of a launch is on the GPU's. */
    bool is_on_gpu = is_pytorch_launch && phase == 'f';
    if (known->namesake != TRA_NONE && (known->place == TRA_PLACE_GPU) != is_on_gpu)
        endpoint.track = known->namesake;
    if (self->has_exact_times)
        tra_chrome_adjust_flow(self, &endpoint);
    tra_text scoped_id = tra_raw_event_text(event, TRA_FIELD_ID2);
    tra_chrome_key_start(self, category);
    tra_chrome_key_add(self, name);
    if (tra_chrome_has_local_id(event))
        tra_chrome_key_add(self, tra_raw_event_text(event, TRA_FIELD_PID));
    add_endpoint(self, endpoint,
                 scoped_id.data ? scoped_id : tra_raw_event_text(event, TRA_FIELD_ID));
}

void tra_chrome_bind_flow(tra_chrome_interpreter *self, int64_t start, uint32_t track,
                          uint32_t span)
{
    const tra_raw_event *event = self->event;
    bool receives = tra_text_equals(tra_raw_event_text(event, TRA_FIELD_FLOW_IN), TRA_TEXT("true"));
    bool sends = tra_text_equals(tra_raw_event_text(event, TRA_FIELD_FLOW_OUT), TRA_TEXT("true"));
    if (!wants_flows(self) || (!receives && !sends))
        return;
    tra_chrome_key_start(self, TRA_NO_TEXT);
    add_endpoint(self,
                 (tra_endpoint){.time = start,
                                .track = track,
                                .span = span,
                                .kind = TRA_EDGE_FLOW,
                                .side = !receives ? TRA_SIDE_FROM
                                        : sends   ? TRA_SIDE_THROUGH
                                                  : TRA_SIDE_TO},
                 tra_raw_event_text(event, TRA_FIELD_BIND_ID));
}
