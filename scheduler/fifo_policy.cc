#include "scheduler/fifo_policy.h"

#include "scheduler/keys.h"

namespace heddle::scheduler {
namespace {

class FifoPolicy : public Policy {
 public:
  using Policy::Policy;

  Result<std::string> Place(const Applicant& /*applicant*/,
                            const QueueTree& /*queues*/) const override {
    return std::string("root.default");
  }

  void Allot(QueueSeat& parent) const override {
    QueueSeat& only = parent.queue->children.begin()->second->SeatIn(*parent.pool);
    only.allotment = parent.allotment;
    only.guarantee = parent.guarantee;
  }
};

}  // namespace

std::shared_ptr<const Policy> ReadFifoPolicy(SettingsReader& reader, const ResourceTypes& types) {
  const QueueSpec only{.name = "default", .ordering = Ordering::kFifo};
  Rules rules{
      .name = "FifoScheduler",
      .root = std::make_shared<QueueSpec>(QueueSpec{.name = "root",
                                                    .is_parent = true,
                                                    .children = {std::make_shared<QueueSpec>(only)},
                                                    .submitters = AccessList("*")}),
      .sizing = Sizing::Read(reader, types, std::nullopt),
      .reservable_nodes = reader.Get(keys::kReservableNodes),
      .notes = {"Admission limits ApplicationMasters."}};
  rules.sizing.counts_vcores = false;
  return std::make_shared<FifoPolicy>(std::move(rules));
}

}  // namespace heddle::scheduler
