//! The ways in which iterations write to what they share. None depends on their order: float sums
//! are of small integers, and all `relaxed` stores to one element store the same.

use super::function::{Contents, Function};
use super::grammar::{FLOATS, INTEGERS};

/// An operator, an initial value and an update of `v`, for any integer type.
const INTEGER_REDUCTIONS: &[(&str, &str, &str)] = &[
    ("+", "5", "v = v.wrapping_add(@);"),
    ("*", "3", "v = v.wrapping_mul(@ | 1);"),
    ("^", "5", "v ^= @;"),
    ("|", "4", "v |= @;"),
    ("&", "!4", "v &= @;"),
    ("min", "100", "v = v.min(@);"),
    ("max", "3", "{ let e = @; if e > v { v = e; } }"),
];

/// The same, with the type in front.
const OTHER_REDUCTIONS: &[(&str, (&str, &str, &str))] = &[
    ("f64", ("+", "2.0", "v += @i16 as f64;")),
    ("f64", ("min", "f64::NAN", "v = v.min(@ + 0.0);")),
    ("f32", ("max", "-1.0", "v = v.max(@ + 0.0);")),
    ("i64", ("+", "1 << 40", "v -= @u8 as i64;")),
    ("bool", ("&&", "true", "v &= mix(@word) % 3000 != 0;")),
    ("bool", ("||", "false", "v = v || mix(@word) % 3000 == 0;")),
    ("Tally", ("merge", "(1, 2, [3; 3])", "v = merge(v, (@u8, @word, [@u16; 3]));")),
];

/// `template`, with `name` for the variable `v`.
pub fn rename(template: &str, name: &str) -> String {
    let words = template.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
    let rename = |word: &str| match word.strip_prefix('v') {
        Some(rest) if !rest.starts_with(char::is_alphanumeric) => format!("{name}{rest}"),
        _ => word.into(),
    };
    words.map(rename).collect()
}

/// `template`, with its own holes tied to the type `ty`.
fn typed(template: &str, ty: &str) -> String {
    [" ", ")", ";"].iter().fold(template.into(), |text: String, after| {
        text.replace(&format!("@{after}"), &format!("@{ty}{after}"))
    })
}

impl Function {
    /// A new shared variable. Adds the clause that it needs, and gives the template of its update.
    pub fn effect(&mut self, clauses: &mut Vec<String>) -> String {
        match self.grammar.below(11) {
            0..4 => self.scalar_reduction(clauses),
            4..6 => self.scattered_update(Some(clauses)),
            6..8 => self.scattered_update(None),
            8 => self.atomic_scalar(),
            9 => self.critical_section(),
            _ => self.relaxed_store(clauses),
        }
    }

    fn scalar_reduction(&mut self, clauses: &mut Vec<String>) -> String {
        let (ty, (operator, initial, update)) = match self.grammar.percent(55) {
            true => (self.grammar.pick(INTEGERS), self.grammar.pick(INTEGER_REDUCTIONS)),
            false => self.grammar.pick(OTHER_REDUCTIONS),
        };
        let name = self.result(ty, initial);
        let identity = if operator == "merge" { " = (0, 0, [0; 3])" } else { "" };
        clauses.push(format!("reduction({operator}: {name}{identity})"));
        typed(&rename(update, &name), ty)
    }

    /// An update of a random element: in a reduction if there are `clauses`, or else atomic.
    fn scattered_update(&mut self, clauses: Option<&mut Vec<String>>) -> String {
        let ty = self.grammar.number();
        let is_float = FLOATS.contains(&ty);
        let operators = ["+", "min", "max", "^", "|", "&"];
        let operator = self.grammar.pick(&operators[..if is_float { 3 } else { 6 }]);
        let is_wide = ty.ends_with("64") || ty.ends_with("128");
        let (value, update) = match operator {
            "min" | "max" if is_float => ("@ + 0.0", format!("v[q] = v[q].{operator}(e)")),
            "min" | "max" => ("@ ", format!("v[q] = v[q].{operator}(e)")),
            "+" if is_float || is_wide => ("(@word % 2) as _", "v[q] += e".into()),
            "+" if clauses.is_some() => ("@ ", "v[q] = v[q].wrapping_add(e)".into()),
            "+" => ("@ ", "v[q] = v[q].max(e)".into()),
            _ => ("@ ", format!("v[q] {operator}= e")),
        };
        let contents = if is_float || operator == "+" { Contents::Small } else { Contents::Any };
        let name = self.array(true, ty, "p.bins", contents);
        self.costs_at_least(if ty.ends_with("128") { 40 } else { 8 });
        let attribute = clauses.map_or("#[atomic] ", |clauses| {
            clauses.push(format!("reduction({operator}: {name})"));
            ""
        });
        let bins = self.grammar.pick(&["v.len()", "p.bins"]);
        let index = format!("let q = mix(@word) as usize % {bins};");
        let template = format!("{{ {index} let e: {ty} = {value}; {attribute}{update}; }}");
        typed(&rename(&template, &name), ty)
    }

    fn atomic_scalar(&mut self) -> String {
        let ty = self.grammar.pick(&INTEGERS[..8]);
        self.costs_at_least(8);
        format!("{{ #[atomic] {} ^= @{ty}; }}", self.result(ty, "9"))
    }

    fn critical_section(&mut self) -> String {
        self.costs_at_least(40);
        let name = self.result("Tally", "(0, 0, [0; 3])");
        let lock = if self.grammar.percent(50) { format!("(lock_{name})") } else { String::new() };
        let panic =
            if self.grammar.percent(30) { r#"assert!(i != p.fatal, "fatal");"# } else { "" };
        let update = "v.1 = v.1.wrapping_add(e); if e % 3 == 0 { v.2[e as usize / 3 % 3] ^= 1; }";
        format!("{{ let e = @word; #[critical{lock}] {{ {} {panic} }} }}", rename(update, &name))
    }

    fn relaxed_store(&mut self, clauses: &mut Vec<String>) -> String {
        let ty = self.grammar.pick(&["u8", "i16", "f32", "u64", "Niche", "bool"]);
        let name = self.array(true, ty, "p.bins", Contents::Any);
        clauses.push(format!("relaxed({name})"));
        let value = format!("{ty}::from_word(mix(q as u64))");
        format!("{{ let q = mix(@word) as usize % p.bins; {name}[q] = {value}; }}")
    }
}
