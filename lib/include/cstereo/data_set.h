// Where the pairs of a recording are: in one folder or two, or as a public data set keeps them.
// Link cstereo::io.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cstereo/api.h"
#include "cstereo/folder_reader.h"
#include "cstereo/io.h"

namespace cstereo {

struct DataSet {
  /// A drive or a scene. Pairs that follow each other in time point to one and the same object.
  struct Sequence {
    std::vector<std::string> calibration;  ///< The data set's own files; empty if it has none.
    int left_camera, right_camera;         ///< For CalibrationHints.
    std::string layout;                    ///< In words, such as "EuRoC's layout (cam0, cam1)".
  };

  struct Pair {
    PairFiles files;
    std::string name;  ///< For its results: the way from the top folder, without an extension.
    std::shared_ptr<const Sequence> sequence;
  };

  std::vector<Pair> pairs;            ///< In the same order on every machine.
  std::vector<std::string> problems;  ///< "PATH: reason", for what should give a pair but does not.
  std::vector<std::string> ignored;   ///< Files that lie where images belong, but were not taken.
  std::vector<std::string> folders;   ///< Those of its images and its ground truth.
};

/// The pairs of list_pairs(), as one sequence. A folder without images stands for its `data`
/// folder, as KITTI's and EuRoC's cameras have one.
CSTEREO_API DataSet list_two_folders(const std::string& left, const std::string& right);

/// A folder of images that each hold both sides, as one sequence. Each image is both files of its
/// pair. Throws Error if there is none.
CSTEREO_API DataSet list_stereo_images(const std::string& folder);

/// Finds the KITTI, Middlebury and EuRoC layouts in `folder` and up to four levels below it. Two
/// different numbers choose the cameras. Throws Error if there is no pair.
CSTEREO_API DataSet list_data_set(const std::string& folder, int left_camera = 0,
                                  int right_camera = 0);

/// The same for a folder that is to be played. Throws Error if it holds more than one sequence.
CSTEREO_API DataSet list_sequence(const std::string& folder, int left_camera = 0,
                                  int right_camera = 0);

struct PairTime {
  std::int64_t time_ns;          ///< From the first pair of its sequence.
  std::int64_t capture_time_ns;  ///< Since 1970; 0 if it is unknown.
};

/// One for each pair, from EuRoC's data.csv or its images' names, or from KITTI's timestamps.txt or
/// times.txt. Empty unless every pair has a time. Throws Error if such a file cannot be read.
CSTEREO_API std::vector<PairTime> read_times(const DataSet& set);

/// Reads a sequence's pairs in turn, with their times, or else at 10 a second.
CSTEREO_API FolderReader play(const DataSet& sequence);

}  // namespace cstereo
