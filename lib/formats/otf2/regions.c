#include "formats/otf2/regions.h"

#include "model/arguments.h"

/* Both lists are in the order of OTF2's numbers, which start with "unknown". */
/* clang-format off */
static const char *const roles[] = {
    NULL, "function", "wrapper", "loop", "code", "parallel", "sections", "section", "workshare",
    "single", "single_sblock", "master", "critical", "critical_sblock", "atomic", "barrier",
    "implicit_barrier", "flush", "ordered", "ordered_sblock", "task", "task_create", "task_wait",
    "coll_one2all", "coll_all2one", "coll_all2all", "coll_other", "file_io", "point2point", "rma",
    "data_transfer", "artificial", "thread_create", "thread_wait", "task_untied", "allocate",
    "deallocate", "reallocate", "file_io_metadata", NULL, "kernel",
};

static const char *const paradigms[] = {
    NULL, "user", "compiler", "openmp", "mpi", "cuda", "measurement_system", "pthread", "hmpp",
    "ompss", "hardware", "gaspi", "upc", "shmem", "winthread", "qtthread", "acethread", "tbbthread",
    "openacc", "opencl", "mtapi", "sampling", NULL /* none */, "hip", "kokkos",
};
/* clang-format on */

/* Two roles are newer than OTF2 3.0. */
_Static_assert(TRA_COUNT(roles) == OTF2_REGION_ROLE_FILE_IO_METADATA + 1 + 2, "a role is missing");
_Static_assert(TRA_COUNT(paradigms) == OTF2_PARADIGM_KOKKOS + 1, "a paradigm is missing");

tra_text tra_otf2_region_name(const tra_otf2_archive *archive, const tra_otf2_region *region)
{
    tra_text name = tra_otf2_string(archive, region->name);
    tra_text canonical = tra_otf2_name(archive, region->canonical_name);
    return name.size || !canonical.data ? name : canonical;
}

void tra_otf2_find_mpi_regions(tra_otf2_archive *archive)
{
    for (size_t i = 0; i < archive->regions.count; i++) {
        tra_otf2_region *region = &archive->regions.items[i];
        if (region->paradigm <= OTF2_PARADIGM_USER &&
            tra_text_starts_with(tra_otf2_region_name(archive, region), TRA_TEXT("MPI_")))
            region->paradigm = OTF2_PARADIGM_MPI;
    }
}

tra_text tra_otf2_paradigm_name(OTF2_Paradigm paradigm)
{
    return tra_text_of(paradigm < TRA_COUNT(paradigms) ? paradigms[paradigm] : NULL);
}

static bool kind_of_category(tra_text category, enum tra_kind *kind)
{
    static const struct {
        const char *prefix;
        enum tra_kind kind;
    } known[] = {
        {"kernel_dispatch", TRA_KIND_KERNEL},
        {"memory_copy", TRA_KIND_COPY},
        {"marker", TRA_KIND_MARKER},
        {"memory_alloc", TRA_KIND_REGION},
        {"scratch_memory", TRA_KIND_REGION},
        {"hip_event", TRA_KIND_REGION},
        {"kfd_", TRA_KIND_REGION},
    };
    for (size_t i = 0; category.size && i < TRA_COUNT(known); i++) {
        if (tra_text_starts_with(category, tra_text_of(known[i].prefix))) {
            *kind = known[i].kind;
            return true;
        }
    }
    return false;
}

enum tra_kind tra_otf2_kind(const tra_otf2_region *region, bool is_on_accelerator,
                            tra_text category)
{
    enum tra_kind kind;
    if (kind_of_category(category, &kind))
        return kind;
    enum tra_kind work = is_on_accelerator ? TRA_KIND_KERNEL : TRA_KIND_REGION;
    switch (region->role) {
    case OTF2_REGION_ROLE_DATA_TRANSFER:
    case OTF2_REGION_ROLE_RMA:
        return is_on_accelerator ? TRA_KIND_COPY : TRA_KIND_REGION;
    /* Such as the idle time and the waits that Score-P records on a stream. */
    case OTF2_REGION_ROLE_ARTIFICIAL:
    case OTF2_REGION_ROLE_BARRIER:
    case OTF2_REGION_ROLE_IMPLICIT_BARRIER:
    case OTF2_REGION_ROLE_ALLOCATE:
    case OTF2_REGION_ROLE_DEALLOCATE:
    case OTF2_REGION_ROLE_REALLOCATE:
        return TRA_KIND_REGION;
    /* Some tools give every function the user's paradigm. */
    case OTF2_REGION_ROLE_FUNCTION:
    case OTF2_REGION_ROLE_WRAPPER:
        return work;
    default:
        return region->paradigm == OTF2_PARADIGM_USER ? TRA_KIND_MARKER : work;
    }
}

void tra_otf2_add_region_arguments(tra_buffer *list, const tra_otf2_archive *archive,
                                   const tra_otf2_region *region)
{
    const char *role = region->role < TRA_COUNT(roles) ? roles[region->role] : NULL;
    tra_arguments_add_text(list, "region.role", tra_text_of(role));
    tra_arguments_add_text(list, "region.paradigm", tra_otf2_paradigm_name(region->paradigm));
    tra_arguments_add_text(list, "region.file", tra_otf2_name(archive, region->file));
    if (region->line && region->line != OTF2_UNDEFINED_UINT32)
        tra_arguments_add_int(list, "region.line", region->line);
}
