//! Writes random programs of integer and float expressions, casts and control flow.
//!
//! No program panics, and none depends on what Rust leaves open: the bits of a NaN, or which zero
//! `min` gives.

use rand::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const INTEGERS: [&str; 10] = ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "u128", "i128"];
const FLOATS: [&str; 2] = ["f32", "f64"];

/// The variables of a program; the first [`FLOAT_VARIABLES`] are floats.
const VARIABLES: [&str; 6] = ["x", "y", "a", "b", "c", "d"];
const FLOAT_VARIABLES: usize = 2;

/// In a rule, `@` is an expression of the rule's type, `#` a `u32`, `?` a condition, and `~` an
/// expression of any type. `T` names the rule's type.
const INTEGER_RULES: [&str; 23] = [
    "@.wrapping_add(@)",
    "@.wrapping_sub(@)",
    "@.wrapping_mul(@)",
    "@.saturating_add(@)",
    "@.saturating_sub(@)",
    "@.saturating_mul(@)",
    "@.checked_div(@).unwrap_or(3)",
    "@.checked_rem(@).unwrap_or(5)",
    "@.wrapping_div(7)",
    "@.wrapping_shl(#)",
    "@.wrapping_shr(#)",
    "@.rotate_left(#)",
    "@.swap_bytes()",
    "@.min(@)",
    "@.max(@)",
    "(@ & @)",
    "(@ | @)",
    "(@ ^ @)",
    "(!@)",
    "(@.leading_zeros() as T)",
    "(if ? { @ } else { @ })",
    "(~ as T)",
    "(~ as T)",
];

const FLOAT_RULES: [&str; 16] = [
    "(@ + @)",
    "(@ - @)",
    "(@ * @)",
    "(@ / @)",
    "(@ % @)",
    "(@ * @ + @)",
    "(-@)",
    "@.mul_add(@, @)",
    "@.abs().sqrt()",
    "@.floor()",
    "@.round()",
    "(@.min(@) + 0.0)",
    "(@.max(@) + 0.0)",
    "(if ? { @ } else { @ })",
    "(~ as T)",
    "(~ as T)",
];

const CONDITION_RULES: [&str; 6] =
    ["(@ < @)", "(@ >= @)", "(@ != @)", "(@ > @ && ?)", "(@ == @ || ?)", "(# % 2 == 0)"];

/// Here `$` is a statement.
const STATEMENT_RULES: [&str; 6] = [
    "if ? { $ } else { $ }",
    "for _ in 0..# % 6 { $ if ? { continue; } $ }",
    "for _ in 0..4 { $ if ? { break; } }",
    "{ let mut n = #; while n > 0 { $ n >>= 7; } }",
    "match # % 5 { 0 => { $ } 1 | 3 => { $ } _ => {} }",
    "loop { $ if ? { break; } $ break; }",
];

struct Writer {
    rng: Xoshiro256PlusPlus,
    /// The type of each of [`VARIABLES`].
    types: [&'static str; 6],
}

impl Writer {
    fn below(&mut self, bound: usize) -> usize {
        (self.rng.next_u64() % bound as u64) as usize
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    fn any_type(&mut self) -> &'static str {
        if self.below(3) == 0 { self.pick(&FLOATS) } else { self.pick(&INTEGERS) }
    }

    /// One of `rules`, with each of its placeholders filled in.
    fn expand(&mut self, rules: &[&'static str], ty: &str, depth: u32) -> String {
        let rule = self.pick(rules);
        let fill = |symbol| match symbol {
            '@' => self.expression(ty, depth),
            '#' => self.expression("u32", depth),
            '~' => {
                let other = self.any_type();
                self.expression(other, depth)
            }
            '?' => {
                let compared = self.any_type();
                let rules = if depth == 0 { &CONDITION_RULES[..3] } else { &CONDITION_RULES };
                self.expand(rules, compared, depth.saturating_sub(1))
            }
            '$' => self.statement(depth),
            'T' => ty.into(),
            other => other.into(),
        };
        rule.chars().map(fill).collect()
    }

    fn expression(&mut self, ty: &str, depth: u32) -> String {
        let is_float = FLOATS.contains(&ty);
        if depth > 0 {
            return self.expand(
                if is_float { &FLOAT_RULES } else { &INTEGER_RULES },
                ty,
                depth - 1,
            );
        }
        let variable = self.below(VARIABLES.len());
        match self.below(6) {
            0 if is_float => format!("{}.{}{ty}", self.below(9), self.below(100)),
            0 => format!("{}{ty}", self.below(128)),
            _ if self.types[variable] == ty => VARIABLES[variable].into(),
            _ => format!("({} as {ty})", VARIABLES[variable]),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        if depth > 0 && self.below(3) > 0 {
            return self.expand(&STATEMENT_RULES, "", depth - 1);
        }
        // Mixing a result in keeps the earlier ones visible.
        let variable = self.below(VARIABLES.len());
        let operator = if variable < FLOAT_VARIABLES { "+=" } else { "^=" };
        format!("{} {operator} {};", VARIABLES[variable], self.expression(self.types[variable], 2))
    }
}

/// The program of this `seed`, as a call of the macro `program!`.
pub fn program(seed: u64) -> String {
    let mut writer = Writer { rng: Xoshiro256PlusPlus::seed_from_u64(seed), types: ["f32"; 6] };
    writer.types[1] = "f64";
    for variable in FLOAT_VARIABLES..VARIABLES.len() {
        writer.types[variable] = writer.pick(&INTEGERS);
    }
    let variables = VARIABLES.iter().zip(writer.types).map(|(name, ty)| format!("{name}: {ty}"));
    let variables = variables.collect::<Vec<_>>().join(", ");
    let body: String = (0..8).map(|_| format!("    {}\n", writer.statement(2))).collect();
    format!("program! {{ seed_{seed}({variables})\n{body}}}\n")
}
