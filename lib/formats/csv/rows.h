/* The rows of a CSV file.
 *
 * One column may hold free text, which profilers put in quotes without escaping those inside it. A
 * row that is not standard CSV is therefore cut from both ends, and the text is what remains. No
 * CSV library reads that, and libcsv's parsing alone takes longer than all of a summary does here.
 */
#ifndef TRA_FORMATS_CSV_ROWS_H
#define TRA_FORMATS_CSV_ROWS_H

#include "base/lines.h"
#include "formats/csv/container.h"

typedef struct tra_csv_rows {
    /* Per column, and valid until the next row; NULL after the last. */
    const tra_text *cells;
    int64_t line;

    const tra_csv_header *header;
    tra_diagnostics *diagnostics;
    tra_lines lines;
    uint32_t text_column;
    tra_text *room; /* for the cells */
    tra_buffer unescaped;
    tra_buffer begun; /* the lines of a row whose text may go on in the next */
    int64_t begun_at, begun_lines;
} tra_csv_rows;

/* `text_column` may be TRA_NONE. Close the rows even if this fails. */
TRA_CHECKED tra_error *tra_csv_rows_open(tra_csv_rows *rows, const tra_file *file,
                                         uint32_t text_column, const tra_options *options,
                                         tra_diagnostics *diagnostics);

/* Passes over empty rows and repeats of the header, and with a warning those of the wrong shape. */
TRA_CHECKED tra_error *tra_csv_rows_next(tra_csv_rows *rows);

void tra_csv_rows_close(tra_csv_rows *rows);

/* Absent text for the column TRA_NONE. */
static inline tra_text tra_csv_cell(const tra_csv_rows *rows, uint32_t column)
{
    return column == TRA_NONE ? TRA_NO_TEXT : rows->cells[column];
}

static inline tra_place tra_csv_place(const tra_csv_rows *rows)
{
    return tra_at_line(rows->lines.path, rows->line);
}

/* Warns that the current row is skipped, since it `has` something or else is cut short. */
void tra_csv_skip_row(tra_csv_rows *rows, const char *has);

/* A whole number, also as a spreadsheet spells it; TRA_NULL_INT if it is none or lacks digits. */
int64_t tra_csv_int(tra_text cell);

/* Whether it is a number whose exponent stands for digits that are gone, as in 3.42E+14. */
bool tra_csv_is_rounded(tra_text cell);

/* Any number. Where a mark could be a decimal point or group thousands, it warns. */
TRA_CHECKED bool tra_csv_real(tra_csv_rows *rows, tra_text cell, double *value);

#endif
