#include "report.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <print>

namespace bench {
namespace {

bool is_slower(const Result& a, const Result& b) { return a.measured.ratio() > b.measured.ratio(); }

void print_peer(const std::optional<double>& time, double floor) {
  if (time) {
    std::print(" {:7.3f}", *time / floor);
  } else {
    std::print(" {:>7}", "-");
  }
}

}  // namespace

void print_heading() {
  std::println("{}; the last three columns are time / floor", csl::device_name());
  std::println("{:28} {:>9} {:>9} {:>9} {:>7} {:>7} {:>7}", "case", "MB", "time us", "floor us",
               "csl", "cub", "thrust");
}

void print_result(const Result& result) {
  const Measurement& m = result.measured;
  std::print("{:28} {:9.2f} {:9.2f} {:9.2f} {:7.3f}", result.spec->name,
             static_cast<double>(m.bytes) / 1e6, m.csl, m.floor, m.ratio());
  print_peer(m.cub, m.floor);
  print_peer(m.thrust, m.floor);
  std::puts(m.wrong == 0 ? "" : csl::detail::text("  WRONG in ", m.wrong, " elements").c_str());
  std::fflush(stdout);
}

void print_families(const std::vector<Result>& results) {
  std::map<std::string, std::vector<Result>> families;
  for (const Result& result : results) {
    families[result.spec->family()].push_back(result);
  }
  std::println("\n{:12} {:>5} {:>8} {:>7}", "family", "cases", "geomean", "worst");
  for (const auto& [family, members] : families) {
    double log_sum = 0;
    for (const Result& member : members) {
      log_sum += std::log(member.measured.ratio());
    }
    const Result& worst = *std::ranges::min_element(members, is_slower);
    std::println("{:12} {:5} {:8.3f} {:7.3f}  {}", family, members.size(),
                 std::exp(log_sum / static_cast<double>(members.size())), worst.measured.ratio(),
                 worst.spec->name);
  }
}

void print_distribution(std::vector<Result> results) {
  std::ranges::sort(results, is_slower);
  std::print("\ntime / floor of {} cases, by percentile:", results.size());
  for (const std::size_t percent : {5, 25, 50, 75, 95, 100}) {
    const Result& at = results[results.size() * (100 - percent) / 100];
    std::print("  {}: {:.3f}", percent, at.measured.ratio());
  }
  std::println("\n\n# The worst");
  results.resize(std::min<std::size_t>(results.size(), 10));
  for (const Result& result : results) {
    std::println("{}  # {:.3f}", result.spec->line, result.measured.ratio());
  }
}

}  // namespace bench
