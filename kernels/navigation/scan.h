// The obstacle scan.
#pragma once

#include "kernels/launch/launcher.h"
#include "kernels/rules/scan.h"

namespace cstereo {
namespace kernels {

/// Writes the scanner's result.
cudaError_t scan(const rules::Scanner& scanner, const Launcher& launcher);

}  // namespace kernels
}  // namespace cstereo
