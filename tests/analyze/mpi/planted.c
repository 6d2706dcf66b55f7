/* Random programs, in each step of which some waits are planted. They must come back exactly. */
#include "script.h"
#include "support/random.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    MOST_RANKS = 7,
    STEPS = 60,
    STEP = 1000,   /* each has this much time to itself */
    LATEST = 800,  /* within a step, when all have entered */
    ROOM = 1 << 15 /* for one rank's script */
};

enum state {
    LATE_SENDER,
    LATE_RECEIVER,
    BARRIER,
    NXN,
    BROADCAST,
    REDUCE,
    SCAN,
    STATES
};

static const char *const state_names[] = {"late_sender", "late_receiver",  "wait_at_barrier",
                                          "wait_at_nxn", "late_broadcast", "early_reduce",
                                          "early_scan"};

typedef struct program {
    uint64_t random;
    int ranks, communicator;
    int64_t base;                /* of the step */
    int64_t enters[MOST_RANKS];  /* within the step; all differ, and are multiples of 10 */
    int64_t offsets[MOST_RANKS]; /* of the clocks */
    char scripts[MOST_RANKS][ROOM];
    int64_t waits[STATES][MOST_RANKS][MOST_RANKS];
    int64_t messages, collectives;
} program;

static int pick(program *self, int count)
{
    return (int)random_below(&self->random, count);
}

__attribute__((format(printf, 4, 5))) static void put(program *self, int rank, int64_t time,
                                                      const char *format, ...)
{
    char event[80], *script = self->scripts[rank];
    va_list values;
    va_start(values, format);
    vsnprintf(event, sizeof event, format, values);
    va_end(values);
    size_t size = strlen(script);
    snprintf(script + size, ROOM - size, " %s@%" PRId64, event,
             self->base + time + self->offsets[rank]);
}

static void call(program *self, int rank, const char *name, int64_t start, const char *record,
                 int64_t end)
{
    put(self, rank, start, "+%s", name);
    put(self, rank, end, "%s", record);
    put(self, rank, end, "-");
}

/* How events in the step's communicator name a rank. */
static int named(const program *self, int rank)
{
    return self->communicator == REVERSED       ? self->ranks - 1 - rank
           : self->communicator == EVEN_AND_ODD ? rank / 2
                                                : rank;
}

static const char *record(program *self, const char *kind, int peer, int request)
{
    return printed("%s:%d,%d,%d,8,%d", kind, named(self, peer), self->communicator,
                   (int)(self->base / STEP % 2), request);
}

static void plant(program *self, enum state state, int rank, int cause, int64_t length)
{
    self->waits[state][rank][cause] += length > 0 ? length : 0;
}

/* Either side may block, or post and wait a little later. */
static void plant_message(program *self, int sender, int receiver)
{
    int64_t sent = self->enters[sender], posted = self->enters[receiver];
    int64_t sender_waits = sent, receiver_waits = posted;
    if (pick(self, 2)) {
        call(self, sender, "MPI_Isend", sent, record(self, "isend", receiver, 1), sent + 1);
        call(self, sender, "MPI_Wait", sender_waits += 3, "sent:1", LATEST);
    } else {
        call(self, sender, "MPI_Ssend", sent, record(self, "send", receiver, 0), LATEST);
    }
    if (pick(self, 2)) {
        call(self, receiver, "MPI_Irecv", posted, "post:1", posted + 1);
        call(self, receiver, "MPI_Wait", receiver_waits += 3, record(self, "irecv", sender, 1),
             LATEST);
    } else {
        call(self, receiver, "MPI_Recv", posted, record(self, "recv", sender, 0), LATEST);
    }
    plant(self, LATE_SENDER, receiver, sender, sent - receiver_waits);
    plant(self, LATE_RECEIVER, sender, receiver, posted - sender_waits);
    self->messages++;
}

/* One call completes a receive from each of the others, in reverse order. */
static void plant_gathering(program *self, int receiver)
{
    int last = receiver;
    for (int rank = 0; rank < self->ranks; rank++) {
        last = self->enters[rank] > self->enters[last] ? rank : last;
        if (rank == receiver)
            continue;
        call(self, receiver, "MPI_Irecv", 0, printed("post:%d", rank), 0);
        call(self, rank, "MPI_Send", self->enters[rank], record(self, "send", receiver, 0),
             self->enters[rank] + 1);
        self->messages++;
    }
    put(self, receiver, self->enters[receiver], "+MPI_Waitall");
    for (int rank = self->ranks; rank-- > 0;)
        if (rank != receiver)
            put(self, receiver, LATEST, "%s", record(self, "irecv", rank, rank));
    put(self, receiver, LATEST, "-");
    plant(self, LATE_SENDER, receiver, last, self->enters[last] - self->enters[receiver]);
}

static bool needs(const program *self, enum state state, int root, int rank, int other)
{
    if (state == SCAN)
        return self->communicator == WORLD ? other <= rank : other >= rank;
    return state == BROADCAST ? other == root : state != REDUCE || rank == root;
}

static void plant_collective(program *self, enum state state, int root)
{
    static const int operations[] = {[BARRIER] = OTF2_COLLECTIVE_OP_BARRIER,
                                     [NXN] = OTF2_COLLECTIVE_OP_ALLTOALL,
                                     [BROADCAST] = OTF2_COLLECTIVE_OP_SCATTER,
                                     [REDUCE] = OTF2_COLLECTIVE_OP_GATHER,
                                     [SCAN] = OTF2_COLLECTIVE_OP_SCAN};
    const char *fields =
        printed("%d,%d,%d,8,5", operations[state], self->communicator, named(self, root));
    bool blocks = pick(self, 3);
    for (int rank = 0; rank < self->ranks; rank++) {
        int64_t waits_from = self->enters[rank] + (blocks ? 0 : 3);
        if (!blocks)
            call(self, rank, "MPI_Istart", self->enters[rank], "start:5", self->enters[rank] + 1);
        call(self, rank, blocks ? "MPI_Collective" : "MPI_Wait", waits_from,
             printed("%s:%s", blocks ? "coll" : "icoll", fields), LATEST);
        int last = rank;
        for (int other = 0; other < self->ranks; other++)
            if (needs(self, state, root, rank, other) && self->enters[other] > self->enters[last])
                last = other;
        plant(self, state, rank, last, self->enters[last] - waits_from);
    }
    self->collectives++;
}

static void plant_step(program *self)
{
    static const int communicators[] = {WORLD, REVERSED, REVERSED_GLOBAL};
    for (int rank = 0; rank < self->ranks; rank++)
        self->enters[rank] = INT64_C(10) * (1 + pick(self, 10) * MOST_RANKS + rank);
    self->communicator = communicators[pick(self, 3)];
    int first = pick(self, self->ranks),
        second = (first + 1 + pick(self, self->ranks - 1)) % self->ranks;
    int choice = pick(self, 10);
    if (choice < 4) {
        if ((first + second) % 2 && pick(self, 2))
            self->communicator = EVEN_AND_ODD;
        plant_message(self, first, second);
    } else if (choice == 4) {
        plant_gathering(self, first);
    } else {
        plant_collective(self, BARRIER + choice - 5, first);
    }
}

static const char *write_program(program *self, bool has_wrong_clocks)
{
    self->ranks = 2 + pick(self, MOST_RANKS - 1);
    for (int rank = 0; rank < self->ranks; rank++) {
        self->offsets[rank] = has_wrong_clocks ? 100 * rank + 1000 * pick(self, 50) : 0;
        put(self, rank, 0, "+main");
        /* A barrier that takes no time leaves one way to align the clocks. */
        call(self, rank, "MPI_Barrier", 0, "coll", 0);
    }
    for (int step = 1; step <= STEPS; step++) {
        self->base = (int64_t)step * STEP;
        plant_step(self);
    }
    const char *script = "";
    for (int rank = 0; rank < self->ranks; rank++) {
        put(self, rank, STEP, "-");
        script = printed("%s%s%s", script, rank ? "|" : "", self->scripts[rank]);
    }
    return archive_of_run(script);
}

static void take_away_waits(program *self, const tra_table *waits)
{
    for (int64_t row = 0; row < tra_table_row_count(waits); row++) {
        int state = 0;
        while (strcmp(state_names[state], cell_text(waits, row, "state")) != 0)
            state++;
        self->waits[state][cell_int(waits, row, "rank")][cell_int(waits, row, "cause_rank")] -=
            cell_int(waits, row, "wait_ns");
    }
}

START_TEST(planted_waits_come_back)
{
    static program self;
    self = (program){.random = (uint64_t)_i + 1};
    bool has_wrong_clocks = _i % 2;
    tra_input *input = input_of_path(write_program(&self, has_wrong_clocks));
    if (has_wrong_clocks)
        ck_assert_str_ne(mpi_cells(input, NULL, "overview", "clock_violations"), "0");
    tra_report *report = report_from(
        tra_input_analyze_mpi, input,
        OPTIONS(printed("align=%d", has_wrong_clocks), printed("threads=%d", 1 + _i % 3)));
    ck_assert_str_eq(cells(table_in(report, "overview"),
                           "messages,collectives,unmatched,clock_violations,window_ns"),
                     printed("%" PRId64 ",%" PRId64 ",0,0,%d", self.messages, self.collectives + 1,
                             (STEPS + 1) * STEP));
    take_away_waits(&self, table_in(report, "waits"));
    for (int state = 0; state < STATES; state++)
        for (int rank = 0; rank < self.ranks; rank++)
            for (int cause = 0; cause < self.ranks; cause++)
                if (self.waits[state][rank][cause])
                    ck_abort_msg("%s of %d for %d is off by %" PRId64, state_names[state], rank,
                                 cause, self.waits[state][rank][cause]);
    const tra_table *path = table_in(report, "critical_path");
    int64_t length = 0;
    for (int64_t row = 0; row < tra_table_row_count(path); row++)
        length += cell_int(path, row, "path_ns");
    ck_assert_int_eq(length, (int64_t)(STEPS + 1) * STEP);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, planted_waits_come_back, 0, 60);
}
