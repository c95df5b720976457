// Sampling, fetching, storage images and queries.

#include <array>
#include <utility>

#include "compiler/nir/lower/vector_index.h"
#include "compiler/spirv/names.h"
#include "compiler/spirv/translator.h"
#include "util/bits.h"
#include "util/diagnostic.h"
#include "util/small_vector.h"

namespace caprock::spirv {
namespace {

using nir::BaseType;
using nir::ImageDim;
using nir::IntrinsicOp;
using nir::TexOp;
using nir::TexSrc;
using spv::Op;

struct ImageOperands {
  Def* bias = nullptr;
  Def* lod = nullptr;
  Def* ddx = nullptr;
  Def* ddy = nullptr;
  Def* offset = nullptr;
  Def* sample = nullptr;
  Def* min_lod = nullptr;
  Id gather_offsets = 0;
  nir::Access access = nir::Access::none;
  std::optional<BaseType> extension;
};

// Samplers take 32-bit operands.
Def* operand(Translator& t, Id id) {
  Def* value = t.def(id);
  return resize_number(t.b, value, *nir::scalar_type(t.value(id).type->nir->base, 32));
}

ImageOperands read_operands(Translator& t, Instruction inst, uint32_t word) {
  using Bit = spv::ImageOperandsShift;
  ImageOperands operands;
  if (word >= inst.size()) return operands;
  const auto next = [&] { return operand(t, inst[++word]); };
  for (const unsigned bit : set_bits(inst[word])) {
    switch (static_cast<Bit>(bit)) {
      case Bit::Bias: operands.bias = next(); break;
      case Bit::Lod: operands.lod = next(); break;
      case Bit::Grad:
        operands.ddx = next();
        operands.ddy = next();
        break;
      case Bit::ConstOffset:
      case Bit::Offset: operands.offset = next(); break;
      case Bit::ConstOffsets:
      case Bit::Offsets: operands.gather_offsets = inst[++word]; break;
      case Bit::Sample: operands.sample = next(); break;
      case Bit::MinLod: operands.min_lod = next(); break;
      case Bit::MakeTexelAvailable:
      case Bit::MakeTexelVisible: ++word; [[fallthrough]];
      case Bit::NonPrivateTexel: operands.access |= nir::Access::coherent; break;
      case Bit::VolatileTexel: operands.access |= nir::Access::volatile_; break;
      case Bit::SignExtend: operands.extension = BaseType::int_; break;
      case Bit::ZeroExtend: operands.extension = BaseType::uint; break;
      default: break;
    }
  }
  return operands;
}

const Value& handle(Translator& t, Id id) {
  const Value& value = t.value(id);
  if (value.kind != ValueKind::handle)
    fail_unsupported("image or sampler %{} does not come from a descriptor", id);
  return value;
}

unsigned coordinate_count(const nir::Type& image) {
  return nir::coordinate_components(image.dim) + image.arrayed;
}

unsigned size_count(const nir::Type& image) {
  return coordinate_count(image) - (image.dim == ImageDim::cube);
}

bool is_multisampled(const nir::Type& image) {
  return image.dim == ImageDim::ms || image.dim == ImageDim::subpass_ms;
}

Def* first_components(Translator& t, Def* value, unsigned count) {
  if (value->num_components < count) fail_bad_input("an image operand has too few components");
  return t.b.channels(value, 0, count);
}

// Narrows or widens 32-bit texels to the instruction's type.
void set_texel(Translator& t, Instruction inst, Def* texel) {
  const nir::Type& type = *t.numeric_type(inst[1]).nir;
  t.set(inst, resize_number(t.b, first_components(t, texel, type.length), type));
}

class TexBuilder {
 public:
  TexBuilder(Translator& t, const Value& image) : t_(t), image_(image), type_(*image.type->nir) {
    if (type_.kind != nir::TypeKind::texture && type_.kind != nir::TypeKind::sampled_texture)
      fail_bad_input("a texture instruction reads what is not a sampled image");
    add(TexSrc::texture_deref, image.deref);
  }

  const nir::Type& type() const { return type_; }

  void add(TexSrc which, Def* value) {
    if (value) srcs_.push_back({which, value});
    is_shadow_ |= which == TexSrc::comparator;
  }

  void add_sampler() {
    if (!image_.sampler) fail_bad_input("an image is sampled without a sampler");
    if (type_.dim > ImageDim::cube) fail_bad_input("an image of this kind cannot be sampled");
    add(TexSrc::sampler_deref, image_.sampler);
  }

  nir::Tex* emit(TexOp op, unsigned components, BaseType dest_type) {
    nir::Tex* tex = t_.b.tex(op, srcs_, components);
    tex->dim = type_.dim;
    tex->is_array = type_.arrayed;
    tex->is_shadow = is_shadow_;
    tex->dest_type = dest_type;
    tex->non_uniform = has_any(image_.access, nir::Access::non_uniform);
    if (tex->has_implicit_derivatives() && t_.stage() != Stage::fragment)
      fail_bad_input("an implicit level of detail is outside a fragment shader");
    return tex;
  }

 private:
  Translator& t_;
  const Value& image_;
  const nir::Type& type_;
  InlineVector<std::pair<TexSrc, Def*>, 12> srcs_;
  bool is_shadow_ = false;
};

void sample(Translator& t, Instruction inst, bool compares, bool projects) {
  TexBuilder tex(t, handle(t, inst[3]));
  tex.add_sampler();
  Def* coordinate = operand(t, inst[4]);
  const unsigned count = coordinate_count(tex.type());
  tex.add(TexSrc::coord, first_components(t, coordinate, count));
  if (projects)
    tex.add(TexSrc::projector, t.b.channel(first_components(t, coordinate, count + 1), count));
  if (compares) tex.add(TexSrc::comparator, operand(t, inst[5]));
  const ImageOperands operands = read_operands(t, inst, 5 + compares);
  tex.add(TexSrc::offset, operands.offset);
  tex.add(TexSrc::bias, operands.bias);
  tex.add(TexSrc::lod, operands.lod);
  tex.add(TexSrc::min_lod, operands.min_lod);
  tex.add(TexSrc::ddx, operands.ddx);
  tex.add(TexSrc::ddy, operands.ddy);
  const TexOp op = operands.lod    ? TexOp::txl
                   : operands.ddx  ? TexOp::txd
                   : operands.bias ? TexOp::txb
                                   : TexOp::tex;
  set_texel(t, inst, tex.emit(op, compares ? 1 : 4, operands.extension.value_or(tex.type().base)));
}

void gather(Translator& t, Instruction inst) {
  TexBuilder tex(t, handle(t, inst[3]));
  tex.add_sampler();
  tex.add(TexSrc::coord, first_components(t, operand(t, inst[4]), coordinate_count(tex.type())));
  const bool compares = inst.op() == Op::OpImageDrefGather;
  if (compares) tex.add(TexSrc::comparator, operand(t, inst[5]));
  const ImageOperands operands = read_operands(t, inst, 6);
  const auto emit = [&](Def* offset) {
    TexBuilder one = tex;
    one.add(TexSrc::offset, offset);
    nir::Tex* result = one.emit(TexOp::tg4, 4, operands.extension.value_or(tex.type().base));
    result->component = compares ? 0 : t.constant_operand(inst[5]) & 3;
    return result;
  };
  if (!operands.gather_offsets) return set_texel(t, inst, emit(operands.offset));

  // Each offset gives the texel (i0, j0) of its own footprint, which a gather returns last.
  std::array<nir::Scalar, 4> texels;
  for (unsigned i = 0; i < 4; ++i) {
    Def* offset = t.def(t.part(t.value(operands.gather_offsets), i));
    texels[i] = {emit(resize_integer(t.b, offset, 32, true)), 3};
  }
  set_texel(t, inst, t.b.vec(texels));
}

Def* attachment_coordinate(Translator& t, Def* offset) {
  Def* position = stage_intrinsic(t, IntrinsicOp::load_frag_coord);
  return t.b.iadd(t.b.f2i32(t.b.channels(position, 0, 2)), offset);
}

void fetch(Translator& t, Instruction inst) {
  TexBuilder tex(t, handle(t, inst[3]));
  const nir::Type& type = tex.type();
  Def* coordinate = first_components(t, operand(t, inst[4]), coordinate_count(type));
  if (type.dim >= ImageDim::subpass) coordinate = attachment_coordinate(t, coordinate);
  tex.add(TexSrc::coord, coordinate);
  const ImageOperands operands = read_operands(t, inst, 5);
  tex.add(TexSrc::offset, operands.offset);
  if (is_multisampled(type))
    tex.add(TexSrc::ms_index, operands.sample ? operands.sample : t.index_constant(0));
  else if (type.dim != ImageDim::buffer)
    tex.add(TexSrc::lod, operands.lod ? operands.lod : t.index_constant(0));
  set_texel(t, inst,
            tex.emit(is_multisampled(type) ? TexOp::txf_ms : TexOp::txf, 4,
                     operands.extension.value_or(type.base)));
}

bool is_storage_image(const Value& image) { return image.type->nir->kind == nir::TypeKind::image; }

nir::Intrinsic* image_intrinsic(Translator& t, const Value& image, IntrinsicOp op,
                                std::initializer_list<Def*> srcs, unsigned components) {
  if (!is_storage_image(image)) fail_bad_input("an image instruction needs a storage image");
  nir::Intrinsic* intrinsic = t.b.intrinsic(op, srcs, components, 32);
  intrinsic->set_image_dim(image.type->nir->dim);
  intrinsic->set_image_array(image.type->nir->arrayed);
  intrinsic->set_format(image.type->image_format);
  intrinsic->set_access(image.access);
  return intrinsic;
}

Def* storage_coordinate(Translator& t, const Value& image, Id id, Def* offset = nullptr) {
  const nir::Type& type = *image.type->nir;
  const unsigned count = type.dim == ImageDim::cube ? 3 : coordinate_count(type);
  Def* coordinate = first_components(t, operand(t, id), count);
  if (offset)
    coordinate = t.b.iadd(coordinate, nir::resize_vector(t.b, offset, count, t.index_constant(0)));
  return nir::resize_vector(t.b, coordinate, 4, t.index_constant(0));
}

void read_or_write(Translator& t, Instruction inst) {
  const bool writes = inst.op() == Op::OpImageWrite;
  const Value& image = handle(t, inst[writes ? 1 : 3]);
  if (!writes && !is_storage_image(image)) return fetch(t, inst);
  const ImageOperands operands = read_operands(t, inst, writes ? 4 : 5);
  Def* coordinate = storage_coordinate(t, image, inst[writes ? 2 : 4], operands.offset);
  Def* sample = operands.sample ? operands.sample : t.index_constant(0);
  Def* lod = operands.lod ? operands.lod : t.index_constant(0);
  nir::Intrinsic* access =
      writes ? image_intrinsic(
                   t, image, IntrinsicOp::image_deref_store,
                   {image.deref, coordinate, sample,
                    nir::resize_vector(t.b, operand(t, inst[3]), 4, t.index_constant(0)), lod},
                   0)
             : image_intrinsic(t, image, IntrinsicOp::image_deref_load,
                               {image.deref, coordinate, sample, lod}, 4);
  access->set_access(access->access() | operands.access);
  access->set_value_type(operands.extension.value_or(image.type->nir->base));
  if (!writes) set_texel(t, inst, access);
}

Def* query(Translator& t, Instruction inst) {
  const Value& image = handle(t, inst[3]);
  const nir::Type& type = *image.type->nir;
  const bool of_size = inst.op() == Op::OpImageQuerySize || inst.op() == Op::OpImageQuerySizeLod;
  Def* lod = inst.op() == Op::OpImageQuerySizeLod ? operand(t, inst[4]) : t.index_constant(0);
  if (is_storage_image(image) && inst.op() == Op::OpImageQueryLevels) return t.index_constant(1);
  if (is_storage_image(image))
    return of_size ? image_intrinsic(t, image, IntrinsicOp::image_deref_size, {image.deref, lod},
                                     size_count(type))
                   : image_intrinsic(t, image, IntrinsicOp::image_deref_samples, {image.deref}, 1);

  TexBuilder tex(t, image);
  if (of_size) {
    if (type.dim <= ImageDim::cube) tex.add(TexSrc::lod, lod);
    return tex.emit(TexOp::txs, size_count(type), BaseType::int_);
  }
  if (inst.op() != Op::OpImageQueryLod)
    return tex.emit(
        inst.op() == Op::OpImageQueryLevels ? TexOp::query_levels : TexOp::texture_samples, 1,
        BaseType::int_);
  tex.add_sampler();
  tex.add(TexSrc::coord,
          first_components(t, operand(t, inst[4]), nir::coordinate_components(type.dim)));
  return tex.emit(TexOp::lod, 2, BaseType::float_);
}

Value combine_or_split(Translator& t, Instruction inst) {
  Value result = handle(t, inst[3]);
  result.type = &t.type(inst[1]);
  if (!result.type->nir || !result.type->nir->is_opaque())
    fail_bad_input("the type of {} %{} is not an image", name_of(inst.op()), inst[2]);
  result.sampler = nullptr;
  if (inst.op() == Op::OpImage) return result;
  const Value& sampler = handle(t, inst[4]);
  result.sampler = sampler.deref;
  result.access |= sampler.access & nir::Access::non_uniform;
  return result;
}

}  // namespace

Def* image_atomic(Translator& t, Instruction texel_pointer, nir::AtomicOp op, Def* data,
                  Def* new_data) {
  const Value image = load(t, t.value(texel_pointer[3]));
  if (image.kind != ValueKind::handle || data->bit_size != 32)
    fail_unsupported("only 32-bit atomics on images are supported");
  Def* coordinate = storage_coordinate(t, image, texel_pointer[4]);
  Def* sample = operand(t, texel_pointer[5]);
  nir::Intrinsic* atomic =
      new_data ? image_intrinsic(t, image, IntrinsicOp::image_deref_atomic_swap,
                                 {image.deref, coordinate, sample, data, new_data}, 1)
               : image_intrinsic(t, image, IntrinsicOp::image_deref_atomic,
                                 {image.deref, coordinate, sample, data}, 1);
  atomic->set_atomic_op(op);
  return atomic;
}

bool translate_image(Translator& t, Instruction inst) {
  switch (inst.op()) {
    case Op::OpSampledImage:
    case Op::OpImage: t.set(inst, combine_or_split(t, inst)); break;
    case Op::OpImageTexelPointer: break;  // The atomic that uses it reads its operands.
    case Op::OpImageSampleImplicitLod:
    case Op::OpImageSampleExplicitLod: sample(t, inst, false, false); break;
    case Op::OpImageSampleDrefImplicitLod:
    case Op::OpImageSampleDrefExplicitLod: sample(t, inst, true, false); break;
    case Op::OpImageSampleProjImplicitLod:
    case Op::OpImageSampleProjExplicitLod: sample(t, inst, false, true); break;
    case Op::OpImageSampleProjDrefImplicitLod:
    case Op::OpImageSampleProjDrefExplicitLod: sample(t, inst, true, true); break;
    case Op::OpImageFetch: fetch(t, inst); break;
    case Op::OpImageGather:
    case Op::OpImageDrefGather: gather(t, inst); break;
    case Op::OpImageRead:
    case Op::OpImageWrite: read_or_write(t, inst); break;
    case Op::OpImageQuerySizeLod:
    case Op::OpImageQuerySize:
    case Op::OpImageQueryLod:
    case Op::OpImageQueryLevels:
    case Op::OpImageQuerySamples: set_texel(t, inst, query(t, inst)); break;
    default: return false;
  }
  return true;
}

}  // namespace caprock::spirv
