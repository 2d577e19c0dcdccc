#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "runtime/findings/finding.h"
#include "runtime/findings/source_alignment.h"

namespace clscope::runtime {

/// One text that the compiler saw, with the place in a user's file that each of its tokens came from.
class MappedText {
 public:
  struct Position {
    unsigned line = 0;
    unsigned column = 0;
  };

  /// A text that is the file `name`, or is in no file.
  MappedText(std::string name, std::vector<std::string> lines);

  /// Looks for the text in these files. Lines that are not found keep the text's own name and numbers.
  void search(std::span<const SourceCandidate> candidates);

  Location locate(Position position) const;
  /// The first position in each line of this text that came from the given line of a file.
  std::vector<Position> positionsFrom(const std::string& file, unsigned line) const;
  /// The lines of the text itself and of every file in which some of it was found, by name.
  const std::map<std::string, std::vector<std::string>>& files() const { return files_; }
  bool hasUserFile() const;
  /// The numbers of the lines that some of the text came from, by file.
  std::map<std::string, std::set<unsigned>> usedLines() const;

 private:
  using File = std::map<std::string, std::vector<std::string>>::const_iterator::pointer;

  struct Token {
    Position position;
    File file = nullptr;  ///< Null in a line that was not found.
    Position origin;
    bool copied = false;  ///< Otherwise it stands for a placeholder, and `origin` is that of a neighbour.
  };

  std::span<const Token> tokensOn(unsigned line) const;
  std::string_view wordAt(Position position) const;
  const Token* snippetBehindMacro(const Token& call) const;

  std::string name_;
  std::map<std::string, std::vector<std::string>> files_;
  std::vector<Token> tokens_;
};

}  // namespace clscope::runtime
