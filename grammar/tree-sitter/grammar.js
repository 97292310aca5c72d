// AMD GPU assembly in LLVM's syntax. After a change, run `tree-sitter generate --abi 14` in this folder.
//
// The tree is a list of lines: a macro's body is text until it is called, so `.if` and `.endif` need not
// pair up, and a block that is still being typed must not spoil the rest of the file.
// Operands nest only by brackets: commas are optional, so it takes the mnemonic to tell what `a -b` or `|a| |b|` is.

/* global module, grammar, alias, choice, field, optional, prec, repeat, repeat1, seq, token */

const NEWLINE = /\r\n?|\n/;
const REST_OF_LINE = /[^\r\n]*/;
const MACRO_ARGUMENT = /\\([\w$]+|[@+]|\(\))/;

/** `v7`, or `v[` with any index and `]`. */
function register($, single, ...banks) {
  const opening = (bank) => alias(token(seq(bank, /[ \t]*/, "[")), `${bank}[`);
  return choice(single, seq(choice(...banks.map(opening)), repeat($._inner), "]"));
}

function keyword($, pattern) {
  return field("keyword", alias(pattern, $.keyword));
}

// Of two tokens that match the same text, the earlier wins. So names come last.
module.exports = grammar({
  name: "amdgpu_asm",

  extras: ($) => [/[ \t\f\v]/, /\\\r?\n/, $.comment],

  rules: {
    source_file: ($) => seq(repeat(seq(optional($._line), NEWLINE)), optional($._line)),

    _line: ($) => choice(seq(repeat1($.label), optional($._statement)), $._statement),

    _statement: ($) =>
      choice(
        $.instruction,
        $.dual_issue,
        $.assignment,
        $.directive,
        $.control,
        $.macro_header,
        $.metadata,
        $.define,
        $.preprocessor,
        alias($._hash_comment, $.comment),
      ),

    label: ($) => seq(field("name", choice($._symbol, $.number, $.string)), ":"),

    assignment: ($) =>
      seq(
        choice(
          seq(field("name", choice($._symbol, $.string)), "="),
          seq(keyword($, /\.(set|equ|equiv)/i), field("name", choice($._name, $.string))),
        ),
        repeat($._inner),
      ),

    // Or the call of a macro: they look alike.
    instruction: ($) =>
      seq(field("mnemonic", choice(alias($._word, $.mnemonic), alias($._pasted_word, $.mnemonic))), repeat($._operand)),

    dual_issue: ($) => seq($.instruction, "::", $.instruction),

    directive: ($) =>
      seq(field("name", choice(alias($._dotted, $.directive_name), alias($._pasted_dotted, $.directive_name))), repeat($._inner)),

    control: ($) =>
      seq(
        keyword($, /\.(if(n?def|notdef|n?b|n?c|eqs?|nes?|[gl][et])?|else(if)?|endif|rept?|irpc?|endr|endm(acro)?|exitm|include)/i),
        repeat($._inner),
      ),

    macro_header: ($) => seq(keyword($, /\.macro/i), field("name", $._name), repeat(choice($.parameter, ","))),

    parameter: ($) =>
      prec.right(
        seq(field("name", $._name), optional(seq(":", $.qualifier)), optional(seq("=", optional(field("default", $._default))))),
      ),

    _default: ($) => prec.right(1, seq(repeat($.operator), $._value, optional(seq($.operator, $._default)))),

    qualifier: () => choice("req", "vararg"),

    metadata: ($) =>
      seq(
        keyword($, /\.(amdgpu|amdgpu_pal|amd_amdgpu_hsa)_metadata/),
        NEWLINE,
        optional($.yaml),
        keyword($, token(prec(1, /[ \t]*\.end_(amdgpu|amdgpu_pal|amd_amdgpu_hsa)_metadata/))),
      ),

    yaml: () => repeat1(choice(/[^\r\n]+/, NEWLINE)),

    define: ($) =>
      seq(keyword($, token(prec(1, /#[ \t]*define[ \t]/))), field("name", $.identifier), repeat(choice($._operand, "::"))),

    preprocessor: () =>
      /#[ \t]*(include|undef|if|ifn?def|elif|else|endif|pragma|error|warning|line)([ \t(<"!/]([^\r\n]|\\\r?\n)*)?/,

    _hash_comment: () => token(seq("#", REST_OF_LINE)),

    comment: () => token(choice(seq(choice(";", "//"), REST_OF_LINE), /\/\*[^*]*\*+([^/*][^*]*\*+)*\//)),

    _operand: ($) => choice($._inner, $.modifier),

    _inner: ($) => choice($._value, $.operator, $.specifier, ",", ":", "=", "{", "}"),

    _value: ($) =>
      choice(
        $.vgpr,
        $.sgpr,
        $.agpr,
        $.special_register,
        $.label_reference,
        $.number,
        $.character,
        $.string,
        $.call,
        $.group,
        $.list,
        $._name,
      ),

    // The `offset:` of `offset:16`.
    modifier: ($) => prec(1, seq(field("name", $.identifier), ":")),

    call: ($) => seq(field("function", $.identifier), token.immediate("("), repeat($._inner), ")"),

    group: ($) => seq("(", repeat($._inner), ")"),

    list: ($) => seq("[", repeat($._inner), "]"),

    vgpr: ($) => register($, /v\d+(\.[lh])?/, "v"),

    sgpr: ($) => register($, /(s|ttmp)\d+/, "s", "ttmp"),

    agpr: ($) => register($, /a(cc)?\d+/, "a", "acc"),

    special_register: () =>
      token(
        choice(
          /(vcc|exec|flat_scratch|xnack_mask|tba|tma)(_lo|_hi)?|m0|null|src_flat_scratch_base_(lo|hi)/,
          /(src_)?(scc|vccz|execz|lds_direct|pops_exiting_wave_id|(shared|private)_(base|limit))/,
        ),
      ),

    label_reference: () => /\d+[bf]/,

    number: () => token(choice(/\.?\d[\w.]*/, /(\d+\.?\d*|\.\d+)[eE][-+]\d+/, /0[xX][\da-fA-F.]+[pP][-+]\d+/)),

    character: () => /'([^\\'\r\n]|\\.)'/,

    string: () => /"([^\\"\r\n]|\\.)*"/,

    specifier: () => /@\w+/,

    operator: () => choice(..."+ - * / % ~ ! & | ^ < > << >> <= >= == != <> && || ? # ##".split(" ")),

    macro_argument: () => MACRO_ARGUMENT,

    // A name that a macro puts together, such as `loop_\@` or `\name\()_lo`.
    pasted_name: ($) => choice(seq($.identifier, $._pasted_tail), seq($.macro_argument, choice($._pasted_tail, $._suffix))),

    _pasted_tail: ($) =>
      seq(alias(token.immediate(MACRO_ARGUMENT), $.macro_argument), optional(choice($._pasted_tail, $._suffix))),

    _suffix: ($) => seq(token.immediate(prec(1, /[\w.$]+/)), optional($._pasted_tail)),

    _name: ($) => choice($.identifier, $.macro_argument, $.pasted_name),

    // At the start of a line, only the next token tells a label from a mnemonic or a directive.
    _symbol: ($) =>
      prec(
        1,
        choice(
          alias($._word, $.identifier),
          alias($._dotted, $.identifier),
          alias($._pasted_word, $.pasted_name),
          alias($._pasted_dotted, $.pasted_name),
        ),
      ),

    _pasted_word: ($) =>
      choice(seq($._word, $._pasted_tail), seq($.macro_argument, optional(choice($._pasted_tail, $._suffix)))),

    _pasted_dotted: ($) => seq($._dotted, $._pasted_tail),

    _word: () => /[A-Za-z_$][\w.$]*/,

    _dotted: () => /\.[\w.$]*/,

    identifier: () => /[A-Za-z_.$][\w.$]*/,
  },
});
