// CSTEREO_API marks the functions and classes that the shared libraries export. All else is hidden.
#pragma once

#define CSTEREO_API __attribute__((visibility("default")))
