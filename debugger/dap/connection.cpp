#include "debugger/dap/connection.h"

#include "debugger/timeline/interrupt.h"
#include "runtime/launch/worker_pool.h"
#include "support/dap_stream.h"

namespace clscope::debugger {

Connection::Connection(const std::string& socketPath) : socket_(connectTo(socketPath)) {
  if (!socket_ || !runtime::startServiceThread("clscope-dap", [this] { receive(); })) isClosed_ = true;
}

void Connection::receive() {
  DapReader reader;
  while (reader.fill(socket_.get())) {
    while (const std::optional<std::string> text = reader.take()) {
      Json request = Json::parse(*text);
      if (request["command"] == "pause") requestInterrupt();
      const std::lock_guard lock(mutex_);
      requests_.push_back(std::move(request));
      arrived_.notify_one();
    }
  }
  const std::lock_guard lock(mutex_);
  isClosed_ = true;
  arrived_.notify_one();
}

bool Connection::isOpen() {
  if (getpid() != process_) return false;
  const std::lock_guard lock(mutex_);
  return !isClosed_;
}

std::optional<Json> Connection::nextRequest(bool wait) {
  if (getpid() != process_) return std::nullopt;
  std::unique_lock lock(mutex_);
  arrived_.wait(lock, [&] { return !wait || isClosed_ || !requests_.empty(); });
  if (isClosed_ || requests_.empty()) return std::nullopt;
  std::optional<Json> request(std::in_place, std::move(requests_.front()));
  requests_.pop_front();
  return request;
}

void Connection::respond(const Json& request, const Json& body) {
  answer(request, {{"success", true}, {"body", body}});
}

void Connection::refuse(const Json& request, const std::string& reason) {
  answer(request, {{"success", false}, {"message", reason}, {"body", Json::object()}});
}

void Connection::answer(const Json& request, Json response) {
  if (!request.contains("seq")) return;
  response.update({{"type", "response"}, {"request_seq", request["seq"]}, {"command", request["command"]}});
  send(response);
}

void Connection::sendEvent(const char* name, const Json& body) {
  send({{"type", "event"}, {"event", name}, {"body", body}});
}

void Connection::send(const Json& message) {
  if (isOpen()) writeDapMessage(socket_.get(), message.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace clscope::debugger
