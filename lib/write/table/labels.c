/* A symbol is demangled. A signature that is too long loses its return type and parameters, then
 * its namespaces, then its end; any other text loses its middle. Texts that still read the same
 * then show the places where they differ, and failing that get a number. */
#include "write/table/labels.h"

#include "base/demangle.h"
#include "base/escape.h"
#include "base/text.h"
#include "write/table/cell.h"

#define GAP "..."

enum {
    MOST_MARKS = 4,
    NARROWEST_PIECE = 6,
};

/* What a label is cut from. Each tells apart texts that the one before it does not. */
enum form {
    BRIEF,
    DEMANGLED,
    AS_IT_IS
};

typedef struct tra_label {
    uint32_t text;   /* in the labels' texts, like the next */
    uint32_t source; /* what it is cut from */
    uint32_t width;
    uint32_t marks[MOST_MARKS]; /* places in the source that must show, in order */
    uint8_t mark_count, form;
    bool is_abridged; /* the source is itself only the gist */
} label;

/* By custom, a namespace is in lower case and a class is not. */
static void add_without_namespaces(tra_buffer *out, tra_text name)
{
    while (name.size) {
        if (tra_text_take_prefix(&name, TRA_TEXT("(anonymous namespace)::")))
            continue;
        size_t size = 0;
        bool is_lower = true;
        for (; size < name.size && tra_is_identifier_byte(name.data[size]); size++)
            is_lower &= name.data[size] < 'A' || name.data[size] > 'Z';
        tra_text word = {name.data, size ? size : 1};
        name = tra_text_after(name, word.size);
        if (!size || !is_lower || !tra_text_take_prefix(&name, TRA_TEXT("::")))
            tra_buffer_add_text(out, word);
    }
}

static void choose_source(tra_labels *labels, label *self, tra_text text)
{
    tra_buffer safe = {0}, scratch = {0};
    tra_escape_terminal(&safe, self->form == AS_IT_IS ? text : tra_demangle(&scratch, text));
    tra_text source = tra_buffer_text(&safe), name = tra_function_name(source);
    self->is_abridged =
        self->form == BRIEF && name.size < source.size && tra_display_width(source) > self->width;
    scratch.size = 0;
    if (self->is_abridged && tra_display_width(name) + strlen(GAP) > self->width) {
        add_without_namespaces(&scratch, name);
        name = tra_buffer_text(&scratch);
    }
    self->source = tra_pool_add(&labels->texts, self->is_abridged ? name : source);
    self->mark_count = 0;
    labels->texts.failed |= safe.failed || scratch.failed;
    tra_buffer_free(&safe);
    tra_buffer_free(&scratch);
}

/* From the start of the word that a mark is in, if that is near enough. */
static size_t piece_start(tra_text source, size_t mark, size_t width)
{
    size_t start = mark;
    while (start && mark - start < width / 2 && tra_is_letter_or_digit(source.data[start - 1]))
        start--;
    while (start < source.size && tra_continues_character(source.data[start]))
        start--;
    return start;
}

/* The start of the source, then a piece at each mark. */
static void add_pieces(tra_buffer *out, const label *self, tra_text source)
{
    size_t room = self->width - strlen(GAP), at = 0;
    for (size_t i = 0; i <= self->mark_count; i++) {
        size_t left = self->mark_count - i, gaps = left * strlen(GAP);
        size_t width = room > gaps ? (room - gaps) / (left + 1) : 0;
        size_t start = i ? piece_start(source, self->marks[i - 1], width) : 0;
        if (start > at + strlen(GAP)) {
            tra_buffer_add_string(out, GAP);
            room -= strlen(GAP);
            width = room > gaps ? (room - gaps) / (left + 1) : 0;
            at = start;
        }
        tra_text piece = tra_fitting_head(tra_text_after(source, at), width);
        tra_buffer_add_text(out, piece);
        room -= tra_display_width(piece);
        at += piece.size;
    }
    tra_buffer_add_string(out, at < source.size || self->is_abridged ? GAP : "");
}

/* `number` is 0, or what to end with. */
static void cut(tra_labels *labels, label *self, uint32_t number)
{
    tra_buffer out = {0}, ending = {0};
    tra_text source = tra_pool_text(&labels->texts, self->source);
    if (number)
        tra_buffer_format(&ending, " (%u)", number);
    label narrowed = *self;
    narrowed.width -= self->width > ending.size + NARROWEST_PIECE ? (uint32_t)ending.size : 0;
    while (narrowed.mark_count && narrowed.width < (narrowed.mark_count + 1U) * NARROWEST_PIECE)
        memmove(narrowed.marks, narrowed.marks + 1, --narrowed.mark_count * sizeof *narrowed.marks);
    if (narrowed.width > NARROWEST_PIECE &&
        (self->is_abridged || (narrowed.mark_count && tra_display_width(source) > narrowed.width)))
        add_pieces(&out, &narrowed, source);
    else
        tra_print_fitted(&out, source.data ? source : TRA_TEXT(""), narrowed.width);
    tra_buffer_add_text(&out, tra_buffer_text(&ending));
    self->text = tra_pool_add(&labels->texts, tra_buffer_text(&out));
    labels->texts.failed |= out.failed || ending.failed;
    tra_buffer_free(&out);
    tra_buffer_free(&ending);
}

bool tra_labels_add(tra_labels *labels, const tra_column *column, size_t width)
{
    label added = {.width = (uint32_t)width};
    choose_source(labels, &added, tra_column_text(column, labels->rows.count));
    cut(labels, &added, 0);
    return !labels->texts.failed && TRA_PUSH(&labels->rows, added);
}

/* The rows that share a label. */
typedef struct clash {
    uint32_t first;  /* row, plus 1 */
    uint32_t common; /* bytes with which all their sources begin */
    bool texts_differ, sources_differ;
} clash;

/* Per label. Free the result; NULL when out of memory. */
static clash *find_clashes(const tra_labels *labels, const tra_column *column)
{
    clash *clashes = labels->texts.failed
                         ? NULL
                         : calloc((size_t)tra_pool_count(&labels->texts) + 1, sizeof *clashes);
    for (uint32_t row = 0; clashes && row < labels->rows.count; row++) {
        const label *each = &labels->rows.items[row];
        clash *found = &clashes[each->text];
        tra_text source = tra_pool_text(&labels->texts, each->source);
        if (!found->first)
            *found = (clash){row + 1, (uint32_t)source.size};
        uint32_t other = labels->rows.items[found->first - 1].source, common = 0;
        tra_text first = tra_pool_text(&labels->texts, other);
        while (common < found->common && common < source.size && common < first.size &&
               source.data[common] == first.data[common])
            common++;
        found->common = common;
        found->sources_differ |= each->source != other;
        found->texts_differ |= source.size && column->ids[row] != column->ids[found->first - 1];
    }
    return clashes;
}

static void refine(tra_labels *labels, label *self, const clash *found, tra_text text)
{
    bool is_further = !self->mark_count || self->marks[self->mark_count - 1] < found->common;
    if (found->sources_differ && self->mark_count < MOST_MARKS && is_further) {
        self->marks[self->mark_count++] = found->common;
    } else if (!found->sources_differ && self->form < AS_IT_IS) {
        self->form++;
        choose_source(labels, self, text);
    }
    cut(labels, self, 0);
}

bool tra_labels_tell_apart(tra_labels *labels, const tra_column *column)
{
    tra_indexes numbers = {0}; /* per text of the column */
    uint32_t numbered = 0;
    bool has_clashes = true;
    for (int rounds = MOST_MARKS + AS_IT_IS; has_clashes && rounds >= 0; rounds--) {
        clash *clashes = find_clashes(labels, column);
        labels->texts.failed |=
            !clashes ||
            (!rounds && !TRA_EXTEND(&numbers, (size_t)tra_pool_count(&column->texts) + 1));
        has_clashes = false;
        for (size_t row = 0; clashes && !labels->texts.failed && row < labels->rows.count; row++) {
            label *each = &labels->rows.items[row];
            const clash *found = &clashes[each->text];
            has_clashes |= found->texts_differ;
            if (found->texts_differ && rounds) {
                refine(labels, each, found, tra_column_text(column, row));
            } else if (found->texts_differ) {
                uint32_t *number = &numbers.items[column->ids[row]];
                *number = *number ? *number : ++numbered;
                cut(labels, each, *number);
            }
        }
        free(clashes);
    }
    free(numbers.items);
    return !labels->texts.failed;
}

tra_text tra_label_at(const tra_labels *labels, size_t row)
{
    return tra_pool_text(&labels->texts, labels->rows.items[row].text);
}

void tra_labels_release(tra_labels *labels)
{
    tra_pool_free(&labels->texts);
    free(labels->rows.items);
}
