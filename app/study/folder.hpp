// The output folder of a study, which holds a folder for each run.
//
// A run is finished once its folder has an exit status. That file is the first to go when the run
// is set up again and the last to come, so a study may be killed at any moment.
#pragma once

#include <optional>
#include <string>

#include "app/study/measures.hpp"

namespace lbrsim::study {

inline constexpr const char* kMarkerFile = "lbrsim-study.json";
inline constexpr const char* kResultsFile = "results.csv";
inline constexpr const char* kReportFile = "report.html";

// In a run's folder.
inline constexpr const char* kSettingsFile = "settings.yaml";
inline constexpr const char* kStdoutFile = "stdout.txt";
inline constexpr const char* kStderrFile = "stderr.txt";
inline constexpr const char* kFilesReadFile = "files-read.txt";
inline constexpr const char* kExitStatusFile = "exit-status";

class Inputs;

struct Run {
  std::string folder;  // Relative to the study's.
  std::string settings;
  std::string fingerprint;

  // The folder's name is `label` made safe, with a digest that keeps different runs apart.
  Run(const std::string& label, std::string settings, std::string fingerprint);
};

struct Outcome {
  std::string folder;
  std::string failure;  // The cause; empty if the run succeeded.
  Measures measures;
};

class StudyFolder {
 public:
  // Touches nothing. Throws Error if the folder has another format, or if a file that the study
  // would replace is not from a study.
  explicit StudyFolder(std::string path);
  ~StudyFolder();
  StudyFolder(const StudyFolder&) = delete;
  StudyFolder& operator=(const StudyFolder&) = delete;

  // Makes the folder, and keeps other sweeps out of it for as long as this object lives.
  void claim();

  const std::string& path() const { return path_; }
  std::string path(const std::string& name) const { return path_ + "/" + name; }

  // The outcome of an earlier success with the same settings and fingerprint, if the files that it
  // read are unchanged.
  std::optional<Outcome> reusable(const Run& run, Inputs& inputs) const;
  void prepare(const Run& run) const;
  Outcome outcome(const Run& run) const;

 private:
  std::string path_;
  int lock_ = -1;
};

}  // namespace lbrsim::study
