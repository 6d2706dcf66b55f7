/* Interpreting one file on several threads, with the results of one.
 *
 * What an event means can depend on all that came before, so the file's own interpreter still takes
 * every event in order. But it takes most in a few instructions. Each piece (json/pieces.h) has a
 * blank interpreter, which makes spans of the complete events. Spans that agree in all that the
 * rest of the file has a say in are of one kind of event, a "form". The first of each form in a run
 * is interpreted again by the file's interpreter, and the others are copied to the track it got.
 */
#ifndef TRA_FORMATS_CHROME_SPLIT_H
#define TRA_FORMATS_CHROME_SPLIT_H

#include "formats/chrome/interpreter.h"
#include "formats/json/framer.h"

typedef struct tra_chrome_split tra_chrome_split;

/* The framer must have a scanner, and its source be no pipe. Close the split, before the framer,
 * even if this fails. */
TRA_CHECKED tra_error *tra_chrome_split_open(tra_json_framer *framer,
                                             tra_chrome_interpreter *interpreter,
                                             tra_chrome_split **split);

/* After an event of the framer's: if a run starts there, moves the framer past it. Its events must
 * then be interpreted before the framer goes on. */
void tra_chrome_split_take_run(tra_chrome_split *split);

/* Interprets up to `most` of those, but none after one that starts at or past `last_offset`, and
 * keeps the framer's `item_offset`. Returns how many. */
int tra_chrome_split_interpret(tra_chrome_split *split, int most, int64_t last_offset);

void tra_chrome_split_close(tra_chrome_split *split);

#endif
