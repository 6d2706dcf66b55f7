/* The pairing rule, stated the slow and obvious way. */
#ifndef TRA_TESTS_FORMATS_OTF2_REFERENCE_H
#define TRA_TESTS_FORMATS_OTF2_REFERENCE_H

#include "formats/otf2/pairing.h"

enum {
    MOST_STEPS = 256
};

typedef struct step {
    uint64_t time;
    uint32_t region;
    bool is_enter;
} step;

/* Feeds and finishes the pairing. A step's tag is its position, from 1. */
void pair_steps(tra_pairing *pairing, const step *steps, size_t count, uint64_t last_time);

/* What the pairing gets wrong about these steps, of which there are at most MOST_STEPS; or NULL. */
const char *find_disagreement(const step *steps, size_t count, bool is_queue);

#endif
