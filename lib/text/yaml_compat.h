// What differs between the versions of yaml-cpp.
#pragma once

// From 0.5.2, the event that opens a list or a map ends with the style that it was written in.
#ifdef CSTEREO_YAML_WITHOUT_STYLES
#define CSTEREO_YAML_STYLE_PARAMETER
#else
#include <yaml-cpp/emitterstyle.h>
#define CSTEREO_YAML_STYLE_PARAMETER , YAML::EmitterStyle::value
#endif
