// NumPy's format 1.0: a magic string, the header's length, and a header padded to 64 bytes.
#include "cstereo/io.h"

namespace cstereo {

std::string encode_npy(VolumeView<const std::uint8_t> volume) {
  if (volume.data == nullptr || volume.memory != Memory::Host) {
    throw Error("the volume to write is empty, or not in host memory");
  }
  std::string bytes("\x93NUMPY\x01\x00\x76\x00", 10);
  bytes += "{'descr': '|u1', 'fortran_order': False, 'shape': (" + std::to_string(volume.height) +
           ", " + std::to_string(volume.width) + ", " + std::to_string(volume.disparities) + "), }";
  bytes.resize(127, ' ');
  bytes += '\n';
  bytes.append(reinterpret_cast<const char*>(volume.data), volume.cell_count());
  return bytes;
}

}  // namespace cstereo
