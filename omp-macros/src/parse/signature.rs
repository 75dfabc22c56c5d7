//! What `#[target]` does to a function's parameters and result.

use proc_macro2::Span;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, FnArg, Ident, Lifetime, ReturnType, Signature, Type, parse_quote};

use super::clauses::FunctionClauses;
use crate::syntax::expr::{is_integer, name_of, text};
use crate::syntax::scope::{Role, Scope, Variable, simple};
use crate::syntax::search::expressions;

/// A slice parameter, which the function holds for the whole call.
pub struct Held {
    pub name: syn::PatIdent,
    pub mutable: bool,
}

/// The parameters, as the body sees them.
pub struct Parameters {
    pub scope: Scope,
    pub held: Vec<Held>,
    /// The type of the body's value.
    pub result: Type,
    /// Whether that is a `Result` into which a `fallible` function's errors convert.
    pub returns_result: bool,
}

fn unwrapped(ty: &Type) -> &Type {
    match ty {
        Type::Group(syn::TypeGroup { elem, .. }) | Type::Paren(syn::TypeParen { elem, .. }) => {
            unwrapped(elem)
        }
        _ => ty,
    }
}

/// Whether `ty` is an array of something other than primitives.
fn has_objects(ty: &Type) -> bool {
    let element = match unwrapped(ty) {
        Type::Slice(syn::TypeSlice { elem, .. }) | Type::Array(syn::TypeArray { elem, .. }) => {
            text(elem)
        }
        Type::Path(path) => match path.path.segments.last() {
            Some(last) if last.ident == "Vec" || last.ident == "Buffer" => text(&last.arguments),
            _ => return false,
        },
        _ => return false,
    };
    let element = element.trim_matches(['<', '>', ' ']);
    !is_integer(element) && !["f32", "f64", "bool", "char"].contains(&element)
}

/// Whether `ty` is `impl Data<T>` or `impl DataMut<T>`.
fn is_data(ty: &Type) -> bool {
    let Type::ImplTrait(opaque) = unwrapped(ty) else { return false };
    opaque.bounds.iter().any(|bound| {
        let syn::TypeParamBound::Trait(bound) = bound else { return false };
        bound.path.segments.last().is_some_and(|last| {
            (last.ident == "Data" || last.ident == "DataMut") && !last.arguments.is_none()
        })
    })
}

/// The names that `body` assigns to.
fn assigned_in(body: &Block) -> Vec<&Ident> {
    let mut names = Vec::new();
    for expr in expressions(body) {
        let Expr::Assign(assign) = expr else { continue };
        match &*assign.left {
            Expr::Tuple(tuple) => names.extend(tuple.elems.iter().filter_map(name_of)),
            left => names.extend(name_of(left)),
        }
    }
    names
}

/// Names the lifetimes that a type leaves out, as it must once it stands in a bound.
struct Lifetimes<'a>(&'a mut syn::Generics);

impl VisitMut for Lifetimes<'_> {
    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        reference.lifetime.get_or_insert(parse_quote!('_));
        visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident == "_" {
            *lifetime =
                Lifetime::new(&format!("'element{}", self.0.params.len()), Span::call_site());
            self.0.params.insert(0, parse_quote!(#lifetime));
        }
    }

    // These bind their own.
    fn visit_type_bare_fn_mut(&mut self, _: &mut syn::TypeBareFn) {}

    fn visit_parenthesized_generic_arguments_mut(
        &mut self,
        _: &mut syn::ParenthesizedGenericArguments,
    ) {
    }
}

/// Gives the function the signature that its callers see.
pub fn rewrite(signature: &mut Signature, body: &Block, clauses: &FunctionClauses) -> Parameters {
    let result = match &signature.output {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, ty) => (**ty).clone(),
    };
    // A slice that is returned or replaced has to stay what it is.
    let may_borrow =
        text(&result).replace("& 'static", "").replace("&'static", "").contains(['&', '\'']);
    let assigned = assigned_in(body);

    let (mut scope, mut held, mut loans) = (Scope::default(), Vec::new(), quote!(()));
    for input in &mut signature.inputs {
        let typed = match input {
            FnArg::Typed(typed) => typed,
            FnArg::Receiver(receiver) => {
                let is_reference = receiver.reference.is_some() && receiver.mutability.is_some();
                let role = if is_reference { Role::Reference } else { Role::Plain };
                scope.push(
                    &Ident::new("self", receiver.self_token.span),
                    role,
                    receiver.mutability.is_some(),
                );
                continue;
            }
        };
        let (Some(name), Type::Reference(mut reference)) =
            (simple(&typed.pat).cloned(), unwrapped(&typed.ty).clone())
        else {
            scope.declare(&typed.pat, false);
            let last = scope.0.last_mut().filter(|_| simple(&typed.pat).is_some());
            last.into_iter().for_each(|it| it.is_integer = is_integer(&text(&typed.ty)));
            continue;
        };
        let mutable = reference.mutability.is_some();
        let is_data = is_data(&reference.elem);
        let has_objects = mutable && (is_data || has_objects(&reference.elem));
        let mut declare = |role| {
            scope.0.push(Variable {
                name: name.ident.clone(),
                role,
                mutable,
                has_objects,
                is_array: false,
                is_integer: false,
                declaration: None,
            });
        };
        let element = match unwrapped(&reference.elem) {
            Type::Slice(slice) if !may_borrow && !assigned.contains(&&name.ident) => {
                let mut element = slice.elem.clone();
                if !clauses.slices {
                    Lifetimes(&mut signature.generics).visit_type_mut(&mut element);
                }
                Some(element)
            }
            _ if is_data => None,
            _ => {
                declare(if mutable { Role::Reference } else { Role::Plain });
                continue;
            }
        };
        let data =
            if mutable { quote!(::omp::DataMut<#element>) } else { quote!(::omp::Data<#element>) };
        if clauses.nowait {
            let lifetime = match &reference.lifetime {
                Some(named) if named.ident != "_" => named.clone(),
                _ => {
                    let fresh = Lifetime::new(&format!("'slice{}", held.len()), Span::call_site());
                    signature.generics.params.insert(0, parse_quote!(#fresh));
                    reference.lifetime.insert(fresh).clone()
                }
            };
            if element.is_some() && !clauses.slices {
                let ty = format_ident!("Slice{}", held.len());
                signature.generics.params.push(parse_quote!(#ty: #data + ?::core::marker::Sized));
                *reference.elem = parse_quote!(#ty);
                loans = quote!(<#ty as ::omp::Data<#element>>::Loan<#lifetime, #loans>);
            } else {
                loans = quote!(::omp::Borrowed<#lifetime, #loans>);
            }
        } else if element.is_some() && !clauses.slices {
            *reference.elem = parse_quote!((impl #data + ?::core::marker::Sized));
        }
        *typed.ty = reference.into();
        *typed.pat = syn::Pat::Verbatim(name.ident.to_token_stream());
        declare(Role::Held);
        held.push(Held { name, mutable });
    }

    let is_result = matches!(unwrapped(&result), Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == "Result"));
    let returns_result = clauses.fallible && is_result;
    let mut output = result.to_token_stream();
    if clauses.fallible && (!returns_result || clauses.nowait) {
        output = quote!(::core::result::Result<#output, ::omp::Error>);
    }
    if clauses.nowait {
        output = quote_spanned!(Span::call_site()=> ::omp::Task<#output, #loans>);
    }
    if clauses.fallible || clauses.nowait {
        signature.output = parse_quote!(-> #output);
    }
    Parameters { scope, held, result, returns_result }
}
