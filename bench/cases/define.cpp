#include "cases/define.hpp"

namespace bench::detail {

Case& append(Cases& cases, const std::string& operation, bool masked,
             std::initializer_list<Operand> operands, Binder bind, Reference reference) {
  Case& added = cases.emplace_back();
  added.operation = operation;
  added.name = operation + (masked ? "_masked " : " ") + operands.begin()->format.name();
  const int sources = static_cast<int>(operands.size()) - 1;
  for (int index = 0; index <= sources; ++index) {
    added.operands[index < sources ? index : Images::out_index] = operands.begin()[index];
  }
  if (masked) {
    added.operands.mask = {{Depth::u8, 1}, Memory::device, Values::mask};
  }
  added.reference = std::move(reference);
  added.contenders.emplace_back("pitchmat", Contender::Kind::pitchmat, std::move(bind));
  return added;
}

}  // namespace bench::detail
