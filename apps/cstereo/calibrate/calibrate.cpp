// cstereo calibrate: solves a rig, converts a calibration, or makes a board to print.
#include <cstdio>

#include "apps/cstereo/calibrate/output.h"
#include "apps/cstereo/calibrate/views.h"
#include "apps/cstereo/common/calibration_flags.h"
#include "apps/cstereo/common/source_flags.h"
#include "apps/cstereo/common/streams.h"
#include "lib/base/size_text.h"
#include "lib/io/earlier_results.h"
#include "lib/io/files.h"

namespace cstereo {
namespace app {
namespace {

const char kUsage[] =
    "calibrate LEFT RIGHT --square SIZE -o RIG.yaml       two folders of pictures of a board\n"
    "       cstereo calibrate FOLDER --square SIZE -o RIG.yaml           one folder of both\n"
    "       cstereo calibrate --source SOURCE --square SIZE -o RIG.yaml  a camera or a video\n"
    "       cstereo calibrate --calibration FILE [-o RIG.yaml]           show or convert a file\n"
    "       cstereo calibrate --print-board BOARD.pdf                    a board to print";

constexpr int kLeastViews = 3;

struct Request {
  std::string output, board_file;
  bool for_ros = false;
  Board board;
  bool size_given = false, square_given = false;
  Lens lens = Lens::RadialTangential;
  bool lens_given = false;  // If not, the views choose.
  CameraOptions camera;
  std::unique_ptr<web::Access> web;
};

double parse_length_m(const std::string& text) {
  const std::size_t end = text.find_last_not_of("cm") + 1;
  const std::string unit = text.substr(end);
  if (unit.empty() || unit == "m" || unit == "cm" || unit == "mm") {
    const double number = parse_real("--square", text.substr(0, end));
    if (unit.empty() && number >= 1) {
      throw UsageError("--square " + text + " would be metres; give its unit, as in " + text +
                       "mm");
    }
    return number / (unit == "mm" ? 1000 : unit == "cm" ? 100 : 1);
  }
  throw UsageError("--square is '" + text + "', but must be a length, such as 25mm");
}

void declare(CommandLine& line, Request& request) {
  line.add("output,o", "PATH", "the rig file; with --format ros, a folder", &request.output);
  line.add_choice("format", {"cstereo", "ros"}, "the format to write (cstereo)",
                  [&](int index) { request.for_ros = index == 1; });
  line.add_choice("pattern", {"chessboard", "circles", "asymmetric-circles", "charuco"},
                  "on the board (chessboard)",
                  [&](int index) { request.board.pattern = static_cast<Pattern>(index); });
  line.add("board", "CxR",
           "inner corners, circles, or a ChArUco board's squares, across and down (a chessboard's "
           "are counted)",
           [&](const std::string& text) {
             const std::vector<int> corners = parse_ints("--board", text, "CxR", 'x');
             request.board.columns = corners[0];
             request.board.rows = corners[1];
             request.size_given = true;
           });
  line.add("square", "SIZE", "a square's side, or from row to row of circles: 25mm, 2.5cm or 0.025",
           [&](const std::string& text) {
             request.board.square_m = parse_length_m(text);
             request.square_given = true;
           });
  line.add("lens", "MODEL", "auto, radial-tangential, rational or fisheye (auto)",
           [&](const std::string& text) {
             request.lens_given = text != "auto";
             if (request.lens_given) request.lens = parse_lens(text);
           });
  line.add_switch("headless", "with --source: open no preview", &request.camera.headless);
  line.add("web", "[ADDRESS:]PORT", "with --source: serve the preview to a browser",
           [&](const std::string& text) { request.web.reset(new web::Access(text)); });
  line.add("save", "FOLDER", "with --source: keep the images of the views",
           &request.camera.save_folder);
  line.add("print-board", "FILE", "write the board as a PDF (9x6, squares of 25mm)",
           &request.board_file);
}

void print_board(const Request& request) {
  if (support::extension_of(request.board_file) != ".pdf" || !request.output.empty()) {
    throw UsageError("--print-board takes the name of a .pdf file, and no -o");
  }
  io::require_replaceable(request.board_file, io::Content::Board);
  const std::string pdf = board_pdf(request.board);
  support::write_file(request.board_file, pdf.data(), pdf.size());
  report("wrote " + request.board_file + "; print it at 100 % and measure a square");
}

void convert(const Request& request, const Calibration& calibration, const Strings& paths) {
  for (const std::string& note : calibration.notes()) report(note);
  if (request.square_given || request.lens_given) {
    throw UsageError("--square and --lens are for solving a rig, not for --calibration");
  }
  const std::vector<Rig>& rigs = calibration.rigs();
  if (!request.output.empty()) {
    std::string sizes;
    for (const Rig& rig : rigs) {
      sizes += " " + size_text(rig.width, rig.height);
    }
    if (rigs.size() > 1)
      throw Error("pick one of the file's sizes with --calibration-size:" + sizes);
    if (rigs[0].width == 0) throw Error("the file states no image size; give --calibration-size");
    require_metric(&calibration, "converting");
    RigOutput(request.output, request.for_ros, paths).write(rigs[0]);
  }
  std::printf("format    %s\n", calibration.format().c_str());
  for (const Rig& rig : rigs) print_rig(rig);
}

SolvedRig solve(const Request& request, const std::function<NamedViews(const Board&)>& get_views) {
  if (request.output.empty()) throw UsageError("-o is needed: the rig file to write");
  if (!request.square_given) {
    throw UsageError("--square is needed, such as --square 25mm: it sets the scale of all depths");
  }
  const RigOutput output(request.output, request.for_ros, request.camera.capture.sources);
  Board board = request.board;
  if (!request.size_given && board.pattern == Pattern::Chessboard) board.columns = board.rows = 0;
  const NamedViews named = get_views(board);
  if (!has_size(board))
    report("the board has " + size_text(named.board.columns, named.board.rows) + " inner corners");
  SolvedRig solved;
  try {
    solved = request.lens_given
                 ? solve_rig(named.views, named.board, named.width, named.height, request.lens)
                 : solve_rig(named.views, named.board, named.width, named.height);
  } catch (const Error&) {
    for (std::size_t i = 0; i < named.views.size(); ++i) {
      const BoardView& view = named.views[i];
      if (view.left.empty() || view.right.empty()) report("no board in the pair " + named.names[i]);
    }
    throw;
  }
  print_fits(solved, named.names);
  print_rig(solved.rig);
  std::fflush(stdout);
  for (const std::string& note : solved.notes) report(note);
  output.write(solved.rig);
  return solved;
}

// The page outlasts the camera, to tell how the solving ended.
void solve_from_camera(const Request& request) {
  std::unique_ptr<web::BoardPage> page;
  try {
    const SolvedRig solved = solve(request, [&](const Board& board) {
      if (request.web) {
        page.reset(new web::BoardPage(*request.web, kLeastViews));
        print_line("Open " + page->url());
      }
      return views_from_camera(request.camera, board, page.get());
    });
    if (page) page->show_result(true, summary_of(solved, request.output));
  } catch (const Error& error) {
    if (page) page->show_result(false, {error.what()});
    throw;
  }
}

}  // namespace

int run_calibrate(const Strings& arguments) {
  CommandLine line(kUsage,
                   "Solves a stereo rig from views of a board, and reports how well each view "
                   "fits.\nWith --layout, each image in FOLDER holds both cameras' views.");
  Request request;
  declare(line, request);
  SourceFlags source(line, &request.camera.views);
  CalibrationFlags files(line);
  const Strings folders = line.parse(arguments);
  const bool printing = !request.board_file.empty();
  if (folders.size() > 2 || !folders.empty() + source.given() + files.given() + printing != 1) {
    throw UsageError("give one of: one or two folders, --source, --calibration, --print-board");
  }
  if (!source.given() && !request.camera.save_folder.empty())
    throw UsageError("--save needs --source");
  if (!source.given() && request.web) throw UsageError("--web needs --source");
  if (request.camera.views < kLeastViews) throw UsageError("--views must be 3 or more");
  validate(request.board);
  const std::shared_ptr<const Calibration> calibration = files.load();

  if (printing) {
    print_board(request);
  } else if (calibration) {
    convert(request, *calibration, files.files());
  } else if (source.given()) {
    request.camera.capture = source.options();
    solve_from_camera(request);
  } else {
    solve(request,
          [&](const Board& board) { return views_from_folders(folders, source.framing(), board); });
  }
  return 0;
}

}  // namespace app
}  // namespace cstereo
