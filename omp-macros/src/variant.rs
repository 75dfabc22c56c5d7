//! `#[declare_variant]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Ident, ItemFn, Token};

pub fn expand(clause: TokenStream, item: TokenStream) -> TokenStream {
    let parsed = is_for_host.parse2(clause).and_then(|host| Ok((host, syn::parse2(item.clone())?)));
    let (host, function): (bool, ItemFn) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => {
            let error = error.into_compile_error();
            return quote!(#error #item);
        }
    };
    if let Some(keyword) = function.sig.constness {
        let message = "a variant cannot be `const`, because the host and the GPU must agree on every constant";
        let error = syn::Error::new_spanned(keyword, message).into_compile_error();
        return if host { quote!(#error #item) } else { error };
    }
    if host {
        return quote!(::omp::__private::by_side! { host { #function } nohost {} });
    }
    // Under another name, the GPU's variant is still checked by a plain `cargo check`.
    let mut checked = function.clone();
    checked.sig.ident = format_ident!("__omp_nohost_{}", function.sig.ident);
    checked.vis = syn::Visibility::Inherited;
    quote!(
        ::omp::__private::by_side! { host { #[allow(dead_code)] #checked } nohost { #function } }
    )
}

fn is_for_host(input: ParseStream<'_>) -> syn::Result<bool> {
    let advice = "write `device = host` or `device = nohost`";
    let word = |input: ParseStream<'_>| input.parse::<Ident>().map_err(|_| input.error(advice));
    let key = word(input)?;
    if key != "device" || input.parse::<Token![=]>().is_err() {
        refuse!(key, "{advice}");
    }
    match word(input)? {
        side if side == "host" || side == "nohost" => Ok(side == "host"),
        other => refuse!(other, "{advice}"),
    }
}
