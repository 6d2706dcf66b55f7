#include "link/hanging.h"

#define ON_PATH TRA_NONE

typedef struct hanging {
    tra_caller *callers;
    uint32_t *parents; /* on their own tracks */
    uint32_t *levels;  /* a span's depth plus 1; 0 until it is known; or ON_PATH */
    tra_indexes path;
} hanging;

static void find_parents(hanging *self, const tra_trace *trace)
{
    const tra_span *spans = trace->spans.items;
    for (uint32_t i = 0; i < trace->spans.count; i++) {
        uint32_t parent = spans[i].depth ? i - 1 : TRA_NONE;
        while (parent != TRA_NONE && spans[parent].depth >= spans[i].depth)
            parent = self->parents[parent];
        self->callers[i].span = self->parents[i] = parent;
    }
}

static void unhang(hanging *self, uint32_t span)
{
    self->callers[span] = (tra_caller){self->parents[span], false};
}

/* The path has come back to itself. Parents alone make no circle, so one of its edges does. */
static void open_circle(hanging *self)
{
    while (!self->callers[TRA_LAST(&self->path)].is_tail)
        self->levels[self->path.items[--self->path.count]] = 0;
    unhang(self, TRA_LAST(&self->path));
}

/* Climbs to a span whose level is known, and gives levels on the way back. */
static bool settle(hanging *self, uint32_t first, uint32_t most_depth)
{
    self->levels[first] = ON_PATH;
    if (!TRA_PUSH(&self->path, first))
        return false;
    while (self->path.count) {
        uint32_t span = TRA_LAST(&self->path), above = self->callers[span].span;
        uint32_t level = above == TRA_NONE ? 0 : self->levels[above];
        if (above != TRA_NONE && !level) {
            self->levels[above] = ON_PATH;
            if (!TRA_PUSH(&self->path, above))
                return false;
        } else if (level == ON_PATH) {
            open_circle(self);
        } else if (self->callers[span].is_tail && level > most_depth) {
            unhang(self, span);
        } else {
            self->levels[span] = level + 1;
            self->path.count--;
        }
    }
    return true;
}

tra_caller *tra_find_callers(const tra_trace *trace, uint32_t kinds, uint32_t most_depth)
{
    size_t count = trace->spans.count;
    hanging self = {calloc(count + 1, sizeof *self.callers), calloc(count + 1, sizeof(uint32_t)),
                    calloc(count + 1, sizeof(uint32_t))};
    bool ok = self.callers && self.parents && self.levels;
    if (ok)
        find_parents(&self, trace);
    for (size_t i = 0; ok && i < trace->edges.count; i++) {
        const tra_edge *edge = &trace->edges.items[i];
        if ((kinds & TRA_EDGE_BIT(edge->kind)) && !self.callers[edge->to].is_tail)
            self.callers[edge->to] = (tra_caller){edge->from, true};
    }
    for (uint32_t i = 0; ok && i < count; i++)
        ok = self.levels[i] || settle(&self, i, most_depth);
    free(self.parents);
    free(self.levels);
    free(self.path.items);
    if (ok)
        return self.callers;
    free(self.callers);
    return NULL;
}
