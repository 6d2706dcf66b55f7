#include "formats/otf2/archive.h"

#include "base/descriptor.h"
#include "base/paths.h"
#include "formats/otf2/definitions.h"
#include "formats/otf2/file.h"
#include "formats/otf2/places.h"
#include "formats/otf2/regions.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum {
    /* libotf2 writes an anchor from one buffer of the smallest chunk size. */
    LARGEST_ANCHOR = OTF2_CHUNK_SIZE_MIN,
};

static OTF2_ErrorCode keep_silent(void *context, const char *file, uint64_t line,
                                  const char *function, OTF2_ErrorCode code, const char *format,
                                  va_list values)
{
    (void)context, (void)file, (void)line, (void)function, (void)format, (void)values;
    return code;
}

static void set_to_stem(const tra_otf2_archive *self, tra_buffer *path)
{
    path->size = 0;
    tra_buffer_add(path, self->anchor_path.data,
                   self->anchor_path.size - strlen(TRA_OTF2_ANCHOR_SUFFIX));
}

const char *tra_otf2_location_path(const tra_otf2_archive *self, OTF2_LocationRef location,
                                   const char *suffix, tra_buffer *path)
{
    set_to_stem(self, path);
    tra_buffer_format(path, "/%" PRIu64 "%s", location, suffix);
    return tra_buffer_string(path);
}

/* Takes `anchor` as the archive's path if its global definitions are beside it. */
static bool try_anchor_path(tra_otf2_archive *self, const char *anchor, tra_buffer *definitions)
{
    if (!tra_text_ends_with(tra_text_of(anchor), TRA_TEXT(TRA_OTF2_ANCHOR_SUFFIX)))
        return false;
    self->anchor_path.size = 0;
    tra_buffer_add_string(&self->anchor_path, anchor);
    tra_buffer_string(&self->anchor_path);
    if (self->anchor_path.failed)
        return false;
    set_to_stem(self, definitions);
    tra_buffer_add_string(definitions, ".def");
    return access(tra_buffer_string(definitions), F_OK) == 0;
}

static tra_error *locate(tra_otf2_archive *self, tra_buffer *definitions)
{
    char target[PATH_MAX];
    if (try_anchor_path(self, self->name, definitions) ||
        (realpath(self->name, target) && try_anchor_path(self, target, definitions)))
        return self->anchor_path.failed || definitions->failed ? tra_error_memory() : NULL;
    if (self->anchor_path.failed || definitions->failed)
        return tra_error_memory();
    if (self->anchor_path.size == 0)
        return tra_error_new(TRA_ERROR_UNSUPPORTED, tra_in_file(self->name),
                             "this OTF2 anchor has been renamed: it must be called NAME.otf2, and "
                             "stand beside its NAME.def and NAME/");
    return tra_error_new(TRA_ERROR_DAMAGED, tra_in_file(self->name),
                         "this OTF2 anchor has no %s beside it; an archive's NAME.otf2, NAME.def "
                         "and NAME/ must be moved and renamed together",
                         tra_path_base(tra_text_of(tra_buffer_string(definitions))).data);
}

static tra_error *read_anchor(tra_otf2_archive *self, const tra_file *file)
{
    if (file->is_gzip)
        return tra_error_new(TRA_ERROR_UNSUPPORTED, tra_in_file(file->name),
                             "an OTF2 archive cannot be read gzipped; unpack its files first");
    if (file->source->type != TRA_SOURCE_PATH)
        return tra_error_new(TRA_ERROR_UNSUPPORTED, tra_in_file(file->name),
                             "an OTF2 archive is many files, so it cannot be read from memory or "
                             "a pipe; give the path of its .otf2 file or its folder");
    tra_buffer *bytes = &self->anchor_bytes;
    size_t size = (size_t)tra_min(file->source->size, LARGEST_ANCHOR);
    if (!tra_buffer_reserve(bytes, size))
        return tra_error_memory();
    bool is_gzip;
    TRA_TRY(tra_source_peek(file->source, bytes->data, size, &bytes->size, &is_gzip));
    return tra_otf2_parse_anchor(file->name, tra_buffer_text(bytes), &self->anchor);
}

static OTF2_AttributeRef find_category(const tra_otf2_archive *self)
{
    uint64_t found = OTF2_UNDEFINED_ATTRIBUTE;
    for (size_t i = 0; i < self->attributes.slot_count; i++) {
        const tra_map_slot *slot = &self->attributes.slots[i];
        if (slot->used && slot->key < found &&
            tra_text_equals(tra_otf2_string(self, slot->value), TRA_TEXT("category")))
            found = slot->key;
    }
    return (OTF2_AttributeRef)found;
}

/* AMD's tools do not sign their archives. */
static bool is_from_rocprof(const tra_otf2_archive *self)
{
    if (self->anchor.creator.size || self->category == OTF2_UNDEFINED_ATTRIBUTE)
        return false;
    for (size_t i = 0; i < self->locations.count; i++)
        if (!tra_text_starts_with(tra_otf2_string(self, self->locations.items[i].name),
                                  TRA_TEXT("Thread ")))
            return false;
    return true;
}

static void interpret(tra_otf2_archive *self, tra_diagnostics *diagnostics)
{
    self->clock = tra_otf2_clock_of(self->resolution ? self->resolution : 1000000000);
    self->category = find_category(self);
    self->is_from_rocprof = is_from_rocprof(self);
    self->maps_ids = tra_text_starts_with(self->anchor.creator, TRA_TEXT("Score-P"));
    tra_otf2_number_devices(self);
    tra_otf2_rank_groups(self);
    tra_otf2_find_mpi_regions(self);
    if (!self->resolution && self->locations.count)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_ASSUMED, tra_in_file(self->name),
                 "the archive gives no clock resolution; a tick is taken to be 1 ns");
    if (self->anchor.version[0] > OTF2_VERSION_MAJOR)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_NEWER_VERSION, tra_in_file(self->name),
                 "written by OTF2 %d, but read with libotf2 " OTF2_VERSION
                 ", which passes over records that it does not know",
                 self->anchor.version[0]);
}

tra_error *tra_otf2_archive_open(tra_otf2_archive *self, const tra_listing *listing)
{
    *self = (tra_otf2_archive){.name = listing->file->name};
    TRA_TRY(read_anchor(self, listing->file));
    if (listing->options->otf2_error_hook)
        OTF2_Error_RegisterCallback(keep_silent, NULL);
    tra_buffer definitions = {0};
    tra_error *error = locate(self, &definitions);
    if (!error)
        error = tra_otf2_read_definitions(self, definitions.data, listing->diagnostics);
    tra_buffer_free(&definitions);
    if (!error)
        interpret(self, listing->diagnostics);
    return error;
}

tra_error *tra_otf2_open_error(const char *path)
{
    /* libotf2 gives no cause, but leaves errno as the call that failed set it. */
    if (tra_errno_is_shortage(errno))
        return tra_error_system(path, "open", errno);
    return tra_error_new(TRA_ERROR_IO, tra_in_file(path),
                         "libotf2 cannot open the file: it has just changed, or is damaged");
}

tra_error *tra_otf2_open_reader(const tra_otf2_archive *self, OTF2_Reader **reader)
{
    int anchor;
    TRA_TRY(tra_otf2_open_unlocked(self->name, &anchor));
    tra_descriptor_close(anchor);
    *reader = OTF2_Reader_Open(self->anchor_path.data);
    if (*reader && OTF2_Reader_SetSerialCollectiveCallbacks(*reader) == OTF2_SUCCESS)
        return NULL;
    return tra_otf2_open_error(self->name);
}

static void describe_text(tra_trace *trace, const char *key, tra_text value)
{
    if (value.size)
        tra_trace_push_metadata(trace, tra_text_of(key), value);
}

static void describe_number(tra_trace *trace, const char *key, uint64_t value)
{
    char digits[24];
    (void)snprintf(digits, sizeof digits, "%" PRIu64, value);
    describe_text(trace, key, tra_text_of(digits));
}

void tra_otf2_archive_describe(const tra_otf2_archive *self, tra_trace *trace)
{
    const tra_otf2_anchor *anchor = &self->anchor;
    char version[16];
    (void)snprintf(version, sizeof version, "%d.%d.%d", anchor->version[0], anchor->version[1],
                   anchor->version[2]);
    describe_text(trace, "otf2_version", tra_text_of(version));
    describe_text(trace, "creator", anchor->creator);
    describe_text(trace, "machine", anchor->machine);
    describe_text(trace, "description", anchor->description);
    describe_number(trace, "locations", self->locations.count);
    if (self->ranks.count)
        describe_number(trace, TRA_METADATA_RANKS, self->ranks.count);
    if (self->resolution) {
        describe_number(trace, "ticks_per_second", self->resolution);
        describe_number(trace, "global_offset_ticks", self->offset);
        describe_number(trace, "length_ticks", self->length);
        tra_uint128 offset = tra_otf2_nanoseconds(&self->clock, self->offset);
        if (offset <= INT64_MAX)
            describe_number(trace, "global_offset_ns", (uint64_t)offset);
    }
    if (self->realtime)
        describe_number(trace, "realtime_ns", self->realtime);
    tra_text properties = anchor->properties;
    for (tra_text name, value; tra_otf2_next_property(&properties, &name, &value);)
        tra_trace_push_metadata(trace, name, value);
}

int64_t tra_otf2_origin(const tra_otf2_archive *self)
{
    /* Converters, which leave the creator blank, put the time of the conversion here. */
    if (!self->realtime || self->anchor.creator.size == 0)
        return TRA_NULL_INT;
    tra_int128 origin =
        self->realtime - (tra_int128)tra_otf2_nanoseconds(&self->clock, self->offset);
    return tra_fits_int(origin) ? (int64_t)origin : TRA_NULL_INT;
}

#define FREE_TABLE(table) (free((table).items), tra_map_free(&(table).ids))

void tra_otf2_archive_release(tra_otf2_archive *self)
{
    tra_buffer_free(&self->anchor_path);
    tra_buffer_free(&self->anchor_bytes);
    tra_pool_free(&self->texts);
    tra_map_free(&self->strings);
    tra_map_free(&self->attributes);
    tra_map_free(&self->contexts);
    tra_map_free(&self->hosts);
    tra_map_free(&self->ranks);
    FREE_TABLE(self->nodes);
    FREE_TABLE(self->groups);
    FREE_TABLE(self->locations);
    FREE_TABLE(self->regions);
    FREE_TABLE(self->source_lines);
    FREE_TABLE(self->members);
    FREE_TABLE(self->metrics);
    free(self->class_members.items);
    FREE_TABLE(self->rank_lists);
    FREE_TABLE(self->communicators);
    free(self->listed_ranks.items);
    tra_map_free(&self->places);
    tra_map_free(&self->parameters);
}
