//! The first stage: reads the clauses, the signature and the loops' headers, and brings the body
//! into the few forms that the later stages know.

mod atomic;
pub mod chains;
pub mod clauses;
mod closures;
pub mod collapse;
pub mod desugar;
pub mod elements;
mod extremes;
pub mod header;
mod hygiene;
mod kernels;
mod rows;
pub mod signature;

use syn::{Block, Result};

use self::clauses::FunctionClauses;
use crate::syntax::scope::Scope;

/// The normal form of the `body` of a function whose parameters are `scope`.
pub fn normalise(mut body: Block, clauses: &FunctionClauses, scope: &Scope) -> Result<Block> {
    desugar::desugar(&mut body)?;
    hygiene::check(&body, scope)?;
    closures::sink(&mut body, scope, &clauses.for_loop);
    elements::borrow(&mut body, scope);
    rows::borrow(&mut body, scope);
    extremes::join(&mut body, scope, &clauses.for_loop);
    Ok(body)
}
