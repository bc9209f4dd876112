// Each pair is a binary PGM or PPM image of the left and right pictures side by side:
//
//   P5\n# cstereo-recording 2 time_ns=0 skew_ns=0 cut=1 capture_time_ns=0\n1280 480\n255\n...
//
// Version 1 lacks capture_time_ns. As in every such image, colour is RGB and 16-bit samples
// (maximum 65535) are big-endian.
#include "lib/capture/recording.h"

#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <vector>

#include "cstereo/recorder.h"
#include "lib/io/files.h"

namespace cstereo {
namespace {

constexpr int kVersion = 2;
constexpr char kMark[] = "\n# cstereo-recording ";
constexpr std::size_t kLongestHeader = 160;
// A header holds 18 digits, and a time since 1970 has 19. Only differences matter in a replay.
constexpr long long kTimeModulus = 1000000000000000000;

// Where a pixel's stored bytes lie in it: one for grey, two for 16-bit grey, three for colour.
std::vector<int> stored_bytes(PixelFormat format) {
  switch (format) {
    case PixelFormat::Grey8:
    case PixelFormat::Yuyv:
      return {0};
    case PixelFormat::Uyvy:
      return {1};
    case PixelFormat::Grey16:
      return {G_BYTE_ORDER == G_LITTLE_ENDIAN, G_BYTE_ORDER != G_LITTLE_ENDIAN};
    case PixelFormat::Bgr8:
    case PixelFormat::Bgra8:
      return {2, 1, 0};
    case PixelFormat::Rgb8:
    case PixelFormat::Rgba8:
      return {0, 1, 2};
    default:
      throw Error("16-bit colour cannot be recorded");
  }
}

void pack(const InputImage& image, const std::vector<int>& picks, char* out, std::size_t pitch) {
  const int step = bytes_per_pixel(image.format), out_step = picks.size(), width = image.width;
  for (int y = 0; y < image.height; ++y, out += pitch) {
    const char* row = static_cast<const char*>(image.data) + y * image.pitch_bytes;
    if (step == 1 && out_step == 1) {
      std::memcpy(out, row, width);
      continue;
    }
    for (int byte = 0; byte < out_step; ++byte) {
      const char* in = row + picks[byte];
      for (int x = 0; x < width; ++x) out[x * out_step + byte] = in[x * step];
    }
  }
}

void encode(const CapturedPair& pair, std::string& bytes) {
  std::vector<int> left = stored_bytes(pair.left.format), right = stored_bytes(pair.right.format);
  // Grey beside colour is stored as colour, whose luma is that grey again.
  if (left.size() == 1 && right.size() == 3) left.assign(3, int(left[0]));
  if (right.size() == 1 && left.size() == 3) right.assign(3, int(right[0]));
  if (left.size() != right.size() || capture::size_of(pair.left) != capture::size_of(pair.right) ||
      pair.left.memory != Memory::Host || pair.right.memory != Memory::Host) {
    throw Error("a recorded pair must be on the host, and of one size and depth");
  }
  char header[kLongestHeader];
  const std::size_t length =
      std::snprintf(header, sizeof header,
                    "P%d%s%d time_ns=%lld skew_ns=%lld cut=%d capture_time_ns=%lld\n%d %d\n%d\n",
                    left.size() == 3 ? 6 : 5, kMark, kVersion, pair.time_ns % kTimeModulus,
                    static_cast<long long>(pair.skew_ns), pair.after_cut,
                    static_cast<long long>(pair.capture_time_ns), 2 * pair.left.width,
                    pair.left.height, left.size() == 2 ? 65535 : 255);
  const std::size_t half_row = pair.left.width * left.size();
  bytes.resize(length + 2 * half_row * pair.left.height);
  std::memcpy(&bytes[0], header, length);
  pack(pair.left, left, &bytes[length], 2 * half_row);
  pack(pair.right, right, &bytes[length + half_row], 2 * half_row);
}

}  // namespace

struct Recorder::State {
  void check(bool good) const {
    if (!good) support::fail_to("write", path, errno);
  }

  // Another recorder may have been given the same name since this one was made.
  void open() {
    capture::OpenFile opened(std::fopen(path.c_str(), "abe"), std::fclose);
    check(opened != nullptr);
    if (::flock(::fileno(opened.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw Error(path + " is being recorded already");
    }
    require_unused();
    std::setbuf(opened.get(), nullptr);
    file = std::move(opened);
  }

  void require_unused() const {
    if (support::has_content(path)) {
      throw Error(path + " exists, and a recording never replaces a file");
    }
  }

  // Part of a pair is taken back, or the pairs written once there is room again could not be read.
  void append() {
    const bool whole = std::fwrite(bytes.data(), bytes.size(), 1, file.get()) == 1;
    const int cause = errno;
    if (!whole) check(::ftruncate(::fileno(file.get()), length) == 0);
    errno = cause;
    check(whole);
    length += bytes.size();
  }

  std::string path, bytes;
  off_t length = 0;
  capture::OpenFile file{nullptr, std::fclose};
};

Recorder::Recorder(const std::string& path) : state_(new State) {
  state_->path = path;
  state_->require_unused();
  support::require_writable(path);
}

Recorder::~Recorder() = default;

void Recorder::write(const CapturedPair& pair) {
  encode(pair, state_->bytes);
  if (!state_->file) state_->open();
  state_->append();
}

void Recorder::finish() {
  if (state_->file) state_->check(::fsync(::fileno(state_->file.get())) == 0);
}

namespace capture {

RecordingReader::RecordingReader(const std::string& path)
    : file_(std::fopen(path.c_str(), "rbe"), std::fclose) {
  if (!file_) throw Error(std::strerror(errno));
}

bool RecordingReader::stop_short() {
  if (std::ferror(file_.get())) throw Error(std::strerror(errno));
  cut_short_ = true;
  return false;
}

// After a power cut, a file may end in blocks that were never written.
bool RecordingReader::rest_is_zeros() {
  int byte = 0;
  while (byte == 0) byte = std::getc(file_.get());
  return byte == EOF;
}

bool RecordingReader::read_header(VideoFrame& frame) {
  std::string text;
  for (int lines = 0; lines < 4 && text.size() < kLongestHeader;) {
    const int byte = std::getc(file_.get());
    if (byte == EOF && text.empty() && !std::ferror(file_.get())) return false;
    if (byte == EOF || (byte == 0 && rest_is_zeros())) return stop_short();
    text += static_cast<char>(byte);
    lines += byte == '\n';
  }
  int kind = 0, version = 0, cut = 0, width = 0, height = 0, maximum = 0, used = 0;
  long long time_ns = 0, capture_time_ns = 0;
  const char* rest = text.c_str();
  int fields =
      std::sscanf(rest, "P%1d # cstereo-recording %4d time_ns=%18lld skew_ns=%*s cut=%1d%n", &kind,
                  &version, &time_ns, &cut, &used);
  if (fields >= 2 && (version < 1 || version > kVersion)) {
    throw Error("it is a recording of version " + std::to_string(version) +
                ", but this cstereo reads versions 1 to " + std::to_string(kVersion));
  }
  rest += used;
  if (version == 2) {
    used = 0;
    if (std::sscanf(rest, " capture_time_ns=%20lld%n", &capture_time_ns, &used) != 1) fields = 0;
    rest += used;
  }
  fields += std::sscanf(rest, "%6d %6d %6d", &width, &height, &maximum);
  const bool deep = kind == 5 && maximum == 65535;
  if (fields != 7 || !(deep || ((kind == 5 || kind == 6) && maximum == 255)) || width < 1 ||
      width > 2 * kMaxImageSide || height < 1 || height > kMaxImageSide) {
    throw Error("it is damaged after " + std::to_string(pairs_) + " pairs");
  }
  const PixelFormat shallow = kind == 6 ? PixelFormat::Rgb8 : PixelFormat::Grey8;
  frame.image = InputImage(nullptr, deep ? PixelFormat::Grey16 : shallow, width, height);
  frame.time_ns = time_ns;
  frame.capture_time_ns = capture_time_ns;
  frame.after_cut = cut != 0;
  return true;
}

bool RecordingReader::read(VideoFrame& frame) {
  frame = VideoFrame();
  if (!read_header(frame)) return false;
  const std::size_t size = frame.image.pitch_bytes * frame.image.height;
  guint16* samples = new guint16[size / 2 + 1];
  frame.pixels.reset(samples, std::default_delete<guint16[]>());
  frame.image.data = samples;
  if (std::fread(samples, size, 1, file_.get()) != 1) return stop_short();
  if (frame.image.format == PixelFormat::Grey16) {
    for (std::size_t i = 0; i < size / 2; ++i) samples[i] = GUINT16_FROM_BE(samples[i]);
  }
  ++pairs_;
  return true;
}

}  // namespace capture

bool is_recording(const std::string& path) {
  if (!support::has_content(path)) return false;  // Looking into a pipe would take its bytes.
  const capture::OpenFile file(std::fopen(path.c_str(), "rbe"), std::fclose);
  char start[2 + sizeof kMark] = {};
  return file && std::fread(start, sizeof start - 1, 1, file.get()) == 1 && start[0] == 'P' &&
         std::strcmp(start + 2, kMark) == 0;
}

}  // namespace cstereo
