#include "case.hpp"

#include <filesystem>
#include <fstream>
#include <regex>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

constexpr std::int64_t kMostCopies = 100000;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream stream(text + separator);
  for (std::string piece; std::getline(stream, piece, separator);) {
    pieces.push_back(piece);
  }
  return pieces;
}

std::vector<std::int64_t> parse_integers(const std::string& text, char separator) {
  std::vector<std::int64_t> values;
  for (const std::string& piece : split(text, separator)) {
    values.push_back(parse_number<std::int64_t>(piece));
  }
  return values;
}

template <class... T>
csl::DType parse_dtype(const std::string& name, csl::TypeList<T...> /*types*/) {
  for (const csl::DType dtype : {csl::dtype_of<T>...}) {
    if (name == to_string(dtype)) {
      return dtype;
    }
  }
  throw std::runtime_error("'" + name + "' is not a type");
}

void parse_input(const std::string& text, std::vector<TensorSpec>& inputs) {
  static const std::regex kInput(R"(([0-9x]+)(?:@([-0-9,]+))?(?:\+([0-9]+))?(?:\*([0-9]+))?)");
  std::smatch fields;
  if (text.size() > 1000 || !std::regex_match(text, fields, kInput)) {
    throw std::runtime_error("input '" + text + "' is not shape[@strides][+offset][*count]");
  }
  const csl::Dims shape = parse_integers(fields[1], 'x');
  const TensorSpec input{
      fields[2].matched ? csl::Layout(shape, parse_integers(fields[2], ',')) : csl::Layout(shape),
      fields[3].matched ? parse_number<int>(fields[3]) : 0};
  const std::int64_t count = fields[4].matched ? parse_number<std::int64_t>(fields[4]) : 1;
  if (count < 1 || count > kMostCopies) {
    throw std::runtime_error("the count of input '" + text + "' is not from 1 to " +
                             std::to_string(kMostCopies));
  }
  inputs.insert(inputs.end(), count, input);
}

void parse_fields(Case& parsed) {
  std::istringstream fields(parsed.line);
  std::string types;
  std::string inputs;
  if (!(fields >> parsed.name >> parsed.op >> types >> inputs)) {
    throw std::runtime_error(
        "expected 'name op types inputs [key=value ...]', separated by spaces");
  }
  static const std::regex kName("[-A-Za-z0-9_.]{1,200}");
  if (!std::regex_match(parsed.name, kName)) {
    throw std::runtime_error("the name may hold only ASCII letters, digits, '.', '_' and '-'");
  }
  const std::size_t arrow = types.find('>');
  parsed.input_type = parse_dtype(types.substr(0, arrow), csl::AllTypes{});
  parsed.output_type = arrow == std::string::npos
                           ? parsed.input_type
                           : parse_dtype(types.substr(arrow + 1), csl::AllTypes{});
  for (const std::string& input : split(inputs, ';')) {
    parse_input(input, parsed.inputs);
  }
  for (TensorSpec& input : parsed.inputs) {
    input.dtype = parsed.input_type;
  }
  for (std::string option; fields >> option;) {
    const std::size_t equals = option.find('=');
    if (equals == std::string::npos ||
        !parsed.options.emplace(option.substr(0, equals), option.substr(equals + 1)).second) {
      throw std::runtime_error("'" + option + "' is not a new key=value");
    }
  }
}

}  // namespace

const std::string& Case::word(const std::string& key) const {
  const auto found = options.find(key);
  if (found == options.end()) {
    throw std::runtime_error(op + " needs " + key + "=");
  }
  return found->second;
}

double Case::number(const std::string& key, std::optional<double> fallback) const {
  return fallback && !options.contains(key) ? *fallback : parse_number<double>(word(key));
}

int Case::integer(const std::string& key, std::optional<int> fallback) const {
  return fallback && !options.contains(key) ? *fallback : parse_number<int>(word(key));
}

csl::DType Case::dtype(const std::string& key, csl::DType fallback) const {
  return options.contains(key) ? parse_dtype(word(key), csl::AllTypes{}) : fallback;
}

std::vector<std::int64_t> Case::integers(const std::string& key) const {
  return parse_integers(word(key), ',');
}

Case parse_case(const std::string& line, const std::string& origin) {
  Case parsed;
  parsed.line = line;
  parsed.origin = origin;
  try {
    parse_fields(parsed);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(origin + ": " + error.what());
  }
  return parsed;
}

std::vector<Case> read_cases(const std::string& path) {
  std::ifstream file(path);
  if (!file || std::filesystem::is_directory(path)) {
    throw std::runtime_error("cannot read " + path);
  }
  std::vector<Case> cases;
  std::string line;
  for (int number = 1; std::getline(file, line); ++number) {
    const std::string origin = path + ":" + std::to_string(number);
    if (number == 1 && !line.empty() && static_cast<unsigned char>(line[0]) >= 0xEF) {
      throw std::runtime_error(origin + ": starts with a byte-order mark; save it as plain UTF-8");
    }
    if (!line.empty() && line.find('\r') < line.size() - 1) {
      throw std::runtime_error(origin + ": lines end in CR alone; save them with LF or CRLF");
    }
    line.erase(std::min(line.find('#'), line.size()));
    if (line.find_first_not_of(" \t\r") != std::string::npos) {
      cases.push_back(parse_case(line, origin));
    }
  }
  if (cases.empty()) {
    throw std::runtime_error(path + " holds no case");
  }
  return cases;
}

}  // namespace bench
