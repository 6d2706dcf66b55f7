#include "formats/csv/container.h"

#include "base/text.h"

enum {
    MOST_TITLE_LINES = 32,
    FEWEST_NAMES = 3
};

/* Takes a cell off the line. Absent text unless it could be a column's name. */
static tra_text take_name(tra_text *line, char delimiter)
{
    tra_text name = tra_text_trim(tra_text_take_until(line, delimiter));
    if (tra_text_take_prefix(&name, TRA_TEXT("\"")) && !tra_text_take_suffix(&name, TRA_TEXT("\"")))
        return TRA_NO_TEXT;
    name = tra_text_trim(name);
    for (size_t i = 0; i < name.size; i++) {
        char byte = name.data[i];
        if (!tra_is_letter(byte) &&
            !(i && (tra_is_digit(byte) || byte == '_' || byte == ' ' || byte == '-')))
            return TRA_NO_TEXT;
    }
    return name.size ? name : TRA_NO_TEXT;
}

/* The header is the first of the lines that hold the most names. Absent text if there is none. */
static tra_text locate_header(tra_text head, tra_csv_header *header)
{
    tra_text found = TRA_NO_TEXT;
    size_t most = FEWEST_NAMES - 1;
    for (int64_t number = 1; head.data && number <= MOST_TITLE_LINES; number++) {
        tra_text after = tra_text_take_until(&head, '\n'), line = tra_text_take_until(&after, '\r');
        if (line.size && memchr(line.data, 0, line.size))
            break;
        for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
            size_t names = 0;
            for (tra_text rest = line; rest.data;)
                names += take_name(&rest, *delimiter).data != NULL;
            if (names > most) {
                most = names;
                found = line;
                header->line = number;
                header->has_bare_returns = tra_text_trim(after).size > 0;
                header->delimiter = *delimiter;
            }
        }
    }
    return found;
}

static bool recognize(tra_text head)
{
    return locate_header(head, &(tra_csv_header){0}).data != NULL;
}

static tra_error *read_header(tra_file *file, tra_text head)
{
    tra_csv_header *header = file->contents = calloc(1, sizeof *header);
    if (!header)
        return tra_error_memory();
    for (tra_text rest = locate_header(head, header); rest.data; header->columns++) {
        tra_text name = take_name(&rest, header->delimiter);
        char plain[TRA_HEAD_BYTES];
        for (size_t i = 0; i < name.size; i++)
            plain[i] = (char)(tra_is_letter_or_digit(name.data[i]) ? name.data[i] | 0x20 : '_');
        if (name.size &&
            tra_pool_add(&header->names, (tra_text){plain, name.size}) > header->places.count &&
            !TRA_PUSH(&header->places, (uint32_t)header->columns))
            return tra_error_memory();
    }
    return header->names.failed ? tra_error_memory() : NULL;
}

static tra_error *list_names(tra_file *file, tra_text head, tra_pool *names)
{
    TRA_TRY(read_header(file, head));
    const tra_csv_header *header = file->contents;
    return tra_pool_import_all(names, &header->names) ? NULL : tra_error_memory();
}

tra_error *tra_csv_find_header(tra_file *file)
{
    char bytes[TRA_HEAD_BYTES];
    tra_text head = {bytes, 0};
    file->container = &tra_csv_container;
    TRA_TRY(tra_source_peek(file->source, bytes, sizeof bytes, &head.size, &file->is_gzip));
    return read_header(file, tra_text_without_bom(head));
}

uint32_t tra_csv_column(const tra_csv_header *header, const char *name)
{
    uint32_t id = tra_pool_find(&header->names, tra_text_of(name));
    return id ? header->places.items[id - 1] : TRA_NONE;
}

static void close_header(void *contents)
{
    tra_csv_header *header = contents;
    tra_pool_free(&header->names);
    free(header->places.items);
    free(header);
}

const tra_container tra_csv_container = {
    .recognize = recognize, .list_names = list_names, .close = close_header};
