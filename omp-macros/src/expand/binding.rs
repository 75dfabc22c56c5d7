//! What stands in a loop's body for a place from outside it.

use proc_macro2::TokenStream;
use quote::quote;

use super::alias;
use super::folds::Accumulator;
use crate::analyse::claim::Claim;
use crate::analyse::modes::{AccessMode, Usage};

/// How the body reaches a place from outside the loop.
#[derive(Clone)]
pub struct Binding {
    pub usage: Usage,
    /// What replaces the place; for the modes without a view, its raw handle.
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
    /// The variable that passes it to a function as the `Vec` or the array that it was.
    pub owner: Option<syn::Ident>,
}

impl Binding {
    pub fn new(usage: &Usage, code: TokenStream) -> Self {
        let rank = match &usage.mode {
            AccessMode::Own(Claim::Subscripts(subscripts)) => subscripts.len(),
            _ => 1,
        };
        let is_part = matches!(usage.mode, AccessMode::Own(_));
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
            owner: None,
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
            let mut #alias = __omp::access::Unchecked::new(#handle);
        };
        self.code = quote!(#alias);
    }
}
