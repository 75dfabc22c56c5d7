//! Holds a local array or a field across several kernels, so that it stays on the device.
//!
//! A slice parameter is held for the whole call. Anything else is held over a run of statements in
//! which host code only indexes it or asks its length, which the hold can answer.

use quote::{quote, quote_spanned};
use syn::{Expr, Stmt};

use super::host::Host;
use super::kernel::source_place;
use super::{checked, numbered};
use crate::check::ways::{Given, Way, analyse};
use crate::parse::chain::Place;
use crate::parse::clauses::FunctionClauses;
use crate::parse::header::{Kind, Loop, is_kernel};
use crate::parse::scope::{Role, Scope};
use crate::parse::walk::{Access, Mention, Walk, walk_expr};

#[derive(Clone, Copy, PartialEq)]
enum Use {
    /// A kernel's use as an array, and whether that kernel may run more than once.
    Kernel {
        writes: bool,
        repeats: bool,
    },
    /// One that a hold can serve.
    Host {
        writes: bool,
    },
    Other,
}

/// The uses of variables in one statement.
struct Survey<'a> {
    clauses: &'a FunctionClauses,
    scope: Scope,
    loops: usize,
    in_closure: bool,
    uses: Vec<(usize, Place, Use)>,
}

impl Survey<'_> {
    fn kernel(&mut self, for_loop: &syn::ExprForLoop) -> Option<()> {
        let mut header = Loop::parse(for_loop, self.clauses.for_loop.clone(), &self.scope).ok()?;
        let (usages, _) =
            analyse(&header, &self.scope, &Given { maps: &self.clauses.maps, ..Given::default() })
                .ok()?;
        header.numbers().into_iter().for_each(|number| self.expr(number));
        let repeats = self.loops > 0;
        for source in header.sources.iter().filter(|source| !matches!(source.kind, Kind::Range)) {
            let (place, range) = source_place(source).ok()?;
            range.into_iter().for_each(|mut range| self.expr(&mut range));
            let writes = matches!(source.kind, Kind::Slice { mutable: true, .. });
            let kind =
                if source.may_be_written { Use::Other } else { Use::Kernel { writes, repeats } };
            self.uses.push((self.scope.find(&place.root)?, place, kind));
        }
        for usage in usages {
            let kind = match usage.way {
                Way::Read if usage.is_indexed() => Use::Kernel { writes: false, repeats },
                Way::Read => Use::Host { writes: false },
                Way::Critical(_) | Way::Fold(..) | Way::Last(_) => Use::Other,
                _ if usage.is_indexed() => Use::Kernel { writes: true, repeats },
                _ => Use::Other,
            };
            self.uses.push((usage.variable, usage.place, kind));
        }
        Some(())
    }
}

impl Walk for Survey<'_> {
    fn scope(&mut self) -> &mut Scope {
        &mut self.scope
    }

    fn mention(&mut self, mention: Mention) -> Option<Expr> {
        let is_element =
            mention.chain.indices().next().is_some_and(|index| !matches!(index, Expr::Range(_)));
        let kind = match mention.access {
            _ if self.in_closure => Use::Other,
            _ if mention.is_length() => Use::Host { writes: false },
            Access::Read if is_element => Use::Host { writes: false },
            Access::Assign | Access::Update if is_element => Use::Host { writes: true },
            _ => Use::Other,
        };
        self.uses.push((mention.variable, mention.chain.place, kind));
        None
    }

    fn expr(&mut self, expr: &mut Expr) {
        let outer = (self.loops, self.in_closure);
        match expr {
            Expr::ForLoop(for_loop) if is_kernel(for_loop) && !self.in_closure => {
                // Its errors are reported when it is expanded.
                return self.kernel(for_loop).unwrap_or(());
            }
            Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) => self.loops += 1,
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => self.in_closure = true,
            _ => {}
        }
        walk_expr(self, expr, false);
        (self.loops, self.in_closure) = outer;
    }
}

/// A place that is held from one statement to another.
struct Run {
    variable: usize,
    place: Place,
    first: usize,
    last: usize,
    /// How many launches use it, where a loop counts as two.
    launches: usize,
    /// Whether a kernel writes it, and whether host code does.
    writes: [bool; 2],
    is_open: bool,
}

impl Host<'_> {
    fn runs(&self, statements: &[Stmt]) -> Vec<Run> {
        let mut survey = Survey {
            clauses: self.clauses,
            scope: self.scope.clone(),
            loops: 0,
            in_closure: self.in_closure,
            uses: Vec::new(),
        };
        let mut runs: Vec<Run> = Vec::new();
        for (index, statement) in statements.iter().enumerate() {
            let known = survey.scope.len();
            survey.statement(&mut statement.clone());
            let mut uses = std::mem::take(&mut survey.uses);
            uses.retain(|(variable, ..)| {
                *variable < known && !matches!(survey.scope.0[*variable].role, Role::Held)
            });
            let related = |variable: usize, place: &Place| {
                let all =
                    uses.iter().filter(|(own, other, _)| *own == variable && other.overlaps(place));
                Vec::from_iter(
                    all.map(|(_, other, kind)| if other == place { *kind } else { Use::Other }),
                )
            };
            for (variable, place, _) in &uses {
                let is_taken =
                    |run: &Run| run.is_open && run.variable == *variable && run.place == *place;
                let starts =
                    related(*variable, place).iter().any(|kind| matches!(kind, Use::Kernel { .. }));
                if starts
                    && !runs.iter().any(is_taken)
                    && !self.kept.iter().any(|(own, kept, _)| own == variable && kept == place)
                {
                    runs.push(Run {
                        variable: *variable,
                        place: place.clone(),
                        first: index,
                        last: index,
                        launches: 0,
                        writes: [false; 2],
                        is_open: true,
                    });
                }
            }
            for run in runs.iter_mut().filter(|run| run.is_open) {
                let kinds = related(run.variable, &run.place);
                run.is_open = !kinds.contains(&Use::Other);
                for kind in kinds.into_iter().filter(|_| run.is_open) {
                    match kind {
                        Use::Kernel { writes, repeats } => {
                            (run.last, run.launches) =
                                (index, run.launches + 1 + usize::from(repeats));
                            run.writes[0] |= writes;
                        }
                        _ => run.writes[1] |= kind == Use::Host { writes: true },
                    }
                }
            }
        }
        // Only a kernel's write shows that the place is an array that can be held for writing.
        runs.retain(|run| run.launches > 1 && (run.writes[0] || !run.writes[1]));
        runs
    }

    /// Calls `rewrite` with each statement and its index, and adds the holds around them.
    pub fn statements(
        &mut self,
        statements: Vec<Stmt>,
        mut rewrite: impl FnMut(&mut Self, usize, &mut Stmt),
    ) -> Vec<Stmt> {
        let (runs, count, outer) = (self.runs(&statements), statements.len(), self.kept.len());
        let hold = |number: usize| numbered(&format!("kept_{outer}"), number);
        let verbatim = |code| Stmt::Expr(Expr::Verbatim(code), None);
        let mut result = Vec::new();
        for (index, mut statement) in statements.into_iter().enumerate() {
            for (number, Run { variable, place, writes, .. }) in
                runs.iter().enumerate().filter(|(_, run)| run.first == index)
            {
                let name = hold(number);
                let value = match writes[0] {
                    true => {
                        let array = quote_spanned!(place.span()=> #place.__omp_array_mut());
                        let array = checked(&quote!(bounds::Writable), &array, place.span());
                        quote!(::omp::__private::capture::Kept(#array))
                    }
                    false => self.probe(place, &quote!(__omp_kind().keep)),
                };
                result.push(verbatim(quote!(let mut #name = #value;)));
                self.kept.push((*variable, place.clone(), name));
            }
            rewrite(self, index, &mut statement);
            result.push(statement);
            for (number, _) in runs.iter().enumerate().filter(|(_, run)| run.last == index) {
                let name = hold(number);
                self.kept.retain(|(.., other)| *other != name);
                if index + 1 < count {
                    result.push(verbatim(quote!(::core::mem::drop(#name);)));
                }
            }
        }
        result
    }
}
