#include "loader/elf_file.h"

#include <algorithm>

#include "loader/system.h"

namespace weft::loader {

template <typename T>
std::span<const T> ElfFile::array_at(std::uint64_t offset, std::uint64_t bytes) const {
  if (offset > size_bytes_ || bytes > size_bytes_ - offset || offset % alignof(T) != 0) return {};
  return {reinterpret_cast<const T*>(start_ + offset), bytes / sizeof(T)};
}

template <typename T>
std::span<const T> ElfFile::contents(const Elf64_Shdr* section) const {
  if (section == nullptr) return {};
  return array_at<T>(section->sh_offset, section->sh_size);
}

ElfFile::ElfFile(const char* path) {
  const long file = open_to_read(path);
  if (file < 0) return;
  const long bytes = call_kernel(SYS_lseek, file, 0, SEEK_END);
  if (bytes >= static_cast<long>(sizeof(Elf64_Ehdr))) start_ = map_memory(bytes, file);
  call_kernel(SYS_close, file);
  if (start_ == nullptr) return;
  size_bytes_ = bytes;
  if (std::string_view(start_, SELFMAG) != ELFMAG || start_[EI_CLASS] != ELFCLASS64) return;

  header_ = reinterpret_cast<const Elf64_Ehdr*>(start_);
  sections_ = array_at<Elf64_Shdr>(header_->e_shoff, header_->e_shnum * sizeof(Elf64_Shdr));
  const Elf64_Shdr* symbols = find_section(SHT_DYNSYM);
  if (symbols == nullptr || symbols->sh_link >= sections_.size()) return;
  dynamic_ = contents<Elf64_Dyn>(find_section(SHT_DYNAMIC));
  symbols_ = contents<Elf64_Sym>(symbols);
  names_ = &sections_[symbols->sh_link];
}

ElfFile::~ElfFile() {
  if (start_ != nullptr) call_kernel(SYS_munmap, word(start_), static_cast<long>(size_bytes_));
}

const Elf64_Phdr* ElfFile::find_segment(std::uint32_t type) const {
  if (!is_valid()) return nullptr;
  for (const Elf64_Phdr& segment :
       array_at<Elf64_Phdr>(header_->e_phoff, header_->e_phnum * sizeof(Elf64_Phdr))) {
    if (segment.p_type == type) return &segment;
  }
  return nullptr;
}

const Elf64_Shdr* ElfFile::find_section(std::uint32_t type) const {
  for (const Elf64_Shdr& section : sections_) {
    if (section.sh_type == type) return &section;
  }
  return nullptr;
}

std::string_view ElfFile::text_at(const Elf64_Shdr* strings, std::uint64_t offset) const {
  const std::span<const char> all = contents<char>(strings);
  if (offset >= all.size() || all.back() != '\0') return {};
  return &all[offset];
}

std::string_view ElfFile::interpreter() const {
  const Elf64_Phdr* segment = find_segment(PT_INTERP);
  if (segment == nullptr) return {};
  const Elf64_Shdr place{.sh_offset = segment->p_offset, .sh_size = segment->p_filesz};
  return text_at(&place, 0);
}

std::string_view ElfFile::soname() const {
  for (const Elf64_Dyn& entry : dynamic_) {
    if (entry.d_tag == DT_SONAME) return text_at(names_, entry.d_un.d_val);
  }
  return {};
}

bool ElfFile::is_dynamic() const {
  return std::any_of(dynamic_.begin(), dynamic_.end(),
                     [](const Elf64_Dyn& entry) { return entry.d_tag == DT_NEEDED; });
}

bool ElfFile::exports(std::string_view name) const {
  // Every library is asked, so the search starts where the GNU hash table says, if there is one:
  // four words, a filter of 64-bit words, the buckets, and a hash for each symbol from table[1] on.
  const auto table = contents<std::uint32_t>(find_section(SHT_GNU_HASH));
  const std::size_t buckets = table.size() < 4 ? 0 : 4 + std::size_t{2} * table[2];
  const bool hashed = buckets != 0 && table[0] != 0 && buckets + table[0] <= table.size();
  std::uint32_t hash = 5381;
  for (const char letter : name) hash = hash * 33 + static_cast<unsigned char>(letter);

  for (std::size_t i = hashed ? table[buckets + hash % table[0]] : 1; i != 0 && i < symbols_.size();
       ++i) {
    if (symbols_[i].st_shndx != SHN_UNDEF && text_at(names_, symbols_[i].st_name) == name) {
      return true;
    }
    if (!hashed) continue;
    const std::size_t link = buckets + table[0] + i - table[1];
    if (link >= table.size() || table[link] % 2 != 0) break;  // the bucket's last
  }
  return false;
}

bool ElfFile::has_symbol_starting(std::string_view prefix) const {
  return std::any_of(symbols_.begin(), symbols_.end(), [&](const Elf64_Sym& symbol) {
    return text_at(names_, symbol.st_name).starts_with(prefix);
  });
}

std::size_t ElfFile::static_tls_bytes() const {
  const Elf64_Phdr* segment = find_segment(PT_TLS);
  if (segment == nullptr) return 0;
  const auto says_so = [](const Elf64_Dyn& entry) {
    return entry.d_tag == DT_FLAGS && (entry.d_un.d_val & DF_STATIC_TLS) != 0;
  };
  const auto is_shared_variable = [](const Elf64_Sym& symbol) {
    return ELF64_ST_TYPE(symbol.st_info) == STT_TLS && symbol.st_shndx != SHN_UNDEF;
  };
  const bool fixed = std::any_of(dynamic_.begin(), dynamic_.end(), says_so) ||
                     std::any_of(symbols_.begin(), symbols_.end(), is_shared_variable);
  return fixed ? segment->p_memsz + segment->p_align : 0;
}

std::string_view ElfFile::section(std::string_view name) const {
  if (!is_valid() || header_->e_shstrndx >= sections_.size()) return {};
  for (const Elf64_Shdr& section : sections_) {
    if (text_at(&sections_[header_->e_shstrndx], section.sh_name) != name) continue;
    if (section.sh_type == SHT_NOBITS) break;
    const std::span<const char> bytes = contents<char>(&section);
    return {bytes.data(), bytes.size()};
  }
  return {};
}

std::string_view ElfFile::function_at(std::uint64_t address) const {
  const Elf64_Shdr* table = find_section(SHT_SYMTAB);
  if (table == nullptr) table = find_section(SHT_DYNSYM);
  if (table == nullptr || table->sh_link >= sections_.size()) return {};
  // Of a function's names, the last in the alphabet is the one that people know: raise and not
  // gsignal or __GI_raise, PMPI_Get_address and not PMPI_Address.
  std::string_view best;
  for (const Elf64_Sym& symbol : contents<Elf64_Sym>(table)) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && address - symbol.st_value < symbol.st_size) {
      best = std::max(best, text_at(&sections_[table->sh_link], symbol.st_name));
    }
  }
  return best;
}

}  // namespace weft::loader
