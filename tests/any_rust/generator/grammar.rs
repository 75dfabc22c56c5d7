//! Random expressions, and the templates that everything else is written in.
//!
//! A template is Rust with holes:
//!
//! | hole | becomes |
//! |---|---|
//! | `@u8`, `@Record`, … | an expression of that type |
//! | `@`, `@T` | an expression of the rule's own type, and that type's name |
//! | `@int`, `@any` | an expression of some integer type, or of some integer or float type |
//! | `@word` | the digest of one, as a `u64` |
//! | `@if` | a condition |
//!
//! No expression panics, and none depends on what Rust leaves open: the bits of a NaN, or which
//! zero `min` gives.

pub type Type = &'static str;

pub const INTEGERS: &[Type] =
    &["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "u128", "i128"];
pub const FLOATS: &[Type] = &["f32", "f64"];

/// The types of `elements.rs`, which have odd sizes, alignments and niches.
const COMPOUNDS: &[Type] = &[
    "bool", "Unit", "Rgb", "Halves", "Triple", "Pair", "Niche", "Record", "Packed", "Facet",
    "Aligned", "Choice",
];

const INTEGER_RULES: &[&str] = &[
    "@.wrapping_add(@)",
    "@.wrapping_sub(@)",
    "@.wrapping_mul(@)",
    "@.wrapping_neg()",
    "@.wrapping_pow(@u32 % 5)",
    "@.saturating_add(@)",
    "@.saturating_sub(@)",
    "@.saturating_mul(@)",
    "@.checked_add(@).unwrap_or(1)",
    "@.checked_mul(@).unwrap_or(2)",
    "@.checked_div(@).unwrap_or(3)",
    "@.checked_rem(@).unwrap_or(4)",
    "@.checked_div_euclid(@).unwrap_or(5)",
    "@.checked_rem_euclid(@).unwrap_or(6)",
    "(@.overflowing_add(@).1 as @T)",
    "(@.overflowing_sub(@).1 as @T)",
    "(@.overflowing_mul(@).1 as @T)",
    "(@ / 4)",
    "(@ / 7)",
    "(@ % 10)",
    "(@ % 127)",
    "(@ << 3)",
    "(@ >> 1)",
    "(@ >> 7)",
    "@.wrapping_shl(@u32)",
    "@.wrapping_shr(@u32)",
    "@.unbounded_shl(@u32 % 130)",
    "@.unbounded_shr(@u32 % 130)",
    "@.rotate_left(@u32)",
    "@.rotate_right(3)",
    "@.swap_bytes()",
    "@.reverse_bits()",
    "@.min(@)",
    "@.max(@)",
    "@.midpoint(@)",
    "(@.abs_diff(@) as @T)",
    "(@.cmp(&@) as @T)",
    "(@ & @)",
    "(@ | @)",
    "(@ ^ @)",
    "(!@)",
    "(@.leading_zeros() as @T)",
    "(@.trailing_zeros() as @T)",
    "(@.leading_ones() as @T)",
    "(@.count_ones() as @T)",
    "((@i32 as f32 * 1.5).to_bits() as @T)",
    "((@int as f64 / 3.0).to_bits() as @T)",
];

const SIGNED_RULES: &[&str] =
    &["@.wrapping_abs()", "@.saturating_abs()", "@.saturating_neg()", "@.signum()"];

const FLOAT_RULES: &[&str] = &[
    "(@ + @)",
    "(@ - @)",
    "(@ * @)",
    "(@ / @)",
    "(@ % @)",
    "(@ * @ + @)",
    "(-@)",
    "@.mul_add(@, @)",
    "@.abs()",
    "@.sqrt()",
    "@.recip()",
    "@.signum()",
    "@.floor()",
    "@.ceil()",
    "@.round()",
    "@.round_ties_even()",
    "@.trunc()",
    "@.fract()",
    "@.clamp(-9.5, 1e9)",
    "@.midpoint(@)",
    "@.div_euclid(@)",
    "@.rem_euclid(@)",
    "(@.min(@) + 0.0)",
    "(@.max(@) + 0.0)",
];

const NUMBER_RULES: &[&str] = &["(@any as @T)", "(@any as @T)", "(if @if { @ } else { @ })"];

/// Calls that stay calls, and lookups whose indices wrap.
const CALL_RULES: &[&str] = &[
    "(pass(@element, @u8).digest() as @T)",
    "(pass_as_in_c(@Packed, @i8, @f32).digest() as @T)",
    "(recurse(@word, @u32 % 4) as @T)",
    "(unfold(@element, @element, @u32 % 5).digest() as @T)",
    "(through_dyn(@word, @u32) as @T)",
    "(POINTERS[@u8 as usize % 3](@word) as @T)",
    "(neighbours(@i8) as @T)",
    "(look_up(@i32) as @T)",
];

const CONDITION_RULES: &[&str] = &[
    "(@ < @)",
    "(@ >= @)",
    "(@ != @)",
    "(@ == @)",
    "(mix(@word) % 3 == 0)",
    "(mix(@word) % 5 != 0)",
    "(@ > @ && @if)",
    "(@ <= @ || @if)",
];

/// How many of those hold no further condition.
const SIMPLE_CONDITIONS: usize = 6;

pub fn is_number(ty: Type) -> bool {
    INTEGERS.contains(&ty) || FLOATS.contains(&ty)
}

/// An expression that is in scope, and its type.
pub type Operand = (String, Type);

/// The source of every choice: the same seed gives the same program.
pub struct Grammar {
    state: u64,
    names: usize,
    /// The types that casts and conditions draw on.
    pub numbers: Vec<Type>,
    /// Whether expressions may call functions that are not inlined.
    pub calls: bool,
}

impl Grammar {
    pub fn new(seed: u64) -> Self {
        let state = crate::elements::mix(seed);
        Self { state, names: 0, numbers: [INTEGERS, FLOATS].concat(), calls: true }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(1);
        (crate::elements::mix(self.state) % bound as u64) as usize
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// A name that is new in this function.
    pub fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn number(&mut self) -> Type {
        let index = self.below(self.numbers.len());
        self.numbers[index]
    }

    pub fn element(&mut self) -> Type {
        if self.percent(65) { self.number() } else { self.pick(COMPOUNDS) }
    }

    /// `template`, with expressions of `operands` and at most this `depth` in its holes.
    pub fn fill(&mut self, template: &str, ty: Type, operands: &[Operand], depth: u32) -> String {
        let mut pieces = template.split('@');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let end = piece.find(|c: char| !c.is_alphanumeric()).unwrap_or(piece.len());
            let (hole, rest) = piece.split_at(end);
            text += &self.hole(hole, ty, operands, depth);
            text += rest;
        }
        text
    }

    fn hole(&mut self, hole: &str, own: Type, operands: &[Operand], depth: u32) -> String {
        let ty = match hole {
            "T" => return own.into(),
            "word" => return self.fill("@any.digest()", own, operands, depth),
            "if" => {
                let count = if depth == 0 { SIMPLE_CONDITIONS } else { CONDITION_RULES.len() };
                let (rule, compared) = (self.pick(&CONDITION_RULES[..count]), self.number());
                return self.fill(rule, compared, operands, depth.saturating_sub(1));
            }
            "" => own,
            "int" => self.pick(INTEGERS),
            "any" => self.number(),
            "element" => self.element(),
            _ => {
                let mut all = INTEGERS.iter().chain(FLOATS).chain(COMPOUNDS);
                all.find(|ty| **ty == hole).expect("a hole names a type")
            }
        };
        self.expression(ty, operands, depth)
    }

    pub fn expression(&mut self, ty: Type, operands: &[Operand], depth: u32) -> String {
        if ty == "Facet" && self.percent(70) {
            return self.fill("(Facet { area: @f32, colour: @u16 })", ty, operands, depth);
        }
        if !is_number(ty) {
            return self.fill("@T::from_word(@word)", ty, operands, depth);
        }
        if depth == 0 || self.percent(12) {
            return self.leaf(ty, operands);
        }
        let rules = match self.below(100) {
            0..22 => NUMBER_RULES,
            22..29 if self.calls => CALL_RULES,
            _ if FLOATS.contains(&ty) => FLOAT_RULES,
            29..37 if ty.starts_with('i') => SIGNED_RULES,
            _ => INTEGER_RULES,
        };
        let rule = self.pick(rules);
        self.fill(rule, ty, operands, depth - 1)
    }

    fn leaf(&mut self, ty: Type, operands: &[Operand]) -> String {
        if self.percent(10) {
            return match self.below(4) {
                _ if FLOATS.contains(&ty) => {
                    format!("({}{ty})", self.pick(&["0.0", "0.5", "-3.25", "7.0", "1e30", "1e-40"]))
                }
                0 => format!("{ty}::{}", self.pick(&["MIN", "MAX"])),
                1 => format!("{}{ty}", self.below(2)),
                _ => format!("{}{ty}", self.below(128)),
            };
        }
        // An operand of the right type is likelier than the others, and so is a recent one.
        let alike = Vec::from_iter(operands.iter().filter(|(_, own)| *own == ty));
        let recent = &operands[operands.len().saturating_sub(6)..];
        let (operand, own) = match self.below(3) {
            0 if !alike.is_empty() => self.pick(&alike).clone(),
            0 | 1 => self.pick(recent),
            _ => self.pick(operands),
        };
        match own {
            _ if own == ty => operand,
            _ if is_number(own) || own == "usize" => format!("({operand} as {ty})"),
            _ => format!("({operand}.digest() as {ty})"),
        }
    }
}
