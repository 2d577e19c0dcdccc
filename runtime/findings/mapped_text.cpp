#include "runtime/findings/mapped_text.h"

#include <algorithm>
#include <string_view>

#include "runtime/findings/likely_files.h"

namespace clscope::runtime {
namespace {

std::string lineOf(const std::vector<std::string>& lines, unsigned line) {
  return line >= 1 && line <= lines.size() ? lines[line - 1] : "";
}

/// Gives each token without an origin that of a neighbour on its line: the placeholder that follows the last copied
/// token, or else the first copied token.
void borrowOrigins(std::span<const SourceToken> tokens, const SourceCorpus& corpus, std::vector<uint32_t>& origins) {
  uint32_t placeholder = kNoOrigin;
  for (size_t index = 0; index < tokens.size(); ++index) {
    if (index > 0 && tokens[index].line != tokens[index - 1].line) placeholder = kNoOrigin;
    uint32_t& origin = origins[index];
    if (origin == kNoOrigin) {
      origin = placeholder;
    } else {
      placeholder = corpus.tokens[origin + 1].line == corpus.tokens[origin].line ? origin + 1 : origin;
    }
  }
  for (size_t index = tokens.size() - 1; index-- > 0;) {
    if (origins[index] == kNoOrigin && tokens[index].line == tokens[index + 1].line)
      origins[index] = origins[index + 1];
  }
}

}  // namespace

MappedText::MappedText(std::string name, std::vector<std::string> lines) : name_(std::move(name)) {
  files_.emplace(name_, std::move(lines));
}

void MappedText::search(std::span<const SourceCandidate> candidates) {
  const SourceCorpus corpus(likelyFiles(files_.at(name_), candidates));
  std::vector<SourceToken> tokens;
  tokenize(files_.at(name_), 0, tokens);
  const std::vector<uint32_t> copied = alignSource(tokens, corpus);
  std::vector<uint32_t> origins = copied;
  borrowOrigins(tokens, corpus, origins);

  for (size_t index = 0; tokens[index].hash != 0; ++index) {
    Token& token = tokens_.emplace_back(Token{.position = {tokens[index].line, tokens[index].column}});
    if (origins[index] == kNoOrigin) continue;
    const SourceToken& origin = corpus.tokens[origins[index]];
    const SourceCandidate& file = corpus.files[origin.file];
    token.file = &*files_.try_emplace(file.path, file.lines).first;
    token.origin = {origin.line, origin.column};
    token.copied = copied[index] != kNoOrigin;
  }
}

Location MappedText::locate(Position position) const {
  const std::string ownText = lineOf(files_.at(name_), position.line);
  const std::span<const Token> line = tokensOn(position.line);
  if (line.empty() || line.front().file == nullptr) return {name_, position.line, position.column, ownText};

  const auto after = std::ranges::upper_bound(line, position.column, {}, [](auto& at) { return at.position.column; });
  const Token* token = &*(after == line.begin() ? after : after - 1);
  const Token* snippet = snippetBehindMacro(*token);
  if (snippet != nullptr) token = snippet;
  const auto addsNothing = [&](const Token& each) { return each.copied || wordAt(each.position) == ";"; };
  const bool isCopy = snippet != nullptr || std::ranges::all_of(line, addsNothing);
  return {.file = token->file->first,
          .line = token->origin.line,
          .column = position.column == 0 ? 0 : token->origin.column,
          .text = lineOf(token->file->second, token->origin.line),
          .expanded = isCopy ? "" : ownText};
}

std::vector<MappedText::Position> MappedText::positionsFrom(const std::string& file, unsigned line) const {
  if (file == name_) return {{line, 0}};
  std::vector<Position> positions;
  for (const Token& token : tokens_) {
    const bool isNewLine = positions.empty() || positions.back().line != token.position.line;
    if (isNewLine && token.copied && token.origin.line == line && token.file->first == file) {
      positions.push_back(token.position);
    }
  }
  return positions;
}

bool MappedText::hasUserFile() const {
  return std::ranges::any_of(files_, [&](auto& file) { return file.first != name_ && !isPyopenclFile(file.first); });
}

std::map<std::string, std::set<unsigned>> MappedText::usedLines() const {
  std::map<std::string, std::set<unsigned>> used;
  for (const Token& token : tokens_) {
    if (token.file != nullptr && token.origin.line != 0) used[token.file->first].insert(token.origin.line);
  }
  return used;
}

std::span<const MappedText::Token> MappedText::tokensOn(unsigned line) const {
  return std::ranges::equal_range(tokens_, line, {}, [](const Token& token) { return token.position.line; });
}

std::string_view MappedText::wordAt(Position position) const {
  const std::string_view rest = std::string_view(files_.at(name_)[position.line - 1]).substr(position.column - 1);
  return rest.substr(0, std::max<size_t>(std::ranges::find_if_not(rest, isWordCharacter) - rest.begin(), 1));
}

/// pyopencl wraps some of a user's expressions in macros, and Clang places all of a macro's code where it is used. For
/// a macro call in pyopencl's text, this gives the first thing in the user's part that can fail: a subscripted array or
/// a division.
const MappedText::Token* MappedText::snippetBehindMacro(const Token& call) const {
  if (!isPyopenclFile(call.file->first)) return nullptr;
  const auto definition = std::ranges::adjacent_find(tokens_, [&](const Token& keyword, const Token& name) {
    return wordAt(keyword.position) == "define" && wordAt(name.position) == wordAt(call.position);
  });
  if (definition == tokens_.end()) return nullptr;

  unsigned lastLine = definition->position.line;
  while (lineOf(files_.at(name_), lastLine).ends_with('\\')) ++lastLine;
  for (auto body = definition + 1; body != tokens_.end() && body->position.line <= lastLine; ++body) {
    const std::string_view word = wordAt(body->position);
    const Token& suspect = word == "[" ? *(body - 1) : *body;
    const bool canFail = word == "[" || word == "/" || word == "%";
    if (canFail && suspect.copied && !isPyopenclFile(suspect.file->first)) return &suspect;
  }
  return nullptr;
}

}  // namespace clscope::runtime
