#include "lib/io/codecs/deflate.h"

#ifdef CSTEREO_HAS_LIBDEFLATE
#include <libdeflate.h>
#else
#include <zlib.h>
#endif

#include <memory>
#include <new>

namespace cstereo {
namespace io {

#ifdef CSTEREO_HAS_LIBDEFLATE

namespace {

constexpr int kStored = 0, kQuickest = 1;

using Compressor = std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)>;
using Decompressor = std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)>;

std::string compress(const Compressor& compressor, const char* bytes, std::size_t size) {
  std::string stream(libdeflate_zlib_compress_bound(compressor.get(), size), '\0');
  stream.resize(libdeflate_zlib_compress(compressor.get(), bytes, size, &stream[0], stream.size()));
  return stream;
}

}  // namespace

std::uint32_t crc32_of(const char* bytes, std::size_t size) {
  return libdeflate_crc32(0, bytes, size);
}

std::string deflated(const std::string& bytes) {
  const Compressor compressor(libdeflate_alloc_compressor(kQuickest), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  return compress(compressor, bytes.data(), bytes.size());
}

std::string with_stored_blocks(std::string stream, std::size_t most_bytes) {
  const Compressor compressor(libdeflate_alloc_compressor(kStored), libdeflate_free_compressor);
  const Decompressor decompressor(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!compressor || !decompressor) return stream;  // Older releases cannot store.
  const std::unique_ptr<char[]> bytes(new char[most_bytes]);
  std::size_t size = 0;
  if (libdeflate_zlib_decompress(decompressor.get(), stream.data(), stream.size(), bytes.get(),
                                 most_bytes, &size) != LIBDEFLATE_SUCCESS) {
    return stream;
  }
  return compress(compressor, bytes.get(), size);
}

#else

std::uint32_t crc32_of(const char* bytes, std::size_t size) {
  return crc32(0, reinterpret_cast<const Bytef*>(bytes), size);
}

// In filtered rows, seeking only runs is quicker than zlib's full search, and as good.
std::string deflated(const std::string& bytes) {
  constexpr int kMemoryLevel = 8;
  z_stream zlib = {};
  if (deflateInit2(&zlib, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, kMemoryLevel, Z_RLE) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&zlib, deflateEnd);
  std::string stream(deflateBound(&zlib, bytes.size()), '\0');
  zlib.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  zlib.avail_in = bytes.size();
  zlib.next_out = reinterpret_cast<Bytef*>(&stream[0]);
  zlib.avail_out = stream.size();
  if (deflate(&zlib, Z_FINISH) != Z_STREAM_END) throw std::bad_alloc();
  stream.resize(zlib.total_out);
  return stream;
}

std::string with_stored_blocks(std::string stream, std::size_t /*most_bytes*/) {
  return stream;
}

#endif

}  // namespace io
}  // namespace cstereo
