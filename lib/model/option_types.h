/* The types of model/option_list.h: how a value of each is parsed, copied and released. */
#ifndef TRA_MODEL_OPTION_TYPES_H
#define TRA_MODEL_OPTION_TYPES_H

#include "model/options.h"

extern const tra_option_type tra_option_type_number;
extern const tra_option_type tra_option_type_duration;
extern const tra_option_type tra_option_type_period;
extern const tra_option_type tra_option_type_run;
extern const tra_option_type tra_option_type_ordinals;
extern const tra_option_type tra_option_type_boolean;
extern const tra_option_type tra_option_type_choice;
extern const tra_option_type tra_option_type_kinds;
extern const tra_option_type tra_option_type_limit;
extern const tra_option_type tra_option_type_prefixes;
extern const tra_option_type tra_option_type_list;
extern const tra_option_type tra_option_type_strings;
extern const tra_option_type tra_option_type_numbers;
extern const tra_option_type tra_option_type_bound;
extern const tra_option_type tra_option_type_conditions;
extern const tra_option_type tra_option_type_string;
extern const tra_option_type tra_option_type_device_pairs;

#endif
