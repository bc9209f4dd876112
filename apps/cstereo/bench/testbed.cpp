#include "apps/cstereo/bench/testbed.h"

#include <chrono>
#include <cstring>

namespace cstereo {
namespace bench {
namespace {

class HostTestbed : public Testbed {
 public:
  std::string name() const override { return "CPU"; }
  Memory memory() const override { return Memory::Host; }
  Stream stream() const override { return nullptr; }

  void* allocate(std::size_t bytes) override {
    blocks_.emplace_back(bytes);
    return blocks_.back().data();
  }
  void fill(void* to, std::size_t bytes) override { std::memset(to, 1, bytes); }
  void copy(void* to, const void* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }

  void mark() override { marks_.push_back(std::chrono::steady_clock::now()); }
  std::vector<double> finish() override {
    std::vector<double> laps;
    for (std::size_t i = 1; i < marks_.size(); ++i) {
      laps.push_back(std::chrono::duration<double, std::milli>(marks_[i] - marks_[i - 1]).count());
    }
    marks_.clear();
    return laps;
  }

 private:
  std::vector<std::vector<char>> blocks_;
  std::vector<std::chrono::steady_clock::time_point> marks_;
};

}  // namespace

std::unique_ptr<Testbed> make_host_testbed() {
  return std::unique_ptr<Testbed>(new HostTestbed);
}

}  // namespace bench
}  // namespace cstereo
