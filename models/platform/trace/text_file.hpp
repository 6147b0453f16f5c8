#pragma once

#include <cerrno>
#include <cstring>
#include <fstream>
#include <string>

#include "common/error.hpp"

namespace lbrsim::platform {

// A trace file, opened before the run so that a bad path is found early.
class TextFile {
 public:
  explicit TextFile(std::string path) : path_(std::move(path)), stream_(path_) { check(); }

  void write(std::string_view text) {
    stream_ << text;
    check();
  }

  void close() {
    stream_.close();
    check();
  }

 private:
  void check() const {
    if (!stream_) throw Error("cannot write " + path_ + ": " + std::strerror(errno));
  }

  std::string path_;
  std::ofstream stream_;
};

}  // namespace lbrsim::platform
