// The notices that wait for the next Frame.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "cstereo/pipeline.h"

namespace cstereo {
namespace pipeline {

struct Notices {
  /// Drops the notice if one of the same `topic` came before.
  void add_once(const std::string& topic, const std::string& text, bool is_fault = false) {
    if (topics.insert(topic).second) waiting.push_back({text, is_fault});
  }

  std::vector<Notice> waiting;
  std::set<std::string> topics;
};

}  // namespace pipeline
}  // namespace cstereo
