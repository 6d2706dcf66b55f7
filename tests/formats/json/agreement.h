/* Holds every variant of the scanner against yajl, for the property test and the fuzzer. */
#ifndef TRA_TESTS_FORMATS_JSON_AGREEMENT_H
#define TRA_TESTS_FORMATS_JSON_AGREEMENT_H

#include "variants.h"

/* `text` starts with a brace. */
verdict compare_scanners_with_yajl(tra_text text);

#endif
