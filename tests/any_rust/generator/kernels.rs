//! The outermost loops: what they run over, which part each iteration owns, and their clauses.

use super::batches::FAMILIES;
use super::function::{Contents, Function};
use super::grammar::Operand;
use super::statements::{Part, Scope};

const SCHEDULES: &[&str] = &[
    "static",
    "static, p.chunk",
    "dynamic",
    "dynamic, p.chunk",
    "guided",
    "guided, p.chunk",
    "auto",
];

const THREADS: &[&str] = &[
    "num_threads(p.threads)",
    "num_threads(p.threads)",
    "thread_limit(p.threads)",
    "num_threads(1)",
    "num_threads(32)",
    "num_threads(48)",
    "num_threads(128)",
    "num_threads(512)",
];

/// Ranges within `0..v`.
const RANGES: &[&str] =
    &["0..v", "0..v", "0..v", "1..v", "s..v", "(0..v).rev()", "(s..v).step_by(k)"];

/// Headers that give the counter `i` in other ways.
const HEADERS: &[&str] = &[
    "for i in (0..n).step_by(k).rev() {",
    "for i in (0..n).skip(s).take(n / 2) {",
    "for counter in -3..n as i32 - 3 { let i = (counter + 3) as usize;",
    "for counter in -3..n as i64 - 3 { let i = (counter + 3) as usize;",
    "for counter in 1..=n as u32 { let i = counter as usize - 1;",
    "for counter in 1..=n as u128 { let i = counter as usize - 1;",
];

const INDICES: &[&str] =
    &["i", "i", "i", "i + s", "i * k + s", "2 * i + 1", "n - 1 - i", "n + s - i", "i + n / 2"];

const PLANE_INDICES: &[&str] = &[
    "i * m + x",
    "i * m + x",
    "x * n + i",
    "i * pitch + x + 1",
    "(n - 1 - i) * m + x",
    "(i * m + x) * 2",
];

const BLOCK_INDICES: &[&str] =
    &["(z * n + i) * m + x", "(i * m + x) * k + z", "z * n * m + x * n + i"];

const ADAPTORS: &[&str] = &[".rev()", ".skip(s)", ".take(n / 2 + s)", ".step_by(k)"];

/// A loop as far as its body.
#[derive(Default)]
struct Kernel {
    header: String,
    clauses: Vec<String>,
    scope: Scope,
}

impl Function {
    /// Perhaps a `schedule` clause.
    pub fn schedule(&mut self) -> Option<String> {
        self.grammar.percent(30).then(|| format!("schedule({})", self.grammar.pick(SCHEDULES)))
    }

    fn range(&mut self, end: &str) -> String {
        super::effects::rename(self.grammar.pick(RANGES), end)
    }

    /// An array that the kernel reads at some of these `indices`, or anywhere.
    fn input(&mut self, scope: &mut Scope, len: &'static str, indices: &[&str]) {
        let ty = self.grammar.element();
        let name = self.array(false, ty, len, Contents::Any);
        for _ in 0..1 + self.grammar.below(2) {
            let index = match self.grammar.below(8) {
                0 => format!("mix(i as u64 ^ p.seed) as usize % {name}.len()"),
                1 => "i.saturating_sub(1)".into(),
                _ => self.grammar.pick(indices).into(),
            };
            scope.operands.push((format!("{name}[{index}]"), ty));
        }
    }

    /// An array of which each iteration owns the element at one of these `indices`.
    fn output(&mut self, scope: &mut Scope, len: &'static str, indices: &[&str]) {
        let ty = self.grammar.element();
        let name = self.array(true, ty, len, Contents::Any);
        scope.parts.push(Part::Element((format!("{name}[{}]", self.grammar.pick(indices)), ty)));
    }

    /// An array of which each iteration owns a row or a column.
    fn rows(&mut self, scope: &mut Scope) {
        self.uses_width = true;
        let ty = self.grammar.element();
        let array = self.array(true, ty, "(n + 1) * (m + 1) + 8", Contents::Any);
        let start = self.grammar.pick(&["i * m", "i * m", "s + i * m", "i * pitch"]);
        let adjacent = format!("{array}[{start} + {{}}]");
        let (element, slice) = match self.grammar.below(4) {
            0 => (format!("{array}[{{}} * n + i]"), None),
            1 => (adjacent, Some(format!("{array}[{start}..][..m]"))),
            _ => (adjacent, Some(format!("{array}[{start}..{start} + m]"))),
        };
        scope.parts.push(Part::Row { ty, len: "m".into(), element, slice, array });
    }

    fn over_a_range(&mut self, kernel: &mut Kernel, with_rows: bool) {
        const LEN: &str = "n * k.max(2) + 16";
        kernel.header = match self.grammar.percent(65) {
            true => format!("for i in {} {{", self.range("n")),
            false => self.grammar.pick(HEADERS).into(),
        };
        for _ in 0..self.grammar.pick(&[1, 1, 2]) {
            self.input(&mut kernel.scope, LEN, INDICES);
            if with_rows && self.grammar.percent(60) {
                self.rows(&mut kernel.scope);
            } else {
                self.output(&mut kernel.scope, LEN, INDICES);
            }
        }
    }

    fn over_a_grid(&mut self, kernel: &mut Kernel) {
        const LEN: &str = "(n + 1) * (m + 2) * 4";
        self.uses_width = true;
        self.costs_at_least(4);
        kernel.header = format!("for i in {} {{ for x in {} {{", self.range("n"), self.range("m"));
        kernel.scope.operands.push(("x".into(), "usize"));
        let is_block = self.grammar.percent(30);
        if is_block {
            kernel.header.insert_str(0, "for z in 0..k { ");
            kernel.scope.operands.push(("z".into(), "usize"));
        }
        kernel.clauses.push(format!("collapse({})", if is_block { 3 } else { 2 }));
        let indices = if is_block { BLOCK_INDICES } else { PLANE_INDICES };
        self.input(&mut kernel.scope, LEN, &[indices, &["x", "(i + 1) * m + x + 1"]].concat());
        self.output(&mut kernel.scope, LEN, indices);
    }

    fn adapted(&mut self, iterator: String) -> String {
        let count = self.grammar.pick(&[0, 0, 0, 1, 1, 2]);
        (0..count).fold(iterator, |text, _| text + self.grammar.pick(ADAPTORS))
    }

    /// An iterator over a new array, and the name of its item.
    fn iterator(&mut self, scope: &mut Scope, is_written: bool) -> (String, String) {
        let (ty, item) = (self.grammar.element(), self.grammar.name("x"));
        let in_pieces = self.grammar.percent(30);
        let len = if in_pieces { "n * k + s + 1" } else { self.grammar.pick(&["n + 6", "n + 9"]) };
        let array = self.array(is_written, ty, len, Contents::Any);
        let method = match (is_written, in_pieces) {
            (true, true) => {
                scope.parts.push(Part::Chunk((format!("{item}[..]"), ty)));
                self.grammar.pick(&["chunks_mut(k)", "chunks_exact_mut(k)"])
            }
            (true, false) => {
                scope.parts.push(Part::Element((format!("(*{item})"), ty)));
                "iter_mut()"
            }
            (false, true) => {
                let ends = ["0".into(), format!("{item}.len() - 1")];
                scope.operands.extend(ends.map(|end| (format!("{item}[{end}]"), ty)));
                self.grammar.pick(&["chunks(k)", "chunks_exact(k)", "windows(k)"])
            }
            (false, false) => {
                let (operand, method) =
                    self.grammar.pick(&[("(*v)", "iter()"), ("v", "iter().copied()")]);
                scope.operands.push((operand.replace('v', &item), ty));
                method
            }
        };
        let part = self.grammar.pick(&["", "", "[s.min(1)..]"]);
        (self.adapted(format!("{array}{part}.{method}")), item)
    }

    fn over_iterators(&mut self, kernel: &mut Kernel) {
        let (mut iterator, mut pattern) = self.iterator(&mut kernel.scope, true);
        for _ in 0..self.grammar.pick(&[0, 1, 1, 2]) {
            let is_written = self.grammar.percent(25);
            let (other, item) = self.iterator(&mut kernel.scope, is_written);
            iterator = self.adapted(format!("{iterator}.zip({other})"));
            pattern = format!("({pattern}, {item})");
        }
        let iterator = self.adapted(iterator + ".enumerate()");
        kernel.header = format!("for (i, {pattern}) in {iterator} {{");
        if self.grammar.percent(30) {
            self.input(&mut kernel.scope, "n * k + 20", &["i", "i + s"]);
            self.output(&mut kernel.scope, "n * k + 20", &["i", "i + 1"]);
        }
    }

    /// Declares and fills a team's `#[shared]` array.
    fn shared_array(&mut self, scope: &mut Scope) -> String {
        let (array, ty) = (self.grammar.name("shared"), self.grammar.element());
        let len = self.grammar.pick(&[1, 5, 32, 100]);
        let declaration = format!("#[shared] let mut {array} = [@; {len}];");
        let declaration = self.grammar.fill(&declaration, ty, &scope.operands, 1);
        let (element, slice) = (format!("{array}[{{}}]"), Some(format!("{array}[..]")));
        let part = Part::Row { ty, len: len.to_string(), element, slice, array: array.clone() };
        let filling = self.write(&part, scope, 1);
        scope.parts.push(part);
        scope.operands.push((format!("{array}[(i * 3 + 1) % {len}]"), ty));
        scope.shared.push((array, ty, len));
        declaration + &filling
    }

    /// A kernel that mixes the constructs. It may read what `earlier` kernels wrote.
    pub fn kernel(&mut self, earlier: Option<Operand>) -> String {
        let mut kernel = Kernel::default();
        kernel.scope.operands = vec![("p.seed".into(), "u64"), ("i".into(), "usize")];
        kernel.scope.operands.extend(earlier);
        let form =
            self.grammar.pick(&["range", "range", "grid", "zip", "zip", "teams", "teams", "nest"]);
        let nests = matches!(form, "teams" | "nest");
        let is_simple = !nests && self.grammar.percent(55);
        match form {
            "grid" => self.over_a_grid(&mut kernel),
            "zip" => self.over_iterators(&mut kernel),
            _ => self.over_a_range(&mut kernel, !is_simple),
        }
        let Kernel { header, mut clauses, mut scope } = kernel;
        let effects = self.grammar.pick(if is_simple { &[0, 0, 1] } else { &[0, 1, 1, 2, 3] });
        scope.effects = (0..effects).map(|_| self.effect(&mut clauses)).collect();
        (scope.level, scope.nesting) = (u32::from(form != "teams"), if nests { 22 } else { 0 });
        let keeps_last = self.grammar.percent(15);
        scope.may_continue = !keeps_last;

        let (own, mut lines) = (scope.parts.clone(), Vec::new());
        if form == "teams" {
            self.costs_at_least(10);
            lines.extend((0..self.grammar.below(3)).map(|_| self.shared_array(&mut scope)));
        }
        let (depth, count) =
            if is_simple { (0, self.grammar.below(2)) } else { (2, 1 + self.grammar.below(3)) };
        lines.extend((0..count).map(|_| self.block(&mut scope, depth, 1)));
        if nests {
            lines.push(self.inner_loop(&mut scope, 1, None));
        }
        lines.extend(scope.effects.iter().map(|template| self.update(template, &scope)));
        lines.extend(own.iter().map(|part| self.write(part, &mut scope, depth.min(1))));
        if keeps_last {
            let ty = self.grammar.element();
            let name = self.result(ty, &format!("{ty}::from_word(1)"));
            lines.push(self.update(&format!("{name} = @{ty};"), &scope));
            clauses.push(format!("lastprivate({name})"));
        }

        if !is_simple {
            self.costs_at_least(20);
            clauses.extend(self.schedule());
            let chance = if form == "teams" { 50 } else { 20 };
            clauses.extend(self.grammar.percent(chance).then(|| self.grammar.pick(THREADS).into()));
            clauses.extend(self.grammar.percent(20).then(|| "num_teams(p.teams)".into()));
        }
        let attribute = if form == "teams" { "teams" } else { "parallel" };
        let (clauses, body) = (clauses.join(", "), lines.join("\n        "));
        let end = "}".repeat(header.matches('{').count());
        format!("#[{attribute}({clauses})]\n    {header}\n        {body}\n    {end}")
    }

    /// One assignment to each element, mostly of narrow types. Such loops are tiled, and their
    /// accesses widened.
    pub fn elementwise_kernel(&mut self) -> String {
        self.grammar.calls = false;
        self.grammar.numbers = self.grammar.pick(&FAMILIES[..4]).to_vec();
        let mut operands = Vec::new();
        for _ in 0..2 {
            let ty = self.grammar.number();
            let name = self.array(false, ty, "n + 9", Contents::Any);
            let index = self.grammar.pick(&["i", "i", "i", "i + 1", "i + s"]);
            operands.push((format!("{name}[{index}]"), ty));
        }
        let ty = self.grammar.element();
        let place = format!("{}[i]", self.array(true, ty, "n + 9", Contents::Any));
        operands.extend(self.grammar.percent(30).then(|| (place.clone(), ty)));
        let (start, depth) = (self.grammar.pick(&["0", "0", "s"]), self.grammar.pick(&[2, 3]));
        let value = self.grammar.expression(ty, &operands, depth);
        format!("for i in {start}..n {{ {place} = {value}; }}")
    }
}
