#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace cstereo {

/// `work(item)` for each item, in their order, computed on all cores. Throws what `work` throws.
template <typename Item, typename Work>
auto in_parallel(const std::vector<Item>& items, const Work& work)
    -> std::vector<decltype(work(items[0]))> {
  std::vector<decltype(work(items[0]))> results(items.size());
  std::atomic<std::size_t> next(0);
  const auto serve = [&] {
    for (std::size_t i = next++; i < items.size(); i = next++) results[i] = work(items[i]);
  };
  std::vector<std::future<void>> others;
  while (others.size() + 1 <
         std::min<std::size_t>(items.size(), std::thread::hardware_concurrency()))
    others.push_back(std::async(std::launch::async, serve));
  serve();
  for (std::future<void>& other : others) other.get();
  return results;
}

}  // namespace cstereo
