//! Makes an element of a view do what an element of a slice does.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Expr, Ident, Member, parse_quote_spanned};

use super::binding::Binding;
use super::{runtime, subscript};
use crate::syntax::chain::{Chain, Place, Projection};
use crate::syntax::expr::is_compound;
use crate::syntax::expr::{bare, is_pure, text};
use crate::syntax::names::{located, numbered, own};
use crate::syntax::scope::Scope;
use crate::syntax::search::expressions;
use crate::syntax::walk::mentions;

/// `steps`, with the first `rank` indices as one.
pub fn joined(steps: &[Projection], rank: usize) -> Vec<Projection> {
    let indices: Vec<_> = steps
        .iter()
        .take(rank)
        .map_while(|step| if let Projection::Index(_, index) = step { Some(index) } else { None })
        .collect();
    match steps {
        // The rest of the array is not the iteration's, so `a[start..][..n]` is taken in one step.
        [Projection::Index(bracket, tail), Projection::Index(_, within), rest @ ..]
            if let Expr::Range(syn::ExprRange { start: Some(start), end: None, .. }) =
                bare(tail) =>
        {
            let span = bracket.span.join();
            let index = quote_spanned!(span=> __omp::relative::after(#start, #within));
            [&[Projection::Index(*bracket, Expr::Verbatim(index).into())], rest].concat()
        }
        [Projection::Index(bracket, first), ..]
            if rank > 1
                && indices.len() == rank
                && !matches!(bare(first), Expr::Array(_) | Expr::Tuple(_)) =>
        {
            let list = Expr::Verbatim(quote_spanned!(bracket.span.join()=> [#(#indices),*]));
            [Projection::Index(*bracket, list.into())]
                .into_iter()
                .chain(steps[rank..].iter().cloned())
                .collect()
        }
        _ => steps.to_vec(),
    }
}

/// Makes each `&array` that `expr` iterates over a slice, if `array` is `is_captured`.
pub fn iterate_as_slices(expr: &mut Expr, is_captured: impl Fn(&Chain) -> bool) {
    let joins = |name: &Ident| name == "zip" || name == "chain";
    let iterables: Vec<_> = match expr {
        Expr::ForLoop(for_loop) => vec![&mut *for_loop.expr],
        Expr::MethodCall(call) if joins(&call.method) => call.args.iter_mut().collect(),
        Expr::Call(syn::ExprCall { func, args, .. }) => match &**func {
            Expr::Path(path) if path.path.segments.last().is_some_and(|it| joins(&it.ident)) => {
                args.iter_mut().collect()
            }
            _ => return,
        },
        _ => return,
    };
    for iterable in iterables {
        if let Expr::Reference(borrow @ syn::ExprReference { mutability: None, .. }) =
            bare(iterable)
            && Chain::of(&borrow.expr).is_some_and(|chain| is_captured(&chain))
        {
            *iterable = parse_quote_spanned! {borrow.span()=>
                __omp::iterate_vec::Borrowed(#borrow).__omp_iterable()
            };
        }
    }
}

/// If `expr` calls a function, the arguments that are a place or a reference to one, each with its number.
/// A generic function may rely on their types, so this leaves out those that are known to be generic.
pub fn arguments(expr: &Expr) -> Vec<(usize, Chain)> {
    const GENERIC: [&str; 7] = ["zip", "chain", "eq", "min", "max", "black_box", "identity"];
    let (name, arguments) = match expr {
        Expr::Call(call) => (text(&call.func), &call.args),
        Expr::MethodCall(call)
            if Chain::of(&call.receiver).is_some_and(|it| it.place.root == "self") =>
        {
            (call.method.to_string(), &call.args)
        }
        _ => return Vec::new(),
    };
    let name = name.rsplit(' ').next().unwrap_or_default();
    let is_function = !name.starts_with(char::is_uppercase) && !GENERIC.contains(&name);
    let place = |(number, argument)| {
        let chain = match bare(argument) {
            Expr::Reference(borrow) if borrow.mutability.is_none() => Chain::of(&borrow.expr),
            other => Chain::of(other),
        };
        chain.filter(|chain| is_function && chain.rest.is_empty()).map(|chain| (number, chain))
    };
    arguments.iter().enumerate().filter_map(place).collect()
}

/// The places that `body` has among such arguments.
pub fn passed(body: &Block) -> Vec<Place> {
    expressions(body).flat_map(arguments).map(|(_, chain)| chain.place).collect()
}

/// Makes argument `number` of `call` go through `owner`.
pub fn pass_as_owner(call: &mut Expr, number: usize, owner: &Ident) {
    let (Expr::Call(syn::ExprCall { args, .. })
    | Expr::MethodCall(syn::ExprMethodCall { args, .. })) = call
    else {
        return;
    };
    let (argument, span) = (&args[number], args[number].span());
    let owner = located(owner, span);
    args[number] = Expr::Verbatim(match bare(argument) {
        Expr::Reference(_) => quote_spanned!(span=> #owner.by_reference(#argument)),
        _ => quote_spanned!(span=> #owner.by_value(#argument, 0)),
    });
}

/// The `&Atomic` for the number at `steps` from `handle`. The user's indices stay outside `unsafe`.
pub fn atomic(binding: &Binding, steps: &[Projection], span: Span) -> TokenStream {
    let (rt, handle, is_array) = (runtime(span), &binding.code, binding.usage.is_indexed());
    let [address, iteration, scope] = ["address", "iteration", "scope"].map(own);
    let scope = if binding.is_lent { quote!(#scope) } else { quote!(#iteration.scope()) };
    let (start, steps) = match steps {
        [Projection::Index(_, index), rest @ ..] if is_array => {
            let index = subscript(index);
            (quote_spanned!(span=> #handle.locate(#index)), rest)
        }
        _ => (quote_spanned!(span=> #handle.address()), steps),
    };
    let steps = steps.iter().map(|step| match step {
        Projection::Field(_, field) => field_address(&address, field),
        Projection::Index(_, index) => quote_spanned!(span=> #rt::array::element(#address, #index)),
        Projection::Deref(star) => quote_spanned!(star.span=> ::core::compile_error!("an atomic cannot be behind a pointer")),
    });
    let at = quote_spanned! {span=>
        ::omp::AtomicNumber::__omp_require_atomic(#rt::atomic::Updated(#address).__omp_checked()).at(#scope)
    };
    let block = quote!({ let #address = #start; #(let #address = #steps;)* unsafe { #at } });
    quote_spanned!(span=> (#block))
}

/// The address of `field` in what is at `address`.
///
/// The code that never runs compiles only for a plain field. One of a union needs `unsafe`, and one
/// that the user's `DerefMut` would reach borrows the whole while that is borrowed.
fn field_address(address: &Ident, field: &Member) -> TokenStream {
    let (whole, borrow) = (own("whole"), own("borrow"));
    let named = quote_spanned!(field.span()=> #whole.#field);
    located(
        quote!({
            if false {
                let mut #whole = unsafe { #address.read() };
                let #borrow = __omp::inner_borrows::reserve(&mut #whole);
                let _ = #named;
                #borrow.end();
            }
            unsafe { &raw mut (*__omp::atomic::packed(#address)).0.#field }
        }),
        field.span(),
    )
}

/// Evaluates first the operands in `a[i].x += a[i].v` and `a[i].push(a[i].v)`, if `is_view` holds
/// for `a`. A view's `IndexMut` borrows all of it at once, where a slice lets them read it.
pub fn read_operands_first(expr: &mut Expr, scope: &Scope, is_view: impl Fn(&Chain) -> bool) {
    let (place, operands, is_call) = match expr {
        Expr::Binary(update) if is_compound(&update.op) => {
            (&update.left, vec![&mut *update.right], false)
        }
        Expr::MethodCall(call) => (&call.receiver, Vec::from_iter(&mut call.args), true),
        _ => return,
    };
    let Some(element) = Chain::of(place).filter(|chain| chain.is_indexed() && is_view(chain))
    else {
        return;
    };
    let is_fixed = |index: &Expr| {
        is_pure(index) && mentions(index, scope).iter().all(|used| !scope.0[used.variable].mutable)
    };
    let keeps_meaning = (is_pure(place) && operands.iter().all(|operand| is_pure(operand)))
        || (!is_call
            && element
                .rest
                .iter()
                .all(|step| !matches!(step, Projection::Index(_, index) if !is_fixed(index))));
    let reads_view = |operand: &&mut Expr| {
        mentions(operand, scope).iter().any(|used| used.chain.place.overlaps(&element.place))
    };
    let early = operands.into_iter().filter(|_| keeps_meaning).filter(reads_view).enumerate();
    let lets = TokenStream::from_iter(early.map(|(number, operand)| {
        let name = located(numbered("operand", number), operand.span());
        let value = std::mem::replace(operand, syn::parse_quote!(#name));
        quote!(let #name = #value;)
    }));
    if !lets.is_empty() {
        *expr = parse_quote_spanned!(expr.span()=> ({ #lets #expr }));
    }
}
