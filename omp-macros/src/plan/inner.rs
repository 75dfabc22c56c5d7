//! The plans of the `#[parallel]` loops inside a kernel, and the checks of where attributes stand.
//!
//! An inner loop's body may run on another thread than the code around it. So it gets copies of the
//! values that it reads, and handles on all else; [`Lending`] says which.

use syn::{Attribute, Expr, ExprForLoop, LitInt, Local, Result, Stmt};

use super::captures::changes;
use crate::analyse::claim::Claim;
use crate::analyse::formula::Leaf;
use crate::analyse::modes::{AccessMode, Given, Usage, analyse};
use crate::analyse::restate::Prelude;
use crate::analyse::uses::Occurrence;
use crate::parse::header::{Loop, SourceKind, marker};
use crate::syntax::attributes::find_attribute;
use crate::syntax::chain::{Chain, Place};
use crate::syntax::errors::Errors;
use crate::syntax::expr::bare;
use crate::syntax::scope::{Role, Scope, simple};
use crate::syntax::walk::{Mention, Walk, walk_expr, walk_statement};

/// The attribute that gives a loop's number among the [`InnerLoop`]s of the body that it is in.
const TAG: &str = "__omp_inner";

/// A parallel loop inside another.
pub struct InnerLoop {
    pub header: Loop,
    /// The variables around the loop.
    pub scope: Scope,
    /// What it uses from outside, and how it gets that.
    pub usages: Vec<(Usage, Lending)>,
    /// The parallel loops in its own body.
    pub inner: Vec<InnerLoop>,
}

/// How an inner loop gets a place from the iteration around it.
#[derive(Clone, Copy, PartialEq)]
pub enum Lending {
    /// Its closure copies the variable.
    Copied,
    /// It reduces or assigns the variable, and stores the result afterwards.
    Accumulated,
    /// It copies what the outer loop accumulates.
    Accumulator,
    /// It reads the outer iteration's own part of an array.
    Part,
    /// It follows a reference to memory that every thread can reach.
    Pointer,
    /// It sees the place just as the outer body does.
    Inherited,
    /// It writes through a handle.
    Handle,
}

/// A place from outside a loop, as the loop's body sees it.
#[derive(Clone)]
pub struct Visible {
    pub usage: Usage,
    /// Whether the body has only an iteration's own part of it.
    pub is_part: bool,
    /// Whether a macro gets the name, and might give it a new meaning.
    pub may_be_rebound: bool,
}

impl Visible {
    pub fn new(usage: &Usage) -> Self {
        let is_part = matches!(usage.mode, AccessMode::Own(_));
        Self { usage: usage.clone(), is_part, may_be_rebound: false }
    }
}

/// Plans the parallel loops in the body of `header`, which stands in `scope`, and tags each with its
/// number. With `in_team`, that body is a team's serial part.
pub fn plan(
    header: &mut Loop,
    scope: &Scope,
    visible: Vec<Visible>,
    in_team: bool,
) -> Result<Vec<InnerLoop>> {
    let mut finder = Finder {
        scope: scope.clone(),
        visible,
        in_team,
        in_closure: false,
        found: Vec::new(),
        errors: Errors::default(),
    };
    header.declare(&mut finder.scope);
    let mut body = header.body.clone();
    finder.block(&mut body);
    if !finder.found.is_empty() {
        header.body = body;
    }
    finder.errors.finish().map(|()| finder.found)
}

/// The number that [`plan`] has tagged `for_loop` with.
pub fn number(for_loop: &ExprForLoop) -> Option<usize> {
    find_attribute(&for_loop.attrs, TAG)?.parse_args::<LitInt>().ok()?.base10_parse().ok()
}

/// An index of `usage` that is always evaluated, with what it takes to evaluate it before the loop.
pub fn sure_index(usage: &Usage) -> Option<(&Occurrence, &Prelude)> {
    let mut sure = usage.occurrences.iter().filter(|it| !it.is_conditional);
    sure.find_map(|it| Some((it, it.prelude.as_ref()?)))
}

/// Of the usages that take in `place`, the position of the one that fits it most closely.
pub fn covering<'a>(
    usages: impl Iterator<Item = &'a Usage>,
    place: &Place,
    scope: &Scope,
) -> Option<usize> {
    let variable = scope.find(&place.root)?;
    let covering =
        usages.enumerate().filter(|(_, it)| it.variable == variable && it.place.contains(place));
    covering.max_by_key(|(_, usage)| usage.place.fields.len()).map(|(position, _)| position)
}

struct Finder {
    scope: Scope,
    visible: Vec<Visible>,
    in_team: bool,
    in_closure: bool,
    found: Vec<InnerLoop>,
    errors: Errors,
}

impl Finder {
    fn find(&self, place: &Place) -> Option<&Visible> {
        let usages = self.visible.iter().map(|visible| &visible.usage);
        covering(usages, place, &self.scope).map(|position| &self.visible[position])
    }

    fn inner_loop(&mut self, for_loop: &ExprForLoop) -> Result<InnerLoop> {
        let mut header = Loop::parse(for_loop, Default::default(), &self.scope)?;
        if let Some(clause) = header.clauses.names.iter().find(|name| *name == "num_teams") {
            refuse!(clause, "only an outermost loop has teams; remove this clause");
        }
        if let Some((kind, _)) = header.clauses.schedule.as_ref().filter(|it| it.0 == "runtime") {
            refuse!(kind, "only an outermost loop can read OMP_SCHEDULE; name the schedule here");
        }
        let parent = Vec::from_iter(self.visible.iter().map(|visible| visible.usage.clone()));
        let given = Given { parent: Some(&parent), ..Given::default() };
        let (mut usages, _) = analyse(&header, &self.scope, &given)?;
        settle_claims(&mut usages)?;
        header.numbers().into_iter().for_each(|number| self.expr(number));
        let slices = header.sources.iter_mut().filter(|it| !matches!(it.kind, SourceKind::Range));
        slices.for_each(|source| self.expr(&mut source.expr));

        let (mut lent, mut visible, mut errors) = (Vec::new(), Vec::new(), Errors::default());
        for usage in usages {
            let Some(lending) = errors.check(self.lending(&usage)) else { continue };
            visible.extend(match lending {
                Lending::Copied => None,
                Lending::Inherited => self.find(&usage.place).cloned(),
                Lending::Part => Some(Visible { is_part: true, ..Visible::new(&usage) }),
                _ => Some(Visible::new(&usage)),
            });
            lent.push((usage, lending));
        }
        errors.finish()?;
        let inner = plan(&mut header, &self.scope, visible, false)?;
        Ok(InnerLoop { header, scope: self.scope.clone(), usages: lent, inner })
    }

    fn lending(&self, usage: &Usage) -> Result<Lending> {
        let (place, root) = (&usage.place, &usage.place.root);
        let is_read = matches!(usage.mode, AccessMode::Read);
        Ok(match self.find(place) {
            _ if usage.is_accumulated() => Lending::Accumulated,
            Some(outer) if is_read && outer.is_part => Lending::Part,
            Some(outer) if is_read && outer.usage.is_accumulated() => Lending::Accumulator,
            Some(outer) if outer.may_be_rebound => Lending::Inherited,
            Some(outer) if !outer.is_part && !outer.usage.is_accumulated() => Lending::Inherited,
            None if is_read && self.is_reachable(usage.variable) => Lending::Pointer,
            None if is_read && self.points_at_the_stack(usage.variable) => refuse!(
                place,
                "other threads run this loop, and cannot follow `{root}` to a local array; use the \
                 array itself, which they copy"
            ),
            None if is_read => Lending::Copied,
            None if self.in_team && self.is_on_stack(usage) => refuse!(
                root,
                "the team's threads write `{root}`, so put `#[shared]` before its `let`"
            ),
            _ => Lending::Handle,
        })
    }

    /// Whether the variable surely refers to mapped or team memory, which every lane can reach.
    fn is_reachable(&self, variable: usize) -> bool {
        match &self.scope.0[variable].role {
            Role::Item(_) | Role::Shared => true,
            Role::Defined(value, limit) => {
                let Expr::Reference(borrow) = bare(value) else { return false };
                let Some(chain) = Chain::of(&borrow.expr).filter(|chain| !chain.rest.is_empty())
                else {
                    return false;
                };
                let root = self.scope.find_before(&chain.place.root, *limit);
                let is_part = |visible: &Visible| {
                    visible.is_part
                        && Some(visible.usage.variable) == root
                        && visible.usage.place == chain.place
                };
                self.visible.iter().any(is_part) || root.is_some_and(|root| self.is_reachable(root))
            }
            _ => false,
        }
    }

    /// Whether the syntax shows that the variable refers to an array on this thread's stack.
    fn points_at_the_stack(&self, variable: usize) -> bool {
        let Role::Defined(value, limit) = &self.scope.0[variable].role else { return false };
        let Expr::Reference(borrow) = bare(value) else { return false };
        let Some(chain) = Chain::of(&borrow.expr).filter(|chain| self.find(&chain.place).is_none())
        else {
            return false;
        };
        let root = self.scope.find_before(&chain.place.root, *limit).map(|at| &self.scope.0[at]);
        let declared = root.and_then(|root| root.declaration.as_ref().filter(|it| !it.is_loop));
        chain.rest.is_empty()
            && declared
                .is_some_and(|it| matches!(bare(&it.value), Expr::Array(_) | Expr::Repeat(_)))
    }

    /// Whether the syntax shows that `usage` is of one thread's own variable, and not through it.
    fn is_on_stack(&self, usage: &Usage) -> bool {
        let variable = &self.scope.0[usage.variable];
        let is_direct =
            || !usage.is_indexed() && !usage.derefs(&self.scope) && usage.place.fields.is_empty();
        matches!(variable.role, Role::Plain | Role::Part(..)) && (variable.is_array || is_direct())
    }

    fn check_shared(&self, local: &Local, attribute: &Attribute) -> Result<()> {
        if !self.in_team || self.in_closure {
            refuse!(
                attribute,
                "`#[shared]` belongs in a `#[teams]` loop, outside its `#[parallel]` loops and closures"
            );
        }
        if simple(&local.pat).is_none() || local.init.is_none() {
            refuse!(
                attribute,
                "a `#[shared]` variable needs a name and a value, as in `let mut tile = [0.0; 256];`"
            );
        }
        Ok(())
    }
}

/// Checks that each iteration's part can be worked out before the loop. Where a helper cannot be
/// called that early, one thread gets the whole array.
fn settle_claims(usages: &mut [Usage]) -> Result<()> {
    for number in 0..usages.len() {
        let AccessMode::Own(claim) = &usages[number].mode else { continue };
        let (read, written): (Vec<_>, Vec<_>) =
            usages.iter().partition(|usage| matches!(usage.mode, AccessMode::Read));
        for leaf in claim.formulas().into_iter().flat_map(|formula| formula.leaves()) {
            if let Leaf::Value(place, _) = leaf
                && !read.iter().any(|usage| usage.place == *place)
            {
                return Err(changes(place));
            }
        }
        let is_fixed = |it: &Mention| !written.iter().any(|w| w.place.overlaps(&it.chain.place));
        let can_guess =
            sure_index(&usages[number]).is_some_and(|(_, it)| it.captured.iter().all(is_fixed));
        if matches!(claim, Claim::Guessed) && !can_guess {
            usages[number].mode = AccessMode::Own(Claim::Everything);
        }
    }
    Ok(())
}

impl Walk for Finder {
    fn scope(&mut self) -> &mut Scope {
        &mut self.scope
    }

    fn mention(&mut self, _: Mention) -> Option<Expr> {
        None
    }

    fn statement(&mut self, statement: &mut Stmt) {
        walk_statement(self, statement);
        if let Stmt::Local(local) = statement
            && let Some(attribute) = find_attribute(&local.attrs, "shared")
        {
            let outcome = self.check_shared(local, attribute);
            self.errors.check(outcome);
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        let was_in_closure = self.in_closure;
        match expr {
            Expr::ForLoop(for_loop) if let Some(marker) = marker(for_loop) => {
                if self.in_closure {
                    let message =
                        "a loop in a closure cannot be parallel; move it out, or remove this";
                    return self.errors.report(marker, message);
                }
                let planned = self.inner_loop(for_loop);
                let (tag, number) = (quote::format_ident!("{TAG}"), self.found.len());
                for_loop.attrs.push(syn::parse_quote!(#[#tag(#number)]));
                return self.found.extend(self.errors.check(planned));
            }
            Expr::Block(block) if self.in_closure => {
                if let Some(attribute) = find_attribute(&block.attrs, "critical") {
                    let message = "a closure could be called while the lock is held, and deadlock; \
                                   mark the statement that calls it `#[critical]` instead";
                    self.errors.report(attribute, message);
                }
            }
            Expr::Closure(_) | Expr::Async(_) => self.in_closure = true,
            _ => {}
        }
        walk_expr(self, expr, false);
        self.in_closure = was_in_closure;
    }
}
