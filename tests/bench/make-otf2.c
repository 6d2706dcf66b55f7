/* Writes FOLDER/traces.otf2 with about EVENTS Enters and Leaves over LOCATIONS locations. Three in
 * four are threads with nested calls; the rest are GPU streams whose kernels often overlap. As in
 * Score-P's archives, the clock counts cycles. The same arguments give the same events.
 */
#include "otf2-archive.h"
#include "support/random.h"

enum {
    FUNCTIONS = 400,
    KERNELS = 60,
    DEEPEST = 12,
    LOCATIONS_PER_RANK = 4,
    LONGEST_GAP = 4000,
};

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
    close_location(archive, writer, location);
    return end;
}

static void write_definitions(OTF2_GlobalDefWriter *writer, uint32_t locations, int64_t spans,
                              uint64_t end)
{
    OTF2_StringRef strings = 0;
    define_clock_and_node(writer, &strings, end);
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

int main(int argc, char **argv)
{
    int64_t events = argc == 4 ? count_in(argv[2]) : 0;
    int64_t locations = argc == 4 ? count_in(argv[3]) : 0;
    if (locations < 1 || locations > INT32_MAX || events < 2 * locations) {
        fprintf(stderr, "usage: bench-make-otf2 FOLDER EVENTS LOCATIONS\n"
                        "Each location needs at least two events.\n");
        return 2;
    }
    OTF2_Archive *archive = open_archive(argv[1]);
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
