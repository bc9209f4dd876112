// MATLAB's .mat files, through matio.
#include <glib.h>
#include <matio.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <fstream>
#include <memory>
#include <mutex>
#include <opencv2/core/core.hpp>

#include "calibration/files/containers.h"
#include "lib/io/files.h"

namespace cstereo {
namespace calibration {
namespace {

using Variable = std::shared_ptr<matvar_t>;

constexpr std::size_t kMaxMatBytes = 256 << 20, kHeaderBytes = 128;

// matio and HDF5 are not thread-safe. Unless it is given a function for its messages, which is one
// for the process, matio prints them, and ends the process at some.
std::vector<Variable> variables_in(const std::string& path) {
  static std::mutex mutex;
  const std::lock_guard<std::mutex> lock(mutex);
  Mat_LogInitFunc("cstereo", [](int, char*) {});
  const std::unique_ptr<mat_t, int (*)(mat_t*)> file(Mat_Open(path.c_str(), MAT_ACC_RDONLY),
                                                     Mat_Close);
  std::vector<Variable> all;
  while (matvar_t* variable = file ? Mat_VarReadNext(file.get()) : nullptr)
    all.emplace_back(variable, Mat_VarFree);
  return all;
}

// The elements, or 0 if there are none to read.
std::size_t count_of(const matvar_t& variable) {
  if (!variable.data || variable.rank != 2 || !variable.dims) return 0;
  return variable.dims[0] * variable.dims[1];
}

int depth_of(matio_types type) {
  static const std::map<matio_types, int> kDepths = {
      {MAT_T_DOUBLE, CV_64F}, {MAT_T_SINGLE, CV_32F}, {MAT_T_INT32, CV_32S}, {MAT_T_UINT32, CV_32S},
      {MAT_T_INT16, CV_16S},  {MAT_T_UINT16, CV_16U}, {MAT_T_UTF16, CV_16U}, {MAT_T_INT8, CV_8S},
      {MAT_T_UINT8, CV_8U},   {MAT_T_UTF8, CV_8U}};
  return kDepths.count(type) ? kDepths.at(type) : -1;
}

// MATLAB stores a matrix column by column.
std::string text_of(const matvar_t& array) {
  const std::size_t count = count_of(array);
  const int depth = depth_of(array.data_type);
  if (count == 0) return "";
  if (count > kMaxNumbers || depth < 0 || array.isComplex || array.class_type == MAT_C_SPARSE ||
      array.nbytes < count * CV_ELEM_SIZE(depth)) {
    return kTable;
  }
  cv::Mat_<double> rows;
  cv::Mat(cv::Mat(array.dims[1], array.dims[0], depth, array.data).t()).convertTo(rows, CV_64F);
  std::string all;
  for (const double value : rows) {
    const bool letter = array.class_type == MAT_C_CHAR && value >= ' ' && value <= '~';
    all += letter ? std::string(1, static_cast<char>(value)) : text::exact(value) + " ";
  }
  return all;
}

void add(matvar_t* variable, const std::string& key, Fields& fields) {
  if (!variable || key.size() > kLongestKey) return;
  if (variable->class_type != MAT_C_STRUCT) return fields.add(key, text_of(*variable));
  char* const* names = Mat_VarGetStructFieldnames(variable);
  for (unsigned i = 0; names && count_of(*variable) == 1 && i < Mat_VarGetNumberOfFields(variable);
       ++i) {
    if (names[i]) add(Mat_VarGetStructFieldByIndex(variable, i, 0), key + "." + names[i], fields);
  }
}

// A stereoParameters object is opaque to matio. But the properties of a file's objects are in a
// last variable without a name, as bytes: after the word below comes a cell array, laid out as a
// variable of a file is. Each object is a struct in it, the first camera before the second, and
// both just before their stereo object. A workspace may hold other cameras besides.
void add_objects(const matvar_t& store, const std::string& header, Fields& fields) {
  const std::string bytes(static_cast<const char*>(store.data), store.nbytes);
  const std::size_t word = bytes.find("FileWrapper__"), padded = 16;
  if (word == std::string::npos || word + padded + 8 > bytes.size()) return;
  // The cell array's element is a type and a length, of 4 bytes each, and its data.
  std::uint32_t length = 0;
  std::memcpy(&length, &bytes[word + padded + 4], sizeof length);
  const std::string element = bytes.substr(word + padded, 8 + std::size_t{length});
  check_mat_elements(element, fields.path);
  gchar* name = nullptr;
  const int file =
      g_file_open_tmp("cstereo-XXXXXX.mat", &name, nullptr);  // matio reads only files.
  const std::unique_ptr<gchar, void (*)(gchar*)> temporary(name, [](gchar* path) {
    ::unlink(path);
    g_free(path);
  });
  if (file < 0 || ::close(file) != 0 || !(std::ofstream(name) << header << element << std::flush)) {
    fields.fail("holds objects, and reading them needs a file in " + std::string(g_get_tmp_dir()));
  }
  const std::vector<Variable> cells = variables_in(name);
  if (cells.empty() || cells[0]->class_type != MAT_C_CELL) return;
  std::vector<matvar_t*> cameras;
  matvar_t* stereo = nullptr;
  for (std::size_t i = 0; i < count_of(*cells[0]); ++i) {
    matvar_t* const cell = Mat_VarGetCell(cells[0].get(), i);
    Fields object(fields.path);
    add(cell, "", object);
    if (object.by_name.count(plain_name("RadialDistortion")) > 0) {
      if (!stereo || cameras.size() < 2) cameras.push_back(cell);
    } else if (object.by_name.count(plain_name("CameraParameters1")) > 0) {
      if (stereo) fields.fail("holds several stereoParameters objects; save one of them alone");
      stereo = cell;
    }
  }
  if (cameras.size() > 2) cameras.erase(cameras.begin(), cameras.end() - 2);
  for (std::size_t i = 0; i < cameras.size(); ++i)
    add(cameras[i], "CameraParameters" + std::to_string(i + 1), fields);
  add(stereo, "stereoParams", fields);
}

}  // namespace

Fields read_mat(const std::string& path) {
  const std::string bytes = support::read_file(path, kMaxMatBytes),
                    header = bytes.substr(0, kHeaderBytes);
  // The header ends with the version and the byte order. Version 7.3 is an HDF5 file.
  const std::string version = header.size() == kHeaderBytes ? header.substr(kHeaderBytes - 3) : "";
  if (version != "\1IM" && version != "\2IM")
    text::fail_at(path, 0, "the MATLAB file is damaged or big-endian");
  if (version == "\1IM") check_mat_elements(bytes.substr(kHeaderBytes), path);
  Fields fields(path);
  fields.container = "MATLAB";
  const std::vector<Variable> variables = variables_in(path);
  for (const Variable& variable : variables) {
    if (variable->name && variable->name[0] != '\0') {
      add(variable.get(), variable->name, fields);
    } else if (variable->class_type == MAT_C_UINT8 && variable->data && !variable->isComplex) {
      add_objects(*variable, header, fields);
    }
  }
  if (fields.by_name.empty()) {
    fields.fail(
        "is damaged, or has nothing that can be read; in MATLAB, do s = toStruct(stereoParams); "
        "save('rig.mat', 's', '-v7')");
  }
  return fields;
}

}  // namespace calibration
}  // namespace cstereo
