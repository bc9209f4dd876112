// The flags of the option table, with --config and --save-config, for `match`, `live` and `bench`.
#pragma once

#include <utility>

#include "apps/cstereo/common/command_line.h"
#include "cstereo/option_table.h"
#include "cstereo/pipeline.h"

namespace cstereo {
namespace app {

class OptionFlags {
 public:
  /// Declares a flag on `line` for each row that is `wanted`, or for all of them.
  explicit OptionFlags(CommandLine& line, bool (*wanted)(const OptionRow&) = nullptr);
  OptionFlags(const OptionFlags&) = delete;
  OptionFlags& operator=(const OptionFlags&) = delete;

  /// After parsing: the --config file, then the given flags, validated.
  Options options() const;

  /// After parsing: the --config file, or "".
  const std::string& config_path() const { return config_; }

  /// Throws now if save_config() would.
  void require_saving_possible() const;

  /// Once the run is known to work: writes options() for --save-config.
  void save_config() const;

 private:
  void declare(CommandLine& line, const OptionRow& row);

  std::vector<std::pair<const OptionRow*, std::string>> given_;
  std::string config_, saved_config_;
};

/// `subject` names the pair, with ": ", or is empty.
void report_notices(const std::vector<Notice>& notices, const std::string& subject);

}  // namespace app
}  // namespace cstereo
