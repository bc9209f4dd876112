// JPEG through libjpeg. OpenCV would give a truncated or damaged file as a good one, with made-up
// pixels, and would print a warning for each frame of many USB cameras.
#include <cstdio>  // jpeglib.h needs FILE, and jerror.h needs jpeglib.h.

#include <jpeglib.h>

#include <jerror.h>

#include <csetjmp>
#include <opencv2/imgproc/imgproc.hpp>

#include "lib/io/decode.h"
#include "lib/io/encode.h"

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

std::string message_of(j_common_ptr jpeg) {
  char message[JMSG_LENGTH_MAX];
  jpeg->err->format_message(jpeg, message);
  return message;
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
    throw Error("the JPEG is damaged (" + message_of(reinterpret_cast<j_common_ptr>(&jpeg_)) + ")");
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

class JpegWriter {
 public:
  JpegWriter() {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = [](j_common_ptr jpeg) {
      std::longjmp(static_cast<JpegWriter*>(jpeg->client_data)->landing_, 1);
    };
    sink_.init_destination = sink_.term_destination = [](j_compress_ptr) {};
    sink_.empty_output_buffer = [](j_compress_ptr jpeg) -> boolean {
      static_cast<JpegWriter*>(jpeg->client_data)->grow();
      return TRUE;
    };
  }
  JpegWriter(const JpegWriter&) = delete;
  JpegWriter& operator=(const JpegWriter&) = delete;
  ~JpegWriter() { jpeg_destroy_compress(&jpeg_); }

  std::string write(const cv::Mat& image, J_COLOR_SPACE colours) {
    if (setjmp(landing_) != 0) throw Error(message_of(reinterpret_cast<j_common_ptr>(&jpeg_)));
    jpeg_create_compress(&jpeg_);
    grow();
    jpeg_.dest = &sink_;
    jpeg_.image_width = image.cols;
    jpeg_.image_height = image.rows;
    jpeg_.input_components = image.channels();
    jpeg_.in_color_space = colours;
    jpeg_set_defaults(&jpeg_);
    jpeg_set_quality(&jpeg_, kQuality, TRUE);
    jpeg_start_compress(&jpeg_, TRUE);
    for (int y = 0; y < image.rows; ++y) {
      JSAMPROW row = const_cast<uchar*>(image.ptr(y));
      jpeg_write_scanlines(&jpeg_, &row, 1);
    }
    jpeg_finish_compress(&jpeg_);
    return bytes_.substr(0, bytes_.size() - sink_.free_in_buffer);
  }

 private:
  void grow() {
    const std::size_t used = bytes_.size();
    bytes_.resize(used + kStepBytes);
    sink_.next_output_byte = reinterpret_cast<JOCTET*>(&bytes_[used]);
    sink_.free_in_buffer = kStepBytes;
  }

  static constexpr int kQuality = 95, kStepBytes = 1 << 16;

  std::string bytes_;
  jpeg_compress_struct jpeg_ = {};
  jpeg_error_mgr errors_ = {};
  jpeg_destination_mgr sink_ = {};
  std::jmp_buf landing_;
};

}  // namespace

Decoded decode_jpeg(const std::string& bytes, Extent extent) {
  return JpegReader(bytes).read(extent);
}

std::string encode_jpeg(const cv::Mat& image) {
  if (image.channels() == 1) return JpegWriter().write(image, JCS_GRAYSCALE);
#ifdef JCS_EXTENSIONS  // libjpeg-turbo's.
  return JpegWriter().write(image, JCS_EXT_BGR);
#else
  cv::Mat rgb;
  cv::cvtColor(image, rgb, cv::COLOR_BGR2RGB);
  return JpegWriter().write(rgb, JCS_RGB);
#endif
}

}  // namespace io
}  // namespace cstereo
