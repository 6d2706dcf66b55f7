/* Where a location ran: its name, process, rank, host and GPU. */
#ifndef TRA_FORMATS_OTF2_PLACES_H
#define TRA_FORMATS_OTF2_PLACES_H

#include "formats/otf2/archive.h"

/* Sets the `device` of accelerator locations and their groups. */
void tra_otf2_number_devices(tra_otf2_archive *archive);

/* Sets the `rank` of the groups that hold one of MPI's locations. */
void tra_otf2_rank_groups(tra_otf2_archive *archive);

/* Adds the location's name, or one made from its id. */
void tra_otf2_print_location(tra_buffer *out, const tra_otf2_archive *archive,
                             const tra_otf2_location *location);

/* Absent if unknown. */
tra_text tra_otf2_process_name(const tra_otf2_archive *archive, const tra_otf2_location *location);

/* The location's track, with its names interned in `trace`, ready to be pushed. */
tra_track tra_otf2_track(const tra_otf2_archive *archive, const tra_otf2_location *location,
                         const tra_options *options, tra_trace *trace);

#endif
