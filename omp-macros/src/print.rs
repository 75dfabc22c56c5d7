//! `omp::println!`: the kernel records values, and a function on the host formats them.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Expr, ExprLit, Lit, Token};

use crate::syntax::macros::inline_arguments;

const MAX_VALUES: usize = 8;

pub fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let mut arguments = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(input)?.into_iter();
    let format = match arguments.next() {
        None => syn::parse_quote!(""),
        Some(Expr::Lit(ExprLit { lit: Lit::Str(format), .. })) => format,
        Some(other) => refuse!(other, "`omp::println!` starts with a string literal"),
    };
    let mut values: Vec<(Option<String>, Expr)> = arguments
        .map(|argument| match argument {
            Expr::Assign(named) => (Some(named.left.to_token_stream().to_string()), *named.right),
            positional => (None, positional),
        })
        .collect();
    for name in inline_arguments(&format) {
        if values.iter().all(|(given, _)| given.as_ref().is_none_or(|given| name != given)) {
            values.push((Some(name.to_string()), syn::parse_quote!(#name)));
        }
    }
    if let Some((_, extra)) = values.get(MAX_VALUES) {
        refuse!(extra, "`omp::println!` prints at most {MAX_VALUES} values; use two lines");
    }

    let mut hasher = DefaultHasher::new();
    format.value().hash(&mut hasher);
    values.iter().for_each(|(name, _)| name.hash(&mut hasher));
    let id = hasher.finish() | 1;
    let printed = values.iter().enumerate().map(|(index, (name, _))| {
        let name = name.iter().map(|name| syn::Ident::new(name, format.span()));
        quote!(#(#name =)* values[#index])
    });
    let recorded = values.iter().map(|(_, value)| value);
    Ok(quote! {
        ::omp::__private::print::line(#id, [#(::omp::bounds::Printable::printed(&(#recorded))),*], {
            use ::omp::__private::{by_side, symbol, print::{Format, MAX_VALUES, Printed, register_format}};
            by_side! {
                host {
                    #[allow(unused_variables)]
                    fn print(values: &[Printed; MAX_VALUES]) {
                        ::std::println!(#format #(, #printed)*);
                    }
                    register_format!(symbol!(FORMATS), Format { id: #id, print });
                }
                nohost {
                    fn print(_: &[Printed; MAX_VALUES]) {}
                }
            }
            print
        })
    })
}
