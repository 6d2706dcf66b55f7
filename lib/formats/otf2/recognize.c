#include "formats/otf2/recognize.h"

#include "base/file_status.h"
#include "base/text.h"
#include "formats/otf2/bytes.h"
#include "formats/otf2/framing.h"

#include <limits.h>
#include <stdio.h>

bool tra_otf2_is_anchor(tra_text head)
{
    return head.size >= TRA_OTF2_MAGIC_AT + sizeof TRA_OTF2_MAGIC &&
           tra_otf2_starts_chunk((const uint8_t *)head.data) &&
           memcmp(head.data + TRA_OTF2_MAGIC_AT, TRA_OTF2_MAGIC, sizeof TRA_OTF2_MAGIC) == 0;
}

/* A file of events or definitions starts with the number of its first event, which is 1. */
bool tra_otf2_is_member(tra_text head)
{
    const uint8_t *bytes = (const uint8_t *)head.data;
    return head.size >= TRA_OTF2_EMPTY_FILE_BYTES && tra_otf2_starts_chunk(bytes) &&
           tra_otf2_number(bytes + 2, 8, bytes[1] == TRA_OTF2_BIG_ENDIAN) == 1;
}

bool tra_otf2_recognize(tra_text head)
{
    return tra_otf2_is_anchor(head) || tra_otf2_is_member(head);
}

bool tra_otf2_is_companion(const char *path, bool is_folder)
{
    tra_text stem = tra_text_of(path);
    if (!is_folder && tra_text_take_suffix(&stem, TRA_TEXT(".thumb"))) {
        while (stem.size && tra_is_digit(stem.data[stem.size - 1]))
            stem.size--;
        tra_text_take_suffix(&stem, TRA_TEXT("."));
    } else if (!is_folder && !tra_text_take_suffix(&stem, TRA_TEXT(".def")) &&
               !tra_text_take_suffix(&stem, TRA_TEXT(".marker"))) {
        return false;
    }
    char anchor[PATH_MAX];
    int size =
        snprintf(anchor, sizeof anchor, "%.*s" TRA_OTF2_ANCHOR_SUFFIX, (int)stem.size, stem.data);
    return (size_t)size < sizeof anchor && tra_path_status(anchor).is_regular;
}
