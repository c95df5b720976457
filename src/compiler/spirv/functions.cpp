// Functions and calls. An argument is passed as its leaves, and a result through a pointer.

#include <vector>

#include "compiler/spirv/translator.h"
#include "util/diagnostic.h"

namespace caprock::spirv {
namespace {

using nir::VarMode;
using spv::Op;

void list_parameters(Translator& t, const Type& type, std::vector<nir::Parameter>& parameters) {
  t.check_leaves(type);
  if (type.is_composite()) {
    for (uint32_t i = 0; i < type.length; ++i) list_parameters(t, type.part(i), parameters);
  } else if (type.is_numeric()) {
    parameters.push_back({static_cast<uint8_t>(type.length), type.nir->bit_size});
  } else {
    parameters.resize(parameters.size() + (type.kind == TypeKind::sampled_image ? 2 : 1));
  }
}

void list_arguments(Translator& t, const Value& value, std::vector<Def*>& arguments) {
  if (value.kind == ValueKind::handle) {
    arguments.push_back(value.deref);
    if (value.sampler) arguments.push_back(value.sampler);
  } else if (value.kind > ValueKind::handle) {
    arguments.push_back(t.deref(value));
  } else if (value.type->is_composite()) {
    for (uint32_t i = 0; i < value.type->length; ++i)
      list_arguments(t, t.part(value, i), arguments);
  } else {
    arguments.push_back(t.def(value));
  }
}

class ParameterReader {
 public:
  explicit ParameterReader(Translator& t) : t_(t) {}

  Value pointer(VarMode mode, const Type& pointee) {
    if (!pointee.nir) fail_unsupported("pointers to pointers are not supported");
    const bool may_differ = t_.non_uniform_descriptors &&
                            has_any(mode, VarMode::uniform | VarMode::image | VarMode::ssbo);
    return {.kind = ValueKind::deref,
            .access = may_differ ? nir::Access::non_uniform : nir::Access::none,
            .type = &pointee,
            .deref = t_.b.deref_cast(next(), mode, pointee.nir)};
  }

  Value read(const Type& type) {
    if (type.is_numeric()) return Value::of(type, next());
    if (type.is_composite())
      return t_.make_composite(type, [&](uint32_t i) { return read(type.part(i)); });
    if (type.kind == TypeKind::pointer) return pointer(mode_of(t_, type), t_.type(type.pointee));
    const bool is_storage = type.nir && type.nir->kind == nir::TypeKind::image;
    Value handle = pointer(is_storage ? VarMode::image : VarMode::uniform, type);
    handle.kind = ValueKind::handle;
    if (type.kind == TypeKind::sampled_image)
      handle.sampler = pointer(VarMode::uniform, type).deref;
    return handle;
  }

 private:
  Def* next() {
    const nir::Parameter& parameter = t_.b.function().params[count_];
    nir::Intrinsic* load = t_.b.intrinsic(nir::IntrinsicOp::load_param, {},
                                          parameter.num_components, parameter.bit_size);
    load->set_param_idx(count_++);
    return load;
  }

  Translator& t_;
  uint32_t count_ = 0;
};

// glslang appends the signature to a function's name.
std::string_view function_name(Translator& t, Id id) {
  const std::string_view name = t.module.name(id);
  return name.substr(0, name.find('('));
}

}  // namespace

nir::Function& declare_function(Translator& t, Id id) {
  const Instruction inst = t.module.definition(id);
  if (inst.op() != Op::OpFunction) fail_bad_input("%{} is not a function", id);
  if (t.slot(id).kind == ValueKind::function) return *t.slot(id).function;

  std::vector<nir::Parameter> parameters;
  const Type& result = t.type(inst[1]);
  if (result.kind != TypeKind::void_) parameters.emplace_back();
  if (result.kind == TypeKind::pointer || (result.nir && result.nir->is_opaque()))
    fail_unsupported("functions that return images, samplers or pointers are not supported");
  for (const Id type : t.module.definition(inst[4]).from(3))
    list_parameters(t, t.type(type), parameters);
  const std::string_view name = function_name(t, id);
  nir::Function* function =
      t.shader.add_function(name.empty() ? fmt::format("function{}", id) : name, parameters);
  t.slot(id) = {.kind = ValueKind::function, .type = &result, .function = function};
  t.called_functions.push_back(id);
  return *function;
}

void translate_function(Translator& t, Id id) {
  const Value& declared = t.slot(id);
  t.finished_instructions += t.b.function().num_defs;
  t.b = nir::Builder(*declared.function);
  ParameterReader parameters(t);
  if (declared.type->kind != TypeKind::void_)
    t.return_pointer = parameters.pointer(VarMode::function_temp, *declared.type);

  Instruction inst = t.module.definition(id).next();
  for (; inst.op() != Op::OpLabel; inst = inst.next()) {
    if (inst.op() == Op::OpFunctionEnd) fail_bad_input("function %{} has no body", id);
    if (inst.op() == Op::OpFunctionParameter) t.set(inst, parameters.read(t.type(inst[1])));
  }
  translate_body(t, inst[1]);
}

void translate_call(Translator& t, Instruction inst) {
  nir::Function& callee = declare_function(t, inst[3]);
  const Type& type = t.type(inst[1]);
  std::vector<Def*> arguments;
  arguments.reserve(callee.params.size());
  Value result;
  if (type.kind != TypeKind::void_) {
    result = {.kind = ValueKind::variable, .type = &type, .storage = t.make_local(type, "result")};
    arguments.push_back(t.deref(result));
  }
  for (const Id id : inst.from(4)) list_arguments(t, t.value(id), arguments);
  if (arguments.size() != callee.params.size())
    fail_bad_input("the arguments of call %{} do not fit its function", inst[2]);
  t.b.call(callee, arguments);
  if (result.type) t.set(inst, load(t, result));
}

}  // namespace caprock::spirv
