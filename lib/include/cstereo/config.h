// Options as a YAML file. Link cstereo::config.
//
//     cstereo_settings: 1
//     preset: accurate
//     disparities: 96
//
// The keys are the names in option_table.h. Any thread may call these.
#pragma once

#include <string>

#include "cstereo/api.h"
#include "cstereo/error.h"
#include "cstereo/options.h"

namespace cstereo {

/// `base`, with the settings that the file gives. Throws Error, naming the file and the line, for a
/// key that is unknown or repeated, an impossible value, or a format newer than this library's.
CSTEREO_API Options load_options(const std::string& path, Options base = Options());

/// The text of a file that has every setting. Throws OptionError if one is impossible.
CSTEREO_API std::string encode_options(const Options& options);

/// Writes that text, whole or not at all.
CSTEREO_API void save_options(const std::string& path, const Options& options);

}  // namespace cstereo
