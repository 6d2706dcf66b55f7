#include "formats/json/walker.h"

#include "base/text.h"

#include <stdio.h>

enum {
    /* The scanner can stop this far before the end for want of the bytes after it. */
    LOOKAHEAD = 8,
    /* The buffer grows this far for the scanner; larger records are streamed to yajl. */
    LARGEST_SCANNED = 64 << 20,
    /* Room for a key, and the punctuation and indentation around it. */
    LANDMARK_BYTES = 512,
};

tra_error *tra_json_walker_open(tra_json_walker *walker, tra_source *source,
                                const tra_json_section *root, const tra_options *options,
                                tra_diagnostics *diagnostics)
{
    *walker = (tra_json_walker){.section = root,
                                .diagnostics = diagnostics,
                                .is_at_value = true,
                                .may_scan = options->scanner != TRA_SCANNER_OFF &&
                                            options->max_depth >=
                                                TRA_SCANNER_DEPTH + TRA_JSON_LAYOUT_DEPTH};
    return tra_json_cursor_open(&walker->cursor, source, options);
}

void tra_json_walker_close(tra_json_walker *walker)
{
    tra_json_cursor_close(&walker->cursor);
    tra_buffer_free(&walker->respelled);
    free(walker->tree.items);
    *walker = (tra_json_walker){0};
}

static tra_place place_of(const tra_json_walker *self)
{
    return tra_at_offset(self->cursor.path, self->offset);
}

static tra_json_step finish(tra_json_walker *self, bool is_cut)
{
    const char *damage = tra_stream_damage(self->cursor.stream);
    if (is_cut || damage)
        tra_warn(self->diagnostics, damage ? TRA_DIAGNOSTIC_DAMAGED : TRA_DIAGNOSTIC_TRUNCATED,
                 place_of(self), "%s; the records before this point were read",
                 damage ? damage : "the JSON is cut short");
    return TRA_JSON_DONE;
}

/* Starts the search for a place to go on, `sound_size` bytes further. */
static tra_json_step lose_place(tra_json_walker *self, size_t sound_size, const char *cause)
{
    tra_warn(self->diagnostics, TRA_DIAGNOSTIC_DAMAGED, place_of(self),
             "invalid JSON (%s); skipped to the next record", cause ? cause : "a syntax error");
    self->cursor.at += sound_size;
    self->is_lost = true;
    self->is_at_value = false;
    return TRA_JSON_NOTHING;
}

/* Whether the text starts with this key in quotes, a colon and, if asked, a bracket. */
static bool starts_member(tra_text text, tra_text key, bool needs_bracket)
{
    const char *end = text.data + text.size;
    if (!tra_text_take_prefix(&text, TRA_TEXT("\"")) || !tra_text_take_prefix(&text, key) ||
        !tra_text_take_prefix(&text, TRA_TEXT("\"")))
        return false;
    const char *at = tra_skip_json_space(text.data, end);
    if (at == end || *at != ':')
        return false;
    at = tra_skip_json_space(at + 1, end);
    return !needs_bracket || (at < end && (*at | 0x20) == '{');
}

/* For text that starts with a comma or a closing brace: whether a record follows that byte. */
static bool precedes_record(const tra_json_walker *self, tra_text text)
{
    const char *end = text.data + text.size, *at = tra_skip_json_space(text.data + 1, end);
    if (!self->first_key[0] || !self->levels[self->depth - 1].is_array || at == end || *at != '{')
        return false;
    at = tra_skip_json_space(at + 1, end);
    return starts_member((tra_text){at, (size_t)(end - at)}, tra_text_of(self->first_key), false);
}

/* The depth of the innermost open object whose layout names the member at `text`, or 0. */
static size_t depth_of_member(const tra_json_walker *self, tra_text text)
{
    for (size_t depth = self->depth; depth > 0; depth--) {
        const tra_json_level *level = &self->levels[depth - 1];
        for (const tra_json_section *member = level->section->members;
             !level->is_array && member->key; member++)
            if (starts_member(text, tra_text_of(member->key), true))
                return depth;
    }
    return 0;
}

/* Goes over one buffer at most, so that work can be cancelled. */
static tra_error *search(tra_json_walker *self, tra_json_step *step)
{
    tra_json_cursor *cursor = &self->cursor;
    TRA_TRY(tra_json_look_ahead(cursor, (size_t)2 * LANDMARK_BYTES));
    const char *last = cursor->has_ended ? cursor->end : cursor->end - LANDMARK_BYTES;
    for (; self->is_lost && cursor->at < last; cursor->at += self->is_lost) {
        tra_text text = {cursor->at, (size_t)tra_min(cursor->end - cursor->at, LANDMARK_BYTES)};
        size_t depth = *cursor->at == '"' ? depth_of_member(self, text) : 0;
        if (depth == 0 && (*cursor->at == ',' || *cursor->at == '}') &&
            precedes_record(self, text)) {
            depth = self->depth;
            cursor->at++;
        }
        if (depth) {
            self->depth = depth;
            self->levels[depth - 1].has_item = self->is_lost = false;
        }
    }
    *step = self->is_lost && cursor->has_ended ? finish(self, false) : TRA_JSON_NOTHING;
    return NULL;
}

/* True if the value is whole. */
static bool judge(tra_json_walker *self, const tra_json_outcome *outcome, tra_json_step *step)
{
    if (outcome->verdict == TRA_JSON_UNFINISHED)
        *step = finish(self, true);
    else if (outcome->verdict == TRA_JSON_BROKEN)
        *step = lose_place(self, self->cursor.at < self->cursor.end, outcome->cause);
    else if (outcome->cause)
        tra_warn(self->diagnostics, TRA_DIAGNOSTIC_MENDED, place_of(self),
                 "invalid JSON (%s) was mended", outcome->cause);
    return outcome->verdict == TRA_JSON_WHOLE;
}

static tra_error *scan_record(tra_json_walker *self, bool *is_scanned)
{
    tra_json_cursor *cursor = &self->cursor;
    int64_t longest = tra_min(cursor->options->max_string, LARGEST_SCANNED);
    for (;;) {
        const char *at = cursor->at;
        bool is_whole = tra_scan_tree(&at, cursor->scratch, &self->tree);
        bool may_go_on = cursor->end - at < LOOKAHEAD;
        /* A quote or a word straight after a scalar shows that it has not really ended. */
        *is_scanned =
            is_whole && at - cursor->at <= longest &&
            (self->tree.items[0].type == TRA_JSON_NESTED ||
             (!may_go_on && (*at == ',' || (*at | 0x20) == '}' || tra_is_json_space(*at))));
        if (TRA_LIKELY(*is_scanned))
            cursor->at = at;
        if (*is_scanned || !may_go_on || cursor->has_ended || cursor->end - cursor->at > longest)
            return NULL;
        TRA_TRY(tra_json_refill(cursor));
    }
}

/* What the scanner declines goes to yajl, whose plain respelling of it is then scanned. */
static tra_error *parse_record(tra_json_walker *self, tra_json_step *step)
{
    tra_json_outcome outcome;
    TRA_TRY(tra_json_read_value(&self->cursor, NULL, (int64_t)self->depth, &outcome));
    if (!judge(self, &outcome, step))
        return NULL;
    tra_json_value value = self->cursor.parser.value;
    tra_buffer *text = &self->respelled;
    text->size = 0;
    tra_buffer_add_text(text, value.text);
    /* The padding, and then the scratch. */
    tra_buffer_repeat(text, 0, TRA_SCANNER_PADDING + value.text.size + sizeof(uint64_t));
    if (text->failed || !TRA_RESERVE(&self->tree, value.text.size / 2 + 2))
        return tra_error_memory();
    const char *at = text->data;
    if (value.type != TRA_JSON_NESTED) {
        self->tree.items[0] = (tra_json_node){.text = value.text, .type = value.type, .size = 1};
    } else if (!tra_scan_tree(&at, text->data + value.text.size + TRA_SCANNER_PADDING,
                              &self->tree)) {
        tra_warn(self->diagnostics, TRA_DIAGNOSTIC_BAD_EVENT, place_of(self),
                 "skipped a record that is nested over %d deep, or is too long", TRA_SCANNER_DEPTH);
        *step = TRA_JSON_NOTHING;
    }
    return NULL;
}

static void keep_key(char kept[TRA_JSON_KEPT_KEY_BYTES], tra_text key)
{
    key = tra_text_head(key, TRA_JSON_KEPT_KEY_BYTES - 1);
    snprintf(kept, TRA_JSON_KEPT_KEY_BYTES, "%.*s", (int)key.size, key.size ? key.data : "");
}

/* So that even the first record can be got over. */
static tra_error *learn_first_key(tra_json_walker *self)
{
    tra_json_cursor *cursor = &self->cursor;
    TRA_TRY(tra_json_look_ahead(cursor, LANDMARK_BYTES));
    const char *at = tra_skip_json_space(cursor->at + 1, cursor->end);
    const char *end = *at == '"' ? memchr(at + 1, '"', (size_t)(cursor->end - at - 1)) : NULL;
    if (end)
        keep_key(self->first_key, (tra_text){at + 1, (size_t)(end - at - 1)});
    return NULL;
}

static tra_error *read_value(tra_json_walker *self, tra_json_step *step)
{
    tra_json_cursor *cursor = &self->cursor;
    bool is_element = self->depth && self->levels[self->depth - 1].is_array;
    bool is_array = *cursor->at == '[' && !is_element;
    self->is_at_value = false;
    if (is_array || (*cursor->at == '{' && self->section->members)) {
        cursor->at++;
        self->levels[self->depth++] = (tra_json_level){self->section, is_array, false};
        self->first_key[0] = 0;
        *step = is_array ? TRA_JSON_NOTHING : TRA_JSON_OBJECT;
        return NULL;
    }
    if (TRA_UNLIKELY(!self->first_key[0]) && is_element && *cursor->at == '{')
        TRA_TRY(learn_first_key(self));
    bool is_scanned = false;
    if (self->may_scan)
        TRA_TRY(scan_record(self, &is_scanned));
    *step = TRA_JSON_RECORD;
    if (TRA_UNLIKELY(!is_scanned))
        return parse_record(self, step);
    /* The first record's own may have been damaged. */
    if (is_element && self->tree.items[0].size > 1 && self->levels[self->depth - 1].has_item &&
        TRA_UNLIKELY(!tra_text_equals(self->tree.items[1].key, tra_text_of(self->first_key))))
        keep_key(self->first_key, self->tree.items[1].key);
    return NULL;
}

static tra_error *read_key(tra_json_walker *self, const tra_json_level *level, tra_json_step *step)
{
    tra_json_cursor *cursor = &self->cursor;
    if (*cursor->at != '"') {
        *step = lose_place(self, 0, "expected a key");
        return NULL;
    }
    tra_json_outcome outcome;
    TRA_TRY(tra_json_read_key(cursor, &outcome));
    if (!judge(self, &outcome, step))
        return NULL;
    tra_text key = cursor->parser.value.text;
    keep_key(self->key, key);
    self->section = level->section->members;
    while (self->section->key && !tra_text_equals(key, tra_text_of(self->section->key)))
        self->section++;
    TRA_TRY(tra_json_skip_space(cursor));
    self->is_at_value = *cursor->at == ':';
    *step = self->is_at_value           ? TRA_JSON_SECTION
            : cursor->at == cursor->end ? finish(self, true)
                                        : lose_place(self, 0, "expected a colon");
    cursor->at += self->is_at_value;
    return NULL;
}

static tra_json_step finish_root(tra_json_walker *self)
{
    if (self->cursor.at < self->cursor.end)
        tra_warn(self->diagnostics, TRA_DIAGNOSTIC_DAMAGED, place_of(self),
                 "there is more after the end of the JSON, which is not read");
    return finish(self, false);
}

static tra_error *skip_space(tra_json_walker *self)
{
    if (TRA_UNLIKELY((unsigned char)*self->cursor.at <= ' '))
        TRA_TRY(tra_json_skip_space(&self->cursor));
    self->offset = tra_json_offset(&self->cursor);
    return NULL;
}

tra_error *tra_json_walker_next(tra_json_walker *walker, tra_json_step *step)
{
    tra_json_cursor *cursor = &walker->cursor;
    if (TRA_UNLIKELY(walker->is_lost && walker->depth))
        return search(walker, step);
    TRA_TRY(skip_space(walker));
    *step = TRA_JSON_NOTHING;
    if (TRA_UNLIKELY(walker->depth == 0 && !walker->is_at_value)) {
        *step = finish_root(walker);
        return NULL;
    }
    tra_json_level *level = walker->is_at_value ? NULL : &walker->levels[walker->depth - 1];
    bool has_comma = level && level->has_item && *cursor->at == ',';
    if (has_comma) {
        cursor->at++;
        TRA_TRY(skip_space(walker));
    }
    if (TRA_UNLIKELY(cursor->at == cursor->end)) {
        *step = finish(walker, true);
    } else if (!level) {
        return read_value(walker, step);
    } else if (*cursor->at == (level->is_array ? ']' : '}')) {
        cursor->at++;
        walker->depth--;
    } else if (level->has_item && !has_comma && *cursor->at != (level->is_array ? '{' : '"')) {
        *step = lose_place(walker, 0, "expected a comma");
    } else {
        if (TRA_UNLIKELY(level->has_item && !has_comma))
            judge(walker, &(tra_json_outcome){TRA_JSON_WHOLE, "a missing comma", 0, 0}, step);
        level->has_item = true;
        walker->section = level->section;
        return level->is_array ? read_value(walker, step) : read_key(walker, level, step);
    }
    return NULL;
}
