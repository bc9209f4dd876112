#pragma once

namespace cstereo {
namespace test {

/// How often any thread of this program has called operator new.
long allocations();

}  // namespace test
}  // namespace cstereo
