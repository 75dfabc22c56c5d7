//! A whole `#[target]` function, its serial twin, and the code that calls either.

use super::grammar::{Grammar, Type};

/// What an array starts with.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    Any,
    /// Small whole numbers, to which sums add without rounding or overflow.
    Small,
}

struct Array {
    name: String,
    is_written: bool,
    ty: Type,
    /// Its length, in the names of `twins::Shape`.
    len: &'static str,
    contents: Contents,
}

/// A function that is being written. Its sizes are `n` and `m`, its step `k`, and its offset `s`.
pub struct Function {
    pub grammar: Grammar,
    /// Whether its work grows with `m`.
    pub uses_width: bool,
    /// How slow an iteration is, against the simplest.
    cost: usize,
    arrays: Vec<Array>,
    /// The variables that it returns the digests of, each with its declaration.
    results: Vec<(String, String)>,
}

/// `source`, without its attributes.
fn serial(source: &str) -> String {
    let mut pieces = source.split("#[");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        let mut open = 1;
        let closes = |c| {
            open += i32::from(c == '[') - i32::from(c == ']');
            open == 0
        };
        text + piece.split_once(closes).expect("attributes are closed").1
    })
}

impl Function {
    pub fn costs_at_least(&mut self, cost: usize) {
        self.cost = self.cost.max(cost);
    }

    /// The name of a new parameter.
    pub fn array(
        &mut self,
        is_written: bool,
        ty: Type,
        len: &'static str,
        contents: Contents,
    ) -> String {
        let name = self.grammar.name(if is_written { "out" } else { "a" });
        self.arrays.push(Array { name: name.clone(), is_written, ty, len, contents });
        name
    }

    /// The name of a new variable, which is part of the result.
    pub fn result(&mut self, ty: &str, initial: &str) -> String {
        let name = self.grammar.name("r");
        self.results.push((name.clone(), format!("let mut {name}: {ty} = {initial};")));
        name
    }

    /// One kernel or two, perhaps with host code between them and a loop around.
    fn steps(&mut self, nowait: bool) -> Vec<String> {
        if self.grammar.percent(25) {
            return vec![self.elementwise_kernel()];
        }
        let mut steps = vec![self.kernel(None)];
        if self.grammar.percent(20) {
            let written = Vec::from_iter(self.arrays.iter().filter(|array| array.is_written));
            let Array { name, ty, contents, .. } = self.grammar.pick(&written);
            let earlier = (format!("{name}[(i * 7 + 1) % {name}.len()]"), *ty);
            let between = [
                format!("{name}[0] = {ty}::from_word({name}[{name}.len() / 2].digest());"),
                format!("{name}.reverse();"),
                format!("let _ = {name}[0];"),
            ];
            // Later sums into an array of small numbers must stay exact.
            let between = self.grammar.pick(&between[usize::from(*contents == Contents::Small)..]);
            steps.extend((!nowait && self.grammar.percent(60)).then_some(between));
            steps.push(self.kernel(Some(earlier)));
            if !nowait && self.grammar.percent(40) {
                steps.insert(0, "#[host] for _ in 0..2 {".into());
                steps.push("}".into());
            }
        }
        steps
    }

    /// The function that makes the arrays, calls one of the twins, and digests all that it wrote.
    fn caller(&mut self, nowait: bool) -> String {
        let (mut setup, mut loans, mut digests) = (String::new(), String::new(), String::new());
        let (mut plain, mut offloaded) = (String::new(), String::new());
        for (tag, Array { name, is_written, ty, len, contents }) in self.arrays.iter().enumerate() {
            let make = if *contents == Contents::Small { "small_numbers" } else { "elements" };
            let len = format!("p.length({tag}, {len}) + 1");
            setup += &format!("    let mut {name} = {make}::<{ty}>(p.seed + {tag}, {len});\n");
            // A slice that starts at element 1 is not aligned for wide accesses.
            let slice = format!("{name}[{}..]", self.grammar.below(2));
            let borrow = if *is_written { "&mut " } else { "&" };
            plain += &format!("{borrow}{slice}, ");
            if self.grammar.percent(25) {
                loans += &format!("let mut {name} = omp::target_data(&mut {slice}); ");
                offloaded += &format!("{borrow}{name}, ");
            } else {
                offloaded += &format!("{borrow}{slice}, ");
            }
            if *is_written {
                digests += &format!("{name}.digest_all(), ");
            }
        }
        let wait = if nowait { ".wait()" } else { "" };
        format!(
            "fn call(p: Shape, offload: bool) -> Vec<u64> {{
    let Shape {{ n, m, k, s, .. }} = p;
{setup}    let results = if offload {{
        {loans}let results = parallel({offloaded}n, m, k, s, p){wait};
        results
    }} else {{
        serial({plain}n, m, k, s, p)
    }};
    [&results[..], &[{digests}]].concat()
}}"
        )
    }
}

/// The twins of this `seed`, as an expression of type `twins::Twins`.
pub fn twins(seed: u64) -> String {
    let (grammar, arrays, results) = (Grammar::new(seed), Vec::new(), Vec::new());
    let mut function = Function { grammar, uses_width: false, cost: 1, arrays, results };
    let nowait = function.grammar.percent(20);
    let steps = function.steps(nowait);

    let parameter = |Array { name, is_written, ty, .. }: &Array| {
        format!("{name}: &{}[{ty}], ", if *is_written { "mut " } else { "" })
    };
    let parameters = String::from_iter(function.arrays.iter().map(parameter));
    let (names, declarations): (Vec<_>, Vec<_>) = function.results.iter().cloned().unzip();
    let digests = String::from_iter(names.iter().map(|name| format!("{name}.digest(), ")));
    let (count, body) = (names.len(), [declarations, steps].concat().join("\n    "));
    let definition = format!(
        "({parameters}n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; {count}] {{
    let pitch = m + 1;
    {body}
    [{digests}]
}}"
    );
    let (clause, caller) = (if nowait { "(nowait)" } else { "" }, function.caller(nowait));
    let Function { cost, uses_width, .. } = function;
    format!(
        "{{\n#[target{clause}]\nfn parallel{definition}\nfn serial{}\n{caller}
Twins {{ seed: {seed}, cost: {cost}, uses_width: {uses_width}, call }}\n}}",
        serial(&definition)
    )
}
