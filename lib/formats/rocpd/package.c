#include "formats/rocpd/package.h"

#include "base/paths.h"
#include "base/source.h"
#include "base/text.h"

#include <glob.h>
#include <yaml.h>

enum {
    /* libyaml takes quadratic time over nested brackets. */
    LARGEST_INDEX = 1 << 20,
    MOST_BRACKETS = 4096,
};

static tra_text text_of(const yaml_node_t *node)
{
    return node && node->type == YAML_SCALAR_NODE
               ? (tra_text){(const char *)node->data.scalar.value, node->data.scalar.length}
               : TRA_NO_TEXT;
}

static yaml_node_t *find_member(yaml_document_t *document, const yaml_node_t *map, const char *key)
{
    if (!map || map->type != YAML_MAPPING_NODE)
        return NULL;
    for (const yaml_node_pair_t *pair = map->data.mapping.pairs.start;
         pair < map->data.mapping.pairs.top; pair++)
        if (tra_text_equals(text_of(yaml_document_get_node(document, pair->key)), tra_text_of(key)))
            return yaml_document_get_node(document, pair->value);
    return NULL;
}

/* A relative path starts at the index's folder. */
static tra_error *add_paths(const char *index, tra_text listed, tra_pool *paths)
{
    if (!listed.size)
        return tra_error_new(TRA_ERROR_FORMAT, tra_in_file(index), "'files' must list paths");
    tra_buffer pattern = {0};
    size_t folder =
        listed.data[0] == '/' ? 0 : strlen(index) - tra_path_base(tra_text_of(index)).size;
    bool has_wildcard = strpbrk(listed.data, "*?[") != NULL;
    for (size_t i = 0; i < folder; i++) {
        if (has_wildcard && strchr("*?[\\", index[i]))
            tra_buffer_add_byte(&pattern, '\\');
        tra_buffer_add_byte(&pattern, index[i]);
    }
    tra_buffer_add_text(&pattern, listed);
    glob_t found = {0};
    int status = has_wildcard ? glob(tra_buffer_string(&pattern), 0, NULL, &found) : GLOB_NOMATCH;
    for (size_t i = 0; i < found.gl_pathc; i++)
        tra_pool_add(paths, tra_text_of(found.gl_pathv[i]));
    if (status)
        tra_pool_add(paths, tra_buffer_text(&pattern));
    bool failed = pattern.failed || paths->failed || status == GLOB_NOSPACE;
    globfree(&found);
    tra_buffer_free(&pattern);
    return failed ? tra_error_memory() : NULL;
}

static tra_error *list_files(const char *path, yaml_document_t *document, tra_pool *paths)
{
    const yaml_node_t *node = yaml_document_get_root_node(document);
    node = find_member(document, node, "rocprofiler-sdk");
    node = find_member(document, find_member(document, node, "rocpd"), "files");
    if (node && node->type != YAML_SEQUENCE_NODE)
        return add_paths(path, text_of(node), paths);
    if (!node || node->data.sequence.items.start == node->data.sequence.items.top)
        return tra_error_new(TRA_ERROR_FORMAT, tra_in_file(path),
                             "not a trace, and not the index of a rocpd package, which lists its "
                             "databases under rocprofiler-sdk, rocpd, files");
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++)
        TRA_TRY(add_paths(path, text_of(yaml_document_get_node(document, *item)), paths));
    return NULL;
}

static tra_error *parse(const char *path, tra_text text, tra_pool *paths)
{
    size_t brackets = 0;
    for (size_t i = 0; i < text.size; i++)
        brackets += text.data[i] == '[' || text.data[i] == '{';
    if (text.size > LARGEST_INDEX || brackets > MOST_BRACKETS)
        return tra_error_new(
            TRA_ERROR_LIMIT, tra_in_file(path),
            "the index of a rocpd package may have at most %d bytes and %d brackets", LARGEST_INDEX,
            MOST_BRACKETS);
    yaml_parser_t parser;
    yaml_document_t document;
    if (!yaml_parser_initialize(&parser))
        return tra_error_memory();
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.data, text.size);
    tra_error *error;
    if (yaml_parser_load(&parser, &document)) {
        error = list_files(path, &document, paths);
        yaml_document_delete(&document);
    } else {
        error = parser.problem
                    ? tra_error_new(TRA_ERROR_FORMAT,
                                    tra_at_line(path, (int64_t)parser.problem_mark.line + 1),
                                    "this is not valid YAML: %s", parser.problem)
                    : tra_error_memory();
    }
    yaml_parser_delete(&parser);
    return error;
}

tra_error *tra_rocpd_read_index(const char *path, tra_pool *paths)
{
    tra_source *source = tra_source_from_file(path, &(tra_file_status){0});
    char *bytes = malloc(LARGEST_INDEX + 1);
    size_t size = 0;
    bool is_gzip;
    tra_error *error = source && bytes
                           ? tra_source_peek(source, bytes, LARGEST_INDEX + 1, &size, &is_gzip)
                           : tra_error_memory();
    if (!error)
        error = parse(path, (tra_text){bytes, size}, paths);
    free(bytes);
    tra_source_release(source);
    return error;
}
