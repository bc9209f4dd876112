#include "apps/cstereo/common/option_flags.h"

#ifndef CSTEREO_CORE_ONLY
#include "cstereo/config.h"
#include "lib/io/files.h"
#endif

namespace cstereo {
namespace app {

OptionFlags::OptionFlags(CommandLine& line, bool (*wanted)(const OptionRow&)) {
  for (const OptionRow& row : option_table()) {
    if (!wanted || wanted(row)) declare(line, row);
  }
#ifndef CSTEREO_CORE_ONLY
  line.add("config", "FILE", "read these settings from a YAML file; flags override it",
           [this](const std::string& path) {
             if (!config_.empty()) throw UsageError("--config is given twice");
             config_ = path;
           });
  line.add("save-config", "FILE", "write the settings in force to a YAML file", &saved_config_);
#endif
}

void OptionFlags::declare(CommandLine& line, const OptionRow& row) {
  using Type = OptionRow::Type;
  const std::string usual = row.get(Options());
  if (row.type == Type::Toggle) {  // Both ways, so that a flag can override a settings file.
    line.add(row.flag, "",
             row.help + (usual == "true"    ? " (on)"
                         : usual == "false" ? " (off)"
                                            : " (auto)"),
             [this, &row](const std::string&) { given_.emplace_back(&row, "true"); });
    line.add("no-" + row.flag, "", "turn that off",
             [this, &row](const std::string&) { given_.emplace_back(&row, "false"); });
    return;
  }
  if (row.type == Type::File) {
    return line.add(row.flag, "FILE", row.help,
                    [this, &row](const std::string& text) { given_.emplace_back(&row, text); });
  }
  const bool is_area = row.type == Type::Rectangle;
  line.add(row.flag,
           is_area                    ? "X,Y,W,H"
           : row.type == Type::Choice ? "NAME"
                                      : "N",
           row.help + (is_area ? "" : ": " + row.range) + " (" + usual + ")",
           [this, &row](const std::string& text) { given_.emplace_back(&row, text); });
}

Options OptionFlags::options() const {
  Options options;
#ifndef CSTEREO_CORE_ONLY
  if (!config_.empty()) options = load_options(config_);
#endif
  for (const auto& flag : given_) flag.first->set(options, flag.second);
  for (const auto& flag : given_) {  // A range that is typed is given, even if it is the default.
    const bool of_range = flag.first->name == "disparities" || flag.first->name == "min_disparity";
    if (of_range && options.min_depth_m + options.max_depth_m > 0) options.auto_range = false;
  }
  validate(options);
  return options;
}

// An image, a calibration or a recording is never replaced, nor is the name of an output taken.
void OptionFlags::require_saving_possible() const {
#ifndef CSTEREO_CORE_ONLY
  const std::string &path = saved_config_, extension = support::extension_of(path);
  if (path.empty()) return;
  if (extension != ".yaml" && extension != ".yml") {
    throw UsageError("--save-config is " + path + ", but must end in .yaml or .yml");
  }
  try {
    if (support::has_content(path)) load_options(path);
  } catch (const Error&) {
    throw UsageError("cannot write " + path + ": it exists, and is not a settings file");
  }
  support::require_writable(path);
#endif
}

void OptionFlags::save_config() const {
#ifndef CSTEREO_CORE_ONLY
  require_saving_possible();
  if (!saved_config_.empty()) save_options(saved_config_, options());
#endif
}

void report_notices(const std::vector<Notice>& notices, const std::string& subject) {
  for (const Notice& notice : notices) {
    report((notice.is_fault ? "warning: " + subject : "") + notice.text);
  }
}

}  // namespace app
}  // namespace cstereo
