// Keeps one source running: watches for errors and silence, and reconnects.
#pragma once

#include "lib/capture/pair_queue.h"
#include "lib/capture/source.h"

namespace cstereo {
namespace capture {

/// Tells `queue` everything that happens to the source, as its source number `side`. Returns when
/// the source has ended or failed for good, or the queue is closed; or never, if a driver is stuck.
void supervise(const Source& source, int side, const CaptureOptions& options,
               const std::shared_ptr<PairQueue>& queue);

}  // namespace capture
}  // namespace cstereo
