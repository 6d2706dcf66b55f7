/* What the programs that write OTF2 workloads share. */
#ifndef TRA_TESTS_BENCH_OTF2_ARCHIVE_H
#define TRA_TESTS_BENCH_OTF2_ARCHIVE_H

#include <otf2/otf2.h>

#include <stdio.h>
#include <stdlib.h>

#define TICKS_PER_SECOND UINT64_C(2095197216)
#define FIRST_TICK UINT64_C(7397466976977800)

/* libotf2 has printed the reason by then. */
static inline void check(OTF2_ErrorCode code)
{
    if (code != OTF2_SUCCESS) {
        fprintf(stderr, "cannot write the archive\n");
        exit(1);
    }
}

static inline OTF2_StringRef string(OTF2_GlobalDefWriter *writer, OTF2_StringRef *count,
                                    const char *prefix, uint32_t number)
{
    char text[64];
    snprintf(text, sizeof text, "%s%u", prefix, (unsigned)number);
    check(OTF2_GlobalDefWriter_WriteString(writer, *count, text));
    return (*count)++;
}

static inline OTF2_FlushType always_flush(void *context, OTF2_FileType type,
                                          OTF2_LocationRef location, void *writer, bool is_final)
{
    (void)context, (void)type, (void)location, (void)writer, (void)is_final;
    return OTF2_FLUSH;
}

/* 0 unless the text is a whole number. */
static inline int64_t count_in(const char *text)
{
    char *end;
    int64_t count = strtoll(text, &end, 10);
    return *end ? 0 : count;
}

static inline OTF2_Archive *open_archive(const char *folder)
{
    static const OTF2_FlushCallbacks flush = {always_flush, NULL};
    OTF2_Archive *archive = OTF2_Archive_Open(
        folder, "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
        OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    check(OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive));
    check(OTF2_Archive_SetCreator(archive, "bench-make-otf2"));
    check(OTF2_Archive_OpenEvtFiles(archive));
    check(OTF2_Archive_OpenDefFiles(archive));
    return archive;
}

static inline void close_location(OTF2_Archive *archive, OTF2_EvtWriter *writer, uint32_t location)
{
    check(OTF2_Archive_CloseEvtWriter(archive, writer));
    check(OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, location)));
}

static inline void define_clock_and_node(OTF2_GlobalDefWriter *writer, OTF2_StringRef *strings,
                                         uint64_t end)
{
    check(OTF2_GlobalDefWriter_WriteClockProperties(writer, TICKS_PER_SECOND, FIRST_TICK,
                                                    end - FIRST_TICK, OTF2_UNDEFINED_TIMESTAMP));
    OTF2_StringRef node = string(writer, strings, "node", 0);
    check(OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, node, node,
                                                   OTF2_UNDEFINED_SYSTEM_TREE_NODE));
}

#endif
