//! Rewrites a parallel loop's body to use views of what it captures.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Expr, Lifetime, Local, Macro, Pat, Stmt};

use super::binding::Binding;
use super::folds::{self, Folds};
use super::places::{
    arguments, atomic, iterate_as_slices, joined, pass_as_owner, read_operands_first,
};
use super::{alias, iteration_space, own_part, subscript};
use crate::analyse::modes::AccessMode;
use crate::analyse::update::{Operand, Spelling, recognise};
use crate::analyse::uses::critical_name;
use crate::parse::clauses::Reduction;
use crate::parse::header::Loop;
use crate::plan::inner::{self, InnerLoop};
use crate::syntax::attributes::take_attribute;
use crate::syntax::chain::{Chain, Projection, follow};
use crate::syntax::expr::{is_compound, text};
use crate::syntax::macros;
use crate::syntax::names::{located, own};
use crate::syntax::scope::{Role, Scope, simple};
use crate::syntax::walk::{Access, Mention, Walk, mentions, walk_expr, walk_macro, walk_statement};

/// What all loops of a kernel share.
#[derive(Clone, Copy)]
pub struct Nesting<'a> {
    pub is_teams: bool,
    /// The names of the critical sections.
    pub criticals: &'a [String],
    /// Whether a name may mean something other than it seems to.
    pub has_opaque_code: bool,
    /// How many parallel loops are around this one.
    pub depth: usize,
}

pub struct Body<'a> {
    pub header: &'a Loop,
    /// The plans of the parallel loops in it.
    inner: &'a [InnerLoop],
    pub nesting: Nesting<'a>,
    pub bindings: Vec<Binding>,
    pub scope: Scope,
    /// The labels of the body's own loops around this point.
    loops: Vec<Option<Lifetime>>,
    in_closure: bool,
    /// The name of the critical section that this point is in.
    critical: Option<String>,
    shared: usize,
}

fn label() -> Lifetime {
    Lifetime::new("'iteration", Span::mixed_site())
}

impl<'a> Body<'a> {
    /// The body of `header`, which stands in `scope`.
    pub fn new(
        header: &'a Loop,
        scope: &Scope,
        inner: &'a [InnerLoop],
        nesting: Nesting<'a>,
        bindings: Vec<Binding>,
    ) -> Self {
        let (mut scope, loops) = (scope.clone(), Vec::new());
        header.declare(&mut scope);
        Self {
            header,
            inner,
            nesting,
            bindings,
            scope,
            loops,
            in_closure: false,
            critical: None,
            shared: 0,
        }
    }

    /// The closure that runs one iteration. `views` bind the iteration's own parts.
    pub fn closure(mut self, views: &TokenStream, folds: &Folds) -> TokenStream {
        let mut block = self.header.body.clone();
        self.block(&mut block);
        let definitions = self.bindings.iter().map(|binding| &binding.definition);
        let (counters, patterns) =
            (iteration_space::counters(self.header), iteration_space::items(self.header));
        let [iteration, items, captures, state, end] =
            ["iteration", "items", "captures", "state", "end"].map(own);
        let (Folds { prologue, epilogue, .. }, label) = (folds, label());
        let mut code = quote!(#label: {
            let #patterns = #items;
            let _: () = #block;
            #[allow(unreachable_code)]
            #iteration.end()
        });
        if !epilogue.is_empty() {
            code = quote!(let #end = #code; #epilogue #end);
        }
        let scope = (self.nesting.depth > 0).then(|| own("scope"));
        quote! {
            #[inline(always)]
            move |#iteration, #counters, #items, #captures, #state, #scope| {
                #(#definitions)* #views #prologue #code
            }
        }
    }

    /// The binding that covers `chain`, and the chain as it continues from there.
    pub fn find(&self, chain: &Chain) -> Option<(&Binding, Chain)> {
        let usages = self.bindings.iter().map(|binding| &binding.usage);
        let binding = &self.bindings[inner::covering(usages, &chain.place, &self.scope)?];
        Some((binding, chain.shortened(binding.usage.place.fields.len())))
    }

    /// Whether this is a team's serial part.
    pub fn in_team(&self) -> bool {
        self.nesting.is_teams && self.nesting.depth == 0
    }

    fn reorder(&self, expr: &mut Expr) {
        read_operands_first(expr, &self.scope, |chain| {
            self.find(chain)
                .is_some_and(|(binding, _)| matches!(binding.usage.mode, AccessMode::Own(_)))
        });
    }

    /// An update of a reduced variable or element, unless it can stay as it is.
    fn update(&mut self, expr: &Expr) -> Option<Expr> {
        let (binding, mut update) = self.bindings.iter().find_map(|binding| {
            let (AccessMode::Reduced(operator, _) | AccessMode::Fold(operator, _)) =
                &binding.usage.mode
            else {
                return None;
            };
            let place = binding.usage.place.clone();
            let update = recognise(expr, &Reduction { place, operator: operator.clone() })?;
            let (found, _) = self.find(&update.target)?;
            std::ptr::eq(found, binding).then(|| (binding.clone(), update))
        })?;
        let mode = &binding.usage.mode;
        if let AccessMode::Reduced(..) = mode {
            return self.element_write(&binding, &update.target, update.operands);
        }
        folds::update(mode, &binding.code, &update.operands[0])?;
        update.operands.iter_mut().for_each(|operand| self.expr(&mut operand.value));
        let steps =
            update.operands.iter().map(|operand| folds::update(mode, &binding.code, operand));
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
            self.find(&target).filter(|(it, _)| matches!(it.usage.mode, AccessMode::Relaxed))?;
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
        let (rt, index) = (quote!(__omp), subscript(&index));
        let located_here = quote_spanned!(span=> let #address = #handle.locate(#index););
        let mut code = TokenStream::new();
        for Operand { value: mut operand, spelling } in operands {
            self.expr(&mut operand);
            let value = located(own("value"), operand.span());
            // Code that never runs gives the value its type, so that a mismatch reads as it should.
            let mut evaluated = quote!(let #value; if false { #value = #rt::array::any_element(#handle) } else { #value = #operand };);
            if spelling.subtracts() && !matches!(binding.usage.mode, AccessMode::Relaxed) {
                evaluated
                    .extend(quote!(let #value = #rt::array_reduction::Signed::negated(#value);));
            }
            code.extend(match (&binding.usage.mode, &binding.reducer, spelling) {
                (_, Some(reducer), _) => {
                    let update = quote_spanned!(span=> #reducer.update(#iteration, #name, #value, #index););
                    quote!(#evaluated #update)
                }
                (AccessMode::Reduced(operator, join), None, _) => {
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

    fn critical(&mut self, name: &str, mut block: syn::ExprBlock) -> Expr {
        take_attribute(&mut block.attrs, "critical");
        self.critical = Some(name.into());
        self.block(&mut block.block);
        self.critical = None;
        let guarded = self.bindings.iter().filter(
            |binding| matches!(&binding.usage.mode, AccessMode::Critical(own) if own == name),
        );
        let views = guarded.map(|Binding { usage, code, .. }| {
            let (alias, scope) = (alias(&usage.place), own("locked"));
            quote! {
                let #scope = &mut ();
                #[allow(unused)]
                let #alias = &mut *unsafe { __omp::critical::guarded(#code, #scope) };
            }
        });
        let lock = self.nesting.criticals.iter().position(|other| other == name).unwrap_or(0);
        let (syn::ExprBlock { attrs, block, .. }, iteration, section) =
            (block, own("iteration"), own("section"));
        let call = match self.in_team() {
            true => {
                quote!(unsafe { __omp::critical::team_critical(#iteration, #lock, #section) })
            }
            false => quote!(__omp::critical::critical(#iteration, #lock, #section)),
        };
        // Only this code can make the token, so a `return` that a macro hides does not compile.
        let value = own("value");
        Expr::Verbatim(quote!(#(#attrs)* {
            let #section = __omp::critical::section(|| -> (_, __omp::IterationEnd) {
                #(#views)*
                #[allow(clippy::diverging_sub_expression)]
                let #value = #block;
                #[allow(unreachable_code)]
                (#value, #iteration.end())
            });
            let (#value, _) = #call;
            #value
        }))
    }

    /// Makes `local`, whose value has been rewritten, a variable of the team.
    fn share(&mut self, local: &mut Local) {
        let (Some(name), Some(init)) = (simple(&local.pat).cloned(), &mut local.init) else {
            unreachable!("a plan's `#[shared]` variables have a name and a value")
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
            unsafe { __omp::shared::Shared::<#ty, #id>::new(#element, #build) }
        }));
        local.pat = Pat::Ident(syn::PatIdent { mutability: None, ..name });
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
        let (code, steps) = (&located(&binding.code, span), chain.projections());
        let is_length = Mention { chain: chain.clone(), ..mention.clone() }.is_length();
        Some(match &binding.usage.mode {
            AccessMode::Read if !binding.is_part => follow(code, &chain.rest),
            AccessMode::Own(_) if is_length && !binding.usage.is_opaque() => {
                Expr::Verbatim(own_part::size(&chain.place).into_token_stream())
            }
            AccessMode::Read if is_length => Expr::Verbatim(own_part::extent(code)),
            AccessMode::Read | AccessMode::Own(_) => {
                let mut steps = joined(steps, binding.rank);
                if let Some(Projection::Index(_, index)) = steps.first_mut() {
                    **index = Expr::Verbatim(subscript(index));
                }
                follow(code, &steps)
            }
            AccessMode::Unchecked | AccessMode::Fold(..) | AccessMode::Last(_) => {
                follow(code, steps)
            }
            mode if is_length
                && binding.usage.is_indexed()
                && !matches!(mode, AccessMode::Critical(name) if self.critical.as_ref() == Some(name)) =>
            {
                Expr::Verbatim(own_part::extent(code))
            }
            AccessMode::Atomic => Expr::Verbatim(atomic(binding, steps, span)),
            AccessMode::Critical(_) => {
                let alias = alias(&binding.usage.place);
                let is_reference =
                    matches!(variable.role, Role::Held | Role::Reference | Role::Item(_))
                        && chain.place.fields.is_empty();
                match is_reference && chain.rest.is_empty() && mention.access == Access::Read {
                    true => Expr::Verbatim(quote_spanned!(span=> (&mut *#alias))),
                    false => follow(quote_spanned!(span=> (*#alias)), steps),
                }
            }
            AccessMode::Relaxed | AccessMode::Reduced(..) => {
                let [Projection::Index(_, index), rest @ ..] = steps else { return None };
                let (address, index) = (own("address"), subscript(index));
                let located = quote_spanned!(span=> #code.locate(#index));
                let load = quote!({
                    let #address = #located;
                    unsafe { __omp::relaxed::load(#address) }
                });
                // The copy is not mutable, or a method could write it in place of the element.
                let copy = quote!(*&#load);
                follow(quote_spanned!(span=> (#copy)), rest)
            }
        })
    }

    fn swaps_elements(&self, array: &Chain) -> bool {
        self.find(array).is_some_and(|(binding, array)| {
            array.projections().is_empty()
                && matches!(binding.usage.mode, AccessMode::Own(_) | AccessMode::Relaxed)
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
            && take_attribute(&mut local.attrs, "shared").is_some()
        {
            self.share(local);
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
                return *expr = self.critical(&name, block.clone());
            }
            Expr::ForLoop(for_loop) if let Some(number) = inner::number(for_loop) => {
                return *expr = Expr::Verbatim(self.inner_loop(&self.inner[number]));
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
                matches!(binding.usage.mode, AccessMode::Read) && chain.rest.is_empty()
            })
        });
        let owner = |(_, chain): &(_, Chain)| {
            self.find(chain).filter(|(_, rest)| rest.rest.is_empty())?.0.owner.clone()
        };
        let owners =
            Vec::from_iter(arguments(expr).iter().filter_map(|it| Some((it.0, owner(it)?))));
        walk_expr(self, expr, false);
        for (number, owner) in owners {
            pass_as_owner(expr, number, &owner);
        }
        self.loops.truncate(outer.0);
        self.in_closure = outer.1;
        if !records.is_empty() {
            *expr = Expr::Verbatim(quote!({ #expr; #records }));
        }
    }
}
