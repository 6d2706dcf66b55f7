/* Generated objects, and damaged copies of them. */
#ifndef TRA_TESTS_FORMATS_JSON_OBJECTS_H
#define TRA_TESTS_FORMATS_JSON_OBJECTS_H

#include "variants.h"

/* False on a disagreement, which it prints, or if too few objects were accepted to tell. */
bool judge_objects(verdict (*judge)(tra_text object));

#endif
