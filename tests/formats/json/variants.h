/* Holds the variants of the scanner to one another. It needs no library, so it can be cross-built.
 */
#ifndef TRA_TESTS_FORMATS_JSON_VARIANTS_H
#define TRA_TESTS_FORMATS_JSON_VARIANTS_H

#include "formats/json/scanner.h"

typedef enum verdict {
    DECLINED,
    AGREED,
    DISAGREED
} verdict;

bool is_same_event(const tra_raw_event *a, const tra_raw_event *b);

/* `text` starts with a brace. `confirms` may be NULL, or else judges an object that was accepted.
 */
verdict compare_variants(tra_text text,
                         bool (*confirms)(tra_text object, const tra_raw_event *event));

#endif
