//! The code that evaluates a written array's indices before the loop.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Expr;

use super::captures::{leaf, slot_of};
use super::places::joined;
use super::{capture, formulas, iteration_space, site, subscript};
use crate::analyse::formula::{Formula, Leaf};
use crate::analyse::modes::{AccessMode, Usage};
use crate::analyse::restate::{Prelude, Statement};
use crate::analyse::uses::Occurrence;
use crate::parse::desugar::strip;
use crate::parse::header::Loop;
use crate::plan::captures::{self, Capture};
use crate::plan::kernel::Kernel;
use crate::syntax::chain::Projection;
use crate::syntax::names::{numbered, own};
use crate::syntax::scope::Scope;
use crate::syntax::walk::{Mention, Walk};

/// The block that evaluates the first index of `occurrence` with the user's own code. It takes the
/// counters from the variable `integers`, and has `steps` pick an iteration of each serial loop.
pub fn restated(occurrence: &Occurrence, prelude: &Prelude, header: &Loop) -> Expr {
    let name = |source| prelude.counters.get(&source).map_or(quote!(_), ToTokens::to_token_stream);
    let (integers, steps) = (iteration_space::by_source(header, &name), own("steps"));
    let statements = prelude.statements.iter().map(|statement| match statement {
        Statement::Item(item) => item.to_token_stream(),
        Statement::Declaration(declaration) => {
            let (pattern, value) =
                (&declaration.pattern, strip(declaration.value.to_token_stream()));
            match declaration.is_loop {
                true => quote!(let #pattern = #steps.over(#value)?;),
                false => quote!(let #pattern = #value;),
            }
        }
    });
    let Some(Projection::Index(_, index)) =
        joined(occurrence.mention.chain.projections(), 1).into_iter().next()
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
    captures: &'a [Capture],
    lets: TokenStream,
}

impl Walk for Lengths<'_> {
    fn scope(&mut self) -> &mut Scope {
        &mut self.scope
    }

    fn mention(&mut self, mention: Mention) -> Option<Expr> {
        let is_length = mention.variable < self.outer && mention.calls(&["len"]);
        let Capture { slot, .. } =
            captures::find(self.captures, &mention.chain.place).filter(|_| is_length)?;
        let (name, capture) = (numbered("length", *slot), capture(*slot));
        self.lets.extend(quote!(let #name = __omp::division::Length(#capture.__omp_length()?);));
        Some(syn::parse_quote!(#name))
    }
}

/// The probes of a kernel.
pub struct Probes<'a> {
    pub kernel: &'a Kernel,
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
        for occurrence in usage.occurrences.iter().filter(|it| !it.mention.is_length()) {
            let probe = match &occurrence.prelude {
                _ if occurrence.indices.is_empty() => None,
                _ if occurrence.is_arithmetic() => self.arithmetic(slot, occurrence),
                prelude => {
                    prelude.as_ref().and_then(|prelude| self.user_code(slot, occurrence, prelude))
                }
            };
            let probe = probe.unwrap_or(quote!(::core::option::Option::None));
            let writes = occurrence.may_write();
            match probes.iter_mut().find(|(_, known)| known.to_string() == probe.to_string()) {
                Some((known, _)) => *known |= writes,
                None => probes.push((writes, probe)),
            }
        }
        let (writes, probes): (Vec<_>, Vec<_>) = probes.into_iter().unzip();
        let (header, array, site) = (&self.kernel.header, capture(slot), site::site());
        let (counters, loops) = (iteration_space::counters(header), header.levels.len());
        quote! {
            let mut #indices = __omp::division::Indices::new(#site, &#nest);
            #(#[allow(unused)] #indices.add(#writes, |#counters, #integers, #steps| { #probes });)*
            let (#claim, mut #owners) = #indices.divide::<#loops>(#array.length());
            let #owners = #owners.hold();
        }
    }

    /// The value of `formula`, unless the loop changes what it depends on.
    fn value(&self, formula: &Formula) -> Option<TokenStream> {
        let mut leaves = |it: &Leaf| match it {
            Leaf::Length(place) => {
                let capture = capture(slot_of(place, self.kernel));
                quote!(#capture.__omp_length()?)
            }
            _ => leaf(it, self.kernel),
        };
        let is_available = captures::unavailable(formula, &self.kernel.captures).is_none();
        is_available.then(|| formulas::value(formula, &mut leaves))
    }

    fn arithmetic(&self, slot: usize, occurrence: &Occurrence) -> Option<TokenStream> {
        let (mut code, steps) = (TokenStream::new(), own("steps"));
        for range in occurrence.serial_loops().values() {
            let (start, end) = (self.value(&range.start)?, self.value(&range.end)?);
            let step = self.value(range.step.as_ref().unwrap_or(&Formula::Number(1)))?;
            let counter = numbered("serial", range.variable);
            code.extend(quote!(let #counter = #steps.between(#start, #end, #step);));
        }
        let (mut ends, array) = (Vec::new(), capture(slot));
        for end in 0..2 {
            let subscripts = occurrence.subscripts().iter().map(|it| self.value(it.ends()[end]));
            let subscripts = subscripts.collect::<Option<Vec<_>>>()?;
            ends.push(quote!(#array.flat([#(#subscripts),*])));
        }
        Some(quote!(#code ::core::option::Option::Some([#(#ends),*])))
    }

    fn user_code(
        &mut self,
        slot: usize,
        occurrence: &Occurrence,
        prelude: &Prelude,
    ) -> Option<TokenStream> {
        let Kernel { header, scope, captures, .. } = self.kernel;
        let is_readable = |mention: &Mention| {
            let usages = captures.iter().map(|capture| &capture.usage);
            let mut usages = usages.filter(|usage| usage.place.overlaps(&mention.chain.place));
            let is_read = |usage: &Usage| {
                matches!(usage.mode, AccessMode::Read)
                    && !usage.occurrences.iter().all(|it| it.mention.is_length())
            };
            usages.clone().next().is_some() && (mention.calls(&["len"]) || usages.all(is_read))
        };
        prelude.captured.iter().all(is_readable).then_some(())?;
        let mut code = restated(occurrence, prelude, header);
        let mut lengths = Lengths {
            outer: scope.len(),
            scope: scope.clone(),
            captures,
            lets: TokenStream::new(),
        };
        lengths.expr(&mut code);
        (self.on_host)(&mut code);
        let (lets, array) = (lengths.lets, capture(slot));
        Some(quote!(#lets ::core::option::Option::Some(#array.ends(#code))))
    }
}
