// A program or shared library, read from its file. Needs no C library and allocates nothing.
// Any file may be given: one that is not ELF, is damaged or has no section headers seems empty.
#pragma once

#include <elf.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace weft::loader {

class ElfFile {
 public:
  explicit ElfFile(const char* path);
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;
  ~ElfFile();

  [[nodiscard]] bool is_valid() const { return header_ != nullptr; }

  // Where a program starts.
  [[nodiscard]] std::uint64_t entry() const { return is_valid() ? header_->e_entry : 0; }

  // Whether it needs any shared library.
  [[nodiscard]] bool is_dynamic() const;
  // These two are empty if it has none.
  [[nodiscard]] std::string_view interpreter() const;
  [[nodiscard]] std::string_view soname() const;

  [[nodiscard]] bool exports(std::string_view name) const;
  // Whether it imports or exports such a name.
  [[nodiscard]] bool has_symbol_starting(std::string_view prefix) const;

  // The room that its thread-local variables take if they have to be at fixed offsets from the
  // thread pointer: it says so, or other objects can refer to them. Else 0.
  [[nodiscard]] std::size_t static_tls_bytes() const;

  // Its strings and other constants.
  [[nodiscard]] std::string_view constants() const { return section(".rodata"); }
  // Empty if the file holds no bytes under that name.
  [[nodiscard]] std::string_view section(std::string_view name) const;

  // The symbol of the function whose code is at that address, or nothing.
  [[nodiscard]] std::string_view function_at(std::uint64_t address) const;

 private:
  // Empty unless all of it lies in the file.
  template <typename T>
  [[nodiscard]] std::span<const T> array_at(std::uint64_t offset, std::uint64_t bytes) const;
  template <typename T>
  [[nodiscard]] std::span<const T> contents(const Elf64_Shdr* section) const;
  [[nodiscard]] const Elf64_Phdr* find_segment(std::uint32_t type) const;
  [[nodiscard]] const Elf64_Shdr* find_section(std::uint32_t type) const;
  [[nodiscard]] std::string_view text_at(const Elf64_Shdr* strings, std::uint64_t offset) const;

  const char* start_ = nullptr;
  std::size_t size_bytes_ = 0;
  const Elf64_Ehdr* header_ = nullptr;
  std::span<const Elf64_Shdr> sections_;
  std::span<const Elf64_Dyn> dynamic_;
  std::span<const Elf64_Sym> symbols_;
  const Elf64_Shdr* names_ = nullptr;  // for the last two
};

}  // namespace weft::loader
