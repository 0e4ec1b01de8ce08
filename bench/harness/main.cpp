#include <getopt.h>

#include <cstdio>
#include <fstream>
#include <iostream>
#include <print>
#include <regex>
#include <stdexcept>
#include <string>

#include "every_op.hpp"
#include "json.hpp"
#include "placement.hpp"
#include "random_cases.hpp"
#include "report.hpp"

namespace bench {
namespace {

constexpr const char* kUsage = R"(usage: csl_bench [CASEFILE...] [options]
Checks and times cases against a plain copy of the same bytes. cases.txt gives the format.
  --random N     add N random ops and N / 5 random chains; print their distribution and the worst
  --seed S       the seed of those cases (default 1)
  --every-op     add a contiguous case for every op in every dtype that it takes
  --cpu          time what a call costs the CPU, against a bare kernel launch
  --only REGEX   run the cases whose name it matches
  --json FILE    write a line per case: name, bytes, floor and csl (microseconds)
  --plan         print each case's plan and run nothing; needs no GPU
  --describe     print each case's tensors as a line of JSON, likewise
  --help         print this
)";

struct Options {
  std::vector<std::string> files;
  int random = 0;
  std::uint64_t seed = 1;
  std::string only;
  std::string json;
  bool every_op = false;
  bool cpu = false;
  bool plan = false;
  bool describe = false;
  bool help = false;
};

Options parse_options(int argc, char** argv) {
  const option kOptions[] = {
      {"random", required_argument, nullptr, 'r'}, {"seed", required_argument, nullptr, 's'},
      {"only", required_argument, nullptr, 'o'},   {"json", required_argument, nullptr, 'j'},
      {"every-op", no_argument, nullptr, 'e'},     {"cpu", no_argument, nullptr, 'c'},
      {"plan", no_argument, nullptr, 'p'},         {"describe", no_argument, nullptr, 'd'},
      {"help", no_argument, nullptr, 'h'},         {}};
  Options options;
  for (int code = 0; (code = getopt_long(argc, argv, "", kOptions, nullptr)) != -1;) {
    switch (code) {  // clang-format off
      case 'r': options.random = parse_number<int>(optarg); break;
      case 's': options.seed = parse_number<std::uint64_t>(optarg); break;
      case 'o': options.only = optarg; break;
      case 'j': options.json = optarg; break;
      case 'e': options.every_op = true; break;
      case 'c': options.cpu = true; break;
      case 'p': options.plan = true; break;
      case 'd': options.describe = true; break;
      case 'h': options.help = true; break;
      default: throw std::runtime_error("see --help");
    }  // clang-format on
  }
  options.files.assign(argv + optind, argv + argc);
  return options;
}

struct Job {
  Case spec;
  std::optional<Workload> work;  ///< Empty if csl lacks the op, or lacks it for these types.
  csl::DryRun plan;
};

/// Plans a case, so that a bad one is refused before anything runs.
Job prepare(const Case& spec) {
  Job job{spec, {}, {}};
  try {
    job.work = make_workload(spec);
    if (job.work) {
      const Placement placement = imagine_placement(*job.work);
      job.work->call(job.plan, placement.operands());
      if (job.plan.launches.empty()) {
        throw std::runtime_error("the case is empty");
      }
    }
  } catch (const std::runtime_error& error) {
    const auto* from_csl = dynamic_cast<const csl::Error*>(&error);
    if (from_csl == nullptr || from_csl->code() != csl::ErrorCode::unsupported) {
      throw std::runtime_error(spec.origin + ": " + error.what());
    }
    job.work.reset();
  }
  return job;
}

std::vector<Job> prepare_all(const Options& options) {
  std::vector<Case> cases = random_cases(options.random, options.seed);
  for (const std::string& file : options.files) {
    const std::vector<Case> more = read_cases(file);
    cases.insert(cases.end(), more.begin(), more.end());
  }
  const std::regex wanted(options.only);
  std::vector<Job> jobs;
  for (const Case& spec : cases) {
    if (std::regex_search(spec.name, wanted)) {
      jobs.push_back(prepare(spec));
    }
  }
  for (const Case& spec : options.every_op ? every_op_cases() : std::vector<Case>{}) {
    if (Job job = prepare(spec); job.work && std::regex_search(spec.name, wanted)) {
      jobs.push_back(std::move(job));
    }
  }
  if (jobs.empty()) {
    throw std::runtime_error("no case to run; see --help");
  }
  return jobs;
}

void print_missing(const Case& spec) {
  std::println("{:28} not implemented: {} for {} to {}", spec.name, spec.op,
               to_string(spec.input_type), to_string(spec.output_type));
}

void print_plans(const std::vector<Job>& jobs) {
  for (const Job& job : jobs) {
    if (job.work) {
      std::println("{}\n{}", job.spec.line, to_string(job.plan));
    } else {
      print_missing(job.spec);
    }
  }
}

void print_descriptions(const std::vector<Job>& jobs) {
  for (const Job& job : jobs) {
    if (job.work) {
      describe(std::cout, job.spec, *job.work);
    }
  }
}

/// Returns whether every result was right.
bool run(const std::vector<Job>& jobs, const Options& options) {
  if (csl::device_count() == 0) {
    throw std::runtime_error("timing needs a GPU, and none was found; --plan works without one");
  }
  std::ofstream json;
  if (!options.json.empty()) {
    json.open(options.json);
    if (!json) {
      throw std::runtime_error("cannot write " + options.json);
    }
  }
  print_heading();
  std::vector<Result> results;
  bool all_right = true;
  for (const Job& job : jobs) {
    if (!job.work) {
      print_missing(job.spec);
      continue;
    }
    const Result& result = results.emplace_back(
        Result{&job.spec, options.cpu ? measure_cpu(*job.work) : measure(job.spec, *job.work)});
    print_result(result);
    write_json_line(json, result);
    all_right = all_right && result.measured.wrong == 0;
  }
  print_families(results);
  if (options.random > 0 && !results.empty()) {
    print_distribution(results);
  }
  return all_right;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    const bench::Options options = bench::parse_options(argc, argv);
    if (options.help) {
      std::fputs(bench::kUsage, stdout);
    } else if (options.plan) {
      bench::print_plans(bench::prepare_all(options));
    } else if (options.describe) {
      bench::print_descriptions(bench::prepare_all(options));
    } else if (!bench::run(bench::prepare_all(options), options)) {
      std::fputs("csl_bench: some results were wrong\n", stderr);
      return 1;
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "csl_bench: " << error.what() << '\n';
    return 2;
  }
}
