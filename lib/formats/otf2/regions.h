/* What a region's role and paradigm say about its spans. */
#ifndef TRA_FORMATS_OTF2_REGIONS_H
#define TRA_FORMATS_OTF2_REGIONS_H

#include "formats/otf2/archive.h"

/* Absent if the region has none. */
tra_text tra_otf2_region_name(const tra_otf2_archive *archive, const tra_otf2_region *region);

/* Gives MPI's paradigm to the regions that have its names but the user's paradigm, as EZTrace's do.
 */
void tra_otf2_find_mpi_regions(tra_otf2_archive *archive);

/* In lower case; absent if unknown. */
tra_text tra_otf2_paradigm_name(OTF2_Paradigm paradigm);

/* `category` is the event's attribute of that name, or absent. */
enum tra_kind tra_otf2_kind(const tra_otf2_region *region, bool is_on_accelerator,
                            tra_text category);

/* Appends those of region.role, region.paradigm, region.file and region.line that are known. */
void tra_otf2_add_region_arguments(tra_buffer *list, const tra_otf2_archive *archive,
                                   const tra_otf2_region *region);

#endif
