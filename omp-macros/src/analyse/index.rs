//! Reads an index as a [`Formula`].

use std::rc::Rc;

use syn::{BinOp, Expr, Ident, Lit, RangeLimits, Type, UnOp};

use super::formula::{Formula, Leaf, SerialRange};
use crate::parse::header::{Loop, SourceKind};
use crate::syntax::chain::Chain;
use crate::syntax::expr::is_compound;
use crate::syntax::expr::{bare, is_integer, name_of, text};
use crate::syntax::macros;
use crate::syntax::scope::{Declaration, Role, Scope, simple};
use crate::syntax::search::expressions;

/// An index, or one subscript of a list.
#[derive(Clone)]
pub struct Index {
    /// Its value, or a range's start, in terms of the parallel loop's counters alone.
    pub formula: Formula,
    /// Whether the formula surely has that value.
    pub is_exact: bool,
    /// The same with the serial loops' counters and the user's helpers.
    pub detail: Formula,
    pub is_range: bool,
    /// In detail, a range's last index, if it has an end.
    pub last: Option<Formula>,
}

/// Following `let`s can double a formula at each step, so it stops at this many parts.
const MOST_PARTS: usize = 200;

/// Methods of integers that surely give several arguments one result.
const NOT_AFFINE: &str = "min max clamp abs abs_diff unsigned_abs signum pow isqrt ilog2 ilog10 \
    div_ceil div_euclid rem_euclid next_multiple_of next_power_of_two saturating_sub \
    count_ones leading_zeros trailing_zeros floor ceil round";

/// Functions whose result depends on the thread that calls them.
const QUERIES: [&str; 5] = ["thread_num", "team_num", "num_threads", "num_teams", "level"];

/// Where an index stands.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub scope: &'a Scope,
    /// How many of the scope's variables are from outside the loop.
    pub outer: usize,
    pub header: &'a Loop,
}

struct IndexParser<'a> {
    at: Context<'a>,
    in_detail: bool,
    is_exact: bool,
    parts: usize,
}

impl<'a> Context<'a> {
    fn parser(self, in_detail: bool) -> IndexParser<'a> {
        IndexParser { at: self, in_detail, is_exact: true, parts: 0 }
    }

    /// `expr`, or if that is a name, the value of its `let`; and how many variables were in scope.
    fn definition(self, expr: &'a Expr, limit: usize) -> (&'a Expr, usize) {
        let variable = name_of(expr).and_then(|name| self.scope.find_before(name, limit));
        match variable.filter(|&at| at >= self.outer).map(|at| &self.scope.0[at].role) {
            Some(Role::Defined(value, before) | Role::Part(value, before)) if *before < limit => {
                self.definition(value, *before)
            }
            _ => (bare(expr), limit),
        }
    }

    fn index(self, expr: &Expr, limit: usize) -> Index {
        let (start, range) = match bare(expr) {
            Expr::Range(range) => (range.start.as_deref(), Some(range)),
            _ => (Some(expr), None),
        };
        let read = |parser: &mut IndexParser<'_>| {
            start.map_or(Formula::Number(0), |start| parser.read(start, limit))
        };
        let (mut plain, one) = (self.parser(false), Formula::Number(1));
        Index {
            formula: read(&mut plain),
            is_exact: plain.is_exact,
            detail: read(&mut self.parser(true)),
            is_range: range.is_some(),
            last: range.and_then(|range| Some(self.parser(true).end(range, limit)?.minus(one))),
        }
    }

    /// The indices that follow the place in `chain`, and whether they are the subscripts in one
    /// list, as in `a[[i, j]]` or `a[(i, j)]`.
    pub fn indices(self, chain: &'a Chain) -> (Vec<Index>, bool) {
        let all = self.scope.len();
        let first = chain.indices().next().map(|first| self.definition(first, all));
        let mut indices: Vec<Index> = match first {
            Some((
                Expr::Array(syn::ExprArray { elems, .. })
                | Expr::Tuple(syn::ExprTuple { elems, .. }),
                limit,
            )) => return (elems.iter().map(|index| self.index(index, limit)).collect(), true),
            Some((range @ Expr::Range(_), limit)) => {
                let rest = chain.indices().skip(1).map(|index| self.index(index, all));
                [self.index(range, limit)].into_iter().chain(rest).collect()
            }
            _ => chain.indices().map(|index| self.index(index, all)).collect(),
        };
        // `a[start..][within]` selects only what is within.
        if let [tail @ Index { is_range: true, last: None, .. }, within, ..] = &mut indices[..] {
            let (start, last) = (tail.detail.clone(), within.ends()[1].clone());
            tail.detail = start.clone().plus(within.detail.clone());
            tail.last = (!within.is_range || within.last.is_some()).then(|| start.plus(last));
        }
        (indices, false)
    }

    /// The start and the end of the loop's source `number`, if it takes all of such a range.
    pub fn range(self, number: usize) -> Option<[Formula; 2]> {
        let Expr::Range(range) = &self.header.sources[number].expr else { return None };
        let mut parser = self.parser(true);
        let ends = [parser.read(range.start.as_ref()?, self.outer), parser.end(range, self.outer)?];
        (self.header.takes_all_of(number) && ends.iter().all(Formula::is_fixed)).then_some(ends)
    }
}

impl Index {
    /// Whether it is one index that the counters decide.
    pub fn is_affine(&self) -> bool {
        !self.is_range && !self.formula.has_unknown()
    }

    /// In detail, the first and the last element that it selects.
    pub fn ends(&self) -> [&Formula; 2] {
        [&self.detail, self.last.as_ref().unwrap_or(&self.detail)]
    }
}

impl IndexParser<'_> {
    /// Reads `expr`, where the first `limit` variables were in scope.
    fn read(&mut self, expr: &Expr, limit: usize) -> Formula {
        self.parts += 1;
        match bare(expr) {
            _ if self.parts > MOST_PARTS => Formula::Unknown,
            Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => number
                .base10_parse::<u64>()
                .map_or(Formula::Unknown, |number| Formula::Number(number.into())),
            Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => {
                Formula::Negation(self.read(expr, limit).into())
            }
            Expr::Binary(binary) => {
                let (a, b) = (self.read(&binary.left, limit), self.read(&binary.right, limit));
                Formula::binary(binary.op, a, b, self.in_detail)
            }
            Expr::Cast(cast) => match (self.read(&cast.expr, limit), text(&cast.ty)) {
                (Formula::Leaf(Leaf::Value(place, None)), ty) if is_integer(&ty) => {
                    Formula::Leaf(Leaf::Value(place, Some(cast.ty.clone())))
                }
                (Formula::Leaf(Leaf::Constant(constant)), ty) if is_integer(&ty) => {
                    let ty = &cast.ty;
                    Formula::Leaf(Leaf::Constant(syn::parse_quote!((#constant as #ty))))
                }
                (inner, ty) if is_integer(&ty) || ty == "_" => {
                    self.is_exact &= matches!(inner, Formula::Counter(_)) && ty == "usize";
                    inner
                }
                // The type may be another name for an integer.
                (inner, ty) if self.in_detail && !ty.starts_with('f') => {
                    Formula::Computed(vec![inner])
                }
                _ => Formula::Unknown,
            },
            Expr::Call(call) if let Some(cast) = as_cast(call) => self.read(&cast, limit),
            Expr::MethodCall(call)
                if call.method == "len"
                    && call.args.is_empty()
                    && let Some(chain) = Chain::of(&call.receiver)
                    && chain.rest.is_empty()
                    && self.is_outer(&chain, limit) =>
            {
                Formula::Leaf(Leaf::Length(chain.place))
            }
            other => match self.name(other, limit) {
                Formula::Unknown if self.in_detail => self.computed(other, limit),
                known => known,
            },
        }
    }

    fn is_outer(&self, chain: &Chain, limit: usize) -> bool {
        self.at.scope.find_before(&chain.place.root, limit).is_some_and(|at| at < self.at.outer)
    }

    /// One past the last item of `range`.
    fn end(&mut self, range: &syn::ExprRange, limit: usize) -> Option<Formula> {
        let end = self.read(range.end.as_ref()?, limit);
        Some(match range.limits {
            RangeLimits::Closed(_) => end.plus(Formula::Number(1)),
            RangeLimits::HalfOpen(_) => end,
        })
    }

    fn name(&mut self, expr: &Expr, limit: usize) -> Formula {
        let chain = Chain::of(expr).filter(|chain| chain.projections().is_empty());
        let position =
            chain.as_ref().and_then(|chain| self.at.scope.find_before(&chain.place.root, limit));
        let (Some(chain), Some(position)) = (chain, position) else {
            let is_constant = |path: &syn::Path| {
                path.segments
                    .last()
                    .is_some_and(|last| last.ident.to_string().starts_with(char::is_uppercase))
            };
            return match expr {
                Expr::Path(path) if is_constant(&path.path) => {
                    Formula::Leaf(Leaf::Constant(expr.clone().into()))
                }
                _ => Formula::Unknown,
            };
        };
        let variable = &self.at.scope.0[position];
        match (&variable.role, &variable.declaration) {
            _ if position < self.at.outer => Formula::Leaf(Leaf::Value(chain.place, None)),
            _ if !chain.place.fields.is_empty() || chain.derefs() => Formula::Unknown,
            (Role::Defined(value, limit) | Role::Part(value, limit), _) => self.read(value, *limit),
            (&Role::Counter(source), _) => {
                self.is_exact &= matches!(self.at.header.sources[source].kind, SourceKind::Range);
                Formula::Counter(source)
            }
            (_, Some(declaration)) if self.in_detail => {
                self.declared(position, declaration).unwrap_or(Formula::Unknown)
            }
            _ => Formula::Unknown,
        }
    }

    /// The variable at `position`, which is not just a name for a value.
    fn declared(&mut self, position: usize, declaration: &Declaration) -> Option<Formula> {
        let (variable, limit) = (&self.at.scope.0[position], declaration.limit);
        if !declaration.is_loop {
            let only_steps = || only_steps(&variable.name, &self.at.header.body);
            let value = (!variable.mutable || only_steps())
                .then(|| self.read(&declaration.value, limit))?;
            // What a running index is at each use cannot be restated.
            let unknown = variable.mutable.then_some(Formula::Unknown);
            return Some(Formula::Computed([value].into_iter().chain(unknown).collect()));
        }
        simple(&declaration.pattern).filter(|_| !variable.mutable)?;
        let (mut iterable, mut step, mut is_reversed) = (bare(&declaration.value), None, false);
        while let Expr::MethodCall(call) = iterable {
            match (call.method.to_string().as_str(), call.args.first()) {
                ("rev", None) => is_reversed |= step.is_some(),
                ("step_by", Some(by)) if step.is_none() => step = Some(self.read(by, limit)),
                _ => return None,
            }
            iterable = bare(&call.receiver);
        }
        let Expr::Range(range) = iterable else { return None };
        let (start, mut end) = (self.read(range.start.as_ref()?, limit), self.end(range, limit)?);
        // Only the user's own range knows where such a loop ends, or where its steps fall.
        if end.has_unknown()
            || is_reversed
            || step.is_some() && !(start.is_steady() && end.is_steady())
        {
            end = Formula::Computed(Vec::new());
        }
        Some(Formula::Serial(Rc::new(SerialRange { variable: position, start, end, step })))
    }

    /// What is not arithmetic, but may well be affine.
    fn computed(&mut self, expr: &Expr, limit: usize) -> Formula {
        let mut all = |parts: &mut dyn Iterator<Item = &Expr>| {
            Formula::Computed(parts.map(|part| self.read(part, limit)).collect())
        };
        let if_steady =
            |formula: Formula| if formula.is_steady() { formula } else { Formula::Unknown };
        let is_listed = |list: &str, name: &Ident| list.split_whitespace().any(|word| name == word);
        match expr {
            Expr::Lit(_) | Expr::Path(_) if name_of(expr).is_none() => {
                Formula::Computed(Vec::new())
            }
            Expr::Call(call) => match bare(&call.func) {
                Expr::Path(path) if let Some(last) = path.path.segments.last() => match &last.ident
                {
                    name if QUERIES.iter().any(|query| name == query) => Formula::Unknown,
                    name if is_listed(NOT_AFFINE, name) => if_steady(all(&mut call.args.iter())),
                    name => {
                        let arguments = all(&mut call.args.iter());
                        Formula::Computed(
                            [arguments].into_iter().chain(self.words([name], limit)).collect(),
                        )
                    }
                },
                _ => all(&mut call.args.iter()),
            },
            Expr::MethodCall(call) => {
                let formula = all(&mut [&*call.receiver].into_iter().chain(&call.args));
                if is_listed(NOT_AFFINE, &call.method) { if_steady(formula) } else { formula }
            }
            Expr::Macro(call) => {
                Formula::Computed(self.words(&macros::names_in(call.mac.tokens.clone()), limit))
            }
            Expr::Closure(closure) => {
                let mut own = Scope::default();
                closure.inputs.iter().for_each(|input| own.declare(input, false));
                let mut words = macros::names_in(quote::ToTokens::to_token_stream(&closure.body));
                words.retain(|word| own.find(word).is_none());
                Formula::Computed(self.words(&words, limit))
            }
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. }) => all(&mut elems.iter()),
            Expr::Struct(literal) => all(&mut literal.fields.iter().map(|field| &field.expr)),
            Expr::Range(range) => all(&mut range.start.iter().chain(&range.end).map(|end| &**end)),
            Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, op: UnOp::Not(_), .. })
            | Expr::Field(syn::ExprField { base: expr, .. }) => all(&mut [&**expr].into_iter()),
            Expr::Index(index) => if_steady(all(&mut [&*index.expr, &*index.index].into_iter())),
            Expr::Block(block) => self.block(&block.block, limit),
            Expr::If(branch) if let Some((_, other)) = &branch.else_branch => {
                let condition = if_steady(self.read(&branch.cond, limit));
                let branches = [self.block(&branch.then_branch, limit), self.read(other, limit)];
                match condition {
                    Formula::Unknown => condition,
                    _ => Formula::Computed(branches.into()),
                }
            }
            _ => Formula::Unknown,
        }
    }

    fn block(&mut self, block: &syn::Block, limit: usize) -> Formula {
        match &block.stmts[..] {
            [syn::Stmt::Expr(value, None)] => self.read(value, limit),
            _ => {
                let words = macros::names_in(quote::ToTokens::to_token_stream(block));
                Formula::Computed(self.words(&words, limit))
            }
        }
    }

    /// Those of `words` that are variables.
    fn words<'w>(
        &mut self,
        words: impl IntoIterator<Item = &'w Ident>,
        limit: usize,
    ) -> Vec<Formula> {
        let scope = self.at.scope;
        let variables = words.into_iter().filter(|word| scope.find_before(word, limit).is_some());
        variables.map(|word| self.read(&syn::parse_quote!(#word), limit)).collect()
    }
}

/// Whether all that `body` does to a variable called `name` is to add to it and take from it.
fn only_steps(name: &Ident, body: &syn::Block) -> bool {
    let changed = expressions(body).filter_map(|expr| match expr {
        Expr::Binary(step) if matches!(step.op, BinOp::AddAssign(_) | BinOp::SubAssign(_)) => None,
        Expr::Binary(update) => is_compound(&update.op).then_some(&update.left),
        Expr::Assign(assign) => Some(&assign.left),
        _ => None,
    });
    changed.filter_map(|place| name_of(place)).all(|other| other != name)
}

/// The cast that a call such as `usize::from(i)` amounts to.
fn as_cast(call: &syn::ExprCall) -> Option<Expr> {
    let function = text(&call.func).replace(' ', "");
    let ty: Type =
        syn::parse_str(function.strip_suffix("::from").filter(|ty| is_integer(ty))?).ok()?;
    let value = call.args.first().filter(|_| call.args.len() == 1)?;
    Some(syn::parse_quote!((#value) as #ty))
}
