#pragma once

#include <quill/Backend.h>
#include <quill/Frontend.h>
#include <quill/LogMacros.h>
#include <quill/Logger.h>
#include <quill/sinks/RotatingFileSink.h>

#include "peer.h"

inline quill::Logger* peer = nullptr;

#define LOG(...) QUILL_LOG_INFO(peer, __VA_ARGS__)
#define LOG_STOPPED(...) QUILL_LOG_DEBUG(peer, __VA_ARGS__)

inline void open_log(const std::string& /*mode*/, const std::string& path, int process) {
  quill::BackendOptions backend;
  backend.check_printable_char = {};  // as its docs advise for text that is not ASCII
  backend.error_notifier = [](const std::string& /*that a queue has grown*/) {};
  quill::Backend::start(backend);
  quill::RotatingFileSinkConfig file;
  file.set_rotation_max_file_size(kRotateSize);
  file.set_max_backup_files(kRotateCount);
  const quill::PatternFormatterOptions columns{
      "%(time)\t%(log_level)\t%(logger)\t%(process_id):%(thread_id)\t%(message)",
      "%Y-%m-%dT%H:%M:%S.%Qus%z"};
  peer = quill::Frontend::create_or_get_logger(
      kName,
      quill::Frontend::create_or_get_sink<quill::RotatingFileSink>(own_path(path, process), file),
      columns);
}

inline void flush_log() { peer->flush_log(); }
