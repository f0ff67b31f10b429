// Plans for Eigen's dense types, as their coefficients in the order in which they are stored.
#include "clang-plugin/LibraryTypes.h"

using namespace clang;
using sensorium::abi::TypeKind;

namespace sensorium {
namespace {

// `Shape` is the Matrix or Array whose rows and columns `Subject` has.
MaybePlan coefficients(const LibraryType &Subject, const LibraryType &Shape) {
  const SmallVector<TemplateArgument> Arguments = Shape.arguments();
  const auto Data = Subject.field({"m_data"});
  if (!Data || Arguments.size() != 6 || Arguments[1].getKind() != TemplateArgument::Integral ||
      Subject.Table.sizeOf(Shape.argument(0)) == 0)
    return std::nullopt;
  abi::Type Plan = LibraryType::start(TypeKind::kSpan, Data->Offset);
  Plan.start = Data->Type->isPointerType() ? abi::Start::kPointer : abi::Start::kInPlace;
  Plan.element = Subject.Table.plan(Shape.argument(0));
  Plan.stride = Subject.Table.sizeOf(Shape.argument(0));
  Plan.count = 1;
  for (const auto &[Argument, Name] : {std::pair(1, "m_rows"), std::pair(2, "m_cols")}) {
    const int64_t Fixed = Arguments[Argument].getAsIntegral().getExtValue();
    const auto Size = Subject.field({Name});
    if (Fixed >= 0) {
      Plan.count *= Fixed;
    } else if (!Size) {
      return std::nullopt;
    } else if (Plan.extent == abi::Extent::kFixed) {
      Subject.setExtent(Plan, *Size);
      Plan.extent = abi::Extent::kScaled;
    } else {
      Plan.extent = abi::Extent::kProduct;
      Plan.next_at = Size->Offset;
    }
  }
  return Plan;
}

bool isPlainEigenType(TypeTable &Table, QualType T) {
  const RecordDecl *Record = T.isNull() ? nullptr : T->getAsRecordDecl();
  return Record &&
         llvm::is_contained({"Eigen::Matrix", "Eigen::Array"}, Table.Naming.templateName(Record));
}

} // namespace

MaybePlan describeEigenType(const LibraryType &Subject, StringRef Name) {
  if (Name == "Matrix" || Name == "Array")
    return coefficients(Subject, Subject);
  const QualType First = Subject.argument(0);
  if (!isPlainEigenType(Subject.Table, First))
    return std::nullopt;
  // These are empty bases of their argument.
  if (llvm::is_contained({"MatrixBase", "ArrayBase", "DenseBase", "EigenBase", "PlainObjectBase"},
                         Name))
    return Subject.wrapping(FieldPlace{0, First});
  const bool IsContiguous = (Name == "Map" || Name == "Ref") && !Subject.argument(2).isNull() &&
                            llvm::is_contained({"Eigen::Stride<0, 0>", "Eigen::InnerStride<1>"},
                                               Subject.Table.Naming.type(Subject.argument(2)));
  return IsContiguous ? coefficients(Subject, {Subject.Table, First->getAsRecordDecl()})
                      : std::nullopt;
}

} // namespace sensorium
