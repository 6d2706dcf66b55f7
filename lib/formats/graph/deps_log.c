/* .ninja_deps: a signature and a version, then records that each name a path or list the inputs of
 * one output. Words are in the writer's byte order. */
#include "formats/graph/graph.h"

#define SIGNATURE "# ninjadeps\n"
#define LISTS_INPUTS UINT32_C(0x80000000)

enum {
    LARGEST_RECORD = (1 << 19) - 1,
    BUFFER_BYTES = 2 << 19,
    WORD = sizeof(uint32_t),
};

typedef struct reader {
    tra_graph *graph;
    const char *path;
    tra_stream *stream;
    char *buffer;
    size_t at, end;
    int64_t offset; /* of `at` */
    bool is_swapped;
    uint32_t version;
    tra_indexes paths; /* the graph's id for each of the file's */
} reader;

/* Makes `size` bytes unread, unless the file ends first. */
static tra_error *look_ahead(reader *self, size_t size)
{
    if (self->end - self->at >= size)
        return NULL;
    memmove(self->buffer, self->buffer + self->at, self->end - self->at);
    self->end -= self->at;
    self->at = 0;
    for (size_t got = 1; got && self->end < size; self->end += got)
        TRA_TRY(tra_stream_read(self->stream, self->buffer + self->end, BUFFER_BYTES - self->end,
                                &got));
    return NULL;
}

static inline uint32_t word_at(const reader *self, size_t offset)
{
    uint32_t word;
    memcpy(&word, self->buffer + self->at + offset, WORD);
    return self->is_swapped ? __builtin_bswap32(word) : word;
}

static void skip(reader *self, size_t size)
{
    self->at += size;
    self->offset += (int64_t)size;
}

static tra_error *refuse(const reader *self, const char *cause)
{
    return tra_error_new(TRA_ERROR_DAMAGED, tra_at_offset(self->path, self->offset), "%s", cause);
}

static tra_error *add_path(reader *self, uint32_t size)
{
    if (size < 2 * WORD || ~word_at(self, size) != self->paths.count)
        return refuse(self, "a path is out of sequence, as when two ninjas ran at once");
    const char *name = self->buffer + self->at + WORD;
    uint32_t id = tra_graph_add_path(self->graph, 0, (tra_text){name, strnlen(name, size - WORD)});
    return id && TRA_PUSH(&self->paths, id) ? NULL : tra_error_memory();
}

/* The last record of an output wins. One that the manifest no longer has is passed over. */
static tra_error *add_inputs(reader *self, uint32_t size)
{
    tra_graph *graph = self->graph;
    uint32_t first = (self->version == 3 ? 3 : 4) * WORD;
    if (size + WORD < first)
        return refuse(self, "a list of inputs is too short to name its output");
    uint32_t count = (size + WORD - first) / WORD, highest = word_at(self, WORD);
    for (uint32_t i = 0; i < count; i++)
        highest = (uint32_t)tra_max(highest, word_at(self, first + (size_t)i * WORD));
    if (highest >= self->paths.count)
        return refuse(self, "a list of inputs names a path that the file does not have");
    uint32_t index = graph->producers.items[self->paths.items[word_at(self, WORD)]];
    if (index == TRA_NONE)
        return NULL;
    tra_step *step = &graph->steps.items[index];
    if (count > step->end_recorded - step->first_recorded) {
        if (graph->recorded.count + count >= TRA_NONE ||
            !TRA_RESERVE(&graph->recorded, graph->recorded.count + count))
            return tra_error_memory();
        step->first_recorded = (uint32_t)graph->recorded.count;
        graph->recorded.count += count;
    }
    step->end_recorded = step->first_recorded + count;
    for (uint32_t i = 0; i < count; i++)
        graph->recorded.items[step->first_recorded + i] =
            self->paths.items[word_at(self, first + (size_t)i * WORD)];
    return NULL;
}

static tra_error *read_header(reader *self)
{
    size_t size = strlen(SIGNATURE);
    TRA_TRY(look_ahead(self, size + WORD));
    if (self->end < size + WORD || memcmp(self->buffer, SIGNATURE, size) != 0)
        return refuse(self, "this is no log of ninja's dependencies");
    self->is_swapped = word_at(self, size) > UINT16_MAX;
    self->version = word_at(self, size);
    if (self->version != 3 && self->version != 4)
        return refuse(self, "only versions 3 and 4 of ninja's dependencies can be read");
    skip(self, size + WORD);
    return NULL;
}

static tra_error *read_records(reader *self)
{
    TRA_TRY(read_header(self));
    for (;;) {
        TRA_TRY(look_ahead(self, WORD));
        if (self->at == self->end)
            return NULL;
        uint32_t head = self->end - self->at < WORD ? 0 : word_at(self, 0);
        uint32_t size = head & ~LISTS_INPUTS;
        if (size > LARGEST_RECORD || size % WORD)
            return refuse(self, "a record has an impossible size");
        TRA_TRY(look_ahead(self, WORD + size));
        if (self->end - self->at < WORD + size)
            return refuse(self, "the file is cut short");
        TRA_TRY(head & LISTS_INPUTS ? add_inputs(self, size) : add_path(self, size));
        skip(self, WORD + size);
    }
}

tra_error *tra_graph_read_deps_log(const tra_graph_reading *reading, tra_source *source)
{
    reader self = {.graph = reading->graph, .path = source->name, .buffer = malloc(BUFFER_BYTES)};
    if (!self.buffer)
        return tra_error_memory();
    tra_error *error = tra_stream_open(source, &self.stream);
    if (!error)
        error = read_records(&self);
    tra_stream_close(self.stream);
    free(self.buffer);
    free(self.paths.items);
    return tra_graph_tolerate(reading, error);
}
