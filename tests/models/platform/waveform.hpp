#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "common/types.hpp"
#include "tests/support/files.hpp"

namespace lbrsim::test {

// Each signal's value in each cycle, from a VCD file.
class Waveform {
 public:
  explicit Waveform(const std::string& vcd) {
    std::map<std::string, std::string> names;
    std::map<std::string, u64> now;
    const auto end_step = [&] {
      if (now.contains("cycle")) cycles_[now["cycle"]] = now;
    };
    for (const std::string& line : split(vcd, '\n')) {
      const std::vector<std::string> words = split(line, ' ');
      if (line.starts_with("$var")) {
        names[words.at(3)] = words.at(4);
      } else if (line.starts_with('#')) {
        end_step();
      } else if (line.starts_with('b')) {
        now[names.at(words.at(1))] = std::stoull(words[0].substr(1), nullptr, 2);
      } else if (line.starts_with('0') || line.starts_with('1')) {
        now[names.at(line.substr(1))] = line[0] == '1' ? 1 : 0;
      }
    }
    end_step();
  }

  u64 at(u64 cycle, const std::string& name) const { return cycles_.at(cycle).at(name); }

  u64 sum(const std::string& name) const {
    u64 total = 0;
    for (const auto& [cycle, values] : cycles_) total += values.at(name);
    return total;
  }

  std::vector<u64> rising_edges(const std::string& name) const {
    std::vector<u64> edges;
    u64 before = 0;
    for (const auto& [cycle, values] : cycles_) {
      if (std::exchange(before, values.at(name)) == 0 && before != 0) edges.push_back(cycle);
    }
    return edges;
  }

 private:
  std::map<u64, std::map<std::string, u64>> cycles_;
};

}  // namespace lbrsim::test
