#include "formats/otf2/location.h"

#include "formats/otf2/decoder.h"
#include "formats/otf2/places.h"
#include "model/filter.h"

#include <errno.h>
#include <inttypes.h>

typedef tra_otf2_decoder location_decoder;

/* The file's own times are in order, but false clock offsets can undo that. */
static inline bool advance_to(location_decoder *self, uint64_t time)
{
    if (TRA_UNLIKELY(time < self->time)) {
        self->fault = "the location's clock offsets make time run backwards";
        return false;
    }
    self->time = time;
    return true;
}

/* A flush is recorded before the event that caused it, and with that event's time. So it belongs
 * to the region that is open once time moves on. */
static void add_flush(location_decoder *self, uint64_t time)
{
    if (!self->flush_end || time <= self->flush_start)
        return;
    tra_otf2_spans_add_flush(&self->spans, self->flush_start,
                             time < self->flush_end ? time : self->flush_end);
    self->flush_end = 0;
}

static OTF2_CallbackCode on_flush(TRA_OTF2_EVENT, OTF2_TimeStamp end)
{
    location_decoder *self = TRA_OTF2_DECODER;
    if (time < self->time || end <= time || end == OTF2_UNDEFINED_TIMESTAMP)
        return OTF2_CALLBACK_SUCCESS;
    add_flush(self, time);
    self->time = self->flush_start = time;
    self->flush_end = end;
    self->watches_ends = true;
    return OTF2_CALLBACK_SUCCESS;
}

static void add_watched_end(location_decoder *self, bool is_enter, uint64_t time,
                            OTF2_RegionRef region, OTF2_AttributeList *attributes)
{
    add_flush(self, time);
    tra_text counts = tra_otf2_counters_pass(&self->counters, is_enter, region);
    uint32_t depth = tra_pairing_depth(&self->spans.pairing);
    tra_otf2_spans_add(&self->spans, is_enter, time, region, attributes, counts);
    if (self->teams.open.count && tra_pairing_depth(&self->spans.pairing) > depth)
        tra_otf2_enter_in_team(self, depth, region);
    self->watches_ends = self->flush_end || self->teams.open.count || self->counters.list.count;
}

static inline OTF2_CallbackCode add_end(location_decoder *self, bool is_enter, uint64_t time,
                                        OTF2_RegionRef region, OTF2_AttributeList *attributes)
{
    if (!advance_to(self, time))
        return OTF2_CALLBACK_INTERRUPT;
    if (TRA_UNLIKELY(self->watches_ends))
        add_watched_end(self, is_enter, time, region, attributes);
    else
        tra_otf2_spans_add(&self->spans, is_enter, time, region, attributes, TRA_NO_TEXT);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_enter(OTF2_LocationRef location, OTF2_TimeStamp time, uint64_t position,
                                  void *decoder, OTF2_AttributeList *attributes,
                                  OTF2_RegionRef region)
{
    (void)location, (void)position;
    return add_end(decoder, true, time, region, attributes);
}

static OTF2_CallbackCode on_leave(OTF2_LocationRef location, OTF2_TimeStamp time, uint64_t position,
                                  void *decoder, OTF2_AttributeList *attributes,
                                  OTF2_RegionRef region)
{
    (void)location, (void)position;
    return add_end(decoder, false, time, region, attributes);
}

static OTF2_RegionRef region_of(const location_decoder *self, OTF2_CallingContextRef context)
{
    _Static_assert(TRA_NONE == OTF2_UNDEFINED_REGION, "an unknown context has no region");
    return tra_map_get(&self->archive->contexts, context);
}

static OTF2_CallbackCode on_context_enter(OTF2_LocationRef location, OTF2_TimeStamp time,
                                          uint64_t position, void *decoder,
                                          OTF2_AttributeList *attributes,
                                          OTF2_CallingContextRef context, uint32_t unwind_distance)
{
    (void)unwind_distance;
    return on_enter(location, time, position, decoder, attributes, region_of(decoder, context));
}

static OTF2_CallbackCode on_context_leave(OTF2_LocationRef location, OTF2_TimeStamp time,
                                          uint64_t position, void *decoder,
                                          OTF2_AttributeList *attributes,
                                          OTF2_CallingContextRef context)
{
    return on_leave(location, time, position, decoder, attributes, region_of(decoder, context));
}

static OTF2_CallbackCode on_context_sample(OTF2_LocationRef location, OTF2_TimeStamp time,
                                           uint64_t position, void *decoder,
                                           OTF2_AttributeList *attributes,
                                           OTF2_CallingContextRef context, uint32_t unwind_distance,
                                           OTF2_InterruptGeneratorRef generator)
{
    (void)location, (void)time, (void)position, (void)attributes;
    (void)context, (void)unwind_distance, (void)generator;
    ((location_decoder *)decoder)->stack_samples++;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_metric(OTF2_LocationRef location, OTF2_TimeStamp time,
                                   uint64_t position, void *decoder, OTF2_AttributeList *attributes,
                                   OTF2_MetricRef metric, uint8_t count, const OTF2_Type *types,
                                   const OTF2_MetricValue *values)
{
    (void)location, (void)position, (void)attributes;
    location_decoder *self = decoder;
    if (!advance_to(self, time))
        return OTF2_CALLBACK_INTERRUPT;
    if (self->spans.attributes.wants_arguments && !self->spans.pairing.is_queue) {
        tra_otf2_counters_read(&self->counters, metric, count, types, values);
        self->watches_ends |= self->counters.list.count > 0;
    }
    if (tra_wants(self->decoding, TRA_WANT_SAMPLES))
        tra_otf2_samples_add(&self->samples, time, metric, count, types, values);
    else
        self->decoding->has_events = true;
    return OTF2_CALLBACK_SUCCESS;
}

/* Unless the writer was newer than libotf2, this is where the records went astray. */
static OTF2_CallbackCode on_unknown(OTF2_LocationRef location, OTF2_TimeStamp time,
                                    uint64_t position, void *decoder,
                                    OTF2_AttributeList *attributes)
{
    (void)location, (void)time, (void)position, (void)attributes;
    location_decoder *self = decoder;
    if (self->archive->anchor.is_newer)
        return OTF2_CALLBACK_SUCCESS;
    self->fault = "it is of no known kind";
    return OTF2_CALLBACK_INTERRUPT;
}

static OTF2_CallbackCode on_clock_offset(void *decoder, OTF2_TimeStamp time, int64_t offset,
                                         double deviation)
{
    (void)deviation;
    location_decoder *self = decoder;
    self->decoding->trace->failed |= !TRA_PUSH(&self->offsets, (tra_otf2_offset){time, offset});
    return OTF2_CALLBACK_SUCCESS;
}

/* Reading them is what makes libotf2 map the events' ids and correct their times. */
static tra_error *apply_definitions(location_decoder *self, uint64_t count, bool *is_usable)
{
    const char *path = self->definitions_path.data;
    OTF2_DefReader *definitions = OTF2_Reader_OpenDefFiles(self->reader) == OTF2_SUCCESS
                                      ? OTF2_Reader_GetDefReader(self->reader, self->location->id)
                                      : NULL;
    if (!definitions)
        return tra_otf2_open_error(path);
    OTF2_DefReaderCallbacks *callbacks = OTF2_DefReaderCallbacks_New();
    if (!callbacks)
        return tra_error_memory();
    OTF2_DefReaderCallbacks_SetClockOffsetCallback(callbacks, on_clock_offset);
    OTF2_ErrorCode code =
        OTF2_Reader_RegisterDefCallbacks(self->reader, definitions, callbacks, self);
    OTF2_DefReaderCallbacks_Delete(callbacks);
    uint64_t done = 0;
    if (code == OTF2_SUCCESS)
        code = OTF2_Reader_ReadLocalDefinitions(self->reader, definitions, count, &done);
    OTF2_Reader_CloseDefReader(self->reader, definitions);
    if (tra_otf2_lacks_memory(code))
        return tra_error_memory();
    *is_usable = code == OTF2_SUCCESS;
    if (!*is_usable)
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_DAMAGED, tra_in_file(path),
                 "definition %" PRIu64 " is damaged; the location is left out, since its names "
                 "and times depend on it",
                 done + 1);
    return NULL;
}

/* Makes a warning of an error about one of the location's files. It is placed on the archive, so
 * that a thousand missing files make one line. */
static tra_error *leave_out(location_decoder *self, tra_error *error)
{
    const char *path = tra_error_path(error);
    if (!path || tra_error_is_shortage(error))
        return error;
    tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_UNREADABLE_FILE,
             tra_in_file(self->archive->name), "a location is left out: %s: %s", path,
             tra_error_cause(error));
    tra_error_free(error);
    return NULL;
}

/* Gives how many local definitions there are, and whether the events can be read with them. */
static tra_error *frame_definitions(location_decoder *self, uint64_t *count, bool *is_usable)
{
    tra_diagnostics *diagnostics = self->decoding->diagnostics;
    tra_otf2_file file;
    tra_error *error = tra_otf2_file_frame(&file, self->definitions_path.data,
                                           TRA_OTF2_LOCAL_DEFINITIONS, &self->archive->anchor);
    *count = file.framing.safe.records;
    *is_usable = file.framing.state == TRA_OTF2_WHOLE;
    tra_otf2_file_warn(&file, diagnostics,
                       "the location is left out, since its names and times depend on it");
    if (tra_error_errno(error) != ENOENT)
        return error ? leave_out(self, error) : NULL;
    tra_error_free(error);
    *is_usable = true;
    if (self->archive->maps_ids)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_DAMAGED, tra_in_file(self->archive->name),
                 "%s is missing, so that location's names and times may be wrong", file.path);
    return NULL;
}

static tra_error *open_events(location_decoder *self)
{
    if (OTF2_Reader_OpenEvtFiles(self->reader) == OTF2_SUCCESS)
        self->events = OTF2_Reader_GetEvtReader(self->reader, self->location->id);
    if (!self->events)
        return tra_otf2_open_error(self->file.path);
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    if (!callbacks)
        return tra_error_memory();
    if (tra_wants(self->decoding, TRA_WANT_SPANS)) {
        OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
        OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
        OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(callbacks, on_context_enter);
        OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback(callbacks, on_context_leave);
        OTF2_EvtReaderCallbacks_SetCallingContextSampleCallback(callbacks, on_context_sample);
        OTF2_EvtReaderCallbacks_SetBufferFlushCallback(callbacks, on_flush);
        tra_otf2_count_unused(callbacks);
        if (self->decoding->is_held && tra_wants(self->decoding, TRA_WANT_LINKS))
            tra_otf2_read_endpoints(callbacks);
        if (self->decoding->is_held && tra_wants(self->decoding, TRA_WANT_EXCHANGES))
            tra_otf2_read_exchanges(callbacks);
    }
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_metric);
    OTF2_EvtReaderCallbacks_SetUnknownCallback(callbacks, on_unknown);
    OTF2_ErrorCode code =
        OTF2_Reader_RegisterEvtCallbacks(self->reader, self->events, callbacks, self);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    return code == OTF2_SUCCESS ? NULL : tra_otf2_open_error(self->file.path);
}

static tra_error *add_track(location_decoder *self)
{
    tra_decoding *decoding = self->decoding;
    uint32_t track = tra_trace_push_keyed_track(
        decoding->trace,
        tra_otf2_track(self->archive, self->location, decoding->options, decoding->trace),
        TRA_KEY(self->location->id));
    TRA_TRY(tra_trace_status(decoding->trace));
    tra_otf2_spans_begin(&self->spans, self->archive, self->location, decoding, track);
    self->samples = (tra_otf2_samples){self->archive, decoding, track};
    self->counters = (tra_otf2_counters){self->archive, decoding->trace};
    return NULL;
}

static tra_error *start_reading(location_decoder *self)
{
    uint64_t definitions;
    bool is_usable;
    TRA_TRY(frame_definitions(self, &definitions, &is_usable));
    if (!is_usable)
        return NULL;
    TRA_TRY(tra_otf2_open_reader(self->archive, &self->reader));
    if (OTF2_Reader_SelectLocation(self->reader, self->location->id) != OTF2_SUCCESS)
        return tra_error_memory();
    if (definitions)
        TRA_TRY(apply_definitions(self, definitions, &is_usable));
    if (!is_usable)
        return NULL;
    TRA_TRY(add_track(self));
    return open_events(self);
}

static bool has_wanted_events(const location_decoder *self)
{
    const tra_decoding *decoding = self->decoding;
    if (tra_wants(decoding, TRA_WANT_SAMPLES) && self->archive->metrics.count)
        return true;
    bool may_have_gpu_work =
        self->location->is_accelerator || self->archive->category != OTF2_UNDEFINED_ATTRIBUTE;
    uint32_t kinds = TRA_KIND_BIT(TRA_KIND_REGION) | TRA_KIND_BIT(TRA_KIND_MARKER) |
                     (may_have_gpu_work ? TRA_GPU_KINDS : 0);
    return tra_wants(decoding, TRA_WANT_SPANS) && (decoding->kinds & kinds);
}

/* The definitions settle a location's name, process and rank, so none of its files is needed to
 * test them. */
static tra_error *check_filters(const location_decoder *self, bool *is_dropped)
{
    const tra_options *options = self->decoding->options;
    *is_dropped = false;
    /* Under "strict", damage in any location is an error. */
    if (!tra_wants(self->decoding, TRA_WANT_ONLY_KEPT_TRACKS) ||
        !tra_filters_test_tracks(options) || options->strict)
        return NULL;
    tra_trace scratch = {0};
    tra_filter filter = {0};
    tra_trace_push_file(&scratch, TRA_TEXT(""), "");
    uint32_t track = tra_trace_push_track(
        &scratch, tra_otf2_track(self->archive, self->location, options, &scratch));
    tra_error *error = tra_trace_status(&scratch);
    tra_filter_reset(&filter, options, &scratch, NULL);
    *is_dropped = !error && !tra_filter_track(&filter, track);
    tra_filter_release(&filter);
    tra_trace_release(&scratch);
    return error;
}

tra_error *tra_otf2_location_open(const tra_otf2_archive *archive,
                                  const tra_otf2_location *location, tra_decoding *decoding,
                                  void **decoder)
{
    location_decoder *self = *decoder = malloc(sizeof *self);
    if (!self)
        return tra_error_memory();
    *self = (location_decoder){.archive = archive, .location = location, .decoding = decoding};
    bool is_wanted = has_wanted_events(self);
    if (!is_wanted || !tra_wants(decoding, TRA_WANT_SPANS))
        decoding->has_events = decoding->part->bytes > TRA_OTF2_EMPTY_FILE_BYTES;
    if (!is_wanted)
        return NULL;
    bool is_dropped;
    TRA_TRY(check_filters(self, &is_dropped));
    if (is_dropped) {
        decoding->has_skipped_track = decoding->has_events =
            decoding->part->bytes > TRA_OTF2_EMPTY_FILE_BYTES;
        return add_track(self);
    }

    const char *path = tra_otf2_location_path(archive, location->id, ".evt", &self->events_path);
    tra_otf2_location_path(archive, location->id, ".def", &self->definitions_path);
    if (self->events_path.failed || self->definitions_path.failed)
        return tra_error_memory();
    tra_error *error = tra_otf2_file_open(&self->file, path, TRA_OTF2_EVENTS, &archive->anchor);
    /* A location with no events still gets its track, as its rank counts among all ranks. */
    if (tra_error_errno(error) == ENOENT && !location->declares_events) {
        tra_error_free(error);
        return add_track(self);
    }
    if (!error)
        error = tra_otf2_file_advance(&self->file);
    if (error)
        return leave_out(self, error);
    return self->file.framing.seen.records ? start_reading(self) : add_track(self);
}

static tra_error *read_batch(location_decoder *self)
{
    const tra_otf2_framing *framing = &self->file.framing;
    /* A span takes two events. */
    uint64_t wanted = (uint64_t)tra_min((int64_t)(framing->safe.records - self->events_read),
                                        2 * (int64_t)TRA_BATCH_EVENTS);
    uint64_t done = 0;
    OTF2_ErrorCode code = OTF2_Reader_ReadLocalEvents(self->reader, self->events, wanted, &done);
    if (tra_otf2_lacks_memory(code))
        return tra_error_memory();
    self->events_read += done - (code == OTF2_ERROR_INTERRUPTED_BY_CALLBACK);
    if (!self->fault && (code != OTF2_SUCCESS || done < wanted))
        self->fault = "it cannot be decoded";
    tra_otf2_spans_store(&self->spans);
    self->decoding->bytes_done =
        (int64_t)((tra_int128)framing->offset * self->events_read / framing->seen.records);
    return NULL;
}

static void finish(location_decoder *self)
{
    tra_decoding *decoding = self->decoding;
    decoding->is_done = true;
    if (self->fault)
        tra_warn(decoding->diagnostics, TRA_DIAGNOSTIC_DAMAGED, tra_in_file(self->file.path),
                 "event %" PRIu64 " is damaged (%s); the events before it are kept",
                 self->events_read + 1, self->fault);
    else
        tra_otf2_file_warn(&self->file, decoding->diagnostics, "the events before that are kept");
    if (!self->events)
        return;
    /* The last event may be of a kind that has no callback. */
    uint64_t last =
        self->fault ? 0 : tra_otf2_correct_time(&self->offsets, self->file.framing.safe.time);
    last = last > self->time ? last : self->time;
    last = last > self->flush_end ? last : self->flush_end;
    add_flush(self, last);
    tra_otf2_spans_finish(&self->spans, last);
    tra_otf2_finish_endpoints(self);
    tra_otf2_finish_exchanges(self);
    tra_otf2_note_unused(self);
    tra_otf2_samples_finish(&self->samples);
    tra_warn_times(decoding->diagnostics, self->stack_samples, TRA_DIAGNOSTIC_UNAVAILABLE,
                   tra_in_file(self->archive->name),
                   "a sampled call stack is passed over: only entered and left regions are spans");
}

tra_error *tra_otf2_location_step(void *decoder)
{
    location_decoder *self = decoder;
    const tra_otf2_framing *framing = &self->file.framing;
    if (self->events && !self->fault) {
        if (self->events_read < framing->safe.records)
            return read_batch(self);
        if (framing->state == TRA_OTF2_UNFINISHED)
            return tra_otf2_file_advance(&self->file);
    }
    finish(self);
    return NULL;
}

void tra_otf2_location_close(void *decoder)
{
    location_decoder *self = decoder;
    OTF2_Reader_Close(self->reader);
    tra_otf2_file_close(&self->file);
    tra_otf2_spans_release(&self->spans);
    tra_otf2_samples_release(&self->samples);
    tra_otf2_counters_release(&self->counters);
    tra_map_free(&self->requests);
    tra_map_free(&self->teams.counts);
    free(self->teams.open.items);
    tra_buffer_free(&self->events_path);
    tra_buffer_free(&self->definitions_path);
    free(self->offsets.items);
    free(self);
}
