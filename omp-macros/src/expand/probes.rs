//! The code that evaluates a written array's indices before the loop.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, Result};

use super::parts::{self, Leaves};
use super::places::joined;
use super::{capture, numbered, own, subscript};
use crate::check::formula::Leaf;
use crate::check::restate::{Prelude, Statement};
use crate::check::scan::Sighting;
use crate::check::ways::{Usage, Way};
use crate::parse::chain::Step;
use crate::parse::header::Loop;
use crate::parse::scope::Scope;
use crate::parse::walk::{Mention, Walk};

/// The block that evaluates the first index of `sighting` with the user's own code. It takes the
/// counters from the variable `integers`, and has `steps` pick an iteration of each serial loop.
pub fn restated(sighting: &Sighting, prelude: &Prelude, header: &Loop) -> Expr {
    let name = |source| prelude.counters.get(&source).map_or(quote!(_), ToTokens::to_token_stream);
    let (integers, steps) = (parts::by_source(header, &name), own("steps"));
    let statements = prelude.statements.iter().map(|statement| match statement {
        Statement::Item(item) => item.to_token_stream(),
        Statement::Declaration(declaration) => {
            let (pattern, value) = (&declaration.pattern, &declaration.value);
            match declaration.is_loop {
                true => quote!(let #pattern = #steps.over(#value)?;),
                false => quote!(let #pattern = #value;),
            }
        }
    });
    let Some(Step::Index(_, index)) = joined(sighting.mention.chain.steps(), 1).into_iter().next()
    else {
        unreachable!("only an indexed place has a prelude")
    };
    let (index, all) = (subscript(&index), own("integers"));
    syn::parse_quote!({ let #integers = #all; #(#statements)* #index })
}

/// Puts variables in place of the lengths in restated code, since a kernel holds its arrays by then.
struct Lengths<'a> {
    scope: Scope,
    outer: usize,
    slots: &'a [(usize, Usage)],
    lets: TokenStream,
}

impl Walk for Lengths<'_> {
    fn scope(&mut self) -> &mut Scope {
        &mut self.scope
    }

    fn mention(&mut self, mention: Mention) -> Option<Expr> {
        let is_length = mention.variable < self.outer && mention.calls(&["len"]);
        let (slot, _) =
            self.slots.iter().find(|(_, it)| is_length && it.place == mention.chain.place)?;
        let (name, capture) = (numbered("length", *slot), capture(*slot));
        self.lets.extend(
            quote!(let #name = ::omp::__private::division::Length(#capture.__omp_length()?);),
        );
        Some(syn::parse_quote!(#name))
    }
}

/// The probes of a kernel.
pub struct Probes<'a> {
    pub header: &'a Loop,
    pub scope: &'a Scope,
    pub slots: &'a [(usize, Usage)],
    /// Makes host code of the user's.
    pub on_host: &'a mut dyn FnMut(&mut Expr),
}

impl Probes<'_> {
    /// The statements that measure `usage`, which is in `slot`, and leave the division in `claim`
    /// and the table in `owners`.
    pub fn measure(
        &mut self,
        slot: usize,
        usage: &Usage,
        claim: &syn::Ident,
        owners: &syn::Ident,
    ) -> TokenStream {
        let [indices, nest, steps, integers] = ["indices", "nest", "steps", "integers"].map(own);
        let mut probes: Vec<(bool, TokenStream)> = Vec::new();
        for sighting in usage.sightings.iter().filter(|it| !it.mention.is_length()) {
            let probe = match &sighting.prelude {
                _ if sighting.indices.is_empty() => None,
                _ if sighting.is_arithmetic() => self.arithmetic(slot, sighting).ok(),
                prelude => {
                    prelude.as_ref().and_then(|prelude| self.user_code(slot, sighting, prelude))
                }
            };
            let probe = probe.unwrap_or(quote!(::core::option::Option::None));
            let writes = sighting.may_write();
            match probes.iter_mut().find(|(_, known)| known.to_string() == probe.to_string()) {
                Some((known, _)) => *known |= writes,
                None => probes.push((writes, probe)),
            }
        }
        let (writes, probes): (Vec<_>, Vec<_>) = probes.into_iter().unzip();
        let (counters, loops, array) =
            (parts::counters(self.header), self.header.levels.len(), capture(slot));
        let site = quote!(<__OmpLoop as ::omp::__private::kernel::Source>::SITE);
        quote! {
            let mut #indices = ::omp::__private::division::Indices::new(#site, &#nest);
            #(#[allow(unused)] #indices.add(#writes, |#counters, #integers, #steps| { #probes });)*
            let (#claim, mut #owners) = #indices.divide::<#loops>(#array.length());
            let #owners = #owners.hold();
        }
    }

    fn arithmetic(&self, slot: usize, sighting: &Sighting) -> Result<TokenStream> {
        let leaves: Leaves<'_> = &mut |leaf: &Leaf| match leaf {
            Leaf::Length(place)
                if let Some((slot, _)) = self.slots.iter().find(|(_, it)| it.place == *place) =>
            {
                let capture = capture(*slot);
                Ok(quote!(#capture.__omp_length()?))
            }
            _ => super::captures::leaf(leaf, self.slots),
        };
        let (mut code, steps) = (TokenStream::new(), own("steps"));
        for range in sighting.serial_loops().values() {
            let one = crate::check::formula::Formula::Number(1);
            let ends = [&range.start, &range.end, range.step.as_ref().unwrap_or(&one)];
            let ends = ends
                .map(|end| parts::formula(end, leaves))
                .into_iter()
                .collect::<Result<Vec<_>>>()?;
            let counter = numbered("serial", range.variable);
            code.extend(quote!(let #counter = #steps.between(#(#ends),*);));
        }
        let (mut ends, array) = (Vec::new(), capture(slot));
        for end in 0..2 {
            let subscripts =
                sighting.subscripts().iter().map(|it| parts::formula(it.ends()[end], leaves));
            let subscripts = subscripts.collect::<Result<Vec<_>>>()?;
            ends.push(quote!(#array.flat([#(#subscripts),*])));
        }
        Ok(quote!(#code ::core::option::Option::Some([#(#ends),*])))
    }

    fn user_code(
        &mut self,
        slot: usize,
        sighting: &Sighting,
        prelude: &Prelude,
    ) -> Option<TokenStream> {
        let is_readable = |mention: &Mention| {
            let mut slots =
                self.slots.iter().filter(|(_, it)| it.place.overlaps(&mention.chain.place));
            let is_read = |usage: &Usage| {
                matches!(usage.way, Way::Read)
                    && !usage.sightings.iter().all(|it| it.mention.is_length())
            };
            slots.clone().next().is_some()
                && (mention.calls(&["len"]) || slots.all(|(_, it)| is_read(it)))
        };
        prelude.captured.iter().all(is_readable).then_some(())?;
        let mut code = restated(sighting, prelude, self.header);
        let (scope, slots) = (self.scope.clone(), self.slots);
        let mut lengths = Lengths { outer: scope.len(), scope, slots, lets: TokenStream::new() };
        lengths.expr(&mut code);
        (self.on_host)(&mut code);
        let (lets, array) = (lengths.lets, capture(slot));
        Some(quote!(#lets ::core::option::Option::Some(#array.ends(#code))))
    }
}
