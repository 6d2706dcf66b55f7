/* Tables as text for people, CSV and JSON. */
#ifndef TRA_WRITE_TABLE_TABLE_WRITER_H
#define TRA_WRITE_TABLE_TABLE_WRITER_H

#include "base/output.h"
#include "table/table.h"

/* Each writes the first `rows` rows. */

/* `width` is that of the terminal, or 0 to shorten nothing. */
void tra_write_text_table(tra_output *output, const tra_table *table, size_t rows, size_t width);

void tra_write_csv_header(tra_output *output, const tra_table *table);
void tra_write_csv_rows(tra_output *output, const tra_table *table, size_t rows);

/* The elements of an array, without its brackets. `follows` says that elements came before. */
void tra_write_json_rows(tra_output *output, const tra_table *table, size_t rows, bool follows);

/* Text broken at spaces to fit `width`, with control characters other than newlines escaped. */
void tra_write_paragraph(tra_output *output, const char *text, size_t width);

#endif
