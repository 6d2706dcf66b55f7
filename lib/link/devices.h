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

#endif
