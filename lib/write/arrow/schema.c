#include "write/arrow/export.h"

/* The private data is one block: a table's children and the pointers to them, or a column's
 * dictionary and its name. */
static void release_schema(struct ArrowSchema *schema)
{
    for (int64_t i = 0; i < schema->n_children; i++)
        if (schema->children[i]->release)
            schema->children[i]->release(schema->children[i]);
    if (schema->dictionary && schema->dictionary->release)
        schema->dictionary->release(schema->dictionary);
    free(schema->private_data);
    schema->release = NULL;
}

static struct ArrowSchema field(const char *format, const char *name, int64_t flags)
{
    return (struct ArrowSchema){
        .format = format, .name = name, .flags = flags, .release = release_schema};
}

static bool describe_column(const tra_column *column, struct ArrowSchema *schema)
{
    static const char *const formats[] = {
        [TRA_TYPE_INT] = "l", [TRA_TYPE_REAL] = "g", [TRA_TYPE_TEXT] = "i"};
    enum tra_type type = tra_column_type(column);
    size_t name_size = strlen(column->spec.name) + 1;
    struct ArrowSchema *block = malloc(sizeof *block + name_size);
    if (!block)
        return false;
    *schema =
        field(formats[type], memcpy(block + 1, column->spec.name, name_size), ARROW_FLAG_NULLABLE);
    schema->private_data = block;
    if (type != TRA_TYPE_TEXT)
        return true;
    schema->dictionary = block;
    *schema->dictionary = field("U", "", ARROW_FLAG_NULLABLE);
    return true;
}

bool tra_arrow_describe_table(const tra_table *table, struct ArrowSchema *schema)
{
    size_t count = table->column_count;
    struct ArrowSchema *children = calloc(count, sizeof *children + sizeof *schema->children);
    *schema = field("+s", "", 0);
    schema->private_data = children;
    bool ok = children != NULL;
    if (ok)
        schema->children = (struct ArrowSchema **)(children + count);
    for (size_t i = 0; ok && i < count; i++) {
        schema->children[schema->n_children++] = &children[i];
        ok = describe_column(&table->columns[i], &children[i]);
    }
    if (!ok)
        release_schema(schema);
    return ok;
}
