//! Reads one chain.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident};
use syn::spanned::Spanned;
use syn::{
    Expr, ExprClosure, ExprMethodCall, Ident, Pat, Result, parse_quote, parse_quote_spanned,
};

use super::methods::{self, CUTS, LANES, Parameter, is_among};
use crate::syntax::expr::{bare, name_of};
use crate::syntax::names::numbered;

/// A chain of parallel iterators.
pub struct Chain {
    pub source: Source,
    pub adaptors: Vec<Link>,
    pub end: Option<Link>,
}

/// Where a chain starts.
pub struct Source {
    /// What it runs over.
    pub expr: Expr,
    pub taking: Taking,
    /// The method that cuts that into pieces, without `_mut`.
    pub cut: Option<Link>,
    /// For an `ndarray` `Zip`, the path of that type.
    pub zip: Option<syn::Path>,
    pub span: Span,
}

/// How a source takes its expression.
#[derive(Clone, Copy, PartialEq)]
pub enum Taking {
    Shared,
    Mutable,
    ByValue,
}

/// A call of a method of `omp-host`'s chains.
pub struct Link {
    pub method: Ident,
    pub turbofish: TokenStream,
    pub arguments: Vec<Argument>,
}

#[expect(clippy::large_enum_variant, reason = "a chain has only a few")]
pub enum Argument {
    /// The code around the chain evaluates it.
    Value(Expr),
    /// A function of so many parameters, which the chain calls.
    Function(Expr, usize),
    Chain(Chain),
    /// A value, of which the chain takes clones.
    Cloned(Expr),
}

impl Link {
    pub fn new(name: &str, span: Span, arguments: Vec<Argument>) -> Self {
        Self { method: Ident::new(name, span), turbofish: TokenStream::new(), arguments }
    }

    pub fn is_among(&self, names: &str) -> bool {
        is_among(&self.method.to_string(), names)
    }

    /// Whether it is a sort, and so takes its kernel in a call of its own.
    pub fn is_sort(&self) -> bool {
        self.is_among("sort sort_by sort_by_key")
    }

    fn read(call: &ExprMethodCall, parameters: &[Parameter]) -> Result<Self> {
        let method = &call.method;
        if call.args.len() != parameters.len() {
            refuse!(method, "in a parallel chain, `{method}` takes {} arguments", parameters.len());
        }
        let argument = |(given, parameter): (&Expr, &Parameter)| {
            Ok(match *parameter {
                Parameter::Value => Argument::Value(given.clone()),
                Parameter::Function(count) => Argument::Function(given.clone(), count),
                Parameter::Cloned => Argument::Cloned(given.clone()),
                Parameter::Chain => Argument::Chain(Chain::open(given)?),
            })
        };
        let name = match method.to_string().as_str() {
            "flat_map" => "flat_map_iter".into(),
            "flatten" => "flatten_iter".into(),
            name if !parameters.contains(&Parameter::Cloned) => name.into(),
            name if name.starts_with("fold") => name.replace("_with", ""),
            name => name.replace("_with", "_init"),
        };
        let arguments = call.args.iter().zip(parameters).map(argument).collect::<Result<_>>()?;
        Ok(Self {
            turbofish: call.turbofish.to_token_stream(),
            ..Self::new(&name, method.span(), arguments)
        })
    }
}

/// The receiver at the start of `expr`, and the methods that are called from it on.
pub fn calls(expr: &Expr) -> (&Expr, Vec<&ExprMethodCall>) {
    let (mut receiver, mut calls) = (bare(expr), Vec::new());
    while let Expr::MethodCall(call) = receiver {
        calls.insert(0, call);
        receiver = bare(&call.receiver);
    }
    (receiver, calls)
}

/// The methods that make `ndarray`'s `Zip` parallel.
const ZIP_ENDS: &str = "par_for_each par_map_collect into_par_iter";

/// Whether a chain starts with the method `name`.
fn starts(name: &str) -> bool {
    is_among(name, "par_iter par_iter_mut par_map_inplace par_mapv_inplace")
        || is_among(name, ZIP_ENDS)
        || is_among(name.trim_end_matches("_mut"), CUTS)
        || methods::sort(name).is_some()
        || name.starts_with("par_") && methods::nearest(name).is_some()
}

/// Whether a chain ends with it.
fn ends(name: &str) -> bool {
    methods::end(name).or(methods::sort(name)).is_some()
        || is_among(name, "par_for_each par_map_collect par_map_inplace par_mapv_inplace")
        || name == EXTENSION
}

/// Whether `expr` is a chain, and not what is done with the result of one.
pub fn is_chain(expr: &Expr) -> bool {
    let names = Vec::from_iter(calls(expr).1.iter().map(|call| call.method.to_string()));
    let start = names.iter().rposition(|name| starts(name));
    matches!(expr, Expr::MethodCall(_))
        && start.is_some_and(|start| !names[start..names.len() - 1].iter().any(|name| ends(name)))
}

/// Whether the chain `expr` runs, and does not only describe its items.
pub fn has_end(expr: &Expr) -> bool {
    calls(expr).1.last().is_some_and(|call| ends(&call.method.to_string()))
}

/// `(a, b, c)` as `((a, b), c)`.
fn nested<T: ToTokens>(parts: impl IntoIterator<Item = T>) -> TokenStream {
    let parts = parts.into_iter().map(ToTokens::into_token_stream);
    parts.reduce(|all, next| quote::quote!((#all, #next))).unwrap_or_default()
}

/// `function`, which has `count` parameters, as a closure.
pub fn closure_of(function: &Expr, count: usize) -> ExprClosure {
    if let Expr::Closure(closure) = bare(function) {
        return closure.clone();
    }
    let names = Vec::from_iter((0..count).map(|at| numbered("argument", at)));
    parse_quote_spanned!(function.span()=> |#(#names),*| (#function)(#(#names),*))
}

/// The same, as one that takes its parameters as nested pairs.
pub fn on_pairs(function: &Expr, count: usize) -> Expr {
    let mut closure = closure_of(function, count);
    let (patterns, types): (Vec<Pat>, Vec<syn::Type>) = (closure.inputs.iter().cloned())
        .map(|input| match input {
            Pat::Type(typed) => (*typed.pat, *typed.ty),
            other => (other, parse_quote!(_)),
        })
        .unzip();
    let (patterns, types) = (nested(patterns), nested(types));
    closure.inputs = {
        let typed: ExprClosure = parse_quote!(|#patterns: #types| ());
        typed.inputs
    };
    closure.into()
}

impl Source {
    /// The source that `expr` is, as a value.
    fn of_value(expr: &Expr, span: Span) -> Self {
        if let Expr::MethodCall(call) = bare(expr)
            && is_among(call.method.to_string().trim_end_matches("_mut"), LANES)
        {
            return Self::cut_by(call);
        }
        Self { expr: expr.clone(), taking: Taking::ByValue, cut: None, zip: None, span }
    }

    /// The elements of the receiver of `call`.
    fn receiver_of(call: &ExprMethodCall, is_mutable: bool) -> Self {
        let taking = if is_mutable { Taking::Mutable } else { Taking::Shared };
        Self {
            expr: (*call.receiver).clone(),
            taking,
            cut: None,
            zip: None,
            span: call.method.span(),
        }
    }

    fn cut_by(call: &ExprMethodCall) -> Self {
        let (name, arguments) =
            (call.method.to_string(), call.args.iter().cloned().map(Argument::Value));
        let cut = Link::new(name.trim_end_matches("_mut"), call.method.span(), arguments.collect());
        Self { cut: Some(cut), ..Self::receiver_of(call, name.ends_with("_mut")) }
    }
}

impl Chain {
    fn from(source: Source) -> Self {
        Self { source, adaptors: Vec::new(), end: None }
    }

    /// Reads an argument such as that of `zip`.
    fn open(expr: &Expr) -> Result<Self> {
        match is_chain(bare(expr)) && !has_end(expr) {
            true => Self::parse(bare(expr)),
            false => Ok(Self::from(Source::of_value(expr, expr.span()))),
        }
    }

    /// Reads `expr` if it is a `Zip` of `ndarray`. It also gives how many parts an item has.
    fn zip(expr: &Expr) -> Result<Option<(Self, usize)>> {
        let (Expr::Call(start), ands) = calls(expr) else { return Ok(None) };
        let (Expr::Path(syn::ExprPath { path, .. }), Some(first)) =
            (&*start.func, start.args.first())
        else {
            return Ok(None);
        };
        let segments = Vec::from_iter(&path.segments);
        let [.., ty, function] = &segments[..] else { return Ok(None) };
        if ty.ident != "Zip" {
            return Ok(None);
        }
        let (mut chain, is_indexed) = (Self::open(first)?, function.ident == "indexed");
        let ty = segments[..segments.len() - 1].iter().copied().cloned().collect();
        chain.source.zip = Some(syn::Path { leading_colon: path.leading_colon, segments: ty });
        chain
            .adaptors
            .extend(is_indexed.then(|| Link::new("indexed", function.ident.span(), Vec::new())));
        for call in &ands {
            if call.method != "and" {
                refuse!(
                    call.method,
                    "a parallel `Zip` has no `{}`; the nearest that works is `and`",
                    call.method
                );
            }
            chain.adaptors.push(Link::read(call, &[Parameter::Chain])?);
        }
        Ok(Some((chain, 1 + usize::from(is_indexed) + ands.len())))
    }

    /// The chain up to and with its first method.
    fn start(call: &ExprMethodCall) -> Result<Self> {
        let (name, span) = (call.method.to_string(), call.method.span());
        let with_end = |source, end| Ok(Self { end: Some(end), ..Self::from(source) });
        let function = |function| vec![Argument::Function(function, 1)];
        if is_among(&name, ZIP_ENDS)
            && let Some((mut chain, parts)) = Self::zip(&call.receiver)?
        {
            let names = Vec::from_iter((0..parts).map(|at| numbered("part", at)));
            match call.args.first() {
                Some(each) => {
                    let name = name.replace("par_for_each", "for_each");
                    chain.end = Some(Link::new(&name, span, function(on_pairs(each, parts))));
                }
                None => {
                    let flat = on_pairs(&parse_quote!(|#(#names),*| (#(#names,)*)), parts);
                    chain.adaptors.push(Link::new("map", span, function(flat)));
                }
            }
            return Ok(chain);
        } else if let Some(parameters) = methods::sort(&name) {
            let method = name.replace("par_", "").replace("_unstable", "").replace("cached_", "");
            let (is_stable, rest) = (
                !name.contains("unstable"),
                std::iter::repeat_n(quote::quote!(_), method.matches('_').count()),
            );
            let turbofish = quote::quote!(::<#is_stable #(, #rest)*>);
            let sort = Link {
                method: format_ident!("{method}", span = span),
                turbofish,
                ..Link::read(call, parameters)?
            };
            return with_end(Source::receiver_of(call, true), sort);
        }
        match (name.as_str(), call.args.first()) {
            ("par_iter" | "par_iter_mut", _) => {
                Ok(Self::from(Source::receiver_of(call, name.ends_with("_mut"))))
            }
            ("into_par_iter", _) => Ok(Self::from(Source::of_value(&call.receiver, span))),
            ("par_map_inplace", Some(each)) => with_end(
                Source::receiver_of(call, true),
                Link::new("for_each", span, function(each.clone())),
            ),
            ("par_mapv_inplace", Some(each)) => {
                let ExprClosure { inputs, body, output, .. } = closure_of(each, 1);
                let cell = numbered("cell", 0);
                let each = parse_quote_spanned! {span=>
                    |#cell| *#cell = __omp::chain::apply(::core::clone::Clone::clone(&*#cell), |#inputs| #output #body)
                };
                with_end(
                    Source::receiver_of(call, true),
                    Link::new("for_each", span, function(each)),
                )
            }
            _ if is_among(name.trim_end_matches("_mut"), CUTS) => {
                Ok(Self::from(Source::cut_by(call)))
            }
            _ if is_among(&name, ZIP_ENDS) => {
                refuse!(
                    call.method,
                    "write the whole `Zip` before `{name}`, from `Zip::from` on, in one expression"
                )
            }
            _ => Err(unsupported(&call.method)),
        }
    }

    /// Reads `expr`, which [is a chain](is_chain).
    pub fn parse(expr: &Expr) -> Result<Self> {
        let calls = calls(expr).1;
        let start =
            calls.iter().rposition(|call| starts(&call.method.to_string())).expect("it is a chain");
        let mut chain = Self::start(calls[start])?;
        for call in &calls[start + 1..] {
            let name = call.method.to_string();
            match (methods::adaptor(&name), methods::end(&name)) {
                (Some(parameters), _) => chain.adaptors.push(Link::read(call, parameters)?),
                (_, Some(parameters)) => chain.end = Some(Link::read(call, parameters)?),
                _ if name == EXTENSION => chain.end = Some(Link::read(call, &[])?),
                _ => return Err(unsupported(&call.method)),
            }
        }
        Ok(chain)
    }

    /// Its arguments, with those of each chain among them in that one's place.
    pub fn arguments(&mut self) -> Vec<&mut Argument> {
        let links = self.source.cut.iter_mut().chain(&mut self.adaptors).chain(&mut self.end);
        let all = links.flat_map(|link| &mut link.arguments).flat_map(|argument| match argument {
            Argument::Chain(chain) => chain.arguments(),
            other => vec![other],
        });
        all.collect()
    }
}

/// The end that gives a `Vec`, for `par_extend`.
pub const EXTENSION: &str = "extension";

/// Whether `function` needs no closure around it: it is a path, and of no variable.
pub fn is_item(function: &Expr, is_variable: impl Fn(&Ident) -> bool) -> bool {
    matches!(bare(function), Expr::Path(_)) && !name_of(function).is_some_and(is_variable)
}

fn unsupported(method: &Ident) -> syn::Error {
    let name = method.to_string();
    let nearest = methods::nearest(&name)
        .map_or_else(|| format!("`{}`", methods::most_alike(&name)), Into::into);
    let message = format!(
        "a chain that is a kernel has no `{name}`; the nearest that works is {nearest}. `#[host]` on \
         the statement leaves the chain to rayon"
    );
    syn::Error::new(method.span(), message)
}
