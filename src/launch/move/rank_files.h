// The files that belong to a saved rank: its images, and those that the program was writing.
// All of this throws an Error that names the file.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/descriptor.h"
#include "launch/move/steps.h"

namespace weft::launch {

// What it creates is for this user alone.
Descriptor open_file(const std::string& path, int flags);
std::int64_t size_of(const Descriptor& file);
void copy_between(const Descriptor& from, const Descriptor& to, std::int64_t bytes,
                  std::string_view action);
// A file, or the names in a folder.
void sync_to_disk(const std::string& path);

// As `b2sum -l 256` prints it.
std::string checksum_of(std::string_view bytes);

// Puts every file of the folder on the disk, and notes its size and checksum.
std::vector<KnownFile> seal_images(const std::string& folder);
void verify_images(const std::string& folder, const std::vector<KnownFile>& images);

struct FilesInUse {
  std::vector<KnownFile> written;
  std::vector<KnownFile> read;  // or mapped; a restore needs each to have the same size
};
// The regular files of `root` and its descendants. What they have written is on the disk
// afterwards, and so visible from other hosts.
FilesInUse sync_files_of(pid_t root);
void verify_read(const KnownFile& file);
// That it is there, and no shorter than it was.
void verify_written(const KnownFile& file);
// That no process of this host has it open for writing. Only for a porter, as it ignores SIGIO.
void verify_unused(const KnownFile& file);
// Gives it the size that it had. What it has gained goes into a new file beside it; the result says
// where, and is empty if there was nothing.
std::string rewind_written(const KnownFile& file);

}  // namespace weft::launch
