#include "script.h"

#include <stdlib.h>

enum {
    MOST = 64, /* regions, ranks, threads and depth */
    FIRST_TEAM_GROUP = 7
};

typedef struct scripting {
    writer *out;
    const char *regions[MOST];
    uint32_t region_count, rank;
    uint32_t stack[MOST], depth;
} scripting;

static uint32_t find_region(scripting *self, const char *name)
{
    for (uint32_t i = 0; i < self->region_count; i++)
        if (strcmp(self->regions[i], name) == 0)
            return i;
    define_region(self->out, self->region_count, name,
                  strcmp(name, "omp_barrier") ? OTF2_REGION_ROLE_FUNCTION
                                              : OTF2_REGION_ROLE_BARRIER,
                  strncmp(name, "omp_", 4) ? OTF2_PARADIGM_USER : OTF2_PARADIGM_OPENMP);
    self->regions[self->region_count] = name;
    return self->region_count++;
}

static OTF2_ErrorCode write_event(scripting *self, OTF2_EvtWriter *to, uint64_t at,
                                  const char *word, const uint64_t *n)
{
#define EVENT(name, function, ...)                                                                 \
    if (strcmp(word, name) == 0)                                                                   \
    return OTF2_EvtWriter_##function(to, NULL, at, __VA_ARGS__)
    uint32_t a = (uint32_t)n[0], b = (uint32_t)n[1], c = (uint32_t)n[2];
    if (word[0] == '+')
        return OTF2_EvtWriter_Enter(to, NULL, at,
                                    self->stack[self->depth++] = find_region(self, word + 1));
    EVENT("-", Leave, self->stack[--self->depth]);
    EVENT("send", MpiSend, a, b, c, n[3]);
    EVENT("recv", MpiRecv, a, b, c, n[3]);
    EVENT("isend", MpiIsend, a, b, c, n[3], n[4]);
    EVENT("irecv", MpiIrecv, a, b, c, n[3], n[4]);
    EVENT("post", MpiIrecvRequest, n[0]);
    EVENT("sent", MpiIsendComplete, n[0]);
    EVENT("cancel", MpiRequestCancelled, n[0]);
    EVENT("start", NonBlockingCollectiveRequest, n[0]);
    EVENT("coll", MpiCollectiveEnd, (OTF2_CollectiveOp)a, b, c, n[3], n[3]);
    EVENT("icoll", NonBlockingCollectiveComplete, (OTF2_CollectiveOp)a, b, c, n[3], n[3], n[4]);
    EVENT("fork", ThreadFork, OTF2_PARADIGM_OPENMP, 0);
    EVENT("team", ThreadTeamBegin, FIRST_TEAM + self->rank);
    EVENT("end", ThreadTeamEnd, FIRST_TEAM + self->rank);
    EVENT("site", ParameterUnsignedInt, 0, n[0]);
    EVENT("count", Metric, 0, 1, &(OTF2_Type){OTF2_TYPE_UINT64},
          &(OTF2_MetricValue){.unsigned_int = n[0]});
    EVENT("flush", BufferFlush, n[0]);
    EVENT("put", RmaPut, 0, 0, 8, 0);
    EVENT("seek", IoSeek, 0, 0, OTF2_IO_SEEK_FROM_START, 0);
    EVENT("task", ThreadTaskCreate, 0, 0, 0);
    EVENT("off", MeasurementOnOff, OTF2_MEASUREMENT_OFF);
    EVENT("on", MeasurementOnOff, OTF2_MEASUREMENT_ON);
    return strcmp(word, "gpu") ? OTF2_ERROR_INVALID_ARGUMENT : OTF2_SUCCESS;
}

static void write_thread(scripting *self, uint32_t thread, char *script)
{
    bool is_gpu = strncmp(script + strspn(script, " "), "gpu", 3) == 0;
    OTF2_EvtWriter *events =
        define_location(self->out, (uint64_t)thread * MOST + self->rank, printed("T%u", thread),
                        is_gpu ? STREAM : THREAD, self->rank);
    uint64_t time = 0;
    self->depth = 0;
    while (script) {
        char *at = strsep(&script, " "), *numbers = strsep(&at, "@"), *word = strsep(&numbers, ":");
        uint64_t values[5] = {0};
        for (size_t i = 0; numbers; i++)
            values[i] = strtoull(strsep(&numbers, ","), NULL, 10);
        time = at ? strtoull(at, NULL, 10) : time;
        if (word[0] && write_event(self, events, time, word, values) != OTF2_SUCCESS)
            ck_abort_msg("cannot write '%s' at %llu", word, (unsigned long long)time);
    }
}

/* Its members are first, first + step and so on. */
static void define_members(writer *out, uint32_t id, OTF2_GroupType type, uint32_t count, int first,
                           int step)
{
    uint64_t members[MOST];
    for (int i = 0; i < (int)count; i++)
        members[i] = (uint64_t)first + (uint64_t)i * (uint64_t)step;
    OTF2_OK(OTF2_GlobalDefWriter_WriteGroup(
        out->definitions, id, 0, type,
        id < FIRST_TEAM_GROUP ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_OPENMP,
        id == REVERSED_GLOBAL ? OTF2_GROUP_FLAG_GLOBAL_MEMBERS : OTF2_GROUP_FLAG_NONE, count,
        members));
}

static void define_communicator(writer *out, uint32_t id, const char *name, uint32_t group)
{
    OTF2_OK(OTF2_GlobalDefWriter_WriteComm(out->definitions, id, define_string(out, name), group,
                                           OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
}

static void define_communicators(writer *out, uint32_t ranks)
{
    const OTF2_GroupType list = OTF2_GROUP_TYPE_COMM_GROUP;
    define_members(out, 6, OTF2_GROUP_TYPE_COMM_LOCATIONS, ranks, 0, 1);
    define_members(out, WORLD, list, ranks, 0, 1);
    define_members(out, REVERSED, list, ranks, (int)ranks - 1, -1);
    define_members(out, SELF, OTF2_GROUP_TYPE_COMM_SELF, 0, 0, 0);
    define_members(out, 3, list, (ranks + 1) / 2, 0, 2);
    define_members(out, REVERSED_GLOBAL, list, ranks, (int)ranks - 1, -1);
    define_members(out, 5, list, ranks / 2, 1, 2);
    define_communicator(out, WORLD, "world", WORLD);
    define_communicator(out, REVERSED, "reversed", REVERSED);
    define_communicator(out, SELF, "self", SELF);
    define_communicator(out, REVERSED_GLOBAL, "global", REVERSED_GLOBAL);
    OTF2_OK(OTF2_GlobalDefWriter_WriteInterComm(out->definitions, EVEN_AND_ODD,
                                                define_string(out, "inter"), 3, 5, WORLD,
                                                OTF2_COMM_FLAG_NONE));
}

static void define_counter_and_parameter(writer *out)
{
    OTF2_StringRef name = define_string(out, "cycles");
    OTF2_OK(OTF2_GlobalDefWriter_WriteMetricMember(
        out->definitions, 0, name, name, OTF2_METRIC_TYPE_PAPI, OTF2_METRIC_ACCUMULATED_START,
        OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0, name));
    OTF2_OK(OTF2_GlobalDefWriter_WriteMetricClass(out->definitions, 0, 1, &(uint32_t){0},
                                                  OTF2_METRIC_SYNCHRONOUS_STRICT,
                                                  OTF2_RECORDER_KIND_CPU));
    OTF2_OK(OTF2_GlobalDefWriter_WriteParameter(
        out->definitions, 0, define_string(out, "callsite id"), OTF2_PARAMETER_TYPE_UINT64));
}

const char *archive_of_run(const char *script)
{
    static int archives;
    scripting self = {.out = begin_archive(printed("run%d", archives++), NANOSECONDS)};
    for (char *ranks = printed("%s", script); ranks; self.rank++) {
        if (self.rank)
            define_group(self.out, self.rank, printed("rank %u", self.rank), 0);
        uint32_t thread = 0;
        for (char *threads = strsep(&ranks, "|"); threads; thread++)
            write_thread(&self, thread, strsep(&threads, "&"));
        if (!strstr(script, "team"))
            continue;
        define_members(self.out, FIRST_TEAM_GROUP + self.rank, OTF2_GROUP_TYPE_COMM_GROUP, thread,
                       0, 1);
        define_communicator(self.out, FIRST_TEAM + self.rank, "team", FIRST_TEAM_GROUP + self.rank);
    }
    define_communicators(self.out, self.rank);
    define_counter_and_parameter(self.out);
    return end_archive(self.out);
}

const char *mpi_cells(tra_input *input, const tra_options *options, const char *table,
                      const char *columns)
{
    return cells(table_in(report_from(tra_input_analyze_mpi, input, options), table), columns);
}

const char *waits_of(tra_input *input, const tra_options *options)
{
    return mpi_cells(input, options, "waits", "state,name,rank,cause_rank,wait_ns");
}
