//! Tells which host code is *inert*: if a kernel before it turns out to have failed, nothing outside
//! the function can tell that it ran.
//!
//! That is arithmetic on the function's own variables. The macro sees no types, so it takes an
//! operator, or a method with the name of a number's, to be what it looks like.

use syn::{Block, Expr, Stmt};

use super::step::block_number;
use crate::syntax::chain::{Chain, Place};
use crate::syntax::expr::{bare, is_compound, is_integer, name_of, text};

/// The methods that give an array's size.
const SIZES: &str = "len is_empty nrows ncols dim";

/// The methods of numbers.
const ARITHMETIC: &str = "abs abs_diff min max clamp signum div_ceil rem_euclid is_multiple_of \
    next_multiple_of next_power_of_two ilog2 isqrt pow saturating_add saturating_sub saturating_mul \
    wrapping_add wrapping_sub wrapping_mul powi powf sqrt cbrt recip hypot mul_add floor ceil round \
    trunc exp ln log2 log10 sin cos tan sin_cos atan atan2 tanh to_radians";

/// The methods that make an iterator out of a range or a slice.
const ITERATORS: &str = "iter rev step_by enumerate zip skip take copied";

fn is_among(method: &syn::Ident, names: &str) -> bool {
    names.split_whitespace().any(|name| method == name)
}

/// Whether `call` gives a number, if it is the method that it looks like.
pub fn gives_number(call: &syn::ExprMethodCall) -> bool {
    is_among(&call.method, SIZES) || is_among(&call.method, ARITHMETIC)
}

/// Whether `expr` is the name of a variable, and not that of a static.
fn is_variable(expr: &Expr) -> bool {
    name_of(expr).is_some_and(|name| !name.to_string().starts_with(char::is_uppercase))
}

/// The judge for one function.
pub struct Inert {
    /// The arrays that its kernels write. After a failure, their elements may be anything.
    pub written: Vec<Place>,
}

impl Inert {
    pub fn statement(&self, statement: &Stmt) -> bool {
        match statement {
            Stmt::Local(local) => {
                local.init.iter().all(|init| init.diverge.is_none() && self.expr(&init.expr))
            }
            Stmt::Item(_) => true,
            Stmt::Expr(expr, _) => self.expr(expr),
            Stmt::Macro(_) => false,
        }
    }

    fn block(&self, block: &Block) -> bool {
        block_number(block).is_none() && block.stmts.iter().all(|it| self.statement(it))
    }

    fn all<'a>(&self, parts: impl IntoIterator<Item = &'a Expr>) -> bool {
        parts.into_iter().all(|part| self.expr(part))
    }

    pub fn expr(&self, expr: &Expr) -> bool {
        if let Some(chain) = Chain::of(expr)
            && self.written.iter().any(|place| place.overlaps(&chain.place))
        {
            return false;
        }
        match bare(expr) {
            Expr::Lit(_) | Expr::Path(_) => true,
            Expr::Assign(it) => is_assignable(&it.left) && self.value(&it.right),
            Expr::Binary(it) if is_compound(&it.op) => {
                is_variable(&it.left) && self.expr(&it.right)
            }
            Expr::Binary(it) => self.all([&*it.left, &*it.right]),
            Expr::Cast(syn::ExprCast { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Let(syn::ExprLet { expr, .. }) => self.expr(expr),
            Expr::Field(it) => {
                Chain::of(expr).is_some_and(|it| it.rest.is_empty()) || self.expr(&it.base)
            }
            Expr::Index(it) => self.all([&*it.expr, &*it.index]),
            Expr::Reference(it) => self.value(&it.expr),
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. }) => {
                elems.iter().all(|part| self.value(part))
            }
            Expr::Range(it) => self.all(it.start.iter().chain(&it.end).map(|end| &**end)),
            Expr::MethodCall(it) if is_among(&it.method, SIZES) => self.value(&it.receiver),
            Expr::MethodCall(it) => {
                gives_number(it) && self.all(it.args.iter().chain([&*it.receiver]))
            }
            Expr::Call(it) => self.call(it),
            Expr::Block(it) => self.block(&it.block),
            Expr::If(it) => {
                self.expr(&it.cond)
                    && self.block(&it.then_branch)
                    && self.all(it.else_branch.iter().map(|(_, other)| &**other))
            }
            Expr::Match(it) => self.choice(it) && self.all(it.arms.iter().map(|arm| &*arm.body)),
            Expr::ForLoop(it) => self.iterator(&it.expr) && self.block(&it.body),
            _ => false,
        }
    }

    /// The same for an operand whose elements are not read, so that it may be a written array.
    fn value(&self, expr: &Expr) -> bool {
        Chain::of(expr).is_some_and(|chain| chain.projections().is_empty()) || self.expr(expr)
    }

    /// A conversion between numbers, or a swap of two variables.
    fn call(&self, call: &syn::ExprCall) -> bool {
        let path = text(&call.func).replace(' ', "");
        let is_borrowed =
            |it: &Expr| matches!(bare(it), Expr::Reference(it) if is_variable(&it.expr));
        match path.strip_suffix("::from") {
            Some(ty) => (is_integer(ty) || ty == "f32" || ty == "f64") && self.all(&call.args),
            None => path.ends_with("mem::swap") && call.args.iter().all(is_borrowed),
        }
    }

    /// Whether the choice among the arms of a `match` is inert.
    pub fn choice(&self, choice: &syn::ExprMatch) -> bool {
        let guards = choice.arms.iter().flat_map(|arm| &arm.guard).map(|(_, guard)| &**guard);
        self.all(guards.chain([&*choice.expr]))
    }

    /// Whether making this iterator and taking each of its items is inert.
    pub fn iterator(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Range(_) | Expr::Array(_) => self.expr(expr),
            Expr::Reference(it) => self.expr(&it.expr),
            Expr::MethodCall(it) if it.method == "iter" => self.expr(&it.receiver),
            Expr::MethodCall(it) if is_among(&it.method, ITERATORS) => {
                self.iterator(&it.receiver)
                    && match it.method == "zip" {
                        true => it.args.iter().all(|other| self.iterator(other)),
                        false => self.all(&it.args),
                    }
            }
            _ => false,
        }
    }
}

/// Whether an assignment to `target` changes only the function's own variables.
fn is_assignable(target: &Expr) -> bool {
    match bare(target) {
        Expr::Tuple(tuple) => tuple.elems.iter().all(is_assignable),
        other => is_variable(other),
    }
}

#[cfg(test)]
mod tests {
    use syn::parse_quote;

    use super::*;

    #[test]
    fn only_arithmetic_on_variables_is_inert() {
        let written: Expr = parse_quote!(self.u);
        let inert = Inert { written: vec![Chain::of(&written).unwrap().place] };
        let Block { stmts: quiet, .. } = parse_quote!({
            let t = f64::from(step) * self.dt + table[step].sqrt();
            time += if step % 2 == 0 { 1.0 } else { self.u.len() as f64 };
            (a, b) = (b, a);
            std::mem::swap(&mut a, &mut b);
        });
        let Block { stmts: loud, .. } = parse_quote!({
            let first = self.u[0];
            self.steps += 1;
            *time += 1.0;
            COUNT += 1;
            table[0] = 1.0;
            std::mem::swap(&mut self.v, &mut b);
            let t = clock();
            log.push(step);
            println!("{step}");
            if step > 3 {
                break;
            }
        });
        assert_eq!(quiet.iter().find(|it| !inert.statement(it)).map(text), None);
        assert_eq!(loud.iter().find(|it| inert.statement(it)).map(text), None);
    }
}
