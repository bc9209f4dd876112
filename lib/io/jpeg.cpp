// JPEG through libjpeg. OpenCV would give a truncated or damaged file as a good one, with made-up
// pixels, and would print a warning for each frame of many USB cameras.
#include <cstdio>  // jpeglib.h needs FILE, and jerror.h needs jpeglib.h.

#include <jpeglib.h>

#include <jerror.h>

#include <csetjmp>
#include <opencv2/imgproc/imgproc.hpp>

#include "lib/io/decode.h"

namespace cstereo {
namespace io {
namespace {

// Each scan of a progressive file is a pass over the whole image. Encoders write about ten.
constexpr int kMaxScans = 100;

// A segment is 0xff, its kind, and a length that counts itself. jpeg_save_markers would take
// quadratic time over a file of many.
int orientation_of(const std::string& bytes) {
  constexpr int kApp1 = 0xffe1, kStartOfScan = 0xffda;
  for (std::size_t at = 2; at + 10 < bytes.size();) {
    const int marker = number_at(bytes, at, 2, false), length = number_at(bytes, at + 2, 2, false);
    if (marker < 0xff00 || marker == kStartOfScan) break;
    if (marker == kApp1 && bytes.compare(at + 4, 4, "Exif") == 0) {
      return exif_orientation(bytes.substr(at + 4, length));
    }
    at += marker == 0xffff ? 1 : 2 + length;  // A marker may be padded with more of 0xff.
  }
  return 1;
}

class JpegReader {
 public:
  explicit JpegReader(const std::string& bytes) : bytes_(bytes) {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = fail;
    errors_.emit_message = warn;
    progress_.progress_monitor = count_scans;
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  ~JpegReader() { jpeg_destroy_decompress(&jpeg_); }

  // libjpeg reports errors by longjmp, so nothing here may have a destructor while it runs.
  Decoded read(Extent extent) {
    if (setjmp(landing_) != 0) throw_problem();
    jpeg_create_decompress(&jpeg_);
    jpeg_.progress = &progress_;
    jpeg_mem_src(&jpeg_, reinterpret_cast<unsigned char*>(const_cast<char*>(bytes_.data())),
                 bytes_.size());
    jpeg_read_header(&jpeg_, TRUE);
    const cv::Size size = checked_size(jpeg_.image_width, jpeg_.image_height);
    if (extent == Extent::Pixels) read_pixels();
    return {size, orientation_of(bytes_), image_};
  }

 private:
  void read_pixels() {
    if (jpeg_.num_components != 1 && jpeg_.num_components != 3) {
      throw Error("the JPEG is neither grey nor RGB");
    }
    jpeg_start_decompress(&jpeg_);
    image_.create(jpeg_.output_height, jpeg_.output_width, CV_8UC(jpeg_.output_components));
    while (jpeg_.output_scanline < jpeg_.output_height) {
      JSAMPROW row = image_.ptr(jpeg_.output_scanline);
      jpeg_read_scanlines(&jpeg_, &row, 1);
    }
    jpeg_finish_decompress(&jpeg_);
    if (image_.channels() == 3) cv::cvtColor(image_, image_, cv::COLOR_RGB2BGR);
  }

  [[noreturn]] void throw_problem() {
    if (jpeg_.input_scan_number > kMaxScans) {
      throw Error("the JPEG has over " + std::to_string(kMaxScans) + " progressive scans");
    }
    if (errors_.msg_code == JWRN_JPEG_EOF) throw Truncated();
    if (errors_.msg_code == JERR_OUT_OF_MEMORY) throw Error(kOutOfMemory);
    if (errors_.msg_code == JERR_BAD_PRECISION) throw Error("the JPEG's samples are not of 8 bits");
    char message[JMSG_LENGTH_MAX];
    errors_.format_message(reinterpret_cast<j_common_ptr>(&jpeg_), message);
    throw Error(std::string("the JPEG is damaged (") + message + ")");
  }

  static void fail(j_common_ptr jpeg) {
    std::longjmp(static_cast<JpegReader*>(jpeg->client_data)->landing_, 1);
  }

  static void count_scans(j_common_ptr jpeg) {
    if (reinterpret_cast<j_decompress_ptr>(jpeg)->input_scan_number > kMaxScans) fail(jpeg);
  }

  // Where data is missing, libjpeg only warns, and makes pixels up. Its other warnings are about
  // oddities that USB cameras produce in every frame.
  static void warn(j_common_ptr jpeg, int /*level*/) {
    const int code = jpeg->err->msg_code;
    if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
        code == JWRN_MUST_RESYNC) {
      fail(jpeg);
    }
  }

  const std::string& bytes_;
  jpeg_decompress_struct jpeg_ = {};
  jpeg_error_mgr errors_ = {};
  jpeg_progress_mgr progress_ = {};
  std::jmp_buf landing_;
  cv::Mat image_;
};

}  // namespace

Decoded decode_jpeg(const std::string& bytes, Extent extent) {
  return JpegReader(bytes).read(extent);
}

}  // namespace io
}  // namespace cstereo
