/* Making a trace's bytes safe for where they are going. Invalid UTF-8 becomes U+FFFD in all. */
#ifndef TRA_BASE_ESCAPE_H
#define TRA_BASE_ESCAPE_H

#include "base/buffer.h"
#include "base/error.h"

/* The length of the valid UTF-8 character that starts `text`, or 0. */
size_t tra_utf8_character_size(tra_text text);

bool tra_utf8_is_valid(tra_text text);

void tra_escape_utf8(tra_buffer *out, tra_text text);

/* A JSON string, with its quotes. */
void tra_escape_json(tra_buffer *out, tra_text text);

/* The same without a "<", so that nothing can end a script element or open a comment in it. `text`
 * must not lie in `scratch`. */
void tra_escape_script_json(tra_buffer *out, tra_buffer *scratch, tra_text text);

/* These take one line that is safe for a terminal, and write GitHub's Markdown. Plain words could
 * still mention a person or become a link, so a trace's names go as code. */
void tra_escape_markdown(tra_buffer *out, tra_text words);
void tra_escape_markdown_code(tra_buffer *out, tra_text text, bool is_in_table);

/* Spells out control characters, which could drive a terminal or reorder what it shows. */
void tra_escape_terminal(tra_buffer *out, tra_text text);

/* The same for a name, cut to `longest` bytes and "..." if it has more; 0 keeps it whole. */
void tra_escape_name(tra_buffer *out, tra_text name, size_t longest);

/* Folded stacks have no quoting, so this replaces what would split a frame or a line among the
 * bytes from `first` on. It changes no others, valid or not. */
void tra_escape_frame(tra_buffer *out, size_t first);

/* "PATH: ", "PATH:LINE: " or "PATH: byte N: ", to start a message; nothing without a path. */
void tra_escape_place(tra_buffer *out, tra_place place);

#endif
