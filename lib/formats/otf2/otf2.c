#include "formats/otf2/otf2.h"

#include "base/text.h"
#include "formats/otf2/definition_list.h"
#include "formats/otf2/framing.h"
#include "formats/otf2/location.h"
#include "formats/otf2/places.h"
#include "formats/otf2/recognize.h"

typedef struct shared {
    tra_otf2_archive archive;
    tra_pool labels;
} shared;

static tra_error *refuse_member(const tra_file *file)
{
    char bytes[TRA_OTF2_EMPTY_FILE_BYTES];
    tra_text head = {bytes, 0};
    bool is_gzip;
    TRA_TRY(tra_source_peek(file->source, bytes, sizeof bytes, &head.size, &is_gzip));
    if (!tra_otf2_is_member(head))
        return NULL;
    return tra_error_new(TRA_ERROR_FORMAT, tra_in_file(file->name),
                         "this is one of the inner files of an OTF2 archive; give the archive's "
                         ".otf2 file, or the folder that holds that");
}

static tra_part describe_part(shared *self, size_t index, tra_buffer *text)
{
    tra_otf2_archive *archive = &self->archive;
    const tra_otf2_location *location = &archive->locations.items[index];
    tra_part part = {
        .bytes = tra_path_status(tra_otf2_location_path(archive, location->id, ".evt", text)).size,
        .key = {(int64_t)index}};
    if (!archive->maps_ids)
        archive->maps_ids =
            tra_path_status(tra_otf2_location_path(archive, location->id, ".def", text)).size >
            TRA_OTF2_EMPTY_FILE_BYTES;
    text->size = 0;
    tra_buffer_add_text(text, tra_otf2_process_name(archive, location));
    if (text->size)
        tra_buffer_add_string(text, ": ");
    tra_otf2_print_location(text, archive, location);
    part.label =
        tra_pool_text(&self->labels, tra_pool_add(&self->labels, tra_buffer_text(text))).data;
    return part;
}

static tra_error *list_locations(tra_listing *listing)
{
    TRA_TRY(refuse_member(listing->file));
    shared *self = listing->file->shared = calloc(1, sizeof *self);
    if (!self)
        return tra_error_memory();
    TRA_TRY(tra_otf2_archive_open(&self->archive, listing));
    tra_buffer text = {0};
    bool failed = false;
    for (size_t i = 0; !failed && i < self->archive.locations.count; i++) {
        tra_part part = describe_part(self, i, &text);
        failed = text.failed || self->labels.failed || !TRA_PUSH(&listing->parts, part);
    }
    tra_buffer_free(&text);
    return failed ? tra_error_memory() : NULL;
}

static tra_error *check_forks(tra_listing *listing, bool *has_forks)
{
    tra_otf2_archive archive;
    tra_error *error = tra_otf2_archive_open(&archive, listing);
    *has_forks = archive.has_teams;
    tra_otf2_archive_release(&archive);
    return error;
}

static tra_error *check_late_links(tra_listing *listing, bool *has_late_links)
{
    tra_otf2_archive archive;
    tra_error *error = tra_otf2_archive_open(&archive, listing);
    for (size_t i = 0; !error && i < archive.parameters.slot_count; i++)
        *has_late_links |= archive.parameters.slots[i].used &&
                           tra_otf2_is_call_site(&archive, archive.parameters.slots[i].value);
    tra_otf2_archive_release(&archive);
    return error;
}

static tra_error *list_definitions(tra_listing *listing, tra_definition_sink sink)
{
    TRA_TRY(refuse_member(listing->file));
    tra_otf2_archive archive;
    tra_error *error = tra_otf2_archive_open(&archive, listing);
    if (!error)
        error = tra_otf2_list_definitions(&archive, sink);
    tra_otf2_archive_release(&archive);
    return error;
}

static void release_otf2(void *object)
{
    shared *self = object;
    tra_otf2_archive_release(&self->archive);
    tra_pool_free(&self->labels);
    free(self);
}

static tra_error *open_location(tra_decoding *decoding, void **decoder)
{
    const tra_otf2_archive *archive = &((const shared *)decoding->file->shared)->archive;
    int64_t index = decoding->part->key[0];
    decoding->trace->files.items[0].origin_ns = tra_otf2_origin(archive);
    if (index == 0)
        tra_otf2_archive_describe(archive, decoding->trace);
    return tra_otf2_location_open(archive, &archive->locations.items[index], decoding, decoder);
}

const tra_format tra_otf2_format = {.name = "otf2",
                                    .run_choice = 5,
                                    .title = TRA_OTF2_TITLE,
                                    .traits = TRA_TRAIT_NO_BUILD,
                                    .recognize = tra_otf2_recognize,
                                    .is_companion = tra_otf2_is_companion,
                                    .check_forks = check_forks,
                                    .check_late_links = check_late_links,
                                    .list_definitions = list_definitions,
                                    .list_parts = list_locations,
                                    .release = release_otf2,
                                    .open = open_location,
                                    .step = tra_otf2_location_step,
                                    .close = tra_otf2_location_close};
