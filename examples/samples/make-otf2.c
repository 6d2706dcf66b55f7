/* Writes a small OTF2 archive of an imaginary heat solver, to try the programs on. Its four ranks
 * have uneven loads, and each drives a GPU whose kernels overlap slightly, as on an MI300.
 */
#include <otf2/otf2.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    RANKS = 4,
    RANKS_PER_NODE = 2,
    STEPS = 20,
    SWEEPS = 3,
    MICROSECOND = 1000,
    OVERLAP = 300,
};

/* Each rank has these locations, numbered rank * LOCATIONS + location. */
enum location {
    THREAD,
    COMPUTE_STREAM,
    COPY_STREAM,
    LOCATIONS
};

enum region {
    MAIN,
    STEP,
    ASSEMBLE,
    SOLVE,
    LAUNCH,
    SYNCHRONIZE,
    ALLREDUCE,
    STENCIL,
    RESIDUAL,
    COPY,
    REGIONS
};

static const struct {
    const char *name;
    OTF2_RegionRole role;
    OTF2_Paradigm paradigm;
    uint32_t line; /* in heat.cpp, or 0 */
} regions[REGIONS] = {
    [MAIN] = {"main", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER, 120},
    [STEP] = {"time step", OTF2_REGION_ROLE_CODE, OTF2_PARADIGM_USER, 131},
    [ASSEMBLE] = {"assemble", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER, 58},
    [SOLVE] = {"solve", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER, 87},
    [LAUNCH] = {"hipLaunchKernel", OTF2_REGION_ROLE_WRAPPER, OTF2_PARADIGM_HIP, 0},
    [SYNCHRONIZE] = {"hipDeviceSynchronize", OTF2_REGION_ROLE_WRAPPER, OTF2_PARADIGM_HIP, 0},
    [ALLREDUCE] = {"MPI_Allreduce", OTF2_REGION_ROLE_COLL_ALL2ALL, OTF2_PARADIGM_MPI, 0},
    [STENCIL] = {"stencil_kernel", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_HIP, 14},
    [RESIDUAL] = {"residual_kernel", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_HIP, 36},
    [COPY] = {"copy to host", OTF2_REGION_ROLE_DATA_TRANSFER, OTF2_PARADIGM_HIP, 0},
};

enum {
    BYTES_ATTRIBUTE = 0,
    POWER_METRIC = 0,
    WORLD = 0
};

typedef struct sample {
    OTF2_Archive *archive;
    OTF2_EvtWriter *writers[RANKS][LOCATIONS];
    OTF2_GlobalDefWriter *definitions;
    OTF2_StringRef strings;
} sample;

/* libotf2 has printed the reason by then. */
static void require(int succeeded)
{
    if (!succeeded) {
        fprintf(stderr, "make-sample-otf2: cannot write the archive\n");
        exit(1);
    }
}

static void check(OTF2_ErrorCode code)
{
    require(code == OTF2_SUCCESS);
}

static void enter(OTF2_EvtWriter *writer, enum region region, uint64_t time)
{
    check(OTF2_EvtWriter_Enter(writer, NULL, time, region));
}

static void leave(OTF2_EvtWriter *writer, enum region region, uint64_t time)
{
    check(OTF2_EvtWriter_Leave(writer, NULL, time, region));
}

/* Returns its end. */
static uint64_t call(OTF2_EvtWriter *writer, enum region region, uint64_t start, uint64_t length)
{
    enter(writer, region, start);
    leave(writer, region, start + length);
    return start + length;
}

static void sample_power(OTF2_EvtWriter *stream, uint64_t time, uint64_t watts)
{
    OTF2_Type type = OTF2_TYPE_UINT64;
    OTF2_MetricValue value = {.unsigned_int = watts};
    check(OTF2_EvtWriter_Metric(stream, NULL, time, POWER_METRIC, 1, &type, &value));
}

/* Each kernel starts just before the one ahead of it ends. Returns the end of the last. */
static uint64_t run_kernels(OTF2_EvtWriter *stream, uint64_t time, uint64_t sweep_length)
{
    enter(stream, STENCIL, time);
    for (uint64_t sweep = 1; sweep <= SWEEPS; sweep++) {
        sample_power(stream, time + sweep_length / 2, 520 + 15 * sweep);
        time += sweep_length;
        enter(stream, sweep < SWEEPS ? STENCIL : RESIDUAL, time - OVERLAP);
        leave(stream, STENCIL, time);
    }
    sample_power(stream, time + sweep_length / 8, 340);
    time += sweep_length / 4;
    leave(stream, RESIDUAL, time);
    sample_power(stream, time + MICROSECOND, 130);
    return time;
}

static uint64_t copy_back(OTF2_EvtWriter *stream, uint64_t start)
{
    OTF2_AttributeList *attributes = OTF2_AttributeList_New();
    check(OTF2_AttributeList_AddUint64(attributes, BYTES_ATTRIBUTE, 1 << 20));
    check(OTF2_EvtWriter_Enter(stream, attributes, start, COPY));
    OTF2_AttributeList_Delete(attributes);
    uint64_t end = start + UINT64_C(24) * MICROSECOND;
    leave(stream, COPY, end);
    return end;
}

/* Everything in a step up to the Enter of MPI_Allreduce, whose time it returns. */
static uint64_t compute(OTF2_EvtWriter *const *writers, uint64_t load, uint64_t time)
{
    OTF2_EvtWriter *thread = writers[THREAD];
    enter(thread, STEP, time);
    time = call(thread, ASSEMBLE, time + MICROSECOND, 3 * load);
    enter(thread, SOLVE, time += MICROSECOND);
    uint64_t done = run_kernels(writers[COMPUTE_STREAM], time + UINT64_C(12) * MICROSECOND, load);
    done = copy_back(writers[COPY_STREAM], done + UINT64_C(2) * MICROSECOND);
    for (int kernel = 0; kernel <= SWEEPS; kernel++)
        time = call(thread, LAUNCH, time + MICROSECOND, UINT64_C(6) * MICROSECOND);
    time = call(thread, SYNCHRONIZE, time + MICROSECOND, done - time);
    leave(thread, SOLVE, time += MICROSECOND);
    enter(thread, ALLREDUCE, time += MICROSECOND);
    check(OTF2_EvtWriter_MpiCollectiveBegin(thread, NULL, time));
    return time;
}

/* Returns the time of the last event. */
static uint64_t write_events(sample *self)
{
    static const uint64_t loads[RANKS] = {200, 210, 330, 190};
    uint64_t time = 0;
    for (int rank = 0; rank < RANKS; rank++)
        enter(self->writers[rank][THREAD], MAIN, time);
    for (uint64_t step = 0; step < STEPS; step++) {
        uint64_t start = time + UINT64_C(5) * MICROSECOND;
        for (uint64_t rank = 0; rank < RANKS; rank++) {
            uint64_t load = (loads[rank] + (7 * step + 3 * rank) % 11) * MICROSECOND;
            uint64_t ready = compute(self->writers[rank], load, start);
            time = ready > time ? ready : time;
        }
        time += UINT64_C(30) * MICROSECOND;
        for (int rank = 0; rank < RANKS; rank++) {
            check(OTF2_EvtWriter_MpiCollectiveEnd(self->writers[rank][THREAD], NULL, time,
                                                  OTF2_COLLECTIVE_OP_ALLREDUCE, WORLD,
                                                  OTF2_COLLECTIVE_ROOT_NONE, 8, 8));
            leave(self->writers[rank][THREAD], ALLREDUCE, time);
            leave(self->writers[rank][THREAD], STEP, time + MICROSECOND);
        }
    }
    time += UINT64_C(5) * MICROSECOND;
    for (int rank = 0; rank < RANKS; rank++)
        leave(self->writers[rank][THREAD], MAIN, time);
    return time;
}

static OTF2_StringRef string(sample *self, const char *text)
{
    check(OTF2_GlobalDefWriter_WriteString(self->definitions, self->strings, text));
    return self->strings++;
}

static OTF2_StringRef numbered(sample *self, const char *prefix, uint32_t number)
{
    char text[64];
    snprintf(text, sizeof text, "%s%u", prefix, (unsigned)number);
    return string(self, text);
}

static void define_rank(sample *self, uint32_t rank)
{
    static const char *const streams[] = {
        [COMPUTE_STREAM] = "Compute on GPU ", [COPY_STREAM] = "Copy from GPU "};
    uint32_t node = rank / RANKS_PER_NODE, gpu = rank % RANKS_PER_NODE;
    OTF2_LocationGroupRef process = 2 * rank, context = process + 1;
    check(OTF2_GlobalDefWriter_WriteLocationGroup(
        self->definitions, process, numbered(self, "MPI Rank ", rank),
        OTF2_LOCATION_GROUP_TYPE_PROCESS, node, OTF2_UNDEFINED_LOCATION_GROUP));
    check(OTF2_GlobalDefWriter_WriteLocationGroup(
        self->definitions, context, numbered(self, "HIP Context of Rank ", rank),
        OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, node, process));
    for (uint32_t i = 0; i < LOCATIONS; i++) {
        uint64_t events;
        check(OTF2_EvtWriter_GetNumberOfEvents(self->writers[rank][i], &events));
        check(OTF2_GlobalDefWriter_WriteLocation(
            self->definitions, rank * LOCATIONS + i,
            i == THREAD ? string(self, "Main thread") : numbered(self, streams[i], gpu),
            i == THREAD ? OTF2_LOCATION_TYPE_CPU_THREAD : OTF2_LOCATION_TYPE_ACCELERATOR_STREAM,
            events, i == THREAD ? process : context));
    }
}

static void define_world(sample *self)
{
    uint64_t threads[RANKS], ranks[RANKS];
    for (uint64_t rank = 0; rank < RANKS; rank++) {
        threads[rank] = rank * LOCATIONS + THREAD;
        ranks[rank] = rank;
    }
    OTF2_StringRef name = string(self, "MPI_COMM_WORLD");
    check(OTF2_GlobalDefWriter_WriteGroup(self->definitions, 0, name,
                                          OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                                          OTF2_GROUP_FLAG_NONE, RANKS, threads));
    check(OTF2_GlobalDefWriter_WriteGroup(self->definitions, 1, name, OTF2_GROUP_TYPE_COMM_GROUP,
                                          OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, RANKS, ranks));
    check(OTF2_GlobalDefWriter_WriteComm(self->definitions, WORLD, name, 1, OTF2_UNDEFINED_COMM,
                                         OTF2_COMM_FLAG_NONE));
}

static void write_definitions(sample *self, uint64_t length)
{
    OTF2_GlobalDefWriter *writer = OTF2_Archive_GetGlobalDefWriter(self->archive);
    require(writer != NULL);
    self->definitions = writer;
    check(OTF2_GlobalDefWriter_WriteClockProperties(writer, 1000000000, 0, length,
                                                    OTF2_UNDEFINED_TIMESTAMP));
    OTF2_StringRef empty = string(self, ""), file = string(self, "heat.cpp");
    OTF2_StringRef node_class = string(self, "node");
    for (uint32_t node = 0; node < RANKS / RANKS_PER_NODE; node++)
        check(OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, node, numbered(self, "node", node),
                                                       node_class,
                                                       OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    for (uint32_t rank = 0; rank < RANKS; rank++)
        define_rank(self, rank);
    define_world(self);
    for (uint32_t i = 0; i < REGIONS; i++) {
        OTF2_StringRef name = string(self, regions[i].name);
        check(OTF2_GlobalDefWriter_WriteRegion(writer, i, name, name, empty, regions[i].role,
                                               regions[i].paradigm, OTF2_REGION_FLAG_NONE,
                                               regions[i].line ? file : empty, regions[i].line, 0));
    }
    check(OTF2_GlobalDefWriter_WriteAttribute(writer, BYTES_ATTRIBUTE, string(self, "bytes"), empty,
                                              OTF2_TYPE_UINT64));
    OTF2_MetricMemberRef member = 0;
    OTF2_StringRef power = string(self, "power"), watts = string(self, "W");
    check(OTF2_GlobalDefWriter_WriteMetricMember(writer, member, power, empty,
                                                 OTF2_METRIC_TYPE_OTHER, OTF2_METRIC_ABSOLUTE_POINT,
                                                 OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0, watts));
    check(OTF2_GlobalDefWriter_WriteMetricClass(writer, POWER_METRIC, 1, &member,
                                                OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_GPU));
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *writer, bool is_final)
{
    (void)context, (void)type, (void)location, (void)writer, (void)is_final;
    return OTF2_FLUSH;
}

int main(int argc, char **argv)
{
    static const OTF2_FlushCallbacks flush = {always_flush, NULL};
    if (argc != 2 || argv[1][0] == '-') {
        fprintf(stderr, "usage: make-sample-otf2 FOLDER\n"
                        "Writes FOLDER/traces.otf2, which must not exist yet.\n");
        return 2;
    }
    sample self = {.archive = OTF2_Archive_Open(argv[1], "traces", OTF2_FILEMODE_WRITE,
                                                OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MIN,
                                                OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE)};
    require(self.archive != NULL);
    check(OTF2_Archive_SetFlushCallbacks(self.archive, &flush, NULL));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(self.archive));
    check(OTF2_Archive_SetCreator(self.archive, "make-sample-otf2"));
    check(OTF2_Archive_SetDescription(self.archive, "Generated sample: no real program was run"));
    check(OTF2_Archive_OpenEvtFiles(self.archive));
    check(OTF2_Archive_OpenDefFiles(self.archive));
    for (uint32_t id = 0; id < RANKS * LOCATIONS; id++) {
        OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(self.archive, id);
        require(writer && OTF2_Archive_GetDefWriter(self.archive, id));
        self.writers[id / LOCATIONS][id % LOCATIONS] = writer;
    }
    write_definitions(&self, write_events(&self));
    check(OTF2_Archive_Close(self.archive));
    return 0;
}
