#include "apps/ros/node/parameters.h"

#include <ros/console.h>
#include <ros/param.h>
#include <ros/this_node.h>

#include <map>

#include "cstereo/config.h"
#include "cstereo/option_table.h"
#include "lib/base/strings.h"

namespace cstereo {
namespace robot {
namespace {

using XmlRpc::XmlRpcValue;

// As a settings file would spell it.
std::string text_of(XmlRpcValue& value) {
  const XmlRpcValue::Type type = value.getType();
  if (type == XmlRpcValue::TypeBoolean) return static_cast<bool&>(value) ? "true" : "false";
  if (type == XmlRpcValue::TypeInt) return std::to_string(static_cast<int&>(value));
  if (type == XmlRpcValue::TypeDouble) return text::exact(static_cast<double&>(value));
  if (type == XmlRpcValue::TypeString) return static_cast<std::string&>(value);
  std::vector<std::string> entries;
  for (int i = 0; type == XmlRpcValue::TypeArray && i < value.size(); ++i) {
    entries.push_back(text_of(value[i]));
  }
  return "[" + text::join(entries, ", ") + "]";
}

// Removes a parameter from those that are left to read. False if it was not given.
bool take(std::map<std::string, std::string>& given, const std::string& name, std::string& value) {
  if (given.count(name)) value = given[name];
  return given.erase(name) > 0;
}

}  // namespace

Parameters read_parameters() {
  XmlRpcValue all;
  std::map<std::string, std::string> given;
  if (ros::param::get(ros::this_node::getName(), all) && all.getType() == XmlRpcValue::TypeStruct) {
    for (auto& entry : all) given[entry.first] = text_of(entry.second);
  }
  Parameters parameters;
  std::string value;
  const auto require = [&](bool good, const std::string& name, const char* allowed) {
    if (!good) throw OptionError(name + " is " + text::quoted(value) + ", but must be " + allowed);
  };
  const auto read_toggle = [&](const char* name, bool& field) {
    if (take(given, name, value)) require(text::parse_boolean(value, field), name, "true or false");
  };
  read_toggle("approximate_sync", parameters.approximate_sync);
  read_toggle("rectified", parameters.rectified);
  read_toggle("swap", parameters.swap);
  if (take(given, "queue_size", value)) {
    int& size = parameters.queue_size;
    require(text::parse_integer(value, size) && size > 0, "queue_size", "1 or more");
  }
  take(given, "scan_frame_id", parameters.scan_frame_id);
  if (take(given, "config", value)) parameters.options = load_options(value);

  // stereo_image_proc's names for two of the settings. Ours win if both are set.
  if (!given.count("disparities") && take(given, "disparity_range", value))
    given["disparities"] = value;
  if (!given.count("uniqueness_percent") && take(given, "uniqueness_ratio", value)) {
    given["uniqueness_percent"] = value;
  }
  for (const OptionRow& row : option_table()) {
    if (take(given, row.name, value)) row.set(parameters.options, value);
  }
  for (const auto& unused : given) ROS_WARN("~%s has no effect", unused.first.c_str());
  return parameters;
}

}  // namespace robot
}  // namespace cstereo
