#include "launch/plan/dialects/output_options.h"

#include "base/format.h"
#include "launch/plan/dialects/directives.h"

namespace weft::launch {
namespace {

std::string literally(std::string_view text) {
  std::string pattern;
  for (const char letter : text) pattern.append(letter == '%' ? 2 : 1, letter);
  return pattern;
}

}  // namespace

void apply_output_folder(const Use& use) {
  std::string_view folder = use.values[0];
  std::string_view job_folder = "/1";
  OutputStyle& output = use.job.output;
  output.copies_files = true;
  for (std::size_t colon; (colon = folder.find_last_of(":,")) != std::string_view::npos;) {
    const std::string modifier = lower_case(folder.substr(colon + 1));
    if (!is_one_of(modifier, "nocopy nojobid")) break;
    if (modifier == "nocopy") output.copies_files = false;
    if (modifier == "nojobid") job_folder = "";
    folder = folder.substr(0, colon);
  }
  if (folder.empty()) use.refuse("the name of a folder");
  output.out_file = format("{}{}/rank.%R/stdout", literally(folder), job_folder);
  output.error_file = format("{}{}/rank.%R/stderr", literally(folder), job_folder);
}

void apply_output(const Use& use) {
  OutputStyle& output = use.job.output;
  for (const Directive& item : directives_in(use.values[0], ",")) {
    const std::string key = item.key.substr(0, item.key.find(':'));
    if (is_one_of(key, "tag rank tagfullname")) {
      output.tag = "[%r] ";
    } else if (key == "tagdetailed") {
      output.tag = "[%r on %h] ";
    } else if (is_one_of(key, "merge mergestderrtostdout")) {
      output.merges_streams = true;
    } else if (is_one_of(key, "dir directory")) {
      apply_output_folder(use.with(item.value));
    } else if (is_one_of(key, "file filename") && !item.value.empty()) {
      output.copies_files = !lower_case(item.value).ends_with(":nocopy");
      const std::string stem =
          literally(output.copies_files ? item.value : item.value.substr(0, item.value.rfind(':')));
      output.out_file = stem + ".%R.out";
      output.error_file = stem + ".%R.err";
    } else if (is_one_of(key, "timestamp xml raw")) {
      use.ignore(item.text);
    } else {
      use.refuse("tag, tag-detailed, merge, dir=FOLDER or file=NAME");
    }
  }
}

void apply_display(const Use& use) {
  for (const Directive& item : directives_in(use.values[0], ",:")) {
    if (is_one_of(item.key, "bind binding bindings")) {
      use.job.layout.is_reported = true;
    } else if (is_one_of(item.key, "map mapdevel alloc allocation")) {
      use.command.displays_map = true;
    } else if (is_one_of(item.key, "topo cpus parseable parsable physical")) {
      use.ignore(item.text);
    } else {
      use.refuse("map, allocation or bindings");
    }
  }
}

}  // namespace weft::launch
