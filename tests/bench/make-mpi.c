/* Writes FOLDER/traces.otf2 with about MESSAGES messages round a ring of RANKS ranks, and eight
 * events for each. In every step a rank computes, sends and receives; now and then all join an
 * MPI_Allreduce. The same arguments give the same events.
 */
#include "otf2-archive.h"
#include "support/random.h"

enum region {
    MAIN,
    INIT,
    FINALIZE,
    SEND,
    RECEIVE,
    ALLREDUCE,
    FIRST_KERNEL
};

enum {
    KERNELS = 8,
    STEP = 100000, /* ticks, like the next two */
    LONGEST_WORK = 60000,
    LATENCY = 3000,
    STEPS_PER_REDUCTION = 50,
};

static uint64_t start_of(int64_t step)
{
    return FIRST_TICK + (uint64_t)(step + 1) * STEP;
}

static uint64_t send_time(uint32_t rank, int64_t step)
{
    uint64_t random = (uint64_t)step << 24 | rank;
    return start_of(step) + 1000 + (uint64_t)random_below(&random, LONGEST_WORK);
}

static void write_call(OTF2_EvtWriter *writer, enum region region, uint64_t start, uint64_t end)
{
    check(OTF2_EvtWriter_Enter(writer, NULL, start, region));
    check(OTF2_EvtWriter_Leave(writer, NULL, end, region));
}

static void write_step(OTF2_EvtWriter *writer, uint32_t rank, uint32_t ranks, int64_t step)
{
    uint32_t left = (rank + ranks - 1) % ranks, tag = (uint32_t)step % 4;
    uint64_t sent = send_time(rank, step), other = send_time(left, step);
    uint64_t received = (sent > other ? sent : other) + LATENCY, bytes = UINT64_C(512) << tag;
    write_call(writer, FIRST_KERNEL + step % KERNELS, start_of(step), sent - 100);
    check(OTF2_EvtWriter_Enter(writer, NULL, sent, SEND));
    check(OTF2_EvtWriter_MpiSend(writer, NULL, sent + 50, (rank + 1) % ranks, 0, tag, bytes));
    check(OTF2_EvtWriter_Leave(writer, NULL, sent + 700, SEND));
    check(OTF2_EvtWriter_Enter(writer, NULL, sent + 900, RECEIVE));
    check(OTF2_EvtWriter_MpiRecv(writer, NULL, received, left, 0, tag, bytes));
    check(OTF2_EvtWriter_Leave(writer, NULL, received + 50, RECEIVE));
    if (step % STEPS_PER_REDUCTION)
        return;
    uint64_t end = start_of(step + 1) - LATENCY;
    check(OTF2_EvtWriter_Enter(writer, NULL, received + 200, ALLREDUCE));
    check(OTF2_EvtWriter_MpiCollectiveBegin(writer, NULL, received + 250));
    check(OTF2_EvtWriter_MpiCollectiveEnd(writer, NULL, end, OTF2_COLLECTIVE_OP_ALLREDUCE, 0,
                                          OTF2_COLLECTIVE_ROOT_NONE, 8, 8));
    check(OTF2_EvtWriter_Leave(writer, NULL, end + 50, ALLREDUCE));
}

static void write_rank(OTF2_Archive *archive, uint32_t rank, uint32_t ranks, int64_t steps)
{
    OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(archive, rank);
    check(OTF2_EvtWriter_Enter(writer, NULL, FIRST_TICK, MAIN));
    write_call(writer, INIT, FIRST_TICK, start_of(0));
    for (int64_t step = 0; step < steps; step++)
        write_step(writer, rank, ranks, step);
    write_call(writer, FINALIZE, start_of(steps), start_of(steps + 1));
    check(OTF2_EvtWriter_Leave(writer, NULL, start_of(steps + 1), MAIN));
    close_location(archive, writer, rank);
}

static void write_definitions(OTF2_GlobalDefWriter *writer, uint32_t ranks, int64_t steps)
{
    static const char *const names[] = {"main",     "MPI_Init", "MPI_Finalize",
                                        "MPI_Send", "MPI_Recv", "MPI_Allreduce"};
    OTF2_StringRef strings = 0;
    for (; strings < FIRST_KERNEL; strings++)
        check(OTF2_GlobalDefWriter_WriteString(writer, strings, names[strings]));
    for (uint32_t i = 0; i < FIRST_KERNEL + KERNELS; i++) {
        OTF2_StringRef name = i < FIRST_KERNEL ? i : string(writer, &strings, "kernel_", i);
        bool is_mpi = i > MAIN && i < FIRST_KERNEL;
        check(OTF2_GlobalDefWriter_WriteRegion(writer, i, name, name, name,
                                               OTF2_REGION_ROLE_FUNCTION,
                                               is_mpi ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_COMPILER,
                                               OTF2_REGION_FLAG_NONE, OTF2_UNDEFINED_STRING, 0, 0));
    }
    define_clock_and_node(writer, &strings, start_of(steps + 1));
    OTF2_StringRef thread = string(writer, &strings, "Thread ", 0);
    uint64_t *members = calloc(ranks, sizeof *members);
    check(members ? OTF2_SUCCESS : OTF2_ERROR_MEM_FAULT);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        check(OTF2_GlobalDefWriter_WriteLocationGroup(
            writer, rank, string(writer, &strings, "MPI Rank ", rank),
            OTF2_LOCATION_GROUP_TYPE_PROCESS, 0, OTF2_UNDEFINED_LOCATION_GROUP));
        check(OTF2_GlobalDefWriter_WriteLocation(
            writer, rank, thread, OTF2_LOCATION_TYPE_CPU_THREAD, 8 * (uint64_t)steps, rank));
        members[rank] = rank;
    }
    OTF2_StringRef world = string(writer, &strings, "communicator ", 0);
    for (uint32_t id = 0; id < 2; id++)
        check(OTF2_GlobalDefWriter_WriteGroup(
            writer, id, world, id ? OTF2_GROUP_TYPE_COMM_GROUP : OTF2_GROUP_TYPE_COMM_LOCATIONS,
            OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, ranks, members));
    check(OTF2_GlobalDefWriter_WriteComm(writer, 0, world, 1, OTF2_UNDEFINED_COMM,
                                         OTF2_COMM_FLAG_NONE));
    free(members);
}

int main(int argc, char **argv)
{
    int64_t messages = argc == 4 ? count_in(argv[2]) : 0;
    int64_t ranks = argc == 4 ? count_in(argv[3]) : 0;
    if (ranks < 1 || ranks >= 1 << 24 || messages < ranks) {
        fprintf(stderr, "usage: bench-make-mpi FOLDER MESSAGES RANKS\n"
                        "Each rank sends at least one message.\n");
        return 2;
    }
    OTF2_Archive *archive = open_archive(argv[1]);
    for (uint32_t rank = 0; rank < ranks; rank++)
        write_rank(archive, rank, (uint32_t)ranks, messages / ranks);
    write_definitions(OTF2_Archive_GetGlobalDefWriter(archive), (uint32_t)ranks, messages / ranks);
    check(OTF2_Archive_Close(archive));
    return 0;
}
