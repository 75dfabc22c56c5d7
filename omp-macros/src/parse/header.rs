//! A parallel loop: its clauses, what it runs over, and its body.

use proc_macro2::Span;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Attribute, Block, Expr, ExprForLoop, Ident, Lifetime, Meta, Pat, Result};

use super::clauses::LoopClauses;
use super::collapse::{self, Surroundings};
use crate::syntax::attributes::{find_attribute, take_attribute};
use crate::syntax::chain::Chain;
use crate::syntax::expr::{bare, name_of, text};
use crate::syntax::macros;
use crate::syntax::scope::{Role, Scope, simple};
use crate::syntax::search::expressions;
use crate::syntax::walk::{Access, Mention, mentions};

/// The methods that cut an `ndarray` array into views.
const LANES: [&str; 4] = ["axis_iter", "outer_iter", "rows", "columns"];

/// Where a loop's items come from.
#[derive(Clone)]
pub struct IterSource {
    pub kind: SourceKind,
    /// The range, or the slice.
    pub expr: Expr,
    /// Which of the collapsed loops it belongs to.
    pub depth: usize,
    /// Of a name, whether the body may write through its items, should it be a `&mut`.
    pub may_be_written: bool,
}

impl IterSource {
    /// Whether its items are views of an `ndarray` array.
    pub fn has_lanes(&self) -> bool {
        matches!(&self.kind, SourceKind::Slice { pieces: Some((cut, _)), .. } if LANES.iter().any(|it| cut == it))
    }

    /// The range, or the size of a slice's pieces.
    fn number(&mut self) -> Option<&mut Expr> {
        match &mut self.kind {
            SourceKind::Range => Some(&mut self.expr),
            SourceKind::Slice { pieces: Some((_, size)), .. } => Some(size),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub enum SourceKind {
    Range,
    /// A name, which may be a range or a slice.
    Either,
    /// With the method that cuts it into pieces, and their size or their axis.
    Slice {
        mutable: bool,
        pieces: Option<(Ident, Box<Expr>)>,
    },
}

/// How sources are put together.
#[derive(Clone)]
pub enum Iterable {
    /// The source with this number.
    Source(usize),
    Zip(Box<Iterable>, Box<Iterable>),
    /// With the number of a source that stands for the count.
    Enumerate(usize, Box<Iterable>),
    /// `rev`, `step_by` and the like.
    Adapted(Box<Iterable>, Ident, Option<Box<Expr>>),
}

#[derive(Clone)]
pub struct Loop {
    pub span: Span,
    /// Those that are not this crate's.
    pub attributes: Vec<Attribute>,
    pub is_teams: bool,
    pub clauses: LoopClauses,
    pub sources: Vec<IterSource>,
    /// The collapsed loops, the outermost first.
    pub levels: Vec<(Pat, Iterable)>,
    /// The innermost one's label.
    pub label: Option<Lifetime>,
    pub body: Block,
    /// Whether some source is not walked one item at a time.
    pub is_stepped: bool,
    /// Whether the body skips some iterations, because a range depended on an outer loop.
    pub is_triangular: bool,
}

/// The attribute that makes a loop parallel.
pub fn marker(for_loop: &ExprForLoop) -> Option<&Attribute> {
    find_attribute(&for_loop.attrs, "parallel").or(find_attribute(&for_loop.attrs, "teams"))
}

/// Whether the loop, met in host code, is a kernel.
pub fn is_kernel(for_loop: &ExprForLoop) -> bool {
    find_attribute(&for_loop.attrs, "host").is_none() || marker(for_loop).is_some()
}

fn is_plain(for_loop: &ExprForLoop) -> bool {
    marker(for_loop).or(find_attribute(&for_loop.attrs, "host")).is_none()
}

impl Loop {
    pub fn parse(for_loop: &ExprForLoop, mut clauses: LoopClauses, scope: &Scope) -> Result<Self> {
        let mut attributes = for_loop.attrs.clone();
        let is_teams = find_attribute(&attributes, "teams").is_some();
        if let Some(attribute) =
            take_attribute(&mut attributes, if is_teams { "teams" } else { "parallel" })
            && !matches!(attribute.meta, Meta::Path(_))
        {
            clauses.extend(attribute.meta.require_list()?.tokens.clone())?;
        }
        if let Some(second) =
            ["parallel", "teams", "host"].iter().find_map(|name| find_attribute(&attributes, name))
        {
            refuse!(second, "a loop takes only one of `#[parallel]`, `#[teams]` and `#[host]`");
        }
        let depth = clauses.collapse.unwrap_or(1);
        let mut parsed = Self {
            span: for_loop.for_token.span,
            attributes,
            is_teams,
            clauses,
            sources: Vec::new(),
            levels: Vec::new(),
            label: None,
            body: for_loop.body.clone(),
            is_stepped: false,
            is_triangular: false,
        };
        let (mut current, mut around) = (for_loop, Surroundings::default());
        loop {
            let (pattern, range) = around.enter(current, scope)?;
            let iterable = parsed.iterable(&range, scope, depth > 1)?;
            parsed.levels.push((pattern, iterable));
            if parsed.levels.len() == depth {
                parsed.label = current.label.as_ref().map(|label| label.name.clone());
                parsed.body = current.body.clone();
                parsed.body.stmts.splice(..0, around.prologue);
                parsed.is_triangular = around.is_triangular;
                parsed.find_written_sources();
                return Ok(parsed);
            }
            let Some((lets, inner)) =
                collapse::inside(current).filter(|(_, inner)| is_plain(inner))
            else {
                refuse!(
                    current.for_token,
                    "under `collapse({depth})`, this loop's body must be one plain `for` loop, after any immutable `let`s; move other statements inside it"
                )
            };
            around.pass(current, lets);
            parsed.attributes.extend(inner.attrs.iter().cloned());
            current = inner;
        }
    }

    /// A name after `in` is a mutable slice if the body writes through its items.
    fn find_written_sources(&mut self) {
        let (mut scope, body) = (Scope::default(), &self.body);
        if self.sources.iter().any(|source| matches!(source.kind, SourceKind::Either)) {
            self.declare(&mut scope);
            let body = syn::ExprBlock { attrs: Vec::new(), label: None, block: body.clone() };
            let mut arguments = Arguments::of(&body.block);
            let words = macros::names_in(body.to_token_stream());
            let mut plain_reads = Vec::new();
            for Mention { chain, variable, access } in mentions(&body.into(), &scope) {
                let Role::Counter(number) = scope.0[variable].role else { continue };
                let source = &mut self.sources[number];
                let is_item = chain.rest.is_empty() && chain.place.fields.is_empty();
                match access {
                    _ if !matches!(source.kind, SourceKind::Either) => {}
                    Access::Assign | Access::Update | Access::BorrowMut if !is_item => {
                        source.kind = SourceKind::Slice { mutable: true, pieces: None };
                    }
                    Access::Method(_, true) => source.may_be_written = true,
                    Access::Read if is_item => match arguments.take(&chain.place.root) {
                        true => source.may_be_written = true,
                        false => plain_reads.push(number),
                    },
                    _ => {}
                }
            }
            // Arithmetic takes a `&T` but no `&mut T`, and the name is borrowed while the loop runs.
            for (number, source) in self.sources.iter_mut().enumerate() {
                source.may_be_written &= !plain_reads.contains(&number)
                    && name_of(&source.expr).is_some_and(|name| !words.contains(name));
            }
        }
    }

    fn source(&mut self, kind: SourceKind, expr: &Expr) -> usize {
        let (expr, depth) = (bare(expr).clone(), self.levels.len());
        self.sources.push(IterSource { kind, expr, depth, may_be_written: false });
        self.sources.len() - 1
    }

    fn iterable(&mut self, expr: &Expr, scope: &Scope, collapsed: bool) -> Result<Iterable> {
        let slice = |mutable| SourceKind::Slice { mutable, pieces: None };
        let (kind, source) = match bare(expr) {
            Expr::MethodCall(call) => {
                let (name, argument) = (call.method.to_string(), call.args.first());
                let mutable = name.ends_with("_mut");
                match (name.trim_end_matches("_mut"), argument) {
                    ("iter", None) => (slice(mutable), &*call.receiver),
                    (cut @ ("windows" | "chunks" | "chunks_exact"), Some(size)) => {
                        let pieces =
                            Some((Ident::new(cut, call.method.span()), size.clone().into()));
                        (SourceKind::Slice { mutable, pieces }, &*call.receiver)
                    }
                    // A `rows` of the user's may give a range.
                    (cut, axis) if LANES.contains(&cut) && (mutable || cut.ends_with("iter")) => {
                        let axis = axis.cloned().unwrap_or(syn::parse_quote!(0));
                        let pieces = Some((Ident::new(cut, call.method.span()), axis.into()));
                        (SourceKind::Slice { mutable, pieces }, &*call.receiver)
                    }
                    ("into_iter" | "clone", None) => {
                        return self.iterable(&call.receiver, scope, collapsed);
                    }
                    ("zip", Some(other)) if !collapsed => {
                        let first = self.iterable(&call.receiver, scope, collapsed)?;
                        return Ok(Iterable::Zip(
                            first.into(),
                            self.iterable(other, scope, collapsed)?.into(),
                        ));
                    }
                    ("enumerate", None) if !collapsed => {
                        let inner = self.iterable(&call.receiver, scope, collapsed)?;
                        return Ok(Iterable::Enumerate(
                            self.source(SourceKind::Range, &syn::parse_quote!(())),
                            inner.into(),
                        ));
                    }
                    ("rev" | "copied" | "cloned", None)
                    | ("step_by" | "skip" | "take", Some(_)) => {
                        self.is_stepped |= name == "step_by";
                        let method =
                            Ident::new(&name.replace("cloned", "copied"), call.method.span());
                        let inner = self.iterable(&call.receiver, scope, collapsed)?;
                        return Ok(Iterable::Adapted(
                            inner.into(),
                            method,
                            argument.cloned().map(Box::new),
                        ));
                    }
                    ("zip" | "enumerate", _) => {
                        refuse!(call.method, "collapsed loops run over integer ranges")
                    }
                    (known, _) if is_adaptor(known) => refuse!(
                        call.method,
                        "a parallel loop cannot run over `{name}`; use a range, `iter`, `iter_mut`, `zip`, `enumerate`, `windows` or `chunks` and do the rest in its body, or mark it `#[host]`"
                    ),
                    _ => (SourceKind::Range, expr),
                }
            }
            Expr::Call(call) if call.args.len() == 2 && is_zip(&call.func) => {
                let (first, second) = (&call.args[0], &call.args[1]);
                let zip = Ident::new("zip", call.func.span());
                return self.iterable(&syn::parse_quote!((#first).#zip(#second)), scope, collapsed);
            }
            Expr::Reference(borrow) => (slice(borrow.mutability.is_some()), &*borrow.expr),
            other => match Chain::of(other)
                .filter(|chain| chain.rest.is_empty())
                .and_then(|chain| Some((scope.get(&chain.place.root)?, chain)))
            {
                Some((variable, _)) if matches!(variable.role, Role::Held) => {
                    (slice(variable.mutable), expr)
                }
                Some((variable, chain))
                    if variable.is_mutable_reference() && chain.place.fields.is_empty() =>
                {
                    (slice(true), expr)
                }
                Some(_) if !collapsed => (SourceKind::Either, expr),
                _ => (SourceKind::Range, expr),
            },
        };
        if collapsed && !matches!(kind, SourceKind::Range) {
            refuse!(expr, "collapsed loops run over integer ranges");
        }
        Ok(Iterable::Source(self.source(kind, source)))
    }

    /// The numbers in the header, which the code around the loop evaluates, in the order in which
    /// they are written.
    pub fn numbers(&mut self) -> Vec<&mut Expr> {
        fn gather<'a>(
            iterable: &'a mut Iterable,
            sources: &mut [Option<&'a mut Expr>],
        ) -> Vec<&'a mut Expr> {
            let (mut first, second) = match iterable {
                Iterable::Source(number) => (Vec::from_iter(sources[*number].take()), Vec::new()),
                Iterable::Zip(a, b) => (gather(a, sources), gather(b, sources)),
                Iterable::Enumerate(_, inner) => (gather(inner, sources), Vec::new()),
                Iterable::Adapted(inner, _, argument) => {
                    (gather(inner, sources), Vec::from_iter(argument.as_deref_mut()))
                }
            };
            first.extend(second);
            first
        }
        let mut sources = Vec::from_iter(self.sources.iter_mut().map(IterSource::number));
        let levels = self.levels.iter_mut().flat_map(|(_, level)| gather(level, &mut sources));
        self.clauses.expressions().chain(levels).collect()
    }

    /// Whether source `number` gives all its items, one by one, in either direction.
    pub fn takes_all_of(&self, number: usize) -> bool {
        fn takes(iterable: &Iterable, number: usize) -> bool {
            match iterable {
                Iterable::Source(own) => *own == number,
                Iterable::Adapted(inner, method, _) => method == "rev" && takes(inner, number),
                Iterable::Zip(..) | Iterable::Enumerate(..) => false,
            }
        }
        self.levels.iter().any(|(_, iterable)| takes(iterable, number))
    }

    /// Adds the variables that the patterns bind.
    pub fn declare(&self, scope: &mut Scope) {
        self.levels.iter().for_each(|(pattern, iterable)| self.bind(pattern, iterable, scope));
    }

    fn bind(&self, pattern: &Pat, iterable: &Iterable, scope: &mut Scope) {
        let pair = match pattern {
            Pat::Tuple(tuple)
                if tuple.elems.len() == 2
                    && !tuple.elems.iter().any(|part| matches!(part, Pat::Rest(_))) =>
            {
                Some((&tuple.elems[0], &tuple.elems[1]))
            }
            _ => None,
        };
        match (iterable, pair, simple(pattern).filter(|name| name.mutability.is_none())) {
            (Iterable::Adapted(inner, ..), ..) => self.bind(pattern, inner, scope),
            (Iterable::Zip(a, b), Some((first, second)), _) => {
                self.bind(first, a, scope);
                self.bind(second, b, scope);
            }
            (Iterable::Enumerate(count, inner), Some((first, second)), _) => {
                self.bind(first, &Iterable::Source(*count), scope);
                self.bind(second, inner, scope);
            }
            (&Iterable::Source(number), _, Some(name)) => match self.sources[number].kind {
                SourceKind::Range | SourceKind::Either => {
                    scope.push(&name.ident, Role::Counter(number), false)
                }
                SourceKind::Slice { mutable: true, .. } => {
                    scope.push(&name.ident, Role::Item(number), true)
                }
                SourceKind::Slice { .. } => scope.declare(pattern, false),
            },
            _ => scope.declare(pattern, false),
        }
    }
}

/// The names that are passed as they are to a function or a method.
struct Arguments(Vec<Ident>);

impl Arguments {
    fn of(body: &syn::Block) -> Self {
        let lists = expressions(body).filter_map(|expr| match expr {
            Expr::Call(call) => Some(&call.args),
            Expr::MethodCall(call) => Some(&call.args),
            _ => None,
        });
        Self(lists.flatten().filter_map(name_of).cloned().collect())
    }

    fn take(&mut self, name: &Ident) -> bool {
        self.0.iter().position(|other| other == name).map(|at| self.0.swap_remove(at)).is_some()
    }
}

fn is_zip(function: &Expr) -> bool {
    let path = text(function).replace(' ', "");
    ["zip", "iter::zip", "std::iter::zip", "core::iter::zip"]
        .contains(&path.trim_start_matches(':'))
}

/// Whether a method of this name surely gives something other than a range.
fn is_adaptor(name: &str) -> bool {
    let adaptors = "map filter filter_map flat_map flatten chain cycle scan fuse inspect peekable take_while \
        skip_while map_while rchunks split drain chars bytes lines keys values par_iter into_par_iter";
    adaptors.split_whitespace().any(|adaptor| adaptor == name)
}
