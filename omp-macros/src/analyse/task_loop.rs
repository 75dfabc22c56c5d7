//! Finds whether the iterations of a serial loop in a chain's task could run at once.
//!
//! What the closure captures is shared among all tasks anyway. So only the task's own variables matter,
//! and whether the body leaves the loop.

use syn::visit::{self, Visit};
use syn::{BinOp, Expr, ExprForLoop, Ident, Lifetime, Pat};

use crate::parse::chains::links::calls;
use crate::syntax::chain::Projection;
use crate::syntax::expr::{bare, name_of, text};
use crate::syntax::macros;
use crate::syntax::scope::{Role, Scope, simple};
use crate::syntax::walk::{Access, Mention, Walk};

/// What must be true of the type of one of the task's variables: any of these.
pub struct Condition {
    pub variable: Ident,
    /// It is `Copy`, so that nothing is written through it.
    pub may_be_shared: bool,
    /// It is a primitive number.
    pub may_be_number: bool,
    /// It lends a row of plain elements, and no two iterations meet at one that is written.
    pub may_be_row: bool,
}

/// Finds the jumps that leave a loop, or that a macro may hide.
#[derive(Default)]
struct Jumps<'a> {
    own: Option<&'a Lifetime>,
    /// The labels of the loops and blocks inside, as far as they enclose this point.
    inner: Vec<Option<Lifetime>>,
    leaves: bool,
}

impl Visit<'_> for Jumps<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let (depth, is_inner) =
            (self.inner.len(), |label: &Option<Lifetime>| self.inner.contains(label));
        match expr {
            Expr::Closure(_) => return,
            Expr::Return(_) | Expr::Try(_) | Expr::Await(_) => self.leaves = true,
            Expr::Break(it) => self.leaves |= !is_inner(&it.label),
            Expr::Continue(it) => {
                self.leaves |=
                    it.label.is_some() && it.label.as_ref() != self.own && !is_inner(&it.label)
            }
            Expr::ForLoop(syn::ExprForLoop { label, .. })
            | Expr::While(syn::ExprWhile { label, .. })
            | Expr::Loop(syn::ExprLoop { label, .. }) => {
                self.inner.extend([None, label.clone().map(|it| it.name)])
            }
            Expr::Block(it) => self.inner.extend(it.label.clone().map(|it| Some(it.name))),
            _ => {}
        }
        visit::visit_expr(self, expr);
        self.inner.truncate(depth);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        match macros::arguments(call).filter(|_| macros::is_known(call)) {
            Some(arguments) => arguments.iter().for_each(|argument| self.visit_expr(argument)),
            None => self.leaves |= macros::name(call) != "matches" || text(call).contains('?'),
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}

/// Whether `body` has a way out of the loop with this `label` around it.
pub fn leaves(body: &syn::Block, label: Option<&Lifetime>) -> bool {
    let mut jumps = Jumps { own: label, ..Jumps::default() };
    jumps.visit_block(body);
    jumps.leaves
}

/// The name of the integer that differs in each iteration.
fn counter(for_loop: &ExprForLoop) -> Option<&Ident> {
    let (start, mut calls) = calls(&for_loop.expr);
    let picks = |call: &mut &syn::ExprMethodCall| {
        ["skip", "take", "step_by", "rev"].iter().any(|it| call.method == it)
    };
    while calls.pop_if(picks).is_some() {}
    let pattern = match (calls.last(), &*for_loop.pat) {
        (None, pattern) if matches!(start, Expr::Range(_)) => pattern,
        (Some(call), Pat::Tuple(pair)) if call.method == "enumerate" => pair.elems.first()?,
        _ => return None,
    };
    simple(pattern).filter(|name| name.mutability.is_none()).map(|name| &name.ident)
}

/// An index `counter * stride + base + offset`, where the offset is below the stride. Iterations whose
/// indices have equal parts use different elements.
#[derive(Default, PartialEq)]
struct Part {
    stride: Option<String>,
    base: Vec<String>,
}

/// The mentions of the task's variables in a loop's body, each with the part that it indexes.
struct Uses {
    scope: Scope,
    /// How many variables are the task's.
    limit: usize,
    counter: Option<usize>,
    found: Vec<(Mention, Option<Part>)>,
}

fn number(code: &str) -> Option<u64> {
    code.parse().ok()
}

impl Uses {
    /// `expr` without parentheses and casts to `usize`, and with a `let` of the body's followed. With it
    /// comes the number of variables that are in scope there.
    fn resolved<'a>(&'a self, expr: &'a Expr, known: usize) -> (&'a Expr, usize) {
        let variable = name_of(expr).and_then(|name| self.scope.find_before(name, known));
        match (bare(expr), variable.filter(|&at| at >= self.limit).map(|at| &self.scope.0[at].role))
        {
            (Expr::Cast(cast), _) if text(&cast.ty) == "usize" => self.resolved(&cast.expr, known),
            (_, Some(Role::Defined(value, known))) => self.resolved(value, *known),
            (other, _) => (other, known),
        }
    }

    fn variable(&self, expr: &Expr, known: usize) -> Option<usize> {
        let (expr, known) = self.resolved(expr, known);
        self.scope.find_before(name_of(expr)?, known)
    }

    /// The text of `expr`, if it is the same in all iterations.
    fn fixed(&self, expr: &Expr, known: usize) -> Option<String> {
        let (expr, known) = self.resolved(expr, known);
        match expr {
            Expr::Lit(_) | Expr::Verbatim(_) => Some(text(expr)),
            Expr::Path(_) => {
                self.variable(expr, known).is_none_or(|at| at < self.limit).then(|| text(expr))
            }
            Expr::Field(it) => {
                Some(format!("{}.{}", self.fixed(&it.base, known)?, text(&it.member)))
            }
            Expr::Binary(it) => Some(format!(
                "({}{}{})",
                self.fixed(&it.left, known)?,
                text(&it.op),
                self.fixed(&it.right, known)?
            )),
            _ => None,
        }
    }

    /// The terms of the sum that `expr` is.
    fn terms<'a>(&'a self, expr: &'a Expr, known: usize) -> Vec<(&'a Expr, usize)> {
        match self.resolved(expr, known) {
            (Expr::Binary(it), known) if matches!(it.op, BinOp::Add(_)) => {
                [self.terms(&it.left, known), self.terms(&it.right, known)].concat()
            }
            term => vec![term],
        }
    }

    /// The end of the range `0..end` that the variable `expr` of an inner loop runs over.
    fn inner_end(&self, expr: &Expr, known: usize) -> Option<String> {
        let variable = &self.scope.0[self.variable(expr, known).filter(|&at| at >= self.limit)?];
        let inner = variable.declaration.as_ref().filter(|it| it.is_loop && !variable.mutable)?;
        let Expr::Range(range) = bare(&inner.value) else { return None };
        (text(&range.start) == "0" && matches!(range.limits, syn::RangeLimits::HalfOpen(_)))
            .then_some(())?;
        self.fixed(range.end.as_ref()?, inner.limit)
    }

    /// The part that has `width` elements from `index` on; or one element.
    fn part(&self, index: &Expr, width: Option<String>) -> Option<Part> {
        let is_counter =
            |expr, known| self.counter.is_some() && self.variable(expr, known) == self.counter;
        let (mut strides, mut base, mut widths) = (Vec::new(), Vec::new(), Vec::from_iter(width));
        for (term, known) in self.terms(index, self.scope.len()) {
            match term {
                _ if is_counter(term, known) => strides.push(None),
                Expr::Binary(it)
                    if matches!(it.op, BinOp::Sub(_)) && is_counter(&it.left, known) =>
                {
                    strides.push(None);
                    base.push(format!("-{}", self.fixed(&it.right, known)?));
                }
                Expr::Binary(it)
                    if matches!(it.op, BinOp::Mul(_)) && self.fixed(term, known).is_none() =>
                {
                    let other = if is_counter(&it.left, known) { &it.right } else { &it.left };
                    (is_counter(&it.left, known) || is_counter(&it.right, known)).then_some(())?;
                    strides.push(Some(self.fixed(other, known)?));
                }
                _ => match self.fixed(term, known) {
                    Some(fixed) => base.push(fixed),
                    None => widths.push(self.inner_end(term, known)?),
                },
            }
        }
        let [stride] = <[_; 1]>::try_from(strides).ok()?;
        let fits = match (&stride, stride.as_deref().and_then(number)) {
            (None, _) => widths.is_empty(),
            (Some(stride), None) => widths == [stride.clone()],
            (_, Some(stride)) => {
                let offsets =
                    base.extract_if(.., |it| number(it).is_some()).filter_map(|it| number(&it));
                let widths = widths
                    .iter()
                    .map(|it| Some(number(it)?.saturating_sub(1)))
                    .sum::<Option<u64>>()?;
                offsets.sum::<u64>() + widths < stride
            }
        };
        base.sort();
        fits.then_some(Part { stride, base })
    }

    /// The same for an index that may be a range `start..start + width`.
    fn indexed(&self, index: &Expr) -> Option<Part> {
        let Expr::Range(range) = bare(index) else { return self.part(index, None) };
        let (start, Expr::Binary(end)) = (range.start.as_ref()?, bare(range.end.as_ref()?)) else {
            return None;
        };
        let is_run =
            matches!((&range.limits, end.op), (syn::RangeLimits::HalfOpen(_), BinOp::Add(_)))
                && text(bare(&end.left)) == text(bare(start));
        self.part(start, Some(self.fixed(&end.right, self.scope.len()).filter(|_| is_run)?))
    }
}

impl Walk for Uses {
    fn scope(&mut self) -> &mut Scope {
        &mut self.scope
    }

    fn mention(&mut self, mention: Mention) -> Option<Expr> {
        if mention.variable < self.limit && !mention.is_length() {
            let part = mention.chain.indices().next().and_then(|index| self.indexed(index));
            self.found.push((mention, part));
        }
        None
    }
}

/// The conditions under which the iterations of `for_loop` may run at once, unless they never may. The
/// task's variables are `scope`.
pub fn conditions(for_loop: &ExprForLoop, scope: &Scope) -> Option<Vec<Condition>> {
    if leaves(&for_loop.body, for_loop.label.as_ref().map(|label| &label.name)) {
        return None;
    }
    let mut uses =
        Uses { scope: scope.clone(), limit: scope.len(), counter: None, found: Vec::new() };
    uses.scope.declare(&for_loop.pat, false);
    uses.counter = counter(for_loop).and_then(|name| uses.scope.find(name));
    uses.block(&mut for_loop.body.clone());
    let condition = |(at, variable): (usize, &crate::syntax::scope::Variable)| {
        let own = Vec::from_iter(uses.found.iter().filter(|(it, _)| it.variable == at));
        let all = |test: &dyn Fn(&Mention) -> bool| own.iter().all(|(it, _)| test(it));
        let reads =
            |it: &Mention| matches!(it.access, Access::Read | Access::Borrow | Access::Opaque);
        let is_part = |it: &Mention| !it.chain.rest.is_empty() || !it.chain.place.fields.is_empty();
        let is_quiet = all(&|it| {
            !it.assigns()
                && !matches!(&it.access, Access::Method(name, _) if name.ends_with("_assign") || name == "clone_from")
        });
        let is_element = |it: &Mention| {
            it.chain.place.fields.is_empty()
                && matches!(it.chain.projections(), [Projection::Index(_, index), ..] if !matches!(bare(index), Expr::Range(_)))
        };
        let (_, first) = own.first()?;
        let are_apart = first.is_some()
            && own.iter().all(|(it, part)| part == first && it.chain.place.fields.is_empty());
        Some(Condition {
            variable: variable.name.clone(),
            may_be_shared: is_quiet && (!variable.mutable || all(&|it| reads(it) && is_part(it))),
            may_be_number: is_quiet && variable.mutable,
            may_be_row: are_apart || all(&|it| reads(it) && is_element(it)),
        })
    };
    let conditions = Vec::from_iter(scope.0.iter().enumerate().filter_map(condition));
    conditions
        .iter()
        .all(|it| it.may_be_shared || it.may_be_number || it.may_be_row)
        .then_some(conditions)
}
