// What a benchmark needs from the processor that it measures: memory, a queue and a clock.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cstereo/image.h"
#include "cstereo/stream.h"

namespace cstereo {
namespace bench {

class Testbed {
 public:
  virtual ~Testbed() = default;

  virtual std::string name() const = 0;
  virtual Memory memory() const = 0;
  virtual Stream stream() const = 0;

  /// Memory that lives as long as the testbed.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void fill(void* to, std::size_t bytes) = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;

  /// Notes the time at which the work queued so far ends.
  virtual void mark() = 0;
  /// Waits for the queue, and returns and forgets the milliseconds from each mark to the next.
  virtual std::vector<double> finish() = 0;
};

std::unique_ptr<Testbed> make_host_testbed();
std::unique_ptr<Testbed> make_device_testbed();

}  // namespace bench
}  // namespace cstereo
