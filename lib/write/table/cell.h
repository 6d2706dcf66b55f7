/* One cell as people read it, and its width on a terminal. */
#ifndef TRA_WRITE_TABLE_CELL_H
#define TRA_WRITE_TABLE_CELL_H

#include "base/buffer.h"
#include "table/table.h"

void tra_print_heading(tra_buffer *out, const tra_table *table, const tra_column *column);

void tra_print_cell(tra_buffer *out, const tra_column *column, size_t row);

/* The columns that valid UTF-8 takes up. */
size_t tra_display_width(tra_text text);

/* As much of the text as fits in `width`. */
tra_text tra_fitting_head(tra_text text, size_t width);

/* Adds text no wider than `width`, shortened in the middle if need be, and returns its width. */
size_t tra_print_fitted(tra_buffer *out, tra_text text, size_t width);

#endif
