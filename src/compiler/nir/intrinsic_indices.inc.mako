// Generated from intrinsics.py.
% for name, type in indices.items():
${type} ${name}() const { return static_cast<${type}>(get(Index::${name})); }
void set_${name}(${type} value) { set(Index::${name}, static_cast<uint32_t>(value)); }
% endfor
