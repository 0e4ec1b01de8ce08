#include "report.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>

namespace bench {
namespace {

bool is_slower(const Result& a, const Result& b) { return a.measured.ratio() > b.measured.ratio(); }

void print_peer(const std::optional<double>& time, double floor) {
  if (time) {
    std::printf(" %7.3f", *time / floor);
  } else {
    std::printf(" %7s", "-");
  }
}

}  // namespace

void print_heading() {
  std::printf("%s; the last three columns are time / floor\n", csl::device_name().c_str());
  std::printf("%-28s %9s %9s %9s %7s %7s %7s\n", "case", "MB", "time us", "floor us", "csl", "cub",
              "thrust");
}

void print_result(const Result& result) {
  const Measurement& m = result.measured;
  std::printf("%-28s %9.2f %9.2f %9.2f %7.3f", result.spec->name.c_str(),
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
  std::printf("\n%-12s %5s %8s %7s\n", "family", "cases", "geomean", "worst");
  for (const auto& [family, members] : families) {
    double log_sum = 0;
    for (const Result& member : members) {
      log_sum += std::log(member.measured.ratio());
    }
    const Result& worst = *std::min_element(members.begin(), members.end(), is_slower);
    std::printf("%-12s %5zu %8.3f %7.3f  %s\n", family.c_str(), members.size(),
                std::exp(log_sum / static_cast<double>(members.size())), worst.measured.ratio(),
                worst.spec->name.c_str());
  }
}

void print_distribution(std::vector<Result> results) {
  std::sort(results.begin(), results.end(), is_slower);
  std::printf("\ntime / floor of %zu cases, by percentile:", results.size());
  for (const std::size_t percent : {5, 25, 50, 75, 95, 100}) {
    const Result& at = results[results.size() * (100 - percent) / 100];
    std::printf("  %zu: %.3f", percent, at.measured.ratio());
  }
  std::printf("\n\n# The worst\n");
  results.resize(std::min<std::size_t>(results.size(), 10));
  for (const Result& result : results) {
    std::printf("%s  # %.3f\n", result.spec->line.c_str(), result.measured.ratio());
  }
}

}  // namespace bench
