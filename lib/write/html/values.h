/* JSON values that are safe inside a script element, and exact in JavaScript. */
#ifndef TRA_WRITE_HTML_VALUES_H
#define TRA_WRITE_HTML_VALUES_H

#include "write/html/page.h"

/* Starts a member of an object. */
void tra_page_key(tra_page *page, const char *key);

/* Starts an array or object: the member `key`, or an element if that is NULL. */
void tra_page_open(tra_page *page, const char *key, char bracket);
void tra_page_close(tra_page *page, char bracket);

/* A number, or a string of digits if a double would round it. */
void tra_page_int(tra_page *page, tra_int128 value);

void tra_page_real(tra_page *page, double value);

void tra_page_string(tra_page *page, tra_text text);

/* The id of `text` among the page's strings, shortened if it is very long. */
void tra_page_text(tra_page *page, tra_text text);

/* The same for one of the trace's names. */
void tra_page_name(tra_page *page, uint32_t name);

/* A member whose value is an integer; nothing for TRA_NULL_INT. */
void tra_page_int_member(tra_page *page, const char *key, tra_int128 value);

/* A member whose value is one of the trace's names. */
void tra_page_name_member(tra_page *page, const char *key, uint32_t name);

#endif
