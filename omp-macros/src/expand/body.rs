//! Rewrites a parallel loop's body to use views of what it captures.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Expr, Lifetime, Local, Macro, Pat, Result, Stmt};

use super::folds::{self, Accumulator, Folds};
use super::parts;
use super::places::{atomic, iterate_as_slices, joined, read_operands_first};
use super::{alias, located, own, subscript};
use crate::check::claim::Claim;
use crate::check::scan::critical_name;
use crate::check::update::{Operand, Spelling, recognise};
use crate::check::ways::{Usage, Way};
use crate::parse::chain::{Chain, Step, follow};
use crate::parse::clauses::Reduction;
use crate::parse::desugar::take_attribute;
use crate::parse::header::{Loop, marker};
use crate::parse::scope::{Role, Scope, simple};
use crate::parse::walk::{
    Access, Mention, Walk, is_compound, mentions, walk_expr, walk_macro, walk_statement,
};
use crate::parse::{macros, text};

/// How the body reaches a place from outside the loop.
#[derive(Clone)]
pub struct Binding {
    pub usage: Usage,
    /// What replaces the place; for the ways without a view, its raw handle.
    pub code: TokenStream,
    /// Statements that define `code` from the kernel's captures, in any loop's body.
    pub definition: TokenStream,
    /// How many subscripts go together into one index.
    pub rank: usize,
    /// The kernel's capture, if the array has private copies.
    pub reducer: Option<TokenStream>,
    /// Whether `code` is the view of an iteration's own part.
    pub is_part: bool,
    /// Whether the place belongs to an enclosing iteration, so that it may end before the kernel.
    pub is_lent: bool,
    /// Whether a macro gets the name. An inner loop then copies it, and does not define it anew.
    pub may_be_rebound: bool,
    /// What must follow each assignment to it.
    pub record: Option<TokenStream>,
}

impl Binding {
    pub fn new(usage: &Usage, code: TokenStream) -> Self {
        let rank = match &usage.way {
            Way::Own(Claim::Subscripts(subscripts)) => subscripts.len(),
            _ => 1,
        };
        let is_part = matches!(usage.way, Way::Own(_));
        Self {
            usage: usage.clone(),
            code,
            definition: TokenStream::new(),
            rank,
            reducer: None,
            is_part,
            is_lent: false,
            may_be_rebound: false,
            record: None,
        }
    }

    pub fn accumulating(usage: &Usage, Accumulator { code, record }: Accumulator) -> Self {
        Self { record, ..Self::new(usage, code) }
    }

    /// Puts a view for `get_unchecked` in the place of the raw handle.
    pub fn make_unchecked(&mut self) {
        let (alias, handle) = (alias(&self.usage.place), &self.code);
        self.definition = quote! {
            #[allow(unused)]
            let mut #alias = ::omp::__private::access::Unchecked::new(#handle);
        };
        self.code = quote!(#alias);
    }
}

/// What all loops of a kernel share.
#[derive(Clone, Copy)]
pub struct Nesting<'a> {
    pub is_teams: bool,
    /// The names of the critical sections.
    pub criticals: &'a [String],
    /// Whether a name may mean something other than it seems to.
    pub is_obscure: bool,
    /// How many parallel loops are around this one.
    pub depth: usize,
}

pub struct Body<'a> {
    pub header: &'a Loop,
    pub nesting: Nesting<'a>,
    pub bindings: Vec<Binding>,
    pub scope: Scope,
    /// The labels of the body's own loops around this point.
    loops: Vec<Option<Lifetime>>,
    in_closure: bool,
    /// The name of the critical section that this point is in.
    critical: Option<String>,
    shared: usize,
    outcome: Result<()>,
}

fn label() -> Lifetime {
    Lifetime::new("'iteration", Span::mixed_site())
}

/// The statements of the closure that runs one iteration. `prologue` binds the views.
pub fn expand(
    header: &Loop,
    scope: &Scope,
    nesting: Nesting<'_>,
    bindings: Vec<Binding>,
    (prologue, folds): (TokenStream, &Folds),
) -> Result<TokenStream> {
    let definitions: TokenStream =
        bindings.iter().map(|binding| binding.definition.clone()).collect();
    let mut body = Body {
        header,
        nesting,
        bindings,
        scope: scope.clone(),
        loops: Vec::new(),
        in_closure: false,
        critical: None,
        shared: 0,
        outcome: Ok(()),
    };
    header.declare(&mut body.scope);
    let mut block = header.body.clone();
    body.block(&mut block);
    body.outcome?;
    let (counter_names, patterns, label) = (parts::counters(header), parts::items(header), label());
    let [counters, items, iteration, end] = ["counters", "items", "iteration", "end"].map(own);
    let Folds { prologue: accumulators, epilogue, .. } = folds;
    Ok(quote! {
        let #counter_names = #counters;
        #definitions #prologue #accumulators
        let #end = #label: {
            let #patterns = #items;
            let _: () = #block;
            #[allow(unreachable_code)]
            #iteration.end()
        };
        #epilogue
        #end
    })
}

impl Body<'_> {
    /// The binding that covers `chain`, and the chain as it continues from there.
    pub fn find(&self, chain: &Chain) -> Option<(&Binding, Chain)> {
        let variable = self.scope.find(&chain.place.root)?;
        let covers = |binding: &&Binding| {
            binding.usage.variable == variable && binding.usage.place.contains(&chain.place)
        };
        let binding = self
            .bindings
            .iter()
            .filter(covers)
            .max_by_key(|binding| binding.usage.place.fields.len())?;
        Some((binding, chain.shortened(binding.usage.place.fields.len())))
    }

    /// Whether this is a team's serial part.
    pub fn in_team(&self) -> bool {
        self.nesting.is_teams && self.nesting.depth == 0
    }

    fn reorder(&self, expr: &mut Expr) {
        read_operands_first(expr, &self.scope, |chain| {
            self.find(chain).is_some_and(|(binding, _)| matches!(binding.usage.way, Way::Own(_)))
        });
    }

    fn check(&mut self, outcome: Result<Expr>, expr: &mut Expr) {
        match outcome {
            Ok(replacement) => *expr = replacement,
            Err(error) => self.outcome = self.outcome.clone().and(Err(error)),
        }
    }

    /// An update of a reduced variable or element, unless it can stay as it is.
    fn update(&mut self, expr: &Expr) -> Option<Expr> {
        let (binding, mut update) = self.bindings.iter().find_map(|binding| {
            let (Way::Reduced(operator, _) | Way::Fold(operator, _)) = &binding.usage.way else {
                return None;
            };
            let place = binding.usage.place.clone();
            let update = recognise(expr, &Reduction { place, operator: operator.clone() })?;
            let (found, _) = self.find(&update.target)?;
            std::ptr::eq(found, binding).then(|| (binding.clone(), update))
        })?;
        let way = &binding.usage.way;
        if let Way::Reduced(..) = way {
            return self.element_write(&binding, &update.target, update.operands);
        }
        folds::update(way, &binding.code, &update.operands[0])?;
        update.operands.iter_mut().for_each(|operand| self.expr(&mut operand.value));
        let steps =
            update.operands.iter().map(|operand| folds::update(way, &binding.code, operand));
        Some(Expr::Verbatim(quote!({ #(#steps)* })))
    }

    /// A store to a relaxed array, or an `op=` on one, which is a load and a store.
    fn relaxed_write(&mut self, expr: &Expr) -> Option<Expr> {
        let (left, value, spelling) = match expr {
            Expr::Assign(assign) => {
                (&assign.left, &assign.right, Spelling::Other { subtracts: false })
            }
            Expr::Binary(update) if is_compound(&update.op) => {
                (&update.left, &update.right, Spelling::Compound(update.op))
            }
            _ => return None,
        };
        let target = Chain::of(left)?;
        let (binding, _) =
            self.find(&target).filter(|(it, _)| matches!(it.usage.way, Way::Relaxed))?;
        let operand = Operand { value: (**value).clone(), spelling };
        self.element_write(&binding.clone(), &target, vec![operand])
    }

    /// The code that applies `operands` to `target`, an element of a relaxed or a reduced array.
    fn element_write(
        &mut self,
        binding: &Binding,
        target: &Chain,
        operands: Vec<Operand>,
    ) -> Option<Expr> {
        let mut index = target.indices().next()?.clone();
        self.expr(&mut index);
        let (span, name, handle) =
            (target.place.span(), binding.usage.place.to_string(), &binding.code);
        let [address, iteration, element] = ["address", "iteration", "element"].map(own);
        let (rt, index) = (quote!(::omp::__private), subscript(&index));
        let located_here = quote_spanned!(span=> let #address = #handle.locate(#index););
        let mut code = TokenStream::new();
        for Operand { value: mut operand, spelling } in operands {
            self.expr(&mut operand);
            let value = located(own("value"), operand.span());
            // Code that never runs gives the value its type, so that a mismatch reads as it should.
            let mut evaluated = quote!(let #value; if false { #value = #rt::array::any_element(#handle) } else { #value = #operand };);
            if spelling.subtracts() && !matches!(binding.usage.way, Way::Relaxed) {
                evaluated.extend(quote!(let #value = #rt::array_reduction::negated(#value);));
            }
            code.extend(match (&binding.usage.way, &binding.reducer, spelling) {
                (_, Some(reducer), _) => {
                    let update = quote_spanned!(span=> #reducer.update(#iteration, #name, #value, #index););
                    quote!(#evaluated #update)
                }
                (Way::Reduced(operator, join), None, _) => {
                    let operator = folds::element_operator(operator, join, span);
                    quote!(#evaluated #located_here unsafe { #rt::array_reduction::apply(#operator, #address, #value) };)
                }
                (_, _, Spelling::Compound(operator)) => {
                    let change = quote_spanned!(span=> (#element) #operator (#value););
                    quote! {
                        let #value = #operand;
                        #located_here
                        let mut #element = unsafe { #rt::relaxed::load(#address) };
                        #change
                        unsafe { #rt::relaxed::store(#address, #element) };
                    }
                }
                _ => quote!(#evaluated #located_here unsafe { #rt::relaxed::store(#address, #value) };),
            });
        }
        Some(Expr::Verbatim(quote!({ #code })))
    }

    /// What must follow `expr`, if it assigns variables whose latest value is wanted.
    fn records(&self, expr: &Expr) -> TokenStream {
        let Expr::Assign(assign) = expr else { return TokenStream::new() };
        let mut targets = assign.clone();
        *targets.right = syn::parse_quote!(());
        let assigned = mentions(&targets.into(), &self.scope).into_iter().filter(Mention::assigns);
        assigned.filter_map(|mention| self.find(&mention.chain)?.0.record.clone()).collect()
    }

    fn critical(&mut self, name: &str, mut block: syn::ExprBlock) -> Result<Expr> {
        let attribute = take_attribute(&mut block.attrs, "critical");
        if self.in_closure {
            refuse!(
                attribute,
                "a closure could be called while the lock is held, and deadlock; mark the \
                 statement that calls it `#[critical]` instead"
            );
        }
        self.critical = Some(name.into());
        self.block(&mut block.block);
        self.critical = None;
        let guarded = self
            .bindings
            .iter()
            .filter(|binding| matches!(&binding.usage.way, Way::Critical(own) if own == name));
        let views = guarded.map(|Binding { usage, code, .. }| {
            let (alias, scope) = (alias(&usage.place), own("locked"));
            quote! {
                let #scope = &mut ();
                #[allow(unused)]
                let #alias = &mut *unsafe { ::omp::__private::critical::guarded(#code, #scope) };
            }
        });
        let lock = self.nesting.criticals.iter().position(|other| other == name).unwrap_or(0);
        let (syn::ExprBlock { attrs, block, .. }, iteration, section) =
            (block, own("iteration"), own("section"));
        let call = match self.in_team() {
            true => {
                quote!(unsafe { ::omp::__private::critical::team_critical(#iteration, #lock, #section) })
            }
            false => quote!(::omp::__private::critical::critical(#iteration, #lock, #section)),
        };
        // Only this code can make the token, so a `return` that a macro hides does not compile.
        let value = own("value");
        Ok(Expr::Verbatim(quote!(#(#attrs)* {
            let #section = ::omp::__private::critical::section(|| -> (_, ::omp::__private::iteration::IterationEnd) {
                #(#views)*
                #[allow(clippy::diverging_sub_expression)]
                let #value = #block;
                #[allow(unreachable_code)]
                (#value, #iteration.end())
            });
            let (#value, _) = #call;
            #value
        })))
    }

    /// Makes `local`, whose value has been rewritten, a variable of the team.
    fn share(&mut self, local: &mut Local, attribute: syn::Attribute) -> Result<()> {
        if !self.in_team() || self.in_closure {
            refuse!(
                attribute,
                "`#[shared]` belongs in a `#[teams]` loop, outside its `#[parallel]` loops and closures"
            );
        }
        let (Some(name), Some(init)) = (simple(&local.pat).cloned(), &mut local.init) else {
            refuse!(
                attribute,
                "a `#[shared]` variable needs a name and a value, as in `let mut tile = [0.0; 256];`"
            );
        };
        let ty =
            if let Pat::Type(typed) = &local.pat { typed.ty.to_token_stream() } else { quote!(_) };
        let (element, build) = (own("element"), own("build"));
        let mut array = (*init.expr).clone();
        let mut innermost = &mut array;
        while let Expr::Repeat(repeat) = innermost {
            innermost = &mut repeat.expr;
        }
        let value = std::mem::replace(innermost, Expr::Verbatim(element.to_token_stream()));
        // The closure is not told the type, or it could coerce the element to one of another size.
        let id = self.shared;
        self.shared += 1;
        // The name gets a reference. Each handle from here leads to the same memory on a GPU, so a
        // macro must not be able to keep one.
        let mutability = name.mutability;
        *init.expr = Expr::Verbatim(quote!(&#mutability *{
            let (#element, #build) = (#value, |#element| #array);
            unsafe { ::omp::__private::shared::Shared::<#ty, #id>::new(#element, #build) }
        }));
        local.pat = Pat::Ident(syn::PatIdent { mutability: None, ..name });
        Ok(())
    }
}

impl Walk for Body<'_> {
    fn scope(&mut self) -> &mut Scope {
        &mut self.scope
    }

    fn mention(&mut self, mention: Mention) -> Option<Expr> {
        let (span, root) = (mention.chain.place.span(), &mention.chain.place.root);
        let variable = &self.scope.0[mention.variable];
        let Some((binding, chain)) = self.find(&mention.chain) else {
            let place = follow(quote_spanned!(span=> (*#root)), &mention.chain.shortened(0).rest);
            let place = if mention.access == Access::Atomic {
                syn::parse_quote!(::omp::atomic!(#place))
            } else {
                place
            };
            return matches!(variable.role, Role::Shared).then_some(place);
        };
        let (code, steps) = (&located(&binding.code, span), chain.steps());
        let is_length = Mention { chain: chain.clone(), ..mention.clone() }.is_length();
        Some(match &binding.usage.way {
            Way::Read if !binding.is_part => follow(code, &chain.rest),
            Way::Own(_) if is_length && !binding.usage.is_opaque() => {
                Expr::Verbatim(parts::size(&chain.place).into_token_stream())
            }
            Way::Read if is_length => Expr::Verbatim(parts::extent(code)),
            Way::Read | Way::Own(_) => {
                let mut steps = joined(steps, binding.rank);
                if let Some(Step::Index(_, index)) = steps.first_mut() {
                    **index = Expr::Verbatim(subscript(index));
                }
                follow(code, &steps)
            }
            Way::Unchecked | Way::Fold(..) | Way::Last(_) => follow(code, steps),
            way if is_length
                && binding.usage.is_indexed()
                && !matches!(way, Way::Critical(name) if self.critical.as_ref() == Some(name)) =>
            {
                Expr::Verbatim(parts::extent(code))
            }
            Way::Atomic => Expr::Verbatim(atomic(binding, steps, span)),
            Way::Critical(_) => {
                let alias = alias(&binding.usage.place);
                let is_reference =
                    matches!(variable.role, Role::Held | Role::Reference | Role::Item(_))
                        && chain.place.fields.is_empty();
                match is_reference && chain.rest.is_empty() && mention.access == Access::Read {
                    true => Expr::Verbatim(quote_spanned!(span=> (&mut *#alias))),
                    false => follow(quote_spanned!(span=> (*#alias)), steps),
                }
            }
            Way::Relaxed | Way::Reduced(..) => {
                let [Step::Index(_, index), rest @ ..] = steps else { return None };
                let (address, index) = (own("address"), subscript(index));
                let located = quote_spanned!(span=> #code.locate(#index));
                let load = quote!({
                    let #address = #located;
                    unsafe { ::omp::__private::relaxed::load(#address) }
                });
                // The copy is not mutable, or a method could write it in place of the element.
                let copy = quote!(*&#load);
                follow(quote_spanned!(span=> (#copy)), rest)
            }
        })
    }

    fn swaps_elements(&self, array: &Chain) -> bool {
        self.find(array).is_some_and(|(binding, array)| {
            array.steps().is_empty() && matches!(binding.usage.way, Way::Own(_) | Way::Relaxed)
        })
    }

    fn for_body(&mut self, label: Option<Lifetime>, body: &mut Block) {
        self.loops.push(label);
        self.block(body);
        self.loops.pop();
    }

    fn statement(&mut self, statement: &mut Stmt) {
        if let Stmt::Expr(expr @ Expr::MethodCall(_), _) = statement {
            self.reorder(expr);
        }
        walk_statement(self, statement);
        if let Stmt::Local(local) = statement
            && let Some(attribute) = take_attribute(&mut local.attrs, "shared")
        {
            self.outcome = self.outcome.clone().and(self.share(local, attribute));
        }
    }

    fn call(&mut self, call: &mut Macro) {
        let name = macros::name(call);
        if call.path.segments.len() == 1 && macros::CHECKS.contains(&name.as_str()) {
            // The message should quote what the user wrote, and the check relies on this meaning.
            if let Some(arguments) = macros::arguments(call)
                .filter(|arguments| arguments.len() == 1 && name.ends_with("assert"))
            {
                let condition = &arguments[0];
                let message = format!("assertion failed: {}", text(condition))
                    .replace('{', "{{")
                    .replace('}', "}}");
                call.tokens = quote_spanned!(condition.span()=> #condition, #message);
            }
            let path = &call.path;
            call.path = syn::parse_quote_spanned!(path.span()=> ::core::#path);
        }
        // The check trusts these not to bind a name, so they must be the real ones.
        if call.path.is_ident("atomic")
            || (call.path.segments.len() == 2 && call.path.segments[0].ident == "omp")
        {
            let name = call.path.segments.last();
            call.path = syn::parse_quote_spanned!(call.path.span()=> ::omp::#name);
        }
        walk_macro(self, call);
    }

    fn expr(&mut self, expr: &mut Expr) {
        if let Some(write) = self.update(expr).or_else(|| self.relaxed_write(expr)) {
            *expr = write;
            return;
        }
        let records = self.records(expr);
        self.reorder(expr);
        let outer = (self.loops.len(), self.in_closure);
        match expr {
            Expr::Block(block) if let Some(Ok(name)) = critical_name(block) => {
                let outcome = self.critical(&name, block.clone());
                return self.check(outcome, expr);
            }
            Expr::ForLoop(for_loop) if let Some(marker) = marker(for_loop) => {
                let outcome = match self.in_closure {
                    true => Err(syn::Error::new_spanned(
                        marker,
                        "a loop in a closure cannot be parallel; move it out, or remove this",
                    )),
                    false => self.inner_loop(for_loop).map(Expr::Verbatim),
                };
                return self.check(outcome, expr);
            }
            Expr::Continue(jump)
                if !self.in_closure
                    && (if jump.label.is_some() {
                        jump.label == self.header.label && !self.loops.contains(&jump.label)
                    } else {
                        self.loops.is_empty()
                    }) =>
            {
                let (label, iteration) = (label(), own("iteration"));
                return *expr = Expr::Verbatim(quote!(break #label #iteration.end()));
            }
            Expr::While(syn::ExprWhile { label, .. }) | Expr::Loop(syn::ExprLoop { label, .. }) => {
                self.loops.push(label.as_ref().map(|label| label.name.clone()));
            }
            Expr::Closure(_) | Expr::Async(_) => self.in_closure = true,
            _ => {}
        }
        iterate_as_slices(expr, |chain| {
            self.find(chain).is_some_and(|(binding, chain)| {
                matches!(binding.usage.way, Way::Read) && chain.rest.is_empty()
            })
        });
        walk_expr(self, expr, false);
        self.loops.truncate(outer.0);
        self.in_closure = outer.1;
        if !records.is_empty() {
            *expr = Expr::Verbatim(quote!({ #expr; #records }));
        }
    }
}
