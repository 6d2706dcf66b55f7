/* Which tracks and series are of the same GPU.
 *
 * Within a file a GPU is known by its host, number and rank. Files share one only if they also name
 * the host and have one clock. The rank counts since each rank may call its only visible GPU 0.
 */
#ifndef TRA_LINK_DEVICES_H
#define TRA_LINK_DEVICES_H

#include "base/diagnostics.h"
#include "model/trace.h"

/* Fills `devices`, by host, number and rank, and sets the `gpu` of tracks and series. Clocks must
 * be settled. With `ranks_share`, ranks do not count, and an unnamed host is one host.
 * `diagnostics` may be NULL. */
TRA_CHECKED tra_error *tra_link_devices(tra_trace *trace, bool ranks_share,
                                        tra_diagnostics *diagnostics);

/* The number that a series, or else its track, gives its device; or TRA_NULL_INT. */
int64_t tra_series_device(const tra_trace *trace, const tra_series *series);

/* What is known of the device that a series of a linked trace describes. It may be a GPU whose work
 * is in another file, or have no number, as for the host's memory use. */
tra_device tra_series_owner(const tra_trace *trace, const tra_series *series);

/* Whether a GPU agrees with all that is known of an owner. One without a number has every GPU of
 * its host. */
bool tra_device_fits(const tra_device *owner, const tra_device *gpu);

#endif
