#include "cstereo/data_set.h"

#include <algorithm>
#include <map>
#include <set>

#include "lib/io/files.h"

namespace cstereo {
namespace {

using support::join;
using Paths = std::vector<std::string>;

// Enough for KITTI's dataset/sequences/00 or EuRoC's machine_hall/MH_01_easy/mav0 with a level to
// spare, and no walk over a whole disk.
constexpr int kDeepest = 4;

enum class Maker { Kitti, Euroc, Anyone };

// A folder of images for each camera. '#' stands for the camera's number, and the right camera's
// is the next.
struct CameraFolders {
  Maker maker;
  const char *left, *right;
  int left_camera;
};

// The first that fits is taken. KITTI 2012's colour images share the ground truth of the grey ones,
// and so their cameras.
constexpr CameraFolders kCameraFolders[] = {
    {Maker::Kitti, "image_#", "image_#", 2},
    {Maker::Kitti, "image_#", "image_#", 0},
    {Maker::Kitti, "colored_#", "colored_#", 0},
    {Maker::Kitti, "image_0#/data", "image_0#/data", 2},
    {Maker::Kitti, "image_0#/data", "image_0#/data", 0},
    {Maker::Euroc, "cam#/data", "cam#/data", 0},
    {Maker::Euroc, "cam#", "cam#", 0},
    {Maker::Anyone, "left", "right", 0},
};

std::string numbered(std::string pattern, int camera) {
  const std::size_t mark = pattern.find('#');
  return mark == std::string::npos ? pattern : pattern.replace(mark, 1, std::to_string(camera));
}

// The first of these in `folder` that exists, if any.
Paths first_found(const std::string& folder, const Paths& names) {
  for (const std::string& name : names) {
    if (support::exists(join(folder, name))) return {join(folder, name)};
  }
  return {};
}

// Files in these have the very names that results get.
void add_own_folders(const std::string& folder, Paths& folders) {
  for (int number = 0; number < 4; ++number) {
    for (const CameraFolders& row : kCameraFolders) {
      folders.push_back(join(folder, numbered(row.left, number)));
    }
  }
  for (const char* truth :
       {"disp_noc", "disp_occ", "disp_noc_0", "disp_occ_0", "disp_noc_1", "disp_occ_1",
        "disp_refl_noc", "disp_refl_occ", "flow_noc", "flow_occ", "obj_map"}) {
    folders.push_back(join(folder, truth));
  }
}

std::string images_of(const std::string& folder) {
  const std::string data = join(folder, "data");
  return support::is_folder(data) && list_images(folder).empty() ? data : folder;
}

std::vector<PairFiles> take_pairs(const PairFiles& folders, DataSet& set) {
  set.folders.insert(set.folders.end(), {folders.left, folders.right});
  const PairListing listing = list_pairs(folders.left, folders.right);
  for (const std::string& path : listing.unpaired) {
    set.problems.push_back(path + ": it has no partner");
  }
  std::set<std::string> seen(listing.unpaired.begin(), listing.unpaired.end());
  for (const PairFiles& pair : listing.pairs) seen.insert({pair.left, pair.right});
  for (const std::string& folder : {folders.left, folders.right}) {
    for (const std::string& name : support::list_folder(folder)) {
      const std::string path = join(folder, name);
      if (seen.insert(path).second && !support::is_folder(path)) set.ignored.push_back(path);
    }
  }
  return listing.pairs;
}

std::shared_ptr<const DataSet::Sequence> sequence_of(const std::string& layout,
                                                     const Paths& calibration, int left = 0,
                                                     int right = 0) {
  return std::make_shared<const DataSet::Sequence>(
      DataSet::Sequence{calibration, left, right, layout});
}

class FolderWalk {
 public:
  FolderWalk(int left_camera, int right_camera, DataSet& set)
      : left_camera_(left_camera), right_camera_(right_camera), set_(set) {}

  // `name` is the way from the top to `folder`.
  void visit(const std::string& folder, const std::string& name, int depth) {
    if (!visited_.insert(support::identity_of(folder)).second) return;
    try {
      if (take_camera_folders(folder, name)) return;
      take_scene(folder, name.empty() ? support::name_of(support::resolved(folder)) : name);
      if (depth == kDeepest) return;
      for (const std::string& inner : support::list_folder(folder)) {
        if (inner == "lost+found" || !support::is_folder(join(folder, inner))) continue;
        visit(join(folder, inner), inner == "mav0" ? name : join(name, inner), depth + 1);
      }
    } catch (const Error& error) {
      if (depth == 0) throw;
      set_.problems.push_back(folder + ": " + error.what());
    }
  }

 private:
  // Middlebury's and ETH3D's scenes, and those that `eval` scores.
  void take_scene(const std::string& folder, const std::string& name) {
    std::map<std::string, Paths> by_stem;
    for (const std::string& image : list_images(folder)) {
      by_stem[support::stem_of(image)].push_back(join(folder, image));
    }
    for (const std::string& file : support::list_folder(folder)) {
      const std::string stem = support::stem_of(file), path = join(folder, file);
      const bool of_a_side = stem == "im0" || stem == "im1" || stem == "left" || stem == "right";
      if (of_a_side && !by_stem.count(stem) && !support::is_folder(path))
        set_.ignored.push_back(path);
    }
    const bool middlebury = by_stem.count("im0") || by_stem.count("im1");
    const Paths &left = by_stem[middlebury ? "im0" : "left"],
                &right = by_stem[middlebury ? "im1" : "right"];
    if (left.size() == 1 && right.size() == 1) {
      const char* layout = middlebury ? "Middlebury's layout (im0, im1)" : "scenes (left, right)";
      set_.pairs.push_back(
          {{left[0], right[0]}, name, sequence_of(layout, first_found(folder, {"calib.txt"}))});
      return;
    }
    const char* reason =
        left.empty() || right.empty() ? ": it has no partner" : ": a side has several images";
    for (const Paths* side : {&left, &right}) {
      for (const std::string& path : *side) set_.problems.push_back(path + reason);
    }
  }

  bool take_camera_folders(const std::string& folder, const std::string& name) {
    const bool chosen = left_camera_ != right_camera_;
    std::string lone;
    for (const CameraFolders& row : kCameraFolders) {
      const int left = chosen ? left_camera_ : row.left_camera;
      const int right = chosen ? right_camera_ : row.left_camera + 1;
      const PairFiles sides = {numbered(row.left, left), numbered(row.right, right)};
      const bool has_left = support::is_folder(join(folder, sides.left));
      const bool has_right = support::is_folder(join(folder, sides.right));
      if (has_left && has_right) {
        take_cameras(row.maker, folder, name, sides, left, right);
        return true;
      }
      if (has_left == has_right || row.maker == Maker::Anyone || !lone.empty()) continue;
      lone = "there is no " + join(folder, has_left ? sides.right : sides.left) + " beside " +
             (has_left ? sides.left : sides.right);
    }
    if (!lone.empty()) throw Error(lone);
    return false;
  }

  void take_cameras(Maker maker, const std::string& folder, const std::string& name,
                    const PairFiles& sides, int left, int right) {
    const char* const kLayouts[] = {"KITTI's layout", "EuRoC's layout", "folders"};
    const std::string layout =
        kLayouts[static_cast<int>(maker)] + (" (" + sides.left + ", " + sides.right + ")");
    add_own_folders(folder, set_.folders);
    auto sequence =
        sequence_of(layout, maker == Maker::Euroc ? sensors(folder, left, right) : Paths());
    std::string scene = "/";  // No name holds it.
    for (const PairFiles& files :
         take_pairs({join(folder, sides.left), join(folder, sides.right)}, set_)) {
      const std::string stem = support::stem_of(files.left);
      if (maker == Maker::Kitti && scene != kitti_scene(folder, stem)) {
        scene = kitti_scene(folder, stem);
        sequence = sequence_of(layout, kitti_calibration(folder, scene), left, right);
      }
      set_.pairs.push_back({files, join(name, stem), sequence});
    }
  }

  // With one of the two missing, loading names it.
  static Paths sensors(const std::string& folder, int left, int right) {
    Paths paths;
    for (const int camera : {left, right}) {
      paths.push_back(join(folder, numbered("cam#/sensor.yaml", camera)));
    }
    return std::any_of(paths.begin(), paths.end(), support::exists) ? paths : Paths();
  }

  // The stereo benchmarks name their images SCENE_FRAME, and the object benchmark SCENE. A drive is
  // one scene, which has no name.
  static std::string kitti_scene(const std::string& folder, const std::string& stem) {
    const std::size_t mark = stem.find('_');
    const bool named = mark != std::string::npos || support::is_folder(join(folder, "calib"));
    return named ? stem.substr(0, mark) : "";
  }

  // A raw drive's file lies in the folder of its day.
  static Paths kitti_calibration(const std::string& folder, const std::string& scene) {
    return first_found(folder, {"calib_cam_to_cam/" + scene + ".txt", "calib/" + scene + ".txt",
                                "calib.txt", "calib_cam_to_cam.txt", "../calib_cam_to_cam.txt"});
  }

  int left_camera_, right_camera_;
  DataSet& set_;
  std::set<std::string> visited_;
};

// Without a pair, it throws if it knows why.
DataSet find_pairs(const std::string& folder, int left_camera, int right_camera) {
  DataSet set;
  FolderWalk(left_camera, right_camera, set).visit(folder, "", 0);
  if (set.pairs.empty() && !set.problems.empty())
    throw Error("found no pair; " + set.problems.front());
  return set;
}

}  // namespace

DataSet list_two_folders(const std::string& left, const std::string& right) {
  DataSet set;
  const auto sequence = sequence_of("two folders", {});
  for (const PairFiles& files : take_pairs({images_of(left), images_of(right)}, set)) {
    set.pairs.push_back({files, support::stem_of(files.left), sequence});
  }
  return set;
}

DataSet list_stereo_images(const std::string& folder) {
  DataSet set;
  set.folders = {folder};
  const auto sequence = sequence_of("one folder", {});
  for (const std::string& name : list_images(folder)) {
    const std::string path = join(folder, name);
    set.pairs.push_back({{path, path}, support::stem_of(name), sequence});
  }
  if (set.pairs.empty()) throw Error(folder + " holds no images");
  return set;
}

DataSet list_data_set(const std::string& folder, int left_camera, int right_camera) {
  DataSet set = find_pairs(folder, left_camera, right_camera);
  if (!set.pairs.empty()) return set;
  throw OptionError(
      folder + " holds no KITTI, Middlebury or EuRoC layout; give two folders, LEFT and RIGHT");
}

DataSet list_sequence(const std::string& folder, int left_camera, int right_camera) {
  DataSet set = find_pairs(folder, left_camera, right_camera);
  if (set.pairs.empty()) {
    throw Error(folder +
                " is a folder, but holds no KITTI or EuRoC layout, nor folders left and right");
  }
  const DataSet::Pair &first = set.pairs.front(), &last = set.pairs.back();
  if (first.sequence == last.sequence) return set;
  throw Error("only one sequence can be played, but " + first.files.left + " and " +
              last.files.left + " are of different ones");
}

}  // namespace cstereo
