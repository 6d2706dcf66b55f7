/* What stands between a damaged archive and libotf2: the anchor's parser and the framing. */
#include "formats/otf2/anchor.h"
#include "formats/otf2/framing.h"
#include "fuzz/fuzz.h"

enum {
    CHUNK_SIZE = 96
};

static tra_otf2_framing frame(tra_otf2_content content, const uint8_t *data, size_t size)
{
    tra_otf2_framing framing = {content, (int64_t)size, CHUNK_SIZE};
    while (framing.state == TRA_OTF2_UNFINISHED)
        tra_otf2_frame_chunk(&framing, data + framing.offset,
                             (size_t)tra_min(CHUNK_SIZE, (int64_t)size - framing.offset));
    FUZZ_ASSERT(framing.offset <= (int64_t)size);
    FUZZ_ASSERT(framing.safe.records <= framing.seen.records && framing.seen.records <= size / 2);
    FUZZ_ASSERT((framing.state == TRA_OTF2_DAMAGED) == (framing.fault != NULL));
    return framing;
}

static void check_framing(tra_otf2_content content, const uint8_t *data, size_t size)
{
    tra_otf2_framing whole = frame(content, data, size);
    if (whole.state != TRA_OTF2_WHOLE)
        return;
    tra_otf2_framing half = frame(content, data, (size_t)whole.offset / 2);
    FUZZ_ASSERT(half.state == TRA_OTF2_CUT && half.safe.records <= whole.safe.records);
}

/* The two bytes that every file starts with are supplied, so that the seeds can be text. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *file = malloc(size + 2);
    FUZZ_ASSERT(file);
    file[0] = 3;
    file[1] = size % 8 ? 0x42 : 0x23;
    memcpy(file + 2, data, size);
    size += 2;
    check_framing(TRA_OTF2_EVENTS, file, size);
    check_framing(TRA_OTF2_GLOBAL_DEFINITIONS, file, size);
    check_framing(TRA_OTF2_LOCAL_DEFINITIONS, file, size);

    tra_otf2_anchor anchor;
    tra_error *error = tra_otf2_parse_anchor("fuzz", (tra_text){(char *)file, size}, &anchor);
    for (tra_text name, value; !error && tra_otf2_next_property(&anchor.properties, &name, &value);)
        FUZZ_ASSERT(name.size && value.size && value.data + value.size < (char *)file + size);
    tra_error_free(error);
    free(file);
    return 0;
}
