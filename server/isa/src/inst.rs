//! One instruction as the processor sees it.
//!
//! The assembler and the decoder both give an [`Inst`]. It keeps nothing of the spelling:
//! `offset:0` is no offset, `1.0` is `0x3f800000`, and a value that is cut to its field is cut here
//! too. Where the text stood is kept beside it.

use smallvec::SmallVec;

use crate::{
    Encoding, Form, Implicit, Mark, Register, Role, Slot, Syntax, Target, ValueType, Words,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Inst {
    pub form: &'static Form,
    /// In the form's order, without its fixed text such as `::`. Both halves of a dual instruction
    /// use the same roles, and X comes first.
    pub operands: SmallVec<[Operand; 4]>,
    /// Those that differ from their defaults, in the form's order.
    pub modifiers: Box<[Modifier]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operand {
    pub slot: &'static Slot,
    pub value: Value,
    /// The source modifiers that the encoding has a bit for. `abs` applies before `neg`.
    pub neg: bool,
    pub abs: bool,
    pub sext: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Register(Register),
    /// A number in a source. [`Encoding::bits`] says how `bits` is extended.
    Constant {
        bits: u64,
        encoding: Encoding,
    },
    /// The content of a field such as `simm16`. Only a branch's distance in words and a signed
    /// offset can be negative.
    Immediate(i64),
    /// An export's unused source.
    Off,
    /// An expression that the layout or the linker fills in. The decoder never gives it.
    Unresolved,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Modifier {
    pub slot: &'static Slot,
    /// The content of its field, or 1 for a word that selects the form, such as `offen`.
    pub value: i64,
}

impl Value {
    /// `literal` is what the literal words hold, if there are any.
    pub fn constant(encoding: Encoding, literal: u64, slot: &Slot, target: Target) -> Value {
        let value_type = slot.value_type.unwrap_or(ValueType::I32);
        let bits = encoding.bits(literal, value_type, target);
        Value::Constant { bits, encoding }
    }
}

impl Operand {
    #[inline]
    pub fn register(&self) -> Option<Register> {
        match self.value {
            Value::Register(register) => Some(register),
            _ => None,
        }
    }

    pub fn constant(&self) -> Option<u64> {
        match self.value {
            Value::Constant { bits, .. } => Some(bits),
            _ => None,
        }
    }

    pub fn immediate(&self) -> Option<i64> {
        match self.value {
            Value::Immediate(value) => Some(value),
            _ => None,
        }
    }
}

impl Inst {
    /// Reads the immediates and the modifiers from `words`. `value_of` gives the other operands,
    /// whose codes alone do not tell a range's size or a literal's value.
    pub fn new(
        form: &'static Form,
        words: Words,
        target: Target,
        mut value_of: impl FnMut(&Slot) -> Option<Value>,
    ) -> Inst {
        let mut flips = words;
        flips.flip(&form.base);
        let (mut operands, mut modifiers) = (SmallVec::new(), SmallVec::<[Modifier; 4]>::new());
        for slot in form.slots {
            let field = slot.field.read(&flips);
            let number = || extend(field, form, slot, target);
            if !slot.is_modifier() && slot.role != Role::Word {
                let is_source = slot.class().is_some() && slot.role != Role::Imm;
                let has = |mark: Mark| is_source && field & mark.bit() != 0;
                operands.push(Operand {
                    slot,
                    value: value_of(slot).unwrap_or_else(|| Value::Immediate(number())),
                    neg: has(Mark::Neg),
                    abs: has(Mark::Abs),
                    sext: has(Mark::Sext),
                });
            } else if slot.is_modifier() && slot.role == Role::Word {
                modifiers.push(Modifier { slot, value: 1 });
            } else if field != default_of(slot) {
                let value = number();
                modifiers.push(Modifier { slot, value });
            }
        }
        Inst {
            form,
            operands,
            modifiers: modifiers[..].into(),
        }
    }

    /// Stands for any instruction of the form, in questions that its operands rarely decide.
    pub fn without_operands(form: &'static Form) -> Inst {
        Inst {
            form,
            operands: SmallVec::new(),
            modifiers: Box::default(),
        }
    }

    /// The first operand with this role.
    #[inline]
    pub fn operand(&self, role: Role) -> Option<&Operand> {
        if !self.form.has_slot(role) {
            return None;
        }
        self.operands.iter().find(|it| it.slot.role == role)
    }

    pub fn register(&self, role: Role) -> Option<Register> {
        self.operand(role)?.register()
    }

    pub fn constant(&self, role: Role) -> Option<u64> {
        self.operand(role)?.constant()
    }

    /// An immediate or a modifier, written or not. An offset is either, depending on the format.
    /// `None` if the form has none with this role, or its value is not resolved.
    pub fn integer(&self, role: Role) -> Option<i64> {
        let slot = self.form.slot(role)?;
        if !slot.is_modifier() {
            return self.operand(role)?.immediate();
        }
        let modifier = self.modifiers.iter().find(|it| it.slot.role == role);
        Some(modifier.map_or(default_of(slot) as i64, |it| it.value))
    }

    /// Whether it has a modifier that takes no value, such as `gds` or `offen`.
    #[inline]
    pub fn has_flag(&self, keyword: &str) -> bool {
        self.modifiers.iter().any(|it| it.slot.name == keyword)
    }

    /// The registers that its operands name.
    #[inline]
    pub fn registers(&self) -> impl Iterator<Item = Register> {
        self.operands.iter().filter_map(Operand::register)
    }

    /// The operand that says where a direct branch or call leads.
    pub fn branch_operand(&self) -> Option<&Operand> {
        if !self.form.has_branch_offset() {
            return None;
        }
        let mut operands = self.operands.iter();
        operands.find(|it| matches!(it.slot.syntax, Syntax::Branch))
    }

    /// The operand that the layout or the linker fills in.
    pub fn unresolved_operand(&self) -> Option<&Operand> {
        self.operands
            .iter()
            .find(|it| it.value == Value::Unresolved)
    }

    /// The state that it reads without naming it. LLVM lists M0 for every LDS access, but from GFX9
    /// M0 no longer bounds an address in LDS.
    pub fn implicit_reads(&self, target: Target) -> impl Iterator<Item = Implicit> + use<> {
        let form = self.form;
        let ignores_m0 =
            target.generation() >= 9 && form.slot(Role::Addr).is_some() && !self.has_flag("gds");
        Implicit::all()
            .filter(move |state| form.reads(*state) && !(ignores_m0 && *state == Implicit::M0))
    }
}

fn default_of(slot: &Slot) -> u64 {
    slot.default & slot.field.value_mask()
}

/// Gives a field its sign, if it has one.
fn extend(field: u64, form: &Form, slot: &Slot, target: Target) -> i64 {
    let is_signed = match slot.role {
        Role::Offset => form.offset_range(target).is_some_and(|it| *it.start() < 0),
        _ => matches!(slot.syntax, Syntax::Branch),
    };
    if !is_signed {
        return field as i64;
    }
    let unused = slot.field.value_mask().leading_zeros();
    (field as i64).wrapping_shl(unused).wrapping_shr(unused)
}
