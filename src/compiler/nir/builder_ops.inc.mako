// Generated from opcodes.py: the members of Builder that make one ALU instruction.
% for op in opcodes:
<% names = "abcdefghijklmnop"[:len(op.inputs)] %>\
Def* ${op.name}(${", ".join("Def* " + n for n in names)}) { return alu(Op::${op.name}, {${", ".join(names)}}); }
% endfor
