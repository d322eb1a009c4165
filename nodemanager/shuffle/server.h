#pragma once

#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "common/ids.h"
#include "nodemanager/users/rights.h"
#include "rpc/net/socket.h"

namespace heddle::nodemanager {

// The mapreduce_shuffle service: serves maps' output to reducers that hold the job's token. It has
// a thread of its own, since reading a disk blocks. Any thread may call it.
class ShuffleServer {
 public:
  // With `keep_alive`, connections stay open even if the reducer does not ask for that.
  static Result<std::unique_ptr<ShuffleServer>> Bind(const rpc::ListenAddress& where,
                                                     bool keep_alive);
  ~ShuffleServer();

  // Callers wait until this, so that none is refused for a job that has yet to be restored.
  void Start();

  int port() const { return port_; }

  // What AMs and tasks are told about the service: its port.
  std::string meta_data() const;

  // `service_data` is from a container's launch. `folders` are the application's local ones.
  Status AddJob(const ApplicationId& id, std::string_view service_data,
                std::vector<fs::path> folders, Rights rights);
  void RemoveJob(const ApplicationId& id);

 private:
  class Client;

  struct Job {
    std::string secret;
    std::vector<fs::path> folders;
    Rights rights;
  };

  explicit ShuffleServer(bool keep_alive) : keep_alive_(keep_alive) {}

  bool keep_alive_;
  int port_ = 0;

  // These belong to its thread.
  rpc::EventLoop loop_;
  std::unique_ptr<rpc::Listener> listener_;
  std::map<std::string, Job> jobs_;

  std::jthread thread_;
};

}  // namespace heddle::nodemanager
