// The page in a browser, as a part of cstereo._io.
#pragma once

#include "apps/python/src/binding.h"

namespace cstereo {
namespace python {

void bind_web_page(py::module_& module);

}  // namespace python
}  // namespace cstereo
