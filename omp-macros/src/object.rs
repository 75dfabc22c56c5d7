//! `#[declare_target]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ItemTrait;

/// Gives the trait the supertrait by which its objects tell their types.
pub fn expand(clauses: TokenStream, item: TokenStream) -> TokenStream {
    let error = match syn::parse2::<ItemTrait>(item.clone()) {
        Ok(mut declared) if clauses.is_empty() => {
            declared.supertraits.insert(0, syn::parse_quote!(::omp::__private::Object));
            return declared.into_token_stream();
        }
        Ok(_) => syn::Error::new_spanned(clauses, "`#[declare_target]` takes no clauses"),
        Err(_) => syn::Error::new(
            proc_macro2::Span::call_site(),
            "`#[declare_target]` goes on a trait; a kernel can call any function without it",
        ),
    };
    let error = error.into_compile_error();
    quote!(#error #item)
}
