// The exceptions that cstereo throws. The library never prints, exits or resets a device.
#pragma once

#include <stdexcept>

#include "cstereo/api.h"

namespace cstereo {

/// Base of all our exceptions. what() is one line that names the cause.
class CSTEREO_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A setting is impossible. The message names the field, its value and the allowed range.
class CSTEREO_API OptionError : public Error {
 public:
  using Error::Error;
};

/// The GPU is missing or a CUDA call failed. The message names the stage.
class CSTEREO_API CudaError : public Error {
 public:
  using Error::Error;
};

}  // namespace cstereo
