; Neovim and Helix both read this file: the last pattern that matches wins, and a capture that
; a theme lacks falls back to its prefix.

(identifier) @variable
(pasted_name) @variable
(number) @constant.numeric
(character) @constant.character
(string) @string
(comment) @comment
(specifier) @attribute
(operator) @operator
["=" "::"] @operator
["," ":"] @punctuation.delimiter
["(" ")" "[" "]" "{" "}"] @punctuation.bracket

; The index of `v[base + 1]` keeps its own colours.
(vgpr) @variable.builtin.vgpr
(vgpr ["v[" "]"] @variable.builtin.vgpr)
(sgpr) @type.builtin.sgpr
(sgpr ["s[" "ttmp[" "]"] @type.builtin.sgpr)
(agpr) @constant.builtin.agpr
(agpr ["a[" "acc[" "]"] @constant.builtin.agpr)
(special_register) @constant.builtin.register

(mnemonic) @function.macro
((mnemonic) @function.builtin
  (#match? @function.builtin "^([sSvV]|l?ds|DS|flat|FLAT|global|GLOBAL|scratch|SCRATCH|t?buffer|T?BUFFER|image|IMAGE|cluster|tensor)_|^exp(ort)?$"))
((mnemonic) @keyword.control
  (#match? @keyword.control "^(s_(c?branch|call|(set|swap|add)_?pc|rfe|endpgm|trap)|S_(C?BRANCH|CALL|(SET|SWAP|ADD)_?PC|RFE|ENDPGM|TRAP))"))

(modifier name: (identifier) @attribute)
(instruction (identifier) @attribute
  (#match? @attribute "^((no)?(glc|slc|dlc|sc[01]|nt|nv|gds|lds|tfe|lwe|clamp|high|unorm|da|r128|[ad]16)|offen|idxen|addr64|scale_offset|done|compr|vm|row_en|row_(half_)?mirror|matrix_[ab]_reuse)$"))
(instruction (identifier) @constant.builtin
  (#match? @constant.builtin "^(off|mrt[0-7z]|pos[0-4]|param[0-9]+|prim|attr[0-9]+[.][xyzw])$"))
((identifier) @constant.builtin
  (#match? @constant.builtin "^(HW_REG|MSG|GS_OP|SYSMSG_OP|BUF|SQ_RSRC_IMG|TH|SCOPE|UNUSED|VALU_DEP|TRANS32_DEP|SALU_CYCLE)_"))
(call function: (identifier) @function.builtin)

(label name: (_) @label)
(label_reference) @label
((identifier) @label
  (#match? @label "^[.]L"))

(directive_name) @keyword.directive
(keyword) @keyword.directive
(control keyword: (keyword) @keyword.control)
(preprocessor) @keyword.directive
(define name: (identifier) @function.macro)

(macro_header keyword: (keyword) @keyword.control)
(macro_header name: (_) @function.macro)
(parameter name: (_) @variable.parameter)
(qualifier) @keyword
(macro_argument) @variable.parameter
