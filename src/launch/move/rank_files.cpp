#include "launch/move/rank_files.h"

#include <fcntl.h>
#include <sodium/core.h>
#include <sodium/crypto_generichash.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/error.h"
#include "launch/move/family.h"
#include "machine/system_files.h"

namespace weft::launch {
namespace {

constexpr std::int64_t kChunkBytes = 256 << 10;

class Checksum {
 public:
  Checksum() {
    // This picks the widest instructions.
    if (sodium_init() < 0) fail(ErrorClass::kOther, "cannot start libsodium");
    crypto_generichash_init(&state_, nullptr, 0, Secret::kBytes);
  }

  void add(std::string_view bytes) {
    crypto_generichash_update(&state_, reinterpret_cast<const unsigned char*>(bytes.data()),
                              bytes.size());
  }

  std::string finish() {
    std::string sum(Secret::kBytes, '\0');
    crypto_generichash_final(&state_, reinterpret_cast<unsigned char*>(sum.data()), sum.size());
    return to_hex(sum);
  }

 private:
  crypto_generichash_state state_{};
};

template <typename Take>
void read_chunks(const Descriptor& file, std::int64_t bytes, std::string_view action, Take take) {
  std::string chunk(std::min(bytes, kChunkBytes), '\0');
  while (bytes > 0) {
    const ssize_t got =
        TEMP_FAILURE_RETRY(read(file.get(), chunk.data(), std::min(bytes, kChunkBytes)));
    if (got < 0) fail_system(action);
    if (got == 0) fail(ErrorClass::kOther, "cannot {}: it ends too soon", action);
    take(std::string_view(chunk.data(), got));
    bytes -= got;
  }
}

KnownFile examine(const std::string& folder, const std::string& name) {
  const std::string path = format("{}/{}", folder, name);
  const Descriptor file = open_file(path, O_RDONLY);
  KnownFile known{name, size_of(file)};
  Checksum sum;
  read_chunks(file, known.size_bytes, "read " + path,
              [&](std::string_view chunk) { sum.add(chunk); });
  known.sum = sum.finish();
  return known;
}

Descriptor create_beside(const std::string& path, std::string& name) {
  for (int number = 1;; ++number) {
    name = format("{}.after-checkpoint{}", path, number == 1 ? "" : format("-{}", number));
    Descriptor file(open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (file) return file;
    if (errno != EEXIST) fail_system("create " + name);
  }
}

}  // namespace

Descriptor open_file(const std::string& path, int flags) {
  const std::string action = "open " + path;
  return Descriptor::checked(open(path.c_str(), flags | O_CLOEXEC, 0600), action);
}

std::int64_t size_of(const Descriptor& file) {
  struct stat facts {};
  if (fstat(file.get(), &facts) != 0) fail_system("get the size of a file");
  return facts.st_size;
}

void copy_between(const Descriptor& from, const Descriptor& to, std::int64_t bytes,
                  std::string_view action) {
  read_chunks(from, bytes, action, [&](std::string_view chunk) {
    if (!write_all(to.get(), chunk)) fail_system(action);
  });
}

void sync_to_disk(const std::string& path) {
  const Descriptor file = open_file(path, O_RDONLY);
  if (fsync(file.get()) != 0 && errno != EINVAL) fail_system("write " + path);
}

std::string checksum_of(std::string_view bytes) {
  Checksum sum;
  sum.add(bytes);
  return sum.finish();
}

std::vector<KnownFile> seal_images(const std::string& folder) {
  std::vector<KnownFile> images;
  for (const std::string& name : machine::names_in(folder)) images.push_back(examine(folder, name));
  for (const KnownFile& image : images) sync_to_disk(format("{}/{}", folder, image.path));
  sync_to_disk(folder);
  return images;
}

void verify_images(const std::string& folder, const std::vector<KnownFile>& images) {
  for (const KnownFile& image : images) {
    const KnownFile found = examine(folder, image.path);
    if (found.size_bytes != image.size_bytes) {
      fail(ErrorClass::kOther, "{}/{} is damaged: it has {} bytes, but was saved with {}", folder,
           image.path, found.size_bytes, image.size_bytes);
    }
    if (found.sum != image.sum) {
      fail(ErrorClass::kOther, "{}/{} is damaged: its checksum is wrong", folder, image.path);
    }
  }
}

FilesInUse sync_files_of(pid_t root) {
  FilesInUse files;
  for (const pid_t process : family_of(root)) {
    for (const std::string_view kind : {"fd", "map_files"}) {
      for (const std::string& name : machine::names_in(format("/proc/{}/{}", process, kind))) {
        const std::string link = format("/proc/{}/{}/{}", process, kind, name);
        struct stat access {};  // the link's mode says how the file was opened
        struct stat facts {};
        if (lstat(link.c_str(), &access) != 0 || stat(link.c_str(), &facts) != 0 ||
            !S_ISREG(facts.st_mode) || facts.st_nlink == 0) {
          continue;
        }
        const bool is_written = (access.st_mode & S_IWUSR) != 0;
        std::vector<KnownFile>& list = is_written ? files.written : files.read;
        const std::string path = machine::link_target(link);
        const auto is_it = [&](const KnownFile& file) { return file.path == path; };
        // Those of /proc have no size.
        if ((!is_written && facts.st_size == 0) || std::any_of(list.begin(), list.end(), is_it))
          continue;
        if (is_written) sync_to_disk(link);
        list.push_back({path, is_written ? size_of(open_file(link, O_RDONLY)) : facts.st_size});
      }
    }
  }
  return files;
}

void verify_read(const KnownFile& file) {
  struct stat facts {};
  if (stat(file.path.c_str(), &facts) != 0) {
    fail(ErrorClass::kOther, "it was using {}, which cannot be found: {}", file.path,
         std::strerror(errno));
  }
  if (facts.st_size != file.size_bytes) {
    fail(ErrorClass::kOther, "it was using {}, which has changed: it had {} bytes, and has {} now",
         file.path, file.size_bytes, facts.st_size);
  }
}

// The kernel grants a lease for reading only if nobody has the file open for writing.
void verify_unused(const KnownFile& file) {
  signal(SIGIO, SIG_IGN);
  const Descriptor probe = open_file(file.path, O_RDONLY);
  const Milliseconds limit = from_now(kLastJobsEndMs);
  while (fcntl(probe.get(), F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN) {
    if (now_ms() >= limit) {
      fail(ErrorClass::kOther, "another process is writing {}; is the job still running?",
           file.path);
    }
    usleep(10'000);
  }
}

void verify_written(const KnownFile& file) {
  struct stat facts {};
  if (stat(file.path.c_str(), &facts) != 0) {
    fail(ErrorClass::kOther, "it was writing {}, which cannot be found: {}", file.path,
         std::strerror(errno));
  }
  if (facts.st_size < file.size_bytes) {
    fail(ErrorClass::kOther, "it was writing {}, which had {} bytes then, and has only {} now",
         file.path, file.size_bytes, facts.st_size);
  }
}

std::string rewind_written(const KnownFile& file) {
  const Descriptor grown = open_file(file.path, O_RDWR);
  // Other ranks may have the same file. Without locks, the first to cut it has still saved all.
  // The lock is on a byte that no reader of the file would ask for.
  const struct flock turn {
    .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = INT64_MAX - 1, .l_len = 1
  };
  if (size_of(grown) > file.size_bytes) fcntl(grown.get(), F_OFD_SETLKW, &turn);
  const std::int64_t gained_bytes = size_of(grown) - file.size_bytes;
  if (gained_bytes <= 0) return "";
  std::string name;
  const Descriptor tail = create_beside(file.path, name);
  lseek(grown.get(), file.size_bytes, SEEK_SET);
  copy_between(grown, tail, gained_bytes, "write " + name);
  sync_to_disk(name);
  sync_to_disk(name.substr(0, name.rfind('/') + 1));
  if (ftruncate(grown.get(), file.size_bytes) != 0) fail_system("shorten " + file.path);
  return format("{} has grown by {} bytes since the checkpoint; they are now in {}", file.path,
                gained_bytes, name);
}

}  // namespace weft::launch
