//! One pass over a loop's body, which notes each use of a variable from outside it.

use std::collections::BTreeMap;
use std::rc::Rc;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{BinOp, Block, Expr, Ident, Item, Lifetime, Meta, Pat, Result, Stmt};

use super::formula::{Formula, SerialRange};
use super::index::{Context, Index};
use super::restate::{self, LocalItem, Prelude};
use super::update::{Join, recognise};
use crate::parse::clauses::Reduction;
use crate::parse::header::{Loop, SourceKind, marker};
use crate::syntax::attributes::find_attribute;
use crate::syntax::chain::{Chain, Projection, follow};
use crate::syntax::errors::Errors;
use crate::syntax::expr::name_of;
use crate::syntax::macros;
use crate::syntax::scope::{Role, Scope};
use crate::syntax::walk::{
    Access, Mention, Walk, declare_items, scoped, walk_expr, walk_place, walk_statement,
};

/// The methods of slices that write, beside those that end in `_mut`.
const WRITERS: &str = "fill fill_with swap copy_from_slice clone_from_slice copy_within \
    swap_with_slice sort_unstable sort_unstable_by sort_unstable_by_key select_nth_unstable";

/// Those that write a slice, but of an integer or an `Ordering` give a new value.
const AMBIGUOUS: [&str; 3] = ["reverse", "rotate_left", "rotate_right"];

/// A mention of a variable from outside the loop.
#[derive(Clone)]
pub struct Occurrence {
    pub mention: Mention,
    /// The indices that follow the place; for `a[[i, j]]`, those in the list.
    pub indices: Vec<Index>,
    pub has_subscript_list: bool,
    /// If an index calls the user's code, what it takes to evaluate that before the loop.
    pub prelude: Option<Prelude>,
    /// The name of the critical section that it is in.
    pub critical: Option<String>,
    /// If it is the target of its reduction's update, how that one joins.
    pub update: Option<Join>,
    /// Whether it is the target of an assignment that is a statement of the body itself.
    pub is_top_level: bool,
    /// Whether a condition may keep an iteration of its loops from reaching it.
    pub is_conditional: bool,
    /// Whether it is in a closure or an inner parallel loop.
    pub is_enclosed: bool,
}

impl Occurrence {
    pub fn tokens(&self) -> TokenStream {
        let Chain { place, rest } = &self.mention.chain;
        match &rest[..] {
            [Projection::Deref(star)] => quote!(#star #place),
            _ => follow(place, rest).into_token_stream(),
        }
    }

    /// The indices that select an element of the array itself.
    pub fn subscripts(&self) -> &[Index] {
        &self.indices
            [..if self.has_subscript_list { self.indices.len() } else { self.indices.len().min(1) }]
    }

    fn ends(&self) -> impl Iterator<Item = &Formula> {
        self.subscripts().iter().flat_map(Index::ends)
    }

    /// Whether those can be evaluated without the user's code.
    pub fn is_arithmetic(&self) -> bool {
        self.ends().all(Formula::is_arithmetic)
    }

    /// Whether they are affine in all counters, and can be evaluated before the loop.
    pub fn is_affine_in_detail(&self) -> bool {
        let varies = |part: &Formula| match part {
            Formula::Computed(_) => !part.is_steady(),
            Formula::Serial(range) => {
                matches!(&range.end, Formula::Computed(end) if end.is_empty())
            }
            part => matches!(part, Formula::Unknown | Formula::Digit(..)),
        };
        self.is_arithmetic() || self.prelude.is_some() && !self.ends().any(|end| end.any(&varies))
    }

    /// The serial loops whose counters they depend on, the outermost first.
    pub fn serial_loops(&self) -> BTreeMap<usize, Rc<SerialRange>> {
        let mut loops = BTreeMap::new();
        self.ends().for_each(|end| end.serial_loops(&mut loops));
        loops
    }

    /// Whether it writes, or calls a method that might.
    pub fn may_write(&self) -> bool {
        self.writes() || matches!(self.mention.access, Access::Method(_, true))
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
    pub occurrences: Vec<Occurrence>,
    /// For each mention of a mutable item: its source, and whether it surely overwrites the item.
    pub items: Vec<(usize, bool)>,
    /// The names of the critical sections.
    pub criticals: Vec<String>,
    /// Whether a macro, an item or `cfg` might change what a name means, or use one unseen.
    pub has_opaque_code: bool,
    /// For each of the loop's sources, its start and end, if they are known.
    pub ranges: Vec<Option<[Formula; 2]>>,
    pub has_loops: bool,
    pub has_for_loops: bool,
    pub has_calls: bool,
    pub has_continue: bool,
    /// How many expressions the body has.
    pub size: usize,
}

impl Findings {
    /// Whether each iteration runs every statement of the body, and does only what they show.
    pub fn is_straight(&self) -> bool {
        !self.has_continue && !self.has_opaque_code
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
    /// Whether this is in a branch, or after a jump out of its serial loop's iteration.
    is_conditional: bool,
    /// How many `break`s and `continue`s have been seen.
    jumps: usize,
    /// The items of the blocks around this point.
    items: Vec<LocalItem>,
    findings: Findings,
    errors: Errors,
}

#[derive(Clone, Copy, PartialEq)]
enum Fence {
    None,
    Critical,
    /// An inner parallel loop, which gets its own scan, or a closure.
    Closed,
}

/// Scans the body of `header`, which stands in `scope`, and says whether a parallel loop may have it.
pub fn scan(header: &Loop, reductions: &[Reduction], scope: &Scope) -> (Findings, Result<()>) {
    let mut scan = Scan {
        header,
        reductions,
        scope: scope.clone(),
        outer: scope.len(),
        critical: None,
        exits: Vec::new(),
        fence: Fence::None,
        is_sure: false,
        is_conditional: false,
        jumps: 0,
        items: Vec::new(),
        findings: Findings::default(),
        errors: Errors::default(),
    };
    let before = Context { scope, outer: scope.len(), header };
    scan.findings.ranges = (0..header.sources.len()).map(|source| before.range(source)).collect();
    header.declare(&mut scan.scope);
    let mut body = header.body.clone();
    let patterns = header.levels.iter().map(|(pattern, _)| pattern);
    scan.findings.has_opaque_code = patterns.clone().any(macros::is_in_pattern)
        || macros::has_opaque_code(quote!(#(#patterns)* #body));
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
    (scan.findings, scan.errors.finish())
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
    /// The code before the loop cannot name the block's constants, so formulas use their values.
    fn declare_items(&mut self, block: &Block) {
        declare_items(self, &block.stmts);
        let hoisted = block.stmts.iter().filter_map(|statement| match statement {
            Stmt::Item(item) if !matches!(item, Item::Macro(_)) => {
                Some((self.scope.len(), item.clone().into()))
            }
            _ => None,
        });
        self.items.extend(hoisted);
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
        let name = self.errors.check(name).unwrap_or_default();
        if let (Some(_), Expr::Block(block)) = (&self.critical, &*expr) {
            self.errors.report(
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
        self.jumps += 1;
        let is_target = |(own, is_loop): &(Option<Lifetime>, bool)| {
            if label.is_some() { own == label } else { *is_loop }
        };
        if self.fence == Fence::Closed || self.exits.iter().any(is_target) {
            return;
        }
        match (self.fence, is_continue && (label.is_none() || *label == self.header.label)) {
            (Fence::None, true) => self.findings.has_continue = true,
            (_, true) => self.errors.report(
                keyword,
                "a critical section cannot be left early; set a flag in it, and `continue` after it",
            ),
            _ => self.leave(keyword),
        }
    }

    fn leave(&mut self, tokens: impl ToTokens) {
        if self.fence != Fence::Closed {
            self.errors.report(tokens, "a parallel loop cannot be left early, because its iterations run at once; to search, write a chain that ends in `find_map_first`, `find_first`, `position_first` or `any`, which stops early; else use `continue`, or record the event with a `reduction` and act on it after the loop");
        }
    }

    fn update(&mut self, expr: &Expr) -> Option<()> {
        let mut update = self.reductions.iter().find_map(|reduction| recognise(expr, reduction))?;
        let variable =
            self.scope.find(&update.target.place.root).filter(|&variable| variable < self.outer)?;
        update.operands.iter_mut().for_each(|operand| self.expr(&mut operand.value));
        // A function that only the body can name cannot join the threads' results after it.
        if let Join::Function(path) = &update.join
            && let Some(first) = path.segments.first()
            && (self.scope.find(&first.ident).is_some_and(|at| at >= self.outer)
                || !self.items.is_empty())
        {
            update.join = Join::Plain;
        }
        update.target.clone().indices().for_each(|index| self.expr(&mut index.clone()));
        self.mention(Mention { chain: update.target, variable, access: Access::Update });
        self.findings.occurrences.last_mut()?.update = Some(update.join);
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
                        && matches!(mention.chain.rest[..], [Projection::Deref(_)])
                        && mention.chain.place.fields.is_empty(),
                ));
            }
            return None;
        }
        let at = Context { scope: &self.scope, outer: self.outer, header: self.header };
        let (indices, has_subscript_list) = at.indices(&mention.chain);
        let mut occurrence = Occurrence {
            mention: mention.clone(),
            indices,
            has_subscript_list,
            prelude: None,
            critical: self.critical.clone(),
            update: None,
            is_top_level: is_sure,
            is_conditional: self.is_conditional,
            is_enclosed: self.fence == Fence::Closed,
        };
        if !occurrence.is_arithmetic() && !occurrence.ends().any(Formula::depends_on_data) {
            let count = 1 + usize::from(occurrence.indices[0].is_range);
            occurrence.prelude =
                restate::prelude(mention.chain.indices().take(count), at, &self.items);
        }
        self.findings.occurrences.push(occurrence);
        None
    }

    fn swaps_elements(&self, array: &Chain) -> bool {
        let variable = self.scope.find(&array.place.root);
        self.critical.is_none() && variable.is_some_and(|variable| variable < self.outer)
    }

    /// A capital may bind a variable too, which a formula must not take for a constant.
    fn declare(&mut self, pattern: &Pat, _refutable: bool) {
        self.findings.has_opaque_code |= macros::is_in_pattern(pattern);
        self.scope.declare(pattern, false);
    }

    fn block(&mut self, block: &mut Block) {
        let items = self.items.len();
        scoped(self, |scan| {
            scan.declare_items(block);
            block.stmts.iter_mut().for_each(|statement| scan.statement(statement));
        });
        self.items.truncate(items);
    }

    fn for_body(&mut self, label: Option<Lifetime>, body: &mut Block) {
        let was_conditional = self.is_conditional;
        self.exits.push((label, true));
        self.block(body);
        self.exits.pop();
        self.is_conditional = was_conditional;
    }

    fn statement(&mut self, statement: &mut Stmt) {
        self.findings.has_opaque_code |= matches!(statement, Stmt::Item(_));
        if let Stmt::Item(definition @ Item::Macro(_)) = statement {
            self.items.push((self.scope.len(), definition.clone().into()));
        }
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
                (self.findings.has_loops, self.findings.has_for_loops) = (true, true);
                if let Some(misplaced) =
                    ["host", "teams"].iter().find_map(|name| find_attribute(&for_loop.attrs, name))
                {
                    self.errors.report(misplaced, "this loop is inside a kernel; mark the loops around it `#[host]`, or use `#[parallel]` here");
                }
                if let Some(marker) = marker(for_loop) {
                    if self.critical.is_some() {
                        self.errors.report(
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
            Expr::Await(wait) => self
                .errors
                .report(wait.await_token, "a kernel cannot `await`; do that before the loop"),
            Expr::Call(call) => {
                self.findings.has_calls |= name_of(&call.func).is_none_or(|name| name != "Some")
            }
            _ => {}
        }
        let depth = self.exits.len();
        self.exits.extend(
            exit.map(|(label, is_loop)| (label.as_ref().map(|label| label.name.clone()), is_loop)),
        );
        let branches = match expr {
            Expr::Binary(binary) => matches!(binary.op, BinOp::And(_) | BinOp::Or(_)),
            _ => matches!(expr, Expr::If(_) | Expr::Match(_) | Expr::While(_)),
        };
        let (was_conditional, jumps) = (self.is_conditional, self.jumps);
        self.is_conditional |= branches;
        walk_expr(self, expr, false);
        if branches {
            self.is_conditional = was_conditional || self.jumps > jumps;
        }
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
                        .filter(|source| !matches!(source.kind, SourceKind::Range));
                    slices.for_each(|source| self.expr(&mut source.expr));
                }
                Err(error) => self.errors.add(error),
            }
        }
        self.fenced(Fence::Closed, expr);
    }
}
