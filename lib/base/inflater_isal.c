#include "base/inflater.h"

#include "base/text.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>

enum {
    /* ISA-L inflates up to 64 KiB ahead, and on meeting a fault it loses what has no room. */
    LEAST_ROOM = 96 * 1024
};

struct tra_inflater {
    struct inflate_state state;
    /* isal_inflate() would forget it between calls, and so misread one that comes in two. */
    struct isal_gzip_header header;
    bool has_header;

    /* For a caller with less room: the bytes that wait, and the result that follows them. */
    tra_text waiting;
    tra_inflated result;
    unsigned char room[LEAST_ROOM];
};

static void begin_member(tra_inflater *self)
{
    isal_inflate_init(&self->state);
    self->state.crc_flag = ISAL_GZIP_NO_HDR_VER;
    isal_gzip_header_init(&self->header);
    self->has_header = false;
}

tra_inflater *tra_inflater_new(void)
{
    tra_inflater *inflater = malloc(sizeof *inflater);
    if (!inflater)
        return NULL;
    begin_member(inflater);
    inflater->waiting = TRA_NO_TEXT;
    return inflater;
}

static tra_inflated inflate_with_room(tra_inflater *inflater, tra_inflating *bytes)
{
    struct inflate_state *state = &inflater->state;
    state->next_in = bytes->in;
    state->avail_in = (uint32_t)bytes->in_size;
    state->next_out = bytes->out;
    state->avail_out = (uint32_t)bytes->out_size;
    int status = inflater->has_header ? isal_inflate(state)
                                      : isal_read_gzip_header(state, &inflater->header);
    inflater->has_header |= status == ISAL_DECOMP_OK;
    /* It counts a copy from before the start as made, which would leave stale bytes. */
    size_t stale = status == ISAL_INVALID_LOOKBACK
                       ? (size_t)tra_min(state->next_out - bytes->out, ISAL_DEF_MAX_MATCH)
                       : 0;
    *bytes = (tra_inflating){state->next_in, state->next_out - stale, state->avail_in,
                             state->avail_out + stale};
    if (status < 0)
        return TRA_INFLATED_CORRUPT;
    if (state->block_state != ISAL_BLOCK_FINISH)
        return TRA_INFLATED_SOME;
    begin_member(inflater);
    return TRA_INFLATED_MEMBER;
}

tra_inflated tra_inflate(tra_inflater *inflater, tra_inflating *bytes)
{
    if (inflater->waiting.size == 0) {
        if (bytes->out_size >= LEAST_ROOM)
            return inflate_with_room(inflater, bytes);
        tra_inflating own = {bytes->in, inflater->room, bytes->in_size, LEAST_ROOM};
        inflater->result = inflate_with_room(inflater, &own);
        inflater->waiting = (tra_text){(char *)inflater->room, LEAST_ROOM - own.out_size};
        bytes->in = own.in;
        bytes->in_size = own.in_size;
    }
    size_t size = (size_t)tra_min((int64_t)inflater->waiting.size, (int64_t)bytes->out_size);
    bytes->out = mempcpy(bytes->out, inflater->waiting.data, size);
    bytes->out_size -= size;
    inflater->waiting = tra_text_after(inflater->waiting, size);
    return inflater->waiting.size ? TRA_INFLATED_SOME : inflater->result;
}

void tra_inflater_free(tra_inflater *inflater)
{
    free(inflater);
}
