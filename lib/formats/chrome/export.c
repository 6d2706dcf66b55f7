#include "formats/chrome/export.h"

#include "base/text.h"
#include "formats/chrome/chrome.h"
#include "formats/chrome/reserved.h"
#include "formats/json/framer.h"

/* Processes are described first, and there may be any number of them. */
static tra_error *search_metadata(tra_json_framer *framer, bool *is_found)
{
    for (tra_json_item item; !*is_found;) {
        TRA_TRY(tra_json_framer_next(framer, &item));
        if (item == TRA_JSON_METADATA)
            continue;
        if (item != TRA_JSON_EVENT ||
            !tra_text_equals(tra_raw_event_text(&framer->event, TRA_FIELD_PH), TRA_TEXT("M")))
            break;
        *is_found = tra_text_starts_with(tra_raw_event_text(&framer->event, TRA_FIELD_NAME),
                                         TRA_TEXT(TRA_CHROME_PREFIX));
    }
    return NULL;
}

tra_error *tra_chrome_check_forks(tra_listing *listing, bool *has_forks)
{
    char bytes[128];
    tra_text head = {bytes, 0};
    bool is_gzip;
    if (listing->file->is_export)
        TRA_TRY(tra_source_peek(listing->file->source, bytes, sizeof bytes, &head.size, &is_gzip));
    *has_forks = tra_text_contains(head, TRA_TEXT("\"" TRA_CHROME_FORKS "\""));
    return NULL;
}

tra_error *tra_chrome_check_export(tra_file *file, tra_text head)
{
    /* This spares most traces a second opening. The phase of metadata is the quickest to seek. */
    if (!tra_text_contains(head, TRA_TEXT("M\"")) ||
        (!tra_text_contains(head, TRA_TEXT("\"process_")) &&
         !tra_text_contains(head, TRA_TEXT("\"" TRA_CHROME_PREFIX))))
        return NULL;
    tra_json_framer framer;
    tra_error *error = tra_json_framer_open(&framer, file->source, &tra_chrome_layout,
                                            tra_options_or_defaults(NULL));
    if (!error)
        error = search_metadata(&framer, &file->is_export);
    tra_json_framer_close(&framer);
    if (tra_error_is_shortage(error))
        return error;
    /* Any other fault is for the decoder to judge, under the caller's limits. */
    tra_error_free(error);
    return NULL;
}
