#include "apps/cstereo/match/tasks.h"

#include <cstdint>
#include <set>

#include "apps/cstereo/common/file_set.h"
#include "apps/cstereo/match/fingerprint.h"
#include "apps/cstereo/match/pair_matcher.h"
#include "lib/io/files.h"

namespace cstereo {
namespace app {
namespace {

// A shard is a run of neighbours, so that it touches few sequences.
std::size_t end_of_shard(int shard, int shards, std::size_t pairs) {
  return static_cast<std::uint64_t>(pairs) * shard / shards;
}

// A folder's first file speaks for the rest, so a long recording needs no trial for each pair.
void require_writable(const std::vector<Task>& tasks) {
  std::set<std::string> tried;
  for (const Task& task : tasks) {
    if (task.replay) continue;
    for (const auto& output : task.job->outputs) {
      const std::string &path = output.second, folder = support::folder_of(path);
      const bool first = tried.insert(folder).second;
      if (first && !support::is_folder(folder)) {
        support::require_folder_possible(folder);
      } else if (first || support::exists(path)) {
        support::require_writable(path);
      }
    }
  }
}

void explain(const TaskList& list, const Selection& selection, std::size_t pairs) {
  if (selection.shards > 1) {
    report("this shard has " + std::to_string(list.wanted + list.kept) + " of the " +
           std::to_string(pairs) + " pairs");
  }
  if (list.kept > 0) {
    report("resuming: " + std::to_string(list.kept) + " of " +
           std::to_string(list.wanted + list.kept) +
           " pairs are up to date (--no-resume matches them again)");
  }
  if (list.tasks.size() > list.wanted) {
    report("with --temporal a result depends on earlier pairs, so " +
           std::to_string(list.tasks.size() - list.wanted) + " of those are gone through as well");
  }
}

}  // namespace

void parse_shard(const std::string& text, Selection& selection) {
  const std::vector<int> numbers = parse_ints("--shard", text, "K/N", '/');
  if (numbers[1] < 1 || numbers[0] < 0 || numbers[0] > numbers[1]) {
    throw UsageError("--shard is " + text + ", but K must be 1 to N, or 0 to N-1");
  }
  // Job arrays count from 0 or from 1, and either way every part is done once.
  selection.shard = numbers[0] == 0 ? numbers[1] : numbers[0];
  selection.shards = numbers[1];
}

TaskList select_tasks(const std::vector<Job>& jobs, const Selection& selection,
                      const std::string& of_run, bool remembers) {
  const std::size_t first = end_of_shard(selection.shard - 1, selection.shards, jobs.size());
  const std::size_t end = end_of_shard(selection.shard, selection.shards, jobs.size());
  TaskList list;
  std::vector<Task> passed;  // What the next wanted pair depends on.
  std::string fingerprint;
  for (std::size_t i = remembers ? 0 : first; i < end; ++i) {
    const bool follows = remembers && i > 0 && jobs[i].sequence == jobs[i - 1].sequence;
    if (!follows) passed.clear();
    fingerprint = pair_fingerprint(follows ? fingerprint : of_run, jobs[i]);
    for (const auto& output : jobs[i].outputs) {
      if (i >= first) support::remove_leftovers(output.second);
    }
    if (i < first || (selection.resume && has_results(jobs[i], fingerprint))) {
      passed.push_back({&jobs[i], fingerprint, true});
      continue;
    }
    list.tasks.insert(list.tasks.end(), passed.begin(), passed.end());
    passed.clear();
    list.tasks.push_back({&jobs[i], fingerprint, false});
    ++list.wanted;
  }
  list.kept = end - first - list.wanted;
  require_writable(list.tasks);
  explain(list, selection, jobs.size());
  return list;
}

}  // namespace app
}  // namespace cstereo
