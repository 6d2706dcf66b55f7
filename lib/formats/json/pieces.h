/* Scanning a file's events on other threads, ahead of the one that frames it.
 *
 * A piece is a block of the file, which may begin inside a string. So its thread only guesses where
 * an event ends, and scans the run of ordinary events that follows. The framer goes through the
 * file as ever. If it ends an event just where a run starts, it would scan those same events next,
 * so it takes them and jumps over their text. All else it reads itself: the event that lies across
 * two pieces, damage, and the text of a wrong guess.
 */
#ifndef TRA_FORMATS_JSON_PIECES_H
#define TRA_FORMATS_JSON_PIECES_H

#include "base/read_ahead.h"
#include "formats/json/scanner.h"

typedef struct tra_json_run {
    int64_t start, end; /* in the file: the ends of the event before it, and of its last */
    uint32_t first_event, first_value, first_argument; /* in its piece */
    uint32_t end_event;
} tra_json_run;

/* What a dialect made of an event. */
typedef struct tra_json_scanned {
    uint32_t offset; /* in the block */
    uint32_t note;   /* the dialect's own */
    /* If it was kept: its fields, as a raw event's `present`, and how many arguments it has. */
    uint32_t present, argument_count;
} tra_json_scanned;

typedef struct tra_json_piece {
    tra_block block;
    TRA_VECTOR(tra_json_run) runs;
    TRA_VECTOR(tra_json_scanned) events;
    TRA_VECTOR(tra_text) values; /* of the events that were kept, like the next */
    TRA_VECTOR(tra_json_member) arguments;
    bool failed; /* out of memory, here or in the dialect */

    /* While it is scanned. */
    tra_raw_event event;
    tra_json_gaps gaps;
    tra_scanner_fn *scanner;
    int64_t longest_scanned;
    const char *at; /* after the latest event */
    char *scratch;
    size_t scratch_used;
    char apart[TRA_APART_BYTES];
} tra_json_piece;

typedef struct tra_json_pieces {
    /* Set by the caller. */
    tra_scanner_fn *scanner;
    int64_t longest_scanned;
    /* Goes through the piece with the three functions below, on any thread. */
    void (*scan)(void *context, tra_json_piece *piece);
    void *context;

    tra_read_ahead *ahead;
    tra_json_piece *slots, *current;
    size_t slot_count;
    int64_t position;           /* of the next byte to read */
    size_t next_run, pause_run; /* in `current` */
} tra_json_pieces;

/* Starts the next run. False if there is none. */
bool tra_json_piece_next_run(tra_json_piece *piece);

/* Scans the run's next event into `event`, and gives its record, or NULL after the last. Every
 * event of a run has a "ph", but a run may have no event. */
tra_json_scanned *tra_json_piece_next_event(tra_json_piece *piece);

/* Keeps the latest event whole, for tra_json_piece_restore(). */
void tra_json_piece_keep(tra_json_piece *piece);

/* Gives the next event of `rest` that was kept, and moves `rest` past its texts. The event's
 * arguments are borrowed. */
void tra_json_piece_restore(const tra_json_piece *piece, const tra_json_scanned *scanned,
                            tra_json_run *rest, tra_raw_event *event);

/* Goes on from `offset`, which is how much `stream` has given. Close them even if this fails. */
TRA_CHECKED tra_error *tra_json_pieces_open(tra_json_pieces *pieces, tra_stream *stream,
                                            int64_t offset, size_t threads, size_t piece_bytes);

/* As tra_stream_read(). `pauses` is set where a run starts, since its text may not be needed; but
 * not within `least` bytes. */
TRA_CHECKED tra_error *tra_json_pieces_read(tra_json_pieces *pieces, char *into, size_t capacity,
                                            size_t least, size_t *size, bool *pauses);

/* The run of `current` that starts at this offset, or NULL. Offsets must not fall. */
const tra_json_run *tra_json_pieces_run_at(tra_json_pieces *pieces, int64_t offset);

void tra_json_pieces_close(tra_json_pieces *pieces);

#endif
