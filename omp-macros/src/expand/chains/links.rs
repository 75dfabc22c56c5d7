//! Writes a chain's calls.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, parse_quote_spanned};

use crate::parse::chains::links::{Argument, Chain, Link, Source, Taking, closure_of, is_item};
use crate::syntax::chain::Chain as Path;
use crate::syntax::expr::{bare, name_of};
use crate::syntax::names::numbered;
use crate::syntax::scope::{Role, Scope};

/// Whether `expr` is a range from a literal 0 to some end.
fn starts_at_zero(expr: &Expr) -> bool {
    let Expr::Range(syn::ExprRange { start: Some(start), end: Some(_), .. }) = bare(expr) else {
        return false;
    };
    matches!(&**start, Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(it), .. }) if it.base10_digits() == "0")
}

/// Where a chain stands: in host code, or in another's task.
pub trait Setting {
    fn scope(&mut self) -> &mut Scope;

    /// Rewrites an expression that the code around the chain evaluates.
    fn value(&mut self, expr: &mut Expr);

    /// The same for a source. It gives the library's `Side` for that.
    fn source(&mut self, source: &mut Source) -> TokenStream;

    /// The `Side` of the chain as a whole.
    fn side(&mut self) -> TokenStream;
}

pub struct Writer<S> {
    pub setting: S,
    /// The statements that go before the chain.
    pub before: TokenStream,
}

impl<S: Setting> Writer<S> {
    pub fn new(setting: S) -> Self {
        Self { setting, before: TokenStream::new() }
    }

    /// A new variable that has the value of `expr`, which is evaluated before the chain.
    fn hoist(&mut self, mut expr: Expr) -> Expr {
        self.setting.value(&mut expr);
        let name = numbered("value", self.setting.scope().len());
        self.setting.scope().push(&name, Role::Plain, false);
        self.before.extend(quote!(let #name = #expr;));
        syn::parse_quote!(#name)
    }

    /// Makes each function of `chain` a closure, or the path of an item.
    pub fn prepare(&mut self, chain: &mut Chain) {
        for argument in chain.arguments() {
            *argument = match argument {
                Argument::Cloned(value) => {
                    let (span, value) = (value.span(), self.hoist(value.clone()));
                    Argument::Function(
                        parse_quote_spanned!(span=> || ::core::clone::Clone::clone(&#value)),
                        0,
                    )
                }
                Argument::Function(function, count) => {
                    let scope = self.setting.scope();
                    if is_item(function, |name| scope.find(name).is_some()) {
                        continue;
                    }
                    let is_ready = matches!(bare(function), Expr::Closure(_) | Expr::Verbatim(_))
                        || name_of(function).is_some();
                    let function =
                        if is_ready { function.clone() } else { self.hoist(function.clone()) };
                    Argument::Function(closure_of(&function, *count).into(), *count)
                }
                _ => continue,
            };
        }
    }

    fn link(
        &mut self,
        receiver: TokenStream,
        link: Link,
        last: Option<TokenStream>,
    ) -> TokenStream {
        let last = if link.method == "fold" { Some(self.setting.side()) } else { last };
        let Link { method, turbofish, arguments } = link;
        let arguments = arguments.into_iter().map(|argument| match argument {
            Argument::Value(mut value) => {
                (self.setting.value(&mut value), value).1.into_token_stream()
            }
            Argument::Function(function, _) | Argument::Cloned(function) => {
                function.into_token_stream()
            }
            Argument::Chain(chain) => self.chain(chain, None),
        });
        let arguments = Vec::from_iter(arguments.chain(last));
        quote_spanned!(method.span()=> #receiver.#method #turbofish(#(#arguments),*))
    }

    fn source(&mut self, mut source: Source) -> TokenStream {
        // The size of a chunk may read what the source is about to borrow.
        if source.taking == Taking::Mutable && Path::of(&source.expr).is_some() {
            for argument in source.cut.iter_mut().flat_map(|cut| &mut cut.arguments) {
                if let Argument::Value(value) = argument {
                    *value = self.hoist(value.clone());
                }
            }
        }
        let side = self.setting.source(&mut source);
        let Source { expr, taking, cut, zip, span } = source;
        self.before.extend(zip.map(|path| quote!(let _: ::core::option::Option<#path<(), ()>>;)));
        let start = match taking {
            Taking::Shared => quote_spanned!(span=> #expr.__omp_par_iter(#side)),
            Taking::Mutable => quote_spanned!(span=> #expr.__omp_par_iter_mut(#side)),
            Taking::ByValue => {
                let at_zero = starts_at_zero(&expr).then(|| quote!(.at_zero()));
                quote_spanned!(span=> __omp::chain::IntoSource::__omp_into_par_iter(#expr, #side) #at_zero)
            }
        };
        cut.into_iter().fold(start, |code, cut| self.link(code, cut, None))
    }

    /// The code for a `chain` that has been [prepared](Self::prepare). `run` is what runs it, if it has an end.
    pub fn chain(
        &mut self,
        Chain { source, adaptors, end }: Chain,
        run: Option<&TokenStream>,
    ) -> TokenStream {
        let start = self.source(source);
        let code = adaptors.into_iter().fold(start, |code, link| self.link(code, link, None));
        match end {
            Some(sort) if sort.is_sort() => {
                let (span, sort) = (sort.method.span(), self.link(code, sort, None));
                quote_spanned!(span=> #sort.__omp_sort(#run))
            }
            Some(end) => self.link(code, end, run.cloned()),
            None => code,
        }
    }
}
