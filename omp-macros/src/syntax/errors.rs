//! Collects errors, so that one build reports every mistake in a function.

use quote::ToTokens;
use syn::{Error, Result};

/// The errors so far, in the order in which they were found.
#[derive(Default)]
pub struct Errors(Option<Error>);

impl Errors {
    /// Adds an error on `tokens`.
    pub fn report(&mut self, tokens: impl ToTokens, message: impl std::fmt::Display) {
        self.add(Error::new_spanned(tokens, message));
    }

    pub fn add(&mut self, error: Error) {
        match &mut self.0 {
            Some(earlier) => earlier.combine(error),
            None => self.0 = Some(error),
        }
    }

    /// The value of `outcome`, or else nothing, after its error has been added.
    pub fn check<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.add(error)).ok()
    }

    /// Ends a stage. The next one would only report what follows from these errors.
    pub fn finish(self) -> Result<()> {
        self.0.map_or(Ok(()), Err)
    }
}
