#include "analyze/mpi/profile.h"

static inline void put(tra_buffer *packed, uint32_t name, bool is_in_mpi, uint64_t length)
{
    if (!tra_buffer_reserve(packed, 2 * (size_t)TRA_LONGEST_VARINT))
        return;
    char *at = tra_varint_put(packed->data + packed->size, (uint64_t)name << 1 | is_in_mpi);
    packed->size = (size_t)(tra_varint_put(at, length) - packed->data);
}

static inline void put_sums(tra_profiles *self)
{
    for (size_t i = 0; i < self->summed.count; i++) {
        uint32_t name = self->summed.items[i];
        put(&self->packed, name, false, self->sums.items[name]);
        self->sums.items[name] = 0;
    }
    self->summed.count = 0;
}

tra_profile tra_profiles_begin(tra_profiles *profiles, int64_t start, const tra_window *window,
                               bool keeps_gaps)
{
    profiles->window = window;
    profiles->keeps_gaps = keeps_gaps;
    profiles->now = start;
    return (tra_profile){profiles->packed.size, profiles->packed.size, start};
}

static TRA_ALWAYS_INLINE void add(tra_profiles *self, tra_stretch stretch)
{
    uint64_t length = (uint64_t)stretch.end - (uint64_t)stretch.start;
    bool keeps_place = stretch.is_in_mpi || (self->keeps_gaps && !stretch.name);
    if (self->window) {
        uint64_t inside = (uint64_t)tra_window_share(self->window, stretch.start, stretch.end);
        keeps_place |= inside != (self->is_in_window ? length : 0);
        self->is_in_window = inside && tra_window_share(self->window, stretch.end - 1, stretch.end);
    }
    if (keeps_place) {
        put_sums(self);
        put(&self->packed, stretch.name, stretch.is_in_mpi, length);
    } else if (TRA_EXTEND_AHEAD(&self->sums, (size_t)stretch.name + 1) &&
               (self->sums.items[stretch.name] || TRA_PUSH(&self->summed, stretch.name))) {
        self->sums.items[stretch.name] += length;
    } else {
        self->packed.failed = true;
    }
}

void tra_profiles_add(tra_profiles *profiles, int64_t start, int64_t end, uint32_t name,
                      bool is_in_mpi)
{
    tra_stretch stretch = {start, end, name, is_in_mpi};
    if (stretch.start > profiles->now)
        add(profiles, (tra_stretch){profiles->now, stretch.start});
    add(profiles, stretch);
    profiles->now = stretch.end;
}

void tra_profiles_end(tra_profiles *profiles, tra_profile *profile)
{
    put_sums(profiles);
    profile->end = profiles->packed.size;
}

void tra_profiles_release(tra_profiles *profiles)
{
    tra_buffer_free(&profiles->packed);
    free(profiles->sums.items);
    free(profiles->summed.items);
}
