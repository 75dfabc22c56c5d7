//! Finds the adjacent kernels that could be one, and plans them that way too.
//!
//! In the fused kernel each iteration owns one element of every array that any of them writes, so it
//! does not matter in which order the iterations' parts run. Only a panic could tell. So the launch
//! takes it only if the ranges are equal and it cannot panic, and else runs the loops as written.

use quote::quote;
use syn::{Expr, ExprForLoop, ExprRange, Ident};

use super::captures;
use super::inert::gives_number;
use super::kernel::Kernel;
use super::nests::{is_cheap, is_plain};
use super::step::{Action, Step};
use crate::analyse::modes::{AccessMode, Usage};
use crate::parse::clauses::FunctionClauses;
use crate::parse::header::Iterable;
use crate::syntax::chain::Chain;
use crate::syntax::expr::{bare, is_integer, text};
use crate::syntax::macros;
use crate::syntax::names::numbered;
use crate::syntax::scope::{Role, Scope, simple};
use crate::syntax::search::expressions;

/// A larger kernel would lose more by its registers than it saves.
const MOST_EXPRESSIONS: usize = 400;

/// Adjacent kernels, and the one that does the work of all.
pub struct Fusion {
    pub kernel: Kernel,
    /// The ends of ranges that must turn out to be equal.
    pub equal: Vec<[Expr; 2]>,
    /// The kernels as they were written.
    pub parts: Vec<Step>,
}

/// A kernel that could be fused, with the counter and the range of each of its loops.
struct Part<'a> {
    kernel: &'a Kernel,
    loops: Vec<(&'a Ident, &'a ExprRange)>,
}

/// Fuses what it can of `steps`, at every depth. The first variables are so many `parameters`.
pub fn fuse(steps: &mut Vec<Step>, clauses: &FunctionClauses, parameters: usize) {
    let mut at = 0;
    while at < steps.len() {
        if let Action::Nested { blocks, .. } = &mut steps[at].action {
            blocks.iter_mut().for_each(|block| fuse(block, clauses, parameters));
        }
        let parts = Vec::from_iter(steps[at..].iter().map_while(|step| Part::of(step, clauses)));
        let plan = |count| Some((count, plan(&parts[..count], clauses, parameters)?));
        if let Some((count, (kernel, equal))) = (2..=parts.len()).map_while(plan).last() {
            let parts = Vec::from_iter(steps.drain(at..at + count));
            let uses = parts.iter().flat_map(|part| part.uses.clone()).collect();
            let source = parts.iter().map(|part| part.source.clone()).collect();
            let action = Action::Fused(Fusion { kernel, equal, parts }.into());
            steps.insert(at, Step { action, uses, source });
        }
        at += 1;
    }
}

impl<'a> Part<'a> {
    fn of(step: &'a Step, clauses: &FunctionClauses) -> Option<Self> {
        let Action::Kernel(written) = &step.action else { return None };
        let kernel @ Kernel { header, findings, .. } =
            written.collapsed.as_ref().unwrap_or(written).as_ref();
        let is_bare = header.clauses.names.iter().all(|name| name == "collapse")
            && header.attributes.is_empty()
            && header.label.is_none()
            && !(header.is_teams || header.is_triangular)
            && findings.is_straight()
            && findings.criticals.is_empty()
            && kernel.inner.is_empty();
        let is_simple = |it: &Usage| is_plain(it) && clauses.section_of(&it.place).is_none();
        let writes = kernel.usages().any(|usage| matches!(usage.mode, AccessMode::Own(_)));
        (is_bare && writes && kernel.usages().all(is_simple) && !casts_to_index(&header.body))
            .then_some(())?;
        let level = |(pattern, iterable): &'a (_, _)| {
            let Iterable::Source(source) = iterable else { return None };
            let counter = simple(pattern).filter(|name| name.mutability.is_none())?;
            let expr @ Expr::Range(range) = &header.sources[*source].expr else { return None };
            is_cheap(expr, false).then_some((&counter.ident, range))
        };
        Some(Self { kernel, loops: header.levels.iter().map(level).collect::<Option<_>>()? })
    }
}

/// Whether `body` may convert something to `usize`. If not, the counters in its indices are of that type,
/// so the parts can share them.
fn casts_to_index(body: &syn::Block) -> bool {
    expressions(body).any(|expr| match expr {
        Expr::Cast(cast) => {
            let ty = text(&cast.ty);
            ty == "usize" || !(is_integer(&ty) || ty == "f32" || ty == "f64")
        }
        Expr::Call(call) => text(&call.func).contains("usize"),
        _ => false,
    })
}

/// Whether `variable` surely borrows nothing from another. If it did, that borrow might have ended
/// between two loops, and would not inside one.
fn is_independent(variable: usize, scope: &Scope, parameters: usize) -> bool {
    fn is_owned(value: &Expr, scope: &Scope, limit: usize, parameters: usize) -> bool {
        match bare(value) {
            Expr::Lit(_) | Expr::Cast(_) | Expr::Binary(_) | Expr::Range(_) | Expr::Repeat(_) => {
                true
            }
            Expr::Unary(it) => !matches!(it.op, syn::UnOp::Deref(_)),
            Expr::Tuple(it) => it.elems.iter().all(|part| is_owned(part, scope, limit, parameters)),
            Expr::MethodCall(it) => gives_number(it) || it.method == "to_vec",
            Expr::Macro(it) => macros::name(&it.mac) == "vec",
            Expr::Call(it) => text(&it.func).split(' ').any(|word| word == "Buffer"),
            Expr::Field(_) => Chain::of(value).is_some_and(|chain| {
                let root = scope.find_before(&chain.place.root, limit);
                root.is_some_and(|root| is_independent(root, scope, parameters))
            }),
            _ => false,
        }
    }
    let found = &scope.0[variable];
    match &found.declaration {
        Some(it) => {
            !text(&it.pattern).contains("ref ") && is_owned(&it.value, scope, it.limit, parameters)
        }
        None => variable < parameters && (!found.mutable || !matches!(found.role, Role::Plain)),
    }
}

/// The kernel for all of `parts`, and what must be equal for that, if it can be right.
fn plan(
    parts: &[Part<'_>],
    clauses: &FunctionClauses,
    parameters: usize,
) -> Option<(Kernel, Vec<[Expr; 2]>)> {
    let (first, scope, mut equal) = (&parts[0], &parts[0].kernel.scope, Vec::new());
    for part in &parts[1..] {
        (part.loops.len() == first.loops.len()).then_some(())?;
        for (&(_, a), &(_, b)) in first.loops.iter().zip(&part.loops) {
            equal.extend(ends_to_compare(a, b)?);
        }
    }
    let mut earlier = parts[..parts.len() - 1].iter().flat_map(|part| part.kernel.usages());
    let size: usize = parts.iter().map(|part| part.kernel.findings.size).sum();
    (size <= MOST_EXPRESSIONS && earlier.all(|it| is_independent(it.variable, scope, parameters)))
        .then_some(())?;

    let depth = Some(first.loops.len()).filter(|&depth| depth > 1);
    let mut kernel = Kernel::plan(&joined(parts), clauses, scope, false, depth).ok()?;
    let is_direct = |usage: &Usage| {
        matches!(usage.mode, AccessMode::Read) || usage.occurrences.iter().all(|it| !it.is_enclosed)
    };
    kernel.usages().all(|usage| is_plain(usage) && is_direct(usage)).then_some(())?;
    for capture in &mut kernel.captures {
        let mut users = parts.iter().filter_map(|Part { kernel, .. }| {
            let own = captures::find(&kernel.captures, &capture.usage.place)?;
            own.usage.is_indexed().then_some(own)
        });
        capture.overwrites = users.next().is_some_and(|first| first.overwrites);
    }
    Some((Kernel { is_tentative: true, fused: parts.len() as u32 - 1, ..kernel }, equal))
}

/// The ends of two ranges that may be equal: nothing if they are spelt alike, else two plain values.
fn ends_to_compare(a: &ExprRange, b: &ExprRange) -> Option<Option<[Expr; 2]>> {
    let is_value = |end: &Expr| match bare(end) {
        Expr::MethodCall(call) => call.method == "len",
        other => Chain::of(other).is_some(),
    };
    let ends = [*a.end.clone()?, *b.end.clone()?];
    match a.start == b.start && a.limits == b.limits {
        true if ends[0] == ends[1] => Some(None),
        true if ends.iter().all(is_value) => Some(Some(ends)),
        _ => None,
    }
}

/// The loops of the first part, around the bodies of all.
fn joined(parts: &[Part<'_>]) -> ExprForLoop {
    let counter = |depth| numbered("fused", depth);
    let bodies = parts.iter().map(|Part { kernel, loops }| {
        let (own, shared) = (loops.iter().map(|(name, _)| name), (0..loops.len()).map(counter));
        let statements = &kernel.header.body.stmts;
        quote!({ #(let #own = #shared;)* #(#statements)* };)
    });
    let (keyword, mut code) = (syn::token::For(parts[0].kernel.header.span), quote!(#(#bodies)*));
    for (depth, (_, range)) in parts[0].loops.iter().enumerate().rev() {
        let counter = counter(depth);
        code = quote!(#keyword #counter in #range { #code });
    }
    syn::parse_quote!(#code)
}
