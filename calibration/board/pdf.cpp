// The printable board. A PDF, unlike an image, keeps its size on the way to the printer.
#include <algorithm>
#include <iomanip>
#include <locale>
#include <sstream>

#include "calibration/board/charuco.h"
#include "calibration/board/corners.h"
#include "lib/base/strings.h"

namespace cstereo {
namespace {

constexpr double kPointsPerMetre = 72 / 0.0254;
constexpr double kA4Width = 0.297, kA4Height = 0.210, kMargin = 0.015;

// PDF has no exponents and no decimal commas.
struct PdfStream : std::ostringstream {
  PdfStream() {
    imbue(std::locale::classic());
    *this << std::fixed << std::setprecision(4);
  }
};

// In squares.
cv::Size extent_of(const Board& board) {
  if (board.pattern == Pattern::Charuco) return {board.columns, board.rows};
  const bool shifted = board.pattern == Pattern::AsymmetricCircles;
  return {(shifted ? 2 : 1) * board.columns + 1, board.rows + 1};
}

// A circle is a line of no length with round ends.
void draw_circles(const Board& board, const cv::Point2d& centre, std::ostream& out) {
  const double diameter = board.pattern == Pattern::Circles ? 0.5 : 0.7;
  out << diameter * board.square_m * kPointsPerMetre << " w 1 J\n";
  for (const cv::Vec3d& point : calibration::points_on(board)) {
    const cv::Point2d at = (centre + cv::Point2d(point[0], -point[1])) * kPointsPerMetre;
    out << at.x << ' ' << at.y << " m " << at.x << ' ' << at.y << " l S\n";
  }
}

// A page's y runs upward. A ChArUco board's top left square is black.
void draw_squares(const Board& board, const cv::Point2d& centre, std::ostream& out) {
  constexpr double kMarkerSide = 0.7;
  const bool marked = board.pattern == Pattern::Charuco;
  const cv::Size squares = extent_of(board);
  const double side = board.square_m * kPointsPerMetre;
  const auto fill = [&](double x, double y, double size) {
    out << centre.x * kPointsPerMetre + (x - squares.width / 2.0) * side << ' '
        << centre.y * kPointsPerMetre + (squares.height / 2.0 - y - size) * side << ' '
        << size * side << ' ' << size * side << " re\n";
  };
  int id = 0;
  for (int row = 0; row < squares.height; ++row) {
    for (int column = 0; column < squares.width; ++column) {
      if ((column + (marked ? row : squares.height - 1 - row)) % 2 == 0) {
        fill(column, row, 1);
      } else if (marked) {
        const cv::Mat cells = calibration::marker_cells(id++);
        const double cell = kMarkerSide / cells.cols, margin = (1 - kMarkerSide) / 2;
        for (int y = 0; y < cells.rows; ++y) {
          for (int x = 0; x < cells.cols; ++x) {
            if (cells.at<uchar>(y, x) == 0)
              fill(column + margin + x * cell, row + margin + y * cell, cell);
          }
        }
      }
    }
  }
  out << "f ";
}

std::string drawing(const Board& board, const cv::Point2d& centre) {
  const bool round =
      board.pattern == Pattern::Circles || board.pattern == Pattern::AsymmetricCircles;
  PdfStream out;
  (round ? draw_circles : draw_squares)(board, centre, out);
  out << "0.5 g BT /F 7 Tf 43 18 Td (cstereo calibrate ";
  if (board.pattern != Pattern::Chessboard) out << "--pattern " << to_string(board.pattern) << ' ';
  out << "--board " << board.columns << 'x' << board.rows << " --square "
      << text::rounded(board.square_m * 1000)
      << "mm     Print at 100 %, glue to something flat, and measure "
      << (round ? "from row to row" : "a square") << ".) Tj ET";
  return out.str();
}

// Numbers the objects from 1, and ends with the table of their offsets.
std::string document(const std::vector<std::string>& objects) {
  PdfStream out, table;
  out << "%PDF-1.4\n";
  for (std::size_t i = 0; i < objects.size(); ++i) {
    table << std::setw(10) << std::setfill('0') << out.tellp() << " 00000 n \n";
    out << i + 1 << " 0 obj\n" << objects[i] << "\nendobj\n";
  }
  const std::streamoff table_at = out.tellp();
  out << "xref\n0 " << objects.size() + 1 << "\n0000000000 65535 f \n"
      << table.str() << "trailer\n<< /Size " << objects.size() + 1 << " /Root 1 0 R >>\nstartxref\n"
      << table_at << "\n%%EOF\n";
  return out.str();
}

}  // namespace

std::string board_pdf(const Board& board) {
  validate(board);
  const double width = extent_of(board).width * board.square_m;
  const double height = extent_of(board).height * board.square_m;
  const double page_width = std::max(kA4Width, width + 2 * kMargin);
  const double page_height = std::max(kA4Height, height + 2 * kMargin);
  const std::string squares = drawing(board, {page_width / 2, page_height / 2});
  PdfStream page;
  page << "<< /Type /Page /Parent 2 0 R /Contents 4 0 R /MediaBox [0 0 "
       << page_width * kPointsPerMetre << ' ' << page_height * kPointsPerMetre
       << "] /Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> "
          ">> >>";
  return document(
      {"<< /Type /Catalog /Pages 2 0 R /ViewerPreferences << /PrintScaling /None >> >>",
       "<< /Type /Pages /Kids [3 0 R] /Count 1 >>", page.str(),
       "<< /Length " + std::to_string(squares.size()) + " >>\nstream\n" + squares + "\nendstream"});
}

}  // namespace cstereo
