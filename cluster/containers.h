#pragma once

#include "cluster/state.h"

namespace heddle::cluster {

// The life of a container, and the books that follow it: what each node and application holds.
// What a container's end means for its attempt is LifeCycle's business.
class Containers {
 public:
  explicit Containers(State& state) : state_(state) {}

  // Turns the scheduler's next grant into a container. Null if there is none to make.
  Container* GrantNext();

  // Counts a container that has run on `node` since before a restart. It must fit there.
  void Reinstate(Application& application, const Node& node, const ContainerId& id,
                 const ContainerNews::Grant& grant);

  // Tells an AM, once, of the end of a task from before a restart. For any other it does nothing.
  void TellOfEarlier(const ContainerId& id, ContainerExit exit, const NodeName* node);

  // Shrinks it at once, or asks for the room to grow. The AM hears when it has changed.
  void SetSize(Container& container, const Resources& size);

  // Tells the node to start it.
  void Start(Container& container, Launch launch);

  // The node has it.
  static void MarkStarted(Container& container);

  // Tells the node to stop it, if the node has it. Remove() must follow.
  void Stop(const Container& container, const std::string& reason, bool at_once = false);

  // Frees its room and forgets it. The AM hears of the end if it heard of the grant; otherwise its
  // ask is put back.
  void Remove(Container& container, ContainerExit exit);
  // The same, when its attempt has ended.
  void Discard(Container& container);

 private:
  void NoteResized(Container& container, const Resources& change, Resize::Kind kind);
  void Remember(const Container& container, int exit_status) const;

  State& state_;
};

}  // namespace heddle::cluster
