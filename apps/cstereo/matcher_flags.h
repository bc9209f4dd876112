// The flags that set a Matcher's options, shared by `match`, `live` and `bench`.
#pragma once

#include <functional>
#include <vector>

#include "apps/cstereo/command_line.h"
#include "cstereo/matcher.h"

namespace cstereo {
namespace app {

class MatcherFlags {
 public:
  /// Declares the flags on `line`, which must not outlive this object's use.
  explicit MatcherFlags(CommandLine& line);
  MatcherFlags(const MatcherFlags&) = delete;
  MatcherFlags& operator=(const MatcherFlags&) = delete;

  /// After parsing: `base` with the given flags laid over it, validated.
  Options options(Options base = Options()) const;

 private:
  std::vector<std::function<void(Options&)>> changes_;
};

/// Makes a matcher, and says so on stderr if it falls back from the GPU to the CPU.
Matcher make_matcher(const Options& options);

}  // namespace app
}  // namespace cstereo
