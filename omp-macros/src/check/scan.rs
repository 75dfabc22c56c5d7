//! One pass over a loop's body, which notes each use of a variable from outside it.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Block, Expr, Ident, Item, Lifetime, Meta, Pat, Result, Stmt};

use super::formula::Index;
use super::update::{Arithmetic, recognise};
use crate::parse::chain::{Chain, Step, follow};
use crate::parse::clauses::Reduction;
use crate::parse::desugar::find_attribute;
use crate::parse::header::{Kind, Loop, marker};
use crate::parse::scope::{Role, Scope};
use crate::parse::walk::{
    Access, Mention, Walk, declare_items, scoped, walk_expr, walk_place, walk_statement,
};
use crate::parse::{bare, macros, name_of};

/// The methods of slices that write, beside those that end in `_mut`.
const WRITERS: &str = "fill fill_with swap copy_from_slice clone_from_slice copy_within \
    swap_with_slice sort_unstable sort_unstable_by sort_unstable_by_key select_nth_unstable";

/// Those that write a slice, but of an integer or an `Ordering` give a new value.
const AMBIGUOUS: [&str; 3] = ["reverse", "rotate_left", "rotate_right"];

/// A mention of a variable from outside the loop.
#[derive(Clone)]
pub struct Sighting {
    pub mention: Mention,
    /// The indices that follow the place; for `a[[i, j]]`, those in the list.
    pub indices: Vec<Index>,
    /// The name of the critical section that it is in.
    pub critical: Option<String>,
    /// If it is the target of its reduction's update, that one's arithmetic.
    pub update: Option<Arithmetic>,
    /// Whether it is the target of an assignment that every iteration reaches.
    pub is_sure: bool,
}

impl Sighting {
    pub fn tokens(&self) -> TokenStream {
        let Chain { place, rest } = &self.mention.chain;
        match &rest[..] {
            [Step::Deref(star)] => quote!(#star #place),
            _ => follow(place, rest).into_token_stream(),
        }
    }

    pub fn has_subscript_list(&self) -> bool {
        matches!(self.mention.chain.indices().next().map(bare), Some(Expr::Array(_)))
    }

    /// Whether the syntax shows that it writes.
    pub fn writes(&self) -> bool {
        match &self.mention.access {
            Access::Assign | Access::Update | Access::BorrowMut | Access::Atomic => true,
            Access::Method(name, is_dropped) if AMBIGUOUS.contains(&name.as_str()) => {
                *is_dropped || self.indices.iter().any(|index| index.is_range)
            }
            Access::Method(name, _) => {
                name.ends_with("_mut") || WRITERS.split_whitespace().any(|writer| writer == name)
            }
            _ => false,
        }
    }
}

/// What a scan finds.
#[derive(Default)]
pub struct Findings {
    pub sightings: Vec<Sighting>,
    /// For each mention of a mutable item: its source, and whether it surely overwrites the item.
    pub items: Vec<(usize, bool)>,
    /// The names of the critical sections.
    pub criticals: Vec<String>,
    /// Whether a macro, an item or `cfg` might change what a name means, or use one unseen.
    pub is_obscure: bool,
    pub has_loops: bool,
    pub has_calls: bool,
    pub has_continue: bool,
    /// How many expressions the body has.
    pub size: usize,
}

impl Findings {
    /// Whether each iteration runs every statement of the body, and does only what they show.
    pub fn is_straight(&self) -> bool {
        !self.has_continue && !self.is_obscure
    }
}

struct Scan<'a> {
    header: &'a Loop,
    reductions: &'a [Reduction],
    scope: Scope,
    outer: usize,
    critical: Option<String>,
    /// The labels of the serial loops and blocks that may be left from here, innermost last.
    exits: Vec<(Option<Lifetime>, bool)>,
    /// Whether a closure, a critical section or an inner parallel loop is in between.
    fence: Fence,
    is_sure: bool,
    findings: Findings,
    outcome: Result<()>,
}

#[derive(Clone, Copy, PartialEq)]
enum Fence {
    None,
    Critical,
    /// An inner parallel loop, which gets its own scan, or a closure.
    Closed,
}

/// Scans the body of `header`, which stands in `scope`.
pub fn scan(header: &Loop, reductions: &[Reduction], scope: &Scope) -> Result<Findings> {
    let mut scan = Scan {
        header,
        reductions,
        scope: scope.clone(),
        outer: scope.len(),
        critical: None,
        exits: Vec::new(),
        fence: Fence::None,
        is_sure: false,
        findings: Findings::default(),
        outcome: Ok(()),
    };
    header.declare(&mut scan.scope);
    let mut body = header.body.clone();
    let patterns = header.levels.iter().map(|(pattern, _)| pattern);
    scan.findings.is_obscure = patterns.clone().any(macros::is_in_pattern)
        || macros::is_obscure(quote!(#(#patterns)* #body));
    scan.declare_items(&body);
    for statement in &mut body.stmts {
        match statement {
            Stmt::Expr(Expr::Assign(assign), _)
                if !is_update(&Expr::Assign(assign.clone()), reductions) =>
            {
                scan.expr(&mut assign.right);
                scan.is_sure = true;
                walk_place(&mut scan, &mut assign.left, Access::Assign);
                scan.is_sure = false;
            }
            _ => scan.statement(statement),
        }
    }
    scan.outcome.map(|()| scan.findings)
}

fn is_update(expr: &Expr, reductions: &[Reduction]) -> bool {
    reductions.iter().any(|reduction| recognise(expr, reduction).is_some())
}

/// The name of the critical section that `block` is, if it is one.
pub fn critical_name(block: &syn::ExprBlock) -> Option<Result<String>> {
    Some(match &find_attribute(&block.attrs, "critical")?.meta {
        Meta::Path(_) => Ok(String::new()),
        meta => match meta.require_list().and_then(syn::MetaList::parse_args::<Ident>) {
            Ok(name) => Ok(name.to_string()),
            Err(_) => {
                Err(syn::Error::new_spanned(meta, "write `#[critical]` or `#[critical(name)]`"))
            }
        },
    })
}

impl Scan<'_> {
    fn fail(&mut self, tokens: impl ToTokens, message: &str) {
        if self.outcome.is_ok() {
            self.outcome = Err(syn::Error::new_spanned(tokens, message));
        }
    }

    /// The code before the loop cannot name the block's constants, so formulas use their values.
    fn declare_items(&mut self, block: &Block) {
        declare_items(self, block);
        let items = Vec::from_iter(block.stmts.iter().filter_map(|statement| match statement {
            Stmt::Item(Item::Const(item)) => Some((&item.ident, &item.expr)),
            Stmt::Item(Item::Static(item)) => Some((&item.ident, &item.expr)),
            _ => None,
        }));
        let limit = self.scope.len() + items.len();
        for (name, value) in items {
            self.scope.push(name, Role::Defined((**value).clone().into(), limit), false);
        }
    }

    fn fenced(&mut self, fence: Fence, expr: &mut Expr) {
        let fence = if self.fence == Fence::Closed { Fence::Closed } else { fence };
        let outer = (std::mem::replace(&mut self.fence, fence), std::mem::take(&mut self.exits));
        walk_expr(self, expr, false);
        (self.fence, self.exits) = outer;
    }

    fn critical(&mut self, name: Result<String>, expr: &mut Expr) {
        let name = name.unwrap_or_else(|error| {
            self.outcome = self.outcome.clone().and(Err(error));
            String::new()
        });
        if let (Some(_), Expr::Block(block)) = (&self.critical, &*expr) {
            self.fail(
                find_attribute(&block.attrs, "critical"),
                "a critical section inside another could deadlock; make them one section",
            );
        }
        if !self.findings.criticals.contains(&name) {
            self.findings.criticals.push(name.clone());
        }
        let outer = self.critical.replace(name);
        self.fenced(Fence::Critical, expr);
        self.critical = outer;
    }

    /// Checks a `break` or `continue`.
    fn jump(&mut self, keyword: impl ToTokens, label: &Option<Lifetime>, is_continue: bool) {
        let is_target = |(own, is_loop): &(Option<Lifetime>, bool)| {
            if label.is_some() { own == label } else { *is_loop }
        };
        if self.fence == Fence::Closed || self.exits.iter().any(is_target) {
            return;
        }
        match (self.fence, is_continue && (label.is_none() || *label == self.header.label)) {
            (Fence::None, true) => self.findings.has_continue = true,
            (_, true) => self.fail(
                keyword,
                "a critical section cannot be left early; set a flag in it, and `continue` after it",
            ),
            _ => self.leave(keyword),
        }
    }

    fn leave(&mut self, tokens: impl ToTokens) {
        if self.fence != Fence::Closed {
            self.fail(tokens, "a parallel loop cannot be left early, because its iterations run at once; use `continue`, or record the event with a `reduction` and act on it after the loop");
        }
    }

    fn update(&mut self, expr: &Expr) -> Option<()> {
        let mut update = self.reductions.iter().find_map(|reduction| recognise(expr, reduction))?;
        let variable =
            self.scope.find(&update.target.place.root).filter(|&variable| variable < self.outer)?;
        update.operands.iter_mut().for_each(|operand| self.expr(operand));
        update.target.clone().indices().for_each(|index| self.expr(&mut index.clone()));
        self.mention(Mention { chain: update.target, variable, access: Access::Update });
        self.findings.sightings.last_mut()?.update = Some(update.arithmetic);
        Some(())
    }
}

impl Walk for Scan<'_> {
    fn scope(&mut self) -> &mut Scope {
        &mut self.scope
    }

    fn mention(&mut self, mention: Mention) -> Option<Expr> {
        let is_sure = self.is_sure && mention.access == Access::Assign;
        if mention.variable >= self.outer {
            if let Role::Item(source) = self.scope.0[mention.variable].role {
                self.findings.items.push((
                    source,
                    is_sure
                        && matches!(mention.chain.rest[..], [Step::Deref(_)])
                        && mention.chain.place.fields.is_empty(),
                ));
            }
            return None;
        }
        let subscripts: Vec<&Expr> = match mention.chain.indices().next().map(bare) {
            Some(Expr::Array(list)) => list.elems.iter().collect(),
            _ => mention.chain.indices().collect(),
        };
        let indices = subscripts
            .into_iter()
            .map(|index| Index::of(index, &self.scope, self.outer, self.header))
            .collect();
        let is_sure = is_sure && mention.chain.steps().len() == 1;
        self.findings.sightings.push(Sighting {
            mention,
            indices,
            critical: self.critical.clone(),
            update: None,
            is_sure,
        });
        None
    }

    fn swaps_elements(&self, array: &Chain) -> bool {
        let variable = self.scope.find(&array.place.root);
        self.critical.is_none() && variable.is_some_and(|variable| variable < self.outer)
    }

    /// A capital may bind a variable too, which a formula must not take for a constant.
    fn declare(&mut self, pattern: &Pat, _refutable: bool) {
        self.findings.is_obscure |= macros::is_in_pattern(pattern);
        self.scope.declare(pattern, false);
    }

    fn block(&mut self, block: &mut Block) {
        scoped(self, |scan| {
            scan.declare_items(block);
            block.stmts.iter_mut().for_each(|statement| scan.statement(statement));
        });
    }

    fn for_body(&mut self, label: Option<Lifetime>, body: &mut Block) {
        self.exits.push((label, true));
        self.block(body);
        self.exits.pop();
    }

    fn statement(&mut self, statement: &mut Stmt) {
        self.findings.is_obscure |= matches!(statement, Stmt::Item(_));
        walk_statement(self, statement);
    }

    fn expr(&mut self, expr: &mut Expr) {
        self.findings.size += 1;
        // What is assigned inside an index is not sure to be reached.
        let is_sure = std::mem::take(&mut self.is_sure);
        if self.update(expr).is_none() {
            self.other(expr);
        }
        self.is_sure = is_sure;
    }
}

impl Scan<'_> {
    fn other(&mut self, expr: &mut Expr) {
        let mut exit = None;
        match expr {
            Expr::Block(block) if let Some(name) = critical_name(block) => {
                return self.critical(name, expr);
            }
            Expr::Closure(_) | Expr::Async(_) => {
                self.findings.has_calls = true;
                return self.fenced(Fence::Closed, expr);
            }
            Expr::ForLoop(for_loop) => {
                self.findings.has_loops = true;
                if let Some(misplaced) =
                    ["host", "teams"].iter().find_map(|name| find_attribute(&for_loop.attrs, name))
                {
                    self.fail(misplaced, "this loop is inside a kernel; mark the loops around it `#[host]`, or use `#[parallel]` here");
                }
                if let Some(marker) = marker(for_loop) {
                    if self.critical.is_some() {
                        self.fail(
                            marker,
                            "a loop inside `#[critical]` cannot be parallel; remove this",
                        );
                    }
                    return self.inner_loop(expr);
                }
            }
            Expr::While(syn::ExprWhile { label, .. }) | Expr::Loop(syn::ExprLoop { label, .. }) => {
                self.findings.has_loops = true;
                exit = Some((&*label, true));
            }
            Expr::Block(block) => exit = Some((&block.label, false)),
            Expr::Break(jump) => self.jump(jump.break_token, &jump.label, false),
            Expr::Continue(jump) => self.jump(jump.continue_token, &jump.label, true),
            Expr::Return(jump) => self.leave(jump.return_token),
            Expr::Try(attempt) => self.leave(attempt.question_token),
            Expr::Await(wait) => {
                self.fail(wait.await_token, "a kernel cannot `await`; do that before the loop")
            }
            Expr::Call(call) => {
                self.findings.has_calls |= name_of(&call.func).is_none_or(|name| name != "Some")
            }
            _ => {}
        }
        let depth = self.exits.len();
        self.exits.extend(
            exit.map(|(label, is_loop)| (label.as_ref().map(|label| label.name.clone()), is_loop)),
        );
        walk_expr(self, expr, false);
        self.exits.truncate(depth);
    }

    /// The clauses and the header of an inner loop are code of this one.
    fn inner_loop(&mut self, expr: &mut Expr) {
        if let Expr::ForLoop(for_loop) = &*expr {
            match Loop::parse(for_loop, Default::default(), &self.scope) {
                Ok(mut inner) => {
                    inner.numbers().into_iter().for_each(|number| self.expr(number));
                    let slices = inner
                        .sources
                        .iter_mut()
                        .filter(|source| !matches!(source.kind, Kind::Range));
                    slices.for_each(|source| self.expr(&mut source.expr));
                }
                Err(error) => self.outcome = self.outcome.clone().and(Err(error)),
            }
        }
        self.fenced(Fence::Closed, expr);
    }
}
