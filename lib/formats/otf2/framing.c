/* A chunk is a header, records, and zeros up to its size; the last ends in a mark instead. A record
 * is a type, a length and that many bytes. A number within one is packed as its size and its bytes.
 * An event may follow a timestamp, which holds until the next, and then a list of attributes.
 */
#include "formats/otf2/framing.h"

#include "formats/otf2/bytes.h"

#include <otf2/OTF2_GeneralDefinitions.h>

enum {
    HEADER_BYTES = 18,
    LAST_EVENT_AT = 10, /* in the header: the number of the chunk's last event, from 1 */
    TIMESTAMP_BYTES = 9,
    LONG_LENGTH = 0xFF, /* as a record's length: eight bytes of length follow */
    ALL_ONES = 0xFF,    /* as a number's size: no bytes follow */
    SPARSE_MAP = 1,
};

enum record_type {
    END_OF_CHUNK = 0,
    END_OF_BUFFER = 1,
    FIRST_DEFINITION = 5,
    MAPPING_TABLE = 5,
    GROUP = 18,
    TIMESTAMP = 5,
    ATTRIBUTE_LIST = 6,
    FIRST_EVENT = 10,
    ENTER = 12,
    LEAVE = 13,
    METRIC = 31,
    PROGRAM_BEGIN = 83,
};

typedef struct cursor {
    const uint8_t *at, *end;
    bool is_big_endian;
    bool is_short, is_invalid;
} cursor;

static inline bool is_sound(const cursor *in)
{
    return !in->is_short && !in->is_invalid;
}

static inline const uint8_t *take(cursor *in, uint64_t size)
{
    in->is_short |= size > (uint64_t)(in->end - in->at);
    if (!is_sound(in))
        return NULL;
    in->at += size;
    return in->at - size;
}

static inline uint64_t take_number(cursor *in, size_t size)
{
    const uint8_t *bytes = take(in, size);
    return bytes ? tra_otf2_number(bytes, size, in->is_big_endian) : 0;
}

static inline uint64_t take_packed(cursor *in)
{
    uint64_t size = take_number(in, 1);
    if (size == ALL_ONES)
        return UINT64_MAX;
    in->is_invalid |= size > sizeof(uint64_t);
    return take_number(in, size);
}

static void take_packed_list(cursor *in, uint64_t count)
{
    for (; count && is_sound(in); count--)
        take_packed(in);
}

/* These events are one packed number, with no length before it. */
static inline bool is_bare_event(uint8_t type)
{
    const uint32_t mpi = 1U << 16 | 1U << 17 | 1U << 20 | 1U << 21;
    const uint32_t openmp = 1U << 24 | 1U << 28 | 1U << 29 | 1U << 30;
    return type < 32 && (1U << type & (1U << ENTER | 1U << LEAVE | mpi | openmp));
}

/* libotf2 trusts the count before a list, and would run off the end of its buffer. */
static void take_event_lists(cursor *body, uint8_t type)
{
    if (type == ATTRIBUTE_LIST) {
        uint64_t count = take_packed(body);
        body->is_invalid |= count > (uint64_t)(body->end - body->at) / 3;
    } else if (type == METRIC) {
        take_packed(body);
        for (uint64_t count = take_number(body, 1); count; count--) {
            take(body, 1);
            take_packed(body);
        }
    } else if (type == PROGRAM_BEGIN) {
        take_packed(body);
        take_packed_list(body, take_packed(body));
    }
}

static void take_group(cursor *body)
{
    take_packed_list(body, 2);
    take(body, 1);
    take_packed_list(body, take_packed(body));
    if (body->at == body->end)
        return;
    /* Version 1.2 added fields. libotf2 leaks the members if the last, its flags, is too wide. */
    take(body, 2);
    uint64_t size = take_number(body, 1);
    body->is_invalid |= size > sizeof(uint32_t) && size != ALL_ONES;
}

static void take_definition_lists(const tra_otf2_framing *self, cursor *body, uint8_t type)
{
    if (type == GROUP) {
        take_group(body);
    } else if (type == MAPPING_TABLE && self->content == TRA_OTF2_LOCAL_DEFINITIONS) {
        /* libotf2 leaks a table of a kind that it does not know. */
        uint64_t kind = take_number(body, 1);
        body->is_invalid |= kind >= OTF2_MAPPING_MAX && !self->is_newer;
        uint64_t count = take_packed(body);
        if (take_number(body, 1) == SPARSE_MAP)
            take_packed_list(body, count);
        take_packed_list(body, count);
    }
}

static void take_record(const tra_otf2_framing *self, cursor *in)
{
    uint8_t type = (uint8_t)take_number(in, 1);
    if (self->content == TRA_OTF2_EVENTS && is_bare_event(type)) {
        take_packed(in);
        return;
    }
    uint64_t length = take_number(in, 1);
    if (length == LONG_LENGTH)
        length = take_number(in, sizeof length);
    const uint8_t *start = take(in, length);
    if (!start)
        return;
    cursor body = {start, in->at, in->is_big_endian, false, false};
    if (self->content == TRA_OTF2_EVENTS)
        take_event_lists(&body, type);
    else
        take_definition_lists(self, &body, type);
    in->is_invalid |= !is_sound(&body);
}

static inline bool is_next(const cursor *in, uint8_t type)
{
    return in->at < in->end && *in->at == type;
}

/* Passes the run of timed Enters and Leaves that most of a file consists of. */
static inline void skim_events(tra_otf2_framing *self, cursor *in)
{
    enum {
        LONGEST = TIMESTAMP_BYTES + 2 + sizeof(uint32_t)
    };
    tra_otf2_progress safe = self->safe, seen = self->seen;
    const uint8_t *at = in->at;
    while (in->end - at >= LONGEST && at[0] == TIMESTAMP) {
        uint64_t time = tra_otf2_number(at + 1, sizeof time, in->is_big_endian);
        uint8_t type = at[TIMESTAMP_BYTES], size = at[TIMESTAMP_BYTES + 1];
        if ((type != ENTER && type != LEAVE) || size > sizeof(uint32_t) || time < seen.time)
            break;
        safe = seen;
        seen = (tra_otf2_progress){seen.records + 1, time};
        at += TIMESTAMP_BYTES + 2 + size;
    }
    in->at = at;
    self->safe = safe;
    self->seen = seen;
}

static void take_event(tra_otf2_framing *self, cursor *in)
{
    uint64_t time = self->seen.time;
    if (is_next(in, TIMESTAMP)) {
        take(in, 1);
        time = take_number(in, sizeof time);
        if (in->is_short)
            return;
        /* Either time may be the false one, so the events at the earlier stay unsafe. */
        if (time < self->seen.time) {
            self->fault = "time runs backwards";
            in->is_invalid = true;
            return;
        }
        self->safe = self->seen;
    }
    if (is_next(in, ATTRIBUTE_LIST))
        take_record(self, in);
    in->is_invalid |= is_sound(in) && in->at < in->end && *in->at < FIRST_EVENT;
    take_record(self, in);
    if (is_sound(in))
        self->seen = (tra_otf2_progress){self->seen.records + 1, time};
}

static void take_definition(tra_otf2_framing *self, cursor *in)
{
    in->is_invalid |= in->at < in->end && *in->at < FIRST_DEFINITION;
    take_record(self, in);
    if (is_sound(in))
        self->safe.records = ++self->seen.records;
}

/* Stops at the mark that ends the chunk or the file, or at the start of a faulty record. */
static void take_records(tra_otf2_framing *self, cursor *in)
{
    while (is_sound(in)) {
        if (self->content == TRA_OTF2_EVENTS)
            skim_events(self, in);
        if (is_next(in, END_OF_CHUNK) || is_next(in, TRA_OTF2_END_OF_FILE))
            return;
        const uint8_t *start = in->at;
        if (self->content == TRA_OTF2_EVENTS)
            take_event(self, in);
        else
            take_definition(self, in);
        if (!is_sound(in))
            in->at = start;
    }
}

static bool is_padding(const cursor *in)
{
    return memcmp(in->at, in->at + 1, (size_t)(in->end - in->at) - 1) == 0;
}

static tra_otf2_state damage(tra_otf2_framing *self, const char *fault)
{
    if (!self->fault)
        self->fault = fault;
    return TRA_OTF2_DAMAGED;
}

static tra_otf2_state judge_chunk(tra_otf2_framing *self, cursor *in)
{
    int64_t after = self->file_size - self->offset - (in->end - in->at);
    const uint8_t *header = take(in, HEADER_BYTES);
    if (!header)
        return TRA_OTF2_CUT;
    if (!tra_otf2_starts_chunk(header)) {
        in->at = header;
        return damage(self, "no chunk starts here");
    }
    in->is_big_endian = header[1] == TRA_OTF2_BIG_ENDIAN;
    take_records(self, in);
    if (in->is_invalid || (in->is_short && after > 0))
        return damage(self, "a record is malformed");
    if (in->is_short)
        return TRA_OTF2_CUT;
    if (self->content == TRA_OTF2_EVENTS &&
        self->seen.records != tra_otf2_number(header + LAST_EVENT_AT, 8, in->is_big_endian))
        return damage(
            self,
            "its chunk declares another number of events, so some before this may be missing");
    if (*in->at == END_OF_CHUNK && is_padding(in))
        return after > 0 ? TRA_OTF2_UNFINISHED : TRA_OTF2_CUT;
    bool is_last_byte = in->at + 1 == in->end;
    if (*in->at == TRA_OTF2_END_OF_FILE &&
        (is_last_byte ? after <= 1 : in->at[1] == END_OF_BUFFER && after <= 0))
        return TRA_OTF2_WHOLE;
    return damage(self, "an end mark comes too soon");
}

void tra_otf2_frame_chunk(tra_otf2_framing *self, const uint8_t *chunk, size_t size)
{
    cursor in = {.at = chunk, .end = chunk + size};
    self->state = judge_chunk(self, &in);
    self->offset += self->state == TRA_OTF2_UNFINISHED ? (int64_t)size : in.at - chunk;
    if (self->state == TRA_OTF2_WHOLE || self->state == TRA_OTF2_CUT)
        self->safe = self->seen;
}
