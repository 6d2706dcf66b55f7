/* Which known name a mistyped one most likely stands for. */
#ifndef TRA_BASE_NEAREST_H
#define TRA_BASE_NEAREST_H

#include "base/buffer.h"

/* Adds "; did you mean 'X'?" if one of `choices` is near `name`. They are a list that
 * tra_buffer_add_item() made, outside `out`. */
void tra_buffer_add_suggestion(tra_buffer *out, tra_text name, tra_text choices);

#endif
