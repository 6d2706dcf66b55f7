#include "formats/otf2/anchor.h"

#include "base/pool.h"
#include "formats/otf2/bytes.h"

#include <otf2/OTF2_GeneralDefinitions.h>

enum {
    /* The revisions of the anchor's layout, and of the other files'. */
    LAYOUT_WITH_PROPERTIES = 2,
    LAYOUT_WITH_SNAPSHOTS = 3,
    NEWEST_TRACE_FORMAT = 2,
};

typedef struct parser {
    tra_text bytes;
    size_t at;
    bool is_big_endian, is_cut;
} parser;

static uint64_t take_number(parser *self, size_t size)
{
    self->is_cut |= self->bytes.size - self->at < size;
    if (self->is_cut)
        return 0;
    self->at += size;
    return tra_otf2_number((const uint8_t *)self->bytes.data + self->at - size, size,
                           self->is_big_endian);
}

static tra_text take_string(parser *self)
{
    const char *start = self->bytes.data + self->at;
    const char *end = memchr(start, '\0', self->bytes.size - self->at);
    self->is_cut |= !end;
    if (self->is_cut)
        return TRA_TEXT("");
    self->at += (size_t)(end - start) + 1;
    return (tra_text){start, (size_t)(end - start)};
}

bool tra_otf2_next_property(tra_text *properties, tra_text *name, tra_text *value)
{
    if (properties->size == 0)
        return false;
    *name = tra_text_of(properties->data);
    *value = tra_text_of(name->data + name->size + 1);
    size_t size = name->size + value->size + 2;
    *properties = (tra_text){properties->data + size, properties->size - size};
    return true;
}

/* Two or more words joined by "::". The writer stores them in capitals. */
static bool is_property_name(const char *name)
{
    for (size_t words = 1;; words++, name += 2) {
        size_t size = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
        name += size;
        if (size == 0 || strncmp(name, "::", 2) != 0)
            return size && !*name && words > 1;
    }
}

static tra_error *damaged(const char *path, const char *what)
{
    return tra_error_new(TRA_ERROR_DAMAGED, tra_in_file(path),
                         "the OTF2 anchor is damaged: its %s is not valid", what);
}

static tra_error *check_properties(const char *path, tra_text properties)
{
    tra_pool names = {0};
    bool is_valid = true;
    for (tra_text name, value; is_valid && tra_otf2_next_property(&properties, &name, &value);) {
        uint32_t known = tra_pool_count(&names);
        is_valid = is_property_name(name.data) && value.size && tra_pool_add(&names, name) > known;
    }
    bool failed = names.failed;
    tra_pool_free(&names);
    if (failed)
        return tra_error_memory();
    return is_valid ? NULL : damaged(path, "list of properties");
}

static tra_error *check_storage(const char *path, uint64_t substrate, uint64_t compression)
{
    enum {
        ZLIB_COMPRESSION = 2 /* whose name in libotf2 is deprecated */
    };
    if (substrate == OTF2_SUBSTRATE_SION)
        return tra_error_new(TRA_ERROR_UNSUPPORTED, tra_in_file(path),
                             "this OTF2 archive is stored in SIONlib containers, which cannot be "
                             "read; record it with one file for each location");
    if (substrate != OTF2_SUBSTRATE_POSIX)
        return damaged(path, "file substrate");
    if (compression == ZLIB_COMPRESSION)
        return tra_error_new(TRA_ERROR_UNSUPPORTED, tra_in_file(path),
                             "this OTF2 archive is compressed with zlib, which libotf2 3 does not "
                             "read; record it again without compression (OTF2_COMPRESSION_NONE)");
    return compression == OTF2_COMPRESSION_NONE ? NULL : damaged(path, "compression");
}

static bool is_chunk_size(uint64_t size)
{
    return size >= OTF2_CHUNK_SIZE_MIN && size <= OTF2_CHUNK_SIZE_MAX;
}

/* What later layouts added. False if the end mark is not where it belongs. */
static bool take_additions(parser *self, uint64_t layout, tra_otf2_anchor *anchor)
{
    if (layout >= LAYOUT_WITH_PROPERTIES) {
        uint64_t strings = 2 * take_number(self, 4);
        size_t start = self->at;
        for (; strings && !self->is_cut; strings--)
            take_string(self);
        anchor->properties = (tra_text){self->bytes.data + start, self->at - start};
        take_number(self, 8); /* the trace's id */
    }
    if (layout >= LAYOUT_WITH_SNAPSHOTS)
        take_number(self, 8); /* how many snapshots and thumbnails */
    return layout != LAYOUT_WITH_SNAPSHOTS || take_number(self, 1) == TRA_OTF2_END_OF_FILE;
}

tra_error *tra_otf2_parse_anchor(const char *path, tra_text bytes, tra_otf2_anchor *anchor)
{
    *anchor = (tra_otf2_anchor){0};
    if (!tra_otf2_is_anchor(bytes))
        return damaged(path, "start");
    parser self = {bytes, TRA_OTF2_MAGIC_AT + sizeof TRA_OTF2_MAGIC,
                   bytes.data[1] == TRA_OTF2_BIG_ENDIAN, false};
    uint64_t layout = take_number(&self, 1), trace_format = take_number(&self, 1);
    for (size_t i = 0; i < TRA_COUNT(anchor->version); i++)
        anchor->version[i] = (uint8_t)take_number(&self, 1);
    anchor->is_newer = (anchor->version[0] << 8 | anchor->version[1]) >
                       (OTF2_VERSION_MAJOR << 8 | OTF2_VERSION_MINOR);
    if (trace_format > NEWEST_TRACE_FORMAT)
        return tra_error_new(TRA_ERROR_UNSUPPORTED, tra_in_file(path),
                             "this archive of OTF2 %d.%d uses trace format %d, and only those up "
                             "to %d can be read",
                             anchor->version[0], anchor->version[1], (int)trace_format,
                             NEWEST_TRACE_FORMAT);
    anchor->event_chunk_size = take_number(&self, 8);
    anchor->definition_chunk_size = take_number(&self, 8);
    uint64_t substrate = take_number(&self, 1), compression = take_number(&self, 1);
    take_number(&self, 8); /* how many locations */
    anchor->definition_count = take_number(&self, 8);
    anchor->machine = take_string(&self);
    anchor->creator = take_string(&self);
    anchor->description = take_string(&self);
    bool has_end = take_additions(&self, layout, anchor);

    if (self.is_cut)
        return tra_error_new(TRA_ERROR_DAMAGED, tra_at_offset(path, (int64_t)bytes.size),
                             "the OTF2 anchor is cut short");
    if (!layout || !trace_format || !has_end)
        return damaged(path, "layout");
    if (!is_chunk_size(anchor->event_chunk_size) || !is_chunk_size(anchor->definition_chunk_size))
        return damaged(path, "chunk size");
    TRA_TRY(check_storage(path, substrate, compression));
    return check_properties(path, anchor->properties);
}
