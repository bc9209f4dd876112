// Keeps the passwords in URLs and GStreamer pipelines out of messages.
#pragma once

#include <string>

namespace cstereo {
namespace support {

/// `message` with every password in `given` blanked: whole or in pieces, escaped or not.
std::string without_passwords(std::string message, const std::string& given);

}  // namespace support
}  // namespace cstereo
