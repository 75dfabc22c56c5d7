//! Puts in a wait wherever a kernel that is still running could make a difference: before host code
//! that is not [inert](super::inert), before a destructor may run, and at the end.

use syn::{Block, Expr, Stmt, parse_quote};

use super::inert::Inert;
use super::kernel::Kernel;
use super::step::{Action, Step, block_number, kernels};
use crate::analyse::modes::AccessMode;
use crate::parse::clauses::FunctionClauses;
use crate::syntax::names::own;
use crate::syntax::search::{Node, nodes};

/// Adds the waits to a function's `steps`.
pub fn add(steps: &mut Vec<Step>, clauses: &FunctionClauses) {
    let (mut written, mut waits_itself) = (Vec::new(), true);
    for kernel in kernels(steps) {
        let usages = kernel.captures.iter().map(|capture| &capture.usage);
        let usages = usages.filter(|it| it.is_indexed() && !matches!(it.mode, AccessMode::Read));
        let slices = kernel.slices.iter().filter(|slice| slice.is_written);
        written.extend(usages.map(|it| it.place.clone()).chain(slices.map(|it| it.place.clone())));
        waits_itself &= is_awaited(kernel);
    }
    if !waits_itself {
        Waits { inert: Inert { written }, clauses }.steps(steps, false, true);
    }
}

/// Whether its launch waits for it.
fn is_awaited(kernel: &Kernel) -> bool {
    kernel.is_alone || !kernel.accumulated.is_empty()
}

fn wait() -> Stmt {
    let region = own("region");
    parse_quote!(#[allow(unreachable_code)] #region.wait();)
}

/// Whether `step`, as the last of its block, may give that a value.
fn is_value(step: &Step) -> bool {
    fn has_value(expr: &Expr) -> bool {
        match expr {
            Expr::ForLoop(_) | Expr::While(_) => false,
            Expr::If(it) => it.else_branch.as_ref().is_some_and(|(_, other)| has_value(other)),
            _ => true,
        }
    }
    match &step.action {
        Action::Host(statement) | Action::Nested { statement, .. } => match statement {
            Stmt::Expr(expr, None) => has_value(expr),
            Stmt::Macro(call) => call.semi_token.is_none(),
            _ => false,
        },
        _ => false,
    }
}

struct Waits<'a> {
    inert: Inert,
    clauses: &'a FunctionClauses,
}

impl Waits<'_> {
    /// `is_pending` says whether a kernel may be running when the steps begin, and `ends_idle`
    /// whether none may be when they end.
    fn steps(&self, steps: &mut Vec<Step>, mut is_pending: bool, mut ends_idle: bool) {
        let ends_with_value = steps.last().is_some_and(is_value);
        let mut rest = std::mem::take(steps).into_iter().peekable();
        while let Some(mut step) = rest.next() {
            if let Action::Host(statement) | Action::Nested { statement, .. } = &step.action {
                // What it binds may have a destructor.
                ends_idle |=
                    matches!(statement, Stmt::Local(_)) && !self.inert.statement(statement);
            }
            let is_end = ends_idle && ends_with_value && rest.peek().is_none();
            let begins_inert = match &step.action {
                Action::Kernel(kernel) => self.has_inert_header(kernel),
                Action::Host(statement) | Action::Nested { statement, .. } => {
                    self.begins_inert(statement)
                }
                _ => true,
            };
            if is_pending && (is_end || !begins_inert) {
                steps.push(Step::added(Action::Host(wait())));
                is_pending = false;
            }
            match &mut step.action {
                // An attribute may be a `cfg` that removes it.
                Action::Kernel(kernel) if is_awaited(kernel) => {
                    is_pending &= !kernel.header.attributes.is_empty();
                }
                Action::Kernel(_) | Action::Fused(_) => is_pending = true,
                Action::Host(Stmt::Expr(expr, _)) if is_pending => self.expr(expr, &mut [], false),
                Action::Nested { statement, blocks } => {
                    match statement {
                        Stmt::Expr(expr, _) if is_control_flow(expr) => {
                            self.expr(expr, blocks, is_end);
                        }
                        _ => blocks.iter_mut().for_each(|block| self.steps(block, false, true)),
                    }
                    is_pending = !is_end;
                }
                _ => {}
            }
            steps.push(step);
        }
        steps.extend((is_pending && ends_idle).then(|| Step::added(Action::Host(wait()))));
    }

    /// Whether what the host evaluates for its launch is inert.
    fn has_inert_header(&self, kernel: &Kernel) -> bool {
        let mut header = kernel.header.clone();
        let ranges = kernel.slices.iter().flat_map(|slice| &slice.range);
        let sections = self.clauses.maps.iter().flat_map(|map| &map.section);
        header.numbers().into_iter().all(|number| self.inert.expr(number))
            && ranges.chain(sections).all(|range| self.inert.expr(range))
    }

    fn begins_inert(&self, statement: &Stmt) -> bool {
        match statement {
            Stmt::Expr(expr, _) => self.head_is_inert(expr),
            _ => self.inert.statement(statement),
        }
    }

    /// Whether what `expr` does outside its blocks is inert. Of other expressions, that is all.
    fn head_is_inert(&self, expr: &Expr) -> bool {
        match expr {
            _ if !is_control_flow(expr) => self.inert.expr(expr),
            Expr::If(syn::ExprIf { cond, .. }) | Expr::While(syn::ExprWhile { cond, .. }) => {
                self.inert.expr(cond)
            }
            Expr::Match(choice) => self.inert.choice(choice),
            Expr::ForLoop(it) => self.inert.iterator(&it.expr),
            _ => true,
        }
    }

    /// Adds the waits inside `expr`, whose placeholders stand for `blocks`.
    fn expr(&self, expr: &mut Expr, blocks: &mut [Vec<Step>], ends_idle: bool) {
        // A head runs again after a loop's body, and its temporaries are dropped after a branch.
        let is_loud = !self.head_is_inert(expr);
        let branch_ends_idle = ends_idle || is_loud;
        match expr {
            Expr::Block(it) => self.block(&mut it.block, blocks, ends_idle),
            Expr::If(it) => {
                self.block(&mut it.then_branch, blocks, branch_ends_idle);
                let other = it.else_branch.iter_mut();
                other.for_each(|(_, other)| self.branch(other, blocks, branch_ends_idle));
            }
            Expr::Match(it) => {
                let bodies = it.arms.iter_mut().map(|arm| &mut arm.body);
                bodies.for_each(|body| self.branch(body, blocks, branch_ends_idle));
            }
            Expr::ForLoop(syn::ExprForLoop { body, .. })
            | Expr::While(syn::ExprWhile { body, .. })
            | Expr::Loop(syn::ExprLoop { body, .. }) => {
                // Only `loop` gives a value, and a `break` waits.
                self.block(body, blocks, is_loud);
            }
            _ => {}
        }
    }

    fn branch(&self, branch: &mut Expr, blocks: &mut [Vec<Step>], ends_idle: bool) {
        let begins_inert = self.head_is_inert(branch);
        self.expr(branch, blocks, ends_idle);
        let wait = wait();
        if ends_idle && matches!(branch, Expr::ForLoop(_) | Expr::While(_)) {
            *branch = parse_quote!({ #branch #wait });
        }
        if !begins_inert {
            *branch = parse_quote!({ #wait #branch });
        }
    }

    fn block(&self, block: &mut Block, blocks: &mut [Vec<Step>], ends_idle: bool) {
        if let Some(number) = block_number(block) {
            return self.steps(&mut blocks[number], true, ends_idle);
        }
        let first_loud = block.stmts.iter_mut().position(|statement| {
            let begins_inert = self.begins_inert(statement);
            if let (Stmt::Expr(expr, _), true) = (statement, begins_inert) {
                self.expr(expr, &mut [], false);
            }
            !begins_inert
        });
        first_loud.inspect(|&at| block.stmts.insert(at, wait()));
    }
}

/// How many blocks with kernels stand in `expr`.
fn placeholders(expr: &Expr) -> usize {
    nodes(expr).filter(|node| matches!(node, Node::Block(it) if block_number(it).is_some())).count()
}

/// Whether waits can go inside `expr`: it only chooses or repeats blocks, and any kernels are in
/// those. A loop without kernels does not count, as a failure might keep it from ending.
fn is_control_flow(expr: &Expr) -> bool {
    let has_kernels = placeholders(expr) > 0;
    let is_branch = |it: &Expr| placeholders(it) == 0 || is_control_flow(it);
    match expr {
        Expr::Block(_) => true,
        Expr::If(it) => {
            placeholders(&it.cond) == 0 && it.else_branch.iter().all(|(_, other)| is_branch(other))
        }
        Expr::Match(it) => {
            let guards = it.arms.iter().flat_map(|arm| &arm.guard).map(|(_, guard)| guard);
            guards.chain([&it.expr]).all(|head| placeholders(head) == 0)
                && it.arms.iter().all(|arm| is_branch(&arm.body))
        }
        Expr::ForLoop(syn::ExprForLoop { expr: head, .. })
        | Expr::While(syn::ExprWhile { cond: head, .. }) => has_kernels && placeholders(head) == 0,
        Expr::Loop(_) => has_kernels,
        _ => false,
    }
}
