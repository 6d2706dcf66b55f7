/* The state of reading one location. location.c drives it; the files named below each handle some
 * kinds of event. Lack of memory is noted in the trace. */
#ifndef TRA_FORMATS_OTF2_DECODER_H
#define TRA_FORMATS_OTF2_DECODER_H

#include "formats/otf2/communicators.h"
#include "formats/otf2/counters.h"
#include "formats/otf2/file.h"
#include "formats/otf2/samples.h"
#include "formats/otf2/spans.h"

/* What every callback for an event starts with, and the decoder among that. */
#define TRA_OTF2_EVENT                                                                             \
    OTF2_LocationRef location, OTF2_TimeStamp time, uint64_t position, void *decoder,              \
        OTF2_AttributeList *attributes
#define TRA_OTF2_DECODER                                                                           \
    ((void)location, (void)time, (void)position, (void)attributes, (tra_otf2_decoder *)decoder)

typedef enum tra_otf2_unused_kind {
    TRA_OTF2_ONE_SIDED,
    TRA_OTF2_IO,
    TRA_OTF2_TASK,
    TRA_OTF2_LOCK,
    TRA_OTF2_UNUSED_KINDS
} tra_otf2_unused_kind;

/* The teams of threads that the location takes part in. */
typedef struct tra_otf2_teams {
    TRA_VECTOR(struct tra_otf2_team) open; /* the innermost last */
    tra_map counts;                        /* how often each has begun */
    bool has_forked;                       /* and not yet begun the team */
    uint64_t fork_time;
    uint32_t fork_mark;
} tra_otf2_teams;

typedef struct tra_otf2_decoder {
    const tra_otf2_archive *archive;
    const tra_otf2_location *location;
    tra_decoding *decoding;
    tra_buffer events_path, definitions_path;
    tra_otf2_file file;

    OTF2_Reader *reader;
    OTF2_EvtReader *events; /* NULL if there is nothing to read */
    tra_otf2_offsets offsets;
    uint64_t events_read;
    uint64_t time;     /* of the latest event delivered */
    const char *fault; /* what stopped the reading early */
    bool is_off;       /* the recording */
    int64_t stack_samples;
    int64_t unused[TRA_OTF2_UNUSED_KINDS];

    bool watches_ends; /* a flush, a counter or a team needs to know of each Enter and Leave */
    uint64_t flush_start, flush_end; /* of one that has no span yet; else the end is 0 */
    tra_otf2_spans spans;
    tra_otf2_samples samples;
    tra_otf2_counters counters;
    tra_otf2_teams teams;
    tra_otf2_membership membership; /* of the communicator used last */
    tra_map requests;               /* the open ones, to their exchanges */
} tra_otf2_decoder;

/* Times that do not fit belong to spans that are left out. */
static inline int64_t tra_otf2_decoder_time(const tra_otf2_decoder *self, uint64_t ticks)
{
    tra_uint128 nanoseconds = tra_otf2_nanoseconds(&self->archive->clock, ticks);
    return nanoseconds < INT64_MAX ? (int64_t)nanoseconds : INT64_MAX;
}

/* In the next two files, what stands for a span is its mark until the spans are finished. */

/* exchanges.c: messages and collectives. */
void tra_otf2_read_exchanges(OTF2_EvtReaderCallbacks *callbacks);
void tra_otf2_add_thread_barrier(tra_otf2_decoder *self, OTF2_CommRef team);
void tra_otf2_finish_exchanges(tra_otf2_decoder *self);

/* endpoints.c: forks and launches. */
void tra_otf2_read_endpoints(OTF2_EvtReaderCallbacks *callbacks);
/* After an Enter at this depth, while some team is open. */
void tra_otf2_enter_in_team(tra_otf2_decoder *self, uint32_t depth, OTF2_RegionRef region);
void tra_otf2_finish_endpoints(tra_otf2_decoder *self);

/* unused.c: the records that nothing else reads. */
void tra_otf2_count_unused(OTF2_EvtReaderCallbacks *callbacks);
void tra_otf2_note_unused(const tra_otf2_decoder *self);

#endif
