//! Walks a function's host code, and makes a step of each statement.

use std::mem::{replace, take};

use quote::ToTokens;
use syn::{Block, Expr, ExprForLoop, Macro, Stmt};

use super::kernel::Kernel;
use super::nests;
use super::step::{Action, Step, Use, UseKind, placeholder};
use crate::analyse::modes::AccessMode;
use crate::parse::clauses::FunctionClauses;
use crate::parse::header::{is_kernel, marker};
use crate::syntax::attributes::find_attribute;
use crate::syntax::chain::Place;
use crate::syntax::errors::Errors;
use crate::syntax::scope::{Role, Scope};
use crate::syntax::search::{Node, search};
use crate::syntax::walk::{
    Access, Mention, Walk, declare_items, scoped, walk_expr, walk_macro, walk_statement,
};

/// The steps of `body`, which stands in `scope` and has so many `kernels`.
pub fn steps(
    body: Block,
    clauses: &FunctionClauses,
    scope: &Scope,
    kernels: usize,
    errors: &mut Errors,
) -> Vec<Step> {
    let mut planner = Planner {
        clauses,
        kernels,
        errors,
        scope: scope.clone(),
        setting: Setting::Open,
        loops: 0,
        uses: Vec::new(),
        blocks: Vec::new(),
    };
    planner.steps(body.stmts)
}

/// The number of kernels in a statement of host code.
pub fn count_kernels(statement: &Stmt) -> usize {
    let mut count = 0;
    search(statement, |node| match node {
        Node::Expr(Expr::ForLoop(for_loop)) if is_kernel(for_loop) => {
            count += 1;
            false
        }
        Node::Expr(Expr::Closure(_) | Expr::Async(_) | Expr::Const(_)) | Node::Item(_) => false,
        _ => true,
    });
    count
}

/// Where host code stands. Only in the open is a loop a kernel.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Setting {
    Open,
    /// In a kernel's range or clauses.
    Header,
    Macro,
    Closure,
}

struct Planner<'a> {
    clauses: &'a FunctionClauses,
    kernels: usize,
    errors: &'a mut Errors,
    scope: Scope,
    setting: Setting,
    /// How many host loops are around this point.
    loops: usize,
    /// Each use so far, with the number of host loops around it.
    uses: Vec<(Use, usize)>,
    /// The blocks with kernels that the current statement has.
    blocks: Vec<Vec<Step>>,
}

impl Planner<'_> {
    fn steps(&mut self, statements: Vec<Stmt>) -> Vec<Step> {
        scoped(self, |planner| {
            declare_items(planner, &statements);
            statements.into_iter().filter_map(|statement| planner.step(statement)).collect()
        })
    }

    /// The step for `statement`, unless it is a kernel with errors.
    fn step(&mut self, statement: Stmt) -> Option<Step> {
        let (source, known) = (statement.to_token_stream(), self.scope.len());
        let first_use = self.uses.len();
        let action = match &statement {
            Stmt::Expr(Expr::ForLoop(for_loop), _) if is_kernel(for_loop) => {
                Action::Kernel(self.kernel(for_loop)?.into())
            }
            _ => {
                let (outer, mut walked) = (take(&mut self.blocks), statement.clone());
                self.statement(&mut walked);
                match replace(&mut self.blocks, outer) {
                    blocks if blocks.is_empty() => Action::Host(statement),
                    blocks => Action::Nested { statement: walked, blocks },
                }
            }
        };
        let uses = self.uses[first_use..].iter().filter(|(it, _)| it.variable < known);
        let uses = uses.map(|(it, loops)| Use { repeats: *loops > self.loops, ..it.clone() });
        Some(Step { action, uses: uses.collect(), source })
    }

    fn kernel(&mut self, for_loop: &ExprForLoop) -> Option<Kernel> {
        let is_alone = self.kernels == 1 && self.loops == 0;
        let mut kernel =
            self.errors.check(Kernel::plan(for_loop, self.clauses, &self.scope, is_alone, None))?;
        kernel.collapsed = nests::collapsed(for_loop, self.clauses, &kernel).map(Box::new);
        let mut header = kernel.header.clone();
        let ranges = kernel.slices.iter().filter_map(|slice| slice.range.clone());
        for mut number in header.numbers().into_iter().map(|it| it.clone()).chain(ranges) {
            self.within(Setting::Header, |planner| planner.expr(&mut number));
        }
        for slice in &kernel.slices {
            let kind = match header.sources[slice.source].may_be_written {
                true => UseKind::Other,
                false => UseKind::Kernel { writes: slice.is_written },
            };
            self.note(&slice.place, kind);
        }
        for usage in kernel.usages() {
            let kind = match usage.mode {
                AccessMode::Read if usage.is_indexed() => UseKind::Kernel { writes: false },
                AccessMode::Read => UseKind::Host { writes: false },
                AccessMode::Critical(_) => UseKind::Other,
                _ if usage.is_indexed() && !usage.is_accumulated() => {
                    UseKind::Kernel { writes: true }
                }
                _ => UseKind::Other,
            };
            self.note(&usage.place, kind);
        }
        Some(kernel)
    }

    /// Notes a use, unless it is of a slice parameter, which is held for the whole call.
    fn note(&mut self, place: &Place, kind: UseKind) {
        if let Some(variable) = self.scope.find(&place.root)
            && !matches!(self.scope.0[variable].role, Role::Held)
        {
            let found = Use { variable, place: place.clone(), kind, repeats: false };
            self.uses.push((found, self.loops));
        }
    }

    fn within(&mut self, setting: Setting, walk: impl FnOnce(&mut Self)) {
        let outer = self.setting;
        self.setting = outer.max(setting);
        walk(self);
        self.setting = outer;
    }

    fn host_loop(&mut self, expr: &mut Expr) {
        self.loops += 1;
        walk_expr(self, expr, false);
        self.loops -= 1;
    }
}

impl Walk for Planner<'_> {
    fn scope(&mut self) -> &mut Scope {
        &mut self.scope
    }

    fn mention(&mut self, mention: Mention) -> Option<Expr> {
        let is_element =
            mention.chain.indices().next().is_some_and(|index| !matches!(index, Expr::Range(_)));
        let kind = match mention.access {
            _ if self.setting == Setting::Closure => UseKind::Other,
            _ if mention.is_length() => UseKind::Host { writes: false },
            Access::Read if is_element => UseKind::Host { writes: false },
            Access::Assign | Access::Update if is_element => UseKind::Host { writes: true },
            _ => UseKind::Other,
        };
        self.note(&mention.chain.place, kind);
        None
    }

    fn block(&mut self, block: &mut Block) {
        if self.setting == Setting::Open && block.stmts.iter().any(|it| count_kernels(it) > 0) {
            let steps = self.steps(take(&mut block.stmts));
            block.stmts.push(placeholder(self.blocks.len()));
            self.blocks.push(steps);
        } else {
            scoped(self, |planner| {
                declare_items(planner, &block.stmts);
                block.stmts.iter_mut().for_each(|statement| planner.statement(statement));
            });
        }
    }

    fn statement(&mut self, statement: &mut Stmt) {
        if let Stmt::Local(local) = &statement
            && let Some(shared) = find_attribute(&local.attrs, "shared")
        {
            self.errors.report(shared, "`#[shared]` belongs in a `#[teams]` loop");
        }
        walk_statement(self, statement);
    }

    fn call(&mut self, call: &mut Macro) {
        self.within(Setting::Macro, |planner| walk_macro(planner, call));
    }

    fn expr(&mut self, expr: &mut Expr) {
        match expr {
            // A kernel is a statement, so one in a `match` arm gets a block.
            Expr::ForLoop(for_loop) if is_kernel(for_loop) && self.setting == Setting::Open => {
                let stmts = vec![Stmt::Expr(replace(expr, Expr::PLACEHOLDER), None)];
                let mut block = Block { brace_token: Default::default(), stmts };
                self.block(&mut block);
                *expr = syn::ExprBlock { attrs: Vec::new(), label: None, block }.into();
            }
            Expr::ForLoop(for_loop) => {
                if let Some(marker) = marker(for_loop).filter(|_| self.setting > Setting::Header) {
                    let message = "a loop in a closure or a macro is host code; move it out to \
                                   make it a kernel";
                    return self.errors.report(marker, message);
                }
                self.host_loop(expr);
            }
            Expr::While(_) | Expr::Loop(_) => self.host_loop(expr),
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => {
                self.within(Setting::Closure, |planner| walk_expr(planner, expr, false));
            }
            _ => {
                if let Expr::Block(block) = expr
                    && let Some(critical) = find_attribute(&block.attrs, "critical")
                {
                    self.errors.report(critical, "`#[critical]` belongs inside a kernel");
                }
                walk_expr(self, expr, false);
            }
        }
    }
}
