/* JSON for tests is written with apostrophes for quotes, to keep it readable. */
#ifndef TRA_TESTS_FORMATS_JSON_FIXTURES_H
#define TRA_TESTS_FORMATS_JSON_FIXTURES_H

#include "base/buffer.h"
#include "support/support.h"

static inline char *json(const char *text)
{
    char *copy = printed("%s", text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

static inline const char *repeated(const char *before, const char *piece, size_t times,
                                   const char *after)
{
    tra_buffer text = {0};
    tra_buffer_add_string(&text, before);
    while (times--)
        tra_buffer_add_string(&text, piece);
    tra_buffer_add_string(&text, after);
    const char *result = json(tra_buffer_string(&text));
    tra_buffer_free(&text);
    return result;
}

#define SCANNERS                                                                                   \
    {                                                                                              \
        "scanner=auto", "scanner=portable", "scanner=off"                                          \
    }

static inline tra_input *input_of_json(const char *text)
{
    return input_of_text(json(text));
}

static inline const char *spans_in(tra_input *input, const char *columns)
{
    return cells(table_from(tra_input_list_events, input, NULL), columns);
}

/* As Clang 19 writes: children first, Source as pairs, totals, then names and the origin. */
#define CLANG_EVENTS                                                                               \
    "[{'pid':7,'tid':7,'ts':12,'cat':'Source','ph':'b','id':0,'name':'Source','args':{'detail':'"  \
    "b.h'}},"                                                                                      \
    "{'pid':7,'tid':7,'ts':18,'cat':'Source','ph':'e','id':0,'name':'Source'},"                    \
    "{'pid':7,'tid':7,'ts':10,'cat':'Source','ph':'b','id':0,'name':'Source','args':{'detail':'C:" \
    "\\\\a.h'}},"                                                                                  \
    "{'pid':7,'tid':7,'ts':25,'cat':'Source','ph':'e','id':0,'name':'Source'},"                    \
    "{'pid':7,'tid':7,'ph':'X','ts':20,'dur':10,'name':'InstantiateClass','args':{'detail':'R<1>'" \
    ",'line':4}},"                                                                                 \
    "{'pid':7,'tid':7,'ph':'X','ts':20,'dur':10,'name':'InstantiateClass','args':{'detail':'R<"    \
    "\\u00e9>'}},"                                                                                 \
    "{'pid':7,'tid':7,'ph':'X','ts':90,'dur':11,'name':'Backend'},"                                \
    "{'pid':7,'tid':7,'ph':'X','ts':0,'dur':100,'name':'ExecuteCompiler'},"                        \
    "{'pid':7,'tid':8,'ph':'X','ts':0,'dur':10,'name':'Total "                                     \
    "InstantiateClass','args':{'count':1,'avg ms':0}},"                                            \
    "{'cat':'','pid':7,'tid':7,'ts':0,'ph':'M','name':'process_name','args':{'name':'clang'}},"    \
    "{'cat':'','pid':7,'tid':7,'ts':0,'ph':'M','name':'thread_name','args':{'name':'cc1'}}]"
#define CLANG_TRACE "{'traceEvents':" CLANG_EVENTS ",'beginningOfTime':1700000000000000}"

#endif
