#include "calibration/files/containers.h"

#include <archive.h>
#include <archive_entry.h>

#include <fstream>
#include <memory>

#include "lib/io/files.h"

namespace cstereo {
namespace calibration {
namespace {

// A text file may hold remap tables, and an archive the pictures of the board.
constexpr std::size_t kMaxTextBytes = 256 << 20;
constexpr std::int64_t kMaxUnpackedBytes = std::int64_t{2} << 30;
constexpr std::size_t kMaxMembers = 10000;

// The header of an array, and as much data as a rig's part has.
constexpr std::size_t kStartBytes = 4096;

std::string start_of(const std::string& path) {
  std::ifstream file(path);
  std::string start(kStartBytes, '\0');
  start.resize(file.read(&start[0], start.size()).gcount());
  return start;
}

// The members of an archive or a folder: arrays by their files' names, or the files that ROS's
// camera_calibration or OpenCV's stereo_calib saves.
class Members {
 public:
  explicit Members(const std::string& path) : arrays_(path) { arrays_.container = "NumPy"; }

  /// How much of a member is wanted.
  static std::size_t wanted_bytes(const std::string& name) {
    if (support::extension_of(name) == ".npy") return kStartBytes;
    return matches(support::name_of(name),
                   R"(^((left|right|intrinsics|extrinsics)\.ya?ml|ost\.txt)$)")
               ? text::kMaxFileBytes + 1
               : 0;
  }

  void add(const std::string& name, const std::string& bytes) {
    const std::string stem = support::stem_of(name);
    const std::string path = support::join(arrays_.path, text::printable(name, kLongestKey));
    if (support::extension_of(name) == ".npy") return arrays_.add(stem, parse_npy(bytes, path));
    if (bytes.size() > text::kMaxFileBytes)
      throw Error(path + " is larger than the limit of 1 MiB");
    Files& files = text::lower_case(stem) == "ost" ? ost_ : texts_;
    if (files.size() >= 2) throw Error(arrays_.path + " holds several calibrations; give one");
    for (const Fields& file : parse_text(bytes, path)) files.push_back(file);
  }

  bool empty() const { return texts_.empty() && ost_.empty() && arrays_.by_name.empty(); }

  // ost.txt repeats the other two, with fewer digits and no lens model.
  Files files() const {
    if (!texts_.empty()) return texts_;
    if (!ost_.empty()) return ost_;
    if (!arrays_.by_name.empty()) return {arrays_};
    throw Error(arrays_.path +
                " holds no calibration: no file for each matrix, and no left.yaml and right.yaml");
  }

 private:
  Fields arrays_;
  Files texts_, ost_;
};

// A matrix is known by its file's name, since its key may be the same in every file.
Fields one_matrix_a_file(const std::string& folder) {
  Fields all(folder);
  for (const std::string& name : support::list_folder(folder)) {
    const std::string path = support::join(folder, name);
    if (!matches(name, R"(\.(xml|ya?ml)$)") || !support::has_content(path)) continue;
    std::vector<Field> arrays;
    for (const Fields& file : parse_text(support::read_file(path, kMaxTextBytes), path)) {
      for (const auto& entry : file.by_name) {
        if (text::split(entry.second.text, " \t\n").size() > 1) arrays.push_back(entry.second);
      }
    }
    if (arrays.size() != 1) continue;
    all.by_name.emplace(plain_name(support::stem_of(name)), arrays[0]);
    all.by_name.emplace(plain_name(arrays[0].key), arrays[0]);
  }
  return all;
}

Files read_folder(const std::string& folder) {
  Members members(folder);
  for (const std::string& name : support::list_folder(folder)) {
    const std::size_t wanted = Members::wanted_bytes(name);
    const std::string path = support::join(folder, name);
    if (wanted == 0 || !support::has_content(path)) continue;
    members.add(name, wanted == kStartBytes ? start_of(path) : support::read_file(path, wanted));
  }
  if (!members.empty()) return members.files();
  const Fields matrices = one_matrix_a_file(folder);
  return matrices.by_name.empty() ? members.files() : Files{matrices};
}

// A zip, which NumPy's .npz is; a tar; or one file under gzip, as cv::FileStorage writes it.
// Nothing is unpacked to the disk.
Files read_archive(const std::string& path) {
  const std::unique_ptr<archive, int (*)(archive*)> owner(archive_read_new(), archive_read_free);
  archive* const file = owner.get();
  const auto check = [&](std::int64_t status) {
    if (status >= 0 || status == ARCHIVE_WARN) return status;
    const char* reason = archive_error_string(file);
    text::fail_at(path, 0,
                  std::string("the archive is truncated or damaged: ") + (reason ? reason : ""));
  };
  const auto contents = [&](std::size_t wanted) {
    std::string bytes;
    char block[1 << 16];
    for (std::int64_t count = 1; count > 0 && bytes.size() < wanted;) {
      count = archive_read_data(file, block, sizeof block);
      check(count == ARCHIVE_WARN ? ARCHIVE_FATAL : count);  // Its warning is of a wrong checksum.
      bytes.append(block, count);
    }
    return bytes;
  };
  archive_read_support_filter_gzip(file);
  archive_read_support_format_zip(file);
  archive_read_support_format_tar(file);
  archive_read_support_format_raw(file);
  check(archive_read_open_filename(file, path.c_str(), 1 << 16));

  Members members(path);
  archive_entry* entry = nullptr;
  for (std::size_t count = 0; check(archive_read_next_header(file, &entry)) != ARCHIVE_EOF;
       ++count) {
    if (archive_format(file) == ARCHIVE_FORMAT_RAW)
      return parse_text(contents(kMaxTextBytes), path);
    if (count == kMaxMembers ||
        archive_entry_size(entry) > kMaxUnpackedBytes - archive_filter_bytes(file, 0)) {
      throw Error(path + " has over 10000 members or 2 GiB; unpack it, and give the calibration");
    }
    const char* name = archive_entry_pathname(entry);
    const std::size_t wanted =
        name && support::name_of(name)[0] != '.' ? Members::wanted_bytes(name) : 0;
    if (wanted > 0) members.add(name, contents(wanted));
  }
  return members.files();
}

}  // namespace

// Looking into a pipe would take its bytes, so it can only be of text.
Files read_container(const std::string& path) {
  if (support::is_folder(path)) return read_folder(path);
  if (!support::has_content(path))
    return parse_text(support::read_file(path, text::kMaxFileBytes), path);
  const std::string start = start_of(path);
  const auto begins = [&](const char* magic) { return text::starts_with(start, magic); };
  if (begins("PK\x03\x04") || begins("\x1f\x8b") || start.find("ustar", 257) == 257)
    return read_archive(path);
  if (begins("MATLAB ")) return {read_mat(path)};
  if (begins("\x93NUMPY")) {
    throw Error(path + (parse_npy(start, path) == kPickled
                            ? " holds pickled Python objects; save the arrays with numpy.savez"
                            : " is one array; give the folder that holds all the .npy files"));
  }
  if (begins("\x80")) throw Error(path + " is a Python pickle; save its arrays with numpy.savez");
  // Only plain text can be large, so that a video given by mistake is refused unread.
  const bool plain = start.find('\0') == std::string::npos;
  return parse_text(support::read_file(path, plain ? kMaxTextBytes : text::kMaxFileBytes), path);
}

}  // namespace calibration
}  // namespace cstereo
