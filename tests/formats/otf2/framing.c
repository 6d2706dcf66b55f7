/* Files typed byte by byte, including kinds that libotf2 will not write. */
#include "formats/otf2/framing.h"

#include "support/support.h"

#include <stdlib.h>

/* In hexadecimal. A header takes the number of its last event, and a timestamp its time. */
#define HEADER(last) "03 42 01 0 0 0 0 0 0 0 " last " 0 0 0 0 0 0 0 "
#define AT(time) "05 " time " 0 0 0 0 0 0 0 "
#define ENTER "0c 01 07 "
#define END "02 01"

#define EVENTS TRA_OTF2_EVENTS
#define GLOBAL TRA_OTF2_GLOBAL_DEFINITIONS
#define LOCAL TRA_OTF2_LOCAL_DEFINITIONS

enum {
    CHUNK_SIZE = 64,
    MOST_BYTES = 3 * CHUNK_SIZE
};

/* "|" pads to the next chunk. */
static const struct {
    tra_otf2_content content;
    tra_otf2_state state;
    uint64_t records;
    int64_t offset;
    const char *bytes;
} cases[] = {
    {EVENTS, TRA_OTF2_WHOLE, 0, 18, HEADER("0") END},
    {EVENTS, TRA_OTF2_WHOLE, 3, 45, HEADER("3") AT("1") ENTER ENTER AT("1") ENTER END},
    {EVENTS, TRA_OTF2_WHOLE, 1, 30, HEADER("1") AT("1") ENTER END " 0a"},
    {EVENTS, TRA_OTF2_WHOLE, 2, 94, HEADER("1") AT("1") ENTER "|" HEADER("2") AT("2") ENTER END},
    /* Big-endian: read the other way round, its time would run backwards. */
    {EVENTS, TRA_OTF2_WHOLE, 2, 42,
     "03 23 0 0 0 0 0 0 0 1 0 0 0 0 0 0 0 2 05 0 0 0 0 0 0 0 2 " ENTER
     "05 0 0 0 0 0 0 1 0 " ENTER END},
    /* An unknown kind of event with a long length; an Enter of the undefined region. */
    {EVENTS, TRA_OTF2_WHOLE, 2, 40, HEADER("2") AT("1") "f0 ff 1 0 0 0 0 0 0 0 aa 0c ff " END},
    {EVENTS, TRA_OTF2_CUT, 0, 0, ""},
    /* The cut leaves the bytes that a whole file ends with. */
    {EVENTS, TRA_OTF2_CUT, 1, 30, HEADER("9") AT("1") ENTER AT("2") "0c 02 01"},
    {EVENTS, TRA_OTF2_CUT, 1, 30, HEADER("1") AT("1") ENTER "|"},
    {EVENTS, TRA_OTF2_CUT, 0, 18, HEADER("1") AT("1") "06 05 01 01 00 01 07"},
    {EVENTS, TRA_OTF2_DAMAGED, 1, 42, HEADER("3") AT("1") ENTER AT("9") ENTER AT("3") ENTER END},
    {EVENTS, TRA_OTF2_DAMAGED, 1, 42, HEADER("3") AT("1") ENTER AT("2") ENTER END},
    {EVENTS, TRA_OTF2_DAMAGED, 0, 64, HEADER("1") AT("1") ENTER "| 0 " HEADER("1") END},
    {EVENTS, TRA_OTF2_DAMAGED, 0, 30, HEADER("1") AT("1") ENTER "02 |" HEADER("1") END},
    {EVENTS, TRA_OTF2_DAMAGED, 0, 18, HEADER("1") AT("1") "0c 09 " END},
    {EVENTS, TRA_OTF2_DAMAGED, 0, 18, HEADER("1") AT("1") "0e 70 |" HEADER("1") END},
    /* Lists longer than their records: attributes, metrics, arguments, members and ids. */
    {EVENTS, TRA_OTF2_DAMAGED, 0, 18, HEADER("1") AT("1") "06 05 01 02 00 01 01 " ENTER END},
    {EVENTS, TRA_OTF2_DAMAGED, 0, 18, HEADER("1") AT("1") "1f 04 00 02 04 00 " END},
    {EVENTS, TRA_OTF2_DAMAGED, 0, 18, HEADER("1") AT("1") "53 05 00 03 ff ff ff " END},
    {GLOBAL, TRA_OTF2_DAMAGED, 0, 18, HEADER("0") "12 07 00 00 01 03 ff ff ff " END},
    {LOCAL, TRA_OTF2_DAMAGED, 0, 18, HEADER("0") "05 06 03 01 02 01 00 00 " END},
    {LOCAL, TRA_OTF2_WHOLE, 1, 26, HEADER("0") "05 06 03 01 02 00 00 00 " END},
    {LOCAL, TRA_OTF2_DAMAGED, 0, 18, HEADER("0") "05 06 7f 01 02 00 00 00 " END},
    {GLOBAL, TRA_OTF2_DAMAGED, 1, 22, HEADER("0") "0a 02 00 00 00 02 00 00 " END},
};

static int64_t parse_bytes(const char *text, uint8_t *bytes)
{
    int64_t size = 0;
    for (char *rest; *(text += strspn(text, " "));) {
        if (*text == '|') {
            size += CHUNK_SIZE - size % CHUNK_SIZE;
            text++;
        } else {
            bytes[size++] = (uint8_t)strtoul(text, &rest, 16);
            text = rest;
        }
    }
    return size;
}

START_TEST(whole_records_are_counted)
{
    uint8_t bytes[MOST_BYTES] = {0};
    int64_t size = parse_bytes(cases[_i].bytes, bytes);
    tra_otf2_framing framing = {cases[_i].content, size, CHUNK_SIZE};
    while (framing.state == TRA_OTF2_UNFINISHED)
        tra_otf2_frame_chunk(&framing, bytes + framing.offset,
                             (size_t)tra_min(CHUNK_SIZE, size - framing.offset));
    ck_assert_int_eq(framing.state, cases[_i].state);
    ck_assert_uint_eq(framing.safe.records, cases[_i].records);
    ck_assert_int_eq(framing.offset, cases[_i].offset);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, whole_records_are_counted, 0, COUNT_OF(cases));
}
