/* Fitting a column of text to its width, so that different texts still read differently. */
#ifndef TRA_WRITE_TABLE_LABELS_H
#define TRA_WRITE_TABLE_LABELS_H

#include "table/table.h"

/* Zero it to start. */
typedef struct tra_labels {
    tra_pool texts;
    TRA_VECTOR(struct tra_label) rows;
} tra_labels;

/* Adds the column's next row, with the width that it may take. False when out of memory. */
TRA_CHECKED bool tra_labels_add(tra_labels *labels, const tra_column *column, size_t width);

/* After the last row: changes the labels that different texts share. False when out of memory. */
TRA_CHECKED bool tra_labels_tell_apart(tra_labels *labels, const tra_column *column);

/* Safe for a terminal. */
tra_text tra_label_at(const tra_labels *labels, size_t row);

void tra_labels_release(tra_labels *labels);

#endif
