//! The statements in a kernel: control flow, inner parallel loops, and writes to its own part.

use super::effects::rename;
use super::function::Function;
use super::grammar::{FLOATS, INTEGERS, Operand, Type};

/// Memory that only this iteration uses.
#[derive(Clone)]
pub enum Part {
    /// One element.
    Element(Operand),
    /// A slice that the loop's iterator gives.
    Chunk(Operand),
    /// `len` elements: `element` is the one numbered `{}`, and `slice` is all, if they are adjacent.
    Row { ty: Type, len: String, element: String, slice: Option<String>, array: String },
}

/// What the statements at one place may use.
#[derive(Clone, Default)]
pub struct Scope {
    pub operands: Vec<Operand>,
    pub variables: Vec<Operand>,
    pub parts: Vec<Part>,
    /// The templates of the kernel's updates of shared variables.
    pub effects: Vec<String>,
    /// The `#[shared]` arrays: name, type and length.
    pub shared: Vec<(String, Type, usize)>,
    /// What `omp::level()` is here.
    pub level: u32,
    /// How many inner loops are around.
    pub inner_loops: u32,
    /// The chance, in percent, that a statement is an inner parallel loop.
    pub nesting: usize,
    pub may_continue: bool,
}

/// Each `$` is a block, and `v` is a new variable.
const CONTROL_FLOW: &[&str] = &[
    "if @if { $ }",
    "if @if { $ } else { $ }",
    "match @word % 4 { 0 => { $ } 1 | 2 => { $ } _ => {} }",
    "for v in 0..@u8 % 4 { $ if @if { break; } }",
    "for v in 0..@u8 % 4 { if @if { continue; } $ }",
    "{ let mut v = @u16; while v > 0 { v >>= 6; $ } }",
];

const SLICE_OPERATIONS: &[&str] = &[
    "row.fill(@);",
    "row.reverse();",
    "if !row.is_empty() { let q = @word as usize % row.len(); row.rotate_left(q); }",
    "if row.len() > 2 { row.copy_within(1.., 0); }",
    "if row.len() > 2 { let end = row.len() - 2; row.copy_within(..end, 2); }",
    "stir_halves(row, @word);",
    "let half = row.len() / 2; let (l, r) = row.split_at_mut(half); l.swap_with_slice(&mut r[..half]);",
    "let mut e = @word; for x in row.iter_mut() { e = mix(e ^ x.digest()); *x = @T::from_word(e); }",
    "let new = [@, @, @]; let end = row.len().min(3); row[..end].copy_from_slice(&new[..end]);",
];

/// It takes long to compile, and so is rare. Elements of one digest are alike.
const SORT: &str = "let end = row.len().min(70); row[..end].sort_unstable_by_key(|x| x.digest());";

/// How an inner loop gives a result `v`: its declaration, a clause, its update, and what follows.
const INNER_RESULTS: &[[&str; 4]] = &[
    ["let mut v: @T = 1;", "reduction(+: v)", "v = v.wrapping_add(@);", ""],
    ["let mut v: @T = 1;", "reduction(max: v)", "v = v.max(@);", ""],
    ["let mut v: @T = 1;", "reduction(^: v)", "v ^= @;", ""],
    ["let mut v: @T = 1;", "lastprivate(v)", "v = @;", ""],
    // A team's threads could do these two only on a `#[shared]` variable.
    ["let mut v = 1u32;", "", "#[atomic] v ^= @u32;", "let v = v as @T;"],
    ["let mut v: [@T; 4] = [1; 4];", "reduction(^: v)", "v[{} % 4] ^= @;", "let v = v[0] ^ !v[3];"],
];
const TEAM_RESULTS: usize = 4;

impl Function {
    fn fill(&mut self, template: &str, ty: Type, scope: &Scope) -> String {
        let depth = if template.matches('@').count() > 2 { 1 } else { self.grammar.pick(&[1, 2]) };
        self.grammar.fill(template, ty, &scope.operands, depth)
    }

    /// An update of a shared variable, from its `template`.
    pub fn update(&mut self, template: &str, scope: &Scope) -> String {
        self.fill(template, "u64", scope)
    }

    pub fn block(&mut self, scope: &mut Scope, depth: u32, count: usize) -> String {
        Vec::from_iter((0..count).map(|_| self.statement(scope, depth))).join(" ")
    }

    fn statement(&mut self, scope: &mut Scope, depth: u32) -> String {
        if depth > 0 && scope.level < 3 && self.grammar.percent(scope.nesting) {
            return self.inner_loop(scope, depth, None);
        }
        match self.grammar.below(100) {
            0..18 => self.variable(scope),
            18..26 if !scope.variables.is_empty() => {
                let (name, ty) = self.grammar.pick(&scope.variables);
                self.fill(&format!("{name} = @;"), ty, scope)
            }
            26..31 => self.local_array(scope),
            31..34 => self.fill(r#"assert!(i != p.fatal || @if, "fatal");"#, "u64", scope),
            34..38 if scope.may_continue => self.fill("if @if { continue; }", "u64", scope),
            38..64 if depth > 0 => self.control_flow(scope, depth),
            64..82 if !scope.parts.is_empty() => {
                let part = self.grammar.pick(&scope.parts);
                self.write(&part, scope, depth)
            }
            _ if scope.effects.is_empty() => self.variable(scope),
            _ => {
                let template = self.grammar.pick(&scope.effects);
                self.update(&template, scope)
            }
        }
    }

    fn variable(&mut self, scope: &mut Scope) -> String {
        let (name, ty) = (self.grammar.name("v"), self.grammar.number());
        let text = self.fill(&format!("let mut {name} = @;"), ty, scope);
        scope.variables.push((name.clone(), ty));
        scope.operands.push((name, ty));
        text
    }

    fn local_array(&mut self, scope: &mut Scope) -> String {
        let (name, ty) = (self.grammar.name("v"), self.grammar.element());
        let len = self.grammar.pick(&[3, 8, 19]);
        let element = format!("v[@word as usize % {len}]");
        let template = format!("let mut v = [@; {len}]; {element} = @; let v = {element};");
        let text = self.fill(&rename(&template, &name), ty, scope);
        scope.operands.push((name, ty));
        text
    }

    fn control_flow(&mut self, scope: &Scope, depth: u32) -> String {
        let (rule, name) = (self.grammar.pick(CONTROL_FLOW), self.grammar.name("v"));
        let outline = self.fill(&rename(rule, &name), "u64", scope);
        let mut inside = scope.clone();
        if rule.starts_with("for") {
            inside.operands.push((name, "u8"));
        }
        let mut pieces = outline.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let count = 1 + self.grammar.below(2);
            text += &(self.block(&mut inside.clone(), depth - 1, count) + piece);
        }
        text
    }

    fn store(&mut self, place: &str, ty: Type, scope: &Scope) -> String {
        let template = match self.grammar.below(10) {
            0..6 => "v = @;",
            6 => "{ let e = @word; stir(&mut v, e); }",
            7 | 8 if INTEGERS.contains(&ty) => "v ^= @;",
            7 | 8 if FLOATS.contains(&ty) => "v += @;",
            7 | 8 if ty == "Record" => "v.small ^= @i16;",
            7 | 8 if ty == "Facet" => "v.area = @f32;",
            _ => "v = @T::from_word(v.digest() ^ @word);",
        };
        self.fill(&rename(template, place), ty, scope)
    }

    fn change_slice(&mut self, slice: &str, ty: Type, scope: &Scope) -> String {
        let sorts = self.grammar.percent(8);
        let operation = if sorts { SORT } else { self.grammar.pick(SLICE_OPERATIONS) };
        self.fill(&format!("{{ let row = &mut {slice}; {operation} }}"), ty, scope)
    }

    /// A statement that writes `part`.
    pub fn write(&mut self, part: &Part, scope: &mut Scope, depth: u32) -> String {
        let (ty, len, element, slice, array) = match part {
            Part::Element((place, ty)) => return self.store(place, ty, scope),
            Part::Chunk((slice, ty)) => return self.change_slice(slice, ty, scope),
            Part::Row { ty, len, element, slice, array } => (ty, len, element, slice, array),
        };
        // What writes a `#[shared]` array does not read it.
        let mut scope = scope.clone();
        scope.operands.retain(|(operand, _)| !operand.starts_with(&format!("{array}[")));
        scope.shared.retain(|(name, ..)| name != array);
        if depth > 0 && scope.level < 2 && self.grammar.percent(3 * scope.nesting) {
            return self.inner_loop(&mut scope, depth, Some((len, element, ty)));
        }
        if let Some(slice) = slice.as_ref().filter(|_| self.grammar.percent(65)) {
            return self.change_slice(slice, ty, &scope);
        }
        let counter = self.grammar.name("j");
        scope.operands.push((counter.clone(), "usize"));
        let store = self.store(&element.replace("{}", &counter), ty, &scope);
        format!("for {counter} in 0..{len} {{ {store} }}")
    }

    /// A `#[parallel]` loop inside a kernel, which may write a `row`: its length, element and type.
    pub fn inner_loop(
        &mut self,
        scope: &mut Scope,
        depth: u32,
        row: Option<(&str, &str, Type)>,
    ) -> String {
        let bounds = match scope.inner_loops {
            0 => ["m", "k", "(@u8 as usize % 40)"].as_slice(),
            _ => &["k", "(@u8 as usize % 6)"],
        };
        let bound = row.map_or(self.grammar.pick(bounds), |(len, ..)| len);
        self.uses_width |= bound == "m";
        self.costs_at_least(if scope.inner_loops == 0 && bound == "m" { 6 } else { 60 });
        let range = self.grammar.pick(&["0..v", "0..v", "(0..v).rev()", "(0..v).step_by(k)"]);
        let range = self.grammar.fill(&rename(range, bound), "u8", &scope.operands, 0);

        let counter = self.grammar.name("j");
        let mut inside = Scope {
            variables: Vec::new(),
            parts: Vec::new(),
            level: scope.level + 1,
            inner_loops: scope.inner_loops + 1,
            may_continue: false,
            ..scope.clone()
        };
        for (name, ty, len) in &scope.shared {
            inside.operands.push((format!("{name}[({counter} * 3 + 1) % {len}]"), ty));
        }
        inside.operands.push((counter.clone(), "usize"));
        let count = self.grammar.below(3);
        let mut body = self.block(&mut inside, depth - 1, count);
        if let Some((_, element, ty)) = row {
            body += &self.store(&element.replace("{}", &counter), ty, &inside);
        }

        let (mut clauses, mut before, mut after) = (Vec::new(), String::new(), String::new());
        clauses.extend(self.schedule());
        // Several results together make words of odd sizes.
        for _ in 0..self.grammar.pick(if row.is_some() { &[0, 0, 1] } else { &[1, 1, 2, 3] }) {
            let usable = if scope.level == 0 { TEAM_RESULTS } else { INNER_RESULTS.len() };
            let (name, narrow) = (self.grammar.name("v"), self.grammar.pick(&[4, INTEGERS.len()]));
            let ty = self.grammar.pick(&INTEGERS[..narrow]);
            let [declaration, clause, update, end] = (self.grammar.pick(&INNER_RESULTS[..usable]))
                .map(|text| self.fill(&rename(text, &name).replace("{}", &counter), ty, &inside));
            (before, body, after) = (before + &declaration, body + &update, after + &end);
            clauses.extend(Some(clause).filter(|clause| !clause.is_empty()));
            scope.operands.push((name, ty));
        }
        let clauses = clauses.join(", ");
        format!("{before} #[parallel({clauses})] for {counter} in {range} {{ {body} }} {after}")
    }
}
