/* Writes FOLDER/traces.otf2 with about EVENTS Enters and Leaves over LOCATIONS locations. Three in
 * four are threads with nested calls; the rest are GPU streams whose kernels often overlap. As in
 * Score-P's archives, the clock counts cycles. The same arguments give the same events.
 */
#include "support/random.h"

#include <otf2/otf2.h>

#include <stdio.h>
#include <stdlib.h>

#define TICKS_PER_SECOND UINT64_C(2095197216)
#define FIRST_TICK UINT64_C(7397466976977800)

enum {
    FUNCTIONS = 400,
    KERNELS = 60,
    DEEPEST = 12,
    LOCATIONS_PER_RANK = 4,
    LONGEST_GAP = 4000,
};

/* libotf2 has printed the reason by then. */
static void check(OTF2_ErrorCode code)
{
    if (code != OTF2_SUCCESS) {
        fprintf(stderr, "bench-make-otf2: cannot write the archive\n");
        exit(1);
    }
}

static bool is_stream(uint32_t location)
{
    return location % LOCATIONS_PER_RANK == LOCATIONS_PER_RANK - 1;
}

/* A few regions get most of the calls. */
static OTF2_RegionRef pick(uint64_t *random, int64_t count)
{
    return (OTF2_RegionRef)random_below(random, 1 + random_below(random, count));
}

/* These two return the time of their last event. */
static uint64_t write_calls(OTF2_EvtWriter *writer, uint64_t *random, int64_t calls)
{
    OTF2_RegionRef stack[DEEPEST];
    uint64_t time = FIRST_TICK;
    for (int depth = 0; calls || depth;) {
        time += 1 + (uint64_t)random_below(random, LONGEST_GAP);
        if (calls && (depth == 0 || (depth < DEEPEST && random_below(random, 2)))) {
            stack[depth] = pick(random, FUNCTIONS);
            check(OTF2_EvtWriter_Enter(writer, NULL, time, stack[depth++]));
            calls--;
        } else {
            check(OTF2_EvtWriter_Leave(writer, NULL, time, stack[--depth]));
        }
    }
    return time;
}

static uint64_t write_kernels(OTF2_EvtWriter *writer, uint64_t *random, int64_t kernels)
{
    uint64_t time = FIRST_TICK;
    OTF2_RegionRef running = FUNCTIONS + pick(random, KERNELS);
    check(OTF2_EvtWriter_Enter(writer, NULL, time, running));
    while (--kernels) {
        OTF2_RegionRef next = FUNCTIONS + pick(random, KERNELS);
        time += 1000 + (uint64_t)random_below(random, LONGEST_GAP);
        uint64_t later = time + 1 + (uint64_t)random_below(random, 200);
        if (random_below(random, 4) == 0) {
            check(OTF2_EvtWriter_Enter(writer, NULL, time, next));
            check(OTF2_EvtWriter_Leave(writer, NULL, later, running));
        } else {
            check(OTF2_EvtWriter_Leave(writer, NULL, time, running));
            check(OTF2_EvtWriter_Enter(writer, NULL, later, next));
        }
        running = next;
    }
    check(OTF2_EvtWriter_Leave(writer, NULL, time += LONGEST_GAP, running));
    return time;
}

static uint64_t write_location(OTF2_Archive *archive, uint32_t location, int64_t spans)
{
    uint64_t random = location + 1;
    OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(archive, location);
    uint64_t end = (is_stream(location) ? write_kernels : write_calls)(writer, &random, spans);
    check(OTF2_Archive_CloseEvtWriter(archive, writer));
    check(OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, location)));
    return end;
}

static OTF2_StringRef string(OTF2_GlobalDefWriter *writer, OTF2_StringRef *count,
                             const char *prefix, uint32_t number)
{
    char text[64];
    snprintf(text, sizeof text, "%s%u", prefix, (unsigned)number);
    check(OTF2_GlobalDefWriter_WriteString(writer, *count, text));
    return (*count)++;
}

static void write_definitions(OTF2_GlobalDefWriter *writer, uint32_t locations, int64_t spans,
                              uint64_t end)
{
    OTF2_StringRef strings = 0;
    check(OTF2_GlobalDefWriter_WriteClockProperties(writer, TICKS_PER_SECOND, FIRST_TICK,
                                                    end - FIRST_TICK, OTF2_UNDEFINED_TIMESTAMP));
    OTF2_StringRef node = string(writer, &strings, "node", 0);
    check(OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, node, node,
                                                   OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    for (uint32_t i = 0; i < FUNCTIONS + KERNELS; i++) {
        bool is_kernel = i >= FUNCTIONS;
        OTF2_StringRef file = string(writer, &strings, "source/module", i / 20);
        OTF2_StringRef name = string(writer, &strings, is_kernel ? "kernel_" : "function_", i);
        check(
            OTF2_GlobalDefWriter_WriteRegion(writer, i, name, name, name, OTF2_REGION_ROLE_FUNCTION,
                                             is_kernel ? OTF2_PARADIGM_HIP : OTF2_PARADIGM_COMPILER,
                                             OTF2_REGION_FLAG_NONE, file, 10 * i + 1, 10 * i + 9));
    }
    for (uint32_t i = 0; i < locations; i++) {
        uint32_t rank = i / LOCATIONS_PER_RANK, thread = i % LOCATIONS_PER_RANK;
        if (thread == 0)
            check(OTF2_GlobalDefWriter_WriteLocationGroup(
                writer, rank, string(writer, &strings, "MPI Rank ", rank),
                OTF2_LOCATION_GROUP_TYPE_PROCESS, 0, OTF2_UNDEFINED_LOCATION_GROUP));
        OTF2_StringRef name = is_stream(i) ? string(writer, &strings, "Compute on GPU ", rank)
                                           : string(writer, &strings, "Thread ", thread);
        check(OTF2_GlobalDefWriter_WriteLocation(
            writer, i, name,
            is_stream(i) ? OTF2_LOCATION_TYPE_ACCELERATOR_STREAM : OTF2_LOCATION_TYPE_CPU_THREAD,
            2 * (uint64_t)spans, rank));
    }
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *writer, bool is_final)
{
    (void)context, (void)type, (void)location, (void)writer, (void)is_final;
    return OTF2_FLUSH;
}

/* 0 unless the text is a whole number. */
static int64_t count_in(const char *text)
{
    char *end;
    int64_t count = strtoll(text, &end, 10);
    return *end ? 0 : count;
}

int main(int argc, char **argv)
{
    static const OTF2_FlushCallbacks flush = {always_flush, NULL};
    int64_t events = argc == 4 ? count_in(argv[2]) : 0;
    int64_t locations = argc == 4 ? count_in(argv[3]) : 0;
    if (locations < 1 || locations > INT32_MAX || events < 2 * locations) {
        fprintf(stderr, "usage: bench-make-otf2 FOLDER EVENTS LOCATIONS\n"
                        "Each location needs at least two events.\n");
        return 2;
    }
    OTF2_Archive *archive = OTF2_Archive_Open(
        argv[1], "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
        OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    check(OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive));
    check(OTF2_Archive_SetCreator(archive, "bench-make-otf2"));
    check(OTF2_Archive_OpenEvtFiles(archive));
    check(OTF2_Archive_OpenDefFiles(archive));
    int64_t spans = events / 2 / locations;
    uint64_t end = FIRST_TICK;
    for (uint32_t i = 0; i < locations; i++) {
        uint64_t last = write_location(archive, i, spans);
        end = last > end ? last : end;
    }
    write_definitions(OTF2_Archive_GetGlobalDefWriter(archive), (uint32_t)locations, spans, end);
    check(OTF2_Archive_Close(archive));
    return 0;
}
