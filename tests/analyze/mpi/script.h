/* Writes the OTF2 archive of a parallel run from a script.
 *
 * "|" separates ranks, and "&" the threads of one. Events are separated by spaces, and end in
 * "@TIME", unless their time is that of the one before:
 *
 *     +NAME  -                            an Enter, and the Leave of the innermost region
 *     send:PEER,COMM,TAG,BYTES            and recv. isend and irecv have the request after those
 *     post:REQUEST                        of a receive. Also sent, cancel, and start of a
 * collective coll:OPERATION,COMM,ROOT,BYTES      icoll has the request after those fork  team  end
 * the team is all the threads of the rank site:ID  count:VALUE  flush:END     a "callsite id", the
 * counter "cycles", a buffer flush put  seek  task  off  on            other records
 *
 * Numbers that are left out are 0. A thread that begins with "gpu" is a GPU's stream. Regions named
 * MPI_* and omp_* have those paradigms, and omp_barrier that role.
 */
#ifndef TRA_TESTS_ANALYZE_MPI_SCRIPT_H
#define TRA_TESTS_ANALYZE_MPI_SCRIPT_H

#include "formats/otf2/writer.h"

enum communicator {
    WORLD,
    REVERSED,
    SELF,
    EVEN_AND_ODD,    /* an inter-communicator */
    REVERSED_GLOBAL, /* whose events give world ranks */
    FIRST_TEAM
};

const char *archive_of_run(const char *script);

/* cells() of one table of the MPI report. `options` may be NULL. */
const char *mpi_cells(tra_input *input, const tra_options *options, const char *table,
                      const char *columns);

const char *waits_of(tra_input *input, const tra_options *options);

static inline void free_text(void *text)
{
    tra_text_free(text);
}

#endif
